//! In a large gas each event lies anywhere in memory, and waits for one cache miss after another.
//! So the events on the agenda are fetched ahead, one link of that chain at a time as they draw near.

use super::{CpuEngine, Forecast, Partner};
use crate::grid::prefetch;

/// Smaller gases stay in the cache.
pub const FROM_ATOMS: usize = 20_000;
/// In a smaller gas the outer cache holds the neighbours, and listing them twice costs more than waiting for them.
const NEIGHBOURS_FROM_ATOMS: usize = 250_000;
/// Events between one link and the next.
const LEAD: usize = 2;

impl CpuEngine {
    /// Call after each event.
    #[inline(always)]
    pub(super) fn look_ahead(&mut self, simd: impl fearless_simd::Simd) {
        let planned = self.queue.planned();
        for place in (planned..std::mem::replace(&mut self.fetched, planned)).rev() {
            let coming = |links: usize| self.queue.atom_at(place.wrapping_sub(links * LEAD));
            if let Some(i) = coming(4) {
                self.prefetch_atom(i);
            }
            let event = |links: usize| {
                let i = coming(links)?;
                Some(match self.forecasts[i] {
                    // Both atoms of a pair have their hit on the agenda, and the second entry will be void.
                    Forecast { exit: None, partner: Partner::Atom { id, turns }, .. } => {
                        let first = self.queue.atom_at(place.wrapping_sub(links * LEAD).wrapping_add(1));
                        (first != Some(id as usize)).then_some((i, None, Some((id as usize, turns))))?
                    }
                    Forecast { exit, .. } => (i, exit, None),
                })
            };
            let is_fresh = |&(j, turns): &(usize, u32)| self.grid.sites[j].turns == turns;
            if let Some(lists) = &self.lists {
                let first = |links: usize| event(links).map(|event| event.0);
                let second = |links: usize| event(links).and_then(|event| event.2).map(|partner| partner.0);
                second(3).into_iter().for_each(|j| self.prefetch_atom(j));
                [first(3), second(2)].into_iter().flatten().for_each(|k| lists.prefetch_entries(k));
                [first(2), second(1)].into_iter().flatten().for_each(|k| lists.prefetch_neighbours(&self.grid, k));
                continue;
            }
            if let Some((i, exit, partner)) = event(3) {
                self.grid.prefetch_cells(i, exit);
                partner.into_iter().for_each(|(j, _)| self.prefetch_atom(j));
            }
            let with_neighbours = self.forecasts.len() >= NEIGHBOURS_FROM_ATOMS;
            if let Some((i, exit, partner)) = event(2) {
                if with_neighbours {
                    self.grid.prefetch_neighbours(simd, i, exit, &mut self.nearby);
                }
                if let Some((j, _)) = partner.filter(is_fresh) {
                    self.grid.prefetch_cells(j, None);
                }
            }
            if with_neighbours && let Some((j, _)) = event(1).and_then(|event| event.2).filter(is_fresh) {
                self.grid.prefetch_neighbours(simd, j, None, &mut self.nearby);
            }
        }
    }

    #[inline(always)]
    fn prefetch_atom(&self, i: usize) {
        self.grid.prefetch_atom(i);
        self.queue.prefetch(i);
        prefetch(&self.forecasts, i);
        self.lists.iter().for_each(|lists| lists.prefetch_atom(i));
        if !self.spins.is_empty() {
            prefetch(&self.spins, i);
        }
    }
}
