//! The handle on a running gas. It drives either engine, and does for both what they do not do themselves:
//! actions, kicks, and the driving of walls.

mod choice;
mod core;
mod kicks;
mod motion;
mod schedule;
mod world;

use glam::DVec3;
use rand::{SeedableRng, rngs::ChaCha8Rng};
use web_time::{Duration, Instant};

pub use choice::Engine;
pub(crate) use choice::{check_memory, most_atoms};

use self::core::Core;
use crate::{
    Error, Result,
    gpu::{Gpu, Profile},
    model::{Action, Atom, Corner, Ledger, Model, Reading, Sprite, Start, Tally, Timed},
    scene::Scene,
};
use motion::Motion;
use world::World;

/// A gas at some time, which can be advanced and looked at. Looking never changes the run.
///
/// Methods that may wait for the GPU are `async`. Native programs can call them through `pollster::block_on`.
pub struct Simulation {
    core: Core,
    world: World,
    motion: Motion,
    time: f64,
    /// The totals of the engines before this one: a change that an engine cannot make starts a new one.
    banked: Tally,
    /// Each action, and how often it has been applied.
    actions: Vec<(Timed, u64)>,
    /// The time between kicks, as the scene gave it and as it is now; and the time of the next.
    given_interval: Option<f64>,
    kick_interval: f64,
    next_kick: f64,
    last_kick: f64,
    /// The fastest atom's speed, when last seen.
    top_speed: f64,
    greatest_energy: f64,
    /// Corners that came before the present engine's, and whether anybody collects them.
    corners: Vec<Corner>,
    collecting: bool,
    /// The thermal energy by which speeds are binned.
    kt: f64,
    /// The length that is 1 in a picture.
    picture_unit: f64,
    note: Option<String>,
    /// Set if a new engine could not be started, which leaves no atoms to go on with.
    broken: bool,
}

impl Simulation {
    /// Starts a scene, and opens a GPU if it needs one.
    pub async fn new(scene: &Scene, engine: Engine) -> Result<Self> {
        Self::with_gpu(scene, engine, engine.open_gpu(scene).await?.as_ref()).await
    }

    /// The same for a simulation that will end at the scene's `until`, which may be too soon for a GPU to pay.
    pub async fn for_run(scene: &Scene, engine: Engine) -> Result<Self> {
        if !engine.is_short_run(scene) {
            return Self::new(scene, engine).await;
        }
        Ok(Self {
            note: Some("it is the faster one for so short a run".into()),
            ..Self::new(scene, Engine::Cpu).await?
        })
    }

    /// Starts a scene with a GPU that is already open, or with none.
    pub async fn with_gpu(scene: &Scene, engine: Engine, gpu: Option<&Gpu>) -> Result<Self> {
        let (gpu, note) = engine.choose(scene, gpu)?;
        Ok(Self { note, ..Self::from_start(&scene.start()?, gpu).await? })
    }

    /// Runs a start on this GPU, or on the CPU engine if there is none.
    pub async fn from_start(start: &Start, gpu: Option<&Gpu>) -> Result<Self> {
        start.check()?;
        let model = &start.model;
        let kt = 2.0 * model.kinetic_energy(&start.atoms) / model.freedom().max(1) as f64;
        let mut simulation = Self {
            core: Core::idle(),
            world: World {
                model: model.clone(),
                trails: start.trails.iter().map(|&id| (id, id)).collect(),
                balls: (0..).zip(&model.kinds).take_while(|(_, kind)| kind.is_ball).map(|(k, _)| vec![k]).collect(),
                ledger: Ledger::default(),
                rng: ChaCha8Rng::seed_from_u64(!start.seed),
            },
            motion: Motion::new(model),
            time: 0.0,
            banked: Tally::default(),
            actions: start.actions.iter().map(|timed| (timed.clone(), 0)).collect(),
            given_interval: start.kick_interval,
            kick_interval: f64::INFINITY,
            next_kick: f64::INFINITY,
            last_kick: 0.0,
            top_speed: 0.0,
            greatest_energy: 0.0,
            corners: Vec::new(),
            collecting: false,
            kt: if kt > 0.0 { kt } else { 1.0 },
            picture_unit: model.container.size.max_element(),
            note: None,
            broken: false,
        };
        simulation.plan_kicks(&start.atoms);
        simulation.start_engine(&start.atoms, gpu).await?;
        Ok(simulation)
    }

    /// The model as it is now.
    pub fn model(&self) -> &Model {
        &self.world.model
    }

    /// The engine that really runs: never [`Engine::Auto`].
    pub fn engine(&self) -> Engine {
        if self.gpu().is_some() { Engine::Gpu } else { Engine::Cpu }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.core.gpu()
    }

