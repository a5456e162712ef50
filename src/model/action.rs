//! Changes to a running system. A scene file gives them times, and a front end may apply them at any moment.

use glam::DVec3;

use super::{Container, Drive};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    MoveWall {
        side: usize,
        velocity: f64,
        drive: Drive,
    },
    /// Makes a wall thermal with this kT, or insulates it.
    HeatWall {
        side: usize,
        thermal_energy: Option<f64>,
    },
    WallRestitution {
        side: usize,
        restitution: f64,
    },
    /// Gives a partition an opening of this half size, or removes it.
    Open {
        plate: usize,
        half: Option<DVec3>,
    },
    MovePaddle {
        plate: usize,
        velocity: DVec3,
    },
    /// Adds atoms of a gas with Maxwell's speeds, in a region or anywhere in the box.
    Add {
        kind: usize,
        count: usize,
        thermal_energy: f64,
        region: Option<Container>,
    },
    /// Removes atoms at random, of one gas or of all.
    Remove {
        kind: Option<usize>,
        count: usize,
    },
    /// Scales the gas's velocities to this kT.
    Temperature {
        thermal_energy: f64,
    },
    /// Scales the gas's velocities so that it gains this energy.
    Heat {
        energy: f64,
    },
    Gravity(DVec3),
    /// Of hits between atoms.
    Restitution(f64),
    Reverse,
    /// Adds to one atom's velocity.
    Nudge {
        atom: usize,
        velocity: DVec3,
    },
    /// Splits a ball into equal fragments, which fly apart at this speed from their centre of mass.
    Burst {
        ball: usize,
        fragments: usize,
        speed: f64,
    },
}

impl Action {
    /// Whether it leaves each atom where it is, and changes all their velocities alike or not at all.
    pub(crate) fn is_bulk(&self) -> bool {
        match self {
            Self::MoveWall { .. }
            | Self::HeatWall { .. }
            | Self::WallRestitution { .. }
            | Self::Open { .. }
            | Self::MovePaddle { .. }
            | Self::Temperature { .. }
            | Self::Heat { .. }
            | Self::Gravity(_)
            | Self::Restitution(_)
            | Self::Reverse => true,
            Self::Add { .. } | Self::Remove { .. } | Self::Nudge { .. } | Self::Burst { .. } => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Timed {
    pub at: f64,
    /// The time after which it is repeated, again and again.
    pub every: Option<f64>,
    pub action: Action,
}

impl Timed {
    /// When it is applied for the `turn`-th time, counting from 0.
    pub fn time(&self, turn: u64) -> f64 {
        if turn == 0 { self.at } else { self.at + turn as f64 * self.every.unwrap_or(f64::INFINITY) }
    }

    /// The last time at which it is applied up to `until`, if any.
    pub fn last_time(&self, until: f64) -> Option<f64> {
        (self.at <= until).then(|| self.time(self.every.map_or(0, |every| ((until - self.at) / every) as u64)))
    }

    /// Every time at which it is applied up to `until`.
    pub fn times(&self, until: f64) -> impl Iterator<Item = f64> {
        (0..).map(|turn| self.time(turn)).take_while(move |&time| time <= until)
    }
}
