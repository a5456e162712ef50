//! Two-body physics in f64: when things meet, and what they do then.

use glam::DVec3;

use super::surfaces::Surface;
use crate::{
    flight::Flight,
    model::{Container, Parts, Tally},
};

/// How long until an atom in straight flight meets a still wall, and which.
#[inline]
pub fn next_wall(container: &Container, flight: &Flight, radius: f64) -> (f64, Surface) {
    let mut first = (f64::INFINITY, 0);
    for axis in (0..3).filter(|&axis| !container.periodic[axis]) {
        let speed = flight.velocity[axis];
        let up = speed > 0.0;
        let turn = container.origin[axis] + [radius, container.size[axis] - radius][usize::from(up)];
        let wait = (turn - flight.position[axis]) / speed;
        first = std::hint::select_unpredictable(
            (speed != 0.0) & (wait < first.0),
            (wait, 2 * axis as u8 + u8::from(up)),
            first,
        );
    }
    (first.0, Surface::Flat { surface: first.1, face: first.1 })
}

/// The speed at which two things part, and whether the guard against collapse had to raise it.
/// `pressed` says that gravity would bring them together again.
#[inline]
pub fn rebound(approach: f64, restitution: f64, rest_speed: f64, pressed: bool) -> (f64, bool) {
    let least = if pressed { rest_speed } else { approach.min(rest_speed) };
    ((restitution * approach).max(least), least > restitution * approach)
}

/// The velocities after a hit along `r`, which is booked in the tally.
#[inline(always)]
pub fn bounce(
    r: DVec3,
    [a, b]: [DVec3; 2],
    [a_mass, b_mass]: [f64; 2],
    parts: &Parts,
    tally: &mut Tally,
) -> [DVec3; 2] {
    // Both are speeds times the length of r, which spares an elastic hit its square root.
    let approach = r.dot(a - b).max(0.0);
    let mut away = approach;
    let reduced_mass = a_mass * b_mass / (a_mass + b_mass);
    if parts.restitution < 1.0 {
        let guarded;
        (away, guarded) = rebound(approach, parts.restitution, parts.rest_speed * r.length(), false);
        tally.guarded_collisions += u64::from(guarded);
        tally.ledger.dissipated += 0.5 * reduced_mass * (approach * approach - away * away) / r.length_squared();
    }
    tally.virial += reduced_mass * (approach + away);
    // Equal masses that meet along an axis swap that component. Rounding would leave a row of them chattering.
    let along = r.cmpne(DVec3::ZERO);
    if along.bitmask().is_power_of_two() && a_mass == b_mass && away == approach {
        return [DVec3::select(along, b, a), DVec3::select(along, a, b)];
    }
    let push = (approach + away) / (r.length_squared() * (a_mass + b_mass));
    [a - r * (push * b_mass), b + r * (push * a_mass)]
}
