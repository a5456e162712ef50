//! A plot as plain data, which the window draws and which can be saved as CSV or SVG.

use super::Sheet;
use crate::{
    model::{BIN_WIDTH, SPEED_BINS},
    statistics::{SpeedHistogram, Table},
    units::{Quantity, Units, significant},
};

#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub quantity: Quantity,
    /// What it spans, if that is not just the data. Either end may be NaN.
    pub range: [f64; 2],
}

impl Axis {
    pub fn new(name: impl Into<String>, quantity: Quantity) -> Self {
        Self { name: name.into(), quantity, range: [f64::NAN; 2] }
    }

    pub fn with_zero(self) -> Self {
        Self { range: [0.0, self.range[1]], ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Line,
    /// Bars of this width.
    Bars(f64),
    Points,
    Theory,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    pub style: Style,
    /// Which of the palette's colours. `None` for that of the text.
    pub color: Option<usize>,
    pub points: Vec<[f64; 2]>,
    /// One for each point, or none.
    pub errors: Vec<f64>,
    /// The heights of a histogram are drawn for a common width of bin. This is the width of its own, over that.
    pub narrowing: f64,
}

impl Series {
    /// Points that are not known are left out.
    pub fn new(
        name: impl Into<String>,
        style: Style,
        color: Option<usize>,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        let points = points.into_iter().filter(|point| point.iter().all(|value| value.is_finite())).collect();
        Self { name: name.into(), style, color, points, errors: Vec::new(), narrowing: 1.0 }
    }

    /// Points with error bars: each is x, y and the error of y.
    pub fn measured(name: impl Into<String>, color: usize, points: impl IntoIterator<Item = [f64; 3]>) -> Self {
        let known = points.into_iter().filter(|point| point[0].is_finite() && point[1].is_finite());
        let (points, errors) = known.map(|[x, y, error]| ([x, y], error.max(0.0))).unzip();
        Self { name: name.into(), style: Style::Points, color: Some(color), points, errors, narrowing: 1.0 }
    }
}

#[derive(Clone, Debug)]
pub struct Chart {
    /// For its file.
    pub name: String,
    pub axes: [Axis; 2],
    pub series: Vec<Series>,
    /// Places along the first axis that are marked, with their names.
    pub marks: Vec<(&'static str, f64)>,
    /// An area that is shaded: at each x, from where to where.
    pub band: Vec<[f64; 3]>,
    /// Values over the whole plane, and what they are. Each row is at one y, and spans a range of x in even steps.
    pub map: Option<(Axis, Vec<MapRow>)>,
}

#[derive(Clone, Debug)]
pub struct MapRow {
    pub y: f64,
    pub span: [f64; 2],
    pub values: Vec<f64>,
}

impl MapRow {
    /// The middle of a step.
    pub fn x(&self, step: usize) -> f64 {
        self.span[0] + (self.span[1] - self.span[0]) * (step as f64 + 0.5) / self.values.len() as f64
    }
}

/// An axis as it is drawn: its label, the size of its unit, and its ends in that unit.
pub struct Ruler {
    pub label: String,
    pub unit: f64,
    pub ends: [f64; 2],
}

/// The quantities that get a plot from a table, and what to call each.
const PLOTTED: [(Quantity, &str); 14] = [
    (Quantity::Temperature, "temperature"),
    (Quantity::Pressure, "pressure"),
    (Quantity::Tension, "pressure"),
    (Quantity::Energy, "energy"),
    (Quantity::Density, "density"),
    (Quantity::AreaDensity, "density"),
    (Quantity::Speed, "flow"),
    (Quantity::Area, ""),
    (Quantity::Viscosity, ""),
    (Quantity::FlatViscosity, ""),
    (Quantity::Conductivity, ""),
    (Quantity::FlatConductivity, ""),
    (Quantity::Number, ""),
    (Quantity::Diffusivity, ""),
];

/// Tables whose times span many factors of ten. They have a column for each species.
const LOGARITHMIC: [&str; 4] = ["self_scattering", "velocity_correlation", "viscosity", "conductivity"];
/// The plot of such a table's displacements.
const SPREAD: &str = "displacement";

impl Chart {
    pub fn new(name: impl Into<String>, x: Axis, y: Axis, series: impl IntoIterator<Item = Series>) -> Self {
        Self {
            name: name.into(),
            axes: [x, y],
            series: series.into_iter().filter(|series| !series.points.is_empty()).collect(),
            marks: Vec::new(),
            band: Vec::new(),
            map: None,
        }
    }

    /// A table of two columns gives one plot. A wider one gives one for each of the main quantities in it.
    pub fn of_table(table: &Table) -> Vec<Self> {
        let Some((x, columns)) = table.columns.split_first() else { return Vec::new() };
        let is_logarithmic = LOGARITHMIC.contains(&table.name);
        let chart = |&(quantity, name): &(Quantity, &str)| {
            let own: Vec<_> = columns.iter().filter(|column| column.quantity == quantity).collect();
            let (file, label) = match (columns.len(), name) {
                (1, _) => (table.name.into(), own.first()?.name.replace('_', " ")),
                (_, "") if is_logarithmic && quantity == Quantity::Area => {
                    (format!("{}_{SPREAD}", table.name), "mean square displacement".into())
                }
                (_, "") if is_logarithmic => (table.name.into(), table.name.replace('_', " ")),
                (_, "") => return None,
                _ => (format!("{}_{name}", table.name), name.into()),
            };
            let mut series = Vec::new();
            for (color, column) in own.iter().enumerate() {
                let points = |values: &[f64]| Vec::from_iter(x.values.iter().zip(values).map(|(&x, &y)| [x, y]));
                let with_errors =
                    points(&column.values).into_iter().zip(&column.errors).map(|([x, y], &error)| [x, y, error]);
                let name = column.name.replace('_', " ");
                series.push(match column.errors.is_empty() {
                    true => Series::new(name, Style::Line, Some(color), points(&column.values)),
                    false => Series::measured(name, color, with_errors),
                });
                series.push(Series::new(
                    if color == 0 { "theory" } else { "" },
                    Style::Theory,
                    None,
                    points(&column.theory),
                ));
            }
            let chart = Self::new(file, Axis::new(&x.name, x.quantity), Axis::new(label, quantity), series);
            let axes = [is_logarithmic, (is_logarithmic && quantity == Quantity::Area) || table.name == "growth"];
            Some((0..2).filter(|&axis| axes[axis]).fold(chart, Self::with_logarithm))
        };
        PLOTTED.iter().filter_map(chart).filter(|chart| !chart.series.is_empty()).collect()
    }

    /// The same with the logarithm of the values along an axis.
    fn with_logarithm(mut self, axis: usize) -> Self {
        self.axes[axis] = Axis::new(format!("log₁₀ of {}", self.axes[axis].name), Quantity::Number);
        for Series { points, errors, .. } in &mut self.series {
            let relative = errors.iter_mut().zip(&*points).filter(|_| axis == 1);
            relative.for_each(|(error, point)| *error *= std::f64::consts::LOG10_E / point[1].max(f64::MIN_POSITIVE));
            points.iter_mut().for_each(|point| point[axis] = point[axis].max(f64::MIN_POSITIVE).log10());
        }
        self
    }

    /// Whether a file has a name that a plot of one of these tables could have.
    pub fn is_own_name<'a>(path: &std::path::Path, tables: impl Iterator<Item = &'a str>) -> bool {
        let endings = || PLOTTED.iter().map(|own| own.1).chain([SPREAD]);
        let mut names = tables.flat_map(|table| {
            endings().map(move |own| format!("{}.svg", format!("{table}_{own}").trim_end_matches('_')))
        });
        names.any(|name| path.ends_with(name))
    }

    /// A species' speeds as bars and Maxwell's curve, in percent of its atoms for each `step` of speed.
    /// Only the first `bins` are shown.
    pub fn speed_series(own: &SpeedHistogram, counts: &[f64], step: f64, bins: usize, color: usize) -> [Series; 2] {
        let width = own.bin_width.unwrap_or(BIN_WIDTH);
        let points = |values: &[f64]| {
            let height = 100.0 * step / width / values.iter().sum::<f64>();
            Vec::from_iter(
                values.iter().take(bins).enumerate().map(|(bin, value)| [(bin as f64 + 0.5) * width, height * value]),
            )
        };
        let curve = own.theory.iter().flat_map(|shares| std::iter::once([0.0; 2]).chain(points(shares)));
        [
            Series::new(&own.species, Style::Bars(width), Some(color), points(counts)),
            Series::new("Maxwell", Style::Theory, Some(color), curve),
        ]
        .map(|series| Series { narrowing: width / step, ..series })
    }

    pub fn of_speeds(speeds: &[SpeedHistogram]) -> Option<Self> {
        let step = speeds.iter().filter_map(|own| own.bin_width).reduce(f64::max)?;
        let series = speeds.iter().enumerate().filter(|own| own.1.bin_width.is_some()).flat_map(|(color, own)| {
            Self::speed_series(
                own,
                &Vec::from_iter(own.counts.iter().map(|&count| count as f64)),
                step,
                SPEED_BINS - 1,
                color,
            )
        });
        let (x, y) = (Axis::new("speed", Quantity::Speed), Axis::new("% of atoms", Quantity::Number));
        Some(Self::new("speeds", x.with_zero(), y.with_zero(), series))
    }

    /// Axis 0 or 1, in a unit that suits the data.
    pub fn ruler(&self, axis: usize, units: Units) -> Ruler {
        let Axis { name, quantity, range } = &self.axes[axis];
        let extents = self.series.iter().flat_map(|series| {
            let half = move |k: usize| match (axis, series.style) {
                (0, Style::Bars(width)) => 0.5 * width,
                (1, _) => series.errors.get(k).copied().unwrap_or(0.0),
                _ => 0.0,
            };
            series.points.iter().enumerate().map(move |(k, point)| [point[axis] - half(k), point[axis] + half(k)])
        });
        let [low, high] = extents.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0]);
        // A constant must look constant, and not like its rounding errors.
        let size = low.abs().max(high.abs());
        let margin = (0.06 * (high - low)).max(0.5 * (0.04 * size - (high - low)));
        let margin = if margin > 0.0 { margin } else { 1.0 };
        let low = if range[0].is_nan() { low - margin } else { range[0].min(low) };
        let high = if range[1].is_nan() { high + margin } else { range[1].max(low + f64::MIN_POSITIVE) };
        let size = low.abs().max(high.abs());
        let (mut unit, mut symbol) = units.scale(size, *quantity);
        let power = 3.0 * ((size / unit).log10() / 3.0).floor();
        if !(1e-2..1e5).contains(&(size / unit)) {
            (unit, symbol) = (unit * 10f64.powf(power), format!("1e{power} {symbol}"));
        }
        let common = self.series.iter().find_map(|series| match series.style {
            Style::Bars(width) if axis == 1 && series.narrowing != 1.0 => {
                let (step, (unit, symbol)) =
                    (width / series.narrowing, units.scale(width / series.narrowing, self.axes[0].quantity));
                let digits = significant(step / unit, 3);
                let digits = if digits.contains('.') && !digits.contains('e') {
                    digits.trim_end_matches('0').trim_end_matches('.')
                } else {
                    &digits
                };
                Some(format!("{digits} {symbol}").trim_end().to_string())
            }
            _ => None,
        });
        let name = common.map_or(name.clone(), |step| format!("{name} per {step}"));
        let label = if symbol.is_empty() { name } else { format!("{name}, {}", symbol.trim_end()) };
        Ruler { label, unit, ends: [low / unit, high / unit] }
    }

