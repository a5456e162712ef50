//! Changes to a running system. A scene file gives them times, and a front end may apply them at any moment.

use glam::DVec3;

use super::{Container, Drive, MAX_ATOMS, Model, Thermostat};
use crate::{Error, Result};

/// The most pieces that a ball bursts into.
pub(crate) const MAX_FRAGMENTS: usize = 100;
/// A piston must outweigh the atoms by this much, for its kicks to stand in for their hits.
const PISTON_MASS: f64 = 10.0;

/// A change to a running simulation. Values are in the scene's units, with kT for a temperature.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// Sets a wall going, or stops it.
    MoveWall {
        /// From 0 to 5, for `x-`, `x+`, `y-` and so on.
        side: usize,
        /// Along its axis.
        velocity: f64,
        /// How it goes on.
        drive: Drive,
    },
    /// Makes a wall thermal with this kT, or insulates it.
    HeatWall {
        /// From 0 to 5.
        side: usize,
        /// Its kT, or `None` for a wall that passes no heat.
        thermal_energy: Option<f64>,
    },
    /// Makes a wall more or less bouncy.
    WallRestitution {
        /// From 0 to 5.
        side: usize,
        /// From 0 to 1.
        restitution: f64,
    },
    /// Gives a partition an opening of this half size, or removes it.
    Open {
        /// Its place among the model's plates.
        plate: usize,
        /// Half the size of the opening, or `None` to take the partition away.
        half: Option<DVec3>,
    },
    /// Sets a paddle going, or stops it.
    MovePaddle {
        /// Its place among the model's plates.
        plate: usize,
        /// Its new velocity.
        velocity: DVec3,
    },
    /// Adds atoms of a gas with Maxwell's speeds, in a region or anywhere in the box.
    Add {
        /// Their place among the model's kinds.
        kind: usize,
        /// How many.
        count: usize,
        /// Their kT.
        thermal_energy: f64,
        /// Where they are put, if not all over the box.
        region: Option<Container>,
    },
    /// Removes atoms at random, of one gas or of all.
    Remove {
        /// Of this kind, or of any gas.
        kind: Option<usize>,
        /// How many.
        count: usize,
    },
    /// Scales the gas's velocities, and its rotation, to this kT.
    Temperature {
        /// The new kT.
        thermal_energy: f64,
    },
    /// Scales the gas's velocities and rotation alike, so that it gains this energy.
    Heat {
        /// It is negative to cool.
        energy: f64,
    },
    /// The same for one gas alone.
    HeatGas {
        /// Its place among the model's kinds.
        kind: usize,
        /// It is negative to cool.
        energy: f64,
    },
    /// The same for the liquid alone, as a microwave oven heats it; or for the whole gas once hardly any is left.
    HeatLiquid {
        /// It is negative to cool.
        energy: f64,
    },
    /// Sets the thermostat, or switches it off.
    Thermostat(Option<Thermostat>),
    /// Sets the acceleration of gravity.
    Gravity(DVec3),
    /// Of hits between atoms.
    Restitution(f64),
    /// Turns every velocity about.
    Reverse,
    /// Adds to one atom's velocity.
    Nudge {
        /// Its id.
        atom: usize,
        /// What is added to its velocity.
        velocity: DVec3,
    },
    /// Splits a ball into equal fragments, which fly apart at this speed from their centre of mass.
    Burst {
        /// Its number.
        ball: usize,
        /// How many pieces it makes.
        fragments: usize,
        /// How fast they fly from its centre.
        speed: f64,
    },
}

impl Drive {
    /// Why it cannot move a wall of this model, if it cannot.
    pub(crate) fn fault(self, model: &Model) -> Option<String> {
        match self {
            Self::Piston { mass, .. } if model.kinds.iter().any(|kind| mass < PISTON_MASS * kind.mass) => {
                Some(format!("a piston must be at least {PISTON_MASS} times as heavy as any atom"))
            }
            Self::Steady { to } if to.is_none_or(is_number) => None,
            Self::Oscillation { amplitude, period } if is_number(amplitude) && is_size(period) && period > 0.0 => None,
            Self::Piston { mass, load } if is_size(mass) && mass > 0.0 && is_size(load) => None,
            _ => Some("a period and a mass must be more than zero, and a load zero or more".into()),
        }
    }
}

fn is_number(value: f64) -> bool {
    value.abs() <= 1e40
}

fn is_size(value: f64) -> bool {
    (0.0..=1e40).contains(&value)
}

