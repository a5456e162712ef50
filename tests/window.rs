//! The window's controls, worked through the real interface.

use eframe::egui::{self, Key, accesskit::Role, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use gasbox::{
    Engine, Overrides, Scene, analysis,
    run::Source,
    scene::{BUILT_IN, Plot},
    units::{Quantity, Units},
    viewer::{Origin, Viewer},
};
use glam::DVec3;
use pollster::block_on;

use crate::{rig::*, user::*};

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

    slide(&mut window, "Time speed", 0.75);
    click(&mut window, "Step");
    assert!(time(&window) > 4.0 * step);

    let paused_at = time(&window);
    window.get_by_label("Play").click();
    step_until(&mut window, |window| time(window) > paused_at);
}

#[test]
fn the_atom_count_and_the_engine_can_be_changed() {
    let mut window = window();
    click(&mut window, "×10");
    assert_eq!(window.state().scene().gas_atoms(), 500);
    type_atoms(&mut window, "2e3");
    click(&mut window, "GPU");
    window.get_by_label_contains("GPU engine on");
    click(&mut window, "Step");
    assert_eq!(now(&window).speeds[0].iter().sum::<u64>(), 2000);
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
        assert!(time(&window) > before && window.state().scene().gas_atoms() == 50);
    }
}

#[test]
fn dragging_orbits_the_camera() {
    let mut window = window();
    let before = *window.state().camera();
    window.drag_at(egui::pos2(400.0, 150.0));
    window.step();
    for x in [430.0, 500.0] {
        window.hover_at(egui::pos2(x, 150.0));
        window.step();
    }
    assert!(window.state().camera().yaw < before.yaw - 0.2 && window.state().camera().pitch == before.pitch);
}

on_both_engines! {
    fn hands_change_the_gas_and_the_ledger_stays_closed(engine) {
        let mut window = open("expansion", engine);
        let start = now(&window);
        click(&mut window, "Heat");
        assert!((now(&window).kinetic_energy / start.kinetic_energy - 1.25).abs() < 1e-6);
        press(&mut window, Key::C);
        assert!((now(&window).kinetic_energy / start.kinetic_energy - 1.0).abs() < 1e-6);
        click(&mut window, "Pump in");
        assert_eq!(now(&window).atoms, 1100);
        press(&mut window, Key::O);
        assert_eq!(now(&window).atoms, 990);
        click(&mut window, "Open partition");
        slide(&mut window, "Gravity", 0.5);
        slide(&mut window, "Restitution", 0.7);
        click(&mut window, "hot");
        let parts = model(&window).parts;
        assert!(!parts.plates[0].present && parts.gravity.y < 0.0 && (0.6..0.8).contains(&parts.restitution) && parts.has_thermal_wall());
        let before = now(&window).momentum;
        click(&mut window, "Reverse");
        assert!((now(&window).momentum + before).length() < 1e-4 * before.length());

        let (knob, inwards) = (window.get_by_label("Piston knob").rect().center(), DVec3::new(39e-9, 10e-9, 10e-9));
        let to = window.state().place_of(inwards).unwrap();
        drag(&mut window, knob, to);
        play_until(&mut window, |window| model(window).parts.walls[1].velocity == 0.0);
        assert!((model(&window).container.size.x - inwards.x).abs() < 0.05e-9);
        let end = now(&window);
        assert!(end.tally.ledger.dissipated > 0.0 && end.drift_since(&start).abs() < by_engine(engine, 1e-12, 1e-5));
    }

    fn a_step_goes_to_the_next_collision_and_a_click_follows_an_atom(engine) {
        let mut window = open("helium", engine);
        for collisions in 1..=3 {
            click(&mut window, "Next collision");
            assert_eq!(now(&window).tally.pair_collisions, collisions);
        }
        let (mut twin, then) = (Trial::new(&scene("helium", &[]).start().unwrap(), engine), time(&window));
        twin.simulation.measure_stress();
        assert_eq!(twin.at(then * (1.0 - 1e-5)).hits().0, 2);
        let atom = twin.at(then).atoms[17].position;
        let place = window.state().place_of(atom).unwrap();
        drag(&mut window, place, place);
        assert_near(window.state().followed().unwrap(), atom, 1e-14);
        ["all", "Arrows", "Labels", "Cut away", "Step", "Step"].into_iter().for_each(|label| click(&mut window, label));
        // None of that has changed the run.
        let twin = twin.at(time(&window));
        assert_near(window.state().followed().unwrap(), twin.atoms[17].position, 1e-14);
        assert_eq!(now(&window).tally, twin.reading.tally);
    }
}

