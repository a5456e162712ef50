//! `gasbox sweep`.

use crate::{
    cli::{command, json, output},
    rig::*,
};

pub fn column(text: &str, name: &str) -> Vec<String> {
    let mut sheet = csv::Reader::from_reader(text.as_bytes());
    let place = sheet.headers().unwrap().iter().position(|own| own == name).expect(name);
    sheet.records().map(|row| row.unwrap()[place].into()).collect()
}

#[test]
fn one_command_draws_the_equation_of_state() {
    let folder = Folder::new();
    let text = output(
        &mut command(&[
            "sweep",
            "fluid",
            "--vary",
            "box.packing=0.1..0.4:4",
            "--until",
            "8",
            "--out",
            &folder.path(""),
        ]),
        0,
    )
    .0;
    assert!(column(&text, "box.packing") == ["0.1", "0.2", "0.3", "0.4"] && folder.text("sweep.csv") == text);
    let [z, errors, theory] =
        ["", "_error", "_theory"].map(|ending| column(&text, &format!("compressibility{ending}")));
    let number = |cells: &[String], k: usize| cells[k].parse::<f64>().unwrap();
    assert!((0..4).all(|k| (number(&z, k) - number(&theory, k)).abs() < 4.0 * number(&errors, k)));
    assert_eq!(json(&["run", "fluid", "--until", "8"])["compressibility"]["value"], number(&z, 2));
    let plot = folder.text("sweep_compressibility.svg");
    assert!(plot.contains("theory") && plot.matches("<circle").count() == 4);
}

#[test]
fn keys_combine_and_seeds_repeat() {
    let vary = [
        "--vary",
        "gas.0.temperature=-173.15 °C..400 K:3:log",
        "--vary",
        "atoms=20,4e1",
        "--repeats",
        "2",
        "--seed",
        "7",
    ];
    let text = output(command(&["sweep", "helium", "--until", "300 ps", "--measure", "free_path"]).args(vary), 0).0;
    assert_eq!(column(&text, "gas.0.temperature")[..4], ["100 K", "200 K", "400 K", "100 K"]);
    assert_eq!(
        [column(&text, "atoms").concat(), column(&text, "seed").concat()],
        ["202020404040".repeat(2), "777777888888".into()]
    );
    assert!(column(&text, "mean_free_path (m)").iter().all(|cell| cell.parse::<f64>().is_ok()));
}

#[test]
fn a_sweep_resumes_where_it_stopped_and_keeps_another_from_its_folder() {
    let folder = Folder::new();
    let sweep = |values: &str, status| {
        output(&mut command(&["sweep", "fluid", "--until", "3", "--vary", values, "--out", &folder.path("")]), status)
    };
    let whole = sweep("box.packing=0.1,0.2,0.3", 0).0;
    // One row is whole, and marked to show that it is kept; the next was cut short.
    let marked = whole.replacen(",cpu,", ",kept,", 1);
    folder.write("sweep.csv", &marked[..marked.find("\n0.2").unwrap() + 40]);
    let (text, message) = sweep("box.packing=0.1,0.2,0.3", 0);
    assert!(message.contains("1 of 3") && text == marked && folder.text("sweep.csv") == marked);
    assert!(sweep("box.packing=0.1,0.2,0.3,0.35", 0).1.contains("3 of 4"));
    assert!(sweep("box.packing=0.15", 2).1.contains("--overwrite") && folder.text("sweep.csv").lines().count() == 5);
}

#[test]
fn overwriting_leaves_no_plot_of_the_old_sweep() {
    let folder = Folder::new();
    let sweep = ["sweep", "fluid", "--until", "3", "--vary", "box.packing=0.1,0.2", "--out", &folder.path("")];
    let has = |name: &str| std::fs::exists(folder.path(name)).unwrap();
    folder.write("sweep_mine.svg", "");
    output(command(&sweep).args(["--measure", "free_path"]), 0);
    assert!(has("sweep_mean_free_path.svg"));
    output(command(&sweep).arg("--overwrite"), 0);
    assert!(!has("sweep_mean_free_path.svg") && has("sweep_pressure.svg") && has("sweep_mine.svg"));
}

#[test]
fn a_bad_value_is_refused_before_any_run_and_a_failed_run_spares_the_rest() {
    for (vary, cause) in [
        ("box.packing=0.1,2", "packing of 1 or more"),
        ("box.packing=0,1,0,2", "twice"),
        ("box.packing=0.1..0.3", "FROM..TO:COUNT"),
        ("box.packing=0.1,0.9", "cannot be reached"),
        ("box.size=1,5 nm", "each value its unit"),
        ("atoms=1,000", "starts with a zero"),
        ("box.pakcing=0.1", "packing"),
    ] {
        let (text, message) = output(&mut command(&["sweep", "fluid", "--vary", vary]), 2);
        assert!(text.is_empty() && message.contains(cause), "{message}");
    }
    let undone = ["sweep", "fluid", "--atoms", "100", "--vary", "gas.0.count=200,300"];
    assert!(output(&mut command(&undone), 2).1.contains("cannot be varied too"));
    let crushing = ["sweep", "piston", "--atoms", "30", "--until", "20 ns", "--vary", "wall.0.to=0.9 nm,9 nm"];
    let (text, message) = output(&mut command(&crushing), 1);
    assert!(column(&text, "wall.0.to") == ["9 nm"] && message.contains("0.9 nm"), "{text} {message}");
}
