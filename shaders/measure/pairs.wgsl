// Counts the atoms at each distance from some of them. `snapshot` must have run at the same tick.

// After the bins: how many centres there were, and how many of them had their search cut short.
const COUNTERS = PAIR_BINS + 2u;

fn count_run(center: Atom, first_cell: u32) {
    let end = words[first_cell + 1u];
    for (var j = words[first_cell]; j < end; j++) {
        let other = atom_now(j);
        let bin = length(separation(center.position, other.position)) / order.probe.bin_width;
        if other.id != center.id && bin < f32(order.probe.bins) { atomicAdd(&tallies[u32(bin)], 1); }
    }
}

@compute @workgroup_size(TELLERS)
fn pairs(thread: Thread) {
    clear_tallies(thread.lane);
    let probe = order.probe;
    let centers = (setup.atoms + probe.stride - 1u) / probe.stride;
    for (var i = atom_index(thread); i < min(group_end(thread), centers); i += TELLERS) {
        let center = moved[i];
        if all((center.position >= probe.low) & (center.position <= probe.high)) {
            // The cells hold the atoms' homes, in the frame that falls.
            let time = f32(order.tick) * control.tick_time;
            let strayed = max(control.leash, bitcast<f32>(atomicLoad(&control.furthest))) + 0.5 * length(control.parts.gravity) * time * time;
            let block = block_around(center.position, vec3(f32(probe.bins) * probe.bin_width + strayed + setup.slack));
            let size = block.high - block.low;
            for (var k = 0; k < size.x * size.y * size.z; k++) {
                let cell = (block.low + vec3(k % size.x, k / size.x % size.y, k / size.x / size.y)) % setup.cells;
                count_run(center, u32((cell.z * setup.cells.y + cell.y) * setup.cells.x + cell.x));
            }
            count_run(center, setup.giant_cell);
            atomicAdd(&tallies[PAIR_BINS], 1);
            if loops_were_cut() { atomicAdd(&tallies[PAIR_BINS + 1u], 1); }
        }
    }
    flush_tallies(1u, thread.lane);
}
