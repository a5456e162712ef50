//! The CPU engine: event-driven dynamics in f64, one event at a time.
//!
//! Each atom has one pending event: a hit, or leaving its cell. It is moved only when it is hit, so it keeps
//! its own clock. A hit that was predicted with a partner who has since bounced is *stale*, and is predicted again.

mod collide;
mod queue;

use glam::DVec3;
use web_time::Instant;

use crate::{
    Error, Result,
    grid::{Face, Finds, Grid},
    model::{Atom, BIN_WIDTH, Corner, Model, Reading, SPEED_BINS, Start, Tally},
};
use queue::Queue;

/// Partners from here up are the sides of the box.
const WALL: u32 = u32::MAX - 7;
/// Events between two looks at the wall clock.
const STRIDE: u64 = 1024;

/// What lies ahead of an atom.
#[derive(Clone, Copy)]
struct Forecast {
    hit_time: f64,
    partner: u32,
    /// The partner's `hits` when the hit was predicted.
    partner_hits: u32,
    /// The atom's own bounces. It may wrap, as only equality matters.
    hits: u32,
    /// Set if the atom leaves its cell before the hit.
    exit: Option<Face>,
    has_trail: bool,
}

pub struct CpuEngine {
    model: Model,
    grid: Grid,
    finds: Finds,
    forecasts: Vec<Forecast>,
    queue: Queue,
    /// Event times count from here, so that they stay precise however long the run.
    epoch: f64,
    events: u64,
    /// The time of the last event, from the epoch.
    now: f64,
    /// The time that the caller sees. No event lies between `now` and it.
    time: f64,
    /// The rounding error of a typical velocity.
    noise: f64,
    /// Epochs in a row in which nothing has moved.
    stalls: usize,
    tally: Tally,
    /// `None` while nobody collects them.
    pub corners: Option<Vec<Corner>>,
}

impl CpuEngine {
    pub fn new(start: &Start) -> Self {
        let idle =
            Forecast { hit_time: f64::INFINITY, partner: WALL, partner_hits: 0, hits: 0, exit: None, has_trail: false };
        // In a thin gas most events are cell crossings, so larger cells pay.
        let occupancy = if start.model.packing() < 0.02 { 1.0 } else { 0.5 };
        let mut engine = Self {
            model: start.model.clone(),
            grid: Grid::new(&start.model, &start.atoms, occupancy),
            finds: Finds::default(),
            forecasts: vec![idle; start.atoms.len()],
            queue: Queue::new(std::iter::empty()),
            epoch: 0.0,
            events: 0,
            now: 0.0,
            time: 0.0,
            noise: 0.0,
            stalls: 0,
            tally: Tally::default(),
            corners: None,
        };
        start.trails.iter().for_each(|&id| engine.forecasts[id as usize].has_trail = true);
        engine.begin_epoch();
        engine
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// Runs up to time `until`, or stops short of it once the wall clock passes `deadline`.
    pub fn advance(&mut self, until: f64, deadline: Option<Instant>) -> Result<()> {
        let epoch_events = 256 * self.forecasts.len() as u64 + 16_384;
        loop {
            let (time, i) = self.queue.first();
            if self.epoch + time > until {
                self.time = until;
                return Ok(());
            }
            self.now = time;
            self.handle_event(i);
            self.events += 1;
            if self.events == epoch_events {
                self.end_epoch()?;
            }
            if self.events.is_multiple_of(STRIDE) && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                self.time = self.time.max(self.epoch + self.now);
                return Ok(());
            }
        }
    }

    fn handle_event(&mut self, i: usize) {
        let Forecast { partner, partner_hits, exit, .. } = self.forecasts[i];
        if let Some(face) = exit {
            self.grid.cross(i, face);
        } else if partner >= WALL {
            self.hit_wall(i, (partner - WALL) as usize);
        } else if self.forecasts[partner as usize].hits == partner_hits {
            let j = partner as usize;
            self.hit_pair(i, j);
            let time = self.predict(j, None);
            self.queue.set(j, time);
        }
        let time = self.predict(i, exit);
        self.queue.set(i, time);
    }

