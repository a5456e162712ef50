// Draws straight lines of a fixed width in pixels, with smooth edges: the box and the trails.

struct Ribbon {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec4<f32>,
    @location(1) @interpolate(linear) across: f32, // pixels from the middle
    @location(2) @interpolate(flat) width: f32,
}

// The part of a line that is in front of the eye.
fn in_front(end: vec3<f32>, other: vec3<f32>) -> vec3<f32> {
    let limit = -2.0 * frame.near;
    return select(end, mix(end, other, (limit - end.z) / (other.z - end.z)), end.z > limit && other.z < limit);
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3<f32>,
    @location(1) end: vec3<f32>,
    @location(2) start_color: vec4<f32>,
    @location(3) end_color: vec4<f32>,
    @location(4) width: f32,
) -> Ribbon {
    let corner = quad_corner(index);
    let a = in_front(view_of(start), view_of(end));
    let b = in_front(view_of(end), view_of(start));
    let on_screen = (clip_of(b).xy / -b.z - clip_of(a).xy / -a.z) * frame.pixels;
    let along = on_screen / max(length(on_screen), 1e-9);
    let across = corner.y * (0.5 * width + 1.0);
    let view = select(a, b, corner.x > 0.0);
    var clip = clip_of(view);
    clip += vec4(2.0 * across * vec2(-along.y, along.x) / frame.pixels * clip.w, 0.0, 0.0);
    let color = select(start_color, end_color, corner.x > 0.0);
    return Ribbon(clip, vec4(color.rgb, color.a * (1.0 - fog(view))), across, width);
}

@fragment
fn fragment(ribbon: Ribbon) -> @location(0) vec4<f32> {
    return vec4(ribbon.color.rgb, ribbon.color.a * saturate(0.5 * ribbon.width + 0.5 - abs(ribbon.across)));
}
