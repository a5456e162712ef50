//! The longer runs of the check, which tune the engine, time it beside the CPU engine and measure its drift.

use web_time::{Duration, Instant};

use super::{Finding, Gas, Sample, Speed, Test, Verdict};
use crate::{
    Gpu, Result, Simulation,
    gpu::{GpuEngine, Tuning},
    model::Atom,
};

/// In a small gas a GPU mostly waits for its own dispatches, and a large one keeps it busy.
const SMALL: u64 = 2000;
const LARGE: u64 = 131_072;
const LARGE_IN_SOFTWARE: u64 = 12_000;
/// How long one timing takes, and the drift of one gas is followed.
const STINT: Duration = Duration::from_millis(20);
const DRIFT_TIME: Duration = Duration::from_millis(100);
/// However slow the adapter, drift is followed for so many collisions. They show a bias of 5 parts in 10⁹ in each.
const LEAST_COLLISIONS: u64 = 15_000;
/// A choice must save this share of the time, so that noise does not decide.
const GAIN: f64 = 0.07;
/// The most lanes in a team, and in a dispatch that has teams.
const TEAMS: [(u32, u32); 3] = [(8, 4096), (32, 16_384), (32, 65_536)];

/// A stretch of a run that has warmed up.
struct Stint {
    seconds: f64,
    collisions: u64,
    windows: u32,
    /// The simulated time at its end.
    time: f64,
}

/// Runs for `duration` and at least so many collisions.
async fn stint(simulation: &mut Simulation, sample: &Sample, duration: Duration, least: u64) -> Result<Stint> {
    let windows = |simulation: &mut Simulation| simulation.core.on_device().map_or(0, |engine| engine.windows());
    let (before, first) = (simulation.read().await?.tally.pair_collisions, windows(simulation));
    let (mut seconds, mut collisions) = (0.0, 0);
    // An engine that makes no collisions still gets to this time.
    let end = 1e4 * sample.flight;
    while collisions < least && simulation.time() < end {
        let clock = Instant::now();
        simulation.advance_within(end, duration).await?;
        seconds += clock.elapsed().as_secs_f64();
        collisions = simulation.read().await?.tally.pair_collisions - before;
    }
    Ok(Stint { seconds, collisions, windows: windows(simulation) - first, time: simulation.time() })
}

/// A run whose shaders have been compiled, which some drivers leave until the first dispatch.
async fn warm(sample: &Sample, gpu: Option<&Gpu>) -> Result<Simulation> {
    let mut simulation = Simulation::unchecked(&sample.start, gpu).await?;
    stint(&mut simulation, sample, STINT / 4, 1).await?;
    Ok(simulation)
}

/// The seconds that the run takes from a quarter of `time` to its end, and the atoms then.
async fn trial(sample: &Sample, gpu: &Gpu, time: f64) -> Result<(f64, Vec<Atom>)> {
    let mut simulation = Simulation::unchecked(&sample.start, Some(gpu)).await?;
    simulation.advance(0.25 * time).await?;
    let clock = Instant::now();
    simulation.advance(time).await?;
    Ok((clock.elapsed().as_secs_f64(), simulation.atoms().await?))
}

/// Of several tunings the fastest over all the samples, among those that give the same bits as the adapter's present one.
async fn fastest(gpu: &Gpu, samples: &[&Sample], others: &[Tuning]) -> Result<Tuning> {
    // The logarithm of each one's time over the present one's.
    let mut costs = vec![0.0; others.len()];
    for sample in samples {
        let time = stint(&mut warm(sample, Some(gpu)).await?, sample, STINT, 1).await?.time;
        let usual = trial(sample, gpu, time).await?;
        for (cost, &tuning) in costs.iter_mut().zip(others).filter(|(cost, _)| **cost < 1.0) {
            *cost += match trial(sample, &gpu.tuned(tuning), time).await {
                Ok((seconds, atoms)) if atoms == usual.1 => (seconds / usual.0).ln(),
                _ => gpu.faults.forgive().map(|()| f64::INFINITY)?,
            };
        }
    }
    let gains = costs.into_iter().zip(others).filter(|(cost, _)| *cost < -GAIN);
    Ok(gains.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(gpu.tuning, |best| *best.1))
}

async fn tune(gpu: &Gpu, small: &[Sample], large_dense: &Sample) -> Result<Gpu> {
    let gpu = gpu.tuned(fastest(gpu, &[large_dense], &[Tuning { group: 64, ..gpu.tuning }]).await?);
    if !gpu.has_subgroups() {
        return Ok(gpu);
    }
    let teams = TEAMS.map(|(team, team_threads)| Tuning { team, team_threads, ..gpu.tuning });
    let best = gpu.tuned(fastest(&gpu, &[&small[Gas::Dense as usize], large_dense], &teams).await?);
    // Each gas has its own variant of the shaders, in which teams must give the same bits too.
    for sample in small.iter().filter(|sample| best.tuning != gpu.tuning && sample.gas != Gas::Dense) {
        let usual = trial(sample, &gpu, sample.flight).await?.1;
        if !trial(sample, &best, sample.flight).await.is_ok_and(|(_, atoms)| atoms == usual) {
            return gpu.faults.forgive().map(|()| gpu);
        }
    }
    Ok(best)
}

pub async fn tune_and_time(gpu: &Gpu, verdict: &mut Verdict) -> Result<()> {
    let atoms = if gpu.is_software() { LARGE_IN_SOFTWARE } else { LARGE.min(GpuEngine::most_atoms(gpu)) };
    let samples = |atoms| Gas::ALL.into_iter().map(|gas| gas.sample(atoms)).collect::<Result<Vec<_>>>();
    let (small, large) = (samples(SMALL)?, samples(atoms)?);
    let gpu = &tune(gpu, &small, &large[Gas::Dense as usize]).await?;

    let mut seconds_per_atom: f64 = 0.0;
    for sample in small.iter().filter(|sample| sample.gas != Gas::Walled).chain(&large) {
        let (model, mut simulation) = (&sample.start.model, warm(sample, Some(gpu)).await?);
        let on_gpu = if model.atoms() as u64 == SMALL {
            stint(&mut simulation, sample, STINT, 1).await?
        } else {
            let long = stint(&mut simulation, sample, DRIFT_TIME, LEAST_COLLISIONS).await?;
            let (collisions, watch) = (simulation.read().await?.tally.pair_collisions, &simulation.watch);
            verdict.findings.push(Finding::new(sample.gas, Test::Drift, collisions, watch.drift.abs(), watch.rounding));
            seconds_per_atom = seconds_per_atom.max(long.seconds / f64::from(long.windows) / model.atoms() as f64);
            long
        };
        if sample.gas != Gas::Walled {
            let on_cpu = stint(&mut warm(sample, None).await?, sample, STINT, 1).await?;
            let [gpu, cpu] = [on_gpu, on_cpu].map(|stint| stint.collisions as f64 / stint.seconds);
            verdict.speeds.push(Speed { packing: model.packing(), atoms: model.atoms(), gpu, cpu });
        }
    }
    verdict.tuning = gpu.tuning.paced(seconds_per_atom, gpu.is_software());
    Ok(())
}
