//! The task that runs a simulation, so that the window never waits for it. It answers each request with a frame.

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use glam::{DVec3, Vec2};
use web_time::{Duration, Instant};

use crate::{
    Engine, Error, Gpu, Result, Scene, Simulation,
    model::{Action, Drive, MAX_TRAILS, Reading},
    render::{self, Camera},
    run::Source,
    show::run::{Frame, Run, RunInfo, Wants, check_drawable},
};

/// The wall-clock time that one frame's stretch of simulation may take. Past it, simulated time slows down.
const BUDGET: Duration = Duration::from_millis(10);
/// The search for the next collision gives up after so many flights, or so much wall-clock time.
const SEARCH_FLIGHTS: f64 = 300.0;
const SEARCH_TIME: Duration = Duration::from_secs(3);
/// The most frames that are made on the way.
const SEARCH_FRAMES: usize = 300;
/// A click takes an atom within this many points, however small it is drawn.
const REACH: f32 = 12.0;

#[derive(Clone)]
pub enum Request {
    /// Go on to this time, or as far as the budget allows. A paddle heads for a place meanwhile, at most so fast.
    Advance {
        to: f64,
        paddle: Option<(usize, DVec3, f64)>,
    },
    /// Go on by exactly this much.
    Step(f64),
    /// Go on to the next collision. A few balls are looked at this often on the way.
    NextCollision(f64),
    Apply(Action),
    /// Multiply the temperature, as it is by then.
    Warm(f64),
    RestartAverages,
    Want(Wants),
    /// Move a wall to a place within `time`, but no faster than `speed`.
    Push {
        side: usize,
        to: f64,
        time: f64,
        speed: f64,
    },
    /// Give trails to so many atoms of the gas, besides the balls and the atom whose trail has this id.
    Trails {
        count: usize,
        kept: Option<u32>,
    },
    /// Follow the atom at a point of a picture, in place of the one whose trail has this id.
    Pick {
        camera: Camera,
        size: Vec2,
        point: Vec2,
        slab: f64,
        dropped: Option<u32>,
    },
    /// Make a scene of the present state.
    SetUp,
    /// Start again. If that fails, the present run carries on.
    Restart(Box<Scene>, Engine),
}

impl Request {
    /// Whether it changes the gas.
    pub fn is_hands_on(&self) -> bool {
        matches!(self, Self::Apply(_) | Self::Warm(_) | Self::Push { .. })
    }
}

/// What an answer brings besides its frame.
pub enum News {
    Nothing,
    /// The wall-clock seconds that the engine worked.
    Advanced(f64),
    Changed,
    /// The frames on the way to this one.
    Passed(Vec<Frame>),
    /// The id of the picked atom's trail, and whether it got that only now.
    Picked(Option<(u32, bool)>),
    SetUp(Box<Scene>),
    Started(Box<RunInfo>),
}

pub struct Running {
    simulation: Simulation,
    pub run: Run,
    /// How long the last frame took to put together.
    framing: Duration,
    /// Whether hands have changed it.
    is_touched: bool,
}

impl Running {
    pub async fn start(gpu: &Gpu, source: Source, engine: Engine) -> Result<Self> {
        check_drawable(gpu, source.scene().model().atoms())?;
        let (scene, mut simulation) = source.simulation(engine, Some(gpu)).await?;
        simulation.prepare_for_changes();
        Ok(Self {
            run: Run::new(gpu, scene, &mut simulation).await?,
            simulation,
            framing: Duration::ZERO,
            is_touched: false,
        })
    }

    pub async fn frame(&mut self) -> Result<Frame> {
        let clock = Instant::now();
        let frame = self.run.frame(&mut self.simulation).await;
        self.framing = clock.elapsed();
        frame
    }

