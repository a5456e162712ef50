//! A stretch of samples, and the averages over it.

use super::{
    Interval,
    samples::{Baseline, Sample, blocks_of},
};
use crate::{
    model::{Model, Reading},
    statistics::Average,
    theory::{Relaxation, unaveraged},
};

#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    /// There is at least one.
    pub all: &'a [&'a Sample],
    pub baseline: &'a Baseline,
    pub relaxation: Relaxation,
}

impl<'a> Stretch<'a> {
    pub fn model(&self) -> &'a Model {
        &self.baseline.model
    }

    pub fn first(&self) -> &'a Reading {
        &self.all[0].reading
    }

    pub fn last(&self) -> &'a Reading {
        &self.all[self.all.len() - 1].reading
    }

    pub fn span(&self) -> f64 {
        self.last().time - self.first().time
    }

    /// The samples at its end that all pass a test, which the last one must.
    pub fn tail(&self, test: impl Fn(&Reading) -> bool) -> Self {
        let first = self.all.iter().rposition(|sample| !test(&sample.reading)).map_or(0, |last| last + 1);
        Self { all: &self.all[first.min(self.all.len() - 1)..], ..*self }
    }

    /// The mean in each block of time of a quantity between two samples, with the block's length.
    /// Times at which there is no such quantity, as when there are no atoms, are left out.
    pub fn means(&self, quantity: impl Fn(&Sample, &Sample) -> f64) -> Vec<[f64; 2]> {
        let mean = |block: std::ops::Range<usize>| {
            let pairs = self.all[block.start..=block.end].windows(2);
            let known = pairs
                .map(|pair| [quantity(pair[0], pair[1]), pair[1].reading.time - pair[0].reading.time])
                .filter(|own| own[0].is_finite());
            let [sum, length] = known.fold([0.0; 2], |sums, [value, time]| [sums[0] + value * time, sums[1] + time]);
            (length > 0.0).then_some([sum / length, length])
        };
        blocks_of(self.all.len() - 1).filter_map(mean).collect()
    }

    pub fn blocks(&self, quantity: impl Fn(&Interval) -> f64) -> Vec<[f64; 2]> {
        self.means(|from, to| quantity(&Interval::between(&from.reading, &to.reading)))
    }

    /// The same for something that each reading gives.
    pub fn levels(&self, quantity: impl Fn(&Reading) -> f64) -> Vec<[f64; 2]> {
        self.means(|from, to| 0.5 * (quantity(&from.reading) + quantity(&to.reading)))
    }

    /// The standard deviation of the temperature at one moment, as a fraction of it.
    pub fn thermal_noise(&self) -> f64 {
        let (model, rotation) = (self.model(), self.model().rotational_freedom() as f64);
        let (flight, is_open) =
            (model.freedom() as f64, model.parts.has_bath() || self.baseline.finds_its_temperature());
        (2.0 / flight * if is_open { 1.0 } else { rotation / (flight + rotation) }).sqrt().max(0.0)
    }

    /// What is left of that in the mean temperature, where the run is too short for its blocks to show it.
    pub fn slow_thermal_noise(&self) -> f64 {
        self.thermal_noise() * unaveraged(self.relaxation.heating, self.span())
    }

    /// A species' temperature over that of the whole gas, with an error that allows for a slow exchange.
    pub fn relative_temperature(&self, species: usize) -> Option<Average> {
        let ratio = |now: &Reading| {
            now.species.get(species).map_or(f64::NAN, |own| own.thermal_energy() / now.thermal_energy())
        };
        let (own, all) = (self.last().species.get(species)?.freedom, self.model().freedom() as f64);
        let noise = (2.0 / own - 2.0 / all).max(0.0).sqrt() * unaveraged(self.relaxation.exchange, self.span());
        Some(Average::of_weighted(self.levels(ratio))?.no_better_than(noise))
    }

    /// The average of the pressure, or of Z.
    ///
    /// A wall hit that comes early in one block is missing from the next, which widens the blocks' scatter and yet
    /// cancels in their mean. So in equilibrium the error is that of blocks which also count the momentum on its way
    /// to the walls, plus the noise of that momentum at the two ends of the run.
    pub fn pressure_like(&self, quantity: impl Fn(&Interval) -> f64, is_in_equilibrium: bool) -> Option<Average> {
        let plain = Average::of_weighted(self.blocks(&quantity))?;
        let (model, span) = (self.model(), self.span());
        let (area, slowest) = (model.container.wall_area(), model.range(|kind| kind.mass).map_or(0.0, |range| range.1));
        if !is_in_equilibrium
            || area == 0.0
            || span * (3.0 * self.last().thermal_energy() / slowest).sqrt() < model.container.size.max_element()
        {
            return Some(plain);
        }
        let pressure = Average::of_weighted(self.blocks(|interval| interval.pressure))?.value;
        let smooth = self.means(|from, to| {
            let (from, to) = (&from.reading, &to.reading);
            let interval = Interval::between(from, to);
            let extra = (to.outflow - from.outflow) / (area * (to.time - from.time));
            let compressibility =
                (interval.pressure + extra) * interval.volume / (to.atoms as f64 * interval.thermal_energy);
            quantity(&Interval { pressure: interval.pressure + extra, compressibility, ..interval })
        });
        let mean_square =
            self.all.iter().map(|sample| sample.reading.outflow.powi(2)).sum::<f64>() / self.all.len() as f64;
        let at_ends = (2.0 * mean_square).sqrt() / (area * span) * plain.value / pressure;
        let smooth = Average::of_weighted(smooth)?;
        let error = smooth.error.hypot(at_ends);
        Some(if error < plain.error { Average { error, blocks: smooth.blocks, ..plain } } else { plain })
    }
}
