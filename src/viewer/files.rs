//! Files in the window: choosing one, saving one, and watching the scene's for changes.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use egui::Ui;
use web_time::{Duration, Instant};

use super::{Overlay, Viewer, modal::modal};
use crate::{Error, Overrides, Scene, formats};

/// How often the scene's file is looked at.
pub const WATCH: Duration = Duration::from_millis(300);
/// A folder's list is cut off after so many entries.
const MOST_ENTRIES: usize = 2000;

pub enum Purpose {
    Open,
    Save { name: String, bytes: Vec<u8> },
}

pub struct Dialog {
    purpose: Purpose,
    folder: PathBuf,
    /// The folders and then the files that could be meant, and whether each is a folder.
    entries: Vec<(bool, String)>,
    typed: String,
    /// A file that exists, and that is to be replaced if it is chosen again.
    in_the_way: Option<PathBuf>,
    is_new: bool,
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

impl Dialog {
    fn enter(&mut self, folder: PathBuf) {
        let endings: &[&str] = match &self.purpose {
            Purpose::Open => &["toml", "xyz", "extxyz"],
            Purpose::Save { name, .. } => &[name.rsplit('.').next().unwrap_or_default()],
        };
        let entry = |entry: std::fs::DirEntry| {
            let (path, name) = (entry.path(), entry.file_name().into_string().ok()?);
            let is_meant =
                path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)));
            (!name.starts_with('.') && (is_meant || path.is_dir())).then(|| (path.is_dir(), name))
        };
        self.entries =
            std::fs::read_dir(&folder).into_iter().flatten().flatten().filter_map(entry).take(MOST_ENTRIES).collect();
        self.entries.sort_by_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
        self.folder = folder;
    }

    /// Returns the file that has been chosen, if one has.
    fn show(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let (is_saving, mut clicked) = (matches!(self.purpose, Purpose::Save { .. }), None);
        ui.weak(self.folder.display().to_string());
        egui::ScrollArea::vertical().max_height(260.0).auto_shrink(false).show(ui, |ui| {
            for (is_folder, name) in [(true, "..".to_string())].iter().chain(&self.entries) {
                if ui.selectable_label(false, format!("{name}{}", if *is_folder { "/" } else { "" })).clicked() {
                    clicked = Some((*is_folder, name.clone()));
                }
            }
        });
        let row = ui.horizontal(|ui| {
            let label = ui.label("File");
            let field = ui.add(egui::TextEdit::singleline(&mut self.typed).desired_width(380.0)).labelled_by(label.id);
            if std::mem::take(&mut self.is_new) {
                field.request_focus();
            }
            self.in_the_way.take_if(|_| field.changed());
            let verb = if self.in_the_way.is_some() {
                "Replace"
            } else if is_saving {
                "Save"
            } else {
                "Open"
            };
            ui.button(verb).clicked() || (field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)))
        });
        if let Some(path) = &self.in_the_way {
            ui.colored_label(ui.visuals().warn_fg_color, format!("{} exists already.", path.display()));
        }
        match clicked {
            Some((true, name)) => self.enter(self.folder.join(name).canonicalize().unwrap_or(self.folder.clone())),
            Some((false, name)) if is_saving => (self.typed, self.in_the_way) = (name, None),
            Some((false, name)) => return Some(self.folder.join(name)),
            None => {}
        }
        let mut path = self.folder.join(self.typed.trim());
        if !row.inner || path.is_dir() {
            return row.inner.then(|| self.enter(path)).and(None);
        }
        if let (Purpose::Save { name, .. }, None) = (&self.purpose, path.extension()) {
            path.set_extension(Path::new(name).extension().unwrap_or_default());
        }
        let is_sure = !is_saving || !path.exists() || self.in_the_way.replace(path.clone()).as_ref() == Some(&path);
        is_sure.then_some(path)
    }
}

impl Viewer {
    pub(super) fn choose_file(&mut self, purpose: Purpose) {
        if let Some(host) = &self.host {
            return match purpose {
                Purpose::Open => host.choose_scene(),
                Purpose::Save { name, bytes } => host.save(&name, &bytes),
            };
        }
        let typed = if let Purpose::Save { name, .. } = &purpose { name.clone() } else { String::new() };
        let beside = Path::new(&self.origin.name).canonicalize().ok().filter(|_| self.watch.has_file());
        let folder =
            beside.and_then(|path| Some(path.parent()?.into())).or(std::env::current_dir().ok()).unwrap_or_default();
        let mut dialog =
            Dialog { purpose, folder: PathBuf::new(), entries: Vec::new(), typed, in_the_way: None, is_new: true };
        dialog.enter(folder);
        self.overlay = Overlay::Files(Box::new(dialog));
    }

    /// Returns whether it is done with.
    pub(super) fn file_dialog(&mut self, context: &egui::Context) -> bool {
        let Overlay::Files(dialog) = &mut self.overlay else { return true };
        let (title, mut chosen) =
            (if matches!(dialog.purpose, Purpose::Open) { "Open a scene" } else { "Save a file" }, None);
        let is_dismissed = modal(context, title, 520.0, |ui| chosen = dialog.show(ui));
        let Some(path) = chosen else { return is_dismissed };
        match &dialog.purpose {
            Purpose::Open => self.open(path.to_string_lossy().into(), Overrides::default()),
            Purpose::Save { bytes, .. } => match formats::write_whole(&path, bytes) {
                Ok(()) => self.problem = Some((format!("Saved {}", path.display()), false)),
                Err(error) => self.complain(&error),
            },
        }
        true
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
        self.choose_file(Purpose::Save { name: format!("my-{stem}.toml"), bytes: scene.to_toml(None).into_bytes() });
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
        if let (Some(path), None) = (dropped, &self.host) {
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
