//! Walls that move, give heat or divide the box, and the parts that only the CPU engine has.

use gasbox::{Engine, Error};
use pollster::block_on;

use crate::rig::*;

const GAS: &str = "gas={count=200,mass=1,radius=0.5,temperature=1}";

on_both_engines! {
    fn a_wall_at_any_speed_returns_a_resting_ball_at_twice_that(engine) {
        for speed in [1e-6, 1.0, 1e3, 1e9] {
            for (side, sign, x) in [("x-", 1.0, 3.0), ("x+", -1.0, 17.0)] {
                let text = format!("box.size=[20,4,4]\nball={{position=[{x},2,2],mass=1,radius=0.5}}\nwall={{side='{side}',velocity={}}}", sign * speed);
                let state = Trial::of(&text, engine).at(4.5 / speed);
                assert_near(state.atoms[0].velocity / speed, [2.0 * sign, 0.0, 0.0], 1e-6);
                assert_near(state.atoms[0].position, [x + 4.0 * sign, 2.0, 2.0], 1e-4);
                assert!((state.reading.tally.ledger.work / (2.0 * speed * speed) - 1.0).abs() < 1e-6);
            }
        }
    }

    fn a_very_slow_wall_does_the_right_work(engine) {
        for speed in [3e-8, 1.03e-6, 7e-5] {
            let text = format!("box={{size=[1.2,40,40],boundary=['walls','periodic','periodic']}}\n\
                gas={{count=200,mass=1,radius=0.1,temperature=1}}\nwall={{side='x+',velocity=-{speed}}}");
            let mut trial = Trial::of(&text, engine);
            let (start, end) = (trial.at(0.0).reading, trial.at(600.0).reading);
            // Each hit may round an atom's energy by a part in 10⁷, and those add up as a random walk.
            let by_chance = 1e-7 * (end.tally.surface_collisions() as f64).sqrt() / 200.0;
            assert!(end.tally.wall_collisions[1] > 40_000 && end.tally.ledger.work > 0.0);
            assert!(end.drift_since(&start).abs() < by_engine(engine, 1e-12, 5.0 * by_chance), "{speed}: {:e}", end.drift_since(&start));
        }
    }

    fn nothing_tunnels_through_a_fast_wall(engine) {
        let state = Trial::of(&format!("box.size=[60,10,10]\n{GAS}\nwall={{side='x+',velocity=-300,to=20}}"), engine).at(0.2);
        assert!(state.reading.container.size.x == 20.0 && state.reading.kinetic_energy > 1e6);
    }

    fn a_wall_pulled_away_fast_leaves_the_temperature_as_it_was(engine) {
        let state = Trial::of(&format!("box.size=10\n{GAS}\nwall={{side='x-',velocity=-1000,to=-30}}"), engine).at(20.0);
        assert!((state.reading.thermal_energy() - 1.0).abs() < 1e-6 && state.atoms.iter().any(|atom| atom.position.x < -20.0));
    }

    fn each_ball_turns_at_its_own_radius_from_a_wall_or_a_partition(engine) {
        let ball = |y: f64, radius: f64| format!("{{position=[5,{y},5],velocity=[1,0,0],mass=1,radius={radius}}}");
        for barrier in ["box.size=10\nwall={side='y-',temperature=1}", "box.size=[20,10,10]\npartition={axis='x'}"] {
            let state = Trial::of(&format!("{barrier}\nball=[{},{}]", ball(2.0, 0.1), ball(6.0, 2.0)), engine).at(6.0);
            assert_near(state.atoms[0].position, [8.8, 2.0, 5.0], 1e-5);
            assert_near(state.atoms[1].position, [5.0, 6.0, 5.0], 1e-5);
        }
    }

    fn a_thermal_wall_brings_the_gas_to_its_temperature_and_to_maxwells_law(engine) {
        for size in ["[9,9,9]", "[25,25]"] {
            let run = summary(&written(&format!("box.size={size}\n{GAS}\nwall=[{{side='y-',temperature=3}},{{side='y+',temperature=3}}]\nrun={{warm_up=120,until=480}}")), engine);
            assert_measures(run.temperature, 3.0, 0.0, 0.03);
            assert!(run.speeds[0].fit.unwrap().p_value > 1e-4 && run.energy_drift.abs() < 1e-5 && run.ledger.heat > 0.0);
        }
    }

    fn an_oscillating_wall_follows_its_sine(engine) {
        let mut trial = Trial::of(&format!("box.size=10\n{GAS}\nwall={{side='z-',amplitude=1.5,period=8}}"), engine);
        for (time, place) in [(2.0, 1.5), (6.0, -1.5), (9.0, 1.5 * 0.5f64.sqrt())] {
            assert!((trial.at(time).reading.container.origin.z - place).abs() < 1e-9);
        }
    }

    fn a_piston_swings_about_the_volume_at_which_the_gas_holds_its_load(engine) {
        let text = "box.size=[60,20]\ngas={count=100,mass=1,radius=0.1,temperature=1}\nwall={side='x+',mass=500,load=0.125}";
        let mut trial = Trial::of(text, engine);
        let states: Vec<_> = (1..=80).map(|step| trial.at(40.0 * f64::from(step))).collect();
        // Nothing but the load works on the gas and its piston together.
        let (last, speed) = (&states[79].reading, trial.simulation.model().parts.walls[1].velocity);
        let total = last.kinetic_energy + 250.0 * speed * speed + 2.5 * last.container.size.x;
        assert!((total / (100.0 + 2.5 * 60.0) - 1.0).abs() < 0.01, "{total}");
        // Once the swing has died down, the energy is shared equally between the gas and the load, which gives 50. The
        // atoms' size and the piston's own energy add 0.4. Over 60 seeds this mean scatters by 0.35.
        let mean = states[10..].iter().map(|state| state.reading.container.size.x).sum::<f64>() / 70.0;
        assert!((mean - 50.4).abs() < 4.0 * 0.35, "{mean}");
    }

    fn a_light_piston_neither_heats_the_gas_nor_misleads_a_thermal_wall(engine) {
        let scene = |wall: &str| written(&format!("box.size=[20,8]\ngas={{count=30,mass=1,radius=0.2,temperature=1}}\nwall={{side='x+',mass=10,load=0.2{wall}}}\nrun.until={}", by_engine(engine, 6000, 700)));
        let mut trial = Trial::new(&scene("").start().unwrap(), engine);
        let last = trial.at(scene("").until()).reading;
        let total = last.kinetic_energy + 5.0 * trial.simulation.model().parts.walls[1].velocity.powi(2) + 1.6 * last.container.size.x;
        // Within the piston's own thermal energy.
        assert!((total - 62.0).abs() < 0.5, "{total}");
        assert_measures(summary(&scene(",temperature=1"), engine).temperature, 1.0, 0.0, by_engine(engine, 0.03, 0.1));
    }

    fn a_wall_sent_away_from_its_end_is_refused(engine) {
        let mut trial = Trial::of(&format!("box.size=10\n{GAS}\naction={{at=1,wall='x+',velocity=1,to=5}}"), engine);
        assert!(block_on(trial.simulation.advance(2.0)).unwrap_err().to_string().contains("away from its `to`"));
    }

    fn a_piston_driven_into_a_jam_stops_with_a_message(engine) {
        for (scene, speed) in [("box.size=[6,5,5]\ngas={count=40,mass=1,radius=0.5,temperature=1}", 0.5), ("box.size=4\nball={position=[1,1,1],mass=1,radius=0.5}", 1.0)] {
            let mut trial = Trial::of(&format!("{scene}\nwall={{side='x+',velocity=-{speed}}}"), engine);
            assert!(matches!(block_on(trial.simulation.advance(100.0)), Err(Error::Crushed)));
        }
    }

    fn a_closed_partition_holds_the_gas_and_feels_its_pressure(engine) {
        let gas = "gas={count=200,mass=1,radius=0.5,temperature=1,region=[[0,0,0],[10,10,10]]}";
        let run = written(&format!("box={{size=[20,10,10],gravity=[0.1,-0.2,0]}}\n{gas}\npartition={{axis='x'}}"));
        let state = Trial::new(&run.start().unwrap(), engine).at(30.0);
        let impulse = state.reading.tally.wall_impulse;
        assert!(state.atoms.iter().all(|atom| atom.position.x < 9.501) && impulse[1] == 0.0);
        let before: f64 = run.start().unwrap().atoms.iter().map(|atom| atom.velocity.x).sum();
        assert!((state.reading.momentum.x - before + impulse[6] - impulse[0] - 200.0 * 0.1 * 30.0).abs() < 1e-5 * impulse[6]);
    }

    fn an_opening_passes_only_balls_that_clear_its_edge(engine) {
        let passes = |y: f64, sideways: f64| {
            let text = format!("box.size=[20,10]\npartition={{axis='x',opening=3}}\nball={{position=[8,{y}],velocity=[1,{sideways}],mass=1,radius=0.5}}");
            let atom = Trial::of(&text, engine).at(4.0).atoms[0];
            (atom.position.x > 10.0, atom.velocity.y)
        };
        assert_eq!([passes(5.99, 0.0), passes(6.01, 0.0), passes(5.0, 0.5)], [(true, 0.0), (false, 0.0), (true, -0.5)]);
    }

    fn a_dense_gas_under_gravity_never_gets_into_a_partition(engine) {
        let mut trial = Trial::of(&format!("box={{size=[9,9,9],gravity=[0.3,-1,0]}}\n{GAS}\npartition={{axis='y',opening=[3,4],center=[4,5]}}"), engine);
        assert!((1..=40).map(|step| trial.at(0.5 * f64::from(step))).last().unwrap().reading.tally.wall_collisions[6] > 500);
    }
}