#[test]
fn a_ball_is_edited_and_aimed_while_paused() {
    let mut window = open("oblique", Engine::Auto);
    fill(&mut window, Role::SpinButton, "Mass", "5");
    assert_eq!(window.state().scene().ball(0).unwrap().mass, 5.0);
    press(&mut window, Key::N);
    assert!((time(&window) - 2.133975).abs() < 1e-6);
    let resting = column(&saved_by(&mut window, "CSV"), "ball 1").into_iter().filter(|&speed| speed == 0.0).count();
    assert!(resting > 20, "the plot has the way to the hit");
    fill(&mut window, Role::SpinButton, "Position", "0.85");
    window.get_by_label_contains("overlaps ball");

    let mut window = open("billiard", Engine::Auto);
    let (aim, ball) = (window.get_by_label("Aim").rect().center(), window.get_by_label("Ball").rect().center());
    drag(&mut window, aim, ball + vec2(0.0, -100.0));
    let velocity = window.state().scene().ball(0).unwrap().velocity;
    assert!(velocity.y > 0.5 && velocity.x.abs() < 0.02 * velocity.y, "{velocity}");
    window.get_by_label("Replay").click();
    step_until(&mut window, |window| now(window).tally.wall_collisions[3] > 0);
}

#[test]
fn after_a_push_the_pressure_is_the_new_one_and_a_hot_wall_is_hotter() {
    let mut window = window();
    slide(&mut window, "Time speed", 0.85);
    slide(&mut window, "Piston", 0.12);
    play_until(&mut window, |window| model(window).parts.walls[1].velocity == 0.0);
    let stopped = now(&window);
    play_until(&mut window, |window| now(window).tally.since(&stopped.tally).surface_collisions() > 50_000);
    let shown = window
        .query_all_by_label_contains("Pa")
        .filter_map(|node| node.value())
        .find(|text| text.starts_with(char::is_numeric) && text.ends_with("Pa"))
        .unwrap();
    let expected = analysis::Interval::between(&stopped, &now(&window)).pressure;
    // Even independent hits would give it to 0.5%.
    assert!((Units::Si.parse(&shown, Quantity::Pressure).unwrap() / expected - 1.0).abs() < 0.02, "{shown}");
    click(&mut window, "hot");
    assert!(model(&window).parts.walls[0].thermal_energy > Some(1.9 * stopped.thermal_energy()));
}

#[test]
fn the_gas_runs_on_while_a_slider_moves_in_every_frame() {
    let mut window = open("atmosphere", Engine::Gpu);
    let rect = window.get_by_role_and_label(Role::Slider, "Gravity").rect();
    window.hover_at(rect.center());
    window.step();
    window.drag_at(rect.center());
    window.step();
    window.state_mut().set_paused(false);
    let mut seen = vec![(time(&window), model(&window).parts.gravity)];
    let mut shares = (1..40_u8).map(|k| f32::from(k) / 40.0).cycle();
    wait_until(|| {
        window.hover_at(rect.left_center().lerp(rect.right_center(), shares.next().unwrap()));
        window.step();
        let (last, now) = (seen[seen.len() - 1], (time(&window), model(&window).parts.gravity));
        seen.extend((now.0 > last.0 && now.1 != last.1).then_some(now));
        seen.len() > 10
    });
}

