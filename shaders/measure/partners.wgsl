// Goes through the atoms that one is bound to at a tick of a solved window.
// They are those that it was bound to at the start, and then those that it has captured since.

struct Partners { near: Search, path: Path, at: u32 }

fn partners_of(i: u32, tick: u32) -> Partners {
    let path = path_to(solved_leg(i, tick));
    let reach = reach_of(kind_of(atoms[i].kind).radius) + 2.0 * EDGE * reach_of(kind_of(atoms[i].kind).radius + setup.radius);
    return Partners(search(Sweep(atoms[i].position, vec3(0.0)), reach, 0u, 1u), path, path.at);
}

// NOBODY after the last.
fn next_partner(i: u32, partners: ptr<function, Partners>) -> u32 {
    var s = (*partners).near;
    var found = NOBODY;
    let path = (*partners).path;
    while found == NOBODY {
        if s.at >= s.end {
            if next_run(&s) { continue; }
            break;
        }
        let j = s.at;
        s.at++;
        if j != i && is_near(&s, j) && last_crossing(path, j) == NOBODY && pair_at_start(i, j).is_bound { found = j; }
    }
    (*partners).near = s;
    while found == NOBODY && (*partners).at != NOBODY {
        let at = (*partners).at;
        let leg = legs[at];
        (*partners).at = previous(at, leg.tick);
        if (leg.tick & AT_EDGE) == CAPTURED && last_crossing(path, leg.partner) == at { found = leg.partner; }
    }
    return found;
}

// Puts a pair at the head of its chain in the next table, and returns the new head.
fn note_on_edge(low: u32, high: u32, head: u32) -> u32 {
    let place = atomicAdd(&control.on_edge, 1u);
    if place >= setup.edge_room {
        control.edges_overflowed = 1u;
        return head;
    }
    let at = setup.atoms + 3u * place;
    let first = edge_table(true) + at;
    words[first] = low;
    words[first + 1u] = high;
    words[first + 2u] = head;
    return at;
}

// Writes atom `i`'s chain in the next table: its bound pairs that are near their edges at this tick.
fn note_edges(i: u32, tick: u32) {
    let id = atoms[i].id;
    var head = NOBODY;
    if tick == 0u {
        // Nothing has moved, and the atoms may not yet be sorted.
        let table = edge_table(false);
        for (var at = words[table + id]; at != NOBODY; at = words[table + at + 2u]) { head = note_on_edge(id, words[table + at + 1u], head); }
    } else {
        var partners = partners_of(i, tick);
        let here = position_at(plain(numbered_leg(i, partners.at)), tick);
        loop {
            let j = next_partner(i, &partners);
            if j == NOBODY { break; }
            if atoms[j].id < id { continue; }
            let r = separation(here, position_at(plain(numbered_leg(j, solved_leg(j, tick))), tick));
            let edge = pair_of(kind_of(atoms[i].kind), kind_of(atoms[j].kind)).edge;
            if length(r) > (1.0 - 2.0 * EDGE) * edge { head = note_on_edge(id, atoms[j].id, head); }
        }
    }
    words[edge_table(true) + id] = head;
}
