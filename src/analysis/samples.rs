//! The readings that an observer takes, and the gas as it was when they began.

use serde::{Deserialize, Serialize};

use super::{order, require, series::step_for};
use crate::{
    Result, Scene, Simulation,
    model::{Features, Model, Reading},
    theory::{self, Theory},
};

/// The blocks of time whose scatter gives the error bars.
pub const BLOCKS: usize = 32;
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

/// The gas as it is when the samples begin: at a `warm_up` that is given, or else at time 0.
#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    pub model: Model,
    pub first: Reading,
    /// For each species, the time after which its speeds are independent of what they were.
    pub memories: Vec<f64>,
    /// Q₆, of a gas that is dense enough to be a crystal.
    #[serde(default)]
    pub order: Option<f64>,
}

impl Baseline {
    pub fn new(scene: &Scene, model: &Model, first: Reading) -> Self {
        let mut memories = theory::speed_memories(model, first.thermal_energy());
        // Atoms that never meet have no such time, and are sampled by their flights.
        if !memories.iter().any(|memory| memory.is_normal()) {
            memories.push(6.0 * scene.flight_time());
        }
        Self { model: model.clone(), first, memories, order: None }
    }

    pub async fn now(scene: &Scene, simulation: &mut Simulation) -> Result<Self> {
        let first = simulation.read().await?;
        Ok(Self { order: order::look(simulation).await?, ..Self::new(scene, simulation.model(), first) })
    }

    /// The kT of the equilibrium that this gas would come to if it were left alone.
    pub fn kt(&self) -> Theory {
        equilibrium_energy(&self.model, &self.first)
    }

    /// Whether only a run can tell its temperature, since its wells give and take energy and no bath makes up for that.
    pub fn finds_its_temperature(&self) -> bool {
        self.model.features().contains(Features::WELLS) && !self.model.parts.has_bath()
    }

    /// The time between the samples of a run that ends at `end`, if there are to be at most so many.
    pub fn step(&self, scene: &Scene, end: f64, most: Option<usize>) -> f64 {
        let is_steady =
            self.model.has_only(Features::ROTATION) && scene.actions().is_empty() && scene.figures.is_empty();
        // A run that finds its own warm-up may discard half of them.
        let few = BLOCKS * if scene.warm_up().is_none() && most.is_none() { 2 } else { 1 }
            / if self.model.atoms() >= LARGE { 2 } else { 1 };
        let fewest = if is_steady || most.is_some() { few } else { CHANGING_SAMPLES };
        step_for(self.memory(), end - self.first.time, fewest, most.unwrap_or(MOST_SAMPLES))
    }

    /// The shortest of the memories.
    pub fn memory(&self) -> f64 {
        self.memories.iter().copied().filter(|memory| memory.is_normal()).fold(f64::INFINITY, f64::min)
    }

    /// Takes a sample. Its bins follow a gas that is heated or cooled, in a way that depends on no earlier sample.
    pub async fn sample(&self, simulation: &mut Simulation, is_disturbed: bool) -> Result<Sample> {
        let (kt, reading) = (self.kt(), simulation.read().await?);
        let usual = Some(kt.unwrap_or(self.first.thermal_energy())).filter(|usual| usual.is_normal()).unwrap_or(1.0);
        let own = usual * (reading.thermal_energy() / usual).log2().round().exp2();
        let bins =
            if (is_disturbed || kt.is_err() || self.finds_its_temperature()) && own.is_normal() { own } else { usual };
        if bins == simulation.histogram_energy() {
            return Ok(Sample { reading, bins });
        }
        simulation.set_histogram_energy(bins);
        Ok(Sample { reading: simulation.read().await?, bins })
    }
}

/// The kT of the equilibrium that a gas comes to if it is left alone, or why it comes to none.
pub fn equilibrium_energy(model: &Model, now: &Reading) -> Theory {
    let kt = model.parts.baths().next().unwrap_or(now.shared_thermal_energy());
    let drift: f64 = model.container.periodic_axes().map(|axis| now.momentum[axis].powi(2)).sum();
    let drifts =
        !model.parts.has_thermal_wall() && drift / (2.0 * model.total(|kind| kind.mass)) > 1e-4 * now.kinetic_energy;
    require(model.parts.growth.is_none(), "the atoms grow")?;
    require(model.has_only(Features::CALM), "forces, losses, partitions or moving walls act on the gas")?;
    require(now.kinetic_energy > 0.0, "the atoms are at rest")?;
    require(model.parts.baths().all(|bath| bath == kt), "the walls are not at one temperature")?;
    require(!drifts, "the whole gas drifts along a periodic axis").map(|()| kt)
}

/// Deals so many things into blocks of nearly one size.
pub(super) fn blocks_of(count: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let blocks = BLOCKS.min(count);
    (0..blocks).map(move |block| block * count / blocks..(block + 1) * count / blocks)
}
