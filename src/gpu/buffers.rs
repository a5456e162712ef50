//! The engine's buffers on the device.

use bytemuck::Zeroable;
use wgpu::BufferUsages as Usage;

use super::{
    Gpu,
    layout::Layout,
    records::{self, Control, HEAP, MAX_ROUNDS, Order, Part},
    shaders::Slot,
};
use crate::{Error, Result, units::grouped};

/// Each value of the `part` uniform has its own stretch of a buffer, and those must be this far apart.
const PART_STRIDE: usize = 256;
/// Places in the buffer of odd launches, which `judge.wgsl` fills.
pub const ATOM_LAUNCH: u32 = MAX_ROUNDS / 2;
pub const BLOCK_LAUNCH: u32 = ATOM_LAUNCH + 1;

pub struct Buffers {
    setup: wgpu::Buffer,
    pub order: wgpu::Buffer,
    parts: wgpu::Buffer,
    pub control: wgpu::Buffer,
    pub atoms: wgpu::Buffer,
    kinds: wgpu::Buffer,
    legs: wgpu::Buffer,
    pub lists: wgpu::Buffer,
    pub words: wgpu::Buffer,
    pub marks: wgpu::Buffer,
    pub corners: wgpu::Buffer,
    /// For the even and the odd steps.
    pub launches: [wgpu::Buffer; 2],
    pub blocks: wgpu::Buffer,
    /// Receives a copy of `control` at the end of each submit.
    pub staging: wgpu::Buffer,
}

impl Buffers {
    /// Those of `old` that are large enough are kept, with what they hold.
    pub async fn new(gpu: &Gpu, layout: &Layout, kinds: usize, old: Option<&Self>) -> Result<Self> {
        let buffer = |label, size, usage, own: fn(&Self) -> &wgpu::Buffer| {
            old.map(own).filter(|own| own.size() >= size).cloned().unwrap_or_else(|| gpu.buffer(label, size, usage))
        };
        let storage = |label, size, own| buffer(label, size, Usage::STORAGE | Usage::COPY_SRC, own);
        let launches =
            |own| buffer("launches", 16 * u64::from(BLOCK_LAUNCH + 1), Usage::STORAGE | Usage::INDIRECT, own);
        let (bytes, parts) = (&layout.bytes, PART_STRIDE as u64 * u64::from(MAX_ROUNDS * layout.slices));
        // A buffer that could not be made fails validation wherever it is used, so nothing touches one before this.
        let shortage = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffers = Self {
            setup: buffer("setup", size_of::<records::Setup>() as u64, Usage::UNIFORM, |old| &old.setup),
            order: buffer("order", size_of::<Order>() as u64, Usage::UNIFORM, |old| &old.order),
            parts: buffer("parts", parts, Usage::UNIFORM, |old| &old.parts),
            control: storage("control", size_of::<Control>() as u64, |old| &old.control),
            atoms: storage("atoms", bytes.atoms, |old| &old.atoms),
            kinds: storage("kinds", (kinds.max(1) * size_of::<records::Kind>()) as u64, |old| &old.kinds),
            legs: storage("legs", bytes.legs, |old| &old.legs),
            lists: storage("lists", bytes.lists, |old| &old.lists),
            words: storage("words", bytes.words, |old| &old.words),
            marks: storage("marks", bytes.marks, |old| &old.marks),
            corners: storage("corners", bytes.corners, |old| &old.corners),
            launches: [launches(|old| &old.launches[0]), launches(|old| &old.launches[1])],
            blocks: storage("blocks", 4 * u64::from(layout.setup.blocks + layout.setup.blocks / HEAP + 1), |old| {
                &old.blocks
            }),
            staging: buffer("staging", size_of::<Control>() as u64, Usage::MAP_READ, |old| &old.staging),
        };
        if shortage.pop().await.is_some() {
            let (atoms, megabytes) = (grouped(layout.setup.atoms.into()), grouped(bytes.total() / 1_000_000));
            return Err(Error::input(format!(
                "{atoms} atoms need {megabytes} MB, more memory than {} has free",
                gpu.name()
            )));
        }
        Ok(buffers)
    }

    /// Writes all but the atoms, and returns the control block: a solved window of no length.
    pub fn initialise(
        &self,
        gpu: &Gpu,
        layout: &Layout,
        kinds: &[records::Kind],
        parts: records::Parts,
        top_speed: f32,
    ) -> Control {
        let pace = top_speed.max(1e-9) * (layout.setup.leash / layout.setup.range).max(0.5);
        let control = Control { round: 1, solved: 1, two: 2, pace, share: 1.0, parts, ..Control::zeroed() };
        gpu.queue.write_buffer(&self.control, 0, bytemuck::bytes_of(&control));
        gpu.queue.write_buffer(&self.setup, 0, bytemuck::bytes_of(&layout.setup));
        gpu.queue.write_buffer(&self.kinds, 0, bytemuck::cast_slice(kinds));
        let mut parts = vec![0; PART_STRIDE * (MAX_ROUNDS * layout.slices) as usize];
        for (k, bytes) in (0..).zip(parts.chunks_mut(PART_STRIDE)) {
            let part = Part { step: k % MAX_ROUNDS, first: k / MAX_ROUNDS * layout.setup.slice };
            bytes[..size_of::<Part>()].copy_from_slice(bytemuck::bytes_of(&part));
        }
        gpu.queue.write_buffer(&self.parts, 0, &parts);
        // The shaders only ever write the first count of a launch.
        for launches in &self.launches {
            gpu.queue.write_buffer(launches, 0, bytemuck::cast_slice(&[[0, 1, 1, 0]; BLOCK_LAUNCH as usize + 1]));
        }
        control
    }

    /// What a dispatch binds in a slot. It is this step of its batch, and takes this slice of the atoms.
    pub fn binding(&self, slot: Slot, step: u32, slice: u32, launches: u32) -> Option<wgpu::BufferBinding<'_>> {
        let buffer = match slot {
            Slot::Setup => &self.setup,
            Slot::Order => &self.order,
            Slot::Part => {
                let offset = PART_STRIDE as u64 * u64::from(slice * MAX_ROUNDS + step);
                return Some(wgpu::BufferBinding { buffer: &self.parts, offset, size: wgpu::BufferSize::new(16) });
            }
            Slot::Control => &self.control,
            Slot::Atoms => &self.atoms,
            Slot::Kinds => &self.kinds,
            Slot::Legs => &self.legs,
            Slot::Lists => &self.lists,
            Slot::Words => &self.words,
            Slot::Marks => &self.marks,
            Slot::Corners => &self.corners,
            Slot::Launches => &self.launches[launches as usize],
            Slot::OddLaunches => &self.launches[1],
            Slot::Blocks => &self.blocks,
            Slot::Own => return None,
        };
        Some(buffer.as_entire_buffer_binding())
    }
}
