//! All that a picture shows besides the atoms: the box and its parts, as lines and faces.

use glam::DVec3;

use crate::model::{Container, Model, Plate, SURFACES, outward};
use crate::palette::{self, Color, Theme};

/// A straight line.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// In the scene's units.
    pub ends: [DVec3; 2],
    /// Along all its length.
    pub color: Color,
    /// At each end.
    pub opacity: [f64; 2],
    /// In points.
    pub width: f32,
}

impl Line {
    /// One that is as opaque at both ends.
    pub fn new(ends: [DVec3; 2], color: Color, opacity: f64, width: f32) -> Self {
        Self { ends, color, opacity: [opacity; 2], width }
    }
}

/// When a face is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// It is see-through, and all the atoms are in front of it.
    Behind,
    /// It hides what is behind it.
    Solid,
    /// It is see-through, and may cover atoms.
    Before,
}

/// A rectangle: a box that has no size along one axis.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    /// Its lowest corner.
    pub origin: DVec3,
    /// It is 0 along one axis.
    pub size: DVec3,
    /// All over it.
    pub color: Color,
    /// From 0 to 1.
    pub opacity: f64,
    /// How much more opaque it is where it catches the light, as glass does.
    pub sheen: f32,
    /// When it is drawn.
    pub layer: Layer,
}

/// All in a picture but the atoms.
#[derive(Clone, Debug, Default)]
pub struct Scenery {
    /// Edges, trails, strings and arrows.
    pub lines: Vec<Line>,
    /// Walls, partitions and paddles.
    pub faces: Vec<Face>,
    /// A point that the periodic box is laid around, in place of its own middle.
    pub around: Option<DVec3>,
    /// Whether the obstacles that vanish are among the faces, and so are not to be drawn as spheres.
    pub has_bricks: bool,
}

/// The edges of a box, some of whose sides may have no length.
fn outline(origin: DVec3, size: DVec3) -> impl Iterator<Item = (usize, [DVec3; 2])> {
    let corner = move |bits: usize| origin + DVec3::from_array([0, 1, 2].map(|axis| (bits >> axis & 1) as f64)) * size;
    let flat = (0..3).filter(|&axis| size[axis] == 0.0).map(|axis| 1 << axis).sum::<usize>();
    (0..3).filter(move |&axis| size[axis] != 0.0).flat_map(move |axis| {
        (0..8)
            .filter(move |bits| bits & (flat | 1 << axis) == 0)
            .map(move |bits| (axis, [corner(bits), corner(bits | 1 << axis)]))
    })
}

/// A region's cut across an axis, as an origin and a size.
pub(super) fn sheet(region: &Container, axis: usize, position: f64) -> (DVec3, DVec3) {
    let (mut origin, mut size) = (region.origin, region.size);
    (origin[axis], size[axis]) = (position, 0.0);
    (origin, size)
}

/// The region of a paddle, or of a partition's opening.
fn extent(plate: &Plate, container: &Container) -> Container {
    let half = plate.half.min(container.size);
    Container { origin: plate.center - half, size: 2.0 * half, ..*container }.within(container)
}

/// The rectangles that a plate is made of. A partition's lie around its opening.
fn solid_parts(plate: &Plate, container: &Container) -> Vec<Container> {
    let own = extent(plate, container);
    if plate.is_paddle || plate.half.min_element() == 0.0 {
        return vec![if plate.is_paddle { own } else { *container }];
    }
    let (mut parts, mut rest) = (Vec::new(), *container);
    for side in container.axes().filter(|&axis| axis != plate.axis).flat_map(|axis| [2 * axis, 2 * axis + 1]) {
        let mut part = rest;
        part.set_side(side ^ 1, own.side(side));
        rest.set_side(side, own.side(side));
        parts.push(part);
    }
    parts
}

