//! Many runs of one scene, with keys varied and seeds repeated.

mod charts;
mod rows;
mod schedule;
mod variation;

pub use charts::chart_name;
pub use rows::Rows;
pub use schedule::Schedule;
pub use variation::Variation;

use crate::{Engine, Error, Overrides, Result, Scene, scene::parse_count};

const MAX_RUNS: usize = 100_000;
/// Up to this size a gas is placed once beforehand, to see that it fits its box.
const TRIAL_ATOMS: usize = 200_000;

/// One run of a sweep.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Job {
    /// One for each variation.
    pub values: Vec<String>,
    /// With the values of this run set.
    pub scene: Scene,
}

impl Job {
    /// Changes with anything that could change the run's result.
    pub(crate) fn fingerprint(&self, engine: Engine) -> String {
        let stored = postcard::to_vec(&(self, engine)).unwrap_or_default();
        format!("r{:08x}{:08x}", crc32fast::hash(&stored[..stored.len() / 2]), crc32fast::hash(&stored))
    }
}

/// Makes a scene from its overrides.
pub type Load<'a> = &'a dyn Fn(&Overrides) -> Result<Scene>;

/// One scene, run with every combination of some values.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// What all runs have in common.
    pub overrides: Overrides,
    /// What differs among them.
    pub variations: Vec<Variation>,
    /// Runs of each combination, with the scene's seed and those that follow it.
    pub repeats: u64,
}

impl Sweep {
    fn scene(&self, load: Load, values: &[String]) -> Result<Scene> {
        let mut overrides = self.overrides.clone();
        for (Variation { key, .. }, value) in self.variations.iter().zip(values) {
            let count = || parse_count(value).map_err(|why| Error::input(format!("cannot vary {key}: {why}")));
            match key.as_str() {
                "atoms" => overrides.atoms = Some(count()?),
                "seed" => overrides.seed = Some(count()?),
                "until" | "run.until" => overrides.until = Some(value.clone()),
                _ => overrides.set.push(format!("{key}={value}")),
            }
        }
        let scene = load(&overrides)?;
        let varies_count = self.variations.iter().any(|own| own.key == "gas.0.count");
        if varies_count && overrides.atoms.is_some() && scene.gases().count() == 1 {
            return Err(Error::input(
                "`atoms` sets the count of the scene's one gas, so gas.0.count cannot be varied too",
            ));
        }
        Ok(scene)
    }

    /// Every run, each of which has been checked. The first key changes fastest.
    pub fn jobs(&self, load: Load) -> Result<Vec<Job>> {
        let combinations = self.variations.iter().fold(1_usize, |count, own| count.saturating_mul(own.values.len()));
        if !(1..=MAX_RUNS as u64).contains(&self.repeats.saturating_mul(combinations as u64)) {
            return Err(Error::input(format!("a sweep has from 1 to {MAX_RUNS} runs")));
        }
        if let Some(own) =
            self.variations.iter().find(|own| self.variations.iter().filter(|other| other.key == own.key).count() > 1)
        {
            return Err(Error::input(format!("{} is varied twice", own.key)));
        }
        if self.repeats > 1 && self.variations.iter().any(|own| own.key == "seed") {
            return Err(Error::input("repeats take one seed after another, so the seed cannot be varied too"));
        }
        let first = |mut combination: usize| {
            let pick = |own: &Variation| {
                let place = combination % own.values.len();
                combination /= own.values.len();
                own.values[place].clone()
            };
            let values: Vec<_> = self.variations.iter().map(pick).collect();
            let scene = self.scene(load, &values)?;
            if scene.model().atoms() <= TRIAL_ATOMS {
                scene.start()?;
            }
            Ok(Job { scene, values })
        };
        let firsts: Vec<Job> = (0..combinations).map(first).collect::<Result<_>>()?;
        let repeat = |turn: u64, mut job: Job| {
            job.scene.seed = job.scene.seed.wrapping_add(turn);
            job
        };
        Ok((0..self.repeats).flat_map(|turn| firsts.iter().map(move |job| repeat(turn, job.clone()))).collect())
    }
}
