//! Scenes: from a TOML file with units to a checked start with no overlaps.

mod actions;
mod document;
mod edit;
mod given;
mod load;
mod names;
mod parts;
mod read;
mod resize;
mod section;
mod sizes;
mod start;
mod timing;
mod velocities;
mod write;

use glam::DVec3;

use crate::{
    Error, Result,
    model::{Action, Container, Features, Kind, MAX_ATOMS, MAX_SPECIES, Model, Timed},
    placement::{self, Crystal},
    theory,
    units::{Units, grouped},
};
use document::Origin;
pub use edit::BallStart;
pub use load::{BUILT_IN, Overrides, TOPICS, built_in, text_from, text_of};
pub use names::{Aid, Coloring, Law, Measurement, Plot};
pub use section::{parse_count, suggestion};
pub(crate) use timing::rounded_up;

/// Fewer balls than this, with no gas, have no temperature worth the name.
const FEW_BALLS: usize = 32;
/// An empty box is timed and drawn as if it had so many atoms of each gas.
const FEW_ATOMS: usize = 50;

/// A system and how to run it. Values are in the scene's `units`.
#[derive(Clone, Debug)]
pub struct Scene {
    /// Its name, in words.
    pub title: String,
    /// What to watch for, in a sentence.
    pub lesson: String,
    /// Of the random numbers. The same seed gives the same run.
    pub seed: u64,
    /// What all its values are in.
    pub units: Units,
    /// Its kinds are the `balls`, then the `gases`, and then the further sizes of those that are polydisperse.
    model: Model,
    balls: Vec<Ball>,
    gases: Vec<Gas>,
    /// The gases' atoms, if they are not to be placed at random.
    given: Option<std::sync::Arc<given::Given>>,
    warm_up: Option<f64>,
    until: Option<f64>,
    /// Whether an option gave `warm_up` and `until`, which then stay as they are when the scene is resized.
    times_are_fixed: [bool; 2],
    kick_interval: Option<f64>,
    /// Whether the rest speed was given, and so stays as it is.
    has_rest_speed: bool,
    actions: Vec<Timed>,
    /// When something that the scene does not tell of last changed the gas.
    changed_at: Option<f64>,
    /// The laws that a run is to be held against.
    pub figures: Vec<Law>,
    /// What a run measures, besides the averages.
    pub measure: Measure,
    /// How it is first shown.
    pub view: View,
}

/// What a run measures beyond the usual averages.
#[derive(Clone, Debug)]
pub struct Measure {
    /// The measurements that are asked for.
    pub wanted: Vec<Measurement>,
    /// The axis across which the box is cut into slabs.
    pub profile_axis: usize,
    /// The greatest distance in g(r), if that is given.
    pub pair_range: Option<f64>,
    /// The longest lag of the mean square displacement, if that is given.
    pub diffusion_time: Option<f64>,
    /// The 2π/k of the self-intermediate scattering function, if that is not the mean diameter.
    pub wavelength: Option<f64>,
}

#[derive(Clone, Debug, Default)]
struct Gas {
    name: String,
    temperature: f64,
    /// If it is not that of flight.
    rotational_temperature: Option<f64>,
    speeds: Speeds,
    trails: usize,
    region: Option<Container>,
    /// A drift on top of the thermal motion.
    velocity: DVec3,
    lattice: Option<Crystal>,
    sizes: Option<sizes::Sizes>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Speeds {
    #[default]
    Maxwell,
    Equal,
}

#[derive(Clone, Debug)]
struct Ball {
    position: DVec3,
    velocity: DVec3,
    trail: bool,
    origin: Origin,
}

/// How a scene is first shown.
#[derive(Clone, Debug)]
pub struct View {
    /// What the colour of an atom tells.
    pub color: Coloring,
    /// How much of its past a trail shows, as a time.
    pub trail_length: Option<f64>,
    /// Whether balls that have trails also show their velocity as an arrow, and their position in figures.
    pub arrows: bool,
    /// Whether the balls carry their numbers.
    pub labels: bool,
    /// Simulated time for each second.
    pub time_speed: Option<f64>,
    /// Those that it opens with, if the file says.
    pub plots: Option<Vec<Plot>>,
    /// What else is drawn.
    pub show: Vec<Aid>,
}

fn checked_count(atoms: u64) -> Result<usize> {
    let message =
        || format!("{} atoms are more than any memory holds: the limit is {}", grouped(atoms), grouped(MAX_ATOMS));
    if atoms <= MAX_ATOMS { Ok(atoms as usize) } else { Err(Error::input(message())) }
}

impl Scene {
    /// What its atoms are, and what holds them.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// How many atoms were placed by hand. They have the lowest ids, in the order of the file.
    pub fn balls(&self) -> usize {
        self.balls.len()
    }

