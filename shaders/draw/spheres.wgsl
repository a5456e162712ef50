// Draws each atom as one quad, on which every pixel's ray is intersected with the true sphere.

// A negative radius marks an obstacle, which keeps its own colour.
struct Look { color: vec3<f32>, radius: f32 }

@group(0) @binding(1) var<storage, read> looks: array<Look>; // for each kind

struct Quad {
    @builtin(position) clip: vec4<f32>,
    @location(0) offset: vec3<f32>, // from the centre, in view space
    @location(1) @interpolate(flat) center: vec3<f32>,
    @location(2) @interpolate(flat) color: vec3<f32>,
    @location(3) @interpolate(flat) size: vec2<f32>, // the radius, and the width of a pixel
}

fn speed_color(fraction: f32) -> vec3<f32> {
    let stop = min(u32(4.0 * fraction), 3u);
    return mix(frame.speed_colors[stop].rgb, frame.speed_colors[stop + 1u].rgb, 4.0 * fraction - f32(stop));
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @location(0) position: vec3<f32>, @location(1) style: u32) -> Quad {
    let look = looks[style >> 16u];
    let center = view_of(position);
    let pixel = -2.0 * center.z / (frame.focus.y * frame.pixels.y);
    let radius = max(abs(look.radius), frame.least_radius * pixel);
    // The quad faces the eye and cuts the cone of rays that graze the sphere, which is a little wider than the radius.
    let distance = length(center);
    let half_width = radius * distance / sqrt(max(distance * distance - radius * radius, 1e-12)) + pixel;
    let right = normalize(cross(center, vec3(0.0, 1.0, 0.0)));
    let up = cross(right, center) / distance;
    let offset = half_width * (quad_corner(corner).x * right + quad_corner(corner).y * up);
    let color = select(speed_color(f32(style & 0xffffu) / 65535.0), look.color, frame.by_species != 0u || look.radius < 0.0);
    let in_front = -center.z - radius > frame.near;
    return Quad(select(vec4(2.0, 2.0, 2.0, 1.0), clip_of(center + offset), in_front), offset, center, color, vec2(radius, pixel));
}

struct Pixel { @location(0) color: vec4<f32>, @builtin(frag_depth) depth: f32 }

@fragment
fn fragment(quad: Quad) -> Pixel {
    let radius = quad.size.x;
    let ray = normalize(quad.center + quad.offset);
    let miss = quad.offset - dot(quad.offset, ray) * ray; // from the centre to the nearest point of the ray
    let coverage = saturate((radius - length(miss)) / quad.size.y + 0.5);
    if coverage < 0.1 { discard; }
    let normal = normalize(miss - ray * sqrt(max(radius * radius - dot(miss, miss), 1e-4 * radius * radius)));
    let surface = quad.center + radius * normal;

    let light = normalize(vec3(-0.45, 0.65, 0.6));
    let shine = 0.35 * pow(saturate(dot(normal, normalize(light - ray))), 40.0);
    let lit = quad.color * (0.36 + 0.7 * saturate(dot(normal, light))) + shine;
    // An atom of a few pixels shows its plain colour, since its shading would only be noise.
    let relief = select(saturate(radius / quad.size.y / 2.0 - 0.4), 0.0, frame.fog_depth == 0.0);
    let color = mix(mix(quad.color, lit, relief), frame.background, fog(surface));
    // Fading the rim into the background smooths it with no sorting, and outlines an atom against those behind it.
    return Pixel(vec4(mix(frame.background, color, coverage), 1.0), frame.near / -surface.z);
}
