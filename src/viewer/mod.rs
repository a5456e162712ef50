//! The window: the picture of the gas, its controls and its live measurements.

mod histogram;
mod live;
mod panels;
mod worker;

use std::collections::VecDeque;

use eframe::{egui, egui_wgpu};
use glam::Vec2;
use web_time::Instant;

use crate::{
    Engine, Error, Gpu, Result, Scene,
    render::{self, Camera, Picture, Renderer},
    scene::Coloring,
    theory,
    units::Quantity,
};
use live::Live;
use worker::{Frame, Request, Worker};

/// After a longer pause between frames, time does not leap to catch up.
const LONGEST_FRAME: f64 = 0.25;
/// With fewer atoms than this, one moment's histogram is mostly noise.
const FEW_ATOMS: usize = 5000;

/// Shows a scene in a window until that is closed.
///
/// Fails with [`Error::NoWindow`] where there is no display, and with [`Error::NoAdapter`] where nothing can draw.
pub fn open(scene: &Scene, engine: Engine) -> Result<()> {
    let no_window = |_| Error::NoWindow("there is no display".into());
    let event_loop = winit::event_loop::EventLoop::<eframe::UserEvent>::with_user_event().build().map_err(no_window)?;
    let instance = Gpu::instance();
    let gpu = pollster::block_on(Gpu::open_on(&instance, |offered| offered))?;
    let viewer = Viewer::new(&gpu, scene.clone(), engine)?;
    let Gpu { adapter, device, queue, .. } = gpu;
    let wgpu_setup = egui_wgpu::WgpuSetup::Existing(egui_wgpu::WgpuSetupExisting { instance, adapter, device, queue });
    let viewport =
        egui::ViewportBuilder::default().with_inner_size([1280.0, 800.0]).with_min_inner_size([640.0, 400.0]);
    let options = eframe::NativeOptions {
        viewport: viewport.with_title(format!("gasbox: {}", scene.title.replace(char::is_control, " "))),
        wgpu_options: egui_wgpu::WgpuConfiguration { wgpu_setup, ..Default::default() },
        ..Default::default()
    };
    let opened = std::cell::Cell::new(false);
    let create: eframe::AppCreator = Box::new(|_| {
        opened.set(true);
        Ok(Box::new(viewer))
    });
    let mut app = eframe::create_native("gasbox", options, create, &event_loop);
    event_loop.run_app(&mut app).map_err(|error| Error::NoWindow(error.to_string()))?;
    if opened.get() { Ok(()) } else { Err(Error::NoWindow("the adapter cannot draw on this display".into())) }
}

/// Simulated time for each second, at which both the atoms' flights and their collisions can be followed by eye.
fn usual_time_speed(scene: &Scene) -> f64 {
    if let Some(given) = scene.view.time_speed {
        return given;
    }
    let (model, speed) = (scene.model(), scene.typical_speed());
    let diameter = model.range(|kind| 2.0 * kind.radius).map_or(0.0, |range| range.0);
    let colliding = (1.5 * theory::mean_free_time(model, scene.thermal_energy())).max(2.0 * diameter / speed);
    if speed > 0.0 { colliding.min(0.75 * model.container.size.max_element() / speed) } else { 1.0 }
}

fn usual_trail_length(scene: &Scene) -> f64 {
    scene.view.trail_length.filter(|&length| length > 0.0).unwrap_or_else(|| 10.0 * scene.flight_time())
}

/// The window's content, as an [`eframe::App`].
pub struct Viewer {
    worker: Worker,
    /// Requests that the worker has not been sent yet.
    waiting: VecDeque<Request>,
    live: Live,
    renderer: Renderer,
    texture: Option<egui::TextureId>,
    camera: Camera,
    /// When the simulation was last told to advance.
    clock: Instant,
    paused: bool,
    /// Simulated time for each second.
    time_speed: f64,
    trail_length: f64,
    coloring: Coloring,
    averaged: bool,
    /// The text of the field for the number of atoms.
    atoms: String,
    restarting: bool,
    problem: Option<String>,
}

