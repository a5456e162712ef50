//! Nothing that a run has found is lost, and no run hangs.

use gasbox::{Engine, Error, Simulation, model::Action, scene::Law};
use pollster::block_on;

use crate::{
    cli::{command, json, output},
    rig::*,
};

const GAS: &str = "gas={count=100,mass=1,radius=0.5,temperature=1}";

on_both_engines! {
    fn balls_that_touch_at_the_start_make_one_hit(engine) {
        let balls = "ball=[{position=[5,5],mass=1,radius=0.5},{position=[6,5],velocity=[-1,0],mass=1,radius=0.5}]";
        assert_eq!(summary(&written(&format!("box.size=[10,10]\nrun.until=1\n{balls}")), engine).pair_collisions, 1);
    }

    fn a_box_that_starts_empty_holds_a_gas_like_any_other(engine) {
        let found = summary(&written(&format!("box.size=10\nrun.until=20\n{}\naction={{at=1,add=100}}", GAS.replace("100", "0"))), engine);
        assert_measures(found.temperature, 2.0 * found.kinetic_energy / 300.0, 1e-5, 1e-3);
        assert!(found.pressure.unwrap().value > 0.1 && found.atoms == 100);
    }

    fn atoms_keep_their_ids(engine) {
        let actions = "action=[{at=1,remove=30},{at=2,add=5},{at=3,remove=30}]";
        let mut trial = Trial::of(&format!("box.size=1000\n{GAS}\n{actions}"), engine);
        let (first, last) = (trial.at(0.0).atoms, trial.at(4.0).atoms);
        let ids = Vec::from_iter(trial.simulation.ids().map(|id| id as usize));
        assert!(ids.len() == 45 && ids.is_sorted() && ids[44] >= 100);
        let kept = Vec::from_iter(ids.iter().zip(&last).filter(|own| *own.0 < 100));
        kept.iter().for_each(|&(&id, atom)| assert_near(atom.velocity.abs(), first[id].velocity.abs(), 1e-5));

        let (id, gone) = (ids[40], (0..).find(|id| !ids.contains(id)).unwrap());
        let nudge = |atom| Action::Nudge { atom, velocity: glam::DVec3::X };
        assert!(block_on(trial.simulation.apply(&nudge(gone))).unwrap_err().to_string().contains("removed"));
        block_on(trial.simulation.apply(&nudge(id))).unwrap();
        assert_near(trial.at(4.0).atoms[40].velocity, last[40].velocity + glam::DVec3::X, 1e-5);
    }

    fn a_failed_run_counts_its_hits_once_and_can_still_be_read(engine) {
        let mut trial = Trial::of(&format!("box.size=10\n{GAS}\nwall={{side='x+',velocity=-1}}"), engine);
        assert!(matches!(block_on(trial.simulation.advance(20.0)), Err(Error::Crushed | Error::Jammed)));
        let time = trial.simulation.time();
        let reading = block_on(trial.simulation.read()).unwrap();
        assert!(time > 8.0 && reading == block_on(trial.simulation.read()).unwrap());
        assert!((reading.container.size.x - (10.0 - time)).abs() < 1e-9 && (reading.kinetic_energy / (150.0 + reading.tally.ledger.work) - 1.0).abs() < 1e-4);
    }

    fn a_row_that_spans_a_jar_ends_the_run_or_is_passed(engine) {
        let text = "box={size=[8,30],gravity=[0,-1],restitution=0.5}\ncollisions.restitution=0.5\ngas={count=50,mass=1,radius=0.5,temperature=1}";
        let why = block_on(Trial::of(text, engine).simulation.advance(40.0)).err();
        assert!(why.is_none_or(|why| why.in_one_line().contains("a row of touching atoms spans the box")));
    }

    fn a_cloud_in_an_empty_box_follows_the_same_path_as_in_a_small_one(engine) {
        let start = |side: f64, boundary| {
            let gas = "gas={count=400,mass=1,radius=0.5,temperature=1,region=[[20,20,20],[30,30,30]]}";
            written(&format!("box={{size={side},boundary='{boundary}'}}\n{gas}")).start().unwrap()
        };
        for boundary in ["walls", "periodic"] {
            let mut large = start(2000.0, boundary);
            let mut small = start(50.0, boundary);
            small.atoms.clone_from(&large.atoms);
            large.trails.clear();
            let (mut large, mut small) = (Trial::new(&large, engine), Trial::new(&small, Engine::Cpu));
            assert_eq!(large.at(0.3).hits(), small.at(0.3).hits());
            assert!(large.at(10.0).hits().0 > 800);
        }
    }
}

#[test]
fn a_run_that_jams_writes_all_that_it_has() {
    let folder = Folder::new();
    let path = folder.write("jam.toml", format!("units='reduced'\nbox.size=10\n{GAS}\nwall={{side='x+',velocity=-0.1}}\nrun={{until=200,measure='profiles'}}"));
    let (text, error) = output(&mut command(&["run", &path, "--out", &folder.path("out")]), 1);
    assert!(text.contains("STOPPED EARLY") && error.contains("jam"), "{text}{error}");
    let found: serde_json::Value = serde_json::from_str(&folder.text("out/summary.json")).unwrap();
    let (time, packing) = (found["time"].as_f64().unwrap(), found["packing"].as_f64().unwrap());
    assert!(
        found["stopped"] == "jammed"
            && time > 80.0
            && (packing * (10.0 - 0.1 * time) - std::f64::consts::FRAC_PI_6).abs() < 1e-9
    );
    assert!(
        folder.text("out/series.csv").lines().count() > 50
            && folder.has("out/final.xyz")
            && folder.has("out/profiles.csv")
    );
}

