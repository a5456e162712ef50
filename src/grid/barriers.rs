//! The obstacles of a model in a grid of their own, so that an atom need test only those near it.

use glam::{DVec3, IVec3};

use super::cell_counts;
use crate::{
    flight::Flight,
    model::{Container, Model, Parts},
};

pub struct Barriers {
    /// The smallest box around the obstacles.
    bounds: Container,
    counts: IVec3,
    /// The obstacles that reach into each cell.
    cells: Vec<Vec<u16>>,
}

impl Barriers {
    pub fn new(model: &Model) -> Self {
        let pegs = &model.parts.obstacles;
        let origin = pegs.iter().map(|peg| peg.position - peg.radius).reduce(DVec3::min).unwrap_or_default();
        let end = pegs.iter().map(|peg| peg.position + peg.radius).reduce(DVec3::max).unwrap_or(DVec3::ONE);
        let bounds = Container { origin, size: end - origin, ..model.container };
        let counts = cell_counts(
            &bounds,
            pegs.iter().map(|peg| 2.0 * peg.radius).sum::<f64>() / pegs.len().max(1) as f64,
            0.5 * pegs.len() as f64,
        );
        let mut barriers = Self { bounds, counts, cells: vec![Vec::new(); counts.element_product() as usize] };
        for (index, peg) in (0..).zip(pegs) {
            for cell in barriers.cells_between(peg.position - peg.radius, peg.position + peg.radius) {
                barriers.cells[cell].push(index);
            }
        }
        barriers
    }

    fn cells_between(&self, low: DVec3, high: DVec3) -> impl Iterator<Item = usize> + use<> {
        let (Container { origin, size, .. }, counts) = (self.bounds, self.counts);
        let [low, high] = [low, high].map(|corner| ((corner - origin) / size * counts.as_dvec3()).floor().as_ivec3());
        let (low, high) = (low.max(IVec3::ZERO), high.min(counts - 1));
        let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (z * counts.y + y) * counts.x));
        rows.flat_map(move |row| (low.x..=high.x).map(move |x| (row + x) as usize))
    }

    fn between(&self, low: DVec3, high: DVec3) -> impl Iterator<Item = u16> {
        self.cells_between(low, high).flat_map(|cell| self.cells[cell].iter().copied())
    }

    /// Whether a ball here would reach more than `slack` into a plate or an obstacle.
    #[inline]
    pub fn block(&self, parts: &Parts, position: DVec3, radius: f64, slack: f64) -> bool {
        let mut near = (!parts.obstacles.is_empty())
            .then(|| self.between(position - radius, position + radius))
            .into_iter()
            .flatten();
        parts.plates.iter().any(|plate| plate.blocks(position, radius, slack))
            || near.any(|index| parts.obstacles[usize::from(index)].blocks(position, radius, slack))
    }

    /// How long until a ball first meets an obstacle, and which, if that is sooner than the finite `limit`.
    pub fn first_hit(&self, parts: &Parts, flight: Flight, radius: f64, limit: f64) -> Option<(f64, u16)> {
        let (Container { origin, size, .. }, pull) = (self.bounds, flight.acceleration.length());
        let (width, mut time) = ((size / self.counts.as_dvec3()).max_element().max(radius), 0.0);
        // The flight is followed a cell at a time, or up to the obstacles in one step.
        while time < limit {
            let from = flight.after(time);
            let length = width.max(from.position.distance(from.position.clamp(origin, origin + size)));
            let step = (length / (from.velocity.length() + (pull * length).sqrt())).min(limit - time);
            let (to, margin) = (from.after(step).position, radius + 0.125 * pull * step * step);
            time = (time + step).max(time.next_up());
            let hit = |index: u16| {
                let peg = Some(&parts.obstacles[usize::from(index)]).filter(|peg| peg.present)?;
                let relative = Flight { position: flight.position - peg.position, ..flight };
                Some((relative.wait_for_sphere(radius + peg.radius, time)?, index))
            };
            let near = self.between(from.position.min(to) - margin, from.position.max(to) + margin);
            if let Some(first) = near.filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0)) {
                return Some(first);
            }
        }
        None
    }
}
