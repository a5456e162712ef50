// Turns the cells' counts into their starts in the sorted order: a prefix sum, in blocks of cells and heaps of blocks.

const LANES = 64u;
const QUADS = 4u; // of cells, for each lane

@group(0) @binding(8) var<storage, read_write> starts: array<vec4<u32>>;
@group(0) @binding(9) var<storage, read> counts: array<vec4<u32>>;

var<workgroup> lane_sums: array<u32, LANES>;
var<workgroup> octet_sums: array<u32, 8>;
var<workgroup> block_start: u32;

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

fn block_index(thread: Thread) -> u32 { return part.first / BLOCK + thread.group.x; }

fn first_quad(thread: Thread) -> u32 { return (block_index(thread) * LANES + thread.lane) * QUADS; }

// It is 0 past the last block.
fn own_count(thread: Thread) -> u32 {
    if block_index(thread) >= setup.blocks { return 0u; }
    let first = first_quad(thread);
    return dot(counts[first] + counts[first + 1u] + counts[first + 2u] + counts[first + 3u], vec4(1u));
}

@compute @workgroup_size(LANES)
fn sum_blocks(thread: Thread) {
    let own = own_count(thread);
    let sum = sum_before(thread.lane, own) + own;
    let block = block_index(thread);
    if block < setup.blocks && thread.lane == LANES - 1u {
        atomicStore(&sums[block], sum);
        atomicAdd(&sums[setup.blocks + block / HEAP], sum);
    }
}

// `earlier` is this lane's share of the atoms in the blocks before.
fn write_starts(thread: Thread, earlier: u32) {
    let before = sum_before(thread.lane, earlier) + earlier;
    if thread.lane == LANES - 1u { block_start = before; }
    workgroupBarrier();
    var start = block_start + sum_before(thread.lane, own_count(thread));
    if block_index(thread) >= setup.blocks { return; }
    for (var quad = first_quad(thread); quad < first_quad(thread) + QUADS; quad++) {
        let count = counts[quad];
        starts[quad] = start + vec4(0u, count.x, count.x + count.y, count.x + count.y + count.z);
        start += dot(count, vec4(1u));
    }
}

@compute @workgroup_size(LANES)
fn scan_cells(thread: Thread) {
    let block = min(block_index(thread), setup.blocks);
    var earlier = 0u;
    for (var heap = thread.lane; heap < block / HEAP; heap += LANES) { earlier += atomicLoad(&sums[setup.blocks + heap]); }
    for (var k = block / HEAP * HEAP + thread.lane; k < block; k += LANES) { earlier += atomicLoad(&sums[k]); }
    write_starts(thread, earlier);
}

// For a grid so small that each block can add up the cells before it, which saves a dispatch.
@compute @workgroup_size(LANES)
fn scan_few_cells(thread: Thread) {
    var earlier = vec4(0u);
    for (var quad = thread.lane; quad < block_index(thread) * LANES * QUADS; quad += LANES) { earlier += counts[quad]; }
    write_starts(thread, dot(earlier, vec4(1u)));
}
