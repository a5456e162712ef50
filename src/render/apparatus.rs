//! The solid things that go with a box: a piston with its rod and load, a billiard table, and bricks.

use glam::DVec3;

use super::{Layer, Scenery};
use crate::{
    model::{Container, Drive, Model, outward},
    palette::{self, Color, Theme},
};

const CLOTH: Color = [24, 104, 68];
const CUSHION: Color = [16, 74, 48];
const WOOD: Color = [122, 76, 42];
const BRICKS: [Color; 3] = [[186, 82, 56], [204, 104, 66], [168, 70, 52]];
/// In thicknesses of a piston: how far its rod reaches past the vessel, and how long the load on it is.
const ROD: f64 = 3.0;
const LOAD: f64 = 2.5;

/// That of a piston.
pub(crate) fn thickness(container: &Container) -> f64 {
    0.055 * container.shortest(container.axes()).max(0.3 * container.size.max_element())
}

/// A part of the space outside a side, between two distances from it, and as wide as a share of that side.
fn outside(container: &Container, side: usize, [near, far]: [f64; 2], share: f64) -> Container {
    let size = container.size * share;
    let mut region = Container { origin: container.origin + 0.5 * (container.size - size), size, ..*container };
    let ends = [near, far].map(|distance| container.side(side) + outward(side) * distance);
    (region.origin[side / 2], region.size[side / 2]) = (ends[0].min(ends[1]), far - near);
    region
}

/// A wall of so many times a piston's thickness. In a flat scene it reaches round the corners.
pub(super) fn slab(container: &Container, side: usize, share: f64) -> Container {
    let (own, other) = (share * thickness(container), 1 - (side / 2).min(1));
    let mut region = outside(container, side, [0.0, own], 1.0);
    if container.dimensions == 2 && !container.periodic[other] {
        (region.origin[other], region.size[other]) = (region.origin[other] - own, region.size[other] + 2.0 * own);
    }
    region
}

/// The space that a box needs with its apparatus: the rods of these pistons, and a flame or ice at these walls.
pub(crate) fn room_for(container: &Container, pistons: &[usize], baths: &[usize]) -> Container {
    let mut room = *container;
    for side in container.sides() {
        let share = match (pistons.contains(&side), baths.contains(&side)) {
            (true, _) => 1.0 + ROD + LOAD,
            (_, true) => 4.0,
            _ if container.dimensions == 2 => 1.0,
            _ => 0.0,
        };
        room.set_side(side, container.side(side) + outward(side) * share * thickness(container));
    }
    room
}

impl Scenery {
    /// Makes a side a piston in a cylinder that is at least as long as the `first` box.
    pub(crate) fn piston(&mut self, model: &Model, side: usize, first: &Container, theme: &Theme, eye: DVec3) {
        let (container, axis) = (&model.container, side / 2);
        let (own, empty) = (
            thickness(first).max(thickness(container)),
            (outward(side) * (first.side(side) - container.side(side))).max(0.0),
        );
        let end = empty + (1.0 + ROD) * own;
        // Seen from behind, it would hide the gas.
        let is_solid = container.dimensions == 2 || outward(side) * (eye[axis] - container.side(side)) < own;
        let metal = palette::mix(theme.wall, theme.part, 0.35);
        self.block(&outside(container, side, [0.0, own], 1.0), metal, is_solid);
        self.block(&outside(container, side, [own, end], 0.1), metal, true);
        match model.parts.walls[side].drive {
            Drive::Piston { load, .. } if load > 0.0 => {
                self.block(&outside(container, side, [end, end + LOAD * own], 0.5), theme.brass, true)
            }
            _ => self.block(&outside(container, side, [end, end + 0.8 * own], 0.4), WOOD, true),
        }
        let cylinder = outside(container, side, [0.0, empty + own], 1.0);
        for other in container.axes().filter(|&other| other != axis).flat_map(|other| [2 * other, 2 * other + 1]) {
            let pane = super::scenery::sheet(&cylinder, other / 2, cylinder.side(other));
            self.outline(pane, palette::mix(theme.background, theme.glass, 0.45), 1.5);
        }
    }

    /// Lays cloth under a flat scene, with cushions and rails around it.
    pub(crate) fn table(&mut self, container: &Container) {
        self.faces.retain(|face| face.layer == Layer::Before);
        self.lines.clear();
        for (share, color) in [(0.45, CUSHION), (1.0, WOOD)] {
            container.sides().for_each(|side| self.block(&slab(container, side, share), color, true));
        }
        self.face((container.origin, container.size), CLOTH, 1.0, 0.0, Layer::Behind);
    }

    /// Draws the obstacles that vanish as bricks of their width.
    pub(crate) fn bricks(&mut self, model: &Model) {
        let container = &model.container;
        for (k, peg) in model.parts.obstacles.iter().enumerate().filter(|own| own.1.vanishes && own.1.present) {
            let size = peg.radius * DVec3::new(2.2, 1.7, if container.dimensions == 3 { 1.7 } else { 0.0 });
            self.block(
                &Container { origin: peg.position - 0.5 * size, size, ..*container },
                BRICKS[k * k % 7 % 3],
                true,
            );
        }
        self.has_bricks = true;
    }
}
