//! The window: the picture of the gas, its controls and its live measurements.

mod commands;
mod files;
mod gallery;
mod game;
mod hands;
mod layout;
mod modal;
#[cfg(not(target_family = "wasm"))]
mod native;
mod notebook;
mod overlays;
mod panels;
mod picture;
mod readouts;
mod runs;
mod state;
mod worker;

pub use files::{Host, Origin};
#[cfg(not(target_family = "wasm"))]
pub use native::open;

use crate::{
    Engine, Error, Gpu, Result, Scene,
    model::{Model, Reading},
    palette,
    render::{Camera, Shading},
    run::Source,
    show::{
        Look, dress,
        paste::Paster,
        run::Wants,
        stage::{self, Projection},
    },
};
use files::{WATCH, Watch};
use gallery::Gallery;
use game::Game;
use hands::Hands;
use notebook::Notebook;
use runs::Runs;
use worker::{News, Request};

/// A paddle is never faster than this many times the end of the colour scale.
const PADDLE_SPEED: f64 = 3.0;
/// Seconds. Frames come 16.7 ms apart while the screen sets their pace.
const LATE: f64 = 0.019;
const LATE_FRAMES: u32 = 8;

enum Overlay {
    Nothing,
    Gallery,
    Help,
    /// All the controls, in a window that has no room for them.
    Menu,
    Notebook,
}

/// The window's content, as an [`eframe::App`].
pub struct Viewer {
    gpu: Gpu,
    runs: Runs,
    /// What is shown, and in which colours.
    pub look: Look,
    /// With none, no file can be opened or saved.
    pub host: Option<Box<dyn Host>>,
    origin: Origin,
    watch: Watch,
    camera: Camera,
    projection: Option<Projection>,
    paster: Option<Paster>,
    is_paused: bool,
    /// Whether only the lesson is shown, in large type.
    pub is_presenting: bool,
    /// The size of text to go back to after that.
    usual_zoom: Option<f32>,
    gallery: Gallery,
    notebook: Notebook,
    /// What the runs were last asked to find from their atoms.
    wants: Wants,
    /// How many more frames have been late than in time, of late.
    late_frames: u32,
    hands: Hands,
    game: Option<Game>,
    /// The id of the followed atom's trail, and whether it has that only for being followed.
    followed: Option<(u32, bool)>,
    /// Which of the choices of trails has been made. Until then they are the scene's.
    trails: Option<usize>,
    /// The length of the arrow by which a ball is aimed, as a time. It holds still while the ball is changed.
    aim_time: Option<f64>,
    /// The text of the field for the number of atoms.
    atoms: String,
    /// What the run that is being started will have, if it starts: another engine, and a look of its own.
    next_engine: Option<Engine>,
    is_new_scene: bool,
    overlay: Overlay,
    /// A message, and whether it is of a fault.
    problem: Option<(String, bool)>,
    is_dressed: bool,
}

/// Has egui draw with the device that the simulation runs on.
pub fn sharing(instance: wgpu::Instance, gpu: &Gpu) -> egui_wgpu::WgpuConfiguration {
    let Gpu { adapter, device, queue, .. } = gpu.clone();
    let wgpu_setup = egui_wgpu::WgpuSetup::Existing(egui_wgpu::WgpuSetupExisting { instance, adapter, device, queue });
    egui_wgpu::WgpuConfiguration { wgpu_setup, ..Default::default() }
}

impl Viewer {
    /// `gpu` must be the device that the window draws with, and `origin` what the source was loaded from.
    pub async fn start(gpu: &Gpu, source: Source, origin: Origin, engine: Engine) -> Result<Self> {
        let watch = Watch::new(if matches!(source, Source::Scene(_)) { &origin.name } else { "" });
        let runs = Runs::new(gpu, source, engine).await?;
        let scene = &runs.live().info.scene;
        Ok(Self {
            gpu: gpu.clone(),
            look: Look::of(scene, &palette::DARK),
            camera: stage::camera(scene),
            atoms: scene.gas_atoms().to_string(),
            runs,
            host: None,
            origin,
            watch,
            projection: None,
            paster: None,
            is_paused: false,
            is_presenting: false,
            usual_zoom: None,
            gallery: Gallery::default(),
            notebook: Notebook::default(),
            wants: Wants::default(),
            late_frames: 0,
            hands: Hands::default(),
            game: None,
            followed: None,
            trails: None,
            aim_time: None,
            next_engine: None,
            is_new_scene: false,
            overlay: Overlay::Nothing,
            problem: None,
            is_dressed: false,
        })
    }

