//! The numbers beside the picture.

use super::Viewer;
use crate::{
    show::results,
    statistics::Average,
    units::{Quantity, grouped, significant},
};

/// The most species and chambers that get a line each.
const MOST: usize = 4;

/// A name, a measured value, a remark, and what it means.
type Row = (String, String, String, &'static str);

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
        let expected = found.pressure.filter(|_| live.findings.settled.is_ok()).and_then(|own| own.theory.ok());
        let theory = expected.map_or(String::new(), |own| format!("theory {}", pressure(Some(own))));
        let ideal = Some(now.atoms as f64 * now.thermal_energy() / now.gas_volume()).filter(|own| own.is_finite());
        let mut rows = vec![
            (
                "Temperature".into(),
                degrees(now.thermal_energy()),
                atoms(now.atoms),
                "From the atoms' mean energy of flight",
            ),
            (
                "Pressure".into(),
                pressure(live.pressure()),
                theory,
                "From the hits on the walls; or with no walls, from the collisions",
            ),
            (
                "Volume".into(),
                self.show(now.gas_volume(), Quantity::volume(dimensions)),
                ideal.map_or(String::new(), |_| format!("NkT/V {}", pressure(ideal))),
                "The space that the gas has. NkT/V is the pressure of an ideal gas in it",
            ),
        ];
        if scene.model().parts.growth.is_some() {
            let tip = "The share of the space that the atoms fill";
            rows.push(("Packing".into(), significant(now.packing, 4), String::new(), tip));
        }
        // Chance alone parts the two by this share.
        let noise = 3.0 * (2.0 / now.rotational_freedom as f64 + 2.0 / live.model.freedom() as f64).sqrt();
        if (now.rotational_thermal_energy() / now.thermal_energy() - 1.0).abs() > noise {
            rows.insert(
                1,
                (
                    "Rotation".into(),
                    degrees(now.rotational_thermal_energy()),
                    "not yet that of flight".into(),
                    "The temperature of the molecules' rotation",
                ),
            );
        }
        if let Some([path, theory]) = live.findings.free_path.as_ref().and_then(|own| results::words(own, scene.units))
        {
            rows.push(("Free path".into(), path, theory, "The mean distance that an atom flies between collisions"));
        }
        if now.bound_pairs > 0 {
            let each = significant(2.0 * now.bound_pairs as f64 / now.atoms as f64, 2);
            rows.push((
                "Attraction".into(),
                self.show(now.well_energy, Quantity::Energy),
                format!("{each} bonds an atom"),
                "The energy of all the bonds between atoms",
            ));
        }
        for (k, own) in now.species.iter().enumerate().filter(|_| (2..=MOST).contains(&now.species.len())) {
            rows.push((
                scene.species_name(k).chars().take(14).collect(),
                degrees(own.thermal_energy()),
                atoms(own.atoms),
                "The temperature of this gas alone",
            ));
        }
        for (k, (own, average)) in
            now.chambers.iter().zip(&found.chambers).enumerate().filter(|_| now.chambers.len() <= MOST)
        {
            rows.push((
                format!("Chamber {}", k + 1),
                pressure(latest(average.pressure)),
                format!("{}, {}", atoms(own.gas.atoms), degrees(own.gas.thermal_energy())),
                "The pressure, the atoms and the temperature on one side of a partition",
            ));
        }
        rows
    }

    pub(super) fn readings(&self) -> Vec<Row> {
        let (live, scene) = (self.runs.live(), self.scene());
        let (model, tally) = (&live.model, &live.now.tally);
        let row = |name: &str, value: f64, quantity, tip| (name.into(), self.show(value, quantity), String::new(), tip);
        let mut rows = match scene.is_mechanics() {
            true => vec![
                row("Kinetic energy", live.now.kinetic_energy, Quantity::Energy, "Of all the balls"),
                row(
                    "Momentum",
                    live.now.momentum.length(),
                    Quantity::Momentum,
                    "The size of the sum of all the balls' momenta",
                ),
            ],
            false => self.of_gas(),
        };
        if model.parts.gravity != scene.model().parts.gravity {
            rows.push(row(
                "Gravity",
                model.parts.gravity.length(),
                Quantity::Acceleration,
                "The acceleration of free fall",
            ));
        }
        if model.parts.restitution != 1.0 {
            rows.push((
                "Restitution".into(),
                format!("{:.2}", model.parts.restitution),
                String::new(),
                "The speed at which two atoms part, over that at which they met",
            ));
        }
        let pace =
            self.runs.panes[0].pace.filter(|_| !self.is_paused && !scene.is_mechanics() && self.runs.panes.len() == 1);
        let remark = pace.map_or(String::new(), |pace| format!("{} collisions/s", significant(pace.collisions, 2)));
        let tip = "Between two atoms or balls, so far. The rate is for each second of your time";
        rows.extend((live.now.atoms > 1).then(|| ("Collisions".into(), grouped(tally.pair_collisions), remark, tip)));
        let tip = "On walls, partitions, paddles and obstacles, so far";
        rows.extend(
            scene.is_mechanics().then(|| ("Bounces".into(), grouped(tally.surface_collisions()), String::new(), tip)),
        );
        // Over a cycle the two all but cancel, which would read as an efficiency of 100%.
        let is_engine = scene.figures.contains(&crate::scene::Law::Carnot);
        let heat = if live.now.atoms == live.start.atoms { "Net heat in" } else { "Heat, pump" };
        let energies =
            [("Work in", tally.ledger.work), (heat, tally.ledger.heat), ("Dissipated", tally.ledger.dissipated)];
        let booked = energies.into_iter().skip(if is_engine { 2 } else { 0 }).filter(|own| own.1 != 0.0);
        rows.extend(booked.map(|(name, energy)| row(name, energy, Quantity::Energy, "Since the start")));
        rows.push((
            "Energy drift".into(),
            significant(live.now.drift_since(&live.start), 1),
            String::new(),
            "The share of the energy that rounding has gained or lost",
        ));
        rows
    }
}
