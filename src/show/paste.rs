//! Puts a texture into egui's picture. egui's own shader can do that too, but takes a software adapter twice as long.

use egui_wgpu::{Callback, CallbackResources, CallbackTrait};

use crate::Gpu;

pub struct Paster {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
}

struct Paste(wgpu::RenderPipeline, wgpu::BindGroup);

impl CallbackTrait for Paste {
    fn paint(&self, _: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, _: &CallbackResources) {
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &self.1, &[]);
        pass.draw(0..3, 0..1);
    }
}

impl Paster {
    /// `format` is that of egui's target.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = &gpu.shader("paste", &crate::render::paste_source(format.is_srgb()));
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("paste"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        Self { gpu: gpu.clone(), pipeline }
    }

    pub fn shape(&self, rect: egui::Rect, view: &wgpu::TextureView) -> egui::PaintCallback {
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(view) }];
        let layout = &self.pipeline.get_bind_group_layout(0);
        let bindings = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        Callback::new_paint_callback(rect, Paste(self.pipeline.clone(), bindings))
    }
}
