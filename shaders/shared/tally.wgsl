// Follows a solved path up to a tick, counting its bounces in the workgroup's own counters.
// The stage sets COUNTERS. An atom adds to one counter little more than MAX_LEGS times, which cannot overflow it.

// Threads in a workgroup. Each takes several of its GROUP atoms, so that few wait at the barriers.
const TELLERS = 64u;

fn group_end(thread: Thread) -> u32 { return min(atom_index(thread) - thread.lane + GROUP, setup.atoms); }

var<workgroup> tallies: array<atomic<i32>, COUNTERS>;
var<workgroup> top_speed: atomic<u32>;

// wgpu would do this in one thread, in straight code that DirectX's older compiler takes 20 s over.
fn clear_tallies(lane: u32) {
    for (var counter = lane; counter < COUNTERS; counter += TELLERS) { atomicStore(&tallies[counter], 0); }
    if lane == 0u { atomicStore(&top_speed, 0u); }
    workgroupBarrier();
}

// Positive floats sort as their bits do.
fn note_speed(speed: f32) { atomicMax(&top_speed, bitcast<u32>(speed)); }

fn add_sum(sum: u32, value: f32) {
    let digits = digits_of(value);
    atomicAdd(&tallies[sum + digits.first], digits.values.x);
    atomicAdd(&tallies[sum + digits.first + 1u], digits.values.y);
    atomicAdd(&tallies[sum + digits.first + 2u], digits.values.z);
}

fn add_vector(first: u32, values: vec3<f32>) {
    add_sum(first, values.x);
    add_sum(first + DIGITS, values.y);
    add_sum(first + 2u * DIGITS, values.z);
}

// Adds `weight` times a vector's outer product with itself to a tensor: xx, yy, zz, xy, xz and yz.
fn add_outer(tensor: u32, v: vec3<f32>, weight: f32) {
    add_vector(tensor, weight * v * v);
    add_vector(tensor + 3u * DIGITS, weight * v.xxy * v.yzz);
}

// Adds the workgroup's counters to a page.
fn flush_tallies(page: u32, lane: u32) {
    workgroupBarrier();
    for (var counter = lane; counter < COUNTERS; counter += TELLERS) {
        let amount = atomicLoad(&tallies[counter]);
        if amount != 0 { credit(page * PAGE + counter, amount); }
    }
}

// Reports, oldest first, the bounces up to leg `last` that came after tick `seen`.
fn report_corners(i: u32, last: u32, seen: u32, began: f32) {
    let fresh = number_of(legs[last].tick) - number_of(numbered_leg(i, leg_after(last, seen)).tick);
    let first = atomicAdd(&control.corners, fresh);
    var at = last;
    for (var left = fresh; left > 0u; left--) {
        let leg = in_laboratory(plain(legs[at]), legs[at].tick & TICK_BITS);
        corners[first + left - 1u] = Corner(leg.position, atoms[i].id, leg.velocity, began + f32(leg.tick) * tick_time);
        at = previous(at, legs[at].tick);
    }
}

fn chamber_of(position: vec3<u32>) -> u32 {
    var chamber = 0u;
    for (var k = 0u; k < control.parts.plate_count; k++) {
        let plate = control.parts.plates[k];
        chamber |= u32(position[plate.axis] > plate.center[plate.axis]) << (plate.surface - 6u);
    }
    return chamber;
}

// `spun` is the rotational energy that it gave.
fn book_wall_bounce(before: vec3<f32>, after: Leg, kind: Kind, spun: f32) {
    let mass = kind.mass;
    let surface = (after.partner - WALL) / 8u;
    let face = (after.partner - WALL) % 8u;
    let push = mass * (before - after.velocity)[face / 2u]; // on the surface, up the axis
    atomicAdd(&tallies[WALL_BOUNCES + surface], 1);
    if surface < 6u { add_sum(WALL_IMPULSE + DIGITS * surface, abs(push)); }
    if MIXED && surface < 6u { add_sum(SPECIES_PUSH + DIGITS * kind.species, abs(push)); }
    if !PARTS { return; }

    let chamber = CHAMBER_IMPULSE + DIGITS * chamber_of(in_laboratory(plain(after), after.tick & TICK_BITS).position);
    if surface < 6u && control.parts.plate_count > 0u { add_sum(chamber, abs(push)); }
    let fallen = control.parts.gravity * (f32(after.tick & TICK_BITS) * tick_time);
    let gain = 0.5 * mass * dot(after.velocity - before, (after.velocity + fallen) + (before + fallen));
    let guarded = (after.tick & GUARDED) != 0u;
    if guarded { atomicAdd(&tallies[GUARDED_BOUNCES], 2); }
    if surface >= 6u {
        for (var k = 0u; k < control.parts.plate_count; k++) {
            let plate = control.parts.plates[k];
            if plate.surface == surface && plate.axis == face / 2u {
                add_sum(WALL_IMPULSE + DIGITS * surface, push);
                add_sum(chamber, abs(push));
            }
        }
        if guarded || kind.restitution < 1.0 { add_sum(DISSIPATED, -gain); }
        return;
    }
    let wall = control.parts.walls[surface];
    let work = -push * (wall.velocity + 0.5 * push * wall.recoil);
    add_sum(WALL_WORK + DIGITS * surface, work);
    if wall.thermal_energy > 0.0 {
        add_sum(WALL_HEAT + DIGITS * surface, gain - work + spun);
    } else if guarded || wall.restitution * kind.restitution < 1.0 {
        add_sum(DISSIPATED, work - gain);
    }
}