    /// What is to happen, and when.
    pub fn actions(&self) -> &[Timed] {
        &self.actions
    }

    /// Where each gas starts, if that is not the whole box.
    pub(crate) fn regions(&self) -> impl Iterator<Item = Option<Container>> {
        self.gases.iter().map(|gas| gas.region.map(|region| region.within(&self.model.container)))
    }

    /// Whether the atoms of its gases were given one by one.
    pub(crate) fn has_given_atoms(&self) -> bool {
        self.given.is_some()
    }

    /// The name of each gas, and its index among the kinds.
    pub fn gases(&self) -> impl Iterator<Item = (&str, usize)> {
        self.gases.iter().map(|gas| gas.name.as_str()).zip(self.balls.len()..)
    }

    /// The name of each kind in the scene. A ball has none.
    pub(crate) fn names(&self) -> Vec<&str> {
        let name = |kind| self.model.gas_of(kind).checked_sub(self.balls.len()).map_or("", |gas| &self.gases[gas].name);
        (0..self.model.kinds.len()).map(name).collect()
    }

    pub(crate) fn measures(&self, measurement: Measurement) -> bool {
        self.measure.wanted.contains(&measurement)
    }

    /// Whether the gas starts evenly spread and at rest as a whole, and no action ever changes it.
    pub(crate) fn is_left_alone(&self) -> bool {
        self.actions.is_empty() && self.regions().all(|region| region.is_none()) && !self.drifts()
    }

    pub(crate) fn gives_rotational_temperature(&self) -> bool {
        self.gases.iter().any(|gas| gas.rotational_temperature.is_some_and(|own| own != gas.temperature))
    }

    /// Whether a gas starts with a velocity as a whole.
    pub fn drifts(&self) -> bool {
        self.gases.iter().any(|gas| gas.velocity != DVec3::ZERO)
    }

    /// How many atoms it has, besides its balls.
    pub fn gas_atoms(&self) -> usize {
        self.model.atoms() - self.balls.len()
    }

    /// How many atoms leave a trail.
    pub fn trails(&self) -> usize {
        self.gases.iter().map(|gas| gas.trails).sum::<usize>() + self.balls.iter().filter(|ball| ball.trail).count()
    }

    /// Each gas, and its kind; or if it is polydisperse, one with all its atoms and their mean radius.
    fn gas_kinds(&self) -> impl Iterator<Item = (&Gas, Kind)> {
        self.gases.iter().zip(self.balls.len()..).map(|(gas, index)| {
            let kind = self.model.kinds[index];
            (gas, gas.sizes.map_or(kind, |own| Kind { radius: own.radius, count: self.model.count_of(index), ..kind }))
        })
    }

    /// Whether a gas has atoms of many sizes.
    pub(crate) fn is_polydisperse(&self) -> bool {
        self.gases.iter().any(|gas| gas.sizes.is_some())
    }

    /// Whether the scene is a few balls, with an energy and a momentum but no temperature or pressure.
    pub fn is_mechanics(&self) -> bool {
        let is_added = |timed: &Timed| matches!(timed.action, Action::Add { .. });
        let awaits_gas = !self.gases.is_empty() && (self.model.atoms() == 0 || self.actions.iter().any(is_added));
        !awaits_gas && ((self.gas_atoms() == 0 && self.balls.len() < FEW_BALLS) || self.model.freedom() == 0)
    }

    /// The box of the same volume that the gas's crystal fits, if it is one gas alone in a periodic box that starts as one.
    fn crystal_box(&self) -> Option<Container> {
        let (container, [gas]) = (&self.model.container, &self.gases[..]) else { return None };
        let is_alone = self.model.kinds.len() == 1
            && gas.region.is_none()
            && self.given.is_none()
            && self.model.parts.obstacles.is_empty()
            && self.model.parts.plates.is_empty();
        let usual = (self.model.packing() > placement::freezing(container.dimensions))
            .then(|| Crystal::names(container.dimensions)[0].1);
        let crystal = gas.lattice.or(usual).filter(|_| is_alone && !container.has_walls() && self.gas_atoms() > 0)?;
        Some(crystal.fitted(container, self.gas_atoms()))
    }

    /// Whether the rest speed is left to fall with the speeds of a gas that cools.
    fn rest_speed_follows(&self) -> bool {
        let losses = Features::INELASTIC_ATOMS | Features::INELASTIC_WALLS;
        let is_set = |timed: &Timed| matches!(timed.action, Action::Restitution(_) | Action::WallRestitution { .. });
        !self.has_rest_speed
            && !self.is_mechanics()
            && (self.model.features().intersects(losses) || self.actions.iter().any(is_set))
    }

