//! Runs that are stopped and taken up again.

use std::{path::Path, process::Stdio};

use gasbox::{
    Engine, Overrides, Scene,
    model::Atom,
    run::{Checkpoint, Session, Source},
};
use pollster::block_on;
use serde_json::Value;

use crate::{
    cli::{command, json, output},
    rig::*,
};

fn start(scene: &Scene, engine: Engine) -> Session {
    block_on(Session::new(Source::Scene(Box::new(scene.clone())), engine)).unwrap()
}

fn go_to(session: &mut Session, time: f64) {
    while !block_on(session.step(time, |_| {})).unwrap() {}
}

/// Saves a run, and loads it again with this end and this engine.
fn resumed(mut session: Session, until: f64, engine: Engine) -> Session {
    let path = Folder::new();
    block_on(session.save(path.path("a.gasbox").as_ref())).unwrap();
    let overrides = Overrides { until: Some(format!("{until:?}")), ..Overrides::default() };
    block_on(Session::new(Source::load(&path.path("a.gasbox"), &overrides).unwrap(), engine)).unwrap()
}

fn timeless(mut summary: Value) -> Value {
    summary["collisions_per_second"] = Value::Null;
    summary
}

/// All that a run ends with, but for its speed.
fn finish(mut session: Session) -> (Value, Value, Vec<Atom>) {
    go_to(&mut session, f64::INFINITY);
    let summary = block_on(session.summary()).unwrap();
    (
        timeless(serde_json::json!(summary)),
        serde_json::json!(summary.series),
        block_on(session.simulation.atoms()).unwrap(),
    )
}

on_both_engines! {
    fn a_resumed_run_equals_the_unbroken_one_bit_for_bit(engine) {
        for scene in [
            scene("fluid", &["box.packing=0.49", "gas.0.count=256", "run={warm_up=0.2,until=2.5,measure='all'}"]),
            scene("helium", &["run.until=600 ps", "run.measure=all"]),
            scene("glass", &["gas.0.count=150", "gas.0.trails=0", by_engine(engine, "growth={rate=0.05,to=0.625}", "seed=2"), "run={warm_up=0.3,until=0.6,measure='all'}"]),
            scene("fluid", &["gas.0={count=150,mass=1,radius=0.5,temperature=1,well_depth=1,rotates=true}", "thermostat={temperature=2,time=0.3}", "run={warm_up=0.1,until=1,measure='clusters'}"]),
            written(&format!("{}\nrun.warm_up=1\nrun.measure='all'\nrun.figures='spreading'", crate::actions::EVERYTHING)),
        ] {
            let (unbroken, until) = (finish(start(&scene, engine)), scene.until());
            let mut session = start(&scene, engine);
            // At the start, before and at the warm-up, at an action, and at the end.
            for time in [0.0, 0.01 * until, scene.warm_up().unwrap_or(0.0), 0.5 * until, 0.77 * until, until] {
                go_to(&mut session, time);
                session = resumed(session, until, Engine::Auto);
                assert!(session.is_exact == Some(true) && session.simulation.engine() == engine);
            }
            assert!(finish(session) == unbroken, "{}", scene.title);

            // A run that has ended, and is then made longer, twice.
            let mut session = start(&scene.clone().with_until(&format!("{:?}", scene.warm_up().unwrap_or(0.0) + 0.013 * until)).unwrap(), engine);
            for end in [0.61 * until, until] {
                go_to(&mut session, f64::INFINITY);
                block_on(session.summary()).unwrap();
                session = resumed(session, end, engine);
            }
            let extended = finish(session);
            assert_eq!(extended.0, unbroken.0);
            assert!(extended == unbroken);
        }
    }

    fn a_run_goes_on_from_the_moment_of_a_contact_on_either_engine(engine) {
        let scene = written("box.size=[20,4,4]\nrun.until=8\nball=[{position=[2,2,2],velocity=[1,0,0],mass=1,radius=0.5},\
            {position=[5,2,2],mass=1,radius=0.5},{position=[6,2,2],mass=1,radius=0.5}]");
        for next in [Engine::Cpu, Engine::Gpu] {
            let mut session = start(&scene, engine);
            go_to(&mut session, 2.0);
            let (summary, _, atoms) = finish(resumed(session, 8.0, next));
            assert_eq!(summary["pair_collisions"], 2);
            [4.0, 5.0, 12.0].into_iter().zip(atoms).for_each(|(x, atom)| assert_near(atom.position, [x, 2.0, 2.0], 1e-4));
        }
    }

    fn a_dense_run_goes_on_on_the_other_engine(engine) {
        let scene = scene("fluid", &["box.packing=0.49", "run={warm_up=2,until=6,measure='all'}"]);
        let mut session = start(&scene, engine);
        go_to(&mut session, 3.3);
        let session = resumed(session, 6.0, by_engine(engine, Engine::Gpu, Engine::Cpu));
        assert_eq!(session.is_exact, Some(false));
        let (summary, z) = (finish(session).0, |summary: &Value, part: &str| summary["compressibility"][part].as_f64().unwrap());
        assert!((z(&summary, "value") - z(&summary, "theory")).abs() < 4.0 * z(&summary, "error") && z(&summary, "error") < 0.1);
        assert!(summary["energy_drift"].as_f64().unwrap().abs() < 1e-6 && summary["max_overlap"].as_f64() < Some(1e-4));
        assert!((0.005..0.05).contains(&summary["measurements"]["diffusion_coefficient"]["value"].as_f64().unwrap()));
    }
}

