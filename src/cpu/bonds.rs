//! The pairs that are within each other's wells. Each is remembered from its capture to its release.

use foldhash::{HashSet, fast::RandomState};
use glam::DVec3;

use super::{CpuEngine, collide};
use crate::{
    flight::Flight,
    grid::Grid,
    model::{EDGE, HitKind, Wells},
};

pub struct Bonds {
    pub wells: Wells,
    pairs: HashSet<[u32; 2]>,
}

fn ordered(i: usize, j: usize) -> [u32; 2] {
    [i.min(j) as u32, i.max(j) as u32]
}

impl Bonds {
    pub fn new(wells: Wells, grid: &Grid, on_edge: &[[u32; 2]]) -> Self {
        let mut pairs = HashSet::with_hasher(RandomState::default());
        grid.bonds(&wells, on_edge, |pair, _| _ = pairs.insert(pair));
        Self { wells, pairs }
    }

    #[inline]
    pub fn holds(&self, i: usize, j: usize) -> bool {
        self.pairs.contains(&ordered(i, j))
    }

    pub fn all(&self) -> Vec<[u32; 2]> {
        let mut all = Vec::from_iter(self.pairs.iter().copied());
        all.sort_unstable();
        all
    }

    pub fn set_all(&mut self, all: Vec<[u32; 2]>) {
        self.pairs = all.into_iter().collect();
    }

    pub fn bytes(&self) -> usize {
        self.pairs.capacity() * 10
    }

    /// For each of so many atoms, how many it is bound to.
    pub fn neighbours(&self, atoms: usize) -> Vec<u32> {
        let mut counts = vec![0; atoms];
        self.pairs.iter().flatten().for_each(|&i| counts[i as usize] += 1);
        counts
    }
}

impl CpuEngine {
    /// A pair's event and its velocities afterwards, if that is at the edge of its well. `r` leads from `i` to `j`.
    pub(super) fn meet_edge(
        &mut self,
        [i, j]: [usize; 2],
        r: DVec3,
        flights: [Flight; 2],
    ) -> Option<(HitKind, [DVec3; 2])> {
        let (bonds, kinds) = (self.bonds.as_mut()?, [i, j].map(|k| self.grid.sites[k].kind));
        let (well, [a, b]) =
            (bonds.wells.between(kinds[0], kinds[1]), kinds.map(|kind| &self.model.kinds[kind as usize]));
        if well.depth == 0.0 || r.length_squared() < (0.5 * (1.0 + well.range) * (a.radius + b.radius)).powi(2) {
            return None;
        }
        let is_leaving = bonds.holds(i, j);
        let (outward, tally) = (if is_leaving { 1.0 } else { -1.0 }, &mut self.tally);
        let (after, crosses) =
            collide::step(r, flights.map(|own| own.velocity), [a.mass, b.mass], outward, outward * well.depth, tally);
        match (crosses, is_leaving) {
            (false, _) => tally.edge_bounces += 1,
            (true, true) => tally.releases += u64::from(bonds.pairs.remove(&ordered(i, j))),
            (true, false) => tally.captures += u64::from(bonds.pairs.insert(ordered(i, j))),
        }
        tally.well_energy += f64::from(crosses) * outward * well.depth;
        let kind = if is_leaving { HitKind::Release } else { HitKind::Capture };
        Some((if crosses { kind } else { HitKind::Bounce }, after))
    }

    /// The bound pairs that are near their edges, at the time that the caller sees.
    pub fn on_edge(&self) -> Vec<[u32; 2]> {
        let Some(bonds) = &self.bonds else { return Vec::new() };
        let is_near = |pair: &[u32; 2]| {
            let [a, b] = pair.map(|k| self.atom(k as usize));
            let edge =
                bonds.wells.between(a.kind, b.kind).range * (self.model.kind(&a).radius + self.model.kind(&b).radius);
            self.model.container.separation(a.position, b.position).length() > (1.0 - 2.0 * EDGE) * edge
        };
        let mut near = Vec::from_iter(bonds.pairs.iter().copied().filter(is_near));
        near.sort_unstable();
        near
    }
}
