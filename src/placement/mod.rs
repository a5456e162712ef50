//! Places atoms so that none overlap: at random, as tiles of a random sample, or on a lattice.

mod crystal;
pub mod lattice;
mod scatter;
mod squeeze;
mod tiles;

use rand::rngs::ChaCha8Rng;

pub use crystal::Crystal;

use crate::model::{Atom, Container, Model, ball_volume};

/// Atoms of one kind that are to be placed in one region.
#[derive(Clone, Copy)]
pub struct Batch {
    pub kind: u32,
    pub count: usize,
    pub region: Container,
}

/// The greatest radius in some batches.
fn widest(model: &Model, batches: &[Batch]) -> f64 {
    batches.iter().map(|batch| model.kinds[batch.kind as usize].radius).fold(0.0, f64::max)
}

/// Above this packing, equal atoms start as a crystal.
pub fn freezing(dimensions: usize) -> f64 {
    if dimensions == 3 { 0.492 } else { 0.7 }
}

/// Adds batches that share a region to `atoms`, and moves none that are there. Returns false, and adds nothing, if it finds no room.
pub fn at_random(model: &Model, atoms: &mut Vec<Atom>, batches: &[Batch], rng: &mut ChaCha8Rng) -> bool {
    let (fixed, mut packing) = (atoms.len(), model.packing());
    let batches: Vec<_> = batches.iter().copied().filter(|batch| batch.count > 0).collect();
    for &Batch { kind, count, region } in &batches {
        let radius = model.kinds[kind as usize].radius;
        if region.walled_axes().any(|axis| region.size[axis] < 2.0 * radius) {
            return false;
        }
        packing = packing.max(count as f64 * ball_volume(radius, region.dimensions) / region.volume());
    }
    let tiles = tiles::counts(model, &batches, packing);
    let tiled =
        tiles.and_then(|counts| tiles::place(model, &batches, counts, rng)).map(|own| atoms.extend(own)).is_some();
    // Where a sample has found no room near the jam, the whole gas would take minutes to find none.
    if tiles.is_some() && !tiled && scatter::is_dense(packing, model.container.dimensions) {
        return false;
    }
    let is_alone = fixed == 0 && model.parts.plates.is_empty() && model.parts.obstacles.is_empty();
    (tiled && is_alone) || scatter::place(model, atoms, fixed, &batches, packing, rng)
}
