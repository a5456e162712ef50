//! Balls that touch or nearly do, where hits come on top of each other.

use gasbox::Error;
use pollster::block_on;

use crate::rig::*;

/// Balls along x, from x = 3, with this gap between them.
fn row(count: usize, gap: f64, speed: impl Fn(usize) -> f64) -> impl Iterator<Item = Ball> {
    (0..count).map(move |k| ball([3.0 + k as f64 * (1.0 + gap), 1.0, 1.0], [speed(k), 0.0, 0.0]))
}

/// Equal balls on a line only ever trade velocities, so the end is known: the same ones, in rising order.
fn sorts_its_velocities(balls: Vec<Ball>, length: f64, until: f64, engine: gasbox::Engine) -> u64 {
    let mut expected: Vec<_> = balls.iter().map(|ball| ball.velocity.x).collect();
    expected.sort_by(f64::total_cmp);
    let state = Trial::new(&start(walled([length, 2.0, 2.0]), balls), engine).at(until);
    for (atom, expected) in state.atoms.iter().zip(expected) {
        assert_near(atom.velocity, [expected, 0.0, 0.0], 1e-7 * expected.abs());
    }
    state.hits().0
}

on_both_engines! {
    fn a_striker_meets_a_row_with_tiny_gaps(engine) {
        let striker = ball([1.5, 1.0, 1.0], [1.0, 0.0, 0.0]);
        let balls = std::iter::once(striker).chain(row(32, 0.001, |k| [0.003, -0.003][k % 2]));
        let hits = sorts_its_velocities(balls.collect(), 60.0, 12.0, engine);
        assert_eq!(hits, 32 + 16 * 17 / 2);
    }

    fn cradles_pass_one_hit_down_the_row(engine) {
        for count in [1002, 1100] {
            let balls = std::iter::once(ball([1.5, 1.0, 1.0], [1.0, 0.0, 0.0])).chain(row(count, 0.0, |_| 0.0));
            assert_eq!(sorts_its_velocities(balls.collect(), count as f64 + 10.0, 2.0, engine), count as u64);
        }
    }

    fn a_compressed_row_turns_itself_inside_out(engine) {
        let balls = row(1200, 0.0, |k| 1.0 - k as f64 / 599.5);
        assert_eq!(sorts_its_velocities(balls.collect(), 1210.0, 1.0, engine), 1200 * 1199 / 2);
    }

    fn a_slanting_cradle_settles(engine) {
        let direction = glam::DVec3::new(2.0, 3.0, 6.0) / 7.0;
        let along = |k: f64, speed: f64| ball((2.0 + direction * k).into(), (direction * speed).into());
        let balls = std::iter::once(along(-0.5, 1.0)).chain((1..6).map(|k| along(k.into(), 0.0)));
        let state = Trial::new(&start(walled([12.0; 3]), balls), engine).at(2.0);
        assert_near(state.atoms[5].velocity, direction, 1e-5);
        assert!(state.hits().0 < 100);
    }

    fn crystals_near_close_packing(engine) {
        for (packing, atoms) in [(0.70, 256), (0.73, 256), (0.73, 32), (0.73, 4)] {
            let scene = scene("fluid", &[&format!("box.packing={packing}"), &format!("gas.0.count={atoms}")]);
            assert!(Trial::new(&scene.start().unwrap(), engine).at(0.1).hits().0 > 5 * atoms);
        }
    }

    fn three_balls_meet_at_once(engine) {
        let inward = |k: i32| {
            let outward = glam::DVec3::from((glam::DVec2::from_angle(f64::from(k) * std::f64::consts::TAU / 3.0), 0.0));
            ball((10.0 + 2.0 * outward).into(), (-outward).into())
        };
        let state = Trial::new(&start(periodic([20.0; 3]), (0..3).map(inward)), engine).at(3.0);
        assert!(state.hits().0 >= 3);
        for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (state.atoms[a], state.atoms[b])) {
            assert!((a.position - b.position).dot(a.velocity - b.velocity) > 0.0);
        }
    }

    fn a_row_that_spans_the_box_is_reported_as_jammed(engine) {
        for count in [1, 8] {
            let balls = (0..count).map(|k| ball([0.5 + f64::from(k), 1.0, 1.0], [f64::from(k == 0), 0.0, 0.0]));
            let mut trial = Trial::new(&start(walled([count.into(), 2.0, 2.0]), balls), engine);
            assert!(matches!(block_on(trial.simulation.advance(1.0)), Err(Error::Jammed)));
        }
    }
}