impl Scenery {
    /// The box as it is seen from `eye`. `kt` divides the hot walls from the cold,
    /// and each surface glows from 0 to 1 with its recent hits.
    pub fn of(model: &Model, theme: &Theme, eye: DVec3, kt: f64, glow: &[f64; SURFACES]) -> Self {
        let (container, mut scenery) = (&model.container, Self::default());
        let is_flat = container.dimensions == 2;
        // Edges that touch no wall are faint.
        for (axis, ends) in outline(container.origin, container.size) {
            let opacity = if container.walled_axes().any(|walled| walled != axis) { 0.9 } else { 0.4 };
            scenery.lines.push(Line::new(ends, theme.glass, opacity, 1.8));
        }
        if is_flat {
            scenery.face((container.origin, container.size), theme.glass, 0.08, 0.0, Layer::Behind);
        }
        for side in container.sides() {
            let (wall, sheet) = (&model.parts.walls[side], sheet(container, side / 2, container.side(side)));
            let thermal = wall.thermal_energy.map(|own| theme.wall_at(own, kt));
            let special = thermal.or(wall.can_move().then_some(theme.part));
            // A flash must not hide whether a wall is hot or cold.
            let flash = glow[side] as f32 * if thermal.is_some() { 0.3 } else { 1.0 };
            let color = palette::mix(special.unwrap_or(theme.glass), theme.flash, flash);
            if is_flat {
                scenery.block(
                    &super::apparatus::slab(container, side, 0.5),
                    palette::mix(theme.background, color, 0.8),
                    true,
                );
            } else {
                if thermal.is_some() {
                    scenery.outline(sheet, color, 4.0);
                }
                let is_behind = outward(side) * (eye[side / 2] - container.side(side)) < 0.0;
                // Each axis has its own shade, so that the corners show.
                let usual = if special.is_some() { 0.26 } else { [0.09, 0.16, 0.06][side / 2] };
                let (share, layer) = if is_behind { (1.0, Layer::Behind) } else { (0.3, Layer::Before) };
                scenery.face(sheet, color, (usual + 0.2 * glow[side]) * share, 0.1, layer);
            }
        }
        for (plate, &glow) in model.parts.plates.iter().zip(&glow[6..]).filter(|plate| plate.0.present) {
            let (color, cut) = (palette::mix(theme.part, theme.flash, glow as f32), |part: &Container| {
                sheet(part, plate.axis, plate.center[plate.axis])
            });
            let parts = solid_parts(plate, container);
            if is_flat || plate.is_paddle {
                parts
                    .iter()
                    .for_each(|part| scenery.outline(cut(part), color, if plate.is_paddle { 9.0 } else { 5.0 }));
            } else {
                [container, &extent(plate, container)]
                    .into_iter()
                    .for_each(|edge| scenery.outline(cut(edge), color, 2.5));
            }
            parts
                .iter()
                .filter(|_| !is_flat)
                .for_each(|part| scenery.face(cut(part), color, 0.2 + 0.15 * glow, 0.1, Layer::Before));
        }
        scenery
    }

    /// Draws the edges of a box, or of a sheet.
    pub fn outline(&mut self, (origin, size): (DVec3, DVec3), color: Color, width: f32) {
        self.lines.extend(outline(origin, size).map(|(_, ends)| Line::new(ends, color, 1.0, width)));
    }

    pub(super) fn face(
        &mut self,
        (origin, size): (DVec3, DVec3),
        color: Color,
        opacity: f64,
        sheen: f32,
        layer: Layer,
    ) {
        self.faces.push(Face { origin, size, color, opacity, sheen, layer });
    }

    /// A box whose sides are lit each in its own way. One that is not solid lets the atoms show through.
    pub(super) fn block(&mut self, region: &Container, color: Color, is_solid: bool) {
        if region.dimensions == 2 {
            return self.face((region.origin, region.size), color, 1.0, 0.0, Layer::Solid);
        }
        let (opacity, layer) = if is_solid { (1.0, Layer::Solid) } else { (0.14, Layer::Before) };
        for side in 0..6 {
            let lit = palette::mix([0; 3], color, [0.62, 0.55, 0.45, 1.0, 0.7, 0.82][side]);
            self.face(sheet(region, side / 2, region.side(side)), lit, opacity, 0.0, layer);
        }
    }
}
