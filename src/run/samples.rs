//! When a run is sampled, what is kept of the samples, and whether the theory of equilibrium applies to them.

use crate::{
    Result, Scene, Simulation,
    measure::{Interval, SpeedHistogram},
    model::{Model, Reading},
    theory::{self, Theory},
};

/// The blocks of time whose scatter gives the error bars.
const BLOCKS: usize = 32;
/// Past this many samples in a block, more would only cost time.
const MAX_SAMPLES_PER_BLOCK: usize = 256;
/// The fewest, where the temperature changes and its average needs them.
const CHANGING_SAMPLES_PER_BLOCK: usize = 4;

pub(super) struct Samples {
    /// How many follow the one at `warm_up`.
    pub count: usize,
    times: (f64, f64),
    /// The thermal energy that theory starts from.
    pub kt: Theory,
    /// At time 0, at `warm_up`, and the latest.
    pub start: Reading,
    pub first: Reading,
    pub last: Reading,
    intervals: Vec<Interval>,
    /// For each species, the histogram and how many samples apart its moments are.
    pub speeds: Vec<(SpeedHistogram, usize)>,
}

impl Samples {
    /// Call at `warm_up`.
    pub async fn new(scene: &Scene, simulation: &mut Simulation, start: Reading) -> Result<Self> {
        let first = simulation.read().await?;
        let kt = equilibrium_energy(scene, simulation.model(), &first, scene.until());
        simulation.set_histogram_energy(kt.unwrap_or(f64::NAN));
        let (model, span) = (simulation.model(), scene.until() - scene.warm_up);
        let memory = |species| theory::speed_memory(model, species, first.thermal_energy());
        let shortest = (0..model.species()).map(memory).fold(f64::INFINITY, f64::min);
        let fewest = if model.is_plain() && scene.actions().is_empty() { 1 } else { CHANGING_SAMPLES_PER_BLOCK };
        let count = if span > 0.0 {
            BLOCKS * ((span / shortest) as usize / BLOCKS).clamp(fewest, MAX_SAMPLES_PER_BLOCK)
        } else {
            0
        };
        let histogram = |species| {
            let stride = ((memory(species) * count as f64 / span).ceil() as usize).max(1);
            (
                SpeedHistogram::new(
                    model,
                    species,
                    scene.species_name(species),
                    simulation.histogram_energy(),
                    kt.ok(),
                ),
                stride,
            )
        };
        let speeds = (0..model.species()).filter(|_| kt.is_ok()).map(histogram).collect();
        Ok(Self {
            count,
            times: (scene.warm_up, scene.until()),
            kt,
            start,
            last: first.clone(),
            first,
            intervals: Vec::new(),
            speeds,
        })
    }

    pub fn time(&self, sample: usize) -> f64 {
        let (from, to) = self.times;
        if sample == self.count { to } else { from + (to - from) * sample as f64 / self.count as f64 }
    }

    /// Whether a sample lies between two blocks.
    pub fn is_edge(&self, sample: usize) -> bool {
        sample.is_multiple_of(self.per_block())
    }

    fn per_block(&self) -> usize {
        (self.count / BLOCKS).max(1)
    }

    /// A gas that changes has no one distribution of speeds, so only its last moment's is kept, on its own scale.
    pub async fn prepare_last(&mut self, scene: &Scene, simulation: &mut Simulation) -> Result<()> {
        if self.kt.is_err() {
            let kt = simulation.read().await?.thermal_energy();
            simulation.set_histogram_energy(kt);
            let (model, kt) = (simulation.model(), simulation.histogram_energy());
            self.speeds = (0..model.species())
                .map(|species| (SpeedHistogram::new(model, species, scene.species_name(species), kt, None), 1))
                .collect();
        }
        Ok(())
    }

    pub fn add(&mut self, sample: usize, reading: Reading) {
        // Counting back from the end means that even the shortest run has its last moment's speeds.
        for ((histogram, stride), moment) in self.speeds.iter_mut().zip(&reading.speeds) {
            if (self.count - sample).is_multiple_of(*stride) && (sample > 0 || self.count == 0) {
                histogram.add(moment);
            }
        }
        self.intervals.extend((sample > 0).then(|| Interval::between(&self.last, &reading)));
        self.last = reading;
    }

    /// The mean of a quantity in each block.
    pub fn blocks(&self, quantity: impl Fn(&Interval) -> f64) -> Vec<f64> {
        let mean = |block: &[Interval]| block.iter().map(&quantity).sum::<f64>() / block.len() as f64;
        self.intervals.chunks(self.per_block()).map(mean).collect()
    }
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
    let crossing =
        model.container.size.max_element() * (model.total(|kind| kind.mass) / (2.0 * now.kinetic_energy)).sqrt();
    if !insulated.is_plain() {
        Err("forces, losses, partitions or moving walls act on the gas")
    } else if last_change.is_some_and(|time| now.time < time + 10.0 * crossing) {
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