#[test]
fn the_games_can_be_played_and_lost() {
    for name in ["breakout", "pinball"] {
        let mut window = open(name, Engine::Auto);
        let home = model(&window).parts.plates[0].center;
        (0..5).for_each(|_| press(&mut window, Key::Period));
        window.key_down(Key::ArrowLeft);
        play_until(&mut window, |window| model(window).parts.plates[0].center.x < 0.6 * home.x);
        window.key_up(Key::ArrowLeft);
        play_until(&mut window, |window| {
            window.query_by_label_contains("Game over").or(window.query_by_label_contains("cleared")).is_some()
        });
        assert!(now(&window).tally.obstacle_collisions > 0 && window.query_by_label("Dismiss").is_none());
    }
}

#[test]
fn every_scene_opens_from_the_gallery_with_its_plots() {
    let mut window = window();
    for (name, _) in &BUILT_IN[1..] {
        let own = scene(name, &[]);
        press(&mut window, Key::M);
        window.get_by_role_and_label(Role::Button, &own.title).click_accesskit();
        settle(&mut window);
        press(&mut window, Key::S);
        assert!(window.state().scene().title == own.title && time(&window) > 0.0, "{name}");
        assert_eq!(Some(&window.state().look.plots), own.view.plots.as_ref());
    }
}

#[test]
fn a_file_is_opened_and_reloaded_and_a_fault_keeps_the_old_scene() {
    let (folder, mut window) = (Folder::new(), window());
    let text = |count: &str| {
        format!("units='reduced'\nbox.packing=0.1\ngas={{count={count},mass=1,radius=0.5,temperature=1}}")
    };
    CHOSEN.set(folder.write("mine.toml", text("60")).into());
    click(&mut window, "Open…");
    assert_eq!(now(&window).atoms, 60);
    folder.write("mine.toml", text("'many'"));
    step_until(&mut window, |window| window.query_by_label_contains("line 3").is_some());
    click(&mut window, "Step");
    assert!(now(&window).atoms == 60 && time(&window) > 0.0);
    folder.write("mine.toml", text("700"));
    step_until(&mut window, |window| now(window).atoms == 700);
    assert!(window.query_by_label_contains("line 3").is_none());
}

#[test]
fn the_set_up_and_every_plot_can_be_saved() {
    let mut window = open("mixing", Engine::Auto);
    ["Heat", "Open partition", "Pump in", "Step"].into_iter().for_each(|label| click(&mut window, label));
    let own = Scene::parse(&saved_by(&mut window, "Save…"), "mine", &Overrides::default()).unwrap();
    assert!(own.start().unwrap().atoms.len() == 1680 && own.model().parts.plates.is_empty());
    assert!((own.energy() / now(&window).kinetic_energy - 1.0).abs() < 1e-9);

    play_until(&mut window, |window| now(window).tally.surface_collisions() > 2000);
    for &(name, plot) in Plot::NAMES.iter().filter(|named| ![Plot::BallSpeeds, Plot::Displacement].contains(&named.1)) {
        let text = saved(&mut window, plot);
        let rows = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap);
        let is_tidy = |row: csv::StringRecord| row.iter().all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok());
        assert!(
            text.lines().next().unwrap().contains('(')
                && rows.map(is_tidy).filter(|&own| own).count() + 1 == text.lines().count(),
            "{text}"
        );
        assert!(text.lines().count() > 4, "{name}: {text}");
    }
}

#[test]
fn both_engines_run_side_by_side_from_one_start() {
    let mut window = window();
    click(&mut window, "CPU and GPU");
    (0..20).for_each(|_| press(&mut window, Key::S));
    press(&mut window, Key::H);
    let [(cpu, _), (gpu, _)] = window.state().showing()[..] else { panic!("there is one run") };
    assert!(
        cpu.time == gpu.time
            && cpu.tally.wall_collisions == gpu.tally.wall_collisions
            && cpu.tally.surface_collisions() > 10
    );
    assert!(cpu.kinetic_energy != gpu.kinetic_energy && (cpu.kinetic_energy / gpu.kinetic_energy - 1.0).abs() < 1e-6);
    play_until(&mut window, |window| window.query_all_by_label_contains("collisions/s").count() == 2);
    click(&mut window, "CPU and GPU");
    assert_eq!(window.state().showing().len(), 1);
}

