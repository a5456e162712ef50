//! Viscosity, conductivity and the correlations in time; and the log of events.

use gasbox::{Engine, model::Reading};
use glam::DVec3;
use pollster::block_on;

use crate::{
    cli::json,
    measurements::{assert_follows, assert_value, column, value},
    rig::*,
};

/// The moments of momentum and energy. Their rates of change are the fluxes.
fn moments(now: &Reading) -> Vec<f64> {
    let stress = now.tally.flight_tensor.iter().zip(now.tally.virial_tensor).map(|(a, b)| a + b);
    stress.chain(now.tally.energy_moment.to_array()).collect()
}

on_both_engines! {
    fn the_fluxes_add_up_to_helfands_moments_where_no_atom_meets_a_seam(engine) {
        let cloud = "box={size=60,boundary='periodic'}\ngas=[{count=150,mass=1,radius=0.5,temperature=1,region=[[26,26,26],[34,34,34]]},\
            {count=20,mass=3,radius=0.8,temperature=1,region=[[26,26,26],[34,34,34]]}]";
        let mut trial = Trial::of(cloud, engine);
        trial.at(0.1);
        trial.simulation.measure_stress();
        let [early, late] = [0.2, 3.0].map(|time| trial.at(time));
        let direct = |state: &State| {
            let of_atom = |atom: &gasbox::model::Atom| {
                let (place, momentum) = (atom.position - 30.0, trial.simulation.model().kind(atom).mass * atom.velocity);
                let pairs = [[0, 0], [1, 1], [2, 2], [0, 1], [0, 2], [1, 2]].map(|[a, b]| place[a] * momentum[b] + place[b] * momentum[a]);
                Vec::from_iter(pairs.into_iter().chain((place * momentum.dot(atom.velocity)).to_array()).map(|twice| 0.5 * twice))
            };
            Vec::from_iter((0..9).map(|k| state.atoms.iter().map(|atom| of_atom(atom)[k]).sum::<f64>()))
        };
        assert!(late.hits().0 > early.hits().0 + 100);
        for k in 0..9 {
            let (booked, expected) = (moments(&late.reading)[k] - moments(&early.reading)[k], direct(&late)[k] - direct(&early)[k]);
            assert!((booked - expected).abs() < by_engine(engine, 1e-9, 2e-3), "{k}: {booked} is not {expected}");
        }
    }

    fn a_thin_gas_forgets_its_velocities_and_places_as_enskog_says(engine) {
        let settings = ["box.packing=0.01", "gas.0.count=1000", "run={warm_up=0,until=1400,measure=['self_scattering','velocity_correlation'],wavelength=20}"];
        let run = summary(&scene("fluid", &settings), engine);
        // An atom collides 0.13885 times in unit time, and keeps a third of its velocity on average.
        assert_value(value(&run, "velocity_memory"), 1.5 / 0.13885, 0.3, 0.5);
        assert_follows(column(&run, "mean_square_displacement"), 0.025);
        // The first lag is an eighth of a flight, in which the wave fades as in an ideal gas.
        let (time, fs) = (column(&run, "time").values[0], column(&run, "Fs"));
        let free = (-0.5 * (std::f64::consts::TAU / 20.0 * time).powi(2)).exp();
        assert!((fs.values[0] - free).abs() < 4.0 * fs.errors[0] + 0.03 * (1.0 - free), "{:?}", fs.values);
        assert!(column(&run, "time").values.windows(2).all(|pair| (1.3..2.01).contains(&(pair[1] / pair[0]))));
    }
}

#[test]
fn viscosity_and_conductivity_are_enskogs() {
    for (packing, until, viscosity, conductivity) in [(0.1, 12_000, 0.2231, 0.9517), (0.25, 3000, 0.5130, 2.2033)] {
        let settings = format!("run={{warm_up=10,until={until},measure=['viscosity','conductivity','diffusion']}}");
        let run =
            summary(&scene("fluid", &[&format!("box.packing={packing}"), "gas.0.count=256", &settings]), Engine::Cpu);
        for (name, expected) in [("viscosity", viscosity), ("conductivity", conductivity)] {
            assert_value(value(&run, name), expected, 0.03 * expected, 0.05 * expected);
            assert!((value(&run, name).theory.unwrap() / expected - 1.0).abs() < 1e-3, "{:?}", value(&run, name));
        }
        let [bulk, own] =
            ["bulk_diffusion_coefficient", "diffusion_coefficient"].map(|name| value(&run, name).value.unwrap());
        let side = (256.0 * std::f64::consts::PI / 6.0 / packing).cbrt();
        assert!(
            ((bulk - own) * 6.0 * std::f64::consts::PI * value(&run, "viscosity").value.unwrap() * side - 2.837).abs()
                < 1e-3
        );
    }
}

