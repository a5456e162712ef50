//! What is measured of a gas, and the one place that decides whether a theory applies to it.
//!
//! A run, the window and a film each attach an observer to their simulation. It samples the gas, finds the stretch of
//! time in which that was steady, and hands this evidence to every average, law and measurement alike.

mod averages;
mod clusters;
mod entropy;
mod evidence;
mod figure;
mod growth;
mod interval;
mod laws;
#[cfg(feature = "film")]
mod live;
#[cfg(feature = "film")]
pub(crate) mod local;
mod measurements;
mod observer;
mod order;
mod record;
mod samples;
mod series;
mod settling;
mod stretch;
mod summary;

pub use averages::{ChamberSummary, SpeciesSummary};
#[cfg(feature = "film")]
pub(crate) use entropy::entropy;
pub use figure::{Bound, Figure};
pub use interval::Interval;
#[cfg(feature = "film")]
pub(crate) use live::{Findings, state_pressure};
pub(crate) use measurements::{Bonds, Waves, pair_probe};
pub use observer::Event;
pub(crate) use observer::Observer;
pub(crate) use samples::equilibrium_energy;
pub use summary::{BallState, State, Stop, Summary, WallSummary};

pub use crate::grid::max_overlap;
use crate::theory::Theory;

/// A condition of a theory, and what to say if it fails.
fn require(condition: bool, otherwise: &'static str) -> Theory<()> {
    if condition { Ok(()) } else { Err(otherwise) }
}
