//! The measurements that a scene asks for: each one's looks during the run, and its values at the end.

mod bonds;
mod diffusion;
mod kinetic;
mod pairs;
mod profiles;
mod real;
mod tracers;
mod transport;
mod waves;

use serde::{Deserialize, Serialize};

use super::{
    Figure,
    evidence::Evidence,
    samples::Baseline,
    series::{Series, step_for},
};
use crate::{
    Result, Scene, Simulation,
    model::{Model, PairCounts, SLABS, Slab},
    scene::Measurement,
    statistics::{Average, Table},
    theory::{Estimate, Relaxation, Theory},
    units::Quantity,
};
pub use bonds::Bonds;
use diffusion::Wandering;
pub use pairs::pair_probe;
use real::Clusters;
use tracers::Tracers;
use transport::{MOST_MOMENTS, Moments};
pub use waves::Waves;

/// The most looks at the structure of the gas, which cost more than a reading.
const MOST_SNAPSHOTS: usize = 2048;
/// Waves and bonds cost more still. They are looked at after so many memories of the speeds,
/// and in all the looks of a run there are at most so many atoms.
const SELDOM: f64 = 8.0;
const MOST_ATOM_LOOKS: usize = 30_000_000;

#[derive(Serialize, Deserialize)]
struct Snapshot {
    slabs: Vec<Slab>,
    /// Where the slabs began, and the size of the box across them and in all.
    extent: [f64; 3],
    pairs: PairCounts,
    #[serde(default)]
    clusters: Clusters,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Studies {
    snapshots: Series<Snapshot>,
    wandering: Option<Wandering>,
    #[serde(default)]
    moments: Series<Moments>,
    #[serde(default)]
    waves: Series<Waves>,
    #[serde(default)]
    bonds: Series<Bonds>,
    #[serde(default)]
    tracers: Option<Tracers>,
}

/// What one measurement gives, or why it gives nothing.
pub(super) type Found = Theory<(Vec<Figure>, Option<Table>)>;

fn takes_snapshots(scene: &Scene) -> bool {
    scene.measures(Measurement::Profiles) || scene.measures(Measurement::PairCorrelation) || counts_clusters(scene)
}

fn counts_clusters(scene: &Scene) -> bool {
    scene.measures(Measurement::Clusters) && scene.model().features().contains(crate::model::Features::WELLS)
}

fn takes_moments(scene: &Scene) -> bool {
    (scene.measures(Measurement::Viscosity) || scene.measures(Measurement::Conductivity))
        && !scene.model().container.has_walls()
}

fn mean_diameter(model: &Model) -> f64 {
    model.total(|kind| 2.0 * kind.radius) / model.atoms() as f64
}

/// A measurement's single value, whose name is also its key.
fn figure(name: &str, quantity: Quantity, average: Option<Average>, theory: Theory<Estimate>) -> Figure {
    Figure::of_average(name, name, quantity, average, theory)
}

impl Studies {
    /// Call just before the baseline is taken.
    pub(super) fn begin(scene: &Scene, simulation: &mut Simulation) -> Self {
        if scene.measures(Measurement::PressureTensor) || scene.measures(Measurement::FreePath) || takes_moments(scene)
        {
            simulation.measure_stress();
        }
        Self::default()
    }

