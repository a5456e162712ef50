//! When a run's averages begin, and when it ends.

use super::{Law, Measurement, Scene, Speeds};
use crate::{
    Error, Result,
    model::Features,
    theory::{self, Departure, Relaxation, transport},
    units::Quantity,
};

/// A run that finds its own end stops after so many flights of all its atoms, or so many of each if that is longer.
const MOST_FLIGHTS: f64 = 4e7;
const MOST_FLIGHTS_EACH: f64 = 600.0;
/// A run of so many lags gives the viscosity and the conductivity to about 3%.
const AMPLE_LAGS: f64 = 2000.0;
/// A `warm_up` is plainly too short below this share of the time that the gas needs.
const PLAINLY: f64 = 0.4;

/// To two significant digits, upwards.
pub(crate) fn rounded_up(time: f64) -> f64 {
    let digit = time.log10().floor() as i32 - 1;
    format!("{}e{digit}", (time / 10f64.powi(digit)).ceil()).parse().unwrap_or(time)
}

impl Scene {
    /// When averages start. It is `None` if a run is to find that for itself, and 0 for a scene that is meant to unfold.
    pub fn warm_up(&self) -> Option<f64> {
        let after_growth = || self.grown().map(|(end, grown)| rounded_up(end + grown.possible_wait()));
        let usual = || after_growth().filter(|&from| from.is_finite() && self.until.is_none_or(|until| from < until));
        self.warm_up.or_else(|| (!self.can_settle()).then(|| usual().unwrap_or(0.0)))
    }

    /// If the atoms grow to a packing: when they reach that, and the scene with atoms of that size.
    fn grown(&self) -> Option<(f64, Self)> {
        let growth = self.model.parts.growth.filter(|own| own.to.is_some())?;
        let mut model = self.model.swollen(growth.factor(&self.model));
        model.parts.growth = None;
        Some((self.growth_end()?, Self { model, warm_up: None, until: None, given: None, ..self.clone() }))
    }

    /// When the atoms stop growing, if they grow. It is infinite if only a jam stops them.
    pub(crate) fn growth_end(&self) -> Option<f64> {
        let growth = self.model.parts.growth?;
        Some(growth.to.map_or(f64::INFINITY, |_| self.changed_at.unwrap_or(0.0) + growth.duration(&self.model)))
    }

    /// When something other than an action last changed the gas, up to this `time`.
    pub(crate) fn changed_by(&self, time: f64) -> Option<f64> {
        self.growth_end().map(|end| end.min(time)).or(self.changed_at)
    }

    /// Whether it is a gas that comes to a steady state, and whose way there is of no interest.
    fn can_settle(&self) -> bool {
        self.is_left_alone()
            && self.balls.is_empty()
            && !self.is_mechanics()
            && self.energy() > 0.0
            && self.model.has_only(Features::GRAVITY | Features::CALM | Features::PARTITION)
            && self.figures.iter().all(|law| matches!(law, Law::Atmosphere | Law::Conduction))
    }

    /// Whether a run goes on past [`until`](Self::until) for as long as its errors need.
    pub fn is_open_ended(&self) -> bool {
        self.until.is_none() && self.warm_up().is_none()
    }

    /// The last of a start fades at the temperature that the gas ends with.
    fn relaxation(&self) -> Relaxation {
        Relaxation::new(&self.model, self.model.parts.baths().reduce(f64::min).unwrap_or(self.typical_energy()))
    }

    /// kT at time 0; or for a gas at rest, that of its bath.
    fn typical_energy(&self) -> f64 {
        Some(self.thermal_energy()).filter(|&kt| kt > 0.0).or(self.model.parts.baths().next()).unwrap_or(0.0)
    }

    /// How the start is known to differ from the steady state.
    fn departure(&self) -> Departure {
        let (kt, baths, is_placed) = (self.typical_energy(), self.model.parts.baths(), self.given.is_none());
        let gases = || self.gas_kinds().filter(|(_, kind)| kind.count > 0 && is_placed);
        let off = |own: f64| (own / kt - 1.0).abs();
        let walls = baths.clone().map(off).fold(0.0, f64::max);
        let fall = self.model.range(|kind| kind.mass).map_or(0.0, |range| range.1)
            * self.model.parts.gravity.abs().dot(self.model.container.size);
        let is_uneven = fall > 0.02 * kt || baths.clone().zip(baths.skip(1)).any(|(a, b)| a != b);
        let temperatures = gases().flat_map(|(gas, _)| gas.rotational_temperature.into_iter().chain([gas.temperature]));
        Departure {
            speeds: gases().any(|(gas, _)| gas.speeds == Speeds::Equal) || (is_placed && fall > 0.02 * kt),
            structure: is_placed && self.relaxation().is_dense(),
            lattice: gases().any(|(gas, _)| gas.lattice.is_some()),
            profile: is_placed && (is_uneven || self.regions().any(|region| region.is_some()) || self.drifts()),
            species: temperatures.map(|own| off(own * self.units.boltzmann())).fold(0.0, f64::max),
            walls: if is_placed { walls.max(0.3 * (fall / kt).min(1.0)) } else { 0.0 },
        }
    }

