//! What a model has besides elastic atoms between still, elastic walls.

use glam::DVec3;

use super::{Kind, Model, Parts, Plate, Wall};

bitflags::bitflags! {
    /// The ways in which a model differs from a plain gas.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u16 {
        /// Gravity acts.
        const GRAVITY = 1;
        /// Hits between atoms lose energy.
        const INELASTIC_ATOMS = 1 << 1;
        /// Hits on walls lose energy.
        const INELASTIC_WALLS = 1 << 2;
        /// A wall has a temperature.
        const THERMAL_WALL = 1 << 3;
        /// A wall moves, or is free to.
        const MOVING_WALL = 1 << 4;
        /// A partition stands.
        const PARTITION = 1 << 5;
        /// There is a paddle.
        const PADDLE = 1 << 6;
        /// There are obstacles.
        const OBSTACLES = 1 << 7;
        /// A ball is on a string.
        const TETHER = 1 << 8;
        /// Air slows some atoms.
        const DRAG = 1 << 9;
        /// A table slows some atoms.
        const FRICTION = 1 << 10;
        /// Some balls stick to others.
        const STICKING = 1 << 11;
        /// Atoms attract each other, or repel from a distance.
        const WELLS = 1 << 12;
        /// Molecules rotate.
        const ROTATION = 1 << 13;
        /// A thermostat holds the temperature.
        const THERMOSTAT = 1 << 14;
        /// The atoms grow.
        const GROWTH = 1 << 15;
    }
}

impl Features {
    /// What the atoms themselves have, and not their surroundings.
    pub(crate) const OF_ATOMS: Self = Self::WELLS.union(Self::ROTATION);
    /// Those with which a gas still comes to rest in an even equilibrium.
    pub(crate) const CALM: Self = Self::OF_ATOMS.union(Self::THERMAL_WALL).union(Self::THERMOSTAT);
}

impl Model {
    /// Its features. There are none if nothing but elastic hits, on atoms and still walls, ever changes a velocity.
    pub fn features(&self) -> Features {
        // Every field is named, so that a new one cannot pass for part of a plain gas.
        let Self { container: _, kinds, parts } = self;
        let Parts { gravity, restitution, rest_speed: _, walls, plates, obstacles, tethers, pairs, thermostat, growth } =
            parts;
        let mut features = Features::empty();
        let mut note = |feature, is_there| features |= if is_there { feature } else { Features::empty() };
        note(Features::GRAVITY, *gravity != DVec3::ZERO);
        note(Features::INELASTIC_ATOMS, *restitution != 1.0);
        note(Features::OBSTACLES, !obstacles.is_empty());
        note(Features::TETHER, !tethers.is_empty());
        note(Features::WELLS, pairs.iter().any(|pair| pair.well.depth != 0.0));
        note(Features::THERMOSTAT, thermostat.is_some());
        note(Features::GROWTH, growth.is_some());
        for wall @ Wall { velocity: _, drive: _, thermal_energy, restitution } in walls {
            note(Features::MOVING_WALL, wall.can_move());
            note(Features::THERMAL_WALL, thermal_energy.is_some());
            note(Features::INELASTIC_WALLS, *restitution != 1.0);
        }
        for &Plate { axis: _, center: _, half: _, is_paddle, velocity: _, present } in plates {
            note(if is_paddle { Features::PADDLE } else { Features::PARTITION }, present);
        }
        for &Kind {
            mass: _,
            radius: _,
            species: _,
            count: _,
            is_ball: _,
            size_of: _,
            drag,
            friction,
            sticky,
            restitution,
            well,
            rotates,
        } in kinds
        {
            note(Features::DRAG, drag != 0.0);
            note(Features::FRICTION, friction != 0.0);
            note(Features::WELLS, well.depth != 0.0);
            note(Features::ROTATION, rotates);
            note(Features::STICKING, sticky);
            note(Features::INELASTIC_WALLS, restitution != 1.0);
        }
        features
    }

    /// Whether it has no features but these.
    pub(crate) fn has_only(&self, allowed: Features) -> bool {
        allowed.contains(self.features())
    }

    /// A part that only the CPU engine has.
    pub fn cpu_only_part(&self) -> Option<&'static str> {
        let (features, parts) = (
            self.features(),
            [
                (Features::FRICTION, "table friction"),
                (Features::STICKING, "balls that stick"),
                (Features::OBSTACLES, "obstacles"),
                (Features::PADDLE, "a paddle"),
                (Features::TETHER, "a tether"),
                (Features::GROWTH, "growth"),
            ],
        );
        parts.into_iter().find(|part| features.contains(part.0)).map(|part| part.1)
    }
}
