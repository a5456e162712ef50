//! Plain data that the engines, the measurements and the front ends share.
//!
//! Every value is in the scene's units. Only the GPU engine rescales, as it fills its f32 buffers.

mod action;
mod bulk;
mod chambers;
mod container;
mod features;
mod growth;
mod hits;
mod inner;
pub(crate) mod packed;
mod parts;
mod probe;
mod random;
mod reading;
mod wells;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub(crate) use action::MAX_FRAGMENTS;
pub use action::{Action, Timed};
pub(crate) use bulk::{Bulk, Heating, Scaling};
pub(crate) use chambers::CHAMBERS;
pub use chambers::Chamber;
pub(crate) use container::SIDES;
pub use container::{AXES, Container, outward};
pub use features::Features;
pub use growth::Growth;
pub(crate) use hits::{Hit, HitKind};
pub(crate) use inner::Inner;
pub use parts::{Drive, Obstacle, Parts, Plate, SURFACES, Tether, Thermostat, Wall};
pub(crate) use probe::{LONGEST_STEP, PAIR_BINS, PairCounts, PairProbe, Spread, TRACK_GROUPS, Track, WAVES, add_outer};
pub(crate) use random::Random;
pub use reading::{BIN_WIDTH, Corner, Group, Histogram, Ledger, Reading, Sprite, Tally};
pub(crate) use wells::{EDGE, MAX_WELLS, Wells};
pub use wells::{Pair, Well};
pub(crate) use {
    parts::MAX_PLATES,
    probe::{COMPONENTS, SLABS, Slab},
    reading::SPEED_BINS,
};

/// The most atoms in a scene: ids and cell indices are 32 bits wide.
pub(crate) const MAX_ATOMS: u64 = 500_000_000;
/// The most kinds of particle in one system: a kind's index takes 16 bits on the device.
pub(crate) const MAX_KINDS: usize = 1 << 16;
/// The most speed histograms. Species past the last one share it.
pub(crate) const MAX_SPECIES: usize = 16;
/// The most atoms that leave a trail.
pub(crate) const MAX_TRAILS: usize = 1024;
/// The volume of a sphere, or in 2D the area of a disk.
pub fn ball_volume(radius: f64, dimensions: usize) -> f64 {
    std::f64::consts::PI * radius * radius * if dimensions == 3 { 4.0 / 3.0 * radius } else { 1.0 }
}

/// What atoms of one sort have in common. Each gas is a kind, and so is each hand-placed ball.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    /// Of one atom.
    pub mass: f64,
    /// Of one atom.
    pub radius: f64,
    /// The speed histogram that these atoms count in.
    pub species: usize,
    /// How many atoms are of this kind.
    pub count: usize,
    /// The rate at which air slows them: dv/dt = −drag × v.
    pub drag: f64,
    /// The deceleration from a table, which ends when they stop.
    pub friction: f64,
    /// Whether it is one ball of the scene, and not a gas.
    pub is_ball: bool,
    /// Whether this ball joins any other ball that it meets.
    pub sticky: bool,
    /// Multiplies the restitution of every wall, plate and obstacle that they hit.
    pub restitution: f64,
    /// How two of them attract each other.
    #[serde(default)]
    pub well: Well,
    /// Whether they are linear molecules, which also hold energy of rotation.
    #[serde(default)]
    pub rotates: bool,
    /// If it is one of the further sizes of a polydisperse gas, the index of that gas's own kind.
    #[serde(default)]
    pub size_of: Option<usize>,
}

impl Default for Kind {
    fn default() -> Self {
        Self {
            mass: 1.0,
            radius: 0.5,
            species: 0,
            count: 0,
            drag: 0.0,
            friction: 0.0,
            is_ball: false,
            sticky: false,
            restitution: 1.0,
            well: Well::default(),
            rotates: false,
            size_of: None,
        }
    }
}

/// One particle at one moment. Lists of atoms are in order of id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Atom {
    /// Of its centre.
    pub position: DVec3,
    /// In the scene's units.
    pub velocity: DVec3,
    /// Its index among the kinds.
    pub kind: u32,
}

/// Everything about a system but where its atoms are and how they move.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The box.
    pub container: Container,
    /// The balls, and then the gases.
    pub kinds: Vec<Kind>,
    /// The apparatus in the box.
    pub parts: Parts,
}

impl Model {
    /// How many there are, balls included.
    pub fn atoms(&self) -> usize {
        self.kinds.iter().map(|kind| kind.count).sum()
    }

