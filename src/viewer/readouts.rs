//! The numbers beside the picture.

use super::Viewer;
use crate::{
    analysis::{Bound, Figure},
    statistics::Average,
    units::{Quantity, grouped, significant},
};

/// The most species, chambers and results that get a line each.
const MOST: usize = 4;

/// A name, a measured value and a remark.
type Row = (String, String, String);

impl Viewer {
    /// One that is not known is a dash.
    fn show(&self, value: impl Into<Option<f64>>, quantity: Quantity) -> String {
        value.into().filter(|own| own.is_finite()).map_or("–".into(), |own| self.scene().units.show(own, quantity))
    }

    fn of_gas(&self) -> Vec<Row> {
        let (live, scene) = (self.runs.live(), self.scene());
        let (now, found, dimensions) = (&live.now, &live.findings.averages, live.model.container.dimensions);
        let degrees = |kt: f64| self.show(kt / scene.units.boltzmann(), Quantity::Temperature);
        let pressure = |value: Option<f64>| self.show(value, Quantity::pressure(dimensions));
        let atoms = |count: usize| format!("{} {}", grouped(count as u64), if count == 1 { "atom" } else { "atoms" });
        let latest = |own: Option<Average>| own.map(|own| own.ends.map_or(own.value, |ends| ends[1]));
        let (measured, theory) = match (&live.findings.settled, found.pressure) {
            (Ok(_), Some(own)) => (
                Some(own.value),
                own.theory.map_or(String::new(), |theory| format!("theory {}", pressure(Some(theory)))),
            ),
            _ => (live.recent().map(|recent| recent.pressure), String::new()),
        };
        let ideal = Some(now.atoms as f64 * now.thermal_energy() / now.gas_volume()).filter(|own| own.is_finite());
        let mut rows = vec![
            ("Temperature".into(), degrees(now.thermal_energy()), atoms(now.atoms)),
            ("Pressure".into(), pressure(measured), theory),
            (
                "Volume".into(),
                self.show(now.gas_volume(), Quantity::volume(dimensions)),
                ideal.map_or(String::new(), |_| format!("NkT/V {}", pressure(ideal))),
            ),
        ];
        // Chance alone parts the two by this share.
        let noise = 3.0 * (2.0 / now.rotational_freedom as f64 + 2.0 / live.model.freedom() as f64).sqrt();
        if (now.rotational_thermal_energy() / now.thermal_energy() - 1.0).abs() > noise {
            rows.insert(
                1,
                ("Rotation".into(), degrees(now.rotational_thermal_energy()), "not yet that of flight".into()),
            );
        }
        if let Some(own) = live.model.parts.thermostat {
            rows.push(("Thermostat".into(), degrees(own.thermal_energy), String::new()));
        }
        if now.bound_pairs > 0 {
            let each = significant(2.0 * now.bound_pairs as f64 / now.atoms as f64, 2);
            rows.push((
                "Attraction".into(),
                self.show(now.well_energy, Quantity::Energy),
                format!("{each} bonds an atom"),
            ));
        }
        for (k, own) in now.species.iter().enumerate().filter(|_| (2..=MOST).contains(&now.species.len())) {
            rows.push((
                scene.species_name(k).chars().take(14).collect(),
                degrees(own.thermal_energy()),
                atoms(own.atoms),
            ));
        }
        for (k, (own, average)) in
            now.chambers.iter().zip(&found.chambers).enumerate().filter(|_| now.chambers.len() <= MOST)
        {
            rows.push((
                format!("Chamber {k}"),
                pressure(latest(average.pressure)),
                format!("{}, {}", atoms(own.gas.atoms), degrees(own.gas.thermal_energy())),
            ));
        }
        rows
    }

    pub(super) fn readings(&self) -> Vec<Row> {
        let (live, scene) = (self.runs.live(), self.scene());
        let (model, tally) = (&live.model, &live.now.tally);
        let row = |name: &str, value: f64, quantity| (name.into(), self.show(value, quantity), String::new());
        let mut rows = match scene.is_mechanics() {
            true => vec![
                row("Kinetic energy", live.now.kinetic_energy, Quantity::Energy),
                row("Momentum", live.now.momentum.length(), Quantity::Momentum),
            ],
            false => self.of_gas(),
        };
        if model.parts.gravity != scene.model().parts.gravity {
            rows.push(row("Gravity", model.parts.gravity.length(), Quantity::Acceleration));
        }
        if model.parts.restitution != 1.0 {
            rows.push(("Restitution".into(), format!("{:.2}", model.parts.restitution), String::new()));
        }
        let pace =
            self.runs.panes[0].pace.filter(|_| !self.is_paused && !scene.is_mechanics() && self.runs.panes.len() == 1);
        let remark = pace.map_or_else(
            || format!("{} with walls", grouped(tally.surface_collisions())),
            |pace| format!("{} a real second", significant(pace.collisions, 2)),
        );
        rows.push(("Collisions".into(), grouped(tally.pair_collisions), remark));
        // Over a cycle the two all but cancel, which would read as an efficiency of 100%.
        let is_engine = scene.figures.contains(&crate::scene::Law::Carnot);
        let heat = if live.now.atoms == live.start.atoms { "Net heat in" } else { "Heat, pump" };
        let energies =
            [("Work in", tally.ledger.work), (heat, tally.ledger.heat), ("Dissipated", tally.ledger.dissipated)];
        let booked = energies.into_iter().skip(if is_engine { 2 } else { 0 }).filter(|own| own.1 != 0.0);
        rows.extend(booked.map(|(name, energy)| row(name, energy, Quantity::Energy)));
        rows.push(("Energy drift".into(), significant(live.now.drift_since(&live.start), 1), String::new()));
        rows
    }

    /// A line for each result of the scene's laws so far.
    pub(super) fn results(&self) -> Vec<String> {
        let line = |figure: &Figure| {
            let word =
                figure.bound.map_or("theory", |bound| if bound == Bound::Upper { "at most" } else { "at least" });
            let theory =
                figure.theory.map_or(String::new(), |own| format!(" ({word} {})", self.show(own, figure.quantity)));
            Some(format!("{}: {}{theory}", figure.name, self.show(figure.value?, figure.quantity)))
        };
        self.runs.live().findings.figures.iter().filter_map(line).take(MOST).collect()
    }
}
