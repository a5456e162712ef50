//! The picture of a run, with what is written over it: the time, the legend and the balls' labels.

use egui::{Align2, FontId, Painter, Pos2, Rect, Stroke, Ui, pos2, vec2};
use glam::{DVec3, Vec2};

use super::{Look, color32, live::Live, paste::Paster};
use crate::{
    Gpu, palette,
    render::{self, Camera, Picture, Renderer, Scenery},
    scene::Coloring,
    units::{Quantity, grouped, significant},
};

/// More labels than this would hide each other.
const MOST_LABELS: usize = 6;
/// The room above and below the box for the time and the legend, in points.
const MARGIN: f32 = 30.0;

pub struct Stage {
    renderer: Renderer,
}

/// Where things in the box appear on the screen.
#[derive(Clone, Copy)]
pub struct Projection {
    pub camera: Camera,
    pub rect: Rect,
}

impl Projection {
    /// The camera's picture fills `area`, but for the margins.
    pub fn new(camera: Camera, area: Rect) -> Self {
        Self { camera, rect: area.shrink2(vec2(0.0, MARGIN.min(0.2 * area.height()))) }
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.rect.width(), self.rect.height())
    }

    pub fn of(&self, point: DVec3) -> Pos2 {
        self.rect.min + egui::Vec2::from(self.camera.project(point, self.size()).to_array())
    }
}

/// How far ahead an arrow shows an atom's flight.
pub fn arrow_time(live: &Live) -> f64 {
    let share = if live.info.scene.is_mechanics() { 0.25 } else { 0.12 };
    share * live.start.container.size.max_element() / live.info.top_speed
}

fn scenery(live: &Live, look: &Look, projection: &Projection, followed: Option<u32>) -> Scenery {
    let (model, trails, now, theme) = (&live.model, &live.trails, live.now.time, look.theme);
    let (container, eye) = (&model.container, projection.camera.eye(projection.rect.aspect_ratio()));
    let mut scenery = Scenery::of(model, theme, eye, live.info.scene.thermal_energy(), &live.glow);
    // The cylinder that a piston has left behind.
    if let Some(first) = Some(live.info.scene.model().container).filter(|first| first != container) {
        scenery.outline((first.origin, first.size), palette::mix(theme.background, theme.wall, 0.3), 1.0);
    }
    if look.slab < 1.0 {
        let [near, far] = render::slab_ends(model, look.slab);
        scenery.outline((container.origin.with_z(near), container.size.with_z(far - near)), theme.wall, 1.0);
    }
    // A ball's trail has its colour, where that tells it from the others.
    let color = |id: u32| {
        let is_shown = followed == Some(id) || (look.trails && !live.info.trailless.contains(&id));
        let own = model.ball_of_trail(id).filter(|_| look.coloring == Coloring::Species);
        is_shown.then(|| own.map_or(theme.trail, |kind| theme.species(model.color_of(kind))))
    };
    scenery.lines.extend(trails.lines(container, now, look.trail_length, color));
    scenery.lines.extend(trails.tethers(model, now, theme.part));
    if look.arrows {
        // In a flat scene they lie on top of the disks.
        let lift = DVec3::Z
            * model.range(|kind| kind.radius).filter(|_| container.dimensions == 2).map_or(0.0, |range| 1.01 * range.1);
        let arrows = trails.arrows(container, now, arrow_time(live), theme.ink).into_iter();
        scenery.lines.extend(arrows.map(|line| render::Line { ends: line.ends.map(|end| end + lift), ..line }));
    }
    scenery
}

impl Stage {
    pub fn new(gpu: &Gpu) -> Self {
        Self { renderer: Renderer::new(gpu) }
    }

    /// Draws into `area`, and returns where things went.
    pub fn show(
        &mut self,
        ui: &Ui,
        paster: &Paster,
        (area, camera): (Rect, Camera),
        live: &Live,
        look: &Look,
        followed: Option<u32>,
    ) -> Projection {
        let (projection, overlay) = (Projection::new(camera, area), ui.painter_at(area));
        for margin in [area.with_max_y(projection.rect.top() + 1.0), area.with_min_y(projection.rect.bottom() - 1.0)] {
            overlay.rect_filled(margin, 0.0, color32(look.theme.background));
        }
        let view = self.renderer.draw(&Picture {
            model: &live.model,
            sprites: &live.sprites,
            scenery: &scenery(live, look, &projection, followed),
            camera: &camera,
            theme: look.theme,
            coloring: look.coloring,
            slab: look.slab,
            pixels: (projection.size() * ui.pixels_per_point()).round().as_uvec2(),
            pixels_per_point: ui.pixels_per_point(),
        });
        overlay.add(paster.shape(projection.rect, view));
        let mut time = format!("t = {}", live.info.scene.units.show(live.now.time, Quantity::Time));
        if live.info.scene.is_mechanics() && live.model.parts.plates.is_empty() {
            time += &format!(
                "     hits: {}",
                grouped(live.now.tally.pair_collisions + live.now.tally.surface_collisions())
            );
        }
        overlay.text(
            area.left_top() + vec2(12.0, 8.0),
            Align2::LEFT_TOP,
            time,
            FontId::proportional(19.0),
            color32(look.theme.ink),
        );
        legend(&overlay, area.left_bottom() + vec2(12.0, -16.0), live, look);
        labels(&overlay, &projection, live, look, followed);
        projection
    }
}

