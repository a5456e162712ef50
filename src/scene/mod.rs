//! Scenes: from a TOML file with units to a checked start with no overlaps.

mod actions;
mod document;
mod edit;
mod given;
mod lattice;
mod load;
mod names;
mod parts;
mod read;
mod resize;
pub(crate) mod scatter;
mod section;
mod start;
mod tiles;
mod velocities;
mod write;

use glam::DVec3;

use crate::{
    Error, Result,
    model::{Container, Kind, MAX_SPECIES, Model, Timed},
    theory,
    units::{Units, grouped},
};
use document::Origin;
pub use edit::BallStart;
pub use given::{AtomTable, is_xyz};
pub use load::{BUILT_IN, Overrides, built_in, text_from, text_of};
pub use names::{Law, Measurement, Plot};
pub use section::{parse_count, suggestion};

/// The most atoms in a scene: ids and cell indices are 32 bits wide.
pub const MAX_ATOMS: u64 = 500_000_000;
/// Fewer balls than this, with no gas, have no temperature worth the name.
const FEW_BALLS: usize = 32;

/// A system and how to run it. Values are in the scene's `units`.
#[derive(Clone, Debug)]
pub struct Scene {
    pub title: String,
    /// What to watch for, in a sentence.
    pub lesson: String,
    pub seed: u64,
    pub units: Units,
    /// Its kinds are the `balls`, and then the `gases`.
    model: Model,
    balls: Vec<Ball>,
    gases: Vec<Gas>,
    /// The gases' atoms, if they are not to be placed at random.
    given: Option<std::sync::Arc<given::Given>>,
    /// Averages start here.
    pub warm_up: f64,
    until: Option<f64>,
    /// Whether an option gave `warm_up` and `until`, which then stay as they are when the scene is resized.
    times_are_fixed: [bool; 2],
    kick_interval: Option<f64>,
    actions: Vec<Timed>,
    /// The laws that a run is to be held against.
    pub figures: Vec<Law>,
    pub measure: Measure,
    pub view: View,
}

/// What a run measures beyond the usual averages.
#[derive(Clone, Debug)]
pub struct Measure {
    pub wanted: Vec<Measurement>,
    /// The axis across which the box is cut into slabs.
    pub profile_axis: usize,
    /// The greatest distance in g(r), and the longest time in the mean square displacement.
    pub pair_range: Option<f64>,
    pub diffusion_time: Option<f64>,
}

#[derive(Clone, Debug, Default)]
struct Gas {
    name: String,
    temperature: f64,
    speeds: Speeds,
    trails: usize,
    region: Option<Container>,
    /// A drift on top of the thermal motion.
    velocity: DVec3,
    on_lattice: bool,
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
    pub color: Coloring,
    /// How much of its past a trail shows, as a time.
    pub trail_length: Option<f64>,
    /// Whether balls that have trails also show their velocity as an arrow, and their position in figures.
    pub arrows: bool,
    pub labels: bool,
    /// Simulated time for each second.
    pub time_speed: Option<f64>,
    /// Those that it opens with, if the file says.
    pub plots: Option<Vec<Plot>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coloring {
    #[default]
    Speed,
    Species,
}

fn checked_count(atoms: u64) -> Result<usize> {
    let message =
        || format!("{} atoms are more than any memory holds: the limit is {}", grouped(atoms), grouped(MAX_ATOMS));
    if atoms <= MAX_ATOMS { Ok(atoms as usize) } else { Err(Error::input(message())) }
}

impl Scene {
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// How many atoms were placed by hand. They have the lowest ids, in the order of the file.
    pub fn balls(&self) -> usize {
        self.balls.len()
    }

    pub fn actions(&self) -> &[Timed] {
        &self.actions
    }

    /// Where each gas starts, if that is not the whole box.
    pub fn regions(&self) -> impl Iterator<Item = Option<Container>> {
        self.gases.iter().map(|gas| gas.region.map(|region| region.within(&self.model.container)))
    }

    /// Whether the atoms of its gases were given one by one.
    pub fn has_given_atoms(&self) -> bool {
        self.given.is_some()
    }

    /// The name of each gas, and its index among the kinds.
    pub fn gases(&self) -> impl Iterator<Item = (&str, usize)> {
        self.gases.iter().map(|gas| gas.name.as_str()).zip(self.balls.len()..)
    }

    pub fn measures(&self, measurement: Measurement) -> bool {
        self.measure.wanted.contains(&measurement)
    }

    /// Whether the gas starts evenly spread and at rest as a whole, and no action ever changes it.
    pub fn is_left_alone(&self) -> bool {
        self.actions.is_empty() && self.regions().all(|region| region.is_none()) && !self.drifts()
    }

