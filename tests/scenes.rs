//! Scene files, and the starts that they give.

use gasbox::{Engine, Overrides, Scene, scene::BUILT_IN, units::BOLTZMANN};
use proptest::prelude::*;

use crate::rig::*;

fn parse(text: &str) -> gasbox::Result<Scene> {
    Scene::parse(text, "test", &Overrides::default())
}

/// Checks a start by running it for no time, which looks at every pair and wall.
fn assert_starts(settings: &[&str]) {
    let scene = scene("fluid", settings);
    let start = scene.start().unwrap_or_else(|error| panic!("{settings:?}: {error}"));
    let state = Trial::new(&start, Engine::Cpu).at(0.0);
    assert_eq!(gasbox::analysis::max_overlap(&start.model, &start.atoms), 0.0);
    assert_eq!(start.atoms.len(), scene.model().atoms());
    assert!((2.0 * state.reading.kinetic_energy / scene.model().freedom() as f64 - 1.0).abs() < 1e-12, "{settings:?}");
    assert!(scene.model().container.periodic_axes().all(|axis| state.reading.momentum[axis].abs() < 1e-10));
}

#[test]
fn any_gas_starts_at_a_packing_of_045() {
    for boundary in ["box.boundary=periodic", "box.boundary=walls"] {
        for count in [33, 50, 77, 501, 2000] {
            let count = format!("gas.0.count={count}");
            assert_starts(&["box.packing=0.45", boundary, &count]);
            assert_starts(&["box.packing=0.45", boundary, &count, "box.dimensions=2"]);
        }
        for other in ["count=300,radius=0.25", "count=200,radius=1", "count=2,radius=3"] {
            assert_starts(&["box.packing=0.45", boundary, &format!("gas.1={{{other},mass=3,temperature=1}}")]);
        }
        assert_starts(&["box.size=[3,4,48.5]", boundary]);
    }
}

#[test]
fn fcc_counts_start_at_a_packing_of_073() {
    for k in 1..=8 {
        assert_starts(&["box.packing=0.73", &format!("gas.0.count={}", 4 * k * k * k)]);
    }
}

#[test]
fn a_dense_start_is_close_to_equilibrium() {
    // Pushing atoms apart alone would leave so many nearly touching that this read several times too high.
    for (packing, z) in [("box.packing=0.3", 3.984), ("box.packing=0.45", 9.404)] {
        let run = summary(&scene("fluid", &["gas.0.count=8000", packing, "run={until=0.02}"]), Engine::Cpu);
        assert!((run.compressibility.unwrap().value / z - 1.0).abs() < 0.2, "{:?}", run.compressibility);
    }
}

#[test]
fn a_gas_starts_in_its_region_on_its_lattice_with_its_drift() {
    let gas =
        "gas={count=30,mass=1,radius=0.5,temperature=0,velocity=[2,0],lattice='hexagonal',region=[[10,0],[17,6]]}";
    let atoms = Trial::of(&format!("box.size=[20,10]\n{gas}"), Engine::Cpu).at(0.0).atoms;
    assert!(atoms.iter().all(|atom| atom.velocity == 2.0 * glam::DVec3::X));
    assert!(atoms.iter().all(|atom| (10.5..=16.5).contains(&atom.position.x) && atom.position.y <= 5.5));
    let neighbours = |a: &gasbox::model::Atom| {
        atoms.iter().filter(|b| (0.5..1.5).contains(&a.position.distance(b.position))).count()
    };
    assert_eq!(atoms.iter().map(neighbours).max(), Some(6));
}

#[test]
fn resizing_scales_times_with_the_side_and_gravity_inversely() {
    let (small, large) = (scene("expansion", &[]), scene("expansion", &[]).with_atoms(8000).unwrap());
    assert!(
        (large.actions()[0].at / small.actions()[0].at - 2.0).abs() < 1e-12
            && (large.until() / small.until() - 2.0).abs() < 1e-12
    );
    assert_near(scene("atmosphere", &[]).with_atoms(9600).unwrap().model().parts.gravity, [0.0, -0.02, 0.0], 1e-12);
}

#[test]
fn the_gas_makes_room_for_balls() {
    let start = scene("fluid", &["ball.0={position=[5,5,5],mass=9,radius=3}", "box.packing=0.45"]).start().unwrap();
    assert_eq!(Trial::new(&start, Engine::Cpu).at(0.0).atoms[0].position, glam::DVec3::splat(5.0));
}

