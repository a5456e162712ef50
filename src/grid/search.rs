//! Lists the atoms that are near an atom.

use fearless_simd::{Level, dispatch, prelude::*, u32x8};
use glam::{DVec3, IVec3};

use super::{Face, Grid, MORE, NOBODY, OUTSIDE, SLOTS, Site, UNSHIFTED, lists::IMAGE, turns_of};

/// The result of a search. It can be used again and again.
#[derive(Default)]
pub struct Nearby {
    atoms: Vec<u32>,
    /// Which periodic image of each atom is meant.
    images: Vec<u32>,
    count: usize,
    /// Whether any image may be shifted.
    pub crosses_seam: bool,
}

/// Room for the slots of all the cells around one, and for a vector that is stored at their end.
const ROOM: usize = 64 + 8;

impl Nearby {
    #[inline]
    fn add(&mut self, atom: u32, image: u32) {
        if self.count == self.atoms.len() {
            self.grow();
        }
        (self.atoms[self.count], self.images[self.count]) = (atom, image);
        self.count += 1;
    }

    #[cold]
    fn grow(&mut self) {
        self.atoms.extend([0; ROOM]);
        self.images.extend([0; ROOM]);
    }

    #[inline]
    pub fn atoms(&self) -> &[u32] {
        &self.atoms[..self.count]
    }

    #[inline]
    pub(super) fn with_images(&self) -> impl Iterator<Item = (usize, u32)> {
        self.atoms().iter().zip(&self.images).map(|(&atom, &image)| (atom as usize, image))
    }

    /// Takes the entries of an atom's [`Lists`](super::Lists) in place of a search.
    #[inline(always)]
    pub fn take(&mut self, entries: &[u32]) {
        while self.atoms.len() < entries.len() {
            self.grow();
        }
        let mut shifted = 0;
        for ((atom, image), entry) in self.atoms.iter_mut().zip(&mut self.images).zip(entries) {
            (*atom, *image) = (entry % (1 << IMAGE), entry >> IMAGE);
            shifted |= *image ^ UNSHIFTED;
        }
        (self.count, self.crosses_seam) = (entries.len(), shifted != 0);
    }

    /// The atoms and their images in fours, the last of which is filled up with atom `spare`.
    #[inline(always)]
    pub fn fours(&mut self, spare: usize) -> (&[[u32; 4]], &[[u32; 4]]) {
        if self.count + 4 > self.atoms.len() {
            self.grow();
        }
        self.atoms[self.count..][..4].fill(spare as u32);
        self.images[self.count..][..4].fill(UNSHIFTED);
        (self.atoms[..self.count + 3].as_chunks().0, self.images[..self.count + 3].as_chunks().0)
    }
}

impl Grid {
    /// How far an image is from its atom.
    #[inline]
    pub fn shift(&self, image: u32) -> DVec3 {
        self.shifts[image as usize % 32]
    }

    /// Visits every other atom that could touch atom `i` while both stay in their cells, with the shift of its image.
    #[inline]
    pub fn search(&self, i: usize, nearby: &mut Nearby, mut visit: impl FnMut(usize, &Site, DVec3)) {
        self.list_anyhow(i, nearby);
        for (j, image) in nearby.with_images().filter(|near| near.0 != i) {
            visit(j, &self.sites[j], self.shift(image));
        }
    }

    /// [`list`](Self::list), for a caller that has not chosen its vector instructions.
    pub(super) fn list_anyhow(&self, i: usize, nearby: &mut Nearby) {
        dispatch!(Level::new(), simd => self.list(simd, i, None, nearby));
    }

    /// Lists the same atoms, and perhaps `i` itself.
    /// If that has just `entered` through a face, atoms that it could already touch before may be left out.
    #[inline(always)]
    pub fn list(&self, simd: impl Simd, i: usize, entered: Option<Face>, nearby: &mut Nearby) {
        self.list_around(simd, self.cell(i), entered, nearby);
        if !self.giants.is_empty() {
            self.list_far(i, nearby);
        }
    }

    /// Covers the cells around one, or only the sheet of them beyond a face, with runs that are adjacent in memory.
    /// `visit` gets each run's first slot, its number of slots, and its image.
    #[inline(always)]
    pub(super) fn runs_around(&self, cell: IVec3, beyond: Option<Face>, mut visit: impl FnMut(usize, u32, u32)) {
        let steps = |axis: usize| self.steps[axis][cell[axis] as usize..].first_chunk::<3>().unwrap_or(&[OUTSIDE; 3]);
        let (xs, ys, zs) = (steps(0), steps(1), steps(2));
        let empty = self.slots.len() - 8;
        // A macro, because a closure that was not inlined would lose the caller's vector instructions.
        macro_rules! runs {
            ($k:ident in $count:literal => [$x:expr, $y:expr, $z:expr], $cells:literal) => {
                for $k in 0..$count {
                    let (x, y, z) = (xs[$x], ys[$y], zs[$z]);
                    let first = (x.index + y.index + z.index) as usize * SLOTS;
                    visit(first.min(empty), $cells * SLOTS as u32, x.image + y.image + z.image);
                }
            };
        }
        let is_inner = xs[2].index == xs[0].index + 2;
        let (across, side) = beyond.map_or((3, 0), |face| (face / 2, 2 * usize::from(face % 2)));
        match (across, is_inner) {
            (3, true) => runs!(k in 9 => [0, k % 3, k / 3], 3),
            (3, false) => runs!(k in 27 => [k % 3, k / 3 % 3, k / 9], 1),
            (2, true) => runs!(k in 3 => [0, k, side], 3),
            (2, false) => runs!(k in 9 => [k % 3, k / 3, side], 1),
            (1, true) => runs!(k in 3 => [0, side, k], 3),
            (1, false) => runs!(k in 9 => [k % 3, side, k / 3], 1),
            _ => runs!(k in 9 => [side, k % 3, k / 3], 1),
        }
    }

