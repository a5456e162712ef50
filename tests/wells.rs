//! Atoms that attract: exact events, bonds that are never lost, and the published liquid.

use gasbox::{
    Engine, Overrides, Scene, Simulation,
    model::{Action, Start, Well},
};
use pollster::block_on;

use crate::{hit_for_hit::follows_oracle, rig::*};

const WELL: &str = "gas.0.well_depth=1";

fn fluid(settings: &[&str]) -> Scene {
    scene("fluid", &[&[WELL], settings].concat())
}

/// Two atoms with a well of depth 1 and range 1.5. The second is at this offset, and has this velocity.
fn two(offset: [f64; 2], velocity: [f64; 2]) -> Start {
    let second = ball([50.0 + offset[0], 50.0 + offset[1], 50.0], [velocity[0], velocity[1], 0.0]);
    let mut start = start(periodic([100.0; 3]), [ball([50.0; 3], [0.0; 3]), second]);
    start.model.kinds[0].well = Well { depth: 1.0, range: 1.5 };
    start
}

/// Captures, releases and bounces at the edge, and then collisions.
fn events(state: &State) -> [u64; 4] {
    let tally = state.reading.tally;
    [tally.captures, tally.releases, tally.edge_bounces, tally.pair_collisions]
}

type Published = (usize, f64, f64, [f64; 2], [f64; 2]);

/// The dimensions, the density and kT; and the energy of an atom and Z with their errors, from Monte Carlo runs of 500 atoms.
pub const STATES: [Published; 4] = [
    (3, 0.1, 1.5, [-0.9219, 0.0015], [0.776, 0.003]),
    (3, 0.5, 2.0, [-3.6586, 0.0011], [1.345, 0.006]),
    (3, 0.8, 1.5, [-5.9437, 0.0019], [4.384, 0.014]),
    (2, 0.5, 1.2, [-1.7316, 0.0017], [1.230, 0.006]),
];

/// Runs each of those for about so many events.
pub fn states_match(engine: Engine, events: f64) {
    for (dimensions, density, kt, energy, z) in STATES {
        let (packing, time) =
            (density * gasbox::model::ball_volume(0.5, dimensions), events / 500.0 / (16.0 * density));
        let gas = format!(
            "gas={{count=500,mass=1,radius=0.5,temperature={kt},well_depth=1}}\nthermostat={{temperature={kt},time=0.3}}"
        );
        let run = format!("run={{warm_up={},until={}}}", 2.0 / density, 2.0 / density + time);
        let found = summary(
            &written(&format!("box={{packing={packing},dimensions={dimensions},boundary='periodic'}}\n{gas}\n{run}")),
            engine,
        );
        for (own, [value, error]) in [(found.well_energy.unwrap(), energy), (found.compressibility.unwrap(), z)] {
            assert!(
                (own.value - value).abs() < 4.0 * own.error.hypot(error) && own.error < 0.08 * value.abs(),
                "{own:?} is not {value}"
            );
        }
    }
}

/// Checks the bonds against a recount all the way through so many events.
pub fn bonds_last(engine: Engine, atoms: usize, events: u64) {
    let mut trial = Trial::new(&fluid(&["box.packing=0.35", &format!("gas.0.count={atoms}")]).start().unwrap(), engine);
    let step = events as f64 / (100.0 * atoms as f64);
    assert!((1..).map(|k| trial.at(f64::from(k) * step).hits().0).any(|done| done > events));
}

