//! What a run found. It serializes to the object that `gasbox run --json` prints.

use serde::Serialize;
use web_time::Duration;

use super::{Figure, Record, Samples};
use crate::{
    Engine, Gpu, Result, Scene, Simulation,
    measure::{self, Average, SpeedHistogram},
    model::{Atom, Ledger, Model, SIDES, Tally},
    theory,
    units::Units,
};

/// Fewer speeds than this make no histogram.
const FEWEST_SPEEDS: u64 = 10;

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
    /// On walls, partitions, paddles and obstacles.
    pub wall_collisions: u64,
    /// Hits whose rebound the guard against inelastic collapse raised.
    pub guarded_collisions: u64,
    /// The averages are `None` for a scene of mechanics, and where the run is too short or too cold to have one.
    pub temperature: Option<Average>,
    pub pressure: Option<Average>,
    /// PV/NkT.
    pub compressibility: Option<Average>,
    /// Pair collisions per unit of simulated time.
    pub collision_rate: Option<Average>,
    /// What the scene's laws predict, beside what was measured.
    pub figures: Vec<Figure>,
    pub walls: Vec<WallSummary>,
    /// The relative change of energy since time 0 that the ledger does not account for.
    pub energy_drift: f64,
    pub kinetic_energy: f64,
    pub potential_energy: f64,
    pub momentum: Vec<f64>,
    /// Since time 0.
    pub ledger: Ledger,
    pub max_overlap: f64,
    /// Pair collisions per second of wall-clock time.
    pub collisions_per_second: f64,
    pub speeds: Vec<SpeedHistogram>,
    pub balls: Vec<BallState>,
}

/// One wall, partition or paddle.
#[derive(Clone, Debug, Serialize)]
pub struct WallSummary {
    /// `x-` to `z+`, or `partition 0`, `paddle 0` and so on.
    pub side: String,
    pub hits: u64,
    /// The mean force of the atoms: outwards on a wall, and up its axis on the others. `None` if no time passed.
    pub force: Option<f64>,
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
        samples: &Samples,
        record: &Record,
        elapsed: Duration,
    ) -> Result<Self> {
        let (model, boltzmann) = (simulation.model(), scene.units.boltzmann());
        let (first, last) = (&samples.first, &samples.last);
        let (tally, is_gas) = (last.tally.since(&first.tally), !scene.is_mechanics());
        let average = |blocks, theory| Average::of_blocks(blocks, theory).filter(|_| is_gas);
        let melted = if scene.has_melted(first.time) {
            samples.kt
        } else {
            Err("the gas starts on a lattice, and `warm_up` is too short for that to melt")
        };
        let expected = melted.and_then(|kt| theory::equilibrium(model, kt));
        let mut temperatures = samples.blocks(|interval| interval.thermal_energy / boltzmann);
        if temperatures.is_empty() {
            temperatures.push(last.thermal_energy() / boltzmann);
        }
        // A run too short for a single hit on a wall has not measured a pressure of 0.
        let felt = !model.container.has_walls() || tally.surface_collisions() > 0 || last.kinetic_energy == 0.0;
        let pressure = average(samples.blocks(|interval| interval.pressure), expected.map(|gas| gas.pressure));
        let compressibility =
            average(samples.blocks(|interval| interval.compressibility), expected.map(|gas| gas.compressibility));
        let rate = average(samples.blocks(|interval| interval.collision_rate), expected.map(|gas| gas.collision_rate));
        let one_hit = if last.kinetic_energy > 0.0 { 1.0 / (last.time - first.time) } else { 0.0 };

        let atoms = simulation.atoms().await?;
        let components = |vector: glam::DVec3| vector.to_array()[model.container.axes()].to_vec();
        let ball = |ball: &Atom| BallState { position: components(ball.position), velocity: components(ball.velocity) };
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
            pair_collisions: tally.pair_collisions,
            wall_collisions: tally.surface_collisions(),
            guarded_collisions: tally.guarded_collisions,
            temperature: average(temperatures, samples.kt.map(|kt| kt / boltzmann)),
            pressure: pressure.filter(|_| felt),
            compressibility: compressibility.filter(|_| felt),
            collision_rate: rate.map(|rate| Average { error: rate.error.max(one_hit), ..rate }),
            figures: record.figures(scene, simulation, &atoms),
            walls: walls(model, &tally, last.time - first.time),
            energy_drift: measure::energy_drift(&samples.start, last),
            kinetic_energy: last.kinetic_energy,
            potential_energy: last.potential_energy,
            momentum: components(last.momentum),
            ledger: last.tally.ledger,
            max_overlap: measure::max_overlap(model, &atoms),
            collisions_per_second: if tally.pair_collisions > 0 {
                tally.pair_collisions as f64 / elapsed.as_secs_f64()
            } else {
                0.0
            },
            speeds: histograms
                .filter(|histogram| is_gas && last.kinetic_energy > 0.0 && histogram.total() >= FEWEST_SPEEDS)
                .collect(),
            balls: simulation.balls(&atoms).iter().map(ball).collect(),
        })
    }
}

fn walls(model: &Model, tally: &Tally, time: f64) -> Vec<WallSummary> {
    let partitions = model.parts.plates.iter().filter(|plate| !plate.is_paddle).count();
    let plate = |k: usize| {
        (6 + k, if k < partitions { format!("partition {k}") } else { format!("paddle {}", k - partitions) })
    };
    let surfaces =
        model.container.sides().map(|side| (side, SIDES[side].into())).chain((0..model.parts.plates.len()).map(plate));
    let summary = |(k, side): (usize, String)| WallSummary {
        side,
        hits: tally.wall_collisions[k],
        force: (time > 0.0).then(|| tally.wall_impulse[k] / time),
    };
    surfaces.map(summary).collect()
}
