//! The thread that runs the simulation, so that the window never waits for it.
//!
//! The window asks for one frame at a time. Frames take turns with two buffers of sprites, so the one on show
//! is never written.

use std::sync::mpsc::{Receiver, Sender, channel};

use web_time::Duration;

use crate::{
    Engine, Error, Gpu, Result, Scene, Simulation,
    model::{Corner, Model, Reading, Sprite},
    render,
    units::grouped,
};

/// The wall-clock time that one frame's stretch of simulation may take. Past it, simulated time slows down.
const BUDGET: Duration = Duration::from_millis(25);

pub enum Request {
    /// Go on by this much simulated time, or as far as the budget allows.
    Advance(f64),
    /// Go on by exactly this much.
    Step(f64),
    /// Start again. If that fails, the present run carries on.
    Restart(Box<Scene>, Engine),
}

/// One moment of a run.
pub struct Frame {
    /// Set on the first frame of a run.
    pub run: Option<RunInfo>,
    pub reading: Reading,
    pub model: Model,
    /// The kT by which the reading's speeds are binned.
    pub histogram_energy: f64,
    pub trail_ids: Vec<u32>,
    pub corners: Vec<Corner>,
    pub sprites: wgpu::Buffer,
}

#[derive(Clone)]
pub struct RunInfo {
    pub scene: Scene,
    /// The engine that was asked for, and a line about the one that runs.
    pub engine: Engine,
    pub running_on: String,
    /// The speed at the end of the colour scale.
    pub top_speed: f64,
}

struct Run {
    simulation: Simulation,
    sprites: [wgpu::Buffer; 2],
    top_speed: f64,
}

impl Run {
    async fn start(gpu: &Gpu, scene: Scene, engine: Engine) -> Result<(Self, Frame)> {
        let model = scene.model();
        let most = gpu.largest_buffer() / size_of::<Sprite>() as u64;
        if model.atoms() as u64 > most {
            let message = format!(
                "the memory of {} can draw {} atoms, not {}",
                gpu.name(),
                grouped(most),
                grouped(model.atoms() as u64)
            );
            return Err(Error::input(message));
        }
        let simulation = Simulation::with_gpu(&scene, engine, Some(gpu)).await?;
        let running_on = match (simulation.gpu(), simulation.why_cpu()) {
            (Some(gpu), _) => format!("GPU engine on {}", gpu.name()),
            (None, Some(why)) => format!("CPU engine: {why}"),
            (None, None) => "CPU engine".into(),
        };
        // Three thermal speeds of the lightest atoms leave only a few percent of them off the scale.
        let thermal = (scene.thermal_energy() / model.range(|kind| kind.mass).map_or(1.0, |range| range.0)).sqrt();
        let top_speed = (3.0 * thermal).max(model.driving_speed()).max(f64::MIN_POSITIVE);
        let mut run =
            Self { simulation, sprites: [(); 2].map(|()| render::sprite_buffer(gpu, model.atoms())), top_speed };
        let frame = run.frame(gpu).await?;
        Ok((run, Frame { run: Some(RunInfo { scene, engine, running_on, top_speed }), ..frame }))
    }

    async fn frame(&mut self, gpu: &Gpu) -> Result<Frame> {
        let simulation = &mut self.simulation;
        self.sprites.swap(0, 1);
        if self.sprites[0].size() < (simulation.model().atoms() * size_of::<Sprite>()) as u64 {
            self.sprites[0] = render::sprite_buffer(gpu, simulation.model().atoms());
        }
        simulation.pose(gpu, &self.sprites[0], self.top_speed);
        let mut reading = simulation.read().await?;
        // The bins follow a gas that is heated or cooled.
        if !(0.5..1.5).contains(&(reading.thermal_energy() / simulation.histogram_energy())) {
            simulation.set_histogram_energy(reading.thermal_energy());
            reading = simulation.read().await?;
        }
        gpu.check()?;
        Ok(Frame {
            run: None,
            reading,
            model: simulation.model().clone(),
            histogram_energy: simulation.histogram_energy(),
            trail_ids: simulation.trail_ids().collect(),
            corners: simulation.take_corners(),
            sprites: self.sprites[0].clone(),
        })
    }

    async fn answer(&mut self, gpu: &Gpu, request: Request) -> Result<Frame> {
        let now = self.simulation.time();
        match request {
            Request::Advance(time) => self.simulation.advance_within(now + time, BUDGET).await?,
            Request::Step(time) => self.simulation.advance(now + time).await?,
            Request::Restart(scene, engine) => {
                let frame;
                (*self, frame) = Self::start(gpu, *scene, engine).await?;
                return Ok(frame);
            }
        }
        self.frame(gpu).await
    }
}

pub struct Worker {
    requests: Sender<Request>,
    frames: Receiver<Result<Frame>>,
    busy: bool,
}

impl Worker {
    /// Starts the first run before it returns, so that a bad scene is reported before any window opens.
    pub fn start(gpu: &Gpu, scene: Scene, engine: Engine) -> Result<(Self, Frame)> {
        let (mut run, first) = pollster::block_on(Run::start(gpu, scene, engine))?;
        let ((requests, inbox), (outbox, frames), gpu) = (channel(), channel(), gpu.clone());
        std::thread::spawn(move || {
            inbox.iter().try_for_each(|request| outbox.send(pollster::block_on(run.answer(&gpu, request))).ok())
        });
        Ok((Self { requests, frames, busy: false }, first))
    }

    /// Whether a request is still unanswered.
    pub fn is_busy(&self) -> bool {
        self.busy
    }

    pub fn send(&mut self, request: Request) {
        self.busy = self.requests.send(request).is_ok();
    }

    pub fn receive(&mut self) -> Option<Result<Frame>> {
        let frame = self.frames.try_recv().ok()?;
        self.busy = false;
        Some(frame)
    }
}
