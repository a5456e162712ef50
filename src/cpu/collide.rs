//! Two-body physics in f64: when things meet, and what they do then.

use glam::DVec3;

use crate::{grid::Site, model::Container};

/// How long until two spheres touch, given their separation and relative velocity; infinite if they never do.
///
/// `noise` is the rounding error of that velocity. An approach within it cannot be undone by a bounce,
/// which would then repeat for ever.
#[inline]
pub fn wait_for_pair(r: DVec3, v: DVec3, contact: f64, noise: f64) -> f64 {
    let approach = r.dot(v);
    let gap = r.length_squared() - contact * contact;
    let discriminant = approach * approach - v.length_squared() * gap;
    // One test in place of two: each alone is a coin toss for the branch predictor, but both rarely pass.
    if (-approach - noise * contact).min(discriminant) > 0.0 {
        (gap / (discriminant.sqrt() - approach)).max(0.0)
    } else {
        f64::INFINITY
    }
}

/// The time at which an atom next meets a wall, and that wall's side.
#[inline]
pub fn next_wall(container: &Container, site: &Site, radius: f64) -> (f64, usize) {
    let mut first = (f64::INFINITY, 0);
    for axis in container.walled_axes() {
        let speed = site.velocity[axis];
        let up = speed > 0.0;
        let turn = std::hint::select_unpredictable(up, container.size[axis] - radius, radius);
        let wait = (turn - site.position[axis]) / speed;
        first = std::hint::select_unpredictable(
            (speed != 0.0) & (wait < first.0),
            (wait, 2 * axis + usize::from(up)),
            first,
        );
    }
    (site.since + first.0, first.1)
}

/// The velocities after an elastic hit along `r`, and the impulse times the length of `r`.
#[inline]
pub fn bounce(r: DVec3, [a, b]: [DVec3; 2], [a_mass, b_mass]: [f64; 2]) -> ([DVec3; 2], f64) {
    let approach = r.dot(b - a).min(0.0);
    let push = 2.0 * approach / (r.length_squared() * (a_mass + b_mass));
    let mut after = [a + r * (push * b_mass), b - r * (push * a_mass)];
    // Equal masses that meet along an axis swap that component. Rounding would leave a row of them chattering.
    let along = r.cmpne(DVec3::ZERO);
    if along.bitmask().is_power_of_two() && a_mass == b_mass {
        after = [DVec3::select(along, b, a), DVec3::select(along, a, b)];
    }
    (after, -2.0 * approach * a_mass * b_mass / (a_mass + b_mass))
}
