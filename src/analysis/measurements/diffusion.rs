//! The mean square displacement, from positions that are unwrapped across the seams, and the diffusion coefficient.
//!
//! The run is cut into stretches as long as the longest lag, each with its own origin. Errors come from the scatter
//! among groups of atoms, so even a single stretch has them.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Evidence, Found, figure};
use crate::{
    Result, Scene, Simulation,
    analysis::{
        require,
        samples::Baseline,
        series::{Series, step_for},
    },
    model::{LONGEST_STEP, Model, Reading, TRACK_GROUPS},
    statistics::{Average, Column, Table},
    theory::{Estimate, Theory, transport},
    units::Quantity::*,
};

/// The lags in one stretch.
const LAGS: usize = 32;
/// The slope is taken over the last three quarters of the lags. By the first of those an atom must have forgotten its
/// velocity, and have moved this far, in diameters squared.
const FEWEST_MEMORIES: f64 = 4.0;
const CAGE: f64 = 0.1;
/// The slope may fall short of D by this share, or by its error.
const SHORTFALL: f64 = 0.01;
/// No atom is expected to be faster than this many thermal speeds. If one is, that is noticed.
const TOP_SPEED: f64 = 8.0;

/// For each group of atoms, the sum of their squared displacements over so many stretches.
#[derive(Clone, Default, Serialize, Deserialize)]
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
    /// How long after the baseline the tracks begin, and whether they have yet to.
    #[serde(default)]
    delay: f64,
    #[serde(default)]
    is_waiting: bool,
    /// The lags as they were after 1, 2, 4 and so on stretches, so that a warm-up can be taken out of them.
    #[serde(default)]
    earlier: Vec<Vec<Lag>>,
}

pub fn flow(model: &Model, now: &Reading) -> DVec3 {
    DVec3::select(model.container.periodic.into(), now.momentum / model.total(|kind| kind.mass), DVec3::ZERO)
}

/// How long after the baseline atoms begin to be followed.
pub fn delay(scene: &Scene) -> f64 {
    scene.warm_up().map_or_else(|| scene.settling_time().min(f64::MAX), |_| 0.0)
}

/// The longest time in which no atom can go round the box unseen.
pub fn safe_time(Baseline { model, first, .. }: &Baseline) -> f64 {
    let thermal = model.thermal_speed(first.thermal_energy());
    let side = model.container.shortest(model.container.periodic_axes());
    LONGEST_STEP * side / (TOP_SPEED * thermal.max(model.driving_speed()))
}

impl Wandering {
    pub fn new(scene: &Scene, baseline: &Baseline) -> Self {
        let model = &baseline.model;
        let is_gas =
            |species: &usize| model.total(|kind| f64::from(kind.species == *species)) >= 0.01 * model.atoms() as f64;
        let memory =
            (0..model.species()).filter(is_gas).map(|species| baseline.memories[species]).filter(|own| own.is_normal());
        let memory = memory.reduce(f64::max).unwrap_or(scene.flight_time());
        let (stretch, delay, safe) = (scene.diffusion_lag(), delay(scene), safe_time(baseline));
        let lags = Series { step: 0.0, items: vec![Lag::default()] };
        let safe_tick = step_for(stretch / LAGS as f64, safe.min(stretch), 1, usize::MAX);
        Self {
            stretch,
            safe_tick,
            memory,
            lags,
            looks: 0,
            tick: 0.0,
            flow: DVec3::ZERO,
            is_lost: false,
            delay,
            is_waiting: true,
            earlier: Vec::new(),
        }
    }

    pub fn plan(&mut self, span: f64) {
        self.lags.widen(step_for(self.stretch / LAGS as f64, span - self.delay, LAGS / 2, usize::MAX));
        let tick = self.lags.step.min(self.safe_tick);
        (self.looks, self.tick) = (self.looks / ((tick / self.tick).round() as u64).max(1), tick);
    }

    pub fn is_sound(&self) -> bool {
        self.lags.is_sound()
            && [self.stretch, self.safe_tick].iter().all(|time| time.is_normal() && *time > 0.0)
            && self.looks < 1 << 50
            && self.delay >= 0.0
    }

    /// When the next look is due, counted from the baseline.
    pub fn next(&self) -> f64 {
        match (self.is_waiting, self.tick > 0.0 && !self.is_lost) {
            (true, _) => self.delay,
            (_, true) => self.delay + (self.looks + 1) as f64 * self.tick,
            _ => f64::INFINITY,
        }
    }

    pub async fn look(&mut self, simulation: &mut Simulation) -> Result<()> {
        if std::mem::take(&mut self.is_waiting) {
            let now = simulation.read().await?;
            self.flow = flow(simulation.model(), &now);
            return simulation.begin_tracks().await;
        }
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
        if restart && (self.looks / per_stretch).is_power_of_two() {
            self.earlier.push(self.lags.items.clone());
        }
        Ok(())
    }
}

