// The events of one window in order of time, found by trying all pairs, with no grid and no relaxation.
// `replayed[i]` is atom i's present leg, and starts as its first. Each dispatch makes the next event.

// Contacts on one tick go in order of their atoms' hashed ids, the lower one first. Walls go before all.
fn rank(i: u32, partner: u32) -> vec2<u32> {
    if is_wall(partner) { return vec2(0u); }
    let hashes = vec2(hash(atoms[i].id), hash(atoms[partner].id));
    return vec2(min(hashes.x, hashes.y), max(hashes.x, hashes.y));
}

@group(0) @binding(14) var<storage, read_write> replayed: array<Leg>;

var<workgroup> firsts: array<Hit, 256>;

@compute @workgroup_size(256)
fn serial(@builtin(local_invocation_index) i: u32) {
    tick_time = control.tick_time;
    let end = control.horizon + 1u;
    var hit = Hit(end, NOBODY);
    if i < setup.atoms {
        let radius = kind_of(atoms[i].kind).radius;
        hit = wall_hit(replayed[i], radius, end);
        for (var j = 0u; j < setup.atoms; j++) {
            let tick = contact_tick(replayed[i], replayed[j], radius + kind_of(atoms[j].kind).radius);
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
        let before = array(replayed[a], replayed[b]);
        let own = array(kind_of(atoms[a].kind), kind_of(atoms[b].kind));
        replayed[a] = plain(bounce(before[0], atoms[a].id, own[0], before[1], own[1].mass, hit));
        if b != a { replayed[b] = plain(bounce(before[1], atoms[b].id, own[1], before[0], own[0].mass, Hit(hit.tick, a))); }
    }
    for (var k = 0u; k < setup.atoms; k++) {
        let leg = in_laboratory(replayed[k], control.horizon);
        moved[atoms[k].id] = Atom(leg.position, atoms[k].id, leg.velocity, atoms[k].kind);
    }
}
