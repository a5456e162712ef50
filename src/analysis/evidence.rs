//! All that an observer has gathered, as each average, law and measurement is given it.

use super::{
    record::Record,
    require,
    samples::Sample,
    series::Series,
    settling::{Past, known_phase},
    stretch::Stretch,
};
use crate::{
    Engine, Scene,
    model::{Action, Atom, Features, Model, Reading},
    statistics::Average,
    theory::{self, Equilibrium, Estimate, Theory},
};

pub(super) struct Evidence<'a> {
    pub scene: &'a Scene,
    pub engine: Engine,
    pub kick_interval: f64,
    /// At time 0, like `first`.
    pub model: &'a Model,
    pub first: &'a Reading,
    /// At the end, like `last`. There are atoms and balls only if they could be had.
    pub now: &'a Model,
    pub last: &'a Reading,
    pub atoms: Option<&'a [Atom]>,
    pub balls: Vec<Atom>,
    pub has_grown_to_jam: bool,
    pub record: &'a Record,
    /// At time 0, at each sample and after each action, in order of time.
    pub readings: Vec<&'a Reading>,
    /// At the edges of the blocks of time that laws average over.
    pub edges: Vec<&'a Reading>,
    /// All that were taken, those of a warm-up that was found included.
    pub samples: &'a [&'a Sample],
    /// The samples that the averages cover, and whether the gas is steady in them.
    pub stretch: Stretch<'a>,
    pub steady: Theory<()>,
    pub past: Past,
}

