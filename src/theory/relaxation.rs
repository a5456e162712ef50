//! Roughly how long a gas takes to forget its start, and how far from its average it can stay meanwhile.

use std::f64::consts::PI;

use super::{bulk::densest_fluid, rates::Rates, transport};
use crate::model::{Features, Model};

/// Packings, and the collisions an atom in which the arrangement of the atoms changes there. Between two it is
/// interpolated. They are rounded up from runs of the CPU engine, and are longest where the fluid freezes.
const SPHERES: &[[f64; 2]] =
    &[[0.1, 1.0], [0.3, 2.0], [0.35, 3.0], [0.45, 12.0], [0.492, 35.0], [0.52, 200.0], [0.55, 20.0]];
const DISKS: &[[f64; 2]] =
    &[[0.3, 1.0], [0.5, 3.0], [0.6, 12.0], [0.65, 60.0], [0.68, 300.0], [0.7, 1e4], [0.72, 1e4], [0.76, 30.0]];
/// The same past freezing, for atoms whose sizes differ by more than this ratio, and which form a glass and no crystal.
const GLASSY: f64 = 1.2;
const GLASSY_SPHERES: &[[f64; 2]] = &[[0.492, 35.0], [0.53, 150.0], [0.55, 600.0], [0.58, 3e4], [0.6, 1e7]];
const GLASSY_DISKS: &[[f64; 2]] = &[[0.69, 100.0], [0.76, 1e3], [0.79, 1e5], [0.81, 1e7]];
/// A species with less than this share of the atoms does not set the pace of the whole gas.
const MINOR: f64 = 0.05;
/// The collisions in which flight and rotation share their energy.
const ROTATION: f64 = 5.0;
/// A difference of temperature this small, as a fraction, no longer shows in a run.
const FADED: f64 = 0.002;

/// The times in which a gas comes a factor of e nearer to equilibrium, in each way. Each may be infinite.
#[derive(Clone, Copy, Debug)]
pub struct Relaxation {
    /// The velocities of its slowest species.
    pub speeds: f64,
    /// The arrangement of neighbouring atoms.
    pub structure: f64,
    /// The number of bound pairs, or 0 with no wells. Where they are rare, the pressure does not wait for it.
    pub bonds: f64,
    /// The temperatures of its species, and of their flight and rotation. It is 0 if there is one.
    pub exchange: f64,
    /// Its temperature, towards that of the walls or the thermostat; or else as rotation and wells give and take energy.
    pub heating: f64,
    /// The density of each species, across the box.
    pub spreading: f64,
    packing: f64,
    is_fluid: bool,
}

/// How a gas differs from its steady state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Departure {
    /// Its speeds are not Maxwell's.
    pub speeds: bool,
    /// Its atoms were put in their places, and have not found them.
    pub structure: bool,
    pub lattice: bool,
    /// Its density or its temperature must change from place to place.
    pub profile: bool,
    /// By how much a species' temperature differs from the mean, and that from the walls', as fractions.
    pub species: f64,
    pub walls: f64,
}

impl Departure {
    /// For a change of which little is known.
    pub const ANY: Self =
        Self { speeds: true, structure: true, lattice: false, profile: true, species: 0.1, walls: 0.3 };
}

