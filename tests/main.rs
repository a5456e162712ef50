//! The integration tests, as one binary so that wgpu is linked once.

#[macro_use]
mod rig;

mod actions;
mod cli;
mod compare;
mod conservation;
mod determinism;
mod drawing;
mod edge_cases;
mod hit_for_hit;
mod inelastic;
mod lessons;
mod long;
mod oracle;
mod scale;
mod scenes;
mod thermodynamics;
mod touching;
mod walls;
mod window;
