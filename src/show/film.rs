//! Draws what the window shows, with no display.

use glam::UVec2;

use super::{
    Look, chart, color32, dress,
    live::Live,
    paste::Paster,
    results,
    run::{Run, check_drawable},
    stage::{self, Stage},
};
use crate::{
    Error, Gpu, Result, Scene, Simulation,
    render::{self, Camera},
};

/// Text and lines have their usual size in a picture this high, and grow and shrink with it.
const HEIGHT: f32 = 640.0;
const SMALLEST: u32 = 64;
const LARGEST: u32 = 8192;

/// The size of a picture, and whether the look's plots are beside the gas.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// The width and the height of a frame.
    pub pixels: UVec2,
    /// Whether the plots stand beside the picture.
    pub with_plots: bool,
}

impl Framing {
    /// Refuses a size that cannot be drawn.
    pub fn check(&self) -> Result<()> {
        match self.pixels.min_element() >= SMALLEST && self.pixels.max_element() <= LARGEST {
            true => Ok(()),
            false => Err(Error::input(format!("each side of a picture must be from {SMALLEST} to {LARGEST} pixels"))),
        }
    }
}

/// Follows a simulation, and draws it when asked.
pub struct Film {
    /// What is shown, and in which colours.
    pub look: Look,
    /// Where it is seen from.
    pub camera: Camera,
    run: Run,
    live: Live,
    stage: Stage,
    paster: Paster,
    context: egui::Context,
    painter: egui_wgpu::Renderer,
}

impl Film {
    /// If the simulation runs on a GPU, it must be this one.
    pub async fn new(gpu: &Gpu, scene: &Scene, simulation: &mut Simulation, look: Look) -> Result<Self> {
        check_drawable(gpu, simulation.model().atoms())?;
        let mut run = Run::new(gpu, scene.clone(), simulation).await?;
        run.wants = look.wants();
        Ok(Self {
            look,
            camera: stage::camera(scene),
            live: Live::new(run.info.clone(), run.frame(simulation).await?),
            run,
            stage: Stage::new(gpu),
            paster: Paster::new(gpu, render::COLOR),
            context: egui::Context::default(),
            painter: egui_wgpu::Renderer::new(
                &gpu.device,
                render::COLOR,
                egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
            ),
        })
    }

    /// Runs the simulation up to a time, and stops it on the way wherever the scene's laws must look.
    pub async fn advance(&mut self, simulation: &mut Simulation, to: f64) -> Result<()> {
        self.run.advance(simulation, to).await
    }

    /// Takes in the simulation as it is now, `seconds` of film after the last time.
    pub async fn watch(&mut self, simulation: &mut Simulation, seconds: f64) -> Result<()> {
        self.live.fade(seconds);
        (self.run.wants, self.run.rests_until) = (self.look.wants(), None);
        self.live.update(self.run.frame(simulation).await?);
        Ok(())
    }

    fn lay_out(&mut self, ui: &mut egui::Ui, with_plots: bool) {
        stage::follow(&mut self.camera, &self.live);
        let Self { look, live, .. } = self;
        if with_plots && !look.plots.is_empty() {
            let frame = egui::Frame::NONE.fill(color32(look.theme.panel)).inner_margin(12.0);
            let panel =
                egui::Panel::right("plots").frame(frame).resizable(false).exact_size(0.37 * ui.available_width());
            panel.show(ui, |ui| {
                ui.label(egui::RichText::new(&live.info.scene.title).strong().size(20.0));
                results::show(ui, live, 3);
                let height = (ui.available_height() / look.plots.len() as f32 - 8.0).min(1.15 * ui.available_width());
                look.plots.iter().for_each(|&plot| _ = chart::show(ui, plot, &[live], look, height, |_| {}));
            });
        }
        self.stage.show(ui, &self.paster, (ui.available_rect_before_wrap(), self.camera), live, look, None);
    }

    /// The picture as RGBA, row by row from the top.
    pub async fn draw(&mut self, framing: Framing) -> Result<Vec<[u8; 4]>> {
        framing.check()?;
        let (gpu, context, pixels) = (self.run.gpu.clone(), self.context.clone(), framing.pixels);
        let pixels_per_point = (pixels.y as f32 / HEIGHT).min(pixels.x as f32 / HEIGHT).max(0.75);
        dress(&context, self.look.theme);
        let size = pixels.as_vec2() / pixels_per_point;
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size.to_array().into())),
            ..Default::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(pixels_per_point);
        let mut shapes = Vec::new();
        // A plot learns how wide its axes are from the pass before.
        for _ in 0..if context.cumulative_pass_nr() == 0 { 3 } else { 1 } {
            let mut output = context.run_ui(input.clone(), |ui| self.lay_out(ui, framing.with_plots));
            for (id, images) in output.textures_delta.set.drain() {
                images.iter().for_each(|image| self.painter.update_texture(&gpu.device, &gpu.queue, id, image));
            }
            output.textures_delta.free.drain().for_each(|id| self.painter.free_texture(&id));
            shapes = output.shapes;
        }
        let (meshes, screen) = (
            context.tessellate(shapes, pixels_per_point),
            egui_wgpu::ScreenDescriptor { size_in_pixels: pixels.into(), pixels_per_point },
        );
        let (target, mut encoder) = (render::target(&gpu, pixels, render::COLOR), gpu.encoder());
        self.painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &meshes, &screen);
        let mut pass = render::pass(&mut encoder, &target, Some(self.look.theme.background), None).forget_lifetime();
        self.painter.render(&mut pass, &meshes, &screen);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        render::read_pixels(&gpu, &target).await
    }
}
