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

/// Gives a pair a `push` along `r`: so much more of their speed apart times the length of r. Its virial is booked.
#[inline(always)]
fn pushed(r: DVec3, [a, b]: [DVec3; 2], [a_mass, b_mass]: [f64; 2], push: f64, tally: &mut Tally) -> [DVec3; 2] {
    tally.virial += a_mass * b_mass / (a_mass + b_mass) * push;
    let push = push / (r.length_squared() * (a_mass + b_mass));
    [a - r * (push * b_mass), b + r * (push * a_mass)]
}

/// The velocities after a hit along `r`, which is booked in the tally.
/// `exchange` is given the kinetic energy along the line of centres, and returns another if rotation takes part.
#[inline(always)]
pub fn bounce(
    r: DVec3,
    [a, b]: [DVec3; 2],
    masses @ [a_mass, b_mass]: [f64; 2],
    parts: &Parts,
    tally: &mut Tally,
    exchange: Option<impl FnOnce(f64) -> f64>,
) -> [DVec3; 2] {
    // Both are speeds times the length of r, which spares an elastic hit its square root.
    let approach = r.dot(a - b).max(0.0);
    let mut away = approach;
    let per_square = || 0.5 * a_mass * b_mass / ((a_mass + b_mass) * r.length_squared());
    if parts.restitution < 1.0 {
        let guarded;
        (away, guarded) = rebound(approach, parts.restitution, parts.rest_speed * r.length(), false);
        tally.guarded_collisions += u64::from(guarded);
        tally.ledger.dissipated += per_square() * (approach * approach - away * away);
    }
    if let Some(exchange) = exchange {
        away = (exchange(per_square() * away * away) / per_square()).sqrt();
    }
    let after = pushed(r, [a, b], masses, approach + away, tally);
    // Equal masses that meet along an axis swap that component. Rounding would leave a row of them chattering.
    let along = r.cmpne(DVec3::ZERO);
    if along.bitmask().is_power_of_two() && a_mass == b_mass && away == approach {
        return [DVec3::select(along, b, a), DVec3::select(along, a, b)];
    }
    after
}

/// A pair meets a step in its energy, on its way outwards (1) or inwards (−1).
/// Returns the velocities afterwards, and whether it has the energy to cross.
pub fn step(
    r: DVec3,
    [a, b]: [DVec3; 2],
    masses: [f64; 2],
    outward: f64,
    height: f64,
    tally: &mut Tally,
) -> ([DVec3; 2], bool) {
    let onward = outward * r.dot(b - a);
    let left = onward * onward - 2.0 * height * r.length_squared() * (1.0 / masses[0] + 1.0 / masses[1]);
    let crosses = height < 0.0 || (onward > 0.0 && left > 0.0);
    let then = if crosses { left.sqrt() } else { -onward.abs() };
    (pushed(r, [a, b], masses, outward * (then - onward), tally), crosses)
}

/// Borgnakke and Larsen's exchange: with a chance of a half, a molecule pools its rotational energy with the pair's
/// energy along the line of centres, and takes a share of that as it would in equilibrium. Returns what is left.
#[inline(always)]
pub fn share_with_rotor(energy: f64, spin: &mut f64, dimensions: usize, random: u32) -> f64 {
    let (pool, uniform) = (energy + *spin, (f64::from(random >> 1) + 0.5) / f64::from(1_u32 << 31));
    let (share, pools) = (if dimensions == 3 { uniform } else { uniform * uniform }, random & 1 == 1);
    *spin = std::hint::select_unpredictable(pools, share * pool, *spin);
    std::hint::select_unpredictable(pools, pool - *spin, energy)
}
