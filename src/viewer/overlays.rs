//! What opens over the picture: the gallery, the help, the menu, the table, and messages.

use egui::{RichText, Ui};

use super::{Overlay, Viewer, commands::COMMANDS, gallery::CARD, modal::modal};
use crate::Overrides;

const POINTER: [(&str, &str); 8] = [
    ("Drag", "Turn the box; with the right button or two fingers, slide it"),
    ("Scroll, pinch", "Zoom. Close up, the camera follows a clicked atom"),
    ("Double-click", "Restore the view"),
    ("Click", "Follow an atom; beside the atoms, let it go"),
    ("Drag a knob", "Move the piston or the paddle. At a paused start, place and aim a ball"),
    ("Arrow keys", "Move the piston or the paddle"),
    ("Tab", "Go to the next control, which Enter or Space then works"),
    ("Ctrl and + or −", "Larger or smaller text"),
];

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
            Overlay::Gallery => modal(context, "Built-in scenes", 4.0 * (CARD.x + 7.0) + 10.0, |ui| {
                chosen =
                    self.paster.as_ref().and_then(|paster| self.gallery.show(ui, &self.gpu, paster, self.look.theme))
            }),
            Overlay::Help => modal(context, "Keys and pointer", 940.0, help),
            Overlay::Menu => modal(context, "Controls", 420.0, |ui| self.menu(ui)),
            Overlay::Notebook => modal(context, "Recorded states", 560.0, |ui| self.notebook(ui)),
        };
        if is_dismissed || chosen.is_some() {
            self.overlay = Overlay::Nothing;
        }
        if let Some(name) = chosen {
            self.open(name.into(), Overrides::default());
        }
    }

    /// Shows what went wrong, or what was done, until it is dismissed or outdated.
    /// It lies over the top of `room` and moves nothing, since a hand may be dragging there.
    pub(super) fn message(&mut self, context: &egui::Context, room: egui::Rect) {
        let Some((text, is_fault)) = &self.problem else { return };
        let area = egui::Area::new(egui::Id::unique("message"))
            .order(egui::Order::Tooltip)
            .fixed_pos(room.min + egui::vec2(6.0, 36.0));
        let shown = area.show(context, |ui| {
            let color = if *is_fault { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width((room.width() - 26.0).max(120.0));
                egui::Sides::new()
                    .shrink_left()
                    .wrap()
                    .show(ui, |ui| ui.colored_label(color, text), |ui| ui.button("Dismiss").clicked())
                    .1
            })
        });
        if shown.inner.inner {
            self.problem = None;
        }
    }
}
