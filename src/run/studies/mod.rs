//! The measurements that a scene asks for: each one's looks during the run, and its values at the end.

mod diffusion;
mod kinetic;
mod pairs;
mod profiles;

use serde::{Deserialize, Serialize};

use super::{
    Figure,
    samples::{Baseline, Samples},
    series::Series,
};
use crate::{
    Result, Scene, Simulation,
    measure::Table,
    model::{PairCounts, SLABS, Slab},
    scene::Measurement,
    theory::{Equilibrium, Theory},
    units::Quantity,
};
use diffusion::Wandering;
pub use pairs::pair_probe;

/// The most looks at the structure of the gas, which cost more than a reading.
const MOST_SNAPSHOTS: usize = 2048;

#[derive(Serialize, Deserialize)]
struct Snapshot {
    slabs: Vec<Slab>,
    /// Where the slabs began, and the size of the box across them and in all.
    extent: [f64; 3],
    pairs: PairCounts,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Studies {
    snapshots: Series<Snapshot>,
    wandering: Option<Wandering>,
}

/// A finished run, as the measurements see it.
struct Run<'a> {
    scene: &'a Scene,
    samples: &'a Samples<'a>,
    expected: Theory<Equilibrium>,
    snapshots: &'a [Snapshot],
}

/// What one measurement gives, or why it gives nothing.
type Found = Theory<(Vec<Figure>, Option<Table>)>;

fn takes_snapshots(scene: &Scene) -> bool {
    scene.measures(Measurement::Profiles) || scene.measures(Measurement::PairCorrelation)
}

impl Studies {
    /// Call at `warm_up`.
    pub(super) async fn begin(scene: &Scene, baseline: &Baseline, simulation: &mut Simulation) -> Result<Self> {
        if scene.measures(Measurement::PressureTensor) || scene.measures(Measurement::FreePath) {
            simulation.measure_stress();
        }
        let mut studies = Self::default();
        if scene.measures(Measurement::Diffusion) && keeps_its_atoms_and_box(scene).is_ok() {
            simulation.begin_tracks().await?;
            studies.wandering = Some(Wandering::new(scene, baseline));
        }
        studies.plan(scene, baseline);
        Ok(studies)
    }

    pub(super) fn plan(&mut self, scene: &Scene, baseline: &Baseline) {
        self.snapshots.widen(baseline.step(scene, Some(MOST_SNAPSHOTS)));
        self.wandering.iter_mut().for_each(|wandering| wandering.plan(scene.until() - scene.warm_up));
    }

    pub(super) fn is_sound(&self, species: usize) -> bool {
        let is_sound = |own: &Snapshot| {
            [0, SLABS].contains(&own.slabs.len()) && own.slabs.iter().all(|slab| slab.counts.len() == species)
        };
        self.snapshots.is_sound()
            && self.snapshots.items.iter().all(is_sound)
            && self.wandering.as_ref().is_none_or(Wandering::is_sound)
    }

    /// When the next look is due, counted from `warm_up`.
    pub(super) fn next(&self, scene: &Scene) -> f64 {
        let snapshot = if takes_snapshots(scene) { self.snapshots.next() } else { f64::INFINITY };
        self.wandering.as_ref().map_or(snapshot, |wandering| wandering.next().min(snapshot))
    }

    /// Takes the looks that are due.
    pub(super) async fn look(&mut self, scene: &Scene, baseline: &Baseline, simulation: &mut Simulation) -> Result<()> {
        let now = simulation.time();
        if takes_snapshots(scene) && now >= scene.warm_up + self.snapshots.next() {
            let (container, axis) = (simulation.model().container, scene.measure.profile_axis);
            let slabs = if scene.measures(Measurement::Profiles) { simulation.slabs(axis).await? } else { Vec::new() };
            let pairs = match pair_probe(scene, &baseline.model) {
                Ok(probe) if scene.measures(Measurement::PairCorrelation) => simulation.pairs(probe).await?,
                _ => PairCounts::default(),
            };
            let extent = [container.origin[axis], container.size[axis], container.volume()];
            self.snapshots.items.push(Snapshot { slabs, extent, pairs });
        }
        match self.wandering.as_mut().filter(|wandering| now >= scene.warm_up + wandering.next()) {
            Some(wandering) => wandering.look(simulation).await,
            None => Ok(()),
        }
    }

    /// The single values and the curves of all that the scene asks for.
    pub(super) fn results(
        &self,
        scene: &Scene,
        samples: &Samples,
        expected: Theory<Equilibrium>,
    ) -> (Vec<(Measurement, Figure)>, Vec<Table>) {
        let run = Run { scene, samples, expected, snapshots: &self.snapshots.items };
        let (mut figures, mut tables) = (Vec::new(), Vec::new());
        for &measurement in &scene.measure.wanted {
            let found = match measurement {
                _ if scene.is_mechanics() => Err("a few balls are not a gas"),
                _ if samples.all.len() < 2 => Err("no time passed after `warm_up`"),
                Measurement::PressureTensor => run.pressure_tensor(),
                Measurement::FreePath => run.free_path(),
                Measurement::BoltzmannH => run.boltzmann_h(),
                Measurement::PairCorrelation => run.pair_correlation(),
                Measurement::Profiles => run.profiles(),
                Measurement::Diffusion => keeps_its_atoms_and_box(scene)
                    .and_then(|()| self.wandering.as_ref().ok_or("the atoms were not tracked"))
                    .and_then(|wandering| run.diffusion(wandering)),
            };
            let nothing = |why| (vec![Figure::new(measurement.name(), Quantity::Number, f64::NAN, Err(why))], None);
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
        (timed.at > scene.warm_up || timed.every.is_some() || matches!(timed.action, MoveWall { .. }))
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
