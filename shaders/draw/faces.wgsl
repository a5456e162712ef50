// Draws see-through rectangles: walls and partitions.

// A box that has no size along one axis.
struct Sheet { origin: vec3<f32>, color: u32, size: vec3<f32>, spare: u32 }

@group(0) @binding(1) var<storage, read> sheets: array<Sheet>;

struct Corner { @builtin(position) clip: vec4<f32>, @location(0) @interpolate(flat) color: vec4<f32> }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let sheet = sheets[index / 6u];
    let corner = 0.5 * quad_corner(index) + 0.5;
    // The first side runs along x, unless that is the axis with no size; and the second along z, likewise.
    let along = vec3(corner.x, select(corner.y, corner.x, sheet.size.x == 0.0), corner.y);
    return Corner(clip_of(view_of(sheet.origin + along * sheet.size)), unpack4x8unorm(sheet.color));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> { return corner.color; }
