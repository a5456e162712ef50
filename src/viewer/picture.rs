//! The picture in the window, and all that can be done in it with a pointer or the arrow keys.

use egui::{Key, Pos2, Rect, Sense, Stroke, Ui, vec2};
use glam::{DVec3, Vec2};

use super::{
    Viewer,
    game::{self, Game},
    worker::Request,
};
use crate::{
    scene::BallStart,
    show::{
        color32,
        stage::{self, Projection, arrow_time},
    },
    units::significant,
};

const KNOB: f32 = 13.0;
/// The arrow keys take a paddle across the box in about this many seconds, and a piston in this many.
const PADDLE_SECONDS: f64 = 0.9;
const PISTON_SECONDS: f64 = 4.0;

/// The place nearest to the pointer that can be reached from `from` along these axes.
fn dragged(projection: &Projection, from: DVec3, axes: impl Iterator<Item = usize>, pointer: Pos2, size: f64) -> DVec3 {
    axes.fold(from, |at, axis| {
        // Perspective bends the scale along an axis, so the estimate is made again from nearer.
        (0..3).fold(at, |at, _| {
            let (here, step) = (projection.of(at), 0.01 * size * DVec3::AXES[axis]);
            let way = projection.of(at + step) - here;
            at + step * f64::from(((pointer - here).dot(way) / way.length_sq().max(1e-3)).clamp(-200.0, 200.0))
        })
    })
}

