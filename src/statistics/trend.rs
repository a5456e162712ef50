//! Whether a quantity is steady, from its means in blocks of time.

use super::Average;

/// Fewer blocks than this show no trend.
pub const FEWEST_BLOCKS: usize = 8;
/// A change of less than this fraction is of no account, however surely it is seen.
const NEGLIGIBLE: f64 = 2e-4;

/// Whether the first blocks lie more than so many standard errors from the later ones, or each block is so like the
/// one before it that the quantity must be drifting. Each block is its mean and its length.
pub fn is_changing(blocks: &[[f64; 2]], errors: f64) -> bool {
    let (count, means) = (blocks.len(), Vec::from_iter(blocks.iter().map(|block| block[0])));
    let Some(late) = Average::of_weighted(blocks[count / 2..].to_vec()).filter(|_| count >= FEWEST_BLOCKS) else {
        return false;
    };
    let mean = |means: &[f64]| means.iter().sum::<f64>() / means.len() as f64;
    let (all, least) = (mean(&means), NEGLIGIBLE * late.value.abs());
    let variance = means.iter().map(|own| (own - all).powi(2)).sum::<f64>() / (count - 1) as f64;
    let of_steps = means.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f64>() / (2 * (count - 1)) as f64;
    // The ratio of the two is 1 ± 1/√count for independent blocks.
    let drifts = variance.sqrt() > least && of_steps < variance * (1.0 - 3.8 / (count as f64).sqrt()).max(0.12);
    let scatter = (late.error * (0.5 * count as f64).sqrt()).max(of_steps.sqrt());
    let is_off = |head: usize| {
        let error = scatter * (1.0 / head as f64 + 2.0 / count as f64).sqrt();
        (mean(&means[..head]) - late.value).abs() > (errors * error).max(least)
    };
    drifts || [2, count / 8, count / 4, count / 2].into_iter().filter(|&head| head >= 2).any(is_off)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
    use rand_distr::StandardNormal;

    use super::*;

    /// Of 2,000 series of 32 blocks with this signal in noise of size 1.
    fn alarms(signal: fn(f64) -> f64) -> usize {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut series =
            || Vec::from_iter((0..32).map(|k| [100.0 + signal(k.into()) + rng.sample::<f64, _>(StandardNormal), 1.0]));
        (0..2000).filter(|_| is_changing(&series(), 6.0)).count()
    }

    #[test]
    fn noise_is_steady_and_a_ramp_or_a_decay_is_not() {
        assert!(alarms(|_| 0.0) <= 2);
        assert_eq!([alarms(|k| 0.5 * k), alarms(|k| 30.0 * (-0.5 * k).exp())], [2000; 2]);
    }
}
