//! Whether the machine can hold a run.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{
    Error, Result, Scene,
    gpu::{Gpu, GpuEngine},
    units::grouped,
};

/// Host memory for each atom at the peak: the CPU engine, two copies of the state, and the search for overlaps.
const HOST_BYTES_PER_ATOM: u64 = 350;
/// A run that needs less is not worth asking the system about.
const LITTLE: u64 = 1 << 22;

pub fn device_memory(scene: &Scene, gpu: &Gpu) -> Result<u64> {
    GpuEngine::memory_for(gpu, scene.model()).map_err(|error| error.with_help("the CPU engine may run it"))
}

/// The bytes that this process may have, and what limits them. It is `None` where the system does not tell.
fn host_memory() -> Option<(u64, &'static str)> {
    // A browser gives a page 4 GB at the most.
    if cfg!(target_family = "wasm") {
        return Some((3 << 30, "a page may have"));
    }
    let (mut system, id) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[id]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    let process = system.process(id);
    // Slurm and systemd limit the process's own group. In a container, the root's limit may be all that can be seen.
    let groups = [process.and_then(sysinfo::Process::cgroup_limits), system.cgroup_limits()];
    let groups = groups.into_iter().flatten().map(|group| (group.total_memory, "this job may have"));
    let limits = [(system.total_memory(), "this machine has")].into_iter().chain(groups).filter(|limit| limit.0 > 0);
    #[cfg(unix)]
    let limits = {
        let mapped = process.map_or(0, sysinfo::Process::virtual_memory);
        let soft = [(rlimit::Resource::AS, mapped), (rlimit::Resource::DATA, 0)];
        limits.chain(
            soft.into_iter()
                .filter_map(|(own, used)| Some((own.get_soft().ok()?.saturating_sub(used), "ulimit leaves"))),
        )
    };
    limits.min_by_key(|limit| limit.0)
}

/// How many runs of so many atoms the machine's memory holds at once.
pub fn copies_that_fit(atoms: usize) -> usize {
    host_memory().map_or(usize::MAX, |(bytes, _)| (bytes / HOST_BYTES_PER_ATOM) as usize / atoms.max(1))
}

/// The most atoms that fit in half the machine's memory, and in this GPU's buffers.
pub fn most_atoms(gpu: Option<&Gpu>) -> u64 {
    let on_host = (host_memory().map_or(u64::MAX, |limit| limit.0) / 2 / HOST_BYTES_PER_ATOM / 10_000 * 10_000)
        .min(crate::model::MAX_ATOMS);
    gpu.map_or(on_host, |gpu| on_host.min(GpuEngine::most_atoms(gpu)))
}

/// Refuses so many copies of a scene if the machine cannot hold them, before anything is allocated.
pub fn check_memory(scene: &Scene, copies: u64, gpu: Option<&Gpu>) -> Result<()> {
    let (atoms, device) = (scene.model().atoms() as u64, gpu.map(|gpu| device_memory(scene, gpu)).transpose()?);
    let needed =
        copies * atoms * HOST_BYTES_PER_ATOM + device.filter(|_| gpu.is_some_and(Gpu::is_software)).unwrap_or(0);
    if let Some((total, limit)) = (needed > LITTLE).then(host_memory).flatten().filter(|limit| needed > limit.0) {
        let ([needed, total], atoms) = ([needed, total].map(|bytes| bytes as f64 / 1e9), grouped(atoms));
        return Err(Error::input(format!("{atoms} atoms need {needed:.1} GB of memory, and {limit} {total:.1} GB")));
    }
    Ok(())
}
