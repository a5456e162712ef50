//! A gas whose atoms differ in size. It is one species, made of many kinds that are equally common.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::model::Kind;

/// The different sizes in such a gas.
pub(super) const SIZES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Distribution {
    Gaussian,
    Uniform,
    /// As σ⁻³ between two limits, so that each size fills the same volume.
    Power,
}

impl Distribution {
    pub const NAMES: &[(&str, Self)] =
        &[("gaussian", Self::Gaussian), ("uniform", Self::Uniform), ("power", Self::Power)];

    /// The greatest polydispersity, at which the smallest atoms are about a tenth of the largest, or less.
    pub fn widest(self) -> f64 {
        if self == Self::Gaussian { 0.3 } else { 0.5 }
    }

    /// Each size in rising order, in some unit, if the largest is about `ratio` times the smallest.
    fn sizes(self, ratio: f64) -> [f64; SIZES] {
        let (normal, share) = (Normal::standard(), |k: usize| (k as f64 + 0.5) / SIZES as f64);
        let reach = normal.inverse_cdf(share(SIZES - 1));
        std::array::from_fn(|k| match self {
            Self::Gaussian => ratio + 1.0 + (ratio - 1.0) * normal.inverse_cdf(share(k)) / reach,
            Self::Uniform => 1.0 + (ratio - 1.0) * share(k),
            Self::Power => (1.0 - share(k) * (1.0 - ratio.powi(-2))).sqrt().recip(),
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    /// The mean.
    pub radius: f64,
    /// The standard deviation over the mean.
    pub polydispersity: f64,
    pub distribution: Distribution,
}

impl Sizes {
    /// The count and the radius of each size. The atoms have just the mean and the deviation that are asked for,
    /// unless they are too few for that.
    fn of(&self, atoms: usize) -> [(usize, f64); SIZES] {
        let before = |k: usize| ((k as u64 * atoms as u64 + SIZES as u64 / 2) / SIZES as u64) as usize;
        let count = |k: usize| before(k + 1) - before(k);
        let mean = |of: &dyn Fn(usize) -> f64| match atoms {
            ..16 => (0..SIZES).map(of).sum::<f64>() / SIZES as f64,
            _ => (0..SIZES).map(|k| count(k) as f64 * of(k)).sum::<f64>() / atoms as f64,
        };
        let (mut ratios, mut sizes) = ([1.0_f64, 1000.0], [1.0; SIZES]);
        for _ in 0..48 {
            let ratio = (ratios[0] * ratios[1]).sqrt();
            let own = self.distribution.sizes(ratio);
            let middle = mean(&|k| own[k]);
            sizes = own.map(|size| size / middle);
            ratios[usize::from(mean(&|k| (sizes[k] - 1.0).powi(2)).sqrt() > self.polydispersity)] = ratio;
        }
        std::array::from_fn(|k| (count(k), self.radius * sizes[k]))
    }

    /// Deals the atoms of a kind among the sizes. It keeps the middle one, and the others are added after all kinds.
    pub fn spread(&self, kinds: &mut Vec<Kind>, gas: usize) {
        let whole = kinds[gas];
        for (k, (count, radius)) in self.of(whole.count).into_iter().enumerate() {
            match k == SIZES / 2 {
                true => kinds[gas] = Kind { count, radius, ..whole },
                false => kinds.push(Kind { count, radius, size_of: Some(gas), ..whole }),
            }
        }
    }
}
