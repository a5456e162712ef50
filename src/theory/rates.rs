//! Roughly how often atoms meet. These serve to plan a run and to judge it, and are never shown as results.

use std::f64::consts::PI;

use super::bulk;
use crate::model::{Model, ball_volume};

/// The mean atom of a species.
#[derive(Clone, Copy, Default)]
pub struct Species {
    pub count: f64,
    pub mass: f64,
    pub radius: f64,
}

impl Species {
    /// One for each species, even if it has no atoms.
    pub fn all(model: &Model) -> Vec<Self> {
        let mut all = vec![Self::default(); model.species()];
        for kind in model.present() {
            let own = &mut all[kind.species];
            own.count += kind.count as f64;
            own.mass += (kind.mass - own.mass) * kind.count as f64 / own.count;
            own.radius += (kind.radius - own.radius) * kind.count as f64 / own.count;
        }
        all
    }

    /// The share of the difference of their temperatures that a collision passes on, as energy.
    pub fn exchange(&self, other: &Self) -> f64 {
        4.0 * self.mass * other.mass / (self.mass + other.mass).powi(2)
    }
}

/// A gas at one temperature, as its species.
pub struct Rates {
    pub species: Vec<Species>,
    pub kt: f64,
    /// Z − 1, were all atoms of one size.
    pub excess: f64,
    dimensions: usize,
    /// The contact value over the volume.
    closeness: f64,
}

impl Rates {
    pub fn new(model: &Model, kt: f64) -> Self {
        let dimensions = model.container.dimensions;
        let packing = model.packing().min(bulk::densest_fluid(dimensions));
        let contact = bulk::contact_value(packing, dimensions);
        let (excess, closeness) =
            (bulk::compressibility(packing, dimensions) - 1.0, contact / model.container.volume());
        Self { species: Species::all(model), kt, excess, dimensions, closeness }
    }

    pub fn present(&self) -> impl Iterator<Item = &Species> + Clone {
        self.species.iter().filter(|own| own.count > 0.0)
    }

    /// The mean over all atoms.
    pub fn mean(&self, of: impl Fn(&Species) -> f64) -> f64 {
        self.present().map(|own| own.count * of(own)).sum::<f64>() / self.present().map(|own| own.count).sum::<f64>()
    }

    /// How often an atom hits each species, summed with a weight.
    pub fn hits(&self, atom: &Species, weight: impl Fn(&Species) -> f64) -> f64 {
        let rate = |other: &Species| {
            let distance = atom.radius + other.radius;
            let surface = self.dimensions as f64 * ball_volume(distance, self.dimensions) / distance;
            let closing = (self.kt * (1.0 / atom.mass + 1.0 / other.mass) / (2.0 * PI)).sqrt();
            other.count * self.closeness * surface * closing * weight(other)
        };
        self.present().map(rate).sum()
    }

    /// The time between an atom's collisions.
    pub fn free_time(&self) -> f64 {
        let hits = self.mean(|atom| self.hits(atom, |_| 1.0));
        if hits > 0.0 { 1.0 / hits } else { f64::INFINITY }
    }

    /// The time in which an atom's energy is renewed: one collision among equals, and more among unequal masses.
    pub fn renewal(&self, atom: &Species) -> f64 {
        let rate = self.hits(atom, |other| atom.exchange(other));
        if rate > 0.0 && atom.count > 0.0 { 1.0 / rate } else { f64::INFINITY }
    }
}

/// Roughly the time between an atom's collisions.
pub fn mean_free_time(model: &Model, kt: f64) -> f64 {
    Rates::new(model, kt).free_time()
}

/// Roughly the distance between them.
pub(crate) fn free_path(model: &Model, kt: f64) -> f64 {
    let rates = Rates::new(model, kt);
    rates.mean(|atom| (8.0 * kt / (PI * atom.mass)).sqrt()) * rates.free_time()
}

/// For each species, a time after which its speeds are all but independent of what they were.
pub(crate) fn speed_memories(model: &Model, kt: f64) -> Vec<f64> {
    let rates = Rates::new(model, kt);
    rates.species.iter().map(|atom| 6.0 * rates.renewal(atom)).collect()
}

/// The time in which the thermostat brings the kinetic energy a factor of e nearer to its aim. It is infinite if there is none.
pub(crate) fn thermostat_time(model: &Model) -> f64 {
    let (Some(thermostat), Some((lightest, _))) = (model.parts.thermostat, model.range(|kind| kind.mass)) else {
        return f64::INFINITY;
    };
    let crossing = model.container.size.max_element() * (lightest / thermostat.thermal_energy).sqrt();
    thermostat.time.unwrap_or_else(|| 10.0 * mean_free_time(model, thermostat.thermal_energy).min(crossing))
}