    /// Whether its box, kinds and parts belong together. One from a scene always does.
    pub(crate) fn is_sound(&self) -> bool {
        let Self { container, kinds, parts } = self;
        let positive = |value: f64| value > 0.0 && value.is_finite();
        let is_sound = |kind: &Kind| {
            positive(kind.mass)
                && positive(kind.radius)
                && kind.species < MAX_SPECIES
                && kind.well.is_sound()
                && kind.size_of.is_none_or(|gas| gas < kinds.len())
                && kind.count <= u32::MAX as usize
        };
        let balls = kinds.iter().take_while(|kind| kind.is_ball).count();
        container.is_sound()
            && kinds.len() <= MAX_KINDS
            && kinds.iter().all(is_sound)
            && parts.plates.len() <= MAX_PLATES
            && parts.plates.iter().all(|plate| plate.axis < container.dimensions)
            && parts.tethers.iter().all(|tether| tether.ball < balls)
            && parts.pairs.iter().all(|pair| pair.well.is_sound() && pair.kinds.iter().all(|&kind| kind < kinds.len()))
            && parts.thermostat.is_none_or(|own| own.is_sound())
            && parts.growth.is_none_or(|own| own.is_sound() && !container.has_walls() && self.wells().is_none())
            && self.fault_of_wells().is_none()
    }

    /// How many there are.
    pub fn species(&self) -> usize {
        self.kinds.iter().map(|kind| kind.species + 1).max().unwrap_or(0)
    }

    /// What an atom is.
    pub fn kind(&self, atom: &Atom) -> &Kind {
        &self.kinds[atom.kind as usize]
    }

    /// The kind that stands for a kind's whole gas. It is that kind itself, unless the gas is polydisperse.
    pub fn gas_of(&self, kind: usize) -> usize {
        self.kinds[kind].size_of.unwrap_or(kind)
    }

    /// The kinds that make up a gas: its own, and its further sizes.
    pub(crate) fn sizes_of(&self, gas: usize) -> impl Iterator<Item = usize> {
        (0..self.kinds.len()).filter(move |&kind| self.gas_of(kind) == gas)
    }

    /// The atoms of a gas, of all sizes.
    pub(crate) fn count_of(&self, gas: usize) -> usize {
        self.sizes_of(gas).map(|kind| self.kinds[kind].count).sum()
    }

    /// The same with all atoms so many times as wide.
    pub(crate) fn swollen(&self, factor: f64) -> Self {
        let kinds = self.kinds.iter().map(|kind| Kind { radius: factor * kind.radius, ..*kind }).collect();
        Self { kinds, ..self.clone() }
    }

    /// Which of a palette's colours a kind has. With no gas to tell them from, balls are told from each other.
    pub(crate) fn color_of(&self, kind: usize) -> usize {
        if self.kinds[0].is_ball && self.kinds[0].species == 0 { kind } else { self.kinds[kind].species }
    }

    /// The kind of the ball whose trail has this id, if a ball's does. A fragment's counts down from the top.
    #[cfg(feature = "film")]
    pub(crate) fn ball_of_trail(&self, id: u32) -> Option<usize> {
        let kind = id.min(u32::MAX - id) as usize;
        let is_ball = |kinds: &[Kind]| kinds.iter().all(|own| own.is_ball);
        is_ball(self.kinds.get(if kind == id as usize { 0 } else { kind }..=kind)?).then_some(kind)
    }

    /// The kinds that have atoms.
    pub fn present(&self) -> impl Iterator<Item = &Kind> + Clone {
        self.kinds.iter().filter(|kind| kind.count > 0)
    }

    /// The sum of a property over all atoms.
    pub fn total(&self, property: impl Fn(&Kind) -> f64) -> f64 {
        self.present().fold(0.0, |sum, kind| sum + kind.count as f64 * property(kind))
    }

