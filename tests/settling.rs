//! Runs that find their own warm-up, and theories that are withheld where they would mislead.

use gasbox::{Engine, Scene, Summary, analysis::Bound, statistics::Average};
use glam::DVec3;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::{
    cli::{command, output},
    rig::*,
};

fn run(scene: &Scene) -> Summary {
    summary(scene, Engine::Cpu)
}

fn gas(count: usize, mass: f64, temperature: f64) -> String {
    format!("{{count={count},mass={mass},radius=0.5,temperature={temperature}}}")
}

#[track_caller]
fn assert_follows(average: Option<Average>) {
    let own = average.unwrap();
    assert_measures(average, own.theory.unwrap(), 4.0 * own.theory_error, 0.01);
}

#[test]
fn a_dense_gas_discards_its_start() {
    let spheres = run(&scene("fluid", &["gas.0.count=20000", "box.packing=0.48"]));
    assert_measures(spheres.compressibility, 11.39, 0.005, 0.002);
    assert!(spheres.found_warm_up && spheres.warm_up > 0.0 && spheres.unsettled.is_none());
    assert_follows(spheres.compressibility);
}

#[test]
fn dense_disks_discard_their_start() {
    let disks = run(&scene("fluid", &["gas.0.count=5000", "box.packing=0.68", "box.dimensions=2"]));
    assert_measures(disks.compressibility, 9.83, 0.01, 0.002);
}

#[test]
fn species_and_walls_come_to_one_temperature_first() {
    let mixture = run(&written(&format!(
        "box={{packing=0.01,boundary='periodic'}}\ngas=[{},{}]",
        gas(2000, 4.0, 6.0),
        gas(2000, 131.0, 1.0)
    )));
    assert_follows(mixture.collision_rate);
    mixture.species.iter().for_each(|own| assert_measures(own.temperature, 3.5, 0.0, 0.01));
    let warmed =
        run(&written(&format!("box.packing=0.2\ngas={}\nwall={{side='x-',temperature=1.07}}", gas(2000, 1.0, 1.0))));
    assert_measures(warmed.temperature, 1.07, 0.0, 0.01);
    assert_eq!(warmed.temperature.unwrap().theory, Ok(1.07));
}

#[test]
fn a_gas_that_has_not_settled_has_no_theory() {
    let unequal =
        format!("box={{packing=0.1,boundary='periodic'}}\ngas=[{},{}]", gas(1000, 1.0, 1.0), gas(1000, 1e4, 3.0));
    for (scene, reason) in [
        (written(&format!("{unequal}\nrun.until=100")), "forgotten its start"),
        (written(&format!("{unequal}\nrun={{warm_up=50,until=100}}")), "one temperature"),
        (scene("fluid", &["box.packing=0.48", "run={warm_up=0.1,until=5}"]), "too little time"),
        (scene("helium", &["run={warm_up=0,until='100 ps'}"]), "too little time"),
    ] {
        let found = run(&scene);
        assert!(found.collision_rate.unwrap().theory.unwrap_err().contains(reason), "{:?}", found.unsettled);
        assert_eq!(found.warm_up, scene.warm_up().unwrap_or(0.0));
    }
}

#[test]
fn a_gas_that_hardly_collides_has_no_adiabat() {
    for (atoms, side, speed) in [(2000, 218.8, 0.01), (1000, 7000.0, 0.012)] {
        let wall = format!("wall={{side='x+',velocity=-{speed},to={}}}", 0.5 * side);
        let found = run(&written(&format!(
            "box.size={side}\ngas={}\n{wall}\nrun={{until={},figures='adiabat'}}",
            gas(atoms, 1.0, 1.0),
            0.5 * side / speed
        )));
        assert!(found.figures[0].theory.unwrap_err().contains("collide too seldom"));
    }
}

#[test]
fn a_light_ball_has_a_right_theory_and_a_very_hot_wall_has_none() {
    let light = |radius| run(&scene("brownian", &["ball.0.mass=0.2", radius, "run.until=5000"])).figures;
    let [temperature, diffusion] = light("ball.0.radius=5").try_into().unwrap();
    assert!(diffusion.theory.unwrap_err().contains("the same atoms again"));
    for figure in light("ball.0.radius=1").into_iter().chain([temperature]) {
        assert!(
            (figure.value.unwrap() - figure.theory.unwrap()).abs()
                < 4.0 * figure.error.unwrap().hypot(figure.theory_error),
            "{figure:?}"
        );
    }
    assert!(
        run(&scene("conduction", &["wall.0.temperature=20", "run.until=100"])).figures[0]
            .theory
            .unwrap_err()
            .contains("three times")
    );
}

