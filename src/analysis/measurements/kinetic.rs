//! What the readings alone give: the pressure tensor, the free path and time, and Boltzmann's H.

use super::{Evidence, Found, figure};
use crate::{
    analysis::{entropy, samples::Sample},
    model::{AXES, COMPONENTS},
    statistics::{Average, Column, Table},
    theory::{Estimate, SpeedLaw, unaveraged},
    units::Quantity::{self, *},
};

impl Evidence<'_> {
    /// The mean flux of momentum through the whole box, by flight and by collisions.
    pub(super) fn pressure_tensor(&self) -> Found {
        let container = &self.stretch.baseline.model.container;
        // Along a walled axis the flux holds the walls apart, over the room that the atoms' centres have.
        let in_bulk = self
            .equilibrium()
            .and_then(|gas| if container.has_walls() { Err("the walls make it uneven") } else { Ok(gas) });
        // Until the atoms have collided, the tensor keeps the shape that chance gave it.
        let frozen = (self.last.atoms as f64).sqrt() * self.last.thermal_energy() / container.volume()
            * unaveraged(1.3 * self.stretch.relaxation.speeds, self.stretch.span());
        let component = |(k, [a, b]): (usize, [usize; 2])| {
            let means = self.stretch.means(|from, to| {
                let (from, to) = (&from.reading, &to.reading);
                let collisions = (to.tally.virial_tensor[k] - from.tally.virial_tensor[k]) / (to.time - from.time);
                // As in the pressure, the centre of mass counts with the kT that a periodic axis denies it.
                let fixed =
                    if a == b && container.periodic[a] { from.thermal_energy() + to.thermal_energy() } else { 0.0 };
                (from.kinetic_tensor[k] + to.kinetic_tensor[k] + fixed + 2.0 * collisions)
                    / (from.container.volume() + to.container.volume())
            });
            let theory = match a == b {
                true => in_bulk.map(|gas| Estimate::within(gas.pressure, gas.pressure_error)),
                false => self.equilibrium().map(|_| Estimate::exact(0.0)),
            };
            let average =
                Average::of_weighted(means).map(|own| own.no_better_than(if a == b { 1.2 * frozen } else { frozen }));
            figure(
                &format!("pressure_{}{}", AXES[a], AXES[b]),
                Quantity::pressure(container.dimensions),
                average,
                theory,
            )
        };
        Ok((
            COMPONENTS.into_iter().enumerate().filter(|own| own.1[1] < container.dimensions).map(component).collect(),
            None,
        ))
    }

    /// The time and the distance that the atoms fly, over the flights that end at another atom.
    pub(in crate::analysis) fn free_path(&self) -> Found {
        let model = &self.stretch.baseline.model;
        let ends = self.stretch.means(|from, to| {
            2.0 * to.reading.tally.since(&from.reading.tally).pair_collisions as f64
                / (to.reading.time - from.reading.time)
        });
        let time = self.with_bonds(|gas| [0.5 * model.atoms() as f64 / gas.collision_rate, gas.rate_error]);
        let speeds = self.kt().and_then(|kt| {
            let of_kind = |kind: &crate::model::Kind| {
                Some(kind.count as f64 * SpeedLaw::new(model, kind.species)?.mean() * (kt / kind.mass).sqrt())
            };
            model.present().map(of_kind).sum::<Option<f64>>().ok_or("there are too few atoms")
        });
        let path = time.and_then(|time| Ok(time.times(speeds? / model.atoms() as f64)));
        let hits = self.last.tally.since(&self.stretch.first().tally).pair_collisions as f64;
        let of_total = |name: &str, quantity, total: fn(&Sample) -> f64, theory| {
            let flown = self.stretch.means(|from, to| 0.5 * (total(from) + total(to)));
            let blocks = flown.iter().zip(&ends).map(|(flown, ends)| [flown[0] * flown[1], ends[0] * ends[1]]);
            let noise = if hits < 100.0 { hits.powf(-0.5) } else { 0.5 * self.stretch.slow_thermal_noise() };
            figure(
                name,
                quantity,
                Average::of_ratio(blocks.collect()).map(|own| own.no_better_than(own.value * noise)),
                theory,
            )
        };
        let figures = vec![
            of_total("mean_free_path", Length, |sample| sample.reading.speed_sum, path),
            of_total("mean_free_time", Time, |sample| sample.reading.atoms as f64, time),
        ];
        Ok((figures, None))
    }

    /// Velocities count in the thermal speeds at `warm_up`.
    pub(super) fn boltzmann_h(&self) -> Found {
        let (model, all) = (self.stretch.model(), self.samples);
        let dimensions = model.container.dimensions;
        let h = |sample: &Sample| {
            entropy::boltzmann_h(&sample.reading.speeds, dimensions)
                - 0.5 * dimensions as f64 * (sample.bins / all[0].bins).ln()
        };
        // The curve is shown beside the level that it tends to, and its mean only once it is there.
        let theory = self.goal().and_then(|_| {
            let of_species = |species: usize| {
                let atoms = model.total(|kind| f64::from(kind.species == species));
                let shares = || SpeedLaw::new(model, species).map(|law| law.shares(1.0));
                if atoms == 0.0 {
                    Some(0.0)
                } else {
                    Some(atoms * entropy::expected_h(&shares()?, atoms as u64, dimensions))
                }
            };
            // A steady temperature takes away one of the ways in which the bins can be uneven. Wells give and take
            // energy by an amount that only the run can tell.
            let (half, finds) = (0.5 * dimensions as f64, self.stretch.baseline.finds_its_temperature());
            let warmth = || Average::of_weighted(self.stretch.levels(|now| (now.thermal_energy() / all[0].bins).ln()));
            let swing = 0.25 * model.freedom() as f64 * self.stretch.thermal_noise().powi(2);
            let fixed = 0.5 + warmth().filter(|_| finds).map_or(-swing, |own| half * model.atoms() as f64 * own.value);
            let sum = (0..model.species()).map(of_species).sum::<Option<f64>>().ok_or("there are too few atoms")?;
            // Species that exchange little energy each keep theirs.
            let error = 0.5 * (model.species() - 1) as f64 / model.atoms() as f64;
            Ok(Estimate {
                value: (sum - fixed) / model.atoms() as f64,
                error: error + 3.0 / (model.atoms() as f64).powi(2),
            })
        });
        let uneven = 5.0 * (model.species() as f64).sqrt() / model.atoms() as f64
            * unaveraged(self.stretch.relaxation.speeds, self.stretch.span());
        let noise = uneven.hypot(0.5 * dimensions as f64 * self.stretch.slow_thermal_noise());
        let average = Average::of_weighted(self.stretch.means(|from, to| 0.5 * (h(from) + h(to))))
            .map(|own| own.no_better_than(noise));
        let columns = vec![
            Column::new("time", Time, all.iter().map(|sample| sample.reading.time)),
            Column {
                theory: vec![theory.map_or(f64::NAN, |own| own.value); all.len()],
                theory_errors: vec![theory.map_or(f64::NAN, |own| own.error); all.len()],
                ..Column::new("H", Number, all.iter().map(|sample| h(sample)))
            },
        ];
        Ok((
            vec![figure("boltzmann_h", Number, average, self.steady.and(theory))],
            Some(Table { name: "boltzmann_h", columns }),
        ))
    }
}
