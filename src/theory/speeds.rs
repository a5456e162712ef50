//! The distribution of speeds, and how quickly collisions make atoms forget theirs.

use std::f64::consts::PI;

use statrs::{
    distribution::{Beta, ChiSquared, ContinuousCDF},
    function::gamma::ln_gamma,
};

use super::bulk;
use crate::model::{BIN_WIDTH, Model, SPEED_BINS, ball_volume};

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

impl SpeedLaw {
    /// There is none for so few atoms that their speeds are fixed.
    pub fn new(model: &Model, species: usize) -> Option<Self> {
        let (dimensions, freedom) = (model.container.dimensions as f64, model.freedom() as f64);
        if model.parts.has_thermal_wall() {
            return Some(Self { dimensions, freedom: f64::INFINITY, most: 1.0 });
        }
        let periodic = model.container.periodic_axes().count() as f64;
        let most = 1.0 - periodic / dimensions * Average::of(model, species).mass / model.total(|kind| kind.mass);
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

/// The mean atom of a species.
struct Average {
    count: f64,
    mass: f64,
    radius: f64,
}

impl Average {
    fn of(model: &Model, species: usize) -> Self {
        let [count, mass, radius] =
            model.present().filter(|kind| kind.species == species).fold([0.0; 3], |sums, kind| {
                let count = kind.count as f64;
                [sums[0] + count, sums[1] + count * kind.mass, sums[2] + count * kind.radius]
            });
        Self { count, mass: mass / count, radius: radius / count }
    }

    fn all(model: &Model) -> impl Iterator<Item = Self> {
        (0..model.species()).map(|species| Self::of(model, species)).filter(|species| species.count > 0.0)
    }

    /// Roughly how often this atom hits each species, summed with a weight.
    fn hits(&self, model: &Model, kt: f64, weight: impl Fn(&Self) -> f64) -> f64 {
        let dimensions = model.container.dimensions;
        let contact = bulk::contact_value(model.packing().min(bulk::densest_fluid(dimensions)), dimensions);
        let rate = |other: Self| {
            let distance = self.radius + other.radius;
            let surface = dimensions as f64 * ball_volume(distance, dimensions) / distance;
            let closing = (kt * (1.0 / self.mass + 1.0 / other.mass) / (2.0 * PI)).sqrt();
            other.count / model.container.volume() * contact * surface * closing * weight(&other)
        };
        Self::all(model).map(rate).sum()
    }
}

/// Roughly the time between an atom's collisions. It serves to plan a run, and is never shown as a result.
pub fn mean_free_time(model: &Model, kt: f64) -> f64 {
    let hits: f64 = Average::all(model).map(|atom| atom.count * atom.hits(model, kt, |_| 1.0)).sum();
    if hits > 0.0 { model.atoms() as f64 / hits } else { f64::INFINITY }
}

/// A time after which the speeds of a species are all but independent of what they were:
/// six collisions among equals, and more if unequal masses exchange little energy in each.
pub fn speed_memory(model: &Model, species: usize, kt: f64) -> f64 {
    let atom = Average::of(model, species);
    let rate = atom.hits(model, kt, |other| 4.0 * atom.mass * other.mass / (atom.mass + other.mass).powi(2));
    if rate > 0.0 { 6.0 / rate } else { f64::INFINITY }
}