/// What the colours mean, in a row that starts at `at`.
fn legend(painter: &Painter, mut at: Pos2, live: &Live, look: &Look) {
    let (scene, theme) = (&live.info.scene, look.theme);
    let write = |at: &mut Pos2, text: &str| {
        at.x =
            painter.text(*at, Align2::LEFT_CENTER, text, FontId::proportional(14.0), color32(theme.ink)).right() + 8.0;
    };
    let coloring = look.coloring.possible_for(&live.model);
    if coloring != Coloring::Species {
        write(&mut at, if coloring == Coloring::Speed { "speed  0" } else { "bound neighbours  0" });
        for step in 0..50 {
            let rect = Rect::from_min_size(pos2(at.x + 2.0 * step as f32, at.y - 6.0), vec2(2.5, 12.0));
            painter.rect_filled(rect, 0.0, color32(theme.speed(f64::from(step) / 49.0)));
        }
        at.x += 108.0;
        let (unit, symbol) = scene.units.scale(live.info.top_speed, Quantity::Speed);
        let speed = format!("{} {symbol}", significant(live.info.top_speed / unit, 2));
        write(
            &mut at,
            &if coloring == Coloring::Speed { speed } else { crate::render::most_neighbours(&live.model).to_string() },
        );
    } else {
        for (name, kind) in scene.gases().take(7) {
            painter.circle_filled(at + vec2(6.0, 0.0), 6.0, color32(theme.species(live.model.color_of(kind))));
            at.x += 17.0;
            write(&mut at, name);
        }
    }
    let mut baths: Vec<_> = live.model.parts.walls.iter().filter_map(|wall| wall.thermal_energy).collect();
    baths.sort_by(f64::total_cmp);
    baths.dedup();
    for kt in baths {
        let color = color32(theme.wall_at(kt, scene.thermal_energy()));
        painter.line_segment([at + vec2(10.0, 0.0), at + vec2(26.0, 0.0)], Stroke::new(4.0, color));
        at.x += 32.0;
        let (unit, symbol) = scene.units.scale(1.0, Quantity::Temperature);
        write(&mut at, &format!("wall at {} {symbol}", significant(kt / scene.units.boltzmann() / unit, 3)));
    }
}

fn labels(painter: &Painter, projection: &Projection, live: &Live, look: &Look, followed: Option<u32>) {
    let (container, units, ink) = (&live.model.container, live.info.scene.units, color32(look.theme.ink));
    let (unit, symbol) = units.scale(container.size.max_element(), Quantity::Length);
    let digits = (2.0 - (container.size.max_element() / unit).log10().floor()).max(0.0) as usize;
    let heads = live.trails.heads(container, live.now.time).enumerate();
    for (_, head) in heads.filter(|(k, head)| followed == Some(head.id) || (look.labels && *k < MOST_LABELS)) {
        let model = &live.model;
        let radius =
            model.ball_of_trail(head.id).map_or(crate::grid::ordinary_radius(model), |kind| model.kinds[kind].radius);
        let (point, radius) =
            (projection.of(head.position), projection.camera.size_of(radius, projection.size()).max(3.0) + 4.0);
        let place: Vec<_> = container.axes().map(|axis| format!("{:.digits$}", head.position[axis] / unit)).collect();
        let mut text = format!("({}) {symbol}", place.join(", "));
        if followed == Some(head.id) {
            painter.circle_stroke(point, radius, Stroke::new(2.0, ink));
            text = format!("{text}\n{}", units.show(head.velocity.length(), Quantity::Speed));
        }
        let text = painter.layout_no_wrap(text, FontId::proportional(15.0), ink);
        // A label stays in the picture, on the side of its atom that has room.
        let leftwards = point.x + radius + text.size().x > projection.rect.right();
        let corner = point
            + vec2(if leftwards { -0.8 * radius - text.size().x } else { 0.8 * radius }, -0.8 * radius - text.size().y);
        painter.rect_filled(
            Rect::from_min_size(corner, text.size()).expand(2.0),
            3.0,
            color32(look.theme.background).gamma_multiply(0.7),
        );
        painter.galley(corner, text, ink);
    }
}
