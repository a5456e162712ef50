//! Draws the live plots.

use egui::{Align2, Color32, FontId, Mesh, Rect, RichText, Shape, Stroke, Ui};
use egui_plot::{AxisHints, Bar, BarChart, GridInput, GridMark, Line, PlotBounds, PlotPoint, Points};

use super::{Look, color32, live::Live, plots};
use crate::{
    formats::{Chart, Series, Style},
    scene::{Coloring, Plot},
    units::grouped,
};

/// Theory is a broad, faint line behind the data, so that both show where they agree.
fn width(style: Style) -> f32 {
    match style {
        Style::Theory => 6.0,
        Style::Bars(_) => 9.0,
        _ => 2.4,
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

/// The shaded area and the map, which lie under all else.
fn ground(chart: &Chart, look: &Look, place: impl Fn(f64, f64) -> egui::Pos2) -> Mesh {
    let mut mesh = Mesh::default();
    for (k, &[x, from, to]) in (0..).zip(&chart.band) {
        [from, to]
            .into_iter()
            .for_each(|y| mesh.colored_vertex(place(x, y), color32(look.theme.brass).gamma_multiply(0.35)));
        (2 * k..2 * k + 2).filter(|_| k > 0).for_each(|last| mesh.add_triangle(last - 2, last - 1, last));
    }
    let rows = chart.map.as_ref().map_or(&[][..], |map| &map.1);
    let values = || rows.iter().flat_map(|row| &row.values).copied();
    let (least, most) = (values().fold(f64::INFINITY, f64::min), values().fold(0.0, f64::max));
    for (row, end) in rows.iter().zip(rows.iter().skip(1).map(|next| next.y).chain([chart.axes[1].range[1]])) {
        let half = 0.5 * (row.span[1] - row.span[0]) / row.values.len() as f64;
        for (k, value) in row.values.iter().enumerate() {
            let rect = Rect::from_two_pos(place(row.x(k) - half, row.y), place(row.x(k) + half, end));
            mesh.add_colored_rect(rect, color32(look.theme.speed(((value - least) / (most - least)).max(0.0))));
        }
    }
    mesh
}

/// Draws a plot of these runs in so much height, with `buttons` beside its title. Returns it as data.
pub fn show(ui: &mut Ui, plot: Plot, runs: &[&Live], look: &Look, height: f32, buttons: impl FnOnce(&mut Ui)) -> Chart {
    let (chart, top) = (plots::chart(plot, runs, look), ui.cursor().top());
    ui.horizontal(|ui| {
        ui.label(RichText::new(plots::title(plot)).strong());
        let fast = if plot == Plot::Speeds { runs[0].off_the_axis() } else { 0 };
        if fast > 0 {
            ui.label(RichText::new(format!("{} too fast to show", grouped(fast))).weak().size(13.0));
        }
        if plot == Plot::DensityMap {
            ui.label(RichText::new("lighter is denser").weak().size(13.0));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), buttons);
    });
    draw(ui, &chart, runs[0], look, top + height);
    chart
}

/// Draws a chart with its legend, down to `bottom`.
pub fn draw(ui: &mut Ui, chart: &Chart, live: &Live, look: &Look, bottom: f32) {
    let (theme, [x, y]) = (look.theme, [0, 1].map(|axis| chart.ruler(axis, live.info.scene.units)));
    let bars = chart.series.iter().filter(|series| matches!(series.style, Style::Bars(_))).count();
    // A lone histogram is also the scale of the atoms' colours.
    let by_speed = bars == 1 && look.coloring == Coloring::Speed && chart.axes[0].name == "speed";
    let color = |series: &Series| {
        let own = match (series.color, series.style) {
            (Some(_), Style::Bars(_)) if by_speed => theme.speed(0.5),
            (own, _) => own.map_or(theme.ink, |color| theme.species(color)),
        };
        color32(own).gamma_multiply(if series.style == Style::Theory { 0.5 } else { 1.0 })
    };
    ui.horizontal_wrapped(|ui| legend(ui, chart, color));
    let under = ui.painter().add(Shape::Noop);
    let frame = egui_plot::Plot::new(&chart.name)
        .height((bottom - ui.cursor().top()).max(60.0))
        .min_size(egui::Vec2::splat(10.0));
    let number =
        |mark: GridMark, _: &_| format!("{:.*}", (-mark.step_size.log10()).ceil().max(0.0) as usize, mark.value);
    let axis =
        |hints: AxisHints<'static>, label: &str| vec![hints.label(label).label_spacing(0.0..=1.0).formatter(number)];
    let frame =
        frame.custom_x_axes(axis(AxisHints::new_x(), &x.label)).custom_y_axes(axis(AxisHints::new_y(), &y.label));
    let frame = frame.x_grid_spacer(inner_ticks).y_grid_spacer(ticks).show_grid(false);
    let frame = frame
        .show_background(false)
        .sense(egui::Sense::hover())
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false);
    let drawn = frame.show(ui, |plot| {
        plot.set_plot_bounds(PlotBounds::from_min_max(
            [x.ends[0], y.ends[0]],
            [x.ends[1], y.ends[1] + 0.05 * (y.ends[1] - y.ends[0])],
        ));
        let (theories, measured): (Vec<_>, Vec<_>) =
            chart.series.iter().partition(|series| series.style == Style::Theory);
        for series in theories.into_iter().chain(measured) {
            let points = Vec::from_iter(series.points.iter().map(|point| [point[0] / x.unit, point[1] / y.unit]));
            match series.style {
                Style::Line | Style::Theory => {
                    plot.line(Line::new("", without_spikes(&points)).width(width(series.style)).color(color(series)))
                }
                Style::Points => {
                    for (&[at, value], error) in points.iter().zip(&series.errors) {
                        let ends = vec![[at, value - error / y.unit], [at, value + error / y.unit]];
                        plot.line(Line::new("", ends).width(1.5).color(color(series)));
                    }
                    plot.points(Points::new("", points).radius(2.8).color(color(series)))
                }
                Style::Bars(width) => {
                    let fill = |speed: f64| match by_speed {
                        true => color32(theme.speed(speed * x.unit / live.info.top_speed)),
                        false => color(series).gamma_multiply(if bars > 1 { 0.6 } else { 0.85 }),
                    };
                    let bar = |&[x_value, height]: &[f64; 2]| {
                        Bar::new(x_value, height).width(0.8 * width / x.unit).fill(fill(x_value)).stroke(Stroke::NONE)
                    };
                    plot.bar_chart(BarChart::new("", points.iter().map(bar).collect()));
                }
            }
        }
    });
    let (area, ink) = (*drawn.transform.frame(), color32(theme.ink));
    let place = |at: f64, value: f64| drawn.transform.position_from_point(&PlotPoint::new(at / x.unit, value / y.unit));
    let ground = vec![Shape::rect_filled(area, 2.0, color32(theme.background)), ground(chart, look, place).into()];
    ui.painter().set(under, ground);
    let painter = ui.painter_at(area);
    for (k, &(name, at)) in chart.marks.iter().enumerate() {
        let top = egui::pos2(place(at, 0.0).x, area.top() + 3.0 + 13.0 * k as f32);
        painter.extend(Shape::dashed_line(&[top, egui::pos2(top.x, area.bottom())], Stroke::new(1.0, ink), 4.0, 3.0));
        painter.text(top + egui::vec2(3.0, 0.0), Align2::LEFT_TOP, name, FontId::proportional(12.0), ink);
    }
}
