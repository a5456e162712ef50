// What every drawing stage knows about the picture. Lengths are in units of the box's longest side.

struct Frame {
    view_from_world: mat4x4<f32>,
    focus: vec2<f32>, // clip coordinates over view coordinates, at unit distance
    pixels: vec2<f32>,
    background: vec3<f32>,
    near: f32,
    speed_colors: array<vec4<f32>, 5>,
    slab: vec2<f32>, // the least and the greatest z of the gas that is shown
    fog_start: f32,
    fog_depth: f32, // 0 for a flat scene, which has no fog
    mist_cells: vec2<u32>,
    mist_gain: f32, // the opacity that one atom adds to a cell
    least_radius: f32, // in pixels
    first_mist: u32, // the atoms before this one are spheres
    atoms: u32,
    shade_reach: f32, // how far one thing darkens another
    shade_taps: u32,
    around: vec3<f32>, // each atom is drawn at its image nearest to this point
    shows_gas: u32,
    period: vec3<f32>, // the distance between images, and 0 along an axis that has none
    spare: u32,
}

// Lists are textures of 16-byte entries, since WebGL has no storage buffers. Their width is a power of two.
fn entry_of(list: texture_2d<u32>, index: u32) -> vec4<u32> {
    let width = textureDimensions(list).x;
    return textureLoad(list, vec2(index & (width - 1u), index / width), 0);
}

// Towards the lamp, as seen from the eye.
const LIGHT = vec3(-0.453, 0.655, 0.604);

@group(0) @binding(0) var<uniform> frame: Frame;

fn view_of(world: vec3<f32>) -> vec3<f32> { return (frame.view_from_world * vec4(world, 1.0)).xyz; }

// Depth is near / distance, so that it is precise at any distance. Nearer is greater.
fn clip_of(view: vec3<f32>) -> vec4<f32> { return vec4(view.xy * frame.focus, frame.near, -view.z); }

// How much of a colour at this depth fades into the background, as a cue to distance.
fn fog(view: vec3<f32>) -> f32 {
    return select(0.45 * saturate((-view.z - frame.fog_start) / frame.fog_depth), 0.0, frame.fog_depth == 0.0);
}

// The corners of the two triangles of a quad. Each quad takes six vertices, since instances this small are slow.
fn quad_corner(vertex: u32) -> vec2<f32> {
    let corner = (0x321210u >> (4u * (vertex % 6u))) & 3u;
    return vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
}
