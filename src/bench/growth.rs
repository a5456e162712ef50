//! Times jobs whose cost could grow as the square of their size, at one size and at ten times that.

use std::io::Cursor;

use serde::Serialize;
use web_time::{Duration, Instant};

use super::{gas, seconds};
use crate::{
    Engine, Error, Gpu, Overrides, Result, Scene, Simulation,
    formats::{AtomTable, Format},
    run::with_frame,
    sweep::{Rows, Sweep},
    units::Units,
};

/// One job at two sizes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Growth {
    /// What there is more of.
    pub name: &'static str,
    /// The engine that ran it.
    pub engine: Engine,
    /// The second is ten times the first.
    pub sizes: [usize; 2],
    /// To read the scene, run it, and write its results to memory.
    pub seconds: [f64; 2],
    /// For a gas, the time for a collision at the larger size, over that in a plain gas of the same packing.
    pub over_plain: Option<f64>,
}

const PACKING: f64 = 0.2;
/// The atoms of the gases fly for this long, in which each has five collisions.
const TIME: f64 = 1.0;
const ATOM: &str = "mass=1,radius=0.5,temperature=1";

fn parse(text: &str, atoms: Option<AtomTable>) -> Result<Scene> {
    Scene::parse_with(&format!("units='reduced'\nrun.warm_up=0\n{text}"), "benchmark", &Overrides::default(), atoms)
}

fn side_for(atoms: usize) -> f64 {
    (atoms as f64 * std::f64::consts::FRAC_PI_6 / PACKING).cbrt()
}

fn plain(atoms: usize) -> Result<Scene> {
    parse(&format!("run.until={TIME}\nbox.size={}\ngas={{count={atoms},{ATOM}}}", side_for(atoms)), None)
}

fn cloud(atoms: usize) -> Result<Scene> {
    let side = side_for(atoms);
    parse(
        &format!(
            "run.until={TIME}\nbox.size={}\ngas={{count={atoms},{ATOM},region=[[0,0,0],[{side},{side},{side}]]}}",
            45.0 * side
        ),
        None,
    )
}

fn radii(atoms: usize) -> Result<Scene> {
    let (positions, velocities) =
        plain(atoms)?.start()?.atoms.iter().map(|atom| (atom.position, atom.velocity)).unzip();
    let radii = (0..atoms).map(|k| 0.5 - 0.02 * k as f64 / atoms as f64).collect();
    let table = AtomTable { positions, velocities, radii, masses: vec![1.0; atoms], ..AtomTable::default() };
    parse(&format!("run.until={TIME}\nbox.size={}", side_for(atoms)), Some(table))
}

fn gases(count: usize) -> Result<Scene> {
    parse(
        &format!(
            "run.until={TIME}\nbox.size={}\ngas=[{}]",
            side_for(count),
            format!("{{count=1,{ATOM}}},").repeat(count)
        ),
        None,
    )
}

fn actions(count: usize) -> Result<Scene> {
    let actions: String = (1..=count).map(|at| format!("{{at={at},reverse=true}},")).collect();
    parse(&format!("run.until={count}\nbox.size=10\ngas={{count=4,{ATOM}}}\naction=[{actions}]"), None)
}

fn obstacles(count: usize) -> Result<Scene> {
    let (rows, columns) = (count.isqrt(), count / count.isqrt());
    let pegs = format!("obstacle={{position=[2,2],radius=0.5,repeat=[{rows},{columns}],spacing=[4,4]}}");
    parse(&format!("run.until=50\nbox.size=[{},{}]\ngas={{count={count},{ATOM}}}\n{pegs}", 4 * rows, 4 * columns), None)
}

