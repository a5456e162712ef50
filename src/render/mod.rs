//! Draws a gas into a texture. It knows nothing of windows.

mod camera;
mod lines;
pub mod palette;

use glam::{UVec2, Vec2};
use wgpu::{BufferUsages, TextureUsages, util::DeviceExt};

pub use camera::Camera;
pub use lines::{Line, Trails, edges};

use crate::{
    Gpu, Result,
    gpu::records::{Frame, Look},
    model::{MAX_KINDS, Model, Obstacle, Sprite},
    scene::Coloring,
};

/// Colours are stored as sRGB and mixed as they are, which is what egui expects of a texture.
const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(crate) const SPHERES: &str =
    concat!(include_str!("../../shaders/draw/frame.wgsl"), include_str!("../../shaders/draw/spheres.wgsl"));
pub(crate) const LINES: &str =
    concat!(include_str!("../../shaders/draw/frame.wgsl"), include_str!("../../shaders/draw/lines.wgsl"));

/// A buffer for [`Simulation::pose`](crate::Simulation::pose) to fill, and for the renderer to draw from.
pub fn sprite_buffer(gpu: &Gpu, atoms: usize) -> wgpu::Buffer {
    gpu.buffer("sprites", (atoms.max(1) * size_of::<Sprite>()) as u64, BufferUsages::STORAGE | BufferUsages::VERTEX)
}

/// Everything that a picture shows.
pub struct Picture<'a> {
    pub model: &'a Model,
    pub sprites: &'a wgpu::Buffer,
    pub lines: &'a [Line],
    pub camera: &'a Camera,
    pub coloring: Coloring,
    pub pixels: UVec2,
    /// Scales the width of lines.
    pub pixels_per_point: f32,
}

/// A [`Line`] as `lines.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Ribbon {
    ends: [[f32; 3]; 2],
    colors: [[u8; 4]; 2],
    width: f32,
}

impl Picture<'_> {
    fn scaled(&self, position: glam::DVec3) -> [f32; 3] {
        (position / self.camera.unit).as_vec3().into()
    }

    fn ribbons(&self) -> Vec<Ribbon> {
        let ribbon = |&Line { ends, color: [r, g, b], opacity, width }: &Line| Ribbon {
            ends: ends.map(|end| self.scaled(end)),
            colors: opacity.map(|opacity| [r, g, b, (255.0 * opacity) as u8]),
            width: width * self.pixels_per_point,
        };
        self.lines.iter().map(ribbon).collect()
    }

    fn obstacles(&self) -> Vec<Sprite> {
        let pegs = (self.model.kinds.len()..MAX_KINDS).zip(&self.model.parts.obstacles).filter(|(_, peg)| peg.present);
        pegs.map(|(look, peg)| Sprite { position: self.scaled(peg.position), style: (look as u32) << 16 }).collect()
    }
}

