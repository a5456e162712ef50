//! Measured values in columns.

use serde::{Serialize, ser::SerializeMap};

use super::Average;
use crate::units::Quantity;

/// A value that is not known is NaN, which JSON shows as `null` and CSV as an empty cell.
#[derive(Clone, Debug)]
pub struct Column {
    /// Its heading, with no unit.
    pub name: String,
    /// What sort of quantity it holds.
    pub quantity: Quantity,
    /// One for each row. NaN stands for none.
    pub values: Vec<f64>,
    /// One standard error for each value, or none.
    pub errors: Vec<f64>,
    /// The theory for each value, or none.
    pub theory: Vec<f64>,
    /// How far off that may be.
    pub theory_errors: Vec<f64>,
}

impl Column {
    /// Collects the values.
    pub fn new(name: impl Into<String>, quantity: Quantity, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            name: name.into(),
            quantity,
            values: Vec::from_iter(values),
            errors: Vec::new(),
            theory: Vec::new(),
            theory_errors: Vec::new(),
        }
    }

    pub(crate) fn of_averages(
        name: impl Into<String>,
        quantity: Quantity,
        averages: impl IntoIterator<Item = Option<Average>>,
    ) -> Self {
        let averages = Vec::from_iter(averages);
        let part =
            |of: fn(Average) -> Option<f64>| averages.iter().map(|own| own.and_then(of).unwrap_or(f64::NAN)).collect();
        let (errors, theory) = (part(|own| Some(own.error)), part(|own| own.theory.ok()));
        Self {
            name: name.into(),
            quantity,
            values: part(|own| Some(own.value)),
            errors,
            theory,
            theory_errors: part(|own| own.theory.ok().map(|_| own.theory_error)),
        }
    }
}

/// Columns of one length. The others depend on the first.
#[derive(Clone, Debug)]
pub struct Table {
    /// Also that of its file.
    pub name: &'static str,
    /// All are as long.
    pub columns: Vec<Column>,
}

impl Table {
    /// Every list of numbers, with its name: `g`, then `g_error`, `g_theory` and `g_theory_error`.
    pub fn lists(&self) -> impl Iterator<Item = (String, Quantity, &[f64])> {
        self.columns.iter().flat_map(|column| {
            let parts = [
                ("", &column.values),
                ("_error", &column.errors),
                ("_theory", &column.theory),
                ("_theory_error", &column.theory_errors),
            ];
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
