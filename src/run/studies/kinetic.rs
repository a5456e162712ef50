//! What the readings alone give: the pressure tensor, the free path and time, and Boltzmann's H.

use super::{Figure, Found, Run};
use crate::{
    measure::{self, Average, Column, Table},
    model::{AXES, COMPONENTS},
    run::samples::Sample,
    theory::SpeedLaw,
    units::Quantity::{self, *},
};

impl Run<'_> {
    /// The mean flux of momentum through the whole box, by flight and by collisions.
    pub(super) fn pressure_tensor(&self) -> Found {
        let container = &self.samples.baseline.model.container;
        // Along a walled axis the flux holds the walls apart, over the room that the atoms' centres have.
        let in_bulk =
            self.expected.and_then(|gas| if container.has_walls() { Err("the walls make it uneven") } else { Ok(gas) });
        let component = |(k, [a, b]): (usize, [usize; 2])| {
            let means = self.samples.means(|from, to| {
                let (from, to) = (&from.reading, &to.reading);
                let collisions = (to.tally.virial_tensor[k] - from.tally.virial_tensor[k]) / (to.time - from.time);
                // As in the pressure, the centre of mass counts with the kT that a periodic axis denies it.
                let fixed =
                    if a == b && container.periodic[a] { from.thermal_energy() + to.thermal_energy() } else { 0.0 };
                (from.kinetic_tensor[k] + to.kinetic_tensor[k] + fixed + 2.0 * collisions)
                    / (from.container.volume() + to.container.volume())
            });
            let theory = if a == b { in_bulk.map(|gas| gas.pressure) } else { self.expected.map(|_| 0.0) };
            let name = format!("pressure_{}{}", AXES[a], AXES[b]);
            Figure::of_average(
                name,
                Quantity::pressure(container.dimensions),
                Average::of_weighted(means, theory),
                theory,
            )
        };
        Ok((
            COMPONENTS.into_iter().enumerate().filter(|own| own.1[1] < container.dimensions).map(component).collect(),
            None,
        ))
    }

    /// The time and the distance that the atoms fly, over the flights that end at another atom.
    pub(super) fn free_path(&self) -> Found {
        let model = &self.samples.baseline.model;
        let ends = self.samples.means(|from, to| {
            2.0 * to.reading.tally.since(&from.reading.tally).pair_collisions as f64
                / (to.reading.time - from.reading.time)
        });
        let time = self.expected.map(|gas| 0.5 * model.atoms() as f64 / gas.collision_rate);
        let speeds = self.samples.kt.and_then(|kt| {
            let of_kind = |kind: &crate::model::Kind| {
                Some(kind.count as f64 * SpeedLaw::new(model, kind.species)?.mean() * (kt / kind.mass).sqrt())
            };
            model.present().map(of_kind).sum::<Option<f64>>().ok_or("there are too few atoms")
        });
        let path = time.and_then(|time| Ok(time * speeds? / model.atoms() as f64));
        let figure = |name: &str, quantity, total: fn(&Sample) -> f64, theory| {
            let flown = self.samples.means(|from, to| 0.5 * (total(from) + total(to)));
            let blocks = flown.iter().zip(&ends).map(|(flown, ends)| [flown[0] * flown[1], ends[0] * ends[1]]);
            Figure::of_average(name, quantity, Average::of_ratio(blocks.collect(), theory), theory)
        };
        let figures = vec![
            figure("mean_free_path", Length, |sample| sample.reading.speed_sum, path),
            figure("mean_free_time", Time, |sample| sample.reading.atoms as f64, time),
        ];
        Ok((figures, None))
    }

    /// Velocities count in the thermal speeds at `warm_up`.
    pub(super) fn boltzmann_h(&self) -> Found {
        let (model, all) = (&self.samples.baseline.model, &self.samples.all);
        let dimensions = model.container.dimensions;
        let h = |sample: &Sample| {
            measure::boltzmann_h(&sample.reading.speeds, dimensions)
                - 0.5 * dimensions as f64 * (sample.bins / all[0].bins).ln()
        };
        let theory = self.samples.kt.and_then(|_| {
            let of_species = |species: usize| {
                let atoms = model.total(|kind| f64::from(kind.species == species));
                let shares = || SpeedLaw::new(model, species).map(|law| law.shares(1.0));
                if atoms == 0.0 {
                    Some(0.0)
                } else {
                    Some(atoms * measure::expected_h(&shares()?, atoms as u64, dimensions))
                }
            };
            // A fixed energy takes away one of the ways in which the bins can be uneven.
            let fixed = if model.parts.has_thermal_wall() { 0.0 } else { 0.5 };
            let sum = (0..model.species()).map(of_species).sum::<Option<f64>>().ok_or("there are too few atoms")?;
            Ok((sum - fixed) / model.atoms() as f64)
        });
        let average = Average::of_weighted(self.samples.means(|from, to| 0.5 * (h(from) + h(to))), theory);
        let columns = vec![
            Column::new("time", Time, all.iter().map(|sample| sample.reading.time)),
            Column {
                theory: vec![theory.unwrap_or(f64::NAN); all.len()],
                ..Column::new("H", Number, all.iter().map(|sample| h(sample)))
            },
        ];
        Ok((
            vec![Figure::of_average("boltzmann_h", Number, average, theory)],
            Some(Table { name: "boltzmann_h", columns }),
        ))
    }
}
