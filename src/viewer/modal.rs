//! A box that lies over the window until it is dismissed.

use egui::{Modal, Ui, vec2};

/// A box in the middle of the window, which scrolls if it must. Returns whether it was dismissed.
pub fn modal(context: &egui::Context, title: &str, width: f32, content: impl FnOnce(&mut Ui)) -> bool {
    let room = context.content_rect().size() - vec2(48.0, 100.0);
    let response = Modal::new(egui::Id::unique(title))
        .frame(egui::Frame::popup(&context.global_style()).inner_margin(12.0))
        .show(context, |ui| {
            ui.set_width(width.min(room.x));
            let sides = egui::Sides::new().show(ui, |ui| ui.heading(title), |ui| ui.button("Close").clicked());
            egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, content);
            sides.1
        });
    response.inner || response.should_close()
}
