//! Starts the engine: from atoms on the host, or from its own after a change of the scene.

use super::{
    CHUNK, Gpu, GpuEngine, SUBMIT_TIME,
    buffers::Buffers,
    layout::{self, Layout},
    passes::Passes,
    records::{self, Order},
    scale::Scale,
    shaders,
};
use crate::{
    Error, Result,
    model::{Container, Crowding, Model, Scaling, Segment},
    units::grouped,
};

fn scale_of(segment: &Segment) -> Scale {
    Scale::new(segment.model, &segment.frame, top_speed(segment))
}

fn top_speed(segment: &Segment) -> f64 {
    segment.top_speed.max(segment.model.driving_speed())
}

impl GpuEngine {
    /// The device memory that a model would take, or the reason why the engine cannot run it on this adapter.
    pub fn memory_for(gpu: &Gpu, model: &Model) -> Result<u64> {
        Self::checked_layout(gpu, model, &model.container, Crowding::default()).map(|layout| layout.bytes.total())
    }

    /// The most atoms that the adapter's buffers hold, if it has the memory.
    pub fn most_atoms(gpu: &Gpu) -> u64 {
        gpu.largest_table() / layout::LEAST_BYTES / 10_000 * 10_000
    }

    fn checked_layout(gpu: &Gpu, model: &Model, frame: &Container, crowding: Crowding) -> Result<Layout> {
        let layout = Layout::new(model, frame, crowding, gpu.largest_table(), &gpu.tuning)?;
        if layout.bytes.all().iter().any(|&bytes| bytes > gpu.largest_table()) {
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
    pub(super) async fn with_layout(gpu: &Gpu, segment: &Segment<'_>, adjust: fn(&mut Layout)) -> Result<Self> {
        let mut layout = Self::checked_layout(gpu, segment.model, &segment.frame, segment.crowding)?;
        adjust(&mut layout);
        let buffers = Buffers::new(gpu, &layout, segment.model.kinds.len(), None).await?;
        let scale = scale_of(segment);
        for (first, atoms) in (0..).step_by(CHUNK).zip(segment.atoms.chunks(CHUNK)) {
            let pack = |(id, atom)| scale.pack_atom(id, atom, segment.trails.binary_search(&id).is_ok());
            let packed: Vec<_> = (first..).zip(atoms).map(pack).collect();
            let offset = u64::from(first) * size_of::<records::Atom>() as u64;
            gpu.queue.write_buffer(&buffers.atoms, offset, bytemuck::cast_slice(&packed));
            gpu.submit(None);
        }
        let engine = Self::assemble(gpu, segment, layout, buffers)?;
        engine.set_inner(segment.inner).map(|()| engine)
    }

    /// Goes on from the present moment into another segment with the same atoms, which never leave the device.
    /// The totals begin again from 0, and each trail gets a corner.
    pub async fn carry_on(&mut self, segment: &Segment<'_>, scaling: Scaling) -> Result<()> {
        let (gpu, scale, old) = (&self.gpu().clone(), scale_of(segment), &self.passes.buffers);
        let layout = Self::checked_layout(gpu, segment.model, &segment.frame, segment.crowding)?;
        let buffers = Buffers::new(gpu, &layout, segment.model.kinds.len(), Some(old)).await?;
        let is_reframed = (scale.origin, scale.step) != (self.scale.origin, self.scale.step);
        let tracks = if is_reframed { self.tracks().await? } else { Vec::new() };

        let mut inner = self.inner().await?;
        scaling.apply(segment.model, &mut [], &mut inner.spins);

        let order = Order { carry: self.scale.carry_to(&scale, scaling), ..self.look_order() };
        let mut commands = self.passes.commands(&self.passes.over_atoms(&shaders::CARRY, None));
        let mut encoder = gpu.encoder();
        encoder.copy_buffer_to_buffer(&old.lists, 0, &buffers.atoms, 0, layout.bytes.atoms);
        [&buffers.marks, &buffers.blocks].iter().for_each(|counts| encoder.clear_buffer(counts, 0, None));
        commands.push(encoder.finish());
        let corners = self.passes.control(self.passes.submit(&order, commands)).await?.corners;

        *self = Self {
            corners: self.corners.take(),
            tracks: self.tracks.take(),
            submit_time: self.submit_time,
            rounds: self.rounds,
            mean_rounds: self.mean_rounds,
            most_batches: self.most_batches,
            time_per_batch: self.time_per_batch,
            ..Self::assemble(gpu, segment, layout, buffers)?
        };
        self.set_inner(&inner)?;
        if !tracks.is_empty() {
            self.hold_tracks(&tracks);
        }
        self.fetch_corners(corners, self.time).await
    }

    /// The buffers must hold the atoms already.
    fn assemble(gpu: &Gpu, segment: &Segment, mut layout: Layout, buffers: Buffers) -> Result<Self> {
        let (model, scale, top_speed) = (segment.model, scale_of(segment), top_speed(segment));
        layout.setup.wells = scale.pack_wells(model);
        let (layout, kinds) = (&layout, scale.pack_kinds(model));
        let parts = scale.pack_parts(model, segment.seed);
        let control = buffers.initialise(gpu, layout, &kinds, parts, (top_speed / scale.speed) as f32);
        let passes = Passes::new(gpu, buffers, layout);
        let look = passes.over_atoms(&shaders::LOOK, None);
        gpu.check()?;
        Ok(Self {
            passes,
            look,
            scale,
            atoms: model.atoms(),
            began: segment.time,
            seed: segment.seed,
            gravity: model.parts.gravity,
            mass: model.total(|kind| kind.mass),
            speed_limit: segment.speed_limit,
            at_rest: top_speed == 0.0 || model.atoms() == 0,
            species: model.species(),
            bytes: layout.bytes.total(),
            control,
            time: segment.time,
            seen: 0,
            corners: None,
            tracks: None,
            submit_time: SUBMIT_TIME,
            rounds: 8,
            mean_rounds: 6.0,
            most_batches: 1,
            time_per_batch: 0.0,
            prepared: None,
        })
    }

    /// Compiles now what a moving wall, a hot one or gravity would need, so that the first of them does not wait.
    #[cfg(feature = "viewer")]
    pub fn prepare_for_changes(&self) {
        use shaders::{CARRY, COMMIT, LOOK, POSE, SCATTER, SLABS, SURVEY, Variant};
        for variant in [self.passes.variant, Variant { parts: true, ..self.passes.variant }] {
            for stage in [&COMMIT, &SCATTER, &SURVEY, self.passes.relax(), &CARRY, &LOOK, &POSE, &SLABS] {
                self.gpu().pipeline(stage, variant);
            }
        }
    }
}
