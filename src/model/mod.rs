//! Plain data that the engines, the measurements and the front ends share.
//!
//! Every value is in the scene's units. Only the GPU engine rescales, as it fills its f32 buffers.

mod action;
mod parts;

use glam::DVec3;

pub use action::{Action, Timed};
pub use parts::{Drive, MAX_PLATES, Obstacle, Parts, Plate, SURFACES, Tether, Wall};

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
/// The sides of the box. Side `2 * axis` is the low one, and side `2 * axis + 1` the high one.
pub const SIDES: [&str; 6] = ["x-", "x+", "y-", "y+", "z-", "z+"];

/// The box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Container {
    /// 3 for spheres, 2 for disks in the plane z = 0.
    pub dimensions: usize,
    /// Its lowest corner, which is at 0 until a wall there moves.
    pub origin: DVec3,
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

    /// The sides that are walls.
    pub fn sides(&self) -> impl Iterator<Item = usize> + '_ {
        self.walled_axes().flat_map(|axis| [2 * axis, 2 * axis + 1])
    }

    /// Where a side is along its axis.
    pub fn side(&self, side: usize) -> f64 {
        self.origin[side / 2] + (side % 2) as f64 * self.size[side / 2]
    }

    pub fn set_side(&mut self, side: usize, position: f64) {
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

    pub fn contains(&self, position: DVec3) -> bool {
        position.cmpge(self.origin).all() && position.cmple(self.origin + self.size).all()
    }

    /// The degrees of freedom of so many atoms: a periodic axis conserves momentum, which takes one away.
    pub fn freedom(&self, atoms: usize) -> usize {
        (self.dimensions * atoms).saturating_sub(self.periodic_axes().count())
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
    /// The rate at which air slows them: dv/dt = −drag × v.
    pub drag: f64,
    /// The deceleration from a table, which ends when they stop.
    pub friction: f64,
    pub is_ball: bool,
    /// Whether this ball joins any other ball that it meets.
    pub sticky: bool,
    /// Multiplies the restitution of every wall, plate and obstacle that they hit.
    pub restitution: f64,
}

impl Default for Kind {
    fn default() -> Self {
        Self {
            mass: 1.0,
            radius: 0.5,
            species: 0,
            count: 0,
            drag: 0.0,
            friction: 0.0,
            is_ball: false,
            sticky: false,
            restitution: 1.0,
        }
    }
}

/// One particle at one moment. Its id is its index in the list that holds it, which changes only if an atom before it is removed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Atom {
    pub position: DVec3,
    pub velocity: DVec3,
    /// Its index among the kinds.
    pub kind: u32,
}

/// Everything about a system but where its atoms are and how they move.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub container: Container,
    pub kinds: Vec<Kind>,
    pub parts: Parts,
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
        self.present().fold(0.0, |sum, kind| sum + kind.count as f64 * property(kind))
    }

    /// The least and the greatest value of a property among the atoms.
    pub fn range(&self, property: impl Fn(&Kind) -> f64) -> Option<(f64, f64)> {
        self.present().map(property).map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The fraction of the box that the atoms fill.
    pub fn packing(&self) -> f64 {
        self.total(|kind| ball_volume(kind.radius, self.container.dimensions)) / self.container.volume()
    }

    pub fn freedom(&self) -> usize {
        self.container.freedom(self.atoms())
    }

    /// Whether nothing but elastic hits, on atoms and still walls, ever changes a velocity.
    pub fn is_plain(&self) -> bool {
        self.parts.is_plain()
            && self
                .kinds
                .iter()
                .all(|kind| kind.drag == 0.0 && kind.friction == 0.0 && !kind.sticky && kind.restitution == 1.0)
    }

    /// The greatest speed that the parts could soon give an atom at rest.
    pub fn driving_speed(&self) -> f64 {
        let lightest = self.range(|kind| kind.mass).map_or(f64::INFINITY, |range| range.0);
        let area = |side: usize| self.container.volume() / self.container.size[side / 2];
        let of_wall = |side: usize| {
            let wall = &self.parts.walls[side];
            let driven = match wall.drive {
                Drive::Steady { .. } => 0.0,
                Drive::Oscillation { amplitude, period } => std::f64::consts::TAU * amplitude.abs() / period,
                Drive::Piston { mass, load } => (2.0 * load * area(side) * self.container.size[side / 2] / mass).sqrt(),
            };
            driven.max(wall.velocity.abs()).max((wall.thermal_energy.unwrap_or(0.0) / lightest).sqrt())
        };
        let falling = (2.0 * self.parts.gravity.abs().dot(self.container.size)).sqrt();
        self.container
            .sides()
            .map(of_wall)
            .chain(self.parts.plates.iter().map(|plate| plate.velocity.length()))
            .fold(falling, f64::max)
    }

    /// A part that serves a few balls, and that only the CPU engine has.
    pub fn cpu_only_part(&self) -> Option<&'static str> {
        let parts = [
            ("table friction", self.kinds.iter().any(|kind| kind.friction > 0.0)),
            ("balls that stick", self.kinds.iter().any(|kind| kind.sticky)),
            ("obstacles", !self.parts.obstacles.is_empty()),
            ("a paddle", self.parts.plates.iter().any(|plate| plate.is_paddle)),
            ("a tether", !self.parts.tethers.is_empty()),
        ];
        parts.into_iter().find(|part| part.1).map(|part| part.0)
    }

    /// The energy of height, counted from the point 0.
    pub fn potential_energy(&self, atoms: &[Atom]) -> f64 {
        atoms.iter().map(|atom| -self.kind(atom).mass * self.parts.gravity.dot(atom.position)).sum()
    }

    pub fn kinetic_energy(&self, atoms: &[Atom]) -> f64 {
        atoms.iter().map(|atom| 0.5 * self.kind(atom).mass * atom.velocity.length_squared()).sum()
    }
}

