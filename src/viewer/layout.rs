//! Where the panels go: all around the picture in a large window, and otherwise only the lesson's own.

use egui::{Panel, RichText, Ui};

use super::{Viewer, commands::Command};
use crate::show::{chart, results};

/// A window with fewer points than this shows only the lesson, and has the rest in a menu.
const ROOMY: egui::Vec2 = egui::vec2(960.0, 520.0);
/// A presentation's text grows until the window has about so many points.
const PRESENTED: egui::Vec2 = egui::vec2(960.0, 560.0);
/// A second plot needs this much height for each.
const LOWEST_PLOT: f32 = 170.0;

fn padded(across: i8, down: i8) -> egui::Frame {
    egui::Frame::NONE.inner_margin(egui::Margin::symmetric(across, down))
}

impl Viewer {
    pub(super) fn panels(&mut self, ui: &mut Ui) {
        self.fit_text(ui.ctx());
        if self.is_presenting || ui.available_width() < ROOMY.x || ui.available_height() < ROOMY.y {
            return self.lesson_panels(ui);
        }
        Panel::top("scene").frame(padded(12, 8)).resizable(false).show(ui, |ui| self.top_bar(ui));
        Panel::bottom("clock").frame(padded(12, 8)).resizable(false).show(ui, |ui| self.bottom_bar(ui));
        Panel::left("controls").frame(padded(12, 8)).resizable(false).exact_size(290.0).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.controls(ui));
        });
        let widths = 370.0..=(0.5 * ui.available_width()).max(370.0);
        Panel::right("measurements").frame(padded(12, 8)).default_size(400.0).size_range(widths).show(ui, |ui| {
            self.numbers(ui);
            self.plots(ui);
        });
    }

    fn fit_text(&mut self, context: &egui::Context) {
        let zoom = context.zoom_factor();
        if self.is_presenting {
            self.usual_zoom.get_or_insert(zoom);
            let wanted = (context.content_rect().size() * zoom / PRESENTED).min_elem().clamp(1.0, 4.0);
            if (wanted / zoom - 1.0).abs() > 0.02 {
                context.set_zoom_factor(wanted);
            }
        } else if let Some(usual) = self.usual_zoom.take() {
            context.set_zoom_factor(usual);
        }
    }

    /// The title, the main control, the result and a plot or two. Nothing has to be scrolled.
    fn lesson_panels(&mut self, ui: &mut Ui) {
        let size = ui.available_size();
        Panel::top("title").frame(padded(8, 5)).resizable(false).show(ui, |ui| {
            ui.horizontal(|ui| {
                let first =
                    if self.is_presenting { &[Command::Present][..] } else { &[Command::Menu, Command::Gallery] };
                first.iter().for_each(|&command| self.button(ui, command));
                let title = RichText::new(&self.scene().title).strong().size(if size.x < 500.0 { 16.0 } else { 22.0 });
                ui.add(egui::Label::new(title).truncate()).on_hover_text(&self.scene().lesson);
            })
        });
        if !self.is_presenting {
            Panel::bottom("main control").frame(padded(8, 5)).resizable(false).show(ui, |ui| {
                ui.spacing_mut().button_padding.y = 7.0;
                ui.horizontal_wrapped(|ui| {
                    [Command::Pause, Command::Reset].into_iter().for_each(|command| self.button(ui, command));
                    self.main_control(ui);
                })
            });
        }
        let room = ui.available_size();
        let panel = match room.x > 1.1 * room.y {
            true => Panel::right("lesson beside").exact_size(0.4 * room.x),
            false => Panel::bottom("lesson below").exact_size(0.48 * room.y),
        };
        panel.frame(padded(8, 4)).resizable(false).show(ui, |ui| {
            if ui.available_height() > 2.0 * LOWEST_PLOT {
                ui.label(RichText::new(&self.scene().lesson).size(14.0));
            }
            results::show(ui, self.runs.live(), if ui.available_height() > 2.0 * LOWEST_PLOT { 3 } else { 1 });
            let count = self.look.plots.len().min(if ui.available_height() > 2.0 * LOWEST_PLOT { 2 } else { 1 });
            let height = (ui.available_height() / count as f32 - 8.0).min(1.1 * ui.available_width());
            self.look.plots[..count]
                .iter()
                .for_each(|&plot| _ = chart::show(ui, plot, &self.runs.all(), &self.look, height, |_| {}));
        });
    }

    /// What a student would first want to do in this scene.
    fn main_control(&mut self, ui: &mut Ui) {
        let (scene, model) = (self.scene(), self.scene().model());
        let is_driven = model.container.sides().any(|side| model.parts.walls[side].velocity != 0.0);
        if scene.is_mechanics() {
            self.button(ui, Command::NextCollision);
        } else if scene.balls() > 0 {
            self.button(ui, Command::HideGas);
        } else if self.closed_partition().is_some() {
            self.button(ui, Command::Partition);
        } else if is_driven && self.piston().is_some() {
            self.piston_slider(ui);
        } else {
            [Command::Heat, Command::Cool].into_iter().for_each(|command| self.button(ui, command));
        }
    }

    pub(super) fn menu(&mut self, ui: &mut Ui) {
        self.top_bar(ui);
        self.bottom_bar(ui);
        ui.separator();
        self.controls(ui);
        ui.separator();
        self.numbers(ui);
    }
}
