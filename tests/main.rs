//! The integration tests, as one binary so that wgpu is linked once.

#[macro_use]
mod rig;

mod actions;
mod check;
mod checkpoints;
mod classroom;
mod cli;
mod compare;
mod conservation;
mod dense;
mod determinism;
mod drawing;
mod edge_cases;
mod files;
mod films;
mod fuzz;
mod hit_for_hit;
mod inelastic;
mod lessons;
mod long;
mod losses;
mod measurements;
mod oracle;
mod random_scenes;
mod rotation;
mod scale;
mod scenes;
mod settling;
mod starts;
mod sweeps;
#[cfg(target_os = "linux")]
mod system;
mod thermodynamics;
mod touching;
mod transport;
mod user;
mod walls;
mod wells;
mod window;
#[cfg(target_os = "linux")]
mod xvfb;
