//! What is drawn over the balls to make a lesson plain, as `view.show` asks.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use glam::DVec3;

use super::{
    color32,
    live::Live,
    stage::{Projection, arrow_time},
};
use crate::{
    model::{AXES, Corner},
    palette::Theme,
    scene::Aid,
};

/// Only the first balls get arrows.
const MOST_BALLS: usize = 12;
/// A cradle's strings are so many radii long, which keeps its balls on a straight line.
const STRING: f64 = 40.0;

struct Pen<'a> {
    painter: &'a Painter,
    projection: &'a Projection,
    live: &'a Live,
    theme: &'a Theme,
}

impl Pen<'_> {
    fn arrow(&self, from: Pos2, to: Pos2, width: f32, color: Color32) {
        let (way, head) = ((to - from).normalized(), (4.0 * width).min(from.distance(to)));
        if head > 1.0 {
            let neck = to - head * way;
            self.painter.line_segment([from, neck], Stroke::new(width, color));
            let corners = vec![to, neck + 0.45 * head * way.rot90(), neck - 0.45 * head * way.rot90()];
            self.painter.add(Shape::convex_polygon(corners, color, Stroke::NONE));
        }
    }

    fn dashed(&self, points: impl IntoIterator<Item = DVec3>, color: Color32) {
        let near = self.painter.clip_rect().expand(2000.0);
        let points =
            Vec::from_iter(points.into_iter().map(|point| self.projection.of(point)).filter(|&own| near.contains(own)));
        self.painter.extend(Shape::dashed_line(&points, Stroke::new(1.5, color), 7.0, 5.0));
    }

    fn write(&self, at: Pos2, align: Align2, text: &str, color: Color32) {
        self.painter.text(at, align, text, FontId::proportional(14.0), color);
    }

    fn radius_of(&self, ball: &Corner) -> f64 {
        self.live.model.ball_of_trail(ball.id).map_or(0.0, |kind| self.live.model.kinds[kind].radius)
    }

    /// Its measured path, and dashed the parabola that it began on.
    fn center_of_mass(&self) {
        let (live, ink) = (self.live, color32(self.theme.ink));
        let (first, mass) = (live.past[0].center, live.info.scene.model().total(|kind| kind.mass));
        let (velocity, gravity) = (live.start.momentum / mass, live.info.scene.model().parts.gravity);
        let times = (0..=80).map(|k| 1.5 * live.info.scene.until() * f64::from(k) / 80.0);
        let flight = times.map(|time| first + velocity * time + 0.5 * gravity * time * time);
        self.dashed(flight.take_while(|&point| live.model.container.contains(point)), ink.gamma_multiply(0.55));
        let path = Vec::from_iter(
            live.past.iter().filter(|own| own.center.is_finite()).map(|own| self.projection.of(own.center)),
        );
        let Some(&at) = path.last() else { return };
        self.painter.line(path, Stroke::new(2.0, ink));
        [Vec2::X, Vec2::Y]
            .into_iter()
            .for_each(|way| _ = self.painter.line_segment([at - 9.0 * way, at + 9.0 * way], Stroke::new(2.0, ink)));
        self.painter.circle_stroke(at, 6.0, Stroke::new(2.0, ink));
        self.write(at + vec2(12.0, -8.0), Align2::LEFT_BOTTOM, "centre of mass", ink);
    }

    /// The two balls of the last hit where they touched, and the line through them.
    fn line_of_centers(&self) {
        let touch = |a: &Corner, b: &Corner| {
            (a.position.distance(b.position) / (self.radius_of(a) + self.radius_of(b)) - 1.0).abs() < 1e-3
        };
        let Some([a, b]) = self.live.trails.last_hit(touch) else { return };
        let (along, ink) = (1.6 * (b.position - a.position), color32(self.theme.ink));
        for ball in [a, b] {
            let radius = self.projection.camera.size_of(self.radius_of(&ball), self.projection.size());
            self.painter.circle_stroke(
                self.projection.of(ball.position),
                radius,
                Stroke::new(1.2, ink.gamma_multiply(0.6)),
            );
        }
        let ends = [a.position - along, b.position + along];
        self.dashed(ends, ink);
        let top = if ends[0].y > ends[1].y { ends[0] } else { ends[1] };
        self.write(self.projection.of(top) - vec2(0.0, 3.0), Align2::CENTER_BOTTOM, "line of centres", ink);
    }

    fn components(&self) {
        for (_, ball) in self.live.balls().take(MOST_BALLS) {
            for axis in self.live.model.container.axes() {
                let tip = ball.position + ball.velocity * DVec3::AXES[axis] * arrow_time(self.live);
                let ([from, to], color) =
                    ([ball.position, tip].map(|end| self.projection.of(end)), color32(self.theme.species(2 + axis)));
                self.arrow(from, to, 2.0, color);
                self.write(
                    to + 12.0 * (to - from).normalized(),
                    Align2::CENTER_CENTER,
                    &format!("v{}", AXES[axis]),
                    color,
                );
            }
        }
    }

    /// The balls' momenta tip to tail, and their sum beside them.
    fn momentum(&self, room: Rect) {
        let (live, ink) = (self.live, color32(self.theme.ink));
        let total = live.past.iter().map(|own| own.reading.momentum.length()).fold(0.0, f64::max);
        let each = live.balls().map(|(mass, ball)| mass * ball.velocity.length()).fold(total, f64::max);
        let scale = f64::from((0.45 * room.width()).min(0.6 * room.height())) / each;
        let (mut at, below) = (room.center(), vec2(0.0, 11.0));
        for (mass, ball) in live.balls().filter(|_| scale.is_finite()) {
            let (from, step) = (at, (scale * mass * ball.velocity).as_vec3());
            let kind = live.model.ball_of_trail(ball.id).unwrap_or(0);
            at += vec2(step.x, -step.y);
            self.arrow(from, at, 3.0, color32(self.theme.species(live.model.color_of(kind))));
        }
        self.arrow(room.center() + below, at + below, 3.0, ink);
        self.write(room.center() + 2.0 * below, Align2::CENTER_TOP, "momenta,\nand their sum", ink);
    }

    fn strings(&self) {
        let (scene, ink) = (&self.live.info.scene, color32(self.theme.part));
        for (_, ball) in self.live.balls() {
            let (Some(start), radius) = (scene.ball(ball.id as usize), self.radius_of(&ball)) else { continue };
            let way = (start.position + STRING * radius * DVec3::Y - ball.position).normalize();
            let ends = [radius, (self.live.model.container.side(3) - ball.position.y) / way.y]
                .map(|length| self.projection.of(ball.position + length * way));
            self.painter.line_segment(ends, Stroke::new(1.5, ink));
        }
    }
}

/// The momenta go into a `room` of their own.
pub fn paint(painter: &Painter, projection: &Projection, room: Option<Rect>, live: &Live, theme: &Theme) {
    let pen = Pen { painter, projection, live, theme };
    for aid in &live.info.scene.view.show {
        match aid {
            Aid::CenterOfMass => pen.center_of_mass(),
            Aid::LineOfCenters => pen.line_of_centers(),
            Aid::Components => pen.components(),
            Aid::Momentum => room.into_iter().for_each(|room| pen.momentum(room)),
            Aid::Strings => pen.strings(),
            // These are part of the scenery.
            Aid::Table | Aid::Bricks | Aid::Walk => {}
        }
    }
}
