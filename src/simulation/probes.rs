//! The closer looks at atoms that are on the host. The GPU engine takes the same ones on the device.

use glam::{DVec3, IVec3};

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
