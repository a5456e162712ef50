//! Dense matter: gases of many sizes, growth and jams, and their structure.

use gasbox::{
    Engine, Error, Overrides, Scene,
    analysis::Stop,
    model::Action,
    run::{Files, Recording, Session, Source},
};
use pollster::block_on;

use crate::{
    measurements::{assert_follows, assert_value, column, value},
    rig::*,
};

#[test]
fn each_distribution_has_the_mean_and_the_spread_that_are_asked_for() {
    // A skew of 0 is that of a symmetric law. σ⁻³ with a spread of 23% reaches from 1 to 2.22.
    for (distribution, atoms, ratio) in [("gaussian", 5000, 4.96), ("uniform", 777, 2.32), ("power", 1024, 2.22)] {
        let settings = [&format!("gas.0.size_distribution={distribution}"), "gas.0.polydispersity=0.23"];
        let scene = scene("fluid", &settings).with_atoms(atoms).unwrap();
        let start = scene.start().unwrap();
        let radii = Vec::from_iter(start.atoms.iter().map(|atom| start.model.kind(atom).radius));
        let mean = radii.iter().sum::<f64>() / atoms as f64;
        let spread = (radii.iter().map(|radius| (radius / mean - 1.0).powi(2)).sum::<f64>() / atoms as f64).sqrt();
        assert!((mean - 0.5).abs() < 1e-12 && (spread - 0.23).abs() < 1e-9, "{distribution}: {mean}, {spread}");
        let (smallest, largest) = start.model.range(|kind| kind.radius).unwrap();
        assert!((largest / smallest / ratio - 1.0).abs() < 0.01, "{distribution}: {}", largest / smallest);
        assert_eq!((radii.len() as u64, start.model.species()), (atoms, 1));
        assert_eq!(Scene::from_bytes(&scene.to_bytes()).unwrap().start().unwrap(), start);
    }
}

on_both_engines! {
    fn a_polydisperse_fluid_is_one_species_with_bmcsls_pressure(engine) {
        let run = summary(&scene("fluid", &["gas.0={count=1024,mass=1,radius=0.5,temperature=1,polydispersity=0.3,size_distribution='uniform'}", "run={warm_up=2,until=60}"]), engine);
        // Uniform diameters with a spread of 0.3 have the moments 1, 1.09 and 1.27.
        let (first, second, free) = (1.09 / 1.27, 1.09_f64.powi(3) / 1.27_f64.powi(2), 0.7_f64);
        let bmcsl = 1.0 / free + 0.9 * first / free.powi(2) + 0.09 * 2.7 * second / free.powi(3);
        assert_measures(run.compressibility, bmcsl, 0.004 * bmcsl, 0.004);
        assert!((run.compressibility.unwrap().theory.unwrap() / bmcsl - 1.0).abs() < 1e-3);
        assert_eq!((run.species.len(), run.speeds.len(), run.species[0].count), (1, 1, 1024));
    }

    fn actions_take_all_the_sizes_of_a_gas_and_no_other_gas(engine) {
        let two = scene("fluid", &["box.packing=0.05", "gas.0.polydispersity=0.2", "gas.1={count=50,mass=1,radius=0.5,temperature=1}"]);
        let mut trial = Trial::new(&two.start().unwrap(), engine);
        let mut after = |action| {
            block_on(trial.simulation.apply(&action)).unwrap();
            (block_on(trial.simulation.read()).unwrap().species, trial.simulation.model().present().count())
        };
        let before = after(Action::Reverse).0;
        let heated = after(Action::HeatGas { kind: 0, energy: 750.0 }).0;
        assert!((heated[0].energy - before[0].energy - 750.0).abs() < 1e-2 && (heated[1].energy - before[1].energy).abs() < 1e-3);
        let (left, kinds) = after(Action::Remove { kind: Some(0), count: 500 });
        assert_eq!((left[0].atoms, left[1].atoms, kinds), (0, 50, 1));
        let (added, kinds) = after(Action::Add { kind: 0, count: 200, thermal_energy: 1.0, region: None });
        assert!(added[0].atoms == 200 && kinds > 100, "{kinds}");
    }

    fn a_glass_keeps_its_energy_and_its_atoms_apart(engine) {
        let glass = scene("glass", &["gas.0.trails=0"]).with_atoms(400).unwrap();
        assert!(Trial::new(&glass.start().unwrap(), engine).at(0.3).hits().0 > 5000);
    }

    fn perfect_crystals_have_their_bond_order(engine) {
        for (settings, order) in [
            (["gas.0.lattice=fcc", "gas.0.count=256"], 0.574524),
            (["gas.0.lattice=hcp", "gas.0.count=448"], 0.484762),
            (["box.dimensions=2", "gas.0.count=224"], 1.0),
        ] {
            let packing = if order == 1.0 { "box.packing=0.8" } else { "box.packing=0.6" };
            let run = summary(&scene("fluid", &[settings[0], settings[1], packing, "run={until=0,measure='bond_order'}"]), engine);
            for name in ["bond_order", "local_bond_order"] {
                assert!((value(&run, name).value.unwrap() - order).abs() < 1e-5, "{settings:?}: {:?}", value(&run, name));
            }
            assert!(column(&run, "g6").values.iter().filter(|own| own.is_finite()).all(|own| *own > 0.9 * order * order));
        }
    }
}

