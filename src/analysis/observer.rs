//! The observer of a simulation: what it has gathered, and when it must next stop to look.

use serde::{Deserialize, Serialize};
use web_time::{Duration, Instant};

use super::{
    State, Stop, Summary,
    evidence::Evidence,
    measurements::Studies,
    order,
    record::Record,
    samples::{Baseline, Sample, blocks_of},
    series::Series,
    settling::Past,
    stretch::Stretch,
};
use crate::{
    Error, Result, Scene, Simulation,
    model::{Atom, Model, Reading},
    scene::rounded_up,
    theory::{self, Relaxation},
    units::Quantity,
};

/// The longest run, in kicks. Even a single ball would take hours over so many.
const MAX_KICKS: f64 = 1e10;
/// How long a stretch of simulation may last before the caller has its turn.
const HEARTBEAT: Duration = Duration::from_millis(200);
/// An open-ended run goes on while an average has a larger error than this, as a fraction of it.
const AIM: f64 = 0.007;

/// What a run reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The run has got this far.
    Progress {
        /// The simulated time.
        time: f64,
        /// When it is to end. An open-ended run may put that off.
        until: f64,
    },
    /// It has taken a sample.
    Sample(&'a Reading),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Observer {
    /// At time 0.
    pub(super) start: Reading,
    pub(super) record: Record,
    pub(super) baseline: Option<Baseline>,
    pub(super) samples: Series<Sample>,
    pub(super) studies: Studies,
    /// Wall-clock seconds since the baseline.
    pub(super) seconds: f64,
    /// Where an open-ended run has put its end off to.
    #[serde(default)]
    horizon: Option<f64>,
    #[serde(skip)]
    end: f64,
    /// When the first action after the baseline is due.
    #[serde(skip)]
    disturbance: f64,
    /// Where the laws still want a look, the last first; and whether that takes in the atoms.
    #[serde(skip)]
    pub(super) moments: Vec<(f64, bool)>,
    #[cfg(feature = "film")]
    #[serde(skip)]
    pub(super) live: super::live::Live,
}

impl Observer {
    /// One that measures a whole run, and stops it for each sample.
    pub async fn new(scene: &Scene, simulation: &mut Simulation) -> Result<Self> {
        let counts = |model: &Model| Vec::from_iter(model.kinds.iter().map(|kind| (kind.count, kind.species)));
        if simulation.time() > 0.0 || counts(simulation.model()) != counts(scene.model()) {
            return Err(Error::input("a run takes a simulation of its own scene, at time 0"));
        }
        let mut observer = Self { start: simulation.read().await?, ..Self::default() };
        if !scene.figures.is_empty() {
            observer.record.add(simulation, true).await?;
            observer.follow_balls(scene, simulation);
        }
        observer.plan(scene, simulation).map(|()| observer)
    }

    /// One for a scene whose `warm_up` is the simulation's present time, and that has no laws.
    pub async fn from_now(scene: &Scene, simulation: &mut Simulation) -> Result<Self> {
        let mut observer = Self::idle(simulation.read().await?);
        observer.plan(scene, simulation).map(|()| observer)
    }

    /// One that has seen only the start.
    pub fn idle(start: Reading) -> Self {
        Self { start, ..Self::default() }
    }

    pub fn start(&self) -> &Reading {
        &self.start
    }

    /// When the run ends, as far as is known.
    pub fn end(&self) -> f64 {
        self.end
    }

    fn from(scene: &Scene) -> f64 {
        scene.warm_up().unwrap_or(0.0)
    }