    async fn advance(&mut self, to: f64, paddle: Option<(usize, DVec3, f64)>) -> Result<News> {
        let (simulation, clock) = (&mut self.simulation, Instant::now());
        let time = to - simulation.time();
        if let Some((plate, place, speed)) = paddle.filter(|_| time > 0.0) {
            let own = simulation.model().parts.plates[plate];
            let velocity = ((place - own.center) / time).clamp_length_max(speed);
            let velocity = if velocity.length() < 1e-6 * speed { DVec3::ZERO } else { velocity };
            if velocity != own.velocity {
                self.run.observer.apply(simulation, &Action::MovePaddle { plate, velocity }).await?;
            }
        }
        if simulation.has_grown_to_jam() {
            // The last frame has shown the jam, and this tells of it.
            simulation.advance(to).await?;
        }
        // Where a frame itself is slow to make, the simulation still gets half the time.
        self.run.observer.advance(simulation, to, BUDGET.max(self.framing)).await?;
        Ok(News::Advanced(clock.elapsed().as_secs_f64()))
    }

    async fn next_collision(&mut self, step: f64) -> Result<News> {
        let (scene, mut frames) = (&self.run.info.scene, Vec::new());
        let (until, is_mechanics) =
            (self.simulation.time() + SEARCH_FLIGHTS * scene.flight_time(), scene.is_mechanics());
        let hits = |reading: &Reading| reading.tally.pair_events() + reading.tally.surface_collisions();
        let before = hits(&self.simulation.read().await?);
        loop {
            let is_watched = is_mechanics && frames.len() < SEARCH_FRAMES;
            let to = if is_watched { until.min(self.simulation.time() + step) } else { until };
            self.simulation.advance_to_collision(to, SEARCH_TIME, is_mechanics).await?;
            if to == until || hits(&self.simulation.read().await?) > before {
                return Ok(News::Passed(frames));
            }
            frames.push(self.frame().await?);
        }
    }

    async fn set_trails(&mut self, count: usize, kept: Option<u32>) -> Result<()> {
        let (atoms, model) = (self.simulation.atoms().await?, self.simulation.model());
        let is_ball = |id: u32| model.kind(&atoms[id as usize]).is_ball;
        let stays = self.simulation.trails().iter().filter(|trail| is_ball(trail.0) || Some(trail.1) == kept);
        let mut ids: Vec<_> = stays.map(|trail| trail.0).collect();
        let gas: Vec<_> = (0..atoms.len() as u32).filter(|&id| !is_ball(id)).collect();
        // One is left free for an atom that is clicked.
        let count = count.min(gas.len()).min((MAX_TRAILS - 1).saturating_sub(ids.len()));
        ids.extend((0..count).map(|k| gas[(2 * k + 1) * gas.len() / (2 * count)]));
        self.simulation.set_trails(&ids).await
    }

    async fn pick(&mut self, camera: Camera, size: Vec2, point: Vec2, slab: f64, dropped: Option<u32>) -> Result<News> {
        let (atoms, model) = (self.simulation.atoms().await?, self.simulation.model());
        let ([near, far], eye, project) =
            (render::slab_ends(model, slab), camera.eye(size.x / size.y), camera.projector(size));
        let scale = camera.size_of(1.0, size);
        // An atom under the pointer goes before one beside it, and of those under it the nearest to the eye.
        let rank = |(id, atom): (u32, &crate::model::Atom)| {
            let (kind, off) = (model.kind(atom), project(atom.position).distance(point));
            let beside = (off - scale * kind.radius as f32).max(0.0);
            (beside < REACH && (kind.is_ball || (near..=far).contains(&atom.position.z)))
                .then(|| ((beside, eye.distance(atom.position)), id))
        };
        let picked =
            (0..).zip(&atoms).filter_map(rank).reduce(|a, b| if b.0 < a.0 { b } else { a }).map(|found| found.1);
        let mut ids: Vec<_> =
            self.simulation.trails().iter().filter(|trail| Some(trail.1) != dropped).map(|trail| trail.0).collect();
        let is_new = picked.is_some_and(|id| !ids.contains(&id));
        ids.extend(picked);
        self.simulation.set_trails(&ids).await?;
        Ok(News::Picked(
            self.simulation.trails().iter().find(|trail| Some(trail.0) == picked).map(|trail| (trail.1, is_new)),
        ))
    }

