//! Places atoms at random, and then moves those that overlap until none do.

use glam::DVec3;
use rand::{RngExt, rngs::ChaCha8Rng};

use super::Batch;
use crate::{
    grid::{self, Barriers, Grid, Nearby},
    model::{Atom, Container, Model},
};

/// Pushing atoms only as far as contact would never finish.
const LEAST_CLEARANCE: f64 = 0.002;
/// The search gives up when this many moves, or 50 for each atom, have not made a tenth of the overlap go away.
const PATIENCE: usize = 200_000;

/// Within this of the packing at which pushing jams, the atoms are squeezed into place.
const DENSE: f64 = 0.04;

/// Sweeps of random steps that even out the gaps after pushing, which leaves far too many atoms nearly touching.
/// A dense gas gets more, as its steps are short.
const SHAKES: usize = 24;

/// Anywhere that an atom of this radius is inside the region.
fn random_position(region: &Container, radius: f64, rng: &mut ChaCha8Rng) -> DVec3 {
    let mut position = region.origin;
    for axis in region.axes() {
        let margin = if region.periodic[axis] { 0.0 } else { radius };
        position[axis] += margin + rng.random::<f64>() * (region.size[axis] - 2.0 * margin);
    }
    position
}

/// Adds the batches to `atoms`, unless tiles have put them there already, and moves them until they are clear of
/// each other and of the `fixed` atoms before them. Returns false, and leaves only those, if it finds no room.
pub fn place(
    model: &Model,
    atoms: &mut Vec<Atom>,
    fixed: usize,
    batches: &[Batch],
    packing: f64,
    rng: &mut ChaCha8Rng,
) -> bool {
    let (container, tiled) = (&model.container, atoms.len() > fixed);
    let mut regions = vec![*container; model.kinds.len()];
    batches.iter().for_each(|batch| regions[batch.kind as usize] = batch.region);
    // Atoms that are close in space are put close in memory, which makes every later search several times faster.
    let cells = grid::cell_counts(container, 0.0, model.atoms() as f64 / 2.0);
    let per_cell = cells.as_dvec3() / container.size;
    for &Batch { kind, count, region } in batches.iter().filter(|_| !tiled) {
        let radius = model.kinds[kind as usize].radius;
        let mut positions: Vec<_> = (0..count).map(|_| random_position(&region, radius, rng)).collect();
        positions.sort_by_cached_key(|&position| {
            (position * per_cell).as_ivec3().dot(glam::ivec3(1, cells.x, cells.x * cells.y))
        });
        atoms.extend(positions.into_iter().map(|position| Atom { position, velocity: DVec3::ZERO, kind }));
    }
    let is_bare = model.parts.plates.is_empty() && model.parts.obstacles.is_empty();
    if is_dense(packing, container.dimensions) && is_bare {
        let placed = super::squeeze::place(model, atoms, fixed, &regions);
        atoms.truncate(if placed { atoms.len() } else { fixed });
        return placed;
    }
    let grid = Grid::new(model, atoms, 0.5);
    let mut placing = Placing {
        model,
        grid,
        barriers: Barriers::new(model),
        nearby: Nearby::default(),
        fixed,
        regions,
        thin: packing < 0.1,
        clearance: (0.7 * (densest(container.dimensions) - packing)).min(0.25),
        rng,
    };
    let placed = packing < densest(container.dimensions) && placing.untangle();
    if placed && !placing.thin && !tiled {
        placing.shake(packing);
    }
    atoms.iter_mut().zip(&placing.grid.sites).for_each(|(atom, site)| atom.position = site.position);
    // Atoms of many sizes can defeat pushing well short of their jam.
    let placed = placed || (is_bare && !placing.thin && super::squeeze::place(model, atoms, fixed, &placing.regions));
    atoms.truncate(if placed { atoms.len() } else { fixed });
    placed
}

/// Whether a gas is so near its jam that pushing one atom at a time gets nowhere.
pub fn is_dense(packing: f64, dimensions: usize) -> bool {
    packing > densest(dimensions) - DENSE
}

/// Atoms placed at random jam a little above this packing.
fn densest(dimensions: usize) -> f64 {
    if dimensions == 3 { 0.6 } else { 0.8 }
}

struct Placing<'a> {
    model: &'a Model,
    grid: Grid,
    barriers: Barriers,
    nearby: Nearby,
    /// The atoms before this one stay where they are.
    fixed: usize,
    /// For each kind.
    regions: Vec<Container>,
    thin: bool,
    /// Overlapping atoms are pushed this fraction past contact, and less as the search goes on.
    clearance: f64,
    rng: &'a mut ChaCha8Rng,
}

