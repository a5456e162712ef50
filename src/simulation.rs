//! The handle on a running gas: one interface over both engines, and the choice between them.

use web_time::{Duration, Instant};

use crate::{
    Error, Result,
    cpu::CpuEngine,
    gpu::{Gpu, GpuEngine, Profile},
    model::{Atom, Corner, Model, Reading, Sprite, Start},
    scene::Scene,
    units::grouped,
};

/// With fewer atoms than this a GPU mostly waits for its own dispatches, and one CPU core is faster.
const GPU_FROM_ATOMS: usize = 8000;
/// Host memory for each atom at the peak: the CPU engine, a copy of the state, and the search for overlaps.
const HOST_BYTES_PER_ATOM: u64 = 300;

/// Which engine to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// The faster one for the scene and the machine.
    #[default]
    Auto,
    /// On any adapter, even a software one.
    Gpu,
    Cpu,
}

enum Core {
    Cpu(Box<CpuEngine>),
    Gpu(Box<GpuEngine>),
}

/// A gas at some time, which can be advanced and looked at. Looking never changes the run.
///
/// Methods that may wait for the GPU are `async`. Native programs can call them through `pollster::block_on`.
pub struct Simulation {
    core: Core,
    model: Model,
    /// The thermal energy by which speeds are binned: that of the start.
    kt: f64,
    note: Option<String>,
    /// Where the trails begin.
    first_corners: Vec<Corner>,
}

impl Simulation {
    /// Starts a scene, and opens a GPU if it needs one.
    pub async fn new(scene: &Scene, engine: Engine) -> Result<Self> {
        let gpu = match engine {
            Engine::Gpu => Some(Gpu::open().await?),
            Engine::Auto if scene.model().atoms() >= GPU_FROM_ATOMS => Gpu::open().await.ok(),
            _ => None,
        };
        Self::with_gpu(scene, engine, gpu.as_ref()).await
    }

    /// Starts a scene with a GPU that is already open, or with none.
    pub async fn with_gpu(scene: &Scene, engine: Engine, gpu: Option<&Gpu>) -> Result<Self> {
        let fits = |gpu| GpuEngine::memory_for(gpu, scene.model(), scene.trails());
        let (gpu, note) = match (engine, gpu) {
            (Engine::Gpu, _) => (Some(gpu.ok_or(Error::NoAdapter)?), None),
            (Engine::Cpu, _) => (None, None),
            _ if scene.model().atoms() < GPU_FROM_ATOMS => (None, Some("it is the faster one for so few atoms".into())),
            (_, Some(gpu)) if !gpu.is_software() => {
                fits(gpu).map_or_else(|why| (None, Some(why.to_string())), |_| (Some(gpu), None))
            }
            _ => (None, Some("no GPU was found".into())),
        };
        let device_bytes =
            gpu.map(fits).transpose().map_err(|error| error.with_help("the CPU engine may run it: --engine cpu"))?;
        check_memory(scene.model().atoms(), device_bytes.filter(|_| gpu.is_some_and(Gpu::is_software)).unwrap_or(0))?;
        Ok(Self { note, ..Self::from_start(&scene.start()?, gpu).await? })
    }

