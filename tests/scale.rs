//! What only large runs meet: tiled starts, fetching ahead, and the adapter's limits.

use gasbox::{Engine, Gpu, Simulation, analysis, model::Start};
use pollster::block_on;

use crate::rig::*;

fn limited(choose: fn(wgpu::Limits) -> wgpu::Limits) -> Gpu {
    block_on(Gpu::open_on(&Gpu::instance(), choose)).unwrap()
}

/// Runs for `time`, checks energy and overlaps, and returns the simulation and its pair collisions.
fn exact_run(start: &Start, gpu: Option<&Gpu>, time: f64) -> (Simulation, u64) {
    block_on(async {
        let mut simulation = Simulation::from_start(start, gpu).await.unwrap();
        let before = simulation.read().await.unwrap();
        simulation.advance(time).await.unwrap();
        let (after, atoms) = (simulation.read().await.unwrap(), simulation.atoms().await.unwrap());
        assert!(after.drift_since(&before).abs() < 1e-7);
        assert!(analysis::max_overlap(&start.model, &atoms) < 1e-4);
        (simulation, after.tally.pair_collisions)
    })
}

#[test]
fn buffers_as_tight_as_those_of_50_million_atoms_cost_only_time() {
    let tight = limited(|_| wgpu::Limits { max_storage_buffer_binding_size: 43 * 64_000, ..Default::default() });
    for (packing, time) in [("box.packing=0.45", 0.015), ("box.packing=0.3", 0.04), ("box.packing=0.01", 2.0)] {
        let start = scene("fluid", &["gas.0.count=64000", packing]).start().unwrap();
        let [roomy, tight] = [None, Some(&tight)].map(|gpu| exact_run(&start, gpu, time).1);
        // Within one collision an atom, rounding changes only the few hits at the very end.
        assert!(roomy > 5000 && roomy.abs_diff(tight) <= 5, "{roomy} and {tight} at {packing}");
    }
    let refusal = block_on(Simulation::with_gpu(&scene("fluid", &["gas.0.count=66000"]), Engine::Gpu, Some(&tight)));
    assert!(refusal.err().unwrap().to_string().contains("hold about 60,000"));
}

#[test]
fn a_large_gas_is_placed_whole_and_clear_in_any_box() {
    let second = "gas.1={count=30011,mass=3,radius=0.7,temperature=1}";
    let ball = "ball.0={position=[20,20,20],mass=50,radius=6}";
    for settings in [
        &["box.packing=0.4", second][..],
        &["box.packing=0.3", "box.boundary=walls", ball, "partition.0={axis='x'}"],
        &["box.packing=0.55", "box.dimensions=2", "box.boundary=['walls','periodic']"],
        &["box.size=[400,300,4]", "box.boundary=walls"],
    ] {
        let start = scene("fluid", &[&["gas.0.count=100003"], settings].concat()).start().unwrap();
        let (model, container) = (&start.model, start.model.container);
        assert!(analysis::max_overlap(model, &start.atoms) < 1e-12, "{settings:?}");
        for atom in &start.atoms {
            let radius = model.kind(atom).radius;
            let clear = |side: usize| (atom.position[side / 2] - container.side(side)).abs() > radius - 1e-9;
            assert!(container.contains(atom.position) && container.sides().all(clear));
            assert!(!model.parts.plates.iter().any(|plate| plate.blocks(atom.position, radius, 0.0)));
        }
        assert!(exact_run(&start, None, 0.01).1 > 1000);
    }
}

#[test]
fn fetching_ahead_keeps_the_collision_rate() {
    let scene = scene("fluid", &["gas.0.count=260000", "box.packing=0.01"]);
    // ν = 0.13885 for each atom, and the count is close to Poisson's.
    let expected = 0.5 * 0.13885 * 260_000.0 * 2.0;
    assert!((exact_run(&scene.start().unwrap(), None, 2.0).1 as f64 - expected).abs() < 4.0 * expected.sqrt());
}

#[test]
fn auto_leaves_a_short_run_to_the_cpu() {
    let why = |until| {
        let simulation = block_on(Simulation::for_run(&scene("fluid", &["gas.0.count=5000", until]), Engine::Auto));
        simulation.unwrap().why_cpu().is_some_and(|why| why.contains("short"))
    };
    assert!(why("run.until=3") && !why("run.until=300"));
}
