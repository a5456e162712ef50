//! What a picture shows, and the same as the records that the shaders read.

use glam::{DVec3, UVec2, Vec2};

use super::{Camera, Face, Layer, Line, Scenery};
use crate::palette::{self, Color, Theme};
use crate::{
    gpu::records::{Frame, Look, Ribbon, Sheet},
    grid,
    model::{MAX_KINDS, Model, Obstacle, Sprite},
    scene::Coloring,
};

/// A gas of this many atoms is drawn as a mist, once they are smaller than this radius in pixels.
const MIST_ATOMS: usize = 50_000;
const MIST_RADIUS: f32 = 0.9;
const SHADED_PACKING: f64 = 0.01;
/// The most cells of the mist. A larger picture shares each among several pixels.
const MIST_CELLS: f32 = 2.2e6;

/// How carefully atoms darken their neighbours, by hemming them in and by their shadows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shading {
    /// Not at all.
    Plain = 0,
    /// From a few of the pixels around each.
    Coarse = 10,
    /// From many.
    Fine = 32,
}

/// All that one picture shows.
pub struct Picture<'a> {
    /// What the atoms are, and what holds them.
    pub model: &'a Model,
    /// The atoms, as a simulation wrote them.
    pub sprites: &'a wgpu::Buffer,
    /// The apparatus, trails and arrows.
    pub scenery: &'a Scenery,
    /// Where it is seen from.
    pub camera: &'a Camera,
    /// Its colours.
    pub theme: &'a Theme,
    /// What the colour of an atom tells.
    pub coloring: Coloring,
    /// For a colouring by what is around each atom: its place on the scale. It is empty for the others.
    pub levels: &'a [u8],
    /// How much depth the light gives.
    pub shading: Shading,
    /// The share of the box's depth, around its middle, whose gas is shown. At 0 the gas is hidden.
    pub slab: f64,
    /// Its width and height.
    pub pixels: UVec2,
    /// Scales the width of lines.
    pub pixels_per_point: f32,
}

/// The least and the greatest z of a slab that is this share of the box's depth.
pub fn slab_ends(model: &Model, share: f64) -> [f64; 2] {
    let (middle, depth) = (model.container.origin.z + 0.5 * model.container.size.z, model.container.size.z);
    if share < 1.0 {
        [middle - 0.5 * share * depth, middle + 0.5 * share * depth]
    } else {
        [f64::NEG_INFINITY, f64::INFINITY]
    }
}

/// The bound neighbours at the end of the colour scale.
pub(crate) fn most_neighbours(model: &Model) -> u32 {
    if model.container.dimensions == 3 { 12 } else { 6 }
}

/// In pixels. Under one, atoms would blink as they moved. A few can be drawn larger still without hiding each other.
pub(crate) fn least_radius(model: &Model, camera: &Camera, pixels: Vec2, pixels_per_point: f32) -> f32 {
    let size = model.container.size;
    let side = camera.size_of((size.x * size.y).sqrt(), pixels) / camera.zoom;
    (0.27 * side / (model.atoms() as f32).sqrt()).clamp(1.1, 4.0 * pixels_per_point.max(1.0))
}

fn packed([r, g, b]: Color, opacity: f64) -> u32 {
    u32::from_le_bytes([r, g, b, (255.0 * opacity).round() as u8])
}

