// Copies out the atoms as they are at one tick of a solved window, in order of id: exactly, or as sprites to draw.

struct Sprite { position: vec3<f32>, style: u32 }

@group(0) @binding(14) var<storage, read_write> sprites: array<Sprite>;
@group(0) @binding(14) var<storage, read_write> spins: array<f32>;

@compute @workgroup_size(GROUP)
fn snapshot(thread: Thread) {
    if atom_index(thread) >= setup.atoms { return; }
    let atom = atom_now(atom_index(thread));
    if atom.id % order.probe.stride == 0u { moved[atom.id / order.probe.stride] = atom; }
}

@compute @workgroup_size(GROUP)
fn pose(thread: Thread) {
    if atom_index(thread) >= setup.atoms { return; }
    let atom = atom_now(atom_index(thread));
    let position = order.sprite_origin + vec3<f32>(atom.position) * order.sprite_unit;
    var style = u32(min(length(atom.velocity) * order.per_speed, 1.0) * 65535.0);
    if WELLS || ROTORS { style = (style & 0xfc00u) | (min(bound_neighbours(atom_index(thread)), 15u) << 6u) | turn(atom_index(thread)); }
    sprites[atom.id] = Sprite(position, (atom.kind << 16u) | style);
}

fn bound_neighbours(i: u32) -> u32 {
    var count = 0u;
    if WELLS && control.tick_time > 0.0 {
        var partners = partners_of(i, order.tick);
        while next_partner(i, &partners) != NOBODY { count++; }
    }
    return count;
}

// Turns a molecule on from the last picture, and returns its angle in 64ths of a half turn.
fn turn(i: u32) -> u32 {
    if !ROTORS { return 0u; }
    let kind = kind_of(atoms[i].kind);
    let half_turns = order.turning.x * sqrt(spin_on(atoms[i].id, solved_leg(i, order.tick)) / kind.mass) / kind.radius;
    let index = setup.spins + setup.atoms + atoms[i].id;
    words[index] += u32(fract(half_turns) * 65536.0);
    return (words[index] >> 10u) & 63u;
}

// Copies out what a real gas has besides: its rotational energies in order of id, and its bound pairs near their edges.
@compute @workgroup_size(GROUP)
fn inner(thread: Thread) {
    let i = atom_index(thread);
    if i >= setup.atoms { return; }
    tick_time = control.tick_time;
    if WELLS { note_edges(i, order.tick); }
    spins[atoms[i].id] = spin_on(atoms[i].id, solved_leg(i, order.tick));
}
