// Darkens what lies in a hollow, or in the shadow of something near, judging by the depth of the pixels around it.

@group(0) @binding(1) var depths: texture_2d<f32>;

// The place that a pixel shows. That of the background is far away.
fn seen_at(pixel: vec2<f32>) -> vec3<f32> {
    let depth = textureLoad(depths, vec2<i32>(clamp(pixel, vec2(0.0), frame.pixels - 1.0)), 0).x;
    return vec3(vec2(2.0, -2.0) * (pixel / frame.pixels - 0.5) / frame.focus, -1.0) * frame.near / max(depth, 1e-6);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> { return vec4(quad_corner(index), 0.5, 1.0); }

@fragment
fn shade(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let here = seen_at(pixel.xy);
    let reach = 0.5 * frame.shade_reach * frame.focus.y * frame.pixels.y / -here.z;
    let taps = select(0u, frame.shade_taps, reach > 1.0);
    var way = vec2(1.0, 0.0);
    var hollow = 0.0;
    var shadow = 0.0;
    for (var tap = 0u; tap < taps; tap++) {
        // The taps lie on a spiral, a golden angle apart.
        way = vec2(-0.73737 * way.x - 0.67549 * way.y, 0.67549 * way.x - 0.73737 * way.y);
        let offset = seen_at(pixel.xy + way * reach * (0.15 + 0.85 * f32(tap) / f32(taps))) - here;
        let distance = max(length(offset), 1e-9);
        let nearness = saturate(1.5 - 0.3 * distance / frame.shade_reach);
        hollow += nearness * saturate(offset.z / distance - 0.3);
        shadow += nearness * saturate(dot(offset, LIGHT) / distance - 0.6);
    }
    return vec4(0.0, 0.0, 0.0, min((1.0 * hollow + 2.5 * shadow) / f32(max(taps, 1u)), 0.7));
}
