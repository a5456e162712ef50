//! Hints that memory will soon be read. They change no result.

use super::{Face, Grid, NOBODY};

/// Asks for an item's cache line without waiting for it. An index out of range asks for nothing.
#[inline]
pub fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index.min(items.len()));
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, whatever the address, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

impl Grid {
    pub fn prefetch_atom(&self, i: usize) {
        prefetch(&self.sites, i);
        prefetch(&self.cells, i);
    }

    /// Calls `visit` with the index of each cell that a search will cover, and of the atom's own.
    /// With a face, that is the search after the atom has left through it. Seams are ignored.
    #[inline]
    fn coming_cells(&self, i: usize, leaving: Option<Face>, mut visit: impl FnMut(usize)) {
        let strides = [1, self.counts.x as isize, (self.counts.x * self.counts.y) as isize];
        let own = self.index(self.cell(i));
        let across = leaving.map_or(2, |face| usize::from(face / 2));
        let (row, column) = (strides[[1, 2, 0][across]], strides[[2, 0, 1][across]]);
        let mut sheet = |layer: isize| {
            let middle = own.wrapping_add_signed(layer * strides[across]);
            (0..9).for_each(|k| visit(middle.wrapping_add_signed((k / 3 - 1) * row + (k % 3 - 1) * column)));
        };
        match leaving {
            None => (-1..=1).for_each(sheet),
            Some(face) => {
                let step = 2 * isize::from(face % 2) - 1;
                sheet(2 * step);
                visit(own.wrapping_add_signed(step * strides[across]));
                visit(own);
            }
        }
    }

    pub fn prefetch_cells(&self, i: usize, leaving: Option<Face>) {
        self.coming_cells(i, leaving, |cell| prefetch(&self.heads, cell));
    }

    /// Call it some time after [`prefetch_cells`](Self::prefetch_cells), since it reads them.
    pub fn prefetch_neighbours(&self, i: usize, leaving: Option<Face>) {
        self.coming_cells(i, leaving, |cell| prefetch(&self.sites, *self.heads.get(cell).unwrap_or(&NOBODY) as usize));
    }
}
