//! From an engine's readings to values with error bars.

mod average;
mod entropy;
pub(crate) mod probes;
mod speeds;
mod table;

pub use average::Average;
pub(crate) use average::value_or_null;
pub use entropy::{boltzmann_h, entropy, expected_h};
pub use speeds::{Fit, SpeedHistogram};
pub use table::{Column, Table};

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
    pub volume: f64,
    /// PV/NkT.
    pub compressibility: f64,
}

impl Interval {
    pub fn between(from: &Reading, to: &Reading) -> Self {
        let (tally, time) = (to.tally.since(&from.tally), to.time - from.time);
        let mean = |of: fn(&Reading) -> f64| 0.5 * (of(from) + of(to));
        let (thermal_energy, volume) = (mean(Reading::thermal_energy), mean(|reading| reading.container.volume()));
        let ideal = mean(|reading| reading.atoms as f64) * thermal_energy;
        let pressure = match to.container.has_walls() {
            true => {
                tally.wall_impulse[..6].iter().sum::<f64>() / (time * mean(|reading| reading.container.wall_area()))
            }
            false => (ideal + tally.virial / (to.container.dimensions as f64 * time)) / volume,
        };
        Self {
            thermal_energy,
            pressure,
            collision_rate: tally.pair_collisions as f64 / time,
            volume,
            compressibility: pressure * volume / ideal,
        }
    }
}

/// The change of energy between two readings that work, heat and dissipation do not account for,
/// as a fraction of the largest energy that the atoms have had or that is in the ledger.
pub fn energy_drift(from: &Reading, to: &Reading) -> f64 {
    let ledger = to.tally.since(&from.tally).ledger;
    let change = (to.kinetic_energy - from.kinetic_energy) + (to.potential_energy - from.potential_energy);
    let unbooked = change - ledger.work - ledger.heat + ledger.dissipated;
    let size = |reading: &Reading| reading.kinetic_energy + reading.potential_energy.abs();
    let scales =
        [size(from), size(to), to.greatest_energy, ledger.work.abs(), ledger.heat.abs(), ledger.dissipated.abs()];
    if unbooked == 0.0 { 0.0 } else { unbooked / scales.into_iter().fold(0.0, f64::max) }
}

/// The deepest overlap of any pair, as a fraction of its contact distance.
pub fn max_overlap(model: &Model, atoms: &[Atom]) -> f64 {
    Grid::new(model, atoms, 0.5).deepest_overlap().map_or(0.0, |overlap| overlap.0)
}
