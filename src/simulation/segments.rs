//! The ends and beginnings of segments: the stretches that an engine runs by itself, between changes of the scene.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Core, Simulation};
use crate::{
    Error, Result,
    gpu::Gpu,
    grid,
    model::{Atom, Bulk, Container, Crowding, Inner, Kind, Model, Scaling, Segment},
};

/// No atom gets this many times faster between two changes, unless a wall is crushing a jam.
const RUNAWAY: f64 = 30.0;

/// A [`Segment`] without its atoms.
#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub model: Model,
    time: f64,
    frame: Container,
    crowding: Crowding,
    top_speed: f64,
    speed_limit: f64,
    seed: u64,
}

impl Plan {
    fn segment<'a>(&'a self, atoms: &'a [Atom], inner: &'a Inner, trails: &'a [u32]) -> Segment<'a> {
        let Self { ref model, time, frame, crowding, top_speed, speed_limit, seed } = *self;
        Segment { model, atoms, inner, trails, time, frame, crowding, top_speed, speed_limit, seed }
    }

    /// Whether a plan that was read from a file can be that of the engine which runs this model.
    pub fn suits(&self, model: &Model) -> bool {
        let shape = |container: &Container| (container.dimensions, container.periodic);
        let (own, parts) = (&self.model.parts, &model.parts);
        // The atoms may have grown since.
        let is_same = |(then, now): (&Kind, &Kind)| {
            *then == Kind { radius: if own.growth.is_some() { then.radius } else { now.radius }, ..*now }
        };
        self.model.kinds.len() == model.kinds.len()
            && self.model.kinds.iter().zip(&model.kinds).all(is_same)
            && self.model.is_sound()
            && [&self.frame, &self.model.container]
                .iter()
                .all(|own| shape(own) == shape(&model.container) && own.is_sound())
            && own.plates.iter().map(|plate| plate.axis).eq(parts.plates.iter().map(|plate| plate.axis))
            && own.obstacles.len() == parts.obstacles.len()
            && (1.0..1e20).contains(&self.crowding.factor)
            && self.crowding.shares.cmpgt(glam::DVec3::ZERO).all()
    }
}

impl Simulation {
    /// Banks the engine's totals and corners. Another segment must follow, or they would count twice.
    pub(super) async fn end_segment(&mut self) -> Result<()> {
        self.course.banked = self.read_core().await?.tally.plus(&self.course.banked);
        self.bank_corners();
        self.bank_hits();
        self.broken = true;
        Ok(())
    }

    /// The atoms, once the segment has ended. The world holds what else they have, until the next begins.
    pub(super) async fn take_atoms(&mut self) -> Result<Vec<Atom>> {
        self.tracks = self.core.tracks().await?;
        self.world.inner = self.core.inner().await?;
        self.core.atoms().await
    }

    pub(super) async fn restart_engine(&mut self, atoms: &[Atom]) -> Result<()> {
        // The old engine goes first, so that two never need memory at once.
        let gpu = std::mem::replace(&mut self.core, Core::idle()).gpu().cloned();
        self.start_engine(atoms, gpu.as_ref()).await
    }

    pub(super) fn check_whole(&self) -> Result<()> {
        if self.broken { Err(Error::input("the run has failed, and must be started again")) } else { Ok(()) }
    }

    /// `crowding` gives that of the gas in a frame.
    fn plan_segment(&mut self, bulk: &Bulk, crowding: impl FnOnce(&Container) -> Crowding) {
        self.motion.anchor(&self.world.model, self.course.time);
        self.motion.fit(&self.world.model);
        let crowding = crowding(&self.motion.frame);
        self.plan_refit(bulk, crowding);
        let (model, top_speed) = (&self.world.model, bulk.top_speed);
        self.course.top_speed = top_speed;
        let energy = bulk.kinetic_energy() + bulk.rotational_energy + bulk.potential_energy(model).abs();
        self.course.greatest_energy = self.course.greatest_energy.max(energy);
        self.plan = Plan {
            model: model.clone(),
            time: self.course.time,
            frame: self.motion.frame,
            crowding,
            top_speed,
            speed_limit: speed_limit(model, top_speed),
            seed: self.world.rng.0.random(),
        };
        if !self.course.collecting {
            self.corners.clear();
        }
    }

    pub(super) async fn start_engine(&mut self, atoms: &[Atom], gpu: Option<&Gpu>) -> Result<()> {
        self.plan_segment(&self.world.bulk(atoms), |frame| grid::crowding(frame, atoms));
        self.core = self.new_core(atoms, gpu).await?;
        let firsts: Vec<_> =
            self.world.trails.iter().map(|&(atom, id)| self.first_corner(id, atoms[atom as usize])).collect();
        self.corners.extend(firsts);
        self.begin_segment().await
    }

    /// Has the GPU engine begin the next segment with the atoms that it holds. `bulk` is as the scaling leaves them.
    pub(super) async fn carry_on(&mut self, bulk: &Bulk, scaling: Scaling) -> Result<()> {
        // The gas is taken to be as uneven as it was.
        let unevenness =
            (self.plan.crowding.factor * self.plan.model.container.volume() / self.plan.frame.volume()).max(1.0);
        let (volume, shares) = (self.world.model.container.volume(), self.plan.crowding.shares);
        self.plan_segment(bulk, |frame| Crowding { factor: (unevenness * frame.volume() / volume).max(1.0), shares });
        if let Some(engine) = self.core.on_device() {
            engine.carry_on(&self.plan.segment(&[], &Inner::default(), &[]), scaling).await?;
        }
        self.bank_corners();
        self.begin_segment().await
    }

    async fn begin_segment(&mut self) -> Result<()> {
        self.equip_core();
        match self.core.on_device() {
            Some(engine) => engine.sort().await,
            None => Ok(()),
        }
    }

    pub(super) async fn new_core(&self, atoms: &[Atom], gpu: Option<&Gpu>) -> Result<Core> {
        Core::new(&self.plan.segment(atoms, &self.world.inner, &self.world.trail_atoms()), gpu).await
    }

    /// Tells the engine of a new segment how the run is being watched.
    pub(super) fn equip_core(&mut self) {
        *self.core.corners() = self.course.collecting.then(Vec::new);
        if self.course.wants_stress {
            self.core.measure_stress();
        }
        if self.hits.is_some() {
            self.log_hits(true);
        }
        self.core.hold_tracks(std::mem::take(&mut self.tracks));
        (self.world.inner, self.broken) = (Inner::default(), false);
    }
}

pub fn speed_limit(model: &Model, top_speed: f64) -> f64 {
    let is_driven =
        model.parts.closing_speed() > 0.0 || model.parts.plates.iter().any(|plate| plate.velocity != glam::DVec3::ZERO);
    let mass_ratio = model.range(|kind| kind.mass).map_or(1.0, |(lightest, heaviest)| heaviest / lightest);
    let thermal_tail = 5.0;
    if is_driven {
        RUNAWAY * mass_ratio.sqrt() * (top_speed + thermal_tail * model.driving_speed())
    } else {
        f64::INFINITY
    }
}
