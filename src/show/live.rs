//! What is known about the run on show: its latest frame, its trails, what its observer has found,
//! and its past, smoothed for the eye.

use std::sync::Arc;

use glam::DVec3;

use super::run::{Frame, RunInfo};
use crate::{
    analysis::{self, Findings, local},
    formats::Series,
    model::{Container, Corner, Model, Reading, SLABS, SPEED_BINS, SURFACES},
    render::Trails,
    scene::{Aid, Coloring},
};

/// Averages of a changing gas cover between one and two times this many flights of an atom.
const RECENT_FLIGHTS: f64 = 2.0;
/// When the past holds this many moments, every other one is dropped.
const MOST_MOMENTS: usize = 1600;
/// The balls whose speeds are kept.
const PLOTTED_BALLS: usize = 7;
/// Seconds in which the flash of a wall fades, and over which its hits are counted to make each one fainter.
const FLASH: f64 = 0.25;
const BUSY: f64 = 1.0;
const FEW_HITS: u64 = 20;

/// One moment of the past.
pub struct Moment {
    pub reading: Reading,
    /// For each atom, over k, from that of the gas in equilibrium at its first temperature and volume.
    pub entropy: f64,
    /// What the equation of state gives for its temperature and its box. NaN if there is none.
    pub expected_pressure: f64,
    /// The mean kT of the thermal walls. NaN if there are none.
    pub bath: f64,
    pub ball_speeds: Vec<f64>,
    /// The sum so far of each bit of heat over the kT at which it came, for each atom.
    pub clausius: f64,
    /// Where the first ball is, and the centre of mass of all. NaN if there is none.
    pub ball: DVec3,
    pub center: DVec3,
    /// The atoms in each slab.
    pub slabs: Vec<u32>,
}

/// The mean contents of one slab.
#[derive(Clone, Default)]
pub struct MeanSlab {
    pub counts: Vec<f64>,
    pub thermal_totals: [f64; 2],
}

pub struct Live {
    pub info: RunInfo,
    pub now: Reading,
    pub model: Model,
    pub histogram_energy: f64,
    pub sprites: wgpu::Buffer,
    pub trails: Trails,
    pub past: Vec<Moment>,
    /// The least time between moments of the past. The last one is always the present.
    gap: f64,
    pub start: Reading,
    /// Where the averages begin, and where they will begin next if the gas is changing.
    baseline: Reading,
    recent: Reading,
    /// For each species, the mean count in each bin.
    pub mean_speeds: Vec<[f64; SPEED_BINS]>,
    speeds_since: f64,
    /// The same for vx and energy: as last found, and their mean. They are empty unless they are plotted.
    pub histograms: [Vec<local::Histograms>; 2],
    histograms_at: f64,
    /// Earlier curves of speeds, in percent for each unit of speed.
    pub kept_speeds: Vec<Series>,
    pub levels: Option<(Coloring, Vec<u8>)>,
    /// Seconds for the eye, by which flames flicker.
    pub clock: f64,
    /// The hottest kT and the greatest pressure so far.
    pub peaks: [f64; 2],
    pub profile_axis: usize,
    pub mean_slabs: Vec<MeanSlab>,
    slabs_since: f64,
    pub findings: Arc<Findings>,
    /// For each surface: how brightly it glows, and its recent hits.
    pub glow: [f64; SURFACES],
    recent_hits: [f64; SURFACES],
}

/// The share of a running average that is kept when it goes on from `before` to `now`. Each moment is weighted by
/// its time squared, which forgets the start and still averages over ever more of the run.
fn kept(since: f64, before: f64, now: f64) -> f64 {
    if now > since { ((before - since) / (now - since)).powi(3) } else { 0.0 }
}

impl Live {
    pub fn new(info: RunInfo, frame: Frame) -> Self {
        let reading = &frame.reading;
        let mut live = Self {
            info,
            start: reading.clone(),
            baseline: reading.clone(),
            recent: reading.clone(),
            now: reading.clone(),
            model: frame.model.clone(),
            histogram_energy: frame.histogram_energy,
            sprites: frame.sprites.clone(),
            trails: Trails::default(),
            past: Vec::new(),
            gap: 0.0,
            mean_speeds: vec![[0.0; SPEED_BINS]; reading.speeds.len()],
            speeds_since: reading.time,
            histograms: Default::default(),
            histograms_at: reading.time,
            kept_speeds: Vec::new(),
            levels: None,
            clock: 0.0,
            peaks: [0.0; 2],
            mean_slabs: vec![MeanSlab { counts: vec![0.0; reading.speeds.len()], ..MeanSlab::default() }; SLABS],
            slabs_since: reading.time,
            profile_axis: frame.profile_axis,
            findings: frame.findings.clone(),
            glow: [0.0; SURFACES],
            recent_hits: [0.0; SURFACES],
        };
        live.update(frame);
        live
    }

