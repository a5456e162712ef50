//! Where the walls and paddles are. Between changes each keeps its velocity, which the engines rely on.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    model::{Container, Drive, Model, Tally, outward},
};

/// The engines are started afresh when the box has grown or shrunk by this factor, to fit their grids to it again.
const REFIT: f64 = 1.5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Motion {
    /// The box and the plates' centres as they were at time `since`.
    since: f64,
    container: Container,
    plates: Vec<DVec3>,
    /// The box that the engine's grid covers, and the size that the real one had when it was laid.
    pub frame: Container,
    fitted: DVec3,
    /// For each wall that oscillates: when it began, and where.
    swings: [(f64, f64); 6],
    pistons: [Piston; 6],
}

/// A piston at its last kick.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Piston {
    time: f64,
    position: f64,
    /// The totals of the impulse that the gas had given it, and of the work that it had done on the gas.
    impulse: f64,
    work: f64,
    /// By how much it was set moving faster than its true velocity, to foresee half the next interval's force.
    lead: f64,
    /// The kinetic energy that the work on it accounts for.
    energy: f64,
}

impl Piston {
    fn new(model: &Model, side: usize, time: f64, tally: &Tally) -> Self {
        let wall = &model.parts.walls[side];
        let (position, energy) = (model.container.side(side), 0.5 * wall.velocity.powi(2) / wall.recoil());
        Self { time, position, impulse: tally.wall_impulse[side], work: tally.wall_work[side], lead: 0.0, energy }
    }

    /// Takes the piston to its next kick, and returns its velocity up to the one after. `force` is all but the gas's.
    fn kick(&mut self, now: Self, velocity: f64, mass: f64, force: f64, outward: f64) -> f64 {
        let gained = (outward * (now.impulse - self.impulse) + force * (now.time - self.time)) / mass;
        let velocity = velocity - self.lead + gained;
        let energy = self.energy + force * (now.position - self.position) - (now.work - self.work);
        // Atoms that hit within one interval do not feel each other's push, which would slowly heat the gas.
        // So the piston's speed is also held to its energy, gently enough not to disturb it where it turns.
        let held = ((2.0 * energy / mass).max(0.0).sqrt() / velocity.abs()).clamp(0.9, 1.1);
        // Without the lead the gas's force would act half an interval late.
        *self = Self { lead: 0.5 * gained, energy, ..now };
        self.lead + if velocity == 0.0 { 0.0 } else { held * velocity }
    }
}

impl Motion {
    pub fn new(model: &Model) -> Self {
        let container = model.container;
        let swings = std::array::from_fn(|side| (0.0, container.side(side)));
        let mut motion = Self {
            since: 0.0,
            container,
            plates: vec![],
            frame: container,
            fitted: container.size,
            swings,
            pistons: std::array::from_fn(|side| Piston::new(model, side, 0.0, &Tally::default())),
        };
        motion.anchor(model, 0.0);
        motion
    }

    /// Whether one that was read from a file can be this model's.
    pub fn suits(&self, model: &Model) -> bool {
        let shape = |container: &Container| (container.dimensions, container.periodic);
        [&self.container, &self.frame].iter().all(|own| own.is_sound() && shape(own) == shape(&model.container))
    }

    /// Call when velocities change: positions count from here on.
    pub fn anchor(&mut self, model: &Model, time: f64) {
        (self.since, self.container) = (time, model.container);
        self.plates = model.parts.plates.iter().map(|plate| plate.center).collect();
    }

    /// Call when a wall is given a new drive.
    pub fn restart_wall(&mut self, model: &Model, side: usize, time: f64, tally: &Tally) {
        (self.swings[side], self.pistons[side]) =
            ((time, model.container.side(side)), Piston::new(model, side, time, tally));
    }

    /// Moves the model's walls and paddles to where they are at `time`.
    pub fn place(&self, model: &mut Model, time: f64) {
        model.container = self.container;
        for side in self.container.sides().filter(|&side| model.parts.walls[side].velocity != 0.0) {
            model
                .container
                .set_side(side, self.container.side(side) + model.parts.walls[side].velocity * (time - self.since));
        }
        for (plate, &center) in model.parts.plates.iter_mut().zip(&self.plates) {
            plate.center = center + plate.velocity * (time - self.since);
        }
    }

    /// Lays a frame with room for each wall that can move.
    pub fn fit(&mut self, model: &Model) {
        (self.frame, self.fitted) = (model.container, model.container.size);
        for side in model.container.sides().filter(|&side| model.parts.walls[side].can_move()) {
            let wall = &model.parts.walls[side];
            let (outward, here) = (outward(side), model.container.side(side));
            let needed = match wall.drive {
                Drive::Steady { to } => to.map_or(f64::INFINITY, |to| outward * (to - here)),
                Drive::Oscillation { amplitude, .. } => outward * (self.swings[side].1 - here) + 1.01 * amplitude.abs(),
                Drive::Piston { .. } => f64::INFINITY,
            };
            let closing = matches!(wall.drive, Drive::Steady { .. }) && outward * wall.velocity < 0.0;
            let room = if closing { 0.0 } else { (1.01 * needed).min((REFIT - 1.0) * self.fitted[side / 2]) };
            self.frame.set_side(side, here + outward * room.max(0.0));
        }
    }

