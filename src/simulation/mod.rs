//! The handle on a running gas. It drives either engine, and does for both what they do not do themselves:
//! actions, kicks, and the driving of walls.

mod agenda;
mod check;
mod choice;
mod core;
mod heat;
mod kicks;
mod looks;
mod memory;
mod motion;
mod probes;
mod refit;
mod saved;
mod schedule;
mod segments;
mod thermostat;
mod watch;
mod world;

use serde::{Deserialize, Serialize};
use web_time::{Duration, Instant};

pub use check::{Finding, Speed, Test, Verdict};
pub use choice::Engine;
pub(crate) use memory::{check_memory, copies_that_fit, most_atoms};

use self::core::Core;
use crate::{
    Result,
    gpu::{Gpu, Profile},
    model::{
        Action, Atom, Chamber, Corner, Group, Halt, Hit, Inner, Ledger, Model, Random, Reading, Start, Tally, Track,
    },
    scene::Scene,
};
use agenda::Agenda;
use check::trusted;
use motion::Motion;
pub(crate) use saved::Saved;
use segments::Plan;
use watch::Watch;
use world::World;

/// A gas at some time, which can be advanced and looked at. Looking never changes the run.
///
/// Methods that may wait for the GPU are `async`. Native programs can call them through `pollster::block_on`.
pub struct Simulation {
    core: Core,
    /// What that engine was started with.
    plan: Plan,
    world: World,
    motion: Motion,
    course: Course,
    agenda: Agenda,
    /// Corners that came before the present engine's.
    corners: Vec<Corner>,
    /// Likewise the log of events, if one is kept.
    hits: Option<Vec<Hit>>,
    /// The tracks of the atoms, on their way from one engine to the next.
    tracks: Vec<Track>,
    note: Option<String>,
    watch: Watch,
    /// The time of the last picture.
    posed_at: f64,
    /// Set between two segments, and for good if the next could not be started or the engine has gone wrong.
    broken: bool,
}