    /// The name of a species' gas.
    pub fn species_name(&self, species: usize) -> &str {
        let shared = species + 1 == MAX_SPECIES && self.gases.len() + usize::from(!self.balls.is_empty()) > MAX_SPECIES;
        if shared { "others" } else { self.gases.get(species).map_or("balls", |gas| &gas.name) }
    }

    /// The kinetic energy that one atom of a gas is given for each degree of its temperature.
    fn energy_per_degree(&self) -> f64 {
        let atoms = self.gas_atoms();
        let constraints = if atoms > 1 { self.model.fixed_momenta() } else { 0 };
        0.5 * (self.model.container.dimensions as f64 - constraints as f64 / atoms.max(1) as f64)
            * self.units.boltzmann()
    }

    /// Gives each gas the temperature that stands for the energy of its given atoms.
    fn take_given_temperatures(&mut self) {
        let Some(given) = self.given.clone().filter(|given| given.are_moving) else { return };
        let per_degree = self.energy_per_degree();
        for atom in &given.atoms {
            let kind = self.model.kind(atom);
            let share = 0.5 * kind.mass * atom.velocity.length_squared() / (kind.count as f64 * per_degree);
            self.gases[atom.kind as usize - self.balls.len()].temperature += share;
        }
    }

    /// The kinetic energy at time 0, but for the chance overlap of a drift with the thermal motion.
    pub fn energy(&self) -> f64 {
        let balls = self
            .balls
            .iter()
            .zip(&self.model.kinds)
            .map(|(ball, kind)| 0.5 * kind.mass * ball.velocity.length_squared());
        let per_degree = self.energy_per_degree();
        let of_gas = |(gas, kind): (&Gas, Kind)| {
            kind.count as f64 * (per_degree * gas.temperature + 0.5 * kind.mass * gas.velocity.length_squared())
        };
        balls.chain(self.gas_kinds().map(of_gas)).sum()
    }

    /// For a box that starts empty, the same scene with the atoms that its actions add, or else with a few of each gas.
    pub(crate) fn filled(&self) -> Option<Self> {
        let mut scene = (self.model.atoms() == 0 && !self.gases.is_empty()).then(|| self.clone())?;
        for timed in &self.actions {
            if let Action::Add { kind, count, thermal_energy, .. } = timed.action {
                scene.model.kinds[kind].count += count;
                scene.gases[kind].temperature = thermal_energy / self.units.boltzmann();
            }
        }
        if scene.model.atoms() == 0 {
            scene.model.kinds.iter_mut().filter(|kind| kind.size_of.is_none()).for_each(|kind| kind.count = FEW_ATOMS);
        }
        Some(scene)
    }

    /// kT at time 0, as if the atoms had shared their energy.
    pub fn thermal_energy(&self) -> f64 {
        let of_gas = |(gas, kind): (&Gas, Kind)| kind.count as f64 * self.rotational_energy(gas, &kind);
        let energy = self.energy() + self.gas_kinds().map(of_gas).sum::<f64>();
        let freedom = (self.model.freedom() + self.model.rotational_freedom()).max(1);
        self.filled().map_or(2.0 * energy / freedom as f64, |scene| scene.thermal_energy())
    }

    /// The kT that growth holds the gas at.
    fn held_energy(&self) -> f64 {
        self.model.parts.thermostat.map_or(self.thermal_energy(), |own| own.thermal_energy)
    }

    /// The mean for a molecule of a gas, at time 0.
    fn rotational_energy(&self, gas: &Gas, kind: &Kind) -> f64 {
        let freedom = usize::from(kind.rotates) * (self.model.container.dimensions - 1);
        0.5 * freedom as f64 * self.units.boltzmann() * gas.rotational_temperature.unwrap_or(gas.temperature)
    }

    /// The root of the mean square speed, weighted by mass; or the speed that the parts can give, if that is more.
    pub(crate) fn typical_speed(&self) -> f64 {
        if let Some(scene) = self.filled() {
            return scene.typical_speed();
        }
        let own =
            if self.energy() > 0.0 { (2.0 * self.energy() / self.model.total(|kind| kind.mass)).sqrt() } else { 0.0 };
        own.max(0.5 * self.model.driving_speed())
    }

    /// Roughly how long an atom flies straight, before it meets another or has crossed the box.
    pub fn flight_time(&self) -> f64 {
        if let Some(scene) = self.filled() {
            return scene.flight_time();
        }
        let crossing = self.model.container.size.max_element() / self.typical_speed();
        let time = crossing.min(theory::mean_free_time(&self.model, self.thermal_energy()));
        if time.is_finite() { time } else { 1.0 }
    }
}
