// Lists of neighbours.
//
// An atom's row in `lists` starts with the number of its neighbours. They follow if they fit;
// if not, the next word says where they are, past the rows.

struct List { first: u32, end: u32 }

// Writes as many neighbours as there is `room` for from word `first` on, and returns how many there are in all.
fn search(i: u32, center: vec3<u32>, own_reach: f32, first: u32, room: u32) -> u32 {
    let reach = own_reach + setup.radius;
    let tag_reach = reach + length(setup.tag_unit) * f32(1u << 22u);
    let tag = tag_of(center);

    let block = block_around(center, reach);
    let low = block.low;
    let high = block.high;
    let cells = setup.cells;
    let tags = setup.tags;
    let tag_unit = setup.tag_unit;
    var found = 0u;
    var cell = low;
    // Each row of cells is one run of atoms, or two if it wraps.
    while cell.z < high.z {
        let at = select(cell, cell - cells, cell >= cells);
        let run = select(high.x, min(high.x, cells.x), cell.x < cells.x) - cell.x;
        let start = u32((at.z * cells.y + at.y) * cells.x + at.x);
        let end = words[start + u32(run)];
        for (var j = words[start]; j < end; j++) {
            var near = tag_distance_squared(tag, words[tags + j], tag_unit) < tag_reach * tag_reach && j != i;
            if MIXED && near { near = is_within(center, j, own_reach); }
            if near && found < room { lists[first + found] = j; }
            found += u32(near);
        }
        cell.x += run;
        if cell.x == high.x { cell = vec3(low.x, cell.y + 1, cell.z); }
        if cell.y == high.y { cell = vec3(low.x, low.y, cell.z + 1); }
    }
    if MIXED {
        let end = words[setup.giant_cell + 1u];
        for (var j = words[setup.giant_cell]; j < end; j++) {
            let near = j != i && is_within(center, j, own_reach);
            if near && found < room { lists[first + found] = j; }
            found += u32(near);
        }
    }
    return found;
}

fn is_within(center: vec3<u32>, j: u32, own_reach: f32) -> bool {
    let r = separation(center, atoms[j].position);
    let reach = own_reach + kind_of(atoms[j].kind).radius;
    return dot(r, r) < reach * reach;
}

// Lists, for atom `i`, the atoms whose surface was within `reach` of `center` when the window began.
fn list_neighbours(i: u32, center: vec3<u32>, reach: f32) -> List {
    var first = i * setup.row + 1u;
    var room = setup.row - 1u;
    var listed = 0u;
    loop {
        listed = search(i, center, reach + setup.slack, first, room);
        if listed <= room { break; }
        let taken = atomicAdd(&control.listed, listed);
        if taken > setup.list_room || listed > setup.list_room - taken {
            drop_window();
            listed = 0u;
            break;
        }
        first = setup.atoms * setup.row + taken;
        room = listed;
        if !THIN { lists[i * setup.row + 1u] = first; }
    }
    if !THIN { lists[i * setup.row] = listed; }
    return List(first, first + listed);
}

fn stored_list(i: u32) -> List {
    let listed = lists[i * setup.row];
    var first = i * setup.row + 1u;
    if listed >= setup.row { first = lists[first]; }
    return List(first, first + listed);
}

// A ball that holds a leg's centre up to tick `end`.
struct Sweep { center: vec3<u32>, radius: f32 }

fn sweep_of(leg: Leg, end: u32) -> Sweep {
    let half = (max(end, leg.tick) - leg.tick) / 2u;
    return Sweep(position_at(leg, leg.tick + half), length(leg.velocity) * f32(half + 1u) * tick_time);
}
