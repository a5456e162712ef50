//! The temperature, pressure and collision rate of a gas, and of each of its species and chambers.

use serde::Serialize;

use super::{
    Interval,
    evidence::Evidence,
    interval::{chamber_pressure, has_same_chambers},
    require,
    samples::Sample,
    settling::Changes,
    stretch::Stretch,
};
use crate::{
    model::{Chamber, Features, Group, Reading},
    statistics::{Average, is_changing},
    theory::{Equilibrium, Estimate, Species, Theory, unaveraged},
};

/// With fewer hits than this, the scatter among the blocks may miss their noise.
const FEW_HITS: f64 = 100.0;
/// An error can be trusted once the run has outlasted the arrangement of the atoms so many times.
const ARRANGEMENTS: f64 = 4.0;

/// One species.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpeciesSummary {
    /// That of its gas.
    pub name: String,
    /// Its atoms at the end.
    pub count: usize,
    /// From its own kinetic energy.
    pub temperature: Option<Average>,
    /// Its part of the pressure. There is none for one of several species in a box with partitions.
    pub pressure: Option<Average>,
}

/// One of the rooms into which partitions cut the box at the end, since the last one was taken away.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChamberSummary {
    /// Its lowest corner and its highest.
    pub region: [Vec<f64>; 2],
    /// Its atoms at the end.
    pub count: usize,
    /// At the end.
    pub volume: f64,
    /// From the kinetic energy of its atoms.
    pub temperature: Option<Average>,
    /// On its walls and partitions.
    pub pressure: Option<Average>,
}

#[derive(Clone, Default)]
pub(crate) struct Averages {
    pub temperature: Option<Average>,
    pub pressure: Option<Average>,
    pub compressibility: Option<Average>,
    pub collision_rate: Option<Average>,
    pub rotational_temperature: Option<Average>,
    pub well_energy: Option<Average>,
    pub species: Vec<SpeciesSummary>,
    pub chambers: Vec<ChamberSummary>,
}

/// The means over the first and the last sixteenth of the time.
fn ends(blocks: &[[f64; 2]]) -> Option<[f64; 2]> {
    let (count, mean) = (blocks.len().div_ceil(16), |own: &[[f64; 2]]| Some(Average::of_weighted(own.to_vec())?.value));
    // Events that are rare may have missed both.
    Some([mean(&blocks[..count])?, mean(&blocks[blocks.len() - count..])?])
        .filter(|ends| ends != &[0.0; 2] && blocks.len() > 1)
}