/// Reads a scene, runs it, and writes all that a folder of results would have of its atoms.
async fn whole_run(load: impl Fn() -> Result<Scene>, gpu: Option<&Gpu>) -> Result<()> {
    let scene = load()?;
    let mut simulation = Simulation::from_start(&scene.start()?, gpu).await?;
    crate::run(&scene, &mut simulation, |_| {}).await?;
    Scene::from_bytes(&scene.to_bytes())?;
    with_frame(&scene, &simulation, &simulation.atoms().await?, |frame| {
        frame.write(Format::Xyz, 0, &mut Cursor::new(Vec::new()))
    })
    .map_err(|error| Error::output("a frame".as_ref(), error))
}

async fn seconds_per_collision(scene: &Scene, gpu: Option<&Gpu>) -> Result<f64> {
    let (start, mut least) = (scene.start()?, f64::INFINITY);
    for _ in 0..3 {
        let mut simulation = Simulation::from_start(&start, gpu).await?;
        let clock = Instant::now();
        simulation.advance_within(TIME, Duration::from_secs(3)).await?;
        least = least.min(clock.elapsed().as_secs_f64() / simulation.read().await?.tally.pair_collisions as f64);
    }
    Ok(least)
}

/// Lists the runs of a sweep, and makes its table and its plots from one run's results.
async fn sweep(rows: usize) -> Result<()> {
    let load = |overrides: &Overrides| Scene::load("fluid", overrides);
    let overrides = Overrides { atoms: Some(4), until: Some("1".into()), ..Overrides::default() };
    let sweep = Sweep { overrides, variations: vec![format!("box.packing=0.01..0.1:{rows}").parse()?], repeats: 1 };
    let (jobs, mut table, scene) =
        (sweep.jobs(&load)?, Rows::new(&sweep), gas(4, &["run.until=1", "box.packing=0.01"])?);
    let summary = crate::run(&scene, &mut Simulation::from_start(&scene.start()?, None).await?, |_| {}).await?;
    for (place, job) in jobs.iter().enumerate() {
        table.add(place, job, Engine::Cpu, &summary);
        table.line(place);
    }
    table.text();
    sweep.charts(&load, &table).iter().try_for_each(|chart| chart.to_svg(Units::Reduced).map(drop))
}

/// Times each job on the CPU engine, or those that are gases on this GPU. Sizes are `scale` times the usual, at most 1.
pub async fn time_growth(scale: f64, gpu: Option<&Gpu>) -> Result<Vec<Growth>> {
    type Job = (&'static str, usize, fn(usize) -> Result<Scene>, bool);
    let jobs: [Job; 5] = [
        ("atoms of a cloud in an empty box", 4000, cloud, true),
        ("atoms, each with its own radius", 6400, radii, true),
        ("[[gas]] tables", 4000, gases, false),
        ("actions", 40_000, actions, false),
        ("obstacles", 400, obstacles, false),
    ];
    let (engine, mut rows) = (if gpu.is_some() { Engine::Gpu } else { Engine::Cpu }, Vec::new());
    let sizes_for = |usual: usize| [1, 10].map(|times| times * ((usual as f64 * scale.min(1.0)) as usize).max(20));
    for (name, usual, load, is_gas) in jobs.into_iter().filter(|job| job.3 || gpu.is_none()) {
        let sizes = sizes_for(usual);
        let time = async |size| seconds(async || whole_run(|| load(size), gpu).await).await;
        let over_plain = match is_gas {
            true => Some(
                seconds_per_collision(&load(sizes[1])?, gpu).await?
                    / seconds_per_collision(&plain(sizes[1])?, gpu).await?,
            ),
            false => None,
        };
        rows.push(Growth { name, engine, sizes, seconds: [time(sizes[0]).await?, time(sizes[1]).await?], over_plain });
    }
    if gpu.is_none() {
        let (sizes, time) = (sizes_for(2000), async |rows| seconds(async || sweep(rows).await).await);
        rows.push(Growth {
            name: "rows of a sweep",
            engine,
            sizes,
            seconds: [time(sizes[0]).await?, time(sizes[1]).await?],
            over_plain: None,
        });
    }
    Ok(rows)
}
