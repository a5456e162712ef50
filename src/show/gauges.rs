//! What is painted beside the vessel: a thermometer, a pressure gauge, and a flame, ice or water at each thermal wall.

use std::f32::consts::PI;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use glam::DVec3;

use super::{color32, live::Live, stage::Projection};
use crate::{
    model::outward,
    palette::Theme,
    units::{Quantity, significant},
};

/// A round number that leaves room above a value.
fn full_scale(value: f64) -> f64 {
    let decade = 10f64.powf(value.log10().floor());
    [2.0, 4.0, 6.0, 10.0, 20.0].map(|own| own * decade).into_iter().find(|&own| own >= 1.3 * value).unwrap_or(1.0)
}

/// A value's share of its dial, the dial's end, and the value as text.
fn dial(live: &Live, value: Option<f64>, peak: f64, quantity: Quantity) -> (f32, String, String) {
    let (unit, symbol) = live.info.scene.units.scale(peak, quantity);
    let (end, value) = (full_scale(peak / unit), value.filter(|own| own.is_finite()).map(|own| own / unit));
    let text = value.map_or("–".into(), |own| format!("{} {symbol}", significant(own, 3)));
    ((value.unwrap_or(0.0) / end).clamp(0.0, 1.0) as f32, significant(end, 1), text)
}

fn thermometer(painter: &Painter, rect: Rect, live: &Live, theme: &Theme) {
    let degrees = |kt: f64| kt / live.info.scene.units.boltzmann();
    let (share, end, text) =
        dial(live, Some(degrees(live.now.thermal_energy())), degrees(live.peaks[0]), Quantity::Temperature);
    let (width, ink) = (0.06 * rect.width().min(0.65 * rect.height()).max(90.0), color32(theme.ink));
    let (bulb, top) =
        (rect.center_bottom() - vec2(0.0, 22.0 + 2.0 * width), rect.center_top() + vec2(0.0, 1.5 * width));
    let level = |share: f32| (bulb - vec2(0.0, 2.5 * width)).lerp(top, share);
    for (grown, color, share) in [(0.0, theme.glass, 1.0), (1.5, theme.panel, 1.0), (3.0, theme.hot, share)] {
        let tube = Rect::from_two_pos(bulb, level(share))
            .expand2(vec2(width - grown, if grown < 3.0 { width - grown } else { 0.0 }));
        painter.rect_filled(tube, width, color32(color));
        painter.circle_filled(bulb, 1.9 * width - grown, color32(color));
    }
    for tick in 0..=4 {
        let at = level(tick as f32 / 4.0) + vec2(width + 1.0, 0.0);
        painter.line_segment([at, at + vec2(5.0, 0.0)], Stroke::new(1.0, ink));
    }
    for (share, text) in [(0.0, "0"), (1.0, &end)] {
        painter.text(level(share) + vec2(width + 9.0, 0.0), Align2::LEFT_CENTER, text, FontId::proportional(12.0), ink);
    }
    painter.text(rect.center_bottom(), Align2::CENTER_BOTTOM, format!("T {text}"), FontId::proportional(16.0), ink);
}

fn manometer(painter: &Painter, rect: Rect, live: &Live, theme: &Theme) {
    let quantity = Quantity::pressure(live.model.container.dimensions);
    let (share, end, text) = dial(live, live.pressure(), live.peaks[1], quantity);
    let (radius, ink) = (0.42 * rect.width().min(rect.height() - 18.0), color32(theme.ink));
    let center = rect.center_bottom() - vec2(0.0, radius + 24.0);
    let at = |share: f32, reach: f32| center + reach * radius * Vec2::angled(PI * (0.75 + 1.5 * share));
    painter.circle(center, radius, color32(theme.panel), Stroke::new(3.0, color32(theme.brass)));
    (0..=8)
        .map(|tick| tick as f32 / 8.0)
        .for_each(|share| _ = painter.line_segment([at(share, 0.78), at(share, 0.94)], Stroke::new(1.2, ink)));
    for (share, align, text) in [(0.0, Align2::LEFT_CENTER, "0"), (1.0, Align2::RIGHT_CENTER, &end)] {
        painter.text(at(share, 0.72) + vec2(0.0, 2.0), align, text, FontId::proportional(11.0), ink);
    }
    painter.line_segment([at(share, -0.15), at(share, 0.85)], Stroke::new(2.5, color32(theme.hot)));
    painter.circle_filled(center, 3.5, ink);
    painter.text(rect.center_bottom(), Align2::CENTER_BOTTOM, format!("P {text}"), FontId::proportional(16.0), ink);
}

