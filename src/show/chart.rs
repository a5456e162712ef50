//! Draws the live plots.

use egui::{Color32, RichText, Stroke, Ui};
use egui_plot::{AxisHints, Bar, BarChart, GridInput, GridMark, Line, PlotBounds, Points};

use super::{Look, color32, live::Live, plots};
use crate::{
    formats::{Chart, Series, Style},
    scene::{Coloring, Plot},
    units::grouped,
};

/// Theory is a thin line over a thick one, so that both show where they agree.
fn width(style: Style) -> f32 {
    match style {
        Style::Theory => 1.4,
        Style::Bars(_) => 9.0,
        _ => 3.2,
    }
}

/// Three to six round numbers along an axis.
fn ticks(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    let decade = 10f64.powf(((high - low) / 5.5).log10().floor());
    let step_size = [1.0, 2.0, 5.0]
        .map(|factor| factor * decade)
        .into_iter()
        .find(|step| high - low < 5.5 * step)
        .unwrap_or(10.0 * decade);
    let values = (0..6).map(|k| ((low / step_size).ceil() + f64::from(k)) * step_size + 0.0);
    values.filter(|&value| value <= high).map(|value| GridMark { value, step_size }).collect()
}

/// The same, but for any at the far end, which would be cut off.
fn inner_ticks(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    ticks(input).into_iter().filter(|mark| mark.value < high - 0.04 * (high - low)).collect()
}

/// egui fills in a line that turns straight back, so of several points at one x only the first and last are kept.
fn without_spikes(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let ends = points.chunk_by(|a, b| a[0] == b[0]).flat_map(|same| [same[0], same[same.len() - 1]]);
    let mut kept = Vec::from_iter(ends);
    kept.dedup();
    kept
}

/// A row that names each series in its colour.
fn legend(ui: &mut Ui, chart: &Chart, color: impl Fn(&Series) -> Color32) {
    for series in chart.series.iter().filter(|series| !series.name.is_empty()) {
        let text = egui::WidgetText::from(RichText::new(&series.name).size(13.0));
        let text = text.into_galley(ui, Some(egui::TextWrapMode::Truncate), 160.0, egui::TextStyle::Body);
        let (rect, response) = ui.allocate_exact_size(text.size() + egui::vec2(22.0, 0.0), egui::Sense::hover());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &series.name));
        let (ends, painter) = ([0.0, 16.0].map(|x| rect.left_center() + egui::vec2(x, 0.0)), ui.painter());
        match series.style {
            Style::Points => _ = painter.circle_filled(ends[0].lerp(ends[1], 0.5), 3.5, color(series)),
            style => _ = painter.line_segment(ends, Stroke::new(width(style), color(series))),
        }
        painter.galley(rect.left_top() + egui::vec2(20.0, 0.0), text, ui.visuals().text_color());
    }
}

/// Draws a plot of these runs in so much height, with `buttons` beside its title. Returns it as data.
pub fn show(ui: &mut Ui, plot: Plot, runs: &[&Live], look: &Look, height: f32, buttons: impl FnOnce(&mut Ui)) -> Chart {
    let (chart, theme, top) = (plots::chart(plot, runs, look), look.theme, ui.cursor().top());
    let [x, y] = [0, 1].map(|axis| chart.ruler(axis, runs[0].info.scene.units));
    let bars = chart.series.iter().filter(|series| matches!(series.style, Style::Bars(_))).count();
    // A lone histogram is also the scale of the atoms' colours.
    let by_speed =
        bars == 1 && look.coloring == Coloring::Speed && chart.axes[0].quantity == crate::units::Quantity::Speed;
    let color = |series: &Series| match series.color {
        Some(_) if by_speed => color32(theme.speed(0.5)),
        own => color32(own.map_or(theme.ink, |color| theme.species(color))),
    };
    ui.horizontal(|ui| {
        ui.label(RichText::new(plots::title(plot)).strong());
        if plot == Plot::Speeds {
            ui.label(
                RichText::new(format!("{} off the axis", grouped(plots::off_the_axis(runs[0])))).weak().size(13.0),
            );
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), buttons);
    });
    ui.horizontal_wrapped(|ui| legend(ui, &chart, color));
    let frame = egui_plot::Plot::new(plot.name())
        .height((height - (ui.cursor().top() - top)).max(70.0))
        .min_size(egui::Vec2::splat(10.0));
    let number =
        |mark: GridMark, _: &_| format!("{:.*}", (-mark.step_size.log10()).ceil().max(0.0) as usize, mark.value);
    let axis =
        |hints: AxisHints<'static>, label: &str| vec![hints.label(label).label_spacing(0.0..=1.0).formatter(number)];
    let frame =
        frame.custom_x_axes(axis(AxisHints::new_x(), &x.label)).custom_y_axes(axis(AxisHints::new_y(), &y.label));
    let frame = frame.x_grid_spacer(inner_ticks).y_grid_spacer(ticks).show_grid(false);
    frame.sense(egui::Sense::hover()).allow_zoom(false).allow_scroll(false).show(ui, |plot| {
        plot.set_plot_bounds(PlotBounds::from_min_max(
            [x.ends[0], y.ends[0]],
            [x.ends[1], y.ends[1] + 0.05 * (y.ends[1] - y.ends[0])],
        ));
        // Theory is drawn last, over the rest.
        let (theories, measured): (Vec<_>, Vec<_>) =
            chart.series.iter().partition(|series| series.style == Style::Theory);
        for series in measured.into_iter().chain(theories) {
            let points = Vec::from_iter(series.points.iter().map(|point| [point[0] / x.unit, point[1] / y.unit]));
            match series.style {
                Style::Line | Style::Theory => {
                    plot.line(Line::new("", without_spikes(&points)).width(width(series.style)).color(color(series)))
                }
                Style::Points => plot.points(Points::new("", points).radius(2.6).color(color(series))),
                Style::Bars(width) => {
                    let fill = |speed: f64| match by_speed {
                        true => color32(theme.speed(speed * x.unit / runs[0].info.top_speed)),
                        false => color(series).gamma_multiply(if bars > 1 { 0.55 } else { 0.85 }),
                    };
                    let bar = |&[x_value, height]: &[f64; 2]| {
                        Bar::new(x_value, height).width(0.88 * width / x.unit).fill(fill(x_value)).stroke(Stroke::NONE)
                    };
                    plot.bar_chart(BarChart::new("", points.iter().map(bar).collect()));
                }
            }
        }
    });
    chart
}
