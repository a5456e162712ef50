//! Histograms of speeds, and how well they fit Maxwell's law or each other.

use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::{
    model::{BIN_WIDTH, Histogram, Model, SPEED_BINS},
    theory::SpeedLaw,
};

/// Pearson's χ² test.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Fit {
    /// Pearson's statistic.
    pub chi_squared: f64,
    /// About what that would be by chance.
    pub degrees_of_freedom: usize,
    /// The chance of a fit this bad, if there is no real difference.
    pub p_value: f64,
}

impl Fit {
    fn new(chi_squared: f64, bins: usize) -> Option<Self> {
        let degrees_of_freedom = bins.checked_sub(1)?;
        let p_value = ChiSquared::new(degrees_of_freedom as f64).ok()?.sf(chi_squared);
        Some(Self { chi_squared, degrees_of_freedom, p_value })
    }
}

/// Joins neighbouring bins until each pair's sum is large enough for χ² to follow its law.
fn pooled(bins: impl Iterator<Item = [f64; 2]> + Clone, weight: impl Fn([f64; 2]) -> f64) -> Vec<[f64; 2]> {
    let enough = (bins.clone().map(&weight).sum::<f64>() / 20.0).clamp(5.0, 20.0);
    let (mut pools, mut open) = (Vec::new(), [0.0; 2]);
    for bin in bins {
        open = [open[0] + bin[0], open[1] + bin[1]];
        if weight(open) >= enough {
            pools.push(std::mem::take(&mut open));
        }
    }
    if let Some(last) = pools.last_mut() {
        *last = [last[0] + open[0], last[1] + open[1]];
    }
    pools
}

/// The speeds of one species, gathered at one or more moments.
#[derive(Clone, Debug, serde::Serialize)]
pub struct SpeedHistogram {
    /// The name of its gas.
    pub species: String,
    /// A speed. If the species is balls of different masses, `None`: bins are then [`BIN_WIDTH`] thermal speeds wide.
    pub bin_width: Option<f64>,
    /// The last bin counts every speed past the others.
    pub counts: Vec<u64>,
    /// The fraction of the counts that Maxwell's law, in its finite form, puts in each bin.
    pub theory: Option<Vec<f64>>,
    /// To the law of a gas in equilibrium, if there are enough speeds.
    pub fit: Option<Fit>,
}

impl SpeedHistogram {
    /// An empty one, for speeds that are binned by the thermal energy `kt`. `theory` is the gas's own kT.
    pub fn new(model: &Model, species: usize, name: &str, kt: f64, theory: Option<f64>) -> Self {
        let mut masses = model.present().filter(|kind| kind.species == species).map(|kind| kind.mass);
        let mass = masses.next().filter(|&first| masses.all(|mass| mass == first));
        Self {
            species: name.into(),
            bin_width: mass.map(|mass| BIN_WIDTH * (kt / mass).sqrt()),
            counts: vec![0; SPEED_BINS],
            theory: SpeedLaw::new(model, species).zip(theory).map(|(law, own)| law.shares(own / kt).into()),
            fit: None,
        }
    }

    /// How many speeds it holds.
    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Adds one moment's speeds. The fit assumes that moments are far enough apart to be independent.
    pub fn add(&mut self, moment: &Histogram) {
        self.counts.iter_mut().zip(moment).for_each(|(sum, count)| *sum += count);
    }

    /// Sets `fit` from the counts so far.
    pub fn fitted(mut self) -> Self {
        let total = self.total() as f64;
        self.fit = self.theory.as_ref().and_then(|shares| {
            let bins = self.counts.iter().zip(shares).map(|(&count, share)| [count as f64, share * total]);
            let pools = pooled(bins, |[_, expected]| expected);
            Fit::new(pools.iter().map(|[seen, expected]| (seen - expected).powi(2) / expected).sum(), pools.len())
        });
        self
    }

    /// Tests whether two histograms come from one distribution.
    pub(crate) fn fit_to(&self, other: &Self) -> Option<Fit> {
        let bins = self.counts.iter().zip(&other.counts).map(|(&a, &b)| [a as f64, b as f64]);
        let (pools, ratio) = (pooled(bins, |[a, b]| 0.5 * (a + b)), self.total() as f64 / other.total() as f64);
        Fit::new(pools.iter().map(|[a, b]| (a - ratio * b).powi(2) / (ratio * (a + b))).sum(), pools.len())
    }
}
