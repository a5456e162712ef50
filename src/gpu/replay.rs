//! Holds relaxation against a serial loop on the same device, which has the same arithmetic and none of the method.

use super::{
    GpuEngine,
    records::{self, Leg, Replayed},
    shaders,
};
use crate::{
    Result,
    model::{Halt, Tally},
};

impl GpuEngine {
    /// Solves the next window, and replays it event by event. The gas may have up to 256 atoms.
    /// Returns the number of events, and of atoms that do not end the same, bit for bit.
    pub async fn replay_window(&mut self) -> Result<(u64, usize)> {
        let hits = |tally: Tally| tally.pair_events() + tally.surface_collisions();
        let before = hits(self.read(1.0).await?.tally);
        self.advance(self.time.next_up(), Halt::default()).await?;
        self.time = self.window_end().unwrap_or(self.time);
        let (events, relaxed) = (hits(self.read(1.0).await?.tally) - before, self.atoms(|atom| atom).await?);

        let (gpu, buffers) = (self.gpu(), &self.passes.buffers);
        let spins = self.inner_at(0).await?.spins;
        let first_leg = |atom: records::Atom| Replayed {
            leg: Leg { position: atom.position, tick: 0, velocity: atom.velocity, partner: 0 },
            spin: spins.get(atom.id as usize).map_or(0.0, |spin| (spin / self.scale.energy()) as f32),
            ..bytemuck::Zeroable::zeroed()
        };
        let legs = gpu.read_all(&buffers.atoms, self.atoms, first_leg).await?;
        let replayed = gpu.buffer("replayed", size_of_val(&legs[..]) as u64, wgpu::BufferUsages::STORAGE);
        gpu.queue.write_buffer(&replayed, 0, bytemuck::cast_slice(&legs));
        // The spare dispatches would make any event that relaxation had missed.
        let serial = self.passes.single(&shaders::SERIAL, Some(&replayed));
        self.passes.submit(&self.look_order(), self.passes.commands(serial.iter().cycle().take(events as usize + 3)));
        let unpack = |atom: records::Atom| (self.scale.position(atom.position), self.scale.velocity(atom.velocity));
        let replayed = gpu.read_all(&buffers.lists, self.atoms, unpack).await?;
        Ok((events, relaxed.iter().zip(replayed).filter(|(a, b)| (a.position, a.velocity) != *b).count()))
    }
}