impl Action {
    /// Refuses an action that no scene file with this model could have.
    pub(crate) fn check(&self, model: &Model) -> Result<()> {
        let Model { container, kinds, parts } = model;
        let require = |holds: bool, why: &str| {
            if holds { Ok(()) } else { Err(Error::input(format!("an action is refused: {why}"))) }
        };
        let wall = |side: usize| require(container.sides().any(|own| own == side), "the box has no such wall");
        let plate = |k: usize, is_paddle| {
            require(
                parts.plates.get(k).is_some_and(|own| own.is_paddle == is_paddle),
                "there is no such partition or paddle",
            )
        };
        let gas = |kind: usize| require(kinds.get(kind).is_some_and(|own| !own.is_ball), "there is no such gas");
        let vector = |own: DVec3| {
            let is_sound = own.to_array().into_iter().all(is_number) && (container.dimensions == 3 || own.z == 0.0);
            require(is_sound, "a vector must be finite, and in a flat scene have no z")
        };
        let size = |value| require(is_size(value), "a temperature or a speed must be finite, and zero or more");
        let share = |value: f64| require((0.0..=1.0).contains(&value), "a restitution must be from 0 to 1");
        let has_gas = || require(kinds.iter().any(|kind| !kind.is_ball), "there is no gas");
        match *self {
            Self::MoveWall { side, velocity, drive } => {
                wall(side).and(size(velocity.abs())).and(drive.fault(model).map_or(Ok(()), |why| require(false, &why)))
            }
            Self::HeatWall { side, thermal_energy } => wall(side).and(require(
                thermal_energy.is_none_or(|kt| is_size(kt) && kt > 0.0),
                "a wall's temperature must be more than zero",
            )),
            Self::WallRestitution { side, restitution } => wall(side).and(share(restitution)),
            Self::Open { plate: k, half } => {
                let is_sound = |half: DVec3| half.cmpgt(DVec3::ZERO).all() && container.periodic_axes().count() == 0;
                plate(k, false)
                    .and(require(half.is_none_or(is_sound), "an opening needs a size, and walls on every side"))
            }
            Self::MovePaddle { plate: k, velocity } => plate(k, true).and(vector(velocity)),
            Self::Add { kind, count, thermal_energy, region } => {
                let is_sound =
                    |own: Container| own.dimensions == container.dimensions && (own.origin + own.size).is_finite();
                (gas(kind).and(size(thermal_energy)))
                    .and(require(region.is_none_or(is_sound), "the region is not one of this box"))
                    .and(require(
                        count.saturating_add(model.atoms()) as u64 <= MAX_ATOMS,
                        "no memory holds so many atoms",
                    ))
            }
            Self::Remove { kind, .. } => kind.map_or_else(has_gas, gas),
            Self::Temperature { thermal_energy } => has_gas().and(size(thermal_energy)),
            Self::Heat { energy } | Self::HeatLiquid { energy } => {
                has_gas().and(require(is_number(energy), "a heat must be finite"))
            }
            Self::HeatGas { kind, energy } => gas(kind).and(require(is_number(energy), "a heat must be finite")),
            Self::Thermostat(own) => has_gas().and(require(
                own.is_none_or(|own| own.is_sound()),
                "a thermostat's temperature and time must be more than zero",
            )),
            Self::Gravity(gravity) => vector(gravity).and(require(
                container.periodic_axes().all(|axis| gravity[axis] == 0.0),
                "gravity needs walls along its axis",
            )),
            Self::Restitution(restitution) => share(restitution),
            Self::Reverse => Ok(()),
            Self::Nudge { velocity, .. } => vector(velocity),
            Self::Burst { ball, fragments, speed } => {
                require(kinds.get(ball).is_some_and(|own| own.is_ball), "there is no such ball").and(size(speed)).and(
                    require(
                        (2..=MAX_FRAGMENTS).contains(&fragments),
                        &format!("a burst makes from 2 to {MAX_FRAGMENTS} fragments"),
                    ),
                )
            }
        }
    }

    /// Whether it leaves each atom where it is, and changes all their velocities alike or not at all.
    pub(crate) fn is_bulk(&self) -> bool {
        match self {
            Self::MoveWall { .. }
            | Self::HeatWall { .. }
            | Self::WallRestitution { .. }
            | Self::Open { .. }
            | Self::MovePaddle { .. }
            | Self::Temperature { .. }
            | Self::Heat { .. }
            | Self::Thermostat(_)
            | Self::Gravity(_)
            | Self::Restitution(_)
            | Self::Reverse => true,
            Self::Add { .. }
            | Self::Remove { .. }
            | Self::Nudge { .. }
            | Self::Burst { .. }
            | Self::HeatGas { .. }
            | Self::HeatLiquid { .. } => false,
        }
    }
}

/// An action, and when it is due.
#[derive(Clone, Debug, PartialEq)]
pub struct Timed {
    /// The first time.
    pub at: f64,
    /// The time after which it is repeated, again and again.
    pub every: Option<f64>,
    /// What happens then.
    pub action: Action,
}

impl Timed {
    pub(super) fn check(&self, model: &Model) -> Result<()> {
        match self.at >= 0.0 && self.every.is_none_or(|every| every > 0.0) {
            true => self.action.check(model),
            false => Err(Error::input("an action's time must be zero or more, and its period more than zero")),
        }
    }

    /// When it is applied for the `turn`-th time, counting from 0.
    pub fn time(&self, turn: u64) -> f64 {
        if turn == 0 { self.at } else { self.at + turn as f64 * self.every.unwrap_or(f64::INFINITY) }
    }

    /// The last time at which it is applied up to `until`, if any.
    pub(crate) fn last_time(&self, until: f64) -> Option<f64> {
        (self.at <= until).then(|| self.time(self.every.map_or(0, |every| ((until - self.at) / every) as u64)))
    }

    /// Every time at which it is applied up to `until`.
    pub fn times(&self, until: f64) -> impl Iterator<Item = f64> {
        (0..).map(|turn| self.time(turn)).take_while(move |&time| time <= until)
    }
}