pub struct Renderer {
    gpu: Gpu,
    spheres: wgpu::RenderPipeline,
    lines: wgpu::RenderPipeline,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

fn target(gpu: &Gpu, pixels: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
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

/// A pipeline that draws one quad for each `Instance`. Opaque ones write depth, and the others blend.
fn pipeline<Instance>(
    gpu: &Gpu,
    source: &str,
    attributes: &[wgpu::VertexAttribute],
    opaque: bool,
) -> wgpu::RenderPipeline {
    let module = &gpu.shader("draw", source);
    let instances = wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes,
    };
    let blend = (!opaque).then_some(wgpu::BlendState::ALPHA_BLENDING);
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(instances)],
        },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(opaque),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..COLOR.into() })],
        }),
        multiview_mask: None,
        cache: None,
    })
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let line = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Unorm8x4, 4 => Float32];
        Self {
            gpu: gpu.clone(),
            spheres: pipeline::<Sprite>(gpu, SPHERES, &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32], true),
            lines: pipeline::<Ribbon>(gpu, LINES, &line, false),
            color: target(gpu, UVec2::ONE, COLOR),
            depth: target(gpu, UVec2::ONE, DEPTH),
        }
    }

    fn pixels(&self) -> UVec2 {
        UVec2::new(self.color.texture().width(), self.color.texture().height())
    }

    /// Draws a picture, at most as large as the adapter allows, and returns the texture that holds it.
    pub fn draw(&mut self, picture: &Picture) -> &wgpu::TextureView {
        let pixels = picture.pixels.clamp(UVec2::ONE, UVec2::splat(self.gpu.device.limits().max_texture_dimension_2d));
        if pixels != self.pixels() {
            (self.color, self.depth) = (target(&self.gpu, pixels, COLOR), target(&self.gpu, pixels, DEPTH));
        }
        let device = &self.gpu.device;
        let upload = |contents, usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let (frame, looks) = (frame(picture, pixels.as_vec2()), looks(picture.model, picture.camera.unit));
        let (lines, obstacles) = (picture.ribbons(), picture.obstacles());
        let frame = upload(bytemuck::bytes_of(&frame), BufferUsages::UNIFORM);
        let looks = upload(bytemuck::cast_slice(&looks), BufferUsages::STORAGE);
        let obstacle_buffer = upload(bytemuck::cast_slice(&obstacles), BufferUsages::VERTEX);
        let line_buffer = upload(bytemuck::cast_slice(&lines), BufferUsages::VERTEX);

        let [r, g, b] = palette::unit(palette::BACKGROUND).as_dvec3().to_array();
        let mut encoder = self.gpu.encoder();
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let draws: [(_, &[_], _, _); 3] = [
            (&self.spheres, &[&frame, &looks], &obstacle_buffer, obstacles.len()),
            (&self.spheres, &[&frame, &looks], picture.sprites, picture.model.atoms()),
            (&self.lines, &[&frame], &line_buffer, lines.len()),
        ];
        for (pipeline, buffers, instances, count) in draws.into_iter().filter(|draw| draw.3 > 0) {
            let entries: Vec<_> = (0..)
                .zip(buffers)
                .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
                .collect();
            let layout = &pipeline.get_bind_group_layout(0);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }),
                &[],
            );
            pass.set_vertex_buffer(0, instances.slice(..));
            pass.draw(0..4, 0..count as u32);
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        &self.color
    }

    /// The last picture's pixels as RGBA, row by row from the top.
    pub async fn read(&self) -> Result<Vec<[u8; 4]>> {
        let (texture, pixels) = (self.color.texture(), self.pixels());
        let row = (4 * pixels.x).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = &self.gpu.buffer("pixels", u64::from(row) * u64::from(pixels.y), BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let mut encoder = self.gpu.encoder();
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
        let padded: Vec<[u8; 4]> = self.gpu.finish(encoder, buffer, (row / 4 * pixels.y) as usize).await?;
        Ok(padded.chunks(row as usize / 4).flat_map(|row| &row[..pixels.x as usize]).copied().collect())
    }
}

fn frame(picture: &Picture, pixels: Vec2) -> Frame {
    let (camera, aspect) = (picture.camera, pixels.x / pixels.y);
    let (fog_start, fog_depth) = camera.depth_range(aspect);
    Frame {
        view_from_world: camera.view_from_world(aspect).to_cols_array_2d(),
        focus: camera.focus(aspect).into(),
        pixels: pixels.into(),
        background: palette::unit(palette::BACKGROUND).into(),
        near: 0.1 * camera.distance(aspect),
        speed_colors: palette::SPEEDS.map(|color| palette::unit(color).extend(1.0).into()),
        by_species: (picture.coloring == Coloring::Species).into(),
        // Under a pixel, atoms would blink as they moved. A few can be drawn larger still without hiding each other.
        least_radius: (0.12 * pixels.y / (picture.model.atoms() as f32).sqrt())
            .clamp(0.8, 2.5 * picture.pixels_per_point.max(1.0)),
        fog_start,
        fog_depth,
    }
}

/// One for each kind, and then one for each obstacle.
fn looks(model: &Model, side: f64) -> Vec<Look> {
    // With no gas to tell them from, balls are told from each other.
    let color = |index: usize| palette::species(if model.species() == 1 { index } else { model.kinds[index].species });
    let look = |index: usize| Look {
        color: palette::unit(color(index)).into(),
        radius: (model.kinds[index].radius / side) as f32,
    };
    let obstacle = |peg: &Obstacle| Look {
        color: palette::unit(if peg.vanishes { palette::species(1) } else { palette::BOX }).into(),
        radius: -(peg.radius / side) as f32,
    };
    (0..model.kinds.len()).map(look).chain(model.parts.obstacles.iter().map(obstacle)).collect()
}
