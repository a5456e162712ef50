// The records and buffers that the engine's stages share. `gpu/records.rs` holds their Rust twins.
//
// Positions are integers: a periodic axis spans all 32 bits and wraps by overflow, a walled axis spans the
// middle half of them.
// Time within a window is counted in integer ticks.

const NOBODY = 0xffffffffu;
// Partners from here up to NOBODY are flat surfaces: eight times the wall or plate, plus the face that is met.
// Faces are numbered like the sides of the box, and so are the walls. The plates follow them.
const WALL = 0xffffff00u;
const NEAR_WALL = 0x40000000u;
const FAR_WALL = 0xc0000000u;
const TICKS = 1u << 24u;
const MAX_ROUNDS = 48u;
const MAX_LEGS = 64u; // of one atom in one window
const CREW = 64u; // threads in a workgroup of `relax`
const BLOCK = 1024u; // cells that one workgroup of the scan takes
const HEAP = 64u; // blocks whose atoms are also counted together
const HAS_TRAIL = 0x80000000u;
const GUARDED = 0x80000000u; // in a leg's tick: the guard against collapse raised its rebound
// Also there: what happened at the edge of a well, if the leg starts at one.
const CAPTURED = 1u << 29u;
const RELEASED = 2u << 29u;
const TURNED_BACK = 3u << 29u;
const AT_EDGE = select(0u, TURNED_BACK, WELLS);
// Within this share of a well's edge, whether a pair is bound is remembered, and never read from its distance.
const EDGE = 2e-4;
const MAX_WELLS = 16u;

// Indices into a page of counters. A count takes one counter, and a sum of floats takes DIGITS.
const DIGITS = 8u;
const PAIR_BOUNCES = 0u;
const WALL_BOUNCES = 1u;
const GUARDED_BOUNCES = 11u; // counts half a hit as 1
const EDGE_EVENTS = 12u; // captures, releases and bounces. Each counts half an event as 1
const VIRIAL = 16u;
const WALL_IMPULSE = 24u;
const WALL_HEAT = 104u;
const WALL_WORK = 152u;
const DISSIPATED = 200u;
const VIRIAL_TENSOR = 208u;
const FLIGHT_TENSOR = 256u;
const ENERGY_MOMENT = 304u;
const WELL_ENERGY = 328u;
const BATH_HEAT = 336u;
const SPECIES_PUSH = 344u;
const CHAMBER_IMPULSE = 472u;
const CLOCK = 600u;
const ENERGY = 608u;
const OUTFLOW = 616u;
const MOMENTUM = 624u;
const BALL_ENERGY = 648u;
const ROTATIONAL_ENERGY = 656u;
const SPEED_SUM = 664u;
const KINETIC_TENSOR = 672u;
const MASS_MOMENT = 720u;
const TOP_SPEED = 744u; // the bits of the greatest, not a sum
const SPEEDS = 752u;
const SPEED_BINS = 41u;
const BIN_WIDTH = 0.125;
const SPECIES_ENERGY = 1408u;
const CHAMBER_ENERGY = 1536u;
const CHAMBER_ATOMS = 1664u;
const PAGE = 1680u;
// A closer look lays out its own counters. Those of the slabs are the most.
const SLABS = 32u;
const SLAB_COUNTERS = 56u;
const PAIR_BINS = 256u;
const TRACK_GROUPS = 32u;
const LONGEST_STEP = 0.4;

// `Variant` in `gpu/shaders.rs` puts these constants before this file: GROUP, WALLS, MIXED, NARROW, THIN, PARTS, WELLS and ROTORS.

struct Atom { position: vec3<u32>, id: u32, velocity: vec3<f32>, kind: u32 } // `kind` may have HAS_TRAIL set
struct Kind { mass: f32, radius: f32, species: u32, drag: f32, restitution: f32, is_ball: u32, well: u32, rotates: u32 }
// A straight piece of a path, which starts with a bounce off `partner`.
// In the pool, the top byte of `tick` holds the leg's number within its path, AT_EDGE and GUARDED.
struct Leg { position: vec3<u32>, tick: u32, velocity: vec3<f32>, partner: u32 }
struct Corner { position: vec3<u32>, id: u32, velocity: vec3<f32>, time: f32 }

