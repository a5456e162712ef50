// Measures the gas at one tick of a solved window, and changes nothing: bounces so far, energy, momentum and speeds.

const COUNTERS = select(SPEEDS + SPEED_BINS, PAGE, MIXED || PARTS);

@compute @workgroup_size(TELLERS)
fn look(thread: Thread) {
    clear_tallies(thread.lane);
    for (var i = atom_index(thread); i < group_end(thread); i += TELLERS) {
        tick_time = control.tick_time;
        let atom = follow(i, order.tick, order.seen, 0.0);
        let kind = kind_of(atom.kind);
        let momentum = kind.mass * atom.velocity;
        let twice_energy = dot(momentum, atom.velocity);
        add_sum(ENERGY, 0.5 * twice_energy);
        if ROTORS { add_sum(ROTATIONAL_ENERGY, spin_on(atom.id, solved_leg(i, order.tick))); }
        if MIXED && kind.is_ball != 0u { add_sum(BALL_ENERGY, 0.5 * twice_energy); }
        if MIXED { add_sum(SPECIES_ENERGY + DIGITS * kind.species, 0.5 * twice_energy); }
        if PARTS && control.parts.plate_count > 0u {
            let chamber = chamber_of(atom.position);
            add_sum(CHAMBER_ENERGY + DIGITS * chamber, 0.5 * twice_energy);
            atomicAdd(&tallies[CHAMBER_ATOMS + chamber], 1);
        }
        note_speed(length(atom.velocity));
        add_vector(MOMENTUM, momentum);
        if WALLS {
            // Places count from the middle of the frame here, and the host adds the rest.
            let place = separation(vec3(0x80000000u), atom.position);
            add_vector(MASS_MOMENT, kind.mass * place);
            let room = f32(NEAR_WALL) * setup.unit - kind.radius;
            let towards = place * momentum / room;
            add_sum(OUTFLOW, dot(select(vec3(0.0), towards, (setup.periodic == vec3(0u)) & (room > vec3(0.0))), vec3(1.0)));
        }
        if control.wants_stress != 0u {
            add_outer(KINETIC_TENSOR, atom.velocity, kind.mass);
            add_sum(SPEED_SUM, length(atom.velocity));
        }
        let bin = u32(min(sqrt(twice_energy * order.per_kt) / BIN_WIDTH, f32(SPEED_BINS - 1u)));
        atomicAdd(&tallies[SPEEDS + kind.species * SPEED_BINS + bin], 1);
    }
    flush_tallies(1u, thread.lane);
    if thread.lane == 0u { atomicMax(&control.counters[2u * (PAGE + TOP_SPEED)], atomicLoad(&top_speed)); }
}
