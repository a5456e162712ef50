// Hits on walls and partitions. These are partners that always agree and are never due.

// The first wall that a leg meets before tick `end`, if all are still and nothing falls.
fn still_wall_hit(leg: Leg, radius: f32, end: u32) -> Hit {
    let up = leg.velocity > vec3(0.0);
    let gap = vec3<f32>(bitcast<vec3<i32>>(select(leg.position - NEAR_WALL, FAR_WALL - leg.position, up))) * setup.unit - radius;
    let pace = abs(leg.velocity) * tick_time;
    let meets = (setup.periodic == vec3(0u)) & (pace > vec3(0.0)) & (gap < pace * f32(TICKS));
    let wait = gap / pace;
    let ticks = select(vec3(TICKS), leg.tick + vec3(whole_ticks(wait.x), whole_ticks(wait.y), whole_ticks(wait.z)), meets);
    var hit = Hit(end, NOBODY);
    if ticks.x < hit.tick { hit = Hit(ticks.x, WALL + 9u * u32(up.x)); }
    if ticks.y < hit.tick { hit = Hit(ticks.y, WALL + 9u * (2u + u32(up.y))); }
    if ticks.z < hit.tick { hit = Hit(ticks.z, WALL + 9u * (4u + u32(up.z))); }
    return hit;
}

const NEVER = 1e18;

fn outward(face: u32) -> f32 { return f32(face % 2u) * 2.0 - 1.0; }

// How long until a gap closes, given the speed and the acceleration that close it.
// A gap down to -slack is rounding, and counts as closed. One below that is behind us.
fn wait_for_gap(gap: f32, speed: f32, pull: f32, slack: f32) -> f32 {
    let discriminant = speed * speed + 2.0 * pull * gap;
    let root = sqrt(max(discriminant, 0.0));
    if speed > 0.0 && gap >= -slack && (discriminant >= 0.0 || gap <= 0.0) { return min(2.0 * max(gap, 0.0) / (speed + root), NEVER); }
    if speed <= 0.0 && pull > 0.0 && (discriminant >= 0.0 || gap >= -slack) { return min((root - speed) / pull, NEVER); }
    return NEVER;
}

fn sooner(hit: Hit, leg: Leg, wait: f32, partner: u32) -> Hit {
    let tick = leg.tick + whole_ticks(min(wait, f32(TICKS) * tick_time) / tick_time);
    if wait < NEVER && tick < hit.tick { return Hit(tick, partner); }
    return hit;
}

// An atom is in a partition if it is within a radius of its plane, and not wholly within the opening.
// So a hit is the start of one of these, while the other holds. `leg` is in the laboratory's frame.
fn plate_hit(leg: Leg, radius: f32, plate: Plate, so_far: Hit) -> Hit {
    let offset = separation(plate.center, leg.position);
    let gravity = control.parts.gravity;
    let edge = plate.half - radius;
    let across = vec3(0u, 1u, 2u) == vec3(plate.axis);
    let slack = 1e-3 * radius;
    var hit = so_far;
    for (var face = 0u; face < 6u; face++) {
        let axis = face / 2u;
        let sign = outward(face);
        let gap = select(edge[axis], -radius, axis == plate.axis) - sign * offset[axis];
        let wait = wait_for_gap(gap, sign * leg.velocity[axis], sign * gravity[axis], slack);
        let time = min(wait, f32(TICKS) * tick_time);
        let there = abs(offset + (leg.velocity + 0.5 * time * gravity) * time);
        let solid = there[plate.axis] <= radius + slack && any(!across & (there >= edge - slack));
        if solid && (axis == plate.axis || edge[axis] > 0.0) { hit = sooner(hit, leg, wait, WALL + 8u * plate.surface + face); }
    }
    return hit;
}

