//! Places atoms on a lattice that is stretched to fit the box: unless another is named, fcc in 3D and hexagonal in 2D.
//!
//! Those two are the black squares of a chessboard: the points of a rectangular grid whose indices have an even sum.

use glam::DVec3;
use rand::{RngExt, rngs::ChaCha8Rng, seq::SliceRandom};

use super::{Batch, Crystal, widest};
use crate::model::{Atom, Container, Model};

/// The planes along x whose sites are numbered together.
const COLUMN: usize = 22;

/// The distance between the planes of a grid with so many along each axis.
fn spacing(container: &Container, diameter: f64, planes: [usize; 3]) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|axis| match container.periodic[axis] {
        true => container.size[axis] / planes[axis] as f64,
        false if planes[axis] == 1 => f64::INFINITY,
        false => (container.size[axis] - diameter) / (planes[axis] - 1) as f64,
    }))
}

/// The distance between the nearest two sites.
fn closest(spacing: DVec3) -> f64 {
    let [x, y, z] = spacing.to_array();
    (2.0 * spacing.min_element()).min(x.hypot(y)).min(y.hypot(z)).min(z.hypot(x))
}

/// The numbers of planes that hold `atoms` sites as far apart as possible, if that is far enough.
fn best_planes(container: &Container, diameter: f64, atoms: usize) -> Option<[usize; 3]> {
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| container.size[a].total_cmp(&container.size[b]));
    // The pattern repeats every two planes, so only an even number can wrap.
    let stride = |axis: usize| 1 + usize::from(container.periodic[axis]);
    let choices = |axis: usize, most: usize| {
        (stride(axis)..=most.min((2.0 * container.size[axis] / diameter) as usize + 1).max(2)).step_by(stride(axis))
    };
    let mut best = (diameter, None);
    for short in choices(axes[0], 2 * atoms).filter(|&planes| planes == 1 || container.dimensions == 3) {
        for middle in choices(axes[1], 2 * atoms / short) {
            let mut planes = [0; 3];
            (planes[axes[0]], planes[axes[1]]) = (short, middle);
            planes[axes[2]] = (2 * atoms - 1).div_ceil(short * middle).next_multiple_of(stride(axes[2]));
            let distance = closest(spacing(container, diameter, planes));
            if distance > best.0 {
                best = (distance, Some(planes));
            }
        }
    }
    best.1
}

/// Atoms for batches that share a region, if a lattice fits. Vacant sites, and which species goes where, are random.
pub fn place(model: &Model, batches: &[Batch], crystal: Option<Crystal>, rng: &mut ChaCha8Rng) -> Option<Vec<Atom>> {
    let (container, count) = (&batches.first()?.region, batches.iter().map(|batch| batch.count).sum());
    let diameter = 2.0 * widest(model, batches);
    let mut kinds: Vec<u32> = batches.iter().flat_map(|batch| std::iter::repeat_n(batch.kind, batch.count)).collect();
    if batches.len() > 1 {
        kinds.shuffle(rng);
    }
    if let Some(crystal @ (Crystal::Hcp | Crystal::Bcc)) = crystal {
        let sites = crystal.sites(container, diameter, count)?;
        let mut taken = rand::seq::index::sample(rng, sites.len(), count).into_vec();
        taken.sort_unstable();
        return Some(
            taken
                .into_iter()
                .zip(kinds)
                .map(|(site, kind)| Atom { position: sites[site], velocity: DVec3::ZERO, kind })
                .collect(),
        );
    }
    let planes = best_planes(container, diameter, count)?;
    // The outer planes stand off the walls by as much as the atoms stand off each other, if that leaves room.
    let roomy = diameter + 0.5 * (closest(spacing(container, diameter, planes)) - diameter).min(0.1 * diameter);
    let margin = if closest(spacing(container, roomy, planes)) > diameter { roomy } else { diameter };
    let step = spacing(container, margin, planes);
    let coordinate = |axis: usize, plane: usize| match container.periodic[axis] {
        true => (plane as f64 + 0.5) * step[axis],
        false if planes[axis] == 1 => 0.5 * container.size[axis],
        false => 0.5 * margin + plane as f64 * step[axis],
    };

    let mut sites_left = planes.iter().product::<usize>().div_ceil(2) as u64;
    let mut atoms = Vec::with_capacity(count);
    // Column by column. Whole rows whose length is a power of two would put all neighbours in one set of the cache.
    for first in (0..planes[0]).step_by(COLUMN) {
        for (z, y) in (0..planes[2]).flat_map(|z| (0..planes[1]).map(move |y| (z, y))) {
            for x in (first + (y + z) % 2..planes[0].min(first + COLUMN)).step_by(2) {
                if rng.random_range(0..sites_left) < (count - atoms.len()) as u64 {
                    let position = container.origin + DVec3::new(coordinate(0, x), coordinate(1, y), coordinate(2, z));
                    atoms.push(Atom { position, velocity: DVec3::ZERO, kind: kinds[atoms.len()] });
                }
                sites_left -= 1;
            }
        }
    }
    Some(atoms)
}
