//! The same scene, seed and adapter give the same bits, however the run is watched.

use std::time::Duration;

use pollster::block_on;

use crate::rig::*;

on_both_engines! {
    fn looking_never_changes_the_run(engine) {
        let heavy = "gas.1={count=300,mass=3,radius=0.6,temperature=1,trails=5}";
        for (scene, flights) in [
            (scene("helium", &[]), 200.0),
            (scene("fluid", &[heavy, "box.boundary=[\"walls\",\"periodic\",\"periodic\"]"]), 12.0),
            (scene("fluid", &["gas.0.count=5000", "box.packing=0.03"]), 3.0),
            (written(crate::actions::EVERYTHING), 12.0),
        ] {
            let (start, until) = (scene.start().unwrap(), flights * scene.flight_time());
            let unwatched = Trial::new(&start, engine).at(until);

            let mut sampled = Trial::new(&start, engine);
            sampled.simulation.take_corners();
            for sample in 1..97 {
                block_on(sampled.simulation.advance(until * (f64::from(sample) / 97.0).powi(3))).unwrap();
                block_on(sampled.simulation.read()).unwrap();
                block_on(sampled.simulation.atoms()).unwrap();
            }
            let mut hurried = Trial::new(&start, engine);
            while hurried.simulation.time() < until {
                block_on(hurried.simulation.advance_within(until, Duration::ZERO)).unwrap();
                block_on(hurried.simulation.read()).unwrap();
            }
            for watched in [sampled.at(until), hurried.at(until)] {
                assert_eq!(watched.reading, unwatched.reading);
                assert!(watched.atoms == unwatched.atoms);
            }
        }
    }

    fn the_order_of_the_atoms_in_a_cell_does_not_break_ties(engine) {
        // Every ball is struck from two sides at once, and all of them share one cell.
        let row = |k: usize| [1.0, 3.0, 5.0].into_iter().zip([1.0, 0.0, -1.0]).map(move |(x, v)| {
            ball([x, 1.0 + 2.0 * (k % 7) as f64, 1.0 + 2.0 * (k / 7) as f64], [v, 0.0, 0.0])
        });
        let start = start(walled([400.0; 3]), (0..49).flat_map(row));
        let first = Trial::new(&start, engine).at(30.0);
        assert!(first.hits().0 >= 3 * 49);
        for _ in 0..3 {
            assert!(Trial::new(&start, engine).at(30.0).atoms == first.atoms);
        }
    }
}

#[test]
fn the_seed_decides_the_start() {
    let start = |seed| scene("helium", &[seed]).start().unwrap();
    assert_eq!(start("seed=7"), start("seed=7"));
    assert_ne!(start("seed=7").atoms[0], start("seed=8").atoms[0]);
}