// The first surface that a leg meets before tick `end`. In a corner the lower axis goes first.
fn wall_hit(leg: Leg, radius: f32, end: u32) -> Hit {
    var hit = Hit(end, NOBODY);
    if !WALLS { return hit; }
    if !PARTS { return still_wall_hit(leg, radius, end); }
    let seen = in_laboratory(leg, leg.tick);
    let gravity = control.parts.gravity;
    for (var side = 0u; side < 6u; side++) {
        let axis = side / 2u;
        let speed = control.parts.walls[side].velocity;
        let ahead = f32(bitcast<i32>(control.parts.walls[side].position - seen.position[axis])) * setup.unit[axis];
        let gap = outward(side) * (ahead + speed * (f32(leg.tick) * tick_time)) - radius;
        let wait = wait_for_gap(gap, outward(side) * (seen.velocity[axis] - speed), outward(side) * gravity[axis], NEVER);
        hit = sooner(hit, leg, select(NEVER, wait, setup.periodic[axis] == 0u), WALL + 9u * side);
    }
    for (var k = 0u; k < control.parts.plate_count; k++) { hit = plate_hit(seen, radius, control.parts.plates[k], hit); }
    return hit;
}

// A wall's velocity, twice, each blurred at random by the last place of an atom's `speed`.
// Adding the same small number at every hit would round the same way each time, and a slow wall would do the wrong work.
fn blurred(velocity: f32, speed: f32, id: u32, tick: u32) -> vec2<f32> {
    let place = bitcast<f32>(bitcast<u32>(speed) & 0x7f800000u) / 8388608.0;
    return velocity + select(0.0, place, velocity != 0.0) * (2.0 * draw(hash(id), tick).xy - 1.0);
}

fn wall_bounce(me: Leg, id: u32, kind: Kind, hit: Hit) -> Leg {
    let surface = (hit.partner - WALL) / 8u;
    let face = (hit.partner - WALL) % 8u;
    let axis = face / 2u;
    let normal = vec3(0u, 1u, 2u) == vec3(axis);
    var leg = Leg(position_at(me, hit.tick), hit.tick, select(me.velocity, -me.velocity, normal), hit.partner);
    if !PARTS { return leg; }

    var wall = Wall(0u, 0.0, 0.0, 0.0, 1.0, 0.0, vec2(0u));
    if surface < 6u { wall = control.parts.walls[surface]; }
    wall.restitution *= kind.restitution;
    let fallen = control.parts.gravity * (f32(hit.tick) * tick_time);
    let moving = blurred(wall.velocity, me.velocity[axis], id, hit.tick);
    let approach = outward(face) * (me.velocity[axis] + fallen[axis] - moving.x);
    let give = kind.mass * wall.recoil;
    var along = me.velocity;
    var away = rebound(approach, wall.restitution, outward(face) * control.parts.gravity[axis] > 0.0);
    if wall.thermal_energy > 0.0 {
        // Fast atoms leave a gas more often than slow ones, so the speed across the wall is not Gaussian.
        let random = draw(id, hit.tick);
        let speeds = sqrt(-2.0 * wall.thermal_energy / kind.mass * min(log(random.xy), vec2(-1e-9)));
        let angle = 6.2831853 * random.z - 3.14159265;
        let second = vec3(0u, 1u, 2u) == vec3((axis + 1u) % 3u);
        away = speeds.x * sqrt(1.0 + give);
        along = select(vec3(0.0), speeds.y * select(vec3(sin(angle)), vec3(cos(angle)), second), setup.unit > vec3(0.0)) - fallen;
    } else if away > wall.restitution * approach {
        leg.tick |= GUARDED;
    }
    // A piston gives way. It learns of that only at its next kick, so the atom must still leave it now.
    if give > 0.0 { away = max((away - give * approach) / (1.0 + give), 0.5 * min(away, control.parts.rest_speed)); }
    leg.velocity = select(along, moving.y - outward(face) * abs(away) - fallen, normal);
    return leg;
}

// A thermal wall also draws a molecule's rotation anew.
fn spin_after_wall(me: Party, hit: Hit) -> f32 {
    let side = (hit.partner - WALL) / 8u;
    if !(PARTS && ROTORS) || me.kind.rotates == 0u || side >= 6u { return me.spin; }
    let kt = control.parts.walls[side].thermal_energy;
    let random = draw(~me.id, hit.tick);
    let cosine = select(1.0, cos(3.14159265 * random.y), setup.unit.z == 0.0);
    return select(me.spin, -kt * min(log(random.x), -1e-9) * cosine * cosine, kt > 0.0);
}
