//! How quickly atoms, momentum and heat spread through a gas.

use std::f64::consts::PI;

use glam::IVec3;

use super::{Estimate, Theory, bulk, free_path, rates::Rates};
use crate::model::{Kind, Model};

/// The temperature jumps at a thermal wall as if that were this many free paths further off.
pub(super) const JUMP: f64 = 2.13;

/// Chapman's correction to the first approximation of a sphere's self-diffusion.
pub const CHAPMAN: f64 = 1.019;

/// Enskog's coefficient of self-diffusion, with that.
pub fn diffusion(model: &Model, kt: f64) -> Theory {
    let (&[Kind { mass, radius, count, .. }], 3) = (&model.kinds[..], model.container.dimensions) else {
        return Err("it takes one gas of spheres");
    };
    if model.packing() > 0.02 {
        return Err("Enskog's theory leaves out the flow around an atom, which adds up to a third in a dense gas");
    }
    let density = count as f64 / model.container.volume();
    Ok(CHAPMAN * 3.0 / (32.0 * density * radius * radius * bulk::contact_value(model.packing(), 3))
        * (kt / (PI * mass)).sqrt())
}

/// A run must be so many times as long as the lag at which a viscosity or a conductivity is read.
pub const FEWEST_LAGS: f64 = 200.0;

/// For one gas of spheres: √(mkT/π)/σ²g, and Z − 1.
fn enskog_scales(model: &Model, kt: f64) -> Theory<[f64; 2]> {
    let (&[Kind { mass, radius, .. }], 3) = (&model.kinds[..], model.container.dimensions) else {
        return Err("it takes one gas of spheres");
    };
    let contact = bulk::contact_value(model.packing(), 3);
    Ok([(mass * kt / PI).sqrt() / (4.0 * radius * radius * contact), 4.0 * model.packing() * contact])
}

/// The share by which Enskog's theory and the size of the box may put a coefficient off.
fn enskog_error(model: &Model) -> f64 {
    let (packing, atoms) = (model.packing(), model.atoms() as f64);
    0.003 + 0.1 * packing + 2.0 / atoms + 4.0 * packing * atoms.powf(-2.0 / 3.0)
}

/// Enskog's shear viscosity.
pub fn viscosity(model: &Model, kt: f64) -> Theory<Estimate> {
    let [scale, excess] = enskog_scales(model, kt)?;
    if model.packing() > 0.301 {
        return Err("Enskog's theory leaves out the slow relaxation of stress, which adds half near freezing");
    }
    Ok(Estimate::within(
        1.016 * 5.0 / 16.0 * scale * (1.0 + 0.8 * excess + 0.761 * excess * excess),
        enskog_error(model),
    ))
}

/// Enskog's conductivity, over Boltzmann's constant.
pub fn conductivity(model: &Model, kt: f64) -> Theory<Estimate> {
    let [scale, excess] = enskog_scales(model, kt)?;
    if model.packing() > bulk::densest_fluid(3) {
        return Err("the atoms are packed too densely to be a fluid");
    }
    let value = 1.025 * 75.0 / 64.0 * scale / model.kinds[0].mass * (1.0 + 1.2 * excess + 0.755 * excess * excess);
    Ok(Estimate::within(value, enskog_error(model)))
}

/// By how much a periodic cube lowers the coefficient of self-diffusion, after Yeh and Hummer (2004).
pub fn diffusion_in_cube(model: &Model, kt: f64, viscosity: Estimate) -> Option<Estimate> {
    let (container, side) = (&model.container, model.container.size.x);
    let is_cube = container.periodic == [true; 3] && container.size.abs_diff_eq(glam::DVec3::splat(side), 1e-9 * side);
    // The next term is smaller by about the square of an atom's size, or of its free path, over the box's.
    let reach = free_path(model, kt) + 2.0 * Rates::new(model, kt).mean(|atom| atom.radius);
    let error = viscosity.error / viscosity.value + 5.0 * (reach / side).powi(2);
    (is_cube && error < 0.5).then(|| Estimate::within(2.837_297 * kt / (6.0 * PI * viscosity.value * side), error))
}

/// Roughly the time in which a wave of density with this wavenumber dies away.
pub fn wave_time(model: &Model, kt: f64, wavenumber: f64) -> f64 {
    1.0 / (heat_diffusivity(model, &Rates::new(model, kt)) * wavenumber * wavenumber)
}

/// The coefficient of diffusion of one ball among atoms whose free path is far longer than it is wide.
pub fn tracer_diffusion(ball: &Kind, gas: &Kind, volume: f64, kt: f64) -> f64 {
    let (contact, reduced_mass) = (ball.radius + gas.radius, ball.mass * gas.mass / (ball.mass + gas.mass));
    let first = 3.0 / 8.0 * volume / (gas.count as f64 * contact * contact) * (kt / (2.0 * PI * reduced_mass)).sqrt();
    // Chapman and Cowling's second approximation, and a last factor that makes it exact for a very light ball.
    let ratio = ball.mass / gas.mass;
    let correction = 1.0 / (13.0 + 16.0 * ratio + 30.0 * ratio * ratio);
    first / (1.0 - correction) * (1.0 + 8.0 * correction * correction)
}

