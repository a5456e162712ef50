//! A run's summary as text.

use gasbox::{
    Scene, Summary,
    analysis::{Bound, Figure},
    model::{BIN_WIDTH, Ledger},
    statistics::{Average, Fit, SpeedHistogram},
    theory::Theory,
    units::{Quantity, Units, grouped, significant},
};

use super::table::Table;

const BAR_WIDTH: f64 = 46.0;
/// A fit this unlikely is called a failure.
const UNLIKELY: f64 = 1e-3;

/// Users' text, with nothing in it that could steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn heading(scene: &Scene) -> String {
    let (model, units) = (scene.model(), scene.units);
    let container = &model.container;
    let (unit, symbol) = units.scale(container.size.max_element(), Quantity::Length);
    let sides: Vec<_> = container.axes().map(|axis| significant(container.size[axis] / unit, 4)).collect();
    let boundary = match container.periodic_axes().count() {
        0 => "walled",
        _ if container.has_walls() => "partly periodic",
        _ => "periodic",
    };
    let size = format!("{} {symbol}", sides.join(" × "));
    let (atoms, packing) = (grouped(model.atoms() as u64), significant(model.packing(), 3));
    let noun = if model.atoms() == 1 { "atom" } else { "atoms" };
    format!(
        "{}\n{atoms} {noun} in a {boundary} box of {}, packing {packing}\n",
        printable(&scene.title) + if scene.lesson.is_empty() { "" } else { "\n" } + &printable(&scene.lesson),
        size.trim_end()
    )
}

/// One line of results.
#[derive(Clone, Copy)]
pub struct Line {
    value: Option<f64>,
    /// It is 0 for a value that is exact.
    error: f64,
    theory: Theory,
    theory_error: f64,
    bound: Option<Bound>,
    ends: Option<[f64; 2]>,
    is_too_short: bool,
    quantity: Quantity,
}

impl Line {
    pub fn of_average(
        &Average { value, error, theory, theory_error, ends, is_too_short, .. }: &Average,
        quantity: Quantity,
    ) -> Self {
        Self { value: Some(value), error, theory, theory_error, bound: None, ends, is_too_short, quantity }
    }

    pub fn of_figure(&Figure { value, error, theory, theory_error, bound, quantity, .. }: &Figure) -> Self {
        Self {
            value,
            error: error.unwrap_or(0.0),
            theory,
            theory_error,
            bound,
            ends: None,
            is_too_short: false,
            quantity,
        }
    }

    /// What was measured, to the second digit of its error; its theory, to as many digits;
    /// and how far apart the two are, by the numbers as they are shown.
    pub fn cells(&self, units: Units) -> [String; 3] {
        let size = self
            .ends
            .map_or(self.value.or(self.theory.ok()).unwrap_or(0.0).abs(), |ends| ends[0].abs().max(ends[1].abs()))
            .max(self.error);
        let (mut unit, mut symbol) = units.scale(size, self.quantity);
        let magnitude = |value: f64| if value == 0.0 { 0.0 } else { value.abs().log10().floor() };
        let power = magnitude(size / unit);
        if !(-3.0..6.0).contains(&power) {
            unit *= 10f64.powf(power);
            symbol = format!("×1e{power} {symbol}");
        }
        let is_count = self.quantity == Quantity::Number
            && self.error == 0.0
            && self.value.iter().chain(&self.theory).all(|own| own.fract() == 0.0);
        let most = if is_count { 0.0 } else { (5.0 - magnitude(size / unit)).max(0.0) };
        let decimals = match self.ends {
            Some(_) => (most - 3.0).max(0.0),
            None if self.error > 0.0 => (1.0 - magnitude(self.error / unit)).clamp(0.0, most),
            None => most,
        } as usize;
        let shown =
            |value: f64| (value / unit * 10f64.powi(decimals as i32)).round() / 10f64.powi(decimals as i32) + 0.0;
        let with_error = |value: f64, error: f64| {
            let error = if shown(error) > 0.0 { format!(" ± {:.decimals$}", shown(error)) } else { String::new() };
            format!("{:.decimals$}{error} {symbol}", shown(value)).trim_end().to_string()
        };
        let measured = match (self.ends, self.value) {
            (Some([first, last]), _) => format!("from {:.decimals$} to {}", shown(first), with_error(last, 0.0)),
            (_, Some(value)) => with_error(value, if self.is_too_short { 0.0 } else { self.error }),
            _ => "none".into(),
        };
        let limit = self.bound.map_or("", |bound| if bound == Bound::Upper { "at most " } else { "at least " });
        let theory = match self.theory {
            Ok(theory) => format!("{limit}{}", with_error(theory, self.theory_error)),
            Err(why) => if why.is_empty() { "" } else { "none" }.into(),
        };
        let combined = shown(self.error).hypot(shown(self.theory_error));
        let difference = match (self.value, self.theory) {
            (Some(value), Ok(theory)) if combined > 0.0 && self.bound.is_none() && !self.is_too_short => {
                format!("{:+.1} σ", (shown(value) - shown(theory)) / combined)
            }
            _ => String::new(),
        };
        [measured, theory, difference]
    }
}

