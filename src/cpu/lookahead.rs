//! In a large gas each event lies anywhere in memory, and waits for one cache miss after another.
//! So the events that are about to come are fetched ahead, one link of that chain with each event that passes.

use super::{CpuEngine, Partner};
use crate::grid::prefetch;

/// Smaller gases stay in the cache.
pub const FROM_ATOMS: usize = 100_000;

impl CpuEngine {
    /// Call after the event of atom `i`.
    pub(super) fn look_ahead(&mut self, i: usize) {
        self.coming.rotate_right(1);
        self.coming[0] = self.queue.next_near(i);
        let [newest, known, located, listed] = self.coming;
        let partner = |i: usize| match self.forecasts[i] {
            super::Forecast { exit: None, partner: Partner::Atom { id, .. }, .. } => Some(id as usize),
            _ => None,
        };
        for atom in std::iter::once(newest).chain(partner(known)) {
            self.grid.prefetch_atom(atom);
            self.queue.prefetch(atom);
            prefetch(&self.forecasts, atom);
        }
        self.grid.prefetch_cells(known, self.forecasts[known].exit);
        self.grid.prefetch_neighbours(located, self.forecasts[located].exit);
        partner(located).into_iter().for_each(|atom| self.grid.prefetch_cells(atom, None));
        partner(listed).into_iter().for_each(|atom| self.grid.prefetch_neighbours(atom, None));
    }
}
