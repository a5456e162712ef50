//! A simulation as a checkpoint holds it.
//!
//! The atoms and all that is above the engines are enough to go on with, on any engine of any later release.
//! Beside them lies the engine's exact state, with which the same engine goes on bit for bit.

use serde::{Deserialize, Serialize};

use super::{Agenda, Core, Course, Motion, Simulation, World, check::trusted, core::Exact, segments::Plan};
use crate::{
    Engine, Error, Gpu, Result, Scene,
    model::{Atom, Corner, Inner, Model, Start, Tally, Timed, Track, packed},
};

/// Names the layout and the meaning of an engine's exact state. Count up whenever either changes.
const EXACT_STATE: &str = concat!(env!("CARGO_PKG_VERSION"), "/4");

#[derive(Serialize, Deserialize)]
pub struct Saved {
    world: World,
    motion: Motion,
    course: Course,
    /// How often each action has been applied.
    turns: Vec<u64>,
    corners: Vec<Corner>,
    #[serde(with = "packed")]
    atoms: Vec<Atom>,
    #[serde(default)]
    inner: Inner,
    #[serde(with = "packed")]
    tracks: Vec<Track>,
    /// The engine that was running, and its totals.
    pub engine: Engine,
    tally: Tally,
    exact_version: String,
    #[serde(with = "serde_bytes")]
    exact: Vec<u8>,
}

impl Saved {
    pub fn time(&self) -> f64 {
        self.course.time
    }

    /// Whether one that was read from a file is whole, and is a simulation of this scene.
    pub fn suits(&self, scene: &Scene) -> bool {
        let (World { model, balls, .. }, own) = (&self.world, scene.model());
        let start = Start {
            model: model.clone(),
            atoms: self.atoms.clone(),
            spins: self.inner.spins.clone(),
            trails: self.world.trail_atoms(),
            ..Start::default()
        };
        let is_ball =
            |kinds: &Vec<u32>| !kinds.is_empty() && kinds.iter().all(|&kind| (kind as usize) < model.kinds.len());
        let shape = |model: &Model| {
            (model.container.dimensions, model.container.periodic, model.species(), model.parts.plates.len())
        };
        start.check().is_ok()
            && self.inner.suits(model)
            && shape(model) == shape(own)
            && model.kinds.len() >= own.kinds.len()
            && (self.turns.len(), balls.len()) == (scene.actions().len(), scene.balls())
            && [0, self.atoms.len()].contains(&self.tracks.len())
            && balls.iter().all(is_ball)
            && model.parts.tethers.iter().all(|tether| tether.ball < balls.len())
            && self.world.gone.is_sorted_by(|a, b| a < b)
            && self.world.gone.last().is_none_or(|&id| (id as usize) < self.atoms.len() + self.world.gone.len())
            && self.motion.suits(model)
            && self.tally.is_sound()
            && self.course.banked.is_sound()
            && (0.0..f64::INFINITY).contains(&self.course.time)
            && self.course.kick_interval > 0.0
    }
}

impl Simulation {
    pub(crate) async fn save(&mut self) -> Result<Saved> {
        self.check_whole()?;
        let tally = self.read_core().await?.tally;
        self.bank_corners();
        let exact = self.core.save().await?;
        Ok(Saved {
            world: self.world.clone(),
            motion: self.motion.clone(),
            course: self.course.clone(),
            turns: self.agenda.turns(),
            corners: self.corners.clone(),
            atoms: self.core.atoms().await?,
            inner: self.core.inner().await?,
            tracks: self.core.tracks().await?,
            engine: self.engine(),
            tally,
            exact_version: EXACT_STATE.into(),
            exact: postcard::to_vec(&(&self.plan, exact)).map_err(|error| Error::input(error.to_string()))?,
        })
    }

    /// Goes on from a saved simulation of a scene with these actions, on this GPU or else on the CPU engine.
    /// The flag says whether the run will be the same as an unbroken one, bit for bit.
    pub(crate) async fn restore(saved: Saved, actions: &[Timed], gpu: Option<&Gpu>) -> Result<(Self, bool)> {
        let gpu = trusted(gpu).await?;
        let gpu = gpu.as_ref();
        let Saved { mut world, motion, course, turns, corners, atoms, inner, tracks, tally, .. } = saved;
        world.inner = inner;
        world.note_stuck_balls();
        let mut simulation = Self {
            agenda: Agenda::new(actions.iter().cloned().zip(turns)),
            corners,
            tracks,
            ..Self::idle(world, motion, course)
        };
        let same_engine = (saved.engine == Engine::Gpu) == gpu.is_some() && saved.exact_version == EXACT_STATE;
        let exact = same_engine.then(|| postcard::from_bytes::<(Plan, Exact)>(&saved.exact).ok()).flatten();
        drop(saved.exact);
        if let Some((plan, exact)) = exact.filter(|(plan, _)| plan.suits(&simulation.world.model)) {
            simulation.plan = plan;
            simulation.core = simulation.new_core(&atoms, gpu).await?;
            if simulation.core.restore(exact, &simulation.plan.model).await? {
                simulation.equip_core();
                return Ok((simulation, true));
            }
            simulation.core = Core::idle();
        }
        simulation.course.banked = simulation.course.banked.plus(&tally);
        simulation.start_engine(&atoms, gpu).await?;
        Ok((simulation, false))
    }
}
