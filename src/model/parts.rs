//! What acts on the atoms besides each other: gravity, walls, partitions, paddles, obstacles and tethers.

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The most partitions and paddles, together.
pub const MAX_PLATES: usize = 4;
/// The flat surfaces whose hits are counted: the six sides of the box, and then the plates.
pub const SURFACES: usize = 6 + MAX_PLATES;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    /// An acceleration, along walled axes only.
    pub gravity: DVec3,
    /// Of hits between atoms.
    pub restitution: f64,
    /// The guard against inelastic collapse. No hit is slowed below this speed,
    /// and an atom leaves a surface that gravity presses it onto at least this fast.
    pub rest_speed: f64,
    /// In the order of [`SIDES`](super::SIDES).
    pub walls: [Wall; 6],
    pub plates: Vec<Plate>,
    pub obstacles: Vec<Obstacle>,
    pub tethers: Vec<Tether>,
}

impl Default for Parts {
    fn default() -> Self {
        Self {
            gravity: DVec3::ZERO,
            restitution: 1.0,
            rest_speed: 0.0,
            walls: [Wall::default(); 6],
            plates: Vec::new(),
            obstacles: Vec::new(),
            tethers: Vec::new(),
        }
    }
}

impl Parts {
    /// Whether atoms meet nothing but each other and still, elastic walls.
    pub fn is_plain(&self) -> bool {
        self.gravity == DVec3::ZERO
            && self.restitution == 1.0
            && self.walls == [Wall::default(); 6]
            && !self.plates.iter().any(|plate| plate.present)
            && self.obstacles.is_empty()
            && self.tethers.is_empty()
    }

    pub fn has_thermal_wall(&self) -> bool {
        self.walls.iter().any(|wall| wall.thermal_energy.is_some())
    }

    /// How fast a wall moves into the box. It is negative for one that moves out.
    pub fn inward_speed(&self, side: usize) -> f64 {
        -super::outward(side) * self.walls[side].velocity
    }

    /// The speed of the fastest wall that is moving inwards, or 0.
    pub fn closing_speed(&self) -> f64 {
        (0..6).map(|side| self.inward_speed(side)).fold(0.0, f64::max)
    }

    /// Whether a ball here would reach more than `slack` into a plate or an obstacle.
    pub fn blocks(&self, position: DVec3, radius: f64, slack: f64) -> bool {
        let in_plate = |plate: &Plate| {
            let offset = position - plate.center;
            offset[plate.axis].abs() < radius - slack && plate.solid_depth(offset, radius) > slack
        };
        self.plates.iter().any(|plate| plate.present && in_plate(plate))
            || self
                .obstacles
                .iter()
                .any(|peg| peg.present && peg.position.distance(position) < peg.radius + radius - slack)
    }
}

/// One side of the box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    /// Along its axis.
    pub velocity: f64,
    pub drive: Drive,
    /// Set for a thermal wall, which sends each atom off afresh with this kT.
    pub thermal_energy: Option<f64>,
    pub restitution: f64,
}

impl Default for Wall {
    fn default() -> Self {
        Self { velocity: 0.0, drive: Drive::Steady { to: None }, thermal_energy: None, restitution: 1.0 }
    }
}

impl Wall {
    pub fn can_move(&self) -> bool {
        self.velocity != 0.0 || !matches!(self.drive, Drive::Steady { .. })
    }

    /// One over its mass: 0 unless it is a piston.
    pub fn recoil(&self) -> f64 {
        if let Drive::Piston { mass, .. } = self.drive { 1.0 / mass } else { 0.0 }
    }
}

/// What sets a wall's velocity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Drive {
    /// It keeps its velocity, until it reaches the position `to`.
    Steady { to: Option<f64> },
    /// It is displaced by `amplitude × sin(2π t / period)`, with t counted from when it began.
    Oscillation { amplitude: f64, period: f64 },
    /// It is free, pushed out by the gas and in by the pressure `load`. Gravity acts on it too.
    Piston { mass: f64, load: f64 },
}

/// A flat sheet of no thickness across one axis: a partition, which fills the box but for an opening, or a paddle.
///
/// Edges are square. The whole of an atom must clear the edge to pass, and it glances off the side if it only just did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plate {
    pub axis: usize,
    /// Of the opening, or of the paddle.
    pub center: DVec3,
    /// Half the size of the opening or the paddle, along the other axes. It is infinite along a 2D scene's unused axis.
    pub half: DVec3,
    pub is_paddle: bool,
    pub velocity: DVec3,
    pub present: bool,
}

impl Plate {
    /// How far from the middle, sideways, the centre of an atom is when the atom is flush with the edge.
    pub fn edge(&self, radius: f64) -> DVec3 {
        self.half + if self.is_paddle { radius } else { -radius }
    }

    /// How far an atom is, sideways, from clearing the sheet. It is negative if the atom is clear.
    pub fn solid_depth(&self, offset: DVec3, radius: f64) -> f64 {
        let mut beyond = offset.abs() - self.edge(radius);
        beyond[self.axis] = f64::NEG_INFINITY;
        if self.is_paddle { -beyond.max_element() } else { beyond.max_element() }
    }
}

/// A fixed sphere or disk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Obstacle {
    pub position: DVec3,
    pub radius: f64,
    pub restitution: f64,
    /// Whether its first hit removes it.
    pub vanishes: bool,
    pub present: bool,
}

/// A string that keeps a ball within `length` of a pivot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tether {
    pub ball: usize,
    pub pivot: DVec3,
    pub length: f64,
}
