// Turns the cells' counts into their starts in the sorted order: a prefix sum, in blocks of 1,024 cells.

const LANES = 64u;
const QUADS = 4u; // of cells, for each lane

@group(0) @binding(8) var<storage, read_write> starts: array<vec4<u32>>;
@group(0) @binding(9) var<storage, read> counts: array<vec4<u32>>;
@group(0) @binding(13) var<storage, read_write> block_starts: array<u32>;

var<workgroup> lane_sums: array<u32, LANES>;
var<workgroup> octet_sums: array<u32, 8>;

// The sum of `value` over all lower lanes.
fn sum_before(lane: u32, value: u32) -> u32 {
    lane_sums[lane] = value;
    workgroupBarrier();
    var sum = 0u;
    for (var k = lane & ~7u; k < lane; k++) { sum += lane_sums[k]; }
    if lane % 8u == 7u { octet_sums[lane / 8u] = sum + value; }
    workgroupBarrier();
    for (var k = 0u; k < lane / 8u; k++) { sum += octet_sums[k]; }
    return sum;
}

fn first_quad(thread: Thread) -> u32 { return (group_index(thread) * LANES + thread.lane) * QUADS; }

fn own_count(thread: Thread) -> u32 {
    let first = first_quad(thread);
    return dot(counts[first] + counts[first + 1u] + counts[first + 2u] + counts[first + 3u], vec4(1u));
}

var<workgroup> block_sum: atomic<u32>;

@compute @workgroup_size(LANES)
fn sum_blocks(thread: Thread) {
    let real = group_index(thread) < setup.blocks;
    if real { atomicAdd(&block_sum, own_count(thread)); }
    workgroupBarrier();
    if real && thread.lane == 0u { block_starts[group_index(thread)] = atomicLoad(&block_sum); }
}

@compute @workgroup_size(LANES)
fn scan_blocks(thread: Thread) {
    let share = (setup.blocks + LANES - 1u) / LANES;
    let first = thread.lane * share;
    let end = min(first + share, setup.blocks);
    var own = 0u;
    for (var block = first; block < end; block++) { own += block_starts[block]; }
    var start = sum_before(thread.lane, own);
    for (var block = first; block < end; block++) {
        let count = block_starts[block];
        block_starts[block] = start;
        start += count;
    }
}

@compute @workgroup_size(LANES)
fn scan_cells(thread: Thread) {
    let real = group_index(thread) < setup.blocks;
    var own = 0u;
    if real { own = own_count(thread); }
    if FEW_BLOCKS && real {
        var earlier = vec4(0u);
        for (var quad = thread.lane; quad < group_index(thread) * LANES * QUADS; quad += LANES) { earlier += counts[quad]; }
        atomicAdd(&block_sum, dot(earlier, vec4(1u)));
    }
    var start = sum_before(thread.lane, own);
    if !real { return; }
    start += select(block_starts[group_index(thread)], atomicLoad(&block_sum), FEW_BLOCKS);
    for (var quad = first_quad(thread); quad < first_quad(thread) + QUADS; quad++) {
        let count = counts[quad];
        starts[quad] = start + vec4(0u, count.x, count.x + count.y, count.x + count.y + count.z);
        start += dot(count, vec4(1u));
    }
}