/// Both instruments: one above the other in a tall strip, and side by side in a low one.
pub fn instruments(painter: &Painter, strip: Rect, live: &Live, theme: &Theme) {
    let (first, second) = match strip.height() > strip.width() {
        true => {
            let own =
                Rect::from_center_size(strip.center(), vec2(strip.width(), strip.height().min(3.6 * strip.width())));
            own.split_top_bottom_at_y(own.bottom() - (1.3 * own.width()).min(0.5 * own.height()))
        }
        false => Rect::from_center_size(strip.center(), vec2(strip.width().min(2.4 * strip.height()), strip.height()))
            .split_left_right_at_fraction(0.5),
    };
    thermometer(painter, first, live, theme);
    manometer(painter, second, live, theme);
}

fn flame(painter: &Painter, middle: Pos2, size: f32, sway: f32) {
    for (share, color) in [(1.0, [240, 84, 36]), (0.68, [252, 164, 44]), (0.36, [255, 238, 150])] {
        let (radius, foot) = (0.3 * share * size, middle + vec2(0.0, 0.5 * size));
        let base = (0..=10).map(|k| foot - vec2(0.0, radius) + radius * Vec2::angled(PI * (0.13 * k as f32 - 0.15)));
        let tip = foot + share * size * vec2(0.1 * sway, -1.0 - 0.08 * sway);
        painter.add(Shape::convex_polygon(base.chain([tip]).collect(), color32(color), Stroke::NONE));
    }
}

fn ice(painter: &Painter, middle: Pos2, size: f32, tilt: f32) {
    let corner = |k: usize| middle + 0.5 * size * Vec2::angled(PI * (k as f32 / 3.0 + 0.5) + 0.2 * tilt);
    for (first, color) in [(0, [128, 190, 240]), (2, [214, 238, 255]), (4, [92, 156, 222])] {
        let corners = vec![middle, corner(first), corner(first + 1), corner(first + 2)];
        painter.add(Shape::convex_polygon(corners, color32(color), Stroke::new(0.8, Color32::WHITE)));
    }
}

fn water(painter: &Painter, middle: Pos2, size: f32, theme: &Theme) {
    for row in [-0.25, 0.0, 0.25] {
        let wave =
            (-8..=8).map(|k| k as f32 / 16.0).map(|x| middle + size * vec2(x, row + 0.06 * (4.0 * PI * x).sin()));
        painter.line(wave.collect(), Stroke::new(0.08 * size, color32(theme.cold)));
    }
}

/// Along each thermal wall: flames if it is hotter than the gas began, ice if it is colder, and otherwise a bath of water.
pub fn baths(painter: &Painter, projection: &Projection, live: &Live, theme: &Theme) {
    let container = &live.model.container;
    let (eye, middle) =
        (projection.camera.eye(projection.rect.aspect_ratio()), container.origin + 0.5 * container.size);
    let size = projection.camera.size_of(3.0 * crate::render::thickness(&live.start.container), projection.size());
    for side in container.sides().filter(|side| side / 2 < 2) {
        let Some(kt) = live.model.parts.walls[side].thermal_energy else { continue };
        let (axis, mut edge) = (side / 2, middle);
        edge[axis] = container.side(side);
        // The lid's lie along its far edge, where they hide nothing.
        edge.z +=
            0.5 * container.size.z * (eye.z - middle.z).signum() * if side == 3 || side == 0 { -1.0 } else { 1.0 };
        let along = container.size * DVec3::AXES[1 - axis];
        let count = (projection.of(edge - 0.5 * along).distance(projection.of(edge + 0.5 * along)) / (1.15 * size))
            .clamp(1.0, 12.0) as usize;
        let away = 0.72 * size * outward(side) as f32 * if axis == 0 { Vec2::X } else { -Vec2::Y };
        for k in 0..count {
            let at = projection.of(edge + along * ((k as f64 + 0.5) / count as f64 - 0.5)) + away;
            match kt / live.info.scene.thermal_energy() {
                0.99..=1.01 => water(painter, at, size, theme),
                1.01.. => flame(painter, at, size, (live.clock as f32 * 9.0 + 2.4 * k as f32).sin()),
                _ => ice(painter, at, size, (2.4 * k as f32).sin()),
            }
        }
    }
}
