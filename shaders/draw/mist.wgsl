// Draws atoms that are smaller than a pixel. Each is shared among the four nearest cells of a screen-sized grid,
// so a picture changes smoothly as they move, and how dense it is shows how dense the gas is.

const GROUP = 256u;
const ROW = 1024u; // workgroups in one row of the dispatch
const WEIGHT = 64.0; // of one atom. A cell holds 260,000 before its sums wrap

// The sums of red, green, blue and weight in each cell.
@group(0) @binding(3) var<storage, read_write> sums: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read> cells: array<vec4<u32>>;

@compute @workgroup_size(GROUP)
fn settle(@builtin(global_invocation_id) thread: vec3<u32>) {
    let i = frame.first_mist + thread.y * ROW * GROUP + thread.x;
    if i >= frame.atoms { return; }
    let sprite = sprite_of(i);
    let look = look_of(sprite);
    let view = view_of(sprite.position);
    if -view.z < frame.near || is_cut_away(sprite, look) { return; }
    let place = (vec2(0.5, -0.5) * clip_of(view).xy / -view.z + 0.5) * vec2<f32>(frame.mist_cells) - 0.5;
    let color = vec3<u32>(255.0 * color_of(i, sprite, look));
    for (var corner = 0u; corner < 4u; corner++) {
        let cell = floor(place) + vec2(f32(corner & 1u), f32(corner >> 1u));
        let shares = 1.0 - abs(cell - place);
        let weight = u32(WEIGHT * shares.x * shares.y * (1.0 - fog(view)) + 0.5);
        if weight > 0u && all(cell >= vec2(0.0)) && all(cell < vec2<f32>(frame.mist_cells)) {
            let first = 4u * (u32(cell.y) * frame.mist_cells.x + u32(cell.x));
            atomicAdd(&sums[first], weight * color.r);
            atomicAdd(&sums[first + 1u], weight * color.g);
            atomicAdd(&sums[first + 2u], weight * color.b);
            atomicAdd(&sums[first + 3u], weight);
        }
    }
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> { return vec4(quad_corner(index), 1.0, 1.0); }

@fragment
fn veil(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let cell = vec2<u32>(pixel.xy / frame.pixels * vec2<f32>(frame.mist_cells));
    let sum = vec4<f32>(cells[cell.y * frame.mist_cells.x + cell.x]);
    return vec4(sum.rgb / (255.0 * max(sum.a, 1.0)), 1.0 - exp(-frame.mist_gain * sum.a / WEIGHT));
}
