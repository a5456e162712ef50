//! Hands on the gas: the panel of things to change, and how far each may go.

use egui::{DragValue, RichText, Slider, Ui};
use glam::DVec3;

use super::{Viewer, commands::Command, state::with_point, worker::Request};
use crate::{
    model::{Action, outward},
    scene::BallStart,
    theory::processes::gentle_speed,
    units::Quantity,
};

/// A piston stops at this packing of spheres or of disks, and goes out no further than this many times its first length.
const DENSEST: [f64; 2] = [0.7, 0.45];
const LONGEST: f64 = 2.0;
/// It takes this many seconds to reach the hand, and is never faster than this share of a typical atom.
const LAG: f64 = 0.25;
const PISTON_SPEED: f64 = 0.5;
/// A slow push has this share of the greatest speed that is still gentle, since the gas may cool on the way.
const SLOWLY: f64 = 0.6;
const WALLS: [&str; 6] = ["Left", "Right", "Bottom", "Top", "Back", "Front"];

/// The state of the controls. The sliders follow the run, except while it has yet to follow them.
#[derive(Default)]
pub struct Hands {
    /// Which gas is pumped, which wall is heated and which ball is edited.
    pub gas: usize,
    wall: usize,
    pub ball: usize,
    gravity: f64,
    restitution: f64,
    pub holds_volume: bool,
    /// Where the piston is to go, while it is held.
    pub piston: Option<f64>,
}

/// A slider with its name before it. Returns whether it was moved.
pub fn slider(
    ui: &mut Ui,
    label: &str,
    value: &mut f64,
    range: std::ops::RangeInclusive<f64>,
    logarithmic: bool,
) -> egui::Response {
    ui.label(label);
    let shown = *value;
    let slider = ui.add(
        Slider::new(value, range).logarithmic(logarithmic).show_value(false).clamping(egui::SliderClamping::Edits),
    );
    slider.widget_info(|| egui::WidgetInfo::slider(true, shown, label));
    slider
}

impl Viewer {
    /// The scene's own gravity, or else one whose effect can be seen. `None` if the box has no floor.
    pub(super) fn usual_gravity(&self) -> Option<DVec3> {
        let (scene, container) = (self.scene(), &self.scene().model().container);
        let own = Some(scene.model().parts.gravity).filter(|own| *own != DVec3::ZERO);
        let speed = Some(scene.typical_speed()).filter(|&speed| speed > 0.0).unwrap_or(container.size.y);
        own.or((!container.periodic[1]).then(|| DVec3::NEG_Y * speed * speed / container.size.y))
    }

    /// The movable wall, unless it is locked.
    pub(super) fn piston(&self) -> Option<(usize, [f64; 2])> {
        self.movable_wall().filter(|_| !self.hands.holds_volume)
    }

    /// The wall that can be dragged, and the least and the greatest place that it may have.
    pub(super) fn movable_wall(&self) -> Option<(usize, [f64; 2])> {
        let (scene, model) = (self.scene(), &self.runs.live().model);
        let (container, first) = (&model.container, &scene.model().container);
        let is_driven = |side: &usize| {
            let moves = |timed: &crate::model::Timed| matches!(timed.action, Action::MoveWall { side: own, .. } if own == *side);
            scene.model().parts.walls[*side].can_move() || scene.actions().iter().any(moves)
        };
        let is_clear = !scene.is_mechanics()
            && model.parts.obstacles.is_empty()
            && !model.parts.plates.iter().any(|plate| plate.is_paddle);
        let side =
            container.sides().find(is_driven).or(container.sides().find(|side| side % 2 == 1)).filter(|_| is_clear)?;
        let (axis, opposite, length) = (side / 2, container.side(side ^ 1), container.size[side / 2]);
        let widest = model.range(|kind| 2.0 * kind.radius).map_or(0.0, |range| range.1);
        let mut shortest = (length * model.packing() / DENSEST[container.dimensions - 2])
            .max(3.0 * widest)
            .max(0.1 * first.size[axis]);
        for plate in model.parts.plates.iter().filter(|plate| plate.present && plate.axis == axis) {
            // All the gas might be on the piston's side of a partition.
            shortest += (plate.center[axis] - opposite).abs();
        }
        let [a, b] = [shortest.min(length), (LONGEST * first.size[axis]).max(length)]
            .map(|length| opposite + outward(side) * length);
        Some((side, [a.min(b), a.max(b)]))
    }

