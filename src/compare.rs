//! Runs one start on both engines, and judges whether they tell the same story.
//!
//! First hit for hit, for as long as chaos allows. Then statistically, over the scene's whole run.

use glam::DVec3;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde::Serialize;

use crate::{
    Engine, Gpu, Result, Scene, Simulation, Summary,
    model::{Atom, Start},
    run,
    run::Event,
    simulation::check_memory,
    statistics::Average,
};

/// Each of the four statistical checks fails by chance at most this often, which keeps the whole under 1 in 1,000.
const FALSE_ALARM: f64 = 1e-4;
/// Relative differences below this are rounding in f32.
const ROUNDING: f64 = 1e-5;
/// An atom has left its twin once their velocities differ by this fraction of the typical speed.
const ASTRAY: f64 = 1e-3;
/// The hit-for-hit stage ends after so many looks, even if the engines never part.
const MAX_LOOKS: usize = 80;

/// What both engines made of one scene.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Whether every check passed.
    pub agree: bool,
    /// The first collisions, one by one.
    pub hit_for_hit: HitForHit,
    /// The averages and the totals.
    pub checks: Vec<Check>,
    /// The CPU engine's run.
    pub cpu: Summary,
    /// The GPU engine's run.
    pub gpu: Summary,
}

/// How long the engines follow the same history.
#[derive(Clone, Debug, Serialize)]
pub struct HitForHit {
    /// False if they part sooner than rounding can explain.
    pub agree: bool,
    /// The moments at which the two were compared.
    pub looks: Vec<Look>,
    /// The factor by which their separation grows with each collision of an atom.
    pub growth_per_collision: Option<f64>,
}

/// Both engines at one moment. Pairs of values are the CPU's and then the GPU's.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Look {
    /// The simulated time.
    pub time: f64,
    /// On the CPU, and on the GPU.
    pub pair_collisions: [u64; 2],
    /// Likewise.
    pub wall_collisions: [u64; 2],
    /// The median distance between an atom and its twin, in diameters.
    pub separation: f64,
    /// Of the atoms that have bounced, the fraction whose velocity is no longer their twin's.
    pub astray: f64,
}

/// One quantity, on both engines.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// What it is, in words.
    pub name: &'static str,
    /// The chance that two runs of the same physics would differ this much.
    pub p_value: f64,
    /// Whether the difference is within what is allowed.
    pub agree: bool,
}

/// Compares the engines on a scene. Events are reported with their engine, or [`Engine::Auto`] while both run.
pub async fn compare(scene: &Scene, gpu: &Gpu, report: impl FnMut(Engine, Event)) -> Result<Comparison> {
    check_memory(scene, 2, Some(gpu))?;
    let start = scene.start()?;
    compare_starts(scene, [&start, &start], gpu, report).await
}

/// The same, with one start for the CPU engine and one for the GPU engine.
pub async fn compare_starts(
    scene: &Scene,
    starts: [&Start; 2],
    gpu: &Gpu,
    mut report: impl FnMut(Engine, Event),
) -> Result<Comparison> {
    let hit_for_hit = hit_for_hit(scene, starts, gpu, |event| report(Engine::Auto, event)).await?;
    let cpu =
        run(scene, &mut Simulation::from_start(starts[0], None).await?, |event| report(Engine::Cpu, event)).await?;
    let gpu = run(scene, &mut Simulation::from_start(starts[1], Some(gpu)).await?, |event| report(Engine::Gpu, event))
        .await?;
    let checks = statistical_checks(&cpu, &gpu);
    Ok(Comparison { agree: hit_for_hit.agree && checks.iter().all(|check| check.agree), hit_for_hit, checks, cpu, gpu })
}

/// Tests whether two runs of one scene differ by more than their errors allow.
pub fn statistical_checks(a: &Summary, b: &Summary) -> Vec<Check> {
    let averages = |name, a: Option<Average>, b: Option<Average>| Some((name, a?.chance_of_difference(&b?, ROUNDING)));
    let balanced = a.energy_drift.abs().max(b.energy_drift.abs()) <= ROUNDING;
    let fits = a
        .speeds
        .iter()
        .zip(&b.speeds)
        .filter(|(a, b)| a.theory.is_some() && b.theory.is_some())
        .filter_map(|(a, b)| a.fit_to(b));
    // The worst of several species is that many times likelier to be bad by chance.
    let worst_fit = fits.map(|fit| (fit.p_value * a.speeds.len() as f64).min(1.0)).reduce(f64::min);
    let checks = [
        averages("temperature", a.temperature, b.temperature),
        averages("pressure", a.pressure, b.pressure),
        averages("collision_rate", a.collision_rate, b.collision_rate),
        worst_fit.map(|p_value| ("speeds", p_value)),
        Some(("energy_drift", balanced.into())),
    ];
    checks.into_iter().flatten().map(|(name, p_value)| Check { name, p_value, agree: p_value >= FALSE_ALARM }).collect()
}