#[test]
fn the_theory_of_72_disks_is_uncertain_enough_to_cover_their_published_pressure() {
    let pressure = run(&scene(
        "fluid",
        &["gas.0.count=72", "box.dimensions=2", "box.packing=0.65", "run={warm_up=100,until=400}"],
    ))
    .pressure
    .unwrap();
    assert!((0.3..2.0).contains(&((pressure.theory.unwrap() - 6.901074) / pressure.theory_error)), "{pressure:?}");
}

#[test]
fn a_glass_has_no_crystals_theory_and_no_diffusion_coefficient() {
    // Random points are pushed apart until none is within a diameter of another.
    let (side, mut dice) = ((500.0 * std::f64::consts::FRAC_PI_6 / 0.6).cbrt(), ChaCha8Rng::seed_from_u64(1));
    let mut random = || DVec3::from_array(std::array::from_fn(|_| dice.random_range(0.0..side)));
    let (mut positions, velocities): (Vec<_>, Vec<_>) =
        (0..500).map(|_| (random(), 0.4 * (random() - 0.5 * side))).unzip();
    let mut nearest = 0.0;
    while nearest < 1.0 {
        nearest = 1.0;
        for (i, j) in (0..500).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let apart = (positions[i] - positions[j] + 0.5 * side).rem_euclid(DVec3::splat(side)) - 0.5 * side;
            if apart.length_squared() < 1.0 {
                let push = apart * (1.003 / apart.length() - 1.0) * 0.8;
                (positions[i], positions[j], nearest) = (positions[i] + push, positions[j] - push, apart.length());
            }
        }
    }
    let atoms = gasbox::formats::AtomTable {
        positions,
        velocities,
        masses: vec![1.0; 500],
        radii: vec![0.5; 500],
        ..Default::default()
    };
    let text = format!(
        "units='reduced'\nbox={{size={side},boundary='periodic'}}\nrun={{warm_up=10,until=20,measure='diffusion'}}"
    );
    let found = run(&Scene::parse_with(&text, "glass", &Default::default(), Some(atoms)).unwrap());
    assert!(found.pressure.unwrap().theory.is_err() && found.measurements[0].1.value.is_none(), "{:?}", found.pressure);
}

#[test]
fn the_contact_value_of_a_crystal_is_that_of_its_pressure() {
    let found = run(&scene(
        "fluid",
        &["gas.0.count=864", "box.packing=0.72", "run={warm_up=0.5,until=2,measure='pair_correlation'}"],
    ));
    let contact = &found.measurements[0].1;
    assert!((contact.value.unwrap() - 37.1).abs() < 0.05 + 4.0 * contact.error.unwrap(), "{contact:?}");
}

#[test]
fn a_lag_too_short_for_the_flow_around_an_atom_gives_no_diffusion_coefficient() {
    let found =
        run(&scene("fluid", &["gas.0.count=32000", "box.packing=0.35", "run={warm_up=1,until=5,measure='diffusion'}"]));
    assert!(
        found.measurements[0].1.value.is_none() && found.measurements[0].1.theory.unwrap_err().contains("still rising")
    );
}

#[test]
fn disks_near_melting_are_said_to_need_a_longer_run() {
    let found = run(&scene(
        "fluid",
        &["gas.0.count=870", "box.dimensions=2", "box.packing=0.704", "run={warm_up=20,until=60}"],
    ));
    assert!(found.pressure.unwrap().is_too_short);
}

#[test]
fn a_quantity_that_changes_is_shown_by_its_first_and_last_values() {
    let text = output(&mut command(&["run", "piston", "--engine", "cpu"]), 0).0;
    let found = run(&scene("piston", &[]));
    let ([first, last], ends) = (found.temperature.unwrap().ends.unwrap(), found.pressure.unwrap().ends.unwrap());
    assert!((first - 300.0).abs() < 1e-9 && last == found.figures[0].value.unwrap() && ends[1] > 2.5 * ends[0]);
    assert!(text.contains(&format!("from 300 to {last:.0} K")), "{text}");
}

#[test]
fn the_difference_follows_from_the_numbers_beside_it() {
    let large = "gas.1={count=100,mass=27,radius=1.5,temperature=1}";
    let text = output(
        &mut command(&["run", "fluid", "--set", "gas.0.count=1500", "--set", "box.packing=0.45", "--set", large]),
        0,
    )
    .0;
    let line = text.lines().find(|line| line.contains("PV/NkT")).unwrap();
    let numbers = Vec::from_iter(line.split_whitespace().filter_map(|word| word.parse::<f64>().ok()));
    let [value, error, theory, theory_error, sigmas] = numbers[..] else { panic!("{line}") };
    assert!(((value - theory) / error.hypot(theory_error) - sigmas).abs() <= 0.051, "{line}");
}

