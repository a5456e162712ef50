// Ends a stretch of the run at one tick, and writes the atoms as the next will find them: in its units, and heated.
// The host has read the totals, so nothing is booked.

// The upper half of a 64-bit product, to within 1.
fn upper_half(a: vec3<u32>, b: vec3<u32>) -> vec3<u32> {
    let low = vec3(0xffffu);
    let high = vec3(16u);
    let middle = (((a >> high) * (b & low)) >> vec3(1u)) + (((a & low) * (b >> high)) >> vec3(1u));
    return (a >> high) * (b >> high) + ((middle + 0x4000u) >> vec3(15u));
}

@compute @workgroup_size(GROUP)
fn carry(thread: Thread) {
    let i = atom_index(thread);
    if i >= setup.atoms { return; }
    let atom = atom_now(i);
    let to = order.carry;
    let position = to.offset + atom.position * to.whole + upper_half(atom.position, to.fraction);
    let gas = atom.velocity * to.gas_factor;
    let velocity = select(gas + gas * to.gas_gain, atom.velocity * to.ball_factor, kind_of(atom.kind).is_ball != 0u);
    moved[i] = Atom(position, atom.id, velocity, atoms[i].kind);
    if (atoms[i].kind & HAS_TRAIL) != 0u { corners[atomicAdd(&control.corners, 1u)] = Corner(position, atom.id, velocity, 0.0); }
}
