// Follows each atom across the periodic seams, and adds up the squared displacements of each group of atoms.

struct Track { origin: array<u32, 3>, last: array<u32, 3>, wraps: array<i32, 3> }

@group(0) @binding(14) var<storage, read_write> tracks: array<Track>; // by id

// After the sums: how many atoms moved too far to be followed.
const COUNTERS = TRACK_GROUPS * DIGITS + 1u;

fn vector_of(values: array<u32, 3>) -> vec3<u32> { return vec3(values[0], values[1], values[2]); }

// 1 on each axis whose shorter way from `a` to `b` leads up across the seam, and -1 where it leads down across it.
fn seams_between(a: vec3<u32>, b: vec3<u32>) -> vec3<i32> {
    let way = bitcast<vec3<i32>>(b - a);
    return vec3<i32>((way > vec3(0)) & (b < a)) - vec3<i32>((way < vec3(0)) & (b > a));
}

@compute @workgroup_size(TELLERS)
fn track(thread: Thread) {
    clear_tallies(thread.lane);
    for (var i = atom_index(thread); i < group_end(thread); i += TELLERS) {
        let atom = atom_now(i);
        let old = tracks[atom.id];
        let last = vector_of(old.last);
        let boxes = abs(vec3<f32>(bitcast<vec3<i32>>(atom.position - last))) * vec3<f32>(setup.periodic) / 4294967296.0;
        if any(boxes >= vec3(LONGEST_STEP)) { atomicAdd(&tallies[COUNTERS - 1u], 1); }
        var origin = vector_of(old.origin);
        var wraps = vec3(old.wraps[0], old.wraps[1], old.wraps[2]) + seams_between(last, atom.position);
        let whole = vec3<f32>(wraps - seams_between(origin, atom.position)) * 4294967296.0 * setup.unit;
        let displacement = separation(origin, atom.position) + whole - order.probe.drift;
        add_sum(atom.id % TRACK_GROUPS * DIGITS, dot(displacement, displacement));
        origin = select(origin, atom.position, order.probe.restart != 0u);
        wraps *= i32(order.probe.restart == 0u);
        let here = atom.position;
        tracks[atom.id] = Track(array(origin.x, origin.y, origin.z), array(here.x, here.y, here.z), array(wraps.x, wraps.y, wraps.z));
    }
    flush_tallies(1u, thread.lane);
}
