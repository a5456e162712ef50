//! What an engine reports: totals, histograms, the corners of trails, and sprites.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{CHAMBERS, Chamber, Container, MAX_SPECIES, SURFACES};

/// Bins of a speed histogram. The last one counts every speed past the others.
pub(crate) const SPEED_BINS: usize = 41;
/// The width of a bin, in units of the thermal speed √(kT/m).
pub const BIN_WIDTH: f64 = 0.125;
/// Energy that has entered or left the atoms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// Done on them by moving walls and paddles, growth, nudges, bursts and changes of gravity.
    pub work: f64,
    /// Given to them by thermal walls, the thermostat and heating, or brought along by atoms that were added.
    pub heat: f64,
    /// Lost in inelastic hits, and to drag and friction.
    pub dissipated: f64,
}

/// Totals since time 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// Between the hard cores of two atoms.
    pub pair_collisions: u64,
    /// The sum over pair collisions of contact distance times impulse.
    pub virial: f64,
    /// The same as a tensor, with the [`COMPONENTS`](super::COMPONENTS). It grows only while stress is measured.
    pub virial_tensor: [f64; 6],
    /// What flight adds to that flux of momentum: the sum of m v v, integrated over time. Likewise.
    #[serde(default)]
    pub flight_tensor: [f64; 6],
    /// The kinetic energy that flight and collisions have carried, times the way that it went. Likewise.
    #[serde(default)]
    pub energy_moment: DVec3,
    /// For each side, in the order of [`SIDES`](super::SIDES), and then for each plate.
    pub wall_collisions: [u64; SURFACES],
    /// The momentum given to each: outwards for a side, and up its axis for a plate.
    pub wall_impulse: [f64; SURFACES],
    /// The work that each side has done, and the heat that it has given.
    pub wall_work: [f64; 6],
    /// The heat that has come in through each wall.
    pub wall_heat: [f64; 6],
    /// The momentum given to the walls and partitions of each chamber. It grows only while a partition stands.
    #[serde(default)]
    pub chamber_impulse: [f64; CHAMBERS],
    /// In a mixture, each species' part of the momentum given to the walls; or with no walls, of the virial.
    #[serde(default)]
    pub species_push: [f64; MAX_SPECIES],
    /// Hits on obstacles.
    pub obstacle_collisions: u64,
    /// Hits whose rebound the guard against inelastic collapse has raised.
    pub guarded_collisions: u64,
    /// How often a pair has come within the edge of its well.
    #[serde(default)]
    pub captures: u64,
    /// How often one has left.
    #[serde(default)]
    pub releases: u64,
    /// How often one has been turned back at the edge, for want of energy.
    #[serde(default)]
    pub edge_bounces: u64,
    /// By how much those events have changed the energy of attraction.
    #[serde(default)]
    pub well_energy: f64,
    /// The energy balance.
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
            flight_tensor: std::array::from_fn(|k| sum(self.flight_tensor[k], other.flight_tensor[k])),
            energy_moment: self.energy_moment + f64::from(sign) * other.energy_moment,
            wall_collisions: std::array::from_fn(|k| count(self.wall_collisions[k], other.wall_collisions[k])),
            wall_impulse: std::array::from_fn(|k| sum(self.wall_impulse[k], other.wall_impulse[k])),
            wall_work: std::array::from_fn(|k| sum(self.wall_work[k], other.wall_work[k])),
            wall_heat: std::array::from_fn(|k| sum(self.wall_heat[k], other.wall_heat[k])),
            chamber_impulse: std::array::from_fn(|k| sum(self.chamber_impulse[k], other.chamber_impulse[k])),
            species_push: std::array::from_fn(|k| sum(self.species_push[k], other.species_push[k])),
            obstacle_collisions: count(self.obstacle_collisions, other.obstacle_collisions),
            guarded_collisions: count(self.guarded_collisions, other.guarded_collisions),
            captures: count(self.captures, other.captures),
            releases: count(self.releases, other.releases),
            edge_bounces: count(self.edge_bounces, other.edge_bounces),
            well_energy: sum(self.well_energy, other.well_energy),
            ledger: Ledger {
                work: sum(self.ledger.work, other.ledger.work),
                heat: sum(self.ledger.heat, other.ledger.heat),
                dissipated: sum(self.ledger.dissipated, other.ledger.dissipated),
            },
        }
    }

    /// Books the momentum and the energy that an atom carries along in a flight of this duration.
    #[inline]
    pub(crate) fn add_flight(&mut self, mass: f64, velocity: DVec3, duration: f64) {
        super::add_outer(&mut self.flight_tensor, velocity, mass * duration);
        self.energy_moment += 0.5 * mass * duration * velocity.length_squared() * velocity;
    }

    /// The totals of two stretches of time together.
    pub fn plus(&self, other: &Self) -> Self {
        self.combined(other, 1)
    }

    /// What has been added since an earlier tally.
    pub fn since(&self, earlier: &Self) -> Self {
        self.combined(earlier, -1)
    }

    /// Events of any kind at the edge of a well.
    pub fn edge_events(&self) -> u64 {
        self.captures + self.releases + self.edge_bounces
    }

    /// Collisions of two atoms, and events at the edges of their wells.
    pub fn pair_events(&self) -> u64 {
        self.pair_collisions + self.edge_events()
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
            .chain([&self.captures, &self.releases, &self.edge_bounces])
            .all(|&count| count < 1 << 56)
    }
}

