//! Closer looks at a gas, which each engine takes where its atoms are: slabs, pairs, waves and tracks.

use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

/// The slabs of a profile.
pub(crate) const SLABS: usize = 32;
/// The most bins of distance between pairs.
pub const PAIR_BINS: usize = 256;
/// The most waves of density in one look.
pub const WAVES: usize = 896;
/// Tracked atoms are dealt into this many groups by their id, and the scatter among those gives an error.
pub const TRACK_GROUPS: usize = 32;
/// An atom that seems to have moved this far between two looks, in periodic boxes, may have gone the other way round.
pub const LONGEST_STEP: f64 = 0.4;

/// The components of a symmetric tensor, as pairs of axes. A 2D scene uses the first, second and fourth.
pub(crate) const COMPONENTS: [[usize; 2]; 6] = [[0, 0], [1, 1], [2, 2], [0, 1], [0, 2], [1, 2]];

/// Adds `weight` times a vector's outer product with itself to a tensor.
#[inline]
pub fn add_outer(tensor: &mut [f64; 6], vector: DVec3, weight: f64) {
    tensor.iter_mut().zip(COMPONENTS).for_each(|(sum, [a, b])| *sum += weight * vector[a] * vector[b]);
}

/// The totals of the atoms whose centres are in one slab of the box.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slab {
    /// For each species.
    pub counts: Vec<u64>,
    pub mass: f64,
    pub momentum: DVec3,
    pub kinetic_energy: f64,
}

impl Slab {
    /// Twice the kinetic energy, and the degrees of freedom, that are left once the slab's flow is taken out.
    /// Their ratio is its kT.
    pub(crate) fn thermal_totals(&self, dimensions: usize) -> [f64; 2] {
        match self.counts.iter().sum::<u64>() {
            0 | 1 => [0.0; 2],
            atoms => [
                2.0 * self.kinetic_energy - self.momentum.length_squared() / self.mass,
                dimensions as f64 * (atoms - 1) as f64,
            ],
        }
    }
}

/// Which distances between pairs to count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PairProbe {
    pub bin_width: f64,
    pub bins: usize,
    /// The *centres* are the atoms whose id is a multiple of this, and which are at least `margin` from every wall.
    pub stride: usize,
    pub margin: f64,
    /// Whether each centre has more atoms in reach than one thread of a GPU may go through.
    pub is_far: bool,
}

impl PairProbe {
    pub fn reach(&self) -> f64 {
        self.bin_width * self.bins as f64
    }
}

/// The atoms at each distance from the centres.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PairCounts {
    pub centers: u64,
    pub counts: Vec<u64>,
}

/// How far an atom has got, with the seams that it has crossed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub origin: DVec3,
    /// At the last look.
    pub last: DVec3,
    pub wraps: IVec3,
}

/// For each group of atoms, the sum of their squared displacements. `None` if an atom was too fast to be followed.
pub type Spread = Option<[f64; TRACK_GROUPS]>;
