//! Adapters that go wrong, made by rewriting the shaders.

use std::sync::LazyLock;

use pollster::block_on;

use super::*;
use crate::{Engine, Simulation};

fn adapter(rewrite: fn(String) -> String) -> Gpu {
    block_on(Gpu::open()).expect("the GPU tests need an adapter").rewriting(rewrite)
}

/// Changes a shader that works out bounces, and fails if that has changed so that it no longer fits.
fn in_physics(source: String, changes: &[(&str, &str)]) -> String {
    changes.iter().filter(|_| source.contains("fn deflect")).fold(source.clone(), |source, (old, new)| {
        assert!(source.contains(old), "{old}");
        source.replace(old, new)
    })
}

/// A bounce in plain arithmetic, on a GPU whose quotients are one last bit too large.
static BIASED: LazyLock<Gpu> = LazyLock::new(|| {
    const PLAIN: &str = "let quotient = dot(r, b - a) / dot(r, r);
        let after = a + bitcast<f32>(bitcast<u32>(quotient) + 1u) * (share + share_rest) * r; //";
    adapter(|source| in_physics(source, &[("let after = (round", PLAIN)]))
});

fn fluid(atoms: u64) -> Scene {
    Scene::load("fluid", &Overrides { atoms: Some(atoms), ..Overrides::default() }).unwrap()
}

#[test]
fn the_check_catches_a_biased_division_and_no_run_takes_that_adapter() {
    let verdict = block_on(BIASED.examine()).unwrap();
    assert!(!verdict.passed && verdict.advantage(1_000_000, 0.3) == 0.0);
    assert!(verdict.findings.iter().all(|finding| finding.passed == (finding.test != Test::Drift)), "{verdict:?}");

    let auto = block_on(Simulation::with_gpu(&fluid(5000), Engine::Auto, Some(&BIASED))).unwrap();
    assert!(auto.engine() == Engine::Cpu && auto.why_cpu().unwrap().contains("the energy changed"));
    assert!(matches!(block_on(Simulation::with_gpu(&fluid(50), Engine::Gpu, Some(&BIASED))), Err(Error::Unfit { .. })));
}

#[test]
fn a_biased_division_and_square_root_leave_the_energy_of_a_real_gas_alone() {
    const BIAS: [(&str, &str); 2] = [
        ("parting * sqrt(max(before", "parting * 1.0000002 * sqrt(max(before"),
        ("(after - before) / gives", "1.0000002 * (after - before) / gives"),
    ];
    let set = ["gas.0.count=200", "gas.0.well_depth=1", "gas.0.rotates=true"].map(String::from).into();
    let start = Scene::load("fluid", &Overrides { set, ..Overrides::default() }).unwrap().start().unwrap();
    let mut simulation =
        block_on(Simulation::unchecked(&start, Some(&adapter(|source| in_physics(source, &BIAS))))).unwrap();
    let first = block_on(simulation.read()).unwrap();
    block_on(simulation.advance(10.0)).unwrap();
    assert!(block_on(simulation.read()).unwrap().drift_since(&first).abs() < 1e-6);
}

#[test]
fn the_watch_stops_a_run_with_a_biased_division_that_nobody_reads() {
    let sample = Gas::Dense.sample(256).unwrap();
    let mut simulation = block_on(Simulation::unchecked(&sample.start, Some(&BIASED))).unwrap();
    assert!(matches!(block_on(simulation.advance(200.0 * sample.flight)), Err(Error::Drift { .. })));
    assert!(block_on(simulation.atoms()).is_err() && block_on(simulation.read()).is_err());
}

#[test]
fn the_check_catches_missed_collisions() {
    let blind = adapter(|source| source.replace("< (*s).reach_squared", "< 0.2 * (*s).reach_squared"));
    let verdict = block_on(blind.examine()).unwrap();
    for test in [Test::CpuEngine, Test::SerialLoop] {
        assert!(!verdict.passed && verdict.findings.iter().any(|finding| finding.test == test && !finding.passed));
    }
}