    /// When a wall that is moving reaches its end, and where that is.
    fn arrival(&self, model: &Model, side: usize) -> Option<(f64, f64)> {
        let wall = &model.parts.walls[side];
        let Drive::Steady { to: Some(to) } = wall.drive else { return None };
        (wall.velocity != 0.0).then(|| (self.since + ((to - self.container.side(side)) / wall.velocity).max(0.0), to))
    }

    /// When a wall or a paddle next does something that the engine cannot follow, if no velocity changes before then.
    pub fn next_stop(&self, model: &Model) -> f64 {
        let walls = &model.parts.walls;
        let mut wait = f64::INFINITY;
        let mut reach = |gap: f64, speed: f64| wait = if speed > 0.0 { wait.min(gap.max(0.0) / speed) } else { wait };
        for axis in self.container.walled_axes() {
            let (low, high) = (2 * axis, 2 * axis + 1);
            reach(self.container.side(low) - self.frame.side(low), -walls[low].velocity);
            reach(self.frame.side(high) - self.container.side(high), walls[high].velocity);
            reach(self.container.size[axis] - self.fitted[axis] / REFIT, walls[low].velocity - walls[high].velocity);
            for (plate, center) in model.parts.plates.iter().zip(&self.plates).filter(|(plate, _)| plate.present) {
                if plate.axis == axis || plate.is_paddle {
                    reach(center[axis] - self.container.side(low), walls[low].velocity - plate.velocity[axis]);
                    reach(self.container.side(high) - center[axis], plate.velocity[axis] - walls[high].velocity);
                }
            }
        }
        // However fast the wall, time must move on.
        let soonest = (self.since + wait).max(self.since.next_up());
        self.container.sides().filter_map(|side| self.arrival(model, side)).map(|end| end.0).fold(soonest, f64::min)
    }

    /// Halts what has reached its end at `time`, where the model has been placed.
    pub fn stop(&self, model: &mut Model, time: f64) -> Result<()> {
        for side in self.container.sides() {
            if let Some((_, to)) = self.arrival(model, side).filter(|end| end.0 <= time) {
                model.container.set_side(side, to);
                (model.parts.walls[side].velocity, model.parts.walls[side].drive) = (0.0, Drive::Steady { to: None });
            }
        }
        let container = model.container;
        let widest = model.range(|kind| 2.0 * kind.radius).map_or(0.0, |range| range.1);
        for axis in container.walled_axes() {
            let (low, high, margin) =
                (container.side(2 * axis), container.side(2 * axis + 1), 1e-9 * self.fitted[axis]);
            if container.size[axis] < widest.max(1e-9 * container.size.max_element()) {
                return Err(Error::Crushed);
            }
            for plate in model.parts.plates.iter_mut().filter(|plate| plate.present) {
                let reached = !(low + margin..high - margin).contains(&plate.center[axis]);
                if reached && plate.is_paddle && plate.velocity[axis] != 0.0 {
                    plate.velocity = DVec3::ZERO;
                } else if reached
                    && (plate.axis == axis || plate.is_paddle)
                    && model.parts.walls[2 * axis..][..2].iter().any(|wall| wall.velocity != 0.0)
                {
                    return Err(Error::input("a moving wall has run into a partition or a paddle")
                        .with_help("stop it sooner, with `to`"));
                }
            }
        }
        Ok(())
    }

    /// Sets the velocities of pistons and oscillating walls for the `interval` up to the next kick.
    /// Pistons need the `tally`.
    pub fn drive(&mut self, model: &mut Model, time: f64, interval: f64, tally: Option<&Tally>) {
        let (container, gravity) = (model.container, model.parts.gravity);
        for side in container.sides() {
            let (wall, axis, outward) = (&mut model.parts.walls[side], side / 2, outward(side));
            match (wall.drive, tally) {
                (Drive::Oscillation { amplitude, period }, _) => {
                    let (began, middle) = self.swings[side];
                    let target =
                        middle + amplitude * (std::f64::consts::TAU * (time + interval - began) / period).sin();
                    wall.velocity = (target - container.side(side)) / interval;
                }
                (Drive::Piston { mass, load }, Some(tally)) => {
                    let force = mass * gravity[axis] - outward * load * container.cross_section(axis);
                    let (velocity, now) = (wall.velocity, Piston::new(model, side, time, tally));
                    model.parts.walls[side].velocity = self.pistons[side].kick(now, velocity, mass, force, outward);
                }
                _ => {}
            }
        }
    }
}