    /// Finds the next event of an atom, and returns its time.
    /// An atom that has only `entered` a cell keeps the hit that it had, unless a new neighbour comes first.
    fn predict(&mut self, i: usize, entered: Option<Face>) -> f64 {
        let (grid, now, noise) = (&self.grid, self.now, self.noise);
        let (me, radius) = (&grid.sites[i], grid.radius(i));
        let mut forecast = self.forecasts[i];
        if entered.is_none() {
            let (time, side) = collide::next_wall(&grid.container, me, radius);
            (forecast.hit_time, forecast.partner) = (time.max(now), WALL + side as u32);
        }
        let position = me.position_at(now);
        let mut first = (forecast.hit_time, None);
        grid.search(i, entered, &mut self.finds, |j, other, shift| {
            let (r, v) = (other.position_at(now) + shift - position, other.velocity - me.velocity);
            let time = now + collide::wait_for_pair(r, v, radius + grid.radii[other.kind as usize], noise);
            if time < first.0 {
                first = (time, Some(j));
            }
        });
        if let (time, Some(j)) = first {
            (forecast.hit_time, forecast.partner, forecast.partner_hits) = (time, j as u32, self.forecasts[j].hits);
        }
        let (exit_time, face) = grid.exit(i);
        forecast.exit = (exit_time < forecast.hit_time).then_some(face);
        self.forecasts[i] = forecast;
        exit_time.min(forecast.hit_time).max(now)
    }

    fn hit_wall(&mut self, i: usize, side: usize) {
        let site = &self.grid.sites[i];
        let mut velocity = site.velocity;
        self.tally.wall_collisions[side] += 1;
        self.tally.wall_impulse[side] += 2.0 * self.model.kinds[site.kind as usize].mass * velocity[side / 2].abs();
        velocity[side / 2] *= -1.0;
        self.turn(i, velocity);
    }

    fn hit_pair(&mut self, i: usize, j: usize) {
        let (a, b) = (&self.grid.sites[i], &self.grid.sites[j]);
        let r = self.grid.container.separation(a.position_at(self.now), b.position_at(self.now));
        let masses = [a, b].map(|site| self.model.kinds[site.kind as usize].mass);
        let (velocities, virial) = collide::bounce(r, [a.velocity, b.velocity], masses);
        self.tally.pair_collisions += 1;
        self.tally.virial += virial;
        self.turn(i, velocities[0]);
        self.turn(j, velocities[1]);
    }

    /// Gives an atom a new velocity from now on.
    fn turn(&mut self, i: usize, velocity: DVec3) {
        let (site, forecast) = (&mut self.grid.sites[i], &mut self.forecasts[i]);
        (site.position, site.velocity, site.since) = (site.position_at(self.now), velocity, self.now);
        forecast.hits = forecast.hits.wrapping_add(1);
        if let (true, Some(corners)) = (forecast.has_trail, &mut self.corners) {
            corners.push(Corner { id: i as u32, time: self.epoch + self.now, position: site.position, velocity });
        }
    }

    fn end_epoch(&mut self) -> Result<()> {
        // An epoch gives each atom hundreds of events, and even a row of touching balls needs only one for each ball.
        let radius = self.model.range(|kind| kind.radius).map_or(0.0, |range| range.0);
        self.stalls = if self.now * self.top_speed() < 1e-6 * radius { self.stalls + 1 } else { 0 };
        let longest_row = (self.model.container.size.length() / radius).min(self.forecasts.len() as f64);
        if self.stalls as f64 > longest_row / 64.0 {
            return Err(Error::Jammed);
        }
        self.begin_epoch();
        Ok(())
    }

    /// Brings every atom up to now, sets the clock back to 0 and predicts afresh.
    fn begin_epoch(&mut self) {
        for site in &mut self.grid.sites {
            (site.position, site.since) = (site.position_at(self.now), 0.0);
        }
        (self.epoch, self.now, self.events) = (self.epoch + self.now, 0.0, 0);
        self.noise = 8.0 * f64::EPSILON * self.top_speed();
        self.queue = Queue::new((0..self.forecasts.len()).map(|i| self.predict(i, None)));
    }

    fn top_speed(&self) -> f64 {
        self.grid.sites.iter().map(|site| site.velocity.length_squared()).fold(0.0, f64::max).sqrt()
    }

    /// The totals, with speeds binned by the thermal energy `kt`.
    pub fn read(&self, kt: f64) -> Reading {
        let speeds = vec![[0; SPEED_BINS]; self.model.species()];
        let mut reading = Reading { time: self.time, tally: self.tally, speeds, ..Reading::default() };
        for site in &self.grid.sites {
            let kind = &self.model.kinds[site.kind as usize];
            let twice_energy = kind.mass * site.velocity.length_squared();
            reading.kinetic_energy += 0.5 * twice_energy;
            reading.momentum += kind.mass * site.velocity;
            let bin = ((twice_energy / kt).sqrt() / BIN_WIDTH) as usize;
            reading.speeds[kind.species][bin.min(SPEED_BINS - 1)] += 1;
        }
        reading
    }

    pub fn atoms(&self) -> impl ExactSizeIterator<Item = Atom> {
        self.grid.sites.iter().map(|site| Atom {
            position: self.model.container.wrap(site.position_at(self.time - self.epoch)),
            velocity: site.velocity,
            kind: site.kind,
        })
    }
}
