//! Scenes made from other scenes: with one ball changed, or starting from where a run has got to.

use glam::DVec3;

use super::{Ball, Gas, Overrides, Scene, Speeds, document::Origin, sizes::Sizes};
use crate::{
    Error, Result,
    model::{Action, Atom, Container, Drive, Kind, Model, Timed},
};

/// How a ball begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BallStart {
    /// Of its centre.
    pub position: DVec3,
    /// In the scene's units.
    pub velocity: DVec3,
    /// In the scene's units.
    pub mass: f64,
    /// In the scene's units.
    pub radius: f64,
}

impl Scene {
    /// How a ball starts, if there is one of this number.
    pub fn ball(&self, id: usize) -> Option<BallStart> {
        let (ball, kind) = (self.balls.get(id)?, &self.model.kinds[id]);
        Some(BallStart { position: ball.position, velocity: ball.velocity, mass: kind.mass, radius: kind.radius })
    }

    /// The same scene with one ball changed, if a file could say so and the ball is clear of all else.
    pub fn with_ball(&self, id: usize, new: BallStart) -> Result<Self> {
        let mut scene = self.clone();
        let ball = scene.balls.get_mut(id).ok_or_else(|| Error::input(format!("there is no ball {id}")))?;
        (ball.position, ball.velocity) = (new.position, new.velocity);
        (scene.model.kinds[id].mass, scene.model.kinds[id].radius) = (new.mass, new.radius);
        let scene = Self { given: self.given.clone(), ..scene.read_again()? };
        scene.placed_balls().map(|_| scene)
    }

    /// Passes a scene through its file, and so through every check and default.
    fn read_again(&self) -> Result<Self> {
        Self::parse(&self.to_toml(None), &self.title, &Overrides::default())
    }

    /// A scene that starts as a run of this one is at `time`: the same box, parts and balls, each gas at the
    /// temperature that it has, and the actions that are still to come, if what they name is still there.
    pub fn as_at(&self, time: f64, model: &Model, atoms: &[Atom]) -> Result<Self> {
        let (origin, mut parts) = (model.container.origin, model.parts.clone());
        let shifted = |region: Container| Container { origin: region.origin - origin, ..region };
        let shift_drive = |drive: &mut Drive, side: usize| {
            if let Drive::Steady { to: Some(to) } = drive {
                *to -= origin[side / 2];
            }
        };
        parts.walls.iter_mut().enumerate().for_each(|(side, wall)| shift_drive(&mut wall.drive, side));
        parts.plates.retain(|plate| plate.present);
        parts.plates.iter_mut().for_each(|plate| plate.center -= origin);
        parts.obstacles.retain(|peg| peg.present);
        parts.obstacles.iter_mut().for_each(|peg| peg.position -= origin);

        let balls: Vec<_> = atoms.iter().filter(|atom| model.kind(atom).is_ball).collect();
        let ball_now = |id: usize| balls.iter().position(|ball| ball.kind as usize == id);
        parts.tethers.retain_mut(|tether| {
            tether.pivot -= origin;
            ball_now(tether.ball).map(|id| tether.ball = id).is_some()
        });
        parts
            .pairs
            .iter_mut()
            .flat_map(|pair| &mut pair.kinds)
            .for_each(|kind| *kind = *kind - self.balls.len() + balls.len());
        let gas_kinds = self.balls.len()..self.balls.len() + self.gases.len();
        let whole = |(gas, kind): (&Gas, usize)| Kind {
            count: gas.sizes.map_or(model.kinds[kind].count, |_| model.count_of(kind)),
            ..model.kinds[kind]
        };
        let kinds =
            balls.iter().map(|ball| *model.kind(ball)).chain(self.gases.iter().zip(gas_kinds.clone()).map(whole));
        let ball = |atom: &&Atom| Ball {
            position: atom.position - origin,
            velocity: atom.velocity,
            trail: self.balls.get(atom.kind as usize).is_none_or(|ball| ball.trail),
            origin: Origin::Option("".into()),
        };
        let gas = |(gas, kind): (&Gas, usize)| {
            let own = || atoms.iter().filter(move |atom| model.gas_of(atom.kind as usize) == kind);
            let grown = model.kinds[kind].radius / self.model.kinds[kind].radius;
            let squares: f64 = own().map(|atom| atom.velocity.length_squared()).sum();
            let freedom = model.freedom() as f64 * own().count() as f64 / model.atoms() as f64;
            let temperature = model.kinds[kind].mass * squares / (freedom * self.units.boltzmann());
            let region = gas.region.filter(|region| own().all(|atom| region.contains(atom.position)));
            Gas {
                temperature: if temperature.is_finite() { temperature } else { gas.temperature },
                rotational_temperature: None,
                speeds: Speeds::Maxwell,
                region: region.map(|region| shifted(region.within(&model.container))),
                velocity: DVec3::ZERO,
                sizes: gas.sizes.map(|own| Sizes { radius: grown * own.radius, ..own }),
                ..gas.clone()
            }
        };
        let (same_plates, same_balls) =
            (parts.plates.len() == self.model.parts.plates.len(), balls.len() == self.balls.len());
        let to_come = |timed: &Timed| {
            let (at, mut action) =
                (timed.last_time(time).map_or(Some(timed.at), |last| Some(last + timed.every?))?, timed.action.clone());
            match &mut action {
                Action::MoveWall { side, drive, .. } => shift_drive(drive, *side),
                Action::Open { .. } | Action::MovePaddle { .. } if !same_plates => return None,
                Action::Nudge { .. } | Action::Burst { .. } if !same_balls => return None,
                Action::Add { kind, region, .. } => {
                    (*kind, *region) = (*kind - self.balls.len() + balls.len(), region.map(shifted))
                }
                Action::Remove { kind: Some(kind), .. } | Action::HeatGas { kind, .. } => {
                    *kind = *kind - self.balls.len() + balls.len()
                }
                _ => {}
            }
            Some(Timed { at: at - time, action, every: timed.every })
        };
        let scene = Self {
            model: Model { container: shifted(model.container), kinds: kinds.collect(), parts },
            balls: balls.iter().map(ball).collect(),
            gases: self.gases.iter().zip(gas_kinds).map(gas).collect(),
            actions: self.actions.iter().filter_map(to_come).collect(),
            given: None,
            ..self.clone()
        };
        scene.read_again()
    }
}
