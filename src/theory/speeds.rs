//! The distribution of speeds.

use statrs::{
    distribution::{Beta, ChiSquared, ContinuousCDF},
    function::gamma::ln_gamma,
};

use super::rates::Species;
use crate::model::{BIN_WIDTH, Features, Model, SPEED_BINS};

/// Beyond this many degrees of freedom the finite law differs from Maxwell's by less than any run can see.
const MANY: f64 = 1e7;

/// Maxwell's law as it holds for a fixed number of atoms with a fixed energy, in thermal speeds √(kT/m).
#[derive(Clone, Copy, Debug)]
pub struct SpeedLaw {
    dimensions: f64,
    freedom: f64,
    /// The part of the gas's energy that one atom can take. The rest is needed to cancel its momentum.
    most: f64,
}

/// The degrees of freedom that share a fixed energy. They count as infinite where a bath or the wells give and take more.
pub(super) fn sharing_freedom(model: &Model) -> f64 {
    let is_open = model.parts.has_bath() || model.features().contains(Features::WELLS);
    if is_open { f64::INFINITY } else { (model.freedom() + model.rotational_freedom()) as f64 }
}

impl SpeedLaw {
    /// There is none for so few atoms that their speeds are fixed.
    pub fn new(model: &Model, species: usize) -> Option<Self> {
        let (dimensions, freedom) = (model.container.dimensions as f64, sharing_freedom(model));
        let periodic = model.fixed_momenta() as f64;
        let most = 1.0 - periodic / dimensions * Species::all(model).get(species)?.mass / model.total(|kind| kind.mass);
        (freedom > dimensions && most > 0.0).then_some(Self { dimensions, freedom, most })
    }

    /// The mean speed.
    pub fn mean(&self) -> f64 {
        let step_up = |freedom: f64| (ln_gamma(0.5 * freedom + 0.5) - ln_gamma(0.5 * freedom)).exp();
        let of_all = if self.freedom < MANY { step_up(self.freedom) / self.freedom.sqrt() } else { 0.5_f64.sqrt() };
        self.most.sqrt() * step_up(self.dimensions) / of_all
    }

    /// The fraction of atoms faster than `speed`.
    pub fn faster(&self, speed: f64) -> f64 {
        let energy = speed * speed / self.most;
        let share = match self.freedom < MANY {
            true => Beta::new(self.dimensions / 2.0, (self.freedom - self.dimensions) / 2.0)
                .ok()
                .map(|law| law.sf(energy / self.freedom)),
            false => ChiSquared::new(self.dimensions).ok().map(|law| law.sf(energy)),
        };
        share.unwrap_or(f64::NAN)
    }

    /// The fraction of atoms in each bin of a histogram, if the gas is `hotter` times as hot as the bins assume.
    pub fn shares(&self, hotter: f64) -> [f64; SPEED_BINS] {
        let faster =
            |bin: usize| if bin < SPEED_BINS { self.faster(bin as f64 * BIN_WIDTH / hotter.sqrt()) } else { 0.0 };
        std::array::from_fn(|bin| faster(bin) - faster(bin + 1))
    }
}
