//! A window to test, and a user's ways of working it.

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
};

use eframe::egui::{self, Key, Pos2, accesskit::Role};
use egui_kittest::{Harness, kittest::Queryable};
use gasbox::{
    Engine, Overrides,
    model::{Model, Reading},
    run::Source,
    scene::Plot,
    viewer::{Host, Origin, Viewer},
};
use pollster::block_on;

use crate::rig::*;

pub type Window = Harness<'static, Viewer>;

thread_local! {
/// The file that the user would choose, and the text of the last one that was saved.
pub static CHOSEN: RefCell<PathBuf> = RefCell::default();
static SAVED: RefCell<String> = RefCell::default();
}

/// Stands in for the system's dialogs.
struct Files;

impl Host for Files {
    fn choose_scene(&self, _: &Path) -> Option<PathBuf> {
        Some(CHOSEN.take())
    }

    fn save(&self, _: &Path, bytes: &[u8]) -> gasbox::Result<Option<String>> {
        SAVED.set(String::from_utf8_lossy(bytes).into());
        Ok(None)
    }
}

/// The numbers in the column of a CSV file whose heading holds these words.
pub fn column(text: &str, words: &str) -> Vec<f64> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let place = reader.headers().unwrap().iter().position(|own| own.contains(words)).expect(text);
    reader.records().filter_map(|row| row.unwrap()[place].parse().ok()).collect()
}

/// The text of the file that a button saves.
pub fn saved_by(window: &mut Window, label: &str) -> String {
    click(window, label);
    SAVED.take()
}

pub fn shows(window: &Window, text: &str) -> bool {
    window.query_all_by_label_contains(text).next().is_some()
}

/// The text of a plot's CSV file.
pub fn saved(window: &mut Window, plot: Plot) -> String {
    window.state_mut().look.plots = vec![plot];
    settle(window);
    saved_by(window, "CSV")
}

/// A scene, paused at its start.
pub fn open(name: &str, engine: Engine) -> Window {
    let origin = Origin { name: name.into(), overrides: Overrides::default() };
    let mut viewer =
        block_on(Viewer::start(&GPU, Source::load(name, &origin.overrides).unwrap(), origin, engine)).unwrap();
    viewer.set_paused(true);
    viewer.host = Some(Box::new(Files));
    let mut window = Harness::builder().with_size([1360.0, 800.0]).with_step_dt(0.02).build_eframe(|_| viewer);
    settle(&mut window);
    window
}

pub fn window() -> Window {
    open("helium", Engine::Auto)
}

pub fn now(window: &Window) -> Reading {
    window.state().showing()[0].0.clone()
}

pub fn model(window: &Window) -> Model {
    window.state().showing()[0].1.clone()
}

pub fn press(window: &mut Window, key: Key) {
    window.key_press(key);
    settle(window);
}

pub fn drag(window: &mut Window, from: Pos2, to: Pos2) {
    window.hover_at(from);
    window.step();
    window.drag_at(from);
    for share in [0.0, 0.5, 1.0] {
        window.step();
        window.hover_at(from.lerp(to, share));
    }
    window.step();
    window.drop_at(to);
    settle(window);
}

/// Puts a slider's knob at a share of its length.
pub fn slide(window: &mut Window, label: &str, share: f32) {
    let rect = window.get_by_role_and_label(Role::Slider, label).rect();
    let place = rect.left_center().lerp(rect.right_center(), share);
    drag(window, place, place);
}

#[track_caller]
pub fn step_until(window: &mut Window, is_done: impl Fn(&Window) -> bool) {
    wait_until(|| {
        window.step();
        is_done(window)
    });
}

pub fn play_until(window: &mut Window, is_done: impl Fn(&Window) -> bool) {
    window.key_press(Key::Space);
    step_until(window, is_done);
    window.state_mut().set_paused(true);
    settle(window);
}

pub fn fill(window: &mut Window, role: Role, label: &str, text: &str) {
    window.get_all_by_role_and_label(role, label).next().unwrap().focus();
    window.run_steps(2);
    window.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    window.step();
    window.event(egui::Event::Text(text.into()));
    press(window, Key::Enter);
}

pub fn settle(window: &mut Window) {
    window.run_steps(2);
    while window.state().is_busy() {
        std::thread::yield_now();
        window.step();
    }
    window.run_steps(2);
}

pub fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    settle(window);
}

pub fn type_atoms(window: &mut Window, text: &str) {
    fill(window, Role::TextInput, "Atoms", text);
}

pub fn time(window: &Window) -> f64 {
    now(window).time
}
