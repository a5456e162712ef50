// Lists each atom's neighbours, and guesses its first bounce as if all others flew straight.
//
// An atom's row in `lists` starts with the number of its neighbours. They follow if they fit;
// if not, the next word says where they are, past the rows.

// Writes as many neighbours as there is `room` for from word `first` on, and returns how many there are in all.
fn list_neighbours(i: u32, atom: Atom, first: u32, room: u32) -> u32 {
    let own_reach = kind_of(atom.kind).radius + 2.0 * control.leash + setup.slack;
    let reach = own_reach + setup.radius;
    let tag_reach = reach + length(setup.tag_unit) * f32(1u << 22u);
    let tag = tag_of(atom.position);

    // The block of cells within reach. On a periodic axis it may run past the end, and then wraps.
    let middle = cell_coordinates(atom.position);
    let cells_in_reach = reach * setup.per_unit * setup.cells_per_step;
    let periodic = setup.periodic != vec3(0u);
    var low = vec3<i32>(floor(middle - cells_in_reach));
    var high = vec3<i32>(floor(middle + cells_in_reach)) + 1;
    low = select(max(low, vec3(0)), low, periodic);
    high = select(min(high, setup.cells), high, periodic);
    let extent = min(high - low, setup.cells);
    low = select(low, low + setup.cells, low < vec3(0));
    low = select(low, vec3(0), extent == setup.cells);
    high = low + extent;

    var found = 0u;
    var cell = low;
    // Each row of cells is one run of atoms, or two if it wraps.
    while cell.z < high.z {
        let at = select(cell, cell - setup.cells, cell >= setup.cells);
        let run = select(high.x, setup.cells.x, cell.x < setup.cells.x && high.x > setup.cells.x) - cell.x;
        let start = u32((at.z * setup.cells.y + at.y) * setup.cells.x + at.x);
        let end = words[start + u32(run)];
        for (var j = words[start]; j < end; j++) {
            var near = tag_distance_squared(tag, words[setup.tags + j]) < tag_reach * tag_reach && j != i;
            if MIXED && near { near = is_within(atom, j, own_reach); }
            if near && found < room { lists[first + found] = j; }
            found += u32(near);
        }
        cell.x += run;
        if cell.x == high.x { cell = vec3(low.x, cell.y + 1, cell.z); }
        if cell.y == high.y { cell = vec3(low.x, low.y, cell.z + 1); }
    }
    if MIXED {
        for (var j = setup.atoms - setup.giants; j < setup.atoms; j++) {
            let near = j != i && is_within(atom, j, own_reach);
            if near && found < room { lists[first + found] = j; }
            found += u32(near);
        }
    }
    return found;
}

fn is_within(atom: Atom, j: u32, own_reach: f32) -> bool {
    let r = separation(atom.position, atoms[j].position);
    let reach = own_reach + kind_of(atoms[j].kind).radius;
    return dot(r, r) < reach * reach;
}

@compute @workgroup_size(GROUP)
fn survey(thread: Thread) {
    let i = atom_index(thread);
    if i >= setup.atoms { return; }
    tick_time = control.tick_time;
    let atom = atoms[i];

    var first = i * setup.row + 1u;
    var room = setup.row - 1u;
    var listed = 0u;
    loop {
        listed = list_neighbours(i, atom, first, room);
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

    let me = first_leg(atom);
    let kind = kind_of(atom.kind);
    var hit = wall_hit(me, kind.radius, control.span);
    for (var slot = first; slot < first + listed; slot++) {
        let j = lists[slot];
        let tick = contact_tick(me, numbered_leg(j, NOBODY), kind.radius + kind_of(atoms[j].kind).radius);
        if comes_first(Hit(tick, j), hit) { hit = Hit(tick, j); }
    }

    var head = NOBODY;
    if hit.partner != NOBODY {
        let other = atoms[select(hit.partner, i, is_wall(hit.partner))];
        var leg = bounce(me, kind.mass, first_leg(other), kind_of(other.kind).mass, hit);
        leg.tick |= 1u << 24u;
        head = enqueue(i, 1u, 0u);
        legs[head] = leg;
    }
    words[head_index(i, 0u)] = head;
    words[head_index(i, 1u)] = head;
    atomicStore(&marks[due_index(i, 0u)], NOBODY);
    atomicStore(&marks[due_index(i, 1u)], select(hit.tick, NOBODY, head == NOBODY));
    drop_window_if_loops_were_cut();
}
