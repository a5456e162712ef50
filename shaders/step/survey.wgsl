// Guesses each atom's first bounce as if all others flew straight. In a dense gas it first lists the atom's neighbours.

fn sooner_hit(so_far: Hit, me: Leg, i: u32, j: u32) -> Hit {
    let hit = Hit(contact_tick(me, numbered_leg(j, NOBODY), pair_at_start(i, j)), j);
    if comes_first(hit, so_far) { return hit; }
    return so_far;
}

// How far from its home an atom as fast as this one gets, if it flies straight.
fn flight_from_home(atom: Atom) -> f32 {
    let time = f32(control.span) * tick_time;
    let speed = length(atom.velocity);
    let lead = min(speed * control.lead, 0.5 * setup.range);
    // A home stays within the walls, which fall away from this frame.
    return max(lead, speed * time - lead) + select(0.0, 0.5 * length(control.parts.gravity) * time * time, PARTS);
}

@compute @workgroup_size(GROUP)
fn survey(thread: Thread) {
    let i = atom_index(thread);
    if i >= setup.atoms { return; }
    tick_time = control.tick_time;
    let atom = atoms[i];
    let home = home_of(atom);
    let me = first_leg(atom);
    let kind = kind_of(atom.kind);
    var hit = wall_hit(me, kind.radius, control.span);
    // It is enough that the faster atom of a pair sees it coming.
    var s = search(sweep_of(me, hit.tick), reach_of(kind.radius) + flight_from_home(atom), 0u, 1u);
    if !THIN {
        list_neighbours(i, home, kind.radius);
        keep_to_list(&s, i);
    }
    for (var more = true; more;) {
        var found = gather(&s, i);
        more = found.count == FOUND;
        while found.count > 0u { hit = sooner_hit(hit, me, i, take(&found)); }
    }

    var head = NOBODY;
    var due = NOBODY;
    let strays = excursion(home, me, hit.tick) > control.leash;
    if hit.partner != NOBODY || strays {
        due = select(hit.tick, 0u, strays);
        let place = enqueue(i, 1u, 0u);
        if hit.partner != NOBODY {
            let j = select(hit.partner, i, is_wall(hit.partner));
            var after = bounce(party(i, NOBODY), party(j, NOBODY), pair_at_start(i, j), hit);
            after.leg.tick |= 1u << 24u;
            head = place;
            legs[head] = after.leg;
            if ROTORS { words[spin_index(atom.id, head)] = bitcast<u32>(after.spin); }
        }
    }
    words[head_index(i, 0u)] = head;
    words[head_index(i, 1u)] = head;
    atomicStore(&marks[due_index(i, 0u)], NOBODY);
    atomicStore(&marks[due_index(i, 1u)], due);
    atomicStore(&marks[setup.alerts + i], 0u);
    drop_window_if_loops_were_cut();
}
