//! How nearly the atoms form a crystal, from the directions of the bonds to their nearest neighbours.

use glam::{DVec2, DVec3};

use crate::{
    Result, Simulation,
    grid::{Grid, Nearby},
    model::{Atom, Model},
};

/// No crystal of spheres lasts below this packing.
const CRYSTAL_PACKING: f64 = 0.44;
/// Q₆ is taken from the bonds of so many atoms.
const CENTERS: usize = 100;
/// It is 0.57 in a perfect fcc crystal, about 0.42 in one that is about to melt, and under 0.15 in a fluid.
pub const FCC: f64 = 0.38;
pub const FLUID: f64 = 0.25;

/// Calls back with the bonds of each of these atoms to so many of its nearest neighbours.
fn bonds(
    model: &Model,
    atoms: &[Atom],
    centers: impl Iterator<Item = usize>,
    count: usize,
    mut take: impl FnMut(&[DVec3]),
) {
    let (grid, mut nearby, mut bonds) = (Grid::new(model, atoms, 4.0), Nearby::default(), Vec::new());
    for i in centers {
        bonds.clear();
        grid.search(i, &mut nearby, |_, other, shift| bonds.push(other.position + shift - atoms[i].position));
        bonds.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        take(&bonds[..count.min(bonds.len())]);
    }
}

/// Steinhardt's Q₆ of the whole gas, if it is of spheres that are dense enough to form a crystal.
pub async fn look(simulation: &Simulation) -> Result<Option<f64>> {
    let model = simulation.model();
    if model.container.dimensions == 2 || model.packing() < CRYSTAL_PACKING {
        return Ok(None);
    }
    let (atoms, mut all) = (simulation.atoms().await?, Vec::<DVec3>::new());
    let centers = (0..atoms.len()).step_by(atoms.len().div_ceil(CENTERS));
    bonds(model, &atoms, centers, 12, |own| all.extend(own));
    Ok(Some(of_spheres(&all)))
}

/// Q₆ of some bonds. Its square is the mean of Legendre's P₆ over all pairs of them.
fn of_spheres(bonds: &[DVec3]) -> f64 {
    let legendre = |squared: f64| (((231.0 * squared - 315.0) * squared + 105.0) * squared - 5.0) / 16.0;
    let bonds = Vec::from_iter(bonds.iter().map(|bond| bond.normalize()));
    let sum: f64 = bonds.iter().flat_map(|a| bonds.iter().map(|b| legendre(a.dot(*b).powi(2)))).sum();
    sum.max(0.0).sqrt() / bonds.len().max(1) as f64
}

/// |ψ₆| of one disk's bonds.
fn of_disks(bonds: &[DVec3]) -> f64 {
    bonds.iter().map(|bond| DVec2::from_angle(6.0 * bond.truncate().to_angle())).sum::<DVec2>().length() / 6.0
}

/// Each atom's own order: |ψ₆| of a disk, and Q₆ of a sphere. It is 0 for one with too few neighbours.
#[cfg(feature = "film")]
pub fn of_each(model: &Model, atoms: &[Atom]) -> Vec<f64> {
    let (is_flat, mut orders) = (model.container.dimensions == 2, Vec::new());
    bonds(model, atoms, 0..atoms.len(), if is_flat { 6 } else { 12 }, |own| {
        orders.push(if is_flat { of_disks(own) } else { f64::from(own.len() == 12) * of_spheres(own) })
    });
    orders
}

/// The mean |ψ₆| of the disks that are clear of the walls. It is about 0.4 in a fluid, and 1 in a perfect crystal.
pub fn hexagonal(model: &Model, atoms: &[Atom]) -> f64 {
    let (container, mut orders) = (&model.container, Vec::new());
    let spacing = (container.volume() / atoms.len() as f64).sqrt();
    let is_inner = |i: &usize| {
        container.sides().all(|side| (atoms[*i].position[side / 2] - container.side(side)).abs() > 1.2 * spacing)
    };
    bonds(model, atoms, (0..atoms.len()).filter(is_inner), 6, |own| orders.push(of_disks(own)));
    orders.iter().sum::<f64>() / orders.len() as f64
}