impl Viewer {
    /// `gpu` must be the device that the window draws with.
    pub fn new(gpu: &Gpu, scene: Scene, engine: Engine) -> Result<Self> {
        let (worker, mut frame) = Worker::start(gpu, scene.clone(), engine)?;
        let info = frame.run.take().ok_or_else(|| Error::Device("the first frame belongs to no run".into()))?;
        Ok(Self {
            worker,
            waiting: VecDeque::new(),
            live: Live::new(info, frame),
            renderer: Renderer::new(gpu),
            texture: None,
            camera: Camera::new(&scene.model().container),
            clock: Instant::now(),
            paused: false,
            time_speed: usual_time_speed(&scene),
            trail_length: scene.view.trail_length.unwrap_or_else(|| usual_trail_length(&scene)),
            coloring: scene.view.color,
            averaged: scene.model().atoms() < FEW_ATOMS,
            atoms: scene.gas_atoms().to_string(),
            restarting: false,
            problem: None,
        })
    }

    /// The scene and the moment on show.
    pub fn showing(&self) -> (&Scene, &crate::model::Reading) {
        (&self.live.info.scene, &self.live.now)
    }

    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Whether the simulation has yet to answer something that it was asked.
    pub fn is_busy(&self) -> bool {
        self.worker.is_busy() || !self.waiting.is_empty()
    }

    fn restart(&mut self, scene: Result<Scene>, engine: Engine) {
        self.problem = scene.as_ref().err().map(Error::to_string);
        if let Ok(scene) = scene {
            self.waiting = [Request::Restart(Box::new(scene), engine)].into();
        }
    }

    fn accept(&mut self, mut frame: Frame) {
        let Some(info) = frame.run.take() else { return self.live.update(frame) };
        let (old, new) = (&self.live.info.scene, &info.scene);
        if old.gas_atoms() != new.gas_atoms() {
            self.time_speed *= usual_time_speed(new) / usual_time_speed(old);
            self.averaged = new.model().atoms() < FEW_ATOMS;
        }
        self.atoms = new.gas_atoms().to_string();
        self.live = Live::new(info, frame);
        self.clock = Instant::now();
    }

    /// Takes the simulation's answer if it has come, and asks for the next frame.
    fn exchange(&mut self) {
        match self.worker.receive() {
            Some(Ok(frame)) => self.accept(frame),
            Some(Err(error)) => {
                self.paused |= !self.restarting;
                self.problem = Some(error.to_string());
            }
            None => {}
        }
        if self.worker.is_busy() {
            return;
        }
        let seconds = std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f64().min(LONGEST_FRAME);
        let request =
            self.waiting.pop_front().or((!self.paused).then_some(Request::Advance(seconds * self.time_speed)));
        self.restarting = matches!(request, Some(Request::Restart(..)));
        request.into_iter().for_each(|request| self.worker.send(request));
    }

    fn picture(&mut self, ui: &mut egui::Ui, state: Option<&egui_wgpu::RenderState>) {
        let (rect, response) = ui.allocate_exact_size(
            ui.available_size().max(egui::Vec2::splat(1.0)),
            egui::Sense::CLICK | egui::Sense::DRAG,
        );
        let response = response.on_hover_cursor(egui::CursorIcon::Grab);
        let drag = Vec2::from(<[f32; 2]>::from(response.drag_delta())) / rect.height();
        match response.dragged_by(egui::PointerButton::Primary) {
            true => self.camera.orbit(drag, rect.aspect_ratio()),
            false => self.camera.pan(drag, rect.aspect_ratio()),
        }
        if response.hovered() {
            self.camera.zoom_by(ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp()));
        }
        let (scene, model, now) = (&self.live.info.scene, &self.live.model, self.live.now.time);
        if response.double_clicked() {
            self.camera = Camera::new(&scene.model().container);
        }

