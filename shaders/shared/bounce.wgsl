// What a hit does, as a pure function of the two that meet.

// An atom on one leg of its path, with the energy of its rotation.
struct Party { leg: Leg, id: u32, kind: Kind, spin: f32 }

// Random numbers between 0 and 1 that are a pure function of the hit, so that every retrace draws the same.
fn draw(id: u32, tick: u32) -> vec3<f32> {
    let key = hash(hash(hash(control.parts.seed + hash(control.windows)) + id) + tick);
    let bits = vec3(hash(key + 0x9e3779b9u), hash(key + 0x3c6ef372u), hash(key + 0xdaa66d2bu));
    return (vec3<f32>(bits >> vec3(9u)) + 0.5) / 8388608.0;
}

// The speed at which two things part. `pressed` says that gravity would bring them together again.
fn rebound(approach: f32, restitution: f32, pressed: bool) -> f32 {
    return max(restitution * approach, select(min(approach, control.parts.rest_speed), control.parts.rest_speed, pressed));
}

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

// My velocity after a push along `normal` that adds `gain` to the pair's kinetic energy, and leaves it parting (1) or closing (-1).
fn with_energy(normal: vec3<f32>, me: Party, other: Party, gain: f32, parting: f32) -> vec3<f32> {
    let give = 1.0 / me.kind.mass;
    let gives = (give + 1.0 / other.kind.mass) * dot(normal, normal);
    let before = dot(normal, other.leg.velocity - me.leg.velocity);
    let after = parting * sqrt(max(before * before + 2.0 * gain * gives, 0.0));
    var push = (after - before) / gives;
    // A GPU's square root and division always err the same way. A step of Newton's method takes that out of the energy.
    if abs(after) > 0.01 * abs(before) { push -= (push * (before + 0.5 * push * gives) - gain) / after; }
    return me.leg.velocity - normal * (push * give);
}

// Borgnakke and Larsen's exchange. With a chance of a half, each molecule in turn pools its rotational energy with the
// pair's `energy` along the line of centres, and takes a share as it would in equilibrium. Returns mine and the other's.
fn shared_spins(me: Party, other: Party, energy: f32, tick: u32) -> vec2<f32> {
    let is_first = me.id < other.id;
    let random = draw(min(me.id, other.id), tick);
    let shares = select(random.xy, random.xy * random.xy, setup.unit.z == 0.0);
    let rotate = vec2(me.kind.rotates, other.kind.rotates) != vec2(0u);
    let pool = select(rotate.yx, rotate, is_first) & (fract(random.z * vec2(1.0, 2.0)) < vec2(0.5));
    let before = select(vec2(other.spin, me.spin), vec2(me.spin, other.spin), is_first);
    var spins = before;
    if pool.x { spins.x = shares.x * (energy + before.x); }
    if pool.y { spins.y = shares.y * (max(energy + (before.x - spins.x), 0.0) + before.y); }
    return select(spins.yx, spins, is_first);
}

// Me after a hit on another atom, or on the edge of the well between us.
fn pair_bounce(me: Party, other: Party, pair: Pair, hit: Hit) -> Party {
    let mine = me.leg.velocity;
    let theirs = other.leg.velocity;
    var after = me;
    after.leg = Leg(position_at(me.leg, hit.tick), hit.tick, mine, hit.partner);
    let r = separation(after.leg.position, position_at(other.leg, hit.tick));
    let at_edge = WELLS && pair.edge > pair.contact && length(r) > 0.5 * (pair.contact + pair.edge);
    // It points the way that I am going.
    let onward = select(1.0, -1.0, at_edge && pair.is_bound) * normalize(r);
    let approach = dot(onward, mine - theirs);
    let energy = 0.5 * approach * approach / (1.0 / me.kind.mass + 1.0 / other.kind.mass);
    var e = 1.0;
    var gain = 0.0;
    var parting = 0.0; // unless the pair's kinetic energy changes by `gain`
    if at_edge {
        gain = select(pair.depth, -pair.depth, pair.is_bound);
        let crosses = gain > 0.0 || (approach > 0.0 && energy > -gain);
        after.leg.tick |= select(TURNED_BACK, select(CAPTURED, RELEASED, pair.is_bound), crosses);
        parting = select(0.0, -1.0, crosses);
    } else if approach > 0.0 {
        if PARTS && control.parts.restitution < 1.0 {
            let away = rebound(approach, control.parts.restitution, false);
            if away < approach { e = away / approach; }
            if away > control.parts.restitution * approach { after.leg.tick |= GUARDED; }
        }
        if ROTORS {
            let spins = shared_spins(me, other, e * e * energy, hit.tick);
            after.spin = spins.x;
            gain = ((me.spin - spins.x) + (other.spin - spins.y)) - (1.0 - e * e) * energy;
            parting = select(0.0, 1.0, any(spins != vec2(me.spin, other.spin)));
        }
    }
    // A fast-math compiler may undo the care that `deflect` takes. A random length then keeps its rounding unbiased.
    let normal = bitcast<f32>(0x3f800000u | (hash(hit.tick) >> 9u)) * onward;
    if (WELLS || ROTORS) && parting != 0.0 {
        after.leg.velocity = with_energy(normal, me, other, gain, parting);
        return after;
    }
    // Equal masses that meet along an axis swap that component. Rounding would leave a row of them chattering.
    let on_axis = abs(r) == vec3(abs(r.x) + abs(r.y) + abs(r.z));
    let swap = on_axis & vec3(me.kind.mass == other.kind.mass && approach > 0.0 && e == 1.0);
    after.leg.velocity = select(deflect(normal, mine, theirs, me.kind.mass, other.kind.mass, e), theirs, swap);
    return after;
}

// Me after a hit. `other` and `pair` mean nothing if the partner is a wall.
fn bounce(me: Party, other: Party, pair: Pair, hit: Hit) -> Party {
    if is_wall(hit.partner) { return Party(wall_bounce(me.leg, me.id, me.kind, hit), me.id, me.kind, spin_after_wall(me, hit)); }
    return pair_bounce(me, other, pair, hit);
}

// Atom `i` on this leg of its path.
fn party(i: u32, at: u32) -> Party {
    let id = atoms[i].id;
    return Party(plain(numbered_leg(i, at)), id, kind_of(atoms[i].kind), spin_on(id, at));
}
