//! The thermostat of Bussi, Donadio and Parrinello (2007): one random factor on all velocities, at each kick.

use glam::DVec3;
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use super::world::World;
use crate::{
    model::{Heating, Reading},
    theory,
};

impl World {
    /// The kick that stands for so much `time` of the thermostat. Whatever that is, it leads to the canonical energies.
    pub fn thermostat_kick(&mut self, now: &Reading, time: f64) -> Heating {
        let (model, rng) = (&self.model, &mut self.rng.0);
        let Some(thermostat) = model.parts.thermostat else { return Heating::default() };
        let (mass, freedom) = (model.total(|kind| kind.mass), (model.freedom() + model.rotational_freedom()) as f64);
        let is_fixed = model.container.periodic.map(|periodic| periodic && model.fixed_momenta() > 0);
        let drift = DVec3::select(is_fixed.into(), now.momentum / mass, DVec3::ZERO);
        let energy = now.kinetic_energy + now.rotational_energy - 0.5 * mass * drift.length_squared();
        // What is left of a gas that only drifts is rounding.
        if freedom == 0.0 || energy <= 1e-6 * now.kinetic_energy {
            return Heating::default();
        }
        let kept = (-time / theory::thermostat_time(model)).exp();
        let fresh = (1.0 - kept) * 0.5 * thermostat.thermal_energy / energy;
        let along = kept.sqrt() + fresh.sqrt() * rng.sample::<f64, _>(StandardNormal);
        let across = ChiSquared::new(freedom - 1.0).map_or(0.0, |law| rng.sample(law));
        Heating { gain: (along * along + fresh * across).sqrt() - 1.0, drift }
    }
}
