//! What an observer keeps for a scene's laws. It keeps nothing if the scene has none.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Result, Scene, Simulation,
    model::{Action, Atom, Corner, Reading},
    scene::Law,
};

/// The most times that a reading is taken after one action.
const MAX_MOMENTS: usize = 4096;

/// The shares of a run at which a boiling liquid is weighed.
pub const WHILE_BOILING: [f64; 2] = [0.4, 0.72];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// At time 0 and after each action.
    pub readings: Vec<Reading>,
    pub paths: BTreeMap<u32, Vec<Corner>>,
    /// The atoms at time 0, whenever a reversed gas should be back, and while a liquid boils.
    pub snapshots: Vec<(f64, Vec<Atom>)>,
}

impl Record {
    /// The times, besides the samples, at which the run must stop to be looked at. The flag asks for the atoms too.
    pub fn moments(scene: &Scene, until: f64) -> Vec<(f64, bool)> {
        let actions = scene.actions().iter().filter(|_| !scene.figures.is_empty());
        let mut moments: Vec<_> =
            actions.flat_map(|timed| timed.times(until).take(MAX_MOMENTS)).map(|time| (time, false)).collect();
        if scene.figures.contains(&Law::Reversal) {
            moments.extend(returns(scene, until).map(|(_, back)| (back, true)));
        }
        if scene.figures.contains(&Law::Boiling) {
            moments.extend(WHILE_BOILING.map(|share| (share * until, true)));
        }
        moments.extend(super::growth::times(scene).map(|time| (time, false)));
        moments.sort_by(|a, b| a.0.total_cmp(&b.0));
        moments
    }

    pub async fn add(&mut self, simulation: &mut Simulation, with_atoms: bool) -> Result<()> {
        if with_atoms {
            self.snapshots.push((simulation.time(), simulation.atoms().await?));
        }
        self.readings.push(simulation.read().await?.slim());
        Ok(())
    }

    pub fn atoms_at(&self, time: f64) -> Option<&[Atom]> {
        self.snapshots.iter().find(|own| own.0 == time).map(|own| &own.1[..])
    }

    pub fn needs_paths(scene: &Scene) -> bool {
        scene.figures.iter().any(|law| law.needs_paths())
    }

    pub fn follow_balls(&mut self, scene: &Scene, corners: &[Corner]) {
        let of_balls = corners.iter().filter(|corner| (corner.id as usize) < scene.balls());
        of_balls.for_each(|&corner| self.paths.entry(corner.id).or_default().push(corner));
    }

    /// Whether one that was read from a file can be this scene's.
    pub fn is_sound(&self, scene: &Scene) -> bool {
        let is_start = |atoms: &[Atom]| {
            atoms.len() == scene.model().atoms()
                && atoms.iter().all(|atom| (atom.kind as usize) < scene.model().kinds.len())
        };
        self.snapshots.first().is_none_or(|first| is_start(&first.1))
    }
}

/// For each reversal: its time, and when the gas should be back where it started.
pub fn returns(scene: &Scene, until: f64) -> impl Iterator<Item = (f64, f64)> {
    let reversals = scene.actions().iter().filter(|timed| timed.action == Action::Reverse);
    let mut times: Vec<_> = reversals.flat_map(|timed| timed.times(until).take(8)).collect();
    times.sort_by(f64::total_cmp);
    let back = |back: &mut f64, time: f64| {
        let since = std::mem::replace(back, 2.0 * time - *back);
        (time >= since).then_some((time, *back))
    };
    times
        .into_iter()
        .scan(0.0, back)
        .take_while(move |(_, back)| *back <= until * (1.0 + 1e-12))
        .map(move |(time, back)| (time, back.min(until)))
}
