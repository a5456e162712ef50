//! A uniform grid of cells on the host, for finding the atoms near an atom.
//!
//! The CPU engine, the placing of atoms and the search for overlaps all use it.

mod prefetch;
mod sizing;

use glam::{DVec3, IVec3};

pub use prefetch::prefetch;
pub use sizing::{cell_counts, crowding, ordinary_radius};

use crate::{
    flight::Flight,
    model::{Atom, Container, Model},
};

const NOBODY: u32 = u32::MAX;
/// An atom in the grid. It fills one cache line, so that testing a neighbour costs one miss at most.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Site {
    /// Where the atom was at time `since`.
    pub position: DVec3,
    pub velocity: DVec3,
    pub since: f64,
    pub kind: u32,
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
    counts: IVec3,
    width: DVec3,
    shifts: [DVec3; 32],
    /// For each axis, from the row before the first to the row after the last.
    steps: [Vec<Step>; 3],
    /// The first atom of each cell. The others follow through `Site::next`.
    heads: Vec<u32>,
    cells: Vec<[i16; 3]>,
    giants: Vec<u32>,
}

impl Grid {
    /// A grid whose cells hold `occupancy` atoms on average, or more if the atoms' size demands it.
    pub fn new(model: &Model, atoms: &[Atom], occupancy: f64) -> Self {
        Self::within(model.container, model, atoms, occupancy)
    }