on_both_engines! {
    fn they_follow_the_oracle_event_for_event(engine) {
        let others = "gas.1={count=40,mass=3,radius=0.6,temperature=1,well_depth=-1.5,well_range=1.3}";
        for settings in [
            &["gas.0.count=120", "box.packing=0.3"][..],
            &["gas.0.count=120", "box.packing=0.4", "box.dimensions=2", "gas.0.well_range=2"],
            &["gas.0.count=60", others, "pair={gases=[0,1],well_depth=2}", "box.boundary=walls", "box.gravity=[0,-1,0]", "box.packing=0.2"],
        ] {
            let events = follows_oracle(&fluid(settings).start().unwrap(), engine, 0.25);
            assert!(events > 2.0, "{events}");
        }
    }

    fn energy_and_bonds_last_for_a_thousand_events_an_atom(engine) {
        bonds_last(engine, 150, 75_000);
    }

    fn energy_and_pressure_are_the_published_ones(engine) {
        states_match(engine, by_engine(engine, 6e5, 6e4));
    }

    fn a_pair_on_the_edge_grazing_it_or_just_able_to_leave(engine) {
        let after = |offset, velocity| events(&Trial::new(&two(offset, velocity), engine).at(3.0));
        // On the edge: it goes in, out, along it, or nowhere.
        assert_eq!(after([1.5, 0.0], [-1.0, 0.0]), [1, 1, 0, 1]);
        [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]].into_iter().for_each(|velocity| assert_eq!(after([1.5, 0.0], velocity), [0; 4]));
        assert_eq!(after([-2.0, 1.5 + 1e-5], [1.0, 0.0]), [0; 4]);
        assert_eq!(after([-2.0, 1.5 - 1e-5], [1.0, 0.0])[0], 1);
        // A speed of 2 along the line of centres is just what it takes.
        assert_eq!(after([1.2, 0.0], [2.00001, 0.0]), [0, 1, 0, 0]);
        assert_eq!(after([1.2, 0.0], [1.99999, 0.0])[..2], [0, 0]);
        assert!(after([1.2, 0.0], [2.0, 0.0])[1] <= 1);
        // Just inside, it slides around.
        let sliding = after([1.5 - 1e-7, 0.0], [0.0, 0.05]);
        assert!(sliding[..2] == [0, 0] && sliding[2] > 10, "{sliding:?}");
    }

    fn a_cold_crystal_and_one_whose_neighbours_are_on_the_edge(engine) {
        // The second neighbours of the latter are exactly 1.5 apart.
        for size in ["box.size=5.9", "box.size=6"] {
            let crystal = fluid(&["gas.0.count=256", size, "gas.0.lattice=fcc", "gas.0.temperature=0.05"]);
            let mut trial = Trial::new(&crystal.start().unwrap(), engine);
            trial.at(1e-5);
            block_on(trial.simulation.apply(&Action::Reverse)).unwrap();
            assert!(trial.at(1.0).hits().0 > 1000);
        }
    }

    fn a_periodic_box_of_barely_two_ranges_is_right_or_refused(engine) {
        let narrow = |size| fluid(&["gas.0.count=12", size]).start();
        assert!(narrow("box.size=[3,5,5]").unwrap_err().to_string().contains("two well ranges"));
        let start = narrow("box.size=[3.05,3.05,5]").unwrap();
        match block_on(Simulation::from_start(&start, (engine == Engine::Gpu).then(|| &*GPU))) {
            Ok(_) => assert!(follows_oracle(&start, engine, 0.6) > 2.0 && Trial::new(&start, engine).at(100.0).hits().0 > 1000),
            Err(why) => assert!(engine == Engine::Gpu && why.to_string().contains("2.5 well ranges")),
        }
        assert!(Trial::new(&narrow("box.size=[3.8,3.8,3.8]").unwrap(), engine).at(3.0).hits().0 > 100);
    }

    fn a_drop_of_10_000_atoms_holds_together_in_a_box_100_times_its_size(engine) {
        let drop = fluid(&["gas.0.count=10000", "box.size=115", "gas.0.region=[[0,0,0],[24.8,24.8,24.8]]", "gas.0.temperature=0.6", "run={until=1,measure='clusters'}"]);
        let found = summary(&drop, engine);
        assert!(found.energy_drift.abs() < by_engine(engine, 1e-10, 1e-6) && found.max_overlap < 1e-4);
        assert!(found.measurements[2].1.value > Some(9800.0) && found.edge_events > 50_000);
    }

    fn bonds_and_rotation_are_booked_through_every_action(engine) {
        let gases = "gas=[{count=90,mass=1,radius=0.5,temperature=1,well_depth=1,rotates=true},{count=30,mass=2,radius=0.4,temperature=1,well_depth=0.5}]";
        let actions = ["add=20,gas=0", "remove=25", "heat=30", "heat=9,liquid=true", "heat=-5,gas=1", "temperature=2", "nudge=3,velocity=[1,0,0]", "thermostat=0.8,time=0.1",
            "gravity=[0,-1,0]", "wall='x+',velocity=-0.3", "wall='y-',temperature=3", "restitution=0.8", "wall='x+',mass=100,load=1", "thermostat='off'", "reverse=true"];
        let timed: String = actions.iter().enumerate().map(|(k, action)| format!("{{at={},{action}}},", 0.1 * (k + 1) as f64)).collect();
        let mut trial = Trial::of(&format!("box.size=7\n{gases}\nball={{position=[3,3,3],mass=5,radius=1}}\naction=[{timed}]"), engine);
        for k in 1..=32 {
            let state = trial.at(0.05 * f64::from(k));
            assert_eq!(block_on(trial.simulation.bound_pairs()).unwrap().len() as u64, state.reading.bound_pairs);
        }
    }

    fn a_thermostat_keeps_the_momentum_and_gives_the_canonical_fluctuations(engine) {
        let held = ["gas.0.count=40", "gas.0.velocity=[1,0,0]", "thermostat={temperature=2,time=0.1}"];
        let state = Trial::new(&scene("fluid", &held).start().unwrap(), engine).at(3.0);
        assert_near(state.reading.momentum, [40.0, 0.0, 0.0], 1e-3);
        let run = by_engine(engine, "run={warm_up=1,until=1000,measure='heat_capacity'}", "run={warm_up=1,until=30,measure='heat_capacity'}");
        let found = summary(&scene("fluid", &[held[0], held[2], "gas.0.temperature=0", run]), engine);
        assert_measures(found.temperature, 2.0, 0.0, 0.03);
        let capacity = &found.measurements[0].1;
        assert!((capacity.value.unwrap() - 1.5 * 39.0 / 40.0).abs() < 4.0 * capacity.error.unwrap() && found.energy_drift.abs() < 1e-5, "{capacity:?}");
    }
}

