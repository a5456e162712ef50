//! Places atoms at random, and then moves those that overlap until none do.

use glam::DVec3;
use rand::{RngExt, rngs::ChaCha8Rng};

use crate::{
    grid::{self, Finds, Grid},
    model::{Atom, Container, Model},
};

/// Overlapping atoms are pushed this fraction past contact, and less as the search goes on.
/// Aiming at contact itself would never finish.
const CLEARANCE: f64 = 0.02;
/// The search gives up when this many moves, or 50 for each atom, have not made a tenth of the overlap go away.
const PATIENCE: usize = 200_000;

/// Anywhere that an atom of this radius is inside the box.
fn random_position(container: &Container, radius: f64, rng: &mut ChaCha8Rng) -> DVec3 {
    let mut position = DVec3::ZERO;
    for axis in container.axes() {
        let margin = if container.periodic[axis] { 0.0 } else { radius };
        position[axis] = margin + rng.random::<f64>() * (container.size[axis] - 2.0 * margin);
    }
    position
}

/// Adds the gas to `atoms`, which holds the balls. Returns false, and adds nothing, if it finds no room.
pub fn place(model: &Model, atoms: &mut Vec<Atom>, rng: &mut ChaCha8Rng) -> bool {
    let (container, balls) = (&model.container, atoms.len());
    // Atoms that are close in space are put close in memory, which makes every later search several times faster.
    let cells = grid::cell_counts(container, 0.0, model.atoms() as f64 / 2.0);
    let per_cell = cells.as_dvec3() / container.size;
    atoms.reserve_exact(model.atoms() - balls);
    for (k, kind) in (0..).zip(&model.kinds).skip(balls) {
        let mut positions: Vec<_> = (0..kind.count).map(|_| random_position(container, kind.radius, rng)).collect();
        positions.sort_by_cached_key(|&position| {
            (position * per_cell).as_ivec3().dot(glam::ivec3(1, cells.x, cells.x * cells.y))
        });
        atoms.extend(positions.into_iter().map(|position| Atom { position, velocity: DVec3::ZERO, kind: k }));
    }
    let mut grid = Grid::new(model, atoms, 0.5);
    let placed = untangle(&mut grid, balls, model.packing(), rng);
    atoms.iter_mut().zip(&grid.sites).for_each(|(atom, site)| atom.position = site.position);
    if !placed {
        atoms.truncate(balls);
    }
    placed
}

/// Moves every atom but the first `fixed` until none overlap.
fn untangle(grid: &mut Grid, fixed: usize, packing: f64, rng: &mut ChaCha8Rng) -> bool {
    let (container, count) = (grid.container, grid.sites.len());
    let mut suspects: Vec<usize> = (fixed..count).collect();
    let mut listed = vec![true; count];
    let mut finds = Finds::default();
    let (mut least_overlap, mut vain_moves, mut sweep) = (f64::INFINITY, 0, 0);
    while !suspects.is_empty() && vain_moves < PATIENCE.max(50 * count) {
        sweep += 1;
        let clearance = 1.0 + CLEARANCE / (1.0 + sweep as f64 / 100.0).min(10.0);
        let mut overlap = 0.0;
        for i in std::mem::take(&mut suspects) {
            listed[i] = false;
            let mut suspect =
                |j: usize| suspects.extend((j >= fixed && !std::mem::replace(&mut listed[j], true)).then_some(j));
            let (position, radius) = (grid.sites[i].position, grid.radius(i));
            let (mut push, mut contacts, mut buried) = (DVec3::ZERO, 0.0_f64, false);
            grid.search(i, None, &mut finds, |j, other, shift| {
                let (away, other_radius) = (position - other.position - shift, grid.radii[other.kind as usize]);
                let contact = radius + other_radius;
                if away.length_squared() < contact * contact {
                    suspect(j);
                    overlap += 1.0 - away.length() / contact;
                    // A much larger atom finds its place among its like, and the small ones make way.
                    let weight = if radius > 2.5 * other_radius && j >= fixed { 1e-3 } else { 1.0 };
                    push += away.normalize_or_zero() * (weight * (clearance * contact - away.length()));
                    contacts += weight;
                    buried |= away.length() < other_radius - radius;
                }
            });
            if contacts == 0.0 {
                continue;
            }
            suspect(i);
            vain_moves += 1;
            // In a thin gas a fresh draw soon finds room, and leaves no excess of atoms that nearly touch.
            // In a dense one, a rare draw frees an atom that is caged.
            let redraw = buried || (packing < 0.1 && sweep <= 8) || (sweep > 100 && rng.random_ratio(1, 2000));
            let mut moved = if redraw {
                random_position(&container, radius, rng)
            } else {
                position + push / contacts.max(1.0).sqrt()
            };
            for axis in container.walled_axes() {
                // Stopping short of the wall keeps atoms from lining up exactly, and being pushed only along it.
                let (size, skin) = (container.size[axis], (clearance - 1.0) * radius * rng.random::<f64>());
                moved[axis] =
                    moved[axis].clamp((radius + skin).min(size / 2.0), (size - radius - skin).max(size / 2.0));
            }
            grid.relocate(i, container.wrap(moved));
        }
        if overlap < 0.9 * least_overlap {
            (least_overlap, vain_moves) = (overlap, 0);
        }
        suspects.sort_unstable();
    }
    suspects.is_empty()
}