    /// Fits the schedule to the run's end, which may have moved since a checkpoint.
    pub fn plan(&mut self, scene: &Scene, simulation: &Simulation) -> Result<()> {
        let (now, from) = (simulation.time(), Self::from(scene));
        self.end = self.horizon.filter(|_| scene.is_open_ended()).unwrap_or_else(|| scene.until()).max(now);
        if self.end < from {
            return Err(Error::input("`warm_up` must be earlier than `until`"));
        }
        if self.end > MAX_KICKS * simulation.kick_interval() {
            let interval = scene.units.show(simulation.kick_interval(), Quantity::Time);
            return Err(Error::input(format!(
                "the run would never end: its drag, friction, tether or wall needs a kick every {interval}"
            )));
        }
        self.moments =
            Record::moments(scene, self.end).into_iter().rev().filter(|moment| moment.0 > now || now == 0.0).collect();
        let next = |timed: &crate::model::Timed| {
            timed.last_time(from).map_or(timed.at, |last| last + timed.every.unwrap_or(f64::INFINITY))
        };
        self.disturbance = scene.actions().iter().map(next).fold(f64::INFINITY, f64::min);
        if let Some(baseline) = &self.baseline {
            self.samples.widen(baseline.step(scene, self.end, None));
            self.studies.plan(scene, baseline, self.end);
        }
        Ok(())
    }

    /// Whether one that was read from a file is fit to go on with.
    pub fn is_sound(&self, scene: &Scene) -> bool {
        let is_sound = |baseline: &Baseline| {
            let species = baseline.model.species();
            let is_whole = |now: &Reading| now.speeds.len() == species && [0, species].contains(&now.species.len());
            baseline.model.is_sound()
                && baseline.model.container.dimensions == scene.model().container.dimensions
                && species == scene.model().species()
                && baseline.memories.len() >= species
                && baseline.memories.iter().any(|memory| memory.is_normal())
                && !baseline.memories.iter().any(|&memory| memory < 0.0)
                && baseline.first.time == Self::from(scene)
                && self.samples.is_sound()
                && self.samples.items.iter().all(|sample| is_whole(&sample.reading))
                && self.studies.is_sound(species)
        };
        let samples = self.samples.items.iter().map(|sample| &sample.reading);
        let mut readings =
            samples.chain(&self.record.readings).chain([&self.start]).chain(self.baseline.iter().map(|own| &own.first));
        readings.all(|reading| reading.is_sound(scene.model().container.dimensions))
            && self.horizon.is_none_or(|end| !scene.is_open_ended() || end <= scene.longest_run())
            && self.record.is_sound(scene)
            && self.baseline.as_ref().is_none_or(is_sound)
    }

    /// Goes on towards time `to` or the run's end for a moment of wall-clock time, and takes what is due.
    /// Returns whether it is at one of them.
    pub async fn step(
        &mut self,
        scene: &Scene,
        simulation: &mut Simulation,
        to: f64,
        report: &mut impl FnMut(Event),
    ) -> Result<bool> {
        let (clock, is_timed) = (Instant::now(), self.baseline.is_some());
        let from = self.baseline.as_ref().map_or_else(|| Self::from(scene), |own| own.first.time);
        let sample_time = from + self.samples.next();
        let study_time = if is_timed { self.studies.next(scene, from) } else { f64::INFINITY };
        let time = to.min(self.end).min(sample_time).min(study_time).min(self.next_moment()).max(simulation.time());
        // Whatever is due at this very moment comes before any look at it.
        let advanced = simulation.advance_within(time, HEARTBEAT).await;
        if simulation.has_grown_to_jam() {
            self.end = simulation.time();
            return Ok(true);
        }
        advanced?;
        report(Event::Progress { time: simulation.time(), until: self.end });
        let is_there = simulation.time() == time;
        if is_there {
            simulation.advance(time).await?;
            self.take_moments(simulation).await?;
            if time >= sample_time {
                self.sample(scene, simulation, report).await?;
            }
            if let Some(baseline) = &self.baseline {
                self.studies.look(scene, baseline, simulation).await?;
            }
            if time >= self.end && scene.is_open_ended() {
                self.put_end_off(scene, simulation).await?;
            }
        }
        self.seconds += if is_timed { clock.elapsed().as_secs_f64() } else { 0.0 };
        Ok(is_there && time >= to.min(self.end))
    }