    pub(super) fn plan(&mut self, scene: &Scene, baseline: &Baseline, end: f64) {
        let span = end - baseline.first.time;
        self.snapshots.widen(baseline.step(scene, end, Some(MOST_SNAPSHOTS)));
        if scene.measures(Measurement::Diffusion) && keeps_its_atoms_and_box(scene).is_ok() {
            self.wandering.get_or_insert_with(|| Wandering::new(scene, baseline)).plan(span);
        }
        let is_traced = scene.measures(Measurement::SelfScattering) || scene.measures(Measurement::VelocityCorrelation);
        if is_traced
            && keeps_its_atoms_and_box(scene).is_ok()
            && !scene.is_mechanics()
            && baseline.first.kinetic_energy > 0.0
        {
            self.tracers.get_or_insert_with(|| Tracers::new(scene, baseline));
        }
        let lag = Relaxation::new(&baseline.model, baseline.first.thermal_energy()).flux_lag();
        self.moments.widen(step_for(
            if lag.is_normal() { 0.5 * lag } else { baseline.memory() },
            span,
            1,
            MOST_MOMENTS,
        ));
        let atoms = baseline.model.atoms().max(1);
        let (fewest, most) = ((80_000 / atoms).clamp(2, 16), (MOST_ATOM_LOOKS / atoms).clamp(32, 1024));
        let step = step_for(SELDOM * baseline.memory(), span, fewest, most);
        self.waves.widen(step);
        self.bonds.widen(step);
    }

    pub(super) fn is_sound(&self, species: usize) -> bool {
        let is_sound = |own: &Snapshot| {
            [0, SLABS].contains(&own.slabs.len()) && own.slabs.iter().all(|slab| slab.counts.len() == species)
        };
        self.snapshots.is_sound()
            && self.snapshots.items.iter().all(is_sound)
            && self.wandering.as_ref().is_none_or(Wandering::is_sound)
            && self.tracers.as_ref().is_none_or(Tracers::is_sound)
            && (self.moments.is_sound() && self.waves.is_sound() && self.bonds.is_sound())
    }

    /// When each sort of look is next due, counted from the baseline.
    fn due(&self, scene: &Scene) -> [f64; 6] {
        let when = |is_wanted: bool, time: f64| if is_wanted { time } else { f64::INFINITY };
        [
            when(takes_snapshots(scene), self.snapshots.next()),
            when(takes_moments(scene), self.moments.next()),
            when(scene.measures(Measurement::StructureFactor) && waves::is_possible(scene).is_ok(), self.waves.next()),
            when(scene.measures(Measurement::BondOrder) && keeps_its_atoms_and_box(scene).is_ok(), self.bonds.next()),
            self.tracers.as_ref().map_or(f64::INFINITY, Tracers::next),
            self.wandering.as_ref().map_or(f64::INFINITY, Wandering::next),
        ]
    }

    /// When the next look is due, if the baseline was taken at time `from`.
    pub(super) fn next(&self, scene: &Scene, from: f64) -> f64 {
        from + self.due(scene).into_iter().fold(f64::INFINITY, f64::min)
    }

    /// Takes the looks that are due.
    pub(super) async fn look(&mut self, scene: &Scene, baseline: &Baseline, simulation: &mut Simulation) -> Result<()> {
        let [snapshot, moments, waves, bonds, tracers, wandering] =
            self.due(scene).map(|time| simulation.time() >= baseline.first.time + time);
        if snapshot {
            let (container, axis) = (simulation.model().container, scene.measure.profile_axis);
            let slabs = if scene.measures(Measurement::Profiles) { simulation.slabs(axis).await? } else { Vec::new() };
            let pairs = match pair_probe(scene, &baseline.model) {
                Ok(probe) if scene.measures(Measurement::PairCorrelation) => simulation.pairs(probe).await?,
                _ => PairCounts::default(),
            };
            let extent = [container.origin[axis], container.size[axis], container.volume()];
            let clusters = if counts_clusters(scene) { Clusters::now(simulation).await? } else { Clusters::default() };
            self.snapshots.items.push(Snapshot { slabs, extent, pairs, clusters });
        }
        if moments {
            self.moments.items.push(Moments::of(&simulation.read().await?));
        }
        if waves {
            self.waves.items.push(Waves::now(simulation).await?);
        }
        if bonds {
            self.bonds.items.push(Bonds::now(simulation).await?);
        }
        if let Some(own) = self.tracers.as_mut().filter(|_| tracers) {
            own.look(simulation).await?;
        }
        match self.wandering.as_mut().filter(|_| wandering) {
            Some(wandering) => wandering.look(simulation).await,
            None => Ok(()),
        }
    }