    pub fn restart_averages(&mut self) {
        (self.baseline, self.recent) = (self.now.clone(), self.now.clone());
        (self.speeds_since, self.slabs_since) = (self.now.time, self.now.time);
        self.histograms[1].clear();
        self.mean_speeds = self.now.speeds.iter().map(|bins| bins.map(|count| count as f64)).collect();
    }

    pub fn update(&mut self, mut frame: Frame) {
        for corner in std::mem::take(&mut frame.corners) {
            let position =
                self.trails.last(corner.id).filter(|_| self.shows(Aid::Walk)).map_or(corner.position, |last| {
                    let reached = last.at(corner.time).position;
                    reached + frame.model.container.separation(frame.model.container.wrap(reached), corner.position)
                });
            self.trails.extend([Corner { position, ..corner }]);
        }
        self.levels = frame.levels.take().or(self.levels.take());
        self.trails.keep(&frame.trail_ids);
        self.average(&frame);
        let hits = frame.reading.tally.since(&self.now.tally).wall_collisions.map(|hits| hits as f64);
        for ((glow, recent), hits) in self.glow.iter_mut().zip(&mut self.recent_hits).zip(hits) {
            // The more often a wall is hit, the less it flashes, so that a gas does not make it flicker.
            *recent += hits;
            *glow = (*glow + hits / recent.max(1.0).powf(1.4)).min(1.0);
        }
        let is_rebinned =
            std::mem::replace(&mut self.histogram_energy, frame.histogram_energy) != frame.histogram_energy;
        let is_turned = std::mem::replace(&mut self.profile_axis, frame.profile_axis) != frame.profile_axis;
        let was_changing = std::mem::replace(&mut self.findings, frame.findings.clone()).settled.is_err();
        self.info.top_speed = frame.top_speed;
        self.remember(&frame);
        (self.now, self.sprites, self.model) = (frame.reading, frame.sprites, frame.model);
        let pressure = self.pressure().unwrap_or(0.0);
        self.peaks = [self.peaks[0].max(self.now.thermal_energy()), self.peaks[1].max(pressure)];
        if is_rebinned || is_turned || (was_changing && self.findings.settled.is_ok()) {
            self.restart_averages();
        }
        // An average over the whole of a run that changes would say nothing about the present.
        let flights = (self.now.time - self.recent.time) / self.info.scene.flight_time();
        // A gas that has become far denser or hotter flies for far less long than it did.
        let hits = self.now.tally.since(&self.recent.tally).pair_collisions as f64 / self.now.atoms as f64;
        if self.findings.settled.is_err() && flights.max(0.25 * hits) > RECENT_FLIGHTS {
            self.baseline = std::mem::replace(&mut self.recent, self.now.clone());
            self.speeds_since = self.baseline.time;
        }
    }

    /// Lets so many seconds pass for the eye.
    pub fn fade(&mut self, seconds: f64) {
        self.clock = (self.clock + seconds) % 3600.0;
        self.glow.iter_mut().for_each(|glow| *glow *= (-seconds / FLASH).exp());
        self.recent_hits.iter_mut().for_each(|hits| *hits *= (-seconds / BUSY).exp());
    }

    fn average(&mut self, frame: &Frame) {
        let (before, now, scene) = (self.now.time, frame.reading.time, &self.info.scene);
        let share = kept(self.speeds_since, before, now);
        for (mean, count) in self.mean_speeds.iter_mut().flatten().zip(frame.reading.speeds.iter().flatten()) {
            *mean = share * *mean + (1.0 - share) * *count as f64;
        }
        if let Some(fresh) = &frame.histograms {
            let is_comparable = self.histograms_at >= self.speeds_since && self.histograms[1].len() == fresh.len();
            let share = f64::from(is_comparable) * kept(self.speeds_since, self.histograms_at, now);
            self.histograms[1].resize(fresh.len(), Default::default());
            for (mean, count) in self.histograms[1].iter_mut().flatten().flatten().zip(fresh.iter().flatten().flatten())
            {
                *mean = share * *mean + (1.0 - share) * count;
            }
            (self.histograms[0], self.histograms_at) = (fresh.clone(), now);
        }
        let mut share = kept(self.slabs_since, before, now);
        if self.findings.settled.is_err() {
            // A profile that changes is smoothed just enough to calm the noise of few atoms.
            let crossing = self.model.container.size[self.profile_axis] / scene.typical_speed();
            share = share.min((-(now - before) / (crossing * (150.0 / self.model.atoms() as f64).min(0.15))).exp());
        }
        let blend = |mean: &mut f64, value: f64| *mean = share * *mean + (1.0 - share) * value;
        for (mean, slab) in self.mean_slabs.iter_mut().zip(&frame.slabs) {
            mean.counts.iter_mut().zip(&slab.counts).for_each(|(mean, &count)| blend(mean, count as f64));
            let totals = slab.thermal_totals(self.model.container.dimensions);
            mean.thermal_totals.iter_mut().zip(totals).for_each(|(mean, total)| blend(mean, total));
        }
    }

