// The events of one window in order of time, found by trying all pairs, with no grid and no relaxation.
// `replayed[i]` is atom i as it is now, and starts on its first leg. Each dispatch makes the next event.

// Contacts on one tick go in order of their atoms' hashed ids, the lower one first. Walls go before all.
fn rank(i: u32, partner: u32) -> vec2<u32> {
    if is_wall(partner) { return vec2(0u); }
    let hashes = vec2(hash(atoms[i].id), hash(atoms[partner].id));
    return vec2(min(hashes.x, hashes.y), max(hashes.x, hashes.y));
}

// `flipped` has a bit for each atom whose edge it has crossed an odd number of times.
struct Replayed { leg: Leg, spin: f32, flipped: array<u32, 8>, spare: array<u32, 3> }

@group(0) @binding(14) var<storage, read_write> replayed: array<Replayed>;

fn pair_now(i: u32, j: u32) -> Pair {
    var pair = pair_at_start(i, j);
    pair.is_bound = pair.is_bound != (((replayed[i].flipped[j / 32u] >> (j % 32u)) & 1u) == 1u);
    return pair;
}

fn party_now(i: u32) -> Party { return Party(replayed[i].leg, atoms[i].id, kind_of(atoms[i].kind), replayed[i].spin); }

fn go_on(i: u32, j: u32, after: Party) {
    replayed[i].leg = plain(after.leg);
    replayed[i].spin = after.spin;
    replayed[i].flipped[j / 32u] ^= u32(is_crossing(after.leg.tick)) << (j % 32u);
}

var<workgroup> firsts: array<Hit, 256>;

@compute @workgroup_size(256)
fn serial(@builtin(local_invocation_index) i: u32) {
    tick_time = control.tick_time;
    let end = control.horizon + 1u;
    var hit = Hit(end, NOBODY);
    if i < setup.atoms {
        let radius = kind_of(atoms[i].kind).radius;
        hit = wall_hit(replayed[i].leg, radius, end);
        for (var j = 0u; j < setup.atoms; j++) {
            let tick = contact_tick(replayed[i].leg, replayed[j].leg, pair_now(i, j));
            if j != i && comes_first(Hit(tick, j), hit) { hit = Hit(tick, j); }
        }
    }
    firsts[i] = hit;
    workgroupBarrier();
    storageBarrier();
    if i != 0u { return; }

    var a = 0u;
    for (var k = 1u; k < setup.atoms; k++) {
        if firsts[k].tick < firsts[a].tick { a = k; }
        if firsts[k].tick == firsts[a].tick && firsts[k].tick < end {
            let new_rank = rank(k, firsts[k].partner);
            let old_rank = rank(a, firsts[a].partner);
            if new_rank.x < old_rank.x || (new_rank.x == old_rank.x && new_rank.y < old_rank.y) { a = k; }
        }
    }
    hit = firsts[a];
    if hit.partner != NOBODY {
        let b = select(hit.partner, a, is_wall(hit.partner));
        let before = array(party_now(a), party_now(b));
        let pair = pair_now(a, b);
        go_on(a, b, bounce(before[0], before[1], pair, hit));
        if b != a { go_on(b, a, bounce(before[1], before[0], pair, Hit(hit.tick, a))); }
    }
    for (var k = 0u; k < setup.atoms; k++) {
        let leg = in_laboratory(replayed[k].leg, control.horizon);
        moved[atoms[k].id] = Atom(leg.position, atoms[k].id, leg.velocity, atoms[k].kind);
    }
}
