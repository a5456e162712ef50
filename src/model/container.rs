//! The box, and distances within it.

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The names of the axes.
pub const AXES: [&str; 3] = ["x", "y", "z"];
/// The sides of the box. Side `2 * axis` is the low one, and side `2 * axis + 1` the high one.
pub(crate) const SIDES: [&str; 6] = ["x-", "x+", "y-", "y+", "z-", "z+"];

/// The way out through a side, or a face numbered like one: 1 up its axis, or −1 down it.
pub fn outward(side: usize) -> f64 {
    if side % 2 == 1 { 1.0 } else { -1.0 }
}

/// The box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Container {
    /// 3 for spheres, 2 for disks in the plane z = 0.
    pub dimensions: usize,
    /// Its lowest corner, which is at 0 until a wall there moves.
    pub origin: DVec3,
    /// The length of each side.
    pub size: DVec3,
    /// Whether each axis wraps around. The others end in two walls.
    pub periodic: [bool; 3],
}

impl Container {
    /// Whether it has two or three sides of some length.
    pub(crate) fn is_sound(&self) -> bool {
        (2..=3).contains(&self.dimensions)
            && (self.origin + self.size).is_finite()
            && self.axes().all(|axis| self.size[axis] > 0.0)
            && (self.dimensions == 3 || self.size.z >= 0.0)
    }

    /// The axes along which atoms move.
    pub fn axes(&self) -> std::ops::Range<usize> {
        0..self.dimensions
    }

    /// Those that end in walls.
    pub fn walled_axes(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.axes().filter(|&axis| !self.periodic[axis])
    }

    /// Those that wrap around.
    pub fn periodic_axes(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.axes().filter(|&axis| self.periodic[axis])
    }

    /// Its least size along any of these axes. It is infinite if there are none.
    pub(crate) fn shortest(&self, axes: impl Iterator<Item = usize>) -> f64 {
        axes.map(|axis| self.size[axis]).fold(f64::INFINITY, f64::min)
    }

    /// The sides that are walls.
    pub fn sides(&self) -> impl Iterator<Item = usize> + '_ {
        self.walled_axes().flat_map(|axis| [2 * axis, 2 * axis + 1])
    }

    /// Where a side is along its axis.
    pub fn side(&self, side: usize) -> f64 {
        self.origin[side / 2] + (side % 2) as f64 * self.size[side / 2]
    }

    pub(crate) fn set_side(&mut self, side: usize, position: f64) {
        let (axis, opposite) = (side / 2, self.side(side ^ 1));
        (self.origin[axis], self.size[axis]) =
            if side % 2 == 1 { (opposite, position - opposite) } else { (position, opposite - position) };
    }

    /// This region, cut to fit a box. It wraps only along an axis that it fills.
    pub fn within(&self, container: &Self) -> Self {
        let origin = self.origin.max(container.origin);
        let size = ((self.origin + self.size).min(container.origin + container.size) - origin).max(DVec3::ZERO);
        let periodic =
            [0, 1, 2].map(|axis| container.periodic[axis] && size[axis] >= container.size[axis] * (1.0 - 1e-12));
        Self { origin, size, periodic, ..*container }
    }

    /// Whether a point lies in it.
    pub fn contains(&self, position: DVec3) -> bool {
        position.cmpge(self.origin).all() && position.cmple(self.origin + self.size).all()
    }

    /// Whether any axis ends in walls.
    pub fn has_walls(&self) -> bool {
        self.walled_axes().next().is_some()
    }

    /// The volume, or in 2D the area.
    pub fn volume(&self) -> f64 {
        self.axes().map(|axis| self.size[axis]).product()
    }

    /// The area of one side across an axis, or in 2D its length.
    pub(crate) fn cross_section(&self, axis: usize) -> f64 {
        self.volume() / self.size[axis]
    }

    /// The area of all walls together, or in 2D their length.
    pub(crate) fn wall_area(&self) -> f64 {
        self.walled_axes().map(|axis| 2.0 * self.cross_section(axis)).sum()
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
    pub(crate) fn wrap(&self, mut position: DVec3) -> DVec3 {
        for axis in self.periodic_axes() {
            if !(0.0..self.size[axis]).contains(&position[axis]) {
                position[axis] = position[axis].rem_euclid(self.size[axis]);
            }
        }
        position
    }
}
