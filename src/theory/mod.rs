//! Closed forms to set beside the measurements. `docs/model.md` gives their sources and conditions.

mod bulk;
mod equilibrium;
mod speeds;
mod structure;

pub use bulk::{contact_value, densest_fluid};
pub use equilibrium::{Equilibrium, cooling_time, equilibrium};
pub use speeds::{SpeedLaw, mean_free_time, speed_memory};
pub use structure::{Profiles, diffusion, pair_correlation, profiles};

/// A prediction, or the reason why there is none.
pub type Theory<T = f64> = Result<T, &'static str>;
