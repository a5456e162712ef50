// Copies the picture into the viewport.
// The host puts LINEAR before this file: whether the target takes linear colours, and turns them into sRGB itself.

@group(0) @binding(0) var picture: texture_2d<f32>;

struct Corner { @builtin(position) clip: vec4<f32>, @location(0) pixel: vec2<f32> }

// One triangle that covers the viewport.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let share = 2.0 * vec2(f32(index & 1u), f32(index >> 1u));
    return Corner(vec4(vec2(2.0, -2.0) * (share - 0.5), 0.0, 1.0), share * vec2<f32>(textureDimensions(picture)));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    let color = textureLoad(picture, vec2<u32>(corner.pixel), 0).rgb;
    return vec4(select(color, pow(color, vec3(2.2)), LINEAR), 1.0);
}
