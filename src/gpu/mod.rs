//! The GPU engine: exact dynamics in parallel, by windowed relaxation. `docs/architecture.md` explains the method.
//!
//! The device runs whole windows on its own and halts in the one that holds the time asked for. The host then looks
//! into that window without committing it, so where and how often it looks cannot change the run.

mod adapters;
mod buffers;
mod device;
mod faults;
mod inner;
mod layout;
mod look;
mod passes;
mod probes;
mod profile;
pub(crate) mod records;
mod replay;
mod saved;
mod scale;
mod shaders;
mod start;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod translations;
mod tuning;

use bytemuck::Zeroable;
use glam::DVec3;
use web_time::{Duration, Instant};

pub use device::Gpu;
use passes::{Commands, Dispatch, Passes};
pub use profile::Profile;
use records::{Control, MAX_ROUNDS, Order};
pub use saved::Saved;
use scale::Scale;
pub use tuning::Tuning;

use crate::{
    Error, Result,
    model::{Corner, Halt, Heating, Model},
};

/// How long a submit should take. Longer ones would hold up the frames that share the queue.
const SUBMIT_TIME: Duration = Duration::from_millis(20);
/// Where even an answer with no work takes long, as in a browser, a submit may take twice that, up to this.
const LONGEST_SUBMIT: Duration = Duration::from_millis(500);
const MAX_BATCHES: u32 = 256;
/// Atoms sent or fetched at a time, which bounds the staging memory.
const CHUNK: usize = 1 << 20;

pub struct GpuEngine {
    passes: Passes,
    look: Vec<Dispatch>,
    scale: Scale,
    atoms: usize,
    /// Nothing will ever happen, so time can pass without the device.
    at_rest: bool,
    species: usize,
    /// The time at which the device's clock read 0.
    began: f64,
    seed: u64,
    gravity: DVec3,
    /// Of all the atoms.
    mass: f64,
    speed_limit: f64,
    pub bytes: u64,
    /// The device's control block, as last read.
    control: Control,
    /// The time that the caller sees. It lies within the device's current window.
    time: f64,
    /// The tick of that window up to which corners have been collected.
    seen: u32,
    /// `None` while nobody collects them.
    pub corners: Option<Vec<Corner>>,
    tracks: Option<wgpu::Buffer>,
    /// The shape of the next submit. It affects only the speed.
    submit_time: Duration,
    rounds: u32,
    mean_rounds: f64,
    most_batches: u32,
    time_per_batch: f64,
    prepared: Option<Prepared>,
}

/// The commands of a step, written while the device was busy with the step before.
struct Prepared {
    batches: u32,
    rounds: u32,
    commands: Commands,
}

