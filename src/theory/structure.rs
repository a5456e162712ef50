//! Where the atoms of a gas are, around each other and across the box.

use super::{Theory, free_path, transport::JUMP};
use crate::model::{Features, Model, SLABS};

/// Steps of g(r) in one diameter.
const STEPS: usize = 256;
/// The profiles are those of an ideal gas, which is off by about four times the packing.
const THIN: f64 = 0.025;

/// g(r) of equal spheres up to `range` diameters, as a function of the distance in diameters:
/// Percus and Yevick's, with the correction of Verlet and Weis.
pub fn pair_correlation(packing: f64, range: f64) -> impl Fn(f64) -> f64 {
    let eta = packing - packing * packing / 16.0;
    let diameter = (eta / packing).cbrt();
    let (a, b) = ((1.0 + 2.0 * eta) / (1.0 - eta).powi(2), -1.5 * eta / (1.0 - eta).powi(2));
    let step = 1.0 / STEPS as f64;
    let q = |k: usize| 0.5 * a * ((k as f64 * step).powi(2) - 1.0) + b * (k as f64 * step - 1.0);
    // Baxter's equation gives r h(r) from its values within one diameter before. They are held at the middles of steps.
    let mut rh: Vec<f64> = (0..STEPS).map(|k| -(k as f64 + 0.5) * step).collect();
    for k in STEPS..((range / diameter + 0.1) * STEPS as f64) as usize {
        let earlier: f64 = (1..STEPS).map(|back| rh[k - back] * q(back)).sum();
        rh.push(12.0 * eta * step * earlier / (1.0 - 6.0 * eta * step * q(0)));
    }
    let bump = 0.75 * eta * eta * (1.0 - 0.7117 * eta - 0.114 * eta * eta) / (1.0 - eta).powi(4);
    let decay = 24.0 * bump / (eta * (a + b));
    move |r: f64| {
        let place = (r / diameter * STEPS as f64 - 0.5).max(STEPS as f64);
        let Some(&[low, high]) = rh.get(place as usize..).and_then(<[f64]>::first_chunk).filter(|_| r >= 1.0) else {
            return if r < 1.0 { 0.0 } else { 1.0 };
        };
        let correction = bump / r * (-decay * (r - 1.0)).exp() * (decay * (r - 1.0)).cos();
        1.0 + (low + (high - low) * place.fract()) * diameter / r + correction
    }
}

/// S(k) of equal spheres after Percus and Yevick, with k in units of one over the diameter.
pub fn structure_factor(packing: f64, wavenumber: f64) -> f64 {
    let free = (1.0 - packing).powi(4);
    let (a, b) = ((1.0 + 2.0 * packing).powi(2) / free, -6.0 * packing * (1.0 + 0.5 * packing).powi(2) / free);
    let term = |r: f64| (a * (1.0 + 0.5 * packing * r.powi(3)) + b * r) * r * (wavenumber * r).sin() / wavenumber;
    let transform = (0..STEPS).map(|k| term((k as f64 + 0.5) / STEPS as f64)).sum::<f64>() / STEPS as f64;
    1.0 / (1.0 + 24.0 * packing * transform)
}

/// The steady state of a gas in each slab across an axis.
#[derive(Clone)]
pub struct Profiles {
    pub thermal_energy: [f64; SLABS],
    /// For each species, in atoms for each unit of volume.
    pub densities: Theory<Vec<[f64; SLABS]>>,
    /// How far off each may be, as a fraction.
    pub thermal_error: f64,
    pub density_error: f64,
}

/// What a gas settles to between still walls. Its kT is `kt`, unless the two walls across the axis are thermal.
pub fn profiles(model: &Model, axis: usize, kt: f64) -> Theory<Profiles> {
    let (container, parts) = (&model.container, &model.parts);
    if !model.has_only(Features::GRAVITY | (Features::CALM - Features::WELLS))
        || parts.gravity.length() != parts.gravity[axis].abs()
    {
        return Err("forces, losses, partitions or moving walls act on the gas");
    }
    let baths = || parts.baths();
    let (length, gravity) = (container.size[axis], parts.gravity[axis]);
    let middle = |slab: usize| (slab as f64 + 0.5) * length / SLABS as f64;
    let thermal_energy = match [2 * axis, 2 * axis + 1].map(|side| parts.walls[side].thermal_energy) {
        _ if baths().zip(baths().skip(1)).all(|(a, b)| a == b) => [baths().next().unwrap_or(kt); SLABS],
        [Some(low), Some(high)]
            if baths().count() == 2 && !model.rotates() && gravity == 0.0 && container.dimensions == 3 =>
        {
            // The conductivity goes as √T.
            let mean = 0.5 * (low + high);
            let jump = JUMP * free_path(model, mean);
            if (low - high).abs() > mean {
                return Err("one wall is over three times as hot as the other, which thins the gas there");
            }
            if length < 3.5 * jump {
                return Err("the thermal walls are too few free paths apart");
            }
            // At one pressure the free path is longer where the gas is hotter.
            let along = |slab: usize| (middle(slab) + jump * low / mean) / (length + 2.0 * jump);
            std::array::from_fn(|slab| (low.powf(1.5) + (high.powf(1.5) - low.powf(1.5)) * along(slab)).powf(2.0 / 3.0))
        }
        _ => return Err("heat flows between the walls"),
    };

    let (mut densities, width) = (vec![[0.0; SLABS]; model.species()], length / SLABS as f64);
    let mut packings = [0.0; SLABS];
    for kind in model.present() {
        let margin = if container.periodic[axis] { 0.0 } else { kind.radius };
        let weight = |slab: usize| {
            let (low, high) =
                ((middle(slab) - 0.5 * width).max(margin), (middle(slab) + 0.5 * width).min(length - margin));
            // Heights count from the floor, so that the exponential cannot overflow.
            let (pull, floor) =
                (kind.mass * gravity / thermal_energy[slab], if gravity > 0.0 { length - margin } else { margin });
            let room = if pull == 0.0 {
                high - low
            } else {
                ((pull * (high - floor)).exp() - (pull * (low - floor)).exp()) / pull
            };
            room.max(0.0) / thermal_energy[slab]
        };
        let total: f64 = (0..SLABS).map(weight).sum();
        for slab in 0..SLABS {
            let density = kind.count as f64 * weight(slab) / total * SLABS as f64 / container.volume();
            densities[kind.species][slab] += density;
            packings[slab] += density * crate::model::ball_volume(kind.radius, container.dimensions);
        }
    }
    let is_known = container.periodic[axis] || packings.iter().all(|&packing| packing < THIN);
    let densities = if is_known { Ok(densities) } else { Err("so dense a gas forms layers along the walls") };
    let thermal_error = 0.1 * (thermal_energy[0] / thermal_energy[SLABS - 1]).ln().abs();
    let crowded = if container.periodic[axis] { 0.0 } else { 4.0 * packings.into_iter().fold(0.0, f64::max) };
    Ok(Profiles { thermal_energy, densities, thermal_error, density_error: thermal_error + crowded })
}
