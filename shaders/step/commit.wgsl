// Moves every atom to the horizon, books its bounces and counts it into its new cell.

const COUNTERS = CLOCK;

var<workgroup> top_speed: atomic<u32>;

@compute @workgroup_size(GROUP)
fn commit(thread: Thread) {
    let i = atom_index(thread);
    if i < setup.atoms {
        tick_time = control.tick_time;
        let atom = follow(i, control.horizon, control.seen, control.began);
        moved[i] = atom;
        atomicAdd(&marks[cell_index(atom)], 1u);
        atomicMax(&top_speed, bitcast<u32>(length(atom.velocity))); // positive floats sort as their bits do
    }
    workgroupBarrier();
    flush_tallies(0u, thread.lane, COUNTERS);
    if thread.lane == 0u { atomicMax(&control.top_speed, atomicLoad(&top_speed)); }
}
