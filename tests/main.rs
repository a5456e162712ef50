//! The integration tests, as one binary so that wgpu is linked once.

#[macro_use]
mod rig;

mod cli;
mod compare;
mod conservation;
mod determinism;
mod drawing;
mod edge_cases;
mod hit_for_hit;
mod long;
mod oracle;
mod scenes;
mod thermodynamics;
mod touching;
mod window;
