//! Atoms that grow while they fly, after Lubachevsky and Stillinger (1990).

use serde::{Deserialize, Serialize};

use super::Model;

/// All diameters grow in proportion, steadily, while the temperature is held.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    /// How fast the mean diameter grows, over √(kT/m) for the mean mass.
    pub rate: f64,
    /// The packing at which it ends. If `None`, it goes on until the atoms jam.
    pub to: Option<f64>,
    /// The kT that is held.
    pub thermal_energy: f64,
}

impl Growth {
    pub(crate) fn is_sound(&self) -> bool {
        [self.rate, self.to.unwrap_or(1.0), self.thermal_energy].iter().all(|value| value.is_normal() && *value > 0.0)
    }

    /// The rate that it slows to just short of the jam, so that every atom has time to find its last place.
    pub(crate) fn last_rate(&self) -> f64 {
        self.rate.min(1e-3)
    }

    /// The share of their present size that the atoms gain in unit time.
    pub(crate) fn pace(&self, model: &Model) -> f64 {
        let atoms = model.atoms() as f64;
        let speed = (self.thermal_energy * atoms / model.total(|kind| kind.mass)).sqrt();
        self.rate * speed * atoms / model.total(|kind| 2.0 * kind.radius)
    }

    /// By what factor they have yet to grow, at the most.
    pub(crate) fn factor(&self, model: &Model) -> f64 {
        (self.to.unwrap_or(1.0) / model.packing()).powf(1.0 / model.container.dimensions as f64)
    }

    /// How long that takes, at the full rate.
    pub(crate) fn duration(&self, model: &Model) -> f64 {
        (self.factor(model) - 1.0) / self.pace(model)
    }
}
