//! The entries of a log of events.

use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitKind {
    /// No event, but an atom as it is: at the start, and after anything but an event may have changed it.
    State,
    Collision,
    /// At the edge of a well.
    Capture,
    Release,
    Bounce,
    /// `other` is then a side of the box, or from 6 on a plate.
    Wall,
    /// `other` is then its number.
    Obstacle,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub time: f64,
    pub kind: HitKind,
    pub id: u32,
    pub other: Option<u32>,
    /// Of the first atom.
    pub position: DVec3,
    /// What the first atom gains and the other loses; or for a state, its momentum.
    pub impulse: DVec3,
}

impl Hit {
    pub fn is_of_pair(&self) -> bool {
        matches!(self.kind, HitKind::Collision | HitKind::Capture | HitKind::Release | HitKind::Bounce)
    }
}
