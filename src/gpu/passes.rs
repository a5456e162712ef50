//! The dispatches that work on the engine's buffers, and the submits that carry them.

use std::{mem::offset_of, sync::OnceLock};

use super::{
    Gpu,
    buffers::{ATOM_LAUNCH, BLOCK_LAUNCH, Buffers},
    layout::Layout,
    records::{Control, MAX_ROUNDS, Order, PAGE, Setup},
    shaders::{self, Stage, Variant},
};

/// Up to this many blocks of cells, each adds up those before it for itself.
const FEW_BLOCKS: u32 = 16;

/// A stage with its buffers bound.
pub struct Dispatch {
    pub name: &'static str,
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    size: Size,
}

#[derive(Clone)]
enum Size {
    Fixed(u32),
    /// Decided on the device: the launch at this place in this buffer.
    Launched(wgpu::Buffer, u32),
}

impl Dispatch {
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        match &self.size {
            &Size::Fixed(groups) => pass.dispatch_workgroups(groups, 1, 1),
            Size::Launched(buffer, place) => pass.dispatch_workgroups_indirect(buffer, 16 * u64::from(*place)),
        }
    }
}

/// Work for the device, cut into submits that are each short enough for the system's watchdog.
pub type Commands = Vec<wgpu::CommandBuffer>;

pub struct Passes {
    pub gpu: Gpu,
    pub buffers: Buffers,
    pub setup: Setup,
    pub variant: Variant,
    slices: u32,
    /// From `judge` to `survey`.
    opening: Vec<Dispatch>,
    /// Each round of `relax`. Few are ever needed.
    rounds: [OnceLock<Vec<Dispatch>>; MAX_ROUNDS as usize],
    closing: Vec<Dispatch>,
}

impl Passes {
    pub fn new(gpu: &Gpu, buffers: Buffers, layout: &Layout) -> Self {
        let &Layout { setup, variant, slices, .. } = layout;
        let (opening, closing, rounds) = (Vec::new(), Vec::new(), std::array::from_fn(|_| OnceLock::new()));
        let mut passes = Self { gpu: gpu.clone(), buffers, setup, variant, slices, opening, rounds, closing };
        let stage = |stage, place, slices| passes.bind(stage, [0, 0], slices, None, passes.launched(1, place));
        let mut opening = passes.single(&shaders::JUDGE, None);
        opening.extend(stage(&shaders::COMMIT, ATOM_LAUNCH, slices));
        if setup.blocks <= FEW_BLOCKS && slices == 1 {
            opening.extend(stage(&shaders::SCAN_FEW_CELLS, BLOCK_LAUNCH, 1));
        } else {
            opening.extend(stage(&shaders::SUM_BLOCKS, BLOCK_LAUNCH, slices));
            opening.extend(stage(&shaders::SCAN_CELLS, BLOCK_LAUNCH, slices));
        }
        opening.extend(stage(&shaders::SCATTER, ATOM_LAUNCH, slices));
        opening.extend(stage(&shaders::SURVEY, ATOM_LAUNCH, slices));
        passes.closing = passes.bind(&shaders::JUDGE, [1, 0], 1, None, Size::Fixed(1));
        passes.opening = opening;
        passes
    }

    fn launched(&self, parity: u32, place: u32) -> Size {
        Size::Launched(self.buffers.launches[parity as usize].clone(), place)
    }

