//! What tells a real gas from hard spheres: its heat capacity, and the clusters that it forms.

use serde::{Deserialize, Serialize};

use super::{Evidence, Found, Snapshot, figure};
use crate::{
    Result, Simulation,
    analysis::{clusters, require, samples::blocks_of},
    model::{Features, Reading},
    statistics::{Average, Column, Table},
    theory::{Estimate, wells::attraction},
    units::Quantity::*,
};

/// The clusters at one moment.
#[derive(Default, Serialize, Deserialize)]
pub struct Clusters {
    /// The atoms in those of 1 atom, of 2 or 3, of 4 to 7 and so on.
    atoms: Vec<u32>,
    count: u32,
    largest: u32,
    bonds: u64,
}

impl Clusters {
    pub async fn now(simulation: &Simulation) -> Result<Self> {
        let bonds = simulation.bound_pairs().await?;
        let sizes = clusters::sizes(simulation.model().atoms(), &bonds);
        let largest = sizes.first().copied().unwrap_or(0);
        let mut atoms = vec![0; largest.checked_ilog2().map_or(0, |last| last as usize + 1)];
        sizes.iter().for_each(|&size| atoms[size.ilog2() as usize] += size);
        Ok(Self { atoms, count: sizes.len() as u32, largest, bonds: bonds.len() as u64 })
    }

    fn all_atoms(&self) -> f64 {
        self.atoms.iter().map(|&atoms| f64::from(atoms)).sum()
    }
}

impl Evidence<'_> {
    /// At constant volume, for each atom and over k. In a bath it follows from how the energy fluctuates.
    /// With a fixed energy it follows from how that of flight does (Lebowitz, Percus and Verlet 1967).
    pub(super) fn heat_capacity(&self) -> Found {
        let (kt, stretch, model) = (self.kt()?, self.stretch, self.now);
        let (atoms, half, is_open) = (model.atoms() as f64, 0.5 * model.freedom() as f64, model.parts.has_bath());
        let energy = |now: &Reading| if is_open { now.energy() } else { now.kinetic_energy };
        let mean = Average::of_weighted(stretch.levels(energy)).ok_or("the run is too short")?.value;
        let squares =
            Average::of_weighted(stretch.levels(|now| (energy(now) - mean).powi(2))).ok_or("the run is too short")?;
        let independent = (stretch.span() / (2.0 * stretch.relaxation.heating)).min(stretch.all.len() as f64);
        require(independent >= 20.0, "the run is too short for the energy to have fluctuated often")?;
        let variance = squares.no_better_than(squares.value * (1.0 / independent).sqrt());
        let (whole, error) = if is_open {
            (variance.value / (kt * kt), variance.error / (kt * kt))
        } else {
            let whole = half / (1.0 - half * variance.value / (mean * mean));
            (whole, whole * whole * variance.error / (mean * mean))
        };
        require(whole > 0.0 && error < 0.3 * whole, "the run is too short for the energy to have fluctuated often")?;
        let theory = attraction(model, kt).and_then(|wells| {
            let more = (attraction(model, 1.001 * kt)?.energy - wells.energy) / (0.001 * kt);
            let value = (half + 0.5 * model.rotational_freedom() as f64) / atoms + more;
            Ok(Estimate { value, error: 3.0 * more * wells.error + 2.0 / atoms + 2.0 * value / independent })
        });
        let average = Average { value: whole / atoms, error: error / atoms, ..variance };
        let found = figure("heat_capacity", Number, Some(average), theory);
        // Hard spheres with a fixed energy have nothing that fluctuates.
        Ok((vec![if stretch.thermal_noise() > 0.0 { found } else { found.with_error(f64::NAN) }], None))
    }

    pub(super) fn clusters(&self, snapshots: &[Snapshot]) -> Found {
        require(self.now.features().contains(Features::WELLS), "the atoms do not attract each other")?;
        // Clusters that are still growing are given as they are at the end.
        let snapshots = if self.steady.is_ok() { snapshots } else { &snapshots[snapshots.len().saturating_sub(1)..] };
        let ratio = |of: &dyn Fn(&Clusters) -> [f64; 2]| {
            let block = |looks: std::ops::Range<usize>| {
                snapshots[looks]
                    .iter()
                    .map(|look| of(&look.clusters))
                    .fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
            };
            Average::of_ratio(blocks_of(snapshots.len()).map(block).collect())
        };
        let single = |name, of: &dyn Fn(&Clusters) -> [f64; 2]| {
            let own = figure(name, Number, ratio(of), Err(""));
            if snapshots.len() > 1 { own } else { own.with_error(f64::NAN) }
        };
        let figures = vec![
            single("bound_neighbours", &|own| [2.0 * own.bonds as f64, own.all_atoms()]),
            single("mean_cluster_size", &|own| [own.all_atoms(), own.count.into()]),
            single("largest_cluster", &|own| [own.largest.into(), 1.0]),
        ];
        let rows = 0..snapshots.iter().map(|look| look.clusters.atoms.len()).max().unwrap_or(0);
        let share = |row: usize| ratio(&|own| [own.atoms.get(row).map_or(0.0, |&atoms| atoms.into()), own.all_atoms()]);
        let columns = vec![
            Column::new("least_size", Number, rows.clone().map(|row| (row as f64).exp2())),
            Column::of_averages("share_of_atoms", Number, rows.map(share)),
        ];
        Ok((figures, Some(Table { name: "clusters", columns })))
    }
}
