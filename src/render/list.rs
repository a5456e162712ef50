//! Lists for the shaders that draw. They are textures of 16-byte entries, since WebGL has no storage buffers.

use wgpu::TextureUsages;

use crate::Gpu;

const ENTRY: u64 = 16;

/// The width and the height of a list that holds so many bytes.
fn shape(gpu: &Gpu, bytes: u64) -> wgpu::Extent3d {
    let (entries, widest) = (bytes.div_ceil(ENTRY).max(1), gpu.device.limits().max_texture_dimension_2d);
    let width = entries.next_power_of_two().clamp(16, 1 << widest.ilog2());
    wgpu::Extent3d { width: width as u32, height: entries.div_ceil(width) as u32, depth_or_array_layers: 1 }
}

/// So many bytes, and the rest of their last row.
pub fn padded(gpu: &Gpu, bytes: u64) -> u64 {
    let shape = shape(gpu, bytes);
    ENTRY * u64::from(shape.width) * u64::from(shape.height)
}

/// The most entries that a list, and a buffer that fills it, can have.
pub fn most_entries(gpu: &Gpu) -> u64 {
    let side = 1 << gpu.device.limits().max_texture_dimension_2d.ilog2();
    let bytes = if gpu.can_compute() { gpu.largest_buffer() } else { gpu.device.limits().max_buffer_size };
    (bytes / ENTRY / side).min(side) * side
}

#[derive(Default)]
pub struct List(Option<wgpu::TextureView>);

impl List {
    /// It is made anew only for another size.
    fn fitted(&mut self, gpu: &Gpu, bytes: u64) -> (&wgpu::TextureView, wgpu::TexelCopyBufferLayout) {
        let (size, usage) = (shape(gpu, bytes), TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        self.0.take_if(|view| view.texture().size() != size);
        let view = self.0.get_or_insert_with(|| texture(gpu, size, wgpu::TextureFormat::Rgba32Uint, usage));
        (view, wgpu::TexelCopyBufferLayout { bytes_per_row: Some(ENTRY as u32 * size.width), ..Default::default() })
    }

    pub fn of<T: bytemuck::Pod>(&mut self, gpu: &Gpu, items: &[T]) -> &wgpu::TextureView {
        let mut bytes = bytemuck::cast_slice::<T, u8>(items).to_vec();
        let (view, layout) = self.fitted(gpu, bytes.len() as u64);
        bytes.resize(padded(gpu, bytes.len() as u64) as usize, 0);
        gpu.queue.write_texture(view.texture().as_image_copy(), &bytes, layout, view.texture().size());
        view
    }

    /// The buffer's size must be [`padded`].
    pub fn of_buffer(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
    ) -> &wgpu::TextureView {
        let (view, layout) = self.fitted(gpu, buffer.size());
        let source = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_buffer_to_texture(source, view.texture().as_image_copy(), view.texture().size());
        view
    }
}

pub fn texture(
    gpu: &Gpu,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