    /// One column for each quantity. Series share a row where they have the same x.
    pub fn to_csv(&self, units: Units) -> Vec<u8> {
        let (mut sheet, [x, y]) = (Sheet::default(), &self.axes);
        sheet.heading(&x.name, x.quantity, units);
        if let Some((value, rows)) = &self.map {
            sheet.heading(&y.name, y.quantity, units).heading(&value.name, value.quantity, units).end_row();
            for row in rows {
                row.values
                    .iter()
                    .enumerate()
                    .for_each(|(k, &own)| sheet.number(row.x(k)).number(row.y).number(own).end_row());
            }
            return sheet.finish();
        }
        let has_several = self.series.iter().any(|series| series.name.is_empty());
        let (mut measured, mut theory) = ("", "");
        let (mut rows, mut places) = (Vec::<(f64, Vec<Option<f64>>)>::new(), std::collections::HashMap::new());
        for (column, series) in self.series.iter().enumerate() {
            // A legend names only the first of several curves of one theory.
            if !series.name.is_empty() {
                *(if series.style == Style::Theory { &mut theory } else { &mut measured }) = &series.name;
            }
            let name = match has_several && series.style == Style::Theory {
                true => format!("{}, {theory} for {measured}", y.name),
                false => format!("{}, {}", y.name, series.name),
            };
            sheet.heading(&name, y.quantity, units);
            for &[at, value] in &series.points {
                let free = places.get(&at.to_bits()).copied().filter(|&row: &usize| rows[row].1[column].is_none());
                let row = free.unwrap_or_else(|| {
                    rows.push((at, vec![None; self.series.len()]));
                    rows.len() - 1
                });
                places.insert(at.to_bits(), row);
                rows[row].1[column] = Some(value * series.narrowing);
            }
        }
        sheet.end_row();
        // A path that turns back keeps its order.
        if self.series.iter().all(|series| series.points.is_sorted_by(|a, b| a[0] <= b[0])) {
            rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        for (at, values) in rows {
            values.into_iter().fold(sheet.number(at), Sheet::number).end_row();
        }
        sheet.finish()
    }
}