#[test]
fn a_falling_ball_meets_a_peg_where_it_should() {
    // It falls 2 to touch at 45°, and leaves sideways with all its speed.
    let text = "box={size=[20,10],gravity=[0,-1]}\nobstacle={position=[9,5],radius=0.91421356237309505}\nball={position=[10,8],mass=1,radius=0.5}";
    let state = Trial::of(text, Engine::Cpu).at(3.0);
    assert_near(state.atoms[0].position, [12.0, 5.5, 0.0], 1e-9);
    assert_eq!(state.reading.tally.obstacle_collisions, 1);
}

#[test]
fn a_ball_comes_to_rest_between_two_pegs() {
    let pegs = "obstacle={position=[4.3,3],radius=0.5,restitution=0.5,repeat=[2,1],spacing=[1.4,0]}";
    let state = Trial::of(
        &format!("box={{size=[10,10],gravity=[0,-1]}}\n{pegs}\nball={{position=[5.02,4.2],mass=1,radius=0.5}}"),
        Engine::Cpu,
    )
    .at(60.0);
    assert_near(state.atoms[0].position, [5.0, 3.0 + 0.51f64.sqrt(), 0.0], 3e-3);
}

#[test]
fn friction_holds_a_ball_on_a_gentle_slope() {
    let state =
        Trial::of("box={size=[9,9],gravity=[0,-0.5]}\nball={position=[4,4],mass=1,radius=0.5,friction=1}", Engine::Cpu)
            .at(100.0);
    assert_near(state.atoms[0].position, [4.0, 4.0, 0.0], 1e-5);
}