    #[inline(always)]
    pub(super) fn list_around<S: Simd>(&self, simd: S, cell: IVec3, beyond: Option<Face>, nearby: &mut Nearby) {
        if nearby.atoms.len() < ROOM {
            nearby.grow();
        }
        let (atoms, images) = (&mut nearby.atoms[..ROOM], &mut nearby.images[..ROOM]);
        let (mut count, mut seen, mut shifted) = (0, u32x8::splat(simd, 0), 0);
        // A test of whether each slot is empty would be mispredicted time and again.
        self.runs_around(
            cell,
            beyond,
            #[inline(always)]
            |first, slots, image| {
                let run = u32x8::from_slice(simd, &self.slots[first..][..8]);
                let taken = !run.simd_eq(NOBODY).to_bitmask() & ((1 << slots) - 1);
                let found = run.compress(run.simd_ne(NOBODY));
                found.store_slice(&mut atoms[count % 64..][..8]);
                u32x8::splat(simd, image).store_slice(&mut images[count % 64..][..8]);
                seen |= run & u32x8::from_fn(simd, |lane| if lane < slots as usize { MORE } else { 0 });
                shifted |= image ^ UNSHIFTED;
                count += taken.count_ones() as usize;
            },
        );
        (nearby.count, nearby.crosses_seam) = (count, shifted != 0);
        if seen.simd_ne(0).any_true() {
            self.follow_chains(nearby);
        }
    }

    #[inline(never)]
    fn follow_chains(&self, nearby: &mut Nearby) {
        let mut k = 0;
        while let Some(&entry) = nearby.atoms().get(k) {
            if entry & MORE != 0 {
                nearby.atoms[k] = entry & !MORE;
                nearby.add(self.links[(entry & !MORE) as usize].next, nearby.images[k]);
            }
            k += 1;
        }
    }

    /// How many cells apart two atoms can be when they act on each other, if they touch at this `distance`.
    fn reach(&self, distance: f64) -> IVec3 {
        let reach = (distance * self.range / self.width).ceil().as_ivec3().min(self.counts);
        if self.container.dimensions == 3 { reach } else { reach.with_z(0) }
    }

    /// Adds the giants in reach of an atom. If it is one itself, lists all atoms in reach.
    #[cold]
    fn list_far(&self, i: usize, nearby: &mut Nearby) {
        let cell = self.cell(i);
        (nearby.count, nearby.crosses_seam) = (if self.is_giant(i) { 0 } else { nearby.count }, true);
        let exists = |turns: IVec3| (0..3).all(|axis| turns[axis] == 0 || self.container.periodic[axis]);
        let images = (0..27).map(|image| (image as u32, turns_of(image))).filter(|image| exists(image.1));
        for &atom in &self.giants {
            let giant = atom as usize;
            let (apart, reach) = (self.cell(giant) - cell, self.reach(self.radius(i) + self.radius(giant)));
            // Most atoms are far from every image.
            if apart.abs().min(self.counts - apart.abs()).cmple(reach).all() {
                let in_reach = images.clone().filter(|image| (apart + image.1 * self.counts).abs().cmple(reach).all());
                in_reach.for_each(|(image, _)| nearby.add(atom, image));
            }
        }
        let reach = self.reach(self.radius(i) + self.ordinary_radius);
        for (image, turns) in images.take_while(|_| self.is_giant(i)) {
            let middle = cell - turns * self.counts;
            let (low, high) = ((middle - reach).max(IVec3::ZERO), (middle + reach).min(self.counts - 1));
            for (z, y) in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (z, y))) {
                for x in low.x..=high.x {
                    self.atoms_in(self.index(IVec3::new(x, y, z))).for_each(|atom| nearby.add(atom, image));
                }
            }
        }
    }

    /// The pair that overlaps most, and by what fraction of its contact distance.
    pub fn deepest_overlap(&self) -> Option<(f64, [usize; 2])> {
        let (mut closest, mut nearby) = ((1.0, None), Nearby::default());
        for (i, me) in self.sites.iter().enumerate() {
            let radius = self.radius(i);
            self.search(i, &mut nearby, |j, other, shift| {
                let contact = (radius + self.radii[other.kind as usize]).powi(2);
                let distance = (other.position + shift).distance_squared(me.position);
                if distance < closest.0 * contact {
                    closest = (distance / contact, Some([i.min(j), i.max(j)]));
                }
            });
        }
        closest.1.map(|pair| (1.0 - closest.0.sqrt(), pair))
    }
}
