//! Bond order: Q₆ of spheres and ψ₆ of disks, for the whole gas and around each atom, and how far it reaches.

use serde::{Deserialize, Serialize};

use super::{Evidence, Found, figure};
use crate::{
    Result, Simulation,
    analysis::{
        order::{self, Pattern},
        require,
        samples::blocks_of,
        series::Series,
    },
    model::Container,
    statistics::{Average, Column, Table},
    units::Quantity::*,
};

/// The most atoms whose bonds are taken in one look, and the most of those from which g₆ is counted.
const ATOMS: usize = 16_384;
const CENTERS: usize = 96;
/// Of g₆, up to half the shortest side.
const BINS: usize = 64;
/// With fewer looks, their scatter may miss that of so few atoms.
const FEW_LOOKS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub struct Bonds {
    whole: f64,
    local: f64,
    atoms: usize,
    /// For each bin of distance: the sum of the products of two patterns, and how many pairs those are.
    pairs: Vec<[f64; 2]>,
}

fn bin_width(container: &Container) -> f64 {
    0.5 * container.shortest(container.axes()) / BINS as f64
}

impl Bonds {
    pub async fn now(simulation: &Simulation) -> Result<Self> {
        let (model, atoms) = (simulation.model(), simulation.atoms().await?);
        let (container, stride) = (&model.container, atoms.len().div_ceil(ATOMS).max(1));
        let patterns = order::patterns(model, &atoms, stride);
        let known = Vec::from_iter(atoms.iter().step_by(stride).map(|atom| atom.position).zip(&patterns));
        let (mut pairs, per_bin) = (vec![[0.0; 2]; BINS], 1.0 / bin_width(container));
        for (here, own) in known.iter().step_by(known.len().div_ceil(CENTERS).max(1)) {
            for (there, other) in known.iter().filter(|other| other.0 != *here) {
                if let Some([sum, count]) =
                    pairs.get_mut((container.separation(*here, *there).length() * per_bin) as usize)
                {
                    (*sum, *count) = (*sum + own.dot(other), *count + 1.0);
                }
            }
        }
        let local = patterns.iter().map(Pattern::length).sum::<f64>() / patterns.len() as f64;
        Ok(Self { atoms: patterns.len(), whole: Pattern::mean(patterns.into_iter()).length(), local, pairs })
    }
}

impl Evidence<'_> {
    pub(super) fn bond_order(&self, series: &Series<Bonds>) -> Found {
        super::keeps_its_atoms_and_box(self.scene)?;
        let (all, container) = (self.counted(series), &self.now.container);
        require(all.first().is_some_and(|own| own.atoms > 12), "the atoms are too few, or the run too short")?;
        // `scatter` is that of one term, of which the first look has `terms`.
        let average = |of: &dyn Fn(&Bonds) -> [f64; 2], scatter: f64, terms: f64| {
            let block = |looks: std::ops::Range<usize>| {
                [0, 1].map(|part| all[looks.clone()].iter().map(|own| of(own)[part]).sum())
            };
            let floor = if all.len() < FEW_LOOKS { scatter / (terms.max(1.0) * all.len() as f64).sqrt() } else { 0.0 };
            Average::of_ratio(blocks_of(all.len()).map(block).collect()).map(|own| own.no_better_than(floor))
        };
        let (scatter, atoms) = (if container.dimensions == 3 { 0.08 } else { 0.3 }, all[0].atoms as f64);
        let pairs = |own: &Bonds, bin: usize| own.pairs.get(bin).copied().unwrap_or_default();
        let g6 = |bin: usize| average(&|own| pairs(own, bin), 0.6 * scatter, pairs(&all[0], bin)[1]);
        let columns = vec![
            Column::new("r", Length, (0..BINS).map(|bin| (bin as f64 + 0.5) * bin_width(container))),
            Column::of_averages("g6", Number, (0..BINS).map(g6)),
        ];
        let figures = vec![
            figure("bond_order", Number, average(&|own| [own.whole, 1.0], scatter, atoms), Err("")),
            figure("local_bond_order", Number, average(&|own| [own.local, 1.0], scatter, atoms), Err("")),
        ];
        Ok((figures, Some(Table { name: "bond_order", columns })))
    }
}