    pub(super) fn next_moment(&self) -> f64 {
        self.moments.last().map_or(f64::INFINITY, |moment| moment.0)
    }

    pub(super) async fn take_moments(&mut self, simulation: &mut Simulation) -> Result<()> {
        while let Some((_, with_atoms)) = self.moments.pop_if(|moment| moment.0 <= simulation.time()) {
            self.record.add(simulation, with_atoms).await?;
        }
        Ok(())
    }

    /// Call after a reading.
    fn follow_balls(&mut self, scene: &Scene, simulation: &mut Simulation) {
        if Record::needs_paths(scene) {
            self.record.follow_balls(scene, &simulation.take_corners());
        }
    }

    async fn sample(
        &mut self,
        scene: &Scene,
        simulation: &mut Simulation,
        report: &mut impl FnMut(Event),
    ) -> Result<()> {
        if self.baseline.is_none() {
            self.studies = Studies::begin(scene, simulation);
            self.baseline = Some(Baseline::now(scene, simulation).await?);
            self.plan(scene, simulation)?;
            self.moments.retain(|moment| moment.0 > simulation.time());
        }
        let sample = self.take_sample(scene, simulation).await?;
        report(Event::Sample(&sample.reading));
        self.samples.items.push(sample);
        Ok(())
    }

    async fn take_sample(&mut self, scene: &Scene, simulation: &mut Simulation) -> Result<Sample> {
        let sample = match &self.baseline {
            Some(baseline) => baseline.sample(simulation, simulation.time() >= self.disturbance).await?,
            None => Sample { reading: simulation.read().await?, bins: simulation.histogram_energy() },
        };
        self.follow_balls(scene, simulation);
        Ok(sample)
    }

    /// Hands the evidence up to a `last` sample to `weigh`. `choose` picks the part of the samples that counts.
    pub(super) fn weigh<T>(
        &self,
        (scene, simulation): (&Scene, &Simulation),
        (last, atoms): (&Sample, Option<&[Atom]>),
        past: impl FnOnce(&Relaxation) -> Past,
        seeks: bool,
        weigh: impl FnOnce(&Evidence) -> T,
    ) -> T {
        // A sample just before the end would leave a sliver of time.
        let is_early = |sample: &&Sample| sample.reading.time < last.reading.time - 0.5 * self.samples.step;
        let (mut all, now) =
            (Vec::from_iter(self.samples.items.iter().filter(is_early).chain([last])), simulation.model());
        // A run that stopped before its warm-up is measured from its start.
        let (start, spare);
        let baseline = match &self.baseline {
            Some(baseline) => baseline,
            None => {
                (start, spare) = (
                    Sample { reading: self.start.clone(), bins: last.bins },
                    Baseline::new(scene, scene.model(), self.start.clone()),
                );
                all.splice(..0, (last.reading.time > 0.0).then_some(&start));
                &spare
            }
        };
        let relaxation = Relaxation::new(now, last.reading.thermal_energy());
        let (whole, past) = (Stretch { all: &all, baseline, relaxation }, past(&relaxation));
        let (stretch, steady) = if seeks { whole.settled(past) } else { whole.judged(past) };

        let mut readings = Vec::from_iter(self.record.readings.iter().chain(all.iter().map(|own| &own.reading)));
        readings.insert(0, &self.start);
        readings.sort_by(|a, b| a.time.total_cmp(&b.time));
        readings.dedup_by_key(|reading| reading.time);
        // The samples of a live observer begin anew at each action.
        let counted = match scene.warm_up().filter(|&from| from < baseline.first.time) {
            Some(from) => readings.iter().copied().filter(|reading| reading.time >= from).collect(),
            None => Vec::from_iter(stretch.all.iter().map(|own| &own.reading)),
        };
        let edges = blocks_of(counted.len().saturating_sub(1))
            .map(|block| counted[block.start])
            .chain([&last.reading])
            .collect();
        weigh(&Evidence {
            scene,
            engine: simulation.engine(),
            kick_interval: simulation.kick_interval(),
            model: scene.model(),
            first: &self.start,
            now,
            last: &last.reading,
            atoms,
            balls: atoms.map_or(Vec::new(), |atoms| simulation.balls(atoms)),
            has_grown_to_jam: simulation.has_grown_to_jam(),
            record: &self.record,
            readings,
            edges,
            samples: &all,
            stretch,
            steady,
            past,
        })
    }