// Books an event at the edge of a well. Returns how many radii long the lever of its virial is: negative where it pulls.
fn book_edge_event(after: Leg, kind: Kind) -> f32 {
    let pair = pair_of(kind, kind_of(atoms[after.partner].kind));
    let event = after.tick & AT_EDGE;
    atomicAdd(&tallies[EDGE_EVENTS + (event >> 29u) - 1u], 1);
    if event != TURNED_BACK { add_sum(WELL_ENERGY, select(0.5, -0.5, event == CAPTURED) * pair.depth); }
    return -sign(pair.depth) * pair.edge / pair.contact;
}

// Books the momentum and the energy that an atom carries along a leg, up to `tick`.
fn book_flight(leg: Leg, tick: u32, mass: f32) {
    if control.wants_stress == 0u { return; }
    let weight = mass * f32(tick - (leg.tick & TICK_BITS)) * tick_time;
    add_outer(FLIGHT_TENSOR, leg.velocity, weight);
    add_vector(ENERGY_MOMENT, 0.5 * weight * dot(leg.velocity, leg.velocity) * leg.velocity);
}

// Returns the atom as it is at `tick`.
fn follow(i: u32, tick: u32, seen: u32, began: f32) -> Atom {
    let atom = atoms[i];
    var at = solved_leg(i, tick);
    var leg = first_leg(atom);
    let kind = kind_of(atom.kind);
    if at != NOBODY {
        if (atom.kind & HAS_TRAIL) != 0u { report_corners(i, at, seen, began); }
        leg = legs[at];
        var pair_bounces = 0;
        var pair_impulse = 0.0;
        var after = leg;
        while at != NOBODY {
            var spun = spin_on(atom.id, at);
            at = previous(at, after.tick);
            spun -= spin_on(atom.id, at);
            var before = first_leg(atom);
            if at != NOBODY { before = legs[at]; }
            book_flight(before, after.tick & TICK_BITS, kind.mass);
            if is_wall(after.partner) {
                book_wall_bounce(before.velocity, after, kind, spun);
            } else {
                let at_edge = (after.tick & AT_EDGE) != 0u;
                var lever = 1.0;
                if at_edge { lever = book_edge_event(after, kind); } else { pair_bounces++; }
                let change = distance(after.velocity, before.velocity);
                pair_impulse += lever * kind.mass * change;
                // The push is along the line between the centres.
                if control.wants_stress != 0u && change > 0.0 {
                    let push = after.velocity - before.velocity;
                    let weight = lever * kind.radius * kind.mass / change;
                    add_outer(VIRIAL_TENSOR, push, weight);
                    add_vector(ENERGY_MOMENT, 0.5 * weight * dot(push, after.velocity + before.velocity) * push);
                }
                // The partner's share completes the loss, which is the same in the falling frame as in any other.
                if PARTS && control.parts.restitution < 1.0 && !at_edge {
                    add_sum(DISSIPATED, 0.5 * kind.mass * dot(before.velocity - after.velocity, before.velocity + after.velocity) - spun);
                    atomicAdd(&tallies[GUARDED_BOUNCES], i32(after.tick >> 31u));
                }
            }
            after = before;
        }
        if pair_bounces > 0 || WELLS {
            atomicAdd(&tallies[PAIR_BOUNCES], pair_bounces);
            add_sum(VIRIAL, kind.radius * pair_impulse); // the partners add the rest of the contact distances
            if MIXED && !WALLS { add_sum(SPECIES_PUSH + DIGITS * kind.species, kind.radius * pair_impulse); }
        }
    }
    book_flight(leg, tick, kind.mass);
    leg = in_laboratory(plain(leg), tick);
    return Atom(leg.position, atom.id, leg.velocity, atom.kind);
}
