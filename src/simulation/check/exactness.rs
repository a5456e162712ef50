//! Whether the GPU engine makes the right collisions.

use super::{Finding, Sample, Test};
use crate::{
    Gpu, Result, Simulation,
    model::{Atom, Tally},
};

/// The most that the serial loop takes.
pub const ATOMS: u64 = 256;
/// The engines are compared after so many collisions an atom. Each magnifies rounding by up to a hundred.
const COLLISIONS: f64 = 0.8;
/// In thermal speeds. Rounding comes to about a hundredth of this, and one wrong collision to a hundred times as much.
const ASTRAY: f64 = 0.01;
/// The serial loop replays windows until it has made so many events.
const EVENTS: u64 = 120;
const MOST_WINDOWS: usize = 40;

/// Counts the collisions that only one engine made, and the atoms that they leave with different velocities.
pub async fn against_cpu(gpu: &Gpu, sample: &Sample) -> Result<Finding> {
    let end = async |gpu| -> Result<(Tally, Vec<Atom>)> {
        let mut simulation = Simulation::unchecked(&sample.start, gpu).await?;
        simulation.advance(COLLISIONS * sample.flight).await?;
        Ok((simulation.read().await?.tally, simulation.atoms().await?))
    };
    let (cpu, gpu) = (end(None).await?, end(Some(gpu)).await?);
    let agrees = |(a, b): &(&Atom, &Atom)| a.velocity.distance(b.velocity) < ASTRAY;
    let astray = cpu.1.len() - cpu.1.iter().zip(&gpu.1).filter(agrees).count();
    let [cpu, gpu] = [cpu.0, gpu.0].map(|tally| [tally.pair_collisions, tally.surface_collisions()]);
    let differences = cpu[0].abs_diff(gpu[0]) + cpu[1].abs_diff(gpu[1]) + astray as u64;
    Ok(Finding::new(sample.gas, Test::CpuEngine, cpu[0] + cpu[1], differences as f64, 0.0))
}

/// Counts the atoms that the serial loop leaves with other bits.
pub async fn against_serial_loop(gpu: &Gpu, sample: &Sample) -> Result<Finding> {
    let (mut events, mut differences) = (0, 0);
    if let Some(engine) = Simulation::unchecked(&sample.start, Some(gpu)).await?.core.on_device() {
        for _ in 0..MOST_WINDOWS {
            let (made, different) = engine.replay_window().await?;
            (events, differences) = (events + made, differences + different);
            if events >= EVENTS {
                break;
            }
        }
    }
    Ok(Finding::new(sample.gas, Test::SerialLoop, events, differences as f64, 0.0))
}