pub fn engine_name(summary: &Summary) -> String {
    summary.adapter.as_ref().map_or("CPU engine".into(), |adapter| format!("GPU engine on {adapter}"))
}

/// The scene's figures and the averages, each beside its theory.
fn measurements(scene: &Scene, summary: &Summary) -> String {
    let figures = summary.figures.iter().chain(summary.measurements.iter().map(|own| &own.1));
    let averages = summary
        .averages()
        .into_iter()
        .filter_map(|(_, name, quantity, average)| Some((name.into(), Line::of_average(&average?, quantity))));
    let mut table = Table::headed("<<<<", ["", "measured", "theory", "difference"]);
    let (mut reasons, mut too_short): (Vec<(_, Vec<String>)>, _) = (Vec::new(), Vec::new());
    for (name, line) in averages.chain(figures.map(|own| (printable(&own.name), Line::of_figure(own)))) {
        let why = line.theory.err().filter(|why| !why.is_empty());
        let reason = why.map(|why| (if line.value.is_some() { "No theory for" } else { "No value for" }, why));
        match (reason, reasons.iter_mut().find(|own| Some(own.0) == reason)) {
            (_, Some(own)) => own.1.push(name.clone()),
            (Some(reason), None) => reasons.push((reason, vec![name.clone()])),
            _ => {}
        }
        too_short.extend((line.is_too_short && line.ends.is_none()).then(|| name.clone()));
        table.row([name].into_iter().chain(line.cells(scene.units)));
    }
    let mut notes: String =
        reasons.iter().map(|((lack, reason), names)| format!("  {lack} {}: {reason}.\n", names.join(", "))).collect();
    if !too_short.is_empty() {
        notes += &format!(
            "  No error for {}: the run is too short for a gas that is so dense, or is changing.\n",
            too_short.join(", ")
        );
    }
    let has_lines = summary.temperature.is_some() || summary.figures.len() + summary.measurements.len() > 0;
    if has_lines { format!("{table}{notes}\n{}", parts(summary)) } else { String::new() }
}

/// The species of a mixture, and the chambers of a box with partitions.
fn parts(summary: &Summary) -> String {
    let (units, dimensions) = (summary.units, summary.momentum.len());
    let cells = |name: String, count: usize, temperature: Option<Average>, pressure: Option<Average>| {
        let shown = |own: Option<Average>, quantity| {
            own.map_or("none".into(), |own| Line::of_average(&own, quantity).cells(units)[0].clone())
        };
        [
            name,
            grouped(count as u64),
            shown(temperature, Quantity::Temperature),
            shown(pressure, Quantity::pressure(dimensions)),
        ]
    };
    let mut species = Table::headed("<><<", ["species", "atoms", "temperature", "partial pressure"]);
    summary
        .species
        .iter()
        .for_each(|own| species.row(cells(printable(&own.name), own.count, own.temperature, own.pressure)));
    let mut chambers = Table::headed("<><<<", ["chamber", "atoms", "temperature", "pressure", "volume"]);
    for (k, own) in summary.chambers.iter().enumerate() {
        chambers.row(
            cells(k.to_string(), own.count, own.temperature, own.pressure)
                .into_iter()
                .chain([units.show(own.volume, Quantity::volume(dimensions))]),
        );
    }
    let tables = [(summary.species.len(), species), (summary.chambers.len(), chambers)];
    tables.into_iter().filter(|own| own.0 > 1).map(|own| format!("{}\n", own.1)).collect()
}

