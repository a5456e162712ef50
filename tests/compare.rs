//! `compare` accepts the real engines, and rejects one with wrong physics.

use gasbox::{
    Engine, Scene,
    compare::{Comparison, compare_starts, statistical_checks},
};
use pollster::block_on;

use crate::rig::*;

/// Compares with the GPU engine's model changed behind the scene's back.
fn compare(scene: &Scene, change: impl Fn(&mut gasbox::model::Model)) -> Comparison {
    let start = scene.start().unwrap();
    let mut changed = start.clone();
    change(&mut changed.model);
    block_on(compare_starts(scene, [&start, &changed], &GPU, |_, _| {})).unwrap()
}

fn failed(comparison: &Comparison) -> Vec<&str> {
    comparison.checks.iter().filter(|check| !check.agree).map(|check| check.name).collect()
}

#[test]
fn the_engines_agree_until_chaos_parts_them_and_statistically_after() {
    let comparison = compare(&scene("fluid", &["run.until=8"]), |_| {});
    assert!(comparison.agree && comparison.checks.len() == 5);
    let looks = &comparison.hit_for_hit.looks;
    assert!(looks[0].separation < 1e-6 && looks.last().unwrap().astray > 0.9);
    assert!((1.2..4.0).contains(&comparison.hit_for_hit.growth_per_collision.unwrap()));
}

#[test]
fn atoms_a_little_too_small_fail_hit_for_hit() {
    let comparison = compare(&scene("helium", &["run.until=300 ps"]), |model| model.kinds[0].radius *= 0.99);
    assert!(!comparison.hit_for_hit.agree && !comparison.agree);
}

#[test]
fn atoms_too_small_fail_the_statistics() {
    let comparison = compare(&scene("fluid", &["run.until=8"]), |model| model.kinds[0].radius *= 0.97);
    assert_eq!(failed(&comparison), ["pressure", "collision_rate"]);
}

#[test]
fn a_wrong_mass_fails_the_temperature() {
    let comparison = compare(&scene("fluid", &["run.until=2.5"]), |model| model.kinds[0].mass *= 1.001);
    assert!(failed(&comparison).contains(&"temperature") && !comparison.agree);
}

#[test]
fn speeds_that_never_relax_fail_their_check() {
    let comparison = compare(&scene("helium", &["run.until=2 ns"]), |model| model.kinds[0].radius *= 0.1);
    assert!(failed(&comparison).contains(&"speeds"));
}

#[test]
fn scenes_with_parts_agree_too() {
    for scene in [
        scene("drop", &["run.until=2"]),
        scene("isotherm", &["gas.0.count=100", "run.until=1 ns"]),
        written(crate::actions::EVERYTHING),
    ] {
        assert!(compare(&scene, |_| {}).agree, "{}", scene.title);
    }
}

#[test]
fn simultaneous_hits_that_resolve_in_another_order_are_no_failure() {
    let ball = |x, y, vx| format!("{{position=[{x},{y},5],velocity=[{vx},0,0],mass=1,radius=0.5}}");
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 1, 0]] {
        let balls = [ball(2.0, 5.0, 1.0), ball(5.0, 5.5, 0.0), ball(5.0, 4.5, 0.0)];
        let balls = format!("ball=[{}]", order.map(|k| balls[k].as_str()).join(","));
        assert!(compare(&scene("fluid", &["gas=[]", "box.size=10", &balls, "run.until=6"]), |_| {}).agree);
    }
}

/// How many of so many comparisons fail between two correct runs that start a rounding error apart.
pub fn false_alarms(name: &str, settings: &[&str], seeds: u64) -> usize {
    let alarm = |&seed: &u64| {
        let mut scene = scene(name, settings);
        scene.seed = seed;
        let mut twin = scene.start().unwrap();
        twin.atoms.iter_mut().for_each(|atom| atom.velocity = atom.velocity.as_vec3().as_dvec3());
        let twin = block_on(gasbox::run(&scene, &mut Trial::new(&twin, Engine::Cpu).simulation, |_| {})).unwrap();
        statistical_checks(&summary(&scene, Engine::Cpu), &twin).iter().any(|check| !check.agree)
    };
    (0..seeds).filter(alarm).count()
}

#[test]
fn correct_runs_seldom_raise_an_alarm() {
    // At a rate of 1 in 1,000, three or more in 200 happen once in 900 tries.
    assert!(false_alarms("helium", &["run.until=1 ns"], 200) < 3);
}
