// Whether two atoms are within each other's well.
//
// In a window, that is what the last crossing in either one's path made it. At its start, it follows from their distance,
// unless that is near the edge. The bound pairs that are near it are in a table, by id. There are two such tables, which
// the windows use in turn. Each has the head of a chain for each id, and then the pairs: both ids, and the next in the chain.

// Set by a stage that runs when the next window has been counted already.
var<private> is_committing: bool;

fn edge_table(is_next: bool) -> u32 {
    let turn = control.windows + u32(is_committing) + u32(is_next);
    return setup.edges + (turn & 1u) * (setup.atoms + 3u * setup.edge_room);
}

// Atoms `i` and `j` as the window began.
fn pair_at_start(i: u32, j: u32) -> Pair {
    var pair = pair_of(kind_of(atoms[i].kind), kind_of(atoms[j].kind));
    if !WELLS || (MIXED && pair.edge == pair.contact) { return pair; }
    let r = separation(atoms[i].position, atoms[j].position);
    let beyond = dot(r, r) - pair.edge * pair.edge;
    pair.is_bound = beyond < 0.0;
    if abs(beyond) < 2.0 * EDGE * pair.edge * pair.edge {
        let table = edge_table(false);
        var at = words[table + min(atoms[i].id, atoms[j].id)];
        while at != NOBODY && words[table + at + 1u] != max(atoms[i].id, atoms[j].id) { at = words[table + at + 2u]; }
        pair.is_bound = at != NOBODY;
    }
    return pair;
}

fn is_crossing(numbered_tick: u32) -> bool { return (numbered_tick & AT_EDGE) == CAPTURED || (numbered_tick & AT_EDGE) == RELEASED; }

// A path up to leg `at`. `crossed` has a bit for each partner whose edge it crosses, which spares most pairs a walk along it.
struct Path { at: u32, crossed: u32 }

fn longer_path(path: Path, at: u32, leg: Leg) -> Path {
    return Path(at, path.crossed | (u32(WELLS && is_crossing(leg.tick)) << (leg.partner & 31u)));
}

fn path_to(last: u32) -> Path {
    var path = Path(last, 0u);
    if WELLS {
        for (var at = last; at != NOBODY; at = previous(at, legs[at].tick)) { path = longer_path(path, last, legs[at]); }
    }
    return path;
}

// The leg that starts with a path's last crossing of the edge around atom `j`, if any.
fn last_crossing(path: Path, j: u32) -> u32 {
    if ((path.crossed >> (j & 31u)) & 1u) == 0u { return NOBODY; }
    var at = path.at;
    while at != NOBODY && !(legs[at].partner == j && is_crossing(legs[at].tick)) { at = previous(at, legs[at].tick); }
    return at;
}

// Atoms `i` and `j` at the end of the first one's path.
fn pair_after(path: Path, i: u32, j: u32) -> Pair {
    var pair = pair_at_start(i, j);
    if WELLS {
        let at = last_crossing(path, j);
        if at != NOBODY { pair.is_bound = (legs[at].tick & AT_EDGE) == CAPTURED; }
    }
    return pair;
}
