//! What lies ahead of an atom, and what happens when its time comes.

use serde::{Deserialize, Serialize};

use super::surfaces::Surface;
use crate::{
    grid::{Face, Grid},
    model::Parts,
};

pub enum Event {
    /// It passes into the next cell; or if it has a list of neighbours, too far from its anchor.
    Crossing(Face),
    /// It hits this atom, or the edge of the well between them.
    Collision(usize),
    Bounce(Surface),
    /// What it was to hit has been turned aside, or has vanished.
    Miss,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Partner {
    /// With the count of its turns when the hit was predicted.
    Atom {
        id: u32,
        turns: u32,
    },
    Surface(Surface),
}

/// What lies ahead of an atom.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Forecast {
    pub hit_time: f64,
    pub partner: Partner,
    /// Set if the atom leaves its cell before the hit.
    pub exit: Option<Face>,
    pub has_trail: bool,
}

impl Forecast {
    #[inline(always)]
    pub fn event(&self, grid: &Grid, parts: &Parts) -> Event {
        match (self.exit, self.partner) {
            (Some(face), _) => Event::Crossing(face),
            (None, Partner::Atom { id, turns }) if grid.sites[id as usize].turns == turns => {
                Event::Collision(id as usize)
            }
            (None, Partner::Atom { .. }) => Event::Miss,
            (None, Partner::Surface(Surface::Obstacle(peg))) if !parts.obstacles[usize::from(peg)].present => {
                Event::Miss
            }
            (None, Partner::Surface(surface)) => Event::Bounce(surface),
        }
    }
}
