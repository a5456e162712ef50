//! The `gasbox` program, as a user runs it.

use std::process::Command;

use serde_json::Value;

pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gasbox"));
    command
        .args(args)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .env("NO_COLOR", "1");
    command
}

/// Standard output and standard error.
#[track_caller]
pub fn output(command: &mut Command, status: i32) -> (String, String) {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{out}\n{err}");
    (out, err)
}

pub fn json(args: &[&str]) -> Value {
    serde_json::from_str(&output(command(args).arg("--json"), 0).0).unwrap()
}

fn file(text: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

const TWO_BALLS: &str = "units = 'reduced'\n[box]\nsize = [9, 9, 9]
[[ball]]\nposition = [2, 2, 2]\nvelocity = [1, 0, 0]\nmass = 1\nradius = 0.5
[[ball]]\nposition = [4, 2, 2]\nmass = 3\nradius = 0.5\n";

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_main_job_runs_in_the_terminal_and_says_so() {
    let (out, err) = output(&mut command(&["--until", "2 ns"]), 0);
    assert!(err.contains("in the terminal") && err.contains("no display"), "{err}");
    assert!(out.contains("kPa") && out.contains('█') && out.contains("The speeds follow Maxwell's law"), "{out}");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_adapter_auto_takes_the_cpu_and_says_so() {
    let run = |engine| {
        let mut command = command(&["run", "helium", "--atoms", "2e4", "--until", "300 ps", "--engine", engine]);
        command.env("VK_ICD_FILENAMES", "none").env("VK_DRIVER_FILES", "none");
        command
    };
    assert!(output(&mut run("auto"), 0).1.contains("CPU engine: no GPU was found"));
    assert!(output(&mut run("gpu"), 1).1.contains("no graphics adapter"));
}

#[test]
fn json_has_the_fixed_keys() {
    for engine in ["cpu", "gpu"] {
        let run = json(&[
            "run",
            "helium",
            "--engine",
            engine,
            "--atoms",
            "1_00",
            "--until",
            "0.5ns",
            "--set",
            "gas.0.temperature=77 K",
        ]);
        assert_eq!((&run["engine"], &run["atoms"], &run["time"]), (&engine.into(), &100.into(), &5e-10.into()));
        assert_eq!(run["adapter"].is_string(), engine == "gpu");
        assert!((run["temperature"]["value"].as_f64().unwrap() - 77.0).abs() < 1e-3);
        for key in [
            "pair_collisions",
            "wall_collisions",
            "energy_drift",
            "kinetic_energy",
            "max_overlap",
            "collisions_per_second",
        ] {
            assert!(run[key].is_number(), "{key}");
        }
        for (key, parts) in [
            ("pressure", ["value", "error", "theory"]),
            ("compressibility", ["value", "error", "theory"]),
            ("ledger", ["work", "heat", "dissipated"]),
        ] {
            assert!(parts.iter().all(|part| run[key][part].is_number()), "{key}");
        }
    }
}

#[test]
fn a_few_balls_are_shown_as_mechanics() {
    let file = file(TWO_BALLS);
    let run = json(&["run", file.path().to_str().unwrap(), "--until", "2"]);
    assert!(run["temperature"].is_null() && run["pressure"].is_null());
    assert_eq!(run["balls"][0], serde_json::json!({"position": [2.5, 2.0, 2.0], "velocity": [-0.5, 0.0, 0.0]}));
    let (text, _) = output(command(&["run"]).arg(file.path()), 0);
    assert!(text.contains("momentum") && !text.contains("temperature"), "{text}");
}

#[test]
fn empty_and_cold_scenes_run() {
    for engine in ["cpu", "gpu"] {
        for setting in [["--atoms", "0"], ["--atoms", "1"], ["--set", "gas.0.temperature=0"], ["--until", "0"]] {
            let (text, _) =
                output(command(&["run", "helium", "--engine", engine, "--set", "run.until=1ns"]).args(setting), 0);
            assert!(text.contains("pair collisions  0") && !text.contains("NaN") && !text.contains("inf"), "{text}");
        }
    }
}

#[test]
fn a_printed_scene_runs_as_the_built_in_one_does() {
    assert!(output(&mut command(&["scenes"]), 0).0.contains("helium"));
    let file = file(&output(&mut command(&["scenes", "helium"]), 0).0);
    let [printed, built_in] =
        [file.path().to_str().unwrap(), "Helium"].map(|scene| json(&["run", scene, "--until", "1 ns"]));
    assert_eq!(printed["pressure"], built_in["pressure"]);
}

#[test]
fn compare_reports_agreement_and_speed() {
    let (text, _) = output(&mut command(&["compare", "helium", "--until", "1 ns"]), 0);
    assert!(
        ["Hit for hit", "no fault", "collisions per second", "The engines agree."]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(json(&["compare", "helium", "--until", "10 ps"])["agree"], true);
}

#[test]
fn bench_times_both_engines_and_checks_them() {
    let bench = json(&["bench", "--atoms", "256", "--packing", "0.3", "--seconds", "0.05"]);
    let rows = bench["rows"].as_array().unwrap();
    assert_eq!(rows.iter().map(|row| row["engine"].as_str().unwrap()).collect::<Vec<_>>(), ["cpu", "gpu"]);
    assert!(rows.iter().all(|row| row["collisions_per_second"].as_f64() > Some(0.0) && row["faults"][0].is_null()));
    let tasks = output(&mut command(&["bench", "--tasks", "--atoms", "300"]), 0).0;
    assert!(tasks.contains("GPU 300") && tasks.contains("read checkpoint"));
    let (text, _) = output(&mut command(&["bench", "--engine", "cpu", "--atoms", "3001", "--seconds", "0.05"]), 0);
    assert!(["walls", "disks", "mixture", "gravity", "bytes/atom"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn figures_walls_and_the_guard_are_reported() {
    let (text, _) = output(&mut command(&["run", "drop"]), 0);
    assert!(
        ["comes to rest", "guarded hits", "dissipated", "mean force"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    let (text, note) = output(&mut command(&["run", "billiard", "--until", "1"]), 0);
    assert!(note.contains("only it has table friction") && text.contains("has not stopped yet"), "{note}{text}");
    let walls = &json(&["run", "billiard"])["walls"];
    assert_eq!([0, 1, 2, 3].map(|k| walls[k]["hits"].as_u64().unwrap()), [4, 4, 3, 3]);
}

#[test]
fn bad_options_are_refused_by_name() {
    for (args, cause) in [
        (&["helum"][..], "did you mean `helium`"),
        (&["missing.toml"], "cannot read missing.toml"),
        (&["helium", "--set", "gas.0.temprature=5"], "did you mean `temperature`"),
        (&["helium", "--set", "gas.0.radius=3 kg"], "is a mass, not a length"),
        (&["helium", "--set", "gas.0.temperature=-300 °C"], "below absolute zero"),
        (&["helium", "--set", "gas.5.count=1"], "count from 0"),
        (&["helium", "--set", "gas.0.radius=7nm"], "does not fit"),
        (&["helium", "--set", "box.packing=0.8"], "packing of 0.800 cannot be reached"),
        (&["helium", "--set", "box.packing=0.59"], "packing of 0.590 cannot be reached"),
        (&["fluid", "--set", "box.packing=0.74", "--set", "gas.0.count=501"], "cannot be reached"),
        (&["fluid", "--set", "box.packing=0.76", "--atoms", "1e6"], "cannot be reached"),
        (&["helium", "--until", "-1 ns"], "below zero"),
        (&["helium", "--until", "2"], "would never end"),
        (&["helium", "--set", "gas.0.mass=4"], "unit missing"),
        (&["helium", "--set", "box.packing=30"], "fraction of the box"),
        (&["helium", "--set", "box.size=[20nm,20nm,620pm]"], "one diameter wide along z"),
        (&["drop", "--set", "ball.1.drag=1e12"], "needs a kick every"),
        (&["billiard", "--engine", "gpu"], "table friction, which only the CPU engine has"),
        (&["fluid", "--set", "box.gravity=[0,-1,0]"], "fall for ever"),
        (&["fluid", "--set", "wall.0.side=x+"], "has no walls"),
        (&["piston", "--set", "wall.0.velocity=3"], "moves away"),
        (&["piston", "--set", "collisions.restitution=1.1"], "from 0 to 1"),
        (&["expansion", "--set", "action.0.partition=1"], "no partition 1"),
        (&["expansion", "--set", "action.0.reverse=true"], "does not go with"),
        (&["expansion", "--set", "action.0.open=false"], "does nothing"),
        (&["expansion", "--set", "gas.0.region.1.0=50nm"], "outside the box"),
        (&["pinball", "--set", "ball.0.position=[0.1,0.33]"], "overlaps a partition, a paddle or an obstacle"),
        (&["helium", "--atoms", "1.5"], "not a whole number"),
        (&["helium", "--atoms", "1e12"], "memory"),
        (&["helium", "--atoms", "5e8", "--engine", "gpu"], "memory"),
        (&["helium", "--set", "box.size=1 mm", "--engine", "gpu"], "precise enough"),
    ] {
        let (out, err) = output(command(&["run", "--json"]).args(args), 2);
        assert!(out.is_empty() && err.contains(cause), "{args:?}: {err}");
    }
}

#[test]
fn faults_in_a_file_point_at_their_line() {
    for (from, to, cause, line) in [
        ("velocity", "velocty", "unknown key `velocty`", 6),
        ("[4, 2, 2]", "[2.9, 2, 2]", "ball 1 overlaps ball 0", 10),
        ("[4, 2, 2]", "[4, 8.6, 2]", "ball 1 is not inside the box", 10),
        ("[4, 2, 2]", "[4, 2,5, 2]", "needs 3 entries", 10),
        ("mass = 3", "mass = '3 kg'", "reduced units", 11),
        ("mass = 3", "mass = nan", "not a mass", 11),
        ("mass = 3", "mass = 3 kg", "not valid TOML", 11),
        ("mass = 3", "mass\u{a0}= 3", "no-break space", 11),
        ("mass = 3\n", "", "needs `mass`", 9),
    ] {
        let (_, err) = output(command(&["run"]).arg(file(&TWO_BALLS.replace(from, to)).path()), 2);
        assert!(err.contains(cause) && err.contains(&format!(".toml:{line}:")), "{to}: {err}");
    }
}

#[test]
fn help_version_completions_and_adapters() {
    let text = |args: &[&str]| output(&mut command(args), 0).0;
    assert!(text(&["--help"]).contains("Examples:") && text(&["--version"]).contains(env!("CARGO_PKG_VERSION")));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(text(&["completions", shell]).contains("checkpoint-every"));
    }
    let listed = text(&["adapters"]);
    let run = |adapter: &str| json(&["run", "helium", "--until", "5 ps", "--engine", "gpu", "--adapter", adapter]);
    let name = run("0")["adapter"].as_str().unwrap().to_string();
    assert!(listed.starts_with(&format!("0  {name}")) && run(&name.to_uppercase())["adapter"] == name);
    assert!(output(&mut command(&["run", "helium", "--adapter", "99"]), 2).1.contains("no adapter"));
}