impl Viewer {
    pub(super) fn pictures(&mut self, ui: &mut Ui) {
        let (whole, count) = (ui.available_rect_before_wrap(), self.runs.all().len());
        let whole = Rect::from_min_size(whole.min, whole.size().max(vec2(8.0, 8.0)));
        // The picture holds still under a hand that drags a wall, up to the frame in which it lets go.
        if !ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) {
            stage::follow(&mut self.camera, self.runs.live());
        }
        // Two pictures lie whichever way makes the boxes larger.
        let is_stacked = whole.aspect_ratio() < self.camera.shape();
        for k in 0..count {
            let size = whole.size() / if is_stacked { vec2(1.0, count as f32) } else { vec2(count as f32, 1.0) };
            let area = Rect::from_min_size(
                whole.min + k as f32 * if is_stacked { vec2(0.0, size.y) } else { vec2(size.x, 0.0) },
                size,
            );
            let response = ui.interact(area, ui.scope_id().with(k), Sense::CLICK | Sense::DRAG);
            response
                .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, ["Picture", "Second picture"][k]));
            self.steer_camera(ui, &response);
            let pane = &mut self.runs.panes[k];
            let (Some(live), Some(paster)) = (&pane.live, &self.paster) else { continue };
            let projection =
                pane.stage.show(ui, paster, (area, self.camera), live, &self.look, self.followed.map(|own| own.0));
            if let Some(point) =
                response.interact_pointer_pos().filter(|_| response.clicked() && !response.double_clicked() && k == 0)
            {
                let (point, dropped) =
                    (point - projection.rect.min, self.followed.filter(|own| own.1).map(|own| own.0));
                let (size, point) = (projection.size(), Vec2::new(point.x, point.y));
                self.runs.ask(Request::Pick {
                    camera: self.camera,
                    size,
                    point,
                    slab: self.look.shown_slab(),
                    dropped,
                });
            }
            self.caption(ui, area, k);
            if k == 0 {
                self.projection = Some(projection);
                ui.scope_builder(egui::UiBuilder::new().max_rect(area), |ui| {
                    ui.set_clip_rect(area);
                    self.drag_piston(ui, &projection);
                    self.play(ui, &projection);
                    self.drag_balls(ui, &projection);
                });
            }
        }
    }

    fn steer_camera(&mut self, ui: &Ui, response: &egui::Response) {
        let (drag, aspect) = (response.drag_delta() / response.rect.height(), response.rect.aspect_ratio());
        match ui.input(|input| input.multi_touch()).filter(|_| response.contains_pointer()) {
            Some(touch) => self
                .camera
                .pan(Vec2::new(touch.translation_delta.x, touch.translation_delta.y) / response.rect.height(), aspect),
            None if response.dragged_by(egui::PointerButton::Primary) => {
                self.camera.orbit(Vec2::new(drag.x, drag.y), aspect)
            }
            None => self.camera.pan(Vec2::new(drag.x, drag.y), aspect),
        }
        if response.contains_pointer() {
            self.camera.zoom_by(ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp()));
        }
        if response.double_clicked() {
            self.camera = stage::camera(self.scene());
        }
        // Close up, the camera keeps the followed atom in sight.
        let live = self.runs.live();
        let head = self.followed.and_then(|own| live.trails.head(own.0, &live.model.container, live.now.time));
        if let Some(head) = head.filter(|_| self.camera.zoom > 2.0) {
            self.camera.look_at(head.position);
        }
    }

    /// Says in a picture's upper right corner which engine it shows, how the game stands, or how much time is slowed.
    fn caption(&self, ui: &mut Ui, area: Rect, k: usize) {
        let (pace, live) = (self.runs.panes[k].pace.filter(|_| !self.is_paused), self.runs.live());
        let slowed = pace.map(|pace| pace.time / self.look.time_speed).filter(|&share| share < 0.9);
        let slowed = slowed.map(|share| format!("slowed to {}%", significant(100.0 * share, 2)));
        let first = match (&self.game, game::paddle(live)) {
            _ if self.runs.panes.len() == 2 => {
                let speed = pace
                    .and_then(|pace| pace.capacity)
                    .map_or(String::new(), |own| format!(": {} collisions/s", significant(own, 2)));
                Some(format!("{} engine{speed}", ["CPU", "GPU"][k]))
            }
            (Some(game), _) => Some(game.status(live)),
            (None, paddle) => paddle.map(|_| "To play, drag the paddle or use the arrow keys".into()),
        };
        let layout = egui::UiBuilder::new()
            .max_rect(area.shrink2(vec2(12.0, 9.0)))
            .layout(egui::Layout::top_down(egui::Align::Max));
        let mut ui = ui.new_child(layout);
        for text in first.into_iter().chain(slowed) {
            ui.label(egui::RichText::new(text).color(color32(self.look.theme.ink)));
        }
    }

    /// Draws a knob, with arrowheads along the `way` that it moves, and returns where the pointer is while it drags that.
    fn knob(&self, ui: &Ui, name: &str, at: Pos2, way: Option<egui::Vec2>) -> Option<Pos2> {
        let response = ui.interact(
            Rect::from_center_size(at, egui::Vec2::splat(3.0 * KNOB)),
            ui.scope_id().with(name),
            Sense::DRAG,
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Splitter, true, name));
        let (theme, is_hot) = (self.look.theme, response.hovered() || response.dragged());
        let fill = color32(theme.panel).gamma_multiply(if way.is_none() { 0.0 } else { 0.9 });
        ui.painter().circle(at, if is_hot { KNOB + 2.0 } else { KNOB }, fill, Stroke::new(1.5, color32(theme.ink)));
        for way in way.into_iter().flat_map(|way| [way, -way]) {
            let corners = vec![at + 9.0 * way, at + 2.0 * way + 5.0 * way.rot90(), at + 2.0 * way - 5.0 * way.rot90()];
            ui.painter().add(egui::Shape::convex_polygon(corners, color32(theme.ink), Stroke::NONE));
        }
        response
            .on_hover_cursor(egui::CursorIcon::Grab)
            .on_hover_text(format!("{name}: drag it"))
            .interact_pointer_pos()
    }

    /// The way that the arrow keys point, times the seconds since the last frame.
    fn arrow_keys(ui: &Ui) -> DVec3 {
        let way = |input: &egui::InputState, up, down| f64::from(input.key_down(up)) - f64::from(input.key_down(down));
        let keys = ui.input(|input| {
            DVec3::new(way(input, Key::ArrowRight, Key::ArrowLeft), way(input, Key::ArrowUp, Key::ArrowDown), 0.0)
                * f64::from(input.stable_dt.min(0.1))
        });
        if ui.ctx().egui_wants_keyboard_input() { DVec3::ZERO } else { keys }
    }

    fn drag_piston(&mut self, ui: &Ui, projection: &Projection) {
        let Some((side, _)) = self.piston() else { return };
        let (container, axis) = (self.runs.live().model.container, side / 2);
        let mut at = container.origin + 0.5 * container.size;
        at[axis] = self.hands.piston.unwrap_or(container.side(side));
        let keys = Self::arrow_keys(ui)[axis.min(1)] * container.size[axis] / PISTON_SECONDS;
        let way = (projection.of(at + 0.01 * container.size * DVec3::AXES[axis]) - projection.of(at)).normalized();
        let pointer = self.knob(ui, "Piston knob", projection.of(at), Some(way));
        let to = pointer.map_or(at[axis] + keys, |pointer| {
            dragged(projection, at, [axis].into_iter(), pointer, container.size[axis])[axis]
        });
        if (to - at[axis]).abs() > 1e-4 * container.size[axis] {
            self.push_piston(to, false);
        } else if !self.runs.is_behind() && self.runs.live().model.parts.walls[side].velocity == 0.0 {
            self.hands.piston = None;
        }
    }

    fn play(&mut self, ui: &Ui, projection: &Projection) {
        let live = self.runs.live();
        let Some(plate) = game::paddle(live) else { return };
        let (container, center) = (&live.model.container, live.model.parts.plates[plate].center);
        let (size, keys) = (container.size.max_element(), Self::arrow_keys(ui));
        let pointer = self.knob(ui, "Paddle", projection.of(center), Some(egui::Vec2::X));
        if pointer.is_some() || keys != DVec3::ZERO {
            let game = self.game.get_or_insert_with(|| Game::new(live, plate));
            let aim = pointer.map_or(game.aim + keys * size / PADDLE_SECONDS, |pointer| {
                dragged(projection, center, 0..2, pointer, size)
            });
            game.aim = game::within_reach(live, plate, aim);
        }
        if self.game.as_mut().is_some_and(|game| game.update(live, plate)) {
            self.set_paused(true);
        }
    }

    /// At a paused start, the chosen ball can be dragged, and so can the tip of its velocity.
    fn drag_balls(&mut self, ui: &Ui, projection: &Projection) {
        let (live, id) = (self.runs.live(), self.hands.ball);
        let Some(ball) = self.scene().ball(id).filter(|_| self.is_paused && live.now.time == 0.0) else { return };
        self.aim_time.take_if(|_| !ui.input(|input| input.pointer.any_down()));
        let (time, size) = (*self.aim_time.get_or_insert(arrow_time(live)), live.model.container.size.max_element());
        let tip = ball.position + ball.velocity * time;
        let ends = [ball.position, tip].map(|end| projection.of(end));
        ui.painter().line_segment(ends, Stroke::new(1.5, color32(self.look.theme.ink)));
        let moved = self
            .knob(ui, "Ball", ends[0], None)
            .map(|pointer| BallStart { position: dragged(projection, ball.position, 0..2, pointer, size), ..ball });
        // A ball at rest has its tip beside it, or it could not be reached.
        let at = if ends[0].distance(ends[1]) < KNOB { ends[0] + vec2(3.0 * KNOB, 0.0) } else { ends[1] };
        let aimed = self.knob(ui, "Aim", at, None).map(|pointer| BallStart {
            velocity: (dragged(projection, tip, 0..2, pointer, size) - ball.position) / time,
            ..ball
        });
        if let Some(ball) = moved.or(aimed).filter(|_| ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO)) {
            self.edit_ball(id, ball);
        }
    }
}
