// The first contact of one leg, with walls and with the paths of the others as the round found them.
// The lanes of a team test a share of the others each, and then all hold the answer.

var<private> this_round: u32;
var<private> end: u32; // ticks from here on are past the horizon
var<private> tested: u32; // legs, by the whole team in this retrace
var<private> team: u32;
var<private> rank: u32; // in the team. Only lane 0 writes to paths and queues

// A hit, the partner's leg before it, and whether the partner's path has the same hit.
struct Contact { hit: Hit, at: u32, agreed: bool }

// The first contact between my leg and the path of neighbour `j`, and how many legs that took.
fn contact_with(i: u32, me: Leg, pair: Pair, j: u32, count: ptr<function, u32>) -> Contact {
    var first = Contact(Hit(NOBODY, NOBODY), NOBODY, false);
    var next = Hit(end, NOBODY); // the bounce that ends the leg under test
    var at = words[head_index(j, this_round)];
    loop {
        let numbered = numbered_leg(j, at);
        let leg = plain(numbered);
        let tick = contact_tick(me, leg, pair);
        // A bounce with me that I have not reached is mine to decide, and what follows it means nothing yet.
        // If I chased those legs, the two of us could leapfrog each other by one tick a round.
        let ours = next.partner == i;
        if ours { first.hit = Hit(NOBODY, NOBODY); }
        if ours || comes_first(Hit(tick, i), next) { first = Contact(Hit(tick, j), at, ours && tick == next.tick); }
        *count += 1u;
        if leg.tick <= me.tick { break; }
        next = Hit(leg.tick, leg.partner);
        at = previous(at, numbered.tick);
    }
    return first;
}

fn sooner_of(first: Contact, other: Contact) -> Contact {
    if other.hit.partner < WALL && other.hit.tick < end && comes_first(other.hit, first.hit) { return other; }
    return first;
}

fn first_in_team(mine: Contact, own_count: u32) -> Contact {
    var first = mine;
    var count = own_count;
    for (var distance = 1u; distance < team; distance *= 2u) {
        let theirs = from_teammate(vec4(first.hit.tick, first.hit.partner, first.at, 2u * count + u32(first.agreed)), distance);
        first = sooner_of(first, Contact(Hit(theirs.x, theirs.y), theirs.z, theirs.w % 2u == 1u));
        count += theirs.w / 2u;
    }
    tested += count;
    return first;
}

// What lane 0 of the team passes.
fn from_leader(value: u32) -> u32 {
    var sum = select(0u, value, rank == 0u);
    for (var distance = 1u; distance < team; distance *= 2u) { sum += from_teammate(vec4(sum), distance).x; }
    return sum;
}

// The first contact of my leg with anything but atom `ignored`. From tick `limit` on, some may be missed.
fn first_contact(i: u32, home: vec3<u32>, path: Path, me: Leg, radius: f32, limit: u32, ignored: u32) -> Contact {
    var first = Contact(wall_hit(me, radius, end), NOBODY, true);
    let stop = min(first.hit.tick, limit);
    let strayed = excursion(home, me, stop);
    let leash = control.leash;
    let is_stray = strayed > leash;
    let around = max(strayed, alert_of(i, this_round));
    var s = search(sweep_of(me, stop), reach_of(radius) + max(around, leash), rank, team);
    if !THIN && around <= leash { keep_to_list(&s, i); }
    var count = 0u;
    for (var more = true; more;) {
        var found = gather(&s, i);
        more = found.count == FOUND;
        while found.count > 0u {
            let j = take(&found);
            if is_stray { alert(j, this_round, strayed); }
            let contact = contact_with(i, me, pair_after(path, i, j), j, &count);
            if j != ignored { first = sooner_of(first, contact); }
        }
    }
    if is_stray && rank == 0u {
        atomicAdd(&control.strays, 1u);
        atomicMax(&control.furthest, bitcast<u32>(strayed)); // positive floats sort as their bits do
    }
    return first_in_team(first, count);
}
