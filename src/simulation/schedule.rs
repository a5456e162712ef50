//! The loop above the engines: run to the next change, make it, and go on.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Core, Simulation, kicks};
use crate::{
    Error, Result,
    gpu::Gpu,
    grid,
    model::{Action, Atom, Container, Drive, Halt, Model, Segment},
};

/// No atom gets this many times faster between two changes, unless a wall is crushing a jam.
const RUNAWAY: f64 = 30.0;

/// A [`Segment`] without its atoms.
#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub model: Model,
    time: f64,
    frame: Container,
    crowding: f64,
    top_speed: f64,
    speed_limit: f64,
    seed: u64,
}

impl Plan {
    /// Whether a plan that was read from a file can be that of the engine which runs this model.
    pub fn suits(&self, model: &Model) -> bool {
        let shape = |container: &Container| (container.dimensions, container.periodic);
        let (own, parts) = (&self.model.parts, &model.parts);
        self.model.kinds == model.kinds
            && [&self.frame, &self.model.container]
                .iter()
                .all(|own| shape(own) == shape(&model.container) && own.is_sound())
            && own.plates.iter().map(|plate| plate.axis).eq(parts.plates.iter().map(|plate| plate.axis))
            && own.obstacles.len() == parts.obstacles.len()
            && (1.0..=4.0).contains(&self.crowding)
    }
}

impl Simulation {
    pub(super) async fn run(&mut self, until: f64, halt: Halt) -> Result<()> {
        if !until.is_finite() || until < self.course.time {
            return Err(Error::input(format!("cannot advance from time {:e} to time {until:e}", self.course.time)));
        }
        self.check_whole()?;
        loop {
            let next_action = self.actions.iter().map(|(timed, turn)| timed.time(*turn)).fold(f64::INFINITY, f64::min);
            let next_stop = self.motion.next_stop(&self.world.model);
            let next = next_action.min(next_stop).min(self.course.next_kick).max(self.course.time);
            self.course.time = self.core.advance(next.min(until), halt).await?;
            self.motion.place(&mut self.world.model, self.course.time);
            let mut stuck = None;
            if let Core::Cpu(engine) = &mut self.core {
                self.world.model.parts.obstacles.clone_from(&engine.model.parts.obstacles);
                stuck = engine.stuck;
            }
            if let Some(pair) = stuck {
                let mut atoms = self.take_atoms().await?;
                self.world.dissipate(&mut atoms, |world, atoms| world.join(atoms, pair));
                self.restart_engine(&atoms).await?;
                if halt.hits.is_some() {
                    return Ok(());
                }
            } else if self.course.time < next {
                return Ok(());
            } else if next_stop <= self.course.time {
                let atoms = self.take_atoms().await?;
                self.motion.stop(&mut self.world.model, self.course.time)?;
                self.restart_engine(&atoms).await?;
            } else if next_action <= self.course.time {
                let mut due = Vec::new();
                for (timed, turn) in
                    self.actions.iter_mut().filter(|(timed, turn)| timed.time(*turn) <= self.course.time)
                {
                    *turn += 1;
                    due.push(timed.action.clone());
                }
                self.apply_all(&due).await?;
            } else {
                self.kick().await?;
            }
            if self.course.time < until && halt.is_late() {
                return Ok(());
            }
        }
    }

    pub(super) async fn apply_all(&mut self, actions: &[Action]) -> Result<()> {
        self.check_whole()?;
        let mut atoms = self.take_atoms().await?;
        let applied = actions.iter().try_for_each(|action| {
            self.world.apply(&mut atoms, action)?;
            if let Action::MoveWall { side, .. } = *action {
                self.motion.restart_wall(&self.world.model, side, self.course.time, &self.course.banked);
            }
            Ok(())
        });
        // Even after a refusal, the run must be able to go on.
        self.plan_kicks(&atoms);
        self.restart_engine(&atoms).await?;
        applied
    }

    /// Chooses the interval for the model as it now is, and kicks at once if there is one.
    pub(super) fn plan_kicks(&mut self, atoms: &[Atom]) {
        let needed = kicks::interval(&self.world.model, atoms);
        if self.course.kick_interval.is_infinite() {
            self.course.last_kick = self.course.time;
        }
        self.course.kick_interval = self.course.given_interval.filter(|_| needed.is_finite()).unwrap_or(needed);
        self.course.next_kick = if needed.is_finite() { self.course.time } else { f64::INFINITY };
    }

