//! Fetches and sends what a real gas has besides its atoms: rotational energies, and the pairs on the edges of their wells.

use super::{GpuEngine, records::Order, shaders};
use crate::{Error, Result, model::Inner};

/// The end of a chain.
const NOBODY: u32 = u32::MAX;

pub(super) fn too_many_on_edge() -> Error {
    Error::Device("too many pairs lie on the edges of their wells at once; change the lattice or the range a little, or use the CPU engine".into())
}

impl GpuEngine {
    /// Where the table of pairs starts, in bytes, that the window with this number reads.
    fn edge_table(&self, window: u32) -> u64 {
        let setup = &self.passes.setup;
        4 * u64::from(setup.edges + window % 2 * (setup.atoms + 3 * setup.edge_room))
    }

    pub async fn inner(&self) -> Result<Inner> {
        self.inner_at(self.look_order().tick).await
    }

    pub(super) async fn inner_at(&self, tick: u32) -> Result<Inner> {
        let (gpu, passes) = (self.gpu(), &self.passes);
        if !(passes.variant.wells || passes.variant.rotors) || self.atoms == 0 {
            return Ok(Inner::default());
        }
        let spins =
            gpu.buffer("spins", 4 * self.atoms as u64, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        let commands = passes.commands(&passes.over_atoms(&shaders::INNER, Some(&spins)));
        let count = passes.control(passes.submit(&Order { tick, ..self.look_order() }, commands)).await?.on_edge;
        let mut inner = Inner::default();
        if count > passes.setup.edge_room {
            return Err(too_many_on_edge());
        } else if count > 0 {
            let first = self.edge_table(self.control.windows.wrapping_add(1)) as usize / 4 + self.atoms;
            let words = gpu.read::<u32>(gpu.encoder(), &passes.buffers.words, first, 3 * count as usize).await?;
            inner.on_edge.extend(words.as_chunks().0.iter().map(|&[low, high, _]| [low, high]));
            inner.on_edge.sort_unstable();
        }
        if passes.variant.rotors {
            inner.spins = gpu.read_all(&spins, self.atoms, |spin: f32| f64::from(spin) * self.scale.energy()).await?;
        }
        Ok(inner)
    }

    /// Opens the first window of a gas with wells, since a picture finds an atom's partners by its cell.
    pub async fn sort(&mut self) -> Result<()> {
        if !self.passes.variant.wells || self.at_rest {
            return Ok(());
        }
        self.begin_window(Order { force: 1, ..self.step_order(self.window_start()) }).await
    }

    /// Call before a window of no length is committed.
    pub(super) fn set_inner(&self, inner: &Inner) -> Result<()> {
        let (queue, words, setup) = (&self.gpu().queue, &self.passes.buffers.words, &self.passes.setup);
        let spins = Vec::from_iter(inner.spins.iter().map(|spin| (spin / self.scale.energy()) as f32));
        queue.write_buffer(words, 4 * u64::from(setup.spins), bytemuck::cast_slice(&spins));
        if inner.on_edge.len() > setup.edge_room as usize {
            return Err(too_many_on_edge());
        } else if self.passes.variant.wells {
            let mut table = vec![NOBODY; self.atoms];
            for &[low, high] in &inner.on_edge {
                let at = table.len() as u32;
                let next = std::mem::replace(&mut table[low as usize], at);
                table.extend([low, high, next]);
            }
            queue.write_buffer(words, self.edge_table(self.control.windows), bytemuck::cast_slice(&table));
        }
        Ok(())
    }
}