    pub(super) fn push_piston(&mut self, to: f64, is_slow: bool) {
        let Some((side, [least, most])) = self.piston() else { return };
        let live = self.runs.live();
        let speed = (2.0 * live.now.kinetic_energy / live.model.total(|kind| kind.mass))
            .sqrt()
            .max(0.3 * self.scene().typical_speed());
        let (to, time) = (to.clamp(least, most), LAG * self.look.time_speed);
        let gentle = gentle_speed(&live.model, live.now.thermal_energy());
        let speed = if is_slow && gentle > 0.0 { SLOWLY * gentle } else { PISTON_SPEED * speed };
        if speed.min((to - live.model.container.side(side)).abs() / time) > gentle {
            let why =
                "That move is too fast to be gentle: it stirs the gas, and leaves it hotter than a slow one would";
            self.problem = Some((why.into(), false));
        }
        self.hands.piston = Some(to);
        self.runs.ask(Request::Push { side, to, time, speed });
    }

    pub(super) fn piston_slider(&mut self, ui: &mut Ui) {
        let Some((side, [least, most])) = self.piston() else { return };
        // The slider works in shares, since egui rounds to decimals that atoms are far below.
        let mut share =
            (self.hands.piston.unwrap_or(self.runs.live().model.container.side(side)) - least) / (most - least);
        if slider(ui, "Piston", &mut share, 0.0..=1.0, false).on_hover_text("Where the piston is to go").changed() {
            self.push_piston(least + share * (most - least), false);
        }
    }

    pub(super) fn hands_on(&mut self, ui: &mut Ui) {
        if self.scene().gases().next().is_some() {
            self.gas_controls(ui);
        }
        egui::Grid::new("sliders").num_columns(2).show(ui, |ui| self.sliders(ui));
        if !self.scene().is_mechanics() {
            self.wall_controls(ui);
        }
        if self.scene().balls() > 0 {
            ui.separator();
            self.ball_editor(ui);
        }
    }

    fn gas_controls(&mut self, ui: &mut Ui) {
        use Command::*;
        self.state_controls(ui);
        ui.spacing_mut().item_spacing.x = 4.0;
        for row in [&[Heat, Cool, Record, Table][..], &[PumpIn, PumpOut], &[Compress, Expand]] {
            ui.horizontal_wrapped(|ui| row.iter().for_each(|&command| self.button(ui, command)));
        }
        let names: Vec<_> = self.scene().gases().map(|gas| gas.0.to_string()).take(8).collect();
        if names.len() > 1 {
            ui.horizontal_wrapped(|ui| {
                ui.label("The pump's gas");
                for (gas, name) in names.iter().enumerate() {
                    ui.selectable_value(&mut self.hands.gas, gas, name)
                        .on_hover_text("The gas that is pumped and counted");
                }
            });
        }
        if self.closed_partition().is_some() {
            self.button(ui, Command::Partition);
        }
    }

    fn sliders(&mut self, ui: &mut Ui) {
        let (parts, usual, units) = (&self.runs.live().model.parts, self.usual_gravity(), self.scene().units);
        if !self.runs.is_behind() && !ui.input(|input| input.pointer.any_down()) {
            (self.hands.gravity, self.hands.restitution) =
                (usual.map_or(0.0, |usual| parts.gravity.length() / usual.length()), parts.restitution);
        }
        if self.piston().is_some() {
            self.piston_slider(ui);
            ui.end_row();
        }
        if let Some(usual) = usual {
            let response = slider(ui, "Gravity", &mut self.hands.gravity, 0.0..=3.0, false);
            if response
                .on_hover_text(format!(
                    "g = {}",
                    units.show(self.hands.gravity * usual.length(), Quantity::Acceleration)
                ))
                .changed()
            {
                self.runs.ask(Request::Apply(Action::Gravity(self.hands.gravity * usual)));
            }
            ui.end_row();
        }
        if self.runs.live().model.atoms() > 1 {
            let response = slider(ui, "Restitution", &mut self.hands.restitution, 0.0..=1.0, false);
            if response
                .on_hover_text(format!("Atoms part at {:.2} of the speed at which they met", self.hands.restitution))
                .changed()
            {
                self.runs.ask(Request::Apply(Action::Restitution(self.hands.restitution)));
            }
            ui.end_row();
        }
    }

