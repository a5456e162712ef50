// Copies out the atoms as they are at one tick of a solved window, in order of id: exactly, or as sprites to draw.

struct Sprite { position: vec3<f32>, style: u32 }

@group(0) @binding(14) var<storage, read_write> sprites: array<Sprite>;

fn atom_now(i: u32) -> Atom {
    tick_time = control.tick_time;
    let leg = plain(numbered_leg(i, solved_leg(i, order.tick)));
    return Atom(position_at(leg, order.tick), atoms[i].id, leg.velocity, atoms[i].kind & ~HAS_TRAIL);
}

@compute @workgroup_size(GROUP)
fn snapshot(thread: Thread) {
    if atom_index(thread) >= setup.atoms { return; }
    let atom = atom_now(atom_index(thread));
    moved[atom.id] = atom;
}

@compute @workgroup_size(GROUP)
fn pose(thread: Thread) {
    if atom_index(thread) >= setup.atoms { return; }
    let atom = atom_now(atom_index(thread));
    let size = setup.unit * select(vec3(2147483648.0), vec3(4294967296.0), setup.periodic != vec3(0u));
    let position = vec3<f32>(atom.position) * setup.unit / max(size.x, max(size.y, size.z));
    let speed = u32(min(length(atom.velocity) * order.per_speed, 1.0) * 65535.0);
    sprites[atom.id] = Sprite(position, (atom.kind << 16u) | speed);
}
