//! How large to make the cells of a grid, on the host or on the device.

use std::collections::HashMap;

use glam::{DVec3, IVec3};

use crate::model::{Atom, Container, Crowding, Model};

/// The most atoms that are kept out of the cells for being much larger than the rest.
const MAX_GIANTS: usize = 64;
/// A gas that is more crowded than this is a cloud, most of whose box is empty.
pub const CLOUD: f64 = 4.0;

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

/// The cells of a grid. Those of a cloud in a large box are too many to store, so the grid is folded:
/// cells that lie a whole store apart share their memory, and each search also finds a few distant atoms.
#[derive(Clone, Copy)]
pub struct Cells {
    pub rows: IVec3,
    /// Along each axis, all the rows or a power of two.
    pub stored: IVec3,
}

impl Cells {
    /// Cells at least `width` wide, of which about `most` would cover the gas.
    pub fn new(container: &Container, width: f64, most: f64, crowding: Crowding) -> Self {
        let rows = cell_counts(container, width, most * crowding.factor);
        let mut stored = rows;
        while stored.as_dvec3().element_product() > CLOUD * most.max(16.0) {
            let spare = stored.as_dvec3() / (rows.as_dvec3() * crowding.shares);
            let axis = DVec3::select(stored.cmpgt(IVec3::splat(4)), spare, DVec3::ZERO).max_position();
            stored[axis] = 1 << (stored[axis] - 1).ilog2();
        }
        Self { rows: IVec3::select(container.periodic.into(), rows / stored * stored, rows), stored }
    }

    /// Takes a row to its place in the store.
    pub fn mask(&self) -> IVec3 {
        IVec3::select(self.rows.cmpeq(self.stored), IVec3::NEG_ONE, self.stored - 1)
    }
}

/// It is that of an even gas unless this one is clearly uneven.
pub fn crowding(container: &Container, atoms: &[Atom]) -> Crowding {
    let count = atoms.len() as f64;
    let cell_of = |atom: &Atom, rows: IVec3| {
        ((atom.position - container.origin) / container.size * rows.as_dvec3()).as_ivec3().clamp(IVec3::ZERO, rows - 1)
    };
    let rows = cell_counts(container, 0.0, count / 50.0);
    let mut cells = vec![0.0_f64; rows.element_product() as usize];
    atoms
        .iter()
        .for_each(|atom| cells[cell_of(atom, rows).dot(IVec3::new(1, rows.x, rows.x * rows.y)) as usize] += 1.0);
    let mut factor = cells.iter().map(|own| own * own).sum::<f64>() * cells.len() as f64 / (count * count);
    if factor <= CLOUD || factor.is_nan() {
        return Crowding { factor: if factor > 1.2 { factor } else { 1.0 }, ..Crowding::default() };
    }
    // A cloud may lie within one cell, so the cells shrink until they are no larger than it.
    loop {
        let (rows, mut cells) = (cell_counts(container, 0.0, factor * count / 12.0), HashMap::new());
        atoms.iter().for_each(|atom| *cells.entry(cell_of(atom, rows)).or_insert(0_u64) += 1);
        let pairs: u64 = cells.values().map(|own| own * (own - 1)).sum();
        let finer = pairs as f64 * rows.as_dvec3().element_product() / (count * count);
        if finer < 1.5 * std::mem::replace(&mut factor, finer.max(1.0)) {
            break;
        }
    }
    let mean = atoms.iter().map(|atom| atom.position).sum::<DVec3>() / count;
    let spread = atoms.iter().map(|atom| (atom.position - mean).powf(2.0)).sum::<DVec3>() / count;
    Crowding {
        factor,
        shares: ((12.0 * spread).powf(0.5) / container.size)
            .map(|share| if share > 0.0 { share.min(1.0) } else { 1.0 }),
    }
}
