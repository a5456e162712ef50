//! The measurements that a scene asks for: each one's looks during the run, and its values at the end.

mod diffusion;
mod kinetic;
mod pairs;
mod profiles;
mod real;

use serde::{Deserialize, Serialize};

use super::{Figure, evidence::Evidence, samples::Baseline, series::Series};
use crate::{
    Result, Scene, Simulation,
    model::{PairCounts, SLABS, Slab},
    scene::Measurement,
    statistics::{Average, Table},
    theory::{Estimate, Theory},
    units::Quantity,
};
use diffusion::Wandering;
pub use pairs::pair_probe;
use real::Clusters;

/// The most looks at the structure of the gas, which cost more than a reading.
const MOST_SNAPSHOTS: usize = 2048;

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
}

/// What one measurement gives, or why it gives nothing.
pub(super) type Found = Theory<(Vec<Figure>, Option<Table>)>;

fn takes_snapshots(scene: &Scene) -> bool {
    scene.measures(Measurement::Profiles) || scene.measures(Measurement::PairCorrelation) || counts_clusters(scene)
}

fn counts_clusters(scene: &Scene) -> bool {
    scene.measures(Measurement::Clusters) && scene.model().features().contains(crate::model::Features::WELLS)
}

/// A measurement's single value, whose name is also its key.
fn figure(name: &str, quantity: Quantity, average: Option<Average>, theory: Theory<Estimate>) -> Figure {
    Figure::of_average(name, name, quantity, average, theory)
}

impl Studies {
    /// Call just before the baseline is taken.
    pub(super) fn begin(scene: &Scene, simulation: &mut Simulation) -> Self {
        if scene.measures(Measurement::PressureTensor) || scene.measures(Measurement::FreePath) {
            simulation.measure_stress();
        }
        Self::default()
    }

    pub(super) fn plan(&mut self, scene: &Scene, baseline: &Baseline, end: f64) {
        self.snapshots.widen(baseline.step(scene, end, Some(MOST_SNAPSHOTS)));
        if scene.measures(Measurement::Diffusion) && keeps_its_atoms_and_box(scene).is_ok() {
            self.wandering.get_or_insert_with(|| Wandering::new(scene, baseline)).plan(end - baseline.first.time);
        }
    }

    pub(super) fn is_sound(&self, species: usize) -> bool {
        let is_sound = |own: &Snapshot| {
            [0, SLABS].contains(&own.slabs.len()) && own.slabs.iter().all(|slab| slab.counts.len() == species)
        };
        self.snapshots.is_sound()
            && self.snapshots.items.iter().all(is_sound)
            && self.wandering.as_ref().is_none_or(Wandering::is_sound)
    }

    /// When the next look is due, if the baseline was taken at time `from`.
    pub(super) fn next(&self, scene: &Scene, from: f64) -> f64 {
        let snapshot = if takes_snapshots(scene) { self.snapshots.next() } else { f64::INFINITY };
        from + self.wandering.as_ref().map_or(snapshot, |wandering| wandering.next().min(snapshot))
    }

    /// Takes the looks that are due.
    pub(super) async fn look(&mut self, scene: &Scene, baseline: &Baseline, simulation: &mut Simulation) -> Result<()> {
        let (now, from) = (simulation.time(), baseline.first.time);
        if takes_snapshots(scene) && now >= from + self.snapshots.next() {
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
        match self.wandering.as_mut().filter(|wandering| now >= from + wandering.next()) {
            Some(wandering) => wandering.look(simulation).await,
            None => Ok(()),
        }
    }

    /// The single values and the curves of all that the scene asks for.
    pub(super) fn results(&self, evidence: &Evidence) -> (Vec<(Measurement, Figure)>, Vec<Table>) {
        let (scene, stretch) = (evidence.scene, evidence.stretch);
        let discarded = stretch.first().time - stretch.baseline.first.time;
        let skipped = (discarded / self.snapshots.step * (1.0 - 1e-9)).ceil() as usize;
        let snapshots = self.snapshots.items.get(skipped..).unwrap_or_default();
        let (mut figures, mut tables) = (Vec::new(), Vec::new());
        for &measurement in &scene.measure.wanted {
            let found = match measurement {
                _ if scene.is_mechanics() => Err("a few balls are not a gas"),
                _ if stretch.all.len() < 2 => Err("no time passed after `warm_up`"),
                Measurement::PressureTensor => evidence.pressure_tensor(),
                Measurement::FreePath => evidence.free_path(),
                Measurement::BoltzmannH => evidence.boltzmann_h(),
                Measurement::PairCorrelation => evidence.pair_correlation(snapshots),
                Measurement::HeatCapacity => evidence.heat_capacity(),
                Measurement::Clusters => evidence.clusters(snapshots),
                Measurement::Profiles => evidence.profiles(snapshots),
                Measurement::Diffusion => keeps_its_atoms_and_box(scene)
                    .and_then(|()| self.wandering.as_ref().ok_or("the atoms were not tracked"))
                    .and_then(|wandering| evidence.diffusion(wandering, discarded)),
            };
            let nothing = |why| (vec![Figure::missing(measurement.name(), why)], None);
            let (own, table) = found.unwrap_or_else(nothing);
            figures.extend(own.into_iter().map(|figure| (measurement, figure)));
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
    match scene.actions().iter().any(changes)
        || model.parts.walls.iter().any(|wall| wall.can_move())
        || model.kinds.iter().any(|kind| kind.sticky)
    {
        true => Err("a wall moves, or the number of atoms changes"),
        false => Ok(()),
    }
}
