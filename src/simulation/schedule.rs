//! The loop above the engines: run to the next change, make it, and go on.

use super::{Simulation, core::News, kicks, segments::speed_limit};
use crate::{
    Error, Result,
    model::{Action, Atom, Drive, Features, Halt, Heating, Model, Scaling, Thermostat},
    units::significant,
};

/// What an engine cannot do by itself.
enum Change {
    /// One that it has halted for.
    Asked(News),
    /// A wall or a paddle reaches its end, or the edge of the engine's grid.
    Stop,
    Actions,
    Kick,
    Refit,
}

impl Simulation {
    pub(super) async fn run(&mut self, until: f64, halt: Halt) -> Result<()> {
        if !until.is_finite() || until < self.course.time {
            return Err(Error::input(format!("cannot advance from time {:e} to time {until:e}", self.course.time)));
        }
        self.check_whole()?;
        self.watch_now_and_then().await?;
        loop {
            // Of two at the same time, the first in this list goes first.
            let changes = [
                (Change::Stop, self.motion.next_stop(&self.world.model)),
                (Change::Actions, self.agenda.next_time()),
                (Change::Kick, self.course.next_kick),
                (Change::Refit, self.course.next_refit.unwrap_or(f64::INFINITY)),
            ];
            let next = changes.iter().map(|change| change.1).fold(f64::INFINITY, f64::min).max(self.course.time);
            let outcome = self.core.advance(next.min(until), halt).await;
            self.course.time = self.core.time();
            self.motion.place(&mut self.world.model, self.course.time);
            let asked = self.core.news(&mut self.world.model).map(Change::Asked);
            outcome.map_err(|error| self.explained(error))?;
            self.watch_now_and_then().await?;
            match asked.or(changes.into_iter().find(|change| change.1 <= self.course.time).map(|change| change.0)) {
                None => return Ok(()),
                Some(Change::Asked(News::Grown)) => self.outgrow().await?,
                Some(Change::Asked(News::Stuck(pair))) => {
                    self.end_segment().await?;
                    let mut atoms = self.take_atoms().await?;
                    self.world.dissipate(&mut atoms, |world, atoms| world.join(atoms, pair));
                    self.restart_engine(&atoms).await?;
                    if halt.hits.is_some() {
                        return Ok(());
                    }
                }
                Some(Change::Stop) => {
                    let mut model = self.world.model.clone();
                    self.motion.stop(&mut model, self.course.time)?;
                    self.change(Some(model), &[]).await?;
                }
                Some(Change::Actions) => {
                    let due = self.agenda.take_due(self.course.time);
                    self.change(None, &due).await?;
                }
                Some(Change::Kick) => self.kick().await?,
                Some(Change::Refit) => self.refit().await?,
            }
            if self.course.time < until && halt.is_late() {
                return Ok(());
            }
        }
    }

    /// A jam that growth has brought about says so.
    fn explained(&self, error: Error) -> Error {
        if self.core.is_jammed() { Error::Grown(significant(self.model().packing(), 4)) } else { error }
    }

    /// Begins a new segment, with walls that have stopped as in `model`, or after some actions.
    /// Where the totals are enough for that, the GPU engine keeps its atoms.
    pub(super) async fn change(&mut self, model: Option<Model>, actions: &[Action]) -> Result<()> {
        self.check_whole()?;
        self.end_segment().await?;
        let (mut atoms, mut scaling) = (None, Scaling::NONE);
        let mut bulk = self.core.on_device().map(|engine| engine.bulk());
        if let Some(model) = model {
            self.world.model = model;
        }
        let mut applied = Ok(());
        for action in actions {
            applied = match &mut bulk {
                Some(bulk) if atoms.is_none() && action.is_bulk() && !self.world.stirs(bulk, action) => {
                    self.world.apply_in_bulk(bulk, action).map(|then| scaling = scaling.and(then))
                }
                _ => {
                    let held = self.scaled_atoms(atoms.take(), scaling).await?;
                    self.world.apply(atoms.insert(held), action)
                }
            };
            match (&applied, action) {
                // Even after a refusal, the run must be able to go on.
                (Err(_), _) => break,
                (_, &Action::MoveWall { side, .. }) => {
                    self.motion.restart_wall(&self.world.model, side, self.course.time, &self.course.banked)
                }
                _ => {}
            }
        }
        let energy = if let (Some(bulk), None) = (bulk, &atoms) {
            self.carry_on(&bulk, scaling).await?;
            bulk.kinetic_energy()
        } else {
            let atoms = self.scaled_atoms(atoms, scaling).await?;
            self.restart_engine(&atoms).await?;
            self.world.model.kinetic_energy(&atoms)
        };
        if !actions.is_empty() {
            self.plan_kicks(energy);
        }
        applied
    }

    /// The atoms that are `held` already, or else the engine's, after a scaling that has yet to be applied to them.
    async fn scaled_atoms(&mut self, held: Option<Vec<Atom>>, scaling: Scaling) -> Result<Vec<Atom>> {
        let Some(atoms) = held else {
            let mut atoms = self.take_atoms().await?;
            scaling.apply(&self.world.model, &mut atoms, &mut self.world.inner.spins);
            return Ok(atoms);
        };
        Ok(atoms)
    }

    /// Chooses the interval for the model as it now is, and kicks at once if there is one.
    pub(super) fn plan_kicks(&mut self, kinetic_energy: f64) {
        let needed = kicks::interval(&self.world.model, kinetic_energy);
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

        let parts = &self.world.model.parts;
        let has_piston = parts.walls.iter().any(|wall| matches!(wall.drive, Drive::Piston { .. }));
        let (thermostat, mut now) = (parts.thermostat, None);
        if has_piston || thermostat.is_some() {
            now = Some(self.read().await?);
        }
        if let Some(Thermostat { thermal_energy, .. }) = thermostat
            && now.as_ref().is_some_and(|now| now.kinetic_energy == 0.0)
        {
            // A gas at rest has no velocities to scale.
            self.change(None, &[Action::Temperature { thermal_energy }]).await?;
            self.course.next_kick = time + interval;
            now = Some(self.read().await?);
        }
        let heating = now.as_ref().map_or_else(Heating::default, |now| self.world.thermostat_kick(now, time_of_force));
        self.motion.drive(&mut self.world.model, time, interval, now.as_ref().map(|now| &now.tally));
        self.motion.anchor(&self.world.model, time);
        self.course.top_speed = self.core.top_speed().unwrap_or(self.course.top_speed);
        let model = &self.world.model;
        let limit = speed_limit(model, self.course.top_speed * (1.0 + heating.gain.max(0.0)));
        // Forces on single atoms are the GPU engine's to apply. The CPU engine is started anew, after they have been.
        let is_on_host =
            self.gpu().is_none() && model.features().intersects(Features::DRAG | Features::FRICTION | Features::TETHER);
        if !is_on_host || heating.gain != 0.0 {
            self.core.kick(model, [time_of_force, interval], heating, limit).await?;
        }
        if is_on_host {
            self.end_segment().await?;
            let mut atoms = self.take_atoms().await?;
            let kicked = self.world.kick(&mut atoms, time_of_force, interval);
            return self.restart_engine(&atoms).await.and(kicked);
        }
        Ok(())
    }
}