/// How many times collisions raise the viscosity, after Enskog for spheres and Gass for disks.
fn thickening(model: &Model, rates: &Rates) -> f64 {
    let excess = rates.excess;
    match model.container.dimensions {
        3 => 1.27 * (1.0 + 0.8 * excess + 0.761 * excess * excess),
        _ => 1.02 * (1.0 + excess + 0.873 * excess * excess),
    }
}

/// Roughly the viscosity, over nkT.
pub fn viscous_time(model: &Model, kt: f64) -> f64 {
    let rates = Rates::new(model, kt);
    thickening(model, &rates) * rates.mean(|atom| rates.renewal(atom))
}

pub(super) fn heat_diffusivity(model: &Model, rates: &Rates) -> f64 {
    1.6 * thickening(model, rates) * rates.mean(|atom| rates.kt / atom.mass / rates.hits(atom, |_| 1.0))
}

/// Roughly the coefficient of self-diffusion, at any density.
fn rough_diffusion(model: &Model, kt: f64) -> f64 {
    let rates = Rates::new(model, kt);
    0.5 * model.container.dimensions as f64
        * rates.mean(|atom| kt / atom.mass / rates.hits(atom, |other| 2.0 * other.mass / (atom.mass + other.mass)))
}

/// By how much the slope of the mean square displacement, over the last three quarters of `lag`, falls short of D.
/// An atom sets the gas around it flowing, and that carries it on until the flow has spread across the periodic box.
pub fn diffusion_shortfall(model: &Model, kt: f64, lag: f64) -> f64 {
    let (container, mass) = (&model.container, model.total(|kind| kind.mass));
    let spreading = viscous_time(model, kt) * kt * model.atoms() as f64 / mass + rough_diffusion(model, kt);
    // Shorter waves than these have died out. In a box too large for that, what is counted is already too much.
    let most =
        (container.size * (30.0 / (spreading * lag)).sqrt() / (2.0 * PI)).ceil().as_ivec3().min(IVec3::splat(24));
    let waves = (-most.x..=most.x)
        .flat_map(|x| (-most.y..=most.y).flat_map(move |y| (-most.z..=most.z).map(move |z| [x, y, z])));
    let of_wave = |wave: [i32; 3]| {
        let rate = spreading
            * container
                .axes()
                .map(|axis| (2.0 * PI * f64::from(wave[axis]) / container.size[axis]).powi(2))
                .sum::<f64>();
        ((-0.25 * rate * lag).exp() - (-rate * lag).exp()) / (0.75 * rate * rate * lag)
    };
    (1.0 - 1.0 / container.dimensions as f64) * kt / mass
        * waves.filter(|wave| *wave != [0; 3]).map(of_wave).sum::<f64>()
}

/// A lag by whose first quarter the atoms have forgotten their velocities, left their neighbours and lost their flow.
pub fn diffusion_lag(model: &Model, kt: f64, memory: f64) -> f64 {
    let (rough, diameter) = (rough_diffusion(model, kt), 2.0 * Rates::new(model, kt).mean(|atom| atom.radius));
    let shortest = (16.0 * memory).max(4.0 * diameter * diameter / (model.container.dimensions as f64 * rough));
    let mut lags = (0..40).map(|k| shortest * 1.5_f64.powi(k));
    lags.find(|&lag| model.container.has_walls() || diffusion_shortfall(model, kt, lag) < 0.005 * rough)
        .unwrap_or(shortest)
}

/// The heat that one gas of spheres carries in unit time between two thermal walls across this axis.
pub fn heat_flow(model: &Model, axis: usize, [low, high]: [f64; 2]) -> Theory<Estimate> {
    let (kt, packing) = (0.5 * (low + high), model.packing());
    // The conductivity is this, times k √(kT).
    let (conductivity, radius) = (conductivity(model, 1.0)?.value, model.kinds[0].radius);
    let (length, path, step) =
        (model.container.size[axis] - 2.0 * radius, free_path(model, kt), (low - high).abs() / kt);
    if packing >= 0.1 || length <= 8.0 * path {
        return Err("the gas is too dense, or the walls are too few free paths apart");
    }
    if step > 1.0 {
        return Err("one wall is over three times as hot as the other, which thins the gas there");
    }
    let value = model.container.cross_section(axis) * conductivity * 2.0 / 3.0 * (low.powf(1.5) - high.powf(1.5)).abs()
        / (length + 2.0 * JUMP * path);
    let sides =
        model.container.walled_axes().filter(|&own| own != axis).map(|own| 2.0 * radius / model.container.size[own]);
    Ok(Estimate::within(value, 0.01 + 0.3 * packing + sides.sum::<f64>() + path / length * (0.2 + 0.5 * step * step)))
}
