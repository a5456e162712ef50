// Copies out the atoms as they are at one tick of a solved window, in order of id: exactly, or as sprites to draw.

struct Sprite { position: vec3<f32>, style: u32 }

@group(0) @binding(14) var<storage, read_write> sprites: array<Sprite>;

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
    let position = order.sprite_origin + vec3<f32>(atom.position) * order.sprite_unit;
    let speed = u32(min(length(atom.velocity) * order.per_speed, 1.0) * 65535.0);
    sprites[atom.id] = Sprite(position, (atom.kind << 16u) | speed);
}
