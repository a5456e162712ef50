//! gasbox's window in a web page. `page/main.js` is the other half.
#![cfg(target_family = "wasm")]

mod link;

use std::path::{Path, PathBuf};

use eframe::{WebRunner, egui};
use gasbox::{
    Gpu, Overrides, Scene,
    viewer::{self, Host, Viewer},
};
use link::Link;
use wasm_bindgen::prelude::*;

/// Seconds between two looks at whether the link has changed.
const LINK_SECONDS: f64 = 0.5;

#[wasm_bindgen]
extern "C" {
    /// What the page does for the window.
    #[derive(Clone)]
    pub type Page;
    #[wasm_bindgen(method, js_name = chooseScene)]
    fn choose(page: &Page);
    #[wasm_bindgen(method)]
    fn download(page: &Page, name: &str, bytes: &[u8]);
    #[wasm_bindgen(method, js_name = setLink)]
    fn set_link(page: &Page, fragment: &str, title: &str);
    #[wasm_bindgen(method)]
    fn fail(page: &Page, message: &str);
}

impl Host for Page {
    fn choose_scene(&self, _: &Path) -> Option<PathBuf> {
        self.choose();
        None
    }

    fn save(&self, suggested: &Path, bytes: &[u8]) -> gasbox::Result<Option<String>> {
        self.download(&suggested.file_name().unwrap_or_default().to_string_lossy(), bytes);
        Ok(None)
    }
}

struct App {
    viewer: Viewer,
    page: Page,
    gpu: Gpu,
    context: egui::Context,
    linked_at: f64,
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        if let Err(fault) = self.gpu.check() {
            return self.page.fail(&format!("{fault}. Load the page again."));
        }
        self.viewer.ui(ui, frame);
        let seconds = ui.input(|input| input.time);
        if seconds >= self.linked_at + LINK_SECONDS {
            self.linked_at = seconds;
            self.page.set_link(&Link::of(&self.viewer), &self.viewer.scene().title);
        } else {
            ui.ctx().request_repaint_after_secs(LINK_SECONDS as f32);
        }
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        self.viewer.clear_color(visuals)
    }

    fn as_any_mut(&mut self) -> Option<&mut dyn std::any::Any> {
        Some(self)
    }
}

#[wasm_bindgen]
pub struct Window(WebRunner);

#[wasm_bindgen]
impl Window {
    /// Shows what the fragment of a URL asks for.
    pub async fn open(
        canvas: web_sys::HtmlCanvasElement,
        fragment: String,
        has_webgpu: bool,
        page: Page,
    ) -> Result<Window, JsValue> {
        let link = Link::parse(&fragment);
        let start = async {
            let (source, origin, engine) = link.start(has_webgpu)?;
            let (instance, gpu) = match has_webgpu.then(Gpu::instance) {
                Some(instance) => Gpu::open_on(&instance, |offered| offered).await.map(|gpu| (instance, gpu))?,
                None => Gpu::open_webgl(canvas.clone()).await?,
            };
            let mut viewer = Viewer::start(&gpu, source, origin, engine).await?;
            link.dress(&mut viewer).map(|()| (viewer, instance, gpu))
        };
        let (mut viewer, instance, gpu) = start.await.map_err(|error| JsError::new(&error.in_one_line()))?;
        viewer.host = Some(Box::new(page.clone()));
        let options = eframe::WebOptions {
            wgpu_options: viewer::sharing(instance, &gpu),
            dithering: false,
            ..Default::default()
        };
        let create: eframe::AppCreator =
            Box::new(|made| Ok(Box::new(App { viewer, page, gpu, context: made.egui_ctx.clone(), linked_at: 0.0 })));
        let runner = WebRunner::new();
        runner.start(canvas, options, create).await.map(|()| Self(runner))
    }

    /// Goes over to the scene in a file that the user has chosen.
    pub fn show(&self, name: &str, bytes: &[u8]) {
        let Some(mut app) = self.0.app_mut::<App>() else { return };
        app.viewer.show_scene(
            gasbox::scene::text_from(bytes, name).and_then(|text| Scene::parse(&text, name, &Overrides::default())),
        );
        app.context.request_repaint();
    }

    /// What has been measured since the gas settled, as JSON, for a page that wants to quote it.
    pub fn read(&self) -> Option<String> {
        let app = self.0.app_mut::<App>()?;
        let (now, scene, settled) = (app.viewer.showing()[0].0, app.viewer.scene(), app.viewer.settled());
        let measured = serde_json::json!({
            "title": scene.title,
            "running_on": app.viewer.running_on(),
            "time": now.time,
            "atoms": now.atoms,
            "temperature": now.thermal_energy() / scene.units.boltzmann(),
            "pressure": settled.map(|own| own.0.pressure),
            "pair_collisions": settled.map_or(0, |own| own.1),
        });
        Some(measured.to_string())
    }
}
