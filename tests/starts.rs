//! Scenes that start from a file of atoms. The tests of the Python package hold these files against ASE and OVITO.

use gasbox::{Engine, Overrides, Result, Scene, model::Start, units::DALTON};

use crate::{cli::json, rig::*};

pub const SHEET: &str =
    "x (nm),y (nm),z (nm),vx (m/s),vy (m/s),vz (m/s),species\n1.5,2,3,100,-250.5,0,He\n4,2.25,3,0,0,1e3,Ar\n";
pub const XYZ: &str = "2\nLattice=\"100 0 0 0 100 0 0 0 100\" Properties=species:S:1:pos:R:3:velo:R:3 pbc=\"F F T\" units=Angstrom-amu-eV\nHe 15 20 30 0.1 0 0\nAr 40 22.5 30 0 0 0.2\n";

fn start_from(name: &str, bytes: impl AsRef<[u8]>, rest: &str) -> Result<Start> {
    let folder = Folder::new();
    folder.write(name, bytes);
    Scene::load(&folder.write("scene.toml", format!("start = '{name}'\n{rest}")), &Overrides::default())?.start()
}

fn from_sheet(text: impl AsRef<[u8]>) -> Result<Start> {
    start_from("atoms.csv", text, "box.size = '10 nm'")
}

#[test]
fn a_sheet_gives_the_same_atoms_however_it_was_saved() {
    let clean = from_sheet(SHEET).unwrap();
    assert_near(clean.atoms[0].position, [1.5e-9, 2e-9, 3e-9], 1e-24);
    assert!(clean.atoms[0].velocity.y == -250.5 && clean.model.kinds[1].mass == 39.948 * DALTON);
    for text in [
        format!("\u{feff}{}", SHEET.replace('\n', "\r\n")),
        SHEET.replace(',', ";").replace('.', ","),
        SHEET.replace(',', "\t"),
        format!("My atoms,,,\n,,,\n{SHEET},,,,,,\n\n"),
        SHEET.replace(',', " , ").replace("vx", "V_X").replace("He", "HE").replace("-250", "−250"),
        SHEET
            .replace("x (nm)", "X [nm]")
            .replace("y (nm)", "y / nm")
            .replace("vz (m/s)", "vz / (m/s)")
            .replace("1.5,", "\"15\u{a0}Å\",")
            .replace("1e3", "1.00E+03"),
    ] {
        let start = from_sheet(&text).unwrap();
        assert_eq!(start.model, clean.model);
        for (a, b) in start.atoms.iter().zip(&clean.atoms) {
            assert!(a.position.distance(b.position) < 1e-24 && a.velocity == b.velocity, "{text}");
        }
    }
}

