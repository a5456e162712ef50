//! What a teacher and a student do with the window: set and hold a state, record it, present it, and use a phone.

use eframe::egui::{self, Key, accesskit::Role, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use gasbox::{Engine, Overrides, Scene, render::Shading, scene::Plot};

use crate::user::*;

const BOLTZMANN: f64 = 1.380649e-23;

fn set(window: &mut Window, label: &str, text: &str) {
    fill(window, Role::TextInput, label, text);
}

fn hold(window: &mut Window, what: &str) {
    window.get_by_role_and_label(Role::CheckBox, &format!("Hold the {what}")).click();
    settle(window);
}

/// The helium scene, with time going fast.
fn fast() -> Window {
    let mut window = window();
    slide(&mut window, "Time speed", 0.95);
    window
}

fn play_for(window: &mut Window, hits: u64) {
    let from = now(window).tally.surface_collisions();
    play_until(window, |window| now(window).tally.surface_collisions() > from + hits);
}

#[test]
fn a_temperature_and_a_count_are_typed_as_people_type_them() {
    let mut window = window();
    for (text, kelvin) in [("400", 400.0), ("27 °C", 300.15), ("77,5", 77.5)] {
        set(&mut window, "Temperature, K", text);
        assert!((now(&window).thermal_energy() / BOLTZMANN / kelvin - 1.0).abs() < 1e-9, "{text}");
    }
    for (text, why) in [("1,500", "comma"), ("-3", "more than zero"), ("3 nm", "not a temperature")] {
        set(&mut window, "Temperature, K", text);
        assert!(shows(&window, why) && now(&window).thermal_energy() < 78.0 * BOLTZMANN, "{text}");
    }
    for count in [80, 30] {
        set(&mut window, "Count", &count.to_string());
        assert_eq!(now(&window).atoms, count);
    }
}

#[test]
fn a_held_temperature_stays_while_the_volume_is_halved() {
    let mut window = fast();
    let first = now(&window);
    hold(&mut window, "temperature");
    set(&mut window, "Volume, nm³", "1000");
    play_until(&mut window, |window| model(window).parts.walls[1].velocity == 0.0);
    assert!((model(&window).container.volume() / 1e-24 - 1.0).abs() < 1e-9 && !shows(&window, "too fast to be"));
    assert_eq!(model(&window).parts.thermostat.unwrap().thermal_energy, first.thermal_energy());
    assert!(now(&window).tally.ledger.heat < 0.0);
    hold(&mut window, "temperature");
    assert!(model(&window).parts.thermostat.is_none());
}

#[test]
fn a_held_pressure_lets_the_volume_follow_the_temperature_and_a_held_volume_does_not() {
    let mut window = fast();
    let first = model(&window).container.volume();
    ["pressure", "temperature"].into_iter().for_each(|what| hold(&mut window, what));
    set(&mut window, "Temperature, K", "596");
    play_for(&mut window, 20_000);
    click(&mut window, "Restart averages");
    play_for(&mut window, 200_000);
    ["Record", "Table…"].into_iter().for_each(|label| click(&mut window, label));
    let table = saved_by(&mut window, "Save the table");
    let (volume, error) = (column(&table, "V (")[0] / first, column(&table, "V error")[0] / first);
    // The atoms' own volume does not double, and the piston counts as one more atom: each is worth about 3%.
    assert!((volume - 2.0).abs() < 0.12 + 4.0 * error && error < 0.05, "{table}");

    let mut window = crate::user::window();
    hold(&mut window, "volume");
    set(&mut window, "Pressure, kPa", "215.6");
    assert!((now(&window).thermal_energy() / BOLTZMANN / 596.0 - 1.0).abs() < 0.003);
    assert!(window.query_by_label("Piston knob").is_none());
}

#[test]
fn the_slow_piston_is_reversible_and_a_fast_one_says_that_it_is_not() {
    let mut window = fast();
    let first = now(&window).thermal_energy();
    for (label, heating) in [("Compress slowly", 0.75_f64.powf(-2.0 / 3.0)), ("Expand slowly", 1.0)] {
        click(&mut window, label);
        play_until(&mut window, |window| model(window).parts.walls[1].velocity == 0.0);
        // The work on 50 atoms varies by about 1.5% of their energy.
        assert!(
            (now(&window).thermal_energy() / first / heating - 1.0).abs() < 0.06 && !shows(&window, "too fast to be")
        );
    }
    let mut window = crate::user::window();
    slide(&mut window, "Piston", 0.1);
    assert!(shows(&window, "too fast to be gentle"));
}

#[test]
fn records_have_errors_and_wait_until_the_gas_has_settled() {
    let mut window = fast();
    click(&mut window, "Record");
    assert!(shows(&window, "Nothing was recorded"));
    for kelvin in ["298", "596"] {
        set(&mut window, "Temperature, K", kelvin);
        play_for(&mut window, 40_000);
        press(&mut window, Key::E);
    }
    click(&mut window, "Table…");
    let table = saved_by(&mut window, "Save the table");
    assert!(table.starts_with("N,P (Pa),P error (Pa),V (m^3),V error (m^3),T (K),T error (K)\n50"), "{table}");
    let (pressures, errors) = (column(&table, "P ("), column(&table, "P error"));
    for (k, expected) in [107.8e3, 215.6e3].into_iter().enumerate() {
        assert!(errors[k] > 0.0 && (pressures[k] - expected).abs() < 4.0 * errors[k] + 0.002 * expected, "{table}");
    }
    assert!(shows(&window, "Free path"));
}

#[test]
fn maxwells_curve_moves_along_an_axis_that_stays_and_an_earlier_one_is_kept() {
    let mut window = open("gay-lussac", Engine::Cpu);
    let peak = |window: &mut Window| {
        let text = saved(window, Plot::Speeds);
        (
            column(&text, "speed").into_iter().fold(0.0, f64::max),
            column(&text, "Maxwell").into_iter().fold(0.0, f64::max),
            text,
        )
    };
    let before = peak(&mut window);
    ["Keep curve", "Heat", "Heat", "Heat"].into_iter().for_each(|label| click(&mut window, label));
    let after = peak(&mut window);
    assert!((after.0 / before.0 - 1.0).abs() < 0.05 && after.2.contains("Ar at 200.0 K"), "{}", after.2);
}

#[test]
fn two_gases_have_two_temperatures_that_meet() {
    let mut window = open("equipartition", Engine::Cpu);
    slide(&mut window, "Time speed", 0.8);
    play_until(&mut window, |window| time(window) > 5e-10);
    let text = saved(&mut window, Plot::Temperature);
    let [light, heavy] = [", He", ", Ar"].map(|gas| column(&text, gas));
    // One moment's temperature of 400 atoms varies by 3%, and the two vary oppositely.
    assert!(heavy[0] > 9.9 * light[0] && (heavy[heavy.len() - 1] / light[light.len() - 1] - 1.0).abs() < 0.25);
}

#[test]
fn an_edited_ball_is_saved_as_it_starts_and_a_comma_is_never_dropped() {
    let mut window = open("oblique", Engine::Auto);
    fill(&mut window, Role::SpinButton, "Mass", "2,500");
    assert!(shows(&window, "comma"));
    fill(&mut window, Role::SpinButton, "Mass", "2,5");
    let edited = window.state().scene().ball(0).unwrap();
    window.get_by_label("Replay").click();
    step_until(&mut window, |window| now(window).tally.pair_collisions > 0);
    window.state_mut().set_paused(true);
    let own = Scene::parse(&saved_by(&mut window, "Save…"), "mine", &Overrides::default()).unwrap();
    assert!(edited.mass == 2.5 && own.ball(0) == Some(edited));

    let mut window = open("pinball", Engine::Auto);
    click(&mut window, "Next collision");
    assert!(shows(&window, "Bounces") && window.query_by_label("Collisions").is_none());
}

#[track_caller]
fn assert_in_view(window: &Window, label: &str) {
    let rect = window.get_all_by_label_contains(label).next().unwrap().rect();
    let screen = window.ctx.content_rect().expand(1.0) * window.ctx.pixels_per_point();
    assert!(screen.contains_rect(rect), "{label}: {rect} in {screen}");
}

#[test]
fn a_phone_and_a_presentation_have_the_picture_the_plot_and_a_way_back_in_view() {
    let mut window = open("piston", Engine::Cpu);
    for size in [vec2(360.0, 640.0), vec2(740.0, 330.0), vec2(1280.0, 720.0)] {
        window.set_size(size);
        settle(&mut window);
        for label in ["Play", "Piston", "measured"].into_iter().filter(|_| size.x < 1000.0) {
            assert_in_view(&window, label);
        }
        window.ctx.set_zoom_factor(1.5);
        press(&mut window, Key::F);
        ["Back", "measured", "Picture"].into_iter().for_each(|label| assert_in_view(&window, label));
        assert!(window.get_by_label("Picture").rect().size().min_elem() > 0.3 * size.min_elem());
        window.get_by_label("Back").click_accesskit();
        settle(&mut window);
        assert_eq!(window.ctx.zoom_factor(), 1.5);
        window.ctx.set_zoom_factor(1.0);
        settle(&mut window);
    }
}

#[test]
fn the_gallery_is_searched_and_every_control_has_a_name_and_is_reached_by_tab() {
    let mut window = window();
    let is_control =
        |role| matches!(role, Role::Button | Role::CheckBox | Role::Slider | Role::TextInput | Role::ComboBox);
    for node in window.root().children_recursive().filter(|node| is_control(node.accesskit_node().role())) {
        assert!(node.accesskit_node().label().is_some_and(|label| !label.is_empty()), "{node:?}");
    }
    assert!((0..80).any(|_| {
        press(&mut window, Key::Tab);
        window.get_by_label("Heat").is_focused()
    }));
    let before = now(&window).thermal_energy();
    press(&mut window, Key::Space);
    assert!(now(&window).thermal_energy() > 1.2 * before && window.state().is_paused());

    press(&mut window, Key::M);
    set(&mut window, "Search", "LAW volume");
    assert!(shows(&window, "Charles") && !shows(&window, "Pinball"));
}

#[test]
fn the_shading_steps_down_where_frames_are_slow() {
    let mut window = open("fluid", Engine::Cpu);
    window.state_mut().set_paused(false);
    let mut after = |seconds: f64| {
        for _ in 0..20 {
            window.input_mut().time = Some(window.ctx.input(|input: &egui::InputState| input.time) + seconds);
            window.step();
        }
        window.state().look.shading
    };
    assert_eq!([after(0.0167), after(0.04)], [Shading::Fine, Shading::Plain]);
}
