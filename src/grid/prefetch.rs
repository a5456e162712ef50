//! Hints that memory will soon be read. They change no result.

use fearless_simd::Simd;
use glam::IVec3;

use super::{Face, Grid, Nearby, SLOTS};

/// Asks for an item's cache line without waiting for it. An index out of range does no harm.
#[inline]
pub fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, whatever the address, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

impl Grid {
    #[inline(always)]
    pub fn prefetch_atom(&self, i: usize) {
        prefetch(&self.sites, i);
        prefetch(&self.links, i);
    }

    /// The cell around which an atom will search: its own, or the one beyond the face by which it is leaving.
    #[inline(always)]
    fn coming_cell(&self, i: usize, leaving: Option<Face>) -> IVec3 {
        leaving.map_or(self.cell(i), |face| self.beyond(i, face))
    }

    #[inline(always)]
    pub fn prefetch_cells(&self, i: usize, leaving: Option<Face>) {
        let cell = self.coming_cell(i, leaving);
        self.runs_around(
            cell,
            leaving,
            #[inline(always)]
            |first, _, _| [0, 7].into_iter().for_each(|slot| prefetch(&self.slots, first + slot)),
        );
        [cell, self.cell(i)].into_iter().for_each(|cell| prefetch(&self.slots, SLOTS * self.index(cell)));
    }

    /// Call it some time after [`prefetch_cells`](Self::prefetch_cells), since it reads them.
    #[inline(always)]
    pub fn prefetch_neighbours(&self, simd: impl Simd, i: usize, leaving: Option<Face>, nearby: &mut Nearby) {
        self.list_around(simd, self.coming_cell(i, leaving), leaving, nearby);
        self.prefetch_listed(i, nearby);
    }

    /// The atoms that a search around atom `i` has found.
    #[inline(always)]
    pub fn prefetch_listed(&self, i: usize, nearby: &mut Nearby) {
        for four in nearby.fours(i).0 {
            four.iter().for_each(|&j| prefetch(&self.sites, j as usize));
        }
    }
}
