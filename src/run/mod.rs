//! Runs with no window: warm-up, sampling and the summary, with progress as events that any front end can show.

pub mod bench;
mod checkpoint;
pub mod compare;
mod figures;
mod files;
mod progress;
mod samples;
mod series;
mod session;
mod studies;
mod summary;
pub mod sweep;

pub use checkpoint::Checkpoint;
pub use figures::Figure;
pub use files::{Files, Recording};
pub use samples::equilibrium_energy;
pub use session::{Session, Source};
pub use summary::{BallState, Summary, WallSummary};

use crate::{Result, Scene, Simulation, model::Reading};
use progress::Progress;

/// What a run reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The run has reached this simulated time.
    Progress { time: f64, until: f64 },
    /// A sample between `warm_up` and `until`.
    Sample(&'a Reading),
}

/// Runs a fresh simulation of `scene` to the scene's end, and measures it.
pub async fn run(scene: &Scene, simulation: &mut Simulation, mut report: impl FnMut(Event)) -> Result<Summary> {
    let mut progress = Progress::new(scene, simulation).await?;
    while !progress.step(scene, simulation, scene.until(), &mut report).await? {}
    progress.summary(scene, simulation).await
}