impl Relaxation {
    pub fn new(model: &Model, kt: f64) -> Self {
        let (rates, container, packing) = (Rates::new(model, kt), &model.container, model.packing());
        let (atoms, dimensions) = (model.atoms() as f64, container.dimensions as f64);
        let major = rates.present().filter(|own| own.count >= MINOR * atoms);
        let speeds = major.map(|own| rates.renewal(own)).reduce(f64::max).unwrap_or(rates.free_time());
        let is_glassy = packing > densest_fluid(container.dimensions)
            && model.range(|kind| kind.radius).is_some_and(|(smallest, largest)| largest > GLASSY * smallest);
        let table =
            [[DISKS, SPHERES], [GLASSY_DISKS, GLASSY_SPHERES]][usize::from(is_glassy)][container.dimensions - 2];
        let above = table.partition_point(|row| row[0] < packing).clamp(1, table.len() - 1);
        let ([low, fewer], [high, more]) = (table[above - 1], table[above]);
        let collisions = fewer * (more / fewer).powf(((packing - low) / (high - low)).clamp(0.0, 1.0));

        // Bonds outlast collisions, and the more so the colder the gas.
        let (features, has_wells) = (model.features(), model.features().contains(Features::WELLS));
        let bonds = if has_wells { collisions.max(4.0) * (model.deepest_well() / kt).min(3.0).exp() } else { 0.0 };
        let are_rare = super::wells::attraction(model, kt).is_ok_and(|own| own.crowd < FADED);
        let collisions = if are_rare { collisions } else { collisions.max(bonds) };

        let with_others =
            |own: &_| rates.hits(own, |other| if std::ptr::eq(own, other) { 0.0 } else { own.exchange(other) });
        let parted = rates.present().filter(|own| own.count < atoms);
        let exchange =
            parted.map(|own| 0.5 * dimensions * (1.0 - own.count / atoms) / with_others(own)).fold(0.0, f64::max);

        let rotation = if model.rotational_freedom() > 0 { ROTATION * speeds } else { 0.0 };

        // Heat must pass the wall, which slow atoms seldom meet, and then the gas.
        let thermal = container.sides().filter(|&side| model.parts.walls[side].thermal_energy.is_some());
        let depth = container.volume() / thermal.map(|side| container.cross_section(side / 2)).sum::<f64>();
        let closing = rates.mean(|own| (kt / (2.0 * PI * own.mass)).sqrt()) * (1.0 + rates.excess);
        let heating =
            1.2 * depth / closing + (2.0 * depth / PI).powi(2) / transport::heat_diffusivity(model, &rates) + speeds;

        let length = container.size.max_element();
        let slowest = (kt / model.range(|kind| kind.mass).map_or(0.0, |range| range.1)).sqrt();
        let diffusion = length * length / (PI * PI * super::free_path(model, kt) * slowest);
        Self {
            speeds,
            structure: collisions * speeds,
            bonds: bonds * speeds,
            exchange: exchange.max(rotation),
            heating: match (model.parts.thermostat, features.contains(Features::THERMAL_WALL)) {
                (Some(_), _) => super::thermostat_time(model) * if has_wells { 3.0 } else { 1.0 },
                (None, true) => heating,
                (None, false) => rotation.max(if has_wells { ROTATION * speeds } else { 0.0 }),
            },
            spreading: diffusion.max(length / slowest),
            packing,
            is_fluid: packing <= densest_fluid(container.dimensions),
        }
    }

    /// Whether the arrangement of the atoms outlasts their velocities by far, so that it takes a long run to average it.
    pub fn is_dense(&self) -> bool {
        self.structure > 3.0 * self.speeds
    }

    /// The time by which the fluxes of momentum and heat have forgotten what they were.
    pub fn flux_lag(&self) -> f64 {
        (8.0 * self.speeds).max(3.0 * self.structure).max(4.0 * self.exchange)
    }

    /// The time after which a departure no longer shows.
    pub fn wait(&self, departure: Departure) -> f64 {
        let Departure { speeds, structure, lattice, profile, species, walls } = departure;
        let fading = |time: f64, size: f64| if size > FADED { time * (size / FADED).ln() } else { 0.0 };
        // Near freezing a crystal lasts for dozens of collisions an atom.
        let melting = if self.is_dense() { 250.0 } else { 25.0 } * self.speeds;
        let waits = [
            (speeds, 8.0 * self.speeds),
            (structure && (self.packing > 0.01 || self.is_dense()), 5.0 * self.structure),
            (lattice && self.is_fluid, melting),
            (profile, 4.0 * self.spreading),
            (true, fading(self.exchange, species)),
            (true, fading(self.heating, walls)),
        ];
        waits.into_iter().filter(|wait| wait.0).map(|wait| wait.1).fold(0.0, f64::max)
    }
}

/// The share of a fluctuation that is left in an average over `span`, if it lasts for `time`.
/// It is 0 once the run is so long that the scatter within it shows the fluctuation.
pub fn unaveraged(time: f64, span: f64) -> f64 {
    match span / time {
        ..1e-3 => 1.0,
        times @ ..50.0 => (2.0 * (times + (-times).exp_m1())).sqrt() / times,
        _ => 0.0,
    }
}
