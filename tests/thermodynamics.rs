//! Measurements against published and independently derived values.

use gasbox::{Engine, Summary};

use crate::rig::*;

pub fn helium_matches(engine: Engine, until: &str, precision: f64) -> Summary {
    let helium = summary(&scene("helium", &[&format!("run.until={until}")]), engine);
    assert_measures(helium.pressure, 107.8e3, 0.05e3, precision);
    assert_measures(helium.collision_rate, 1.40e12, 0.005e12, precision);
    assert_measures(helium.temperature, 298.0, 298.0 * 1e-6, precision);
    assert!(helium.speeds[0].fit.unwrap().p_value > 1e-4);
    helium
}

/// Z is the bulk's, less C/N.
pub fn fluids_match(engine: Engine, atoms: usize, collisions_per_atom: f64, precision: f64) {
    for (packing, z, c, rate) in
        [(0.05, 1.227485, 0.196, 0.77), (0.3, 3.983985, 1.188, 10.1), (0.45, 9.404139, 2.003, 28.4)]
    {
        let run = format!("run={{warm_up={},until={}}}", 40.0 / rate, (40.0 + collisions_per_atom) / rate);
        let fluid = summary(
            &scene("fluid", &[&format!("gas.0.count={atoms}"), &format!("box.packing={packing}"), &run]),
            engine,
        );
        assert_measures(fluid.compressibility, z - c / atoms as f64, 4e-5 * z, precision);
        assert_measures(fluid.collision_rate, fluid.collision_rate.unwrap().theory.unwrap(), 0.0, 4.0 * precision);
    }
}

on_both_engines! {
    fn helium_has_its_pressure_and_collision_rate(engine) {
        helium_matches(engine, by_engine(engine, "200 ns", "6 ns"), by_engine(engine, 0.005, 0.03));
    }

    fn z_matches_the_equation_of_state(engine) {
        fluids_match(engine, 500, by_engine(engine, 1000.0, 100.0), by_engine(engine, 0.005, 0.03));
    }

    fn equal_speeds_fail_the_fit_until_they_have_relaxed(engine) {
        let fit = |settings: &[&str]| summary(&scene("helium", settings), engine).speeds[0].fit.unwrap().p_value;
        assert!(fit(&["run.until=0"]) < 1e-9);
        assert!(fit(&["run.until=1.5 ns"]) > 1e-4);
    }

    fn a_mixture_shares_its_energy_and_follows_its_theory(engine) {
        let cold = "gas.1={count=150,mass=5,radius=1,temperature=0}";
        let mixture = summary(&scene("fluid", &["gas.0.count=150", cold, "run={warm_up=20,until=90}"]), engine);
        // The mixture's equation of state is about 0.3% low.
        assert_measures(mixture.compressibility, 3.506, 0.005 * 3.506, 0.01);
        assert!(mixture.speeds.iter().all(|speeds| speeds.fit.unwrap().p_value > 1e-4));
    }

    fn seventy_two_disks_have_the_published_pressure(engine) {
        let run = by_engine(engine, "run={warm_up=50,until=2000}", "run={warm_up=10,until=100}");
        let disks = summary(&scene("fluid", &["box.dimensions=2", "gas.0.count=72", "box.packing=0.65", run]), engine);
        assert_measures(disks.pressure, 6.901074, 0.0003, by_engine(engine, 0.003, 0.03));
    }

    fn disks_have_their_own_equation_of_state(engine) {
        let disks = summary(&scene("fluid", &["box.dimensions=2", "run={warm_up=5,until=65}"]), engine);
        assert_measures(disks.temperature, 1.0, 1e-6, 1e-6);
        // The allowance is the correction for 500 disks.
        assert_measures(disks.compressibility, 2.063261, 0.002, 0.01);
        assert!(disks.speeds[0].fit.unwrap().p_value > 1e-4);
    }
}

#[test]
fn a_long_run_tells_the_finite_law_from_maxwells() {
    let few = summary(&scene("fluid", &["gas.0.count=12", "box.packing=0.1", "run.until=40000"]), Engine::Cpu);
    assert!(few.speeds[0].fit.unwrap().p_value > 1e-4);
    let many = scene("fluid", &["gas.0.count=1e8"]);
    let mut against_maxwell = few.speeds[0].clone();
    against_maxwell.theory = gasbox::theory::SpeedLaw::new(many.model(), 0).map(|law| law.shares(1.0).into());
    assert!(against_maxwell.fitted().fit.unwrap().p_value < 1e-9);
}

#[test]
fn theory_is_dropped_where_its_conditions_fail() {
    let moving = "ball.0={position=[1,1,1],velocity=[9,0,0],mass=10,radius=0.5}";
    for (setting, reason) in [
        ("box.packing=0.52", "densely"),
        ("box.boundary=walls", "near the walls"),
        (moving, "drifts"),
        ("gas.0.lattice=fcc", "forgotten its start"),
    ] {
        let run = summary(&scene("fluid", &[setting, "run.until=0.1"]), Engine::Cpu);
        assert!(run.pressure.unwrap().theory.unwrap_err().contains(reason), "{setting}");
    }
}
