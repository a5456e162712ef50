// Draws straight lines of a fixed width in pixels, with smooth edges: the box and the trails.

struct Ribbon { start: vec3<f32>, start_color: u32, end: vec3<f32>, end_color: u32, width: f32, @size(12) spare: u32 }

@group(0) @binding(1) var ribbons: texture_2d<u32>;

fn ribbon_of(i: u32) -> Ribbon {
    let start = entry_of(ribbons, 3u * i);
    let end = entry_of(ribbons, 3u * i + 1u);
    return Ribbon(bitcast<vec3<f32>>(start.xyz), start.w, bitcast<vec3<f32>>(end.xyz), end.w, bitcast<f32>(entry_of(ribbons, 3u * i + 2u).x), 0u);
}

struct Edge {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec4<f32>,
    @location(1) across: f32, // pixels from the middle, times the distance, since WebGL interpolates only in perspective
    @location(2) @interpolate(flat) width: f32,
}

// The part of a line that is in front of the eye.
fn in_front(end: vec3<f32>, other: vec3<f32>) -> vec3<f32> {
    let limit = -2.0 * frame.near;
    return select(end, mix(end, other, (limit - end.z) / (other.z - end.z)), end.z > limit && other.z < limit);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Edge {
    let ribbon = ribbon_of(index / 6u);
    let corner = quad_corner(index);
    let a = in_front(view_of(ribbon.start), view_of(ribbon.end));
    let b = in_front(view_of(ribbon.end), view_of(ribbon.start));
    let on_screen = (clip_of(b).xy / -b.z - clip_of(a).xy / -a.z) * frame.pixels;
    let along = on_screen / max(length(on_screen), 1e-9);
    let across = corner.y * (0.5 * ribbon.width + 1.0);
    let view = select(a, b, corner.x > 0.0);
    var clip = clip_of(view);
    clip += vec4(2.0 * across * vec2(-along.y, along.x) / frame.pixels * clip.w, 0.0, 0.0);
    let color = unpack4x8unorm(select(ribbon.start_color, ribbon.end_color, corner.x > 0.0));
    return Edge(clip, vec4(color.rgb, color.a * (1.0 - fog(view))), across * clip.w, ribbon.width);
}

@fragment
fn fragment(edge: Edge) -> @location(0) vec4<f32> {
    return vec4(edge.color.rgb, edge.color.a * saturate(0.5 * edge.width + 0.5 - abs(edge.across * edge.clip.w)));
}