async fn hit_for_hit(
    scene: &Scene,
    starts: [&Start; 2],
    gpu: &Gpu,
    mut report: impl FnMut(Event),
) -> Result<HitForHit> {
    let mut twins =
        [Simulation::from_start(starts[0], None).await?, Simulation::from_start(starts[1], Some(gpu)).await?];
    let (until, step) = (scene.until(), 0.25 * scene.flight_time());
    let mut looks: Vec<Look> = Vec::new();
    let mut time = 0.0;
    while looks.len() < MAX_LOOKS && time < until && looks.last().is_none_or(|look| look.astray < 0.9) {
        time = (time + step.max(0.1 * time)).min(until);
        looks.push(look(scene, starts[0], &mut twins, time).await?);
        report(Event::Progress { time, until });
    }
    drop(twins);

    // In a gas the first collisions say most, before chaos has had any effect. A few balls are judged throughout.
    let first_hits =
        looks.iter().position(|look| look.pair_collisions[0] as usize >= (scene.model().atoms() / 4).min(100));
    let judged = &looks[..first_hits.filter(|_| !scene.is_mechanics()).map_or(looks.len(), |last| last + 1)];
    let agree = match judged.iter().find(|look| look.astray > 0.4) {
        Some(parting) => rounding_explains(scene, starts[0], parting).await?,
        None => true,
    };
    Ok(HitForHit { agree, growth_per_collision: growth(&looks, scene.model().atoms()), looks })
}

async fn look(scene: &Scene, start: &Start, twins: &mut [Simulation; 2], time: f64) -> Result<Look> {
    let mut look = Look { time, pair_collisions: [0; 2], wall_collisions: [0; 2], separation: 0.0, astray: 0.0 };
    let mut atoms: [Vec<Atom>; 2] = Default::default();
    for (k, twin) in twins.iter_mut().enumerate() {
        twin.advance(time).await?;
        let tally = twin.read().await?.tally;
        (look.pair_collisions[k], look.wall_collisions[k]) = (tally.pair_collisions, tally.surface_collisions());
        atoms[k] = twin.atoms().await?;
    }
    let (model, tolerance) = (twins[0].model(), ASTRAY * scene.typical_speed());
    let differ = |a: DVec3, b: DVec3| a.distance(b) > tolerance.max(ASTRAY * a.length());
    let (mut bounced, mut astray, mut separations) = (0, 0, Vec::new());
    for ((a, b), before) in atoms[0].iter().zip(&atoms[1]).zip(&start.atoms) {
        // A wall only changes a sign, so among many atoms it would hide a fault in the collisions.
        let has_bounced = |atom: &Atom| differ(atom.velocity.abs(), before.velocity.abs());
        bounced += usize::from(has_bounced(a) || has_bounced(b) || differ(a.velocity, b.velocity));
        astray += usize::from(differ(a.velocity, b.velocity));
        separations.push(model.container.separation(a.position, b.position).length() / (2.0 * model.kind(a).radius));
    }
    if !separations.is_empty() {
        let middle = separations.len() / 2;
        look.separation = *separations.select_nth_unstable_by(middle, f64::total_cmp).1;
    }
    look.astray = astray as f64 / bounced.max(1) as f64;
    Ok(look)
}

/// Whether the CPU engine parts from itself as early, when its start is disturbed about as much as f32 disturbs it.
/// That is so where hits are simultaneous, or where chaos is very fast.
async fn rounding_explains(scene: &Scene, start: &Start, parting: &Look) -> Result<bool> {
    let mut rng = ChaCha8Rng::seed_from_u64(scene.seed);
    // With few atoms, one disturbance may happen to leave the order of two hits as it was.
    for _ in 0..(10_000 / start.atoms.len()).clamp(1, 32) {
        // The engines also draw different random numbers, for thermal walls and for atoms that come and go.
        let mut nudged = Start { seed: rng.random(), ..start.clone() };
        for atom in &mut nudged.atoms {
            let radius = start.model.kind(atom).radius;
            for axis in start.model.container.axes() {
                atom.position[axis] += ROUNDING * radius * rng.random_range(-1.0..1.0);
                atom.velocity[axis] *= 1.0 + 0.1 * ROUNDING * rng.random_range(-1.0..1.0);
            }
        }
        let mut twins = [Simulation::from_start(start, None).await?, Simulation::from_start(&nudged, None).await?];
        if look(scene, start, &mut twins, parting.time).await?.astray >= 0.5 * parting.astray {
            return Ok(true);
        }
    }
    Ok(false)
}

/// From the first and last looks at which the separation is above rounding and below a diameter.
fn growth(looks: &[Look], atoms: usize) -> Option<f64> {
    let mut growing = looks.iter().filter(|look| (1e-6..0.3).contains(&look.separation));
    let (first, last) = (growing.next()?, growing.next_back()?);
    let collisions = 2.0 * (last.pair_collisions[0] - first.pair_collisions[0]) as f64 / atoms as f64;
    (collisions >= 1.0).then(|| (last.separation / first.separation).powf(1.0 / collisions))
}
