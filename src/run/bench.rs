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

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    pub scene: String,
    pub engine: Engine,
    pub atoms: usize,
    pub packing: f64,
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

/// The plain gas: equal spheres or disks in a periodic box.
pub fn plain_gas(atoms: u64, packing: f64, dimensions: usize) -> Result<Scene> {
    if atoms == 0 || !(packing > 0.0 && packing < 1.0) {
        return Err(crate::Error::input("a benchmark needs at least one atom, and a packing between 0 and 1"));
    }
    let set =
        vec![format!("box.packing={packing}"), format!("box.dimensions={dimensions}"), format!("gas.0.count={atoms}")];
    Scene::load("fluid", &Overrides { set, ..Overrides::default() })
}

/// Warms up for at most `duration` of wall-clock time, and then times the engine for as long again.
/// The row carries `name`.
pub async fn time(name: &str, scene: &Scene, engine: Engine, gpu: Option<&Gpu>, duration: Duration) -> Result<Row> {
    let (model, flight) = (scene.model(), scene.flight_time());
    let clock = Instant::now();
    let mut simulation = Simulation::with_gpu(scene, engine, gpu).await?;
    let start = simulation.read().await?;
    let start_up = clock.elapsed().as_secs_f64();

    simulation.advance_within((SETTLED * flight).min(0.5 * scene.until()), duration).await?;
    let from = simulation.read().await?;
    let clock = Instant::now();
    // A scene that unfolds may not make sense past its end.
    let end = if model.is_plain() && scene.actions().is_empty() { 1e12 * flight } else { scene.until() };
    simulation.advance_within(end, duration).await?;
    let seconds = clock.elapsed().as_secs_f64();
    let to = simulation.read().await?;
    Ok(Row {
        scene: name.into(),
        engine: simulation.engine(),
        atoms: model.atoms(),
        packing: model.packing(),
        collisions_per_second: (to.tally.pair_collisions - from.tally.pair_collisions) as f64 / seconds,
        start_up,
        warm_up_collisions_per_atom: 2.0 * from.tally.pair_collisions as f64 / model.atoms() as f64,
        compressibility: Interval::between(&from, &to).compressibility,
        compressibility_theory: super::equilibrium_energy(scene, simulation.model(), &from, to.time)
            .and_then(|kt| theory::equilibrium(model, kt))
            .ok()
            .map(|gas| gas.compressibility),
        energy_drift: measure::energy_drift(&start, &to),
        max_overlap: measure::max_overlap(simulation.model(), &simulation.atoms().await?),
        profile: simulation.profile().await?,
    })
}
