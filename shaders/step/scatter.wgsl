// Puts the atoms in order of their cells, which leaves the counts at 0 again. One thread also plans the window.
// The order within a cell depends on thread timing, so nothing later may depend on it.

@group(0) @binding(4) var<storage, read_write> sorted: array<Atom>;

@compute @workgroup_size(GROUP)
fn scatter(thread: Thread) {
    let i = atom_index(thread);
    if i < setup.atoms {
        let atom = moved[i];
        let cell = cell_index(atom);
        let slot = words[cell + 1u] - atomicSub(&marks[cell], 1u);
        sorted[slot] = atom;
        words[setup.tags + slot] = tag_of(atom.position);
    }
    if i == 0u { plan(); }
}
