// Decides what the next batch of dispatches does: relax further, commit and begin a new window, or nothing.
// The host's batches are all alike, so how many it sends, and how long they are, cannot change the result.

@group(0) @binding(11) var<storage, read_write> even_launches: array<u32>;
@group(0) @binding(12) var<storage, read_write> odd_launches: array<u32>;

// The other stages' launches follow the odd steps' of `relax`.
const ATOM_LAUNCH = 2u * MAX_ROUNDS;
const BLOCK_LAUNCH = ATOM_LAUNCH + 4u;
const CLOSING = 1u; // the step that ends a submit
const STALLED = 256u; // ticks

fn add_to_clock(time: f32) {
    let digits = digits_of(time);
    credit(CLOCK + digits.first, digits.values.x);
    credit(CLOCK + digits.first + 1u, digits.values.y);
    credit(CLOCK + digits.first + 2u, digits.values.z);
}

fn launch_stages(on: u32) {
    odd_launches[ATOM_LAUNCH] = on * ((min(setup.atoms, setup.slice) + GROUP - 1u) / GROUP);
    odd_launches[BLOCK_LAUNCH] = on * min(setup.blocks, setup.slice / BLOCK);
}

@compute @workgroup_size(1)
fn judge() {
    for (var k = 0u; k <= order.rounds / 2u; k++) { even_launches[4u * k] = 0u; }
    for (var k = 0u; k < (order.rounds + 1u) / 2u; k++) { odd_launches[4u * k] = 0u; }
    launch_stages(0u);

    var round = control.round;
    for (let end = min(round + control.launched, MAX_ROUNDS + 1u); round < end; round++) {
        let traces = atomicLoad(&control.pending[round]);
        if traces == 0u { break; }
        control.traces += traces;
        control.rounds++;
    }
    control.round = round;
    control.launched = 0u;
    let dropped = atomicLoad(&control.dropped) != 0u;
    let due = atomicLoad(&control.pending[round]);
    control.solved = u32(dropped || due == 0u);
    control.horizon = select(atomicLoad(&control.limits[round - 1u]), 0u, dropped);
    if part.step == CLOSING { return; }
    if control.solved == 0u {
        even_launches[0] = crews_for(due);
        control.launched = order.rounds;
        return;
    }

    let first = control.committed == 0u;
    let kicked = first && order.kick != 0u;
    let length = f32(select(control.horizon, order.tick, kicked)) * control.tick_time;
    let wanted = control.elapsed + length < order.remaining || (first && order.force != 0u);
    if !wanted || atomicLoad(&control.corners) > setup.corner_room || control.stalls > setup.patience { return; }
    plan(kicked, length);
    if kicked { control.horizon = order.tick; }
    // Each factor has 12 significant bits, so both products are exact.
    add_to_clock(f32(control.horizon & 0xfff000u) * control.tick_time);
    add_to_clock(f32(control.horizon & 0xfffu) * control.tick_time);
    control.began = control.elapsed;
    control.elapsed += length;
    control.seen = select(0u, order.seen, first);
    control.kicked = u32(kicked);
    control.drag_time = select(0.0, order.drag_time, kicked);
    if !kicked { control.stalls = select(0u, control.stalls + 1u, control.horizon < STALLED); }
    atomicStore(&control.on_edge, 0u);
    control.committed++;
    control.windows++;
    control.drops += u32(dropped);
    control.round = 1u;
    control.launched = order.rounds;
    launch_stages(1u);
}