impl Placing<'_> {
    /// Moves atoms until none overlap.
    fn untangle(&mut self) -> bool {
        let count = self.grid.sites.len();
        let mut suspects: Vec<usize> = (self.fixed..count).collect();
        let mut listed = vec![true; count];
        let (mut least_overlap, mut vain_moves, mut sweep) = (f64::INFINITY, 0, 0);
        while !suspects.is_empty() && vain_moves < PATIENCE.max(50 * count) {
            sweep += 1;
            let mut overlap = 0.0;
            for i in std::mem::take(&mut suspects) {
                listed[i] = false;
                // Fixed atoms stay listed for ever, and so are never added.
                let depth =
                    self.push(i, sweep, |j| suspects.extend((!std::mem::replace(&mut listed[j], true)).then_some(j)));
                overlap += depth;
                vain_moves += usize::from(depth > 0.0);
            }
            if overlap < 0.9 * least_overlap {
                (least_overlap, vain_moves) = (overlap, 0);
            }
            suspects.sort_unstable();
        }
        suspects.is_empty()
    }

    /// Moves an atom if it overlaps anything, tells `suspect` who needs another look, and returns how deep it was.
    fn push(&mut self, i: usize, sweep: usize, mut suspect: impl FnMut(usize)) -> f64 {
        let (grid, fixed) = (&self.grid, self.fixed);
        let clearance = (self.clearance / (1.0 + sweep as f64 / 30.0)).max(LEAST_CLEARANCE);
        let (position, radius, region) =
            (grid.sites[i].position, grid.radius(i), self.regions[grid.sites[i].kind as usize]);
        let is_redrawn = self.thin && sweep <= 30;
        let mut buried = self.barriers.block(&self.model.parts, position, radius, 0.0);
        let (mut push, mut contacts, mut overlap) = (DVec3::ZERO, 0.0_f64, f64::from(buried));
        grid.search(i, &mut self.nearby, |j, other, shift| {
            let (away, other_radius) = (position - other.position - shift, grid.radii[other.kind as usize]);
            let contact = radius + other_radius;
            if away.length_squared() < contact * contact {
                if !is_redrawn {
                    suspect(j);
                }
                overlap += (1.0 - away.length() / contact).max(f64::EPSILON);
                // A much larger atom finds its place among its like, and the small ones make way.
                let weight = if radius > 2.5 * other_radius && j >= fixed { 1e-3 } else { 1.0 };
                push += away.normalize_or_zero() * (weight * ((1.0 + clearance) * contact - away.length()));
                contacts += weight;
                buried |= away.length() < other_radius - radius;
            }
        });
        if overlap == 0.0 {
            return 0.0;
        }
        suspect(i);
        // In a thin gas a fresh draw soon finds room, and leaves no excess of atoms that nearly touch.
        // In a dense one, a rare draw frees an atom that is caged.
        let redraw = buried || is_redrawn || (sweep > 100 && self.rng.random_ratio(1, 2000));
        let mut moved = if redraw {
            random_position(&region, radius, self.rng)
        } else {
            position + push / contacts.max(1.0).sqrt()
        };
        for axis in region.walled_axes() {
            // Stopping short of the wall keeps atoms from lining up exactly, and being pushed only along it.
            let (half, skin) = (0.5 * region.size[axis], clearance * radius * self.rng.random::<f64>());
            let (middle, room) = (region.origin[axis] + half, (half - radius - skin).max(0.0));
            moved[axis] = moved[axis].clamp(middle - room, middle + room);
        }
        self.grid.relocate(i, self.model.container.wrap(moved));
        overlap
    }

    /// Offers each atom random steps about as long as its free path, and takes those that leave it clear.
    fn shake(&mut self, packing: f64) {
        let container = self.model.container;
        let shakes = SHAKES + (400.0 * (packing / densest(container.dimensions) - 0.5)) as usize;
        let step = 3.0 * (densest(container.dimensions) + 0.05 - packing).powi(2) / packing;
        for i in std::iter::repeat_n(self.fixed..self.grid.sites.len(), shakes).flatten() {
            let (before, radius) = (self.grid.sites[i].position, self.grid.radius(i));
            let mut moved = before;
            let reach = step * radius * self.rng.random::<f64>();
            container.axes().for_each(|axis| moved[axis] += reach * self.rng.random_range(-1.0..1.0));
            let region = &self.regions[self.grid.sites[i].kind as usize];
            let inside =
                |axis: usize| (radius..=region.size[axis] - radius).contains(&(moved[axis] - region.origin[axis]));
            if !region.walled_axes().all(inside) || self.barriers.block(&self.model.parts, moved, radius, 0.0) {
                continue;
            }
            let (moved, mut clear) = (container.wrap(moved), true);
            self.grid.relocate(i, moved);
            self.grid.search(i, &mut self.nearby, |_, other, shift| {
                clear &= moved.distance_squared(other.position + shift)
                    >= (radius + self.grid.radii[other.kind as usize]).powi(2);
            });
            if !clear {
                self.grid.relocate(i, before);
            }
        }
    }
}
