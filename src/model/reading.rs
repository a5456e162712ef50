//! What an engine reports: totals, histograms, the corners of trails, and sprites.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Container, SURFACES};

/// Bins of a speed histogram. The last one counts every speed past the others.
pub const SPEED_BINS: usize = 41;
/// The width of a bin, in units of the thermal speed √(kT/m).
pub const BIN_WIDTH: f64 = 0.125;
/// Energy that has entered or left the atoms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// Done on them by moving walls and paddles, nudges, bursts and changes of gravity.
    pub work: f64,
    /// Given to them by thermal walls and heating, or brought along by atoms that were added.
    pub heat: f64,
    /// Lost in inelastic hits, and to drag and friction.
    pub dissipated: f64,
}

/// Totals since time 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub pair_collisions: u64,
    /// The sum over pair collisions of contact distance times impulse.
    pub virial: f64,
    /// The same as a tensor, with the [`COMPONENTS`](super::COMPONENTS). It grows only while stress is measured.
    pub virial_tensor: [f64; 6],
    /// For each side, in the order of [`SIDES`](super::SIDES), and then for each plate.
    pub wall_collisions: [u64; SURFACES],
    /// The momentum given to each: outwards for a side, and up its axis for a plate.
    pub wall_impulse: [f64; SURFACES],
    /// The work that each side has done, and the heat that it has given.
    pub wall_work: [f64; 6],
    pub wall_heat: [f64; 6],
    pub obstacle_collisions: u64,
    /// Hits whose rebound the guard against inelastic collapse has raised.
    pub guarded_collisions: u64,
    pub ledger: Ledger,
}

impl Tally {
    /// This tally plus `sign` (1 or −1) times another.
    fn combined(&self, other: &Self, sign: i8) -> Self {
        let count = |a: u64, b: u64| if sign > 0 { a + b } else { a.saturating_sub(b) };
        let sum = |a: f64, b: f64| a + f64::from(sign) * b;
        Self {
            pair_collisions: count(self.pair_collisions, other.pair_collisions),
            virial: sum(self.virial, other.virial),
            virial_tensor: std::array::from_fn(|k| sum(self.virial_tensor[k], other.virial_tensor[k])),
            wall_collisions: std::array::from_fn(|k| count(self.wall_collisions[k], other.wall_collisions[k])),
            wall_impulse: std::array::from_fn(|k| sum(self.wall_impulse[k], other.wall_impulse[k])),
            wall_work: std::array::from_fn(|k| sum(self.wall_work[k], other.wall_work[k])),
            wall_heat: std::array::from_fn(|k| sum(self.wall_heat[k], other.wall_heat[k])),
            obstacle_collisions: count(self.obstacle_collisions, other.obstacle_collisions),
            guarded_collisions: count(self.guarded_collisions, other.guarded_collisions),
            ledger: Ledger {
                work: sum(self.ledger.work, other.ledger.work),
                heat: sum(self.ledger.heat, other.ledger.heat),
                dissipated: sum(self.ledger.dissipated, other.ledger.dissipated),
            },
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.combined(other, 1)
    }

    /// What has been added since an earlier tally.
    pub fn since(&self, earlier: &Self) -> Self {
        self.combined(earlier, -1)
    }

    /// Hits on walls, plates and obstacles together.
    pub fn surface_collisions(&self) -> u64 {
        self.wall_collisions.iter().sum::<u64>() + self.obstacle_collisions
    }

    /// Whether one that was read from a file has counts that can be added up. No run comes near this bound.
    pub(crate) fn is_sound(&self) -> bool {
        self.wall_collisions
            .iter()
            .chain([&self.pair_collisions, &self.obstacle_collisions, &self.guarded_collisions])
            .all(|&count| count < 1 << 56)
    }
}

/// Atoms counted by speed, in bins of [`BIN_WIDTH`] thermal speeds.
pub type Histogram = [u64; SPEED_BINS];

/// What an engine reports about one moment. Taking it never changes the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub time: f64,
    pub tally: Tally,
    pub container: Container,
    pub atoms: usize,
    pub kinetic_energy: f64,
    /// The energy of height, counted from the point 0.
    pub potential_energy: f64,
    /// The most energy that the atoms have been given at once: at the start, or by an action.
    pub greatest_energy: f64,
    pub momentum: DVec3,
    /// The sum of each atom's momentum towards a wall, weighted by how near that is, from 0 in the middle to 1.
    /// The walls are about to receive it, so it accounts for much of the noise in their force.
    pub outflow: f64,
    /// The sums of m v v, with the [`COMPONENTS`](super::COMPONENTS), and of the speeds; while stress is measured.
    pub kinetic_tensor: [f64; 6],
    pub speed_sum: f64,
    /// One histogram for each species.
    #[serde(with = "histograms")]
    pub speeds: Vec<Histogram>,
}

/// Serde knows no arrays as long as a histogram.
mod histograms {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(histograms: &[super::Histogram], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(histograms.iter().map(|bins| &bins[..]))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<super::Histogram>, D::Error> {
        let sized = |bins: Vec<u64>| bins.try_into().map_err(|_| D::Error::custom("a histogram has the wrong length"));
        Vec::deserialize(deserializer)?.into_iter().map(sized).collect()
    }
}

impl Reading {
    /// Whether one that was read from a file has these dimensions, and counts that can be added up.
    pub fn is_sound(&self, dimensions: usize) -> bool {
        self.container.dimensions == dimensions
            && self.speeds.iter().flatten().all(|&count| count <= u32::MAX.into())
            && self.tally.is_sound()
    }

    /// kT.
    pub fn thermal_energy(&self) -> f64 {
        2.0 * self.kinetic_energy / self.container.freedom(self.atoms) as f64
    }
}

/// A bounce of an atom that leaves a trail: the start of a piece of its path, which is straight or, under gravity, a parabola.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Corner {
    pub id: u32,
    pub time: f64,
    pub position: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
}

impl Corner {
    /// The same piece of path, taken up at a later time.
    pub fn at(&self, time: f64) -> Self {
        let Self { position, velocity, acceleration, .. } = *self;
        let crate::flight::Flight { position, velocity, .. } =
            crate::flight::Flight { position, velocity, acceleration }.after(time - self.time);
        Self { time, position, velocity, ..*self }
    }
}

/// One atom as the renderer reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Sprite {
    /// In units of the box's longest side at time 0.
    pub position: [f32; 3],
    /// The kind in the high half. The low half is the speed, as a fraction of the colour scale.
    pub style: u32,
}
