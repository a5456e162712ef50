//! The log of events, while somebody keeps one.

use glam::DVec3;

use super::CpuEngine;
use crate::model::{Hit, HitKind};

impl CpuEngine {
    /// Call before the atom is turned to its new `velocity`.
    #[inline(always)]
    pub(super) fn log(&mut self, kind: HitKind, i: usize, other: Option<usize>, velocity: DVec3) {
        if self.hits.is_some() {
            let flight = self.flight_now::<true>(i);
            self.push_hit(kind, i, other, flight.position, velocity - flight.velocity, self.epoch + self.now);
        }
    }

    /// Logs where every atom is, and how it moves.
    pub fn log_all(&mut self) {
        let (time, since) = (self.time.max(self.epoch + self.now), (self.time - self.epoch).max(self.now));
        for i in 0..self.hits.as_ref().map_or(0, |_| self.grid.sites.len()) {
            let flight = Self::flight::<true>(self.model.parts.gravity, &self.grid.sites[i], since);
            self.push_hit(HitKind::State, i, None, flight.position, flight.velocity, time);
        }
    }

    #[cold]
    fn push_hit(&mut self, kind: HitKind, i: usize, other: Option<usize>, position: DVec3, change: DVec3, time: f64) {
        let Some(hits) = &mut self.hits else { return };
        let impulse = self.model.kinds[self.grid.sites[i].kind as usize].mass * change;
        let (position, other) = (self.model.container.wrap(position), other.map(|other| other as u32));
        hits.push(Hit { time, kind, id: i as u32, other, position, impulse });
    }
}
