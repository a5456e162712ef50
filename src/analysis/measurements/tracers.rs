//! How atoms lose their places and their velocities, at lags from an eighth of a collision to the whole run.
//!
//! Time is counted in ticks, and the lags are 2ⁿ and 3 × 2ⁿ of them. Short lags count from an origin that is renewed often.
//! Each further tier of lags has an origin of its own, which lasts 16 times as long as the one below.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{
    Evidence, Found,
    diffusion::{delay, flow, safe_time},
    figure, mean_diameter,
};
use crate::{
    Result, Scene, Simulation,
    analysis::{Figure, require, samples::Baseline},
    model::{Atom, LONGEST_STEP, Model, packed},
    statistics::{Average, Column, Table},
    theory::{self, Estimate, Theory, transport},
    units::Quantity::{self, *},
};

/// The most atoms that are followed.
const TRACERS: usize = 16_384;
/// The ticks between an atom's collisions, and those for which the first tier keeps its origin.
const TICKS: f64 = 8.0;
const CYCLE: u64 = 256;
const TIER: u64 = 16;
/// From so many origins on, their scatter alone gives the error.
const ORIGINS: f64 = 6.0;

/// What is correlated: the scattering function, the square displacement and the velocity.
const SCATTERING: usize = 0;
const DISPLACEMENT: usize = 1;
const VELOCITY: usize = 2;

/// Sums over the origins.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Sums {
    origins: f64,
    means: f64,
    squares: f64,
    /// Of each mean, by the scatter among the atoms.
    variances: f64,
}

impl Sums {
    /// Takes in an origin, from the sums over its atoms of x, w, x², xw and w². Its mean is Σx/Σw.
    fn add(&mut self, [x, w, xx, xw, ww]: [f64; 5]) {
        let mean = x / w;
        if mean.is_finite() {
            (self.origins, self.means, self.squares) =
                (self.origins + 1.0, self.means + mean, self.squares + mean * mean);
            self.variances += (xx - 2.0 * mean * xw + mean * mean * ww).max(0.0) / (w * w);
        }
    }

