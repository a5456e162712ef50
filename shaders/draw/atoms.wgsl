// How an atom looks, whether it is drawn as a sphere or in a mist.

struct Sprite { position: vec3<f32>, style: u32 }
// `coloring` is 0 for the colour of its speed, 1 for its own, and 2 for that of its bound neighbours. Only a gas is cut away.
struct Look { color: vec3<f32>, radius: f32, coloring: u32, is_gas: u32, rotates: u32, most_neighbours: f32 }

@group(0) @binding(1) var<storage, read> sprites: array<Sprite>;
@group(0) @binding(2) var<storage, read> looks: array<Look>; // for each kind

fn color_of(sprite: Sprite, look: Look) -> vec3<f32> {
    let crowded = min(f32((sprite.style >> 6u) & 15u) / look.most_neighbours, 1.0);
    let place = 4.0 * select(f32(sprite.style & 0xffffu) / 65535.0, crowded, look.coloring == 2u);
    let stop = min(u32(place), 3u);
    let of_speed = mix(frame.speed_colors[stop].rgb, frame.speed_colors[stop + 1u].rgb, place - f32(stop));
    return select(of_speed, look.color, look.coloring == 1u);
}

fn is_cut_away(sprite: Sprite, look: Look) -> bool {
    return look.is_gas != 0u && (sprite.position.z < frame.slab.x || sprite.position.z > frame.slab.y);
}
