// Draws each atom as one quad, on which every pixel's ray is intersected with the true sphere.

struct Quad {
    @builtin(position) clip: vec4<f32>,
    @location(0) offset: vec3<f32>, // from the centre, in view space
    @location(1) @interpolate(flat) center: vec3<f32>,
    @location(2) @interpolate(flat) color: vec3<f32>,
    @location(3) @interpolate(flat) size: vec2<f32>, // the radius, and the width of a pixel
    @location(4) @interpolate(flat) half: vec3<f32>, // from a molecule's middle to that of one of its halves, in radii
}

// A molecule is drawn as two spheres that just fill the one as which it collides.
const HALF = 0.4;

// Each molecule tumbles in a plane of its own.
fn half_of(id: u32, style: u32) -> vec3<f32> {
    let random = vec3<f32>((vec3(id) * vec3(0x9e3779b9u, 0xc13fa9a9u, 0x91e10da5u)) >> vec3(8u)) / 16777216.0;
    let angle = 3.14159265 * (f32(style & 63u) / 64.0 + random.x) * sign(random.y - 0.5);
    let tilt = select(acos(random.z), 0.0, frame.fog_depth == 0.0);
    let tilted = vec3(cos(angle), sin(angle) * cos(tilt), sin(angle) * sin(tilt));
    let turn = vec2(cos(12.566 * random.y), sin(12.566 * random.y));
    let world = vec3(turn.x * tilted.x - turn.y * tilted.y, turn.y * tilted.x + turn.x * tilted.y, tilted.z);
    return HALF * (frame.view_from_world * vec4(world, 0.0)).xyz;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Quad {
    let sprite = sprite_of(index / 6u);
    let look = look_of(sprite);
    let center = view_of(sprite.position);
    let pixel = -2.0 * center.z / (frame.focus.y * frame.pixels.y);
    let radius = max(look.radius, frame.least_radius * pixel);
    // The quad faces the eye and cuts the cone of rays that graze the sphere, which is a little wider than the radius.
    let distance = length(center);
    let tangent = sqrt(max(distance * distance - radius * radius, 1e-12));
    let right = normalize(cross(center, vec3(0.0, 1.0, 0.0)));
    let up = cross(right, center) / distance;
    let corner = quad_corner(index);
    let offset = (radius * distance / tangent + 0.5 * pixel) * (corner.x * right + corner.y * up);
    let is_seen = -center.z - radius > frame.near && !is_cut_away(sprite, look);
    var arm = vec3(0.0);
    if look.rotates != 0u { arm = half_of(index / 6u, sprite.style); }
    return Quad(select(vec4(2.0, 2.0, 2.0, 1.0), clip_of(center + offset), is_seen), offset, center, color_of(index / 6u, sprite, look), vec2(radius, pixel), arm);
}

struct Pixel { @location(0) color: vec4<f32>, @builtin(frag_depth) depth: f32 }

// How far along a ray a sphere begins, from which the ray passes at `offset`. It is far if the ray misses.
fn entry(offset: vec3<f32>, ray: vec3<f32>, radius: f32) -> f32 {
    let spare = radius * radius - dot(offset, offset) + dot(offset, ray) * dot(offset, ray);
    return select(8.0 * radius - spare / radius, -dot(offset, ray) - sqrt(max(spare, 0.0)), spare > 0.0);
}

fn shade(quad: Quad) -> Pixel {
    var radius = quad.size.x;
    var half = radius * quad.half;
    let ray = normalize(quad.center + quad.offset);
    if any(half != vec3(0.0)) {
        radius *= 1.0 - HALF;
        half *= select(-1.0, 1.0, entry(quad.offset - half, ray, radius) < entry(quad.offset + half, ray, radius));
    }
    let miss = (quad.offset - half) - dot(quad.offset - half, ray) * ray; // from the centre to the nearest point of the ray
    let coverage = saturate((radius - length(miss)) / quad.size.y + 0.5);
    let normal = normalize(miss - ray * sqrt(max(radius * radius - dot(miss, miss), 1e-4 * radius * radius)));
    let surface = quad.center + half + radius * normal;

    let shine = 0.35 * pow(saturate(dot(normal, normalize(LIGHT - ray))), 40.0);
    // A dark rim parts a sphere from those behind it.
    let rim = mix(0.62, 1.0, smoothstep(0.0, 0.55, dot(normal, -ray)));
    let lit = quad.color * rim * (0.48 + 0.62 * saturate(dot(normal, LIGHT))) + shine;
    // An atom of a few pixels shows its plain colour, since its shading would only be noise.
    let relief = saturate(radius / quad.size.y / 2.0 - 0.6);
    return Pixel(vec4(mix(mix(quad.color, lit, relief), frame.background, fog(surface)), coverage), frame.near / -surface.z);
}

@fragment
fn sphere(quad: Quad) -> Pixel {
    let pixel = shade(quad);
    if pixel.color.a < 0.03 { discard; }
    return pixel;
}

// The quad's own depth puts hard spheres in the right order, since they never cut through each other.
@fragment
fn crowd(quad: Quad) -> @location(0) vec4<f32> {
    let color = shade(quad).color;
    if color.a < 0.25 { discard; }
    return color;
}