    pub fn relax(&self) -> &'static Stage {
        if self.setup.team > 1 { &shaders::RELAX_IN_TEAMS } else { &shaders::RELAX }
    }

    fn round(&self, step: u32) -> &[Dispatch] {
        let bind =
            || self.bind(self.relax(), [step, (step + 1) % 2], self.slices, None, self.launched(step % 2, step / 2));
        self.rounds[step as usize].get_or_init(bind)
    }

    /// One dispatch for each slice, as this step of a batch, which writes this buffer of launches.
    fn bind(
        &self,
        stage: &'static Stage,
        [step, launches]: [u32; 2],
        slices: u32,
        own: Option<&wgpu::Buffer>,
        size: Size,
    ) -> Vec<Dispatch> {
        let pipeline = self.gpu.pipeline(stage, self.variant);
        let layout = &pipeline.get_bind_group_layout(0);
        let dispatch = |slice| {
            let entry = |&slot| {
                let binding = self
                    .buffers
                    .binding(slot, step, slice, launches)
                    .or(own.map(wgpu::Buffer::as_entire_buffer_binding))?;
                Some(wgpu::BindGroupEntry { binding: slot as u32, resource: wgpu::BindingResource::Buffer(binding) })
            };
            let entries = &stage.slots.iter().filter_map(entry).collect::<Vec<_>>();
            let bindings = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(stage.name),
                layout,
                entries,
            });
            Dispatch { name: stage.name, pipeline: pipeline.clone(), bindings, size: size.clone() }
        };
        (0..slices).map(dispatch).collect()
    }

    /// So many batches of so many rounds, each of which commits at most one window.
    pub fn steps(&self, batches: u32, rounds: u32) -> impl Iterator<Item = &Dispatch> {
        let batch = move |_| self.opening.iter().chain((0..rounds).flat_map(|step| self.round(step)));
        (0..batches).flat_map(batch).chain(&self.closing)
    }

    /// The dispatches that take every atom.
    pub fn over_atoms(&self, stage: &'static Stage, own: Option<&wgpu::Buffer>) -> Vec<Dispatch> {
        let groups = self.setup.atoms.min(self.setup.slice).div_ceil(self.variant.group);
        self.bind(stage, [0, 0], self.slices, own, Size::Fixed(groups))
    }

    /// One dispatch of one workgroup.
    pub fn single(&self, stage: &'static Stage, own: Option<&wgpu::Buffer>) -> Vec<Dispatch> {
        self.bind(stage, [0, 0], 1, own, Size::Fixed(1))
    }

    /// Commands that first clear what the last ones reported, and end with a copy of the control block.
    pub fn commands<'a>(&self, dispatches: impl IntoIterator<Item = &'a Dispatch>) -> Commands {
        self.commands_by(dispatches, |encoder, dispatches| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            dispatches.iter().for_each(|dispatch| dispatch.record(&mut pass));
        })
    }

    /// The same, where `record` writes down the dispatches of each submit.
    pub fn commands_by<'a>(
        &self,
        dispatches: impl IntoIterator<Item = &'a Dispatch>,
        mut record: impl FnMut(&mut wgpu::CommandEncoder, &[&Dispatch]),
    ) -> Commands {
        let (mut encoders, control) = (vec![self.gpu.encoder()], &self.buffers.control);
        for field in [
            offset_of!(Control, elapsed),
            offset_of!(Control, committed),
            offset_of!(Control, corners),
            offset_of!(Control, on_edge),
        ] {
            encoders[0].clear_buffer(control, field as u64, Some(4));
        }
        encoders[0].clear_buffer(control, (offset_of!(Control, counters) + 8 * PAGE) as u64, None);
        let most = self.gpu.tuning.dispatches(self.setup.atoms.min(self.setup.slice));
        for (k, chunk) in Vec::from_iter(dispatches).chunks(most).enumerate() {
            encoders.resize_with(k + 1, || self.gpu.encoder());
            record(&mut encoders[k], chunk);
        }
        let last = encoders.len() - 1;
        encoders[last].copy_buffer_to_buffer(control, 0, &self.buffers.staging, 0, None);
        encoders.into_iter().map(wgpu::CommandEncoder::finish).collect()
    }

    pub fn submit(&self, order: &Order, commands: Commands) -> wgpu::SubmissionIndex {
        self.gpu.queue.write_buffer(&self.buffers.order, 0, bytemuck::bytes_of(order));
        let submits = commands.into_iter().map(|commands| self.gpu.submit(Some(commands)));
        submits.fold(None, |_, last| Some(last)).unwrap_or_else(|| self.gpu.submit(None))
    }

    /// The control block as a submit left it.
    pub async fn control(&self, submit: wgpu::SubmissionIndex) -> crate::Result<Control> {
        Ok(self.gpu.fetch::<Control>(submit, &self.buffers.staging, 1).await?[0])
    }
}
