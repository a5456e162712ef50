//! An exact hard-sphere gas on the GPU, checked by an independent CPU engine.
//!
//! Load a [`Scene`], start a [`Simulation`] of it, and either advance it yourself or let [`run()`] measure it:
//!
//! ```
#![doc = include_str!("../examples/helium.rs")]
//! ```

mod cpu;
mod error;
mod flight;
mod gpu;
mod grid;
pub mod measure;
pub mod model;
pub mod output;
pub mod render;
pub mod run;
pub mod scene;
#[cfg(feature = "film")]
pub mod show;
mod simulation;
pub mod theory;
pub mod units;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use error::{Error, InputError, Result};
pub use gpu::{Gpu, Profile, Tuning};
pub use run::{Summary, run};
pub use scene::{Overrides, Scene};
pub use simulation::{Engine, Finding, Simulation, Speed, Test, Verdict};
