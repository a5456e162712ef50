//! Boltzmann's H from a histogram of speeds, and the entropy that also counts where the atoms are.

use statrs::distribution::{Binomial, Discrete};

use crate::model::{BIN_WIDTH, Histogram, SPEED_BINS, ball_volume};

/// The logarithm of the volume of velocities in a bin, in cubed thermal speeds.
fn log_shell(bin: usize, dimensions: usize) -> f64 {
    let ball = |edge: usize| ball_volume(edge as f64 * BIN_WIDTH, dimensions);
    (ball(bin + 1) - ball(bin)).ln()
}

/// The mean over the atoms of ln f(v), with each species' velocities in its own thermal speeds at the bins' kT.
pub fn boltzmann_h(speeds: &[Histogram], dimensions: usize) -> f64 {
    let of_species = |bins: &Histogram| {
        let total = bins.iter().sum::<u64>() as f64;
        let filled = bins.iter().enumerate().filter(|bin| *bin.1 > 0).map(|(bin, &count)| (bin, count as f64));
        filled.map(|(bin, count)| count * ((count / total).ln() - log_shell(bin, dimensions))).sum::<f64>()
    };
    speeds.iter().map(of_species).sum::<f64>() / speeds.iter().flatten().sum::<u64>() as f64
}

/// What that is on average for `atoms` independent atoms that fall in the bins with these shares.
/// Few atoms fill the bins unevenly, which raises it.
pub fn expected_h(shares: &[f64; SPEED_BINS], atoms: u64, dimensions: usize) -> f64 {
    let total = atoms as f64;
    let of_bin = |(bin, &share): (usize, &f64)| {
        let mean_p_ln_p = match Binomial::new(share, atoms) {
            Ok(law) if share * total < 200.0 => {
                (1..=atoms.min(400)).map(|k| law.pmf(k) * k as f64 / total * (k as f64 / total).ln()).sum()
            }
            _ => share * share.ln() + 0.5 * (1.0 - share) / total,
        };
        mean_p_ln_p - share * log_shell(bin, dimensions)
    };
    shares.iter().enumerate().filter(|bin| *bin.1 > 0.0).map(of_bin).sum()
}

/// The entropy of an ideal gas for each atom, over k, less that of Maxwell's gas at the bins' kT with each species
/// spread evenly through a unit of volume.
#[cfg(feature = "film")]
pub fn entropy(speeds: &[Histogram], slabs: &[crate::model::Slab], container: &crate::model::Container) -> f64 {
    let (atoms, dimensions) = (speeds.iter().flatten().sum::<u64>(), container.dimensions);
    // Few atoms need wide slabs.
    let merged = if atoms < 400 { 8 } else { 1 };
    let volume = container.volume() * merged as f64 / slabs.len() as f64;
    let (mut of_places, mut filled) = (0.0, 0);
    for (species, bins) in speeds.iter().enumerate() {
        let total = bins.iter().sum::<u64>() as f64;
        let counts =
            slabs.chunks(merged).map(|slabs| slabs.iter().map(|slab| slab.counts[species]).sum::<u64>() as f64);
        let counts: Vec<_> = counts.filter(|&count| count > 0.0).collect();
        of_places -= counts.iter().map(|count| count * (count / total / volume).ln()).sum::<f64>();
        filled += (counts.len() + bins.iter().filter(|&&count| count > 0).count()).saturating_sub(2);
    }
    let maxwell = 0.5 * dimensions as f64 * (1.0 + std::f64::consts::TAU.ln());
    // The last term is Miller and Madow's, for the unevenness of a finite sample.
    (of_places + 0.5 * filled as f64) / atoms as f64 - boltzmann_h(speeds, dimensions) - maxwell
}
