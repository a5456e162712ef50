//! A connection to one adapter: its limits, its compiled pipelines, and reading back from it.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{
    Tuning, adapters,
    faults::Faults,
    shaders::{self, Stage, Variant},
};
use crate::{Error, Result};

/// A graphics adapter, open for use. Clones share it, and with it every shader that has been compiled.
#[derive(Clone)]
pub struct Gpu {
    /// The GPU, or the software driver.
    pub adapter: wgpu::Adapter,
    /// It, opened.
    pub device: wgpu::Device,
    /// Where its work is sent.
    pub queue: wgpu::Queue,
    pub(crate) tuning: Tuning,
    /// By the address of their stage.
    pipelines: Arc<Mutex<HashMap<(usize, Variant), wgpu::ComputePipeline>>>,
    pub(crate) faults: Arc<Faults>,
    #[cfg(test)]
    pub(super) rewrite: Option<fn(String) -> String>,
}

impl Gpu {
    /// Opens the best adapter, which may be a software one, with the largest buffers that it offers.
    pub async fn open() -> Result<Self> {
        Self::open_on(&Self::instance(), |offered| offered).await
    }

    /// Opens WebGL on a canvas, for a browser that has no WebGPU. It can draw, and cannot run the GPU engine.
    #[cfg(target_family = "wasm")]
    pub async fn open_webgl(canvas: web_sys::HtmlCanvasElement) -> Result<(wgpu::Instance, Self)> {
        let (instance, adapter) = adapters::webgl(canvas).await?;
        Ok((instance, Self::open_adapter(adapter, |offered| offered).await?))
    }

    /// Opens an instance's best adapter, with the limits that `choose` picks from those it offers.
    pub async fn open_on(instance: &wgpu::Instance, choose: fn(wgpu::Limits) -> wgpu::Limits) -> Result<Self> {
        Self::open_adapter(adapters::preferred(instance).await?, choose).await
    }

    async fn open_adapter(adapter: wgpu::Adapter, choose: fn(wgpu::Limits) -> wgpu::Limits) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: choose(adapter.limits()),
            required_features: adapter.features() & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::SUBGROUP),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(device_error)?;
        let faults = Faults::watch(&device);
        let (pipelines, tuning) = Default::default();
        Ok(Self {
            adapter,
            device,
            queue,
            tuning,
            pipelines,
            faults,
            #[cfg(test)]
            rewrite: None,
        })
    }

    /// The same device, with its work laid out otherwise.
    pub(crate) fn tuned(&self, tuning: Tuning) -> Self {
        Self { tuning, ..self.clone() }
    }

    /// The same device, as if its compiler changed the shaders so.
    #[cfg(test)]
    pub(crate) fn rewriting(&self, rewrite: fn(String) -> String) -> Self {
        Self { rewrite: Some(rewrite), pipelines: Arc::default(), ..self.clone() }
    }

    /// Whether it has compute shaders, which WebGL lacks.
    pub fn can_compute(&self) -> bool {
        self.device.limits().max_compute_workgroups_per_dimension > 0
    }

    pub(crate) fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP)
    }

    /// As its driver gives it.
    pub fn name(&self) -> String {
        // A browser keeps the name to itself.
        Some(self.adapter.get_info().name).filter(|name| !name.is_empty()).unwrap_or("the browser's adapter".into())
    }

    /// The graphics interface, and what the driver tells of itself.
    pub fn driver(&self) -> String {
        let wgpu::AdapterInfo { backend, driver, driver_info, .. } = self.adapter.get_info();
        // In a browser, it is the browser that compiles the shaders.
        #[cfg(target_family = "wasm")]
        let driver = web_sys::window().and_then(|window| window.navigator().user_agent().ok()).unwrap_or(driver);
        [backend.to_string(), driver, driver_info].join(" ").trim().into()
    }

    /// Changes with the adapter, its driver, the shaders and the release.
    pub(crate) fn fingerprint(&self) -> u32 {
        let wgpu::AdapterInfo { vendor, device, .. } = self.adapter.get_info();
        let (release, features) = (env!("CARGO_PKG_VERSION"), self.device.features());
        let setting = format!("{release} {} {vendor} {device} {} {features}", self.name(), self.driver());
        let sources = shaders::ALL.iter().map(|stage| self.as_compiled(stage.source.into()));
        crc32fast::hash(String::from_iter(sources.chain([setting])).as_bytes())
    }

    fn as_compiled(&self, source: String) -> String {
        #[cfg(test)]
        if let Some(rewrite) = self.rewrite {
            return rewrite(source);
        }
        source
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

    /// The same for the engine, whose shaders index words with 32 bits whatever the adapter allows.
    pub(super) fn largest_table(&self) -> u64 {
        self.largest_buffer().min(u32::MAX.into())
    }

    /// Fails if the device has reported a fault.
    pub fn check(&self) -> Result<()> {
        self.faults.check()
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
        // wgpu would count the turns of every loop in 64 bits, so that a compiler cannot assume that it ends.
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the shaders are our own, all their loops end, and the checks on indices stay.
        unsafe {
            self.device
                .create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label: Some(label), source }, checks)
        }
    }

    /// Its workgroup memory is not cleared for it.
    pub(crate) fn compute_pipeline(&self, module: &wgpu::ShaderModule, entry: &str) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }

    pub(super) fn pipeline(&self, stage: &'static Stage, variant: Variant) -> wgpu::ComputePipeline {
        let compile =
            || self.compute_pipeline(&self.shader(stage.name, &self.as_compiled(stage.wgsl(variant))), stage.name);
        self.pipelines.lock().entry((std::ptr::from_ref(stage).addr(), variant)).or_insert_with(compile).clone()
    }

    /// Waits while a window is being fitted to a new size, since no other thread may submit meanwhile.
    pub(crate) fn submit(&self, commands: Option<wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        let _turn = self.faults.quiet.lock();
        self.queue.submit(commands)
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
        self.fetch(self.submit(Some(encoder.finish())), staging, count).await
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
        let polled =
            self.faults.contain(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }))?;
        polled.map_err(device_error)?;
        let mapped = mapped.await;
        self.check()?;
        mapped.map_err(device_error)?.map_err(device_error)?;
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

fn device_error(error: impl std::fmt::Display) -> Error {
    Error::Device(error.to_string())
}
