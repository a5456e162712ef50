//! Temperature, pressure and collision rate between two readings.

use crate::model::{Chamber, Reading};

/// The thermodynamics of the time between two readings.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// kT.
    pub thermal_energy: f64,
    /// The force on the walls over their area. With no walls, from the virial of the collisions.
    pub pressure: f64,
    /// Pair collisions per unit time.
    pub collision_rate: f64,
    /// That of the box, less any chamber with no atoms. The pressure is that of the others.
    pub volume: f64,
    /// PV/NkT.
    pub compressibility: f64,
}

impl Interval {
    /// The second must be the later one.
    pub fn between(from: &Reading, to: &Reading) -> Self {
        let (tally, time) = (to.tally.since(&from.tally), to.time - from.time);
        let mean = |of: fn(&Reading) -> f64| 0.5 * (of(from) + of(to));
        let (thermal_energy, volume) = (mean(Reading::thermal_energy), mean(Reading::gas_volume));
        let ideal = mean(|reading| reading.atoms as f64) * thermal_energy;
        let pressure = match to.container.has_walls() {
            true if has_same_chambers(from, to) && to.atoms > 0 => {
                let filled = to.chambers.iter().filter(|chamber| chamber.gas.atoms > 0);
                filled.map(|chamber| chamber.room.volume() * chamber_pressure(from, to, chamber)).sum::<f64>()
                    / to.gas_volume()
            }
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

/// Whether partitions stand, and have stood between two readings.
pub(super) fn has_same_chambers(from: &Reading, to: &Reading) -> bool {
    let number = |chamber: &Chamber| chamber.number;
    !to.chambers.is_empty() && from.chambers.iter().map(number).eq(to.chambers.iter().map(number))
}

pub(super) fn chamber_pressure(from: &Reading, to: &Reading, &Chamber { number, area, .. }: &Chamber) -> f64 {
    (to.tally.chamber_impulse[number] - from.tally.chamber_impulse[number]) / (area * (to.time - from.time))
}
