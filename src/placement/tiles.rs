//! Places a large gas quickly, as copies of a small periodic sample. Each atom gets a velocity of its own afterwards,
//! so the copies part within a flight.

use glam::{BVec3, DVec3, IVec3};
use rand::rngs::ChaCha8Rng;

use super::{Batch, scatter, widest};
use crate::{
    grid,
    model::{Atom, Container, Kind, Model},
};

/// A smaller gas is soon placed atom by atom, and so is a thinner one, in which few atoms need a second try.
const FROM_ATOMS: usize = 100_000;
const FROM_PACKING: f64 = 0.02;
/// The least number of atoms in the sample, and of each kind in it.
const SAMPLE: f64 = 6000.0;
const OF_EACH_KIND: usize = 20;
/// The sample holds up to one atom too many of each kind, so it is larger by so many for each.
const FOR_EACH_KIND: f64 = 100.0;
/// Even so there is room for two tiles along each side of a cube.
const FEWEST: f64 = 9.0;

/// The tiles along each axis for batches that share a region, if tiles would pay and fit.
pub fn counts(model: &Model, batches: &[Batch], packing: f64) -> Option<IVec3> {
    let (region, count) = (batches.first()?.region, batches.iter().map(|batch| batch.count).sum::<usize>());
    let most = (count as f64 / SAMPLE.max(FOR_EACH_KIND * batches.len() as f64)).max(FEWEST);
    let counts = grid::cell_counts(&region, 8.0 * widest(model, batches), most);
    let tiles = counts.element_product() as usize;
    let pays = count >= FROM_ATOMS && packing >= FROM_PACKING && tiles > 1;
    (pays && batches.iter().all(|batch| batch.count >= OF_EACH_KIND * tiles)).then_some(counts)
}

/// Their atoms, clear of each other and of the region's walls; or `None` if there is no room.
pub fn place(model: &Model, batches: &[Batch], counts: IVec3, rng: &mut ChaCha8Rng) -> Option<Vec<Atom>> {
    let (region, radius, tiles) = (batches.first()?.region, widest(model, batches), counts.element_product() as usize);
    // Between walls, tiles cover the room that the atoms' centres have. An axis with one tile keeps its walls.
    let is_tiled = counts.cmpgt(IVec3::ONE);
    let margin = DVec3::select(is_tiled & !BVec3::from(region.periodic), DVec3::splat(radius), DVec3::ZERO);
    let tile = Container {
        origin: DVec3::ZERO,
        size: (region.size - 2.0 * margin) / counts.as_dvec3(),
        periodic: (is_tiled | BVec3::from(region.periodic)).into(),
        ..region
    };
    let share =
        |batch: &Batch| Kind { count: batch.count.div_ceil(tiles), size_of: None, ..model.kinds[batch.kind as usize] };
    let small = Model { container: tile, kinds: batches.iter().map(share).collect(), ..Model::default() };
    let shares = (0..).zip(&small.kinds).map(|(kind, own)| Batch { kind, count: own.count, region: tile });
    let mut sample = Vec::new();
    scatter::place(&small, &mut sample, 0, &shares.collect::<Vec<_>>(), small.packing(), rng).then_some(())?;

    let mut atoms = Vec::with_capacity(batches.iter().map(|batch| batch.count).sum());
    for (batch, own) in batches.iter().zip(sample.chunk_by(|a, b| a.kind == b.kind)) {
        // The copies hold a few atoms too many.
        let mut spare = rand::seq::index::sample(rng, own.len() * tiles, own.len() * tiles - batch.count).into_vec();
        spare.sort_unstable_by(|a, b| b.cmp(a));
        for k in 0..tiles {
            let place = IVec3::splat(k as i32) / IVec3::new(1, counts.x, counts.x * counts.y) % counts;
            let corner = region.origin + margin + place.as_dvec3() * tile.size;
            let kept = (k * own.len()..).zip(own).filter(|(copy, _)| spare.pop_if(|next| next == copy).is_none());
            atoms.extend(kept.map(|(_, atom)| Atom { position: corner + atom.position, kind: batch.kind, ..*atom }));
        }
    }
    Some(atoms)
}