    /// Makes one wall hot or cold, by a factor of two from the gas as it is or as it started, or insulates it.
    fn wall_controls(&mut self, ui: &mut Ui) {
        let (sides, kt) = (Vec::from_iter(self.runs.live().model.container.sides()), self.scene().thermal_energy());
        if sides.is_empty() || kt == 0.0 {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            let name = |k: usize| format!("{} wall", WALLS[sides[k]]);
            choose(ui, "Which wall", &mut self.hands.wall, sides.len(), name);
            let (side, present) = (sides[self.hands.wall], self.runs.live().now.thermal_energy());
            let now = self.runs.live().model.parts.walls[side].thermal_energy.map(|own| own > 1.01 * kt);
            for (label, is_hot) in [("hot", Some(true)), ("cold", Some(false)), ("insulated", None)] {
                let tip = is_hot.map_or("No heat passes through it", |is_hot| {
                    if is_hot { "Twice as hot as the gas" } else { "Half as hot as the gas" }
                });
                if ui.selectable_label(now == is_hot, label).on_hover_text(tip).clicked() {
                    let thermal_energy =
                        is_hot.map(|is_hot| if is_hot { 2.0 * kt.max(present) } else { 0.5 * kt.min(present) });
                    self.runs.ask(Request::Apply(Action::HeatWall { side, thermal_energy }));
                }
            }
        });
    }

    /// Starts again with a ball changed, if it fits there.
    pub(super) fn edit_ball(&mut self, id: usize, ball: BallStart) {
        self.hands.ball = id;
        // The line of a file that the user never saw would not help.
        self.restart(self.scene().with_ball(id, ball).map_err(|error| crate::Error::input(error.to_string())));
    }

    fn ball_editor(&mut self, ui: &mut Ui) {
        let (scene, id) = (self.scene().clone(), self.hands.ball);
        let Some(before) = scene.ball(id) else { return };
        let (mut ball, container) = (before, scene.model().container);
        ui.horizontal(|ui| {
            choose(ui, "Which ball", &mut self.hands.ball, scene.balls(), |id| format!("Ball {id}"));
            if ui.button("Replay").on_hover_text("Start again, and play").clicked() {
                self.restart(Ok(scene.clone()));
                self.set_paused(false);
            }
        });
        if !self.is_paused {
            ui.label(RichText::new("Pause to change how it starts.").weak().size(13.0));
        }
        let fault = std::cell::Cell::new(None);
        let parse = |text: &str| {
            scene.units.parse(&with_point(text), Quantity::Number).map_err(|why| fault.set(Some(why))).ok()
        };
        let mut row = |name: &str, quantity: Quantity, usual: f64, values: &mut [f64]| {
            let (unit, symbol) = scene.units.scale(usual, quantity);
            // A mass in kg is far too small to type.
            let (unit, symbol) = if usual < 1e-20 && quantity == Quantity::Mass {
                (crate::units::DALTON, "u".into())
            } else {
                (unit, symbol)
            };
            let label = ui.label(
                RichText::new(if symbol.is_empty() { name.into() } else { format!("{name}, {symbol}") }).size(13.0),
            );
            ui.horizontal(|ui| {
                for value in values {
                    let mut shown = *value / unit;
                    let field = DragValue::new(&mut shown)
                        .speed(0.004 * usual / unit)
                        .max_decimals(4)
                        .custom_parser(parse)
                        .update_while_editing(false);
                    if ui
                        .add_enabled(self.is_paused, field)
                        .labelled_by(label.id)
                        .on_hover_text("At the start. Type it, or drag it")
                        .changed()
                    {
                        *value = shown * unit;
                    }
                }
            });
        };
        row("Mass", Quantity::Mass, before.mass, std::slice::from_mut(&mut ball.mass));
        row("Position", Quantity::Length, container.size.max_element(), &mut ball.position.as_mut()[container.axes()]);
        row(
            "Velocity",
            Quantity::Speed,
            self.runs.live().info.top_speed,
            &mut ball.velocity.as_mut()[container.axes()],
        );
        if let Some(why) = fault.take() {
            self.refuse(why);
        } else if ball != before {
            self.edit_ball(id, ball);
        }
    }
}

/// A drop-down list, whose label only a screen reader gives.
pub fn choose(ui: &mut egui::Ui, label: &str, chosen: &mut usize, count: usize, name: impl Fn(usize) -> String) {
    let list = egui::ComboBox::from_id_salt(label).width(70.0).show_index(ui, chosen, count, name);
    list.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, label));
    list.on_hover_text(label);
}
