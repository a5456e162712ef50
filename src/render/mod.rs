//! Draws a gas into a texture. It knows nothing of windows.

mod apparatus;
mod camera;
mod list;
mod picture;
mod scenery;
mod trails;

use glam::UVec2;
use wgpu::{BindingResource, BufferUsages, TextureUsages, util::DeviceExt};

pub(crate) use apparatus::{room_for, thickness};
pub use camera::Camera;
use list::List;
pub(crate) use list::most_entries as most_atoms;
pub use picture::{Picture, Shading, slab_ends};
#[cfg(feature = "film")]
pub(crate) use picture::{least_radius, most_neighbours};
pub use scenery::{Face, Layer, Line, Scenery};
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
pub(crate) const SHADE: &str = source!("frame", "shade");

/// A buffer for [`Simulation::pose`](crate::Simulation::pose) to fill, and for the renderer to draw from.
pub fn sprite_buffer(gpu: &Gpu, atoms: usize) -> wgpu::Buffer {
    let usage = if gpu.can_compute() { BufferUsages::STORAGE } else { BufferUsages::empty() };
    gpu.buffer("sprites", list::padded(gpu, (atoms * size_of::<Sprite>()) as u64), usage | BufferUsages::COPY_SRC)
}

/// A texture to draw into.
pub fn target(gpu: &Gpu, pixels: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let readable = if format == COLOR { TextureUsages::COPY_SRC } else { TextureUsages::empty() };
    let size = wgpu::Extent3d { width: pixels.x, height: pixels.y, depth_or_array_layers: 1 };
    list::texture(gpu, size, format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | readable)
}

/// Starts a pass that first fills a target with one colour, or with none draws over what it holds.
pub fn pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    color: Option<palette::Color>,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    fn ops<T>(clear: Option<T>) -> wgpu::Operations<T> {
        wgpu::Operations { load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store: wgpu::StoreOp::Store }
    }
    let color =
        color.map(|own| palette::unit(own).as_dvec3()).map(|own| wgpu::Color { r: own.x, g: own.y, b: own.z, a: 1.0 });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: ops(color),
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(ops(color.map(|_| 0.0))),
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