/// What was discarded, and what cut the run short.
fn course(scene: &Scene, summary: &Summary) -> String {
    let [from, to] = [summary.warm_up, summary.time].map(|time| scene.units.show(time, Quantity::Time));
    let discarded = match (summary.found_warm_up, summary.unsettled) {
        (false, _) => String::new(),
        (_, None) if summary.warm_up == 0.0 => "The gas was steady from the start, so nothing was discarded.\n".into(),
        (_, None) => format!("The time up to {from} was discarded, while the gas settled.\n"),
        (_, Some(why)) => {
            format!("Nothing was discarded, since the gas did not settle: {why}. A later --until gives it longer.\n")
        }
    };
    let stopped = summary.stopped.map(|_| {
        format!("The run STOPPED EARLY, at time {to} and a packing of {}.\n", significant(summary.packing, 4))
    });
    let grown = scene.model().parts.growth.filter(|_| summary.stopped.is_none()).map_or(String::new(), |growth| {
        let short = growth.to.filter(|&to| summary.packing < to - 1e-9).map(|to| format!(", short of {to}"));
        format!(
            "The atoms have grown to a packing of {}{}.\n",
            significant(summary.packing, 4),
            short.unwrap_or_default()
        )
    });
    format!(
        "Measured from time {from} to {to} by the {}\n{grown}{discarded}{}",
        engine_name(summary),
        stopped.unwrap_or_default()
    )
}

pub fn summary(scene: &Scene, summary: &Summary) -> String {
    let units = scene.units;
    let mut text = format!("{}{}\n", heading(scene), course(scene, summary));
    text += &measurements(scene, summary);

    let vector = |values: &[f64], quantity| {
        let (unit, symbol) = units.scale(values.iter().fold(0.0, |most, value| value.abs().max(most)), quantity);
        let values: Vec<_> = values.iter().map(|value| significant(value / unit, 6)).collect();
        format!("({}) {symbol}", values.join(", "))
    };
    let mut table = Table::new("<<");
    table.row(["pair collisions".into(), grouped(summary.pair_collisions)]);
    table.row(["wall collisions".into(), grouped(summary.wall_collisions)]);
    if summary.well_energy.is_some() {
        table.row(["events at well edges".into(), grouped(summary.edge_events)]);
        table.row(["bound pairs".into(), grouped(summary.bound_pairs)]);
    }
    table.row(["kinetic energy".into(), units.show(summary.kinetic_energy, Quantity::Energy)]);
    if scene.is_mechanics() {
        table.row(["momentum".into(), vector(&summary.momentum, Quantity::Momentum)]);
    }
    let Ledger { work, heat, dissipated } = summary.ledger;
    let energies = [
        ("rotational energy", summary.rotational_energy),
        ("potential energy", summary.potential_energy),
        ("work done on the atoms", work),
        ("heat given to them", heat),
        ("dissipated", dissipated),
    ];
    for (name, energy) in energies.into_iter().filter(|energy| energy.1 != 0.0) {
        table.row([name.into(), units.show(energy, Quantity::Energy)]);
    }
    if summary.guarded_collisions > 0 {
        let speed = units.show(scene.model().parts.rest_speed, Quantity::Speed);
        table.row([
            "guarded hits".into(),
            format!("{}, not slowed below {speed} lest they never end", grouped(summary.guarded_collisions)),
        ]);
    }
    table.row(["energy drift".into(), significant(summary.energy_drift, 2)]);
    table.row(["deepest overlap".into(), significant(summary.max_overlap, 2)]);
    if !scene.is_mechanics() {
        table.row([
            "computed at".into(),
            format!("{} collisions per wall-clock second", significant(summary.collisions_per_second, 3)),
        ]);
    }
    text += &table.to_string();

    if !summary.walls.is_empty()
        && (!scene.model().features().is_empty() || scene.is_mechanics() || !scene.actions().is_empty())
    {
        let mut table = Table::headed("<>>", ["wall", "hits", "mean force"]);
        for wall in &summary.walls {
            table.row([
                wall.side.clone(),
                grouped(wall.hits),
                wall.force.map_or("none".into(), |force| units.show(force, Quantity::Force)),
            ]);
        }
        text += &format!("\n{table}");
    }
    if (1..=32).contains(&summary.balls.len()) {
        let mut table = Table::headed("><<", ["ball", "position", "velocity"]);
        for (id, ball) in summary.balls.iter().enumerate() {
            table.row([
                id.to_string(),
                vector(&ball.position, Quantity::Length),
                vector(&ball.velocity, Quantity::Speed),
            ]);
        }
        text += &format!("\n{table}");
    }
    summary.speeds.iter().fold(text, |text, speeds| text + "\n" + &histogram(speeds, units))
}

