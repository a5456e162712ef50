//! A list of neighbours for each atom of a liquid or a glass, where the cells around it would hold several times as many.
//!
//! Each atom has an anchor, by which it is filed in the grid. While all stay near their anchors, only those that are in
//! each other's lists can meet. One that gets too far drops its anchor anew, and all lists are mended.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Grid, Nearby, prefetch};
use crate::flight::Flight;

/// How far an atom may get from its anchor, in radii.
pub const SKIN: f64 = 0.5;
/// An entry is an atom, with the number of its periodic image in the bits from this one up.
pub(super) const IMAGE: u32 = 27;
pub const MOST_LISTED: usize = 1 << IMAGE;

#[derive(Clone, Serialize, Deserialize)]
pub struct Lists {
    anchors: Vec<DVec3>,
    entries: Vec<Vec<u32>>,
}

fn atom_of(entry: u32) -> usize {
    entry as usize % MOST_LISTED
}

impl Lists {
    /// The grid's range must include the skin.
    pub fn new(grid: &Grid) -> Self {
        let anchors = Vec::from_iter(grid.sites.iter().map(|site| site.position));
        let (mut lists, mut nearby) = (Self { anchors, entries: Vec::new() }, Nearby::default());
        let mut found = Vec::new();
        for i in 0..grid.sites.len() {
            lists.find(grid, i, &mut nearby, &mut found);
            lists.entries.push(found.clone());
        }
        lists
    }

    fn find(&self, grid: &Grid, i: usize, nearby: &mut Nearby, found: &mut Vec<u32>) {
        let (anchor, radius) = (self.anchors[i], grid.radius(i));
        grid.list_anyhow(i, nearby);
        found.resize(nearby.atoms().len(), 0);
        let mut count = 0;
        for (j, image) in nearby.with_images() {
            let reach = grid.range * (radius + if let [only] = grid.radii[..] { only } else { grid.radius(j) });
            found[count] = j as u32 | image << IMAGE;
            count += usize::from(
                (j != i) & ((self.anchors[j] + grid.shift(image)).distance_squared(anchor) < reach * reach),
            );
        }
        found.truncate(count);
    }

    /// Drops an atom's anchor where it is now, which may be across the seam.
    pub fn renew(&mut self, grid: &mut Grid, i: usize, here: DVec3, nearby: &mut Nearby) {
        let mut own = std::mem::take(&mut self.entries[i]);
        for &entry in &own {
            let theirs = &mut self.entries[atom_of(entry)];
            if let Some(place) = theirs.iter().position(|&entry| atom_of(entry) == i) {
                theirs.swap_remove(place);
            }
        }
        self.anchors[i] = grid.container.wrap(here);
        grid.sites[i].position += self.anchors[i] - here;
        grid.unlink(i);
        grid.link(i, grid.cell_at(self.anchors[i]));
        self.find(grid, i, nearby, &mut own);
        own.iter().for_each(|&entry| self.entries[atom_of(entry)].push(i as u32 | (26 - (entry >> IMAGE)) << IMAGE));
        self.entries[i] = own;
    }

    #[inline(always)]
    pub fn of(&self, i: usize) -> &[u32] {
        &self.entries[i]
    }

    /// These three are the links of a chain. Each is to be called some time after the one before.
    #[inline(always)]
    pub fn prefetch_atom(&self, i: usize) {
        prefetch(&self.entries, i);
        prefetch(&self.anchors, i);
    }

    #[inline(always)]
    pub fn prefetch_entries(&self, i: usize) {
        [0, self.of(i).len().saturating_sub(1)].into_iter().for_each(|place| prefetch(self.of(i), place));
    }

    #[inline(always)]
    pub fn prefetch_neighbours(&self, grid: &Grid, i: usize) {
        self.of(i).iter().for_each(|&entry| prefetch(&grid.sites, atom_of(entry)));
    }

    /// How long an atom can fly before its anchor must be renewed.
    #[inline(always)]
    pub fn wait(&self, i: usize, flight: &Flight, radius: f64) -> f64 {
        // A tenth of the skin is kept for falling.
        let (skin, falls) = (SKIN * radius, flight.acceleration != DVec3::ZERO);
        let falling = if falls { (0.2 * skin / flight.acceleration.length()).sqrt() } else { f64::INFINITY };
        let (r, v, room) = (flight.position - self.anchors[i], flight.velocity, if falls { 0.9 * skin } else { skin });
        let spare = (room * room - r.length_squared()).max(0.0);
        let straight = ((r.dot(v).powi(2) + v.length_squared() * spare).sqrt() - r.dot(v)) / v.length_squared();
        if spare > 0.0 { falling.min(straight) } else { 0.0 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.anchors)
            + self.entries.iter().map(|own| size_of_val(own) + 4 * own.capacity()).sum::<usize>()
    }

    /// Whether lists that were read from a file are those of so many atoms.
    pub fn hold(&self, atoms: usize) -> bool {
        [self.anchors.len(), self.entries.len()] == [atoms; 2]
            && self.entries.iter().flatten().all(|&entry| atom_of(entry) < atoms && entry >> IMAGE < 27)
    }
}
