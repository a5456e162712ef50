//! Looks into the current window, which changes nothing: readings, atoms and sprites.

use bytemuck::Zeroable;
use glam::DVec3;

use super::{
    CHUNK, GpuEngine,
    records::{self, Order},
    shaders,
};
use crate::{
    Result,
    model::{Atom, Ledger, Reading, SPEED_BINS, Tally},
};

impl GpuEngine {
    /// An order to look at the present moment.
    pub(super) fn look_order(&self) -> Order {
        let tick = (((self.time - self.window_start()) / self.tick_time()).round() as u32).min(self.control.horizon);
        Order { tick, seen: self.seen, ..Order::zeroed() }
    }

    /// The totals, with speeds binned by the thermal energy `kt`.
    pub async fn read(&mut self, kt: f64) -> Result<Reading> {
        let order = Order { per_kt: (self.scale.energy() / kt).min(1e30) as f32, ..self.look_order() };
        self.finish(self.passes.submit(&order, self.passes.commands([&self.look]))).await?;
        self.seen = order.tick;

        let (control, scale) = (&self.control, &self.scale);
        let count = |counter| control.count(counter) as u64;
        let momentum = |first, k| control.sum(first + k * records::DIGITS) * scale.momentum();
        let histogram = |species| std::array::from_fn(|bin| count(records::SPEEDS + species * SPEED_BINS + bin));
        let energy = |first, k| control.sum(first + k * records::DIGITS) * scale.energy();
        let [wall_work, wall_heat] =
            [records::WALL_WORK, records::WALL_HEAT].map(|first| std::array::from_fn(|side| energy(first, side)));
        let ledger = Ledger {
            work: wall_work.iter().sum(),
            heat: wall_heat.iter().sum(),
            dissipated: energy(records::DISSIPATED, 0),
        };
        Ok(Reading {
            time: self.time,
            potential_energy: energy(records::POTENTIAL, 0)
                - self.mass * self.gravity.dot(scale.position([1 << 31; 3])),
            tally: Tally {
                pair_collisions: count(records::PAIR_BOUNCES) / 2,
                virial: momentum(records::VIRIAL, 0) * scale.length,
                wall_collisions: std::array::from_fn(|side| count(records::WALL_BOUNCES + side)),
                wall_impulse: std::array::from_fn(|side| momentum(records::WALL_IMPULSE, side)),
                wall_work,
                wall_heat,
                obstacle_collisions: 0,
                guarded_collisions: count(records::GUARDED_BOUNCES) / 2,
                ledger,
            },
            kinetic_energy: energy(records::ENERGY, 0),
            momentum: DVec3::from_array(std::array::from_fn(|axis| momentum(records::MOMENTUM, axis))),
            speeds: (0..self.species).map(histogram).collect(),
            ..Reading::default()
        })
    }

    pub async fn atoms(&self) -> Result<Vec<Atom>> {
        let (gpu, scale, count) = (self.gpu(), &self.scale, self.atoms);
        self.passes
            .submit(&self.look_order(), self.passes.commands([&self.passes.over_atoms(&shaders::SNAPSHOT, None)]));
        let mut atoms = Vec::with_capacity(count);
        for first in (0..count).step_by(CHUNK) {
            let size = CHUNK.min(count - first);
            let packed = gpu.read::<records::Atom>(gpu.encoder(), &self.passes.buffers.lists, first, size).await?;
            atoms.extend(packed.iter().map(|atom| Atom {
                position: scale.position(atom.position),
                velocity: scale.velocity(atom.velocity),
                kind: atom.kind,
            }));
        }
        Ok(atoms)
    }

    /// Writes the atoms into a buffer of sprites on the same device, in lengths of `unit`.
    /// `top_speed` is the end of the colour scale.
    pub fn pose(&self, sprites: &wgpu::Buffer, unit: f64, top_speed: f64) {
        let [sprite_origin, sprite_unit] =
            [self.scale.origin, self.scale.step].map(|length| (length / unit).as_vec3().into());
        let order =
            Order { per_speed: (self.scale.speed / top_speed) as f32, sprite_origin, sprite_unit, ..self.look_order() };
        self.passes.submit(&order, self.passes.commands([&self.passes.over_atoms(&shaders::POSE, Some(sprites))]));
    }
}
