//! An observer of a gas that runs without end, and that hands may change. It samples the moments that it is shown.

use web_time::{Duration, Instant};

use super::{
    Figure, Observer,
    averages::Averages,
    evidence::Evidence,
    order,
    record::Record,
    require,
    samples::{Baseline, Sample},
    series::Series,
    settling::Past,
};
use crate::{
    Result, Scene, Simulation,
    model::{Corner, Features, Model, Reading},
    statistics::Average,
    theory::{self, Departure, Profiles, Relaxation, Theory},
};

/// At this many samples, every other one is dropped.
const MOST_SAMPLES: usize = 256;
/// The laws get so many readings over the scene's length.
const READINGS: f64 = 512.0;
/// The laws that need every atom are left out for a gas larger than this.
const MOST_ATOMS: usize = 20_000;

#[derive(Default)]
pub(super) struct Live {
    /// When hands last changed the gas, and the time before which it cannot have forgotten that.
    touched: Option<f64>,
    ready: f64,
    /// The laws are followed up to this time. Their last results then stand.
    lesson_end: f64,
    figures: Vec<Figure>,
    /// Q₆, and when it is to be looked at again.
    order: (Option<f64>, f64),
}

/// What is known of the gas so far.
#[derive(Clone)]
pub struct Findings {
    /// The reading at which the averages begin, if the gas has settled.
    pub settled: Theory<Reading>,
    pub averages: Averages,
    /// The results of the scene's laws.
    pub figures: Vec<Figure>,
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the window shows it"))]
    pub volume: Option<Average>,
    /// The mean free path, beside its theory.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the window shows it"))]
    pub free_path: Option<Figure>,
    /// The t₀ of Haff's law, if that holds.
    pub cooling_time: Theory,
    /// Whether the gas is to be drawn against its adiabat.
    pub is_adiabatic: bool,
    pub profiles: Theory<Profiles>,
}

/// What the equation of state gives for a gas at this temperature that fills its box evenly, were it in equilibrium.
pub fn state_pressure(model: &Model, kt: f64) -> Option<f64> {
    let is_fluid = model.packing() <= theory::densest_fluid(model.container.dimensions);
    let applies = is_fluid && model.has_only(Features::CALM | Features::MOVING_WALL);
    applies.then(|| theory::equilibrium(model, kt).ok()).flatten().map(|gas| gas.pressure)
}

impl Observer {
    /// The laws are followed only if the simulation is at time 0.
    pub async fn live(scene: &Scene, simulation: &mut Simulation) -> Result<Self> {
        let mut observer = Self::default();
        simulation.measure_stress();
        observer.start = simulation.read().await?;
        if !scene.figures.is_empty() && simulation.time() == 0.0 {
            observer.live.lesson_end = scene.until();
            observer.moments = Record::moments(scene, scene.until()).into_iter().rev().collect();
            observer.record.add(simulation, simulation.model().atoms() <= MOST_ATOMS).await?;
        }
        Ok(observer)
    }

    /// Runs towards a time for about as long as the budget allows, and stops on the way wherever a law must look.
    pub async fn advance(&mut self, simulation: &mut Simulation, to: f64, budget: Duration) -> Result<()> {
        let clock = Instant::now();
        loop {
            let time = to.min(self.next_moment()).max(simulation.time());
            let advanced = simulation.advance_within(time, budget.saturating_sub(clock.elapsed())).await;
            if simulation.has_grown_to_jam() {
                return Ok(());
            }
            advanced?;
            self.take_moments(simulation).await?;
            if simulation.time() < time || time >= to {
                return Ok(());
            }
        }
    }

    /// Applies an action that is not the scene's. The scene's laws then no longer hold.
    #[cfg(feature = "viewer")]
    pub async fn apply(&mut self, simulation: &mut Simulation, action: &crate::model::Action) -> Result<()> {
        simulation.apply(action).await?;
        let kt = self.samples.items.last().map_or(&self.start, |last| &last.reading).thermal_energy();
        let ready = simulation.time() + super::settling::wait_after(action, &Relaxation::new(simulation.model(), kt));
        self.live = Live { touched: Some(simulation.time()), ready: ready.max(self.live.ready), ..Live::default() };
        (self.baseline, self.moments, self.record) = Default::default();
        Ok(())
    }

    /// Begins the averages anew.
    #[cfg(feature = "viewer")]
    pub fn restart(&mut self) {
        self.baseline = None;
    }

