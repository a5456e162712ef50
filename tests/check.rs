//! `gasbox check`, and what runs make of its verdict. The adapters that fail it are in `simulation/check/tests.rs`.

use serde_json::Value;

use crate::{
    cli::{command, output},
    rig::*,
};

#[test]
fn the_first_run_checks_the_adapter_and_later_ones_go_by_that() {
    let folder = Folder::new();
    let gasbox = |args: &[&str], status| output(command(args).env("GASBOX_CACHE", folder.path("")), status);
    let run = |engine, status| {
        let (out, err) =
            gasbox(&["run", "piston", "--atoms", "3000", "--until", "1 ps", "--json", "--engine", engine], status);
        (serde_json::from_str::<Value>(&out).unwrap_or_default()["engine"].clone(), err)
    };
    run("auto", 0);
    let path = std::fs::read_dir(folder.path("")).unwrap().next().unwrap().unwrap().path();
    let mut verdict: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert!(verdict["passed"] == true && verdict["findings"].as_array().unwrap().len() == 9, "{verdict}");

    for (speed, engine) in [(1e9, "gpu"), (1e3, "cpu")] {
        (0..4).for_each(|k| verdict["speeds"][k]["gpu"] = speed.into());
        std::fs::write(&path, verdict.to_string()).unwrap();
        let (taken, message) = run("auto", 0);
        assert!(taken == engine && message.contains("times as fast as") == (engine == "cpu"), "{message}");
    }

    (verdict["passed"], verdict["fault"]) = (false.into(), "it is cursed".into());
    (0..4).for_each(|k| verdict["speeds"][k]["gpu"] = 1e9.into());
    std::fs::write(&path, verdict.to_string()).unwrap();
    let (taken, message) = run("auto", 0);
    assert!(taken == "cpu" && message.contains("failed its check") && message.contains("cursed"), "{message}");
    assert!(run("gpu", 1).1.contains("gasbox check"));

    let text = gasbox(&["check"], 0).0;
    assert!(text.matches(" pass\n").count() == 9 && text.contains("The adapter passed"), "{text}");
    assert_eq!(run("gpu", 0).0, "gpu");
}