    /// The single values and the curves of all that the scene asks for.
    pub(super) fn results(&self, evidence: &Evidence) -> (Vec<(Measurement, Figure)>, Vec<Table>) {
        let (scene, stretch) = (evidence.scene, evidence.stretch);
        let snapshots = evidence.counted(&self.snapshots);
        let tracers =
            || keeps_its_atoms_and_box(scene).and_then(|()| self.tracers.as_ref().ok_or("the atoms do not move"));
        // The structure at one moment has the errors of a sample, whatever the gas does next.
        let has_errors = if stretch.all.len() < 2 { Ok(()) } else { evidence.has_errors() };
        let (mut figures, mut tables) = (Vec::new(), Vec::new());
        for &measurement in &scene.measure.wanted {
            let found = match measurement {
                _ if evidence.last.atoms == 0 => Err("there are no atoms"),
                _ if scene.is_mechanics() => Err("a few balls are not a gas"),
                Measurement::StructureFactor => evidence.structure_factor(&self.waves),
                Measurement::BondOrder => evidence.bond_order(&self.bonds),
                Measurement::PairCorrelation if !snapshots.is_empty() => evidence.pair_correlation(snapshots),
                _ if stretch.all.len() < 2 => Err("no time passed after `warm_up`"),
                Measurement::PressureTensor => evidence.pressure_tensor(),
                Measurement::FreePath => evidence.free_path(),
                Measurement::BoltzmannH => evidence.boltzmann_h(),
                Measurement::PairCorrelation => evidence.pair_correlation(snapshots),
                Measurement::HeatCapacity => evidence.heat_capacity(),
                Measurement::Clusters => evidence.clusters(snapshots),
                Measurement::Profiles => evidence.profiles(snapshots),
                Measurement::Viscosity => evidence.viscosity(&self.moments),
                Measurement::Conductivity => evidence.conductivity(&self.moments),
                Measurement::SelfScattering => tracers().and_then(|own| evidence.self_scattering(own)),
                Measurement::VelocityCorrelation => tracers().and_then(|own| evidence.velocity_correlation(own)),
                Measurement::Diffusion => keeps_its_atoms_and_box(scene)
                    .and_then(|()| self.wandering.as_ref().ok_or("the atoms were not tracked"))
                    .and_then(|wandering| evidence.diffusion(wandering, evidence.known_viscosity(&self.moments))),
            };
            let nothing = |why| (vec![Figure::missing(measurement.name(), why)], None);
            let (own, table) = found.unwrap_or_else(nothing);
            let judged = |figure: Figure| match has_errors {
                Err(why) if figure.error.is_some() => Figure { error: None, theory: Err(why), ..figure },
                _ => figure,
            };
            figures.extend(own.into_iter().map(|figure| (measurement, judged(figure))));
            tables.extend(table);
        }
        (figures, tables)
    }
}

/// Requires that the box and the atoms in it stay the same.
fn keeps_its_atoms_and_box(scene: &Scene) -> Theory<()> {
    use crate::model::Action::*;
    let changes = |timed: &crate::model::Timed| {
        (timed.at > scene.warm_up().unwrap_or(0.0) || timed.every.is_some() || matches!(timed.action, MoveWall { .. }))
            && matches!(timed.action, Add { .. } | Remove { .. } | Burst { .. } | MoveWall { .. })
    };
    let model = scene.model();
    let has_grown = scene.growth_end().is_none_or(|end| scene.warm_up().is_some_and(|from| end <= from));
    super::require(has_grown, "the atoms are still growing at `warm_up`")?;
    match scene.actions().iter().any(changes)
        || model.parts.walls.iter().any(|wall| wall.can_move())
        || model.kinds.iter().any(|kind| kind.sticky)
    {
        true => Err("a wall moves, or the number of atoms changes"),
        false => Ok(()),
    }
}
