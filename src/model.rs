//! Plain data that the engines, the measurements and the front ends share.
//!
//! Every value is in the scene's units. Only the GPU engine rescales, as it fills its f32 buffers.

use glam::DVec3;

/// The most kinds of particle in one system: a kind's index takes 16 bits on the device.
pub const MAX_KINDS: usize = 1 << 16;
/// The most speed histograms. Species past the last one share it.
pub const MAX_SPECIES: usize = 16;
/// The most atoms that leave a trail.
pub const MAX_TRAILS: usize = 1024;
/// Bins of a speed histogram. The last one counts every speed past the others.
pub const SPEED_BINS: usize = 41;
/// The width of a bin, in units of the thermal speed √(kT/m).
pub const BIN_WIDTH: f64 = 0.125;
/// The sides of the box. Side `2 * axis` is at 0 and side `2 * axis + 1` at `size[axis]`.
pub const SIDES: [&str; 6] = ["x-", "x+", "y-", "y+", "z-", "z+"];

/// The box. It spans `0..size` on each axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Container {
    /// 3 for spheres, 2 for disks in the plane z = 0.
    pub dimensions: usize,
    pub size: DVec3,
    /// Whether each axis wraps around. The others end in two walls.
    pub periodic: [bool; 3],
}

impl Container {
    pub fn axes(&self) -> std::ops::Range<usize> {
        0..self.dimensions
    }

    pub fn walled_axes(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.axes().filter(|&axis| !self.periodic[axis])
    }

    pub fn periodic_axes(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.axes().filter(|&axis| self.periodic[axis])
    }

    pub fn has_walls(&self) -> bool {
        self.walled_axes().next().is_some()
    }

    /// The volume, or in 2D the area.
    pub fn volume(&self) -> f64 {
        self.axes().map(|axis| self.size[axis]).product()
    }

    /// The area of all walls together, or in 2D their length.
    pub fn wall_area(&self) -> f64 {
        self.walled_axes().map(|axis| 2.0 * self.volume() / self.size[axis]).sum()
    }

    /// The shortest vector from one point to another, across the seams if that is shorter.
    pub fn separation(&self, from: DVec3, to: DVec3) -> DVec3 {
        let mut r = to - from;
        for axis in self.periodic_axes() {
            if r[axis].abs() > 0.5 * self.size[axis] {
                r[axis] -= self.size[axis] * (r[axis] / self.size[axis]).round();
            }
        }
        r
    }

    /// The image of a point that lies inside the box.
    pub fn wrap(&self, mut position: DVec3) -> DVec3 {
        for axis in self.periodic_axes() {
            if !(0.0..self.size[axis]).contains(&position[axis]) {
                position[axis] = position[axis].rem_euclid(self.size[axis]);
            }
        }
        position
    }
}

/// The volume of a sphere, or in 2D the area of a disk.
pub fn ball_volume(radius: f64, dimensions: usize) -> f64 {
    std::f64::consts::PI * radius * radius * if dimensions == 3 { 4.0 / 3.0 * radius } else { 1.0 }
}

/// What atoms of one sort have in common. Each gas is a kind, and so is each hand-placed ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kind {
    pub mass: f64,
    pub radius: f64,
    /// The speed histogram that these atoms count in.
    pub species: usize,
    /// How many atoms are of this kind.
    pub count: usize,
}

/// One particle at one moment. Its id is its index in the list that holds it, and never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Atom {
    pub position: DVec3,
    pub velocity: DVec3,
    /// Its index among the kinds.
    pub kind: u32,
}

/// Everything about a system but where its atoms are and how they move.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub container: Container,
    pub kinds: Vec<Kind>,
}

impl Model {
    pub fn atoms(&self) -> usize {
        self.kinds.iter().map(|kind| kind.count).sum()
    }

    pub fn species(&self) -> usize {
        self.kinds.iter().map(|kind| kind.species + 1).max().unwrap_or(0)
    }

    pub fn kind(&self, atom: &Atom) -> &Kind {
        &self.kinds[atom.kind as usize]
    }

    /// The kinds that have atoms.
    pub fn present(&self) -> impl Iterator<Item = &Kind> + Clone {
        self.kinds.iter().filter(|kind| kind.count > 0)
    }

    /// The sum of a property over all atoms.
    pub fn total(&self, property: impl Fn(&Kind) -> f64) -> f64 {
        self.present().map(|kind| kind.count as f64 * property(kind)).sum()
    }

    /// The least and the greatest value of a property among the atoms.
    pub fn range(&self, property: impl Fn(&Kind) -> f64) -> Option<(f64, f64)> {
        self.present().map(property).map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The fraction of the box that the atoms fill.
    pub fn packing(&self) -> f64 {
        self.total(|kind| ball_volume(kind.radius, self.container.dimensions)) / self.container.volume()
    }

    /// The degrees of freedom: a periodic axis conserves momentum, which takes one away.
    pub fn freedom(&self) -> usize {
        (self.container.dimensions * self.atoms()).saturating_sub(self.container.periodic_axes().count())
    }

    pub fn kinetic_energy(&self, atoms: &[Atom]) -> f64 {
        atoms.iter().map(|atom| 0.5 * self.kind(atom).mass * atom.velocity.length_squared()).sum()
    }
}

/// A system at time 0, with no atom overlapping another or a wall.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub model: Model,
    pub atoms: Vec<Atom>,
    /// The ids of the atoms that leave a trail, in rising order.
    pub trails: Vec<u32>,
}

/// Totals since time 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub pair_collisions: u64,
    /// The sum over pair collisions of contact distance times impulse.
    pub virial: f64,
    /// In the order of [`SIDES`].
    pub wall_collisions: [u64; 6],
    /// The outward momentum given to each wall.
    pub wall_impulse: [f64; 6],
}

/// Atoms counted by speed, in bins of [`BIN_WIDTH`] thermal speeds.
pub type Histogram = [u64; SPEED_BINS];

/// What an engine reports about one moment. Taking it never changes the run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub time: f64,
    pub tally: Tally,
    pub kinetic_energy: f64,
    pub momentum: DVec3,
    /// One histogram for each species.
    pub speeds: Vec<Histogram>,
}

/// A bounce of an atom that leaves a trail: the start of a straight piece of its path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub id: u32,
    pub time: f64,
    pub position: DVec3,
    pub velocity: DVec3,
}

/// One atom as the renderer reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Sprite {
    /// In units of the box's longest side.
    pub position: [f32; 3],
    /// The kind in the high half. The low half is the speed, as a fraction of the colour scale.
    pub style: u32,
}