impl GpuEngine {
    pub fn gpu(&self) -> &Gpu {
        &self.passes.gpu
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// The time at which the current window starts.
    fn window_start(&self) -> f64 {
        self.began + self.control.sum(records::CLOCK) * self.scale.time()
    }

    fn tick_time(&self) -> f64 {
        f64::from(self.control.tick_time) * self.scale.time()
    }

    /// Roughly the fastest atom's speed, once a window has begun.
    pub fn top_speed(&self) -> Option<f64> {
        (self.tick_time() > 0.0).then(|| f64::from(self.control.speed) * self.scale.speed)
    }

    /// How many windows it has begun. The count may wrap.
    pub fn windows(&self) -> u32 {
        self.control.windows
    }

    /// The time up to which the current window is exact, if it is solved.
    fn window_end(&self) -> Option<f64> {
        (self.control.solved == 1).then(|| self.window_start() + f64::from(self.control.horizon) * self.tick_time())
    }

    /// Runs up to time `until`, or stops short of it as `halt` says.
    pub async fn advance(&mut self, until: f64, halt: Halt) -> Result<()> {
        if let Some(hits) = halt.hits {
            return Box::pin(self.advance_to_hit(until, halt, hits)).await;
        }
        let outcome = self.advance_in_steps(until, halt).await;
        // The start of a window that has failed can still be looked at.
        outcome.inspect_err(|_| self.time = self.time.max(self.window_start()))
    }

    async fn advance_in_steps(&mut self, until: f64, halt: Halt) -> Result<()> {
        let mut moved = false;
        while !self.at_rest && self.window_end().is_none_or(|end| end < until) {
            let late = moved && halt.is_late();
            if let (true, Some(end)) = (late, self.window_end()) {
                self.time = self.time.max(end);
                return Ok(());
            }
            // Only a solved window can be looked into, so even a late call finishes the current one.
            let left =
                halt.deadline.map_or(self.submit_time, |deadline| deadline.saturating_duration_since(Instant::now()));
            let reach = self.time_per_batch * f64::from(self.most_batches) * left.div_duration_f64(self.submit_time);
            // With little time left, a shorter submit goes only as far as that should last.
            let hurried = self
                .window_end()
                .filter(|_| left < self.submit_time)
                .map_or(until, |end| (end + reach).next_up().min(until));
            self.step(if late { self.window_start() } else { hurried }).await?;
            moved = true;
        }
        self.time = until;
        Ok(())
    }

    /// One submit, which commits no window that ends at or after `until`.
    async fn step(&mut self, until: f64) -> Result<()> {
        let (before, start, clock) = (self.control, self.window_start(), Instant::now());
        let needed = ((until - start) / self.time_per_batch).ceil() as u32;
        let (batches, rounds) = (needed.clamp(1, self.most_batches), self.rounds);
        let prepare =
            || Prepared { batches, rounds, commands: self.passes.commands(self.passes.steps(batches, rounds)) };
        let this = self.prepared.take().filter(|ready| ready.batches <= 2 * batches).unwrap_or_else(prepare);
        let submit = self.passes.submit(&Order { rounds: this.rounds, ..self.step_order(until) }, this.commands);
        // With few atoms, writing the dispatches down takes a good part of the time that running them does.
        self.prepared = (needed / 2 > batches).then(prepare);
        self.finish_step(submit).await?;

        let windows = self.control.committed;
        if windows > 0 {
            // A window that needs more rounds goes on in the next batch, which costs a batch of idle dispatches.
            let rounds = self.control.rounds.wrapping_sub(before.rounds) as f64 / f64::from(windows);
            self.mean_rounds += 0.4 * (rounds - self.mean_rounds);
            self.rounds = ((1.1 * self.mean_rounds + 1.0).ceil() as u32).min(MAX_ROUNDS);
            self.time_per_batch = (self.window_start() - start) / f64::from(windows);
        }
        let affordable = f64::from(windows.max(1)) * self.submit_time.as_secs_f64() / clock.elapsed().as_secs_f64();
        self.most_batches = (affordable as u32).clamp(1, MAX_BATCHES.min(4 * self.most_batches));
        Ok(())
    }

    fn step_order(&self, until: f64) -> Order {
        // The device adds up time in f32, so it is told to stop a little early. The last word is had here, in f64.
        let remaining = 0.9999 * (until - self.window_start()) / self.scale.time();
        let force = self.window_end().is_some_and(|end| end < until).into();
        Order { remaining: remaining.min(1e30) as f32, force, rounds: self.rounds, seen: self.seen, ..Order::zeroed() }
    }

    async fn finish_step(&mut self, submit: wgpu::SubmissionIndex) -> Result<()> {
        self.finish(submit).await?;
        if self.control.committed > 0 {
            self.seen = 0;
        }
        if self.top_speed().is_some_and(|speed| speed > self.speed_limit) {
            return Err(Error::Crushed);
        }
        if self.control.edges_overflowed != 0 {
            return Err(inner::too_many_on_edge());
        }
        match (self.control.stalls > self.passes.setup.patience, self.control.dropped == 1) {
            (false, _) => Ok(()),
            (true, false) => Err(Error::Jammed),
            (true, true) => Err(Error::Device("too many atoms crowd one cell of its grid; use the CPU engine".into())),
        }
    }

    /// Waits for a submit, and fetches the control block and the new corners.
    async fn finish(&mut self, submit: wgpu::SubmissionIndex) -> Result<()> {
        let start = self.window_start();
        self.control = self.passes.control(submit).await?;
        self.fetch_corners(self.control.corners, start).await
    }

    /// Their times count from `start`.
    async fn fetch_corners(&mut self, count: u32, start: f64) -> Result<()> {
        if let (1.., Some(corners)) = (count, &mut self.corners) {
            let (gpu, scale) = (&self.passes.gpu, &self.scale);
            let packed =
                gpu.read::<records::Corner>(gpu.encoder(), &self.passes.buffers.corners, 0, count as usize).await?;
            corners.extend(packed.iter().map(|corner| Corner {
                id: corner.id,
                time: start + f64::from(corner.time) * scale.time(),
                position: scale.position(corner.position),
                velocity: scale.velocity(corner.velocity),
                acceleration: self.gravity,
            }));
        }
        Ok(())
    }

    /// Applies `drag_time` of drag and the `heating` now, and goes on with the model's walls. Nothing else in it may have changed.
    /// The next kick comes after `interval`.
    pub async fn kick(
        &mut self,
        model: &Model,
        [drag_time, interval]: [f64; 2],
        heating: Heating,
        speed_limit: f64,
    ) -> Result<()> {
        if self.at_rest {
            return Ok(());
        }
        let parts = self.scale.pack_parts(model, self.seed);
        let [drag_time, to_kick] = [drag_time, interval].map(|time| (time / self.scale.time()).min(1e30) as f32);
        let (drift, heating) = ((heating.drift / self.scale.speed).as_vec3().into(), heating.gain as f32);
        let order = Order {
            kick: 1,
            force: 1,
            rounds: self.rounds,
            parts,
            drag_time,
            to_kick,
            drift,
            heating,
            ..self.look_order()
        };
        self.speed_limit = speed_limit;
        self.begin_window(order).await
    }

    /// Commits the current window by an order that forces it, and solves the next.
    async fn begin_window(&mut self, order: Order) -> Result<()> {
        self.finish_step(self.passes.submit(&order, self.passes.commands(self.passes.steps(1, self.rounds)))).await?;
        while self.window_end().is_none() {
            self.step(self.window_start()).await?;
        }
        Ok(())
    }
}
