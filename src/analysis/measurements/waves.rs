//! The structure factor S(k): how strong the waves of density are that fit the periodic box.

use std::f64::consts::TAU;

use glam::{DVec3, IVec3};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};

use super::{Evidence, Found, figure, keeps_its_atoms_and_box, mean_diameter};
use crate::{
    Result, Scene, Simulation,
    analysis::{require, samples::blocks_of, series::Series},
    model::{Container, WAVES},
    statistics::{Average, Column, Table},
    theory::{self, Estimate, Theory, transport},
    units::Quantity::*,
};

/// The bins of k, and their width over one mean diameter.
const BINS: usize = 56;
const BIN_WIDTH: f64 = 0.36;
/// Random tries for the waves of one bin. They all but surely find each of a few.
const TRIES: usize = 600;
/// S(0) comes from a line in k² through the bins up to this one.
const LONG_BINS: usize = 5;
/// With fewer looks, the error comes from the number of waves, each of whose strengths is exponentially distributed.
const FEW_LOOKS: usize = 8;

/// For each bin: how many waves were taken, and the sums of their k² and their strengths.
#[derive(Default, Serialize, Deserialize)]
pub struct Waves(Vec<[f64; 3]>);

fn wave_vector(container: &Container, numbers: IVec3) -> DVec3 {
    DVec3::select(container.periodic.into(), TAU * numbers.as_dvec3() / container.size, DVec3::ZERO)
}

/// Some of the waves whose k lies in a range, all equally likely. Each is counted once, whichever way it runs.
fn pick(container: &Container, range: std::ops::Range<f64>, rng: &mut ChaCha8Rng) -> Vec<IVec3> {
    // A point of this wider shell is rounded to the nearest wave.
    let (margin, power) = (0.5 * wave_vector(container, IVec3::ONE).length(), container.dimensions as i32);
    let [inner, outer] = [(range.start - margin).max(0.0), range.end + margin].map(|radius| radius.powi(power));
    let mut found = Vec::new();
    for _ in 0..TRIES {
        let height = if power == 3 { rng.random_range(-1.0..1.0_f64) } else { 0.0 };
        let way = (glam::DVec2::from_angle(TAU * rng.random::<f64>()) * (1.0 - height * height).sqrt()).extend(height);
        let radius = rng.random_range(inner..outer).powf(1.0 / f64::from(power));
        let own = (way * radius * container.size / TAU).round().as_ivec3();
        let is_new = own != IVec3::ZERO && !found.contains(&own) && !found.contains(&-own);
        found.extend((is_new && range.contains(&wave_vector(container, own).length())).then_some(own));
        if found.len() == WAVES / BINS {
            break;
        }
    }
    found
}

pub fn is_possible(scene: &Scene) -> Theory<()> {
    require(!scene.model().container.has_walls(), "it takes a periodic box")?;
    require(scene.model().atoms() > 0, "there are no atoms").and(keeps_its_atoms_and_box(scene))
}

impl Waves {
    /// Each look takes other waves.
    pub async fn now(simulation: &Simulation) -> Result<Self> {
        let (model, mut rng) = (simulation.model(), ChaCha8Rng::seed_from_u64(simulation.time().to_bits()));
        let (container, width) = (&model.container, BIN_WIDTH / mean_diameter(model));
        let bins = Vec::from_iter(
            (0..BINS).map(|bin| pick(container, bin as f64 * width..(bin + 1) as f64 * width, &mut rng)),
        );
        let mut sums = simulation.waves(&bins.concat()).await?.into_iter();
        let of_bin = |own: &Vec<IVec3>| {
            let squares = own.iter().map(|&numbers| wave_vector(container, numbers).length_squared()).sum();
            let strength: f64 = sums.by_ref().take(own.len()).map(|sum| sum.length_squared()).sum();
            [own.len() as f64, squares, strength / model.atoms() as f64]
        };
        Ok(Self(bins.iter().map(of_bin).collect()))
    }
}