/// Each item is two triangles, whose corners the vertex shader makes from a list.
/// With no word on whether it `is_solid`, it is drawn over all else.
fn pipeline(gpu: &Gpu, module: &wgpu::ShaderModule, fragment: &str, is_solid: Option<bool>) -> wgpu::RenderPipeline {
    let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..COLOR.into() };
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: is_solid.map(|is_solid| wgpu::DepthStencilState {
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

fn bindings(gpu: &Gpu, layout: &wgpu::BindGroupLayout, resources: &[(u32, BindingResource)]) -> wgpu::BindGroup {
    let entries =
        Vec::from_iter(resources.iter().cloned().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }));
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// For atoms smaller than a pixel. One pipeline adds them into the cells, and the other lays those over the picture.
struct Mist {
    settle: wgpu::ComputePipeline,
    veil: wgpu::RenderPipeline,
    cells: wgpu::Buffer,
}

/// Draws pictures on one GPU.
pub struct Renderer {
    gpu: Gpu,
    spheres: wgpu::RenderPipeline,
    crowd: wgpu::RenderPipeline,
    lines: wgpu::RenderPipeline,
    faces: wgpu::RenderPipeline,
    solids: wgpu::RenderPipeline,
    shade: wgpu::RenderPipeline,
    /// There is none without compute shaders.
    mist: Option<Mist>,
    lists: [List; 8],
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Renderer {
    /// Compiles its shaders.
    pub fn new(gpu: &Gpu) -> Self {
        let [spheres, lines, faces, shade] = [SPHERES, LINES, FACES, SHADE].map(|source| gpu.shader("draw", source));
        let mist = gpu.can_compute().then(|| gpu.shader("mist", MIST)).map(|mist| Mist {
            settle: gpu.compute_pipeline(&mist, "settle"),
            veil: pipeline(gpu, &mist, "veil", Some(false)),
            cells: gpu.buffer("mist", 16, BufferUsages::STORAGE),
        });
        Self {
            gpu: gpu.clone(),
            spheres: pipeline(gpu, &spheres, "sphere", Some(true)),
            crowd: pipeline(gpu, &spheres, "crowd", Some(true)),
            lines: pipeline(gpu, &lines, "fragment", Some(false)),
            faces: pipeline(gpu, &faces, "fragment", Some(false)),
            solids: pipeline(gpu, &faces, "fragment", Some(true)),
            shade: pipeline(gpu, &shade, "shade", None),
            mist,
            lists: Default::default(),
            color: target(gpu, UVec2::ONE, COLOR),
            depth: target(gpu, UVec2::ONE, DEPTH),
        }
    }

    /// Draws a picture, at most as large as the adapter allows, and returns the texture that holds it.
    pub fn draw(&mut self, picture: &Picture) -> &wgpu::TextureView {
        let gpu = &self.gpu;
        let pixels = picture.pixels.clamp(UVec2::ONE, UVec2::splat(gpu.device.limits().max_texture_dimension_2d));
        if pixels != UVec2::new(self.color.texture().width(), self.color.texture().height()) {
            (self.color, self.depth) = (target(gpu, pixels, COLOR), target(gpu, pixels, DEPTH));
        }
        let record = picture.frame(pixels.as_vec2(), self.mist.is_some());
        let (spheres, in_mist) = (record.first_mist as usize, record.atoms - record.first_mist);
        let (contents, usage) = (bytemuck::bytes_of(&record), BufferUsages::UNIFORM);
        let frame = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let (mut encoder, view) = (gpu.encoder(), BindingResource::TextureView);
        let [sprites, looks, levels, pegs, lines, sheets @ ..] = &mut self.lists;
        let (frame, looks, levels) = (
            (0, frame.as_entire_binding()),
            (2, view(looks.of(gpu, &picture.looks()))),
            (4, view(levels.of(gpu, picture.levels))),
        );
        let atoms = |list| vec![frame.clone(), (1, view(list)), looks.clone(), levels.clone()];
        let (sprites, obstacles, ribbons) =
            (atoms(sprites.of_buffer(gpu, &mut encoder, picture.sprites)), picture.obstacles(), picture.ribbons());
        let mut layers = [Layer::Behind, Layer::Solid, Layer::Before].into_iter();
        let [behind, solid, before] = sheets.each_mut().map(|list| {
            let own = layers.next().map_or(Vec::new(), |layer| picture.sheets(layer));
            ([frame.clone(), (1, view(list.of(gpu, &own)))], own.len())
        });
        let mist = self.mist.as_mut().filter(|_| in_mist > 0).map(|mist| {
            let bytes = 16 * u64::from(record.mist_cells[0] * record.mist_cells[1]);
            if mist.cells.size() != bytes {
                mist.cells = gpu.buffer("mist", bytes, BufferUsages::STORAGE);
            }
            encoder.clear_buffer(&mist.cells, 0, None);
            let (mut pass, groups) = (encoder.begin_compute_pass(&Default::default()), in_mist.div_ceil(MIST_GROUP));
            let resources = [&sprites[..], &[(3, mist.cells.as_entire_binding())]].concat();
            pass.set_pipeline(&mist.settle);
            pass.set_bind_group(0, &bindings(gpu, &mist.settle.get_bind_group_layout(0), &resources), &[]);
            pass.dispatch_workgroups(groups.min(MIST_ROW), groups.div_ceil(MIST_ROW), 1);
            &*mist
        });

        let draw = |pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, resources: &[_], items: usize| {
            if items > 0 {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &bindings(gpu, &pipeline.get_bind_group_layout(0), resources), &[]);
                pass.draw(0..6 * items as u32, 0..1);
            }
        };
        let mut own = pass(&mut encoder, &self.color, Some(picture.theme.background), Some(&self.depth));
        draw(&mut own, &self.solids, &solid.0, solid.1);
        draw(&mut own, &self.faces, &behind.0, behind.1);
        if let Some(mist) = mist {
            draw(&mut own, &mist.veil, &[frame.clone(), (3, mist.cells.as_entire_binding())], 1);
        }
        draw(&mut own, &self.spheres, &atoms(pegs.of(gpu, &obstacles)), obstacles.len());
        draw(&mut own, if spheres < CROWD { &self.spheres } else { &self.crowd }, &sprites, spheres);
        if record.shade_taps > 0 {
            drop(own);
            draw(
                &mut pass(&mut encoder, &self.color, None, None),
                &self.shade,
                &[frame.clone(), (1, view(&self.depth))],
                1,
            );
            own = pass(&mut encoder, &self.color, None, Some(&self.depth));
        }
        draw(&mut own, &self.faces, &before.0, before.1);
        draw(&mut own, &self.lines, &[frame.clone(), (1, view(lines.of(gpu, &ribbons)))], ribbons.len());
        drop(own);
        gpu.queue.submit([encoder.finish()]);
        &self.color
    }

    /// Gives the last picture away, so that the next is not drawn over it.
    #[cfg(feature = "viewer")]
    pub(crate) fn take(&mut self) -> wgpu::TextureView {
        std::mem::replace(&mut self.color, target(&self.gpu, UVec2::ONE, COLOR))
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