    /// Lets an open-ended run go on if the gas has not settled or an error is too large, and there is hope.
    async fn put_end_off(&mut self, scene: &Scene, simulation: &mut Simulation) -> Result<()> {
        let (longest, now) = (scene.longest_run(), simulation.time());
        if now >= longest || scene.settling_time() >= 0.5 * longest {
            return Ok(());
        }
        let (last, order) = (self.take_sample(scene, simulation).await?, order::look(simulation).await?);
        let past = |relaxation: &_| Past::of(scene, now, relaxation, order);
        let wanted = self.weigh((scene, simulation), (&last, None), past, true, |evidence| {
            let (found, stretch) = (evidence.averages(), evidence.stretch);
            let collides = theory::mean_free_time(scene.model(), scene.thermal_energy()) <= 4.0 * scene.flight_time();
            let aimed =
                [found.temperature, found.pressure, found.collision_rate.filter(|_| collides)].into_iter().flatten();
            let longer = aimed
                .map(|own| if own.is_too_short { 2.0 } else { (own.error / own.value / AIM).powi(2) })
                .fold(0.0, f64::max);
            match evidence.steady {
                Ok(()) => (longer > 1.0).then(|| stretch.first().time + stretch.span() * (1.3 * longer).min(4.0)),
                Err(_) => Some(2.0 * now),
            }
        });
        self.horizon = wanted.map(|end| rounded_up(end).min(longest)).or(self.horizon);
        self.plan(scene, simulation)
    }

    /// What has been found up to now. The run can go on afterwards.
    /// If it has `stopped` on an error, this makes do with what can still be had.
    pub async fn summary(
        &mut self,
        scene: &Scene,
        simulation: &mut Simulation,
        stopped: Option<&Error>,
    ) -> Result<Summary> {
        let look = async {
            let last = self.take_sample(scene, simulation).await?;
            // A gas that changes has no one distribution of speeds, so its last moment's is had on its own scale.
            let bins = simulation.histogram_energy();
            simulation.set_histogram_energy(last.reading.thermal_energy());
            let rebinned = Sample { reading: simulation.read().await?, bins: simulation.histogram_energy() };
            simulation.set_histogram_energy(bins);
            Ok((last, rebinned, Some(simulation.atoms().await?), order::look(simulation).await?))
        };
        let (last, rebinned, atoms, order) = match look.await {
            Err(_) if stopped.is_some() => {
                let first = || Sample { reading: self.start.clone(), bins: self.start.thermal_energy() };
                let last = self.samples.items.last().cloned().unwrap_or_else(first);
                (last.clone(), last, None, None)
            }
            looked => looked.map_err(|error: Error| error)?,
        };
        let past = |relaxation: &_| Past::of(scene, last.reading.time, relaxation, order);
        let summary = |evidence: &Evidence| Summary::new(evidence, self, simulation, &rebinned, stopped.map(Stop::of));
        let summary =
            self.weigh((scene, simulation), (&last, atoms.as_deref()), past, scene.warm_up().is_none(), summary);
        let state = |atoms| State { model: simulation.model().clone(), atoms, ids: simulation.ids().collect() };
        Ok(Summary { last: atoms.map(state), ..summary })
    }
}
