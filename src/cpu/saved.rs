//! The engine's exact state, for a checkpoint. Predictions cannot be made again to the last bit, so they are part of it.

use serde::{Deserialize, Serialize};

use super::{CpuEngine, Forecast, Partner, Queue, Surface};
use crate::{
    grid::Contents,
    model::{Obstacle, Random, Tally},
};

#[derive(Serialize, Deserialize)]
pub struct Saved {
    obstacles: Vec<Obstacle>,
    rng: Random,
    grid: Contents,
    forecasts: Vec<Forecast>,
    queue: Queue,
    clocks: [f64; 4],
    events: u64,
    stalls: usize,
    tally: Tally,
}

impl CpuEngine {
    pub fn save(&self) -> Saved {
        Saved {
            obstacles: self.model.parts.obstacles.clone(),
            rng: self.rng.clone(),
            grid: self.grid.contents(),
            forecasts: self.forecasts.clone(),
            queue: self.queue.clone(),
            clocks: [self.epoch, self.now, self.time, self.noise],
            events: self.events,
            stalls: self.stalls,
            tally: self.tally,
        }
    }

    /// Call on a new engine of the same segment. Returns false if the state does not fit it, and it is then of no use.
    pub fn restore(&mut self, saved: Saved) -> bool {
        let (atoms, parts) = (self.forecasts.len(), &self.model.parts);
        let fits = |forecast: &Forecast| {
            forecast.exit.is_none_or(|face| face < 6)
                && match forecast.partner {
                    Partner::Atom { id, .. } => (id as usize) < atoms,
                    Partner::Surface(Surface::Obstacle(peg)) => usize::from(peg) < parts.obstacles.len(),
                    Partner::Surface(Surface::Flat { surface, face }) => {
                        face < 6 && usize::from(surface) < 6 + parts.plates.len()
                    }
                }
        };
        let whole = (saved.forecasts.len(), saved.obstacles.len()) == (atoms, parts.obstacles.len())
            && saved.forecasts.iter().all(fits)
            && saved.queue.holds(atoms)
            && saved.tally.is_sound()
            && saved.clocks.iter().all(|clock| clock.is_finite())
            && saved.events < self.epoch_events()
            && self.grid.restore(saved.grid);
        (self.model.parts.obstacles, self.rng, self.forecasts) = (saved.obstacles, saved.rng, saved.forecasts);
        (self.queue, self.events, self.stalls, self.tally) = (saved.queue, saved.events, saved.stalls, saved.tally);
        [self.epoch, self.now, self.time, self.noise] = saved.clocks;
        whole
    }
}
