//! When an atom will hit another. Its neighbours are tested four at a time, one in each lane of a vector.

use fearless_simd::{f64x2, f64x4, prelude::*, u64x4};

use super::bonds::Bonds;
use crate::{flight::Flight, grid::Grid, model::EDGE};

/// A bound pair meets the edge of its well at this angle at the least, squared. Along it, the hits would never end.
const GLANCING: f64 = 1e-10;

/// The sorts of pair, for each of which the test is compiled.
pub const HARD: u8 = 0;
pub const ATTRACTING: u8 = 1;
pub const GROWING: u8 = 2;

/// The atom whose neighbours are tested.
pub struct Me<'a> {
    pub place: usize,
    pub flight: Flight,
    pub radius: f64,
    pub bonds: Option<&'a Bonds>,
    /// The factor on all radii now, and how fast that rises.
    pub growth: Option<[f64; 2]>,
}

/// How long from time `now` until an atom first touches one of these, or meets the edge of its well; and which.
/// The wait is infinite if it never does.
///
/// `noise` is the rounding error of a velocity. An approach within it cannot be undone by a bounce,
/// which would then repeat for ever.
#[inline(always)]
pub fn first_hit<const FALLS: bool, const SEAMS: bool, const SORT: u8, S: Simd>(
    simd: S,
    grid: &Grid,
    (atoms, images): (&[[u32; 4]], &[[u32; 4]]),
    &Me { place, flight: ref me, radius, bonds, growth }: &Me,
    now: f64,
    noise: f64,
) -> (f64, u32) {
    macro_rules! lanes {
        ($k:ident => $value:expr) => {
            [
                {
                    let $k = 0;
                    $value
                },
                {
                    let $k = 1;
                    $value
                },
                {
                    let $k = 2;
                    $value
                },
                {
                    let $k = 3;
                    $value
                },
            ]
        };
    }
    let zero = f64x4::splat(simd, 0.0);
    let (mut soonest, mut partners) = (f64x4::splat(simd, f64::INFINITY), u64x4::splat(simd, 0));
    for (four, images) in atoms.iter().zip(images) {
        let sites = lanes!(k => &grid.sites[four[k] as usize]);
        // Loading each site in pairs of numbers and then turning those round takes fewer instructions than one by one.
        macro_rules! columns {
            ($k:ident => $pair:expr) => {{
                let pairs = lanes!($k => f64x2::load_array(simd, $pair));
                let (even, odd) = (pairs[0].combine(pairs[2]), pairs[1].combine(pairs[3]));
                [
                    f64x4::load_array(simd, [even[0], odd[0], even[2], odd[2]]),
                    f64x4::load_array(simd, [even[1], odd[1], even[3], odd[3]]),
                ]
            }};
        }
        let [x, y] = columns!(k => [sites[k].position.x, sites[k].position.y]);
        let [z, since] = columns!(k => [sites[k].position.z, sites[k].since]);
        let [vx, vy] = columns!(k => [sites[k].velocity.x, sites[k].velocity.y]);
        let vz = f64x4::load_array(simd, lanes!(k => sites[k].velocity.z));
        let flown = now - since;
        let contact = match grid.radii[..] {
            [only] => f64x4::splat(simd, radius + only),
            _ => radius + f64x4::load_array(simd, lanes!(k => grid.radii[sites[k].kind as usize])),
        };
        let (contact, swelling) = match growth.filter(|_| SORT == GROWING) {
            Some([scale, pace]) => (contact * scale, contact * pace),
            None => (contact, zero),
        };
        let (mut rr, mut rv, mut vv) = (-contact * contact, zero, zero);
        for axis in 0..3 {
            let mut velocity = [vx, vy, vz][axis];
            let mut mean_velocity = velocity;
            if FALLS {
                mean_velocity += 0.5 * flown * me.acceleration[axis];
                velocity += flown * me.acceleration[axis];
            }
            // All atoms fall alike, so relative to each other they fly straight.
            let mut there = [x, y, z][axis];
            if SEAMS {
                there += f64x4::load_array(simd, lanes!(k => grid.shift(images[k])[axis]));
            }
            let r = there + mean_velocity * flown - me.position[axis];
            let v = velocity - me.velocity[axis];
            (rr, rv, vv) = if axis == 0 { (rr + r * r, r * v, v * v) } else { (rr + r * r, rv + r * v, vv + v * v) };
        }
        if SORT == GROWING {
            (rv, vv) = (rv - contact * swelling, vv - swelling * swelling);
        }
        let is_closing = rv.simd_lt(-noise * contact);
        let (wait, comes) = if SORT == GROWING {
            // Two that part more slowly than they grow always meet. The atom itself may be among the four.
            let (discriminant, is_other) = (rv * rv - vv * rr, rr.simd_gt(-0.5 * contact * contact));
            let (root, is_caught) = (discriminant.abs().sqrt(), vv.simd_lt(zero));
            let wait = is_closing.select(rr, root + rv) / is_closing.select(root - rv, -vv);
            (wait.max(zero), is_other & (is_caught | (is_closing & discriminant.simd_gt(zero))))
        } else if let (ATTRACTING, Some(bonds)) = (SORT, bonds) {
            let range = match grid.radii[..] {
                [_] => f64x4::splat(simd, bonds.wells.widest),
                _ => f64x4::load_array(
                    simd,
                    lanes!(k => bonds.wells.between(grid.sites[place].kind, sites[k].kind).range),
                ),
            };
            let edge = (range * contact) * (range * contact);
            let beyond = rr + contact * contact - edge;
            let (mut side, mut unsure) = (beyond, beyond.abs().simd_lt(2.0 * EDGE * edge).to_bitmask());
            while unsure != 0 {
                let k = unsure.trailing_zeros() as usize % 4;
                let known = f64x4::splat(simd, if bonds.holds(place, four[k] as usize) { -1.0 } else { 1.0 });
                side = f64x4::load_array(simd, [0.0, 1.0, 2.0, 3.0]).simd_eq(k as f64).select(known, side);
                unsure &= unsure - 1;
            }
            let is_bound = side.simd_lt(zero);
            let gap = is_bound.select(rr, beyond);
            let discriminant = rv * rv - vv * gap;
            let meets = is_closing & discriminant.simd_gt(zero);
            let root = meets.select(discriminant, (rv * rv - vv * beyond).max(GLANCING * vv * edge)).sqrt() - rv;
            ((meets.select(gap, root) / meets.select(root, vv)).max(zero), meets | (is_bound & vv.simd_gt(zero)))
        } else {
            let discriminant = rv * rv - vv * rr;
            ((rr / (discriminant.abs().sqrt() - rv)).max(zero), is_closing & discriminant.simd_gt(zero))
        };
        let sooner = comes & wait.simd_lt(soonest);
        soonest = sooner.select(wait, soonest);
        partners = sooner.select(u64x4::load_array(simd, lanes!(k => four[k].into())), partners);
    }
    let wait = soonest.reduce_min();
    (wait, partners[soonest.simd_eq(wait).to_bitmask().trailing_zeros() as usize % 4] as u32)
}