impl Evidence<'_> {
    /// The kT at which the gas is in equilibrium, if it is.
    pub fn kt(&self) -> Theory {
        self.goal().and_then(|kt| self.steady.map(|()| kt))
    }

    /// The kT of the equilibrium that it is on its way to.
    pub fn goal(&self) -> Theory {
        let is_changed = self.past.changed.is_some_and(|time| time > self.stretch.first().time);
        require(!is_changed, "the gas is changed while it is measured")?;
        let found = || Average::of_weighted(self.stretch.levels(Reading::thermal_energy)).map(|own| own.value);
        self.stretch
            .baseline
            .kt()
            .map(|kt| self.stretch.baseline.finds_its_temperature().then(found).flatten().unwrap_or(kt))
    }

    /// The temperature that theory expects of it.
    pub fn expected_temperature(&self) -> Theory<Estimate> {
        require(!self.stretch.baseline.finds_its_temperature(), "")?;
        self.kt().map(|kt| self.exact(kt / self.scene.units.boltzmann()))
    }

    /// What the equation of state then says.
    pub fn equilibrium(&self) -> Theory<Equilibrium> {
        let mut gas = theory::equilibrium(self.now, self.goal()?)?;
        known_phase(self.now, [self.stretch.baseline.order, self.past.order]).and(self.steady)?;
        // Species that are not quite at one temperature collide a little more or less often.
        for (species, own) in self.last.species.iter().enumerate() {
            let off = self.stretch.relative_temperature(species).map_or(0.0, |own| (own.value - 1.0).abs());
            gas.rate_error += 0.5 * off * own.atoms as f64 / self.last.atoms as f64;
        }
        Ok(gas)
    }

    /// A value of that which bound pairs add to, however rare they are. `of` gives it and its relative error.
    pub fn with_bonds(&self, of: impl Fn(Equilibrium) -> [f64; 2]) -> Theory<Estimate> {
        let ([value, error], bonds) = (of(self.equilibrium()?), self.stretch.relaxation.bonds);
        let waited = self.stretch.first().time - self.past.changed.unwrap_or(0.0);
        // The part of the run in which they were still forming.
        let early = if bonds > 0.0 { bonds * (-waited / bonds).exp() / self.stretch.span() } else { 0.0 };
        require(early < 0.1, "the run is too short for the atoms to have formed their bonds")?;
        Ok(Estimate::within(value, error + early))
    }

    /// A value that only the engine's rounding keeps from being exact.
    pub fn exact(&self, value: f64) -> Estimate {
        Estimate::within(value, if self.engine == Engine::Gpu { 1e-5 } else { 1e-9 })
    }

    pub fn start(&self) -> Theory<&[Atom]> {
        self.record.snapshots.first().map(|first| &first.1[..]).ok_or("the atoms of the start were not kept")
    }

    pub fn atoms(&self) -> Theory<&[Atom]> {
        self.atoms.ok_or("the atoms could not be had at the end")
    }

    /// The values of a series that were taken once the averages had begun.
    pub fn counted<'a, T>(&self, series: &'a Series<T>) -> &'a [T] {
        let discarded = self.stretch.first().time - self.stretch.baseline.first.time;
        series.items.get((discarded / series.step * (1.0 - 1e-9)).ceil() as usize..).unwrap_or_default()
    }

    /// By how much the gas was seen to settle later than `delay` after the baseline.
    pub fn settled_after(&self, delay: f64) -> f64 {
        // The samples are a step apart, so they may begin that much later without having seen a change.
        let slack = self.stretch.span() / (self.stretch.all.len() - 1) as f64;
        self.stretch.first().time - self.stretch.baseline.first.time - 1.5 * slack - delay
    }

    /// When the laws' averages begin.
    pub fn warm_up(&self) -> f64 {
        self.edges.first().map_or(0.0, |first| first.time)
    }

    /// The rate of change of a total, in each block of time, and the block's length.
    pub fn rates(&self, total: impl Fn(&Reading) -> f64) -> Vec<[f64; 2]> {
        let block =
            |from: &Reading, to: &Reading| [(total(to) - total(from)) / (to.time - from.time), to.time - from.time];
        self.edges.windows(2).map(|pair| block(pair[0], pair[1])).collect()
    }

    /// The mean of a quantity in each block of time.
    pub fn means(&self, quantity: impl Fn(&Reading) -> f64) -> Vec<[f64; 2]> {
        self.edges
            .windows(2)
            .map(|pair| [self.mean(pair[0].time, pair[1].time, &quantity), pair[1].time - pair[0].time])
            .collect()
    }

    pub fn mean(&self, from: f64, to: f64, quantity: impl Fn(&Reading) -> f64) -> f64 {
        let spans = self.readings.windows(2).filter(|pair| pair[0].time >= from && pair[1].time <= to);
        let weighted = spans.map(|pair| [0.5 * (quantity(pair[0]) + quantity(pair[1])), pair[1].time - pair[0].time]);
        let [sum, time] = weighted.fold([0.0; 2], |sums, [value, time]| [sums[0] + value * time, sums[1] + time]);
        sum / time
    }

    /// Requires that every action so far is one that the law allows for.
    pub fn only_actions(&self, allowed: fn(&Action) -> bool) -> Theory<()> {
        require(
            self.scene.actions().iter().all(|timed| timed.at > self.last.time || allowed(&timed.action)),
            "an action disturbs it",
        )
    }

    pub fn no_actions(&self) -> Theory<()> {
        self.only_actions(|_| false)
    }

    /// Requires that the scene has no features but these, and rotation.
    pub fn only(&self, allowed: Features) -> Theory<()> {
        let (features, reasons) = (
            self.model.features() - allowed - Features::ROTATION,
            [
                (Features::GRAVITY, "there is gravity"),
                (Features::MOVING_WALL, "a wall moves"),
                (Features::THERMAL_WALL, "a wall is thermal"),
                (Features::THERMOSTAT, "a thermostat acts"),
                (Features::WELLS, "the atoms attract each other"),
                (Features::GROWTH, "the atoms grow"),
                (
                    Features::PARTITION | Features::PADDLE | Features::OBSTACLES | Features::TETHER,
                    "a partition, an obstacle or a tether is in the way",
                ),
                (Features::all(), "energy is lost in hits, or to drag or friction"),
            ],
        );
        reasons.into_iter().try_for_each(|(own, reason)| require(!features.intersects(own), reason))
    }

    pub fn rotation_starts_settled(&self) -> Theory<()> {
        require(!self.scene.gives_rotational_temperature(), "flight and rotation do not start at one temperature")
    }

    pub fn hard_spheres(&self) -> Theory<()> {
        require(
            !self.model.features().intersects(Features::OF_ATOMS),
            "it is for hard spheres that neither attract nor rotate",
        )
    }

    /// Requires that the gas was given no velocity as a whole, which would count as heat.
    pub fn no_drift(&self) -> Theory<()> {
        require(!self.scene.drifts(), "the gas starts with a drift")
    }

    /// Requires that the gas starts in equilibrium, or as good as that.
    pub fn starts_settled(&self) -> Theory<()> {
        self.no_drift()?;
        require(self.scene.regions().all(|region| region.is_none()), "the gas does not fill the box")?;
        let is_alike = |own: &crate::model::Group| {
            own.atoms < 10
                || (own.thermal_energy() / self.first.thermal_energy() - 1.0).abs()
                    < 0.05 + 4.0 * (2.0 / own.freedom).sqrt()
        };
        self.rotation_starts_settled()?;
        require(self.first.species.iter().all(is_alike), "the species do not start at one temperature")
    }
}
