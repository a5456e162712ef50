// Lists each atom's neighbours, and guesses its first bounce as if all others flew straight.

@compute @workgroup_size(GROUP)
fn survey(thread: Thread) {
    let i = atom_index(thread);
    if i >= setup.atoms { return; }
    tick_time = control.tick_time;
    let atom = atoms[i];

    let me = first_leg(atom);
    let kind = kind_of(atom.kind);
    var hit = wall_hit(me, kind.radius, control.span);

    // Two atoms within their leashes cannot meet unless they began this close.
    var center = atom.position;
    var reach = 2.0 * control.leash;
    if THIN {
        // It is enough that the faster atom of a pair sees it coming, and a slower one flies no further than I do.
        let sweep = sweep_of(me, hit.tick);
        center = sweep.center;
        reach = 3.0 * sweep.radius;
    }
    let list = list_neighbours(i, center, kind.radius + reach);
    for (var slot = list.first; slot < list.end; slot++) {
        let j = lists[slot];
        let tick = contact_tick(me, numbered_leg(j, NOBODY), kind.radius + kind_of(atoms[j].kind).radius);
        if comes_first(Hit(tick, j), hit) { hit = Hit(tick, j); }
    }

    var head = NOBODY;
    if hit.partner != NOBODY {
        let other = atoms[select(hit.partner, i, is_wall(hit.partner))];
        var leg = bounce(me, atom.id, kind, first_leg(other), kind_of(other.kind).mass, hit);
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