// `position` and `rest` add up to where it is when the window begins. `thermal_energy` is 0 unless it is thermal.
struct Wall { position: u32, rest: f32, velocity: f32, thermal_energy: f32, restitution: f32, recoil: f32, spare: vec2<u32> }
// A partition, and half the size of its opening.
struct Plate { center: vec3<u32>, axis: u32, half: vec3<f32>, surface: u32 }
struct Parts {
    gravity: vec3<f32>,
    restitution: f32,
    rest_speed: f32,
    plate_count: u32,
    seed: u32,
    closing_speed: f32, // of the fastest wall that moves inwards
    walls: array<Wall, 6>,
    plates: array<Plate, 4>,
}

// Fixed for the whole run. Let no branch or loop bound depend on uniforms alone:
// lavapipe then compiles the shader anew for every dispatch, which makes it up to a hundred times slower.
struct Setup {
    unit: vec3<f32>, // the length of one step of position
    atoms: u32,
    per_unit: vec3<f32>,
    leash: f32, // the longest allowed
    cells_per_step: vec3<f32>,
    radius: f32, // of the largest atoms that are not giants
    cells: vec3<i32>,
    giant_cell: u32, // follows the grid's cells, and holds the giants
    periodic: vec3<u32>,
    row: u32, // words that each atom has for its list of neighbours
    tag_shift: vec3<u32>,
    list_room: u32,
    tag_unit: vec3<f32>,
    leg_room: u32,
    period: vec3<f32>, // the size of each narrow axis, and 0 for the others
    slack: f32, // more than the rounding error of any distance
    tags: u32, // where each table starts in `words`; the cells' starts come first
    heads: u32,
    queues: u32,
    links: u32,
    due: u32, // where these tables start in `marks`; the cells' counts come first
    alerts: u32,
    blocks: u32,
    corner_room: u32, // the most corners that may be waiting when a window is committed
    patience: u32, // windows without progress that mean a jam
    slice: u32, // the most threads in one dispatch
    range: f32, // no atom is followed further from its home than this
    strays: f32, // how many legs a window should have that outrun the leash
    team: u32, // the most lanes that share a retrace
    team_threads: u32, // lanes are shared out until a round has about this many
    spins: u32, // in `words`: the rotational energy of each atom by its id, then its angle in pictures, then that energy on each leg
    edges: u32, // in `words`: two tables of the bound pairs near their edges
    rows: vec3<i32>, // of cells across the box. For a cloud only `cells` of them are stored, which the others share
    edge_room: u32, // pairs in each of those
    fold: vec3<i32>, // masks a row to its place among those
    widest: f32, // the greatest range of a well
    wells: array<vec4<f32>, MAX_WELLS * MAX_WELLS>, // the depth and the range between each two classes
}

// What a closer look is to count. `low` and `high` are corners: of the box for slabs, and of the centres' region for pairs.
struct Probe { low: vec3<u32>, bins: u32, high: vec3<u32>, stride: u32, per_step: vec3<f32>, bin_width: f32, drift: vec3<f32>, restart: u32 }

// How atoms pass into other units: a position becomes `offset` + position × (`whole` + `fraction` / 2³²).
// The factors on velocities are powers of two, and the gas's then grow by the fraction `gas_gain`.
struct Carry { offset: vec3<u32>, gas_factor: f32, whole: vec3<u32>, ball_factor: f32, fraction: vec3<u32>, gas_gain: f32 }

// Which round of its batch a dispatch is, and its first thread: a large gas is taken a slice at a time.
struct Part { step: u32, first: u32 }

// What the host wants of one submit.
struct Order {
    remaining: f32, // commit no window that ends later than this
    force: u32, // but do commit the first
    rounds: u32, // dispatches of `relax` between two of `judge`
    seen: u32, // the current window's corners up to this tick have been reported
    tick: u32, // the moment to look at
    per_kt: f32,
    per_speed: f32, // of the colour scale
    kick: u32, // end the current window at `tick`, apply drag, and go on with `parts`
    sprite_origin: vec3<f32>,
    drag_time: f32,
    sprite_unit: vec3<f32>,
    to_kick: f32, // the time from this kick to the next
    drift: vec3<f32>, // a kick raises velocities, as seen from this one, by the fraction `heating`
    heating: f32,
    turning: vec4<f32>, // x is the time for which molecules have turned since the last picture
    probe: Probe,
    carry: Carry,
    parts: Parts,
}

