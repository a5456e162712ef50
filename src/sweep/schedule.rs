//! Shares the runs of a sweep out among the cores and the GPU.

use std::{
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use parking_lot::Mutex;

use crate::{Engine, Gpu, Result, Scene, Simulation, Summary, analysis::Observer, simulation::copies_that_fit};

/// The caller has its turn at least this often.
const TICK: Duration = Duration::from_millis(100);

/// Runs that have each been given an engine.
pub struct Schedule<'a> {
    scenes: &'a [&'a Scene],
    /// For each run. Those on the GPU take turns.
    on_gpu: Vec<bool>,
    gpu: Option<Gpu>,
    /// How many run on the CPU engine at once. At first it is one for each core, as far as the memory allows.
    pub cpu_runs: usize,
}

/// Gives nothing if it is told to stop.
async fn run(scene: &Scene, gpu: Option<&Gpu>, stops: &AtomicBool) -> Result<Option<Summary>> {
    let mut simulation = Simulation::from_start(&scene.start()?, gpu).await?;
    let mut observer = Observer::new(scene, &mut simulation).await?;
    while !observer.step(scene, &mut simulation, f64::INFINITY, &mut |_| {}).await? {
        if stops.load(Relaxed) {
            return Ok(None);
        }
    }
    observer.summary(scene, &mut simulation, None).await.map(Some)
}

impl<'a> Schedule<'a> {
    /// Chooses each scene's engine as a single run would, and refuses any that does not fit.
    pub async fn new(scenes: &'a [&'a Scene], engine: Engine) -> Result<Self> {
        let engines =
            Vec::from_iter(scenes.iter().map(|scene| if engine.is_short_run(scene) { Engine::Cpu } else { engine }));
        let largest =
            scenes.iter().zip(&engines).filter(|own| *own.1 != Engine::Cpu).max_by_key(|own| own.0.model().atoms());
        let gpu = match largest {
            Some((scene, _)) => engine.open_gpu(scene).await?,
            None => None,
        };
        let mut on_gpu = Vec::new();
        for (scene, engine) in scenes.iter().zip(engines) {
            on_gpu.push(engine.choose(scene, gpu.as_ref()).await?.0.is_some());
        }
        let most_atoms = scenes.iter().map(|scene| scene.model().atoms()).max().unwrap_or(0);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self { scenes, on_gpu, gpu, cpu_runs: cores.min(copies_that_fit(most_atoms)).max(1) })
    }

    /// Makes the runs on other threads, and hands each one's place and outcome to `take` as it ends.
    /// That is also called with nothing, ten times a second. If it returns false, all runs are given up.
    pub fn run(&self, mut take: impl FnMut(Option<(usize, Result<Summary>)>) -> bool) {
        let queue =
            |on_gpu: bool| Mutex::new((0..self.scenes.len()).filter(move |&place| self.on_gpu[place] == on_gpu));
        let (queues, stops, (sender, finished)) = ([false, true].map(queue), &AtomicBool::new(false), mpsc::channel());
        std::thread::scope(|scope| {
            for gpu in std::iter::repeat_n(None, self.cpu_runs.min(self.scenes.len())).chain(self.gpu.iter().map(Some))
            {
                let (queue, sender) = (&queues[usize::from(gpu.is_some())], sender.clone());
                let mut places = std::iter::from_fn(|| queue.lock().next().filter(|_| !stops.load(Relaxed)));
                scope.spawn(move || {
                    places.try_for_each(|place| {
                        sender.send((place, pollster::block_on(run(self.scenes[place], gpu, stops)).transpose()?)).ok()
                    })
                });
            }
            drop(sender);
            while !stops.load(Relaxed) {
                match finished.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    outcome => stops.store(!take(outcome.ok()), Relaxed),
                }
            }
        });
    }
}
