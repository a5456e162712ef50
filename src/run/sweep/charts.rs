//! A sweep's table as plots over their theory.

use super::{
    Load, Sweep, Variation,
    table::FIXED,
    variation::{in_unit, steps},
};
use crate::{
    output::{Axis, Chart, Series, Style},
    theory,
    units::{Quantity, split_unit},
};

/// The points of a theory's curve.
const CURVE: usize = 64;

/// The heading of a column without its unit.
fn name_of(heading: &str) -> &str {
    heading.split(" (").next().unwrap_or_default()
}

/// The name of the chart of the column with this heading.
pub fn chart_name(heading: &str) -> String {
    name_of(heading).chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

impl Sweep {
    /// For each measured column, its mean over the repeats against the first key, over its theory.
    pub fn charts(&self, load: Load, header: &[String], rows: &[Vec<String>]) -> Vec<Chart> {
        let Some((first, keys)) = self.variations.first().map(|first| (first, self.variations.len())) else {
            return Vec::new();
        };
        // Values that are not numbers of one quantity are plotted by their place in the list.
        let unit = first.values.first().and_then(|value| split_unit(value)).map(|own| own.1);
        let unit = unit.filter(|unit| first.values.iter().all(|value| in_unit(value, unit).is_some()));
        let x = |value: &str| match unit {
            Some(unit) => in_unit(value, unit).unwrap_or(f64::NAN),
            None => first.values.iter().position(|own| own == value).map_or(f64::NAN, |place| place as f64),
        };
        let label = match unit {
            Some("") => first.key.clone(),
            Some(unit) => format!("{}, {unit}", first.key),
            None => format!("{}: {}", first.key, first.values.join(" | ")),
        };
        let typed = |cell: &String| cell.trim_start_matches('\'').to_string();
        let mut families: Vec<Vec<String>> = rows.iter().map(|row| row[1..keys].iter().map(typed).collect()).collect();
        let place = |(own, value): (&Variation, &String)| own.values.iter().position(|own| own == value);
        families.sort_by_cached_key(|family| Vec::from_iter(self.variations[1..].iter().zip(family).map(place)));
        families.dedup();
        let mut order: Vec<_> = first.values.iter().collect();
        order.sort_by(|a, b| x(a).total_cmp(&x(b)));

        let chart = |column: usize| {
            let (name, mut series) = (name_of(&header[column]), Vec::new());
            for (color, family) in families.iter().enumerate() {
                let point = |value: &&String| {
                    let own = rows.iter().filter(|row| {
                        typed(&row[0]) == **value && row[1..keys].iter().map(typed).eq(family.iter().cloned())
                    });
                    let runs: Vec<_> =
                        own.map(|row| [0, 1, 2].map(|k| row[column + k].parse().unwrap_or(f64::NAN))).collect();
                    let (count, sum) = (runs.len() as f64, |of: fn(&[f64; 3]) -> f64| runs.iter().map(of).sum::<f64>());
                    [
                        x(value),
                        sum(|run| run[0]) / count,
                        sum(|run| run[1] * run[1]).sqrt() / count,
                        sum(|run| run[2]) / count,
                    ]
                };
                let points: Vec<_> = order.iter().map(point).collect();
                let names =
                    self.variations[1..].iter().zip(family).map(|(own, value)| format!("{} = {value}", own.key));
                let title = if family.is_empty() { "measured".into() } else { Vec::from_iter(names).join(", ") };
                let mut curve: Vec<_> =
                    points.iter().map(|point| [point[0], point[3]]).filter(|point| point[1].is_finite()).collect();
                if let (Some(unit), [[from, _], .., [to, _]]) = (unit, &curve[..]) {
                    let between = steps(&from.to_string(), &format!("{to} {unit}"), CURVE, false).unwrap_or_default();
                    curve = self.smooth_theory(load, name, &between, family).unwrap_or(curve);
                }
                series.push(Series::new(if color == 0 { "theory" } else { "" }, Style::Theory, None, curve));
                series.push(Series::measured(title, color, points.iter().map(|point| [point[0], point[1], point[2]])));
            }
            Chart::new(
                chart_name(&header[column]),
                Axis::new(&label, Quantity::Number),
                Axis::new(&header[column], Quantity::Number),
                series,
            )
        };
        (keys + FIXED.len()..header.len().saturating_sub(3))
            .step_by(3)
            .map(chart)
            .filter(|chart| !chart.series.is_empty())
            .collect()
    }

    /// The equation of state of a plain gas at these values of the first key, which need no run.
    fn smooth_theory(&self, load: Load, name: &str, values: &[String], others: &[String]) -> Option<Vec<[f64; 2]>> {
        let point = |value: &String| {
            let scene = self.scene(load, &[std::slice::from_ref(value), others].concat()).ok()?;
            (scene.model().is_plain() && scene.actions().is_empty()).then_some(())?;
            let gas = theory::equilibrium(scene.model(), scene.thermal_energy());
            let y = match name {
                "pressure" => gas.map(|gas| gas.pressure),
                "compressibility" => gas.map(|gas| gas.compressibility),
                "collision_rate" => gas.map(|gas| gas.collision_rate),
                _ => return None,
            };
            Some([split_unit(value)?.0, y.ok()?])
        };
        values.iter().map(point).collect()
    }
}
