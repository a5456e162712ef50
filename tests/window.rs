//! The window's controls, worked through the real interface.

use eframe::egui::{self, Key, accesskit::Role};
use egui_kittest::{Harness, kittest::Queryable};
use gasbox::{Engine, viewer::Viewer};

use crate::rig::*;

type Window = Harness<'static, Viewer>;

/// The helium scene, paused.
fn window() -> Window {
    let viewer = Viewer::new(&GPU, scene("helium", &[]), Engine::Auto).unwrap();
    let mut window = Harness::builder().with_size([1280.0, 800.0]).build_eframe(|_| viewer);
    click(&mut window, "Pause");
    window
}

fn settle(window: &mut Window) {
    window.run_steps(2);
    while window.state().is_busy() {
        std::thread::yield_now();
        window.step();
    }
    window.run_steps(2);
}

fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    settle(window);
}

fn type_atoms(window: &mut Window, text: &str) {
    window.get_by_role(Role::TextInput).focus();
    window.step();
    window.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    window.step();
    window.get_by_role(Role::TextInput).type_text(text);
    window.key_press(Key::Enter);
    settle(window);
}

fn time(window: &Window) -> f64 {
    window.state().showing().1.time
}

#[test]
fn pause_step_reset_and_time_speed() {
    let mut window = window();
    click(&mut window, "Reset");
    settle(&mut window);
    assert_eq!(time(&window), 0.0);
    click(&mut window, "Step");
    let step = time(&window);
    window.key_press(Key::S);
    settle(&mut window);
    assert!(step > 0.0 && time(&window) == 2.0 * step);

    let faster = window.get_by_role_and_label(Role::Slider, "Time speed").rect().center() + egui::vec2(25.0, 0.0);
    window.drag_at(faster);
    window.step();
    window.drop_at(faster);
    window.step();
    click(&mut window, "Step");
    assert!(time(&window) > 4.0 * step);

    let paused_at = time(&window);
    window.get_by_label("Play").click();
    assert!((0..100_000).any(|_| (window.step(), time(&window) > paused_at).1));
}

#[test]
fn the_atom_count_and_the_engine_can_be_changed() {
    let mut window = window();
    click(&mut window, "×10");
    assert_eq!(window.state().showing().0.gas_atoms(), 500);
    type_atoms(&mut window, "2e3");
    click(&mut window, "GPU");
    window.get_by_label_contains("GPU engine on");
    click(&mut window, "Step");
    assert_eq!(window.state().showing().1.speeds[0].iter().sum::<u64>(), 2000);
    assert!(time(&window) > 0.0);
}

#[test]
fn a_bad_atom_count_is_explained_and_the_run_goes_on() {
    let mut window = window();
    for (text, cause) in [("many", "is not a plain number"), ("4e8", "memory")] {
        type_atoms(&mut window, text);
        window.get_by_label_contains(cause);
        let before = time(&window);
        click(&mut window, "Step");
        assert!(time(&window) > before && window.state().showing().0.gas_atoms() == 50);
    }
}

#[test]
fn dragging_orbits_the_camera() {
    let mut window = window();
    let before = *window.state().camera();
    window.drag_at(egui::pos2(300.0, 300.0));
    window.step();
    for x in [330.0, 400.0] {
        window.hover_at(egui::pos2(x, 300.0));
        window.step();
    }
    assert!(window.state().camera().yaw < before.yaw - 0.2 && window.state().camera().pitch == before.pitch);
}