impl Evidence<'_> {
    pub(super) fn structure_factor(&self, series: &Series<Waves>) -> Found {
        is_possible(self.scene)?;
        let (model, all) = (self.now, self.counted(series));
        let (diameter, packing, dimensions) = (mean_diameter(model), model.packing(), model.container.dimensions);
        // The root of the mean k², the number of waves, and S.
        let of_bin = |bin: usize| {
            // Long waves keep what placing the atoms gave them.
            let fading =
                transport::wave_time(model, self.last.thermal_energy(), (bin as f64 + 0.5) * BIN_WIDTH / diameter);
            let wait = if self.scene.has_given_atoms() || self.stretch.span() == 0.0 { 0.0 } else { 3.0 * fading };
            let early = ((wait - self.stretch.first().time) / series.step).ceil() as usize;
            let looks = Vec::from_iter(all.iter().skip(early).filter_map(|own| own.0.get(bin)));
            let sum = |looks: &[&[f64; 3]], part: usize| looks.iter().map(|own| own[part]).sum::<f64>();
            let blocks = blocks_of(looks.len()).map(|block| [2, 0].map(|part| sum(&looks[block.clone()], part)));
            let (average, waves) = (Average::of_ratio(blocks.collect())?, sum(&looks, 0));
            let independent =
                waves / looks.len() as f64 * (1.0 + (looks.len() - 1) as f64 * (series.step / fading).min(1.0));
            let is_thin = looks.len() < FEW_LOOKS || self.stretch.span() < 20.0 * fading;
            let floor = if is_thin { average.value / independent.sqrt() } else { 0.0 };
            Some((bin, (sum(&looks, 1) / waves).sqrt(), waves, average.no_better_than(floor)))
        };
        let rows = Vec::from_iter((0..BINS).filter_map(of_bin));
        require(!rows.is_empty(), "the run ends before the gas can have forgotten its start")?;

        let is_simple = model.kinds.len() == 1 && packing <= theory::densest_fluid(dimensions);
        let fluid = self.equilibrium().and(require(
            is_simple && !model.features().contains(crate::model::Features::WELLS),
            "it takes a fluid of hard spheres of one size",
        ));
        let expected = |k: f64| {
            fluid.and(require(dimensions == 3, "there is none for disks"))?;
            Ok(Estimate::within(
                theory::structure_factor(packing, k * diameter),
                0.05 * packing + 0.6 * packing * packing,
            ))
        };
        let columns = vec![
            Column::new("k", Wavenumber, rows.iter().map(|row| row.1)),
            Column::of_averages("S", Number, rows.iter().map(|row| Some(row.3.beside(expected(row.1))))),
        ];

        let long = Vec::from_iter(rows.iter().filter(|row| row.0 < LONG_BINS));
        let moment = |power: i32| long.iter().map(|row| row.2 * row.1.powi(power)).sum::<f64>();
        let weight =
            |k: f64, waves: f64| waves * (moment(4) - moment(2) * k * k) / (moment(0) * moment(4) - moment(2).powi(2));
        let limit =
            require(long.len() > 1, "the box is too small, or the run too short, for its long waves").map(|()| {
                let terms = || long.iter().map(|row| (weight(row.1, row.2), row.3));
                let error = terms().map(|(weight, own)| (weight * own.error).powi(2)).sum::<f64>().sqrt();
                Average { value: terms().map(|(weight, own)| weight * own.value).sum(), error, ..long[0].3 }
            });
        let stiffness = |by: f64| (packing + by) * theory::compressibility(packing + by, dimensions) / (2e-4 * packing);
        let theory = Estimate::within(
            1.0 / (stiffness(1e-4 * packing) - stiffness(-1e-4 * packing)),
            0.04 * packing + 2.0 / model.atoms() as f64,
        );
        let found = figure("structure_factor_at_zero", Number, limit.ok(), limit.and(fluid).map(|()| theory));
        Ok((vec![found], Some(Table { name: "structure_factor", columns })))
    }
}
