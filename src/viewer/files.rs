//! Files in the window: choosing one, saving one, and watching the scene's for changes.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use web_time::{Duration, Instant};

use super::Viewer;
use crate::{Error, Overrides, Result, Scene};

/// How often the scene's file is looked at.
pub const WATCH: Duration = Duration::from_millis(300);

/// What lets the user choose files: the desktop, or a page.
pub trait Host {
    /// Asks for a scene file. A page has no path to give, and passes the text to [`Viewer::show_scene`] later.
    fn choose_scene(&self, folder: &Path) -> Option<PathBuf>;
    /// Asks where to save these bytes, and does so. Returns what to tell the user, if anything.
    fn save(&self, suggested: &Path, bytes: &[u8]) -> Result<Option<String>>;
}

/// What the scene on show was loaded from.
#[derive(Clone)]
pub struct Origin {
    /// A built-in name or a path.
    pub name: String,
    /// What was changed in it when it was opened.
    pub overrides: Overrides,
}

/// The state of the origin's file when it was last read, and when it was last looked at.
pub struct Watch {
    stamp: Option<(SystemTime, u64)>,
    looked: Instant,
}

fn stamp(name: &str) -> Option<(SystemTime, u64)> {
    let facts =
        std::fs::metadata(name).ok().filter(|facts| facts.is_file() && crate::scene::built_in(name).is_err())?;
    Some((facts.modified().ok()?, facts.len()))
}

impl Watch {
    pub fn new(name: &str) -> Self {
        Self { stamp: stamp(name), looked: Instant::now() }
    }

    pub fn has_file(&self) -> bool {
        self.stamp.is_some()
    }
}

impl Viewer {
    /// That of the scene's file, or else the present one.
    fn folder(&self) -> PathBuf {
        let beside = Path::new(&self.origin.name).canonicalize().ok().filter(|_| self.watch.has_file());
        beside.and_then(|path| Some(path.parent()?.into())).or(std::env::current_dir().ok()).unwrap_or_default()
    }

    pub(super) fn choose_scene(&mut self) {
        if let Some(path) = self.host.as_ref().and_then(|host| host.choose_scene(&self.folder())) {
            self.open(path.to_string_lossy().into(), Overrides::default());
        }
    }

    pub(super) fn save(&mut self, name: &str, bytes: &[u8]) {
        match self.host.as_ref().map_or(Ok(None), |host| host.save(&self.folder().join(name), bytes)) {
            Ok(told) => self.problem = told.map(|text| (text, false)),
            Err(error) => self.complain(&error),
        }
    }

    pub(super) fn save_scene(&mut self, mut scene: Scene) {
        let (view, look) = (&mut scene.view, &self.look);
        (view.plots, view.color, view.arrows, view.labels) =
            (Some(look.plots.clone()), look.coloring, look.arrows, look.labels);
        if scene.has_given_atoms() {
            return self.complain(&Error::input(
                "a scene whose atoms come from a file can be saved once it has run, with them placed anew",
            ));
        }
        let stem = Path::new(&self.origin.name).file_stem().unwrap_or_default().to_string_lossy();
        self.save(&format!("my-{stem}.toml"), scene.to_toml(None).as_bytes());
    }

    /// Loads a built-in scene or a file. If that fails, the present run carries on.
    pub fn open(&mut self, name: String, overrides: Overrides) {
        let scene = Scene::load(&name, &overrides);
        // A file with a fault is watched too, so that it opens as soon as it is mended.
        if scene.is_ok() || stamp(&name).is_some() {
            (self.watch, self.origin) = (Watch::new(&name), Origin { name, overrides });
        }
        self.show_scene(scene);
    }

    /// Opens a file that is dropped on the window, and the scene's own again when it has changed.
    pub(super) fn watch_files(&mut self, context: &egui::Context) {
        let dropped = context
            .input(|input| input.raw.dropped_files.first().map(|file| file.path().to_string_lossy().into_owned()));
        if let Some(path) = dropped.filter(|_| !cfg!(target_family = "wasm")) {
            self.open(path, Overrides::default());
        }
        if self.watch.has_file() && self.watch.looked.elapsed() >= WATCH {
            self.watch.looked = Instant::now();
            // An editor may take the file away, or empty it, for a moment while it saves.
            if stamp(&self.origin.name).is_some_and(|now| now.1 > 0 && Some(now) != self.watch.stamp) {
                self.open(self.origin.name.clone(), self.origin.overrides.clone());
            }
        }
    }
}
