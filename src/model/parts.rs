//! What acts on the atoms besides each other: gravity, walls, partitions, paddles, obstacles and tethers.

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The most partitions and paddles, together.
pub(crate) const MAX_PLATES: usize = 4;
/// The flat surfaces whose hits are counted: the six sides of the box, and then the plates.
pub const SURFACES: usize = 6 + MAX_PLATES;

/// The apparatus and the forces: all that makes a scene more than a plain gas.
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
    /// Partitions, and then paddles.
    pub plates: Vec<Plate>,
    /// Fixed spheres.
    pub obstacles: Vec<Obstacle>,
    /// Strings that hold balls.
    pub tethers: Vec<Tether>,
    /// Wells between two kinds that are not the usual mean of their own.
    #[serde(default)]
    pub pairs: Vec<super::Pair>,
    /// What holds the whole gas at a temperature, if anything does.
    #[serde(default)]
    pub thermostat: Option<Thermostat>,
    /// Set while the atoms grow.
    #[serde(default)]
    pub growth: Option<super::Growth>,
}

/// It scales all velocities now and then, by a random factor that gives the gas the energies of one in a heat bath.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thermostat {
    /// The kT that it holds.
    pub thermal_energy: f64,
    /// The time in which the kinetic energy comes a factor of e nearer to that. If `None`, ten times that between collisions.
    pub time: Option<f64>,
}

impl Thermostat {
    pub(crate) fn is_sound(&self) -> bool {
        self.time.into_iter().chain([self.thermal_energy]).all(|value| value > 0.0 && value <= 1e40)
    }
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
            pairs: Vec::new(),
            thermostat: None,
            growth: None,
        }
    }
}

impl Parts {
    /// Whether any wall passes heat.
    pub fn has_thermal_wall(&self) -> bool {
        self.walls.iter().any(|wall| wall.thermal_energy.is_some())
    }

    /// How fast a wall moves into the box. It is negative for one that moves out.
    pub(crate) fn inward_speed(&self, side: usize) -> f64 {
        -super::outward(side) * self.walls[side].velocity
    }

    /// The speed of the fastest wall that is moving inwards, or 0.
    pub(crate) fn closing_speed(&self) -> f64 {
        (0..6).map(|side| self.inward_speed(side)).fold(0.0, f64::max)
    }

    /// The kT of each thermal wall, and of the thermostat.
    pub(crate) fn baths(&self) -> impl Iterator<Item = f64> + Clone {
        self.walls.iter().filter_map(|wall| wall.thermal_energy).chain(self.thermostat.map(|own| own.thermal_energy))
    }

    /// Whether heat comes and goes, through a wall or a thermostat.
    pub(crate) fn has_bath(&self) -> bool {
        self.baths().next().is_some()
    }
}

/// One side of the box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    /// Along its axis.
    pub velocity: f64,
    /// How it moves.
    pub drive: Drive,
    /// Set for a thermal wall, which sends each atom off afresh with this kT.
    pub thermal_energy: Option<f64>,
    /// The share of its speed towards the wall that an atom keeps.
    pub restitution: f64,
}

impl Default for Wall {
    fn default() -> Self {
        Self { velocity: 0.0, drive: Drive::Steady { to: None }, thermal_energy: None, restitution: 1.0 }
    }
}

impl Wall {
    pub(crate) fn can_move(&self) -> bool {
        self.velocity != 0.0 || !matches!(self.drive, Drive::Steady { .. })
    }

    /// One over its mass: 0 unless it is a piston.
    pub(crate) fn recoil(&self) -> f64 {
        if let Drive::Piston { mass, .. } = self.drive { 1.0 / mass } else { 0.0 }
    }
}

/// What sets a wall's velocity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Drive {
    /// It keeps its velocity, until it reaches the position `to`.
    Steady {
        /// Where it stops.
        to: Option<f64>,
    },
    /// It is displaced by `amplitude × sin(2π t / period)`, with t counted from when it began.
    Oscillation {
        /// How far it goes to each side.
        amplitude: f64,
        /// The time of one swing, there and back.
        period: f64,
    },
    /// It is free, pushed out by the gas and in by the pressure `load`. Gravity acts on it too.
    Piston {
        /// Its own.
        mass: f64,
        /// The force that presses it in.
        load: f64,
    },
}

/// A flat sheet of no thickness across one axis: a partition, which fills the box but for an opening, or a paddle.
///
/// Edges are square. The whole of an atom must clear the edge to pass, and it glances off the side if it only just did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plate {
    /// The axis that it lies across.
    pub axis: usize,
    /// Of the opening, or of the paddle.
    pub center: DVec3,
    /// Half the size of the opening or the paddle, along the other axes. It is infinite along a 2D scene's unused axis.
    pub half: DVec3,
    /// Whether it is a paddle, and not a partition.
    pub is_paddle: bool,
    /// Of a paddle.
    pub velocity: DVec3,
    /// False once it has been taken away.
    pub present: bool,
}

impl Plate {
    /// How far from the middle, sideways, the centre of an atom is when the atom is flush with the edge.
    pub fn edge(&self, radius: f64) -> DVec3 {
        self.half + if self.is_paddle { radius } else { -radius }
    }

    /// Whether a ball here would reach more than `slack` into it.
    pub fn blocks(&self, position: DVec3, radius: f64, slack: f64) -> bool {
        let offset = position - self.center;
        self.present && offset[self.axis].abs() < radius - slack && self.solid_depth(offset, radius) > slack
    }

    /// How far an atom is, sideways, from clearing the sheet. It is negative if the atom is clear.
    pub(crate) fn solid_depth(&self, offset: DVec3, radius: f64) -> f64 {
        let mut beyond = offset.abs() - self.edge(radius);
        beyond[self.axis] = f64::NEG_INFINITY;
        if self.is_paddle { -beyond.max_element() } else { beyond.max_element() }
    }
}

/// A fixed sphere or disk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Obstacle {
    /// Of its centre.
    pub position: DVec3,
    /// In the scene's units.
    pub radius: f64,
    /// The share of its speed towards the obstacle that an atom keeps.
    pub restitution: f64,
    /// Whether its first hit removes it.
    pub vanishes: bool,
    /// False once it has vanished.
    pub present: bool,
}

impl Obstacle {
    /// Whether a ball here would reach more than `slack` into it.
    pub fn blocks(&self, position: DVec3, radius: f64, slack: f64) -> bool {
        self.present && self.position.distance(position) < self.radius + radius - slack
    }
}

/// A string that keeps a ball within `length` of a pivot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tether {
    /// Its number.
    pub ball: usize,
    /// Where the string is fixed.
    pub pivot: DVec3,
    /// From the pivot to the ball's centre.
    pub length: f64,
}
