// Measures the gas at one tick of a solved window, and changes nothing: bounces so far, energy, momentum and speeds.

const COUNTERS = PAGE;

@compute @workgroup_size(GROUP)
fn look(thread: Thread) {
    let i = atom_index(thread);
    if i < setup.atoms {
        tick_time = control.tick_time;
        let atom = follow(i, order.tick, order.seen, 0.0);
        let kind = kind_of(atom.kind);
        let momentum = kind.mass * atom.velocity;
        let twice_energy = dot(momentum, atom.velocity);
        add_sum(ENERGY, 0.5 * twice_energy);
        // Heights count from the middle of the frame here, and the host adds the rest.
        if PARTS { add_sum(POTENTIAL, -kind.mass * dot(control.parts.gravity, separation(vec3(0x80000000u), atom.position))); }
        add_sum(MOMENTUM, momentum.x);
        add_sum(MOMENTUM + DIGITS, momentum.y);
        add_sum(MOMENTUM + 2u * DIGITS, momentum.z);
        let bin = u32(min(sqrt(twice_energy * order.per_kt) / BIN_WIDTH, f32(SPEED_BINS - 1u)));
        atomicAdd(&tallies[SPEEDS + kind.species * SPEED_BINS + bin], 1);
    }
    workgroupBarrier();
    flush_tallies(1u, thread.lane, COUNTERS);
}
