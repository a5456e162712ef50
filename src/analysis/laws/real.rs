//! Laws of real gases: those whose atoms attract, or whose molecules rotate.

use super::{Evidence, Figure, Figures, require};
use crate::{
    analysis::{clusters, record::WHILE_BOILING, samples::blocks_of},
    grid::{Grid, Nearby},
    model::{Action, Atom, Drive, Features, Model, Reading},
    statistics::Average,
    theory::{
        Estimate, Theory, unaveraged,
        wells::{Coexistence, thermal_energy_for},
    },
    units::Quantity::*,
};

/// A cluster of so many atoms is a drop.
const DROP: u32 = 20;
/// Atoms are neighbours within so many times the distance at which they touch.
const NEAR: f64 = 1.5;

impl Evidence<'_> {
    /// The mean of something over the readings between two times.
    fn average_between(&self, from: f64, to: f64, of: impl Fn(&Reading) -> f64) -> Option<Average> {
        let values =
            Vec::from_iter(self.readings.iter().filter(|now| (from..=to).contains(&now.time)).map(|now| of(now)));
        let mean = |block: std::ops::Range<usize>| values[block.clone()].iter().sum::<f64>() / block.len() as f64;
        Average::of_blocks(blocks_of(values.len()).map(mean).collect())
    }

    fn attracts(&self) -> Theory<()> {
        require(self.model.features().contains(Features::WELLS), "the atoms do not attract each other")
    }

    /// A cold vapour gathers into drops, until what is left of it is saturated. Small drops leave more.
    pub(super) fn condensation(&self) -> Figures {
        self.attracts()?;
        let (sizes, atoms) = (clusters::sizes_among(self.now, self.atoms()?), self.last.atoms as f64);
        let drops = &sizes[..sizes.partition_point(|&size| size >= DROP)];
        let bath = self.now.parts.baths().reduce(f64::min).ok_or("nothing holds the temperature");
        let vapour = bath
            .and_then(|kt| Coexistence::of(self.now)?.vapour_density(kt))
            .map(|own| own * self.last.gas_volume() / atoms);
        let limit = (self.only(Features::CALM).and(vapour)).and_then(|vapour| {
            require(
                vapour < 0.5 && self.now.packing() < 0.15,
                "the gas is too thin to condense, or too dense to leave a vapour",
            )?;
            Ok(Estimate { value: 1.0 - vapour, error: 0.3 * vapour + (vapour / atoms).sqrt() })
        });
        Ok(vec![
            Figure::new(
                "share",
                "share of the atoms in drops",
                Number,
                f64::from(drops.iter().sum::<u32>()) / atoms,
                limit,
            )
            .at_most(),
            Figure::new("drops", "drops", Number, drops.len() as f64, Err("")),
            Figure::new(
                "largest",
                "atoms in the largest",
                Number,
                drops.first().map_or(0.0, |&size| size.into()),
                Err(""),
            ),
        ])
    }

    /// A liquid that is heated under a piston stays at its boiling point, and the heat goes into its vapour.
    pub(super) fn boiling(&self) -> Figures {
        self.attracts()?;
        let piston = |side: usize| {
            if let Drive::Piston { load, .. } = self.model.parts.walls[side].drive {
                Some((side / 2, load))
            } else {
                None
            }
        };
        let (axis, load) = self.model.container.sides().find_map(piston).ok_or("no wall is a piston")?;
        let [from, to] = WHILE_BOILING.map(|share| share * self.scene.until());
        let state = |time: f64| {
            let (atoms, now) = (self.record.atoms_at(time)?, self.readings.iter().find(|now| now.time == time)?);
            let model = Model { container: now.container, ..self.model.clone() };
            Some((f64::from(*clusters::sizes_among(&model, atoms).first()?), now.tally.ledger.heat))
        };
        let ((first, before), (last, after)) =
            state(from).zip(state(to)).ok_or("the liquid has not been heated for long enough")?;
        let (atoms, boiled, per_kt) = (self.first.atoms as f64, first - last, 1.0 / self.scene.units.boltzmann());
        require(
            first < 0.9 * atoms && last > 0.15 * atoms && boiled > 0.1 * atoms,
            "the liquid does not boil through the middle of the run",
        )?;

        let flat = require(
            self.model.container.periodic_axes().count() == 2,
            "the liquid's surface is flat only between periodic sides",
        );
        let holds = self
            .only_actions(|action| matches!(action, Action::HeatLiquid { .. }))
            .and(self.only(Features::WELLS | Features::MOVING_WALL))
            .and(flat);
        let expected = holds.and(Coexistence::of(self.model)).and_then(|phases| {
            let kt = phases.boiling_point(load)?;
            // To boil this fast, the liquid must press harder than its vapour by about this share.
            let flux = phases.vapour_density(kt)? * (kt / (std::f64::consts::TAU * self.model.kinds[0].mass)).sqrt();
            let haste = boiled / (to - from) / (2.0 * flux * self.model.container.cross_section(axis));
            require(haste < 0.5, "it is heated too fast to stay at its boiling point")?;
            let off = 0.005 + 0.5 * haste * phases.steepness(kt);
            Ok((Estimate::within(kt * per_kt, off), Estimate::within(phases.latent_heat(kt)?, 0.06 + 2.0 * off)))
        });
        let temperature = self.average_between(from, to, |now| now.thermal_energy() * per_kt);
        let latent = (after - before) / boiled;
        Ok(vec![
            Figure::of_average("temperature", "boiling point", Temperature, temperature, expected.map(|own| own.0)),
            Figure::new("latent_heat", "latent heat of an atom", Energy, latent, expected.map(|own| own.1))
                .with_error(latent * atoms.sqrt() / boiled),
        ])
    }

    /// A gas that expands freely pulls its atoms apart, at the cost of their kinetic energy.
    pub(super) fn joule(&self) -> Figures {
        let (opened, end, per_kt) = (self.opened_at(), self.last.time, 1.0 / self.scene.units.boltzmann());
        require(opened > 0.0 && end > opened, "no partition has been opened")?;
        let from = end - 0.4 * (end - opened);
        let degrees = |now: &Reading| now.shared_thermal_energy() * per_kt;
        let noise = self.stretch.thermal_noise() * unaveraged(self.stretch.relaxation.heating, end - from);
        let after = self.average_between(from, end, degrees).map(|own| own.no_better_than(0.3 * noise * own.value));
        let theory = (self.only_actions(|action| matches!(action, Action::Open { .. })).and(self.no_drift()))
            .and(self.only(Features::WELLS | Features::PARTITION))
            .and(require(!self.now.features().contains(Features::PARTITION), "a partition is still there"))
            .and(self.evened_out(from - opened))
            .and_then(|_| thermal_energy_for(self.now, self.first.energy()));
        Ok(vec![
            Figure::of_average(
                "before",
                "temperature before",
                Temperature,
                self.average_between(0.5 * opened, opened, degrees),
                Err(""),
            ),
            Figure::of_average("after", "temperature after", Temperature, after, theory.map(|own| own.times(per_kt))),
        ])
    }

    /// Liquids that attract their own kind more than each other part.
    pub(super) fn demixing(&self) -> Figures {
        require(self.first.species.iter().filter(|own| own.atoms > 0).count() > 1, "it takes a mixture")?;
        let atoms = self.first.atoms as f64;
        let chance = 1.0
            - self.first.species.iter().map(|own| own.atoms as f64 * (own.atoms as f64 - 1.0)).sum::<f64>()
                / (atoms * (atoms - 1.0));
        let is_random = self.model.range(|kind| kind.radius).is_some_and(|(least, most)| least == most)
            && self.scene.regions().all(|region| region.is_none())
            && !self.scene.has_given_atoms();
        let random = require(is_random, "the gases differ in size, or do not start mixed at random")
            .map(|()| Estimate::exact(chance));
        let unlike = |key, name, model: &Model, atoms: &[Atom], theory| {
            let (grid, mut nearby, mut counts) = (Grid::reaching(model, atoms, NEAR), Nearby::default(), [0.0; 2]);
            for (i, me) in atoms.iter().enumerate() {
                grid.search(i, &mut nearby, |j, other, shift| {
                    let [a, b] = [me, &atoms[j]].map(|atom| model.kind(atom));
                    let is_near =
                        i < j && (other.position + shift).distance(me.position) < NEAR * (a.radius + b.radius);
                    counts[usize::from(a.species != b.species)] += f64::from(is_near);
                });
            }
            let (pairs, share): (f64, f64) = (counts[0] + counts[1], counts[1] / (counts[0] + counts[1]));
            Figure::new(key, name, Number, share, theory)
                .with_error(((share * (1.0 - share) + 1.0 / pairs) / pairs).sqrt())
        };
        Ok(vec![
            unlike("first", "share of unlike neighbours at the start", self.model, self.start()?, random),
            unlike("last", "share of unlike neighbours at the end", self.now, self.atoms()?, Err("")),
        ])
    }

    /// Each degree of freedom takes half a k of heat for each degree that a gas warms.
    pub(super) fn specific_heats(&self) -> Figures {
        let is_sealed = self.now.parts.partitions().all(|own| own.1.half.min_element() == 0.0);
        let holds = self
            .only_actions(|action| matches!(action, Action::HeatGas { .. }))
            .and(self.only(Features::PARTITION))
            .and(self.no_drift());
        let figure = |((name, kind), region): ((&str, usize), Option<crate::model::Container>)| {
            let (own, species) = (&self.model.kinds[kind], self.model.kinds[kind].species);
            let heat = |time: f64| {
                let of = |timed: &crate::model::Timed| match timed.action {
                    Action::HeatGas { kind: meant, energy } if meant == kind => {
                        energy * timed.times(time).count() as f64
                    }
                    _ => 0.0,
                };
                self.scene.actions().iter().map(of).sum::<f64>()
            };
            let first = *self.first.species.get(species)?;
            let warming = |now: &Reading| {
                own.count as f64 * (now.species[species].thermal_energy() - first.thermal_energy()) / heat(now.time)
            };
            let per_heat = self
                .average_between(0.6 * self.last.time, self.last.time, warming)
                .filter(|own| own.value.is_finite())?;
            let has_room = |chamber: &crate::model::Chamber| {
                chamber.gas.atoms == own.count
                    && region.is_some_and(|region| region.within(&chamber.room).volume() > 0.999 * region.volume())
            };
            let is_alone = own.count == self.first.atoms || (is_sealed && self.first.chambers.iter().any(has_room));
            let rotation = usize::from(own.rotates) * (self.model.container.dimensions - 1);
            let value = 0.5 * (first.freedom / own.count as f64 + rotation as f64);
            let theory =
                (holds.and(require(is_alone, "the gases share their heat")).and(self.rotation_starts_settled()))
                    .map(|()| Estimate::within(value, 1e-4));
            let figure = Figure::new(
                format!("of_{species}"),
                format!("heat capacity of {name}, k an atom"),
                Number,
                1.0 / per_heat.value,
                theory,
            );
            let noise = (0.8 / first.freedom).sqrt()
                * f64::from(own.rotates)
                * unaveraged(self.stretch.relaxation.heating, 0.4 * self.last.time);
            let noise =
                noise * own.count as f64 * self.last.species[species].thermal_energy() / heat(0.8 * self.last.time);
            Some(figure.with_error(per_heat.error.max(noise) / per_heat.value.powi(2)))
        };
        Ok(self.scene.gases().zip(self.scene.regions()).filter_map(figure).collect())
    }
}
