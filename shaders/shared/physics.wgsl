// Two-body physics: flight, contact and bounce, as pure functions of legs.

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

fn either(a: Leg, b: Leg, second: bool) -> Leg {
    return Leg(select(a.position, b.position, second), select(a.tick, b.tick, second), select(a.velocity, b.velocity, second), NOBODY);
}

// The tick at which two legs come within `contact` of each other: TICKS or more if they do not.
fn contact_tick(me: Leg, other: Leg, contact: f32) -> u32 {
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

// The speed at which two things part. `pressed` says that gravity would bring them together again.
fn rebound(approach: f32, restitution: f32, pressed: bool) -> f32 {
    return max(restitution * approach, select(min(approach, control.parts.rest_speed), control.parts.rest_speed, pressed));
}

// The leading 12 bits of a number. The product of two of these is exact.
fn leading(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) & 0xfffff000u); }

// My velocity after a hit along `normal` with restitution `e`: mine, plus (1 + e) M / (m + M) times the relative velocity along it.
//
// Plain f32 would put several roundings into the energy at every hit, and a GPU's division always errs the same way.
// So each quantity is split into a short part, whose arithmetic is exact, and a small remainder whose errors
// do not matter. Only the last addition rounds.
fn deflect(normal: vec3<f32>, mine: vec3<f32>, theirs: vec3<f32>, m: f32, their_m: f32, e: f32) -> vec3<f32> {
    let r = 1024.0 * normal;
    let r_whole = round(r);
    let r_rest = r - r_whole;
    // A power of two that brings every component under 1,024.
    let larger = max(abs(mine), abs(theirs));
    let exponent = max(bitcast<u32>(max(larger.x, max(larger.y, larger.z))) & 0x7f800000u, 0x10000000u);
    let a = mine * bitcast<f32>(0x83800000u - exponent);
    let b = theirs * bitcast<f32>(0x83800000u - exponent);
    let a_rest = a - round(a);

    // The relative velocity is `along` times r, plus a part across r. What a first guess leaves along r corrects it.
    let along = round(1024.0 * dot(r, b - a) / dot(r, r)) / 1024.0;
    let across = (round(b) - round(a)) - along * r_whole;
    let across_rest = (across - round(across)) + ((b - round(b)) - a_rest) - along * r_rest;
    let along_rest = (dot(r_whole, round(across)) + (dot(r, across_rest) + dot(r_rest, round(across)))) / dot(r, r);
    if along + along_rest >= 0.0 { return mine; } // a graze that was over before its tick came

    var share = 1.0;
    var share_rest = 0.0;
    if e < 1.0 {
        let whole = (1.0 + e) * their_m / (m + their_m);
        share = leading(whole);
        share_rest = whole - share;
    } else if MIXED && m != their_m {
        share = leading(2.0 * their_m / (m + their_m));
        let unshared = ((2.0 * their_m - share * leading(their_m)) - share * leading(m))
            - share * ((their_m - leading(their_m)) + (m - leading(m)));
        share_rest = unshared / (m + their_m);
    }
    let push = leading(share * along);
    let push_rest = (share * along - push) + share_rest * along + (share + share_rest) * along_rest;
    let after = (round(a) + push * r_whole) + (a_rest + push * r_rest + push_rest * r);
    // A component that the hit does not touch keeps its bits.
    return select(after * bitcast<f32>(exponent - 0x04800000u), mine, r == vec3(0.0));
}

// The leg that follows a hit on another atom.
fn pair_bounce(me: Leg, mass: f32, other: Leg, other_mass: f32, hit: Hit) -> Leg {
    let position = position_at(me, hit.tick);
    let r = separation(position, position_at(other, hit.tick));
    let approach = dot(normalize(r), me.velocity - other.velocity);
    var e = 1.0;
    var tick = hit.tick;
    if PARTS && control.parts.restitution < 1.0 && approach > 0.0 {
        let away = rebound(approach, control.parts.restitution, false);
        if away < approach { e = away / approach; }
        if away > control.parts.restitution * approach { tick |= GUARDED; }
    }
    // Equal masses that meet along an axis swap that component. Rounding would leave a row of them chattering.
    let on_axis = abs(r) == vec3(abs(r.x) + abs(r.y) + abs(r.z));
    let swap = on_axis & vec3(mass == other_mass && approach > 0.0 && e == 1.0);
    // A fast-math compiler may undo the care that `deflect` takes. A random length then keeps its rounding unbiased.
    let stretch = bitcast<f32>(0x3f800000u | (hash(hit.tick) >> 9u));
    let velocity = deflect(stretch * normalize(r), me.velocity, other.velocity, mass, other_mass, e);
    return Leg(position, tick, select(velocity, other.velocity, swap), hit.partner);
}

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