/// Atoms counted by speed, in bins of [`BIN_WIDTH`] thermal speeds.
pub type Histogram = [u64; SPEED_BINS];

/// Some of the atoms at one moment: a species, or those in a chamber.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// How many they are.
    pub atoms: usize,
    /// Their kinetic energy.
    pub energy: f64,
    /// Their degrees of freedom, less their share of those that a fixed momentum takes away.
    pub freedom: f64,
}

impl Group {
    /// Their kT.
    pub fn thermal_energy(&self) -> f64 {
        2.0 * self.energy / self.freedom
    }
}

/// What an engine reports about one moment. Taking it never changes the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// When it was taken.
    pub time: f64,
    /// The totals since time 0.
    pub tally: Tally,
    /// The box, with its walls where they are now.
    pub container: Container,
    /// How many there are.
    pub atoms: usize,
    /// The share of the box that they fill.
    #[serde(default)]
    pub packing: f64,
    /// Of the flight of all atoms.
    pub kinetic_energy: f64,
    /// Of the molecules that rotate.
    #[serde(default)]
    pub rotational_energy: f64,
    /// The degrees of freedom that share that.
    #[serde(default)]
    pub rotational_freedom: usize,
    /// The pairs that are within each other's wells.
    #[serde(default)]
    pub bound_pairs: u64,
    /// Their energy of attraction, which is negative.
    #[serde(default)]
    pub well_energy: f64,
    /// The energy of height, counted from the point 0.
    pub potential_energy: f64,
    /// The most energy that the atoms have been given at once: at the start, or by an action.
    pub greatest_energy: f64,
    /// Of all atoms.
    pub momentum: DVec3,
    /// The sum of each atom's momentum towards a wall, weighted by how near that is, from 0 in the middle to 1.
    /// The walls are about to receive it, so it accounts for much of the noise in their force.
    pub outflow: f64,
    /// The sums of m v v, with the [`COMPONENTS`](super::COMPONENTS), and of the speeds; while stress is measured.
    pub kinetic_tensor: [f64; 6],
    /// The sum of all speeds.
    pub speed_sum: f64,
    /// One histogram for each species.
    #[serde(with = "histograms")]
    pub speeds: Vec<Histogram>,
    /// The atoms of each species.
    #[serde(default)]
    pub species: Vec<Group>,
    /// There are none unless a partition stands.
    #[serde(default)]
    pub chambers: Vec<Chamber>,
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
    pub(crate) fn is_sound(&self, dimensions: usize) -> bool {
        self.container.dimensions == dimensions
            && self.speeds.iter().flatten().all(|&count| count <= u32::MAX.into())
            && self.tally.is_sound()
            && self.species.len() <= MAX_SPECIES
            && self.chambers.iter().all(|chamber| chamber.number < CHAMBERS && chamber.room.dimensions == dimensions)
    }

    /// The change of energy since an earlier reading that work, heat and dissipation do not account for,
    /// as a fraction of the largest energy that the atoms have had or that is in the ledger.
    pub fn drift_since(&self, from: &Self) -> f64 {
        let ledger = self.tally.since(&from.tally).ledger;
        let change: f64 = self.energies().into_iter().zip(from.energies()).map(|(now, then)| now - then).sum();
        let unbooked = change - ledger.work - ledger.heat + ledger.dissipated;
        let size = |reading: &Reading| reading.energies().map(f64::abs).iter().sum();
        let scales = [
            size(from),
            size(self),
            self.greatest_energy,
            ledger.work.abs(),
            ledger.heat.abs(),
            ledger.dissipated.abs(),
        ];
        if unbooked == 0.0 { 0.0 } else { unbooked / scales.into_iter().fold(0.0, f64::max) }
    }

    fn energies(&self) -> [f64; 4] {
        [self.kinetic_energy, self.potential_energy, self.rotational_energy, self.well_energy]
    }

    /// The energy of flight, height, rotation and attraction together.
    pub fn energy(&self) -> f64 {
        self.energies().iter().sum()
    }

    /// The kT of rotation. It is NaN if nothing rotates.
    pub fn rotational_thermal_energy(&self) -> f64 {
        2.0 * self.rotational_energy / self.rotational_freedom as f64
    }

    /// The kT that flight and rotation have once they have shared their energy.
    pub fn shared_thermal_energy(&self) -> f64 {
        2.0 * (self.kinetic_energy + self.rotational_energy) / (self.freedom() + self.rotational_freedom as f64)
    }

    /// The kT of flight.
    pub fn thermal_energy(&self) -> f64 {
        2.0 * self.kinetic_energy / self.freedom()
    }

    /// A sample from a checkpoint of format 1 has no species.
    fn freedom(&self) -> f64 {
        let all = (self.container.dimensions * self.atoms).saturating_sub(self.container.periodic_axes().count());
        if self.species.is_empty() {
            all as f64
        } else {
            self.species.iter().map(|own| own.freedom).sum::<f64>().round()
        }
    }

    /// The volume of the box, less that of any chamber with no atoms.
    pub(crate) fn gas_volume(&self) -> f64 {
        let filled = self.chambers.iter().filter(|chamber| chamber.gas.atoms > 0);
        filled.map(|chamber| chamber.room.volume()).reduce(|a, b| a + b).unwrap_or(self.container.volume())
    }

    /// The same without the histograms, for those who keep many.
    pub(crate) fn slim(&self) -> Self {
        Self { speeds: Vec::new(), species: self.species.clone(), chambers: self.chambers.clone(), ..*self }
    }
}

/// A bounce of an atom that leaves a trail: the start of a piece of its path, which is straight or, under gravity, a parabola.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Corner {
    /// The atom's.
    pub id: u32,
    /// When it turned.
    pub time: f64,
    /// Where it turned.
    pub position: DVec3,
    /// With which it left.
    pub velocity: DVec3,
    /// On the way that follows.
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
    /// A real gas has 6 bits of that, then 4 for its bound neighbours and 6 for its angle, in half turns.
    pub style: u32,
}

impl Sprite {
    /// Lengths are in this `unit`, and the scale of colours ends at `top_speed`.
    pub(crate) fn new(atom: &super::Atom, unit: f64, top_speed: f64) -> Self {
        let speed = u32::from((atom.velocity.length() / top_speed * 65_535.0) as u16);
        Self { position: (atom.position / unit).as_vec3().into(), style: atom.kind << 16 | speed }
    }
}
