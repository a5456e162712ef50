// Follows a solved path up to a tick, counting its bounces in the workgroup's own counters.
// The stage sets COUNTERS. A thread adds to one counter at most MAX_LEGS times, which cannot overflow it.

var<workgroup> tallies: array<atomic<i32>, COUNTERS>;

fn add_sum(sum: u32, value: f32) {
    let digits = digits_of(value);
    atomicAdd(&tallies[sum + digits.first], digits.values.x);
    atomicAdd(&tallies[sum + digits.first + 1u], digits.values.y);
    atomicAdd(&tallies[sum + digits.first + 2u], digits.values.z);
}

// Adds the workgroup's counters to a page. Call it after a barrier.
fn flush_tallies(page: u32, lane: u32, counters: u32) {
    for (var counter = lane; counter < counters; counter += GROUP) {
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
        let leg = legs[at];
        corners[first + left - 1u] = Corner(leg.position, atoms[i].id, leg.velocity, began + f32(plain(leg).tick) * tick_time);
        at = previous(at, leg.tick);
    }
}

// Returns the atom as it is at `tick`.
fn follow(i: u32, tick: u32, seen: u32, began: f32) -> Atom {
    let atom = atoms[i];
    var at = solved_leg(i, tick);
    var leg = first_leg(atom);
    if at != NOBODY {
        if (atom.kind & HAS_TRAIL) != 0u { report_corners(i, at, seen, began); }
        leg = legs[at];
        let kind = kind_of(atom.kind);
        var pair_bounces = 0;
        var pair_impulse = 0.0;
        var after = leg;
        while at != NOBODY {
            at = previous(at, after.tick);
            var before = first_leg(atom);
            if at != NOBODY { before = legs[at]; }
            let impulse = kind.mass * distance(after.velocity, before.velocity);
            if is_wall(after.partner) {
                atomicAdd(&tallies[WALL_BOUNCES + (after.partner - WALL)], 1);
                add_sum(WALL_IMPULSE + DIGITS * (after.partner - WALL), impulse);
            } else {
                pair_bounces++;
                pair_impulse += impulse;
            }
            after = before;
        }
        if pair_bounces > 0 {
            atomicAdd(&tallies[PAIR_BOUNCES], pair_bounces);
            add_sum(VIRIAL, kind.radius * pair_impulse); // the partners add the rest of the contact distances
        }
    }
    return Atom(position_at(plain(leg), tick), atom.id, leg.velocity, atom.kind);
}
