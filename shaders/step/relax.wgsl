// One round: each atom that is due retraces its path against its neighbours' paths as the round found them.
//
// An atom writes only its own path. Whoever may be affected by a change is summoned to the next round, from the
// tick of the change on. Each round mends at least the earliest error, so the paths settle on the exact history.

// Legs tested by one retrace, past which it gives up the rest of the window.
const BUDGET = 4000u;

var<private> this_round: u32;
var<private> end: u32; // ticks from here on are past the horizon
var<private> tested: u32;

fn summon(i: u32, tick: u32) {
    if this_round == MAX_ROUNDS {
        lower_horizon(this_round, tick - 1u);
    } else if atomicMin(&marks[due_index(i, this_round + 1u)], tick) == NOBODY {
        enqueue(i, this_round + 1u, step + 1u);
    }
}

fn summon_partner(hit: Hit) {
    if hit.partner < WALL && hit.tick < end { summon(hit.partner, hit.tick); }
}

// A hit, the partner's leg before it, and whether the partner's path has the same hit.
struct Contact { hit: Hit, at: u32, agreed: bool }

// The first contact between my leg and the path of neighbour `j`.
fn contact_with(i: u32, me: Leg, radius: f32, j: u32) -> Contact {
    let contact = radius + kind_of(atoms[j].kind).radius;
    var first = Contact(Hit(NOBODY, NOBODY), NOBODY, false);
    var next = Hit(end, NOBODY); // the bounce that ends the leg under test
    var at = words[head_index(j, this_round)];
    loop {
        let numbered = numbered_leg(j, at);
        let leg = plain(numbered);
        let tick = contact_tick(me, leg, contact);
        // A bounce with me that I have not reached is mine to decide, and what follows it means nothing yet.
        // If I chased those legs, the two of us could leapfrog each other by one tick a round.
        let ours = next.partner == i;
        if ours { first.hit = Hit(NOBODY, NOBODY); }
        if ours || comes_first(Hit(tick, i), next) { first = Contact(Hit(tick, j), at, ours && tick == next.tick); }
        tested++;
        if leg.tick <= me.tick { break; }
        next = Hit(leg.tick, leg.partner);
        at = previous(at, numbered.tick);
    }
    return first;
}

// The first contact of my leg with anything but atom `ignored`. Past tick `leash`, some may be missed.
fn first_contact(i: u32, me: Leg, radius: f32, leash: u32, ignored: u32) -> Contact {
    var first = Contact(wall_hit(me, radius, end), NOBODY, true);
    var list: List;
    if THIN {
        let sweep = sweep_of(me, min(first.hit.tick, leash + 1u));
        list = list_neighbours(i, sweep.center, radius + sweep.radius + control.leash);
    } else {
        list = stored_list(i);
    }
    for (var slot = list.first; slot < list.end; slot++) {
        let j = lists[slot];
        let contact = contact_with(i, me, radius, j);
        if j != ignored && contact.hit.tick < end && comes_first(contact.hit, first.hit) { first = contact; }
    }
    return first;
}

// The tick at which a leg takes its atom further from `home` than the lists of neighbours allow.
fn leash_tick(home: vec3<u32>, leg: Leg) -> u32 {
    let r = separation(home, leg.position);
    let v = leg.velocity * (tick_time * f32(TICKS)); // per window, so that the floor below has no units
    let b = dot(r, v);
    let vv = max(dot(v, v), 1e-20);
    let room = max(control.leash * control.leash - dot(r, r), 0.0);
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
    let tick = atomicExchange(&marks[due_index(i, this_round)], NOBODY);
    if this_round > 1u { return tick; }
    let partner = legs[head].partner;
    if is_wall(partner) { return tick + 1u; }
    let theirs = words[head_index(partner, 1u)];
    return tick + u32(theirs != NOBODY && legs[theirs].partner == i && (legs[theirs].tick & TICK_BITS) == tick);
}

fn retrace(i: u32) {
    let kind = kind_of(atoms[i].kind);
    let home = atoms[i].position;
    let head = words[head_index(i, this_round)];
    var at = leg_after(head, first_doubt(i, head) - 1u);
    var me = numbered_leg(i, at);
    var kept = at; // the last leg that the old path and the new one share
    var doubt = NOBODY; // the tick from which I must look again
    var refuted = NOBODY;
    tested = 0u;
    loop {
        let number = number_of(me.tick);
        me = plain(me);
        if number == MAX_LEGS || tested > BUDGET {
            lower_horizon(this_round, me.tick);
            break;
        }
        let leash = leash_tick(home, me);
        let contact = first_contact(i, me, kind.radius, leash, refuted);
        let hit = contact.hit;
        if leash + 1u < hit.tick { lower_horizon(this_round, leash); }
        if hit.partner == NOBODY { break; }

        let j = select(hit.partner, i, is_wall(hit.partner));
        me = bounce(me, atoms[i].id, kind, plain(numbered_leg(j, contact.at)), kind_of(atoms[j].kind).mass, hit);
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
        if old != NOBODY && is_same(me, legs[old]) {
            at = old;
            kept = old;
            continue;
        }
        let fresh = atomicAdd(&control.legs, 1u) + atomicLoad(&control.pending[1]);
        if fresh >= setup.leg_room {
            drop_window();
            break;
        }
        legs[fresh] = me;
        if number > 0u { words[setup.links + fresh] = at; }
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
    words[head_index(i, this_round + 1u)] = at;
    if doubt != NOBODY { summon(i, doubt); }
}

@compute @workgroup_size(CREW)
fn relax(@builtin(global_invocation_id) thread: vec3<u32>) {
    this_round = control.round + step;
    tick_time = control.tick_time;
    end = atomicLoad(&control.limits[this_round - 1u]) + 1u;
    if thread.x == 0u { lower_horizon(this_round, end - 1u); }
    let due = atomicLoad(&control.pending[this_round]);
    for (var slot = thread.x; slot < due; slot += MAX_LAUNCH * CREW) { retrace(words[queue_index(slot, this_round)]); }
    drop_window_if_loops_were_cut();
}
