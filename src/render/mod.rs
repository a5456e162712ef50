//! Draws a gas into a texture. It knows nothing of windows.

mod camera;
mod picture;
mod scenery;
mod trails;

use glam::UVec2;
use wgpu::{BufferUsages, TextureUsages, util::DeviceExt};

pub use camera::Camera;
#[cfg(feature = "film")]
pub(crate) use picture::most_neighbours;
pub use picture::{Picture, slab_ends};
pub use scenery::{Face, Line, Scenery};
pub use trails::Trails;

use crate::{Gpu, Result, model::Sprite, palette};

/// Colours are stored as sRGB and mixed as they are, which is what egui expects of a texture.
pub const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// From this many spheres on, each has one depth, which lets a GPU skip the hidden ones before it shades them.
const CROWD: usize = 20_000;
/// Threads in a workgroup of `mist.wgsl`, and workgroups in one row of its dispatch.
const MIST_GROUP: u32 = 256;
const MIST_ROW: u32 = 1024;

macro_rules! source {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../../shaders/draw/", $file, ".wgsl"))),*) };
}

pub(crate) const SPHERES: &str = source!("frame", "atoms", "spheres");
pub(crate) const MIST: &str = source!("frame", "atoms", "mist");
pub(crate) const LINES: &str = source!("frame", "lines");
pub(crate) const FACES: &str = source!("frame", "faces");

/// A buffer for [`Simulation::pose`](crate::Simulation::pose) to fill, and for the renderer to draw from.
pub fn sprite_buffer(gpu: &Gpu, atoms: usize) -> wgpu::Buffer {
    gpu.buffer("sprites", (atoms.max(1) * size_of::<Sprite>()) as u64, BufferUsages::STORAGE)
}

/// A texture to draw into.
pub fn target(gpu: &Gpu, pixels: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let readable =
        if format == COLOR { TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC } else { TextureUsages::empty() };
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width: pixels.x, height: pixels.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | readable,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// Starts a pass that first fills a target with one colour.
pub fn clearing_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    color: palette::Color,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let [r, g, b] = palette::unit(color).as_dvec3().to_array();
    let ops =
        wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store: wgpu::StoreOp::Store };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// A target's pixels as RGBA, row by row from the top.
pub async fn read_pixels(gpu: &Gpu, view: &wgpu::TextureView) -> Result<Vec<[u8; 4]>> {
    let texture = view.texture();
    let row = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = &gpu.buffer("pixels", u64::from(row) * u64::from(texture.height()), BufferUsages::MAP_READ);
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
    let mut encoder = gpu.encoder();
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    let padded: Vec<[u8; 4]> = gpu.finish(encoder, buffer, (row / 4 * texture.height()) as usize).await?;
    Ok(padded.chunks(row as usize / 4).flat_map(|row| &row[..texture.width() as usize]).copied().collect())
}