#[test]
fn a_fault_in_a_sheet_is_named_with_its_line() {
    for (text, cause) in [
        (SHEET.replace("2.25", "NaN"), "line 3: `y`"),
        (SHEET.replace("2.25", "inf"), "line 3: `y`"),
        (SHEET.replace("2.25", ""), "line 3: `y`"),
        (SHEET.replace("2.25", "2,25"), "line 3: it has more cells"),
        (
            SHEET.replace(',', ";").replace("1.5", "1,500").replace("-250.5", "1").replace("2.25", "2"),
            "decimals or thousands",
        ),
        (
            SHEET.replace(',', ";").replace("1.5", "1").replace("-250.5", "1.200").replace("2.25", "2"),
            "decimals or thousands",
        ),
        (SHEET.replace(" (m/s)", "_m_s"), "vx_m_s"),
        (SHEET.replace("species", "species,mass").replace("He", "He,3").replace("Ar", "Ar,36"), "unit missing"),
        (SHEET.replace("x (nm)", "x (kg)"), "line 1"),
        (SHEET.replace("vz (m/s)", "w"), "needs its vx, vy or vz"),
        (SHEET.replace("species", "radius").replace("He", "-1").replace("Ar", "1"), "line 2: a mass or a size"),
        (SHEET.replace("Ar", "Uuo"), "no mass"),
        (SHEET.replace("4,2.25", "1.6,2"), "overlap"),
        (SHEET.replace("4,2.25", "-4,2"), "atom 1 of the start is outside"),
        (SHEET.split_once('\n').unwrap().1.into(), "no header"),
    ] {
        let message = from_sheet(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(from_sheet(b"x (\xc5),y\n").unwrap_err().to_string().contains("UTF-8"));
}

#[test]
fn a_scene_may_not_contradict_its_start() {
    let (folder, sheet) = (Folder::new(), "x,y,vx,vy,mass\n1,1,1,0,2\n3,1,0,0,3");
    let text = "units='reduced'\nbox.size=[5,5]\ngas={mass=2,radius=0.5}";
    assert!(start_from("a.csv", sheet, text).unwrap_err().to_string().contains("another mass, 3"));
    let load = |setting: &str| {
        let set = vec![format!("start={}", folder.write("a.csv", sheet)), setting.into()];
        Scene::parse(text, "test", &Overrides { set, ..Overrides::default() })
    };
    assert!(load("gas.0.mass=7").unwrap().model().kinds.iter().all(|kind| kind.mass == 7.0));
    assert!(load("gas.0={radius=0.5,temperature=2}").unwrap_err().to_string().contains("no effect"));
}

#[test]
fn an_xyz_file_brings_its_box_and_its_last_frame() {
    let clean = start_from("a.xyz", XYZ, "").unwrap();
    assert!(
        clean.model.container.periodic == [false, false, true] && (clean.model.container.size.x - 1e-8).abs() < 1e-22
    );
    // One of ASE's units of speed is √(eV/u).
    assert_near(clean.atoms[0].velocity, [982.269475, 0.0, 0.0], 1e-6);
    let moved = XYZ.replace("15 20", "-35 20").replace("40 22", "-10 22").replace("pbc", "origin=\"-50 0 0\" PBC");
    for text in [format!("\u{feff}{}\r\n", XYZ.replace('\n', "\r\n")), XYZ.replace("He 15", "He 77") + XYZ, moved] {
        assert_eq!(start_from("a.xyz", text, "").unwrap(), clean);
    }
    for (text, cause) in [
        (XYZ.replace("2\nL", "3\nL"), "cut short"),
        (XYZ.replace("2\nL", "99999999999\nL"), "line 1"),
        (XYZ.replace("22.5", "22,5"), "line 4: \"22,5\" has a comma"),
        (XYZ.replace("22.5", "nan"), "line 4"),
        (XYZ.replace("100 0 0 0", "100 0 0 9"), "sides along"),
        (XYZ.replace(":velo:R:3", ""), "no velocities"),
    ] {
        let message = start_from("a.xyz", text, "").unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let warmed = start_from(
        "a.xyz",
        XYZ.replace(":velo:R:3", ""),
        "gas=[{name='Ar',temperature=50},{name='helium',temperature=50,radius='1 Å'}]",
    );
    assert!(warmed.is_ok_and(|start| start.model.kinds[0].radius == 1e-10 && start.atoms[0].velocity.length() > 0.0));
}

#[test]
fn velocities_with_no_unit_are_refused_until_the_scene_names_it() {
    let bare = XYZ.replace("units=Angstrom-amu-eV", "");
    assert_eq!(start_from("a.xyz", &bare, "start_speed_unit = 'ASE'").unwrap(), start_from("a.xyz", XYZ, "").unwrap());
    let metal = start_from("a.xyz", &bare, "start_speed_unit = 'Å/ps'").unwrap();
    assert_near(metal.atoms[0].velocity, [10.0, 0.0, 0.0], 1e-12);
    for (name, text, rest, cause) in [
        ("a.xyz", &*bare, "", "start_speed_unit=ASE"),
        ("a.xyz", &bare, "start_speed_unit = 'nm'", "not a speed"),
        ("a.xyz", XYZ, "start_speed_unit = 'm/s'", "no effect"),
        ("a.csv", SHEET, "start_speed_unit = 'm/s'", "no effect"),
    ] {
        let message = start_from(name, text, rest).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

on_both_engines! {
    fn a_final_state_starts_a_run_that_goes_on_from_it(engine) {
        for (name, until) in [("mixing", "50 ps"), ("freezing", "30"), ("brownian", "3")] {
            let folder = Folder::new();
            let end = json(&["run", name, "--until", until, "--engine", by_engine(engine, "cpu", "gpu"), "--out", &folder.path("")]);
            let again = Scene::load(&folder.path("final.xyz"), &Overrides::default()).unwrap();
            assert_eq!(again.model().kinds.len(), scene(name, &[]).model().kinds.len());
            assert!((again.energy() / end["kinetic_energy"].as_f64().unwrap() - 1.0).abs() < 1e-6);
            assert!((again.model().packing() / end["packing"].as_f64().unwrap() - 1.0).abs() < 1e-12);
            assert!(Trial::new(&again.start().unwrap(), Engine::Cpu).at(again.flight_time()).hits().0 > 100);
        }
    }
}
