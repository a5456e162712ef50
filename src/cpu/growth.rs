//! Growing atoms. The grid keeps the radii that they began with, and a scale that rises with time multiplies them.
//!
//! Each hit heats the gas a little, so epochs are short, and the temperature is set right at the end of each.

use serde::{Deserialize, Serialize};

use super::CpuEngine;
use crate::model::{Growth, Model};

/// The grid has room for the atoms to grow by this factor. Then the engine must be started anew.
const ROOM: f64 = 1.03;
/// About the share by which the temperature may rise in an epoch.
const WARMING: f64 = 0.02;
/// Growth that is to end in a jam slows down from the first of these values of Z on, and has ended at the second.
const NEARLY_JAMMED: f64 = 1e3;
const JAMMED: f64 = 1e10;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Growing {
    /// At the start of the epoch.
    scale: f64,
    /// By how much the scale rises in unit time.
    pub pace: f64,
    /// The scale at which the engine halts.
    pub limit: f64,
    growth: Growth,
    /// The tally's, at the start of the epoch.
    virial: f64,
    pub is_jammed: bool,
}

impl Growing {
    pub fn new(model: &Model) -> Option<Self> {
        let growth = model.parts.growth.filter(|_| model.atoms() > 0)?;
        let (pace, limit) = (growth.pace(model), growth.factor(model).clamp(1.0, ROOM));
        Some(Self { scale: 1.0, pace, limit, growth, virial: 0.0, is_jammed: false })
    }

    #[inline]
    pub fn scale(&self, time: f64) -> f64 {
        self.scale + self.pace * time
    }

    /// When the limit is reached, from the start of the epoch.
    #[inline]
    pub fn end(&self) -> f64 {
        (self.limit - self.scale) / self.pace
    }

    /// Call when an epoch of this length has ended, with this total of the virial.
    pub fn begin_epoch(&mut self, length: f64, virial: f64) {
        (self.scale, self.virial) = (self.scale(length), virial);
    }

    pub fn epoch_events(&self, atoms: usize) -> u64 {
        (atoms as f64 * (WARMING / self.growth.rate).clamp(1.0, 64.0)) as u64 + 64
    }

    pub fn is_sound(&self) -> bool {
        self.growth.is_sound() && self.pace.is_normal() && self.pace > 0.0 && (1.0..=ROOM).contains(&self.limit)
    }
}

impl CpuEngine {
    /// Gives the model's atoms the sizes that they have now. Returns whether they have outgrown this engine.
    pub fn resize(&self, model: &mut Model) -> bool {
        let Some(growing) = &self.growing else { return false };
        let has_ended = self.time >= self.epoch + growing.end();
        let scale = match (has_ended, self.time <= self.epoch + self.now) {
            (true, _) => growing.limit,
            (_, true) => growing.scale(self.now),
            _ => growing.scale(self.time - self.epoch),
        };
        model.kinds.iter_mut().zip(&self.grid.radii).for_each(|(kind, radius)| kind.radius = scale * radius);
        has_ended
    }

    /// Call at the end of an epoch. It holds the temperature, and judges how near the jam is.
    pub(super) fn tend_growth(&mut self, mut growing: Growing) {
        let kinds = &self.model.kinds;
        let twice_energy: f64 =
            self.grid.sites.iter().map(|site| kinds[site.kind as usize].mass * site.velocity.length_squared()).sum();
        let compressibility = 1.0 + (self.tally.virial - growing.virial) / (twice_energy * self.now);
        let gain = (growing.growth.thermal_energy * self.model.freedom() as f64 / twice_energy).sqrt() - 1.0;
        self.heat(if gain.is_finite() { gain } else { 0.0 }, glam::DVec3::ZERO);
        self.log_all();
        growing.is_jammed = compressibility > JAMMED;
        if compressibility > NEARLY_JAMMED && growing.growth.to.is_none() {
            // The scale must come out the same at this moment, from which the new pace counts.
            let (rate, now) = (growing.growth.last_rate(), growing.scale(self.now));
            (growing.pace, growing.growth.rate) = (growing.pace * rate / growing.growth.rate, rate);
            growing.scale = now - growing.pace * self.now;
        }
        self.growing = Some(growing);
    }
}