/// A system at time 0, with no atom overlapping another or a wall, and what is to happen to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    pub model: Model,
    pub atoms: Vec<Atom>,
    /// The ids of the atoms that leave a trail, in rising order.
    pub trails: Vec<u32>,
    /// Those at the same time are applied in this order.
    pub actions: Vec<Timed>,
    /// For the random numbers of thermal walls and actions.
    pub seed: u64,
    /// The time between kicks from drag, friction, tethers and pistons. If `None`, it is chosen from their own time scales.
    pub kick_interval: Option<f64>,
}

/// What an engine starts from. It runs until the next change that it cannot make itself.
#[derive(Clone, Copy)]
pub(crate) struct Segment<'a> {
    pub model: &'a Model,
    pub atoms: &'a [Atom],
    pub trails: &'a [u32],
    pub time: f64,
    /// A box that the walls will not leave.
    pub frame: Container,
    /// How many times denser the gas is around its atoms than it is on average in the frame.
    pub crowding: f64,
    /// Only a wall that is crushing a jam makes an atom this fast.
    pub speed_limit: f64,
    pub seed: u64,
}

/// Energy that has entered or left the atoms.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Ledger {
    /// Done on them by moving walls and paddles, nudges, bursts and changes of gravity.
    pub work: f64,
    /// Given to them by thermal walls and heating, or brought along by atoms that were added.
    pub heat: f64,
    /// Lost in inelastic hits, and to drag and friction.
    pub dissipated: f64,
}

/// Totals since time 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub pair_collisions: u64,
    /// The sum over pair collisions of contact distance times impulse.
    pub virial: f64,
    /// For each side, in the order of [`SIDES`], and then for each plate.
    pub wall_collisions: [u64; SURFACES],
    /// The momentum given to each: outwards for a side, and up its axis for a plate.
    pub wall_impulse: [f64; SURFACES],
    /// The work that each side has done, and the heat that it has given.
    pub wall_work: [f64; 6],
    pub wall_heat: [f64; 6],
    pub obstacle_collisions: u64,
    /// Hits whose rebound the guard against inelastic collapse has raised.
    pub guarded_collisions: u64,
    pub ledger: Ledger,
}

impl Tally {
    /// This tally plus `sign` (1 or −1) times another.
    fn combined(&self, other: &Self, sign: i8) -> Self {
        let count = |a: u64, b: u64| a.wrapping_add_signed(i64::from(sign) * b as i64);
        let sum = |a: f64, b: f64| a + f64::from(sign) * b;
        Self {
            pair_collisions: count(self.pair_collisions, other.pair_collisions),
            virial: sum(self.virial, other.virial),
            wall_collisions: std::array::from_fn(|k| count(self.wall_collisions[k], other.wall_collisions[k])),
            wall_impulse: std::array::from_fn(|k| sum(self.wall_impulse[k], other.wall_impulse[k])),
            wall_work: std::array::from_fn(|k| sum(self.wall_work[k], other.wall_work[k])),
            wall_heat: std::array::from_fn(|k| sum(self.wall_heat[k], other.wall_heat[k])),
            obstacle_collisions: count(self.obstacle_collisions, other.obstacle_collisions),
            guarded_collisions: count(self.guarded_collisions, other.guarded_collisions),
            ledger: Ledger {
                work: sum(self.ledger.work, other.ledger.work),
                heat: sum(self.ledger.heat, other.ledger.heat),
                dissipated: sum(self.ledger.dissipated, other.ledger.dissipated),
            },
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.combined(other, 1)
    }

    /// What has been added since an earlier tally.
    pub fn since(&self, earlier: &Self) -> Self {
        self.combined(earlier, -1)
    }

    /// Hits on walls, plates and obstacles together.
    pub fn surface_collisions(&self) -> u64 {
        self.wall_collisions.iter().sum::<u64>() + self.obstacle_collisions
    }
}

/// Atoms counted by speed, in bins of [`BIN_WIDTH`] thermal speeds.
pub type Histogram = [u64; SPEED_BINS];

/// What an engine reports about one moment. Taking it never changes the run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub time: f64,
    pub tally: Tally,
    pub container: Container,
    pub atoms: usize,
    pub kinetic_energy: f64,
    /// The energy of height, counted from the point 0.
    pub potential_energy: f64,
    /// The most energy that the atoms have been given at once: at the start, or by an action.
    pub greatest_energy: f64,
    pub momentum: DVec3,
    /// One histogram for each species.
    pub speeds: Vec<Histogram>,
}

impl Reading {
    /// kT.
    pub fn thermal_energy(&self) -> f64 {
        2.0 * self.kinetic_energy / self.container.freedom(self.atoms) as f64
    }
}

/// A bounce of an atom that leaves a trail: the start of a piece of its path, which is straight or, under gravity, a parabola.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub id: u32,
    pub time: f64,
    pub position: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
}

impl Corner {
    /// The same piece of path, taken up at a later time.
    pub fn at(&self, time: f64) -> Self {
        let Self { position, velocity, acceleration, .. } = *self;
        let crate::flight::Flight { position, velocity, .. } =
            crate::flight::Flight { position, velocity, acceleration }.after(time - self.time);
        Self { time, position, velocity, ..*self }
    }
}

/// One atom as the renderer reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Sprite {
    /// In units of the box's longest side at time 0.
    pub position: [f32; 3],
    /// The kind in the high half. The low half is the speed, as a fraction of the colour scale.
    pub style: u32,
}