    pub fn drifts(&self) -> bool {
        self.gases.iter().any(|gas| gas.velocity != DVec3::ZERO)
    }

    pub fn gas_atoms(&self) -> usize {
        self.model.atoms() - self.balls.len()
    }

    pub fn trails(&self) -> usize {
        self.gases.iter().map(|gas| gas.trails).sum::<usize>() + self.balls.iter().filter(|ball| ball.trail).count()
    }

    fn gas_kinds(&self) -> impl Iterator<Item = (&Gas, &Kind)> {
        self.gases.iter().zip(&self.model.kinds[self.balls.len()..])
    }

    /// Whether the scene is a few balls, with an energy and a momentum but no temperature or pressure.
    pub fn is_mechanics(&self) -> bool {
        (self.gas_atoms() == 0 && self.balls.len() < FEW_BALLS) || self.model.freedom() == 0
    }

    pub fn species_name(&self, species: usize) -> &str {
        let shared = species + 1 == MAX_SPECIES && self.gases.len() + usize::from(!self.balls.is_empty()) > MAX_SPECIES;
        if shared { "others" } else { self.gases.get(species).map_or("balls", |gas| &gas.name) }
    }

    /// The kinetic energy that one atom of a gas is given.
    fn energy_per_atom(&self, gas: &Gas) -> f64 {
        let atoms = self.gas_atoms();
        let constraints = if atoms > 1 { self.model.container.periodic_axes().count() } else { 0 };
        let freedom = self.model.container.dimensions as f64 - constraints as f64 / atoms.max(1) as f64;
        0.5 * freedom * self.units.boltzmann() * gas.temperature
    }

    /// Gives each gas the temperature that stands for the energy of its given atoms.
    fn take_given_temperatures(&mut self) {
        let Some(given) = self.given.clone().filter(|given| given.are_moving) else { return };
        let per_degree = self.energy_per_atom(&Gas { temperature: 1.0, ..Gas::default() });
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
        balls
            .chain(self.gas_kinds().map(|(gas, kind)| {
                kind.count as f64 * (self.energy_per_atom(gas) + 0.5 * kind.mass * gas.velocity.length_squared())
            }))
            .sum()
    }

    /// kT at time 0, as if the atoms had shared their energy.
    pub fn thermal_energy(&self) -> f64 {
        2.0 * self.energy() / self.model.freedom().max(1) as f64
    }

    /// The root of the mean square speed, weighted by mass; or the speed that the parts can give, if that is more.
    pub fn typical_speed(&self) -> f64 {
        let own =
            if self.energy() > 0.0 { (2.0 * self.energy() / self.model.total(|kind| kind.mass)).sqrt() } else { 0.0 };
        own.max(0.5 * self.model.driving_speed())
    }

    /// Roughly how long an atom flies straight, before it meets another or has crossed the box.
    pub fn flight_time(&self) -> f64 {
        let crossing = self.model.container.size.max_element() / self.typical_speed();
        let time = crossing.min(theory::mean_free_time(&self.model, self.thermal_energy()));
        if time.is_finite() { time } else { 1.0 }
    }

    /// Moves the end of the run.
    pub fn with_until(self, until: &str) -> Result<Self> {
        let time = self
            .units
            .parse(until, crate::units::Quantity::Time)
            .map_err(|why| Error::input(format!("--until: {why}")))?;
        Self { until: Some(time), ..self }.checked()
    }

    /// When a run ends. Unless the scene says, that is once its averages are good to about half a percent.
    pub fn until(&self) -> f64 {
        // In a thin gas most flights end at a wall. If nearly all do, the collision rate is not worth waiting for.
        let flights_per_collision =
            (theory::mean_free_time(&self.model, self.thermal_energy()) / self.flight_time()).min(4.0);
        let is_gas = !self.is_mechanics() && self.energy() > 0.0;
        let flights = if is_gas { 1e5 * flights_per_collision / self.model.atoms() as f64 } else { 0.0 };
        self.until.unwrap_or_else(|| {
            let last_action = self.actions.iter().map(|timed| timed.at).fold(self.warm_up, f64::max);
            let fewest = if self.measures(Measurement::Diffusion) { 100.0 } else { 10.0 };
            let time = last_action + flights.max(fewest) * self.flight_time();
            // Two significant digits, upwards.
            let digit = time.log10().floor() as i32 - 1;
            format!("{}e{digit}", (time / 10f64.powi(digit)).ceil()).parse().unwrap_or(time)
        })
    }
}
