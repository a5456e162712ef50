//! Which pairs are within each other's wells.

use super::{Grid, Nearby, crowding};
use crate::model::{Atom, EDGE, Model, Well, Wells};

/// A pair that starts this near to the edge of its well is on it, and so is not yet bound.
const ON_THE_EDGE: f64 = 1e-9;

impl Grid {
    /// Visits each pair that may be within its well, the lower place first, with its distance over the well's edge.
    fn pairs_in_reach(&self, wells: &Wells, mut visit: impl FnMut([u32; 2], Well, f64)) {
        let mut nearby = Nearby::default();
        for (i, me) in self.sites.iter().enumerate() {
            let (radius, reach) = (self.radius(i), wells.widest * (1.0 + EDGE));
            self.search(i, &mut nearby, |j, other, shift| {
                let (squared, contact) =
                    ((other.position + shift).distance_squared(me.position), radius + self.radii[other.kind as usize]);
                if i < j && squared < (reach * contact).powi(2) {
                    let well = wells.between(me.kind, other.kind);
                    let share = squared.sqrt() / (well.range * contact);
                    if well.depth != 0.0 && share < 1.0 + EDGE {
                        visit([i as u32, j as u32], well, share);
                    }
                }
            });
        }
    }

    /// Visits each bound pair, given those that are bound though near the edge.
    pub fn bonds(&self, wells: &Wells, on_edge: &[[u32; 2]], mut visit: impl FnMut([u32; 2], Well)) {
        self.pairs_in_reach(wells, |pair, well, share| {
            if share < 1.0 - EDGE || on_edge.binary_search(&pair).is_ok() {
                visit(pair, well);
            }
        });
    }

    /// One that finds atoms up to so many times as far apart as they touch.
    pub fn reaching(model: &Model, atoms: &[Atom], range: f64) -> Self {
        Self::within(model.container, model, atoms, 0.5, crowding(&model.container, atoms), range)
    }
}

/// The same among any atoms.
pub fn bonds(model: &Model, atoms: &[Atom], on_edge: &[[u32; 2]], visit: impl FnMut([u32; 2], Well)) {
    if let Some(wells) = model.wells() {
        Grid::reaching(model, atoms, wells.widest).bonds(&wells, on_edge, visit);
    }
}

/// Adds to `on_edge` the pairs of the atoms that have just been placed, which are those from `first` on.
pub fn bind_placed(model: &Model, atoms: &[Atom], first: usize, on_edge: &mut Vec<[u32; 2]>) {
    let Some(wells) = model.wells() else { return };
    Grid::reaching(model, atoms, wells.widest).pairs_in_reach(&wells, |pair, _, share| {
        on_edge.extend(
            (pair[1] as usize >= first && (1.0 - 2.0 * EDGE..1.0 - ON_THE_EDGE).contains(&share)).then_some(pair),
        );
    });
    on_edge.sort_unstable();
}
