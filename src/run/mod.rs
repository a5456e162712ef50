//! Runs with no window: warm-up, sampling and the summary, with progress as events that any front end can show.

pub mod bench;
pub mod compare;
mod summary;

use web_time::{Duration, Instant};

pub use summary::{BallState, Ledger, Summary};

use crate::{
    Error, Result, Scene, Simulation,
    measure::{Interval, SpeedHistogram},
    model::Reading,
    theory::{self, Theory},
};

/// The blocks of time whose scatter gives the error bars.
const BLOCKS: usize = 32;
/// Past this many samples in a block, more would only cost time.
const MAX_SAMPLES_PER_BLOCK: usize = 256;
/// How often a long stretch of simulation reports its progress.
const HEARTBEAT: Duration = Duration::from_millis(200);

/// What a run reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The run has reached this simulated time.
    Progress { time: f64, until: f64 },
    /// A sample between `warm_up` and `until`.
    Sample(&'a Reading),
}

/// Runs a fresh simulation of `scene` to the scene's end, and measures it.
pub async fn run(scene: &Scene, simulation: &mut Simulation, mut report: impl FnMut(Event)) -> Result<Summary> {
    let (warm_up, until) = (scene.warm_up, scene.until());
    if !(0.0..=until).contains(&warm_up) {
        return Err(Error::input("`warm_up` must be between time 0 and `until`"));
    }
    let start = simulation.read().await?;
    let mut samples = Samples::new(scene, simulation, start);
    let mut clock = Instant::now();
    for sample in 0..=samples.count {
        let time = if sample == samples.count { until } else { warm_up + samples.spacing * sample as f64 };
        while simulation.time() < time {
            simulation.advance_within(time, HEARTBEAT).await?;
            report(Event::Progress { time: simulation.time(), until });
        }
        let reading = simulation.read().await?;
        report(Event::Sample(&reading));
        samples.add(scene, sample, reading);
        if sample == 0 {
            clock = Instant::now();
        }
    }
    Summary::new(scene, simulation, samples, clock.elapsed()).await
}

/// The readings of a run, boiled down as they come.
struct Samples {
    /// How many follow the one at `warm_up`, and the time between them.
    count: usize,
    spacing: f64,
    /// The thermal energy that theory starts from.
    kt: Theory,
    /// At time 0, at `warm_up`, and the latest.
    start: Reading,
    first: Reading,
    last: Reading,
    intervals: Vec<Interval>,
    /// For each species, the histogram and how many samples apart its moments are.
    speeds: Vec<(SpeedHistogram, usize)>,
}

impl Samples {
    fn new(scene: &Scene, simulation: &Simulation, start: Reading) -> Self {
        let (model, span) = (simulation.model(), scene.until() - scene.warm_up);
        let kt = thermal_energy(scene, &start);
        let memory = |species| theory::speed_memory(model, species, scene.thermal_energy());
        let shortest = (0..model.species()).map(memory).fold(f64::INFINITY, f64::min);
        let per_block = ((span / shortest) as usize / BLOCKS).clamp(1, MAX_SAMPLES_PER_BLOCK);
        let count = if span > 0.0 { BLOCKS * per_block } else { 0 };
        let spacing = span / count.max(1) as f64;
        let histogram = |species| {
            let (name, energy) = (scene.species_name(species), simulation.histogram_energy());
            let stride = ((memory(species) / spacing).ceil() as usize).max(1);
            (SpeedHistogram::new(model, species, name, energy, kt.is_ok()), stride)
        };
        let speeds = (0..model.species()).map(histogram).collect();
        Self { count, spacing, kt, first: start.clone(), last: start.clone(), start, intervals: Vec::new(), speeds }
    }

    fn add(&mut self, scene: &Scene, sample: usize, reading: Reading) {
        // Counting back from the end means that even the shortest run has its last moment's speeds.
        for ((histogram, stride), moment) in self.speeds.iter_mut().zip(&reading.speeds) {
            if (self.count - sample).is_multiple_of(*stride) && (sample > 0 || self.count == 0) {
                histogram.add(moment);
            }
        }
        match sample {
            0 => self.first = reading.clone(),
            _ => self.intervals.push(Interval::between(scene.model(), &self.last, &reading)),
        }
        self.last = reading;
    }

    /// The mean of a quantity in each block.
    fn blocks(&self, quantity: impl Fn(&Interval) -> f64) -> Vec<f64> {
        let mean = |block: &[Interval]| block.iter().map(&quantity).sum::<f64>() / block.len() as f64;
        self.intervals.chunks((self.count / BLOCKS).max(1)).map(mean).collect()
    }
}

/// The kT that a scene settles to, if all of its energy can become heat.
pub(crate) fn thermal_energy(scene: &Scene, start: &Reading) -> Theory {
    let model = scene.model();
    let drift: f64 = model.container.periodic_axes().map(|axis| start.momentum[axis].powi(2)).sum();
    if scene.energy() == 0.0 {
        Err("the atoms are at rest")
    } else if drift / (2.0 * model.total(|kind| kind.mass)) > 1e-4 * scene.energy() {
        Err("the whole gas drifts along a periodic axis")
    } else {
        Ok(scene.thermal_energy())
    }
}
