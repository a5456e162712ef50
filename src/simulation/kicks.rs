//! Smooth forces as kicks at a fixed interval, with exact flight between: drag, friction, tethers, pistons and the thermostat.
//!
//! Each kick stands for the force over the interval around it, which makes the motion accurate to second order.

use glam::DVec3;

use super::world::World;
use crate::{
    Error, Result,
    model::{Atom, Drive, Model},
};

/// The interval that the model's own time scales ask for. It is infinite if nothing needs kicks.
/// `energy` is the atoms' kinetic energy.
pub fn interval(model: &Model, energy: f64) -> f64 {
    let lightest = model.range(|kind| kind.mass).map_or(1.0, |range| range.0);
    let speed = (2.0 * energy / model.atoms().max(1) as f64 / lightest)
        .sqrt()
        .max(model.driving_speed())
        .max(1e3 * model.parts.rest_speed);
    let drags = model.kinds.iter().map(|kind| (0.004 / kind.drag).min(0.001 * speed / kind.friction));
    let tethers = model.parts.tethers.iter().map(|tether| 0.004 * tether.length / speed);
    let walls = model.container.sides().map(|side| match model.parts.walls[side].drive {
        Drive::Steady { .. } => f64::INFINITY,
        Drive::Oscillation { period, .. } => period / 64.0,
        // A piston bounces on the gas as on a spring, and the atoms that it meets damp it.
        Drive::Piston { mass, load } => {
            let length = model.container.size[side / 2];
            let pushing = load * model.container.cross_section(side / 2) + mass * model.parts.gravity[side / 2].abs();
            let force = pushing.max(energy / length).max(mass * (model.parts.walls[side].velocity).powi(2) / length);
            0.02 / (2.0 * force / (mass * length)).sqrt().max(3.0 * force / (mass * speed))
        }
    });
    drags.chain(tethers).chain(walls).fold(0.5 * crate::theory::thermostat_time(model), f64::min)
}

impl World {
    /// Applies the forces on the atoms for `time`, and holds each tether for the `interval` to the next kick.
    pub fn kick(&mut self, atoms: &mut [Atom], time: f64, interval: f64) -> Result<()> {
        let loss = |mass: f64, before: DVec3, after: DVec3| 0.5 * mass * (before - after).dot(before + after);
        for atom in atoms.iter_mut() {
            let (kind, before) = (self.model.kind(atom), atom.velocity);
            if kind.drag > 0.0 {
                atom.velocity *= (-kind.drag * time).exp();
            }
            if kind.friction > 0.0 {
                // It acts on the mean velocity of the coming flight, so that a ball held on a slope does not creep.
                let fall = 0.5 * interval * self.model.parts.gravity;
                let mean = atom.velocity + fall;
                atom.velocity = mean * (1.0 - kind.friction * time / mean.length()).max(0.0) - fall;
            }
            self.ledger.dissipated += loss(kind.mass, before, atom.velocity);
        }
        for tether in &self.model.parts.tethers {
            let Some(ball) = atoms.iter_mut().find(|atom| atom.kind == self.balls[tether.ball][0]) else { continue };
            if ball.position.distance(tether.pivot) > 1.02 * tether.length {
                return Err(Error::input(format!("ball {} is being pushed beyond the end of its tether", tether.ball)));
            }
            // The string pulls along itself, just enough for the ball to be at its end at the next kick.
            let along = (ball.position - tether.pivot).normalize_or_zero();
            let free =
                ball.position - tether.pivot + (ball.velocity + 0.5 * interval * self.model.parts.gravity) * interval;
            let sideways = free.length_squared() - free.dot(along).powi(2);
            let excess = free.dot(along) - (tether.length * tether.length - sideways).max(0.0).sqrt();
            let before = ball.velocity;
            ball.velocity -= along * excess.max(0.0) / interval;
            // A taut string does no work, so what a kick adds is drift. Only the jerk of a slack one takes energy.
            if before.dot(along)
                > interval * (before.length_squared() / tether.length + self.model.parts.gravity.length())
            {
                self.ledger.dissipated += loss(self.model.kind(ball).mass, before, ball.velocity);
            }
        }
        Ok(())
    }
}
