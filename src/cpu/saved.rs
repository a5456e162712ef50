//! The engine's exact state, for a checkpoint. Predictions cannot be made again to the last bit, so they are part of it.

use serde::{Deserialize, Serialize};

use super::{Bonds, CpuEngine, Forecast, Growing, Partner, Queue, Surface};
use crate::{
    grid::{Contents, Lists},
    model::{Container, Parts, Random, Tally},
};

#[derive(Serialize, Deserialize)]
pub struct Saved {
    /// These two as they were at the last kick.
    container: Container,
    parts: Parts,
    bonds: Vec<[u32; 2]>,
    growing: Option<Growing>,
    spins: Vec<f64>,
    rng: Random,
    grid: Contents,
    lists: Option<Lists>,
    forecasts: Vec<Forecast>,
    queue: Queue,
    clocks: [f64; 5],
    speed_limit: f64,
    events: u64,
    stalls: usize,
    tally: Tally,
}

impl CpuEngine {
    pub fn save(&self) -> Saved {
        Saved {
            container: self.model.container,
            parts: self.model.parts.clone(),
            bonds: self.bonds.as_ref().map_or(Vec::new(), Bonds::all),
            growing: self.growing,
            spins: self.spins.clone(),
            rng: self.rng.clone(),
            grid: self.grid.contents(),
            lists: self.lists.clone(),
            forecasts: self.forecasts.clone(),
            queue: self.queue.clone(),
            clocks: [self.began, self.epoch, self.now, self.time, self.noise],
            speed_limit: self.speed_limit,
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
        let whole = (saved.forecasts.len(), saved.spins.len()) == (atoms, self.spins.len())
            && (saved.parts.obstacles.len(), saved.parts.plates.len()) == (parts.obstacles.len(), parts.plates.len())
            && saved.container.dimensions == self.model.container.dimensions
            && saved.bonds.iter().flatten().all(|&i| (i as usize) < atoms)
            && saved.forecasts.iter().all(fits)
            && saved.lists.as_ref().map(|lists| lists.hold(atoms)) == self.lists.as_ref().map(|_| true)
            && saved.queue.holds(atoms)
            && saved.tally.is_sound()
            && saved.clocks.iter().all(|clock| clock.is_finite())
            && saved.growing.map(|own| own.is_sound()) == self.growing.map(|_| true)
            && self.grid.restore(saved.grid);
        (self.model.container, self.model.parts, self.speed_limit) = (saved.container, saved.parts, saved.speed_limit);
        (self.lists, self.spins, self.rng, self.forecasts) = (saved.lists, saved.spins, saved.rng, saved.forecasts);
        if let Some(bonds) = &mut self.bonds {
            bonds.set_all(saved.bonds);
        }
        (self.queue, self.events, self.stalls, self.tally) = (saved.queue, saved.events, saved.stalls, saved.tally);
        [self.began, self.epoch, self.now, self.time, self.noise] = saved.clocks;
        self.growing = saved.growing;
        whole && self.model.is_sound() && self.events < self.epoch_events()
    }
}
