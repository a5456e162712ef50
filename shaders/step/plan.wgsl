// Sizes the next window from how the last one went, and clears its accounts.

const SLOWEST = 1e-9; // bounds the length of a window
const MIN_SPAN = 64u;

// How many ticks to trace: fewer after trouble, and more again while all goes well.
fn next_span() -> u32 {
    let span = control.span;
    if control.tick_time == 0.0 { return span; } // there was no last window
    // After a shortage the other figures depend on thread timing.
    if atomicLoad(&control.dropped) != 0u { return span / 2u; }
    if control.horizon < span / 2u { return max(control.horizon + control.horizon / 2u, span / 4u); }
    let legs_used = f32(atomicLoad(&control.legs) + atomicLoad(&control.pending[1])) / f32(setup.leg_room);
    let lists_used = f32(atomicLoad(&control.listed)) / f32(setup.list_room);
    let used = max(legs_used, lists_used);
    if used > 0.85 { return span - span / 8u; }
    if used < 0.6 && control.horizon + 1u == span { return span + span / 8u; }
    return span;
}

fn plan() {
    let span = clamp(next_span(), MIN_SPAN, TICKS);
    control.span = span;
    control.leash = setup.leash * clamp(1.5 * f32(span) / f32(TICKS), 1.0 / 64.0, 1.0);
    // The fastest atom flies almost the longest leash in a whole window.
    let top_speed = max(bitcast<f32>(atomicExchange(&control.top_speed, 0u)), SLOWEST);
    control.tick_time = leading(0.999 * setup.leash / top_speed / f32(TICKS));
    atomicStore(&control.dropped, 0u);
    atomicStore(&control.legs, 0u);
    atomicStore(&control.listed, 0u);
    for (var round = 0u; round <= MAX_ROUNDS; round++) {
        atomicStore(&control.pending[round], 0u);
        atomicStore(&control.limits[round], span - 1u);
    }
}
