//! The CPU engine: event-driven dynamics in f64, one event at a time.
//!
//! Each atom has one pending event: a hit, or leaving its cell. It is moved only when it is hit, so it keeps
//! its own clock. A hit that was predicted with a partner who has since bounced is *stale*, and is predicted again.
//!
//! Methods take `PARTS`, which is false for a plain gas. Gravity and special surfaces then cost it nothing.

mod bonds;
mod collide;
mod event;
mod growth;
mod jam;
mod kick;
mod log;
mod lookahead;
mod pairs;
mod queue;
mod reading;
mod saved;
mod surfaces;

use fearless_simd::{Level, Simd, dispatch};
use glam::DVec3;
use rand::RngExt;

use crate::{
    Error, Result,
    flight::Flight,
    grid::{Barriers, Face, Grid, Lists, MOST_LISTED, Nearby, SKIN, Site},
    model::{Corner, Features, Halt, Hit, HitKind, Model, Random, Segment, Tally, Track},
};
use bonds::Bonds;
use event::{Event, Forecast, Partner};
use growth::Growing;
use queue::Queue;
pub use saved::Saved;
use surfaces::Surface;

/// Atoms in a cell, in a thin gas. Fewer mean more crossings, and more mean more neighbours to test at each.
const OCCUPANCY: f64 = 0.5;
/// Atoms have lists of their neighbours from this packing on, where they are: if they attract, and if not.
const LISTED_PACKING: [f64; 2] = [0.1, 0.47];
/// Events between two looks at the wall clock.
const STRIDE: u64 = 1024;

pub struct CpuEngine {
    /// As it was at time `began`, but for obstacles that have vanished.
    pub model: Model,
    began: f64,
    has_parts: bool,
    speed_limit: f64,
    rng: Random,
    grid: Grid,
    lists: Option<Lists>,
    barriers: Barriers,
    /// `None` unless atoms attract.
    bonds: Option<Bonds>,
    growing: Option<Growing>,
    /// The rotational energy of each atom, if any rotate.
    pub spins: Vec<f64>,
    /// Their angles in the last picture, in 65,536ths of a half turn.
    angles: Vec<u16>,
    /// Whether the virial is also booked by species.
    splits_virial: bool,
    /// One for each atom, while they are tracked.
    pub tracks: Vec<Track>,
    forecasts: Vec<Forecast>,
    queue: Queue,
    nearby: Nearby,
    /// How far down the agenda events have been fetched ahead.
    fetched: usize,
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
    pub wants_stress: bool,
    /// Two balls that have met and are to stick. The engine halts until the caller has joined them.
    pub stuck: Option<[usize; 2]>,
    /// `None` while nobody collects them.
    pub corners: Option<Vec<Corner>>,
    pub hits: Option<Vec<Hit>>,
}

