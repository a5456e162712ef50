//! The rooms into which partitions cut the box.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Container, Group, MAX_PLATES, Model, Parts, Plate};

/// A chamber's number has a bit for each partition that it lies above.
pub const CHAMBERS: usize = 1 << MAX_PLATES;

/// One of the rooms into which partitions cut the box, at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chamber {
    /// Its place in [`Tally::chamber_impulse`](super::Tally::chamber_impulse).
    pub number: usize,
    /// The space that it takes.
    pub room: Container,
    /// Of its walls and partitions, less their openings.
    pub area: f64,
    /// The atoms in it.
    pub gas: Group,
}

impl Parts {
    /// The partitions that stand, each with its bit in a chamber's number.
    pub(crate) fn partitions(&self) -> impl Iterator<Item = (usize, &Plate)> + Clone {
        (0..).map(|k| 1 << k).zip(&self.plates).filter(|(_, plate)| plate.present && !plate.is_paddle)
    }

    pub(crate) fn chamber_of(&self, position: DVec3) -> usize {
        self.partitions().filter(|(_, plate)| position[plate.axis] > plate.center[plate.axis]).map(|own| own.0).sum()
    }
}

impl Model {
    /// The chamber with this number, if there is one. Its gas is left empty.
    pub(crate) fn chamber(&self, number: usize) -> Option<Chamber> {
        let (mut room, partitions) = (self.container, || self.parts.partitions());
        for (bit, &Plate { axis, center, .. }) in partitions() {
            match number & bit {
                0 => room.set_side(2 * axis + 1, room.side(2 * axis + 1).min(center[axis])),
                _ => room.set_side(2 * axis, room.side(2 * axis).max(center[axis])),
            }
        }
        let opening = |plate: &Plate| -> f64 {
            let bounds = [0, 1].iter().any(|end| {
                (room.side(2 * plate.axis + end) - plate.center[plate.axis]).abs() < 1e-9 * room.size[plate.axis]
            });
            let open =
                (plate.center + plate.half).min(room.origin + room.size) - (plate.center - plate.half).max(room.origin);
            f64::from(bounds)
                * room.axes().filter(|&axis| axis != plate.axis).map(|axis| open[axis].max(0.0)).product::<f64>()
        };
        let exists = number & !partitions().map(|own| own.0).sum::<usize>() == 0 && room.is_sound();
        let area = room.wall_area() - partitions().map(|own| opening(own.1)).sum::<f64>();
        exists.then_some(Chamber { number, room, area, gas: Group::default() })
    }
}
