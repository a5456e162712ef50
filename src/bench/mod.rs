//! Times an engine on one gas, and checks that it was right while it was fast.

mod growth;
mod tasks;

pub use growth::{Growth, time_growth};
use serde::Serialize;
pub use tasks::{Tasks, time_tasks};
use web_time::{Duration, Instant};

use crate::{
    Engine, Gpu, Overrides, Result, Scene, Simulation,
    analysis::Interval,
    gpu::Profile,
    grid,
    model::Reading,
    palette,
    render::{self, Camera, Picture, Renderer, Scenery, Shading},
    scene::Coloring,
    theory,
};

/// Collisions for each atom that a warm-up aims at, and after which Z no longer shows the start.
const WARM_UP: f64 = 20.0;
const SETTLED: f64 = 10.0;
/// A periodic gas thinner than this is placed so well that its Z is right from the start.
const THIN: f64 = 0.06;
/// The theories of mixtures and walls are good to this fraction of Z.
const THEORY_ERROR: f64 = 0.005;
const MAX_DRIFT: f64 = 1e-5;
const MAX_OVERLAP: f64 = 1e-4;

/// What one engine did with one gas.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The gas's name.
    pub scene: String,
    /// The engine that was timed.
    pub engine: Engine,
    /// Whether [`Engine::Auto`] takes this engine for a long run of the scene.
    pub is_auto: bool,
    /// How many there are.
    pub atoms: usize,
    /// The share of the box that they fill.
    pub packing: f64,
    /// Pair collisions for each second of wall-clock time. Events at the edges of wells count too.
    pub collisions_per_second: f64,
    /// The engine's own memory, on the host or on the device.
    pub bytes_per_atom: f64,
    /// Seconds to place the atoms and ready the engine.
    pub start_up: f64,
    /// Seconds for one reading of the totals and speeds, and for one copy of all the atoms.
    pub reading: f64,
    /// Seconds to fetch all atoms.
    pub fetching: f64,
    /// Seconds to draw all the atoms at 1920 × 1080, if there is an adapter.
    pub drawing: Option<f64>,
    /// The same with shadows, which only a dense gas has.
    pub shaded_drawing: Option<f64>,
    /// Before the timing began. Z is off its theory while this is small, since the start has not yet melted.
    pub warm_up_collisions_per_atom: f64,
    /// PV/NkT, while it was timed.
    pub compressibility: f64,
    /// What theory expects of that.
    pub compressibility_theory: Option<f64>,
    /// The relative change of energy that nothing accounts for.
    pub energy_drift: f64,
    /// The deepest overlap at the end.
    pub max_overlap: f64,
    /// The checks that the row failed: `"Z"`, `"drift"` or `"overlap"`.
    pub faults: Vec<&'static str>,
    /// For the GPU engine.
    pub profile: Option<Profile>,
}

fn gas(atoms: u64, settings: &[&str]) -> Result<Scene> {
    let set = settings.iter().map(|setting| setting.to_string()).collect();
    Scene::load("fluid", &Overrides { set, atoms: Some(atoms), ..Overrides::default() })
}

/// The plain gas: equal spheres or disks in a periodic box.
pub fn plain_gas(atoms: u64, packing: f64, dimensions: usize) -> Result<Scene> {
    if atoms == 0 || !(packing > 0.0 && packing < 1.0) {
        return Err(crate::Error::input("a benchmark needs at least one atom, and a packing between 0 and 1"));
    }
    gas(atoms, &[&format!("box.packing={packing}"), &format!("box.dimensions={dimensions}")])
}

/// Gases that each differ from the plain one in one way, with their names.
pub fn variants(atoms: u64) -> Result<Vec<(String, Scene)>> {
    let variants: [(_, &[_]); 8] = [
        ("walls", &["box.packing=0.02", "box.boundary=walls"]),
        ("disks", &["box.packing=0.4", "box.dimensions=2"]),
        ("mixture", &["box.packing=0.2", "gas.1={count=250,mass=4,radius=0.75,temperature=1}"]),
        ("glass", &["box.packing=0.58", "gas.0.polydispersity=0.1"]),
        ("growth", &["growth.rate=1e-3"]),
        ("rotation", &["gas.0.rotates=true"]),
        ("wells", &["box.packing=0.35", "gas.0.well_depth=0.9"]),
        ("gravity", &["box.packing=0.02", "box.boundary=walls", "box.gravity=[0,-0.04,0]", "run.until=1e6"]),
    ];
    variants.into_iter().map(|(name, settings)| Ok((name.into(), gas(atoms, settings)?))).collect()
}

/// The most atoms that an engine can be timed on: the CPU engine if there is no `gpu`.
pub fn most_atoms(gpu: Option<&Gpu>) -> u64 {
    crate::simulation::most_atoms(gpu)
}

/// The least time that a task takes in three tries, or in two if it is slow.
async fn seconds(mut task: impl AsyncFnMut() -> Result<()>) -> Result<f64> {
    let mut least = f64::INFINITY;
    for done in 1..=3 {
        let clock = Instant::now();
        task().await?;
        least = least.min(clock.elapsed().as_secs_f64());
        if least > 1.0 && done == 2 {
            break;
        }
    }
    Ok(least)
}

