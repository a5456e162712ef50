//! Closed forms to set beside the measurements. `docs/model.md` gives their sources and conditions.

mod bulk;
mod equilibrium;
pub(crate) mod mechanics;
pub(crate) mod processes;
mod rates;
mod relaxation;
mod speeds;
mod structure;
pub(crate) mod transport;
pub(crate) mod wells;

pub(crate) use bulk::{compressibility, densest_fluid};
pub(crate) use equilibrium::cooling_time;
pub use equilibrium::{Equilibrium, equilibrium};
pub use rates::mean_free_time;
pub(crate) use rates::{Species, free_path, speed_memories, thermostat_time};
pub(crate) use relaxation::{Departure, Relaxation, unaveraged};
pub use speeds::SpeedLaw;
pub(crate) use structure::{Profiles, pair_correlation, profiles, structure_factor};

/// A prediction, or the reason why there is none.
pub type Theory<T = f64> = Result<T, &'static str>;

/// A prediction, and how far off it may be.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Estimate {
    pub fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    /// One that is good to this fraction.
    pub fn within(value: f64, fraction: f64) -> Self {
        Self { value, error: (value * fraction).abs() }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, error: self.error * factor.abs() }
    }
}
