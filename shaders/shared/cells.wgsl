// The uniform grid: an atom's home, the cell that holds it, and its tag.

// A point part of the way along an atom's flight. Measured from there, it strays less than from its start.
fn home_of(atom: Atom) -> vec3<u32> {
    let lead = min(control.lead, 0.5 * setup.range / max(length(atom.velocity), 1e-18));
    let steps = vec3<i32>(atom.velocity * lead * setup.per_unit);
    if !WALLS { return atom.position + bitcast<vec3<u32>>(steps); }
    let inside = clamp(steps, bitcast<vec3<i32>>(NEAR_WALL - atom.position), bitcast<vec3<i32>>(FAR_WALL - 1u - atom.position));
    return atom.position + bitcast<vec3<u32>>(select(inside, steps, setup.periodic != vec3(0u)));
}

fn cell_coordinates(position: vec3<u32>) -> vec3<f32> {
    return (vec3<f32>(position) - select(vec3(f32(NEAR_WALL)), vec3(0.0), setup.periodic != vec3(0u))) * setup.cells_per_step;
}

fn cell_index(home: vec3<u32>, kind: u32) -> u32 {
    if MIXED && kind_of(kind).radius > setup.radius { return setup.giant_cell; }
    let cell = clamp(vec3<i32>(cell_coordinates(home)), vec3(0), setup.rows - 1) & setup.fold;
    return u32((cell.z * setup.cells.y + cell.y) * setup.cells.x + cell.x);
}

// The cells within reach of a point. On a periodic or a folded axis they may run past the end, and then wrap.
struct Block { low: vec3<i32>, high: vec3<i32> }

fn block_around(center: vec3<u32>, reach: vec3<f32>) -> Block {
    let middle = cell_coordinates(center);
    let cells_in_reach = reach * setup.per_unit * setup.cells_per_step;
    let periodic = setup.periodic != vec3(0u);
    var low = vec3<i32>(floor(middle - cells_in_reach));
    var high = vec3<i32>(floor(middle + cells_in_reach)) + 1;
    low = select(clamp(low, vec3(0), setup.rows - 1), low, periodic);
    high = select(clamp(high, vec3(1), setup.rows), high, periodic);
    let extent = min(high - low, setup.cells);
    low = select(low, low + setup.rows, low < vec3(0)) & setup.fold;
    low = select(low, vec3(0), extent == setup.cells);
    return Block(low, low + extent);
}

// A coarse position in one word, which wraps every few cells. Ruling out a stranger then takes one load, not six.
fn tag_of(position: vec3<u32>) -> u32 {
    let coarse = (position >> setup.tag_shift) & vec3(1023u);
    return coarse.x | (coarse.y << 10u) | (coarse.z << 20u);
}

// The shortest way from one tag to another, to within a step on each axis.
fn between_tags(a: u32, b: u32, unit: vec3<f32>) -> vec3<f32> {
    let shifts = vec3(22u, 12u, 2u);
    let top = vec3(0xffc00000u);
    return vec3<f32>(bitcast<vec3<i32>>(((vec3(b) << shifts) & top) - ((vec3(a) << shifts) & top))) * unit;
}