#[test]
fn a_run_that_is_too_short_for_a_viscosity_says_how_long_it_must_be() {
    let run = |until: f64| {
        summary(
            &scene("fluid", &["gas.0.count=108", &format!("run={{warm_up=2,until={until},measure='viscosity'}}")]),
            Engine::Cpu,
        )
    };
    let short = run(20.0);
    assert!(value(&short, "viscosity").value.is_none());
    let long = run(value(&short, "viscosity_needs_until").value.unwrap());
    assert!(value(&long, "viscosity").error.unwrap() < 0.08 * value(&long, "viscosity").value.unwrap());
}

#[test]
fn a_heavy_species_keeps_its_velocity_longer_and_a_glass_its_places() {
    let settings = [
        "box.packing=0.05",
        "gas.1={count=300,mass=9,radius=0.5,temperature=1}",
        "run={warm_up=0,until=100,measure='velocity_correlation'}",
    ];
    let run = summary(&scene("fluid", &settings), Engine::Cpu);
    let [light, heavy] = ["velocity_memory_0", "velocity_memory_1"].map(|name| value(&run, name).value.unwrap());
    assert!(heavy > 3.0 * light, "{light} and {heavy}");
    let relaxation = |packing: &str| {
        let glass =
            scene("glass", &[packing, "run={warm_up=2,until=8,measure='self_scattering'}"]).with_atoms(300).unwrap();
        value(&summary(&glass, Engine::Cpu), "relaxation_time").value
    };
    assert!(relaxation("box.packing=0.45").unwrap() < 1.0 && relaxation("box.packing=0.6").is_none());
}

#[test]
fn a_run_can_be_rebuilt_from_its_log_of_events() {
    let folder = Folder::new();
    let text = "units='reduced'\nbox={size=9,boundary=['walls','periodic','walls']}\nthermostat={temperature=1,time=1}\n\
        gas=[{count=60,mass=2,radius=0.5,temperature=1,well_depth=0.7}]\naction=[{at=1.3,remove=10}]\nrun={until=3.2,warm_up=0}";
    let (file, log) = (folder.write("a.toml", text), folder.path("events.csv"));
    let summary = json(&["run", &file, "--events", &log]);
    let mut atoms = std::collections::BTreeMap::<u32, (f64, DVec3, DVec3)>::new();
    let (text, mut counts) = (folder.text("events.csv"), std::collections::HashMap::new());
    for row in text.lines().skip(1).map(|line| Vec::from_iter(line.split(','))) {
        let number = |column: usize| row[column].parse::<f64>().unwrap();
        let (time, id) = (number(0), number(2) as u32);
        let [impulse, position] = [4, 7].map(|first| DVec3::new(number(first), number(first + 1), number(first + 2)));
        *counts.entry(row[1]).or_insert(0) += 1;
        if row[1] == "state" {
            atoms.insert(id, (time, position, impulse / 2.0));
            continue;
        }
        for (id, sign) in [Some((id, 1.0)), (row[1] != "wall").then(|| (number(3) as u32, -1.0))].into_iter().flatten()
        {
            let (since, place, velocity) = atoms[&id];
            atoms.insert(id, (time, place + velocity * (time - since), velocity + sign * impulse / 2.0));
        }
        assert!(crate::rig::periodic([9.0; 3]).separation(atoms[&id].1, position).length() < 1e-9, "{row:?}");
    }
    let edges = counts["capture"] + counts["release"] + counts["bounce"];
    assert_eq!(
        [counts["collision"], counts["wall"], edges],
        ["pair_collisions", "wall_collisions", "edge_events"].map(|key| summary[key].as_u64().unwrap())
    );
    let scene = scene(&file, &[]);
    let mut trial = Trial::new(&scene.start().unwrap(), Engine::Cpu);
    block_on(trial.simulation.advance(3.2)).unwrap();
    for (id, atom) in trial.simulation.ids().zip(block_on(trial.simulation.atoms()).unwrap()) {
        assert!(atoms[&id].2.distance(atom.velocity) < 1e-9);
    }

    // A run that is taken up again writes the same log.
    let (out, halves) = (folder.path("out"), folder.path("halves.csv"));
    json(&["run", &file, "--until", "1.7", "--out", &out, "--events", &halves]);
    json(&["run", &format!("{out}/checkpoint.gasbox"), "--until", "3.2", "--events", &halves]);
    assert!(folder.text("halves.csv") == text);
}