#[test]
fn help_themes_text_size_and_a_tiny_window() {
    let mut window = window();
    press(&mut window, Key::F1);
    window.get_by_label("Go on to the next collision");
    press(&mut window, Key::Escape);
    press(&mut window, Key::D);
    click(&mut window, "A+");
    assert!(
        !window.state().look.theme.is_dark
            && !window.ctx.global_style().visuals.dark_mode
            && window.ctx.zoom_factor() > 1.1
    );
    press(&mut window, Key::F);
    assert!(window.query_by_label("Heat").is_none());
    press(&mut window, Key::F);
    for size in [vec2(400.0, 700.0), vec2(1.0, 1.0), vec2(1360.0, 800.0)] {
        window.set_size(size);
        press(&mut window, Key::S);
    }
    assert!(time(&window) > 0.0 && GPU.check().is_ok());
}

#[test]
fn a_lost_device_is_named() {
    let (gpu, origin) =
        (block_on(gasbox::Gpu::open()).unwrap(), Origin { name: "helium".into(), overrides: Overrides::default() });
    let mut viewer =
        block_on(Viewer::start(&gpu, Source::load("helium", &origin.overrides).unwrap(), origin, Engine::Gpu)).unwrap();
    viewer.set_paused(true);
    let mut window = Harness::builder().build_eframe(|_| viewer);
    gpu.device.destroy();
    _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
    window.run_steps(2);
    window.get_by_label_contains("the device was lost");
}

#[test]
fn a_gas_behind_a_partition_has_the_volume_and_the_pressure_of_its_chamber() {
    let mut window = open("expansion", Engine::Cpu);
    assert!(shows(&window, "8000 nm³") && shows(&window, "NkT/V 517.7 kPa"));
    play_until(&mut window, |window| model(window).parts.plates.iter().all(|plate| !plate.present));
    assert!(shows(&window, "NkT/V 258.9 kPa"));
}

#[test]
fn an_engine_shows_its_heats_and_its_efficiency() {
    let mut window = open("carnot", Engine::Cpu);
    slide(&mut window, "Time speed", 1.0);
    play_until(&mut window, |window| shows(window, "Qh"));
    assert!(["Qc", "efficiency", "at most 0.5"].iter().all(|text| shows(&window, text)) && !shows(&window, "Work in"));
}

#[test]
fn the_window_draws_haffs_law_only_where_a_run_would_show_it() {
    for (atoms, holds) in [("2500", true), ("20000", false)] {
        let mut window = open("granular", Engine::Cpu);
        type_atoms(&mut window, atoms);
        play_until(&mut window, |window| time(window) > 2.0);
        assert_eq!(saved(&mut window, Plot::Temperature).contains("Haff"), holds);
    }
}

#[test]
fn the_shares_of_each_gas_in_a_saved_histogram_add_up_and_follow_maxwell() {
    let mut window = open("effusion", Engine::Cpu);
    for plot in [Plot::Speeds, Plot::Velocities, Plot::Energies] {
        let text = saved(&mut window, plot);
        for gas in ["He", "Ar"] {
            let (seen, expected) =
                (column(&text, &format!("atoms, {gas}")), column(&text, &format!("Maxwell for {gas}")));
            assert!((seen.iter().sum::<f64>() - 100.0).abs() < 0.5, "{text}");
            // Of 3,000 atoms, 1% is 30. The curve of speeds begins with a point at 0.
            let mut bins = seen.iter().rev().zip(expected.iter().rev());
            assert!(
                bins.all(|(seen, expected)| 30.0 * (seen - expected).abs() < 2.0 + 4.5 * (30.0 * expected).sqrt()),
                "{text}"
            );
        }
    }
}

#[test]
fn keys_that_are_pressed_faster_than_frames_each_cool_by_the_same_factor() {
    for name in ["helium", "heat-capacity"] {
        let mut window = open(name, Engine::Cpu);
        let first = now(&window).thermal_energy();
        (0..5).for_each(|_| window.key_press(Key::C));
        settle(&mut window);
        assert!((now(&window).thermal_energy() / first * 1.25_f64.powi(5) - 1.0).abs() < 1e-9);
    }
}
