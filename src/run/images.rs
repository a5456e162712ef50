//! Counts how often each atom goes round a periodic box, by looking so often that none can do so unseen.

use glam::DVec3;

use crate::{Scene, Simulation, model::Atom};

/// Between two looks an atom is taken to fly at most so many times as fast as the fastest was, and this share of the box.
const FASTER: f64 = 2.0;
const SHARE: f64 = 0.45;

pub struct Images {
    /// By id.
    pub counts: Vec<[i32; 3]>,
    last: Vec<DVec3>,
    /// When the next look is due.
    pub next: f64,
}

impl Images {
    pub fn new(counts: Vec<[i32; 3]>, now: f64) -> Self {
        Self { counts, last: Vec::new(), next: now }
    }

    /// Returns the counts of these atoms, in their order.
    pub fn look(&mut self, scene: &Scene, simulation: &Simulation, atoms: &[Atom]) -> Vec<[i32; 3]> {
        let (model, now, mut own) = (simulation.model(), simulation.time(), Vec::with_capacity(atoms.len()));
        let container = &model.container;
        for (id, atom) in simulation.ids().map(|id| id as usize).zip(atoms) {
            self.counts.resize(self.counts.len().max(id + 1), [0; 3]);
            self.last.resize(self.last.len().max(id + 1), atom.position);
            let jump = (std::mem::replace(&mut self.last[id], atom.position) - atom.position) / container.size;
            container
                .periodic_axes()
                .for_each(|axis| self.counts[id][axis] = self.counts[id][axis].wrapping_add(jump[axis].round() as i32));
            own.push(self.counts[id]);
        }
        let side = container.shortest(container.periodic_axes());
        // A light atom may take its speed from a heavy one.
        let energy =
            atoms.iter().map(|atom| model.kind(atom).mass * atom.velocity.length_squared()).fold(0.0, f64::max);
        let speed = model.thermal_speed(energy).max(3.0 * model.driving_speed());
        // An action may make the atoms faster.
        let actions = scene
            .actions()
            .iter()
            .filter_map(|timed| timed.last_time(now).map_or(Some(timed.at), |last| Some(last + timed.every?)));
        self.next = actions.filter(|&time| time > now).fold(now + SHARE * side / (FASTER * speed), f64::min);
        own
    }
}