#[test]
fn a_large_glass_is_placed_though_its_sizes_are_many() {
    let start = scene("glass", &["box.packing=0.58"]).with_atoms(110_000).unwrap().start().unwrap();
    assert!(start.atoms.len() == 110_000 && gasbox::analysis::max_overlap(&start.model, &start.atoms) == 0.0);
}

#[test]
fn many_sizes_are_placed_at_every_packing_short_of_their_jam() {
    for (dimensions, packings) in [(2, [0.6, 0.68, 0.72, 0.75, 0.82]), (3, [0.45, 0.5, 0.53, 0.555, 0.63])] {
        for (packing, spread) in packings.into_iter().flat_map(|own| [(own, 0.15), (own, 0.4)]) {
            let set = [
                format!("box={{dimensions={dimensions},packing={packing},boundary='periodic'}}"),
                format!("gas.0.polydispersity={spread}"),
            ];
            let start = scene("glass", &[&set[0], &set[1]]).start().unwrap();
            assert_eq!(gasbox::analysis::max_overlap(&start.model, &start.atoms), 0.0);
        }
    }
}

#[test]
fn the_structure_factor_ends_at_the_compressibility() {
    let run = summary(&scene("fluid", &["run={warm_up=5,until=1000,measure='structure_factor'}"]), Engine::Cpu);
    // Carnahan and Starling's 1/(d(φZ)/dφ), which is good to 0.5%. The line in k² and the small box add 1%.
    let limit = 0.7_f64.powi(4) / (1.0 + 1.2 + 0.36 - 0.108 + 0.0081);
    assert_value(value(&run, "structure_factor_at_zero"), limit, 0.015 * limit, 0.005);
    assert!((value(&run, "structure_factor_at_zero").theory.unwrap() / limit - 1.0).abs() < 0.01);
    // Percus and Yevick's curve is good to 5% here.
    assert_follows(column(&run, "S"), 0.05);
}

#[test]
fn the_device_finds_the_same_waves_as_the_host() {
    for dimensions in ["box.dimensions=2", "box.dimensions=3"] {
        let scene = scene("fluid", &[dimensions, "gas.0.count=3001", "run={until=0,measure='structure_factor'}"]);
        let [cpu, gpu] = [Engine::Cpu, Engine::Gpu].map(|engine| summary(&scene, engine));
        assert!(column(&cpu, "S").values.len() > 50 && column(&cpu, "k").values == column(&gpu, "k").values);
        // Vulkan allows a sine to be 2⁻¹¹ off.
        for (a, b) in column(&cpu, "S").values.iter().zip(&column(&gpu, "S").values) {
            assert!((a - b).abs() < 2e-3 * a.sqrt(), "{a} and {b}");
        }
    }
}

#[test]
fn g_of_r_reaches_half_the_box() {
    let settings = ["gas.0.count=6000", "run={warm_up=1,until=2.5,measure='pair_correlation',pair_range='half'}"];
    let run = summary(&scene("fluid", &settings), Engine::Cpu);
    let (r, g) = (&column(&run, "r").values, column(&run, "g"));
    assert!((r[r.len() - 1] - 0.5 * 21.878).abs() < 0.1 && g.values[..16] == [0.0; 16]);
    assert_follows(g, 0.01);
    assert_value(value(&run, "contact_value"), 2.984 / 1.2, 0.0, 0.03);
}

