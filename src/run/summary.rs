//! What a run found. It serializes to the object that `gasbox run --json` prints.

use serde::Serialize;

use super::{Figure, Progress, samples::Samples};
use crate::{
    Engine, Gpu, Result, Scene, Simulation,
    measure::{self, Average, Column, Interval, SpeedHistogram, Table},
    model::{Atom, Ledger, Model, Reading, SIDES, Tally},
    scene::Measurement,
    theory::{self, Equilibrium},
    units::{Quantity, Units},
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
    /// The single values and the curves of the measurements that the scene asks for.
    #[serde(serialize_with = "by_figure")]
    pub measurements: Vec<(Measurement, Figure)>,
    #[serde(serialize_with = "by_table")]
    pub curves: Vec<Table>,
    /// The samples from `warm_up` on. It is not in the JSON.
    #[serde(skip)]
    pub series: Table,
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
    /// The four averages: each one's key, its name in words, its quantity, and itself if the run has it.
    pub fn averages(&self) -> [(&'static str, &'static str, Quantity, Option<Average>); 4] {
        [
            ("temperature", "temperature", Quantity::Temperature, self.temperature),
            ("pressure", "pressure", Quantity::pressure(self.momentum.len()), self.pressure),
            ("compressibility", "PV/NkT", Quantity::Number, self.compressibility),
            ("collision_rate", "collision rate", Quantity::Rate, self.collision_rate),
        ]
    }

    pub(super) async fn new(
        scene: &Scene,
        simulation: &mut Simulation,
        progress: &Progress,
        samples: &Samples<'_>,
    ) -> Result<Self> {
        let (first, last) = (samples.first(), samples.last());
        let histograms = match samples.kt {
            Ok(kt) => samples.speeds(scene, kt),
            Err(_) => last_speeds(scene, simulation, last.thermal_energy()).await?,
        };
        let (model, boltzmann) = (simulation.model(), scene.units.boltzmann());
        let (tally, is_gas) = (last.tally.since(&first.tally), !scene.is_mechanics());
        let melted = if scene.has_melted(first.time) {
            samples.kt
        } else {
            Err("the gas starts on a lattice, and `warm_up` is too short for that to melt")
        };
        let expected = melted.and_then(|kt| theory::equilibrium(model, kt));
        let temperature = samples.kt.map(|kt| kt / boltzmann);
        let temperature = (samples.average(|interval| interval.thermal_energy / boltzmann, temperature))
            .or_else(|| Average::of_blocks(vec![last.thermal_energy() / boltzmann], temperature));
        // A run too short for a single hit on a wall has not measured a pressure of 0.
        let felt = !model.container.has_walls() || tally.surface_collisions() > 0 || last.kinetic_energy == 0.0;
        let judged = |average: Option<Average>, share: fn(Equilibrium) -> f64| {
            let theory_error = |average: &Average| expected.map_or(0.0, share) * average.theory.unwrap_or(0.0);
            average.filter(|_| is_gas).map(|average| Average { theory_error: theory_error(&average), ..average })
        };
        let pressure = samples.pressure_like(|interval| interval.pressure, expected.map(|gas| gas.pressure));
        let compressibility =
            samples.pressure_like(|interval| interval.compressibility, expected.map(|gas| gas.compressibility));
        let [pressure, compressibility] = [pressure, compressibility].map(|own| judged(own, |gas| gas.pressure_error));
        let rate = samples.average(|interval| interval.collision_rate, expected.map(|gas| gas.collision_rate));
        let rate = judged(rate, |gas| gas.rate_error);
        let (measurements, curves) = progress.studies.results(scene, samples, expected);
        let one_hit = if last.kinetic_energy > 0.0 { 1.0 / (last.time - first.time) } else { 0.0 };

        let atoms = simulation.atoms().await?;
        let components = |vector: glam::DVec3| vector.to_array()[model.container.axes()].to_vec();
        let ball = |ball: &Atom| BallState { position: components(ball.position), velocity: components(ball.velocity) };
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
            temperature: temperature.filter(|_| is_gas),
            pressure: pressure.filter(|_| felt),
            compressibility: compressibility.filter(|_| felt),
            collision_rate: rate.map(|rate| Average { error: rate.error.max(one_hit), ..rate }),
            figures: progress.record.figures(scene, samples, simulation, &atoms),
            measurements,
            curves,
            series: series(scene, samples),
            walls: walls(model, &tally, last.time - first.time),
            energy_drift: measure::energy_drift(&progress.start, last),
            kinetic_energy: last.kinetic_energy,
            potential_energy: last.potential_energy,
            momentum: components(last.momentum),
            ledger: last.tally.ledger,
            max_overlap: measure::max_overlap(model, &atoms),
            collisions_per_second: if tally.pair_collisions > 0 {
                tally.pair_collisions as f64 / progress.seconds
            } else {
                0.0
            },
            speeds: histograms
                .into_iter()
                .map(SpeedHistogram::fitted)
                .filter(|histogram| is_gas && last.kinetic_energy > 0.0 && histogram.total() >= FEWEST_SPEEDS)
                .collect(),
            balls: simulation.balls(&atoms).iter().map(ball).collect(),
        })
    }
}

