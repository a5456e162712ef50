//! Draws a chart as SVG.

use plotters::prelude::*;

use super::{Chart, Style};
use crate::{Error, Result, palette, units::Units};

const SIZE: (u32, u32) = (720, 460);
const FONT: (&str, u32) = ("sans-serif", 18);

/// XML cannot hold these characters at all. The library escapes the rest.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&c), " ")
}

impl Chart {
    pub fn to_svg(&self, units: Units) -> Result<String> {
        let mut text = String::new();
        self.draw(units, &mut text).map_err(|error| Error::output(self.name.as_ref(), error))?;
        // ImageMagick fills a curve that has an opacity.
        Ok(text.replace(" opacity=\"1\" ", " "))
    }

    fn draw(&self, units: Units, text: &mut String) -> std::result::Result<(), Box<dyn std::error::Error>> {
        let [x, y] = [0, 1].map(|axis| self.ruler(axis, units));
        let page = SVGBackend::with_string(text, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let mut plot = (ChartBuilder::on(&page).margin(18).x_label_area_size(50).y_label_area_size(76))
            .build_cartesian_2d(x.ends[0]..x.ends[1], y.ends[0]..y.ends[1])?;
        (plot.configure_mesh().x_desc(printable(&x.label)).y_desc(printable(&y.label)).label_style(FONT))
            .x_labels(8)
            .y_labels(8)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.08))
            .draw()?;
        for series in &self.series {
            let [r, g, b] = series.color.map_or([30; 3], |color| palette::LIGHT.species(color));
            let (color, points) =
                (RGBColor(r, g, b), series.points.iter().map(|point| (point[0] / x.unit, point[1] / y.unit)));
            let drawn = match series.style {
                Style::Line => plot.draw_series(LineSeries::new(points, color.stroke_width(2)))?,
                Style::Theory => plot.draw_series(LineSeries::new(points, color.stroke_width(1)))?,
                Style::Bars(width) => {
                    let half = 0.45 * width / x.unit;
                    plot.draw_series(
                        points.map(|(x, y)| Rectangle::new([(x - half, 0.0), (x + half, y)], color.mix(0.45).filled())),
                    )?
                }
                Style::Points => {
                    let errors = series.errors.iter().map(|error| error / y.unit);
                    let bar = |((x, y), error): ((f64, f64), f64)| {
                        ErrorBar::new_vertical(x, y - error, y, y + error, color.filled(), 6)
                    };
                    plot.draw_series(points.zip(errors).map(bar))?
                }
            };
            let width = if series.style == Style::Theory { 1 } else { 4 };
            if !series.name.is_empty() {
                let mark = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], color.stroke_width(width));
                drawn.label(printable(&series.name)).legend(mark);
            }
        }
        // The legend goes in the upper corner that the data leave freer.
        let height = |point: Option<&[f64; 2]>| point.map_or(0.0, |point| point[1]);
        let rises = self
            .series
            .first()
            .is_some_and(|own| height(own.points.last()) > height(own.points.get(own.points.len() / 4)));
        let corner = if rises { SeriesLabelPosition::UpperLeft } else { SeriesLabelPosition::UpperRight };
        plot.configure_series_labels().position(corner).label_font(FONT).background_style(WHITE.mix(0.8)).draw()?;
        Ok(page.present()?)
    }
}
