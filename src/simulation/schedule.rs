//! The loop above the engines: run to the next change, make it, and go on.

use rand::RngExt;
use web_time::Instant;

use super::{Core, Simulation, kicks};
use crate::{
    Error, Result,
    gpu::Gpu,
    grid,
    model::{Action, Atom, Corner, Drive, Model, Segment},
};

/// No atom gets this many times faster between two changes, unless a wall is crushing a jam.
const RUNAWAY: f64 = 30.0;

impl Simulation {
    pub(super) async fn run(&mut self, until: f64, deadline: Option<Instant>) -> Result<()> {
        self.check_whole()?;
        loop {
            let next_action = self.actions.iter().map(|(timed, turn)| timed.time(*turn)).fold(f64::INFINITY, f64::min);
            let next_stop = self.motion.next_stop(&self.world.model);
            let next = next_action.min(next_stop).min(self.next_kick).max(self.time);
            self.time = self.core.advance(next.min(until), deadline).await?;
            self.motion.place(&mut self.world.model, self.time);
            let mut stuck = None;
            if let Core::Cpu(engine) = &mut self.core {
                self.world.model.parts.obstacles.clone_from(&engine.model.parts.obstacles);
                stuck = engine.stuck;
            }
            if let Some(pair) = stuck {
                let mut atoms = self.take_atoms().await?;
                self.world.dissipate(&mut atoms, |world, atoms| world.join(atoms, pair));
                self.restart_engine(&atoms).await?;
            } else if self.time < next {
                return Ok(());
            } else if next_stop <= self.time {
                let atoms = self.take_atoms().await?;
                self.motion.stop(&mut self.world.model, self.time)?;
                self.restart_engine(&atoms).await?;
            } else if next_action <= self.time {
                let due = self.actions.iter_mut().filter(|(timed, turn)| timed.time(*turn) <= self.time);
                let due: Vec<_> = due.map(|(timed, turn)| (*turn += 1, timed.action.clone()).1).collect();
                self.apply_all(&due).await?;
            } else {
                self.kick().await?;
            }
            if self.time < until && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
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
                self.motion.restart_wall(&self.world.model, side, self.time, &self.banked);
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
        if self.kick_interval.is_infinite() {
            self.last_kick = self.time;
        }
        self.kick_interval = self.given_interval.filter(|_| needed.is_finite()).unwrap_or(needed);
        self.next_kick = if needed.is_finite() { self.time } else { f64::INFINITY };
    }

    async fn kick(&mut self) -> Result<()> {
        // The last kick stood for the time up to halfway to where this one was planned.
        let (time, interval) = (self.time, self.kick_interval);
        let time_of_force = (time + 0.5 * interval - self.last_kick).max(0.0);
        (self.last_kick, self.next_kick) = (self.last_kick + time_of_force, time + interval);

        // The GPU engine takes a kick in its stride. For the CPU engine, predicting afresh is all that a start costs.
        if self.gpu().is_none() {
            let mut atoms = self.take_atoms().await?;
            self.world.dissipate(&mut atoms, |world, atoms| world.kick(atoms, time_of_force, interval))?;
            self.motion.drive(&mut self.world.model, time, interval, Some(&self.banked));
            return self.restart_engine(&atoms).await;
        }
        let has_piston = self.world.model.parts.walls.iter().any(|wall| matches!(wall.drive, Drive::Piston { .. }));
        let tally = if has_piston { Some(self.read().await?.tally) } else { None };
        self.motion.drive(&mut self.world.model, time, interval, tally.as_ref());
        self.motion.anchor(&self.world.model, time);
        if let Core::Gpu(engine) = &mut self.core {
            self.top_speed = engine.top_speed().unwrap_or(self.top_speed);
            engine.kick(&self.world.model, time_of_force, speed_limit(&self.world.model, self.top_speed)).await?;
        }
        Ok(())
    }

    /// Ends the engine's segment: banks its totals and corners, and returns its atoms.
    async fn take_atoms(&mut self) -> Result<Vec<Atom>> {
        self.banked = self.banked.plus(&self.core.read(self.kt).await?.tally);
        self.bank_corners();
        self.core.atoms().await
    }

    async fn restart_engine(&mut self, atoms: &[Atom]) -> Result<()> {
        // The old engine goes first, so that two never need memory at once.
        let gpu = std::mem::replace(&mut self.core, Core::idle()).gpu().cloned();
        self.start_engine(atoms, gpu.as_ref()).await.inspect_err(|_| self.broken = true)
    }

    fn check_whole(&self) -> Result<()> {
        if self.broken { Err(Error::input("the run has failed, and must be started again")) } else { Ok(()) }
    }

    pub(super) async fn start_engine(&mut self, atoms: &[Atom], gpu: Option<&Gpu>) -> Result<()> {
        self.motion.anchor(&self.world.model, self.time);
        self.motion.fit(&self.world.model);
        self.top_speed = atoms.iter().map(|atom| atom.velocity.length_squared()).fold(0.0, f64::max).sqrt();
        let energy = self.world.model.kinetic_energy(atoms) + self.world.model.potential_energy(atoms).abs();
        self.greatest_energy = self.greatest_energy.max(energy);
        let (seed, speed_limit) = (self.world.rng.random(), speed_limit(&self.world.model, self.top_speed));
        let (model, frame) = (&self.world.model, self.motion.frame);
        let trails: Vec<_> = self.world.trails.iter().map(|trail| trail.0).collect();
        let crowding = grid::crowding(&frame, atoms);
        self.core = Core::new(
            &Segment {
                model,
                atoms,
                trails: &trails,
                time: self.time,
                frame,
                crowding,
                top_speed: self.top_speed,
                speed_limit,
                seed,
            },
            gpu,
        )
        .await?;

        if !self.collecting {
            self.corners.clear();
        }
        self.corners.extend(self.world.trails.iter().map(|&(atom, id)| {
            let Atom { position, velocity, .. } = atoms[atom as usize];
            Corner { id, time: self.time, position, velocity, acceleration: model.parts.gravity }
        }));
        *self.core.corners() = self.collecting.then(Vec::new);
        Ok(())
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
