//! The engine's buffers on the device, and the dispatches that work on them.

use std::mem::offset_of;

use bytemuck::Zeroable;
use wgpu::BufferUsages as Usage;

use super::{
    Gpu,
    layout::Layout,
    records::{self, Control, MAX_ROUNDS, Order, PAGE, TICKS},
    shaders::{self, Slot, Stage, Variant},
};

/// Each value of the `step` uniform has its own slice of a buffer, and slices must be this far apart.
const STEP_STRIDE: u64 = 256;
/// Places in the buffer of odd launches, which `judge.wgsl` fills.
const ATOM_LAUNCH: u32 = MAX_ROUNDS / 2;
const BLOCK_LAUNCH: u32 = ATOM_LAUNCH + 1;
const SINGLE_LAUNCH: u32 = ATOM_LAUNCH + 2;

pub struct Buffers {
    setup: wgpu::Buffer,
    pub order: wgpu::Buffer,
    steps: wgpu::Buffer,
    pub control: wgpu::Buffer,
    pub atoms: wgpu::Buffer,
    pub kinds: wgpu::Buffer,
    pub legs: wgpu::Buffer,
    pub lists: wgpu::Buffer,
    words: wgpu::Buffer,
    marks: wgpu::Buffer,
    pub corners: wgpu::Buffer,
    /// For the even and the odd steps.
    launches: [wgpu::Buffer; 2],
    blocks: wgpu::Buffer,
    /// Receives a copy of `control` at the end of each submit.
    pub staging: wgpu::Buffer,
}

impl Buffers {
    pub fn new(gpu: &Gpu, layout: &Layout, kinds: usize) -> Self {
        let storage = |label, size| gpu.buffer(label, size, Usage::STORAGE | Usage::COPY_SRC);
        let launches = |label| gpu.buffer(label, 16 * u64::from(SINGLE_LAUNCH + 1), Usage::STORAGE | Usage::INDIRECT);
        Self {
            setup: gpu.buffer("setup", size_of::<records::Setup>() as u64, Usage::UNIFORM),
            order: gpu.buffer("order", size_of::<Order>() as u64, Usage::UNIFORM),
            steps: gpu.buffer("steps", STEP_STRIDE * u64::from(MAX_ROUNDS), Usage::UNIFORM),
            control: storage("control", size_of::<Control>() as u64),
            atoms: storage("atoms", layout.bytes.atoms),
            kinds: storage("kinds", (kinds.max(1) * size_of::<records::Kind>()) as u64),
            legs: storage("legs", layout.bytes.legs),
            lists: storage("lists", layout.bytes.lists),
            words: storage("words", layout.bytes.words),
            marks: storage("marks", layout.bytes.marks),
            corners: storage("corners", layout.bytes.corners),
            launches: [launches("even launches"), launches("odd launches")],
            blocks: storage("blocks", 4 * u64::from(layout.setup.blocks)),
            staging: gpu.buffer("staging", size_of::<Control>() as u64, Usage::MAP_READ),
        }
    }

    /// Writes all but the atoms and kinds, and returns the control block: a solved window of no length.
    pub fn initialise(&self, gpu: &Gpu, layout: &Layout, parts: records::Parts) -> Control {
        let control = Control { span: TICKS, round: 1, solved: 1, two: 2, parts, ..Control::zeroed() };
        gpu.queue.write_buffer(&self.control, 0, bytemuck::bytes_of(&control));
        gpu.queue.write_buffer(&self.setup, 0, bytemuck::bytes_of(&layout.setup));
        let words = STEP_STRIDE as u32 / 4;
        let steps: Vec<u32> = (0..MAX_ROUNDS * words).map(|word| word / words).collect();
        gpu.queue.write_buffer(&self.steps, 0, bytemuck::cast_slice(&steps));
        // The shaders only ever write the first count of a launch.
        let mut launches = [[0, 1, 1, 0]; SINGLE_LAUNCH as usize + 1];
        launches[ATOM_LAUNCH as usize][1] = layout.groups[0].div_ceil(layout.variant.max_launch);
        gpu.queue.write_buffer(&self.launches[0], 0, bytemuck::cast_slice(&launches));
        launches[BLOCK_LAUNCH as usize][1] = layout.groups[1].div_ceil(layout.variant.max_launch);
        gpu.queue.write_buffer(&self.launches[1], 0, bytemuck::cast_slice(&launches));
        control
    }
}

/// A stage with its buffers bound.
pub struct Dispatch {
    pub name: &'static str,
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    size: Size,
}

enum Size {
    Fixed([u32; 2]),
    /// Decided on the device: the launch at this place in this buffer.
    Launched(wgpu::Buffer, u32),
}

impl Dispatch {
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        match &self.size {
            &Size::Fixed([x, y]) => pass.dispatch_workgroups(x, y, 1),
            Size::Launched(buffer, place) => pass.dispatch_workgroups_indirect(buffer, 16 * u64::from(*place)),
        }
    }
}

pub struct Passes {
    pub gpu: Gpu,
    pub buffers: Buffers,
    variant: Variant,
    atom_groups: u32,
    /// From `judge` to `survey`, and then every round of `relax`.
    batch: Vec<Dispatch>,
    closing: Vec<Dispatch>,
}