/// Where a run has got to, and how it is watched.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Course {
    time: f64,
    /// The totals of the engines before this one: a change that an engine cannot make starts a new one.
    banked: Tally,
    /// The time between kicks, as the scene gave it and as it is now; and the time of the next.
    given_interval: Option<f64>,
    kick_interval: f64,
    next_kick: f64,
    last_kick: f64,
    /// The fastest atom's speed, when last seen.
    top_speed: f64,
    greatest_energy: f64,
    /// Whether anybody collects the corners of trails.
    collecting: bool,
    wants_stress: bool,
    /// The thermal energy by which speeds are binned.
    kt: f64,
    /// The length that is 1 in a picture.
    picture_unit: f64,
    /// The rest speed of the start, if that is to follow a gas that cools.
    #[serde(default)]
    first_rest_speed: Option<f64>,
    /// When the engine is next fitted to a gas that is cooling or spreading.
    #[serde(default)]
    next_refit: Option<f64>,
    /// When the caller last changed the gas, or it last grew.
    #[serde(default)]
    changed_at: Option<f64>,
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
        let (gpu, note) = engine.choose(scene, gpu).await?;
        Ok(Self { note, ..Self::from_start(&scene.start()?, gpu).await? })
    }

    /// Runs a start on this GPU, which must pass its check, or on the CPU engine if there is none.
    pub async fn from_start(start: &Start, gpu: Option<&Gpu>) -> Result<Self> {
        Self::unchecked(start, trusted(gpu).await?.as_ref()).await
    }

    async fn unchecked(start: &Start, gpu: Option<&Gpu>) -> Result<Self> {
        start.check()?;
        let model = &start.model;
        let kt = 2.0 * model.kinetic_energy(&start.atoms) / model.freedom().max(1) as f64;
        let mut world = World {
            model: model.clone(),
            trails: start.trails.iter().map(|&id| (id, id)).collect(),
            balls: (0..).zip(&model.kinds).take_while(|(_, kind)| kind.is_ball).map(|(k, _)| vec![k]).collect(),
            gone: Vec::new(),
            inner: Inner { spins: start.spins.clone(), on_edge: Vec::new() },
            bound: Default::default(),
            ledger: Ledger::default(),
            rng: Random::new(!start.seed),
        };
        crate::grid::bind_placed(model, &start.atoms, 0, &mut world.inner.on_edge);
        world.bound = world.count_bonds(&start.atoms);
        let course = Course {
            first_rest_speed: start.rest_speed_follows.then_some(model.parts.rest_speed),
            given_interval: start.kick_interval,
            kick_interval: f64::INFINITY,
            next_kick: f64::INFINITY,
            kt: if kt > 0.0 { kt } else { 1.0 },
            picture_unit: model.container.size.max_element(),
            ..Course::default()
        };
        let agenda = Agenda::new(start.actions.iter().map(|timed| (timed.clone(), 0)));
        let mut simulation = Self { agenda, ..Self::idle(world, Motion::new(model), course) };
        simulation.plan_kicks(model.kinetic_energy(&start.atoms));
        simulation.start_engine(&start.atoms, gpu).await?;
        Ok(simulation)
    }

    fn idle(world: World, motion: Motion, course: Course) -> Self {
        let (agenda, corners, tracks, watch) = Default::default();
        let (core, plan) = (Core::idle(), Plan::default());
        Self {
            core,
            plan,
            world,
            motion,
            course,
            agenda,
            corners,
            hits: None,
            tracks,
            note: None,
            watch,
            posed_at: 0.0,
            broken: false,
        }
    }

    /// The model as it is now.
    pub fn model(&self) -> &Model {
        &self.world.model
    }

    /// The engine that really runs: never [`Engine::Auto`].
    pub fn engine(&self) -> Engine {
        if self.gpu().is_some() { Engine::Gpu } else { Engine::Cpu }
    }

    /// The GPU that runs it, if one does.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.core.gpu()
    }

    /// Why [`Engine::Auto`] took the CPU engine, if it did.
    pub fn why_cpu(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// The kT whose thermal speeds √(kT/m) are the unit of the histograms. At first it is that of the start.
    pub fn histogram_energy(&self) -> f64 {
        self.course.kt
    }

    /// Has no effect unless `kt` is a positive number.
    pub fn set_histogram_energy(&mut self, kt: f64) {
        self.course.kt = if kt.is_normal() && kt > 0.0 { kt } else { self.course.kt };
    }

    /// How far it has got.
    pub fn time(&self) -> f64 {
        self.course.time
    }

    /// Whether its atoms were to grow until they jammed, and have done so. It can then go no further.
    pub fn has_grown_to_jam(&self) -> bool {
        self.core.is_jammed() && self.model().parts.growth.is_some_and(|own| own.to.is_none())
    }

    /// When the caller last changed the gas, or it last grew.
    pub(crate) fn changed_at(&self) -> Option<f64> {
        self.course.changed_at
    }

    /// The time between the kicks of smooth forces. It is infinite if there are none.
    pub fn kick_interval(&self) -> f64 {
        self.course.kick_interval
    }

    /// Runs up to time `until`, and applies the actions that are due by then.
    pub async fn advance(&mut self, until: f64) -> Result<()> {
        self.advance_within(until, Duration::MAX).await
    }

    /// Runs towards time `until`, and returns early when about `budget` of wall-clock time is spent.
    pub async fn advance_within(&mut self, until: f64, budget: Duration) -> Result<()> {
        self.run(until, Halt { deadline: Instant::now().checked_add(budget), hits: None }).await
    }

    /// The same, but it also returns just after the next event between two atoms; or `with_walls`, of any kind.
    pub async fn advance_to_collision(&mut self, until: f64, budget: Duration, with_walls: bool) -> Result<()> {
        let hits: fn(&Tally) -> u64 = match with_walls {
            true => |tally| tally.pair_events() + tally.surface_collisions(),
            false => Tally::pair_events,
        };
        self.run(until, Halt { deadline: Instant::now().checked_add(budget), hits: Some(hits) }).await
    }

    /// Applies an action now, and books it in the ledger. One that is refused changes nothing.
    pub async fn apply(&mut self, action: &Action) -> Result<()> {
        action.check(self.model())?;
        self.course.changed_at = Some(self.course.time);
        self.change(None, std::slice::from_ref(action)).await
    }

    /// Gives the atoms other positions and velocities, in the order of [`atoms`](Self::atoms), and books that as work.
    /// If they overlap or lie outside the box, nothing changes.
    pub async fn set_atoms(&mut self, positions: &[glam::DVec3], velocities: &[glam::DVec3]) -> Result<()> {
        let (model, mut atoms) = (self.model(), self.atoms().await?);
        if [positions.len(), velocities.len()] != [atoms.len(); 2] {
            return Err(crate::Error::input(format!(
                "there must be a position and a velocity for each of the {} atoms",
                atoms.len()
            )));
        }
        for (atom, (&position, &velocity)) in atoms.iter_mut().zip(positions.iter().zip(velocities)) {
            (atom.position, atom.velocity) = (model.container.wrap(position), velocity);
        }
        crate::grid::check_clear(model, &atoms, crate::units::Units::Reduced)?;
        self.end_segment().await?;
        let mut held = self.take_atoms().await?;
        self.world.replace(&mut held, atoms);
        self.course.changed_at = Some(self.course.time);
        self.restart_engine(&held).await?;
        self.plan_kicks(self.model().kinetic_energy(&held));
        Ok(())
    }

    /// The totals, the energy and the speeds, now. The GPU engine reduces them on the device.
    pub async fn read(&mut self) -> Result<Reading> {
        self.check_whole()?;
        let own = self.read_core().await?;
        Ok(self.whole(own))
    }

    /// Adds to an engine's reading what came before its segment, and what lies above it.
    fn whole(&self, own: Reading) -> Reading {
        let (model, mut species) = (&self.world.model, own.species);
        // The fixed momenta take their degrees of freedom from the atoms in proportion to mass.
        let (dimensions, fixed) = (model.container.dimensions as f64, model.fixed_momenta() as f64);
        let per_mass = fixed / model.total(|kind| kind.mass);
        for kind in model.present() {
            species[kind.species].atoms += kind.count;
            species[kind.species].freedom += kind.count as f64 * (dimensions - per_mass * kind.mass);
        }
        let chamber = |(number, own): (usize, &Chamber)| {
            let freedom = own.gas.atoms as f64 * (dimensions - fixed / model.atoms().max(1) as f64);
            Some(Chamber { gas: Group { freedom, ..own.gas }, ..model.chamber(number)? })
        };
        let tally = own.tally.plus(&self.course.banked).plus(&Tally { ledger: self.world.ledger, ..Tally::default() });
        Reading {
            rotational_freedom: model.rotational_freedom(),
            bound_pairs: (tally.captures.wrapping_sub(tally.releases)).wrapping_add_signed(self.world.bound.pairs),
            well_energy: self.world.bound.energy + tally.well_energy,
            species,
            chambers: own.chambers.iter().enumerate().filter_map(chamber).collect(),
            time: self.course.time,
            tally,
            greatest_energy: self.course.greatest_energy,
            container: model.container,
            atoms: model.atoms(),
            packing: model.packing(),
            ..own
        }
    }

    /// Readies the engine for actions, so that the first is as quick as the rest.
    #[cfg(feature = "viewer")]
    pub(crate) fn prepare_for_changes(&mut self) {
        if let Some(engine) = self.core.on_device() {
            engine.prepare_for_changes();
        }
    }

    /// Every atom, now, in the order of [`ids`](Self::ids).
    pub async fn atoms(&self) -> Result<Vec<Atom>> {
        self.map_atoms(|atom| atom).await
    }

    /// The same for something about each atom, which spares a copy of them all.
    pub async fn map_atoms<T>(&self, convert: impl Fn(Atom) -> T) -> Result<Vec<T>> {
        self.check_whole()?;
        self.core.map_atoms(convert).await
    }

    /// The engine's own memory, on the host or on the device.
    pub(crate) fn bytes(&self) -> u64 {
        self.core.bytes()
    }

    /// Where the GPU engine's time goes. This runs a plain gas a little further, and has nothing to say of others.
    pub async fn profile(&mut self) -> Result<Option<Profile>> {
        let is_plain = self.model().has_only(crate::model::Features::OF_ATOMS) && self.agenda.next_time().is_infinite();
        let (Some(engine), true) = (self.core.on_device(), is_plain) else { return Ok(None) };
        let profile = engine.profile().await?;
        self.course.time = engine.time();
        Ok(Some(profile))
    }
}
