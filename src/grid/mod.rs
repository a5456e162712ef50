//! A uniform grid of cells on the host, for finding the atoms near an atom.
//!
//! The CPU engine, the placing of atoms and the search for overlaps all use it.

mod barriers;
mod bonds;
mod clear;
mod lists;
mod prefetch;
mod saved;
mod search;
mod sizing;

use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

pub use barriers::Barriers;
pub use bonds::{bind_placed, bonds};
pub use clear::check_clear;
pub use lists::{Lists, MOST_LISTED, SKIN};
pub use prefetch::prefetch;
pub use saved::Contents;
pub use search::Nearby;
pub use sizing::{CLOUD, Cells, cell_counts, crowding, ordinary_radius};

use crate::{
    flight::Flight,
    model::{Atom, Container, Crowding, EDGE, Model},
};

/// Each cell has slots for two atoms. Any more hang in a chain from the second.
const SLOTS: usize = 2;
/// Set in a slot, or in an entry of a chain, if another atom follows.
const MORE: u32 = 1 << 31;
const NOBODY: u32 = !MORE;

/// An atom in the grid. It fills one cache line, so that testing a neighbour costs one miss at most.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Site {
    /// Where the atom was at time `since`.
    pub position: DVec3,
    pub since: f64,
    pub velocity: DVec3,
    pub kind: u32,
    /// How often it has been put on a new course. It may wrap, as only equality matters.
    pub turns: u32,
}

/// An atom's cell, and the next entry in that cell's chain.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Link {
    cell: [i16; 3],
    next: u32,
}

/// The face through which an atom leaves its cell, numbered like the sides of the box.
pub type Face = u8;

/// A row of cells along one axis: what it adds to a cell's index, and to the number of an image.
#[derive(Clone, Copy)]
struct Step {
    index: u32,
    image: u32,
}

/// The row beyond a wall. Its index is past every cell's.
const OUTSIDE: Step = Step { index: 1 << 30, image: 0 };

/// The image that is the atom itself.
const UNSHIFTED: u32 = 13;

/// By how many boxes an image is shifted along each axis.
fn turns_of(image: usize) -> IVec3 {
    IVec3::new(image as i32 % 3, image as i32 / 3 % 3, image as i32 / 9) - 1
}

pub struct Grid {
    pub container: Container,
    pub sites: Vec<Site>,
    /// For each kind.
    pub radii: Vec<f64>,
    ordinary_radius: f64,
    /// Atoms act on each other up to so many times the distance at which they touch.
    range: f64,
    counts: IVec3,
    /// A cell's index is its rows, masked, times the strides.
    mask: IVec3,
    strides: IVec3,
    width: DVec3,
    shifts: [DVec3; 32],
    /// For each axis, from the row before the first to the row after the last.
    steps: [Vec<Step>; 3],
    /// Those of each cell, and then a vector's worth that stay empty.
    slots: Vec<u32>,
    links: Vec<Link>,
    giants: Vec<u32>,
}

impl Grid {
    /// A grid whose cells hold `occupancy` atoms where the gas is, or more if the atoms' size demands it.
    pub fn new(model: &Model, atoms: &[Atom], occupancy: f64) -> Self {
        Self::within(model.container, model, atoms, occupancy, crowding(&model.container, atoms), 1.0)
    }

