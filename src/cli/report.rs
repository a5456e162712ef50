//! A run's summary as text.

use gasbox::{
    Scene, Summary,
    measure::{Average, Fit, SpeedHistogram},
    model::BIN_WIDTH,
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
        printable(&scene.title),
        size.trim_end()
    )
}

/// A value and its error, to the second digit of the error, and its theory to as many digits.
pub fn with_error(average: &Average, units: Units, quantity: Quantity) -> [String; 2] {
    let (mut unit, mut symbol) = units.scale(average.value, quantity);
    let magnitude = |value: f64| if value == 0.0 { 0.0 } else { value.abs().log10().floor() };
    let power = magnitude(average.value / unit);
    if !(-3.0..6.0).contains(&power) {
        unit *= 10f64.powf(power);
        symbol = format!("×1e{power} {symbol}");
    }
    let (value, error) = (average.value / unit, average.error / unit);
    let most = (5.0 - magnitude(value)).max(0.0);
    let decimals = if error > 0.0 { (1.0 - magnitude(error)).clamp(0.0, most) } else { most } as usize;
    let theory = average.theory.map_or("none".into(), |theory| format!("{:.decimals$} {symbol}", theory / unit));
    [format!("{value:.decimals$} ± {error:.decimals$} {symbol}"), theory].map(|text| text.trim_end().into())
}

/// The averages that a summary has, each with its key, its name and its quantity.
pub fn averages(
    scene: &Scene,
    summary: &Summary,
) -> impl Iterator<Item = (&'static str, &'static str, Average, Quantity)> {
    let all = [
        ("temperature", "temperature", summary.temperature, Quantity::Temperature),
        ("pressure", "pressure", summary.pressure, Quantity::pressure(scene.model().container.dimensions)),
        ("compressibility", "PV/NkT", summary.compressibility, Quantity::Number),
        ("collision_rate", "collision rate", summary.collision_rate, Quantity::Rate),
    ];
    all.into_iter().filter_map(|(key, name, average, quantity)| Some((key, name, average?, quantity)))
}

pub fn engine_name(summary: &Summary) -> String {
    summary.adapter.as_ref().map_or("CPU engine".into(), |adapter| format!("GPU engine on {adapter}"))
}

pub fn summary(scene: &Scene, summary: &Summary) -> String {
    let units = scene.units;
    let [from, to] = [summary.warm_up, summary.time].map(|time| units.show(time, Quantity::Time));
    let mut text = format!("{}Measured from time {from} to {to} by the {}\n\n", heading(scene), engine_name(summary));

    let mut table = Table::headed("<<<<", ["", "measured", "theory", "difference"]);
    let mut reasons = Vec::new();
    for (_, name, average, quantity) in averages(scene, summary) {
        let [measured, theory] = with_error(&average, units, quantity);
        let difference = match average.theory {
            Ok(theory) if average.error > 1e-6 * theory => {
                format!("{:+.1} errors", (average.value - theory) / average.error)
            }
            _ => String::new(),
        };
        reasons.extend(average.theory.err().filter(|reason| !reasons.contains(reason)));
        table.row([name.into(), measured, theory, difference]);
    }
    if summary.temperature.is_some() {
        text += &table.to_string();
        reasons.iter().for_each(|reason| text += &format!("  No theory applies, because {reason}.\n"));
        text += "\n";
    }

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
    table.row(["energy drift".into(), significant(summary.energy_drift, 2)]);
    table.row(["deepest overlap".into(), significant(summary.max_overlap, 2)]);
    if !scene.is_mechanics() {
        table.row(["speed".into(), format!("{} collisions per second", significant(summary.collisions_per_second, 3))]);
    }
    text += &table.to_string();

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