    /// Takes in the present moment, with the corners since the last. Returns what is known, if that has changed.
    pub async fn note(
        &mut self,
        scene: &Scene,
        simulation: &Simulation,
        now: &Reading,
        corners: &[Corner],
        axis: usize,
    ) -> Result<Option<Findings>> {
        let (model, time) = (simulation.model(), now.time);
        if self.next_moment() < time {
            // The simulation has been run past a moment that a law needed.
            (self.moments, self.live.lesson_end) = Default::default();
        }
        let is_lesson = self.record.readings.last().is_some_and(|last| last.time < self.live.lesson_end);
        if is_lesson {
            self.record.follow_balls(scene, if Record::needs_paths(scene) { corners } else { &[] });
        }
        let is_stale = |own: &Baseline| {
            let acts = |timed: &crate::model::Timed| timed.last_time(time).is_some_and(|last| last > own.first.time);
            own.model.features() != model.features() || scene.actions().iter().any(acts)
        };
        let stale = self.baseline.take_if(|own| is_stale(own));
        if stale.is_some_and(|own| (own.model.features() - model.features()).contains(Features::MOVING_WALL)) {
            self.live.ready =
                self.live.ready.max(time + Relaxation::new(model, now.thermal_energy()).wait(Departure::ANY));
        }
        if self.baseline.is_none() {
            self.samples = Series { step: 0.25 * scene.flight_time(), items: Vec::new() };
            (self.baseline, self.live.order.1) = (Some(Baseline::new(scene, model, now.clone())), time);
        }
        let has_reading = is_lesson
            && self.record.readings.last().is_some_and(|last| {
                time >= last.time + self.live.lesson_end / READINGS
                    || (time > last.time && simulation.has_grown_to_jam())
            });
        if !has_reading && self.samples.items.last().is_some_and(|last| time < last.reading.time + self.samples.step) {
            return Ok(None);
        }
        if time >= self.live.order.1 {
            let age = self.baseline.as_ref().map_or(0.0, |own| time - own.first.time);
            self.live.order = (order::look(simulation).await?, time + age.max(10.0 * scene.flight_time()));
        }
        let atoms = if has_reading && model.atoms() <= MOST_ATOMS { Some(simulation.atoms().await?) } else { None };
        let (last, live) = (Sample { reading: now.clone(), bins: simulation.histogram_energy() }, &self.live);
        let past = |relaxation: &_| {
            let own = Past::of(scene, time, relaxation, live.order.0);
            let changed = own.changed.into_iter().chain(live.touched).reduce(f64::max);
            Past { changed, ready: own.ready.max(live.ready).max(scene.warm_up().unwrap_or(0.0)), ..own }
        };
        let findings = self.weigh((scene, simulation), (&last, atoms.as_deref()), past, true, |evidence| {
            live.findings(evidence, if has_reading { evidence.laws() } else { live.figures.clone() }, axis)
        });
        self.live.figures.clone_from(&findings.figures);
        self.record.readings.extend(has_reading.then(|| now.slim()));
        if self.samples.items.last().is_none_or(|last| time >= last.reading.time + self.samples.step) {
            self.samples.items.push(last);
        }
        if self.samples.items.len() > MOST_SAMPLES {
            self.samples.widen(2.0 * self.samples.step);
        }
        Ok(Some(findings))
    }
}

impl Live {
    fn findings(&self, evidence: &Evidence, figures: Vec<Figure>, axis: usize) -> Findings {
        let untouched =
            require(self.touched.is_none() && evidence.first.time == 0.0, "the gas has been changed by hand");
        let ledger = evidence.last.tally.ledger;
        let is_closed = ledger.heat == 0.0 && ledger.dissipated == 0.0 && evidence.last.potential_energy == 0.0;
        Findings {
            settled: evidence.steady.map(|()| evidence.stretch.first().slim()),
            averages: evidence.averages(),
            figures,
            volume: Average::of_weighted(evidence.stretch.levels(Reading::gas_volume)),
            free_path: evidence
                .steady
                .and_then(|()| evidence.free_path())
                .ok()
                .and_then(|own| own.0.into_iter().next()),
            cooling_time: untouched.and_then(|()| evidence.cooling_time()),
            is_adiabatic: is_closed
                && !evidence.now.features().contains(Features::WELLS)
                && (ledger.work == 0.0 || untouched.is_err() || evidence.irreversibility().is_ok()),
            profiles: evidence.steady_profiles(axis),
        }
    }
}
