//! Tells a jam, in which the events never end, from a gas that is only dense.

use super::CpuEngine;
use crate::{Error, Result};

/// A row is straight if no atom is further from its line than this share of a radius. Its gaps are the square of that.
const STRAIGHT: f64 = 1e-3;
/// A row that is pushed straight for a moment springs back within so many events.
const ROW_EVENTS: f64 = 2e6;

impl CpuEngine {
    /// Call at the end of each epoch, with the atom of its last event.
    pub(super) fn watch_for_jam(&mut self, last: usize) -> Result<()> {
        // An epoch gives each atom hundreds of events, and even a row of touching balls needs only one for each ball.
        let radius = self.model.range(|kind| kind.radius).map_or(0.0, |range| range.0);
        let longest_row = (self.model.container.size.length() / radius).min(self.forecasts.len() as f64);
        let patience = match self.now * self.top_speed() < 1e-6 * radius {
            true => Some(longest_row / 64.0),
            false => self.is_in_spanning_row(last).then(|| (ROW_EVENTS / self.epoch_events() as f64).max(1.0)),
        };
        self.stalls = if patience.is_some() { self.stalls + 1 } else { 0 };
        if patience.is_some_and(|epochs| self.stalls as f64 > epochs) { Err(Error::Jammed) } else { Ok(()) }
    }

    /// Whether an atom is one of a straight row that leaves no room along an axis.
    fn is_in_spanning_row(&self, i: usize) -> bool {
        let (container, here) = (&self.model.container, self.flight_now::<true>(i).position);
        let mut filled = [0.0; 3];
        for j in 0..self.forecasts.len() {
            let (offset, radius) =
                (container.separation(here, self.flight_now::<true>(j).position), self.grid.radius(j));
            for axis in container.axes() {
                let aside = offset.length_squared() - offset[axis] * offset[axis];
                filled[axis] += if aside < (STRAIGHT * radius).powi(2) { 2.0 * radius } else { 0.0 };
            }
        }
        container.axes().any(|axis| filled[axis] > container.size[axis] * (1.0 - 0.1 * STRAIGHT * STRAIGHT))
    }
}
