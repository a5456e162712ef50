//! Restitution and drag, and the guard that keeps inelastic hits from never ending.

use crate::rig::*;

const FLOOR: &str = "box={size=[8,12],gravity=[0,-1],restitution=0.5}";

on_both_engines! {
    fn a_pair_rebounds_at_e_times_its_approach(engine) {
        for (mass, e) in [(1.0, 0.5), (3.0, 0.9), (30.0, 0.1), (1000.0, 0.7)] {
            let balls = format!("ball=[{{position=[7,10.6,10],velocity=[1,0,0],mass=1,radius=0.5}},{{position=[10,10,10],mass={mass},radius=0.5}}]");
            let state = Trial::of(&format!("box.size=20\ncollisions.restitution={e}\n{balls}"), engine).at(4.0);
            let (normal, [a, b]) = (glam::DVec3::new(0.8, -0.6, 0.0), [0, 1].map(|id| state.atoms[id].velocity));
            assert!(((b - a).dot(normal) / 0.8 - e).abs() < 1e-5);
            assert_near(a + mass * b, [1.0, 0.0, 0.0], 1e-5);
            assert!((state.reading.tally.ledger.dissipated - 0.5 * mass / (1.0 + mass) * 0.64 * (1.0 - e * e)).abs() < 1e-5);
        }
    }

    fn three_balls_in_a_row_do_not_collapse(engine) {
        let ball = |x, speed| format!("{{position=[{x},2,2],velocity=[{speed},0,0],mass=1,radius=0.5}}");
        let text = format!("box.size=[40,4,4]\ncollisions.restitution=0.05\nball=[{},{},{}]", ball(17.0, 1.0), ball(20.0, 0.0), ball(23.1, -1.0));
        let state = Trial::of(&text, engine).at(100.0);
        assert!(state.reading.tally.guarded_collisions > 0 && state.reading.kinetic_energy < 1e-5);
    }

    fn a_dropped_ball_rests_on_the_floor_long_after(engine) {
        for height in [6.0, 0.5] {
            let mut trial = Trial::of(&format!("{FLOOR}\nball={{position=[4,{height}],mass=1,radius=0.5}}"), engine);
            for time in [50.0, 100.01, 300.02] {
                let state = trial.at(time);
                assert!(state.atoms[0].position.y - 0.5 < 1e-3 && state.reading.tally.guarded_collisions > 0);
            }
        }
    }

    fn an_elastic_ball_that_starts_on_the_floor_stays_there(engine) {
        let state = Trial::of("box={size=[8,12],gravity=[0,-1]}\nball={position=[4,0.5],velocity=[0.1,0],mass=1,radius=0.5}", engine).at(20.0);
        assert_near(state.atoms[0].position, [6.0, 0.5, 0.0], 1e-3);
    }

    fn two_hundred_balls_settle_under_gravity(engine) {
        let text = "box={size=[10,8,10],gravity=[0,-1,0],restitution=0.5}\ncollisions.restitution=0.5\ngas={count=200,mass=1,radius=0.5,temperature=0.1}";
        let state = Trial::of(text, engine).at(by_engine(engine, 30.0, 14.0));
        assert!(state.reading.thermal_energy() < 0.005 && state.atoms.iter().all(|atom| atom.position.y < 3.5), "{}", state.reading.thermal_energy());
    }

    fn grains_dance_on_a_vibrating_floor(engine) {
        let text = format!("{FLOOR}\ncollisions.restitution=0.8\ngas={{count=24,mass=1,radius=0.5,temperature=0}}\nwall={{side='y-',amplitude=0.3,period=2}}");
        let state = Trial::of(&text, engine).at(30.0);
        assert!(state.reading.tally.ledger.work > 20.0 && state.reading.thermal_energy() > 0.02);
    }

    fn drag_slows_each_species_at_its_own_rate(engine) {
        let ball = |y, drag| format!("{{position=[1,{y}],velocity=[2,0],mass=1,radius=0.5,drag={drag}}}");
        let state = Trial::of(&format!("box.size=[20,6]\nball=[{},{},{}]", ball(1, 0.0), ball(3, 0.5), ball(5, 1.0)), engine).at(2.0);
        for (atom, x) in state.atoms.iter().zip([5.0, 5.0 - 4.0 * (-1f64).exp(), 3.0 - 2.0 * (-2f64).exp()]) {
            assert!((atom.position.x - x).abs() < 2e-5, "{} is not {x}", atom.position.x);
        }
    }
}
