//! Counts, speeds and places at the edges of what the engines handle.

use glam::DVec3;
use pollster::block_on;

use crate::{hit_for_hit::follows_oracle, rig::*};

on_both_engines! {
    fn an_empty_box(engine) {
        let state = Trial::new(&start(walled([5.0; 3]), []), engine).at(3.0);
        assert_eq!((state.reading.time, state.hits(), state.atoms.len()), (3.0, (0, 0), 0));
    }

    fn a_gas_at_rest_stays_where_it_is(engine) {
        let start = scene("fluid", &["gas.0.temperature=0"]).start().unwrap();
        let state = Trial::new(&start, engine).at(1e12);
        assert_eq!(state.hits(), (0, 0));
        for (atom, before) in state.atoms.iter().zip(&start.atoms) {
            assert_near(atom.position, before.position, 1e-8);
        }
    }

    fn a_gas_nearly_at_rest_is_only_slow(engine) {
        let scene = scene("fluid", &["gas.0.temperature=1e-38", "gas.0.count=100"]);
        assert!(follows_oracle(&scene.start().unwrap(), engine, 2.0 * scene.flight_time()) > 1.0);
    }

    fn a_ball_crosses_the_box_a_hundred_times_between_two_samples(engine) {
        let fast = ball([2.0, 2.0, 2.0], [901.0, 0.0, 0.0]);
        let state = Trial::new(&start(walled([10.0; 3]), [fast]), engine).at(1.0);
        assert_eq!(state.reading.tally.wall_collisions[..6], [50, 50, 0, 0, 0, 0]);
        assert_near(state.atoms[0].position, [3.0, 2.0, 2.0], by_engine(engine, 1e-9, 1e-3));
        let state = Trial::new(&start(periodic([9.0; 3]), [fast, ball([2.0, 4.0, 2.0], [0.0; 3])]), engine).at(1.0);
        assert_near(state.atoms[0].position, [3.0, 2.0, 2.0], by_engine(engine, 1e-9, 1e-3));
    }

    fn a_hit_exactly_in_a_corner_sends_the_ball_back(engine) {
        let state = Trial::new(&start(walled([4.0; 3]), [ball([2.0; 3], [1.0; 3])]), engine).at(3.0);
        assert_eq!(state.reading.tally.wall_collisions[..6], [0, 1, 0, 1, 0, 1]);
        assert_eq!(state.atoms[0].velocity, -DVec3::ONE);
        assert_near(state.atoms[0].position, [2.0; 3], 1e-5);
    }

    fn hits_across_the_seam_of_a_narrow_periodic_box(engine) {
        for side in [2.9, 2.5, 2.1, 1.6] {
            let balls = [ball([0.1, 0.2, 0.3], [-1.0, 0.1, 0.0]), ball([0.1 + side / 2.0, 0.6, 0.8], [0.6, 0.0, -0.1])];
            assert!(follows_oracle(&start(periodic([side; 3]), balls), engine, 1.0) >= 1.0, "{side}");
        }
    }

    fn the_last_two_atoms_collide_at_counts_around_a_workgroup(engine) {
        for count in [2, 63, 64, 65, 255, 256, 257, 4096, 4097, 4351, 4352, 4353] {
            let resting = (0..count - 2).map(|k| ball([k % 17, k / 17 % 17, k / 289].map(|c| 1.0 + 2.0 * f64::from(c)), [0.0; 3]));
            let pair = [ball([35.0, 38.0, 38.0], [1.0, 0.0, 0.0]), ball([38.0; 3], [-1.0, 0.0, 0.0])];
            let state = Trial::new(&start(walled([40.0; 3]), resting.chain(pair)), engine).at(1.5);
            assert_eq!(state.hits(), (1, 0), "{count}");
            assert_eq!(state.atoms[count as usize - 1].velocity, DVec3::X);
        }
    }

    fn a_hundred_small_atoms_in_one_cell(engine) {
        // The large balls are too many to count as giants, so they set the size of the cells.
        let mut start = scene("fluid", &["gas.0.count=100", "box.size=7", "box.boundary=walls"]).start().unwrap();
        let small = start.atoms.iter().map(|atom| ball(atom.position.into(), atom.velocity.into()));
        let large = (0..20).map(|k| Ball { radius: 5.0, ..ball([20.0 + 11.0 * f64::from(k % 5), 20.0 + 11.0 * f64::from(k / 5), 40.0], [0.0, 0.0, 1.0]) });
        start = crate::rig::start(walled([80.0; 3]), small.chain(large));
        assert!(follows_oracle(&start, engine, 1.0) > 1.0);
    }

    fn trails_have_every_corner_once_however_often_they_are_fetched(engine) {
        let mut start = start(walled([4.0; 3]), [ball([2.0; 3], [0.0; 3]), ball([1.0, 3.3, 2.0], [1.0, 0.0, 0.0])]);
        start.trails = vec![1];
        for samples in [1, 7, 300] {
            let mut trial = Trial::new(&start, engine);
            let mut corners = trial.simulation.take_corners();
            for sample in 1..=samples {
                trial.at(30.0 * f64::from(sample) / f64::from(samples));
                corners.extend(trial.simulation.take_corners());
            }
            assert_eq!(corners.len(), 11);
            for (k, corner) in corners.iter().enumerate().skip(1) {
                assert!((corner.time - (3.0 * k as f64 - 0.5)).abs() < 1e-4 && corner.id == 1);
                assert_near(corner.position, [[0.5, 3.5][k % 2], 3.3, 2.0], 1e-5);
            }
        }
    }

    fn more_corners_than_their_buffer_holds_all_arrive(engine) {
        let start = scene("fluid", &["gas.0.count=1000", "gas.0.trails=1000", "box.packing=0.45"]).start().unwrap();
        let mut trial = Trial::new(&start, engine);
        trial.simulation.take_corners();
        let hits = trial.at(5.0).hits().0;
        assert!(hits > 66_000);
        assert_eq!(trial.simulation.take_corners().len() as u64, 2 * hits);
    }

    fn a_start_that_contradicts_itself_is_refused(engine) {
        let faults: [fn(&mut gasbox::model::Start); 3] =
            [|start| start.atoms[0].kind = 1, |start| start.atoms[0].velocity.x = f64::NAN, |start| start.trails = vec![1]];
        for fault in faults {
            let mut start = start(walled([5.0; 3]), [ball([2.0; 3], [1.0; 3])]);
            fault(&mut start);
            let refusal = block_on(gasbox::Simulation::from_start(&start, by_engine(engine, None, Some(&*GPU))));
            assert!(matches!(refusal, Err(gasbox::Error::Input(_))));
        }
    }

    fn time_cannot_run_backwards_or_for_ever(engine) {
        let mut trial = Trial::new(&start(walled([5.0; 3]), [ball([2.0; 3], [1.0; 3])]), engine);
        trial.at(1.0);
        for time in [0.5, f64::NAN, f64::INFINITY] {
            assert!(matches!(block_on(trial.simulation.advance(time)), Err(gasbox::Error::Input(_))));
        }
    }
}
