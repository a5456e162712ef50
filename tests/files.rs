//! The folder of a run, and its trajectories.

use gasbox::{Overrides, Scene, scene::BUILT_IN};

use crate::{
    cli::{command, json, output},
    rig::*,
};

#[test]
fn a_written_scene_gives_the_same_start_to_the_last_bit() {
    let everything = written(crate::actions::EVERYTHING);
    for scene in BUILT_IN.iter().map(|own| scene(own.0, &[])).chain([everything]) {
        for scene in scene.with_atoms(333).into_iter().chain([scene]) {
            let again = Scene::parse(&scene.to_toml(None), "again", &Overrides::default()).unwrap();
            assert!(again.start().unwrap() == scene.start().unwrap(), "{}", scene.title);
            assert_eq!(
                (again.to_toml(None), again.until(), again.warm_up()),
                (scene.to_toml(None), scene.until(), scene.warm_up())
            );
        }
    }
}

#[test]
fn a_folder_has_every_file_and_reproduces_itself() {
    let folder = Folder::new();
    let summary = json(&[
        "run",
        "helium",
        "--atoms",
        "300",
        "--seed",
        "9",
        "--until",
        "1 ns",
        "--measure",
        "all",
        "--out",
        &folder.path("a"),
    ]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&folder.text("a/summary.json")).unwrap(), summary);
    for (name, heading) in [
        ("series", "pressure (Pa)"),
        ("speeds", "speed_from (m/s)"),
        ("pressure_tensor", "pressure_xy_error (Pa)"),
        ("free_path", "mean_free_path_theory (m)"),
        ("pair_correlation", "r (m)"),
        ("diffusion", "mean_square_displacement (m^2)"),
        ("profiles", "density (m^-3)"),
        ("boltzmann_h", "time (s)"),
    ] {
        let mut sheet = csv::Reader::from_path(folder.path(&format!("a/{name}.csv"))).unwrap();
        assert!(sheet.headers().unwrap().iter().any(|own| own == heading), "{name}");
        assert!(sheet.records().map(Result::unwrap).count() > 0);
    }
    assert!(
        ["speeds", "series_pressure", "pair_correlation"]
            .iter()
            .all(|name| folder.text(&format!("a/plots/{name}.svg")).contains("<polyline"))
    );
    json(&["run", &folder.path("a/scene.toml"), "--out", &folder.path("b")]);
    // So does one whose atoms came from a file.
    json(&["run", &folder.path("a/final.xyz"), "--until", "100 ps", "--out", &folder.path("c")]);
    json(&["run", &folder.path("c/scene.toml"), "--out", &folder.path("d")]);
    for name in ["final.xyz", "series.csv", "speeds.csv"] {
        let text = |out: &str| folder.text(&format!("{out}/{name}"));
        assert!(text("a") == text("b") && text("c") == text("d") && text("a") != text("c"), "{name}");
    }
}

#[test]
fn nothing_is_replaced_unasked() {
    let folder = Folder::new();
    let run =
        |options: &[&str], status| output(command(&["run", "helium", "--until", "300 ps"]).args(options), status).1;
    let (out, frames) = (folder.path(""), folder.write("frames.xyz", "precious"));
    assert!(run(&["--out", &out, "--trajectory", &frames], 2).contains("frames.xyz exists"));
    assert!(folder.text("frames.xyz") == "precious" && !folder.has("scene.toml"));
    run(&["--out", &out, "--measure", "profiles"], 0);
    let before = folder.text("summary.json");
    assert!(run(&["--out", &out, "--seed", "5"], 2).contains("--overwrite") && folder.text("summary.json") == before);
    run(&["--out", &out, "--seed", "5", "--overwrite"], 0);
    assert!(folder.text("summary.json") != before && folder.text("frames.xyz") == "precious");
    assert!(!folder.has("profiles.csv") && !folder.has("plots/profiles_density.svg"), "no result of the old run stays");
    run(&["--out", &out, "--overwrite", "--trajectory", &folder.path("mistyped/a.xyz")], 1);
    folder.write("start.csv", "precious");
    assert!(run(&["--out", &out, "--overwrite"], 2).contains("no run wrote it") && folder.has("summary.json"));
}

#[test]
fn an_old_checkpoint_does_not_cut_a_longer_trajectory_unasked() {
    let folder = Folder::new();
    let (frames, checkpoint) = (folder.path("a.xyz"), folder.path("checkpoint.gasbox"));
    json(&["run", "helium", "--until", "300 ps", "--out", &folder.path(""), "--trajectory", &frames]);
    let longer = ["run", &checkpoint, "--until", "400 ps", "--trajectory", &frames];
    json(&longer);
    assert!(output(&mut command(&longer), 2).1.contains("frames from after the checkpoint"));
}

#[test]
fn a_trajectory_has_its_frames_and_changes_nothing() {
    let folder = Folder::new();
    let run = ["run", "fluid", "--until", "3", "--set", "run.warm_up=1"];
    let with = json(
        &[&run[..], &["--every", "0.3", "--trajectory", &folder.path("a.xyz"), "--trajectory", &folder.path("a.dump")]]
            .concat(),
    );
    assert_eq!(with["pressure"], json(&run)["pressure"]);
    assert_eq!(
        (folder.text("a.xyz").lines().count(), folder.text("a.dump").matches("ITEM: TIMESTEP").count()),
        (11 * 502, 11)
    );
    assert!(output(command(&run).args(["--trajectory", &folder.path("a.pdb")]), 2).1.contains(".lammpstrj"));
}

#[test]
fn a_users_text_stays_text() {
    let folder = Folder::new();
    let name = "gas.0.name='=1+1,\"<script>&'";
    json(&[
        "run",
        "fluid",
        "--set",
        name,
        "--set",
        "gas.1={count=99,mass=1,radius=0.5,temperature=1}",
        "--measure",
        "profiles",
        "--out",
        &folder.path(""),
    ]);
    let first = csv::Reader::from_path(folder.path("speeds.csv")).unwrap().into_records().next().unwrap().unwrap();
    assert_eq!(&first[0], "'=1+1,\"<script>&");
    assert!(
        folder.text("plots/speeds.svg").contains("&lt;script&gt;&amp;")
            && !folder.text("plots/profiles_density.svg").contains("<script")
    );
    assert_eq!(
        Scene::load(&folder.path("scene.toml"), &Overrides::default()).unwrap().species_name(0),
        "=1+1,\"<script>&"
    );
}
