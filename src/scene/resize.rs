//! The same scene with another number of atoms.

use super::{Scene, checked_count};
use crate::{
    Error, Result,
    model::{Action, Container, Drive},
};

/// How much more there is of each thing: atoms, and length.
#[derive(Clone, Copy)]
struct Growth {
    atoms: f64,
    side: f64,
}

impl Growth {
    fn container(self, container: &mut Container) {
        (container.origin, container.size) = (container.origin * self.side, container.size * self.side);
        // A file gives a region by its corners, and must be able to give this one.
        container.size = (container.origin + container.size) - container.origin;
    }

    fn drive(self, drive: &mut Drive) {
        match drive {
            Drive::Steady { to } => *to = to.map(|to| to * self.side),
            Drive::Oscillation { amplitude, period } => {
                (*amplitude, *period) = (*amplitude * self.side, *period * self.side)
            }
            Drive::Piston { mass, .. } => *mass *= self.atoms,
        }
    }

    fn action(self, action: &mut Action) {
        let grown = |count: &mut usize| *count = (*count as f64 * self.atoms).round() as usize;
        match action {
            Action::MoveWall { drive, .. } => self.drive(drive),
            Action::Open { half, .. } => *half = half.map(|half| half * self.side),
            Action::Add { count, region, .. } => {
                grown(count);
                region.iter_mut().for_each(|region| self.container(region));
            }
            Action::Remove { count, .. } => grown(count),
            Action::Heat { energy } | Action::HeatGas { energy, .. } | Action::HeatLiquid { energy } => {
                *energy *= self.atoms
            }
            Action::Gravity(gravity) => *gravity /= self.side,
            _ => {}
        }
    }
}

impl Scene {
    /// The same scene with this many atoms of gas, in a box scaled to keep their density.
    ///
    /// Positions and the times of actions scale with the side of the box, and gravity inversely, so speeds stay
    /// as they were. So do `warm_up` and `until` if the scene unfolds across the box: if it has actions, regions,
    /// gravity or walls that move.
    pub fn with_atoms(&self, atoms: u64) -> Result<Self> {
        let (atoms, before) = (checked_count(atoms)?, self.gas_atoms());
        if before == 0 {
            return Err(Error::input("the scene has no gas whose number of atoms could be changed"));
        }
        if self.given.is_some() {
            return Err(Error::input("the scene's atoms are given one by one, so their number cannot be changed"));
        }
        let mut scene = self.clone();
        scene.model.kinds.truncate(self.balls.len());
        scene.model.kinds.extend(self.gas_kinds().map(|own| own.1));
        // Rounding the running total keeps both the sum and the proportions.
        let (mut counted, mut given) = (0, 0);
        for (kind, gas) in scene.model.kinds[self.balls.len()..].iter_mut().zip(&mut scene.gases) {
            counted += kind.count;
            kind.count = (counted as f64 * atoms as f64 / before as f64).round() as usize - given;
            given += kind.count;
            gas.trails = gas.trails.min(kind.count);
        }
        for (gas, sizes) in (self.balls.len()..).zip(&self.gases).filter_map(|(k, gas)| Some((k, gas.sizes?))) {
            sizes.spread(&mut scene.model.kinds, gas);
        }
        let ratio = if atoms > 0 { atoms as f64 / before as f64 } else { 1.0 };
        let growth = Growth { atoms: ratio, side: ratio.powf(1.0 / self.model.container.dimensions as f64) };
        let (side, parts) = (growth.side, &mut scene.model.parts);
        growth.container(&mut scene.model.container);
        scene.gases.iter_mut().flat_map(|gas| &mut gas.region).for_each(|region| growth.container(region));
        for (ball, kind) in scene.balls.iter_mut().zip(&scene.model.kinds) {
            ball.position *= side;
            // A ball keeps its size, so in a smaller box one that lay against a wall would be in it.
            for axis in scene.model.container.walled_axes().filter(|_| side < 1.0) {
                ball.position[axis] =
                    ball.position[axis].min(scene.model.container.size[axis] - kind.radius).max(kind.radius);
            }
        }
        parts.gravity /= side;
        parts.walls.iter_mut().for_each(|wall| growth.drive(&mut wall.drive));
        parts.plates.iter_mut().for_each(|plate| (plate.center, plate.half) = (plate.center * side, plate.half * side));
        parts.obstacles.iter_mut().for_each(|peg| peg.position *= side);
        for tether in &mut parts.tethers {
            tether.pivot *= side;
            tether.length = tether.pivot.distance(scene.balls[tether.ball].position);
        }
        for timed in &mut scene.actions {
            (timed.at, timed.every) = (timed.at * side, timed.every.map(|every| every * side));
            growth.action(&mut timed.action);
        }
        let unfolds = !self.actions.is_empty()
            || self.gases.iter().any(|gas| gas.region.is_some())
            || parts.gravity != glam::DVec3::ZERO
            || parts.walls.iter().any(|wall| wall.can_move());
        if unfolds {
            let [warm_up, until] = self.times_are_fixed.map(|fixed| if fixed { 1.0 } else { side });
            (scene.warm_up, scene.until) =
                (self.warm_up.map(|time| time * warm_up), self.until.map(|time| time * until));
            if scene.until.zip(scene.warm_up).is_some_and(|(until, warm_up)| until <= warm_up) {
                scene.warm_up = Some(0.0);
            }
            scene.view.time_speed = self.view.time_speed.map(|speed| speed * side);
        }
        if self.crystal_box().is_some_and(|own| own.size.abs_diff_eq(self.model.container.size, 1e-9 * own.size.x)) {
            scene.model.container = scene.crystal_box().unwrap_or(scene.model.container);
        }
        let held = scene.held_energy();
        scene.model.parts.growth.iter_mut().for_each(|growth| growth.thermal_energy = held);
        if scene.rest_speed_follows() {
            scene.model.parts.rest_speed = super::read::usual_rest_speed(&scene);
        }
        scene
            .check_resized()
            .map_err(|why| Error::input(format!("the scene cannot be resized to {atoms} atoms: {why}")))?;
        Ok(scene)
    }

    fn check_resized(&self) -> std::result::Result<(), String> {
        let mut drives: Vec<_> = self.model.parts.walls.iter().map(|wall| wall.drive).collect();
        for timed in &self.actions {
            match timed.action {
                Action::MoveWall { drive, .. } => drives.push(drive),
                Action::Nudge { atom, .. } if atom >= self.model.atoms() => {
                    return Err(format!("an action nudges atom {atom}"));
                }
                _ => {}
            }
        }
        drives.into_iter().find_map(|drive| drive.fault(&self.model)).map_or(Ok(()), Err)
    }
}
