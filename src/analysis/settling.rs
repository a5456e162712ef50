//! Whether a gas has settled, and from when on.

use super::{order, require, stretch::Stretch};
use crate::{
    Scene,
    model::{Action, Model, Reading},
    statistics::{Average, FEWEST_BLOCKS, is_changing},
    theory::{self, Departure, Relaxation, Theory},
};

/// By how many standard errors a quantity must be off to count as changing: when a warm-up is being sought,
/// where a false alarm costs only time, and when one is judged.
const SEEKING: f64 = 4.5;
const JUDGING: f64 = 6.0;
/// Each warm-up that is tried is this many times as long as the one before.
const LONGER: f64 = 1.5;
/// A start is lost in a run that lasts so many times as long as it takes to fade.
const DILUTED: f64 = 250.0;

/// What is known of the gas before its samples are looked at.
#[derive(Clone, Copy, Default)]
pub(super) struct Past {
    /// When an action last changed it, if one has.
    pub changed: Option<f64>,
    /// The time before which it cannot have forgotten that, or its start.
    pub ready: f64,
    /// Q₆ at the end, of a gas that is dense enough to be a crystal.
    pub order: Option<f64>,
}

/// The time that a gas needs to settle after an action.
pub(super) fn wait_after(action: &Action, relaxation: &Relaxation) -> f64 {
    relaxation.wait(match action {
        Action::Reverse | Action::Remove { .. } | Action::Nudge { .. } => Departure::default(),
        Action::Temperature { .. } | Action::Heat { .. } | Action::Thermostat(_) => {
            Departure { walls: Departure::ANY.walls, ..Departure::default() }
        }
        _ => Departure::ANY,
    })
}

impl Past {
    /// Of a scene that has run up to `time`.
    pub fn of(scene: &Scene, time: f64, relaxation: &Relaxation, order: Option<f64>) -> Self {
        let (share, start) =
            if scene.warm_up().is_some() { (0.4, scene.least_warm_up()) } else { (1.0, scene.settling_time()) };
        let actions = scene.actions().iter().filter_map(|timed| Some((timed.last_time(time)?, &timed.action)));
        let ready =
            actions.clone().map(|(at, action)| at + share * wait_after(action, relaxation)).fold(start, f64::max);
        Self { changed: actions.map(|action| action.0).chain(scene.changed_by(time)).reduce(f64::max), ready, order }
    }
}

/// Which of the main quantities are changing.
#[derive(Clone, Copy, Default)]
pub(super) struct Changes {
    pub temperature: bool,
    pub compressibility: bool,
    pub collision_rate: bool,
    pub well_energy: bool,
}