// The state of the window.
struct Control {
    tick_time: f32,
    leash: f32,
    span: u32, // ticks that are worth tracing
    round: u32, // the first of this batch
    launched: u32, // rounds in this batch
    solved: u32,
    horizon: u32, // paths are exact up to this tick, once solved
    elapsed: f32, // time committed in this submit
    began: f32, // `elapsed` before the window being committed
    seen: u32,
    stalls: u32,
    committed: u32, // windows in this submit
    rounds: u32, // these four only ever grow, and may wrap
    traces: u32,
    windows: u32,
    drops: u32,
    top_speed: atomic<u32>,
    dropped: atomic<u32>, // a pool ran out, so nothing in this window can be trusted
    legs: atomic<u32>, // taken from the pool by `relax`; `survey` takes pending[1] before them
    listed: atomic<u32>, // words taken by lists too long for their row
    corners: atomic<u32>,
    two: u32, // 2, which the compiler cannot know
    kicked: u32, // the window being committed ends in a kick
    drag_time: f32,
    wants_stress: u32,
    pace: f32, // the leash over the length of the window
    share: f32, // of the longest leash, which trouble cuts
    to_kick: f32, // from the start of the window
    duration: f32, // as planned, before the top speed is known
    lead: f32, // an atom's home is where this time of straight flight would take it
    speed: f32, // of the fastest atom, as the window began
    strays: atomic<u32>,
    furthest: atomic<u32>, // from its home that any of them got
    on_edge: atomic<u32>, // pairs in the table that is being written
    edges_overflowed: u32,
    spare: u32,
    parts: Parts,
    pending: array<atomic<u32>, MAX_ROUNDS + 2u>, // atoms due in each round
    limits: array<atomic<u32>, MAX_ROUNDS + 2u>, // the horizon as each round leaves it
    counters: array<atomic<u32>, 2u * (PAGE + SLABS * SLAB_COUNTERS)>, // 64 bits each: a page of committed totals, then a page for one look
}

@group(0) @binding(0) var<uniform> setup: Setup;
@group(0) @binding(1) var<uniform> order: Order;
@group(0) @binding(2) var<uniform> part: Part;
@group(0) @binding(3) var<storage, read_write> control: Control;
@group(0) @binding(4) var<storage, read> atoms: array<Atom>; // as they were at tick 0, sorted by the cell of their home
@group(0) @binding(5) var<storage, read> kinds: array<Kind>;
@group(0) @binding(6) var<storage, read_write> legs: array<Leg>;
@group(0) @binding(7) var<storage, read_write> lists: array<u32>;
@group(0) @binding(8) var<storage, read_write> words: array<u32>;
@group(0) @binding(9) var<storage, read_write> marks: array<atomic<u32>>;
@group(0) @binding(10) var<storage, read_write> corners: array<Corner>;
@group(0) @binding(13) var<storage, read_write> sums: array<atomic<u32>>; // the atoms in each block, and then in each heap
// The memory of `lists`, which is free once a window is solved.
@group(0) @binding(7) var<storage, read_write> moved: array<Atom>;

struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

fn atom_index(thread: Thread) -> u32 { return part.first + thread.group.x * GROUP + thread.lane; }

// The workgroups for a round in which so many atoms are due. The fewer they are, the more lanes each gets.
fn crews_for(due: u32) -> u32 {
    let threads = max(due, min(min(due, setup.team_threads) * setup.team, setup.team_threads));
    return (min(threads, setup.slice) + CREW - 1u) / CREW;
}

// lavapipe silently stops repeating every loop once a thread has made about 65,535 turns in all.
// A loop that should turn twice reveals that.
fn loops_were_cut() -> bool {
    var turns = 0u;
    for (var bits = control.two; bits != 0u; bits >>= 1u) { turns++; }
    return turns != 2u;
}

fn kind_of(kind: u32) -> Kind {
    if MIXED { return kinds[kind & ~HAS_TRAIL]; }
    return Kind(1.0, setup.radius, 0u, 0.0, 1.0, 0u, 0u, u32(ROTORS));
}
