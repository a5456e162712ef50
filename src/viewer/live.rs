//! What the window knows about the run on show: its latest frame, its trails and its running averages.

use web_time::Instant;

use super::worker::{Frame, RunInfo};
use crate::{
    measure::{self, Interval},
    model::{Model, Reading, SPEED_BINS},
    render::Trails,
};

/// Wall-clock seconds over which the speed of the machine is measured.
const PACE_SECONDS: f64 = 0.7;

/// Averages of a changing gas cover between one and two times this many flights of an atom.
const RECENT_FLIGHTS: f64 = 2.0;

pub struct Live {
    pub info: RunInfo,
    pub now: Reading,
    pub model: Model,
    pub histogram_energy: f64,
    pub sprites: wgpu::Buffer,
    pub trails: Trails,
    start: Reading,
    /// Where the averages begin.
    baseline: Reading,
    /// Where they will begin next, if the gas is changing.
    recent: Reading,
    /// For each species, the mean count in each bin.
    pub mean_speeds: Vec<[f64; SPEED_BINS]>,
    speeds_since: f64,
    /// Simulated time and pair collisions in a second of wall-clock time.
    pub pace: Option<(f64, f64)>,
    pace_mark: (Instant, f64, u64),
}

impl Live {
    pub fn new(info: RunInfo, frame: Frame) -> Self {
        let mut live = Self {
            info,
            start: frame.reading.clone(),
            baseline: frame.reading.clone(),
            recent: frame.reading.clone(),
            now: frame.reading,
            model: frame.model,
            histogram_energy: frame.histogram_energy,
            sprites: frame.sprites,
            trails: Trails::default(),
            mean_speeds: Vec::new(),
            speeds_since: 0.0,
            pace: None,
            pace_mark: (Instant::now(), 0.0, 0),
        };
        live.trails.extend(frame.corners);
        live.restart_averages();
        live
    }

    pub fn restart_averages(&mut self) {
        (self.baseline, self.recent, self.speeds_since) = (self.now.clone(), self.now.clone(), self.now.time);
        self.mean_speeds = self.now.speeds.iter().map(|bins| bins.map(|count| count as f64)).collect();
    }

    /// Call when the clock has been stopped or changed, since the last measurement of the pace then no longer holds.
    pub fn restart_pace(&mut self) {
        (self.pace, self.pace_mark) = (None, (Instant::now(), self.now.time, self.now.tally.pair_collisions));
    }

    pub fn update(&mut self, frame: Frame) {
        let now = frame.reading;
        // Weighting each moment by its time squared forgets the start, and still averages over ever more of the run.
        if now.time > self.speeds_since {
            let kept = ((self.now.time - self.speeds_since) / (now.time - self.speeds_since)).powi(3);
            for (mean, count) in self.mean_speeds.iter_mut().flatten().zip(now.speeds.iter().flatten()) {
                *mean = kept * *mean + (1.0 - kept) * *count as f64;
            }
        }
        let (since, time, collisions) = self.pace_mark;
        let seconds = since.elapsed().as_secs_f64();
        self.trails.extend(frame.corners);
        self.trails.keep(&frame.trail_ids);
        (self.now, self.sprites, self.model) = (now, frame.sprites, frame.model);
        if std::mem::replace(&mut self.histogram_energy, frame.histogram_energy) != frame.histogram_energy {
            self.restart_averages();
        }
        // An average over the whole of a run that changes would say nothing about the present.
        let changes = self.thermal_energy().is_err();
        if changes && self.now.time > self.recent.time + RECENT_FLIGHTS * self.info.scene.flight_time() {
            self.baseline = std::mem::replace(&mut self.recent, self.now.clone());
            self.speeds_since = self.baseline.time;
        }
        if seconds > PACE_SECONDS {
            self.restart_pace();
            self.pace = Some((
                (self.now.time - time) / seconds,
                (self.now.tally.pair_collisions - collisions) as f64 / seconds,
            ));
        }
    }

    /// The averages so far, once some time has passed.
    pub fn averages(&self) -> Option<Interval> {
        (self.now.time > self.baseline.time).then(|| Interval::between(&self.baseline, &self.now))
    }

    pub fn energy_drift(&self) -> f64 {
        measure::energy_drift(&self.start, &self.now)
    }

    /// The thermal energy that theory starts from, if there is one.
    pub fn thermal_energy(&self) -> crate::theory::Theory {
        crate::run::equilibrium_energy(&self.info.scene, &self.model, &self.now, self.now.time)
    }
}
