//! The lesson's results so far, beside their theory.

use egui::{RichText, Ui};

use super::live::Live;
use crate::{
    analysis::{Bound, Figure},
    units::{Quantity, Units, significant},
};

/// A result's value with its error, and its theory; or nothing, if it has no value yet.
pub fn words(figure: &Figure, units: Units) -> Option<[String; 2]> {
    let (value, (unit, symbol)) = (figure.value?, units.scale(figure.value?, figure.quantity));
    let is_count = |own: f64| own.fract() == 0.0 && own.abs() < 1e9 && figure.quantity == Quantity::Number;
    let show = |own: f64| if is_count(own) { own.to_string() } else { units.show(own, figure.quantity) };
    let with_error = |value: f64, error: Option<f64>| match error.filter(|&error| error > 1e-4 * value.abs()) {
        Some(error) => {
            let digits =
                ((value / unit).abs().log10().floor() - (error / unit).log10().floor() + 2.0).clamp(1.0, 6.0) as usize;
            format!("{} ± {} {symbol}", significant(value / unit, digits), significant(error / unit, 2))
                .trim_end()
                .into()
        }
        None => show(value),
    };
    // A theory's own uncertainty is shown where it matters beside the measurement's.
    let doubt =
        Some(figure.theory_error).filter(|&own| own > 0.5 * figure.error.unwrap_or(0.0) && figure.bound.is_none());
    let word = figure.bound.map_or("theory", |bound| if bound == Bound::Upper { "at most" } else { "at least" });
    let theory = figure.theory.map_or(String::new(), |own| format!("{word} {}", with_error(own, doubt)));
    Some([with_error(value, figure.error), theory])
}

/// A line for each of the first results.
pub fn show(ui: &mut Ui, live: &Live, most: usize) {
    let known = live.findings.figures.iter().filter_map(|own| Some((own, words(own, live.info.scene.units)?)));
    for (figure, [measured, theory]) in known.take(most) {
        let theory = if theory.is_empty() { theory } else { format!(" ({theory})") };
        let tip = match figure.theory {
            Err(why) if !why.is_empty() => format!("Measured so far. There is no theory, since {why}"),
            _ => "Measured so far, with one standard error if it has any".into(),
        };
        let line = RichText::new(format!("{}: {measured}{theory}", figure.name)).size(14.0);
        ui.label(line.strong()).on_hover_text(tip);
    }
}
