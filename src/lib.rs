//! An exact hard-sphere gas on the GPU, checked by an independent CPU engine.
//!
//! Load a [`Scene`], start a [`Simulation`] of it, and either advance it yourself or let [`run()`] measure it:
//!
//! ```
#![doc = include_str!("../examples/helium.rs")]
//! ```

#![warn(missing_docs)]

pub mod analysis;
pub mod bench;
pub mod compare;
mod cpu;
mod error;
mod flight;
pub mod formats;
mod gases;
mod gpu;
mod grid;
pub mod model;
pub mod palette;
mod placement;
#[cfg_attr(not(feature = "film"), expect(dead_code, unused_imports, reason = "only `show` draws the apparatus"))]
pub mod render;
pub mod run;
pub mod scene;
#[cfg(feature = "film")]
pub mod show;
mod simulation;
pub mod statistics;
pub mod sweep;
pub mod theory;
pub mod units;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use analysis::Summary;
pub use error::{Error, InputError, Result};
pub use gpu::{Gpu, Profile, Tuning};
pub use run::run;
pub use scene::{Overrides, Scene};
pub use simulation::{Engine, Finding, Simulation, Speed, Test, Verdict};
