// How an atom looks, whether it is drawn as a sphere or in a mist.

struct Sprite { position: vec3<f32>, style: u32 }
// `coloring` is 0 for the colour of its speed, 1 for its own, 2 for that of its bound neighbours, and above that for its level.
// Only a gas is cut away.
struct Look { color: vec3<f32>, radius: f32, coloring: u32, is_gas: u32, rotates: u32, most_neighbours: f32 }

@group(0) @binding(1) var sprites: texture_2d<u32>;
@group(0) @binding(2) var looks: texture_2d<u32>; // for each kind
@group(0) @binding(4) var levels: texture_2d<u32>; // a byte for each atom

fn sprite_of(i: u32) -> Sprite {
    let entry = entry_of(sprites, i);
    let position = bitcast<vec3<f32>>(entry.xyz);
    return Sprite(position + frame.period * round((frame.around - position) / max(frame.period, vec3(1e-9))), entry.w);
}

fn look_of(sprite: Sprite) -> Look {
    let first = bitcast<vec4<f32>>(entry_of(looks, 2u * (sprite.style >> 16u)));
    let second = entry_of(looks, 2u * (sprite.style >> 16u) + 1u);
    return Look(first.xyz, first.w, second.x, second.y, second.z, bitcast<f32>(second.w));
}

fn color_of(i: u32, sprite: Sprite, look: Look) -> vec3<f32> {
    let crowded = min(f32((sprite.style >> 6u) & 15u) / look.most_neighbours, 1.0);
    var share = select(f32(sprite.style & 0xffffu) / 65535.0, crowded, look.coloring == 2u);
    if look.coloring > 2u { share = f32((entry_of(levels, i / 16u)[i / 4u % 4u] >> (i % 4u * 8u)) & 255u) / 255.0; }
    let stop = min(u32(4.0 * share), 3u);
    let on_scale = mix(frame.speed_colors[stop].rgb, frame.speed_colors[stop + 1u].rgb, 4.0 * share - f32(stop));
    return select(on_scale, look.color, look.coloring == 1u);
}

fn is_cut_away(sprite: Sprite, look: Look) -> bool {
    return look.is_gas != 0u && (frame.shows_gas == 0u || sprite.position.z < frame.slab.x || sprite.position.z > frame.slab.y);
}
