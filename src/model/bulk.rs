//! The few totals through which most actions work, so that the atoms themselves can stay where they are.

use glam::DVec3;

use super::{Atom, Model};

/// Factors on the velocities of the gas and of the balls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    pub gas: f64,
    pub balls: f64,
}

impl Scaling {
    pub const NONE: Self = Self { gas: 1.0, balls: 1.0 };

    pub fn and(self, then: Self) -> Self {
        Self { gas: self.gas * then.gas, balls: self.balls * then.balls }
    }

    pub fn apply(self, model: &Model, atoms: &mut [Atom]) {
        if self != Self::NONE {
            atoms
                .iter_mut()
                .for_each(|atom| atom.velocity *= if model.kind(atom).is_ball { self.balls } else { self.gas });
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bulk {
    /// Kinetic energies.
    pub gas_energy: f64,
    pub ball_energy: f64,
    /// The sum of mass times position. It holds along walled axes only.
    pub moment: DVec3,
    pub top_speed: f64,
}

impl Bulk {
    pub fn of(model: &Model, atoms: &[Atom]) -> Self {
        let (mut bulk, mut top_squared) = (Self::default(), 0.0_f64);
        for atom in atoms {
            let (kind, squared) = (model.kind(atom), atom.velocity.length_squared());
            *(if kind.is_ball { &mut bulk.ball_energy } else { &mut bulk.gas_energy }) += 0.5 * kind.mass * squared;
            bulk.moment += kind.mass * atom.position;
            top_squared = top_squared.max(squared);
        }
        Self { top_speed: top_squared.sqrt(), ..bulk }
    }

    pub fn kinetic_energy(&self) -> f64 {
        self.gas_energy + self.ball_energy
    }

    pub fn potential_energy(&self, model: &Model) -> f64 {
        -model.parts.gravity.dot(self.moment)
    }

    /// The totals after a scaling. The top speed is then a bound.
    pub fn scaled(&self, Scaling { gas, balls }: Scaling) -> Self {
        let fastest = if self.ball_energy > 0.0 { gas.abs().max(balls.abs()) } else { gas.abs() };
        Self {
            gas_energy: self.gas_energy * gas * gas,
            ball_energy: self.ball_energy * balls * balls,
            moment: self.moment,
            top_speed: self.top_speed * fastest,
        }
    }
}
