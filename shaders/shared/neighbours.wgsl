// Lists of neighbours: the atoms that can meet while both are within their leashes. A thin gas has none.
//
// An atom's row in `lists` starts with the number of its neighbours. They follow if they fit;
// if not, the next word says where they are, past the rows.

fn are_neighbours(home: vec3<u32>, radius: f32, j: u32) -> bool {
    let other = atoms[j];
    return length(separation(home, home_of(other))) < reach_of(radius + kind_of(other.kind).radius) + 2.0 * control.leash + setup.slack;
}

// Writes as many neighbours as there is `room` for from word `first` on, and returns how many there are in all.
fn write_neighbours(i: u32, home: vec3<u32>, radius: f32, first: u32, room: u32) -> u32 {
    var s = search(Sweep(home, vec3(0.0)), reach_of(radius) + 2.0 * control.leash, 0u, 1u);
    var found = 0u;
    while next_run(&s) {
        for (var j = s.at; j < s.end; j++) {
            var near = is_near(&s, j) && j != i;
            if MIXED && near { near = are_neighbours(home, radius, j); }
            if near && found < room { lists[first + found] = j; }
            found += u32(near);
        }
    }
    return found;
}

fn list_neighbours(i: u32, home: vec3<u32>, radius: f32) {
    var first = i * setup.row + 1u;
    var room = setup.row - 1u;
    var listed = 0u;
    loop {
        listed = write_neighbours(i, home, radius, first, room);
        if listed <= room { break; }
        let taken = atomicAdd(&control.listed, listed);
        if taken > setup.list_room || listed > setup.list_room - taken {
            drop_window();
            listed = 0u;
            break;
        }
        first = setup.atoms * setup.row + taken;
        room = listed;
        lists[i * setup.row + 1u] = first;
    }
    lists[i * setup.row] = listed;
}

// Makes a search that has yet to begin go through atom `i`'s list, and not through the grid.
fn keep_to_list(s: ptr<function, Search>, i: u32) {
    let listed = lists[i * setup.row];
    var first = i * setup.row + 1u;
    if listed >= setup.row { first = lists[first]; }
    (*s).at = first + (*s).run;
    (*s).end = first + listed;
    (*s).run = NOBODY;
    (*s).is_listed = true;
}