    /// The time that a run which finds its own warm-up discards at the least.
    pub(crate) fn settling_time(&self) -> f64 {
        let known = self.departure();
        self.relaxation().wait(Departure { structure: true, speeds: known.speeds || self.given.is_some(), ..known })
    }

    /// That time, or 0 if no run could wait for it.
    fn possible_wait(&self) -> f64 {
        Some(self.settling_time()).filter(|&wait| wait < 0.5 * self.longest_run()).unwrap_or(0.0)
    }

    /// The time before which the gas has plainly not forgotten its start.
    pub(crate) fn least_warm_up(&self) -> f64 {
        if let Some((end, grown)) = self.grown() {
            return end + grown.least_warm_up();
        }
        let after_change = self.changed_at.map_or(0.0, |time| time + PLAINLY * self.relaxation().wait(Departure::ANY));
        after_change.max(PLAINLY * self.relaxation().wait(self.departure()))
    }

    /// The time at which an open-ended run stops, whatever its errors.
    pub(crate) fn longest_run(&self) -> f64 {
        rounded_up((MOST_FLIGHTS / self.model.atoms() as f64).max(MOST_FLIGHTS_EACH) * self.flight_time())
    }

    /// Moves the end of the run.
    pub fn with_until(self, until: &str) -> Result<Self> {
        let time = self.units.parse(until, Quantity::Time).map_err(|why| Error::input(format!("until: {why}")))?;
        Self { until: Some(time), ..self }.checked()
    }

    /// When a run ends. Unless the scene says, that is once its averages should be good to about half a percent.
    pub fn until(&self) -> f64 {
        self.until.unwrap_or_else(|| self.filled().as_ref().unwrap_or(self).usual_end(self.warm_up()))
    }

    fn usual_end(&self, warm_up: Option<f64>) -> f64 {
        let (model, kt, flight) = (&self.model, self.thermal_energy(), self.flight_time());
        match (self.grown(), model.parts.growth) {
            (Some((end, grown)), _) => {
                let span = grown.usual_end(None) - grown.possible_wait();
                return rounded_up(warm_up.unwrap_or(0.0).max(end) + span.max(10.0 * flight));
            }
            // The last of the growth is slow, and takes the atoms less than 2% further.
            (_, Some(growth)) => {
                let last = 0.02 * growth.factor(model) * growth.rate / (growth.last_rate() * growth.pace(model));
                return rounded_up(warm_up.unwrap_or(0.0).max(growth.duration(model)) + last);
            }
            _ => {}
        }
        let mut span = 10.0 * flight;
        if !self.is_mechanics() && self.energy() > 0.0 {
            // In a thin gas most flights end at a wall. If nearly all do, the collision rate is not worth waiting for.
            span = span.max(1e5 * theory::mean_free_time(model, kt).min(4.0 * flight) / model.atoms() as f64);
            if self.measures(Measurement::Diffusion) {
                span = span.max(
                    Some(1.05 * self.diffusion_lag()).filter(|&lag| lag < self.longest_run()).unwrap_or(100.0 * flight),
                );
            }
            if self.measures(Measurement::Viscosity) || self.measures(Measurement::Conductivity) {
                let (lag, longest) = (self.relaxation().flux_lag(), 0.9 * self.longest_run());
                let is_possible = !model.container.has_walls() && transport::FEWEST_LAGS * lag < longest;
                span = span.max(if is_possible { (AMPLE_LAGS * lag).min(longest) } else { 0.0 });
            }
        }
        let settled = || {
            let (wait, relaxation) = (self.settling_time(), self.relaxation());
            let end = wait + span.max(wait).max(if relaxation.is_dense() { 8.0 * relaxation.structure } else { 0.0 });
            if wait < 0.5 * self.longest_run() { end.min(self.longest_run()) } else { span }
        };
        rounded_up(
            warm_up.map_or_else(settled, |from| self.actions.iter().map(|timed| timed.at).fold(from, f64::max) + span),
        )
    }

    /// The longest lag of the mean square displacement.
    pub(crate) fn diffusion_lag(&self) -> f64 {
        if let Some((_, grown)) = self.grown() {
            return grown.diffusion_lag();
        }
        let usual = || transport::diffusion_lag(&self.model, self.thermal_energy(), 6.0 * self.relaxation().speeds);
        self.measure
            .diffusion_time
            .or_else(|| Some(usual()).filter(|lag| lag.is_normal()))
            .unwrap_or(100.0 * self.flight_time())
    }
}