#[test]
fn the_scenes_of_the_cpu_engine_alone_resume_too() {
    for name in ["pendulum", "breakout", "billiard", "explosion", "reversal"] {
        let scene = scene(name, &[]);
        let mut session = start(&scene, Engine::Cpu);
        go_to(&mut session, 0.6 * scene.until());
        assert!(finish(resumed(session, scene.until(), Engine::Auto)) == finish(start(&scene, Engine::Cpu)), "{name}");
    }
}

/// These were written by the release that brought each version of the format, and must never be written anew.
#[test]
fn checkpoints_of_every_format_still_open() {
    for (name, atoms, collisions) in [("1-cpu", 41, 42), ("1-gpu", 41, 42), ("2-cpu", 38, 38), ("3-cpu", 38, 40)] {
        let path = format!("{}/tests/stored/version-{name}.gasbox", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(Checkpoint::read(Path::new(&path)).unwrap().time(), 2.0);
        for next in ["cpu", "gpu"] {
            let (end, later) =
                (json(&["run", &path, "--engine", next]), json(&["run", &path, "--engine", next, "--until", "4"]));
            assert_eq!(
                (&end["atoms"], &end["pair_collisions"], &later["time"]),
                (&atoms.into(), &collisions.into(), &4.0.into())
            );
            assert!(
                later["pair_collisions"].as_u64() > Some(collisions)
                    && later["energy_drift"].as_f64().unwrap().abs() < 1e-5
            );
            assert!(later["curves"]["diffusion"]["mean_square_displacement"][1].as_f64() > Some(0.0));
        }
    }
}

#[test]
fn a_truncated_or_damaged_file_is_refused_by_name() {
    let folder = Folder::new();
    json(&["run", "helium", "--until", "1 ns", "--out", &folder.path("")]);
    let whole = std::fs::read(folder.path("checkpoint.gasbox")).unwrap();
    let changed = |place: usize| (0..).zip(&whole).map(|(k, byte)| byte ^ u8::from(k == place)).collect::<Vec<_>>();
    for (bytes, cause) in [
        (Vec::new(), "truncated"),
        (whole[..15].to_vec(), "truncated"),
        (whole[..whole.len() - 1].to_vec(), "truncated"),
        ([&whole[..], b"\n"].concat(), "damaged"),
        (changed(whole.len() / 2), "damaged"),
        (changed(9), "later release"),
        (changed(0), "not a gasbox checkpoint"),
    ] {
        let message = output(&mut command(&["run", &folder.write("bad.gasbox", bytes)]), 2).1;
        assert!(message.contains("bad.gasbox") && message.contains(cause), "{message}");
    }
    let path = folder.path("checkpoint.gasbox");
    assert!(output(&mut command(&["run", &path, "--seed", "2"]), 2).1.contains("goes on as it was"));
    assert!(output(&mut command(&["run", &path, "--until", "0.5 ns"]), 2).1.contains("cannot end before"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_leaves_the_last_good_checkpoint() {
    let folder = Folder::new();
    json(&["run", "helium", "--until", "1 ns", "--out", &folder.path("")]);
    let (path, before) = (folder.path("checkpoint.gasbox"), std::fs::read(folder.path("checkpoint.gasbox")).unwrap());
    std::os::unix::fs::symlink("/dev/full", folder.path("checkpoint.gasbox.part")).unwrap();
    let message =
        output(&mut command(&["run", &path, "--until", "2 ns", "--out", &folder.path(""), "--overwrite"]), 1).1;
    assert!(message.contains("checkpoint.gasbox") && message.contains("No space left"), "{message}");
    assert!(std::fs::read(&path).unwrap() == before);
}

#[test]
#[cfg(unix)]
fn ctrl_c_and_a_kill_in_the_middle_of_a_write_lose_nothing() {
    let folder = Folder::new();
    let run = |source: &str, out: &str, options: &[&str]| {
        let mut command = command(&[
            "run",
            source,
            "--json",
            "--out",
            &folder.path(out),
            "--trajectory",
            &folder.path(&format!("{out}.xyz")),
        ]);
        command.args(options);
        command
    };
    let first = ["--atoms", "4000", "--until", "40", "--every", "4", "--engine", "cpu"];
    let unbroken = timeless(serde_json::from_str(&output(&mut run("fluid", "whole", &first), 0).0).unwrap());
    for (out, signal, options) in [("stopped", "-INT", &[][..]), ("killed", "-KILL", &["--checkpoint-every", "0"])] {
        let child = run("fluid", out, &[&first[..], options].concat())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (checkpoint, frames) = (format!("{out}/checkpoint.gasbox"), folder.path(&format!("{out}.xyz")));
        wait_until(|| std::fs::metadata(&frames).is_ok_and(|facts| facts.len() > 1_000_000));
        let send = |signal: &str| output(std::process::Command::new("kill").args([signal, &child.id().to_string()]), 0);
        // It is held still at a moment when a checkpoint is half written.
        let is_writing = || folder.has(&format!("{checkpoint}.part"));
        let is_caught = || {
            send("-STOP");
            if !is_writing() {
                send("-CONT");
                return false;
            }
            true
        };
        wait_until(|| signal == "-INT" || (is_writing() && is_caught()));
        send(signal);
        let stopped = child.wait_with_output().unwrap();
        assert!(!stopped.status.success() && !folder.has(&format!("{out}/summary.json")));
        assert_eq!(String::from_utf8_lossy(&stopped.stderr).contains("gasbox run "), signal == "-INT");
        let resumed = output(&mut run(&folder.path(&checkpoint), out, &[]), 0).0;
        assert_eq!(timeless(serde_json::from_str(&resumed).unwrap()), unbroken);
        assert!(folder.text(&format!("{out}.xyz")) == folder.text("whole.xyz"));
    }
}
