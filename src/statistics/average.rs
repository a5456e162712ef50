//! Time averages, with errors from the scatter between blocks of time.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::theory::{Estimate, Theory};

/// With fewer blocks than this, the error itself would be too uncertain.
const MIN_BLOCKS: usize = 8;

/// A measured average, beside its theory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Average {
    /// The mean.
    pub value: f64,
    /// One standard error.
    pub error: f64,
    /// What theory expects, or why it says nothing.
    pub theory: Theory,
    /// How far off that theory may be.
    pub theory_error: f64,
    /// The first and last values of a quantity that is changing, whose mean and error say little.
    pub ends: Option<[f64; 2]>,
    /// Whether the run is too short for the error to be trusted.
    pub is_too_short: bool,
    /// How many independent blocks the error comes from.
    pub blocks: usize,
}

impl serde::Serialize for Average {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { value, error, theory, theory_error, ends, is_too_short, .. } = *self;
        let json = serde_json::json!({
            "value": value,
            "error": error,
            "theory": theory.ok(),
            "theory_error": theory.ok().map(|_| theory_error),
            "first": ends.map(|ends| ends[0]),
            "last": ends.map(|ends| ends[1]),
            "too_short": is_too_short,
        });
        json.serialize(serializer)
    }
}

impl Average {
    /// From the means of equally long blocks. There is none if any is not finite.
    pub(crate) fn of_blocks(blocks: Vec<f64>) -> Option<Self> {
        Self::of_weighted(blocks.into_iter().map(|mean| [mean, 1.0]).collect())
    }

    /// From each block's mean and its length.
    pub(crate) fn of_weighted(blocks: Vec<[f64; 2]>) -> Option<Self> {
        Self::of_ratio(blocks.into_iter().map(|[mean, length]| [mean * length, length]).collect())
    }

    /// The sum of the blocks' first numbers over the sum of their second.
    pub(crate) fn of_ratio(blocks: Vec<[f64; 2]>) -> Option<Self> {
        let [above, below] = [0, 1].map(|part| blocks.iter().map(|block| block[part]).sum::<f64>());
        let value = Some(above / below).filter(|value| value.is_finite())?;
        // Each block's share in the error of the whole.
        let mut shares: Vec<_> = blocks.iter().map(|block| (block[0] - value * block[1]) / below).collect();
        let products = |shares: &[f64], lag: usize| shares.iter().zip(&shares[lag..]).map(|(a, b)| a * b).sum::<f64>();
        let error_of =
            |shares: &[f64]| (products(shares, 0) * shares.len() as f64 / (shares.len() as f64 - 1.0)).sqrt();
        let mut error = if shares.len() > 1 { error_of(&shares) } else { 0.0 };
        // Neighbouring blocks that resemble each other are too short to be independent, and understate the error.
        while shares.len() >= 2 * MIN_BLOCKS && products(&shares, 1) > 0.0 {
            shares = shares.chunks(2).map(|pair| pair.iter().sum()).collect();
            error = error.max(error_of(&shares));
        }
        // Where too few are left to merge, what neighbours still have in common is added.
        if shares.len() >= MIN_BLOCKS {
            let alike = (products(&shares, 1) / products(&shares, 0)).max(0.0);
            error = error.max(error_of(&shares) * (1.0 + 2.0 * alike).sqrt());
        }
        Some(Self {
            value,
            error,
            theory: Err(""),
            theory_error: 0.0,
            ends: None,
            is_too_short: false,
            blocks: shares.len(),
        })
    }

    pub(crate) fn beside(self, theory: Theory<Estimate>) -> Self {
        Self { theory: theory.map(|own| own.value), theory_error: theory.map_or(0.0, |own| own.error), ..self }
    }

    /// For a fluctuation that is known to be there, and that lasts too long for the blocks to show it.
    pub(crate) fn no_better_than(self, error: f64) -> Self {
        Self { error: self.error.max(error), ..self }
    }

    /// The chance of a difference at least this large between two runs of the same physics.
    /// Differences below `rounding`, as a fraction of the values, do not count.
    pub(crate) fn chance_of_difference(&self, other: &Self, rounding: f64) -> f64 {
        let difference = (self.value - other.value).abs() - rounding * self.value.abs().max(other.value.abs());
        if difference <= 0.0 {
            return 1.0;
        }
        // Welch's test.
        let variance = self.error.powi(2) + other.error.powi(2);
        let share = |average: &Self| (average.error.powi(2) / variance).powi(2) / (average.blocks as f64 - 1.0);
        StudentsT::new(0.0, 1.0, 1.0 / (share(self) + share(other)))
            .map_or(0.0, |t| 2.0 * t.sf(difference / variance.sqrt()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_is_the_standard_error_of_the_blocks() {
        let average = Average::of_blocks([1.0, 3.0].repeat(16)).unwrap();
        assert_eq!((average.value, average.blocks), (2.0, 32));
        assert!((average.error - 31f64.sqrt().recip()).abs() < 1e-12);
    }

    #[test]
    fn correlated_blocks_are_merged() {
        let blocks = [1.0, 1.0, 1.0, 1.0, 3.0, 3.0, 3.0, 3.0].repeat(4);
        assert!(Average::of_blocks(blocks).unwrap().blocks < 32);
    }
}