    /// Runs a start on this GPU, or on the CPU engine if there is none.
    pub async fn from_start(start: &Start, gpu: Option<&Gpu>) -> Result<Self> {
        let core = match gpu {
            Some(gpu) => Core::Gpu(Box::new(GpuEngine::new(gpu, start).await?)),
            None => Core::Cpu(Box::new(CpuEngine::new(start))),
        };
        let kt = 2.0 * start.model.kinetic_energy(&start.atoms) / start.model.freedom().max(1) as f64;
        let corner = |&id: &u32| {
            let Atom { position, velocity, .. } = start.atoms[id as usize];
            Corner { id, time: 0.0, position, velocity }
        };
        let first_corners = start.trails.iter().map(corner).collect();
        Ok(Self { core, first_corners, model: start.model.clone(), kt: if kt > 0.0 { kt } else { 1.0 }, note: None })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The engine that really runs: never [`Engine::Auto`].
    pub fn engine(&self) -> Engine {
        if self.gpu().is_some() { Engine::Gpu } else { Engine::Cpu }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        if let Core::Gpu(engine) = &self.core { Some(engine.gpu()) } else { None }
    }

    /// Why [`Engine::Auto`] took the CPU engine, if it did.
    pub fn why_cpu(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// The kT whose thermal speeds √(kT/m) are the unit of the histograms.
    pub fn histogram_energy(&self) -> f64 {
        self.kt
    }

    pub fn time(&self) -> f64 {
        match &self.core {
            Core::Cpu(engine) => engine.time(),
            Core::Gpu(engine) => engine.time(),
        }
    }

    /// Runs up to time `until`.
    pub async fn advance(&mut self, until: f64) -> Result<()> {
        self.advance_within(until, Duration::MAX).await
    }

    /// Runs towards time `until`, and returns early when about `budget` of wall-clock time is spent.
    pub async fn advance_within(&mut self, until: f64, budget: Duration) -> Result<()> {
        if !until.is_finite() || until < self.time() {
            return Err(Error::input(format!("cannot advance from time {:e} to time {until:e}", self.time())));
        }
        let deadline = Instant::now().checked_add(budget);
        match &mut self.core {
            Core::Cpu(engine) => engine.advance(until, deadline),
            Core::Gpu(engine) => engine.advance(until, deadline).await,
        }
    }

    /// The totals, the energy and the speeds, now. The GPU engine reduces them on the device.
    pub async fn read(&mut self) -> Result<Reading> {
        match &mut self.core {
            Core::Cpu(engine) => Ok(engine.read(self.kt)),
            Core::Gpu(engine) => engine.read(self.kt).await,
        }
    }

    /// Every atom, now, in order of id.
    pub async fn atoms(&self) -> Result<Vec<Atom>> {
        match &self.core {
            Core::Cpu(engine) => Ok(engine.atoms().collect()),
            Core::Gpu(engine) => engine.atoms().await,
        }
    }

    /// The bounces of the atoms that have trails, from the last call up to the last [`read`](Self::read).
    /// They are kept only once this has been called, so call it at time 0, when it gives the start of each trail.
    pub fn take_corners(&mut self) -> Vec<Corner> {
        let corners = match &mut self.core {
            Core::Cpu(engine) => &mut engine.corners,
            Core::Gpu(engine) => &mut engine.corners,
        };
        corners.replace(Vec::new()).unwrap_or_else(|| std::mem::take(&mut self.first_corners))
    }

    /// Writes the atoms into a buffer of [`Sprite`]s on `gpu`, where the GPU engine must be running too.
    /// `top_speed` is the end of the colour scale.
    pub fn pose(&self, gpu: &Gpu, sprites: &wgpu::Buffer, top_speed: f64) {
        match &self.core {
            Core::Gpu(engine) => engine.pose(sprites, top_speed),
            Core::Cpu(engine) => {
                let side = self.model.container.size.max_element();
                let sprite = |atom: Atom| Sprite {
                    position: (atom.position / side).as_vec3().into(),
                    style: atom.kind << 16 | u32::from((atom.velocity.length() / top_speed * 65_535.0) as u16),
                };
                gpu.queue.write_buffer(
                    sprites,
                    0,
                    bytemuck::cast_slice(&engine.atoms().map(sprite).collect::<Vec<_>>()),
                );
            }
        }
    }

    /// Where the GPU engine's time goes. This runs the gas a little further.
    pub async fn profile(&mut self) -> Result<Option<Profile>> {
        match &mut self.core {
            Core::Cpu(_) => Ok(None),
            Core::Gpu(engine) => engine.profile().await.map(Some),
        }
    }
}

/// Refuses a scene that the machine's memory cannot hold, before anything is allocated for it.
pub(crate) fn check_memory(atoms: usize, other_bytes: u64) -> Result<()> {
    let needed = atoms as u64 * HOST_BYTES_PER_ATOM + other_bytes;
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    // It is 0 where the system does not tell.
    if needed > total && total > 0 {
        let [needed, total] = [needed, total].map(|bytes| bytes as f64 / 1e9);
        let atoms = grouped(atoms as u64);
        return Err(Error::input(format!(
            "{atoms} atoms need {needed:.1} GB of memory, and this machine has {total:.1} GB"
        )));
    }
    Ok(())
}
