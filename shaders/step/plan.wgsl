// Sizes the next window from how the last one went, and clears its accounts.

const SLOWEST = 1e-9; // bounds the length of a window
const MIN_SPAN = 64u;

// How many ticks to trace: fewer after trouble, and more again while all goes well.
fn next_span() -> u32 {
    let span = control.span;
    if control.tick_time == 0.0 { return span; } // there was no last window
    // After a shortage the other figures depend on thread timing.
    if atomicLoad(&control.dropped) != 0u { return span / 2u; }
    if control.kicked != 0u { return span; }
    if control.horizon < span / 2u { return max(control.horizon + control.horizon / 2u, span / 4u); }
    let legs_used = f32(atomicLoad(&control.legs) + atomicLoad(&control.pending[1])) / f32(setup.leg_room);
    let lists_used = f32(atomicLoad(&control.listed)) / f32(setup.list_room);
    let used = max(legs_used, lists_used);
    if used > 0.85 { return span - span / 8u; }
    if used < 0.6 && control.horizon + 1u == span { return span + span / 8u; }
    return span;
}

// Takes the walls to where the last window left them, or takes the host's word after a kick.
fn move_walls() {
    if control.kicked != 0u {
        control.parts = order.parts;
        return;
    }
    for (var side = 0u; side < 6u; side++) {
        let wall = control.parts.walls[side];
        let steps = wall.velocity * (f32(control.horizon) * control.tick_time) * setup.per_unit[side / 2u];
        let rest = wall.rest + (steps - round(steps));
        control.parts.walls[side].position += bitcast<u32>(i32(round(steps)) + i32(round(rest)));
        control.parts.walls[side].rest = rest - round(rest);
    }
}

// How much faster than the fastest atom so far the parts may make one within a window.
fn speed_from_parts() -> f32 {
    return 2.0 * control.parts.closing_speed + sqrt(2.0 * length(control.parts.gravity) * setup.leash);
}

fn plan() {
    if PARTS { move_walls(); }
    let span = clamp(next_span(), MIN_SPAN, TICKS);
    control.span = span;
    control.leash = setup.leash * clamp(1.5 * f32(span) / f32(TICKS), 1.0 / 64.0, 1.0);
    // The fastest atom flies almost the longest leash in a whole window.
    var top_speed = max(bitcast<f32>(atomicExchange(&control.top_speed, 0u)), SLOWEST);
    if PARTS { top_speed = length(vec2(top_speed, speed_from_parts())); }
    control.tick_time = leading(0.999 * setup.leash / top_speed / f32(TICKS));
    atomicStore(&control.dropped, 0u);
    atomicStore(&control.legs, 0u);
    atomicStore(&control.listed, 0u);
    for (var round = 0u; round <= MAX_ROUNDS; round++) {
        atomicStore(&control.pending[round], 0u);
        atomicStore(&control.limits[round], span - 1u);
    }
}