#[test]
fn a_thin_gas_has_the_second_virial_term_and_a_liquid_has_no_theory() {
    let run = |packing| summary(&fluid(&["gas.0.temperature=2", "thermostat.temperature=2", packing]), Engine::Cpu);
    let thin = run("box.packing=0.005");
    // B = (2π/3)(1 − 2.375 (e^½ − 1))
    let (z, energy) = (thin.compressibility.unwrap(), thin.well_energy.unwrap());
    assert!((z.theory.unwrap() - (1.0 - 0.02 * 0.5407)).abs() < 3e-4 && z.theory_error < 0.002, "{z:?}");
    for own in [z, energy, thin.collision_rate.unwrap()] {
        assert!((own.value - own.theory.unwrap()).abs() < 4.0 * own.error.hypot(own.theory_error), "{own:?}");
    }
    let liquid = summary(&fluid(&["run.until=1"]), Engine::Cpu);
    assert!(liquid.pressure.unwrap().theory.unwrap_err().contains("too dense or too cold"));
}

#[test]
fn a_few_attracting_atoms_follow_the_theory_of_their_bonds_and_of_h() {
    let run = |seed: u64, keys: &str| {
        let text = format!(
            "units='reduced'\nseed={seed}\ngas={{count=52,mass=1,radius=0.5,temperature=1,well_depth=1.1}}\n{keys}"
        );
        summary(&Scene::parse(&text, "few", &Overrides::default()).unwrap(), Engine::Cpu)
    };
    for seed in 1..3 {
        let warm = run(seed, "box={size=40,boundary='periodic'}\nrun={until=2e5,measure='boltzmann_h'}");
        let h = crate::measurements::value(&warm, "boltzmann_h");
        assert!((h.value.unwrap() - h.theory.unwrap()).abs() < 4.0 * h.error.unwrap().hypot(h.theory_error), "{h:?}");
        // Pairs form hundreds of times, and yet hardly a sample finds one.
        let rare = run(seed, "box.size=[6000,6000]\nrun.until=5e7").well_energy.unwrap();
        assert!((rare.value - rare.theory.unwrap()).abs() < 4.0 * rare.error.hypot(rare.theory_error), "{rare:?}");
    }
}

#[test]
fn the_pressure_of_a_very_thin_gas_does_not_wait_for_its_rare_bonds() {
    let run = summary(&fluid(&["box.packing=1e-5", "gas.0.count=4000", "run={until=1e5}"]), Engine::Cpu);
    let z = run.compressibility.unwrap();
    assert!((z.value - z.theory.unwrap()).abs() < 4.0 * z.error.hypot(z.theory_error), "{z:?}");
    for own in [run.well_energy, run.collision_rate] {
        assert!(own.unwrap().theory.unwrap_err().contains("formed their bonds"));
    }
}

#[test]
fn known_gases_attract_by_name_and_mistakes_are_named() {
    let read = |keys: &str| {
        Scene::parse(
            &format!("box.size='9 nm'\n[[gas]]\ncount=9\ntemperature=90\n{keys}"),
            "test",
            &Overrides::default(),
        )
    };
    for keys in [
        "name='Ar'\nattracts=true",
        "name='argon'\nradius='168.5 pm'\nwell_depth='123.8 K'",
        "name='Ar'\nattracts=true\nwell_depth='10.668 meV'",
    ] {
        let kind = read(keys).unwrap().model().kinds[0];
        assert!(
            (kind.well.depth / 1.70924e-21 - 1.0).abs() < 1e-4 && (kind.radius / 168.5e-12 - 1.0).abs() < 1e-9,
            "{kind:?}"
        );
    }
    assert!(read("name='Ar'\nwell_depth='-50 K'").unwrap().model().kinds[0].well.depth < 0.0);
    for (keys, cause) in [
        ("name='Ar'\nwell_depth=124", "joules"),
        ("mass='4 u'\nradius='1 Å'\nattracts=true", "only a known gas"),
        ("name='Ar'\nwell_range=1", "from 1.01 to 3"),
        ("name='Ar'\n[[pair]]\ngases=['Ar']", "two gases"),
        ("name='Ar'\n[[pair]]\ngases=['Ar','Ne']", "no gas"),
        ("name='Ar'\n[thermostat]\ntemperature=0", "more than"),
    ] {
        let why = read(keys).unwrap_err().in_one_line();
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn the_lessons_show_what_they_promise() {
    let values = |name, settings: &[&str]| {
        Vec::from_iter(summary(&scene(name, settings), Engine::Cpu).figures.iter().map(|own| own.value.unwrap()))
    };
    let (parted, mixed) =
        (values("demixing", &["run.until=40"]), values("demixing", &["run.until=5", "pair.0.well_depth=1"]));
    assert!(parted[1] < 0.25 && mixed[1] > 0.45, "{parted:?} {mixed:?}");
    let (cooled, ideal) = (values("joule", &[]), values("joule", &["gas.0.attracts=false", "run.until=200 ps"]));
    assert!(cooled[1] < cooled[0] - 30.0 && (ideal[1] - ideal[0]).abs() < 1e-6, "{cooled:?} {ideal:?}");
}
