//! The few totals through which most actions work, so that the atoms themselves can stay where they are.

use glam::DVec3;

use super::{Atom, Model};

/// Factors on the velocities of the gas and of the balls, and on the energies of rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    pub gas: f64,
    pub balls: f64,
    pub spins: f64,
}

impl Scaling {
    pub const NONE: Self = Self { gas: 1.0, balls: 1.0, spins: 1.0 };

    pub fn and(self, then: Self) -> Self {
        Self { gas: self.gas * then.gas, balls: self.balls * then.balls, spins: self.spins * then.spins }
    }

    pub fn apply(self, model: &Model, atoms: &mut [Atom], spins: &mut [f64]) {
        spins.iter_mut().for_each(|spin| *spin *= self.spins);
        if self != Self::NONE {
            atoms
                .iter_mut()
                .for_each(|atom| atom.velocity *= if model.kind(atom).is_ball { self.balls } else { self.gas });
        }
    }
}

/// A thermostat's kick. All velocities, as seen from the centre of mass, and all rates of rotation grow by one fraction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heating {
    pub gain: f64,
    /// The velocity of the centre of mass, where that is fixed.
    pub drift: DVec3,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bulk {
    /// Kinetic energies.
    pub gas_energy: f64,
    pub ball_energy: f64,
    pub rotational_energy: f64,
    /// The sum of mass times position. It holds along walled axes only.
    pub moment: DVec3,
    pub top_speed: f64,
}

impl Bulk {
    pub fn of(model: &Model, atoms: &[Atom], spins: &[f64]) -> Self {
        let (mut bulk, mut top_squared) = (Self::default(), 0.0_f64);
        for atom in atoms {
            let (kind, squared) = (model.kind(atom), atom.velocity.length_squared());
            *(if kind.is_ball { &mut bulk.ball_energy } else { &mut bulk.gas_energy }) += 0.5 * kind.mass * squared;
            bulk.moment += kind.mass * atom.position;
            top_squared = top_squared.max(squared);
        }
        Self { top_speed: top_squared.sqrt(), rotational_energy: spins.iter().sum(), ..bulk }
    }

    pub fn kinetic_energy(&self) -> f64 {
        self.gas_energy + self.ball_energy
    }

    pub fn potential_energy(&self, model: &Model) -> f64 {
        -model.parts.gravity.dot(self.moment)
    }

    /// The totals after a scaling. The top speed is then a bound.
    pub fn scaled(&self, Scaling { gas, balls, spins }: Scaling) -> Self {
        let fastest = if self.ball_energy > 0.0 { gas.abs().max(balls.abs()) } else { gas.abs() };
        Self {
            gas_energy: self.gas_energy * gas * gas,
            ball_energy: self.ball_energy * balls * balls,
            rotational_energy: self.rotational_energy * spins,
            moment: self.moment,
            top_speed: self.top_speed * fastest,
        }
    }
}
