//! The engine's exact state, for a checkpoint: the start of the current window, from which that is solved again.

use serde::{Deserialize, Serialize};

use super::{
    GpuEngine,
    records::{self, Control, Order, PAGE},
};
use crate::{Result, model::Inner};

#[derive(Serialize, Deserialize)]
pub struct Saved {
    #[serde(with = "serde_bytes")]
    atoms: Vec<u8>,
    #[serde(with = "serde_bytes")]
    control: Vec<u8>,
    inner: Inner,
    time: f64,
    seen: u32,
    speed_limit: f64,
}

impl GpuEngine {
    pub async fn save(&self) -> Result<Saved> {
        let atoms = self.gpu().read_all(&self.passes.buffers.atoms, self.atoms, |atom: records::Atom| atom).await?;
        let (time, seen, speed_limit) = (self.time, self.seen, self.speed_limit);
        let control = bytemuck::bytes_of(&self.control).to_vec();
        Ok(Saved {
            atoms: bytemuck::cast_slice(&atoms).to_vec(),
            control,
            inner: self.inner_at(0).await?,
            time,
            seen,
            speed_limit,
        })
    }

    /// Call on a new engine of the same segment. Returns false, and changes nothing, if the state does not fit it.
    pub async fn restore(&mut self, saved: Saved, model: &crate::model::Model) -> Result<bool> {
        let atoms: Vec<records::Atom> = bytemuck::pod_collect_to_vec(&saved.atoms);
        let Ok(old) = bytemuck::try_pod_read_unaligned::<Control>(&saved.control) else { return Ok(false) };
        let mut unseen = vec![true; self.atoms];
        let fits = |atom: &records::Atom| {
            ((atom.kind & !records::HAS_TRAIL) as usize) < model.kinds.len()
                && unseen.get_mut(atom.id as usize).is_some_and(std::mem::take)
        };
        let is_planned = old.pace > 0.0 && old.share > 0.0;
        if atoms.len() != self.atoms
            || !saved.inner.suits(model)
            || !is_planned
            || !atoms.iter().all(fits)
            || old.parts.plate_count > 4
        {
            return Ok(false);
        }
        // A window of no length is committed first, as at any start. That must not count, nor change the next one's plan.
        let had_begun = old.tick_time > 0.0;
        let Control { pace, share, to_kick, parts, rounds, traces, drops, mut counters, .. } = old;
        counters[PAGE..].fill(0);
        let (windows, stalls) = (old.windows.wrapping_sub(had_begun.into()), old.stalls.saturating_sub(1));
        self.control =
            Control { pace, share, to_kick, parts, rounds, traces, drops, counters, windows, stalls, ..self.control };
        let (queue, buffers) = (&self.passes.gpu.queue, &self.passes.buffers);
        queue.write_buffer(&buffers.atoms, 0, bytemuck::cast_slice(&atoms));
        queue.write_buffer(&buffers.control, 0, bytemuck::bytes_of(&self.control));
        self.set_inner(&saved.inner)?;
        self.speed_limit = saved.speed_limit;
        if had_begun {
            self.begin_window(Order { force: 1, ..self.step_order(self.window_start()) }).await?;
        }
        (self.time, self.seen) = (saved.time, saved.seen);
        Ok(true)
    }
}