impl CpuEngine {
    pub fn new(segment: &Segment) -> Self {
        let Segment { model, atoms, time, .. } = *segment;
        let idle = Forecast { hit_time: 0.0, partner: Partner::Atom { id: 0, turns: 0 }, exit: None, has_trail: false };
        let packing = model.packing() * segment.crowding.factor * model.container.volume() / segment.frame.volume();
        let (growing, least) = (Growing::new(model), LISTED_PACKING[usize::from(model.widest_range() == 1.0)]);
        let is_listed = packing > least && atoms.len() < MOST_LISTED;
        let range = model.widest_range() * growing.map_or(1.0, |own| own.limit) + if is_listed { SKIN } else { 0.0 };
        let grid = Grid::within(segment.frame, model, atoms, OCCUPANCY, segment.crowding, range);
        let mut engine = Self {
            model: model.clone(),
            began: time,
            has_parts: !model.has_only(Features::ROTATION | Features::THERMOSTAT),
            speed_limit: segment.speed_limit,
            rng: Random::new(segment.seed),
            bonds: model.wells().map(|wells| Bonds::new(wells, &grid, &segment.inner.on_edge)),
            spins: segment.inner.spins.clone(),
            angles: Vec::new(),
            lists: is_listed.then(|| Lists::new(&grid)),
            grid,
            growing,
            barriers: Barriers::new(model),
            splits_virial: model.species() > 1 && !model.container.has_walls(),
            tracks: Vec::new(),
            forecasts: vec![idle; atoms.len()],
            queue: Queue::default(),
            nearby: Nearby::default(),
            fetched: 0,
            epoch: time,
            events: 0,
            now: 0.0,
            time,
            noise: 0.0,
            stalls: 0,
            tally: Tally::default(),
            wants_stress: false,
            stuck: None,
            corners: None,
            hits: None,
        };
        engine.set_trails(segment.trails);
        engine.begin_epoch(time);
        engine
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// Whether the atoms have grown until they jammed.
    pub fn is_jammed(&self) -> bool {
        self.growing.is_some_and(|own| own.is_jammed)
    }

    pub fn set_trails(&mut self, ids: &[u32]) {
        self.forecasts.iter_mut().for_each(|forecast| forecast.has_trail = false);
        ids.iter().for_each(|&id| self.forecasts[id as usize].has_trail = true);
    }

    pub fn bytes(&self) -> usize {
        self.lists.as_ref().map_or(0, Lists::bytes)
            + self.bonds.as_ref().map_or(0, Bonds::bytes)
            + size_of_val(&*self.spins)
            + self.grid.bytes()
            + size_of_val(&*self.forecasts)
            + self.queue.bytes()
    }

    /// Runs up to time `until`, or stops short of it as `halt` says, or when two balls stick, or the atoms outgrow the grid.
    pub fn advance(&mut self, until: f64, halt: Halt) -> Result<()> {
        // Balls that touch at the start bounce just after it, so that a look at the start finds nothing booked.
        if until <= self.began {
            return Ok(());
        }
        if self.is_jammed() {
            return if until > self.time { Err(Error::Jammed) } else { Ok(()) };
        }
        // The event loop is compiled for each set of vector instructions. All give the same bits.
        let outcome = dispatch!(Level::new(), simd => match self.has_parts {
            true => self.run::<true>(simd, until, halt),
            false => self.run::<false>(simd, until, halt),
        });
        self.time = self.time.max(self.epoch + self.now);
        outcome
    }

    #[inline(always)]
    fn run<const PARTS: bool>(&mut self, simd: impl Simd, until: f64, halt: Halt) -> Result<()> {
        let (mut epoch_events, hits_before) = (self.epoch_events(), halt.hits.map(|hits| hits(&self.tally)));
        loop {
            let until = self.growing.as_ref().filter(|_| PARTS).map_or(until, |own| until.min(self.epoch + own.end()));
            let Some((time, i)) = self.queue.pop(|time| self.epoch + time <= until) else {
                self.time = self.time.max(until);
                return Ok(());
            };
            self.now = time;
            self.handle_event::<PARTS>(simd, i);
            if self.forecasts.len() >= lookahead::FROM_ATOMS {
                self.look_ahead(simd);
            }
            if PARTS && self.grid.sites[i].velocity.length_squared() > self.speed_limit * self.speed_limit {
                return Err(Error::Crushed);
            }
            self.events += 1;
            if self.events == epoch_events {
                self.end_epoch(i)?;
                epoch_events = self.epoch_events();
            }
            let was_hit = halt.hits.is_some_and(|hits| Some(hits(&self.tally)) != hits_before);
            if was_hit || (self.events.is_multiple_of(STRIDE) && halt.is_late()) || (PARTS && self.stuck.is_some()) {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn handle_event<const PARTS: bool>(&mut self, simd: impl Simd, i: usize) {
        let exit = self.forecasts[i].exit;
        match self.forecasts[i].event(&self.grid, &self.model.parts) {
            Event::Crossing(face) => match &mut self.lists {
                Some(lists) => {
                    let here = Self::flight::<PARTS>(self.model.parts.gravity, &self.grid.sites[i], self.now).position;
                    lists.renew(&mut self.grid, i, here, &mut self.nearby);
                }
                None => self.grid.cross(i, face),
            },
            Event::Collision(j) => {
                self.hit_pair::<PARTS>(i, j);
                let time = self.predict::<PARTS>(simd, j, None);
                self.queue.set(j, time);
            }
            Event::Bounce(surface) => self.hit_surface::<PARTS>(i, surface),
            Event::Miss => {}
        }
        let time = self.predict::<PARTS>(simd, i, exit);
        self.queue.set(i, time);
    }

    #[inline]
    fn flight<const PARTS: bool>(gravity: DVec3, site: &Site, time: f64) -> Flight {
        let Site { position, velocity, since, .. } = *site;
        match PARTS {
            true => Flight { position, velocity, acceleration: gravity }.after(time - since),
            false => Flight { position: position + velocity * (time - since), velocity, acceleration: DVec3::ZERO },
        }
    }

    fn flight_now<const PARTS: bool>(&self, i: usize) -> Flight {
        Self::flight::<PARTS>(self.model.parts.gravity, &self.grid.sites[i], self.now)
    }

    /// Finds the next event of an atom, and returns its time.
    /// An atom that has only `entered` a cell keeps the hit that it had, unless a new neighbour comes first.
    #[inline(always)]
    fn predict<const PARTS: bool>(&mut self, simd: impl Simd, i: usize, entered: Option<Face>) -> f64 {
        let (grid, now, noise, gravity) = (&self.grid, self.now, self.noise, self.model.parts.gravity);
        let (me, radius) = (self.flight_now::<PARTS>(i), grid.radius(i));
        let mut forecast = self.forecasts[i];
        if entered.is_none() {
            let (wait, surface) = match PARTS {
                true => surfaces::next(&self.model, &self.barriers, self.epoch - self.began + now, me, radius),
                false => surfaces::next_wall(&self.model.container, &me, radius),
            };
            (forecast.hit_time, forecast.partner) = (now + wait.max(0.0), Partner::Surface(surface));
        }
        let lists = self.lists.as_ref();
        match lists {
            Some(lists) => self.nearby.take(lists.of(i)),
            None => grid.list(simd, i, entered, &mut self.nearby),
        }
        if lists.is_none() && self.forecasts.len() >= lookahead::FROM_ATOMS {
            // The test of four is so long that the processor would otherwise wait for each four in turn.
            grid.prefetch_listed(i, &mut self.nearby);
        }
        let growth = self.growing.as_ref().filter(|_| PARTS).map(|own| [own.scale(now), own.pace]);
        let (bonds, seams) = (self.bonds.as_ref().filter(|_| PARTS), self.nearby.crosses_seam);
        let (own, fours) = (&pairs::Me { place: i, flight: me, radius, bonds, growth }, self.nearby.fours(i));
        macro_rules! first_hit {
            ($falls:expr, $sort:expr) => {
                match seams {
                    true => pairs::first_hit::<{ $falls }, true, { $sort }, _>(simd, grid, fours, own, now, noise),
                    false => pairs::first_hit::<{ $falls }, false, { $sort }, _>(simd, grid, fours, own, now, noise),
                }
            };
        }
        let (wait, j) = match (bonds, growth) {
            (Some(_), _) => first_hit!(PARTS, pairs::ATTRACTING),
            (_, Some(_)) => first_hit!(false, pairs::GROWING),
            _ => first_hit!(PARTS, pairs::HARD),
        };
        let partner = Partner::Atom { id: j, turns: grid.sites[j as usize].turns };
        (forecast.hit_time, forecast.partner) = std::hint::select_unpredictable(
            now + wait < forecast.hit_time,
            (now + wait, partner),
            (forecast.hit_time, forecast.partner),
        );
        let (wait, face) = match lists {
            Some(lists) => (lists.wait(i, &me, radius), 0),
            None if PARTS && gravity != DVec3::ZERO => grid.falling_exit(i, &me),
            None => grid.exit(i, &me),
        };
        forecast.exit = (now + wait < forecast.hit_time).then_some(face);
        self.forecasts[i] = forecast;
        (now + wait).min(forecast.hit_time).max(now)
    }

    fn hit_surface<const PARTS: bool>(&mut self, i: usize, surface: Surface) {
        let (flight, kind) = (self.flight_now::<PARTS>(i), self.model.kinds[self.grid.sites[i].kind as usize]);
        let velocity = surfaces::bounce(&mut self.model, surface, flight, kind, &mut self.rng.0, &mut self.tally);
        if let (true, Surface::Flat { surface: side @ ..6, .. }) = (PARTS && kind.rotates, surface)
            && let Some(kt) = self.model.parts.walls[usize::from(side)].thermal_energy
        {
            let spin = self.model.random_spin(kt, &mut self.rng.0);
            let gain = spin - std::mem::replace(&mut self.spins[i], spin);
            self.tally.wall_heat[usize::from(side)] += gain;
            self.tally.ledger.heat += gain;
        }
        match surface {
            Surface::Flat { surface, .. } => self.log(HitKind::Wall, i, Some(surface.into()), velocity),
            Surface::Obstacle(peg) => self.log(HitKind::Obstacle, i, Some(peg.into()), velocity),
        }
        self.turn(i, Flight { velocity, ..flight });
    }

    #[inline(always)]
    fn hit_pair<const PARTS: bool>(&mut self, i: usize, j: usize) {
        let [a, b] = [i, j].map(|k| self.flight_now::<PARTS>(k));
        let r = self.grid.container.separation(a.position, b.position);
        let at_edge = if PARTS && self.bonds.is_some() { self.meet_edge([i, j], r, [a, b]) } else { None };
        let kinds = [i, j].map(|k| &self.model.kinds[self.grid.sites[k].kind as usize]);
        self.tally.pair_collisions += u64::from(at_edge.is_none());
        if PARTS && kinds.iter().all(|kind| kind.is_ball) && kinds.iter().any(|kind| kind.sticky) {
            self.stuck = Some([i, j]);
            return;
        }
        let masses = kinds.map(|kind| kind.mass);
        let exchange = (kinds[0].rotates || kinds[1].rotates).then_some(|mut energy| {
            let (random, dimensions) = (self.rng.0.random::<u64>(), self.model.container.dimensions);
            for (k, place) in [i, j].into_iter().enumerate().filter(|own| kinds[own.0].rotates) {
                energy =
                    collide::share_with_rotor(energy, &mut self.spins[place], dimensions, (random >> (32 * k)) as u32);
            }
            energy
        });
        // Growing atoms also close in on each other by the growth of their radii.
        let swelling = self.growing.as_ref().filter(|_| PARTS).map(|own| r * (own.pace / own.scale(self.now)));
        let (hit, mut velocities) = at_edge.unwrap_or_else(
            #[inline(always)]
            || {
                let closing = [swelling.map_or(a.velocity, |more| a.velocity + more), b.velocity];
                (HitKind::Collision, collide::bounce(r, closing, masses, &self.model.parts, &mut self.tally, exchange))
            },
        );
        if let Some(more) = swelling {
            velocities[0] -= more;
            self.tally.ledger.work += masses[0] * (a.velocity - velocities[0]).dot(more);
        }
        let virial = || masses[0] * (a.velocity - velocities[0]).dot(r);
        if self.wants_stress {
            crate::model::add_outer(&mut self.tally.virial_tensor, r, virial() / r.length_squared());
            self.tally.energy_moment +=
                0.5 * masses[0] * (a.velocity - velocities[0]).dot(a.velocity + velocities[0]) * r;
        }
        if self.splits_virial {
            let impulse = virial() / (kinds[0].radius + kinds[1].radius);
            kinds.iter().for_each(|kind| self.tally.species_push[kind.species] += kind.radius * impulse);
        }
        self.log(hit, i, Some(j), velocities[0]);
        self.turn(i, Flight { velocity: velocities[0], ..a });
        self.turn(j, Flight { velocity: velocities[1], ..b });
    }

    /// Puts an atom on a new course from now on.
    #[inline(always)]
    fn turn(&mut self, i: usize, Flight { position, velocity, acceleration }: Flight) {
        let site = &mut self.grid.sites[i];
        if self.wants_stress {
            self.tally.add_flight(self.model.kinds[site.kind as usize].mass, site.velocity, self.now - site.since);
        }
        *site = Site { position, velocity, since: self.now, turns: site.turns.wrapping_add(1), ..*site };
        if let (true, Some(corners)) = (self.forecasts[i].has_trail, &mut self.corners) {
            corners.push(Corner { id: i as u32, time: self.epoch + self.now, position, velocity, acceleration });
        }
    }

    fn epoch_events(&self) -> u64 {
        self.growing.map_or(256 * self.forecasts.len() as u64 + 16_384, |own| own.epoch_events(self.forecasts.len()))
    }

    fn end_epoch(&mut self, last: usize) -> Result<()> {
        match self.growing {
            Some(growing) => self.tend_growth(growing),
            None => self.watch_for_jam(last)?,
        }
        self.begin_epoch(self.epoch + self.now);
        if self.is_jammed() { Err(Error::Jammed) } else { Ok(()) }
    }

    /// Brings every atom up to now, which is this `time`, sets the clock back to 0 and predicts afresh.
    fn begin_epoch(&mut self, time: f64) {
        for site in &mut self.grid.sites {
            let Flight { position, velocity, .. } = Self::flight::<true>(self.model.parts.gravity, site, self.now);
            if self.wants_stress {
                self.tally.add_flight(self.model.kinds[site.kind as usize].mass, site.velocity, self.now - site.since);
            }
            (site.position, site.velocity, site.since) = (position, velocity, 0.0);
        }
        self.growing.iter_mut().for_each(|own| own.begin_epoch(self.now, self.tally.virial));
        (self.epoch, self.now, self.events) = (time, 0.0, 0);
        self.noise = 8.0 * f64::EPSILON * self.top_speed().max(1e3 * self.model.parts.rest_speed);
        let mut times = Vec::with_capacity(self.forecasts.len() + 64);
        dispatch!(Level::new(), simd => for i in 0..self.forecasts.len() {
            times.push(match self.has_parts {
                true => self.predict::<true>(simd, i, None),
                false => self.predict::<false>(simd, i, None),
            });
        });
        self.queue = Queue::new(times);
    }

    pub fn top_speed(&self) -> f64 {
        self.grid.sites.iter().map(|site| site.velocity.length_squared()).fold(0.0, f64::max).sqrt()
    }
}
