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
        (SHEET.replace("4,2.25", "-4,2"), "atom 1 is outside"),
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

pub const DUMP: &str = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp ff\n-2 3\n0 5\n0 5\n\
    ITEM: ATOMS id type x y z vx vy vz diameter\n2 1 1 3 3 0 -1 0 1\n1 1 -1 1 1 2 0 0 1\n";
pub const DATA: &str = "A title\n\n2 atoms\n1 atom types\n-2 3 xlo xhi\n0 5 ylo yhi\n0 5 zlo zhi\n\nMasses\n\n1 1\n\n\
    Atoms # atomic\n\n2 1 1 3 3\n1 1 -1 1 1 0 0 0\n\nVelocities\n\n1 2 0 0\n2 0 -1 0\n";
pub const SPH: &str = "2\n5 5 5\na 1 1 1 0.5\na 3 3 3 0.5\n";

#[test]
fn the_files_of_lammps_and_edmd_give_the_same_two_atoms() {
    let scaled =
        DUMP.replace(" x y z ", " xs ys zs ").replace("1 3 3 0", "0.6 0.6 0.6 0").replace("-1 1 1 2", "0.2 0.2 0.2 2");
    let sphere = DATA
        .replace("atomic", "sphere")
        .replace("2 1 1 3", "2 1 1 1.909859317102744 1 3")
        .replace("1 1 -1", "1 1 1 1.909859317102744 -1");
    let files = [
        ("a.dump", format!("{}{DUMP}", DUMP.replace("3 3", "4 4"))),
        ("a.lammpstrj", scaled),
        ("a.data", DATA.into()),
        ("a.lmp", sphere),
        ("a.sph", SPH.into()),
    ];
    for (name, text) in files {
        let start = start_from(name, text.replace('\n', "\r\n"), "units = 'reduced'").unwrap();
        [1.0, 3.0]
            .into_iter()
            .zip(&start.atoms)
            .for_each(|(place, atom)| assert_near(atom.position, [place; 3], 1e-12));
        let kind = start.model.kinds[0];
        assert!(start.model.kinds.len() == 1 && (kind.mass - 1.0).abs() < 1e-12 && kind.radius == 0.5, "{name}");
        assert!(name == "a.sph" || (start.atoms[0].velocity.x == 2.0 && start.atoms[1].velocity.y == -1.0), "{name}");
    }
    let refusals = [
        ("a.dump", DUMP.to_string(), "what units"),
        ("a.dump", DUMP.replace("ATOMS\n2", "ATOMS\n3"), "should have 3 atoms"),
        ("a.data", DATA.replace("zhi\n", "zhi\n1 0 0 xy xz yz\n"), "tilted"),
        ("a.pdb", String::new(), "a PDB file, which gasbox does not read"),
    ];
    refusals.into_iter().for_each(|(name, text, why)| {
        assert!(start_from(name, text, "").is_err_and(|error| error.in_one_line().contains(why)), "{why}")
    });
}

#[test]
fn every_form_of_an_xyz_header_gives_the_same_start() {
    let clean = start_from("a.xyz", XYZ, "").unwrap();
    let lattice = "\"100 0 0 0 100 0 0 0 100\"";
    for (old, new) in [
        (lattice, "{100 0 0 0 100 0 0 0 100}"),
        (lattice, "'100 0 0 0 100 0 0 0 100'"),
        (lattice, "[[100, 0, 0], [0, 100, 0], [0, 0, 100]]"),
        (lattice, "\"100, 0, 0 6e-15, 100, 0 6e-15, 6e-15, 100\""),
        ("\"F F T\"", "[F, F, T]"),
        ("He 15", "He 1.5D+01"),
    ] {
        let start = start_from("a.xyz", XYZ.replace(old, new), "").unwrap();
        assert!(start.model == clean.model && start.atoms == clean.atoms, "{new}");
    }
    assert!(start_from("a.xyz", XYZ.replace("\"F F T\"", "F"), "").unwrap().model.container.periodic == [false; 3]);
    let numbered = start_from(
        "a.xyz",
        "2\n\n1 1 1 1\n2 3 3 3\n",
        "units='reduced'\nbox.size=8\ngas={mass=1,radius=0.5,temperature=1}",
    );
    assert_eq!(numbered.unwrap().model.kinds[0].count, 2);
}

#[test]
fn a_mixture_starts_close_to_its_jam() {
    for (shape, packing) in [("", 0.58), ("", 0.635), ("box.dimensions=2", 0.83)] {
        let gases = "gas=[{count=300,mass=1,radius=0.5,temperature=1},{count=700,mass=1,radius=0.39,temperature=1}]";
        let start =
            written(&format!("box.packing={packing}\nbox.boundary='periodic'\n{shape}\n{gases}")).start().unwrap();
        assert!(
            (start.model.packing() - packing).abs() < 1e-12
                && gasbox::analysis::max_overlap(&start.model, &start.atoms) == 0.0
        );
    }
}

#[test]
fn a_crystal_gets_a_box_in_which_all_its_neighbours_are_equally_far() {
    for (lattice, dimensions, count, packing, neighbours) in
        [("fcc", 3, 576, 0.7, 12), ("hcp", 3, 576, 0.7, 12), ("bcc", 3, 250, 0.65, 8), ("none", 2, 1024, 0.8, 6)]
    {
        let set = [
            format!("gas.0.lattice={lattice}"),
            format!("box.dimensions={dimensions}"),
            format!("box.packing={packing}"),
        ];
        let Start { model, atoms, .. } =
            Scene::load("fluid", &Overrides { set: set.into(), atoms: Some(count), ..Overrides::default() })
                .unwrap()
                .start()
                .unwrap();
        let mut distances = Vec::from_iter(
            atoms.iter().map(|atom| model.container.separation(atoms[7].position, atom.position).length()),
        );
        distances.sort_by(f64::total_cmp);
        assert!(
            distances[neighbours] - distances[1] < 1e-9 && distances[neighbours + 1] > 1.1 * distances[1],
            "{lattice}"
        );
        assert!((model.packing() - packing).abs() < 1e-12);
    }
}
