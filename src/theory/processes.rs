//! What a gas does when it is pressed, driven, let out or weighed down.

use std::f64::consts::PI;

use glam::DVec3;
use statrs::distribution::{DiscreteCDF, Poisson};

use super::{Estimate, Theory, bulk, equilibrium};
use crate::model::{Container, Kind, Model};

/// Steps in which the way from one box to another is integrated.
const STEPS: usize = 64;

/// The work of a slow change of the model's box to another size. `kt` gives the temperature from the work so far.
pub fn slow_work(model: &Model, size: DVec3, kt: impl Fn(f64) -> f64) -> Theory<Estimate> {
    let (step, mut model, first) = ((size - model.container.size) / STEPS as f64, model.clone(), model.container.size);
    (0..STEPS).try_fold(Estimate::default(), |Estimate { value, error }, k| {
        model.container.size = first + step * (k as f64 + 0.5);
        // Forces are proportional to kT.
        let gas = equilibrium(&model, 1.0)?;
        let per_kt = -gas.force.dot(step);
        let work = per_kt * kt(value + 0.5 * per_kt * kt(value));
        Ok(Estimate { value: value + work, error: error + work.abs() * (gas.pressure_error + 1e-4) })
    })
}

/// The gas behind the front that a wall drives into it, by the relations of Rankine and Hugoniot.
pub struct Shock {
    /// Over those ahead.
    pub density: f64,
    pub pressure: f64,
    /// Of the front.
    pub speed: f64,
}

pub fn shock(model: &Model, kt: f64, wall_speed: f64) -> Shock {
    let (dimensions, mass) = (model.container.dimensions, model.total(|kind| kind.mass) / model.atoms() as f64);
    let freedom = dimensions as f64 + model.rotational_freedom() as f64 / model.atoms() as f64;
    let z = |ratio: f64| bulk::compressibility(ratio * model.packing(), dimensions);
    // Mass and momentum give the front's speed and the pressure behind it, here over n kT ahead.
    let front = |ratio: f64| wall_speed * ratio / (ratio - 1.0);
    let pressure = |ratio: f64| z(1.0) + mass * wall_speed * front(ratio) / kt;
    // Energy gives the temperature behind it, and the ratio of densities is the one at which the gas has that pressure.
    let heated = |ratio: f64| 1.0 + (z(1.0) + pressure(ratio)) * (1.0 - 1.0 / ratio) / freedom;
    let (mut low, mut high) = (1.0, freedom + 1.0);
    for _ in 0..60 {
        let ratio = 0.5 * (low + high);
        *(if ratio * heated(ratio) * z(ratio) < pressure(ratio) { &mut low } else { &mut high }) = ratio;
    }
    Shock { density: low, pressure: pressure(low) / z(1.0), speed: front(low) }
}

/// The fastest that a wall may move for the gas to stay in equilibrium: a twentieth of the heaviest atoms' √(kT/m).
pub fn gentle_speed(model: &Model, kt: f64) -> f64 {
    0.05 * (kt / model.range(|kind| kind.mass).map_or(0.0, |range| range.1)).sqrt()
}

/// That is √(γkT/m) in an ideal gas. The atoms' own volume adds to it.
pub fn sound_speed(model: &Model, kt: f64) -> f64 {
    let (dimensions, atoms) = (model.container.dimensions, model.atoms() as f64);
    let freedom = dimensions as f64 + model.rotational_freedom() as f64 / atoms;
    let z = |ratio: f64| bulk::compressibility(ratio * model.packing(), dimensions);
    let stiffness = z(1.0) + (z(1.001) - z(0.999)) / 0.002 + 2.0 * z(1.0).powi(2) / freedom;
    (stiffness * kt * atoms / model.total(|kind| kind.mass)).sqrt()
}

/// The most probable, the mean and the root mean square speed of Maxwell's law.
pub fn marked_speeds(kt: f64, mass: f64, dimensions: usize) -> [f64; 3] {
    let squares =
        if dimensions == 3 { [2.0, 8.0 / std::f64::consts::PI, 3.0] } else { [1.0, std::f64::consts::FRAC_PI_2, 2.0] };
    squares.map(|square| (square * kt / mass).sqrt())
}

/// The rate at which each atom leaves a chamber of this length, through an opening that is this share of its side.
pub fn escape_rate(mass: f64, kt: f64, open: f64, length: f64) -> f64 {
    open * (kt / (2.0 * PI * mass)).sqrt() / length
}

/// The share of a box that lies in a region, of the room that the centre of such an atom has.
pub fn share_of_room(container: &Container, region: &Container, radius: f64) -> f64 {
    let margin = DVec3::select(container.periodic.into(), DVec3::ZERO, DVec3::splat(radius));
    let room = Container { origin: container.origin + margin, size: container.size - 2.0 * margin, ..*container };
    region.within(&room).volume() / room.volume()
}

/// The height of the centre of mass above the floor, with the second virial term, if gravity pulls along this axis.
pub fn barometric_height(model: &Model, axis: usize, kt: f64) -> Theory<Estimate> {
    let (height, gravity) = (model.container.size[axis], model.parts.gravity.length());
    let scale = |kind: &Kind| kt / (kind.mass * gravity);
    let thinnest = model.range(scale).map_or(height, |range| range.0.min(height));
    let densest = model.packing() * height / thinnest;
    if densest >= if model.kinds.len() == 1 { 0.02 } else { 0.002 } {
        return Err("the gas near the floor is too dense");
    }
    let mean = |kind: &Kind| {
        let room = height - 2.0 * kind.radius;
        let ideal = |scale: f64| scale - room / (room / scale).exp_m1();
        // The atoms' own volume lifts them a little, by the second virial coefficient times the mean density around them.
        let crowded = model.packing() * height / (2.0 * scale(kind) * (0.5 * room / scale(kind)).tanh());
        let lift =
            (model.container.dimensions as f64).exp2() * crowded * (ideal(scale(kind)) - ideal(0.5 * scale(kind)));
        kind.radius + ideal(scale(kind)) + lift
    };
    let value = model.total(|kind| kind.mass * mean(kind)) / model.total(|kind| kind.mass);
    Ok(Estimate::within(value, if model.kinds.len() == 1 { 0.2 } else { 2.0 } * densest + 0.3 / model.atoms() as f64))
}

/// Haff's law: the temperature after `time` over the first, in a gas with this [`cooling_time`](super::cooling_time).
pub fn haff(time: f64, cooling_time: f64) -> f64 {
    (1.0 + time / cooling_time).powi(-2)
}

/// Roughly what share of a reversed gas fails to retrace its steps, if that is small. On the way there an atom has
/// `collisions` and flies `flown` diameters, and each collision magnifies an error by more, the longer the flight before it.
pub fn astray(collisions: f64, flown: f64, rounding: f64) -> Theory {
    let Ok(branches) = Poisson::new(2.0 * collisions) else { return Ok(0.0) };
    let (room, growth) = ((0.1 / rounding).ln(), collisions * (1.5 + 1.5 * flown / collisions).ln());
    // An error also comes down through an atom's partners and theirs, and the longest such chain fails first
    // (van Zon, van Beijeren and Dellago 1998).
    let too_long = (1..200_u64).find(|&links| links as f64 * (flown / links as f64).ln_1p() > room);
    let chains = too_long.map_or(0.0, |links| collisions.exp() * branches.sf(links - 1));
    let share = 0.3 * (rounding * growth.exp()).sqrt() + chains;
    (growth < room && chains < 0.1)
        .then_some(share)
        .ok_or("over so many collisions chaos magnifies even rounding errors")
}
