//! The mean square displacement, from positions that are unwrapped across the seams, and the diffusion coefficient.
//!
//! The run is cut into stretches as long as the longest lag, each with its own origin. Errors come from the scatter
//! among groups of atoms, so even a single stretch has them.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Figure, Found, Run};
use crate::{
    Result, Scene, Simulation,
    measure::{Average, Column, Table},
    model::{LONGEST_STEP, Model, Reading, TRACK_GROUPS},
    run::{
        samples::Baseline,
        series::{Series, step_for},
    },
    theory,
    units::Quantity::*,
};

/// The lags in one stretch, and its usual length in the times that an atom remembers its velocity for.
const LAGS: usize = 32;
const MEMORIES: f64 = 16.0;
/// The slope is taken over the last three quarters of the lags, and the first must be as long as one such time.
const FEWEST_MEMORIES: f64 = 4.0;
/// No atom is expected to be faster than this many thermal speeds. If one is, that is noticed.
const TOP_SPEED: f64 = 8.0;

/// For each group of atoms, the sum of their squared displacements over so many stretches.
#[derive(Default, Serialize, Deserialize)]
struct Lag {
    sums: [f64; TRACK_GROUPS],
    stretches: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Wandering {
    /// The length of a stretch, and the longest time between looks in which no atom can go round the box unseen.
    stretch: f64,
    safe_tick: f64,
    memory: f64,
    lags: Series<Lag>,
    /// How many looks there have been since the first, and the time between them.
    looks: u64,
    tick: f64,
    /// The velocity of the centre of mass along the periodic axes, when this stretch began.
    flow: DVec3,
    is_lost: bool,
}

fn flow(model: &Model, now: &Reading) -> DVec3 {
    DVec3::select(model.container.periodic.into(), now.momentum / model.total(|kind| kind.mass), DVec3::ZERO)
}

impl Wandering {
    pub fn new(scene: &Scene, baseline: &Baseline) -> Self {
        let (model, first) = (&baseline.model, &baseline.first);
        let is_gas =
            |species: &usize| model.total(|kind| f64::from(kind.species == *species)) >= 0.01 * model.atoms() as f64;
        let memory =
            (0..model.species()).filter(is_gas).map(|species| baseline.memories[species]).filter(|own| own.is_normal());
        let memory = memory.reduce(f64::max).unwrap_or(scene.flight_time());
        let stretch = scene.measure.diffusion_time.unwrap_or(MEMORIES * memory);
        let thermal = (first.thermal_energy() / model.range(|kind| kind.mass).map_or(1.0, |range| range.0)).sqrt();
        let side = model.container.periodic_axes().map(|axis| model.container.size[axis]).fold(f64::INFINITY, f64::min);
        let safe = LONGEST_STEP * side / (TOP_SPEED * thermal.max(model.driving_speed()));
        let lags = Series { step: 0.0, items: vec![Lag::default()] };
        let safe_tick = step_for(stretch / LAGS as f64, safe.min(stretch), 1, usize::MAX);
        Self { stretch, safe_tick, memory, lags, looks: 0, tick: 0.0, flow: flow(model, first), is_lost: false }
    }

    pub fn plan(&mut self, span: f64) {
        self.lags.widen(step_for(self.stretch / LAGS as f64, span, LAGS / 2, usize::MAX));
        let tick = self.lags.step.min(self.safe_tick);
        (self.looks, self.tick) = (self.looks / ((tick / self.tick).round() as u64).max(1), tick);
    }

    pub fn is_sound(&self) -> bool {
        self.lags.is_sound()
            && [self.stretch, self.safe_tick].iter().all(|time| time.is_normal() && *time > 0.0)
            && self.looks < 1 << 50
    }

    /// When the next look is due, counted from `warm_up`.
    pub fn next(&self) -> f64 {
        if self.tick > 0.0 && !self.is_lost { (self.looks + 1) as f64 * self.tick } else { f64::INFINITY }
    }

    pub async fn look(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.looks += 1;
        let [per_lag, per_stretch] =
            [self.lags.step, self.stretch].map(|time| ((time / self.tick).round() as u64).max(1));
        let (now, ticks) = (simulation.read().await?, (self.looks - 1) % per_stretch + 1);
        let (flow, restart) = (flow(simulation.model(), &now), ticks == per_stretch);
        let spread = simulation.follow(0.5 * (self.flow + flow) * (ticks as f64 * self.tick), restart).await?;
        self.flow = if restart { flow } else { self.flow };
        self.is_lost |= spread.is_none();
        if let (Some(sums), true) = (spread, self.looks.is_multiple_of(per_lag)) {
            let (lags, place) = (&mut self.lags.items, (ticks / per_lag) as usize);
            lags.extend((place == lags.len()).then(Lag::default));
            if let Some(lag) = lags.get_mut(place) {
                lag.stretches += 1;
                lag.sums.iter_mut().zip(sums).for_each(|(sum, own)| *sum += own);
            }
        }
        Ok(())
    }
}

impl Run<'_> {
    pub(super) fn diffusion(&self, wandering: &Wandering) -> Found {
        if wandering.is_lost {
            return Err("the gas grew so much hotter that an atom may have gone round the box unseen");
        }
        let (model, lags, step) = (&self.samples.baseline.model, &wandering.lags.items, wandering.lags.step);
        let (atoms, dimensions) = (model.atoms(), model.container.dimensions as f64);
        let mean = |lag: usize, group: usize| lags[lag].sums[group] / lags[lag].stretches.max(1) as f64;
        let over_groups = |total: &dyn Fn(usize) -> f64, theory| {
            let group = |group: usize| [total(group), (atoms - group).div_ceil(TRACK_GROUPS) as f64];
            Average::of_ratio((0..TRACK_GROUPS.min(atoms)).map(group).collect(), theory)
        };
        let free = if model.container.has_walls() { Err("walls hold the atoms back") } else { Ok(()) };
        let coefficient = free.and(self.expected).and(self.samples.kt).and_then(|kt| theory::diffusion(model, kt));
        // The velocity fades exponentially, which is nearly true where Enskog's theory is.
        let spread = |time: f64| {
            let (coefficient, kt) = (coefficient?, self.samples.kt?);
            let fading = coefficient * model.kinds[0].mass / kt;
            Ok(2.0 * dimensions * coefficient * (time + fading * (-time / fading).exp_m1()))
        };
        let squares = (0..lags.len()).map(|lag| over_groups(&|group| mean(lag, group), spread(lag as f64 * step)));
        let columns = vec![
            Column::new("time", Time, (0..lags.len()).map(|lag| lag as f64 * step)),
            Column::of_averages("mean_square_displacement", Area, squares),
        ];

        let last = lags.len().saturating_sub(1);
        let is_long = last as f64 * step >= FEWEST_MEMORIES * wandering.memory;
        let measurable = free.and(if is_long {
            Ok(())
        } else {
            Err("the run or `diffusion_time` is shorter than 24 collisions an atom")
        });
        let slope = |group: usize| {
            (mean(last, group) - mean(last / 4, group)) / (2.0 * dimensions * (last - last / 4) as f64 * step)
        };
        let theory = measurable.and(coefficient);
        let found = measurable.ok().and_then(|()| over_groups(&slope, theory));
        Ok((
            vec![Figure::of_average("diffusion_coefficient", Diffusivity, found, theory)],
            Some(Table { name: "diffusion", columns }),
        ))
    }
}