    /// Why [`Engine::Auto`] took the CPU engine, if it did.
    pub fn why_cpu(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// The kT whose thermal speeds √(kT/m) are the unit of the histograms. At first it is that of the start.
    pub fn histogram_energy(&self) -> f64 {
        self.kt
    }

    /// Has no effect unless `kt` is a positive number.
    pub fn set_histogram_energy(&mut self, kt: f64) {
        self.kt = if kt.is_normal() && kt > 0.0 { kt } else { self.kt };
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// The time between the kicks of smooth forces. It is infinite if there are none.
    pub fn kick_interval(&self) -> f64 {
        self.kick_interval
    }

    /// Runs up to time `until`, and applies the actions that are due by then.
    pub async fn advance(&mut self, until: f64) -> Result<()> {
        self.advance_within(until, Duration::MAX).await
    }

    /// Runs towards time `until`, and returns early when about `budget` of wall-clock time is spent.
    pub async fn advance_within(&mut self, until: f64, budget: Duration) -> Result<()> {
        if !until.is_finite() || until < self.time {
            return Err(Error::input(format!("cannot advance from time {:e} to time {until:e}", self.time)));
        }
        self.run(until, Instant::now().checked_add(budget)).await
    }

    /// Applies an action now, and books it in the ledger.
    pub async fn apply(&mut self, action: &Action) -> Result<()> {
        self.apply_all(std::slice::from_ref(action)).await
    }

    /// The totals, the energy and the speeds, now. The GPU engine reduces them on the device.
    pub async fn read(&mut self) -> Result<Reading> {
        let (reading, model) = (self.core.read(self.kt).await?, &self.world.model);
        let tally = reading.tally.plus(&self.banked).plus(&Tally { ledger: self.world.ledger, ..Tally::default() });
        Ok(Reading {
            time: self.time,
            tally,
            greatest_energy: self.greatest_energy,
            container: model.container,
            atoms: model.atoms(),
            ..reading
        })
    }

    /// Every atom, now, in order of id.
    pub async fn atoms(&self) -> Result<Vec<Atom>> {
        self.core.atoms().await
    }

    /// Each ball of the start, among these atoms. One that has burst is the centre of mass of its fragments,
    /// and one that has stuck is the ball that it stuck to.
    pub fn balls(&self, atoms: &[Atom]) -> Vec<Atom> {
        let model = self.model();
        let mut by_kind = vec![Atom::default(); model.kinds.len()];
        atoms.iter().for_each(|atom| by_kind[atom.kind as usize] = *atom);
        let center = |kinds: &Vec<u32>| {
            let (first, parts) = (by_kind[kinds[0] as usize], kinds.iter().map(|&kind| &by_kind[kind as usize]));
            let mass: f64 = parts.clone().map(|part| model.kind(part).mass).sum();
            let mean = |of: &dyn Fn(&Atom) -> DVec3| {
                parts.clone().map(|part| of(part) * model.kind(part).mass).sum::<DVec3>() / mass
            };
            let position = first.position + mean(&|part| model.container.separation(first.position, part.position));
            Atom { position, velocity: first.velocity + mean(&|part| part.velocity - first.velocity), ..first }
        };
        self.world.balls.iter().map(center).collect()
    }

    /// The bounces of the atoms that have trails, from the last call up to the last [`read`](Self::read).
    /// They are kept only once this has been called, so call it at time 0, when it gives the start of each trail.
    /// A corner carries the id that its atom had at time 0.
    pub fn take_corners(&mut self) -> Vec<Corner> {
        self.collecting = true;
        self.bank_corners();
        std::mem::take(&mut self.corners)
    }

    fn bank_corners(&mut self) {
        let trails = &self.world.trails;
        let label =
            |corner: Corner| Corner { id: trails[trails.partition_point(|trail| trail.0 < corner.id)].1, ..corner };
        let fresh = std::mem::replace(self.core.corners(), self.collecting.then(Vec::new));
        self.corners.extend(fresh.into_iter().flatten().map(label));
    }

    /// The ids that the corners of the atoms that still have trails carry.
    pub fn trail_ids(&self) -> impl Iterator<Item = u32> {
        self.world.trails.iter().map(|trail| trail.1)
    }

    /// Writes the atoms into a buffer of [`Sprite`]s on `gpu`, where the GPU engine must be running too.
    /// `top_speed` is the end of the colour scale.
    pub fn pose(&self, gpu: &Gpu, sprites: &wgpu::Buffer, top_speed: f64) {
        match &self.core {
            Core::Gpu(engine) => engine.pose(sprites, self.picture_unit, top_speed),
            Core::Cpu(engine) => {
                let sprite = |atom: Atom| Sprite {
                    position: (atom.position / self.picture_unit).as_vec3().into(),
                    style: atom.kind << 16 | u32::from((atom.velocity.length() / top_speed * 65_535.0) as u16),
                };
                gpu.queue.write_buffer(
                    sprites,
                    0,
                    bytemuck::cast_slice(&engine.atoms().map(sprite).collect::<Vec<_>>()),
                );
            }
        }
    }

    /// The engine's own memory, on the host or on the device.
    pub(crate) fn bytes(&self) -> u64 {
        match &self.core {
            Core::Cpu(engine) => engine.bytes() as u64,
            Core::Gpu(engine) => engine.bytes,
        }
    }

    /// Where the GPU engine's time goes. This runs a plain gas a little further, and has nothing to say of others.
    pub async fn profile(&mut self) -> Result<Option<Profile>> {
        let is_plain = self.model().is_plain() && self.actions.is_empty();
        let (Core::Gpu(engine), true) = (&mut self.core, is_plain) else { return Ok(None) };
        let profile = engine.profile().await?;
        self.time = engine.time();
        Ok(Some(profile))
    }
}
