//! The closer looks at atoms that are on the host. The GPU engine takes the same ones on the device.

use fearless_simd::{Level, dispatch};
use glam::{DVec2, DVec3, IVec3};

use crate::{
    grid,
    model::{Atom, Container, LONGEST_STEP, Model, PairCounts, PairProbe, SLABS, Slab, Spread, TRACK_GROUPS, Track},
};

pub fn slabs(model: &Model, atoms: impl Iterator<Item = Atom>, axis: usize) -> Vec<Slab> {
    let mut slabs = vec![Slab { counts: vec![0; model.species()], ..Slab::default() }; SLABS];
    let (origin, per_slab) = (model.container.origin[axis], SLABS as f64 / model.container.size[axis]);
    for atom in atoms {
        let (slab, kind) = (((atom.position[axis] - origin) * per_slab) as usize, model.kind(&atom));
        let slab = &mut slabs[slab.min(SLABS - 1)];
        slab.counts[kind.species] += 1;
        slab.mass += kind.mass;
        slab.momentum += kind.mass * atom.velocity;
        slab.kinetic_energy += 0.5 * kind.mass * atom.velocity.length_squared();
    }
    slabs
}

pub fn pairs(container: &Container, positions: &[DVec3], probe: PairProbe) -> PairCounts {
    // Many atoms are in reach of each, so they are sorted by cell, where the engine's grid would chain them.
    let cells = grid::cell_counts(container, 0.5 * probe.reach(), positions.len() as f64);
    let cell_of = |at: DVec3| {
        ((at - container.origin) / container.size * cells.as_dvec3()).as_ivec3().clamp(IVec3::ZERO, cells - 1)
    };
    let index = |cell: IVec3| ((cell.z * cells.y + cell.y) * cells.x + cell.x) as usize;
    let mut starts = vec![0; cells.element_product() as usize + 1];
    positions.iter().for_each(|&at| starts[index(cell_of(at))] += 1);
    (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
    let mut sorted = vec![DVec3::ZERO; positions.len()];
    for &at in positions {
        let start = &mut starts[index(cell_of(at))];
        *start -= 1;
        sorted[*start] = at;
    }

    let is_inner =
        |at: &&DVec3| container.sides().all(|side| (at[side / 2] - container.side(side)).abs() >= probe.margin);
    let (mut found, reach_squared) =
        (PairCounts { centers: 0, counts: vec![0; probe.bins + 1] }, probe.reach().powi(2));
    let mut near = Vec::new();
    for &center in positions.iter().step_by(probe.stride).filter(is_inner) {
        // Along each axis: the cells in reach, and where the centre is as seen from each.
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            [-2, -1, 0, 1, 2].map(|offset| {
                let cell = cell_of(center)[axis] + offset;
                let turns = cell.div_euclid(cells[axis]);
                let from = center[axis] - f64::from(turns) * container.size[axis];
                (turns == 0 || container.periodic[axis]).then_some((cell - turns * cells[axis], from))
            })
        });
        let mut count = 0;
        for (z, y) in zs.iter().flatten().flat_map(|z| ys.iter().flatten().map(move |y| (z, y))) {
            // Cells that follow each other in a row are one run of atoms.
            for run in xs.chunk_by(|a, b| a.map(|own| own.1) == b.map(|own| own.1)) {
                let Some((x, from_x)) = run[0] else { continue };
                let (first, from) = (index(IVec3::new(x, y.0, z.0)), DVec3::new(from_x, y.1, z.1));
                let others = &sorted[starts[first]..starts[first + run.len()]];
                near.resize(near.len().max(count + others.len()), 0.0);
                // Whether an atom is in reach is too hard to foresee for a branch.
                for other in others {
                    near[count] = from.distance_squared(*other);
                    count += usize::from((near[count] > 0.0) & (near[count] < reach_squared));
                }
            }
        }
        found.centers += 1;
        near[..count].iter().for_each(|squared| found.counts[(squared.sqrt() / probe.bin_width) as usize] += 1);
    }
    found.counts.pop();
    found
}

/// The cosine and the sine of an angle in 2³²ths of a turn, to a part in 10⁵, in a form that compiles to vectors.
#[inline(always)]
fn on_circle(phase: u32) -> [f32; 2] {
    let half = phase.cast_signed() as f32 * (std::f32::consts::PI / 4_294_967_296.0);
    let series = |terms: [f32; 5]| terms.iter().rfold(0.0, |sum, term| sum * (half * half) + term);
    let sine = half * series([1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 371_000.0]);
    let cosine = series([1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 41_400.0]);
    [1.0 - 2.0 * sine * sine, 2.0 * sine * cosine]
}

/// The sums of the cosine and the sine of each wave, which has so many whole lengths along each side of a periodic box.
pub fn waves(container: &Container, positions: impl Iterator<Item = DVec3>, numbers: &[IVec3]) -> Vec<DVec2> {
    const LANES: usize = 16;
    let (mut places, mut sums) = ([const { Vec::new() }; 3], vec![DVec2::ZERO; numbers.len()]);
    for position in positions {
        let shares = (position - container.origin) / container.size;
        places
            .iter_mut()
            .zip(shares.to_array())
            .for_each(|(own, share)| own.push((share * 4_294_967_296.0) as u64 as u32));
    }
    let count = places[0].len();
    places.iter_mut().for_each(|own| own.resize(count.next_multiple_of(LANES), 0));
    let [xs, ys, zs] = places.each_ref().map(|own| own.as_chunks::<LANES>().0.chunks(64));
    dispatch!(Level::new(), _simd => for ((xs, ys), zs) in xs.zip(ys).zip(zs) {
        for (sum, numbers) in sums.iter_mut().zip(numbers) {
            let (n, mut parts) = (numbers.as_uvec3(), [[0.0_f32; LANES]; 2]);
            for ((x, y), z) in xs.iter().zip(ys).zip(zs) {
                for k in 0..LANES {
                    let phase = n.x.wrapping_mul(x[k]).wrapping_add(n.y.wrapping_mul(y[k])).wrapping_add(n.z.wrapping_mul(z[k]));
                    let [cosine, sine] = on_circle(phase);
                    (parts[0][k], parts[1][k]) = (parts[0][k] + cosine, parts[1][k] + sine);
                }
            }
            *sum += DVec2::from(parts.map(|own| f64::from(own.iter().sum::<f32>())));
        }
    });
    // The places that fill up the last vector have a phase of 0.
    sums.into_iter().map(|sum| sum - DVec2::X * (places[0].len() - count) as f64).collect()
}

/// Takes the tracks up to these positions. With `restart` they then begin again from there.
pub fn follow(
    container: &Container,
    tracks: &mut [Track],
    positions: impl Iterator<Item = DVec3>,
    drift: DVec3,
    restart: bool,
) -> Spread {
    let per_box = DVec3::select(container.periodic.into(), container.size.recip(), DVec3::ZERO);
    let (mut sums, mut longest) = ([0.0; TRACK_GROUPS], 0.0_f64);
    for (id, (track, position)) in tracks.iter_mut().zip(positions).enumerate() {
        let back = (track.last - position) * per_box;
        longest = longest.max((back - back.round()).abs().max_element());
        let wraps = track.wraps.wrapping_add(back.round().as_ivec3());
        sums[id % TRACK_GROUPS] +=
            (position - track.origin + wraps.as_dvec3() * container.size - drift).length_squared();
        *track = match restart {
            true => Track { origin: position, last: position, wraps: IVec3::ZERO },
            false => Track { last: position, wraps, ..*track },
        };
    }
    (longest < LONGEST_STEP).then_some(sums)
}
