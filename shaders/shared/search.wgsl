// Goes through the atoms whose homes may be near a straight flight.

// The flight runs from `center` - `half` to `center` + `half`.
struct Sweep { center: vec3<u32>, half: vec3<f32> }

fn sweep_of(leg: Leg, end: u32) -> Sweep {
    let ticks = (max(end, leg.tick) - leg.tick) / 2u;
    return Sweep(position_at(leg, leg.tick + ticks), leg.velocity * (f32(ticks + 1u) * tick_time));
}

// How far from `home` a leg gets by tick `end`.
fn excursion(home: vec3<u32>, leg: Leg, end: u32) -> f32 {
    let start = separation(home, leg.position);
    return max(length(start), length(start + leg.velocity * (f32(max(end, leg.tick) - leg.tick) * tick_time)));
}

// A row of cells is one run of atoms, or two if it wraps. The giants are the last run.
struct Search {
    block: Block,
    cells: vec3<i32>,
    parts: u32,
    runs: u32,
    run: u32, // the next
    stride: u32,
    at: u32,
    end: u32,
    tags: u32,
    tag: u32,
    unit: vec3<f32>,
    half: vec3<f32>,
    along: vec3<f32>,
    reach_squared: f32,
    giants: u32, // the first of them. They are always near
    is_listed: bool, // `at` and `end` are places in `lists`
}

// Finds at least the atoms that would reach a ball of this radius on its sweep, were they at their homes.
// It takes every `stride`th run from run `first` on.
fn search(sweep: Sweep, radius: f32, first: u32, stride: u32) -> Search {
    var reach = radius + reach_of(setup.radius) + setup.slack;
    let block = block_around(sweep.center, reach + abs(sweep.half));
    let size = vec3<u32>(block.high - block.low);
    let cells = setup.cells;
    let parts = 1u + u32(block.high.x > cells.x);

    let unit = setup.tag_unit;
    reach += length(unit) * f32(1u << 22u);
    // Tags that have wrapped still give no more than the true distance, but they give the wrong direction.
    let wraps = any((reach + abs(sweep.half) >= unit * f32(1u << 31u)) & (unit > vec3(0.0)));
    let half = select(sweep.half, vec3(0.0), wraps);
    reach += length(sweep.half - half);
    let along = half / max(dot(half, half), 1e-30);
    var giants = NOBODY;
    if MIXED { giants = words[setup.giant_cell]; }
    let runs = parts * size.y * size.z;
    return Search(block, cells, parts, runs, first, stride, 0u, 0u, setup.tags, tag_of(sweep.center), unit, half, along, reach * reach, giants, false);
}

// Moves on to the next run of atoms, if there is one.
fn next_run(s: ptr<function, Search>) -> bool {
    let run = (*s).run;
    if run >= (*s).runs + u32(MIXED) { return false; }
    let block = (*s).block;
    let cells = (*s).cells;
    let row = run >> ((*s).parts - 1u);
    let rows = u32(block.high.y - block.low.y);
    let layer = u32((f32(row) + 0.5) / f32(rows)); // many GPUs have no integer division
    var at = block.low.yz + vec2<i32>(vec2(row - layer * rows, layer));
    at = select(at, at - cells.yz, at >= cells.yz);
    let ends = select(vec2(block.low.x, min(block.high.x, cells.x)), vec2(0, block.high.x - cells.x), (run & ((*s).parts - 1u)) == 1u);
    var bounds = vec2<u32>((at.y * cells.y + at.x) * cells.x + ends);
    if MIXED && run == (*s).runs { bounds = setup.giant_cell + vec2(0u, 1u); }
    (*s).at = words[bounds.x];
    (*s).end = words[bounds.y];
    (*s).run = run + (*s).stride;
    return true;
}

fn is_near(s: ptr<function, Search>, j: u32) -> bool {
    let r = between_tags((*s).tag, words[(*s).tags + j], (*s).unit);
    let miss = r - clamp(dot(r, (*s).along), -1.0, 1.0) * (*s).half;
    return dot(miss, miss) < (*s).reach_squared || (MIXED && j >= (*s).giants);
}

const FOUND = 8u;

// Atoms that have been found, and have yet to be tested. Threads that gather first can then test in step.
struct Found { count: u32, newer: vec4<u32>, older: vec4<u32> }

// The next atoms that the search finds, other than atom `i`. If they are fewer than FOUND, they are the last.
fn gather(s: ptr<function, Search>, i: u32) -> Found {
    var found = Found();
    let is_listed = !THIN && (*s).is_listed;
    loop {
        var at = (*s).at;
        for (; at < (*s).end && found.count < FOUND; at += select(1u, (*s).stride, is_listed)) {
            var j = at;
            if is_listed { j = lists[at]; }
            if is_near(s, j) && j != i { found = Found(found.count + 1u, vec4(j, found.newer.xyz), vec4(found.newer.w, found.older.xyz)); }
        }
        (*s).at = at;
        if found.count == FOUND || !next_run(s) { break; }
    }
    return found;
}

fn take(found: ptr<function, Found>) -> u32 {
    let all = *found;
    *found = Found(all.count - 1u, vec4(all.newer.yzw, all.older.x), all.older.yzww);
    return all.newer.x;
}
