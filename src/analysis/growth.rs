//! The equation of state that growing atoms trace out.

use super::{Interval, evidence::Evidence};
use crate::{
    Scene,
    model::Reading,
    statistics::{Column, Table},
    theory::{self, Estimate},
    units::Quantity::Number,
};

const READINGS: u32 = 128;

/// The times at which a run must be read for that.
pub fn times(scene: &Scene) -> impl Iterator<Item = f64> {
    let duration = scene.model().parts.growth.map(|own| own.duration(scene.model()));
    duration.into_iter().flat_map(|end| (1..=READINGS).map(move |k| end * f64::from(k) / f64::from(READINGS)))
}

impl Evidence<'_> {
    /// Z against the packing, if the atoms grow.
    pub(super) fn growth_curve(&self) -> Option<Table> {
        let growth = self.model.parts.growth?;
        let at = |time: f64| self.readings.iter().find(|own| own.time == time).copied();
        let readings: Vec<&Reading> = std::iter::once(self.first).chain(times(self.scene).map_while(at)).collect();
        let packing = |pair: &[&Reading]| 0.5 * (pair[0].packing + pair[1].packing);
        let dimensions = self.model.container.dimensions;
        let expected = |pair: &[&Reading]| {
            let model = self.model.swollen((packing(pair) / self.model.packing()).powf(1.0 / dimensions as f64));
            let is_fluid = model.packing() <= theory::densest_fluid(dimensions) && self.no_actions().is_ok();
            let gas = is_fluid.then(|| theory::equilibrium(&model, growth.thermal_energy).ok())??;
            // The arrangement of the atoms lags behind their size, and they hit a little harder.
            Some(Estimate::within(gas.compressibility, gas.pressure_error + 3.0 * growth.rate))
        };
        let theory = Vec::from_iter(readings.windows(2).map(expected));
        let part = |of: fn(Estimate) -> f64| theory.iter().map(|own| own.map_or(f64::NAN, of)).collect();
        let values = readings.windows(2).map(|pair| Interval::between(pair[0], pair[1]).compressibility);
        let compressibility = Column {
            theory: part(|own| own.value),
            theory_errors: part(|own| own.error),
            ..Column::new("compressibility", Number, values)
        };
        let columns = vec![Column::new("packing", Number, readings.windows(2).map(packing)), compressibility];
        Some(Table { name: "growth", columns })
    }
}