#[test]
fn a_driver_that_refuses_a_shader_leaves_the_gas_to_the_cpu_and_can_still_draw() {
    let gpu = adapter(|source| source.replace("fn retrace(", "fn 1retrace("));
    let simulation = block_on(Simulation::with_gpu(&fluid(5000), Engine::Auto, Some(&gpu))).unwrap();
    assert!(simulation.why_cpu().unwrap().contains("failed its check") && gpu.check().is_ok());
}

const SUM: &str = "(round(a) + push * r_whole) + (a_rest + push * r_rest + push_rest * r)";

/// With a biased division besides, and over far more collisions than the check has time for in software.
fn keeps_energy(gpu: &Gpu) {
    for gas in [Gas::Dense, Gas::Walled] {
        let small = gas.sample(exactness::ATOMS).unwrap();
        assert!(block_on(exactness::against_cpu(gpu, &small)).unwrap().passed);
        assert!(block_on(exactness::against_serial_loop(gpu, &small)).unwrap().passed);
        let sample = gas.sample(2000).unwrap();
        let mut simulation = block_on(Simulation::unchecked(&sample.start, Some(gpu))).unwrap();
        block_on(simulation.advance(60.0 * sample.flight)).unwrap();
        assert!(block_on(simulation.read()).unwrap().tally.pair_collisions > 40_000);
        let (drift, limit) = (simulation.watch.drift, simulation.watch.rounding);
        assert!(drift.abs() < limit, "{drift} of {limit} in a {} gas", gas.name());
    }
}

#[test]
fn the_real_shaders_pass_with_their_sums_reassociated() {
    keeps_energy(&adapter(|source| {
        let changes = [
            (SUM, "a + (push + push_rest) * r"),
            (
                "(across - round(across)) + ((b - round(b)) - a_rest) - along * r_rest",
                "(b - a - along * r) - round(across)",
            ),
            (
                "dot(r_whole, round(across)) + (dot(r, across_rest) + dot(r_rest, round(across)))",
                "dot(r, across_rest + round(across))",
            ),
            (
                "(share * along - push) + share_rest * along + (share + share_rest) * along_rest",
                "(share + share_rest) * (along + along_rest) - push",
            ),
        ];
        in_physics(source, &changes)
    }));
}

#[test]
fn the_real_shaders_pass_with_their_sums_fused_and_their_divisions_biased() {
    keeps_energy(&adapter(|source| {
        let fused = "fma(vec3(push), r_whole, round(a)) + fma(vec3(push_rest), r, fma(vec3(push), r_rest, a_rest))";
        let changes = [
            (SUM, fused),
            ("(share * along - push)", "fma(share, along, -push)"),
            ("/ dot(r, r)", "* (1.0000002 / dot(r, r))"),
        ];
        in_physics(source, &changes)
    }));
}

#[test]
fn auto_follows_the_measured_speeds() {
    let speed = |packing, atoms, gpu| Speed { packing, atoms, gpu, cpu: 1e6 };
    let speeds =
        vec![speed(0.01, 2000, 1e5), speed(0.3, 2000, 2e6), speed(0.01, 100_000, 4e6), speed(0.3, 100_000, 8e7)];
    let verdict = Verdict { passed: true, speeds: speeds.clone(), ..Verdict::blank(&BIASED) };
    for Speed { packing, atoms, gpu, cpu } in speeds {
        assert!((verdict.advantage(atoms, packing) * cpu / gpu - 1.0).abs() < 1e-9);
    }
    let takes_gpu = |atoms, packing| verdict.advantage(atoms, packing) > 1.0;
    assert!(!takes_gpu(900, 0.3) && takes_gpu(1100, 0.3) && !takes_gpu(15_000, 0.001) && takes_gpu(25_000, 0.001));
    assert!(!takes_gpu(2000, 0.05) && takes_gpu(6000, 0.05));
    // Nothing is assumed of sizes past those that were timed.
    assert_eq!(verdict.advantage(50_000_000, 0.6), verdict.advantage(100_000, 0.3));
}
