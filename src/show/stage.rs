//! The picture of a run, with what is written over it: the time, the legend, the instruments and the labels.

use egui::{Align2, FontId, Painter, Pos2, Rect, Stroke, Ui, pos2, vec2};
use glam::{DVec3, Vec2};

use super::{Look, aids, color32, gauges, live::Live, paste::Paster};
use crate::{
    Gpu, Scene,
    analysis::local,
    model::{Action, Container, Model},
    render::{self, Camera, Picture, Renderer, Scenery},
    scene::{Aid, Coloring},
    theory::processes::gentle_speed,
    units::{Quantity, grouped, significant},
};

/// More labels than this would hide each other.
const MOST_LABELS: usize = 6;
/// The room above and below the box for the time and the legend, in points.
const MARGIN: f32 = 30.0;
/// The room for the thermometer and the gauge, or for the balls' momenta.
const STRIP: f32 = 104.0;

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
    /// The camera's picture fills `area`, but for the margins. Also gives the room for instruments, if they are wanted and fit.
    fn new(camera: Camera, area: Rect, has_instruments: bool) -> (Self, Option<Rect>) {
        let rect = area.shrink2(vec2(0.0, MARGIN.min(0.2 * area.height())));
        let spare = (rect.height() - rect.width() / camera.shape()).min(1.6 * STRIP);
        let (rect, strip) = match spare > STRIP {
            _ if !has_instruments || rect.height() < 1.4 * STRIP || rect.width() < 2.5 * STRIP => (rect, None),
            true => (rect.with_min_y(rect.top() + spare), Some(rect.with_max_y(rect.top() + spare))),
            false => (rect.with_max_x(rect.right() - STRIP), Some(rect.with_min_x(rect.right() - STRIP))),
        };
        (Self { camera, rect }, strip)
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

/// The walls that are drawn as pistons: those that have been moved, or can be, or that the scene will move.
fn pistons(scene: &Scene, model: &Model) -> Vec<usize> {
    let is_piston = |&own: &usize| {
        [model, scene.model()].iter().any(|model| model.parts.walls[own].can_move())
            || model.container.side(own) != scene.model().container.side(own)
            || scene.actions().iter().any(|timed| matches!(timed.action, Action::MoveWall { side, .. } if side == own))
    };
    model.container.sides().filter(is_piston).collect()
}

/// The space that the box takes with its apparatus, at any time.
fn room(scene: &Scene, model: &Model) -> Container {
    let is_bath = |&own: &usize| {
        [model, scene.model()].iter().any(|model| model.parts.walls[own].thermal_energy.is_some())
            || scene.actions().iter().any(|timed| matches!(timed.action, Action::HeatWall { side, .. } if side == own))
    };
    let baths = Vec::from_iter(model.container.sides().filter(is_bath));
    render::room_for(&model.container, &pistons(scene, model), &baths)
}

/// One that sees all of a scene as it starts.
pub fn camera(scene: &Scene) -> Camera {
    Camera::around(&scene.model().container, &room(scene, scene.model()))
}

/// Draws back as far as it takes to keep the apparatus in view, and the box that travels along with a walk.
pub fn follow(camera: &mut Camera, live: &Live) {
    let own = room(&live.info.scene, &live.model);
    camera.take_in(&walker(live).map_or(own, |at| Container { origin: at - 0.5 * own.size, ..own }));
}

/// Where the first ball is, if the box is drawn around it.
fn walker(live: &Live) -> Option<DVec3> {
    live.balls().next().filter(|_| live.shows(Aid::Walk) && !live.model.container.has_walls()).map(|own| own.1.position)
}

/// The vessel and the apparatus.
pub fn apparatus(
    scene: &Scene,
    model: &Model,
    theme: &crate::palette::Theme,
    eye: DVec3,
    glow: &[f64; crate::model::SURFACES],
) -> Scenery {
    let mut scenery = Scenery::of(model, theme, eye, scene.thermal_energy(), glow);
    if scene.view.show.contains(&Aid::Table) && model.container.dimensions == 2 {
        scenery.table(&model.container);
    }
    if scene.view.show.contains(&Aid::Bricks) {
        scenery.bricks(model);
    }
    pistons(scene, model)
        .into_iter()
        .for_each(|side| scenery.piston(model, side, &scene.model().container, theme, eye));
    scenery
}

fn scenery(live: &Live, look: &Look, projection: &Projection, followed: Option<u32>) -> Scenery {
    let (model, trails, now, theme) = (&live.model, &live.trails, live.now.time, look.theme);
    let (container, eye) = (&live.space(), projection.camera.eye(projection.rect.aspect_ratio()));
    let mut scenery = match walker(live) {
        None => apparatus(&live.info.scene, model, theme, eye, &live.glow),
        around => Scenery { around, ..Scenery::default() },
    };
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
        let ((projection, strip), overlay) = (
            Projection::new(camera, area, !live.info.scene.is_mechanics() || live.shows(Aid::Momentum)),
            ui.painter_at(area),
        );
        let rect = projection.rect.shrink(1.0);
        for margin in [area.with_max_y(rect.top()), area.with_min_y(rect.bottom()), area.with_min_x(rect.right())] {
            overlay.rect_filled(margin, 0.0, color32(look.theme.background));
        }
        let levels = live.levels.as_ref().filter(|own| own.0 == look.coloring);
        let view = self.renderer.draw(&Picture {
            model: &live.model,
            sprites: &live.sprites,
            scenery: &scenery(live, look, &projection, followed),
            camera: &camera,
            theme: look.theme,
            coloring: look.coloring,
            levels: levels.map_or(&[], |own| &own.1),
            shading: look.shading,
            slab: look.shown_slab(),
            pixels: (projection.size() * ui.pixels_per_point()).round().as_uvec2(),
            pixels_per_point: ui.pixels_per_point(),
        });
        overlay.add(paster.shape(projection.rect, view));
        gauges::baths(&overlay, &projection, live, look.theme);
        let has_gauges = !live.info.scene.is_mechanics();
        aids::paint(&overlay, &projection, strip.filter(|_| !has_gauges), live, look.theme);
        strip
            .into_iter()
            .filter(|_| has_gauges)
            .for_each(|strip| gauges::instruments(&overlay, strip, live, look.theme));
        let mut time = format!("t = {}{}", live.info.scene.units.show(live.now.time, Quantity::Time), stroke(live));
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
        remarks(&overlay, &projection, live, look);
        labels(&overlay, &projection, live, look, followed);
        projection
    }
}