#[test]
fn a_trajectory_cannot_be_a_result_by_another_path() {
    let folder = Folder::new();
    for path in ["./t/final.xyz", "t/../t/final.xyz", &folder.path("t/final.xyz")] {
        let mut run = command(&["run", "helium", "--until", "1ps", "--out", "t", "--trajectory", path]);
        assert!(output(run.current_dir(folder.path("")), 2).1.contains("written twice") && !folder.has("t"));
    }
}

#[test]
fn files_carry_the_ids() {
    let folder = Folder::new();
    let files = [
        "--trajectory",
        &folder.path("a.dump"),
        "--out",
        &folder.path("out"),
        "--set",
        "action.0={at='1 ps',remove=10}",
    ];
    output(command(&["run", "helium", "--until", "2ps"]).args(files), 0);
    let ids = |name: &str, column: usize| {
        let text = folder.text(name);
        Vec::from_iter(
            text.lines().rev().take(40).map(|line| line.split(' ').nth(column).unwrap().parse::<u32>().unwrap()),
        )
    };
    assert!(ids("out/final.xyz", 9)[0] > 39 && ids("out/final.xyz", 9).iter().map(|id| id + 1).eq(ids("a.dump", 0)));
}

#[test]
fn a_sweep_has_the_columns_of_all_its_runs() {
    let sweep = |scene, vary| output(&mut command(&["sweep", scene, "--atoms", "300", "--vary", vary]), 0).0;
    let (gases, sides) =
        (sweep("effusion", "gas.0.name=He,Ne,Kr"), sweep("helium", "box.size=[2e-8,2e-8],[2e-8,2e-8,2e-8]"));
    let column = crate::sweeps::column;
    assert!(column(&gases, "effusion_rate_0 (/s)").iter().all(|cell| cell.parse::<f64>().is_ok()));
    let filled = |name| Vec::from_iter(column(&sides, name).iter().map(|cell| !cell.is_empty()));
    assert_eq!([filled("pressure (N/m)"), filled("pressure (Pa)")], [[true, false], [false, true]]);
}

#[test]
fn the_library_refuses_what_no_scene_file_could_say() {
    use Action::*;
    let mut scene = scene("fluid", &["run.until=1"]);
    let mut simulation = block_on(Simulation::new(&scene, Engine::Cpu)).unwrap();
    let before = block_on(simulation.read()).unwrap();
    for action in [
        Restitution(2.0),
        Gravity(glam::DVec3::Y),
        Temperature { thermal_energy: -1.0 },
        Heat { energy: f64::NAN },
        HeatWall { side: 0, thermal_energy: Some(1.0) },
        Open { plate: 0, half: None },
        Add { kind: 1, count: 1, thermal_energy: 1.0, region: None },
        Burst { ball: 0, fragments: 2, speed: 1.0 },
        Nudge { atom: 500, velocity: glam::DVec3::X },
    ] {
        assert!(matches!(block_on(simulation.apply(&action)), Err(Error::Input(_))), "{action:?}");
    }
    assert_eq!(block_on(simulation.read()).unwrap().momentum, before.momentum);

    // A law that is added to a scene afterwards finds no trails, and says so.
    scene = written("box.size=[9,9]\nball={position=[5,5],velocity=[1,0],mass=1,radius=0.5}");
    scene.figures.push(Law::FreeFlight);
    assert!(summary(&scene, Engine::Cpu).figures[0].theory.unwrap_err().contains("no trails"));
}

#[test]
fn odd_input_is_named_or_kept_harmless() {
    let folder = Folder::new();
    output(
        &mut command(&["run", "fluid", "--until", "3", "--set", "gas.0.name=a\u{ffff}b", "--out", &folder.path("out")]),
        0,
    );
    assert!(folder.text("out/plots/speeds.svg").contains("a b"));
    let start = format!("start={}", folder.write("atoms.csv", "X (NM),Y (NM),Z (NM)\n1,1,1\n"));
    assert!(output(&mut command(&["run", "helium", "--set", &start]), 2).1.contains("wrong case"));
    assert!(
        output(&mut command(&["sweep", "fluid", "--vary", "box.packing=0.1..0.2:100001"]), 2)
            .1
            .contains("at most 100000 runs")
    );
}

#[test]
fn the_benchmark_has_a_row_for_each_job_that_could_grow_as_the_square() {
    let rows = json(&["bench", "--tasks", "--engine", "cpu", "--atoms", "100"]);
    let rows = rows["growth"].as_array().unwrap();
    assert!(rows.len() == 6 && rows.iter().all(|row| row["seconds"][1].as_f64() > Some(0.0)));
}
