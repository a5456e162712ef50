//! A sweep's runs as the rows of one table.

use super::{Job, Sweep};
use crate::{Engine, Summary, output::Sheet};

/// The columns between the varied keys and the measured values.
pub(super) const FIXED: [&str; 6] = ["seed", "engine", "atoms", "packing", "pair_collisions", "energy_drift"];
/// The last column, which tells a run from any other.
const FINGERPRINT: &str = "run";

impl Sweep {
    /// The header that suits a run's summary.
    pub fn header(&self, summary: &Summary) -> Vec<String> {
        let keys = self
            .variations
            .iter()
            .map(|own| if FIXED.contains(&&*own.key) { format!("varied_{}", own.key) } else { own.key.clone() });
        keys.chain(FIXED.map(String::from))
            .chain(values(summary).map(|value| value.0))
            .chain([FINGERPRINT.into()])
            .collect()
    }

    /// A run's line of CSV, under this header.
    pub fn row(&self, header: &[String], job: &Job, engine: Engine, summary: &Summary) -> Vec<u8> {
        let (mut sheet, found) = (Sheet::default(), Vec::from_iter(values(summary)));
        job.values.iter().fold(&mut sheet, |sheet, value| sheet.text(value)).text(&summary.seed.to_string());
        sheet.text(summary.engine.name()).number(summary.atoms as f64).number(summary.packing);
        sheet.number(summary.pair_collisions as f64).number(summary.energy_drift);
        for name in header.get(job.values.len() + FIXED.len()..header.len() - 1).unwrap_or_default() {
            sheet.number(found.iter().find(|value| value.0 == *name).and_then(|value| value.1));
        }
        sheet.text(&job.fingerprint(engine)).end_row();
        sheet.finish()
    }
}

/// Each measured value of a run, its error and its theory, with their headings.
fn values(summary: &Summary) -> impl Iterator<Item = (String, Option<f64>)> {
    let averages = summary.averages().into_iter().map(|(name, _, quantity, own)| {
        (name, quantity, [own.map(|own| own.value), own.map(|own| own.error), own.and_then(|own| own.theory.ok())])
    });
    let figures = summary.measurements.iter().map(|own| &own.1).chain(&summary.figures);
    let units = summary.units;
    let all =
        averages.chain(figures.map(|own| (own.name.as_str(), own.quantity, [own.value, own.error, own.theory.ok()])));
    all.flat_map(move |(name, quantity, parts)| {
        ["", "_error", "_theory"]
            .into_iter()
            .zip(parts)
            .map(move |(ending, part)| (format!("{name}{ending}{}", units.header(quantity)), part))
    })
}
