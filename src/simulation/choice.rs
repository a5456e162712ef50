//! Which engine runs a scene, and whether the machine can hold it.

use crate::{
    Error, Result, Scene,
    gpu::{Gpu, GpuEngine},
    units::grouped,
};

/// With fewer atoms than this a GPU mostly waits for its own dispatches, and one CPU core is faster.
const GPU_FROM_ATOMS: usize = 8000;
/// Host memory for each atom at the peak: the CPU engine, two copies of the state, and the search for overlaps.
const HOST_BYTES_PER_ATOM: u64 = 350;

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

impl Engine {
    /// Opens a GPU if this choice may use one for the scene.
    pub(super) async fn open_gpu(self, scene: &Scene) -> Result<Option<Gpu>> {
        Ok(match self {
            Self::Gpu => Some(Gpu::open().await?),
            Self::Auto if scene.model().atoms() >= GPU_FROM_ATOMS => Gpu::open().await.ok(),
            _ => None,
        })
    }

    /// The GPU to run on, or else why `Auto` took the CPU.
    pub(super) fn choose<'a>(self, scene: &Scene, gpu: Option<&'a Gpu>) -> Result<(Option<&'a Gpu>, Option<String>)> {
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
    GpuEngine::memory_for(gpu, scene.model(), scene.trails())
        .map_err(|error| error.with_help("the CPU engine may run it: gasbox run SCENE --engine cpu"))
}

/// Refuses so many copies of a scene if the machine cannot hold them, before anything is allocated.
pub fn check_memory(scene: &Scene, copies: u64, gpu: Option<&Gpu>) -> Result<()> {
    let (atoms, device) = (scene.model().atoms() as u64, gpu.map(|gpu| device_memory(scene, gpu)).transpose()?);
    let needed =
        copies * atoms * HOST_BYTES_PER_ATOM + device.filter(|_| gpu.is_some_and(Gpu::is_software)).unwrap_or(0);
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    // It is 0 where the system does not tell.
    if needed > total && total > 0 {
        let ([needed, total], atoms) = ([needed, total].map(|bytes| bytes as f64 / 1e9), grouped(atoms));
        return Err(Error::input(format!(
            "{atoms} atoms need {needed:.1} GB of memory, and this machine has {total:.1} GB"
        )));
    }
    Ok(())
}