/// What a driven wall is doing to the gas, if one is moving.
fn stroke(live: &Live) -> String {
    let (model, parts) = (&live.model, &live.model.parts);
    let driven = |&side: &usize| {
        parts.walls[side].velocity != 0.0 && matches!(parts.walls[side].drive, crate::model::Drive::Steady { .. })
    };
    let Some(side) = model.container.sides().find(driven).filter(|_| !live.info.scene.is_mechanics()) else {
        return String::new();
    };
    let is_held =
        |kt: f64| (live.now.thermal_energy() / kt - 1.0).abs() < 0.02 + 3.5 * (2.0 / model.freedom() as f64).sqrt();
    let way = if parts.inward_speed(side) > 0.0 { "compression" } else { "expansion" };
    match (
        parts.walls[side].velocity.abs() > gentle_speed(model, live.now.thermal_energy()),
        parts.baths().all(is_held),
        parts.has_bath(),
    ) {
        (true, ..) => format!("     sudden {way}"),
        (.., false) => format!("     adiabatic {way}"),
        (_, true, _) => format!("     isothermal {way}"),
        _ => format!("     {way}"),
    }
}

/// What a viewer could not guess: that the units are reduced, or that the atoms are drawn larger than they are.
fn remarks(painter: &Painter, projection: &Projection, live: &Live, look: &Look) {
    let (camera, per_point) = (&projection.camera, painter.pixels_per_point());
    let pixels = projection.size() * per_point;
    let smallest = camera.size_of(live.model.range(|kind| kind.radius).map_or(f64::NAN, |range| range.0), pixels);
    let enlarged = render::least_radius(&live.model, camera, pixels, per_point) / smallest;
    let remarks = [
        (enlarged > 1.25 && look.gas)
            .then(|| format!("atoms drawn up to {} times their size", significant(enlarged.into(), 2))),
        (live.info.scene.units == crate::units::Units::Reduced).then(|| "reduced units".to_string()),
    ];
    let text = Vec::from_iter(remarks.into_iter().flatten()).join(";  ");
    let at = pos2(painter.clip_rect().left() + 12.0, painter.clip_rect().bottom() - 26.0);
    painter.text(
        at,
        Align2::LEFT_BOTTOM,
        text,
        FontId::proportional(12.0),
        color32(look.theme.ink).gamma_multiply(0.65),
    );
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
        let [low, high] = match coloring {
            Coloring::Neighbours => [0.0, render::most_neighbours(&live.model).into()],
            _ => local::scale(coloring, scene.model(), live.info.top_speed),
        };
        let (name, quantity) = match coloring {
            Coloring::Neighbours => ("bound neighbours", Quantity::Number),
            Coloring::Density => ("density", Quantity::density(live.model.container.dimensions)),
            Coloring::Flow => ("flow", Quantity::Speed),
            Coloring::Order => ("crystal order", Quantity::Number),
            _ => ("speed", Quantity::Speed),
        };
        write(&mut at, &format!("{name}  {low}"));
        for step in 0..50 {
            let rect = Rect::from_min_size(pos2(at.x + 2.0 * step as f32, at.y - 6.0), vec2(2.5, 12.0));
            painter.rect_filled(rect, 0.0, color32(theme.speed(f64::from(step) / 49.0)));
        }
        at.x += 108.0;
        let (unit, symbol) = scene.units.scale(high, quantity);
        write(&mut at, &format!("{} {symbol}", significant(high / unit, 2)));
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
    let (container, units, ink) = (&live.space(), live.info.scene.units, color32(look.theme.ink));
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
