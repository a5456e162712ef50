//! Closed forms for a few balls.

use std::f64::consts::PI;

/// The angle by which an elastic hit turns a ball, as seen from the target before it.
/// `miss` is the distance of its aim from the centre, over that at contact, and `ratio` its mass over the target's.
pub fn deflection(miss: f64, ratio: f64) -> f64 {
    let turn = PI - 2.0 * miss.min(1.0).asin();
    turn.sin().atan2(turn.cos() + ratio)
}

/// That of small swings, over the arithmetic-geometric mean of 1 and cos(swing / 2).
pub fn pendulum_period(length: f64, gravity: f64, swing: f64) -> f64 {
    let mean = (0..8).fold((1.0, (0.5 * swing).cos()), |(a, b): (f64, f64), _| (0.5 * (a + b), (a * b).sqrt())).0;
    2.0 * PI * (length / gravity).sqrt() / mean
}

/// The time of a fall from rest.
pub fn fall_time(height: f64, gravity: f64, drag: f64) -> f64 {
    let free = (2.0 * height / gravity).sqrt();
    // Newton's method on height = (g / drag) (t − (1 − exp(−drag t)) / drag).
    let speed = |time: f64| -gravity / drag * (-drag * time).exp_m1();
    let step = |time: f64, _| time - ((gravity * time - speed(time)) / drag - height) / speed(time);
    if drag > 0.0 { (0..30).fold(free, step) } else { free }
}

/// When a dropped ball first leaves the floor slower than `speed`. Hop k lasts 2 e^k falls.
pub fn time_to_rest(height: f64, gravity: f64, e: f64, speed: f64) -> f64 {
    let fall = fall_time(height, gravity, 0.0);
    let hops = ((speed / (gravity * fall)).ln() / e.ln()).floor().max(0.0);
    fall * (1.0 + 2.0 * e * (1.0 - e.powf(hops)) / (1.0 - e))
}

/// The share of its speed that a ball gives to one at rest, head on.
pub fn passed_on(mass: f64, other_mass: f64, restitution: f64) -> f64 {
    (1.0 + restitution) * mass / (mass + other_mass)
}

/// All the hits of a ball that another drives against a wall, for this ratio of their masses.
pub fn galperin_count(ratio: f64) -> f64 {
    (PI / ratio.sqrt().atan() - 1e-9).ceil() - 1.0
}
