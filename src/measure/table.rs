//! Measured values in columns.

use serde::{Serialize, ser::SerializeMap};

use super::Average;
use crate::units::Quantity;

/// A value that is not known is NaN, which JSON shows as `null` and CSV as an empty cell.
#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub quantity: Quantity,
    pub values: Vec<f64>,
    /// One standard error and the theory, for each value. Either may be empty.
    pub errors: Vec<f64>,
    pub theory: Vec<f64>,
}

impl Column {
    pub fn new(name: impl Into<String>, quantity: Quantity, values: impl IntoIterator<Item = f64>) -> Self {
        Self { name: name.into(), quantity, values: Vec::from_iter(values), errors: Vec::new(), theory: Vec::new() }
    }

    pub fn of_averages(
        name: impl Into<String>,
        quantity: Quantity,
        averages: impl IntoIterator<Item = Option<Average>>,
    ) -> Self {
        let averages = Vec::from_iter(averages);
        let part =
            |of: fn(Average) -> Option<f64>| averages.iter().map(|own| own.and_then(of).unwrap_or(f64::NAN)).collect();
        let (errors, theory) = (part(|own| Some(own.error)), part(|own| own.theory.ok()));
        Self { name: name.into(), quantity, values: part(|own| Some(own.value)), errors, theory }
    }
}

/// Columns of one length. The others depend on the first.
#[derive(Clone, Debug)]
pub struct Table {
    pub name: &'static str,
    pub columns: Vec<Column>,
}

impl Table {
    /// Every list of numbers, with its name: `g`, then `g_error` and `g_theory`.
    pub fn lists(&self) -> impl Iterator<Item = (String, Quantity, &[f64])> {
        self.columns.iter().flat_map(|column| {
            let parts = [("", &column.values), ("_error", &column.errors), ("_theory", &column.theory)];
            let present = parts.into_iter().filter(|part| part.0.is_empty() || !part.1.is_empty());
            present.map(|(ending, values)| (format!("{}{ending}", column.name), column.quantity, &values[..]))
        })
    }
}

impl Serialize for Table {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.lists().try_for_each(|(name, _, values)| map.serialize_entry(&name, values))?;
        map.end()
    }
}