/// Seconds to draw every atom at 1080p, as the window would with nothing cut away. `None` if they are too many.
async fn drawing(gpu: Option<&Gpu>, simulation: &mut Simulation, shading: Shading) -> Result<Option<f64>> {
    let model = &simulation.model().clone();
    let Some(gpu) = gpu.filter(|gpu| model.atoms() as u64 <= render::most_atoms(gpu)) else { return Ok(None) };
    let (sprites, mut renderer) = (render::sprite_buffer(gpu, model.atoms()), Renderer::new(gpu));
    simulation.pose(gpu, &sprites, 3.0);
    let picture = Picture {
        model,
        sprites: &sprites,
        scenery: &Scenery::default(),
        camera: &Camera::new(&model.container),
        theme: &palette::DARK,
        coloring: Coloring::Speed,
        levels: &[],
        shading,
        slab: 1.0,
        pixels: glam::UVec2::new(1920, 1080),
        pixels_per_point: 1.0,
    };
    // Reading anything back waits for the picture.
    let flag = gpu.buffer("flag", 4, wgpu::BufferUsages::COPY_SRC);
    let draw = async || {
        renderer.draw(&picture);
        gpu.read::<u32>(gpu.encoder(), &flag, 0, 1).await.map(drop)
    };
    seconds(draw).await.map(Some)
}

/// Five standard errors of Z, were the hits independent and twice as varied as they are; and the theory's own error.
fn z_tolerance(from: &Reading, to: &Reading, z: f64) -> f64 {
    let tally = to.tally.since(&from.tally);
    let (measured, hits) =
        if to.container.has_walls() { (z, tally.surface_collisions()) } else { (z - 1.0, tally.pair_collisions) };
    5.0 * 2.3 * measured / (hits as f64).sqrt() + THEORY_ERROR * z
}

/// Warms up for at most `duration` of wall-clock time, and then times the engine for as long again.
/// The row carries `name`.
pub async fn time(name: &str, scene: &Scene, engine: Engine, gpu: Option<&Gpu>, duration: Duration) -> Result<Row> {
    let (model, flight) = (scene.model(), scene.flight_time());
    if let (Some(gpu), Engine::Gpu) = (gpu, engine) {
        // An adapter's first use would add its check to the time of the start.
        gpu.verdict().await?;
    }
    let auto_takes_gpu = Engine::Auto.choose(scene, gpu).await?.0.is_some();
    let clock = Instant::now();
    let mut simulation = Simulation::with_gpu(scene, engine, gpu).await?;
    let start = simulation.read().await?;
    let start_up = clock.elapsed().as_secs_f64();

    simulation.advance_within((WARM_UP * flight).min(0.5 * scene.until()), duration).await?;
    let from = simulation.read().await?;
    let clock = Instant::now();
    // A scene that unfolds may not make sense past its end.
    let end = if model.has_only(crate::model::Features::CALM) && scene.actions().is_empty() {
        1e12 * flight
    } else {
        scene.until()
    };
    simulation.advance_within(end, duration).await?;
    let elapsed = clock.elapsed().as_secs_f64();
    let to = simulation.read().await?;

    let warm_up = 2.0 * from.tally.pair_collisions as f64 / model.atoms() as f64;
    let z = Interval::between(&from, &to).compressibility;
    let kt = crate::analysis::equilibrium_energy(simulation.model(), &from);
    let expected = kt
        .and_then(|kt| theory::equilibrium(model, kt))
        .ok()
        .filter(|_| scene.is_left_alone())
        .map(|gas| gas.compressibility);
    let is_thin = model.packing() < THIN && !model.container.has_walls();
    let is_settled = (from.time >= scene.least_warm_up() && warm_up >= SETTLED) || is_thin;
    let energy_drift = to.drift_since(&start);
    let max_overlap = grid::max_overlap(simulation.model(), &simulation.atoms().await?);
    let checks = [
        ("Z", !is_settled || expected.is_none_or(|expected| (z - expected).abs() <= z_tolerance(&from, &to, expected))),
        ("drift", energy_drift.abs() <= MAX_DRIFT),
        ("overlap", max_overlap <= MAX_OVERLAP),
    ];
    // lavapipe's timers stop measuring once a device has drawn.
    let profile = simulation.profile().await?;
    Ok(Row {
        scene: name.into(),
        engine: simulation.engine(),
        is_auto: auto_takes_gpu == simulation.gpu().is_some(),
        atoms: model.atoms(),
        packing: model.packing(),
        collisions_per_second: to.tally.since(&from.tally).pair_events() as f64 / elapsed,
        bytes_per_atom: simulation.bytes() as f64 / model.atoms() as f64,
        start_up,
        reading: seconds(async || simulation.read().await.map(drop)).await?,
        fetching: seconds(async || simulation.atoms().await.map(drop)).await?,
        drawing: drawing(gpu, &mut simulation, Shading::Plain).await?,
        shaded_drawing: drawing(gpu, &mut simulation, Shading::Fine).await?,
        warm_up_collisions_per_atom: warm_up,
        compressibility: z,
        compressibility_theory: expected,
        energy_drift,
        max_overlap,
        faults: checks.into_iter().filter(|check| !check.1).map(|check| check.0).collect(),
        profile,
    })
}
