// Sizes the next window from how the last one went.
//
// The pace is steered so that a small, steady share of the atoms outrun the leash. The share shrinks both the window
// and the leash after trouble, and grows again while all goes well.

const LEAST_SHARE = 1.0 / 262144.0;
// Where the homes are, as a fraction of the window. An atom that bounces is likelier to stay near its start.
// Bound partners are found from where they start.
const LEAD = select(select(0.35, 0.5, THIN), 0.0, WELLS);

fn steer() {
    // After a shortage the other figures depend on thread timing.
    if atomicLoad(&control.dropped) != 0u {
        control.share *= 0.5;
        return;
    }
    let excess = (f32(atomicLoad(&control.strays)) + 0.5) / (setup.strays + 0.5);
    let pace = control.pace * clamp(pow(excess, 0.1), 0.85, 1.3);
    control.pace = clamp(pace, control.speed * setup.leash / setup.range, control.speed);

    let reached = f32(control.horizon + 1u) / f32(control.span);
    let legs_used = f32(atomicLoad(&control.legs) + atomicLoad(&control.pending[1])) / f32(setup.leg_room);
    let used = max(legs_used, f32(atomicLoad(&control.listed)) / f32(setup.list_room));
    if reached < 0.5 {
        control.share *= max(1.5 * reached, 0.25);
    } else if used > 0.85 {
        control.share *= 0.875;
    } else if used < 0.6 && control.horizon + 1u == control.span {
        control.share *= 1.125;
    }
}

fn plan(kicked: bool, length: f32) {
    if control.tick_time > 0.0 { steer(); }
    control.share = clamp(control.share, LEAST_SHARE, 1.0);
    control.to_kick = select(control.to_kick - length, order.to_kick, kicked);
    // Whatever lies past the next kick would be traced in vain.
    let wanted = control.share * setup.leash / control.pace;
    control.duration = select(wanted, clamp(1.001 * control.to_kick, wanted / 1024.0, wanted), control.to_kick > 0.0);
    control.leash = max(control.pace * control.duration, setup.leash / 64.0);
    control.lead = LEAD * control.duration;
}
