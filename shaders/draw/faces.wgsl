// Draws rectangles: the panes of the vessel, and the sides of solid parts.

// A box that has no size along one axis. `sheen` is how much of the look of glass it has.
struct Sheet { origin: vec3<f32>, color: u32, size: vec3<f32>, sheen: f32 }

@group(0) @binding(1) var sheets: texture_2d<u32>;

struct Corner {
    @builtin(position) clip: vec4<f32>,
    @location(0) @interpolate(flat) color: vec4<f32>,
    @location(1) place: vec3<f32>, // on the sheet, from -1 to 1; and its sheen
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let first = entry_of(sheets, index / 6u * 2u);
    let second = bitcast<vec4<f32>>(entry_of(sheets, index / 6u * 2u + 1u));
    let sheet = Sheet(bitcast<vec3<f32>>(first.xyz), first.w, second.xyz, second.w);
    let corner = 0.5 * quad_corner(index) + 0.5;
    // The first side runs along x, unless that is the axis with no size; and the second along z, likewise.
    let along = vec3(corner.x, select(corner.y, corner.x, sheet.size.x == 0.0), corner.y);
    return Corner(clip_of(view_of(sheet.origin + along * sheet.size)), unpack4x8unorm(sheet.color), vec3(quad_corner(index), sheet.sheen));
}

// Glass is brighter towards its edges, and mirrors a streak of light.
@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    let squares = corner.place.xy * corner.place.xy;
    let edges = squares * squares * squares * squares;
    let streak = saturate(1.0 - abs(6.0 * (corner.place.y - 1.3 * corner.place.x) - 7.0));
    return vec4(corner.color.rgb, corner.color.a + corner.place.z * (0.6 * (edges.x + edges.y) + 0.5 * streak));
}
