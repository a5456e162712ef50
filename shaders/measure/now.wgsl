// An atom as it is at the tick that the host wants to look at.

fn atom_now(i: u32) -> Atom {
    tick_time = control.tick_time;
    let leg = in_laboratory(plain(numbered_leg(i, solved_leg(i, order.tick))), order.tick);
    return Atom(leg.position, atoms[i].id, leg.velocity, atoms[i].kind & ~HAS_TRAIL);
}
