//! The machine's adapters, and which of them is opened.

use std::sync::{Mutex, PoisonError};

use super::Gpu;
use crate::{Error, Result};

static CHOSEN: Mutex<Option<String>> = Mutex::new(None);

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
}

/// The adapter that has been chosen, or else the best.
pub async fn preferred(instance: &wgpu::Instance) -> Result<wgpu::Adapter> {
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let chosen = CHOSEN.lock().unwrap_or_else(PoisonError::into_inner).clone();
    match chosen {
        Some(choice) => find_adapter(instance, &choice).await,
        None => instance.request_adapter(&options).await.map_err(|_| Error::NoAdapter),
    }
}

#[cfg(target_family = "wasm")]
pub async fn webgl(canvas: web_sys::HtmlCanvasElement) -> Result<(wgpu::Instance, wgpu::Adapter)> {
    #[derive(Debug)]
    struct Browser;
    impl wgpu::rwh::HasDisplayHandle for Browser {
        fn display_handle(&self) -> std::result::Result<wgpu::rwh::DisplayHandle<'_>, wgpu::rwh::HandleError> {
            Ok(wgpu::rwh::DisplayHandle::web())
        }
    }
    let (backends, flags) = (wgpu::Backends::GL, wgpu::InstanceFlags::empty());
    let usual = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(Browser));
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..usual });
    let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas)).map_err(|_| Error::NoAdapter)?;
    let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = instance.request_adapter(&options).await.map_err(|_| Error::NoAdapter)?;
    Ok((instance, adapter))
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
