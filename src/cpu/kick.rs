//! Changes that the engine takes in its stride: walls with new velocities, and a thermostat's kick.

use super::CpuEngine;
use crate::{
    flight::Flight,
    model::{Heating, Model},
};

impl CpuEngine {
    /// Heats the gas now, and goes on with the model's walls. Nothing else in it may have changed.
    pub fn kick(&mut self, model: &Model, Heating { gain, drift }: Heating, speed_limit: f64) {
        self.now = self.time - self.epoch;
        self.heat(gain, drift);
        self.model.clone_from(model);
        (self.began, self.speed_limit) = (self.time, speed_limit);
        self.begin_epoch(self.time);
        if gain != 0.0 {
            self.log_all();
        }
    }

    /// Raises all velocities by the fraction `gain`, as seen from `drift`. A new epoch must follow.
    pub(super) fn heat(&mut self, gain: f64, drift: glam::DVec3) {
        for i in (0..self.forecasts.len()).filter(|_| gain != 0.0) {
            let flight = self.flight_now::<true>(i);
            let (mass, more) =
                (self.model.kinds[self.grid.sites[i].kind as usize].mass, gain * (flight.velocity - drift));
            self.tally.ledger.heat += mass * more.dot(flight.velocity + 0.5 * more);
            self.turn(i, Flight { velocity: flight.velocity + more, ..flight });
        }
        for spin in &mut self.spins {
            let more = *spin * gain * (2.0 + gain);
            (*spin, self.tally.ledger.heat) = (*spin + more, self.tally.ledger.heat + more);
        }
    }
}
