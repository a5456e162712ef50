// Puts the atoms in order of their cells, which leaves the counts at 0 again. One thread also opens the window.
// The order within a cell depends on thread timing, so nothing later may depend on it.

@group(0) @binding(4) var<storage, read_write> sorted: array<Atom>;

@compute @workgroup_size(GROUP)
fn scatter(thread: Thread) {
    let i = atom_index(thread);
    if i < setup.atoms {
        let cell = words[setup.queues + i];
        let slot = words[cell + 1u] - atomicSub(&marks[cell], 1u);
        sorted[slot] = moved[i];
        words[setup.tags + slot] = words[setup.queues + setup.atoms + i];
    }
    if i <= setup.blocks / HEAP { atomicStore(&sums[setup.blocks + i], 0u); }
    if i == 0u { open_window(); }
}
