// Adds up the atoms in each slab of the box, at one tick of a solved window.

const COUNTERS = SLABS * SLAB_COUNTERS;

@compute @workgroup_size(TELLERS)
fn slabs(thread: Thread) {
    clear_tallies(thread.lane);
    for (var i = atom_index(thread); i < group_end(thread); i += TELLERS) {
        let atom = atom_now(i);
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
    flush_tallies(1u, thread.lane);
}