#[test]
fn an_engine_has_its_heats_and_its_work_and_carnots_limit_as_a_bound() {
    let figures = run(&scene("carnot", &["run.until=18000"])).figures;
    let [efficiency, taken, given, work] = [0, 1, 2, 3].map(|k| figures[k].value.unwrap());
    assert!((efficiency - work / taken).abs() < 1e-12 && (taken - given - work).abs() < 0.2 * taken);
    assert_eq!(
        (figures[0].bound, figures[0].theory, &*figures[0].key),
        (Some(Bound::Upper), Ok(0.5), "carnot_efficiency")
    );
}

#[test]
fn laws_find_their_balls_and_their_floor() {
    let ball =
        |x: f64, speed: f64, mass: f64| format!("{{position=[{x},5],velocity=[{speed},0],mass={mass},radius=0.5}}");
    for (law, balls, rest, expected) in [
        ("galperin", [ball(46.0, 1.0, 100.0), ball(48.0, 0.0, 1.0)].join(","), "run.until=30", 31.0),
        ("cradle", [ball(12.0, 0.0, 1.0), ball(20.0, -2.0, 1.0), ball(14.0, 0.0, 1.0)].join(","), "run.until=5", 2.0),
        ("bouncing", ball(20.0, 0.0, 1.0), "run.until=9\nbox.gravity=[1,0]\nbox.restitution=0.5", 0.25),
    ] {
        let figure =
            &run(&written(&format!("box.size=[50,10]\nball=[{balls}]\nrun.figures='{law}'\n{rest}"))).figures[0];
        assert!(
            [figure.value.unwrap(), figure.theory.unwrap()].iter().all(|own| (own - expected).abs() < 1e-9),
            "{figure:?}"
        );
    }
}

on_both_engines! {
    fn each_species_and_chamber_has_its_own_temperature_and_pressure(engine) {
        let gas = |count, temperature, from, to| format!("{{count={count},mass=1,radius=0.05,temperature={temperature},region=[[{from},0,0],[{to},20,20]]}}");
        let parts = "partition=[{axis='x',position=20},{axis='x',position=40}]\nrun.until=150";
        let found = summary(&written(&format!("box.size=[60,20,20]\ngas=[{},{}]\n{parts}", gas(300, 1, 0, 20), gas(100, 2, 20, 40))), engine);
        // The centres have a room of 19.9 each way.
        let pressure = |atoms: f64| atoms / (19.9 * 400.0);
        for (k, (count, temperature)) in [(300, 1.0), (100, 2.0)].into_iter().enumerate() {
            let (chamber, species) = (&found.chambers[k], &found.species[k]);
            assert_eq!((chamber.count, species.count, chamber.volume), (count, count, 8000.0));
            [chamber.temperature, species.temperature].into_iter().for_each(|own| assert_measures(own, temperature, 1e-5, 1e-5));
            assert_measures(chamber.pressure, pressure(count as f64 * temperature), 0.0, 0.03);
        }
        assert!(found.chambers[2].count == 0 && found.chambers[2].temperature.is_none());
        assert_measures(found.pressure, pressure(250.0), 0.0, 0.03);
    }

    fn partial_pressures_add_up(engine) {
        for boundary in ["walls", "periodic"] {
            let gases = "gas=[{count=150,mass=1,radius=0.5,temperature=1},{count=50,mass=4,radius=0.8,temperature=1}]";
            let found = summary(&written(&format!("box={{packing=0.1,boundary='{boundary}'}}\n{gases}\nrun={{warm_up=5,until=40}}")), engine);
            let [light, heavy] = [0, 1].map(|k| found.species[k].pressure.unwrap().value / found.pressure.unwrap().value);
            assert!((light + heavy - 1.0).abs() < 1e-6 && (0.2..0.4).contains(&heavy), "{light} and {heavy}");
        }
    }

    fn a_granular_gas_follows_haffs_law_however_long_it_cools(engine) {
        let figure = &summary(&scene("granular", &["gas.0.count=500", "run.until=1e6"]), engine).figures[0];
        assert!((figure.value.unwrap() - figure.theory.unwrap()).abs() < 4.0 * figure.error.unwrap().hypot(figure.theory_error), "{figure:?}");
    }
}

#[test]
fn a_taut_string_dissipates_nothing_and_its_error_is_drift() {
    let swing = |interval: f64| {
        let ball = "ball={position=[5,2],velocity=[2,0],mass=1,radius=0.1,tether=[5,5]}";
        run(&written(&format!(
            "box={{size=[10,10],gravity=[0,-1]}}\n{ball}\nrun={{until=20,kick_interval={interval}}}"
        )))
    };
    let (coarse, fine) = (swing(0.1), swing(0.01));
    assert!(coarse.ledger.dissipated == 0.0 && coarse.energy_drift.abs() > 20.0 * fine.energy_drift.abs());
}
