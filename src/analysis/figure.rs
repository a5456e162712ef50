//! One result of a law or a measurement, beside its theory.

use serde::Serialize;

use super::require;
use crate::{
    statistics::Average,
    theory::{Estimate, Theory},
    units::Quantity,
};

/// Which side of a limit a value must lie on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bound {
    /// The value is at most the theory.
    Upper,
    /// The value is at least the theory.
    Lower,
}

/// One result, beside its theory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Figure {
    /// Names its column in a sweep. It stays the same when the scene's values change.
    pub key: String,
    /// What it is, in words.
    pub name: String,
    /// `None` if the run had nothing to measure. `theory` then says why.
    pub value: Option<f64>,
    /// One standard error, if the value is a sample and not exact.
    pub error: Option<f64>,
    /// What the law expects, or why it says nothing. There is no reason if it never predicts this.
    pub theory: Theory,
    /// How far off that may be.
    pub theory_error: f64,
    /// Set if the theory is a limit, and not a prediction.
    pub bound: Option<Bound>,
    /// What sort of quantity it is.
    pub quantity: Quantity,
}

impl Serialize for Figure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ([value, error, theory, theory_error], Self { key, name, bound, .. }) = (self.numbers(), self);
        let json = serde_json::json!({
            "key": key, "name": name, "value": value, "error": error, "theory": theory, "theory_error": theory_error, "bound": bound
        });
        json.serialize(serializer)
    }
}

impl Figure {
    pub(super) fn new(
        key: impl Into<String>,
        name: impl Into<String>,
        quantity: Quantity,
        value: f64,
        theory: Theory<Estimate>,
    ) -> Self {
        let is_known = |own: Estimate| {
            require((own.value + own.error).is_finite(), "the law does not cover this scene").map(|()| own)
        };
        let (key, name, theory) = (key.into(), name.into(), theory.and_then(is_known));
        let (value, theory_error) = (value.is_finite().then_some(value), theory.map_or(0.0, |own| own.error));
        Self { key, name, value, error: None, theory: theory.map(|own| own.value), theory_error, bound: None, quantity }
    }

    pub(super) fn of_average(
        key: impl Into<String>,
        name: impl Into<String>,
        quantity: Quantity,
        average: Option<Average>,
        theory: Theory<Estimate>,
    ) -> Self {
        let (value, error) = average.map_or((f64::NAN, f64::NAN), |mean| (mean.value, mean.error));
        Self::new(key, name, quantity, value, theory).with_error(error)
    }

    /// What stands for a law or a measurement that gives nothing. It has no key, and so no column.
    pub(super) fn missing(name: &str, why: &'static str) -> Self {
        Self::new("", name, Quantity::Number, f64::NAN, Err(why))
    }

    pub(super) fn with_error(self, error: f64) -> Self {
        Self { error: error.is_finite().then_some(error), ..self }
    }

    pub(super) fn at_most(self) -> Self {
        Self { bound: Some(Bound::Upper), ..self }
    }

    /// The value, its error, the theory and that one's error.
    pub(crate) fn numbers(&self) -> [Option<f64>; 4] {
        [self.value, self.error, self.theory.ok(), self.theory.ok().map(|_| self.theory_error)]
    }
}
