// The uniform grid: which cell an atom is in, and its tag.

fn cell_coordinates(position: vec3<u32>) -> vec3<f32> {
    return (vec3<f32>(position) - select(vec3(f32(NEAR_WALL)), vec3(0.0), setup.periodic != vec3(0u))) * setup.cells_per_step;
}

fn cell_index(atom: Atom) -> u32 {
    if MIXED && kind_of(atom.kind).radius > setup.radius { return setup.giant_cell; }
    let cell = clamp(vec3<i32>(cell_coordinates(atom.position)), vec3(0), setup.cells - 1);
    return u32((cell.z * setup.cells.y + cell.y) * setup.cells.x + cell.x);
}

// The cells within reach of a point. On a periodic axis they may run past the end, and then wrap.
struct Block { low: vec3<i32>, high: vec3<i32> }

fn block_around(center: vec3<u32>, reach: f32) -> Block {
    let middle = cell_coordinates(center);
    let cells_in_reach = reach * setup.per_unit * setup.cells_per_step;
    let periodic = setup.periodic != vec3(0u);
    var low = vec3<i32>(floor(middle - cells_in_reach));
    var high = vec3<i32>(floor(middle + cells_in_reach)) + 1;
    low = select(clamp(low, vec3(0), setup.cells - 1), low, periodic);
    high = select(clamp(high, vec3(1), setup.cells), high, periodic);
    let extent = min(high - low, setup.cells);
    low = select(low, low + setup.cells, low < vec3(0));
    low = select(low, vec3(0), extent == setup.cells);
    return Block(low, low + extent);
}

// A coarse position in one word, which wraps every few cells. Ruling out a stranger then takes one load, not three.
fn tag_of(position: vec3<u32>) -> u32 {
    let coarse = (position >> setup.tag_shift) & vec3(1023u);
    return coarse.x | (coarse.y << 10u) | (coarse.z << 20u);
}

// Never more than the true distance plus the length of a tag's step on each axis, squared.
fn tag_distance_squared(a: u32, b: u32, unit: vec3<f32>) -> f32 {
    let shifts = vec3(22u, 12u, 2u);
    let top = vec3(0xffc00000u);
    let r = vec3<f32>(bitcast<vec3<i32>>(((vec3(b) << shifts) & top) - ((vec3(a) << shifts) & top))) * unit;
    return dot(r, r);
}
