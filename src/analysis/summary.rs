//! What a run found. It serializes to the object that `gasbox run --json` prints.

use serde::Serialize;

use super::{
    ChamberSummary, Figure, Interval, Observer, SpeciesSummary, evidence::Evidence, samples::Sample, stretch::Stretch,
};
use crate::{
    Engine, Error, Gpu, Scene, Simulation, grid,
    model::{Atom, Features, Ledger, Model, Reading, SIDES, Tally},
    scene::Measurement,
    statistics::{Average, Column, SpeedHistogram, Table},
    units::{Quantity, Units},
};

/// Fewer speeds than this make no histogram.
const FEWEST_SPEEDS: u64 = 10;

/// Values are in the scene's units. Counts and averages cover `warm_up` to `time`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The scene's.
    pub title: String,
    /// What all values are in.
    pub units: Units,
    /// Of the random numbers.
    pub seed: u64,
    /// The engine that ran it.
    pub engine: Engine,
    /// The name of the GPU, if one ran it.
    pub adapter: Option<String>,
    /// At the end.
    pub atoms: usize,
    /// The share of the box that the atoms fill, at the end.
    pub packing: f64,
    /// When the averages begin.
    pub warm_up: f64,
    /// When the run ended.
    pub time: f64,
    /// Whether the run sought its own `warm_up`.
    pub found_warm_up: bool,
    /// Why the gas was not steady from `warm_up` on, if it was not.
    pub unsettled: Option<&'static str>,
    /// Why the run ended early, if it did.
    pub stopped: Option<Stop>,
    /// Between two atoms.
    pub pair_collisions: u64,
    /// Captures, releases and bounces at the edges of wells.
    pub edge_events: u64,
    /// The pairs within each other's wells, at the end.
    pub bound_pairs: u64,
    /// On walls, partitions, paddles and obstacles.
    pub wall_collisions: u64,
    /// Hits whose rebound the guard against inelastic collapse raised.
    pub guarded_collisions: u64,
    /// The averages are `None` for a scene of mechanics, and where the run is too short or too cold to have one.
    pub temperature: Option<Average>,
    /// On the walls, or from the virial in a periodic box.
    pub pressure: Option<Average>,
    /// PV/NkT.
    pub compressibility: Option<Average>,
    /// Pair collisions per unit of simulated time.
    pub collision_rate: Option<Average>,
    /// From the energy of rotation, if molecules rotate. `temperature` is that of flight.
    pub rotational_temperature: Option<Average>,
    /// The energy of attraction for each atom, if atoms attract.
    pub well_energy: Option<Average>,
    /// For each species.
    pub species: Vec<SpeciesSummary>,
    /// For each chamber. A box with no partitions is one.
    pub chambers: Vec<ChamberSummary>,
    /// What the scene's laws predict, beside what was measured.
    pub figures: Vec<Figure>,
    /// The single values and the curves of the measurements that the scene asks for.
    #[serde(serialize_with = "by_figure")]
    pub measurements: Vec<(Measurement, Figure)>,
    /// The curves of those measurements, and that of growth.
    #[serde(serialize_with = "by_table")]
    pub curves: Vec<Table>,
    /// The samples from `warm_up` on. It is not in the JSON.
    #[serde(skip)]
    pub series: Table,
    /// For each wall, partition and paddle.
    pub walls: Vec<WallSummary>,
    /// The relative change of energy since time 0 that the ledger does not account for.
    pub energy_drift: f64,
    /// Of flight, at the end.
    pub kinetic_energy: f64,
    /// At the end.
    pub rotational_energy: f64,
    /// In gravity, at the end.
    pub potential_energy: f64,
    /// At the end, along each axis.
    pub momentum: Vec<f64>,
    /// Since time 0.
    pub ledger: Ledger,
    /// The deepest overlap at the end, as a share of the distance at which two things touch.
    pub max_overlap: f64,
    /// Pair collisions per second of wall-clock time.
    pub collisions_per_second: f64,
    /// For each species.
    pub speeds: Vec<SpeedHistogram>,
    /// At the end.
    pub balls: Vec<BallState>,
    /// The atoms at the end, unless the device was lost. They are not in the JSON.
    #[serde(skip)]
    pub last: Option<State>,
}

/// A gas at one moment.
#[derive(Clone)]
#[non_exhaustive]
pub struct State {
    /// What the atoms are, and what holds them.
    pub model: Model,
    /// In the order of their ids.
    pub atoms: Vec<Atom>,
    /// For each atom.
    pub ids: Vec<u32>,
}

