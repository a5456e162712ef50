//! The built-in scenes as cards with pictures, by topic.

use std::{collections::HashMap, sync::LazyLock};

use egui::{RichText, Ui, vec2};

use crate::{
    Gpu, Overrides, Scene,
    model::Sprite,
    palette::Theme,
    render::{self, Picture, Renderer, Shading},
    scene::{BUILT_IN, TOPICS},
    show::{Look, paste::Paster, stage},
};

pub const CARD: egui::Vec2 = vec2(262.0, 212.0);
const PICTURE: f32 = 112.0;

static SCENES: LazyLock<HashMap<&str, Scene>> = LazyLock::new(|| {
    BUILT_IN.iter().filter_map(|&(name, _)| Some((name, Scene::load(name, &Overrides::default()).ok()?))).collect()
});

#[derive(Default)]
pub struct Gallery {
    sought: String,
    renderer: Option<Renderer>,
    /// By name, and by whether they are dark.
    pictures: HashMap<(&'static str, bool), wgpu::TextureView>,
}

/// A scene as it starts.
fn picture(
    renderer: &mut Renderer,
    gpu: &Gpu,
    scene: &Scene,
    theme: &'static Theme,
    pixels_per_point: f32,
) -> wgpu::TextureView {
    let (model, camera, size) = (scene.model(), stage::camera(scene), vec2(CARD.x, PICTURE));
    let (atoms, unit) =
        (scene.start().map(|start| start.atoms).unwrap_or_default(), model.container.size.max_element());
    let sprites = &render::sprite_buffer(gpu, atoms.len());
    let all = Vec::from_iter(atoms.iter().map(|atom| Sprite::new(atom, unit, 1.7 * scene.typical_speed())));
    gpu.queue.write_buffer(sprites, 0, bytemuck::cast_slice(&all));
    renderer.draw(&Picture {
        model,
        sprites,
        scenery: &stage::apparatus(scene, model, theme, camera.eye(size.x / size.y), &Default::default()),
        camera: &camera,
        theme,
        coloring: Some(Look::of(scene, theme).coloring)
            .filter(|&own| own == crate::scene::Coloring::Species)
            .unwrap_or(crate::scene::Coloring::Speed),
        levels: &[],
        shading: Shading::Coarse,
        slab: 1.0,
        pixels: (glam::Vec2::new(size.x, size.y) * pixels_per_point).as_uvec2(),
        pixels_per_point: 0.6 * pixels_per_point,
    });
    renderer.take()
}

impl Gallery {
    /// Returns the scene that was chosen, if one was.
    pub fn show(&mut self, ui: &mut Ui, gpu: &Gpu, paster: &Paster, theme: &'static Theme) -> Option<&'static str> {
        ui.horizontal(|ui| {
            let label = ui.label("Search");
            ui.text_edit_singleline(&mut self.sought)
                .labelled_by(label.id)
                .on_hover_text("Words of a title, a lesson or a topic");
        });
        let (sought, mut chosen, mut may_draw) = (self.sought.to_lowercase(), None, true);
        for (topic, names) in TOPICS {
            let is_sought = |&(name, scene): &(&str, &Scene)| {
                let words = format!("{topic} {name} {} {}", scene.title, scene.lesson).to_lowercase();
                sought.split_whitespace().all(|word| words.contains(word))
            };
            let found =
                Vec::from_iter(names.iter().filter_map(|&name| Some((name, SCENES.get(name)?))).filter(is_sought));
            found.iter().take(1).for_each(|_| _ = ui.label(RichText::new(*topic).strong().size(18.0)));
            ui.horizontal_wrapped(|ui| {
                for (name, scene) in found {
                    let (rect, response) = ui.allocate_exact_size(CARD, egui::Sense::click());
                    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &scene.title));
                    ui.painter().rect_filled(rect, 5.0, ui.style().interact(&response).weak_bg_fill);
                    let (top, below) = rect.split_top_bottom_at_y(rect.top() + PICTURE);
                    // One picture is drawn in each frame, so that the gallery opens at once.
                    if ui.is_rect_visible(top)
                        && !self.pictures.contains_key(&(name, theme.is_dark))
                        && std::mem::take(&mut may_draw)
                    {
                        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(gpu));
                        self.pictures
                            .insert((name, theme.is_dark), picture(renderer, gpu, scene, theme, ui.pixels_per_point()));
                        ui.ctx().request_repaint();
                    }
                    if let Some(view) = self.pictures.get(&(name, theme.is_dark)).filter(|_| ui.is_rect_visible(top)) {
                        ui.painter().add(paster.shape(top.shrink2(vec2(3.0 * CARD.x / PICTURE, 3.0)), view));
                    }
                    let inside = egui::UiBuilder::new()
                        .max_rect(below.shrink2(vec2(9.0, 2.0)))
                        .layout(egui::Layout::top_down(egui::Align::Min));
                    let mut inside = ui.new_child(inside);
                    inside.spacing_mut().item_spacing.y = 1.0;
                    inside.add(egui::Label::new(RichText::new(&scene.title).strong()).truncate());
                    inside.label(RichText::new(&scene.lesson).size(12.5));
                    let response = response
                        .on_hover_cursor(egui::CursorIcon::PointingHand)
                        .on_hover_text(format!("gasbox view {name}"));
                    if response.gained_focus() {
                        response.scroll_to_me(None);
                    }
                    chosen = response.clicked().then_some(name).or(chosen);
                }
            });
        }
        chosen
    }
}
