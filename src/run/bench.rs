//! Times an engine on one gas, and checks that it was right while it was fast.

use serde::Serialize;
use web_time::{Duration, Instant};

use crate::{
    Engine, Gpu, Overrides, Result, Scene, Simulation,
    gpu::Profile,
    measure::{self, Interval},
    theory,
};

/// Collisions for each atom after which a start has melted, and Z can be trusted.
const SETTLED: f64 = 20.0;

/// Equal spheres in a periodic cube.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Case {
    pub engine: Engine,
    pub atoms: u64,
    pub packing: f64,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    #[serde(flatten)]
    pub case: Case,
    pub collisions_per_second: f64,
    /// Seconds to place the atoms and ready the engine.
    pub start_up: f64,
    /// Before the timing began. Z is off its theory while this is small, since the start has not yet melted.
    pub warm_up_collisions_per_atom: f64,
    pub compressibility: f64,
    pub compressibility_theory: Option<f64>,
    pub energy_drift: f64,
    pub max_overlap: f64,
    pub profile: Option<Profile>,
}

/// Warms up for at most `duration` of wall-clock time, and then times the engine for as long again.
pub async fn time(case: Case, gpu: Option<&Gpu>, duration: Duration) -> Result<Row> {
    if case.atoms == 0 || !(case.packing > 0.0 && case.packing < 1.0) {
        return Err(crate::Error::input("a benchmark needs at least one atom, and a packing between 0 and 1"));
    }
    let set = vec![format!("box.packing={}", case.packing), format!("gas.0.count={}", case.atoms)];
    let scene = Scene::load("fluid", &Overrides { set, ..Overrides::default() })?;
    let (model, flight) = (scene.model(), scene.flight_time());
    let clock = Instant::now();
    let mut simulation = Simulation::with_gpu(&scene, case.engine, gpu).await?;
    let start = simulation.read().await?;
    let start_up = clock.elapsed().as_secs_f64();

    simulation.advance_within(SETTLED * flight, duration).await?;
    let from = simulation.read().await?;
    let clock = Instant::now();
    simulation.advance_within(1e12 * flight, duration).await?;
    let seconds = clock.elapsed().as_secs_f64();
    let to = simulation.read().await?;
    Ok(Row {
        case: Case { engine: simulation.engine(), ..case },
        collisions_per_second: (to.tally.pair_collisions - from.tally.pair_collisions) as f64 / seconds,
        start_up,
        warm_up_collisions_per_atom: 2.0 * from.tally.pair_collisions as f64 / case.atoms as f64,
        compressibility: Interval::between(&from, &to).compressibility,
        compressibility_theory: theory::equilibrium(model, scene.thermal_energy()).ok().map(|gas| gas.compressibility),
        energy_drift: measure::energy_drift(&start, &to),
        max_overlap: measure::max_overlap(model, &simulation.atoms().await?),
        profile: simulation.profile().await?,
    })
}
