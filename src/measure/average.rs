//! Time averages, with errors from the scatter between blocks of time.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::theory::Theory;

/// With fewer blocks than this, the error itself would be too uncertain.
const MIN_BLOCKS: usize = 8;

/// A measured average, beside its theory.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Average {
    pub value: f64,
    /// One standard error.
    pub error: f64,
    #[serde(serialize_with = "value_or_null")]
    pub theory: Theory,
    /// How many independent blocks the error comes from.
    #[serde(skip)]
    pub blocks: usize,
}

pub(crate) fn value_or_null<S: serde::Serializer>(theory: &Theory, serializer: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&theory.ok(), serializer)
}

impl Average {
    /// From the means of equally long blocks, whose number is a power of two. There is none if any is not finite.
    pub fn of_blocks(mut blocks: Vec<f64>, theory: Theory) -> Option<Self> {
        let value = blocks.iter().sum::<f64>() / blocks.len() as f64;
        let covariance = |blocks: &[f64], lag: usize| {
            blocks.iter().zip(&blocks[lag..]).map(|(a, b)| (a - value) * (b - value)).sum::<f64>()
                / (blocks.len() - 1) as f64
        };
        if !value.is_finite() {
            return None;
        }
        let error_of = |blocks: &[f64]| (covariance(blocks, 0) / blocks.len() as f64).sqrt();
        let mut error = if blocks.len() > 1 { error_of(&blocks) } else { 0.0 };
        // Neighbouring blocks that resemble each other are too short to be independent, and understate the error.
        while blocks.len() >= 2 * MIN_BLOCKS && covariance(&blocks, 1) > 0.0 {
            blocks = blocks.chunks(2).map(|pair| 0.5 * (pair[0] + pair[1])).collect();
            error = error.max(error_of(&blocks));
        }
        Some(Self { value, error, theory, blocks: blocks.len() })
    }

    /// The chance of a difference at least this large between two runs of the same physics.
    /// Differences below `rounding`, as a fraction of the values, do not count.
    pub fn chance_of_difference(&self, other: &Self, rounding: f64) -> f64 {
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
        let average = Average::of_blocks([1.0, 3.0].repeat(16), Ok(2.0)).unwrap();
        assert_eq!((average.value, average.blocks), (2.0, 32));
        assert!((average.error - 31f64.sqrt().recip()).abs() < 1e-12);
    }

    #[test]
    fn correlated_blocks_are_merged() {
        let blocks = [1.0, 1.0, 1.0, 1.0, 3.0, 3.0, 3.0, 3.0].repeat(4);
        assert!(Average::of_blocks(blocks, Ok(2.0)).unwrap().blocks < 32);
    }
}
