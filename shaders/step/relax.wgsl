// One round: each atom that is due retraces its path against its neighbours' paths as the round found them.
//
// An atom writes only its own path. Whoever may be affected by a change is summoned to the next round, from the
// tick of the change on. Each round mends at least the earliest error, so the paths settle on the exact history.

// Legs tested by one retrace, past which it gives up the rest of the window.
const BUDGET = 4000u;
// The bits that tell of edges leave fewer for the number of a leg.
const LAST_LEG = select(MAX_LEGS, 31u, WELLS);

fn summon(i: u32, tick: u32) {
    if rank != 0u { return; }
    if this_round == MAX_ROUNDS {
        lower_horizon(this_round, tick - 1u);
    } else if atomicMin(&marks[due_index(i, this_round + 1u)], tick) == NOBODY {
        enqueue(i, this_round + 1u, part.step + 1u);
    }
}

fn summon_partner(hit: Hit) {
    if hit.partner < WALL && hit.tick < end { summon(hit.partner, hit.tick); }
}

// The tick at which a leg takes its atom out of range of `home`.
fn range_tick(home: vec3<u32>, leg: Leg) -> u32 {
    let r = separation(home, leg.position);
    let v = leg.velocity * (tick_time * f32(TICKS)); // per window, so that the floor below has no units
    let b = dot(r, v);
    let vv = max(dot(v, v), 1e-20);
    let room = max(setup.range * setup.range - dot(r, r), 0.0);
    return leg.tick + u32(min((sqrt(b * b + vv * room) - b) / vv, 1.0) * f32(TICKS));
}

// The leg that follows leg `at` in the path with this head, if any.
fn successor(head: u32, at: u32) -> u32 {
    var after = NOBODY;
    for (var leg = head; leg != at; leg = previous(leg, legs[leg].tick)) { after = leg; }
    return after;
}

fn is_same(a: Leg, b: Leg) -> bool {
    return a.tick == b.tick && a.partner == b.partner && all(a.position == b.position) && all(a.velocity == b.velocity);
}

// The tick from which to retrace. The survey checked first legs, so a guess that both atoms share needs no second look.
fn first_doubt(i: u32, head: u32) -> u32 {
    var tick = 0u;
    if rank == 0u { tick = atomicExchange(&marks[due_index(i, this_round)], NOBODY); }
    tick = from_leader(tick);
    if this_round > 1u || tick == 0u { return max(tick, 1u); }
    let partner = legs[head].partner;
    if is_wall(partner) { return tick + 1u; }
    let theirs = words[head_index(partner, 1u)];
    return tick + u32(theirs != NOBODY && legs[theirs].partner == i && (legs[theirs].tick & TICK_BITS) == tick);
}

fn retrace(i: u32) {
    let atom = atoms[i];
    let kind = kind_of(atom.kind);
    let home = home_of(atom);
    let head = words[head_index(i, this_round)];
    var at = leg_after(head, first_doubt(i, head) - 1u);
    var me = numbered_leg(i, at);
    var spin = spin_on(atom.id, at);
    var path = path_to(at);
    var kept = at; // the last leg that the old path and the new one share
    var doubt = NOBODY; // the tick from which I must look again
    var refuted = NOBODY;
    tested = 0u;
    loop {
        let number = number_of(me.tick);
        me = plain(me);
        if number == LAST_LEG || tested > BUDGET {
            lower_horizon(this_round, me.tick);
            break;
        }
        let in_range = range_tick(home, me);
        let contact = first_contact(i, home, path, me, kind.radius, in_range + 1u, refuted);
        let hit = contact.hit;
        if in_range + 1u < hit.tick { lower_horizon(this_round, in_range); }
        if hit.partner == NOBODY { break; }

        let j = select(hit.partner, i, is_wall(hit.partner));
        let after = bounce(Party(me, atom.id, kind, spin), party(j, contact.at), pair_after(path, i, j), hit);
        me = after.leg;
        spin = after.spin;
        me.tick |= (number + 1u) << 24u;
        let on_old_path = at == kept;
        var old = NOBODY;
        if on_old_path { old = successor(head, at); }
        // An atom that disagrees must look again, and so must the partner of any leg that is new to it.
        if !contact.agreed || !on_old_path { summon_partner(hit); }
        if !contact.agreed {
            doubt = min(doubt, hit.tick);
            refuted = hit.partner; // its path from here on is wrong
        }
        if old != NOBODY && is_same(me, legs[old]) && spin == spin_on(atom.id, old) {
            path = longer_path(path, old, me);
            at = old;
            kept = old;
            continue;
        }
        var fresh = 0u;
        if rank == 0u { fresh = atomicAdd(&control.legs, 1u) + atomicLoad(&control.pending[1]); }
        fresh = from_leader(fresh);
        if fresh >= setup.leg_room {
            drop_window();
            break;
        }
        // Each lane walks along the path for its bonds, and is sure to see only what it has written itself.
        if rank == 0u || WELLS {
            legs[fresh] = me;
            if number > 0u { words[setup.links + fresh] = at; }
            if ROTORS { words[spin_index(atom.id, fresh)] = bitcast<u32>(spin); }
        }
        path = longer_path(path, fresh, me);
        at = fresh;
        // A neighbour may be changing its path in this same round, so every new leg is checked again in the next.
        doubt = min(doubt, hit.tick + 1u);
        // I must come back to this hit anyway, and can trace the rest then.
        if !contact.agreed { break; }
    }
    for (var gone = head; gone != kept; gone = previous(gone, legs[gone].tick)) {
        let hit = Hit(legs[gone].tick & TICK_BITS, legs[gone].partner);
        summon_partner(hit);
        doubt = min(doubt, hit.tick);
    }
    // A changed head is due again, which is when the other table of heads catches up.
    if rank == 0u { words[head_index(i, this_round + 1u)] = at; }
    if doubt != NOBODY { summon(i, doubt); }
}

@compute @workgroup_size(CREW)
fn relax(lane: Lane) {
    this_round = control.round + part.step;
    tick_time = control.tick_time;
    end = atomicLoad(&control.limits[this_round - 1u]) + 1u;
    let thread = part.first + lane.thread.x;
    if thread == 0u { lower_horizon(this_round, end - 1u); }
    let due = atomicLoad(&control.pending[this_round]);
    let doublings = firstLeadingBit(clamp(setup.team_threads / max(due, 1u), 1u, largest_team(lane)));
    team = 1u << doublings;
    rank = thread & (team - 1u);
    if thread >> doublings < due { retrace(words[queue_index(thread >> doublings, this_round)]); }
    drop_window_if_loops_were_cut();
}