impl Passes {
    pub fn new(gpu: &Gpu, buffers: Buffers, layout: &Layout) -> Self {
        let (variant, atom_groups) = (layout.variant, layout.groups[0]);
        let mut passes = Self { gpu: gpu.clone(), buffers, variant, atom_groups, batch: vec![], closing: vec![] };
        let launched = |parity: u32, place| Size::Launched(passes.buffers.launches[parity as usize].clone(), place);
        let stage = |stage, place| passes.bind(stage, 0, 0, None, launched(1, place));
        let mut batch =
            vec![passes.bind(&shaders::JUDGE, 0, 0, None, Size::Fixed([1, 1])), stage(&shaders::COMMIT, ATOM_LAUNCH)];
        if !variant.few_blocks {
            batch.extend([stage(&shaders::SUM_BLOCKS, BLOCK_LAUNCH), stage(&shaders::SCAN_BLOCKS, SINGLE_LAUNCH)]);
        }
        batch.push(stage(&shaders::SCAN_CELLS, BLOCK_LAUNCH));
        batch.extend([stage(&shaders::SCATTER, ATOM_LAUNCH), stage(&shaders::SURVEY, ATOM_LAUNCH)]);
        let relax = |step| passes.bind(&shaders::RELAX, step, (step + 1) % 2, None, launched(step % 2, step / 2));
        batch.extend((0..MAX_ROUNDS).map(relax));
        passes.closing = vec![passes.bind(&shaders::JUDGE, 1, 0, None, Size::Fixed([1, 1]))];
        passes.batch = batch;
        passes
    }

    fn bind(&self, stage: &Stage, step: u32, launches: u32, by_id: Option<&wgpu::Buffer>, size: Size) -> Dispatch {
        let buffers = &self.buffers;
        let entry = |&slot: &Slot| {
            let buffer = match slot {
                Slot::Setup => &buffers.setup,
                Slot::Order => &buffers.order,
                Slot::Step => &buffers.steps,
                Slot::Control => &buffers.control,
                Slot::Atoms => &buffers.atoms,
                Slot::Kinds => &buffers.kinds,
                Slot::Legs => &buffers.legs,
                Slot::Lists => &buffers.lists,
                Slot::Words => &buffers.words,
                Slot::Marks => &buffers.marks,
                Slot::Corners => &buffers.corners,
                Slot::Launches => &buffers.launches[launches as usize],
                Slot::OddLaunches => &buffers.launches[1],
                Slot::Blocks => &buffers.blocks,
                Slot::ById => by_id?,
            };
            let offset = if slot == Slot::Step { STEP_STRIDE * u64::from(step) } else { 0 };
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size: None });
            Some(wgpu::BindGroupEntry { binding: slot as u32, resource })
        };
        let pipeline = self.gpu.pipeline(stage, self.variant);
        let bindings = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(stage.name),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &stage.slots.iter().filter_map(entry).collect::<Vec<_>>(),
        });
        Dispatch { name: stage.name, pipeline, bindings, size }
    }

    /// The dispatches of one submit: so many batches of so many rounds, each of which commits at most one window.
    pub fn steps(&self, batches: u32, rounds: u32) -> impl Iterator<Item = &Dispatch> {
        let batch = &self.batch[..self.batch.len() - (MAX_ROUNDS - rounds) as usize];
        (0..batches).flat_map(move |_| batch).chain(&self.closing)
    }

    /// A dispatch that looks at every atom.
    pub fn over_atoms(&self, stage: &Stage, by_id: Option<&wgpu::Buffer>) -> Dispatch {
        let (groups, most) = (self.atom_groups, self.variant.max_launch);
        self.bind(stage, 0, 0, by_id, Size::Fixed([groups.min(most), groups.div_ceil(most)]))
    }

    #[cfg(test)]
    pub fn single(&self, stage: &Stage) -> Dispatch {
        self.bind(stage, 0, 0, None, Size::Fixed([1, 1]))
    }

    /// Starts the commands of a submit, which first clear what the last one reported.
    pub fn begin(&self) -> wgpu::CommandEncoder {
        let mut encoder = self.gpu.encoder();
        let control = &self.buffers.control;
        for field in [offset_of!(Control, elapsed), offset_of!(Control, committed), offset_of!(Control, corners)] {
            encoder.clear_buffer(control, field as u64, Some(4));
        }
        encoder.clear_buffer(control, (offset_of!(Control, counters) + 8 * PAGE) as u64, None);
        encoder
    }

    /// Ends them with a copy of the control block.
    pub fn end(&self, mut encoder: wgpu::CommandEncoder) -> wgpu::CommandBuffer {
        encoder.copy_buffer_to_buffer(&self.buffers.control, 0, &self.buffers.staging, 0, None);
        encoder.finish()
    }

    /// The commands of a submit that is one pass of these dispatches.
    pub fn commands<'a>(&self, dispatches: impl IntoIterator<Item = &'a Dispatch>) -> wgpu::CommandBuffer {
        let mut encoder = self.begin();
        record(&mut encoder, dispatches);
        self.end(encoder)
    }

    pub fn submit(&self, order: &Order, commands: wgpu::CommandBuffer) -> wgpu::SubmissionIndex {
        self.gpu.queue.write_buffer(&self.buffers.order, 0, bytemuck::bytes_of(order));
        self.gpu.queue.submit([commands])
    }

    /// The control block as a submit left it.
    pub async fn control(&self, submit: wgpu::SubmissionIndex) -> crate::Result<Control> {
        Ok(self.gpu.fetch::<Control>(submit, &self.buffers.staging, 1).await?[0])
    }
}

/// Records dispatches in one pass.
pub fn record<'a>(encoder: &mut wgpu::CommandEncoder, dispatches: impl IntoIterator<Item = &'a Dispatch>) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    dispatches.into_iter().for_each(|dispatch| dispatch.record(&mut pass));
}
