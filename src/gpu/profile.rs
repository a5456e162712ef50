//! Where the engine's time and memory go.

use super::GpuEngine;
use crate::Result;

/// Batches that are timed stage by stage.
const BATCHES: u32 = 4;

/// The GPU engine's work, averaged over its windows so far.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Profile {
    /// The memory on the device.
    pub bytes_per_atom: f64,
    /// How many windows of time were counted.
    pub windows: u32,
    /// Windows that were thrown away because a pool ran out.
    pub dropped_windows: u32,
    /// The rounds in which paths are traced again until they agree.
    pub rounds_per_window: f64,
    /// How often a path is traced, for each pair collision.
    pub traces_per_collision: f64,
    /// Pair collisions.
    pub collisions_per_window: f64,
    /// Shader stages that are launched.
    pub dispatches_per_window: usize,
    /// Device seconds that one window spends in each stage. Empty if the adapter has no timers.
    pub stages: Vec<(&'static str, f64)>,
}

impl GpuEngine {
    /// Runs a few more windows with a timer around each dispatch.
    pub async fn profile(&mut self) -> Result<Profile> {
        let timed = self.gpu().device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let stages = if timed { self.time_stages().await? } else { Vec::new() };
        let control = &self.control;
        let collisions = control.count(super::records::PAIR_BOUNCES) as f64 / 2.0;
        Ok(Profile {
            bytes_per_atom: self.bytes as f64 / self.atoms as f64,
            windows: control.windows,
            dropped_windows: control.drops,
            rounds_per_window: f64::from(control.rounds) / f64::from(control.windows),
            traces_per_collision: f64::from(control.traces) / collisions,
            collisions_per_window: collisions / f64::from(control.windows),
            dispatches_per_window: self.passes.steps(1, self.rounds).count() - 1,
            stages,
        })
    }

    async fn time_stages(&mut self) -> Result<Vec<(&'static str, f64)>> {
        let gpu = self.gpu().clone();
        let batch = self.passes.steps(1, self.rounds).count() as u32;
        let batches = BATCHES.min(wgpu::QUERY_SET_MAX_QUERIES / (2 * batch));
        if batches == 0 {
            return Ok(Vec::new());
        }
        let names: Vec<_> = self.passes.steps(batches, self.rounds).map(|dispatch| dispatch.name).collect();
        let count = 2 * names.len() as u32;
        let query_set = &gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count,
        });
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let stamps = gpu.buffer("timestamps", 8 * u64::from(count), usage);
        let mut places = (0..).step_by(2);
        let commands = self.passes.commands_by(self.passes.steps(batches, self.rounds), |encoder, dispatches| {
            for (dispatch, place) in dispatches.iter().zip(&mut places) {
                let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(place),
                    end_of_pass_write_index: Some(place + 1),
                });
                dispatch.record(
                    &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }),
                );
            }
        });
        self.finish_step(self.passes.submit(&self.step_order(f64::MAX), commands)).await?;
        let mut encoder = gpu.encoder();
        encoder.resolve_query_set(query_set, 0..count, &stamps, 0);

        let seconds = f64::from(gpu.queue.get_timestamp_period()) * 1e-9 / f64::from(self.control.committed.max(1));
        let mut stages: Vec<(&str, f64)> = Vec::new();
        for (&name, [begin, end]) in names.iter().zip(gpu.read::<[u64; 2]>(encoder, &stamps, 0, names.len()).await?) {
            let time = end.saturating_sub(begin) as f64 * seconds;
            match stages.iter_mut().find(|stage| stage.0 == name) {
                Some(stage) => stage.1 += time,
                None => stages.push((name, time)),
            }
        }
        self.advance(self.time.max(self.window_start()), Default::default()).await?;
        Ok(stages)
    }
}