    /// The scene that is open.
    pub fn scene(&self) -> &Scene {
        &self.runs.live().info.scene
    }

    /// Where that came from.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The engine that was asked for.
    pub fn engine(&self) -> Engine {
        self.runs.engine
    }

    /// The moment on show and its model: of the one run, or of the CPU's and the GPU's.
    pub fn showing(&self) -> Vec<(&Reading, &Model)> {
        self.runs.all().into_iter().map(|live| (&live.now, &live.model)).collect()
    }

    /// The averages of the gas on show since it settled, and its pair collisions since then.
    pub fn settled(&self) -> Option<(crate::analysis::Interval, u64)> {
        let live = self.runs.live();
        let from = live.findings.settled.as_ref().ok()?;
        Some((crate::analysis::Interval::between(from, &live.now), live.now.tally.since(&from.tally).pair_collisions))
    }

    /// A line about the engine that runs; of two, about the second.
    pub fn running_on(&self) -> &str {
        self.runs.all().last().map_or("", |live| &live.info.running_on)
    }

    /// Where it is seen from.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Where a point of the box appears in the window, once it has been drawn.
    pub fn place_of(&self, point: glam::DVec3) -> Option<egui::Pos2> {
        self.projection.map(|projection| projection.of(point))
    }

    /// Where the atom that was clicked is now.
    pub fn followed(&self) -> Option<glam::DVec3> {
        let live = self.runs.live();
        Some(live.trails.head(self.followed?.0, &live.model.container, live.now.time)?.position)
    }

    /// Whether the simulation has yet to answer something that it was asked.
    pub fn is_busy(&self) -> bool {
        self.runs.is_busy()
    }