pub fn p_value(p_value: f64) -> String {
    if p_value < 1e-9 { "p < 1e-9".into() } else { format!("p = {}", significant(p_value, 2)) }
}

fn verdict(fit: &Fit) -> String {
    let verdict = if fit.p_value < UNLIKELY { "The speeds do not follow" } else { "The speeds follow" };
    let (chi, degrees) = (fit.chi_squared, fit.degrees_of_freedom);
    format!("  {verdict} Maxwell's law: χ² = {chi:.1} for {degrees} degrees of freedom, {}\n", p_value(fit.p_value))
}

fn histogram(speeds: &SpeedHistogram, units: Units) -> String {
    let total = speeds.total() as f64;
    // Two bins to a line.
    let seen: Vec<f64> = speeds.counts.chunks(2).map(|bins| bins.iter().sum::<u64>() as f64 / total).collect();
    let law: Vec<f64> =
        speeds.theory.iter().flat_map(|shares| shares.chunks(2)).map(|bins| bins.iter().sum()).collect();
    let tallest = seen.iter().chain(&law).copied().fold(0.0, f64::max);
    let lines = (0..seen.len())
        .rposition(|line| seen[line] > 0.0 || law.get(line).is_some_and(|&share| share > 1e-3))
        .unwrap_or(0)
        + 1;

    let width = 2.0 * speeds.bin_width.unwrap_or(BIN_WIDTH);
    let symbol = if speeds.bin_width.is_some() { units.scale(width, Quantity::Speed).1 } else { "√(kT/m)".into() };
    let mut table = Table::headed("><>>", [&symbol, "", "seen", if law.is_empty() { "" } else { "Maxwell" }]);
    for line in 0..lines {
        let length = |share: f64| (share / tallest * BAR_WIDTH).round() as usize;
        let mut bar: Vec<_> =
            (0..=BAR_WIDTH as usize).map(|k| if k < length(seen[line]) { '█' } else { ' ' }).collect();
        let expected = law.get(line).map_or(String::new(), |&share| {
            bar[length(share)] = '•';
            format!("{:.1}%", 100.0 * share)
        });
        let edge = |line: usize| significant(line as f64 * width, 3);
        let range = if line + 1 == seen.len() {
            format!("over {}", edge(line))
        } else {
            format!("{} to {}", edge(line), edge(line + 1))
        };
        table.row([range, bar.into_iter().collect(), format!("{:.1}%", 100.0 * seen[line]), expected]);
    }
    let key = if law.is_empty() { "" } else { "; • is Maxwell's law for this many atoms" };
    let fit = speeds.fit.as_ref().map_or(String::new(), verdict);
    format!("Speeds of {} ({} samples{key})\n{table}{fit}", printable(&speeds.species), grouped(speeds.total()))
}