    fn remember(&mut self, Frame { reading, model, slabs, histogram_energy, .. }: &Frame) {
        let half_dimensions = 0.5 * model.container.dimensions as f64;
        let entropy = match slabs.is_empty() {
            true => f64::NAN,
            false => analysis::entropy(&reading.speeds, slabs, &model.container) - self.start.container.volume().ln(),
        };
        let speed = |id: usize| {
            self.trails.head(id as u32, &model.container, reading.time).map_or(f64::NAN, |head| head.velocity.length())
        };
        let (first, rotation) =
            (self.start.shared_thermal_energy(), reading.rotational_freedom as f64 / reading.atoms as f64);
        let of_rotation =
            if rotation > 0.0 { 0.5 * rotation * (reading.rotational_thermal_energy() / first).ln() } else { 0.0 };
        let baths = || model.parts.baths();
        let (before, none) = (self.past.last(), DVec3::NAN);
        let gained = (reading.tally.ledger.heat - self.now.tally.ledger.heat)
            / (0.5 * (reading.thermal_energy() + self.now.thermal_energy()) * reading.atoms as f64);
        let balls = Vec::from_iter(self.balls_at(model, reading.time));
        let moment = Moment {
            clausius: before.map_or(0.0, |own| own.clausius + if gained.is_finite() { gained } else { 0.0 }),
            ball: balls.first().map_or(none, |own| own.1.position),
            center: balls.iter().map(|own| own.0 * own.1.position).sum::<DVec3>()
                / balls.iter().map(|own| own.0).sum::<f64>(),
            slabs: slabs.iter().map(|slab| slab.counts.iter().sum::<u64>() as u32).collect(),
            reading: reading.slim(),
            entropy: entropy + half_dimensions * (histogram_energy / first).ln() + of_rotation,
            expected_pressure: analysis::state_pressure(model, reading.thermal_energy()).unwrap_or(f64::NAN),
            bath: baths().sum::<f64>() / baths().count() as f64,
            ball_speeds: self.plotted_balls().map(speed).collect(),
        };
        if matches!(&self.past[..], [.., before, last] if last.reading.time - before.reading.time <= self.gap) {
            self.past.pop();
        }
        self.past.push(moment);
        if self.past.len() > MOST_MOMENTS {
            self.past = std::mem::take(&mut self.past).into_iter().step_by(2).collect();
            self.gap = (reading.time - self.start.time) / self.past.len() as f64;
        }
    }

    /// The first balls and the last, which in a row or before a target are the ones that matter.
    pub fn plotted_balls(&self) -> impl Iterator<Item = usize> {
        let balls = self.info.scene.balls();
        (0..balls).filter(move |&id| id + 1 < PLOTTED_BALLS || id + 1 == balls)
    }

    pub fn shows(&self, aid: Aid) -> bool {
        self.info.scene.view.show.contains(&aid)
    }

    /// The space that trails are drawn in. A walk is not cut at the sides of a periodic box.
    pub fn space(&self) -> Container {
        let own = self.model.container;
        if self.shows(Aid::Walk) { Container { periodic: [false; 3], ..own } } else { own }
    }

    /// The mass of each ball that has a trail, and its state.
    fn balls_at(&self, model: &Model, time: f64) -> impl Iterator<Item = (f64, Corner)> {
        let heads = Vec::from_iter(self.trails.heads(&self.space(), time));
        heads.into_iter().filter_map(move |head| Some((model.kinds[model.ball_of_trail(head.id)?].mass, head)))
    }

    pub fn balls(&self) -> impl Iterator<Item = (f64, Corner)> {
        self.balls_at(&self.model, self.now.time)
    }

    /// Its average since the gas has settled; or over the last moments, once they have had a few hits.
    pub fn pressure(&self) -> Option<f64> {
        let hits = self.now.tally.since(&self.baseline.tally);
        let recent = (hits.surface_collisions() + hits.pair_collisions >= FEW_HITS)
            .then(|| analysis::Interval::between(&self.baseline, &self.now).pressure);
        let settled = self.findings.averages.pressure.filter(|_| self.findings.settled.is_ok());
        settled.map(|own| own.value).or(recent).filter(|own| own.is_finite())
    }
}