    /// Whether time stands still.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Stops time, or lets it go on.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.runs.restart_pace();
    }

    fn set_time_speed(&mut self, time_speed: f64) {
        let usual = Look::of(self.scene(), self.look.theme).time_speed;
        self.look.time_speed = time_speed.clamp(1e-3 * usual, 1e3 * usual);
        self.runs.restart_pace();
    }

    /// Says why something that was asked for cannot be done.
    fn refuse(&mut self, why: impl Into<String>) {
        self.problem = Some((why.into(), true));
    }

    fn complain(&mut self, error: &Error) {
        self.refuse(error.in_one_line());
    }

    /// Goes over to another scene, with its own look. After a fault, the present run carries on.
    pub fn show_scene(&mut self, scene: Result<Scene>) {
        self.is_new_scene = scene.is_ok();
        // A choice of engine that the new scene rules out would only be in the way.
        // In a browser each look at the GPU takes a frame, which a few balls with drag need too many of.
        if scene.as_ref().is_ok_and(|scene| {
            scene.model().cpu_only_part().is_some() || (cfg!(target_family = "wasm") && scene.is_mechanics())
        }) {
            self.next_engine = Some(Engine::Auto);
            self.runs.panes.truncate(1);
        }
        self.restart(scene);
    }

    fn restart(&mut self, scene: Result<Scene>) {
        self.problem = None;
        match scene {
            Ok(scene) => {
                self.runs.restart(scene, self.next_engine.unwrap_or(self.runs.engine), self.runs.panes.len() == 2)
            }
            Err(error) => self.complain(&error),
        }
    }

    /// Fits the controls to a run that has just started. `before` is how the last one's scene asked to be shown.
    fn begin(&mut self, before: &Look) {
        let scene = &self.runs.live().info.scene;
        let (own, camera, atoms) =
            (Look::of(scene, self.look.theme), stage::camera(scene), scene.gas_atoms().to_string());
        if std::mem::take(&mut self.is_new_scene) {
            (self.look, self.camera, self.hands, self.trails, self.aim_time) =
                (own, camera, Hands::default(), None, None);
            (self.is_dressed, self.notebook) = (false, Notebook::default());
        } else if !self.camera.suits(&camera) {
            self.look.time_speed *= own.time_speed / before.time_speed;
            self.look.trail_length *= own.trail_length / before.trail_length;
            (self.look.averaged, self.look.slab) = (own.averaged, own.slab);
        }
        self.camera.refit(&camera);
        self.runs.engine = self.next_engine.take().unwrap_or(self.runs.engine);
        (self.atoms, self.game, self.followed, self.hands.piston) = (atoms, None, None, None);
        (self.wants, self.hands.holds_volume) = (Wants::default(), false);
        if let Some(choice) = self.trails {
            self.set_trails(choice);
        }
    }

    /// Shades less carefully once frames keep missing the screen's 60 a second.
    fn pace_shading(&mut self, seconds: f64) {
        let is_late = seconds > LATE && !self.is_paused;
        self.late_frames = if is_late { self.late_frames + 1 } else { self.late_frames.saturating_sub(1) };
        if self.late_frames >= LATE_FRAMES {
            self.look.shading = if self.look.shading == Shading::Fine { Shading::Coarse } else { Shading::Plain };
            self.late_frames = 0;
        }
    }

    /// Takes the simulation's answers, and asks for the next frame.
    fn exchange(&mut self, context: &egui::Context) {
        let before = self.runs.is_restarting.then(|| Look::of(self.scene(), self.look.theme));
        match self.runs.receive() {
            Some(Ok(News::Started(_))) if let Some(before) = &before => self.begin(before),
            Some(Ok(News::Picked(followed))) => {
                self.followed = followed;
                self.hands.ball = followed
                    .map(|own| own.0 as usize)
                    .filter(|&id| id < self.scene().balls())
                    .unwrap_or(self.hands.ball);
            }
            Some(Ok(News::SetUp(scene))) => self.save_scene(*scene),
            Some(Err(error)) => {
                // A refusal leaves the run as it was. Any other fault would only come again.
                self.is_paused |= !self.runs.is_behind();
                (self.next_engine, self.is_new_scene) = (None, false);
                self.complain(&error);
            }
            _ => {}
        }
        let seconds = context.input(|input| f64::from(input.stable_dt));
        self.runs.each().for_each(|live| live.fade(seconds));
        if self.wants != self.look.wants() && !self.runs.is_behind() {
            self.wants = self.look.wants();
            self.runs.ask(Request::Want(self.wants));
        }
        self.pace_shading(seconds);
        let live = self.runs.live();
        let paddle = self
            .game
            .as_ref()
            .zip(game::paddle(live))
            .map(|(game, plate)| (plate, game.aim, PADDLE_SPEED * live.info.top_speed));
        self.runs.send((!self.is_paused).then_some(self.look.time_speed), paddle);
    }
}

impl eframe::App for Viewer {
    /// The panels have no fill of their own, since a software adapter pays for every pixel that is painted.
    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        if !std::mem::replace(&mut self.is_dressed, true) {
            dress(&context, self.look.theme);
            context.send_viewport_cmd(egui::ViewportCommand::Title(format!(
                "gasbox: {}",
                self.scene().title.replace(char::is_control, " ")
            )));
        }
        if let Err(fault) = self.gpu.check() {
            ui.label(fault.to_string());
            return;
        }
        self.keys(&context);
        self.watch_files(&context);
        // The next frame is asked for first, so that it is computed while this one is drawn.
        self.exchange(&context);
        let format = frame.wgpu_render_state().map_or(crate::render::COLOR, |state| state.target_format);
        self.paster.get_or_insert_with(|| Paster::new(&self.gpu, format));
        self.panels(ui);
        self.message(&context, ui.available_rect_before_wrap());
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(ui, |ui| self.pictures(ui));
        self.overlays(&context);
        if !self.is_paused || self.is_busy() || self.runs.live().glow.iter().any(|&glow| glow > 0.01) {
            context.request_repaint();
        } else if self.watch.has_file() {
            context.request_repaint_after(WATCH);
        }
    }
}
