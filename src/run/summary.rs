//! What a run found. It serializes to the object that `gasbox run --json` prints.

use serde::Serialize;
use web_time::Duration;

use super::Samples;
use crate::{
    Engine, Gpu, Result, Scene, Simulation,
    measure::{self, Average, SpeedHistogram},
    theory,
    units::Units,
};

/// Values are in the scene's units. Counts and averages cover `warm_up` to `time`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub title: String,
    pub units: Units,
    pub seed: u64,
    pub engine: Engine,
    pub adapter: Option<String>,
    pub atoms: usize,
    pub packing: f64,
    pub warm_up: f64,
    pub time: f64,
    pub pair_collisions: u64,
    pub wall_collisions: u64,
    /// The averages are `None` for a scene of mechanics, and where the run is too short or too cold to have one.
    pub temperature: Option<Average>,
    pub pressure: Option<Average>,
    /// PV/NkT.
    pub compressibility: Option<Average>,
    /// Pair collisions per unit of simulated time.
    pub collision_rate: Option<Average>,
    /// The relative change of energy since time 0.
    pub energy_drift: f64,
    pub kinetic_energy: f64,
    pub momentum: Vec<f64>,
    pub ledger: Ledger,
    pub max_overlap: f64,
    /// Pair collisions per second of wall-clock time.
    pub collisions_per_second: f64,
    pub speeds: Vec<SpeedHistogram>,
    pub balls: Vec<BallState>,
}

/// Energy that has crossed the gas's boundary since time 0. Still walls and elastic hits pass none.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Ledger {
    pub work: f64,
    pub heat: f64,
    pub dissipated: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct BallState {
    pub position: Vec<f64>,
    pub velocity: Vec<f64>,
}

impl Summary {
    pub(super) async fn new(
        scene: &Scene,
        simulation: &Simulation,
        samples: Samples,
        elapsed: Duration,
    ) -> Result<Self> {
        let (model, boltzmann) = (scene.model(), scene.units.boltzmann());
        let (first, last) = (&samples.first, &samples.last);
        let is_gas = !scene.is_mechanics();
        let average = |blocks, theory| Average::of_blocks(blocks, theory).filter(|_| is_gas);
        let expected = samples.kt.and_then(|kt| theory::equilibrium(model, kt));
        let mut temperatures = samples.blocks(|interval| interval.thermal_energy / boltzmann);
        if temperatures.is_empty() {
            temperatures.push(2.0 * last.kinetic_energy / (model.freedom() as f64 * boltzmann));
        }
        let atoms = simulation.atoms().await?;
        let components = |vector: glam::DVec3| vector.to_array()[model.container.axes()].to_vec();
        let pair_collisions = last.tally.pair_collisions - first.tally.pair_collisions;
        let wall_collisions = |tally: &crate::model::Tally| tally.wall_collisions.iter().sum::<u64>();
        let histograms = samples.speeds.iter().map(|speeds| speeds.0.clone().fitted());
        Ok(Self {
            title: scene.title.clone(),
            units: scene.units,
            seed: scene.seed,
            engine: simulation.engine(),
            adapter: simulation.gpu().map(Gpu::name),
            atoms: model.atoms(),
            packing: model.packing(),
            warm_up: first.time,
            time: last.time,
            pair_collisions,
            wall_collisions: wall_collisions(&last.tally) - wall_collisions(&first.tally),
            temperature: average(temperatures, samples.kt.map(|kt| kt / boltzmann)),
            pressure: average(samples.blocks(|interval| interval.pressure), expected.map(|gas| gas.pressure)),
            compressibility: average(
                samples.blocks(|interval| interval.compressibility(model)),
                expected.map(|gas| gas.compressibility),
            ),
            collision_rate: average(
                samples.blocks(|interval| interval.collision_rate),
                expected.map(|gas| gas.collision_rate),
            ),
            energy_drift: measure::energy_drift(&samples.start, last),
            kinetic_energy: last.kinetic_energy,
            momentum: components(last.momentum),
            ledger: Ledger::default(),
            max_overlap: measure::max_overlap(simulation.model(), &atoms),
            collisions_per_second: if pair_collisions > 0 {
                pair_collisions as f64 / elapsed.as_secs_f64()
            } else {
                0.0
            },
            speeds: histograms
                .filter(|histogram| is_gas && last.kinetic_energy > 0.0 && histogram.total() > 0)
                .collect(),
            balls: Vec::from_iter(
                atoms[..scene.balls()]
                    .iter()
                    .map(|ball| BallState { position: components(ball.position), velocity: components(ball.velocity) }),
            ),
        })
    }
}
