//! The GPU engine: exact dynamics in parallel, by windowed relaxation. `docs/architecture.md` explains the method.
//!
//! The device runs whole windows on its own and halts in the one that holds the time asked for. The host then looks
//! into that window without committing it, so where and how often it looks cannot change the run.

mod device;
mod layout;
mod look;
mod passes;
mod probes;
mod profile;
pub(crate) mod records;
mod saved;
mod scale;
mod shaders;
#[cfg(test)]
mod tests;

use bytemuck::Zeroable;
use glam::DVec3;
use web_time::{Duration, Instant};

pub use device::Gpu;
use layout::Layout;
use passes::{Buffers, Dispatch, Passes};
pub use profile::Profile;
use records::{Control, MAX_ROUNDS, Order};
pub use saved::Saved;
use scale::Scale;

use crate::{
    Error, Result,
    model::{Container, Corner, Halt, Model, Segment},
    units::grouped,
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
    look: Dispatch,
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
    leash: f64,
    patience: u32,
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
    most_batches: u32,
    time_per_batch: f64,
    prepared: Option<Prepared>,
}

/// The commands of a step, written while the device was busy with the step before.
struct Prepared {
    batches: u32,
    rounds: u32,
    commands: wgpu::CommandBuffer,
}

impl GpuEngine {
    /// The device memory that a model would take, or the reason why the engine cannot run it on this adapter.
    pub fn memory_for(gpu: &Gpu, model: &Model) -> Result<u64> {
        Self::checked_layout(gpu, model, &model.container, 1.0).map(|layout| layout.bytes.all().iter().sum())
    }

    /// The most atoms that the adapter's buffers hold, if it has the memory.
    pub fn most_atoms(gpu: &Gpu) -> u64 {
        gpu.limits().buffer / layout::LEAST_BYTES / 10_000 * 10_000
    }

    fn checked_layout(gpu: &Gpu, model: &Model, frame: &Container, crowding: f64) -> Result<Layout> {
        let layout = Layout::new(model, frame, crowding, gpu.limits())?;
        let bytes = layout.bytes.all();
        let (needed, limit) = (bytes.into_iter().max().unwrap_or(0), gpu.limits().buffer);
        if needed > limit {
            return Err(Error::input(format!(
                "{} atoms do not fit in the GPU's memory: the buffers of {} hold about {}",
                grouped(model.atoms() as u64),
                gpu.name(),
                grouped(Self::most_atoms(gpu))
            )));
        }
        Ok(layout)
    }

    pub async fn new(gpu: &Gpu, segment: &Segment<'_>) -> Result<Self> {
        Self::with_layout(gpu, segment, |_| {}).await
    }

    /// `adjust` lets tests make the pools run out.
    async fn with_layout(gpu: &Gpu, segment: &Segment<'_>, adjust: fn(&mut Layout)) -> Result<Self> {
        let Segment { model, atoms, trails, ref frame, .. } = *segment;
        let top_speed = segment.top_speed.max(model.driving_speed());
        let scale = Scale::new(model, frame, top_speed);
        let mut layout = Self::checked_layout(gpu, model, frame, segment.crowding)?;
        let bytes = layout.bytes.all().iter().sum::<u64>();
        adjust(&mut layout);

        // A buffer that could not be made fails validation wherever it is used, so nothing touches one before this.
        let shortage = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffers = Buffers::new(gpu, &layout, model.kinds.len());
        if shortage.pop().await.is_some() {
            let (atoms, megabytes) = (grouped(model.atoms() as u64), grouped(bytes / 1_000_000));
            return Err(Error::input(format!(
                "{atoms} atoms need {megabytes} MB, more memory than {} has free",
                gpu.name()
            )));
        }
        let control = buffers.initialise(gpu, &layout, scale.pack_parts(model, segment.seed));
        let kinds: Vec<_> = model.kinds.iter().map(|kind| scale.pack_kind(kind)).collect();
        gpu.queue.write_buffer(&buffers.kinds, 0, bytemuck::cast_slice(&kinds));
        for (first, atoms) in (0..).step_by(CHUNK).zip(atoms.chunks(CHUNK)) {
            let pack = |(id, atom)| scale.pack_atom(id, atom, trails.binary_search(&id).is_ok());
            let packed: Vec<_> = (first..).zip(atoms).map(pack).collect();
            let offset = u64::from(first) * size_of::<records::Atom>() as u64;
            gpu.queue.write_buffer(&buffers.atoms, offset, bytemuck::cast_slice(&packed));
            gpu.queue.submit([]);
        }
        let passes = Passes::new(gpu, buffers, &layout);
        let look = passes.over_atoms(&shaders::LOOK, None);
        gpu.check()?;
        Ok(Self {
            passes,
            look,
            scale,
            atoms: atoms.len(),
            began: segment.time,
            seed: segment.seed,
            gravity: model.parts.gravity,
            mass: model.total(|kind| kind.mass),
            speed_limit: segment.speed_limit,
            leash: layout.setup.leash.into(),
            at_rest: top_speed == 0.0 || atoms.is_empty(),
            species: model.species(),
            patience: layout.setup.patience,
            bytes,
            control,
            time: segment.time,
            seen: 0,
            corners: None,
            tracks: None,
            submit_time: SUBMIT_TIME,
            rounds: 8,
            most_batches: 1,
            time_per_batch: 0.0,
            prepared: None,
        })
    }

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

    /// Roughly the fastest atom's speed, once a window has begun: it flies about a leash in one.
    pub fn top_speed(&self) -> Option<f64> {
        (self.tick_time() > 0.0)
            .then(|| self.leash * self.scale.length / (self.tick_time() * f64::from(records::TICKS)))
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
            self.rounds = ((0.5 * f64::from(self.rounds) + 0.65 * rounds).ceil() as u32).clamp(1, MAX_ROUNDS);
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
        match (self.control.stalls > self.patience, self.control.dropped == 1) {
            (false, _) => Ok(()),
            (true, false) => Err(Error::Jammed),
            (true, true) => Err(Error::Device("too many atoms crowd one cell of its grid; use the CPU engine".into())),
        }
    }

    /// Waits for a submit, and fetches the control block and the new corners.
    async fn finish(&mut self, submit: wgpu::SubmissionIndex) -> Result<()> {
        let start = self.window_start();
        self.control = self.passes.control(submit).await?;
        if let (1.., Some(corners)) = (self.control.corners, &mut self.corners) {
            let (gpu, scale, count) = (&self.passes.gpu, &self.scale, self.control.corners as usize);
            let packed = gpu.read::<records::Corner>(gpu.encoder(), &self.passes.buffers.corners, 0, count).await?;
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

    /// Applies `drag_time` of drag now, and goes on with the model's walls. Nothing else in it may have changed.
    pub async fn kick(&mut self, model: &Model, drag_time: f64, speed_limit: f64) -> Result<()> {
        if self.at_rest {
            return Ok(());
        }
        let (parts, drag_time) = (self.scale.pack_parts(model, self.seed), (drag_time / self.scale.time()) as f32);
        let order = Order { kick: 1, force: 1, rounds: self.rounds, parts, drag_time, ..self.look_order() };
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
