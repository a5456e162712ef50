//! Two-body physics in f64: what two things do when they meet.

use glam::DVec3;

use crate::model::{Parts, Tally};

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
