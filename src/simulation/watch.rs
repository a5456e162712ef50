//! Every run on a GPU watches its own energy, and stops if that changes by more than rounding can explain.

use super::Simulation;
use crate::{
    Error, Result,
    model::{Model, Reading},
    units::significant,
};

/// The drift that any run may have, as a fraction of its energy. No result is measured as precisely as this.
const LEAST_LIMIT: f64 = 1e-5;
/// The bias that an adapter may have in each collision, as a fraction of the energy of the atoms in it.
const BIAS: f64 = 1e-9;
/// A run that nobody reads is still read after so many windows.
const UNWATCHED_WINDOWS: u32 = 128;

/// Six standard deviations of the drift that so many roundings of a velocity add up to by chance.
fn rounding_drift(model: &Model, roundings: f64) -> f64 {
    // The heaviest atoms may hold most of the energy.
    let heaviest = model.range(|kind| kind.mass).map_or(0.0, |range| range.1);
    6.0 * f64::from(f32::EPSILON) * roundings.sqrt() * heaviest / model.total(|kind| kind.mass)
}

/// What the watch goes by. A run that is resumed begins a new one.
#[derive(Default)]
pub struct Watch {
    first: Option<Reading>,
    /// The engine's count of windows at the last reading, and the run's count of hits.
    seen: u32,
    hits: u64,
    /// The square of the drift that rounding may have added up to by then.
    variance: f64,
    /// The drift by then, and the most that rounding explains.
    pub drift: f64,
    pub rounding: f64,
}

impl Simulation {
    /// The engine's own reading, which has passed the watch.
    pub(super) async fn read_core(&mut self) -> Result<Reading> {
        let own = self.core.read(self.course.kt).await?;
        let Some((count, adapter)) = self.core.on_device().map(|engine| (engine.windows(), engine.gpu().clone()))
        else {
            return Ok(own);
        };
        let (now, model, watch) = (self.whole(own.clone()), &self.world.model, &mut self.watch);
        let hits = 2 * now.tally.pair_events() + now.tally.surface_collisions();
        let first = watch.first.get_or_insert_with(|| {
            watch.hits = hits;
            now.clone()
        });
        // Gravity, drag and heating round every atom's velocity once in a window. A new segment counts from 0 again.
        let windows = count.checked_sub(watch.seen).unwrap_or(count);
        let roundings = hits.saturating_sub(watch.hits) as f64 + f64::from(windows) * model.atoms() as f64;
        if model.atoms() > 0 {
            watch.variance += rounding_drift(model, roundings).powi(2);
        }
        (watch.seen, watch.hits) = (count, hits);

        let each = 2.0 * now.tally.since(&first.tally).pair_events() as f64 / now.atoms.max(1) as f64;
        (watch.drift, watch.rounding) = (now.drift_since(first), watch.variance.sqrt() + BIAS * each);
        let (drift, limit) = (watch.drift, LEAST_LIMIT + watch.rounding);
        if drift.abs() <= limit {
            return Ok(own);
        }
        self.broken = true;
        let [drift, limit] = [drift, limit].map(|fraction| significant(fraction, 2));
        Err(Error::Drift { adapter: adapter.name(), drift, limit })
    }

    pub(super) async fn watch_now_and_then(&mut self) -> Result<()> {
        let (Watch { first, seen, .. }, count) = (&self.watch, self.core.on_device().map(|engine| engine.windows()));
        if count.is_some_and(|count| first.is_none() || count.abs_diff(*seen) >= UNWATCHED_WINDOWS) {
            self.read_core().await?;
        }
        Ok(())
    }
}
