//! The long statistical runs: `scripts/test --test all long:: -- --ignored`.

use gasbox::Engine;

use crate::{compare::false_alarms, rig::*, thermodynamics, wells};

on_both_engines! {
    #[ignore = "long"]
    fn helium_to_half_a_percent(engine) {
        thermodynamics::helium_matches(engine, by_engine(engine, "2000 ns", "150 ns"), 0.005);
    }

    #[ignore = "long"]
    fn z_to_half_a_percent(engine) {
        thermodynamics::fluids_match(engine, 4000, by_engine(engine, 2000.0, 500.0), 0.005);
    }

    #[ignore = "long"]
    fn energy_holds_over_twelve_thousand_collisions_an_atom(engine) {
        let start = scene("fluid", &[]).start().unwrap();
        assert!(Trial::new(&start, engine).at(1200.0).hits().0 > 12_000 * 250);
    }

    #[ignore = "long"]
    fn bonds_equal_a_recount_after_a_hundred_million_events(engine) {
        wells::bonds_last(engine, 4000, 100_000_000);
    }

    #[ignore = "long"]
    fn square_wells_match_monte_carlo_closely(engine) {
        wells::states_match(engine, by_engine(engine, 2e7, 1e6));
    }

    #[ignore = "long"]
    fn the_slower_scenes_follow_their_theory(engine) {
        crate::lessons::SLOW.iter().for_each(|name| crate::lessons::follows_theory(&scene(name, &[]), engine));
    }

    #[ignore = "long"]
    fn a_million_atoms_end_to_end(engine) {
        let helium = summary(&scene("helium", &["run.until=10 ps"]).with_atoms(1_000_000).unwrap(), engine);
        assert!(helium.pair_collisions > 250_000 && helium.energy_drift.abs() < 1e-6 && helium.max_overlap < 1e-4);
        assert_measures(helium.pressure, helium.pressure.unwrap().theory.unwrap(), 0.0, 0.01);
    }
}

#[test]
#[ignore = "long"]
fn compare_raises_a_false_alarm_less_than_once_in_a_thousand_runs() {
    let heavy = "gas.1={count=20,mass=10,radius=0.7,temperature=1}";
    let alarms = [
        false_alarms("helium", &["run.until=400 ps"], 4000),
        false_alarms("helium", &["run.until=5 ns"], 2000),
        false_alarms("fluid", &["gas.0.count=60", "run.until=10"], 2000),
        false_alarms("fluid", &["gas.0.count=40", heavy, "box.boundary=walls", "run.until=25"], 2000),
    ];
    println!("false alarms in 10,000 runs: {alarms:?}");
    assert!(alarms.iter().sum::<usize>() < 10);
}

#[test]
#[ignore = "long"]
fn the_theory_of_walls_holds_wherever_it_is_shown() {
    let other = "gas.1={count=300,mass=4,radius=1,temperature=1}";
    for settings in [
        &["gas.0.count=50", "box.packing=0.017"][..],
        &["gas.0.count=1000", "box.packing=0.07"],
        &["gas.0.count=10000", "box.packing=0.2"],
        &["gas.0.count=1000", "box.size=[10,40,50]"],
        &["gas.0.count=400", "box.packing=0.1", "box.dimensions=2"],
        &["gas.0.count=300", "box.packing=0.035", other],
    ] {
        let mut gas = scene("fluid", &[settings, &["box.boundary=walls"]].concat());
        let (warm_up, span) = (100.0 * gas.flight_time(), 1e7 * gas.flight_time() / gas.model().atoms() as f64);
        gas = scene(
            "fluid",
            &[settings, &["box.boundary=walls", &format!("run={{warm_up={warm_up},until={}}}", warm_up + span)]]
                .concat(),
        );
        let run = summary(&gas, Engine::Cpu);
        println!("{settings:?}: {:?} {:?}", run.compressibility, run.collision_rate);
        for average in [run.compressibility, run.collision_rate] {
            let theory = average.unwrap().theory.unwrap();
            assert_measures(average, theory, 0.01 * theory, 0.002);
        }
    }
}

#[test]
#[ignore = "long"]
fn fuzzing_the_readers() {
    crate::fuzz::quantities(3_000_000);
    crate::fuzz::starts(1_000_000);
    crate::fuzz::checkpoints(&Vec::from_iter(0..100_000));
}

#[test]
#[ignore = "long"]
fn error_bars_are_honest_in_short_dense_and_heated_runs() {
    use crate::measurements::{assert_honest, coverage};
    for (name, settings, seeds) in [
        ("fluid", &["box.packing=0.45", "run={warm_up=2,until=6,measure='free_path'}"][..], 600),
        ("fluid", &["gas.0.count=4000", "run={warm_up=1,until=2}"], 600),
        ("fluid", &["box.packing=0.05", "box.boundary=walls", "run={warm_up=20,until=80}"], 1000),
        ("helium", &["wall.0={side='y-',temperature=298}", "run={warm_up='1 ns',until='30 ns'}"], 600),
    ] {
        assert_honest(&coverage(name, settings, Engine::Cpu, seeds), seeds);
    }
}

#[test]
#[ignore = "long"]
fn the_theories_that_are_shown_hold_in_random_scenes() {
    crate::random_scenes::theories_hold(525);
}
