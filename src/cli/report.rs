//! A run's summary as text.

use gasbox::{
    Scene, Summary,
    measure::{Average, Fit, SpeedHistogram},
    model::{BIN_WIDTH, Ledger},
    run::Figure,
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

/// A value and its error, to the second digit of the error, and its theory to as many digits.
pub fn with_error(average: &Average, units: Units, quantity: Quantity) -> [String; 2] {
    let size = average.value.abs().max(average.error);
    let (mut unit, mut symbol) = units.scale(size, quantity);
    let magnitude = |value: f64| if value == 0.0 { 0.0 } else { value.abs().log10().floor() };
    let power = magnitude(size / unit);
    if !(-3.0..6.0).contains(&power) {
        unit *= 10f64.powf(power);
        symbol = format!("×1e{power} {symbol}");
    }
    let (value, error) = (average.value / unit, average.error / unit);
    let most = (5.0 - magnitude(size / unit)).max(0.0);
    let decimals = if error > 0.0 { (1.0 - magnitude(error)).clamp(0.0, most) } else { most } as usize;
    let theory = average.theory.map_or("none".into(), |theory| format!("{:.decimals$} {symbol}", theory / unit));
    let error =
        if error > 0.5 * 0.1f64.powi(decimals as i32) { format!(" ± {error:.decimals$}") } else { String::new() };
    [format!("{value:.decimals$}{error} {symbol}"), theory].map(|text| text.trim_end().into())
}

/// The same for a figure.
pub fn figure(figure: &Figure, units: Units) -> [String; 2] {
    let average = Average {
        value: figure.value.unwrap_or(0.0),
        error: figure.error.unwrap_or(0.0),
        theory: figure.theory,
        theory_error: 0.0,
        blocks: 0,
    };
    let whole = |value: f64| figure.quantity == Quantity::Number && value.fract() == 0.0;
    let [measured, theory] = with_error(&average, units, figure.quantity);
    match figure.value {
        None => ["none".into(), figure.theory.map_or("none".into(), |theory| units.show(theory, figure.quantity))],
        Some(value) if figure.error.is_none() && whole(value) && figure.theory.is_ok_and(whole) => {
            [value, average.theory.unwrap_or(0.0)].map(|count| count.to_string())
        }
        _ => [measured, theory],
    }
}

pub fn engine_name(summary: &Summary) -> String {
    summary.adapter.as_ref().map_or("CPU engine".into(), |adapter| format!("GPU engine on {adapter}"))
}

/// The scene's figures and the averages, each beside its theory.
fn measurements(scene: &Scene, summary: &Summary) -> String {
    let figures = summary.figures.iter().chain(summary.measurements.iter().map(|own| &own.1));
    let figures = figures
        .map(|found| (printable(&found.name), figure(found, scene.units), found.value.zip(found.error), found.theory));
    let averages = summary.averages().into_iter().filter_map(|(_, name, quantity, average)| {
        let average = average?;
        let sample = Some((average.value, average.error.hypot(average.theory_error)));
        Some((name.into(), with_error(&average, scene.units, quantity), sample, average.theory))
    });
    let mut table = Table::headed("<<<<", ["", "measured", "theory", "difference"]);
    let mut reasons: Vec<(&str, Vec<String>)> = Vec::new();
    for (name, [measured, expected], sample, theory) in averages.chain(figures) {
        let difference = match (sample, theory) {
            (Some((value, error)), Ok(theory)) if error > 1e-6 * theory.abs() => {
                format!("{:+.1} σ", (value - theory) / error)
            }
            _ => String::new(),
        };
        match (theory, reasons.iter_mut().find(|reason| Err(reason.0) == theory)) {
            (_, Some(reason)) => reason.1.push(name.clone()),
            (Err(reason), None) => reasons.push((reason, vec![name.clone()])),
            _ => {}
        }
        table.row([name, measured, expected, difference]);
    }
    let notes = reasons.iter().map(|(reason, names)| format!("  No theory for {}: {reason}.\n", names.join(", ")));
    if summary.temperature.is_some() || summary.figures.len() + summary.measurements.len() > 0 {
        format!("{table}{}\n", notes.collect::<String>())
    } else {
        String::new()
    }
}

pub fn summary(scene: &Scene, summary: &Summary) -> String {
    let units = scene.units;
    let [from, to] = [summary.warm_up, summary.time].map(|time| units.show(time, Quantity::Time));
    let mut text = format!("{}Measured from time {from} to {to} by the {}\n\n", heading(scene), engine_name(summary));

    text += &measurements(scene, summary);

    let vector = |values: &[f64], quantity| {
        let (unit, symbol) = units.scale(values.iter().fold(0.0, |most, value| value.abs().max(most)), quantity);
        let values: Vec<_> = values.iter().map(|value| significant(value / unit, 6)).collect();
        format!("({}) {symbol}", values.join(", "))
    };
    let mut table = Table::new("<<");
    table.row(["pair collisions".into(), grouped(summary.pair_collisions)]);
    table.row(["wall collisions".into(), grouped(summary.wall_collisions)]);
    table.row(["kinetic energy".into(), units.show(summary.kinetic_energy, Quantity::Energy)]);
    if scene.is_mechanics() {
        table.row(["momentum".into(), vector(&summary.momentum, Quantity::Momentum)]);
    }
    let Ledger { work, heat, dissipated } = summary.ledger;
    let energies = [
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

    if !summary.walls.is_empty() && (!scene.model().is_plain() || scene.is_mechanics() || !scene.actions().is_empty()) {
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