impl Evidence<'_> {
    /// Enskog's coefficient, where that holds.
    pub(super) fn thin_diffusion(&self) -> Theory<Estimate> {
        let model = self.stretch.model();
        require(!model.container.has_walls(), "walls hold the atoms back")?;
        let value =
            self.hard_spheres().and(self.equilibrium()).and_then(|_| transport::diffusion(model, self.kt()?))?;
        Ok(Estimate::within(value, 0.002 + model.packing() + 2.0 / model.atoms() as f64))
    }

    /// The mean square displacement that goes with it.
    pub(super) fn thin_spread(&self, time: f64) -> Theory<Estimate> {
        // The velocity fades exponentially, which is nearly true where Enskog's theory is.
        let (coefficient, model) = (self.thin_diffusion()?, self.stretch.model());
        let fading = coefficient.value * model.kinds[0].mass / self.kt()?;
        let own =
            coefficient.times(2.0 * model.container.dimensions as f64 * (time + fading * (-time / fading).exp_m1()));
        Ok(Estimate { error: own.error + 0.01 * own.value, ..own })
    }

    pub(super) fn diffusion(&self, wandering: &Wandering, viscosity: Option<Estimate>) -> Found {
        require(!wandering.is_lost, "the gas grew so much hotter that an atom may have gone round the box unseen")?;
        require(!wandering.is_waiting, "the run ends before the gas can have forgotten its start")?;
        let (model, step) = (self.stretch.model(), wandering.lags.step);
        let stretches = (self.settled_after(wandering.delay) / wandering.stretch).ceil();
        let before = match stretches >= 1.0 {
            true => &wandering
                .earlier
                .get(stretches.log2().ceil() as usize)
                .ok_or("the gas settled too late to be followed for a whole lag")?[..],
            false => &[],
        };
        let (lags, none) = (&wandering.lags.items, Lag::default());
        let count = |lag: usize| lags[lag].stretches.saturating_sub(before.get(lag).unwrap_or(&none).stretches);
        let mean = |lag: usize, group: usize| {
            (lags[lag].sums[group] - before.get(lag).unwrap_or(&none).sums[group]) / count(lag).max(1) as f64
        };
        let last = (1..lags.len()).take_while(|&lag| count(lag) > 0).last().unwrap_or(0);
        let (atoms, dimensions, kt) = (model.atoms(), model.container.dimensions as f64, self.last.thermal_energy());
        let over_groups = |total: &dyn Fn(usize) -> f64| {
            let group = |group: usize| [total(group), (atoms - group).div_ceil(TRACK_GROUPS) as f64];
            Average::of_ratio((0..TRACK_GROUPS.min(atoms)).map(group).collect())
        };
        let free = require(!model.container.has_walls(), "walls hold the atoms back");
        let square = |lag: usize| {
            over_groups(&|group| mean(lag, group)).map(|own| own.beside(self.thin_spread(lag as f64 * step)))
        };
        let columns = vec![
            Column::new("time", Time, (0..=last).map(|lag| lag as f64 * step)),
            Column::of_averages("mean_square_displacement", Area, (0..=last).map(square)),
        ];

        let slope = |group: usize| {
            (mean(last, group) - mean(last / 4, group)) / (2.0 * dimensions * (last - last / 4) as f64 * step)
        };
        let diameter = 2.0 * crate::grid::ordinary_radius(model);
        let found = free.and_then(|()| {
            require(last as f64 * step >= FEWEST_MEMORIES * wandering.memory, "the run or `diffusion_time` is shorter than 24 collisions an atom")?;
            let is_loose = square(last / 4).is_some_and(|own| own.value > CAGE * diameter * diameter);
            require(is_loose, "the atoms have not yet left their neighbours; a longer run and `diffusion_time` may let them")?;
            let (found, short) = (over_groups(&slope).ok_or("there are no atoms")?, transport::diffusion_shortfall(model, kt, last as f64 * step));
            require(short <= found.error.max(SHORTFALL * found.value), "the slope is still rising, as the flow around each atom spreads; that takes a longer run or `diffusion_time`")?;
            Ok(Average { error: found.error.hypot(short), ..found })
        });
        let coefficient = found.and(self.thin_diffusion());
        let mut figures = vec![figure("diffusion_coefficient", Diffusivity, found.ok(), coefficient)];
        if let (Ok(own), Some(lost)) = (found, viscosity.and_then(|own| transport::diffusion_in_cube(model, kt, own))) {
            let endless = Average { value: own.value + lost.value, error: own.error.hypot(lost.error), ..own };
            figures.push(figure("bulk_diffusion_coefficient", Diffusivity, Some(endless), Err("")));
        }
        Ok((figures, Some(Table { name: "diffusion", columns })))
    }
}
