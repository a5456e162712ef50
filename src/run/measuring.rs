//! Measures a simulation that is already under way.

use crate::{Error, Result, Scene, Simulation, Summary, analysis::Observer};

/// A run that begins wherever its simulation has got to.
pub struct Measuring {
    scene: Scene,
    observer: Observer,
}

impl Measuring {
    /// The simulation is one of `scene`, and is to be measured for the time `span`, which may be 0 for its structure
    /// as it is. `names` is a list of measurements as a scene file has it, such as `["viscosity"]`.
    pub async fn new(scene: &Scene, simulation: &mut Simulation, names: &str, span: f64) -> Result<Self> {
        if !(0.0..f64::INFINITY).contains(&span) {
            return Err(Error::input("a measurement cannot take a negative time"));
        }
        let times = [simulation.time(), simulation.time() + span];
        let scene = scene.measuring(names, times, simulation.model(), simulation.changed_at())?;
        Ok(Self { observer: Observer::from_now(&scene, simulation).await?, scene })
    }

    /// Goes on for a fifth of a second at most. Returns whether the time is up.
    pub async fn step(&mut self, simulation: &mut Simulation) -> Result<bool> {
        self.observer.step(&self.scene, simulation, f64::INFINITY, &mut |_| {}).await
    }

    /// What has been found so far.
    pub async fn summary(&mut self, simulation: &mut Simulation) -> Result<Summary> {
        self.observer.summary(&self.scene, simulation, None).await
    }
}
