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

@compute @workgroup_size(GROUP)
fn pairs(thread: Thread) {
    let probe = order.probe;
    if atom_index(thread) < (setup.atoms + probe.stride - 1u) / probe.stride {
        let center = moved[atom_index(thread) * probe.stride];
        if all((center.position >= probe.low) & (center.position <= probe.high)) {
            // The cells hold the atoms as the window found them. Since then each has flown a leash, and fallen less.
            let block = block_around(center.position, f32(probe.bins) * probe.bin_width + 2.0 * setup.leash);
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
    workgroupBarrier();
    flush_tallies(1u, thread.lane, COUNTERS);
}