#[test]
fn a_wall_cannot_push_a_ball_off_its_tether() {
    let text = "box.size=[20,10]\nball={position=[10,5],mass=1,radius=0.5,tether=[8,5]}\nwall={side='x-',velocity=1}";
    assert!(block_on(Trial::of(text, Engine::Cpu).simulation.advance(15.0)).is_err());
}

#[test]
fn a_wall_that_runs_into_a_paddle_ends_the_run() {
    let text = "box.size=[20,10]\nball={position=[1,1],mass=1,radius=0.5}\npaddle={axis='y',position=[15,5],size=2}\nwall={side='x+',velocity=-1}";
    assert!(
        block_on(Trial::of(text, Engine::Cpu).simulation.advance(8.0)).unwrap_err().to_string().contains("run into")
    );
}

#[test]
fn a_brick_vanishes_at_its_first_hit() {
    let text = "box.size=[10,4]\nobstacle={position=[6,2],radius=0.5,vanishes=true}\nball={position=[1.5,2],velocity=[1,0],mass=1,radius=0.5}";
    let state = Trial::of(text, Engine::Cpu).at(16.0);
    assert_near(state.atoms[0].position, [8.5, 2.0, 0.0], 1e-9);
}

#[test]
fn a_paddle_returns_a_ball_faster_and_lets_others_by() {
    let balls = "ball=[{position=[5,4],mass=1,radius=0.5},{position=[7,4],mass=1,radius=0.4}]";
    let state = Trial::of(
        &format!("box.size=[10,20]\npaddle={{axis='y',position=[5,1.5],size=3,velocity=[0,1]}}\n{balls}"),
        Engine::Cpu,
    )
    .at(4.0);
    assert_near(state.atoms[0].position, [5.0, 8.0, 0.0], 1e-9);
    assert_eq!(state.atoms[1].velocity, glam::DVec3::ZERO);
}
