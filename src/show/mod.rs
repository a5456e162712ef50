//! A run on show: its picture with labels and a legend, and its live plots. The window and films both draw these.

mod aids;
pub(crate) mod chart;
mod film;
mod gauges;
mod histograms;
pub(crate) mod live;
pub(crate) mod paste;
pub(crate) mod plots;
pub(crate) mod results;
pub(crate) mod run;
pub(crate) mod stage;
mod states;

use egui::Color32;

pub use film::{Film, Framing};

use crate::{
    Scene,
    palette::{self, Theme},
    render::Shading,
    scene::{Coloring, Plot},
    theory,
};

/// With fewer atoms than this, one moment's histogram is mostly noise.
const FEW_ATOMS: usize = 5000;
/// A dense gas of more atoms than this shows only its skin, so it opens cut away to this share of its depth.
const MANY_ATOMS: usize = 200_000;
pub(crate) const SLAB: f64 = 0.1;

/// How a run is shown.
#[derive(Clone, Debug)]
pub struct Look {
    /// The colours.
    pub theme: &'static Theme,
    /// What the colour of an atom tells.
    pub coloring: Coloring,
    /// Whether trails are drawn.
    pub trails: bool,
    /// How long they are.
    pub trail_length: f64,
    /// Whether velocities are drawn.
    pub arrows: bool,
    /// Whether the balls are labelled with their positions.
    pub labels: bool,
    /// The share of the box's depth whose gas is shown.
    pub slab: f64,
    /// Whether the gas is drawn, or only the balls.
    pub gas: bool,
    /// How much depth the light gives.
    pub shading: Shading,
    /// The plots beside the picture.
    pub plots: Vec<Plot>,
    /// Whether the speeds are averaged over time.
    pub averaged: bool,
    /// Simulated time for each second.
    pub time_speed: f64,
}

impl Look {
    /// As the scene asks to be shown.
    pub fn of(scene: &Scene, theme: &'static Theme) -> Self {
        let (model, view) = (scene.model(), &scene.view);
        let is_opaque = model.atoms() > MANY_ATOMS && model.packing() > 0.05 && model.container.dimensions == 3;
        Self {
            theme,
            coloring: view.color,
            trails: view.trail_length != Some(0.0),
            trail_length: view
                .trail_length
                .filter(|&length| length > 0.0)
                .unwrap_or_else(|| 10.0 * scene.flight_time()),
            arrows: view.arrows,
            labels: view.labels,
            slab: if is_opaque { SLAB } else { 1.0 },
            gas: true,
            shading: Shading::Fine,
            plots: view
                .plots
                .clone()
                .unwrap_or_else(|| vec![if scene.is_mechanics() { Plot::Energy } else { Plot::Speeds }]),
            averaged: model.atoms() < FEW_ATOMS,
            time_speed: view.time_speed.unwrap_or_else(|| usual_time_speed(scene)),
        }
    }

    /// The share of the box's depth whose gas is drawn.
    pub(crate) fn shown_slab(&self) -> f64 {
        self.slab * f64::from(self.gas)
    }

    pub(crate) fn wants(&self) -> run::Wants {
        let has_histograms = self.plots.iter().any(|plot| matches!(plot, Plot::Velocities | Plot::Energies));
        run::Wants { levels: self.coloring.is_local().then_some(self.coloring), has_histograms }
    }
}

/// One at which both the atoms' flights and their collisions can be followed by eye.
fn usual_time_speed(scene: &Scene) -> f64 {
    let (model, speed) = (scene.model(), scene.typical_speed());
    let diameter = model.range(|kind| 2.0 * kind.radius).map_or(0.0, |range| range.0);
    let colliding = (1.5 * theory::mean_free_time(model, scene.thermal_energy())).max(2.0 * diameter / speed);
    if speed > 0.0 { colliding.min(0.75 * model.container.size.max_element() / speed) } else { 1.0 }
}

pub(crate) fn color32([r, g, b]: palette::Color) -> Color32 {
    Color32::from_rgb(r, g, b)
}

/// Sets the colours and the sizes of text, which are meant to be read from the back of a room.
pub(crate) fn dress(context: &egui::Context, theme: &Theme) {
    context.all_styles_mut(|style| {
        let visuals = if theme.is_dark { egui::Visuals::dark() } else { egui::Visuals::light() };
        let (panel_fill, extreme_bg_color) = (color32(theme.panel), color32(theme.background));
        style.visuals = egui::Visuals { panel_fill, window_fill: panel_fill, extreme_bg_color, ..visuals };
        let ink = |share: f32| color32(palette::mix(theme.panel, theme.ink, share));
        let widgets = &mut style.visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (ink(0.9), ink(0.9));
        (widgets.inactive.weak_bg_fill, widgets.inactive.bg_fill) = (ink(0.11), ink(0.16));
        style.visuals.weak_text_color = Some(ink(0.66));
        (style.spacing.item_spacing, style.spacing.button_padding) = (egui::vec2(7.0, 6.0), egui::vec2(7.0, 3.0));
        style.visuals.error_fg_color = color32(if theme.is_dark { [255, 150, 135] } else { [176, 0, 32] });
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.spacing.slider_width = 110.0;
        style.interaction.selectable_labels = false;
        use egui::TextStyle::*;
        for (text, size) in [(Small, 12.0), (Body, 15.0), (Button, 15.0), (Heading, 22.0)] {
            style.text_styles.insert(text, egui::FontId::proportional(size));
        }
    });
}