    fn average(&self) -> Option<Average> {
        let (origins, mean) = (self.origins, self.means / self.origins);
        let among_origins = ((self.squares / origins - mean * mean) / (origins - 1.0).max(1.0)).max(0.0).sqrt();
        let among_atoms = if origins < ORIGINS { self.variances.sqrt() / origins } else { 0.0 };
        Some(Average::of_blocks(vec![mean])?.no_better_than(among_origins.max(among_atoms)))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Atoms(#[serde(with = "packed")] Vec<Atom>);

#[derive(Serialize, Deserialize)]
pub struct Tracers {
    /// The length of a tick; how long after the baseline they begin; and the longest that they may go unseen.
    tick: f64,
    delay: f64,
    safe: f64,
    wavenumber: f64,
    flow: DVec3,
    /// The last tick that was due, and the time of the last look, from the baseline.
    ticks: u64,
    seen: f64,
    is_lost: bool,
    /// As they were then, unwrapped across the seams; and at the origin of each tier.
    last: Atoms,
    origins: Vec<Atoms>,
    /// For each lag, and each species.
    lags: BTreeMap<u64, Vec<[Sums; 3]>>,
}

fn is_lag(ticks: u64) -> bool {
    ticks >> ticks.trailing_zeros() <= 3
}

impl Tracers {
    pub fn new(scene: &Scene, baseline: &Baseline) -> Self {
        let (model, first) = (&baseline.model, &baseline.first);
        Self {
            tick: scene.flight_time().min(theory::mean_free_time(model, first.thermal_energy())) / TICKS,
            delay: delay(scene),
            safe: safe_time(baseline).min(f64::MAX),
            wavenumber: std::f64::consts::TAU / scene.measure.wavelength.unwrap_or(mean_diameter(model)),
            flow: flow(model, first),
            ticks: 0,
            seen: 0.0,
            is_lost: false,
            last: Atoms(Vec::new()),
            origins: Vec::new(),
            lags: BTreeMap::new(),
        }
    }

    pub fn is_sound(&self) -> bool {
        [self.tick, self.safe].iter().all(|time| time.is_normal() && *time > 0.0)
            && (self.delay >= 0.0 && self.seen >= 0.0 && self.ticks < 1 << 50 && self.origins.len() < 12)
            && self.lags.keys().all(|&lag| lag > 0)
    }

    fn next_tick(&self) -> (u64, f64) {
        let ticks = (self.ticks + 1..).find(|ticks| is_lag((ticks - 1) % CYCLE + 1)).unwrap_or_default();
        (ticks, self.delay + ticks as f64 * self.tick)
    }

    /// When the next look is due, counted from the baseline.
    pub fn next(&self) -> f64 {
        match (self.is_lost, self.origins.is_empty()) {
            (true, _) => f64::INFINITY,
            (_, true) => self.delay,
            _ => self.next_tick().1.min(self.seen + self.safe),
        }
    }

    pub async fn look(&mut self, simulation: &Simulation) -> Result<()> {
        let (model, (ticks, due)) = (simulation.model(), self.next_tick());
        let (container, mut atoms) =
            (&model.container, simulation.every(model.atoms().div_ceil(TRACERS).max(1)).await?);
        self.seen = self.next();
        for (atom, last) in atoms.iter_mut().zip(&self.last.0) {
            let way = container.separation(container.wrap(last.position), atom.position);
            self.is_lost |= container.periodic_axes().any(|axis| way[axis].abs() > LONGEST_STEP * container.size[axis]);
            atom.position = last.position + way;
        }
        self.last = Atoms(atoms);
        if self.origins.is_empty() {
            self.origins.push(self.last.clone());
        } else if self.seen == due {
            self.ticks = ticks;
            let mut cycles = (1, CYCLE);
            for tier in 0..self.origins.len() {
                let lag = (ticks - 1) % cycles.1 + 1;
                if is_lag(lag) && lag.is_multiple_of(cycles.0) && (tier == 0 || lag > cycles.0) {
                    self.correlate(model, tier, lag);
                }
                if lag == cycles.1 {
                    let old = std::mem::replace(&mut self.origins[tier], self.last.clone());
                    self.origins.extend((ticks == cycles.1).then_some(old));
                }
                cycles = (cycles.1, TIER * cycles.1);
            }
        }
        Ok(())
    }

    fn correlate(&mut self, model: &Model, tier: usize, lag: u64) {
        let (mut totals, axes) = (vec![[[0.0; 5]; 3]; model.species()], model.container.axes());
        for (now, then) in self.last.0.iter().zip(&self.origins[tier].0) {
            let way = now.position - then.position - self.flow * (lag as f64 * self.tick);
            let wave =
                axes.clone().map(|axis| ((self.wavenumber * way[axis]) as f32).cos()).sum::<f32>() / axes.len() as f32;
            let [early, late] = [then, now].map(|own| own.velocity - self.flow);
            let terms = [[wave.into(), 1.0], [way.length_squared(), 1.0], [early.dot(late), early.length_squared()]];
            for (total, [x, w]) in totals[model.kind(now).species].iter_mut().zip(terms) {
                total.iter_mut().zip([x, w, x * x, x * w, w * w]).for_each(|(sum, term)| *sum += term);
            }
        }
        let sums = self.lags.entry(lag).or_insert_with(|| vec![Default::default(); totals.len()]);
        sums.iter_mut().flatten().zip(totals.into_iter().flatten()).for_each(|(sums, total)| sums.add(total));
    }

    /// The time and the value at each lag up to `longest` ticks.
    fn curve(&self, species: usize, what: usize, longest: u64) -> Vec<(f64, Option<Average>)> {
        let point = |(&lag, sums): (&u64, &Vec<[Sums; 3]>)| {
            (lag as f64 * self.tick, sums.get(species).and_then(|own| own[what].average()))
        };
        self.lags.range(..=longest).map(point).collect()
    }
}

/// When a correlation falls to 1/e. Between two lags it is taken to be a stretched exponential.
fn fading_time(curve: &[(f64, Option<Average>)]) -> Theory<Average> {
    let level = |own: &Average| (-own.value.clamp(1e-3, 1.0 - 1e-9).ln()).ln();
    let after = curve.iter().position(|own| own.1.is_some_and(|own| level(&own) > 0.0));
    let after = after.ok_or("the run ends before the correlation has fallen to 1/e")?;
    let &[(early, Some(high)), (late, Some(low))] = &curve[after.saturating_sub(1)..=after] else {
        return Err("the correlation is gone within the shortest lag");
    };
    let (share, per_level) =
        (level(&high) / (level(&high) - level(&low)), (late / early).ln() / (level(&low) - level(&high)));
    let value = early * (late / early).powf(share);
    Ok(Average {
        value,
        error: value * per_level * std::f64::consts::E * (high.error + share * (low.error - high.error)),
        ..high
    })
}

impl Evidence<'_> {
    /// Each species' curves of one correlation, and its time. Their names end in its number if there are several.
    fn correlations(
        &self,
        tracers: &Tracers,
        (what, longest): (usize, u64),
        (name, quantity): (&str, Quantity),
        theory: impl Fn(f64) -> Theory<Estimate>,
    ) -> Vec<(String, Column, Theory<Average>)> {
        let of_species = |species: usize| {
            let ending = if self.now.species() > 1 { format!("_{species}") } else { String::new() };
            let curve = tracers.curve(species, what, longest);
            let values = curve.iter().map(|&(time, own)| own.map(|own| own.beside(theory(time))));
            let column = Column::of_averages(format!("{name}{ending}"), quantity, values);
            (ending, column, fading_time(&curve))
        };
        (0..self.now.species()).map(of_species).collect()
    }

    /// Requires that the atoms were followed, and only after the warm-up. Returns the lags.
    fn lags(&self, tracers: &Tracers, longest: u64) -> Theory<Column> {
        require(!tracers.is_lost, "the gas grew so much hotter that an atom may have gone round the box unseen")?;
        require(!tracers.lags.is_empty(), "the run ends before the gas can have forgotten its start")?;
        require(self.settled_after(tracers.delay) <= 0.0, "the gas settled later than was foreseen; give a `warm_up`")?;
        Ok(Column::new("time", Time, tracers.curve(0, 0, longest).into_iter().map(|own| own.0)))
    }

    pub(super) fn self_scattering(&self, tracers: &Tracers) -> Found {
        let (mut figures, mut columns) = (Vec::new(), vec![self.lags(tracers, u64::MAX)?]);
        for (ending, column, time) in self.correlations(tracers, (SCATTERING, u64::MAX), ("Fs", Number), |_| Err("")) {
            figures.push(figure(&format!("relaxation_time{ending}"), Time, time.ok(), time.and(Err(""))));
            columns.push(column);
        }
        let named = ("mean_square_displacement", Area);
        let spreads = self.correlations(tracers, (DISPLACEMENT, u64::MAX), named, |time| self.thin_spread(time));
        columns.extend(spreads.into_iter().map(|own| own.1));
        Ok((figures, Some(Table { name: "self_scattering", columns })))
    }

    pub(super) fn velocity_correlation(&self, tracers: &Tracers) -> Found {
        let (mut figures, mut columns) = (Vec::<Figure>::new(), vec![self.lags(tracers, CYCLE)?]);
        // Enskog's first approximation, from which the true curve is up to 0.015 off.
        let memory = self
            .thin_diffusion()
            .and_then(|own| Ok(own.times(self.now.kinds[0].mass / self.kt()? / transport::CHAPMAN)));
        let theory = |time: f64| {
            memory.map(|own| Estimate { value: (-time / own.value).exp(), error: 0.01 + self.now.packing() })
        };
        for (ending, column, time) in self.correlations(tracers, (VELOCITY, CYCLE), ("correlation", Number), theory) {
            let expected = time.and(memory).map(|own| Estimate { error: own.error + 0.02 * own.value, ..own });
            figures.push(figure(&format!("velocity_memory{ending}"), Time, time.ok(), expected));
            columns.push(column);
        }
        Ok((figures, Some(Table { name: "velocity_correlation", columns })))
    }
}