    async fn obey(&mut self, request: Request) -> Result<News> {
        let (simulation, scene) = (&mut self.simulation, &self.run.info.scene);
        let now = simulation.time();
        self.is_touched |= request.is_hands_on();
        match request {
            Request::Advance { to, paddle } => return self.advance(to, paddle).await,
            Request::Step(time) => self.run.advance(simulation, now + time).await?,
            Request::NextCollision(step) => return self.next_collision(step).await,
            Request::Want(wants) => (self.run.wants, self.run.rests_until) = (wants, None),
            Request::RestartAverages => {
                self.run.observer.restart();
                return Ok(News::Changed);
            }
            Request::Apply(action) => {
                return self.run.observer.apply(simulation, &action).await.map(|()| News::Changed);
            }
            Request::Warm(factor) => {
                let now = simulation.read().await?;
                // A gas at rest has no energy to take a share of.
                let action = match now.kinetic_energy > 0.0 {
                    true => Action::Heat { energy: (factor - 1.0) * (now.kinetic_energy + now.rotational_energy) },
                    false => Action::Temperature { thermal_energy: scene.thermal_energy() * f64::from(factor > 1.0) },
                };
                return self.run.observer.apply(simulation, &action).await.map(|()| News::Changed);
            }
            Request::Push { side, to, time, speed } => {
                let velocity = ((to - simulation.model().container.side(side)) / time).clamp(-speed, speed);
                let action =
                    Action::MoveWall { side, velocity, drive: Drive::Steady { to: (velocity != 0.0).then_some(to) } };
                return self.run.observer.apply(simulation, &action).await.map(|()| News::Changed);
            }
            Request::Trails { count, kept } => self.set_trails(count, kept).await?,
            Request::Pick { camera, size, point, slab, dropped } => {
                return self.pick(camera, size, point, slab, dropped).await;
            }
            // A few balls are saved as they were set up, and not as they happen to be flying.
            Request::SetUp if !self.is_touched && (now == 0.0 || scene.is_mechanics()) => {
                return Ok(News::SetUp(Box::new(scene.clone())));
            }
            Request::SetUp => {
                return Ok(News::SetUp(Box::new(scene.as_at(now, simulation.model(), &simulation.atoms().await?)?)));
            }
            Request::Restart(..) => {}
        }
        Ok(News::Nothing)
    }
}

async fn answer(gpu: &Gpu, running: &mut Option<Running>, request: Request) -> Result<(Frame, News)> {
    if let Request::Restart(scene, engine) = request {
        let running = running.insert(Running::start(gpu, Source::Scene(scene), engine).await?);
        return Ok((running.frame().await?, News::Started(Box::new(running.run.info.clone()))));
    }
    let running = running.as_mut().ok_or_else(|| Error::input("there is no run"))?;
    let news = running.obey(request).await?;
    Ok((running.frame().await?, news))
}

pub struct Worker {
    requests: UnboundedSender<Request>,
    answers: UnboundedReceiver<Result<(Frame, News)>>,
    is_busy: bool,
}

impl Worker {
    /// One with no run must first be asked to start one.
    pub fn new(gpu: &Gpu, mut running: Option<Running>) -> Self {
        let ((requests, mut inbox), (outbox, answers), gpu) = (unbounded(), unbounded(), gpu.clone());
        let work = async move || {
            while let Ok(request) = inbox.recv().await {
                _ = outbox.unbounded_send(answer(&gpu, &mut running, request).await);
            }
        };
        #[cfg(not(target_family = "wasm"))]
        std::thread::spawn(move || pollster::block_on(run_once(work)));
        #[cfg(target_family = "wasm")]
        wasm_bindgen_futures::spawn_local(run_once(work));
        Self { requests, answers, is_busy: false }
    }

    /// Whether a request is still unanswered.
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub fn send(&mut self, request: Request) {
        self.is_busy = self.requests.unbounded_send(request).is_ok();
    }

    pub fn receive(&mut self) -> Option<Result<(Frame, News)>> {
        let answer = match self.answers.try_recv() {
            Err(error) if error.is_closed() && self.is_busy => Err(Error::Device("the simulation has stopped".into())),
            answer => answer.ok()?,
        };
        self.is_busy = false;
        Some(answer)
    }
}

async fn run_once(work: impl AsyncFnOnce()) {
    work().await;
}