    /// The same over another box than the model's, such as one that leaves room for walls to move out;
    /// and for atoms whose wells have this `range`.
    pub fn within(
        container: Container,
        model: &Model,
        atoms: &[Atom],
        occupancy: f64,
        crowding: Crowding,
        range: f64,
    ) -> Self {
        let range = if range > 1.0 { range * (1.0 + EDGE) } else { 1.0 };
        let ordinary_radius = ordinary_radius(model);
        let most = (atoms.len() as f64 / occupancy).min(f64::from(OUTSIDE.index) / CLOUD);
        let cells @ Cells { rows: counts, stored } =
            Cells::new(&container, 2.0 * ordinary_radius * range, most, crowding);
        let (mask, strides) = (cells.mask(), IVec3::new(1, stored.x, stored.x * stored.y));
        let site = |a: &Atom| Site { position: a.position, velocity: a.velocity, since: 0.0, kind: a.kind, turns: 0 };
        let steps = |axis: usize| {
            let (count, stride) = (counts[axis], strides[axis]);
            let step = |row: i32| match (row.div_euclid(count), container.periodic[axis]) {
                (-1 | 1, false) => Step { image: [1, 3, 9][axis], ..OUTSIDE },
                (turn, _) => Step {
                    index: ((row.rem_euclid(count) & mask[axis]) * stride) as u32,
                    image: (turn + 1) as u32 * [1, 3, 9][axis],
                },
            };
            (-1..=count).map(step).collect()
        };
        let mut grid = Self {
            container,
            sites: atoms.iter().map(site).collect(),
            radii: model.kinds.iter().map(|kind| kind.radius).collect(),
            ordinary_radius,
            range,
            counts,
            mask,
            strides,
            width: container.size / counts.as_dvec3(),
            shifts: std::array::from_fn(|image| turns_of(image).as_dvec3() * container.size),
            steps: [0, 1, 2].map(steps),
            slots: vec![NOBODY; SLOTS * stored.element_product() as usize + 8],
            links: vec![Link { cell: [0; 3], next: NOBODY }; atoms.len()],
            giants: Vec::new(),
        };
        for (i, atom) in atoms.iter().enumerate() {
            if grid.is_giant(i) {
                grid.giants.push(i as u32);
            }
            grid.link(i, grid.cell_at(atom.position));
        }
        grid
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.sites) + size_of_val(&*self.links) + size_of_val(&*self.slots)
    }

    pub fn radius(&self, i: usize) -> f64 {
        self.radii[self.sites[i].kind as usize]
    }

    fn is_giant(&self, i: usize) -> bool {
        self.radii.len() > 1 && self.radius(i) > self.ordinary_radius
    }

    fn cell(&self, i: usize) -> IVec3 {
        IVec3::from_array(self.links[i].cell.map(i32::from))
    }

    fn cell_at(&self, position: DVec3) -> IVec3 {
        ((position - self.container.origin) / self.width).as_ivec3().clamp(IVec3::ZERO, self.counts - 1)
    }

    fn index(&self, cell: IVec3) -> usize {
        (cell & self.mask).dot(self.strides) as usize
    }

    fn atoms_in(&self, cell: usize) -> impl Iterator<Item = u32> {
        let next = |&entry: &u32| (entry & MORE != 0).then(|| self.links[(entry & !MORE) as usize].next);
        let chain = std::iter::successors(Some(self.slots[SLOTS * cell + 1]), next);
        chain.chain([self.slots[SLOTS * cell]]).filter(|&entry| entry != NOBODY).map(|entry| entry & !MORE)
    }

    #[inline(always)]
    fn link(&mut self, i: usize, cell: IVec3) {
        self.links[i].cell = cell.to_array().map(|c| c as i16);
        if self.is_giant(i) {
            return;
        }
        let first = SLOTS * self.index(cell);
        let slot = first + usize::from(self.slots[first] != NOBODY);
        let next = self.slots[slot];
        (self.links[i].next, self.slots[slot]) = (next, i as u32 | (MORE * u32::from(next != NOBODY)));
    }

    #[inline(always)]
    fn unlink(&mut self, i: usize) {
        if self.is_giant(i) {
            return;
        }
        let first = SLOTS * self.index(self.cell(i));
        let (slot, after) = (first + usize::from(self.slots[first] != i as u32), self.links[i].next);
        let mut before = (self.slots[slot] & !MORE) as usize;
        if before == i {
            self.slots[slot] = after;
            return;
        }
        let mut earlier = None;
        while (self.links[before].next & !MORE) as usize != i {
            (earlier, before) = (Some(before), (self.links[before].next & !MORE) as usize);
        }
        self.links[before].next = after;
        if after == NOBODY {
            *earlier.map_or(&mut self.slots[slot], |earlier| &mut self.links[earlier].next) &= !MORE;
        }
    }

    /// Puts an atom somewhere else in the box.
    pub fn relocate(&mut self, i: usize, position: DVec3) {
        self.unlink(i);
        self.sites[i].position = position;
        self.link(i, self.cell_at(position));
    }

    /// Where a face of an atom's cell lies along its axis, and whether another cell is beyond it.
    #[inline]
    fn face(&self, i: usize, axis: usize, up: bool) -> (f64, bool) {
        let face = i32::from(self.links[i].cell[axis]) + i32::from(up);
        let open = self.container.periodic[axis] | ((face > 0) & (face < self.counts[axis]));
        (self.container.origin[axis] + f64::from(face) * self.width[axis], open)
    }

    /// How long until an atom in straight flight leaves its cell, and through which face.
    #[inline(always)]
    pub fn exit(&self, i: usize, flight: &Flight) -> (f64, Face) {
        let mut first = (f64::INFINITY, 0);
        for axis in 0..3 {
            let (speed, up) = (flight.velocity[axis], flight.velocity[axis] > 0.0);
            let (plane, open) = self.face(i, axis, up);
            let wait = (plane - flight.position[axis]) / speed;
            let sooner = open & (speed != 0.0) & (wait < first.0);
            first = std::hint::select_unpredictable(sooner, (wait, 2 * axis as Face + Face::from(up)), first);
        }
        first
    }

    /// The same for an atom that falls, and may turn back.
    pub fn falling_exit(&self, i: usize, flight: &Flight) -> (f64, Face) {
        let mut first = (f64::INFINITY, 0);
        for face in 0..6 {
            let (axis, up) = (usize::from(face / 2), face % 2 == 1);
            let (plane, open) = self.face(i, axis, up);
            let wait = flight.wait_for_plane(axis, if up { 1.0 } else { -1.0 }, plane, f64::INFINITY);
            if open && wait < first.0 {
                first = (wait, face);
            }
        }
        first
    }

    /// The cell beyond a face of an atom's own.
    #[inline(always)]
    fn beyond(&self, i: usize, face: Face) -> IVec3 {
        const STEPS: [IVec3; 6] = [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z];
        let cell = self.cell(i) + STEPS[usize::from(face)];
        let is_inside = cell.as_uvec3().cmplt(self.counts.as_uvec3()).all();
        if is_inside { cell } else { cell.rem_euclid(self.counts) }
    }

    /// Moves an atom into the cell beyond a face of its own, and across the seam if that is where the face lies.
    #[inline(always)]
    pub fn cross(&mut self, i: usize, face: Face) {
        let (axis, up, cell) = (usize::from(face / 2), face % 2 == 1, self.beyond(i, face));
        if i32::from(self.links[i].cell[axis]) == i32::from(up) * (self.counts.as_ref()[axis] - 1) {
            self.sites[i].position[axis] -= crate::model::outward(face.into()) * self.container.size[axis];
        }
        self.unlink(i);
        self.link(i, cell);
    }
}

/// The deepest overlap of any pair, as a fraction of its contact distance.
pub fn max_overlap(model: &Model, atoms: &[Atom]) -> f64 {
    Grid::new(model, atoms, 0.5).deepest_overlap().map_or(0.0, |overlap| overlap.0)
}