        let (trails, container) = (&self.live.trails, &model.container);
        let mut lines = render::edges(model, self.live.info.scene.thermal_energy());
        lines.extend(trails.lines(container, now, self.trail_length).into_iter().chain(trails.tethers(model, now)));
        if scene.view.arrows {
            lines.extend(trails.arrows(container, now, 0.25 * container.size.max_element() / self.live.info.top_speed));
        }
        let view = self.renderer.draw(&Picture {
            model,
            sprites: &self.live.sprites,
            lines: &lines,
            camera: &self.camera,
            coloring: self.coloring,
            pixels: (Vec2::new(rect.width(), rect.height()) * ui.pixels_per_point()).round().as_uvec2(),
            pixels_per_point: ui.pixels_per_point(),
        });
        if let Some(state) = state {
            let (mut painter, filter) = (state.renderer.write(), wgpu::FilterMode::Nearest);
            let texture =
                *self.texture.get_or_insert_with(|| painter.register_native_texture(&state.device, view, filter));
            painter.update_egui_texture_from_wgpu_texture(&state.device, view, filter, texture);
            egui::Image::from_texture((texture, rect.size())).paint_at(ui, rect);
        }
        for head in trails.heads(container, now).filter(|_| scene.view.labels) {
            let (unit, symbol) = scene.units.scale(container.size.max_element(), Quantity::Length);
            let digits = (2.0 - (container.size.max_element() / unit).log10().floor()).max(0.0) as usize;
            let place: Vec<_> =
                container.axes().map(|axis| format!("{:.digits$}", head.position[axis] / unit)).collect();
            let point = self.camera.project(head.position, Vec2::new(rect.width(), rect.height()));
            let (font, text) = (egui::FontId::proportional(15.0), format!("({}) {symbol}", place.join(", ")));
            ui.painter_at(rect).text(
                rect.min + egui::vec2(point.x + 18.0, point.y - 18.0),
                egui::Align2::LEFT_BOTTOM,
                text,
                font,
                egui::Color32::WHITE,
            );
        }
        let (corner, hint) = (
            rect.left_bottom() + egui::vec2(10.0, -8.0),
            "Drag to move the view, scroll to zoom, double-click to restore",
        );
        ui.painter().text(
            corner,
            egui::Align2::LEFT_BOTTOM,
            hint,
            egui::FontId::proportional(12.0),
            ui.visuals().weak_text_color(),
        );
    }
}

fn style(style: &mut egui::Style) {
    style.visuals = egui::Visuals { panel_fill: egui::Color32::from_rgb(27, 31, 41), ..egui::Visuals::dark() };
    style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(205);
    style.spacing.item_spacing = egui::vec2(8.0, 6.0);
    style.spacing.slider_width = 130.0;
    style.interaction.selectable_labels = false;
    for (text, size) in
        [(egui::TextStyle::Body, 15.0), (egui::TextStyle::Button, 15.0), (egui::TextStyle::Heading, 22.0)]
    {
        style.text_styles.insert(text, egui::FontId::proportional(size));
    }
}

impl eframe::App for Viewer {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        if self.texture.is_none() {
            ui.ctx().all_styles_mut(style);
        }
        // The next frame is asked for first, so that it is computed while this one is drawn.
        self.exchange();
        let padded = egui::Frame::side_top_panel(ui.style()).inner_margin(12.0);
        egui::Panel::bottom("controls").frame(padded).show(ui, |ui| self.controls(ui));
        egui::Panel::right("measurements").frame(padded).default_size(420.0).min_size(280.0).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.measurements(ui));
        });
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(ui, |ui| self.picture(ui, frame.wgpu_render_state()));
        if !self.paused || self.is_busy() {
            ui.ctx().request_repaint();
        }
    }
}