    /// The same over another box than the model's, such as one that leaves room for walls to move out.
    pub fn within(container: Container, model: &Model, atoms: &[Atom], occupancy: f64) -> Self {
        let ordinary_radius = ordinary_radius(model);
        let counts =
            cell_counts(&container, 2.0 * ordinary_radius, (atoms.len() as f64 / occupancy).min(OUTSIDE.index.into()));
        let site =
            |a: &Atom| Site { position: a.position, velocity: a.velocity, since: 0.0, kind: a.kind, next: NOBODY };
        let steps = |axis: usize| {
            let (count, stride) = (counts[axis], [1, counts.x, counts.x * counts.y][axis]);
            let step = |row: i32| match (row.div_euclid(count), container.periodic[axis]) {
                (-1 | 1, false) => OUTSIDE,
                (turn, _) => {
                    Step { index: (row.rem_euclid(count) * stride) as u32, image: (turn + 1) as u32 * [1, 3, 9][axis] }
                }
            };
            (-1..=count).map(step).collect()
        };
        let mut grid = Self {
            container,
            sites: atoms.iter().map(site).collect(),
            radii: model.kinds.iter().map(|kind| kind.radius).collect(),
            ordinary_radius,
            counts,
            width: container.size / counts.as_dvec3(),
            shifts: std::array::from_fn(|image| turns_of(image).as_dvec3() * container.size),
            steps: [0, 1, 2].map(steps),
            heads: vec![NOBODY; counts.element_product() as usize],
            cells: vec![[0; 3]; atoms.len()],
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

    pub fn radius(&self, i: usize) -> f64 {
        self.radii[self.sites[i].kind as usize]
    }

    fn is_giant(&self, i: usize) -> bool {
        self.radius(i) > self.ordinary_radius
    }

    fn cell(&self, i: usize) -> IVec3 {
        IVec3::from_array(self.cells[i].map(i32::from))
    }

    fn cell_at(&self, position: DVec3) -> IVec3 {
        ((position - self.container.origin) / self.width).as_ivec3().clamp(IVec3::ZERO, self.counts - 1)
    }

    fn index(&self, cell: IVec3) -> usize {
        ((cell.z * self.counts.y + cell.y) * self.counts.x + cell.x) as usize
    }

    fn link(&mut self, i: usize, cell: IVec3) {
        self.cells[i] = cell.to_array().map(|c| c as i16);
        if !self.is_giant(i) {
            let index = self.index(cell);
            self.sites[i].next = std::mem::replace(&mut self.heads[index], i as u32);
        }
    }

    fn unlink(&mut self, i: usize) {
        if self.is_giant(i) {
            return;
        }
        let (index, after) = (self.index(self.cell(i)), self.sites[i].next);
        let mut before = self.heads[index] as usize;
        if before == i {
            self.heads[index] = after;
            return;
        }
        while self.sites[before].next as usize != i {
            before = self.sites[before].next as usize;
        }
        self.sites[before].next = after;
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
        let face = i32::from(self.cells[i][axis]) + i32::from(up);
        let open = self.container.periodic[axis] | ((face > 0) & (face < self.counts[axis]));
        (self.container.origin[axis] + f64::from(face) * self.width[axis], open)
    }

    /// How long until an atom in straight flight leaves its cell, and through which face.
    #[inline]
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

    /// Moves an atom into the cell beyond a face of its own, and across the seam if that is where the face lies.
    pub fn cross(&mut self, i: usize, face: Face) {
        let (axis, step) = (usize::from(face / 2), 2 * i32::from(face % 2) - 1);
        let mut cell = self.cell(i);
        cell[axis] += step;
        if !(0..self.counts[axis]).contains(&cell[axis]) {
            cell[axis] -= step * self.counts[axis];
            self.sites[i].position[axis] -= f64::from(step) * self.container.size[axis];
        }
        self.unlink(i);
        self.link(i, cell);
    }

    /// Visits every other atom that could touch atom `i` while both stay in their cells, with the shift of its image.
    #[inline]
    pub fn search(&self, i: usize, mut visit: impl FnMut(usize, &Site, DVec3)) {
        self.search_with_self(i, None, |j, site, shift| {
            if j != i {
                visit(j, site, shift);
            }
        });
    }

    /// The same, but it may visit `i` too, which spares a branch.
    /// If that has just `entered` through a face, atoms that it could already touch before may be left out.
    #[inline]
    pub fn search_with_self(&self, i: usize, entered: Option<Face>, mut visit: impl FnMut(usize, &Site, DVec3)) {
        if !self.giants.is_empty() {
            let mut far = Vec::new();
            self.list_far(i, &mut far);
            far.into_iter().for_each(|(j, image)| visit(j, &self.sites[j], self.shifts[image]));
            if self.is_giant(i) {
                return;
            }
        }
        // The cells around, as sheets of three by three across one axis.
        let (across, layers) = match entered {
            Some(face) => (usize::from(face / 2), 2 * usize::from(face % 2)..2 * usize::from(face % 2) + 1),
            None => (2, if self.container.dimensions == 3 { 0..3 } else { 1..2 }),
        };
        let steps =
            |axis: usize| self.steps[axis][self.cells[i][axis] as usize..].first_chunk::<3>().unwrap_or(&[OUTSIDE; 3]);
        let (rows, columns) = (steps([1, 2, 0][across]), steps([2, 0, 1][across]));
        let (mut atoms, mut images, mut occupied) = ([NOBODY; 32], [0_u8; 32], 0_u32);
        for (sheet, layer) in steps(across)[layers].iter().enumerate() {
            let mut own = 0;
            for k in 0..9 {
                let (row, column, slot) = (rows[k / 3], columns[k % 3], (9 * sheet + k) % 32);
                atoms[slot] = *self.heads.get((layer.index + row.index + column.index) as usize).unwrap_or(&NOBODY);
                images[slot] = (layer.image + row.image + column.image) as u8;
                own |= u32::from(atoms[slot] != NOBODY) << k;
            }
            occupied |= own << (9 * sheet);
        }
        // The first atom of every cell, then the second, and so on. A walk along each cell's list in turn would be
        // mispredicted at almost every cell, and would wait for each cache miss before it began the next.
        while occupied != 0 {
            let mut left = std::mem::take(&mut occupied);
            while left != 0 {
                let slot = left.trailing_zeros() as usize % 32;
                left &= left - 1;
                let (j, site) = (atoms[slot] as usize, &self.sites[atoms[slot] as usize]);
                atoms[slot] = site.next;
                occupied |= u32::from(site.next != NOBODY) << slot;
                visit(j, site, self.shifts[usize::from(images[slot]) % 32]);
            }
        }
    }

    /// How many cells apart two atoms can be when their centres are `distance` apart.
    fn reach(&self, distance: f64) -> IVec3 {
        let reach = (distance / self.width).ceil().as_ivec3().min(self.counts);
        if self.container.dimensions == 3 { reach } else { reach.with_z(0) }
    }

    /// Lists, with their images, the giants in reach of an atom; and if it is one itself, all other atoms in reach.
    #[cold]
    fn list_far(&self, i: usize, list: &mut Vec<(usize, usize)>) {
        let cell = self.cell(i);
        let images = (0..27).map(|image| (image, turns_of(image)));
        let exists = |turns: IVec3| (0..3).all(|axis| turns[axis] == 0 || self.container.periodic[axis]);
        for giant in self.giants.iter().map(|&giant| giant as usize) {
            let (apart, reach) = (self.cell(giant) - cell, self.reach(self.radius(i) + self.radius(giant)));
            // Most atoms are far from every image.
            if apart.abs().min(self.counts - apart.abs()).cmple(reach).all() {
                let in_reach = |turns: IVec3| exists(turns) && (apart + turns * self.counts).abs().cmple(reach).all();
                list.extend(images.clone().filter(|image| in_reach(image.1)).map(|image| (giant, image.0)));
            }
        }
        let reach = self.reach(self.radius(i) + self.ordinary_radius);
        for (image, turns) in images.take_while(|_| self.is_giant(i)).filter(|image| exists(image.1)) {
            let middle = cell - turns * self.counts;
            let (low, high) = ((middle - reach).max(IVec3::ZERO), (middle + reach).min(self.counts - 1));
            for (z, y) in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (z, y))) {
                for x in low.x..=high.x {
                    let mut j = self.heads[self.index(IVec3::new(x, y, z))];
                    while j != NOBODY {
                        list.push((j as usize, image));
                        j = self.sites[j as usize].next;
                    }
                }
            }
        }
    }

    /// The pair that overlaps most, and by what fraction of its contact distance.
    pub fn deepest_overlap(&self) -> Option<(f64, [usize; 2])> {
        let mut closest = (1.0, None);
        for (i, me) in self.sites.iter().enumerate() {
            let radius = self.radius(i);
            self.search(i, |j, other, shift| {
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
