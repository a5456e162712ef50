// Opens the planned window once the top speed is known: sets its ticks, moves the walls and clears its accounts.

const SLOWEST = 1e-9; // bounds the length of a window
const MIN_SPAN = 64u;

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
    return 2.0 * control.parts.closing_speed + sqrt(2.0 * length(control.parts.gravity) * setup.range);
}

fn open_window() {
    if PARTS { move_walls(); }
    // The fastest atom would fly almost the whole range in all the ticks that there are.
    var speed = max(bitcast<f32>(atomicExchange(&control.top_speed, 0u)), SLOWEST);
    if PARTS { speed = length(vec2(speed, speed_from_parts())); }
    control.speed = speed;
    control.tick_time = leading(0.999 * setup.range / speed / f32(TICKS));
    let span = u32(clamp(control.duration / control.tick_time, f32(MIN_SPAN), f32(TICKS)));
    control.span = span;
    atomicStore(&control.dropped, 0u);
    atomicStore(&control.legs, 0u);
    atomicStore(&control.listed, 0u);
    atomicStore(&control.strays, 0u);
    atomicStore(&control.furthest, 0u);
    for (var round = 0u; round <= MAX_ROUNDS; round++) {
        atomicStore(&control.pending[round], 0u);
        atomicStore(&control.limits[round], span - 1u);
    }
}
