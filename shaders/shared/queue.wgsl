// The queues of atoms that are due for a retrace, and the two ways in which a window is cut short.

// The workgroup counts of the dispatches of `relax`, four words each. A buffer cannot be written by the dispatch
// that it launches, so even and odd steps have one each, and this is the next step's.
@group(0) @binding(11) var<storage, read_write> launches: array<atomic<u32>>;

fn queue_index(slot: u32, round: u32) -> u32 { return setup.queues + (round & 1u) * setup.atoms + slot; }

// Holds the tick from which an atom must be retraced in a round, or NOBODY. It is 0 for one that strays on its first leg.
fn due_index(i: u32, round: u32) -> u32 { return setup.due + (round & 1u) * setup.atoms + i; }

// Adds an atom to the queue of a round, which is to run as `next_step`. Returns its place.
fn enqueue(i: u32, round: u32, next_step: u32) -> u32 {
    let slot = atomicAdd(&control.pending[round], 1u);
    words[queue_index(slot, round)] = i;
    if slot % CREW == 0u { atomicMax(&launches[4u * (next_step / 2u)], crews_for(slot + CREW)); }
    return slot;
}

// Nothing after `tick` can be trusted.
fn lower_horizon(round: u32, tick: u32) { atomicMin(&control.limits[round], tick); }

// Which atoms went without would depend on thread timing, so a shortage voids the whole window.
fn drop_window() { atomicStore(&control.dropped, 1u); }

fn drop_window_if_loops_were_cut() { if loops_were_cut() { drop_window(); } }