impl std::fmt::Debug for State {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} atoms", self.atoms.len())
    }
}

/// Why a run ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The atoms had no room left to move.
    Jammed,
    /// The GPU was lost, or refused its work.
    DeviceFailed,
    /// The GPU was found to compute wrongly.
    EnergyDrifted,
    /// An action, or a wall, could not do what the scene asks.
    Refused,
}

impl Stop {
    pub(super) fn of(error: &Error) -> Self {
        match error {
            Error::Jammed | Error::Crushed | Error::Grown(_) => Self::Jammed,
            Error::Drift { .. } => Self::EnergyDrifted,
            Error::Input(_) => Self::Refused,
            _ => Self::DeviceFailed,
        }
    }
}

/// One wall, partition or paddle.
#[derive(Clone, Debug, Serialize)]
pub struct WallSummary {
    /// `x-` to `z+`, or `partition 0`, `paddle 0` and so on.
    pub side: String,
    /// The atoms that have hit it.
    pub hits: u64,
    /// The mean force of the atoms: outwards on a wall, and up its axis on the others. `None` if no time passed.
    pub force: Option<f64>,
}

/// One ball, at the end of a run.
#[derive(Clone, Debug, Serialize)]
pub struct BallState {
    /// Of its centre.
    pub position: Vec<f64>,
    /// Along each axis.
    pub velocity: Vec<f64>,
}

impl Summary {
    /// The averages: each one's key, its name in words, its quantity, and itself if the run has it.
    pub fn averages(&self) -> Vec<(&'static str, &'static str, Quantity, Option<Average>)> {
        let of_real_gases = [
            ("rotational_temperature", "temperature of rotation", Quantity::Temperature, self.rotational_temperature),
            ("well_energy", "well energy of an atom", Quantity::Energy, self.well_energy),
        ];
        let of_all = [
            ("temperature", "temperature", Quantity::Temperature, self.temperature),
            ("pressure", "pressure", Quantity::pressure(self.momentum.len()), self.pressure),
            ("compressibility", "PV/NkT", Quantity::Number, self.compressibility),
            ("collision_rate", "collision rate", Quantity::Rate, self.collision_rate),
        ];
        of_all.into_iter().chain(of_real_gases.into_iter().filter(|own| own.3.is_some())).collect()
    }

    /// `rebinned` is the last sample, with its speeds binned by its own temperature.
    pub(super) fn new(
        evidence: &Evidence,
        observer: &Observer,
        simulation: &Simulation,
        rebinned: &Sample,
        stopped: Option<Stop>,
    ) -> Self {
        let &Evidence { scene, stretch, last, now: model, .. } = evidence;
        let (first, found, is_gas) = (stretch.first(), evidence.averages(), !scene.is_mechanics());
        let (tally, (measurements, curves)) = (last.tally.since(&first.tally), observer.studies.results(evidence));
        let timed = last.tally.since(&stretch.baseline.first.tally).pair_collisions as f64;
        let histograms =
            evidence.kt().map_or_else(|_| last_speeds(evidence, rebinned), |kt| speeds(scene, stretch, kt));
        let components = |vector: glam::DVec3| vector.to_array()[model.container.axes()].to_vec();
        let ball = |ball: &Atom| BallState { position: components(ball.position), velocity: components(ball.velocity) };
        Self {
            title: scene.title.clone(),
            units: scene.units,
            seed: scene.seed,
            engine: simulation.engine(),
            adapter: simulation.gpu().map(Gpu::name),
            atoms: last.atoms,
            packing: model.packing() * model.container.volume() / last.container.volume(),
            warm_up: first.time,
            time: last.time,
            found_warm_up: scene.warm_up().is_none(),
            unsettled: evidence.steady.err().filter(|_| is_gas),
            stopped,
            pair_collisions: tally.pair_collisions,
            wall_collisions: tally.surface_collisions(),
            guarded_collisions: tally.guarded_collisions,
            temperature: found.temperature,
            pressure: found.pressure,
            compressibility: found.compressibility,
            collision_rate: found.collision_rate,
            rotational_temperature: found.rotational_temperature,
            well_energy: found.well_energy,
            edge_events: tally.edge_events(),
            bound_pairs: last.bound_pairs,
            rotational_energy: last.rotational_energy,
            species: found.species,
            chambers: found.chambers,
            figures: evidence.laws(),
            measurements,
            curves: curves.into_iter().chain(evidence.growth_curve()).collect(),
            series: series(scene, stretch),
            walls: walls(model, &tally, last.time - first.time),
            energy_drift: last.drift_since(&observer.start),
            kinetic_energy: last.kinetic_energy,
            potential_energy: last.potential_energy,
            momentum: components(last.momentum),
            ledger: last.tally.ledger,
            max_overlap: evidence.atoms.map_or(f64::NAN, |atoms| grid::max_overlap(model, atoms)),
            collisions_per_second: if timed > 0.0 && observer.seconds > 0.0 { timed / observer.seconds } else { 0.0 },
            speeds: histograms
                .into_iter()
                .map(SpeedHistogram::fitted)
                .filter(|histogram| is_gas && last.kinetic_energy > 0.0 && histogram.total() >= FEWEST_SPEEDS)
                .collect(),
            balls: evidence.balls.iter().map(ball).collect(),
            last: None,
        }
    }
}

