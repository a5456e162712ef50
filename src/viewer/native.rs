//! Opens the window on a desktop.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::Ordering},
};

use eframe::UserEvent;
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    window::WindowId,
};

use super::{Host, Origin, Viewer};
use crate::{Engine, Error, Gpu, Result, run::Source};

/// The system's own file dialogs.
struct Desktop;

impl Host for Desktop {
    fn choose_scene(&self, folder: &Path) -> Option<PathBuf> {
        rfd::FileDialog::new()
            .set_directory(folder)
            .add_filter("Scenes", &[&["toml"][..], &crate::formats::STARTS].concat())
            .pick_file()
    }

    fn save(&self, suggested: &Path, bytes: &[u8]) -> Result<Option<String>> {
        let dialog = rfd::FileDialog::new().set_directory(suggested.parent().unwrap_or(suggested));
        // A desktop that has no dialog gives the same answer as a user who cancels.
        let Some(path) = dialog.set_file_name(suggested.file_name().unwrap_or_default().to_string_lossy()).save_file()
        else {
            return Ok(Some("Nothing was saved".into()));
        };
        crate::formats::write_whole(&path, bytes).map(|()| Some(format!("Saved {}", path.display())))
    }
}

/// Passes events on to the window until its device is lost. Nothing can be drawn then, not even a message.
/// It keeps the workers from submitting during any event in which the surface may be configured.
struct Guard<App> {
    app: App,
    gpu: Gpu,
}

impl<App: ApplicationHandler<UserEvent>> ApplicationHandler<UserEvent> for Guard<App> {
    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let faults = &self.gpu.faults;
        let configures = match event {
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => true,
            WindowEvent::RedrawRequested => faults.is_surface_stale.swap(false, Ordering::Relaxed),
            _ => false,
        };
        let _quiet = configures.then(|| faults.quiet.lock());
        if faults.check().is_ok() { self.app.window_event(event_loop, window, event) } else { event_loop.exit() }
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let _quiet = self.gpu.faults.quiet.lock();
        self.app.resumed(event_loop);
    }

    fn suspended(&mut self, event_loop: &ActiveEventLoop) {
        self.app.suspended(event_loop);
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        self.app.new_events(event_loop, cause);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: UserEvent) {
        self.app.user_event(event_loop, event);
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, device: DeviceId, event: DeviceEvent) {
        self.app.device_event(event_loop, device, event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.app.about_to_wait(event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.app.exiting(event_loop);
    }
}

/// Shows a scene or a checkpoint in a window until that is closed. A scene's file is read again when it changes.
///
/// Fails with [`Error::NoWindow`] where there is no display, and with [`Error::NoAdapter`] where nothing can draw.
pub fn open(origin: Origin, engine: Engine) -> Result<()> {
    let event_loop =
        EventLoop::<UserEvent>::with_user_event().build().map_err(|_| Error::NoWindow("there is no display".into()))?;
    let instance = Gpu::instance();
    let gpu = pollster::block_on(Gpu::open_on(&instance, |offered| offered))?;
    let source = Source::load(&origin.name, &origin.overrides)?;
    let mut viewer = pollster::block_on(Viewer::start(&gpu, source, origin, engine))?;
    viewer.host = Some(Box::new(Desktop));
    let mut wgpu_options = super::sharing(instance, &gpu);
    let (usual, faults) = (Arc::clone(&wgpu_options.on_surface_status), Arc::clone(&gpu.faults));
    wgpu_options.on_surface_status = Arc::new(move |status| {
        faults.is_surface_stale.store(true, Ordering::Relaxed);
        usual(status)
    });
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size([1360.0, 800.0]).with_min_inner_size([320.0, 320.0]),
        wgpu_options,
        dithering: false,
        ..Default::default()
    };
    let opened = std::cell::Cell::new(false);
    let create: eframe::AppCreator = Box::new(|_| {
        opened.set(true);
        Ok(Box::new(viewer))
    });
    let mut guard = Guard { app: eframe::create_native("gasbox", options, create, &event_loop), gpu: gpu.clone() };
    // egui panics if the device is lost in the middle of a frame.
    let ended = gpu.faults.contain(|| event_loop.run_app(&mut guard)).map_err(|fault| match fault {
        Error::Device(why) => Error::Device(format!("the window had to close; start gasbox again ({why})")),
        other => other,
    })?;
    ended.map_err(|error| Error::NoWindow(error.to_string()))?;
    if opened.get() { Ok(()) } else { Err(Error::NoWindow("the adapter cannot draw on this display".into())) }
}
