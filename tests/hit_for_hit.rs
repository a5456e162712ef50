//! Both engines against the all-pairs oracle, for as long as chaos lets rounding stay small.

use gasbox::{Engine, model::Start};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::{oracle, rig::*};

/// Returns the pair collisions for each atom.
#[track_caller]
pub fn follows_oracle(start: &Start, engine: Engine, until: f64) -> f64 {
    let (expected, hits) = oracle::run(start, until);
    let state = Trial::new(start, engine).at(until);
    assert_eq!(state.hits(), hits);
    for (id, (found, expected)) in state.atoms.iter().zip(&expected).enumerate() {
        let error = start.model.container.separation(found.position, expected.position).length();
        let diameters = error / (2.0 * start.model.kind(found).radius);
        assert!(diameters < by_engine(engine, 1e-8, 1e-3), "atom {id} is {diameters} diameters from the oracle's");
    }
    2.0 * hits.0 as f64 / start.atoms.len() as f64
}

/// Balls of all sizes and masses, at a packing of 0.2.
fn mixed_balls(seed: u64) -> Start {
    let (mut rng, container) = (ChaCha8Rng::seed_from_u64(seed), walled([8.0, 7.0, 6.0]));
    let mut balls: Vec<Ball> = Vec::new();
    while start(container, balls.clone()).model.packing() < 0.2 {
        let (radius, mass): (f64, f64) = (rng.random_range(0.35..0.65), rng.random_range(1.0..5.0));
        let position = radius + glam::DVec3::from_array(rng.random()) * (container.size - 2.0 * radius);
        let velocity = (glam::DVec3::from_array(rng.random()) - 0.5) * 4.0 / mass.sqrt();
        if balls.iter().all(|other| other.position.distance(position) > other.radius + radius) {
            balls.push(Ball { position, velocity, mass, radius });
        }
    }
    start(container, balls)
}

fn gas(settings: &[&str]) -> (Start, f64) {
    let scene = scene("fluid", settings);
    (scene.start().unwrap(), scene.flight_time())
}

on_both_engines! {
    fn mixed_balls_in_a_walled_box(engine) {
        for seed in 0..4 {
            let start = mixed_balls(seed);
            assert!(start.atoms.len() >= 100);
            let collisions = follows_oracle(&start, engine, 0.75);
            assert!((2.5..4.0).contains(&collisions), "{collisions}");
        }
    }

    fn boxes_of_any_shape_and_boundary(engine) {
        for settings in [
            &["box.size=[40,3,2.5]", "box.boundary=[\"periodic\",\"walls\",\"periodic\"]"][..],
            &["box.size=[1.2,14,14]", "box.boundary=[\"walls\",\"periodic\",\"walls\"]"],
            &["box.size=[1.4,1.4,150]", "box.boundary=periodic"],
            &["box.size=[18,15]", "box.dimensions=2", "box.boundary=[\"periodic\",\"walls\"]"],
            &["box.size=[12,12,12]"],
        ] {
            let (start, flight) = gas(&[settings, &["gas.0.count=100"]].concat());
            assert!(follows_oracle(&start, engine, 1.5 * flight) > 0.5, "{settings:?}");
        }
    }

    fn under_gravity_and_with_restitution(engine) {
        for (seed, gravity, restitution) in [(0, [0.0, -1.5, 0.0], 1.0), (1, [0.7, -1.0, -0.4], 1.0), (2, [0.0, -1.0, 0.0], 0.7)] {
            let mut start = mixed_balls(seed);
            (start.model.parts.gravity, start.model.parts.restitution) = (gravity.into(), restitution);
            assert!(follows_oracle(&start, engine, 0.75) > 2.0);
        }
        let (mut disks, flight) = gas(&["gas.0.count=100", "box.dimensions=2", "box.boundary=walls", "box.gravity=[0,-0.5]"]);
        disks.model.parts.rest_speed = 0.0;
        assert!(follows_oracle(&disks, engine, 2.5 * flight) > 2.0);
    }

    fn a_few_giants_among_small_atoms(engine) {
        for boundary in ["box.boundary=walls", "box.boundary=periodic"] {
            let giants = "gas.1={count=2,mass=5,radius=3.5,temperature=4}";
            let (start, _) = gas(&["gas.0.count=400", giants, "box.size=[16,15,14]", boundary]);
            assert!(follows_oracle(&start, engine, 1.0) > 0.8);
        }
    }

    fn the_oblique_hit_has_its_textbook_result(engine) {
        for (mass, first, second) in [(1.0, [-0.05, 0.086603], [-0.15, -0.086603]), (5.0, [0.05, 0.144338], [-0.05, -0.028868])] {
            let small = |ball| Ball { radius: 0.1, ..ball };
            let balls = [ball([2.6, 2.1, 2.0], [-0.2, 0.0, 0.0]), Ball { mass, ..ball([2.0; 3], [0.0; 3]) }];
            let mut trial = Trial::new(&start(walled([4.0; 3]), balls.map(small)), engine);
            assert_eq!(trial.at(2.13397).hits(), (0, 0));
            let after = trial.at(2.13398);
            assert_near(after.atoms[0].velocity, [first[0], first[1], 0.0], 1e-6);
            assert_near(after.atoms[1].velocity, [second[0], second[1], 0.0], 1e-6);
        }
    }

    fn galperins_blocks_count_the_digits_of_pi(engine) {
        for (mass, digits) in [(100.0, 31), (10_000.0, 314)] {
            let balls = [ball([2.0, 1.0, 1.0], [0.0; 3]), Ball { mass, ..ball([5.0, 1.0, 1.0], [-1.0, 0.0, 0.0]) }];
            let (pairs, walls) = Trial::new(&start(walled([200.0, 2.0, 2.0]), balls), engine).at(100.0).hits();
            assert_eq!(pairs + walls, digits);
        }
    }

    fn random_small_gases(engine) {
        let config = ProptestConfig { cases: 24, failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() };
        proptest!(config, |(count in 2..40usize, packing in 0.02..0.22, periodic: [bool; 3], mass in 0.1..10.0, radius in 0.3..0.7, seed: u32)| {
            let boundary = format!("box.boundary={:?}", periodic.map(|periodic| if periodic { "periodic" } else { "walls" }));
            let other = format!("gas.1={{count={},mass={mass},radius={radius},temperature=1}}", count / 2);
            let settings = [format!("gas.0.count={count}"), other, format!("box.packing={packing}"), boundary, format!("seed={seed}")];
            let (start, flight) = gas(&settings.each_ref().map(String::as_str));
            follows_oracle(&start, engine, flight);
        });
    }
}
