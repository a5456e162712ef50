//! Which engine runs a scene, and whether the machine can hold it.

use crate::{
    Error, Result, Scene,
    gpu::{Gpu, GpuEngine},
    units::grouped,
};

/// With fewer atoms than this a GPU mostly waits for its own dispatches, and one CPU core is faster.
const GPU_FROM_ATOMS: usize = 4000;
/// A run that one CPU core finishes in so many seconds is over before a GPU has compiled its shaders.
const SHORT_RUN: f64 = 0.5;
/// Host memory for each atom at the peak: the CPU engine, two copies of the state, and the search for overlaps.
const HOST_BYTES_PER_ATOM: u64 = 350;

/// Which engine to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// The faster one for the scene and the machine.
    #[default]
    Auto,
    /// On any adapter, even a software one.
    Gpu,
    Cpu,
}

impl std::str::FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let named =
            [Self::Auto, Self::Gpu, Self::Cpu].into_iter().find(|engine| engine.name().eq_ignore_ascii_case(name));
        named.ok_or_else(|| Error::input(format!("there is no engine \"{name}\": the choices are auto, gpu and cpu")))
    }
}

impl Engine {
    pub fn name(self) -> &'static str {
        ["auto", "gpu", "cpu"][self as usize]
    }

    /// Whether `Auto` should leave the GPU alone for a run that ends at the scene's `until`.
    pub(crate) fn is_short_run(self, scene: &Scene) -> bool {
        let (model, flight) = (scene.model(), scene.flight_time());
        let spacing = (model.container.volume() / model.atoms() as f64).powf(1.0 / model.container.dimensions as f64);
        // Measured seconds for each atom: to start it, for each bounce, and for the cells that it crosses.
        let per_atom = 5e-7 + scene.until() * (4e-7 / flight + 4e-7 * scene.typical_speed() / spacing);
        // Kicks and actions start the CPU engine anew, again and again.
        self == Self::Auto
            && model.atoms() >= GPU_FROM_ATOMS
            && model.is_plain()
            && scene.actions().is_empty()
            && model.atoms() as f64 * per_atom < SHORT_RUN
    }

    /// Opens a GPU if this choice may use one for the scene.
    pub(crate) async fn open_gpu(self, scene: &Scene) -> Result<Option<Gpu>> {
        Ok(match self {
            Self::Gpu => Some(Gpu::open().await?),
            Self::Auto if scene.model().atoms() >= GPU_FROM_ATOMS => Gpu::open().await.ok(),
            _ => None,
        })
    }

    /// The GPU to run on, or else why `Auto` took the CPU.
    pub(crate) fn choose<'a>(self, scene: &Scene, gpu: Option<&'a Gpu>) -> Result<(Option<&'a Gpu>, Option<String>)> {
        let (gpu, note) = match (self, gpu, scene.model().cpu_only_part()) {
            (Self::Gpu, ..) => (Some(gpu.ok_or(Error::NoAdapter)?), None),
            (Self::Cpu, ..) => (None, None),
            (_, _, Some(part)) => (None, Some(format!("only it has {part}"))),
            _ if scene.model().atoms() < GPU_FROM_ATOMS => (None, Some("it is the faster one for so few atoms".into())),
            (_, Some(gpu), _) if !gpu.is_software() => {
                device_memory(scene, gpu).map_or_else(|why| (None, Some(why.to_string())), |_| (Some(gpu), None))
            }
            _ => (None, Some("no GPU was found".into())),
        };
        check_memory(scene, 1, gpu)?;
        Ok((gpu, note))
    }
}

fn device_memory(scene: &Scene, gpu: &Gpu) -> Result<u64> {
    GpuEngine::memory_for(gpu, scene.model())
        .map_err(|error| error.with_help("the CPU engine may run it: gasbox run SCENE --engine cpu"))
}

/// In bytes. It is 0 where the system does not tell.
fn host_memory() -> u64 {
    // A browser gives a page 4 GB at the most.
    if cfg!(target_family = "wasm") {
        return 3 << 30;
    }
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
}

/// How many runs of so many atoms the machine's memory holds at once.
pub fn copies_that_fit(atoms: usize) -> usize {
    Some(host_memory())
        .filter(|&bytes| bytes > 0)
        .map_or(usize::MAX, |bytes| (bytes / HOST_BYTES_PER_ATOM) as usize / atoms.max(1))
}

/// The most atoms that fit in half the machine's memory, and in this GPU's buffers.
pub fn most_atoms(gpu: Option<&Gpu>) -> u64 {
    let on_host = (host_memory() / 2 / HOST_BYTES_PER_ATOM / 10_000 * 10_000).min(crate::scene::MAX_ATOMS);
    gpu.map_or(on_host, |gpu| on_host.min(GpuEngine::most_atoms(gpu)))
}

/// Refuses so many copies of a scene if the machine cannot hold them, before anything is allocated.
pub fn check_memory(scene: &Scene, copies: u64, gpu: Option<&Gpu>) -> Result<()> {
    let (atoms, device) = (scene.model().atoms() as u64, gpu.map(|gpu| device_memory(scene, gpu)).transpose()?);
    let needed =
        copies * atoms * HOST_BYTES_PER_ATOM + device.filter(|_| gpu.is_some_and(Gpu::is_software)).unwrap_or(0);
    let total = host_memory();
    if needed > total && total > 0 {
        let ([needed, total], atoms) = ([needed, total].map(|bytes| bytes as f64 / 1e9), grouped(atoms));
        return Err(Error::input(format!(
            "{atoms} atoms need {needed:.1} GB of memory, and this machine has {total:.1} GB"
        )));
    }
    Ok(())
}
