// Moves every atom to the horizon, books its bounces and counts it into its new cell.

const COUNTERS = select(SPECIES_PUSH, CLOCK, MIXED || PARTS);

// The velocity after a kick: drag, and then the thermostat.
fn kicked(atom: Atom) -> vec3<f32> {
    let kind = kind_of(atom.kind);
    // Kicks are short, and the series keeps the digits that 1 - exp(-x) would lose.
    let x = kind.drag * control.drag_time;
    let lost = atom.velocity * select(x * (1.0 - x * (0.5 - x / 6.0)), 1.0 - exp(-x), x > 0.02);
    let slowed = atom.velocity - lost;
    add_sum(DISSIPATED, 0.5 * kind.mass * dot(lost, atom.velocity + slowed));
    let velocity = slowed + order.heating * (slowed - order.drift);
    add_sum(BATH_HEAT, 0.5 * kind.mass * dot(velocity - slowed, velocity + slowed));
    if (atom.kind & HAS_TRAIL) != 0u { corners[atomicAdd(&control.corners, 1u)] = Corner(atom.position, atom.id, velocity, control.elapsed); }
    return velocity;
}

@compute @workgroup_size(TELLERS)
fn commit(thread: Thread) {
    clear_tallies(thread.lane);
    for (var i = atom_index(thread); i < group_end(thread); i += TELLERS) {
        tick_time = control.tick_time;
        var atom = follow(i, control.horizon, control.seen, control.began);
        var spin = spin_on(atom.id, solved_leg(i, control.horizon));
        if PARTS && control.kicked != 0u {
            atom.velocity = kicked(atom);
            if ROTORS {
                let heated = spin + spin * order.heating * (2.0 + order.heating);
                add_sum(BATH_HEAT, heated - spin);
                spin = heated;
            }
        }
        if ROTORS { words[spin_index(atom.id, NOBODY)] = bitcast<u32>(spin); }
        is_committing = true;
        if WELLS { note_edges(i, control.horizon); }
        moved[i] = atom;
        // The queues are free now. `scatter` must not work these out anew, since it might round differently.
        let home = home_of(atom);
        let cell = cell_index(home, atom.kind);
        words[setup.queues + i] = cell;
        words[setup.queues + setup.atoms + i] = tag_of(home);
        atomicAdd(&marks[cell], 1u);
        note_speed(length(atom.velocity));
    }
    flush_tallies(0u, thread.lane);
    if thread.lane == 0u { atomicMax(&control.top_speed, atomicLoad(&top_speed)); }
}
