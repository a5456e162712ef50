// Paths: each atom's legs after its first, chained backwards through a pool.
//
// A leg is never changed once written. A retrace adds new legs and moves the atom's head, which names its last leg.
// There are two tables of heads: a round reads one and writes the other, so no thread sees a half-made path.

const TICK_BITS = TICKS - 1u;

fn head_index(i: u32, round: u32) -> u32 { return setup.heads + (round & 1u) * setup.atoms + i; }

// Leg `at` of atom `i`, with its number still in its tick. The leg at NOBODY is the first, which is the atom itself.
fn numbered_leg(i: u32, at: u32) -> Leg {
    if at == NOBODY { return Leg(atoms[i].position, 0u, atoms[i].velocity, NOBODY); }
    return legs[at];
}

fn plain(leg: Leg) -> Leg { return Leg(leg.position, leg.tick & TICK_BITS, leg.velocity, leg.partner); }

fn number_of(numbered_tick: u32) -> u32 { return (numbered_tick & ~(GUARDED | AT_EDGE)) >> 24u; }

fn spin_index(id: u32, at: u32) -> u32 { return setup.spins + select(2u * setup.atoms + at, id, at == NOBODY); }

// The rotational energy on a leg of the atom with this id.
fn spin_on(id: u32, at: u32) -> f32 {
    if !ROTORS { return 0.0; }
    return bitcast<f32>(words[spin_index(id, at)]);
}

// The leg before leg `at`. Most paths have one bounce, and need no link.
fn previous(at: u32, numbered_tick: u32) -> u32 {
    if number_of(numbered_tick) <= 1u { return NOBODY; }
    return words[setup.links + at];
}

// The leg on which a path with this head leaves `tick`.
fn leg_after(head: u32, tick: u32) -> u32 {
    var at = head;
    while at != NOBODY {
        let start = legs[at].tick;
        if (start & TICK_BITS) <= tick { break; }
        at = previous(at, start);
    }
    return at;
}

// The same for an atom's path in a solved window. At tick 0 there may be no paths yet.
fn solved_leg(i: u32, tick: u32) -> u32 {
    return leg_after(select(words[head_index(i, MAX_ROUNDS + 1u)], NOBODY, tick == 0u), tick);
}

// The order of an atom's possible hits. On the same tick a wall goes first, and atoms go by hashed id:
// by plain id, each ball of a touching row would wait for the one before it.
fn comes_first(a: Hit, b: Hit) -> bool {
    if a.tick != b.tick || b.partner >= WALL { return a.tick < b.tick; }
    return hash(atoms[a.partner].id) <= hash(atoms[b.partner].id);
}