    /// The least and the greatest value of a property among the atoms.
    pub fn range(&self, property: impl Fn(&Kind) -> f64) -> Option<(f64, f64)> {
        self.present().map(property).map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The √(kT/m) of the lightest atoms.
    pub(crate) fn thermal_speed(&self, kt: f64) -> f64 {
        (kt / self.range(|kind| kind.mass).map_or(1.0, |range| range.0)).sqrt()
    }

    /// The fraction of the box that the atoms fill.
    pub fn packing(&self) -> f64 {
        self.total(|kind| ball_volume(kind.radius, self.container.dimensions)) / self.container.volume()
    }

    /// How many components of the momentum never change: one for each periodic axis, unless a wall is thermal.
    pub(crate) fn fixed_momenta(&self) -> usize {
        if self.parts.has_thermal_wall() { 0 } else { self.container.periodic_axes().count() }
    }

    /// The degrees of freedom of all the atoms.
    pub fn freedom(&self) -> usize {
        (self.container.dimensions * self.atoms()).saturating_sub(self.fixed_momenta())
    }

    /// The greatest speed that the parts could soon give an atom at rest.
    pub(crate) fn driving_speed(&self) -> f64 {
        let lightest = self.range(|kind| kind.mass).map_or(f64::INFINITY, |range| range.0);
        let of_wall = |side: usize| {
            let wall = &self.parts.walls[side];
            let driven = match wall.drive {
                Drive::Steady { .. } => 0.0,
                Drive::Oscillation { amplitude, period } => std::f64::consts::TAU * amplitude.abs() / period,
                Drive::Piston { mass, load } => {
                    (2.0 * load * self.container.cross_section(side / 2) * self.container.size[side / 2] / mass).sqrt()
                }
            };
            driven.max(wall.velocity.abs()).max((wall.thermal_energy.unwrap_or(0.0) / lightest).sqrt())
        };
        let falling = (2.0 * self.parts.gravity.abs().dot(self.container.size)).sqrt();
        let given = self.deepest_well().max(self.parts.thermostat.map_or(0.0, |own| own.thermal_energy));
        self.container
            .sides()
            .map(of_wall)
            .chain([(given / lightest).sqrt()])
            .chain(self.parts.plates.iter().map(|plate| plate.velocity.length()))
            .fold(falling, f64::max)
    }

    /// The energy of height, counted from the point 0.
    pub fn potential_energy(&self, atoms: &[Atom]) -> f64 {
        atoms.iter().map(|atom| -self.kind(atom).mass * self.parts.gravity.dot(atom.position)).sum()
    }

    /// Of these atoms.
    pub fn kinetic_energy(&self, atoms: &[Atom]) -> f64 {
        atoms.iter().map(|atom| 0.5 * self.kind(atom).mass * atom.velocity.length_squared()).sum()
    }
}

/// A system at time 0, with no atom overlapping another or a wall, and what is to happen to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    /// What the atoms are, and what holds them.
    pub model: Model,
    /// Where they are, and how they move.
    pub atoms: Vec<Atom>,
    /// The rotational energy of each. It is empty unless some kind rotates.
    pub spins: Vec<f64>,
    /// The ids of the atoms that leave a trail, in rising order.
    pub trails: Vec<u32>,
    /// Those at the same time are applied in this order.
    pub actions: Vec<Timed>,
    /// For the random numbers of thermal walls and actions.
    pub seed: u64,
    /// The time between kicks from drag, friction, tethers and pistons. If `None`, it is chosen from their own time scales.
    pub kick_interval: Option<f64>,
    /// Whether the rest speed falls with the speeds of a gas that cools.
    pub rest_speed_follows: bool,
}

impl Start {
    /// Refuses a start whose pieces do not belong together. One from a scene always passes.
    pub(crate) fn check(&self) -> crate::Result<()> {
        let mut counts = vec![0; self.model.kinds.len()];
        self.atoms.iter().for_each(|atom| counts.get_mut(atom.kind as usize).into_iter().for_each(|count| *count += 1));
        let checks = [
            ("its model", self.model.is_sound()),
            (
                "the counts of its kinds",
                counts.iter().sum::<usize>() == self.atoms.len()
                    && self.model.kinds.iter().map(|kind| kind.count).eq(counts),
            ),
            ("its atoms", self.atoms.iter().all(|atom| atom.position.is_finite() && atom.velocity.is_finite())),
            ("its rotational energies", Inner { spins: self.spins.clone(), on_edge: Vec::new() }.suits(&self.model)),
            (
                "its trails",
                self.trails.len() <= MAX_TRAILS
                    && self.trails.is_sorted()
                    && self.trails.iter().all(|&id| (id as usize) < self.atoms.len()),
            ),
        ];
        self.actions.iter().try_for_each(|timed| timed.check(&self.model))?;
        checks
            .iter()
            .find(|check| !check.1)
            .map_or(Ok(()), |check| Err(crate::Error::input(format!("the start has a fault in {}", check.0))))
    }
}

/// When an engine should stop short of the time that it was asked for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Halt {
    /// Once the wall clock passes this.
    pub deadline: Option<web_time::Instant>,
    /// At the first hit that changes this count.
    pub hits: Option<fn(&Tally) -> u64>,
}

impl Halt {
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| web_time::Instant::now() >= deadline)
    }
}

/// How unevenly a gas fills a box.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Crowding {
    /// How many times denser it is around its atoms than on average.
    pub factor: f64,
    /// The share of each side that it spreads over.
    pub shares: DVec3,
}

impl Default for Crowding {
    fn default() -> Self {
        Self { factor: 1.0, shares: DVec3::ONE }
    }
}

/// What an engine starts from. It runs until the next change that it cannot make itself.
#[derive(Clone, Copy)]
pub(crate) struct Segment<'a> {
    pub model: &'a Model,
    /// These three are empty for an engine that carries on with its own atoms.
    pub atoms: &'a [Atom],
    pub inner: &'a Inner,
    pub trails: &'a [u32],
    pub time: f64,
    /// A box that the walls will not leave.
    pub frame: Container,
    pub crowding: Crowding,
    /// Of the fastest atom.
    pub top_speed: f64,
    /// Only a wall that is crushing a jam makes an atom this fast.
    pub speed_limit: f64,
    pub seed: u64,
}
