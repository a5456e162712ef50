//! Keeps up with a gas that cools, spreads or condenses, whose first speeds and sizes soon say nothing about it.

use super::Simulation;
use crate::{
    Error, Result, grid,
    model::{Action, Bulk, Crowding, Features, Growth},
    theory,
};

/// The rest speed of a gas that cools, as a share of its atoms' speed.
const REST: f64 = 1e-3;
/// The collisions of each atom in which a vapour may become much more uneven.
const GATHERING: f64 = 40.0;

impl Simulation {
    /// Sets the rest speed for the segment that is about to begin, and the time by which that must end.
    pub(super) fn plan_refit(&mut self, bulk: &Bulk, crowding: Crowding) {
        let (model, course) = (&mut self.world.model, &mut self.course);
        let (container, features) = (model.container, model.features());
        let speed = (2.0 * bulk.kinetic_energy() / model.total(|kind| kind.mass)).sqrt();
        let losses = Features::INELASTIC_ATOMS | Features::INELASTIC_WALLS;
        let is_cooling =
            features.intersects(losses) && (losses | Features::PARTITION).contains(features) && speed > 0.0;
        let mut wait = f64::INFINITY;
        if let Some(first) = course.first_rest_speed {
            model.parts.rest_speed =
                first * if is_cooling { (REST * speed / first).log2().ceil().exp2().min(1.0) } else { 1.0 };
            let least = model.parts.walls.iter().map(|wall| wall.restitution).fold(model.parts.restitution, f64::min)
                * model.range(|kind| kind.restitution).map_or(1.0, |range| range.0);
            if is_cooling {
                // Speeds fall by half in no less than this.
                let flight = theory::mean_free_time(model, 2.0 * bulk.kinetic_energy() / model.freedom() as f64);
                wait = 6.0 * flight.min(container.size.max_element() / speed) / (1.0 - least * least);
            }
        }
        if crowding.factor > grid::CLOUD {
            wait =
                wait.min(0.2 * (container.volume() / crowding.factor).powf(1.0 / container.dimensions as f64) / speed);
        }
        wait = wait.max(0.5 * course.time);
        if features.contains(Features::WELLS) {
            // It may gather into drops at any time.
            let kt = (2.0 * bulk.kinetic_energy() / model.freedom() as f64).max(model.deepest_well());
            wait = wait.min((GATHERING * theory::mean_free_time(model, kt)).max(0.1 * course.time));
        }
        let next = Some(course.time + wait).filter(|&next| next.is_finite() && next > course.time);
        course.next_refit =
            next.map(|next| course.next_refit.filter(|&due| due > course.time).map_or(next, |due| due.min(next)));
    }

    /// Ends the growth if it is done, and fits a new engine to the larger atoms.
    pub(super) async fn outgrow(&mut self) -> Result<()> {
        self.course.changed_at = Some(self.course.time);
        let model = &mut self.world.model;
        if let Some(Growth { thermal_energy, .. }) = model.parts.growth.filter(|own| own.factor(model) < 1.0 + 1e-12) {
            model.parts.growth = None;
            return self.change(None, &[Action::Temperature { thermal_energy }]).await;
        }
        let largest = model.range(|kind| 2.0 * kind.radius).map_or(0.0, |range| range.1);
        if model.container.axes().any(|axis| model.container.size[axis] < 2.1 * largest) {
            return Err(
                Error::input("growing atoms must stay under half the width of the box").with_help("use more atoms")
            );
        }
        self.refit().await
    }

    pub(super) async fn refit(&mut self) -> Result<()> {
        self.end_segment().await?;
        let atoms = self.take_atoms().await?;
        self.restart_engine(&atoms).await
    }
}
