//! From an engine's readings to values with error bars.

mod average;
mod speeds;

pub use average::Average;
pub use speeds::{Fit, SpeedHistogram};

use crate::{
    grid::Grid,
    model::{Atom, Model, Reading},
};

/// The thermodynamics of the time between two readings.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// kT.
    pub thermal_energy: f64,
    /// The force on the walls over their area. With no walls, from the virial of the collisions.
    pub pressure: f64,
    /// Pair collisions per unit time.
    pub collision_rate: f64,
}

impl Interval {
    pub fn between(model: &Model, from: &Reading, to: &Reading) -> Self {
        let (container, time) = (&model.container, to.time - from.time);
        let thermal_energy = (from.kinetic_energy + to.kinetic_energy) / model.freedom() as f64;
        let pressure = if container.has_walls() {
            let impulse = |reading: &Reading| reading.tally.wall_impulse.iter().sum::<f64>();
            (impulse(to) - impulse(from)) / (time * container.wall_area())
        } else {
            let virial = (to.tally.virial - from.tally.virial) / (container.dimensions as f64 * time);
            (model.atoms() as f64 * thermal_energy + virial) / container.volume()
        };
        let collision_rate = (to.tally.pair_collisions - from.tally.pair_collisions) as f64 / time;
        Self { thermal_energy, pressure, collision_rate }
    }

    /// PV/NkT.
    pub fn compressibility(&self, model: &Model) -> f64 {
        self.pressure * model.container.volume() / (model.atoms() as f64 * self.thermal_energy)
    }
}

/// The relative change of energy between two readings.
pub fn energy_drift(from: &Reading, to: &Reading) -> f64 {
    if to.kinetic_energy == from.kinetic_energy { 0.0 } else { to.kinetic_energy / from.kinetic_energy - 1.0 }
}

/// The deepest overlap of any pair, as a fraction of its contact distance.
pub fn max_overlap(model: &Model, atoms: &[Atom]) -> f64 {
    Grid::new(model, atoms, 0.5).deepest_overlap().map_or(0.0, |overlap| overlap.0)
}
