//! Runs with no window: warm-up, sampling and the summary, with progress as events that any front end can show.

mod checkpoint;
mod files;
mod images;
mod measuring;
mod session;
mod trajectory;

pub use checkpoint::Checkpoint;
pub(crate) use checkpoint::Saving;
pub use files::{Files, Recording};
pub use measuring::Measuring;
pub use session::{Session, Source};
pub(crate) use trajectory::with_frame;

pub use crate::analysis::Event;
use crate::{Result, Scene, Simulation, Summary, analysis::Observer};

/// Runs a fresh simulation of `scene` to the scene's end, and measures it.
pub async fn run(scene: &Scene, simulation: &mut Simulation, mut report: impl FnMut(Event)) -> Result<Summary> {
    let mut observer = Observer::new(scene, simulation).await?;
    while !observer.step(scene, simulation, f64::INFINITY, &mut report).await? {}
    observer.summary(scene, simulation, None).await
}
