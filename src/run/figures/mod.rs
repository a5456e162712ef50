//! Figures: what a law predicts for a scene, beside what the run did.
//!
//! Each law works on any scene. It measures what it can, and gives a theory only while its conditions hold.

mod mechanics;
mod pistons;
mod transport;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::samples::Samples;
use crate::{
    Scene, Simulation,
    measure::Average,
    model::{Action, Atom, Corner, Model, Reading},
    scene::Law,
    theory::Theory,
    units::Quantity,
};

/// The most actions at which a reading is taken.
const MAX_MOMENTS: usize = 4096;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Figure {
    pub name: String,
    /// `None` if the run had nothing to measure. `theory` then says why.
    pub value: Option<f64>,
    /// One standard error, if the value is a sample and not exact.
    pub error: Option<f64>,
    #[serde(serialize_with = "crate::measure::value_or_null")]
    pub theory: Theory,
    #[serde(skip)]
    pub quantity: Quantity,
}

impl Figure {
    pub(super) fn new(name: impl Into<String>, quantity: Quantity, value: f64, theory: Theory) -> Self {
        let theory =
            theory.and_then(|theory| require(theory.is_finite(), "the law does not cover this scene").map(|()| theory));
        Self { name: name.into(), value: value.is_finite().then_some(value), error: None, theory, quantity }
    }

    fn with_error(self, error: f64) -> Self {
        Self { error: error.is_finite().then_some(error), ..self }
    }

    pub(super) fn of_average(
        name: impl Into<String>,
        quantity: Quantity,
        average: Option<Average>,
        theory: Theory,
    ) -> Self {
        let (value, error) = average.map_or((f64::NAN, f64::NAN), |mean| (mean.value, mean.error));
        Self::new(name, quantity, value, theory).with_error(error)
    }

    /// From each block's mean and its length.
    fn of_blocks(name: &str, quantity: Quantity, blocks: Vec<[f64; 2]>, theory: Theory) -> Self {
        Self::of_average(name, quantity, Average::of_weighted(blocks, theory), theory)
    }
}

/// A condition of a law, and what to say if it fails.
fn require(condition: bool, otherwise: &'static str) -> Theory<()> {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// What a run keeps for its figures. It keeps nothing if the scene has none.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// At time 0 and after each action.
    pub readings: Vec<Reading>,
    paths: BTreeMap<u32, Vec<Corner>>,
    /// The atoms at time 0, and whenever a reversed gas should be back.
    snapshots: Vec<(f64, Vec<Atom>)>,
}

impl Record {
    /// The times, besides the samples, at which the run must stop to be looked at. The flag asks for the atoms too.
    pub fn moments(scene: &Scene) -> Vec<(f64, bool)> {
        let actions = scene.actions().iter().filter(|_| !scene.figures.is_empty());
        let mut moments: Vec<_> =
            actions.flat_map(|timed| timed.times(scene.until()).take(MAX_MOMENTS)).map(|time| (time, false)).collect();
        if scene.figures.contains(&Law::Reversal) {
            moments.extend(returns(scene).map(|(_, back)| (back, true)));
        }
        moments.sort_by(|a, b| a.0.total_cmp(&b.0));
        moments
    }

    pub async fn add(
        &mut self,
        scene: &Scene,
        simulation: &mut Simulation,
        reading: &Reading,
        with_atoms: bool,
    ) -> crate::Result<()> {
        if scene.figures.is_empty() {
            return Ok(());
        }
        if with_atoms {
            self.snapshots.push((reading.time, simulation.atoms().await?));
        }
        self.follow_balls(scene, simulation);
        self.readings.push(Reading { speeds: Vec::new(), ..*reading });
        Ok(())
    }

    /// Call after a reading.
    pub fn follow_balls(&mut self, scene: &Scene, simulation: &mut Simulation) {
        if scene.figures.iter().any(|law| law.needs_paths()) {
            let of_balls = simulation.take_corners().into_iter().filter(|corner| (corner.id as usize) < scene.balls());
            of_balls.for_each(|corner| self.paths.entry(corner.id).or_default().push(corner));
        }
    }

    /// Whether one that was read from a file can be this scene's.
    pub fn is_sound(&self, scene: &Scene) -> bool {
        let is_start = |atoms: &[Atom]| {
            atoms.len() == scene.model().atoms()
                && atoms.iter().all(|atom| (atom.kind as usize) < scene.model().kinds.len())
        };
        scene.figures.is_empty()
            || (!self.readings.is_empty() && self.snapshots.first().is_some_and(|first| is_start(&first.1)))
    }

    pub fn figures(&self, scene: &Scene, samples: &Samples, simulation: &Simulation, atoms: &[Atom]) -> Vec<Figure> {
        let mut readings: Vec<_> =
            self.readings.iter().chain(samples.all.iter().map(|sample| &sample.reading)).collect();
        readings.sort_by(|a, b| a.time.total_cmp(&b.time));
        readings.dedup_by_key(|reading| reading.time);
        let edges: Vec<_> = samples.blocks().map(|block| &block[0].reading).chain([samples.last()]).collect();
        let of_law = |&law: &Law| {
            let (first, last) = (readings[0], readings[readings.len() - 1]);
            let run = Run {
                scene,
                model: scene.model(),
                record: self,
                readings: &readings,
                edges: &edges,
                start: &self.snapshots[0].1,
                first,
                last,
                end: simulation,
                atoms,
            };
            run.measure(law).unwrap_or_else(|why| vec![Figure::new(law.name(), Quantity::Number, f64::NAN, Err(why))])
        };
        scene.figures.iter().flat_map(of_law).collect()
    }
}

