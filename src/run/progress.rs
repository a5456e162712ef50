//! A run on its way: what it has measured so far, and when it must next stop to look.

use serde::{Deserialize, Serialize};
use web_time::{Duration, Instant};

use super::{
    Event, Summary,
    figures::Record,
    samples::{Baseline, Sample, Samples},
    series::Series,
    studies::Studies,
};
use crate::{Error, Result, Scene, Simulation, model::Reading, units::Quantity};

/// The longest run, in kicks. Even a single ball would take hours over so many.
const MAX_KICKS: f64 = 1e10;
/// How long a stretch of simulation may last before the caller has its turn.
const HEARTBEAT: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// At time 0.
    pub(super) start: Reading,
    pub(super) record: Record,
    /// From `warm_up` on.
    baseline: Option<Baseline>,
    samples: Series<Sample>,
    pub(super) studies: Studies,
    /// Wall-clock seconds since `warm_up`.
    pub(super) seconds: f64,
    /// Where the figures still want a look, the last first; and whether that takes in the atoms.
    #[serde(skip)]
    moments: Vec<(f64, bool)>,
}

impl Progress {
    pub async fn new(scene: &Scene, simulation: &mut Simulation) -> Result<Self> {
        if !(0.0..=scene.until()).contains(&scene.warm_up) || simulation.time() > 0.0 {
            return Err(Error::input("a run starts at time 0, and `warm_up` must be between then and `until`"));
        }
        let (start, mut record) = (simulation.read().await?, Record::default());
        record.add(scene, simulation, &start, true).await?;
        let (samples, studies, moments) = Default::default();
        let mut progress = Self { start, record, baseline: None, samples, studies, seconds: 0.0, moments };
        progress.plan(scene, simulation).map(|()| progress)
    }

    /// Fits the schedule to the scene's end, which may have moved since a checkpoint.
    pub fn plan(&mut self, scene: &Scene, simulation: &Simulation) -> Result<()> {
        if scene.until() > MAX_KICKS * simulation.kick_interval() {
            let interval = scene.units.show(simulation.kick_interval(), Quantity::Time);
            return Err(Error::input(format!(
                "the run would never end: its drag, friction, tether or wall needs a kick every {interval}"
            )));
        }
        let now = simulation.time();
        self.moments = Record::moments(scene).into_iter().rev().filter(|moment| moment.0 > now || now == 0.0).collect();
        if let Some(baseline) = &self.baseline {
            self.samples.widen(baseline.step(scene, None));
            self.studies.plan(scene, baseline);
        }
        Ok(())
    }

    /// Whether one that was read from a file is fit to go on with.
    pub fn is_sound(&self, scene: &Scene) -> bool {
        let is_sound = |baseline: &Baseline| {
            let species = baseline.model.species();
            baseline.model.is_sound()
                && baseline.model.container.dimensions == scene.model().container.dimensions
                && baseline.memories.len() >= species
                && baseline.memories.iter().any(|memory| memory.is_normal())
                && !baseline.memories.iter().any(|&memory| memory < 0.0)
                && baseline.first.time == scene.warm_up
                && self.samples.is_sound()
                && self.samples.items.iter().all(|sample| sample.reading.speeds.len() == species)
                && self.studies.is_sound(species)
        };
        let samples = self.samples.items.iter().map(|sample| &sample.reading);
        let mut readings =
            samples.chain(&self.record.readings).chain([&self.start]).chain(self.baseline.iter().map(|own| &own.first));
        readings.all(|reading| reading.is_sound(scene.model().container.dimensions))
            && self.record.is_sound(scene)
            && self.baseline.as_ref().is_none_or(is_sound)
    }

    /// Goes on towards time `to` for a moment of wall-clock time, and takes what is due. Returns whether it is there.
    pub async fn step(
        &mut self,
        scene: &Scene,
        simulation: &mut Simulation,
        to: f64,
        report: &mut impl FnMut(Event),
    ) -> Result<bool> {
        let (clock, is_timed) = (Instant::now(), self.baseline.is_some());
        let sample_time = scene.warm_up + self.samples.next();
        let study_time = if is_timed { scene.warm_up + self.studies.next(scene) } else { f64::INFINITY };
        let moment = self.moments.last().map_or(f64::INFINITY, |moment| moment.0);
        let time = to.min(sample_time).min(study_time).min(moment).max(simulation.time());
        // Whatever is due at this very moment comes before any look at it.
        simulation.advance_within(time, HEARTBEAT).await?;
        report(Event::Progress { time: simulation.time(), until: scene.until() });
        let is_there = simulation.time() == time;
        if is_there {
            simulation.advance(time).await?;
            while let Some((_, with_atoms)) = self.moments.pop_if(|moment| moment.0 <= time) {
                let reading = simulation.read().await?;
                self.record.add(scene, simulation, &reading, with_atoms).await?;
            }
            if time >= sample_time {
                self.sample(scene, simulation, report).await?;
            }
            if let Some(baseline) = &self.baseline {
                self.studies.look(scene, baseline, simulation).await?;
            }
        }
        self.seconds += if is_timed { clock.elapsed().as_secs_f64() } else { 0.0 };
        Ok(is_there && time >= to)
    }

    async fn sample(
        &mut self,
        scene: &Scene,
        simulation: &mut Simulation,
        report: &mut impl FnMut(Event),
    ) -> Result<()> {
        if self.baseline.is_none() {
            let baseline = Baseline::new(scene, simulation).await?;
            self.samples.widen(baseline.step(scene, None));
            self.studies = Studies::begin(scene, &baseline, simulation).await?;
            self.baseline = Some(baseline);
        }
        let Some(baseline) = &self.baseline else { return Ok(()) };
        let sample = baseline.sample(scene, simulation).await?;
        self.record.follow_balls(scene, simulation);
        report(Event::Sample(&sample.reading));
        self.samples.items.push(sample);
        Ok(())
    }

    /// Call at the scene's end. The run can still go on afterwards.
    pub async fn summary(&mut self, scene: &Scene, simulation: &mut Simulation) -> Result<Summary> {
        let baseline = self.baseline.as_ref().ok_or_else(|| Error::input("the run has not reached its `warm_up`"))?;
        let last = baseline.sample(scene, simulation).await?;
        self.record.follow_balls(scene, simulation);
        Summary::new(scene, simulation, self, &Samples::new(scene, baseline, &self.samples, &last)).await
    }
}