/// Each item is two triangles, whose corners the vertex shader makes from a storage buffer.
fn pipeline(gpu: &Gpu, module: &wgpu::ShaderModule, fragment: &str, is_solid: bool) -> wgpu::RenderPipeline {
    let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..COLOR.into() };
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(is_solid),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Draws pictures on one GPU.
pub struct Renderer {
    gpu: Gpu,
    spheres: wgpu::RenderPipeline,
    crowd: wgpu::RenderPipeline,
    lines: wgpu::RenderPipeline,
    faces: wgpu::RenderPipeline,
    /// One adds atoms into the cells of `mist`, and the other lays that over the picture.
    settle: wgpu::ComputePipeline,
    veil: wgpu::RenderPipeline,
    mist: wgpu::Buffer,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Renderer {
    /// Compiles its shaders.
    pub fn new(gpu: &Gpu) -> Self {
        let [spheres, mist, lines, faces] = [SPHERES, MIST, LINES, FACES].map(|source| gpu.shader("draw", source));
        Self {
            gpu: gpu.clone(),
            spheres: pipeline(gpu, &spheres, "sphere", true),
            crowd: pipeline(gpu, &spheres, "crowd", true),
            lines: pipeline(gpu, &lines, "fragment", false),
            faces: pipeline(gpu, &faces, "fragment", false),
            settle: gpu.compute_pipeline(&mist, "settle"),
            veil: pipeline(gpu, &mist, "veil", false),
            mist: gpu.buffer("mist", 16, BufferUsages::STORAGE),
            color: target(gpu, UVec2::ONE, COLOR),
            depth: target(gpu, UVec2::ONE, DEPTH),
        }
    }

    fn upload<T: bytemuck::Pod>(&self, items: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(items);
        self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    fn bindings(&self, layout: &wgpu::BindGroupLayout, buffers: &[(u32, &wgpu::Buffer)]) -> wgpu::BindGroup {
        let entries = Vec::from_iter(
            buffers
                .iter()
                .map(|&(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }),
        );
        self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Draws a picture, at most as large as the adapter allows, and returns the texture that holds it.
    pub fn draw(&mut self, picture: &Picture) -> &wgpu::TextureView {
        let pixels = picture.pixels.clamp(UVec2::ONE, UVec2::splat(self.gpu.device.limits().max_texture_dimension_2d));
        if pixels != UVec2::new(self.color.texture().width(), self.color.texture().height()) {
            (self.color, self.depth) = (target(&self.gpu, pixels, COLOR), target(&self.gpu, pixels, DEPTH));
        }
        let record = picture.frame(pixels.as_vec2());
        let (spheres, in_mist) = (record.first_mist as usize, record.atoms - record.first_mist);
        let (frame, looks) =
            (self.upload(&[record], BufferUsages::UNIFORM), self.upload(&picture.looks(), BufferUsages::STORAGE));
        let (frame, looks) = ((0, &frame), (2, &looks));
        let mut encoder = self.gpu.encoder();
        if in_mist > 0 {
            let bytes = 16 * u64::from(record.mist_cells[0] * record.mist_cells[1]);
            if self.mist.size() != bytes {
                self.mist = self.gpu.buffer("mist", bytes, BufferUsages::STORAGE);
            }
            encoder.clear_buffer(&self.mist, 0, None);
            let (mut pass, groups) = (encoder.begin_compute_pass(&Default::default()), in_mist.div_ceil(MIST_GROUP));
            pass.set_pipeline(&self.settle);
            let buffers = [frame, (1, picture.sprites), looks, (3, &self.mist)];
            pass.set_bind_group(0, &self.bindings(&self.settle.get_bind_group_layout(0), &buffers), &[]);
            pass.dispatch_workgroups(groups.min(MIST_ROW), groups.div_ceil(MIST_ROW), 1);
        }

        let mut pass = clearing_pass(&mut encoder, &self.color, picture.theme.background, Some(&self.depth));
        let mut draw = |pipeline: &wgpu::RenderPipeline, buffers: &[(u32, &wgpu::Buffer)], items: usize| {
            if items > 0 {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &self.bindings(&pipeline.get_bind_group_layout(0), buffers), &[]);
                pass.draw(0..6 * items as u32, 0..1);
            }
        };
        let (behind, before, obstacles, ribbons) =
            (picture.sheets(true), picture.sheets(false), picture.obstacles(), picture.ribbons());
        draw(&self.faces, &[frame, (1, &self.upload(&behind, BufferUsages::STORAGE))], behind.len());
        draw(&self.veil, &[frame, (3, &self.mist)], usize::from(in_mist > 0));
        draw(&self.spheres, &[frame, (1, &self.upload(&obstacles, BufferUsages::STORAGE)), looks], obstacles.len());
        draw(if spheres < CROWD { &self.spheres } else { &self.crowd }, &[frame, (1, picture.sprites), looks], spheres);
        draw(&self.faces, &[frame, (1, &self.upload(&before, BufferUsages::STORAGE))], before.len());
        draw(&self.lines, &[frame, (1, &self.upload(&ribbons, BufferUsages::STORAGE))], ribbons.len());
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        &self.color
    }

    /// The last picture's pixels as RGBA, row by row from the top.
    pub async fn read(&self) -> Result<Vec<[u8; 4]>> {
        read_pixels(&self.gpu, &self.color).await
    }
}

/// The shader that copies a picture into a target that takes `linear` colours, or sRGB.
#[cfg(any(test, feature = "film"))]
pub(crate) fn paste_source(linear: bool) -> String {
    format!("const LINEAR = {linear};\n{}", include_str!("../../shaders/draw/paste.wgsl"))
}
