//! The live histogram of speeds, with Maxwell's curve over it.

use eframe::egui::{self, Color32, Stroke};
use egui_plot::{Bar, BarChart, Line, Plot};

use super::live::Live;
use crate::{
    measure::SpeedHistogram,
    model::{BIN_WIDTH, SPEED_BINS},
    render::palette,
    scene::Coloring,
    units::{Quantity, grouped},
};

/// The bins on the axis. It ends at four thermal speeds, and what lies beyond is counted in words.
const SHOWN: usize = 32;

/// A species with no more atoms than this would only be spikes that dwarf the others.
const FEW: f64 = 5.0;

pub fn color32([r, g, b]: palette::Color) -> Color32 {
    Color32::from_rgb(r, g, b)
}

/// One species' histogram, as a density over speed.
struct Series {
    bars: BarChart,
    curve: Option<Line<'static>>,
    width: f64,
    tallest: f64,
}

fn series(live: &Live, species: usize, counts: &[f64; SPEED_BINS], coloring: Coloring) -> Option<Series> {
    let (scene, total) = (&live.info.scene, counts.iter().sum::<f64>());
    let name = scene.species_name(species);
    // The curve is for the present temperature, which shows how far a changing gas is from equilibrium.
    let kt = Some(live.now.thermal_energy()).filter(|kt| kt.is_normal());
    let law = SpeedHistogram::new(&live.model, species, name, live.histogram_energy, kt);
    // Balls of different masses have no one scale of speed, and can only be shown alone, in thermal speeds.
    let alone = scene.model().species() == 1;
    let width = law.bin_width.or(alone.then_some(BIN_WIDTH)).filter(|_| total > if alone { 0.0 } else { FEW })?;
    let lightest = live.model.range(|kind| kind.mass)?.0;
    // Heights are in percent of the atoms in a bin of the lightest species, so that all curves enclose the same area.
    let height =
        law.bin_width.map_or(100.0, |width| 100.0 * BIN_WIDTH * (live.histogram_energy / lightest).sqrt() / width);
    let middle = |bin: usize| (bin as f64 + 0.5) * width;
    let own_color = color32(palette::species(species));
    let bar = |bin: usize| {
        let by_speed = coloring == Coloring::Speed && alone && law.bin_width.is_some();
        let color = if by_speed {
            color32(palette::speed(middle(bin) / live.info.top_speed))
        } else {
            own_color.gamma_multiply(0.6)
        };
        Bar::new(middle(bin), height * counts[bin] / total).width(0.88 * width).fill(color).stroke(Stroke::NONE)
    };
    let shares = law.theory.as_deref().unwrap_or_default();
    let curve = law.theory.as_ref().map(|shares| {
        let points = std::iter::once([0.0; 2]).chain((0..SHOWN).map(|bin| [middle(bin), height * shares[bin]]));
        Line::new(if alone { "Maxwell" } else { name }, points.collect::<Vec<_>>()).width(2.0).color(if alone {
            Color32::WHITE
        } else {
            own_color
        })
    });
    let tallest = counts
        .iter()
        .map(|count| 1.05 * count / total)
        .chain(shares.iter().map(|share| 1.5 * share))
        .fold(0.0, f64::max);
    Some(Series { bars: BarChart::new("", (0..SHOWN).map(bar).collect()), curve, width, tallest: height * tallest })
}

pub fn show(ui: &mut egui::Ui, live: &Live, averaged: bool, coloring: Coloring) {
    let now: Vec<_> = live.now.speeds.iter().map(|bins| bins.map(|count| count as f64)).collect();
    let counts = if averaged { &live.mean_speeds } else { &now };
    let all: Vec<_> =
        counts.iter().enumerate().filter_map(|(species, counts)| series(live, species, counts, coloring)).collect();
    let end = all.iter().map(|series| SHOWN as f64 * series.width).fold(0.0, f64::max);
    let top = all.iter().map(|series| series.tallest).fold(0.0, f64::max);
    let symbol = live.info.scene.units.scale(end, Quantity::Speed).1;
    let label = match (end == SHOWN as f64 * BIN_WIDTH, symbol.is_empty()) {
        (true, _) => "speed, in √(kT/m)".into(),
        (false, true) => "speed".into(),
        (false, false) => format!("speed, {symbol}"),
    };
    Plot::new("speeds")
        .height(250.0)
        .x_axis_label(label)
        .y_axis_label("% of atoms")
        .legend(egui_plot::Legend::default())
        .show_grid(false)
        .sense(egui::Sense::hover())
        .allow_zoom(false)
        .allow_scroll(false)
        .show(ui, |plot| {
            plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max(
                [0.0, 0.0],
                [end.max(f64::MIN_POSITIVE), top.max(1.0)],
            ));
            let (bars, curves): (Vec<_>, Vec<_>) = all.into_iter().map(|series| (series.bars, series.curve)).unzip();
            bars.into_iter().for_each(|bars| plot.bar_chart(bars));
            curves.into_iter().flatten().for_each(|curve| plot.line(curve));
        });
    let beyond: u64 = live.now.speeds.iter().flat_map(|bins| &bins[SHOWN..]).sum();
    ui.weak(format!("Atoms too fast for the plot: {}", grouped(beyond)));
}