fn by_figure<S: serde::Serializer>(
    figures: &[(Measurement, Figure)],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    let average =
        |own: &Figure| serde_json::json!({ "value": own.value, "error": own.error, "theory": own.theory.ok() });
    serializer.collect_map(figures.iter().map(|(_, own)| (&own.name, average(own))))
}

fn by_table<S: serde::Serializer>(tables: &[Table], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(tables.iter().map(|table| (table.name, table)))
}

/// A gas that changes has no one distribution of speeds, so only its last moment's is kept, on its own scale.
async fn last_speeds(scene: &Scene, simulation: &mut Simulation, kt: f64) -> Result<Vec<SpeedHistogram>> {
    simulation.set_histogram_energy(kt);
    let (reading, kt) = (simulation.read().await?, simulation.histogram_energy());
    let histogram = |(species, moment)| {
        let mut histogram = SpeedHistogram::new(simulation.model(), species, scene.species_name(species), kt, None);
        histogram.add(moment);
        histogram
    };
    Ok(reading.speeds.iter().enumerate().map(histogram).collect())
}

/// Pressures and rates are those since the sample before.
fn series(scene: &Scene, samples: &Samples) -> Table {
    use Quantity::*;
    let (readings, dimensions) =
        (Vec::from_iter(samples.all.iter().map(|sample| &sample.reading)), scene.model().container.dimensions);
    let now = |name, quantity, of: &dyn Fn(&Reading) -> f64| {
        Column::new(name, quantity, readings.iter().map(|reading| of(reading)))
    };
    let since = |name, quantity, of: fn(Interval) -> f64| {
        Column::new(
            name,
            quantity,
            std::iter::once(f64::NAN).chain(readings.windows(2).map(|pair| of(Interval::between(pair[0], pair[1])))),
        )
    };
    let of_gas = [
        now("temperature", Temperature, &|reading| reading.thermal_energy() / scene.units.boltzmann()),
        since("pressure", Quantity::pressure(dimensions), |interval| interval.pressure),
        since("compressibility", Number, |interval| interval.compressibility),
        since("collision_rate", Rate, |interval| interval.collision_rate),
    ];
    let totals = [
        now("kinetic_energy", Energy, &|reading| reading.kinetic_energy),
        now("potential_energy", Energy, &|reading| reading.potential_energy),
        now("work", Energy, &|reading| reading.tally.ledger.work),
        now("heat", Energy, &|reading| reading.tally.ledger.heat),
        now("dissipated", Energy, &|reading| reading.tally.ledger.dissipated),
        now("volume", Quantity::volume(dimensions), &|reading| reading.container.volume()),
        now("atoms", Number, &|reading| reading.atoms as f64),
        now("pair_collisions", Number, &|reading| reading.tally.pair_collisions as f64),
        now("wall_collisions", Number, &|reading| reading.tally.surface_collisions() as f64),
    ];
    let time = [now("time", Time, &|reading| reading.time)];
    Table {
        name: "series",
        columns: time.into_iter().chain(of_gas.into_iter().filter(|_| !scene.is_mechanics())).chain(totals).collect(),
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
