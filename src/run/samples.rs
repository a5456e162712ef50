//! The readings that a run takes from `warm_up` on, the averages over them, and whether the theory of equilibrium applies.

use serde::{Deserialize, Serialize};

use super::series::{Series, step_for};
use crate::{
    Result, Scene, Simulation,
    measure::{Average, Interval, SpeedHistogram},
    model::{Model, Reading},
    theory::{self, Theory},
};

/// The blocks of time whose scatter gives the error bars.
const BLOCKS: usize = 32;
const MOST_SAMPLES: usize = 8192;
/// The fewest, where the gas changes and its averages need them.
const CHANGING_SAMPLES: usize = 128;
/// A gas this large is sampled half as often in a short run, where each look would count.
const LARGE: usize = 100_000;

/// A reading, and the kT by which its speeds are binned.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sample {
    pub reading: Reading,
    pub bins: f64,
}

/// The gas as it is at `warm_up`, which decides how it is sampled and what theory it is held against.
#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    pub model: Model,
    pub first: Reading,
    /// For each species, the time after which its speeds are independent of what they were.
    pub memories: Vec<f64>,
}

impl Baseline {
    pub async fn new(scene: &Scene, simulation: &mut Simulation) -> Result<Self> {
        let (first, model) = (simulation.read().await?, simulation.model().clone());
        let memory = |species| theory::speed_memory(&model, species, first.thermal_energy());
        let mut memories: Vec<_> = (0..model.species()).map(memory).collect();
        // Atoms that never meet have no such time, and are sampled by their flights.
        if !memories.iter().any(|memory| memory.is_normal()) {
            memories.push(6.0 * scene.flight_time());
        }
        Ok(Self { model, first, memories })
    }

    /// The kT that theory starts from, if the gas stays in equilibrium up to `time`.
    pub fn kt(&self, scene: &Scene, time: f64) -> Theory {
        equilibrium_energy(scene, &self.model, &self.first, time)
    }

    /// The time between samples, if there are to be at most so many.
    pub fn step(&self, scene: &Scene, most: Option<usize>) -> f64 {
        let is_steady = self.model.is_plain() && scene.actions().is_empty() && scene.figures.is_empty();
        let few = if self.model.atoms() >= LARGE { BLOCKS / 2 } else { BLOCKS };
        let fewest = if is_steady || most.is_some() { few } else { CHANGING_SAMPLES };
        let shortest = self.memories.iter().copied().filter(|memory| memory.is_normal()).fold(f64::INFINITY, f64::min);
        step_for(shortest, scene.until() - self.first.time, fewest, most.unwrap_or(MOST_SAMPLES))
    }

    /// Takes a sample. Its bins follow a gas that is heated or cooled, in a way that depends on no earlier sample.
    pub async fn sample(&self, scene: &Scene, simulation: &mut Simulation) -> Result<Sample> {
        let usual = self.kt(scene, self.first.time).unwrap_or(self.first.thermal_energy());
        let usual = if usual.is_normal() { usual } else { 1.0 };
        let reading = simulation.read().await?;
        let own = usual * (reading.thermal_energy() / usual).log2().round().exp2();
        let bins = if self.kt(scene, reading.time).is_err() && own.is_normal() { own } else { usual };
        if bins == simulation.histogram_energy() {
            return Ok(Sample { reading, bins });
        }
        simulation.set_histogram_energy(bins);
        Ok(Sample { reading: simulation.read().await?, bins })
    }
}

/// The samples of a finished run, from `warm_up` to `until`.
pub(super) struct Samples<'a> {
    pub all: Vec<&'a Sample>,
    pub baseline: &'a Baseline,
    pub kt: Theory,
}

impl<'a> Samples<'a> {
    pub fn new(scene: &Scene, baseline: &'a Baseline, series: &'a Series<Sample>, last: &'a Sample) -> Self {
        // A sample just before the end would leave a sliver of time.
        let is_early = |sample: &&Sample| sample.reading.time < last.reading.time - 0.5 * series.step;
        Self {
            all: series.items.iter().filter(is_early).chain([last]).collect(),
            baseline,
            kt: baseline.kt(scene, last.reading.time),
        }
    }

    pub fn first(&self) -> &Reading {
        &self.all[0].reading
    }

    pub fn last(&self) -> &Reading {
        &self.all[self.all.len() - 1].reading
    }

    /// The samples of each block of time. Neighbouring blocks share one.
    pub fn blocks(&self) -> impl Iterator<Item = &[&'a Sample]> {
        blocks_of(self.all.len() - 1).map(|block| &self.all[block.start..=block.end])
    }

    /// The mean in each block of a quantity between two samples, with the block's length.
    pub fn means(&self, quantity: impl Fn(&Sample, &Sample) -> f64) -> Vec<[f64; 2]> {
        let time = |from: &Sample, to: &Sample| to.reading.time - from.reading.time;
        let mean = |block: &[&Sample]| {
            let length = time(block[0], block[block.len() - 1]);
            [
                block.windows(2).map(|pair| quantity(pair[0], pair[1]) * time(pair[0], pair[1])).sum::<f64>() / length,
                length,
            ]
        };
        self.blocks().map(mean).collect()
    }