#[test]
fn growing_atoms_never_overlap_and_stop_at_their_packing() {
    for (settings, to) in [
        (["gas.0.polydispersity=0.2", "gas.0.rotates=false"], 0.62),
        (["box.dimensions=2", "gas.1={count=100,mass=3,radius=0.7,temperature=2,rotates=true}"], 0.8),
        (["thermostat={temperature=1,time=0.2}", "box.packing=0.02"], 0.4),
    ] {
        let scene =
            scene("fluid", &[settings[0], settings[1], "gas.0.count=150", &format!("growth={{rate=0.05,to={to}}}")]);
        let (mut trial, mut time) = (Trial::new(&scene.start().unwrap(), Engine::Cpu), 0.0);
        while trial.simulation.model().parts.growth.is_some() {
            time += 0.37;
            let now = trial.at(time).reading;
            assert!((now.shared_thermal_energy() / scene.thermal_energy() - 1.0).abs() < 0.3, "{settings:?}: {now:?}");
        }
        let mean = |model: &gasbox::model::Model| model.total(|kind| 2.0 * kind.radius) / model.atoms() as f64;
        let speed =
            (scene.thermal_energy() * scene.model().atoms() as f64 / scene.model().total(|kind| kind.mass)).sqrt();
        let taken = (mean(trial.simulation.model()) - mean(scene.model())) / (0.05 * speed);
        assert!((time - 0.37..=time).contains(&taken) && (trial.at(time + 0.1).reading.packing - to).abs() < 1e-11);
    }
}

#[test]
fn slow_growth_traces_the_equation_of_state_and_the_averages_begin_after_it() {
    let run = summary(&scene("fluid", &["box.packing=0.1", "growth={rate=0.002,to=0.4}"]), Engine::Cpu);
    let z = column(&run, "compressibility");
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    assert_eq!(z.values.len(), 128);
    // Each quarter has over 30,000 collisions, and growth at this rate adds up to 0.6%.
    for (found, theory) in z.values.chunks(32).zip(z.theory.chunks(32)) {
        assert!((mean(found) / mean(theory) - 1.0).abs() < 0.006 + 4.0 * 0.4 / 30_000_f64.sqrt());
    }
    assert!(run.warm_up > (4_f64.cbrt() - 1.0) / 0.002 && run.unsettled.is_none());
    assert_measures(run.compressibility, run.compressibility.unwrap().theory.unwrap(), 0.002, 0.01);
}

#[test]
fn a_jam_is_the_end_of_free_growth_and_a_fault_short_of_a_packing() {
    let record = |settings: &[&str]| {
        let scene = scene("jamming", &[&["gas.0.count=60"], settings].concat());
        let session = block_on(Session::new(Source::Scene(Box::new(scene)), Engine::Auto)).unwrap();
        let mut recording = Recording::new(session, Files::default()).unwrap();
        loop {
            match block_on(recording.step(|_| {})) {
                Ok(false) => {}
                Ok(true) => return block_on(recording.finish()).unwrap(),
                Err(error @ Error::Grown(_)) => return block_on(recording.abandon(&error)).unwrap(),
                Err(error) => panic!("{error}"),
            }
        }
    };
    let (free, short) = (record(&[]), record(&["growth.to=0.73"]));
    assert!(free.stopped.is_none() && free.figures[0].value == Some(free.packing) && free.max_overlap < 1e-12);
    assert!(short.stopped == Some(Stop::Jammed) && (0.6..0.7).contains(&short.packing), "{short:?}");
}

#[test]
fn a_glass_that_is_ageing_and_a_gas_that_is_growing_have_no_error_bars() {
    for (name, settings) in
        [("glass", ["gas.0.count=150", "run.until=10"]), ("jamming", ["gas.0.count=100", "run.until=8"])]
    {
        let run = summary(
            &scene(name, &[settings[0], settings[1], "run.measure=['pressure_tensor','bond_order']"]),
            Engine::Cpu,
        );
        let z = run.compressibility.unwrap();
        assert!((z.is_too_short || z.ends.is_some()) && value(&run, "pressure_xx").value.is_some());
        assert!(run.measurements.iter().all(|own| own.1.error.is_none()), "{:?}", run.measurements);
    }
}

#[test]
fn keys_of_dense_matter_that_make_no_sense_are_refused_by_name() {
    for (name, setting, cause) in [
        ("fluid", "gas.0.polydispersity=10", "0.1 for 10%"),
        ("fluid", "gas.0.size_distribution=power", "polydispersity"),
        ("fluid", "growth={rate=0.01,to=0.2}", "start's packing"),
        ("fluid", "growth={rate=3}", "to 0.5"),
        ("fluid", "growth={to=0.5}", "rate"),
        ("jamming", "action.0={at=2,remove=50}", "add or remove"),
        ("helium", "growth.rate=0.01", "periodic"),
        ("jamming", "gas.0.well_depth=1", "no attraction"),
    ] {
        let error = Scene::load(name, &Overrides { set: vec![setting.into()], ..Overrides::default() }).unwrap_err();
        assert!(format!("{error:?}").contains(cause), "{setting}: {error:?}");
    }
    let on_gpu = block_on(gasbox::Simulation::with_gpu(&scene("jamming", &[]), Engine::Gpu, Some(&GPU)));
    assert!(on_gpu.err().unwrap().to_string().contains("growth"));
}
