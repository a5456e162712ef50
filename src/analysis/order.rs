//! How nearly the atoms form a crystal, from the directions of the bonds to their nearest neighbours.

use glam::{DVec2, DVec3};

use crate::{
    Result, Simulation,
    grid::{Grid, Nearby},
    model::{Atom, Model},
};

/// No crystal of spheres lasts below this packing.
const CRYSTAL_PACKING: f64 = 0.44;
/// A quick look takes Q₆ from the bonds of so many atoms.
const CENTERS: usize = 100;
/// It is 0.57 in a perfect fcc crystal, about 0.42 in one that is about to melt, and under 0.15 in a fluid.
pub const FCC: f64 = 0.38;
pub const FLUID: f64 = 0.25;
/// A sphere is part of a crystal if so many of its neighbours have patterns at least so alike to its own.
const ALIKE: (usize, f64) = (7, 0.7);

/// The sixfold pattern of some bonds: their mean real spherical harmonics of degree 6, or for disks the two parts of ψ₆.
/// Its length is Q₆, or |ψ₆|.
#[derive(Clone, Copy, Default)]
pub struct Pattern([f64; 13]);

impl Pattern {
    fn of_bond(bond: DVec3, dimensions: usize) -> Self {
        let (way, mut parts) = (bond.normalize(), [0.0; 13]);
        let (z, zz) = (way.z, way.z * way.z);
        // The derivatives of 16 P₆, and (6 + m)! / (6 − m)!.
        let terms = [
            (((1386.0 * zz - 1260.0) * zz + 210.0) * z, 42.0),
            ((6930.0 * zz - 3780.0) * zz + 210.0, 1680.0),
            ((27_720.0 * zz - 7560.0) * z, 60_480.0),
            (83_160.0 * zz - 7560.0, 1_814_400.0),
            (166_320.0 * z, 39_916_800.0),
            (166_320.0, 479_001_600.0_f64),
        ];
        let mut turned = DVec2::X;
        for (m, (slope, ratio)) in terms.into_iter().enumerate() {
            turned = turned.rotate(way.truncate());
            [parts[2 * m], parts[2 * m + 1]] = (turned * (slope / 16.0 * (2.0 / ratio).sqrt())).to_array();
        }
        parts[12] = (((231.0 * zz - 315.0) * zz + 105.0) * zz - 5.0) / 16.0;
        Self(if dimensions == 3 {
            parts
        } else {
            std::array::from_fn(|k| turned.to_array().get(k).copied().unwrap_or(0.0))
        })
    }

    pub fn mean(all: impl ExactSizeIterator<Item = Self>) -> Self {
        let share = 1.0 / all.len() as f64;
        all.fold(Self::default(), |sum, own| Self(std::array::from_fn(|k| sum.0[k] + share * own.0[k])))
    }

    #[inline]
    pub fn dot(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }

    pub fn length(&self) -> f64 {
        self.dot(self).sqrt()
    }
}

/// For each of these atoms, what `take` makes of its pattern and of its 12 nearest neighbours, or 6 for a disk.
/// One that has too few in reach has no pattern.
fn of_shells<T>(
    model: &Model,
    atoms: &[Atom],
    centers: impl Iterator<Item = usize>,
    take: impl Fn(Pattern, &[(f64, usize, DVec3)]) -> T,
) -> Vec<T> {
    let (dimensions, mut nearby, mut bonds) = (model.container.dimensions, Nearby::default(), Vec::new());
    let (grid, count) = (Grid::new(model, atoms, 2.0 * dimensions as f64), 6 * (dimensions - 1));
    let of_atom = |i: usize| {
        bonds.clear();
        grid.search(i, &mut nearby, |j, other, shift| {
            let bond = other.position + shift - atoms[i].position;
            bonds.push((bond.length_squared(), j, bond));
        });
        if bonds.len() > count {
            bonds.select_nth_unstable_by_key(count, |bond| bond.0.to_bits());
        }
        let shell = bonds.get(..count).unwrap_or_default();
        take(Pattern::mean(shell.iter().map(|bond| Pattern::of_bond(bond.2, dimensions))), shell)
    };
    centers.map(of_atom).collect()
}

/// Those of every `stride`th atom.
pub fn patterns(model: &Model, atoms: &[Atom], stride: usize) -> Vec<Pattern> {
    of_shells(model, atoms, (0..atoms.len()).step_by(stride), |own, _| own)
}

/// Steinhardt's Q₆ of the whole gas, if it is of spheres that are dense enough to form a crystal.
pub async fn look(simulation: &Simulation) -> Result<Option<f64>> {
    let model = simulation.model();
    if model.container.dimensions == 2 || model.packing() < CRYSTAL_PACKING {
        return Ok(None);
    }
    let atoms = simulation.atoms().await?;
    Ok(Some(Pattern::mean(patterns(model, &atoms, atoms.len().div_ceil(CENTERS)).into_iter()).length()))
}

/// The mean |ψ₆| of the disks that are clear of the walls. It is about 0.4 in a fluid, and 1 in a perfect crystal.
pub fn hexagonal(model: &Model, atoms: &[Atom]) -> f64 {
    let container = &model.container;
    let spacing = (container.volume() / atoms.len() as f64).sqrt();
    let is_inner = |i: &usize| {
        container.sides().all(|side| (atoms[*i].position[side / 2] - container.side(side)).abs() > 1.2 * spacing)
    };
    let orders = of_shells(model, atoms, (0..atoms.len()).filter(is_inner), |own, _| own.length());
    orders.iter().sum::<f64>() / orders.len() as f64
}

/// For each atom, the share of its neighbours whose patterns are like its own, after ten Wolde and others (1996).
pub fn likenesses(model: &Model, atoms: &[Atom]) -> Vec<f64> {
    let shells =
        of_shells(model, atoms, 0..atoms.len(), |own, shell| (own, Vec::from_iter(shell.iter().map(|bond| bond.1))));
    let share = |(own, shell): &(Pattern, Vec<usize>)| {
        let is_alike = |other: &Pattern| own.dot(other) > ALIKE.1 * own.length() * other.length();
        shell.iter().filter(|&&j| is_alike(&shells[j].0)).count() as f64 / shell.len().max(1) as f64
    };
    shells.iter().map(share).collect()
}

/// The share of the spheres that are part of a crystal.
pub fn crystalline(model: &Model, atoms: &[Atom]) -> f64 {
    likenesses(model, atoms).iter().filter(|&&share| share > (ALIKE.0 as f64 - 0.5) / 12.0).count() as f64
        / atoms.len() as f64
}
