// Adds up the atoms in each slab of the box, at one tick of a solved window.

const COUNTERS = SLABS * SLAB_COUNTERS;

@compute @workgroup_size(GROUP)
fn slabs(thread: Thread) {
    if atom_index(thread) < setup.atoms {
        let atom = atom_now(atom_index(thread));
        let kind = kind_of(atom.kind);
        // An atom is at least a radius past the low wall, so the difference does not wrap.
        let place = dot(vec3<f32>(atom.position - order.probe.low), order.probe.per_step);
        let first = min(u32(place), SLABS - 1u) * SLAB_COUNTERS;
        let momentum = kind.mass * atom.velocity;
        add_sum(first, kind.mass);
        add_sum(first + DIGITS, 0.5 * dot(momentum, atom.velocity));
        add_vector(first + 2u * DIGITS, momentum);
        atomicAdd(&tallies[first + 5u * DIGITS + kind.species], 1);
    }
    workgroupBarrier();
    flush_tallies(1u, thread.lane, COUNTERS);
}