impl Stretch<'_> {
    fn changes_by(&self, errors: f64) -> Changes {
        let (first, last, temperatures) = (self.first(), self.last(), self.levels(Reading::thermal_energy));
        let (tally, enough) = (last.tally.since(&first.tally), 10 * temperatures.len() as u64);
        let pushes = if last.container.has_walls() { tally.surface_collisions() } else { tally.pair_collisions };
        // A bath, rotation and wells let the temperature wander, by no more than a known amount.
        let wanders_off = |mean: Average| {
            let is_off = |now: &Reading| (now.thermal_energy() / mean.value).ln().abs() > errors * self.thermal_noise();
            is_off(first) || is_off(last)
        };
        Changes {
            well_energy: tally.captures >= enough && is_changing(&self.levels(|now| now.well_energy), errors),
            temperature: match self.thermal_noise() > 0.0 {
                true => Average::of_weighted(temperatures).is_some_and(wanders_off),
                false => is_changing(&temperatures, errors),
            },
            compressibility: pushes >= enough && is_changing(&self.blocks(|own| own.compressibility), errors),
            collision_rate: tally.pair_collisions >= enough
                && is_changing(&self.blocks(|own| own.collision_rate / own.thermal_energy.sqrt()), errors),
        }
    }

    pub fn changes(&self) -> Changes {
        self.changes_by(JUDGING)
    }

    /// Requires that each species is as warm as the whole gas, and that as warm as the walls, if they are alike.
    fn one_temperature(&self, errors: f64) -> Theory<()> {
        let (baths, fades) = (self.model().parts.baths(), 1e-3);
        let is_near = |own: Average| (own.value - 1.0).abs() <= errors * own.error + fades;
        let Some(bath) = baths.clone().next().or(Some(0.0)).filter(|&first| baths.clone().all(|own| own == first))
        else {
            return Ok(());
        };
        let mut species = (0..self.last().species.len()).filter_map(|species| self.relative_temperature(species));
        require(species.all(is_near), "the species are not yet at one temperature")?;
        let noise = (2.0 / self.last().rotational_freedom as f64).sqrt()
            * theory::unaveraged(self.relaxation.exchange, self.span());
        let rotation = Average::of_weighted(self.levels(|now| now.rotational_thermal_energy() / now.thermal_energy()));
        require(
            rotation.is_none_or(|own| is_near(own.no_better_than(1.3 * noise))),
            "flight and rotation are not yet at one temperature",
        )?;
        let relative = Average::of_weighted(self.levels(|now| now.thermal_energy() / bath));
        require(
            relative.is_none_or(|own| is_near(own.no_better_than(self.slow_thermal_noise()))),
            "the gas is not yet at the temperature of its walls, or its thermostat",
        )
    }

    fn has_melted(&self, past: Past) -> Theory<()> {
        let model = self.model();
        let is_fluid = model.packing() <= theory::densest_fluid(model.container.dimensions);
        require(
            !is_fluid || past.order.is_none_or(|own| own < order::FLUID),
            "the atoms still form a crystal, which has yet to melt",
        )
    }

    /// Requires that the gas is steady throughout, by what is known of it and by what is seen.
    fn steady(&self, past: Past, errors: f64) -> Theory<()> {
        let from = self.first().time;
        require(past.changed.is_none_or(|time| time <= from), "the gas is changed while it is measured")?;
        require(!self.is_driven(), "a wall moves while the gas is measured")?;
        self.has_melted(past).and_then(|()| self.one_temperature(errors))?;
        let is_ready = from >= past.ready || self.span() > DILUTED * (past.ready - past.changed.unwrap_or(0.0));
        require(is_ready, "the gas has had too little time to forget its start, or its last change")?;
        let Changes { temperature, compressibility, collision_rate, well_energy } = self.changes_by(errors);
        require(
            !(temperature || compressibility || collision_rate || well_energy),
            "the gas is still changing, or wanders too slowly for so short a run",
        )
    }

    /// Whether a wall has been moved, and not just swung about or left free.
    pub fn is_driven(&self) -> bool {
        let is_steady = |wall: &crate::model::Wall| matches!(wall.drive, crate::model::Drive::Steady { .. });
        self.model().parts.walls.iter().all(is_steady) && self.first().container != self.last().container
    }

    /// The same stretch, and whether it is steady.
    pub fn judged(self, past: Past) -> (Self, Theory<()>) {
        (self, self.steady(past, JUDGING))
    }

    /// The part of it in which the gas is steady; or all of it, and why there is no such part.
    pub fn settled(self, past: Past) -> (Self, Theory<()>) {
        let (start, end) = (self.first().time, self.last().time);
        let from = |time: f64| Self {
            all: &self.all[self.all.partition_point(|own| own.reading.time < time).min(self.all.len() - 1)..],
            ..self
        };
        let leaves = |rest: &Self, share: f64| rest.span() >= share * (end - start) && rest.all.len() > FEWEST_BLOCKS;
        let later = |rest: &Self| from(start + (LONGER * (rest.first().time - start)).max((end - start) / 16.0));
        let mut rest = from(past.ready);
        let mut verdict = if leaves(&rest, 0.25) {
            rest.steady(past, SEEKING)
        } else {
            self.has_melted(past).and(Err("the run ends before the gas can have forgotten its start"))
        };
        while verdict.is_err() && leaves(&later(&rest), 0.5) {
            rest = later(&rest);
            // What is left of a change that was seen is too faint to be seen, and is discarded too.
            verdict = rest
                .steady(past, SEEKING)
                .map(|()| rest = Some(later(&rest)).filter(|own| leaves(own, 0.25)).unwrap_or(rest));
        }
        (if verdict.is_ok() { rest } else { self }, verdict)
    }
}

/// Requires that a gas too dense to be a fluid is seen to be the crystal that theory knows, first and last.
pub(super) fn known_phase(model: &Model, orders: [Option<f64>; 2]) -> Theory<()> {
    let is_fluid = model.packing() <= theory::densest_fluid(model.container.dimensions);
    require(
        is_fluid || orders.iter().flatten().all(|&own| own > order::FCC),
        "the atoms are too dense to be a fluid, and do not form one crystal",
    )
}
