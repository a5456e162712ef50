//! Each built-in scene against its own theory.

use gasbox::{Engine, Scene, analysis::Figure};

use crate::rig::*;

/// Scenes that take minutes on a software adapter. The quick tests run them on the CPU engine, the long ones on both.
pub const SLOW: [&str; 18] = [
    "piston",
    "isotherm",
    "carnot",
    "effusion",
    "atmosphere",
    "brownian",
    "conduction",
    "shock",
    "freezing",
    "condensation",
    "boiling",
    "joule",
    "demixing",
    "heat-capacity",
    "charles",
    "gay-lussac",
    "sound",
    "glass",
];

#[track_caller]
pub fn follows_theory(scene: &Scene, engine: Engine) {
    let run = summary(scene, engine);
    assert!(run.energy_drift.abs() < 1e-5 && run.max_overlap < 1e-4, "{}: {run:?}", scene.title);
    // Heats and works have no theory, and nor has a gas that was nudged.
    let has_none = |figure: &&Figure| figure.theory == Err("") || figure.key == "reversal_share_1";
    assert!(!run.figures.is_empty());
    // What these lessons claim has no closed form.
    for (key, range) in [
        ("caging_share", 0.6..1.0),
        ("jamming_packing", 0.635..0.65),
        ("order_first", 0.0..0.6),
        ("order_last", 0.6..1.0),
    ] {
        assert!(
            run.figures.iter().all(|own| own.key != key || range.contains(&own.value.unwrap())),
            "{:?}",
            run.figures
        );
    }
    for figure in run.figures.iter().filter(|figure| !has_none(figure)) {
        let (value, theory) =
            (figure.value.unwrap(), figure.theory.unwrap_or_else(|why| panic!("{}: {why}", scene.title)));
        let error = figure.error.unwrap_or(0.0).hypot(figure.theory_error);
        let off = if figure.bound.is_some() { (value - theory).max(0.0) } else { (value - theory).abs() };
        let is_precise = figure.error.unwrap_or(0.0).max(figure.theory_error) < 0.15 * theory;
        assert!(is_precise && off <= 4.0 * error, "{}: {figure:?}", scene.title);
    }
}

#[test]
fn squeezed_disks_freeze_and_a_slow_engine_comes_near_carnots_limit() {
    let order = values("freezing", &[]);
    assert!(order[0] < 0.5 && order[1] > 0.8, "{order:?}");
    assert!(values("carnot", &[])[0] > 0.4);
}

fn values(name: &str, settings: &[&str]) -> Vec<f64> {
    summary(&scene(name, settings), Engine::Cpu).figures.iter().map(|figure| figure.value.unwrap_or(f64::NAN)).collect()
}

on_both_engines! {
    fn scenes_follow_their_theory(engine) {
        for (name, _) in gasbox::scene::BUILT_IN {
            let scene = scene(name, &[]);
            let can = engine == Engine::Cpu || (scene.model().cpu_only_part().is_none() && !SLOW.contains(name));
            if can && !["helium", "fluid"].contains(name) {
                follows_theory(&scene, engine);
            }
        }
    }
}

#[test]
fn mechanics_matches_independent_values() {
    for (name, expected, tolerance) in
        [("pendulum", &[64.3351, 2.177717][..], 1e-3), ("galperin", &[314.0], 0.0), ("billiard", &[10.0], 1e-5)]
    {
        for (found, expected) in values(name, &[]).into_iter().zip(expected) {
            assert!((found / expected - 1.0).abs() <= tolerance, "{name}: {found}");
        }
    }
    let unguarded = values("drop", &["collisions.rest_speed=1e-5", "ball.1.drag=0", "run.until=8.584"])[1];
    assert!((unguarded - 8.583325).abs() < 1e-4, "{unguarded}");
}

#[test]
fn only_the_nudge_keeps_the_gas_from_returning() {
    assert!(values("reversal", &[])[1] < 0.8);
    assert_eq!(values("reversal", &["action.2.velocity=[0,0]"]), [1.0, 1.0]);
}