    pub fn average(&self, quantity: impl Fn(&Interval) -> f64, theory: Theory) -> Option<Average> {
        Average::of_weighted(self.means(|from, to| quantity(&Interval::between(&from.reading, &to.reading))), theory)
    }

    /// The average of a quantity that is proportional to the pressure.
    ///
    /// A wall hit that comes early in one block is missing from the next, which widens the blocks' scatter and yet
    /// cancels in their mean. So the error is that of blocks which also count the momentum on its way to the walls,
    /// plus the noise of that momentum at the two ends of the run.
    pub fn pressure_like(&self, quantity: impl Fn(&Interval) -> f64, theory: Theory) -> Option<Average> {
        let plain = self.average(&quantity, theory)?;
        let (model, last) = (&self.baseline.model, self.last());
        let (span, area) = (last.time - self.first().time, model.container.wall_area());
        if self.kt.is_err() || area == 0.0 || span < crossing_time(model, last) {
            return Some(plain);
        }
        let pressure = self.average(|interval| interval.pressure, theory)?.value;
        let smooth = self.means(|from, to| {
            let (from, to) = (&from.reading, &to.reading);
            let interval = Interval::between(from, to);
            let extra = (to.outflow - from.outflow) / (area * (to.time - from.time));
            let compressibility =
                (interval.pressure + extra) * interval.volume / (to.atoms as f64 * interval.thermal_energy);
            quantity(&Interval { pressure: interval.pressure + extra, compressibility, ..interval })
        });
        let mean_square =
            self.all.iter().map(|sample| sample.reading.outflow.powi(2)).sum::<f64>() / self.all.len() as f64;
        let at_ends = (2.0 * mean_square).sqrt() / (area * span) * plain.value / pressure;
        let smooth = Average::of_weighted(smooth, theory)?;
        let error = smooth.error.hypot(at_ends);
        Some(if error < plain.error { Average { error, blocks: smooth.blocks, ..plain } } else { plain })
    }

    /// For each species, the speeds at moments that are far enough apart to be independent, back from the last.
    pub fn speeds(&self, scene: &Scene, kt: f64) -> Vec<SpeedHistogram> {
        let histogram = |species: usize| {
            let mut histogram =
                SpeedHistogram::new(&self.baseline.model, species, scene.species_name(species), kt, Some(kt));
            let mut next = f64::INFINITY;
            for sample in self.all[usize::from(self.all.len() > 1)..].iter().rev() {
                if let (true, Some(moment)) = (sample.reading.time <= next, sample.reading.speeds.get(species)) {
                    histogram.add(moment);
                    next = sample.reading.time - 0.999 * self.baseline.memories[species];
                }
            }
            histogram
        };
        (0..self.baseline.model.species()).map(histogram).collect()
    }
}

/// Deals so many things into blocks of nearly one size.
pub(super) fn blocks_of(count: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let blocks = BLOCKS.min(count);
    (0..blocks).map(move |block| block * count / blocks..(block + 1) * count / blocks)
}

/// How long a typical atom would take to fly across the box.
fn crossing_time(model: &Model, now: &Reading) -> f64 {
    model.container.size.max_element() * (model.total(|kind| kind.mass) / (2.0 * now.kinetic_energy)).sqrt()
}

/// The kT at which a gas stays in equilibrium from one reading up to time `until`, or the reason why it does not.
/// `model` is the simulation's at that reading.
pub fn equilibrium_energy(scene: &Scene, model: &Model, now: &Reading, until: f64) -> Theory {
    let mut insulated = model.clone();
    insulated.parts.walls.iter_mut().for_each(|wall| wall.thermal_energy = None);
    let baths: Vec<_> = model.parts.walls.iter().filter_map(|wall| wall.thermal_energy).collect();
    let kt = baths.first().copied().unwrap_or(now.thermal_energy());
    let drift: f64 = model.container.periodic_axes().map(|axis| now.momentum[axis].powi(2)).sum();
    let confined = scene.regions().any(|region| region.is_some()).then_some(0.0);
    let last_change =
        scene.actions().iter().filter_map(|timed| timed.last_time(until)).chain(confined).reduce(f64::max);
    if !insulated.is_plain() {
        Err("forces, losses, partitions or moving walls act on the gas")
    } else if last_change.is_some_and(|time| now.time < time + 10.0 * crossing_time(model, now)) {
        Err("the gas is changed while it is measured, or too shortly before")
    } else if now.kinetic_energy == 0.0 {
        Err("the atoms are at rest")
    } else if baths.iter().any(|&bath| bath != kt)
        || (now.thermal_energy() / kt - 1.0).abs() > 4.0 * (2.0 / model.freedom() as f64).sqrt()
    {
        Err("the gas and its walls are not at one temperature")
    } else if baths.is_empty() && drift / (2.0 * model.total(|kind| kind.mass)) > 1e-4 * now.kinetic_energy {
        Err("the whole gas drifts along a periodic axis")
    } else {
        Ok(kt)
    }
}
