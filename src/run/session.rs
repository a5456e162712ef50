//! A measured run that can be stopped, saved and taken up again.

use std::path::Path;

use super::{Checkpoint, Event, checkpoint::Saving, trajectory::Written};
use crate::{
    Engine, Error, Gpu, Overrides, Result, Scene, Simulation, Summary, analysis::Observer, simulation::Saved,
    units::Quantity,
};

/// What a command's `SCENE` names.
pub enum Source {
    /// A scene, from time 0.
    Scene(Box<Scene>),
    /// A stored run, from where it stopped.
    Checkpoint(Box<Checkpoint>),
}

impl Source {
    /// Loads a built-in scene, a scene file or a checkpoint. Of a checkpoint, only the end can be overridden.
    pub fn load(name: &str, overrides: &Overrides) -> Result<Self> {
        if crate::scene::built_in(name).is_ok() || !Checkpoint::is_one(Path::new(name)) {
            return Ok(Self::Scene(Box::new(Scene::load(name, overrides)?)));
        }
        if !overrides.set.is_empty() || overrides.seed.is_some() || overrides.atoms.is_some() {
            return Err(Error::input("a checkpoint goes on as it was, so only its end and its engine can be changed")
                .with_help("to change the scene, start one from the final.xyz beside it"));
        }
        let mut checkpoint = Checkpoint::read(Path::new(name))?;
        if let Some(until) = &overrides.until {
            checkpoint.scene = checkpoint.scene.with_until(until)?;
        }
        let (scene, earliest) = (&checkpoint.scene, checkpoint.time().max(checkpoint.scene.warm_up().unwrap_or(0.0)));
        if !scene.is_open_ended() && scene.until() < earliest {
            let earliest = scene.units.show(earliest, Quantity::Time);
            return Err(Error::input(format!("`until` counts from time 0, and this run cannot end before {earliest}")));
        }
        Ok(Self::Checkpoint(Box::new(checkpoint)))
    }

    /// The scene, in either case.
    pub fn scene(&self) -> &Scene {
        match self {
            Self::Scene(scene) => scene,
            Self::Checkpoint(checkpoint) => &checkpoint.scene,
        }
    }

    /// The scene, for something that starts it more than once.
    pub fn fresh(self) -> Result<Scene> {
        match self {
            Self::Scene(scene) => Ok(*scene),
            Self::Checkpoint(_) => Err(Error::input("these runs start at time 0, so they cannot resume a checkpoint")
                .with_help("give the scene.toml or the final.xyz beside it")),
        }
    }

    /// Opens a GPU if this choice of engine may use one.
    pub async fn open_gpu(&self, engine: Engine) -> Result<Option<Gpu>> {
        match self {
            Self::Checkpoint(checkpoint) if engine == Engine::Auto && checkpoint.simulation.engine == Engine::Gpu => {
                Ok(Gpu::open().await.ok())
            }
            Self::Checkpoint(_) if engine == Engine::Auto => Ok(None),
            _ => engine.open_gpu(self.scene()).await,
        }
    }

    /// The scene and its simulation, at time 0 or at the checkpoint's, with a GPU that is already open or with none.
    pub async fn simulation(self, engine: Engine, gpu: Option<&Gpu>) -> Result<(Scene, Simulation)> {
        match self {
            Self::Scene(scene) => {
                Simulation::with_gpu(&scene, engine, gpu).await.map(|simulation| (*scene, simulation))
            }
            Self::Checkpoint(checkpoint) => {
                let simulation = restore(&checkpoint.scene, checkpoint.simulation, engine, gpu).await?.0;
                Ok((checkpoint.scene, simulation))
            }
        }
    }
}

/// `Auto` keeps to the engine that was running, if it can.
async fn restore(scene: &Scene, saved: Saved, engine: Engine, gpu: Option<&Gpu>) -> Result<(Simulation, bool)> {
    let engine = match (engine, gpu) {
        (Engine::Auto, Some(gpu)) if saved.engine == Engine::Gpu && gpu.verdict().await?.passed => Engine::Gpu,
        (Engine::Auto, _) => Engine::Cpu,
        (named, _) => named,
    };
    Simulation::restore(saved, scene.actions(), engine.choose(scene, gpu).await?.0).await
}

/// A run under way: a scene, its simulation, and what has been measured of that.
pub struct Session {
    /// What is run.
    pub scene: Scene,
    /// The atoms, and their engine.
    pub simulation: Simulation,
    observer: Observer,
    /// Set if it was resumed: whether it goes on bit for bit as the unbroken run would have.
    pub is_exact: Option<bool>,
    pub(super) trajectories: Vec<Written>,
}

impl Session {
    /// Starts or resumes a run, and opens a GPU if it needs one.
    pub async fn new(source: Source, engine: Engine) -> Result<Self> {
        let gpu = if matches!(source, Source::Checkpoint(_)) { source.open_gpu(engine).await? } else { None };
        match source {
            Source::Scene(scene) => {
                let mut simulation = Simulation::for_run(&scene, engine).await?;
                let observer = Observer::new(&scene, &mut simulation).await?;
                Ok(Self { scene: *scene, simulation, observer, is_exact: None, trajectories: Vec::new() })
            }
            Source::Checkpoint(checkpoint) => {
                let Checkpoint { scene, simulation, progress: mut observer, trajectories } = *checkpoint;
                let (simulation, is_exact) = restore(&scene, simulation, engine, gpu.as_ref()).await?;
                observer.plan(&scene, &simulation)?;
                Ok(Self { scene, simulation, observer, is_exact: Some(is_exact), trajectories })
            }
        }
    }

    /// Goes on towards time `to`, or the run's end if that is sooner, for a fifth of a second at most.
    /// Returns whether it is there.
    pub async fn step(&mut self, to: f64, mut report: impl FnMut(Event)) -> Result<bool> {
        self.observer.step(&self.scene, &mut self.simulation, to, &mut report).await
    }

    /// When the run ends, as far as is known.
    pub fn end(&self) -> f64 {
        self.observer.end()
    }

    /// What has been found so far.
    pub async fn summary(&mut self) -> Result<Summary> {
        self.observer.summary(&self.scene, &mut self.simulation, None).await
    }

    /// All that was found before a step failed with this error.
    pub(crate) async fn summary_up_to(&mut self, error: &Error) -> Result<Summary> {
        self.observer.summary(&self.scene, &mut self.simulation, Some(error)).await
    }

    /// Writes a checkpoint. If that fails, the file is left as it was.
    pub async fn save(&mut self, path: &Path) -> Result<()> {
        let (simulation, trajectories) = (self.simulation.save().await?, self.trajectories.clone());
        let saving = Saving { scene: &self.scene, simulation, progress: &self.observer, trajectories };
        crate::formats::write_whole(path, &saving.bytes()?)
    }
}
