//! A connection to one adapter: its limits, its compiled pipelines, its faults, and reading back from it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use super::{
    layout::Limits,
    shaders::{Stage, Variant},
};
use crate::{Error, Result};

static CHOSEN: Mutex<Option<String>> = Mutex::new(None);

/// A graphics adapter, open for use. Clones share it, and with it every shader that has been compiled.
#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pipelines: Arc<Mutex<HashMap<(&'static str, Variant), wgpu::ComputePipeline>>>,
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// A wgpu instance as the engine wants it. wgpu's environment variables, such as `WGPU_BACKEND`, apply.
    pub fn instance() -> wgpu::Instance {
        // The default flags check each indirect dispatch with another dispatch, and ours are in range by construction.
        let flags = wgpu::InstanceFlags::empty();
        wgpu::Instance::new(
            wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }.with_env(),
        )
    }

    /// A line about each adapter of this machine.
    pub async fn adapters() -> Vec<String> {
        Self::instance().enumerate_adapters(wgpu::Backends::all()).await.iter().map(describe).collect()
    }

    /// Makes this process open one of the [`adapters`](Self::adapters) from now on, in place of the best:
    /// the one with this number, or the first whose line holds this text.
    pub async fn choose_adapter(choice: &str) -> Result<()> {
        find_adapter(&Self::instance(), choice).await?;
        *CHOSEN.lock().unwrap_or_else(PoisonError::into_inner) = Some(choice.into());
        Ok(())
    }

    /// Opens the best adapter, which may be a software one, with the largest buffers that it offers.
    pub async fn open() -> Result<Self> {
        Self::open_on(&Self::instance(), |offered| offered).await
    }

    /// Opens an instance's best adapter, with the limits that `choose` picks from those it offers.
    pub async fn open_on(instance: &wgpu::Instance, choose: fn(wgpu::Limits) -> wgpu::Limits) -> Result<Self> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let chosen = CHOSEN.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let adapter = match chosen {
            Some(choice) => find_adapter(instance, &choice).await?,
            None => instance.request_adapter(&options).await.map_err(|_| Error::NoAdapter)?,
        };
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: choose(adapter.limits()),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(device_error)?;

        // wgpu's own handler panics. Ours keeps the first fault for the next call to report.
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, why| drop(on_loss.set(format!("the device was lost ({why})"))));
        Ok(Self { adapter, device, queue, pipelines: Arc::default(), fault })
    }

    pub fn name(&self) -> String {
        // A browser keeps the name to itself.
        Some(self.adapter.get_info().name).filter(|name| !name.is_empty()).unwrap_or("the browser's adapter".into())
    }

    /// Whether the adapter is a driver that runs on the CPU, such as lavapipe.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The size of the largest buffer that a shader may bind.
    pub(crate) fn largest_buffer(&self) -> u64 {
        let limits = self.device.limits();
        // A driver may add some bytes of its own to a buffer, and count them.
        (limits.max_buffer_size - 4096).min(limits.max_storage_buffer_binding_size)
    }

    pub(super) fn limits(&self) -> Limits {
        // Shaders index words with 32 bits, whatever the adapter allows.
        let launch = self.device.limits().max_compute_workgroups_per_dimension.min(65_535);
        Limits { buffer: self.largest_buffer().min(u32::MAX.into()), launch }
    }

    /// Fails if the device has reported a fault.
    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Device(fault.clone())))
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(crate) fn shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub(crate) fn compute_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        constants: &[(&str, f64)],
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
            cache: None,
        })
    }

    pub(super) fn pipeline(&self, stage: &Stage, variant: Variant) -> wgpu::ComputePipeline {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let compile =
            || self.compute_pipeline(&self.shader(stage.name, stage.source), stage.name, &variant.constants());
        pipelines.entry((stage.name, variant)).or_insert_with(compile).clone()
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits the commands, which must fill the start of `staging`, and returns that many values from it.
    pub(crate) async fn finish<T: bytemuck::Pod>(
        &self,
        encoder: wgpu::CommandEncoder,
        staging: &wgpu::Buffer,
        count: usize,
    ) -> Result<Vec<T>> {
        self.fetch(self.queue.submit([encoder.finish()]), staging, count).await
    }

    /// Waits for a submit that fills the start of `staging`, and returns that many values from it.
    pub(crate) async fn fetch<T: bytemuck::Pod>(
        &self,
        submit: wgpu::SubmissionIndex,
        staging: &wgpu::Buffer,
        count: usize,
    ) -> Result<Vec<T>> {
        let (range, submission_index) = (..(count * size_of::<T>()) as u64, Some(submit));
        let (sender, mapped) = futures_channel::oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, range, |result| drop(sender.send(result)));
        // A native device runs the callback only when polled. In a browser this returns at once.
        let polled = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check()?;
        polled.map_err(device_error)?;
        mapped.await.map_err(device_error)?.map_err(device_error)?;
        let values = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(range).map_err(device_error)?);
        staging.unmap();
        Ok(values)
    }

    /// Submits the commands, and then reads `count` values from a buffer, starting at value `first`.
    pub(crate) async fn read<T: bytemuck::Pod>(
        &self,
        mut encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        first: usize,
        count: usize,
    ) -> Result<Vec<T>> {
        let [offset, size] = [first, count].map(|values| (values * size_of::<T>()) as u64);
        let staging = self.buffer("staging", size, wgpu::BufferUsages::MAP_READ);
        encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, size);
        self.finish(encoder, &staging, count).await
    }

    /// Reads the first `count` values of a buffer a chunk at a time, and converts each.
    pub(crate) async fn read_all<T: bytemuck::Pod, U>(
        &self,
        buffer: &wgpu::Buffer,
        count: usize,
        convert: impl Fn(T) -> U,
    ) -> Result<Vec<U>> {
        let mut values = Vec::with_capacity(count);
        for first in (0..count).step_by(super::CHUNK) {
            let chunk = self.read(self.encoder(), buffer, first, super::CHUNK.min(count - first)).await?;
            values.extend(chunk.into_iter().map(&convert));
        }
        Ok(values)
    }
}

fn describe(adapter: &wgpu::Adapter) -> String {
    let wgpu::AdapterInfo { name, device_type, backend, .. } = adapter.get_info();
    let sort = match device_type {
        wgpu::DeviceType::Cpu => "software",
        wgpu::DeviceType::IntegratedGpu => "integrated GPU",
        _ => "GPU",
    };
    format!("{name}, {sort}, {backend}")
}

async fn find_adapter(instance: &wgpu::Instance, choice: &str) -> Result<wgpu::Adapter> {
    let (all, text) = (instance.enumerate_adapters(wgpu::Backends::all()).await, choice.trim().to_lowercase());
    let by_number = text.parse::<u8>().ok().filter(|&number| number < 16).map(|number| all.get(usize::from(number)));
    let found =
        by_number.unwrap_or_else(|| all.iter().find(|adapter| describe(adapter).to_lowercase().contains(&text)));
    found.cloned().ok_or_else(|| {
        Error::input(format!("there is no adapter \"{choice}\"")).with_help("`gasbox adapters` lists them")
    })
}

fn device_error(error: impl std::fmt::Display) -> Error {
    Error::Device(error.to_string())
}