/// For each reversal: its time, and when the gas should be back where it started.
fn returns(scene: &Scene) -> impl Iterator<Item = (f64, f64)> {
    let reversals = scene.actions().iter().filter(|timed| timed.action == Action::Reverse);
    let mut times: Vec<_> = reversals.flat_map(|timed| timed.times(scene.until()).take(8)).collect();
    times.sort_by(f64::total_cmp);
    let back = |back: &mut f64, time: f64| {
        let since = std::mem::replace(back, 2.0 * time - *back);
        (time >= since).then_some((time, *back))
    };
    times
        .into_iter()
        .scan(0.0, back)
        .take_while(|(_, back)| *back <= scene.until() * (1.0 + 1e-12))
        .map(|(time, back)| (time, back.min(scene.until())))
}

/// A finished run, as the laws see it.
struct Run<'a> {
    scene: &'a Scene,
    /// At time 0, like `start` and `first`.
    model: &'a Model,
    record: &'a Record,
    /// At time 0, at each sample and after each action, in order of time.
    readings: &'a [&'a Reading],
    /// At the edges of the blocks from `warm_up` to `until`.
    edges: &'a [&'a Reading],
    start: &'a [Atom],
    first: &'a Reading,
    /// At the end, like `end` and `atoms`.
    last: &'a Reading,
    end: &'a Simulation,
    atoms: &'a [Atom],
}

type Figures = Theory<Vec<Figure>>;

impl Run<'_> {
    fn measure(&self, law: Law) -> Figures {
        require(!self.start.is_empty() && self.last.time > 0.0, "the run is empty")?;
        match law {
            Law::FreeFlight => self.free_flight(),
            Law::Stopping => self.stopping(),
            Law::Deflection => self.deflection(),
            Law::Pendulum => self.pendulum(),
            Law::CenterOfMass => self.center_of_mass(),
            Law::Bouncing => self.bouncing(),
            Law::Cradle => self.cradle(),
            Law::Galperin => self.galperin(),
            Law::Speed => self.speed(),
            Law::Adiabat => self.adiabat(),
            Law::Isotherm => self.isotherm(),
            Law::Carnot => self.carnot(),
            Law::Shock => self.shock(),
            Law::Order => self.order(),
            Law::Spreading => self.spreading(),
            Law::Effusion => self.effusion(),
            Law::Atmosphere => self.atmosphere(),
            Law::Brownian => self.brownian(),
            Law::Reversal => self.reversal(),
            Law::Conduction => self.conduction(),
            Law::Haff => self.haff(),
        }
        .and_then(|figures| require(!figures.is_empty(), "nothing in the run falls under it").map(|()| figures))
    }

    /// A quantity between the edges of each block of time, and the block's length.
    fn blocks(&self, quantity: impl Fn(&Reading, &Reading) -> f64) -> Vec<[f64; 2]> {
        self.edges.windows(2).map(|pair| [quantity(pair[0], pair[1]), pair[1].time - pair[0].time]).collect()
    }

    /// The rate of change of a total, in each block of time.
    fn rates(&self, total: impl Fn(&Reading) -> f64) -> Vec<[f64; 2]> {
        self.blocks(|from, to| (total(to) - total(from)) / (to.time - from.time))
    }

    /// The mean of a quantity in each block of time.
    fn means(&self, quantity: impl Fn(&Reading) -> f64) -> Vec<[f64; 2]> {
        self.blocks(|from, to| self.mean(from.time, to.time, &quantity))
    }

    fn mean(&self, from: f64, to: f64, quantity: impl Fn(&Reading) -> f64) -> f64 {
        let spans = self.readings.windows(2).filter(|pair| pair[0].time >= from && pair[1].time <= to);
        let weighted = spans.map(|pair| [0.5 * (quantity(pair[0]) + quantity(pair[1])), pair[1].time - pair[0].time]);
        let [sum, time] = weighted.fold([0.0; 2], |sums, [value, time]| [sums[0] + value * time, sums[1] + time]);
        sum / time
    }

    /// Requires that every action so far is one that the law allows for.
    fn only_actions(&self, allowed: fn(&Action) -> bool) -> Theory<()> {
        require(
            self.scene.actions().iter().all(|timed| timed.at > self.last.time || allowed(&timed.action)),
            "an action disturbs it",
        )
    }

    fn no_actions(&self) -> Theory<()> {
        self.only_actions(|_| false)
    }

    /// Requires that no energy was lost, but for the little that the guard against collapse may add.
    fn lossless(&self) -> Theory<()> {
        let energy = self.first.kinetic_energy + self.first.potential_energy.abs() + self.last.kinetic_energy;
        require(self.last.tally.ledger.dissipated.abs() <= 1e-4 * energy, "energy is lost in hits or to drag")
    }

    fn weightless(&self) -> Theory<()> {
        require(self.model.parts.gravity == glam::DVec3::ZERO, "there is gravity")
    }

    /// Requires that the box holds nothing but atoms, and these partitions.
    fn uncluttered(&self, partitions: usize) -> Theory<()> {
        let parts = &self.model.parts;
        let plates = parts.plates.len() <= partitions && !parts.plates.iter().any(|plate| plate.is_paddle);
        require(
            plates && parts.obstacles.is_empty() && parts.tethers.is_empty(),
            "a partition, an obstacle or a tether is in the way",
        )
    }

    /// Requires that the gas was given no velocity as a whole, which would count as heat.
    fn no_drift(&self) -> Theory<()> {
        require(!self.scene.drifts(), "the gas starts with a drift")
    }

    fn still_walls(&self) -> Theory<()> {
        require(!self.model.parts.walls.iter().any(|wall| wall.can_move()), "a wall moves")
    }
}
