// Flight and contact, as pure functions of legs.

// The length of a tick. Each entry point sets it once, which spares a load at every use.
var<private> tick_time: f32;

// A bijection that scrambles its argument.
fn hash(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn is_wall(partner: u32) -> bool { return WALLS && partner >= WALL && partner != NOBODY; }

fn first_leg(atom: Atom) -> Leg { return Leg(atom.position, 0u, atom.velocity, NOBODY); }

fn separation(a: vec3<u32>, b: vec3<u32>) -> vec3<f32> { return vec3<f32>(bitcast<vec3<i32>>(b - a)) * setup.unit; }

fn position_at(leg: Leg, tick: u32) -> vec3<u32> {
    let flight = leg.velocity * (f32(i32(tick - leg.tick)) * tick_time) * setup.per_unit;
    return leg.position + bitcast<vec3<u32>>(vec3<i32>(round(flight)));
}

// A wait in whole ticks. It is never 0, so that every event comes strictly after its causes.
fn whole_ticks(ticks: f32) -> u32 { return u32(i32(clamp(round(ticks), 1.0, f32(TICKS)))); }

fn ticks_to_contact(r: vec3<f32>, v: vec3<f32>, speeds: vec3<f32>, contact: f32) -> u32 {
    let approach = dot(r, v);
    // The cross product keeps its precision when the atoms start many diameters apart.
    let miss = cross(r, v);
    let discriminant = dot(v, v) * contact * contact - dot(miss, miss);
    // An approach within rounding error cannot be undone by a bounce, which would then repeat on every tick.
    let meets = approach < -2e-7 * dot(abs(r), speeds) && discriminant > 0.0;
    let gap = dot(r, r) - contact * contact;
    return select(TICKS, whole_ticks(gap / ((sqrt(discriminant) - approach) * tick_time)), meets);
}

// Two atoms: the distances at which they touch and leave their well, which are equal if there is none, and its depth.
struct Pair { contact: f32, edge: f32, depth: f32, is_bound: bool }

// It is not bound.
fn pair_of(a: Kind, b: Kind) -> Pair {
    let contact = a.radius + b.radius;
    if !WELLS { return Pair(contact, contact, 0.0, false); }
    let well = setup.wells[a.well * MAX_WELLS + b.well];
    return Pair(contact, well.y * contact, well.x, false);
}

// How far atoms that touch at this distance may act on each other.
fn reach_of(contact: f32) -> f32 { return select(contact, contact * setup.widest, WELLS); }

fn ticks_to_leave(r: vec3<f32>, v: vec3<f32>, edge: f32) -> u32 {
    let miss = cross(r, v);
    let most = dot(v, v) * edge * edge;
    // A pair that slid along the edge would meet it on every tick.
    let root = sqrt(max(most - dot(miss, miss), 1e-7 * most));
    return select(TICKS, whole_ticks((root - dot(r, v)) / (dot(v, v) * tick_time)), dot(v, v) > 1e-24);
}

fn either(a: Leg, b: Leg, second: bool) -> Leg {
    return Leg(select(a.position, b.position, second), select(a.tick, b.tick, second), select(a.velocity, b.velocity, second), NOBODY);
}

// The tick at which two legs touch, or meet the edge of their well: TICKS or more if they do not.
fn contact_tick(me: Leg, other: Leg, pair: Pair) -> u32 {
    // Both atoms must find the same tick, whatever the compiler makes of the arithmetic.
    // So both feed it the same operands in the same order: the older leg first, or else the one that starts lower.
    let p = me.position;
    let q = other.position;
    let lower = select(select(q.z < p.z, q.y < p.y, q.y != p.y), q.x < p.x, q.x != p.x);
    let swap = select(lower, other.tick < me.tick, other.tick != me.tick);
    let a = either(me, other, swap);
    let b = either(other, me, swap);
    let r = separation(a.position, b.position) - a.velocity * (f32(i32(b.tick - a.tick)) * tick_time);
    let v = b.velocity - a.velocity;
    let speeds = abs(a.velocity) + abs(b.velocity);
    let contact = select(pair.edge, pair.contact, pair.is_bound);
    if WELLS { return b.tick + min(ticks_to_contact(r, v, speeds, contact), select(TICKS, ticks_to_leave(r, v, pair.edge), pair.is_bound)); }
    if !NARROW { return b.tick + ticks_to_contact(r, v, speeds, contact); }
    var ticks = TICKS;
    for (var image = 0; image < 27; image++) {
        let shift = vec3<f32>(vec3(image % 3, image / 3 % 3, image / 9) - 1) * setup.period;
        ticks = min(ticks, ticks_to_contact(r + shift, v, speeds, contact));
    }
    return b.tick + ticks;
}

// An atom's next bounce. It has no partner if there is none.
struct Hit { tick: u32, partner: u32 }

// The leading 12 bits of a number. The product of two of these is exact.
fn leading(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) & 0xfffff000u); }

// Under gravity a window is traced in the frame that falls freely from its start. Legs are straight in it, and only
// walls curve. This gives a leg's atom as the laboratory sees it at a tick.
fn in_laboratory(leg: Leg, tick: u32) -> Leg {
    var position = position_at(leg, tick);
    var velocity = leg.velocity;
    if PARTS {
        let time = f32(tick) * tick_time;
        let gained = control.parts.gravity * time;
        position += bitcast<vec3<u32>>(vec3<i32>(round(0.5 * time * gained * setup.per_unit)));
        velocity += gained;
    }
    return Leg(position, tick, velocity, leg.partner);
}
