//! What opens over the picture: the gallery of scenes, the help, and messages.

use std::sync::LazyLock;

use egui::{RichText, Ui, vec2};

use super::{Overlay, Viewer, commands::COMMANDS, modal::modal};
use crate::{Overrides, Scene, scene::BUILT_IN};

const CARD: egui::Vec2 = vec2(262.0, 104.0);

const POINTER: [(&str, &str); 7] = [
    ("Drag", "Turn the box; with the right button or two fingers, slide it"),
    ("Scroll, pinch", "Zoom. Close up, the camera follows a clicked atom"),
    ("Double-click", "Restore the view"),
    ("Click", "Follow an atom; beside the atoms, let it go"),
    ("Drag a knob", "Move the piston or the paddle. At a paused start, place and aim a ball"),
    ("Arrow keys", "Move the piston or the paddle"),
    ("Ctrl and + or −", "Larger or smaller text"),
];

/// Each built-in scene's name, title and lesson.
static CARDS: LazyLock<Vec<(&str, String, String)>> = LazyLock::new(|| {
    let card = |&(name, _): &(&'static str, _)| {
        Scene::load(name, &Overrides::default()).ok().map(|scene| (name, scene.title, scene.lesson))
    };
    BUILT_IN.iter().filter_map(card).collect()
});

fn gallery(ui: &mut Ui) -> Option<&'static str> {
    let mut chosen = None;
    ui.horizontal_wrapped(|ui| {
        for (name, title, lesson) in CARDS.iter() {
            let (rect, response) = ui.allocate_exact_size(CARD, egui::Sense::click());
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, title));
            ui.painter().rect_filled(rect, 5.0, ui.style().interact(&response).weak_bg_fill);
            let mut inside = ui.new_child(
                egui::UiBuilder::new()
                    .max_rect(rect.shrink2(vec2(9.0, 5.0)))
                    .layout(egui::Layout::top_down(egui::Align::Min)),
            );
            inside.spacing_mut().item_spacing.y = 1.0;
            let heading = inside.allocate_space(vec2(0.0, 20.0)).1;
            inside.painter().text(
                heading.min,
                egui::Align2::LEFT_TOP,
                title,
                egui::FontId::proportional(16.0),
                ui.visuals().strong_text_color(),
            );
            let corner = rect.right_bottom() - vec2(7.0, 3.0);
            inside.painter().text(
                corner,
                egui::Align2::RIGHT_BOTTOM,
                name,
                egui::FontId::monospace(11.0),
                ui.visuals().weak_text_color(),
            );
            inside.label(RichText::new(lesson).size(13.0));
            chosen = response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked().then_some(*name).or(chosen);
        }
    });
    chosen
}

fn help(ui: &mut Ui) {
    let keys = COMMANDS.iter().map(|(_, _, key, help)| (ui.ctx().format_shortcut(key), *help));
    let rows: Vec<_> = POINTER.iter().map(|&(how, help)| (how.to_string(), help)).chain(keys).collect();
    let columns = if ui.available_width() > 800.0 { 2 } else { 1 };
    ui.columns(columns, |uis| {
        for (k, (ui, rows)) in uis.iter_mut().zip(rows.chunks(rows.len().div_ceil(columns))).enumerate() {
            egui::Grid::new(("help", k)).num_columns(2).show(ui, |ui| {
                for (how, help) in rows {
                    ui.label(RichText::new(how).strong());
                    ui.add(egui::Label::new(*help).wrap());
                    ui.end_row();
                }
            });
        }
    });
}

impl Viewer {
    pub(super) fn overlays(&mut self, context: &egui::Context) {
        let mut chosen = None;
        let is_dismissed = match self.overlay {
            Overlay::Nothing => false,
            Overlay::Gallery => {
                modal(context, "Built-in scenes", 4.0 * (CARD.x + 7.0) + 10.0, |ui| chosen = gallery(ui))
            }
            Overlay::Help => modal(context, "Keys and pointer", 940.0, help),
            Overlay::Files(_) => self.file_dialog(context),
        };
        if is_dismissed || chosen.is_some() {
            self.overlay = Overlay::Nothing;
        }
        if let Some(name) = chosen {
            self.open(name.into(), Overrides::default());
        }
    }

    /// Shows what went wrong, or what was done, until it is dismissed or outdated.
    pub(super) fn message(&mut self, ui: &mut Ui) {
        let Some((text, is_fault)) = &self.problem else { return };
        let color = if *is_fault { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
        let frame = egui::Frame::side_top_panel(ui.style()).inner_margin(10.0);
        let shown = egui::Panel::top("message").frame(frame).resizable(false).show(ui, |ui| {
            egui::Sides::new()
                .shrink_left()
                .wrap()
                .show(ui, |ui| ui.colored_label(color, text), |ui| ui.button("Dismiss").clicked())
                .1
        });
        if shown.inner {
            self.problem = None;
        }
    }
}
