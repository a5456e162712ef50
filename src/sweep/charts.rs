//! A sweep's table as plots over their theory.

use std::collections::{BTreeMap, HashMap};

use super::{
    Load, Rows, Sweep,
    rows::Row,
    variation::{in_unit, steps},
};
use crate::{
    formats::{Axis, Chart, Series, Style},
    theory,
    units::{Quantity, split_unit},
};

/// The points of a theory's curve.
const CURVE: usize = 64;
/// With more families of points than this, their theory is drawn only through those.
const SMOOTH_FAMILIES: usize = 16;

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
    pub fn charts(&self, load: Load, rows: &Rows) -> Vec<Chart> {
        let Some(first) = self.variations.first() else { return Vec::new() };
        let places: Vec<HashMap<_, _>> =
            self.variations.iter().map(|own| own.values.iter().zip(0_usize..).collect()).collect();
        // Values that are not numbers of one quantity are plotted by their place in the list.
        let unit = first.values.first().and_then(|value| split_unit(value)).map(|own| own.1);
        let unit = unit.filter(|unit| first.values.iter().all(|value| in_unit(value, unit).is_some()));
        let x = |place: usize| unit.and_then(|unit| in_unit(&first.values[place], unit)).unwrap_or(place as f64);
        let label = match unit {
            Some("") => first.key.clone(),
            Some(unit) => format!("{}, {unit}", first.key),
            None => format!("{}: {}", first.key, first.values.join(" | ")),
        };
        // For each combination of the other keys, the rows at each value of the first.
        let mut families: BTreeMap<Vec<usize>, BTreeMap<usize, Vec<&Row>>> = BTreeMap::new();
        for row in rows.rows() {
            let own = Vec::from_iter(places.iter().zip(&row.leading).map(|(places, value)| places[value]));
            families.entry(own[1..].into()).or_default().entry(own[0]).or_default().push(row);
        }

        let chart = |(column, heading): (usize, &String)| {
            let (name, mut series) = (name_of(heading), Vec::new());
            let beside = |ending: &str| {
                rows.headings().iter().position(|own| *own == heading.replacen(name, &format!("{name}{ending}"), 1))
            };
            let (error, theory) = (beside("_error")?, beside("_theory")?);
            for (color, (family, points)) in families.iter().enumerate() {
                let point = |(&place, runs): (&usize, &Vec<&Row>)| {
                    let mean = |column, power| {
                        runs.iter().map(|row| row.number(column).powi(power)).sum::<f64>() / runs.len() as f64
                    };
                    [x(place), mean(column, 1), (mean(error, 2) / runs.len() as f64).sqrt(), mean(theory, 1)]
                };
                let mut points: Vec<_> = points.iter().map(point).collect();
                points.sort_by(|a, b| a[0].total_cmp(&b[0]));
                let values = Vec::from_iter(
                    self.variations[1..].iter().zip(family).map(|(own, &place)| own.values[place].clone()),
                );
                let names =
                    self.variations[1..].iter().zip(&values).map(|(own, value)| format!("{} = {value}", own.key));
                let title = if family.is_empty() { "measured".into() } else { Vec::from_iter(names).join(", ") };
                let mut curve: Vec<_> =
                    points.iter().map(|point| [point[0], point[3]]).filter(|point| point[1].is_finite()).collect();
                if let (Some(unit), [[from, _], .., [to, _]], ..=SMOOTH_FAMILIES) = (unit, &curve[..], families.len()) {
                    let between = steps(&from.to_string(), &format!("{to} {unit}"), CURVE, false).unwrap_or_default();
                    curve = self.smooth_theory(load, name, &between, &values).unwrap_or(curve);
                }
                series.push(Series::new(if color == 0 { "theory" } else { "" }, Style::Theory, None, curve));
                series.push(Series::measured(title, color, points.iter().map(|point| [point[0], point[1], point[2]])));
            }
            Some(Chart::new(
                chart_name(heading),
                Axis::new(&label, Quantity::Number),
                Axis::new(heading, Quantity::Number),
                series,
            ))
        };
        rows.headings().iter().enumerate().filter_map(chart).filter(|chart| !chart.series.is_empty()).collect()
    }

    /// The equation of state of a plain gas at these values of the first key, which need no run.
    fn smooth_theory(&self, load: Load, name: &str, values: &[String], others: &[String]) -> Option<Vec<[f64; 2]>> {
        let point = |value: &String| {
            let scene = self.scene(load, &[std::slice::from_ref(value), others].concat()).ok()?;
            (scene.model().features().is_empty() && scene.actions().is_empty()).then_some(())?;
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