impl Evidence<'_> {
    /// Whether an action or a wall has changed the gas while it was measured.
    fn is_stirred(&self) -> bool {
        self.stretch.is_driven() || self.past.changed.is_some_and(|time| time > self.stretch.first().time)
    }

    /// Whether the atoms rearrange too slowly for the errors of so short a run to be trusted.
    fn is_too_short(&self) -> bool {
        let relaxation = self.stretch.relaxation;
        relaxation.is_dense() && self.stretch.span() < ARRANGEMENTS * relaxation.structure
    }

    /// Why the error of a mean over the run would mislead, if it would.
    pub(super) fn has_errors(&self) -> Theory<()> {
        let changes = self.changes();
        require(
            !(changes.temperature || changes.compressibility),
            "the gas is changing, so this is a mean with no error",
        )?;
        require(!self.is_too_short(), "the run is too short for so dense a gas, so this has no error")
    }

    fn changes(&self) -> Changes {
        match (self.steady, self.is_stirred()) {
            (Ok(()), _) => Changes::default(),
            (_, true) => Changes { temperature: true, compressibility: true, collision_rate: true, well_energy: true },
            _ => self.stretch.changes(),
        }
    }

    /// `noise` is a share of it that the blocks may not show.
    fn temperature(
        &self,
        stretch: Stretch,
        kt: impl Fn(&Reading) -> f64,
        changes: bool,
        noise: f64,
    ) -> Option<Average> {
        let per_kt = 1.0 / self.scene.units.boltzmann();
        let degrees = |now: &Reading| kt(now) * per_kt;
        let average = Average::of_weighted(stretch.levels(degrees))
            .or_else(|| Average::of_blocks(vec![degrees(stretch.last())]))?;
        let mut known = stretch.all.iter().map(|own| degrees(&own.reading)).filter(|own| own.is_finite());
        let ends = known
            .next()
            .zip(known.next_back())
            .map(Into::into)
            .filter(|_| changes && average.error > 1e-6 * average.value);
        Some(Average { ends, ..average.no_better_than(noise * average.value) }.beside(self.expected_temperature()))
    }

    /// The share of the pressure by which fluctuations that outlast the run may have moved it.
    fn slow_pressure_noise(&self, gas: Equilibrium) -> f64 {
        let (model, span, kt) = (self.now, self.stretch.span(), self.last.thermal_energy());
        let (container, atoms) = (&model.container, model.atoms() as f64);
        if !container.has_walls() {
            let hits = gas.collision_rate * span;
            return f64::from(hits < FEW_HITS) * (1.0 - 1.0 / gas.compressibility).abs() * 1.2 / hits.sqrt();
        }
        // A heavy species may hardly have met the walls.
        let rare = |own: &Species| {
            let hits = own.count * container.wall_area() / container.volume()
                * span
                * (kt / (std::f64::consts::TAU * own.mass)).sqrt();
            f64::from(hits < FEW_HITS) * (own.count / atoms).powi(2) * (1.3 / hits).min(1.0)
        };
        // Until the atoms have collided, each axis keeps its share of their energy, and a short axis counts for more.
        let weights =
            Vec::from_iter(container.axes().map(|axis| f64::from(!container.periodic[axis]) / container.size[axis]));
        let uneven = weights
            .iter()
            .map(|own| (own / weights.iter().sum::<f64>() - 1.0 / weights.len() as f64).powi(2))
            .sum::<f64>();
        let frozen = 2.0 / atoms * uneven * unaveraged(1.3 * self.stretch.relaxation.speeds, span).powi(2);
        (Species::all(model).iter().filter(|own| own.count > 0.0).map(rare).sum::<f64>() + frozen).sqrt()
    }

    pub(super) fn averages(&self) -> Averages {
        if self.scene.is_mechanics() {
            return Averages::default();
        }
        let (stretch, changes, expected) = (self.stretch, self.changes(), self.equilibrium());
        let (tally, span, heat_noise) =
            (self.last.tally.since(&stretch.first().tally), stretch.span(), stretch.slow_thermal_noise());
        let is_too_short = self.is_too_short();
        let finish =
            |average: Average, of: fn(&Interval) -> f64, changes: bool, noise: f64, theory: Theory<Estimate>| {
                let size = theory.map_or(average.value, |own| own.value);
                let ends = changes.then(|| ends(&stretch.blocks(of))).flatten();
                let is_too_short = is_too_short || (changes && stretch.all.len() < 3);
                Average { ends, is_too_short, ..average.no_better_than(noise * size).beside(theory) }
            };
        // A run too short for a single hit on a wall has not measured a pressure of 0.
        let is_felt =
            !self.last.container.has_walls() || tally.surface_collisions() > 0 || self.last.kinetic_energy == 0.0;
        let slow = expected.map_or(0.0, |gas| self.slow_pressure_noise(gas));
        let pressure_like = |of: fn(&Interval) -> f64, changes, noise, theory: fn(Equilibrium) -> f64| {
            let average = stretch.pressure_like(of, self.kt().is_ok()).filter(|_| is_felt)?;
            Some(finish(
                average,
                of,
                changes,
                noise,
                expected.map(|gas| Estimate::within(theory(gas), gas.pressure_error)),
            ))
        };
        let pressure = pressure_like(
            |own| own.pressure,
            changes.temperature || changes.compressibility,
            slow.hypot(heat_noise),
            |gas| gas.pressure,
        );
        let rate = Average::of_weighted(stretch.blocks(|own| own.collision_rate)).map(|average| {
            let hits = expected.map_or(0.0, |gas| gas.collision_rate * span).max(tally.pair_collisions as f64).max(1.0);
            let counting = f64::from(hits < FEW_HITS && self.last.kinetic_energy > 0.0) * hits.sqrt() / span;
            let theory = self.with_bonds(|gas| [gas.collision_rate, gas.rate_error]);
            let changes = changes.temperature || changes.collision_rate;
            finish(average.no_better_than(counting), |own| own.collision_rate, changes, 0.5 * heat_noise, theory)
        });
        let temperature = self.temperature(stretch, Reading::thermal_energy, changes.temperature, heat_noise);
        let turning = (self.last.rotational_freedom > 0).then(|| {
            let noise =
                (2.0 / self.last.rotational_freedom as f64).sqrt() * unaveraged(stretch.relaxation.exchange, span);
            self.temperature(stretch, Reading::rotational_thermal_energy, changes.temperature, noise.max(heat_noise))
        });
        let binding = self.now.features().contains(Features::WELLS).then(|| {
            let blocks = stretch.levels(|now| now.well_energy / now.atoms as f64);
            let theory = self.with_bonds(|gas| [gas.well_energy, gas.well_error]);
            let ends = changes.well_energy.then(|| ends(&blocks)).flatten();
            // Few pairs may have come and gone, or few may have been bound just when a sample was taken.
            let (one, samples) = (self.now.deepest_well() / self.last.atoms as f64, stretch.all.len() as f64);
            let seen = expected.map_or(f64::INFINITY, |gas| gas.well_energy.abs() / one * samples);
            let counting = if seen < FEW_HITS { seen.max(1.0).sqrt() / samples } else { 0.0 };
            let noise = one * if (tally.captures as f64) < FEW_HITS { 1.0 } else { counting };
            Some(Average { ends, is_too_short, ..Average::of_weighted(blocks)?.no_better_than(noise).beside(theory) })
        });
        Averages {
            rotational_temperature: turning.flatten(),
            well_energy: binding.flatten(),
            compressibility: pressure_like(
                |own| own.compressibility,
                changes.compressibility,
                slow,
                |gas| gas.compressibility,
            ),
            collision_rate: rate,
            species: self.species(temperature, pressure),
            chambers: self.chambers(temperature, pressure),
            temperature,
            pressure,
        }
    }

    /// The temperature and the pressure of a part of the gas.
    fn of_part(
        &self,
        stretch: Stretch,
        kt: impl Fn(&Reading) -> f64,
        noise: f64,
        pressure: impl Fn(&Sample, &Sample) -> f64,
    ) -> [Option<Average>; 2] {
        let changes = |blocks: &[[f64; 2]]| self.steady.is_err() && (self.is_stirred() || is_changing(blocks, 6.0));
        let pressures = stretch.means(pressure);
        let ends = changes(&pressures).then(|| ends(&pressures)).flatten();
        let temperature =
            self.temperature(stretch, &kt, changes(&stretch.levels(&kt)), noise.hypot(stretch.slow_thermal_noise()));
        [temperature, Average::of_weighted(pressures).map(|own| Average { ends, ..own })]
    }

    fn species(&self, temperature: Option<Average>, pressure: Option<Average>) -> Vec<SpeciesSummary> {
        let (all, stretch) = (&self.last.species, self.stretch.tail(|now| !now.species.is_empty()));
        let summary = |(species, own): (usize, &Group)| {
            let partial = |from: &Sample, to: &Sample| {
                let (from, to, whole) = (&from.reading, &to.reading, Interval::between(&from.reading, &to.reading));
                let pushes = to.tally.since(&from.tally).species_push;
                if to.container.has_walls() {
                    return whole.pressure * pushes[species] / pushes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                }
                let share = (from.species[species].energy + to.species[species].energy)
                    / (from.kinetic_energy + to.kinetic_energy);
                let virial = pushes[species] / (to.container.dimensions as f64 * (to.time - from.time));
                (share * to.atoms as f64 * whole.thermal_energy + virial) / whole.volume
            };
            let [temperature, pressure] = if all.len() == 1 {
                [temperature, pressure]
            } else {
                let noise =
                    stretch.relative_temperature(species).filter(|_| self.steady.is_ok()).map_or(0.0, |own| own.error);
                self.of_part(stretch, |now| now.species[species].thermal_energy(), noise, partial)
            };
            // With partitions, a gas presses on its own chamber, and its share of the outer walls' force would mean nothing.
            let pressure = pressure.filter(|_| all.len() == 1 || self.last.chambers.is_empty());
            SpeciesSummary { name: self.scene.species_name(species).into(), count: own.atoms, temperature, pressure }
        };
        all.iter().enumerate().map(summary).collect()
    }

    fn chambers(&self, temperature: Option<Average>, pressure: Option<Average>) -> Vec<ChamberSummary> {
        let (last, stretch) = (self.last, self.stretch.tail(|now| has_same_chambers(now, self.last)));
        let summary = |room: crate::model::Container, count, [temperature, pressure]: [Option<Average>; 2]| {
            let region = [room.origin, room.origin + room.size].map(|corner| corner.to_array()[room.axes()].to_vec());
            ChamberSummary { region, count, volume: room.volume(), temperature, pressure }
        };
        let of_chamber = |(k, own): (usize, &Chamber)| {
            let pressure =
                |from: &Sample, to: &Sample| chamber_pressure(&from.reading, &to.reading, &to.reading.chambers[k]);
            summary(
                own.room,
                own.gas.atoms,
                self.of_part(stretch, |now| now.chambers[k].gas.thermal_energy(), 0.0, pressure),
            )
        };
        match last.chambers.is_empty() {
            true => vec![summary(last.container, last.atoms, [temperature, pressure])],
            false => last.chambers.iter().enumerate().map(of_chamber).collect(),
        }
    }
}