#[test]
fn helium_starts_with_equal_speeds_and_one_trail() {
    let start = scene("helium", &[]).start().unwrap();
    assert!(start.atoms.iter().all(|atom| (atom.velocity.length() - 1360.7).abs() < 0.05));
    assert_eq!((start.atoms.len(), start.trails.len()), (50, 1));
    assert!((start.model.packing() - 0.00307).abs() < 5e-6);
}

#[test]
fn a_known_gas_supplies_its_mass_and_radius() {
    let argon = parse("box.size = '10 nm'\n[[gas]]\nname = 'ARGON'\ncount = 9\ntemperature = '25 °C'").unwrap();
    let kind = argon.model().kinds[0];
    assert!((kind.mass / 6.6335e-26 - 1.0).abs() < 1e-4 && kind.radius == 181e-12);
    assert!((argon.thermal_energy() / BOLTZMANN - 298.15).abs() < 1e-9);
}

#[test]
fn resizing_keeps_density_proportions_and_places() {
    let small = scene(
        "fluid",
        &["gas.1={count=250,mass=2,radius=0.4,temperature=1}", "ball.0={position=[1,2,3],mass=1,radius=0.1}"],
    );
    let large = small.with_atoms(6000).unwrap();
    assert_eq!(large.model().kinds.iter().map(|kind| kind.count).collect::<Vec<_>>(), [1, 4000, 2000]);
    assert_near(large.model().container.size, 2.0 * small.model().container.size, 1e-12);
    assert_near(large.start().unwrap().atoms[0].position, [2.0, 4.0, 6.0], 1e-12);
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_start() {
    let text = gasbox::scene::built_in("helium").unwrap();
    let saved =
        format!("\u{feff}{}", text.replace('\n', "\r\n").replace("310 pm", "3.1\u{a0}Å").replace("[box]", "[Box]"));
    assert_eq!(parse(&saved).unwrap().start().unwrap(), parse(text).unwrap().start().unwrap());
}

#[test]
fn balls_may_touch_to_within_rounding() {
    let balls = "ball=[{position=[0.1,0.1,0.1],mass=1,radius=0.1}, {position=[0.3,0.1,0.1],mass=1,radius=0.1}]";
    assert_eq!(parse(&format!("box.size=0.4\n{balls}")).unwrap().start().unwrap().atoms.len(), 2);
}

#[test]
fn every_built_in_scene_has_a_lesson_and_starts() {
    for (name, _) in BUILT_IN {
        let scene = scene(name, &[]);
        assert!(!scene.lesson.is_empty());
        assert_eq!(scene.start().unwrap().atoms.len(), scene.model().atoms());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_setting_panics_and_every_accepted_start_is_finite(
        settings in prop::collection::vec((
            prop::sample::select(&["box", "box.size", "box.size.1", "box.packing", "box.dimensions", "box.boundary", "gas", "gas.0.count",
                "gas.0.mass", "gas.0.radius", "gas.0.temperature", "gas.0.speeds", "gas.0.trails", "gas.1", "run.until", "units", "ball.0", "box.gravity", "gas.0.region", "gas.0.lattice", "gas.0.velocity", "wall.0", "partition.0", "action.0"][..]),
            prop::sample::select(&["0", "1", "2", "3", "-1", "0.5", "1e-40", "1e40", "1e400", "nan", "inf", "[]", "[2,3]", "[1,1,1]", "{}", "", "equal",
                "walls", "si", "fcc", "[[0,0,0],[2,2,2]]", "{side='x+',velocity=1}", "{axis='x'}", "{at=0,add=3}", "1 nm", "é", "{count=1,mass=9,radius=1,temperature=0}", "{position=[1,1,1],mass=1,radius=1}"][..]),
        ), 1..4),
    ) {
        let set = std::iter::once("gas.0.count=20".into()).chain(settings.iter().map(|(key, value)| format!("{key}={value}"))).collect();
        if let Ok(scene) = Scene::load("fluid", &Overrides { set, ..Overrides::default() }) {
            prop_assert!(scene.until().is_finite());
            let atoms = scene.start().map(|start| start.atoms).unwrap_or_default();
            prop_assert!(atoms.iter().all(|atom| atom.position.is_finite() && atom.velocity.is_finite()));
        }
    }
}