#[test]
fn a_thin_gas_is_said_to_return_only_while_it_does() {
    let shown = [150, 300, 600, 1200, 2400].map(|time| {
        let text = format!(
            "units='reduced'\nbox.size=[1500,2000]\naction={{at={time},reverse=true}}\nrun={{until={},figures='reversal'}}\n\
             gas=[{{count=1000,mass=1,radius=0.5,temperature=1,region=[[0,0],[450,2000]]}},\
             {{count=150,mass=1500,radius=0.5,temperature=1}}]",
            2 * time + 1
        );
        let run = summary(&Scene::parse(&text, "thin", &Default::default()).unwrap(), Engine::Cpu);
        let back = &run.figures[0];
        back.theory.inspect(|all| assert!(all - back.value.unwrap() <= 4.0 * back.theory_error, "{back:?}")).is_ok()
    });
    assert!(shown[0] && shown[1] && !shown[4], "{shown:?}");
}

#[test]
fn a_slower_engine_comes_nearer_to_carnots_limit() {
    let efficiency = |faster: f64| {
        let times = [0.0, 0.0, 3000.0, 4500.0, 4500.0, 6000.0].into_iter().enumerate();
        let mut settings: Vec<_> = times
            .flat_map(|(k, at)| {
                [format!("action.{k}.at={}", at / faster), format!("action.{k}.every={}", 9000.0 / faster)]
            })
            .collect();
        settings.extend([
            format!("action.0.velocity={}", -0.02 * faster),
            format!("action.3.velocity={}", 0.02 * faster),
            "run.until=90000".into(),
        ]);
        values("carnot", &settings.iter().map(String::as_str).collect::<Vec<_>>())[0]
    };
    assert!(efficiency(10.0) < efficiency(1.0) - 0.15);
}

#[test]
fn a_law_whose_conditions_fail_gives_no_theory() {
    for (name, settings, reason) in [
        ("piston", &["wall.0.velocity=-100", "run.until=0.3ns"][..], "too fast"),
        ("granular", &["gas.0.count=20000", "run.until=1"], "clusters"),
        ("effusion", &["partition.0.opening=60nm", "run.until=0.1ns"], "not small"),
        ("mixing", &["run.until=60ps"], "even itself out"),
        ("conduction", &["run.warm_up=0", "run.until=20"], "even itself out"),
        ("granular", &["gas.0.velocity=[1,0,0]", "run.until=1"], "drift"),
        ("drop", &["partition.0={axis='y',position=0.5}"], "in the way"),
        ("oblique", &["action.0={at=0,restitution=0.5}"], "action"),
        ("galperin", &["run.until=4"], "after the last hit"),
        ("explosion", &["run.until=5"], "side of the box"),
        ("bounce", &["box.gravity=[0,-1,0]"], "forces"),
        ("maxwell", &["run.warm_up=0", "run.until=20ps"], "not yet collided"),
        ("gay-lussac", &["action.0.at=20ps", "wall.0.temperature=900K", "run.until=40ps"], "has not come to"),
        ("sound", &["gas.0.count=400"], "lost among"),
    ] {
        let why = summary(&scene(name, settings), Engine::Cpu).figures[0].theory.unwrap_err();
        assert!(why.contains(reason), "{name}: {why}");
    }
}

#[test]
fn every_law_copes_with_every_kind_of_scene() {
    let laws: Vec<_> = gasbox::scene::Law::NAMES.iter().map(|law| law.0).collect();
    for (name, _) in gasbox::scene::BUILT_IN {
        for share in [0.0, 0.002] {
            let until = share * scene(name, &[]).until();
            let run = summary(&scene(name, &[&format!("run={{until={until:e},figures={laws:?}}}")]), Engine::Cpu);
            assert!(run.figures.len() >= laws.len());
        }
    }
}
