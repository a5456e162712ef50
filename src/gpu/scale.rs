//! The one place where the scene's units become the device's, and back.
//!
//! f32 cannot hold a product of two atomic masses in kg, so the device works in units close to the atoms' own.

use glam::{DVec3, UVec3, Vec3};

use super::records::{self, HAS_TRAIL, NEAR_WALL};
use crate::model::{Atom, Container, Kind, MAX_WELLS, Model, Plate, Scaling, Well};

#[derive(Clone, Copy)]
pub struct Scale {
    pub length: f64,
    pub mass: f64,
    pub speed: f64,
    /// The length of one step of position on each axis, in the scene's units. 0 for the unused axis of a 2D scene.
    pub step: DVec3,
    /// The point whose position is 0.
    pub origin: DVec3,
}

/// Scaling by a power of two is exact.
fn power_of_two_near(value: f64) -> f64 {
    2f64.powi(value.log2().round() as i32)
}

/// How many steps of position each axis has. A walled axis uses half, so that every difference fits an i32.
pub fn steps(container: &Container) -> DVec3 {
    DVec3::from_array(container.periodic.map(|periodic| 2f64.powi(31 + i32::from(periodic))))
}

impl Scale {
    pub fn new(model: &Model, container: &Container, top_speed: f64) -> Self {
        let step = container.size / steps(container);
        let margin =
            DVec3::from_array(container.periodic.map(|periodic| if periodic { 0.0 } else { NEAR_WALL.into() }));
        let length = power_of_two_near(model.range(|kind| kind.radius).map_or(container.size.x, |range| 2.0 * range.0));
        Self {
            length,
            mass: model.range(|kind| kind.mass).map_or(1.0, |range| range.0),
            speed: if top_speed > 0.0 { power_of_two_near(top_speed) } else { length },
            step,
            origin: container.origin - margin * step,
        }
    }

    pub fn time(&self) -> f64 {
        self.length / self.speed
    }

    pub fn momentum(&self) -> f64 {
        self.mass * self.speed
    }

    pub fn energy(&self) -> f64 {
        self.mass * self.speed * self.speed
    }

    pub fn pack_wells(&self, model: &Model) -> [[[f32; 4]; MAX_WELLS]; MAX_WELLS] {
        let pack = |well: Well| [(well.depth / self.energy()) as f32, well.range as f32, 0.0, 0.0];
        model.wells().map_or([[[0.0; 4]; MAX_WELLS]; MAX_WELLS], |wells| wells.table.map(|row| row.map(pack)))
    }

    pub fn pack_kinds(&self, model: &Model) -> Vec<records::Kind> {
        let classes = model.wells().map_or(Vec::new(), |wells| wells.classes).into_iter().chain(std::iter::repeat(0));
        model.kinds.iter().zip(classes).map(|(kind, class)| self.pack_kind(kind, class)).collect()
    }

    fn pack_kind(&self, kind: &Kind, class: u8) -> records::Kind {
        let (mass, radius) = (kind.mass / self.mass, kind.radius / self.length);
        records::Kind {
            mass: mass as f32,
            radius: radius as f32,
            species: kind.species as u32,
            drag: (kind.drag * self.time()) as f32,
            restitution: kind.restitution as f32,
            is_ball: kind.is_ball.into(),
            well: class.into(),
            rotates: kind.rotates.into(),
        }
    }

    /// The far end of a periodic axis wraps to 0.
    pub fn pack_position(&self, position: DVec3) -> UVec3 {
        ((position - self.origin) / self.step + 0.5).as_u64vec3().as_uvec3()
    }

    pub fn pack_parts(&self, model: &Model, seed: u64) -> records::Parts {
        let (parts, speed) = (&model.parts, |speed: f64| (speed / self.speed) as f32);
        let wall = |side: usize| records::Wall {
            position: self.pack_position(DVec3::splat(model.container.side(side)))[side / 2],
            rest: 0.0,
            velocity: speed(parts.walls[side].velocity),
            thermal_energy: (parts.walls[side].thermal_energy.unwrap_or(0.0) / self.energy()) as f32,
            restitution: parts.walls[side].restitution as f32,
            recoil: (parts.walls[side].recoil() * self.mass) as f32,
            spare: [0; 2],
        };
        let plate = |(surface, plate): (u32, &Plate)| records::Plate {
            center: self.pack_position(plate.center).into(),
            axis: plate.axis as u32,
            half: (plate.half / self.length).min(DVec3::splat(1e18)).as_vec3().into(),
            surface,
        };
        let plates: Vec<_> = (6..).zip(&parts.plates).filter(|(_, plate)| plate.present).map(plate).collect();
        records::Parts {
            gravity: (parts.gravity * self.time() / self.speed).as_vec3().into(),
            restitution: parts.restitution as f32,
            rest_speed: speed(parts.rest_speed),
            plate_count: plates.len() as u32,
            seed: seed as u32,
            closing_speed: speed(parts.closing_speed()),
            walls: std::array::from_fn(wall),
            plates: std::array::from_fn(|k| plates.get(k).copied().unwrap_or_else(bytemuck::Zeroable::zeroed)),
        }
    }

    pub fn pack_atom(&self, id: u32, atom: &Atom, has_trail: bool) -> records::Atom {
        records::Atom {
            position: self.pack_position(atom.position).into(),
            id,
            velocity: (atom.velocity / self.speed).as_vec3().into(),
            kind: atom.kind | if has_trail { HAS_TRAIL } else { 0 },
        }
    }

    /// How to take atoms from these units into others, while their velocities are scaled.
    pub fn carry_to(&self, new: &Self, scaling: Scaling) -> records::Carry {
        let in_new_steps =
            |length: DVec3, unused: f64| (length / new.step).map(|x| if x.is_finite() { x } else { unused });
        let (ratio, unit) = (in_new_steps(self.step, 1.0), self.speed / new.speed);
        // A factor close to 1 would lose most of its meaning in f32.
        let coarse = if scaling.gas == 0.0 { 0.0 } else { power_of_two_near(scaling.gas.abs()).copysign(scaling.gas) };
        records::Carry {
            offset: in_new_steps(self.origin - new.origin, 0.0).round().as_i64vec3().as_uvec3().into(),
            whole: ratio.as_uvec3().into(),
            fraction: (ratio.fract() * 2f64.powi(32)).round().as_uvec3().into(),
            gas_factor: (unit * coarse) as f32,
            gas_gain: if coarse == 0.0 { 0.0 } else { (scaling.gas / coarse - 1.0) as f32 },
            ball_factor: (unit * scaling.balls) as f32,
        }
    }

    pub fn position(&self, packed: [u32; 3]) -> DVec3 {
        self.origin + UVec3::from(packed).as_dvec3() * self.step
    }

    pub fn velocity(&self, packed: [f32; 3]) -> DVec3 {
        Vec3::from(packed).as_dvec3() * self.speed
    }
}
