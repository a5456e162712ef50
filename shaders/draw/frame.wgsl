// What every drawing stage knows about the picture. Lengths are in units of the box's longest side.

struct Frame {
    view_from_world: mat4x4<f32>,
    focus: vec2<f32>, // clip coordinates over view coordinates, at unit distance
    pixels: vec2<f32>,
    background: vec3<f32>,
    near: f32,
    speed_colors: array<vec4<f32>, 5>,
    by_species: u32,
    least_radius: f32, // in pixels
    fog_start: f32,
    fog_depth: f32, // 0 for a flat scene, which has neither fog nor shading
}

@group(0) @binding(0) var<uniform> frame: Frame;

fn view_of(world: vec3<f32>) -> vec3<f32> { return (frame.view_from_world * vec4(world, 1.0)).xyz; }

// Depth is near / distance, so that it is precise at any distance. Nearer is greater.
fn clip_of(view: vec3<f32>) -> vec4<f32> { return vec4(view.xy * frame.focus, frame.near, -view.z); }

// How much of a colour at this depth fades into the background, as a cue to distance.
fn fog(view: vec3<f32>) -> f32 {
    return select(0.45 * saturate((-view.z - frame.fog_start) / frame.fog_depth), 0.0, frame.fog_depth == 0.0);
}

// The corners of a quad, drawn as a strip.
fn quad_corner(vertex: u32) -> vec2<f32> { return vec2(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0 - 1.0; }