    async fn kick(&mut self) -> Result<()> {
        // The last kick stood for the time up to halfway to where this one was planned.
        let (time, interval) = (self.course.time, self.course.kick_interval);
        let time_of_force = (time + 0.5 * interval - self.course.last_kick).max(0.0);
        (self.course.last_kick, self.course.next_kick) = (self.course.last_kick + time_of_force, time + interval);

        // The GPU engine takes a kick in its stride. For the CPU engine, predicting afresh is all that a start costs.
        if self.gpu().is_none() {
            let mut atoms = self.take_atoms().await?;
            self.world.dissipate(&mut atoms, |world, atoms| world.kick(atoms, time_of_force, interval))?;
            self.motion.drive(&mut self.world.model, time, interval, Some(&self.course.banked));
            return self.restart_engine(&atoms).await;
        }
        let has_piston = self.world.model.parts.walls.iter().any(|wall| matches!(wall.drive, Drive::Piston { .. }));
        let tally = if has_piston { Some(self.read().await?.tally) } else { None };
        self.motion.drive(&mut self.world.model, time, interval, tally.as_ref());
        self.motion.anchor(&self.world.model, time);
        if let Core::Gpu(engine) = &mut self.core {
            self.course.top_speed = engine.top_speed().unwrap_or(self.course.top_speed);
            engine
                .kick(&self.world.model, time_of_force, speed_limit(&self.world.model, self.course.top_speed))
                .await?;
        }
        Ok(())
    }

    /// Ends the engine's segment: banks its totals and corners, and returns its atoms.
    async fn take_atoms(&mut self) -> Result<Vec<Atom>> {
        self.course.banked = self.course.banked.plus(&self.core.read(self.course.kt).await?.tally);
        self.bank_corners();
        if let Core::Gpu(engine) = &self.core {
            self.tracks = engine.tracks().await?;
        }
        self.core.atoms().await
    }

    async fn restart_engine(&mut self, atoms: &[Atom]) -> Result<()> {
        // The old engine goes first, so that two never need memory at once.
        let gpu = std::mem::replace(&mut self.core, Core::idle()).gpu().cloned();
        self.start_engine(atoms, gpu.as_ref()).await.inspect_err(|_| self.broken = true)
    }

    pub(super) fn check_whole(&self) -> Result<()> {
        if self.broken { Err(Error::input("the run has failed, and must be started again")) } else { Ok(()) }
    }

    pub(super) async fn start_engine(&mut self, atoms: &[Atom], gpu: Option<&Gpu>) -> Result<()> {
        self.motion.anchor(&self.world.model, self.course.time);
        self.motion.fit(&self.world.model);
        self.course.top_speed = atoms.iter().map(|atom| atom.velocity.length_squared()).fold(0.0, f64::max).sqrt();
        let energy = self.world.model.kinetic_energy(atoms) + self.world.model.potential_energy(atoms).abs();
        self.course.greatest_energy = self.course.greatest_energy.max(energy);
        let (model, frame, top_speed) = (&self.world.model, self.motion.frame, self.course.top_speed);
        self.plan = Plan {
            model: model.clone(),
            time: self.course.time,
            frame,
            crowding: grid::crowding(&frame, atoms),
            top_speed,
            speed_limit: speed_limit(model, top_speed),
            seed: self.world.rng.0.random(),
        };
        self.core = self.new_core(atoms, gpu).await?;
        if !self.course.collecting {
            self.corners.clear();
        }
        let firsts: Vec<_> =
            self.world.trails.iter().map(|&(atom, id)| self.first_corner(id, atoms[atom as usize])).collect();
        self.corners.extend(firsts);
        self.equip_core();
        Ok(())
    }

    pub(super) async fn new_core(&self, atoms: &[Atom], gpu: Option<&Gpu>) -> Result<Core> {
        let Plan { ref model, time, frame, crowding, top_speed, speed_limit, seed } = self.plan;
        let trails = &self.world.trail_atoms();
        Core::new(&Segment { model, atoms, trails, time, frame, crowding, top_speed, speed_limit, seed }, gpu).await
    }

    /// Tells a new engine how the run is being watched.
    pub(super) fn equip_core(&mut self) {
        *self.core.corners() = self.course.collecting.then(Vec::new);
        if self.course.wants_stress {
            self.core.measure_stress();
        }
        self.hand_over_tracks();
    }
}

fn speed_limit(model: &Model, top_speed: f64) -> f64 {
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