fn by_figure<S: serde::Serializer>(
    figures: &[(Measurement, Figure)],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(figures.iter().map(|(_, own)| (&own.name, own)))
}

fn by_table<S: serde::Serializer>(tables: &[Table], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(tables.iter().map(|table| (table.name, table)))
}

/// For each species, the speeds at moments that are far enough apart to be independent, back from the last.
fn speeds(scene: &Scene, stretch: Stretch, kt: f64) -> Vec<SpeedHistogram> {
    let histogram = |species: usize| {
        let bins = stretch.all[stretch.all.len() - 1].bins;
        let mut histogram = SpeedHistogram::new(stretch.model(), species, scene.species_name(species), bins, Some(kt));
        let mut next = f64::INFINITY;
        for sample in stretch.all[usize::from(stretch.all.len() > 1)..].iter().rev() {
            if let (true, Some(moment)) =
                (sample.reading.time <= next && sample.bins == bins, sample.reading.speeds.get(species))
            {
                histogram.add(moment);
                next = sample.reading.time - 0.999 * stretch.baseline.memories[species];
            }
        }
        histogram
    };
    (0..stretch.model().species()).map(histogram).collect()
}

/// The speeds at the end, held against the law that a gas with this energy tends to, if it tends to one.
fn last_speeds(evidence: &Evidence, last: &Sample) -> Vec<SpeedHistogram> {
    let (scene, model) = (evidence.scene, evidence.now);
    let goal = evidence.goal().ok().filter(|kt| (kt / last.bins - 1.0).abs() < 1e-3);
    let histogram = |(species, moment)| {
        let mut histogram = SpeedHistogram::new(model, species, scene.species_name(species), last.bins, goal);
        histogram.add(moment);
        histogram
    };
    last.reading.speeds.iter().enumerate().map(histogram).collect()
}

/// Pressures and rates are those since the sample before.
fn series(scene: &Scene, samples: Stretch) -> Table {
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
        now("volume", Quantity::volume(dimensions), &Reading::gas_volume),
        now("atoms", Number, &|reading| reading.atoms as f64),
        now("pair_collisions", Number, &|reading| reading.tally.pair_collisions as f64),
        now("wall_collisions", Number, &|reading| reading.tally.surface_collisions() as f64),
    ];
    let of_species = |species: usize| {
        let kt = |reading: &&Reading| reading.species.get(species).map_or(f64::NAN, |own| own.thermal_energy());
        Column::new(
            format!("temperature_{species}"),
            Temperature,
            readings.iter().map(|reading| kt(reading) / scene.units.boltzmann()),
        )
    };
    let species = (0..samples.model().species())
        .filter(|_| samples.model().species() > 1 && !scene.is_mechanics())
        .map(of_species);
    let rotation = [
        now("rotational_energy", Energy, &|reading| reading.rotational_energy),
        now("rotational_temperature", Temperature, &|reading| {
            reading.rotational_thermal_energy() / scene.units.boltzmann()
        }),
    ];
    let wells = [
        now("well_energy", Energy, &|reading| reading.well_energy / reading.atoms as f64),
        now("bound_pairs", Number, &|reading| reading.bound_pairs as f64),
    ];
    let has = |feature| scene.model().features().contains(feature);
    let real = (rotation.into_iter().filter(|_| has(Features::ROTATION)))
        .chain(wells.into_iter().filter(|_| has(Features::WELLS)));
    let time = [now("time", Time, &|reading| reading.time)];
    Table {
        name: "series",
        columns: time
            .into_iter()
            .chain(of_gas.into_iter().filter(|_| !scene.is_mechanics()))
            .chain(totals)
            .chain(species)
            .chain(real)
            .collect(),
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