impl Picture<'_> {
    fn scaled(&self, position: DVec3) -> [f32; 3] {
        (position / self.camera.unit).as_vec3().into()
    }

    /// How many atoms are drawn as spheres. They are the first, and the rest are mist.
    fn spheres(&self, pixels: Vec2) -> usize {
        let radius = self.camera.size_of(grid::ordinary_radius(self.model), pixels);
        let is_mist = self.model.atoms() >= MIST_ATOMS && radius < MIST_RADIUS;
        if is_mist { self.model.total(|kind| f64::from(kind.is_ball)) as usize } else { self.model.atoms() }
    }

    pub(super) fn ribbons(&self) -> Vec<Ribbon> {
        let ribbon = |&Line { ends, color, opacity, width }: &Line| Ribbon {
            start: self.scaled(ends[0]),
            start_color: packed(color, opacity[0]),
            end: self.scaled(ends[1]),
            end_color: packed(color, opacity[1]),
            width: width * self.pixels_per_point,
            spare: [0; 3],
        };
        self.scenery.lines.iter().map(ribbon).collect()
    }

    pub(super) fn sheets(&self, layer: Layer) -> Vec<Sheet> {
        let sheet = |face: &Face| Sheet {
            origin: self.scaled(face.origin),
            color: packed(face.color, face.opacity),
            size: self.scaled(face.size),
            sheen: face.sheen,
        };
        self.scenery.faces.iter().filter(|face| face.layer == layer).map(sheet).collect()
    }

    pub(super) fn obstacles(&self) -> Vec<Sprite> {
        let pegs = (self.model.kinds.len()..MAX_KINDS)
            .zip(&self.model.parts.obstacles)
            .filter(|(_, peg)| peg.present && !(peg.vanishes && self.scenery.has_bricks));
        pegs.map(|(look, peg)| Sprite { position: self.scaled(peg.position), style: (look as u32) << 16 }).collect()
    }

    /// One for each kind, and then one for each obstacle.
    pub(super) fn looks(&self) -> Vec<Look> {
        let (model, theme) = (self.model, self.theme);
        let coloring = self.coloring.possible_for(model);
        let coloring =
            if coloring.is_local() && self.levels.len() != model.atoms() { Coloring::Speed } else { coloring };
        let look = |color: Color, radius: f64, coloring: Coloring, is_gas: bool, rotates: bool| Look {
            color: palette::unit(color).into(),
            radius: (radius / self.camera.unit) as f32,
            coloring: coloring as u32,
            is_gas: is_gas.into(),
            rotates: rotates.into(),
            most_neighbours: most_neighbours(model) as f32,
        };
        let kinds = model.kinds.iter().enumerate().map(|(index, kind)| {
            look(theme.species(model.color_of(index)), kind.radius, coloring, !kind.is_ball, kind.rotates)
        });
        let obstacle = |peg: &Obstacle| {
            look(if peg.vanishes { theme.species(2) } else { theme.wall }, peg.radius, Coloring::Species, false, false)
        };
        kinds.chain(model.parts.obstacles.iter().map(obstacle)).collect()
    }

    pub(super) fn frame(&self, pixels: Vec2, has_mist: bool) -> Frame {
        let (camera, aspect, atoms) = (self.camera, pixels.x / pixels.y, self.model.atoms() as f32);
        let (fog_start, fog_depth) = camera.depth_range(aspect);
        let cell = (pixels.element_product() / MIST_CELLS).sqrt().ceil().max(1.0);
        let covered = camera.box_area() * (camera.pixels_per_unit(pixels) / cell).powi(2);
        let (container, radius) = (&self.model.container, grid::ordinary_radius(self.model));
        let (least, own) =
            (least_radius(self.model, camera, pixels, self.pixels_per_point), camera.size_of(radius, pixels));
        let first_mist = if has_mist { self.spheres(pixels) } else { self.model.atoms() };
        // Only atoms that are close to each other cast shadows that can be seen.
        let is_shaded = !camera.is_flat() && first_mist == self.model.atoms() && self.model.packing() > SHADED_PACKING;
        let period = container.size * DVec3::from(container.periodic.map(f64::from));
        Frame {
            view_from_world: camera.view_from_world(aspect).to_cols_array_2d(),
            focus: camera.focus(aspect).into(),
            pixels: pixels.into(),
            background: palette::unit(self.theme.background).into(),
            near: 0.1 * camera.distance(aspect),
            speed_colors: self.theme.speeds.map(|color| palette::unit(color).extend(1.0).into()),
            slab: slab_ends(self.model, self.slab).map(|z| (z / camera.unit).clamp(-1e9, 1e9) as f32),
            fog_start,
            fog_depth,
            mist_cells: (pixels / cell).ceil().as_uvec2().into(),
            // The mean of the gas covers about two thirds of what is behind it, so that thicker and thinner both show.
            mist_gain: (1.3 * covered / (atoms * self.slab.clamp(1e-3, 1.0) as f32)).min(3.0),
            least_radius: least,
            first_mist: first_mist as u32,
            atoms: self.model.atoms() as u32,
            shade_reach: (5.0 * own).max(12.0) / camera.pixels_per_unit(pixels),
            shade_taps: if is_shaded { self.shading as u32 } else { 0 },
            around: self.scaled(self.scenery.around.unwrap_or_default()),
            shows_gas: (self.slab > 0.0).into(),
            period: self.scenery.around.map_or([0.0; 3], |_| self.scaled(period)),
            spare: 0,
        }
    }
}
