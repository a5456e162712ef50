//! How large to make the cells of a grid, on the host or on the device.

use glam::{DVec3, IVec3};

use crate::model::{Atom, Container, Model};

/// The most atoms that are kept out of the cells for being much larger than the rest.
const MAX_GIANTS: usize = 64;

/// The radius that sets the size of a cell. Larger atoms are *giants*, which are few and are listed apart.
pub fn ordinary_radius(model: &Model) -> f64 {
    let mut kinds: Vec<_> = model.present().collect();
    kinds.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    let (dimensions, atoms) = (model.container.dimensions as i32, model.atoms());
    let density = atoms as f64 / model.container.volume();
    let mut giants = 0;
    let mut best = (f64::INFINITY, 0.0);
    for kind in kinds {
        // Each search tests every giant, and the atoms of the cells around it.
        let cost =
            4.0 * giants as f64 + 3f64.powi(dimensions) * (density * (2.0 * kind.radius).powi(dimensions)).max(1.0);
        if giants <= MAX_GIANTS.min(atoms / 32) && cost < best.0 {
            best = (cost, kind.radius);
        }
        giants += kind.count;
    }
    best.1
}

/// How many cells at least `width` wide to lay along each axis, with no more than `most` in all.
pub fn cell_counts(container: &Container, mut width: f64, most: f64) -> IVec3 {
    width = width.max((container.volume() / most.max(1.0)).powf(1.0 / container.dimensions as f64));
    loop {
        let counts = (container.size / width).floor().clamp(DVec3::ONE, DVec3::splat(32_000.0));
        // A box thinner than one cell has more cells than its volume suggests.
        if counts.element_product() <= most.max(1.0) {
            return counts.as_ivec3();
        }
        width *= 1.05;
    }
}

/// How many times denser a gas is around its atoms than on average in the box. It is 1 unless the gas is clearly uneven.
pub fn crowding(container: &Container, atoms: &[Atom]) -> f64 {
    let counts = cell_counts(container, 0.0, atoms.len() as f64 / 50.0);
    let per_cell = counts.as_dvec3() / container.size;
    let mut cells = vec![0.0_f64; counts.element_product() as usize];
    for atom in atoms {
        let cell = ((atom.position - container.origin) * per_cell).as_ivec3().clamp(IVec3::ZERO, counts - 1);
        cells[((cell.z * counts.y + cell.y) * counts.x + cell.x) as usize] += 1.0;
    }
    let crowding =
        cells.iter().map(|count| count * count).sum::<f64>() * cells.len() as f64 / (atoms.len() as f64).powi(2);
    if crowding > 1.2 { crowding.min(4.0) } else { 1.0 }
}
