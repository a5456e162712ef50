//! What real gases have besides positions and velocities: the energy of rotation, and bonds.

use rand::{RngExt, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};

use super::{Model, packed};

/// It goes with a list of atoms.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inner {
    /// The rotational energy of each atom. It is empty unless some kind rotates.
    #[serde(with = "packed")]
    pub spins: Vec<f64>,
    /// The bound pairs that are within twice [`EDGE`](super::EDGE) of their well's edge, by their places in the list.
    /// The lower place comes first, and the pairs are sorted.
    #[serde(with = "packed")]
    pub on_edge: Vec<[u32; 2]>,
}

impl Inner {
    /// Whether one that was read from a file can be this model's.
    pub fn suits(&self, model: &Model) -> bool {
        self.spins.len() == if model.rotates() { model.atoms() } else { 0 }
            && self.spins.iter().all(|spin| (0.0..f64::INFINITY).contains(spin))
            && self.on_edge.is_sorted_by(|a, b| a < b)
            && self.on_edge.iter().all(|&[i, j]| i < j && (j as usize) < model.atoms())
    }

    /// Drops the atoms at these places, which are in rising order.
    pub fn remove(&mut self, gone: &[usize]) {
        let mut places = 0..;
        self.spins.retain(|_| places.next().is_some_and(|place| gone.binary_search(&place).is_err()));
        let moves_down =
            |place: &mut u32| gone.binary_search(&(*place as usize)).inspect_err(|&by| *place -= by as u32).is_err();
        self.on_edge.retain_mut(|pair| pair.iter_mut().all(moves_down));
    }
}

impl Model {
    /// Whether any of its kinds is a molecule that rotates.
    pub fn rotates(&self) -> bool {
        self.kinds.iter().any(|kind| kind.rotates)
    }

    /// The degrees of freedom of rotation: two for each molecule, or one in a flat scene.
    pub fn rotational_freedom(&self) -> usize {
        (self.container.dimensions - 1) * self.total(|kind| kind.rotates.into()) as usize
    }

    /// The rotational energy of a molecule that is taken at random from a gas at `kt`.
    pub(crate) fn random_spin(&self, kt: f64, rng: &mut ChaCha8Rng) -> f64 {
        (1..self.container.dimensions)
            .map(|_| 0.5 * kt * rng.sample::<f64, _>(rand_distr::StandardNormal).powi(2))
            .sum()
    }
}
