//! The measurements that a scene asks for, and whether error bars mean what they say.

use gasbox::{Engine, Summary, analysis::Figure, statistics::Column};
use pollster::block_on;

use crate::rig::*;

pub fn value<'a>(run: &'a Summary, name: &str) -> &'a Figure {
    &run.measurements.iter().find(|own| own.1.name == name).expect(name).1
}

pub fn column<'a>(run: &'a Summary, name: &str) -> &'a Column {
    run.curves.iter().flat_map(|table| &table.columns).find(|column| column.name == name).expect(name)
}

/// Within four errors and `allowance` of what is expected, and precise to `precision`.
#[track_caller]
pub fn assert_value(figure: &Figure, expected: f64, allowance: f64, precision: f64) {
    let (value, error) = (figure.value.unwrap(), figure.error.unwrap());
    assert!(error < precision && (value - expected).abs() < 4.0 * error + allowance, "{figure:?} is not {expected}");
}

/// Among a hundred points with errors from 16 blocks, one is 5.5 errors off in about one run of 200.
#[track_caller]
pub fn assert_follows(column: &Column, allowance: f64) {
    for ((value, error), theory) in column.values.iter().zip(&column.errors).zip(&column.theory) {
        assert!(
            (value - theory).abs() <= 5.5 * error + allowance * theory,
            "{}: {value} ± {error} is not {theory}",
            column.name
        );
    }
}

on_both_engines! {
    fn a_fluid_has_its_known_stress_free_path_structure_and_h(engine) {
        let run = summary(&scene("fluid", &["run={warm_up=3,until=33,measure='all'}"]), engine);
        let (density, z) = (0.3 * 6.0 / std::f64::consts::PI, 3.983985 - 1.188 / 500.0);
        let diagonal = ["xx", "yy", "zz"].map(|axes| value(&run, &format!("pressure_{axes}")));
        diagonal.iter().for_each(|own| assert_value(own, z * density, 0.0, 0.02));
        ["xy", "xz", "yz"].iter().for_each(|axes| assert_value(value(&run, &format!("pressure_{axes}")), 0.0, 0.0, 0.02));
        let trace = diagonal.iter().map(|own| own.value.unwrap()).sum::<f64>() / 3.0;
        assert!((trace - run.pressure.unwrap().value).abs() < 1e-5);
        assert_value(value(&run, "mean_free_time"), 1.0 / 10.1012, 1e-4, 5e-4);
        assert_value(value(&run, "mean_free_path"), 1.595769 / 10.1012, 2e-4, 8e-4);
        assert_value(value(&run, "contact_value"), (z - 1.0) / 1.2, 0.005, 0.1);
        assert_value(value(&run, "boltzmann_h"), value(&run, "boltzmann_h").theory.unwrap(), 2e-4, 2e-3);
        // Verlet and Weis's curve is good to about 1% at this packing.
        assert_follows(column(&run, "g"), 0.01);
        ["density", "flow_y", "temperature"].iter().for_each(|name| assert_follows(column(&run, name), 0.0));
    }

    fn diffusion_is_lues_and_in_a_thin_gas_enskogs(engine) {
        let dense = summary(&scene("fluid", &["box.packing=0.2617994", "gas.0.count=1372", "run={warm_up=2,until=27,measure='diffusion'}"]), engine);
        assert_value(value(&dense, "diffusion_coefficient"), 0.247, 0.001, 0.008);
        let carried = |drift| summary(&scene("fluid", &[drift, "run={until=5,measure='diffusion'}"]), engine);
        let [still, carried] = ["gas.0.velocity=[0,0,0]", "gas.0.velocity=[2,0,0]"].map(carried);
        let still = value(&still, "diffusion_coefficient");
        assert_value(value(&carried, "diffusion_coefficient"), still.value.unwrap(), 4.0 * still.error.unwrap(), 0.03);
        // These atoms cross the box several times within one stretch.
        let thin = summary(&scene("fluid", &["box.packing=0.015", "gas.0.count=400", "run={until=1400,measure='diffusion'}"]), engine);
        let coefficient = value(&thin, "diffusion_coefficient");
        assert_value(coefficient, coefficient.theory.unwrap(), 0.0, 0.35);
        assert_follows(column(&thin, "mean_square_displacement"), 0.03);
    }

    fn profiles_take_out_the_flow_and_follow_gravity(engine) {
        let settings = ["gas.0.velocity=[0,3]", "box.dimensions=2", "run={until=15,measure=['profiles','pressure_tensor']}"];
        let flowing = summary(&scene("fluid", &settings), engine);
        let mean = |name| column(&flowing, name).values.iter().sum::<f64>() / 32.0;
        assert!((mean("flow_y") - 3.0).abs() < 0.01 && (mean("temperature") - 1.0).abs() < 0.02 && flowing.temperature.unwrap().value > 5.0);
        assert_eq!(flowing.measurements.len(), 3);

        let air = summary(&scene("atmosphere", &["run={warm_up=800,until=2000,measure='profiles'}"]), engine);
        let density = column(&air, "density");
        assert!(density.values[1] > 25.0 * density.values[30]);
        // The theory is an ideal gas's, and the packing at the floor is 0.007.
        assert_follows(density, 0.03);
    }

    fn h_falls_as_equal_speeds_spread(engine) {
        let run = summary(&scene("helium", &["run={until='150 ps',measure='boltzmann_h'}"]).with_atoms(4000).unwrap(), engine);
        let h = column(&run, "H");
        let coarse: Vec<_> = h.values.iter().step_by(4).take(4).collect();
        assert!(coarse.is_sorted_by(|a, b| a > b) && h.values[0] > h.theory[0] + 2.0, "{:?}", h.values);
        assert!((h.values[h.values.len() - 1] - h.theory[0]).abs() < 0.02);
    }
}

#[test]
fn the_device_counts_the_same_slabs_and_pairs_as_the_host() {
    let mixture = "gas.1={count=200,mass=5,radius=0.6,temperature=2}";
    for boundary in ["box.boundary=walls", "box.boundary=periodic"] {
        let scene = scene(
            "fluid",
            &[mixture, boundary, "gas.0.count=3000", "run={until=0.02,measure='pair_correlation',pair_range=2.5}"],
        );
        let [cpu, gpu] = [Engine::Cpu, Engine::Gpu].map(|engine| summary(&scene, engine));
        // Only a pair within rounding of a bin's edge may differ.
        for (a, b) in column(&cpu, "g").values.iter().zip(&column(&gpu, "g").values) {
            assert!((a - b).abs() < 1e-3 * (1.0 + a), "{a} and {b} with {boundary}");
        }
        let [cpu, gpu] = [Engine::Cpu, Engine::Gpu]
            .map(|engine| block_on(Trial::new(&scene.start().unwrap(), engine).simulation.slabs(1)).unwrap());
        for (a, b) in cpu.iter().zip(&gpu) {
            assert!(
                a.counts == b.counts
                    && a.mass == b.mass
                    && a.momentum.distance(b.momentum) + (a.kinetic_energy - b.kinetic_energy).abs() < 1e-4
            );
        }
    }
}

#[test]
fn a_measurement_that_cannot_be_made_says_why() {
    for (name, settings, measurement, cause) in [
        ("helium", &["run.until=1 ns"][..], "diffusion_coefficient", "walls"),
        ("fluid", &["run.until=3"], "diffusion_coefficient", "shorter"),
        ("piston", &["run.until=20 ps"], "pair_correlation", "a wall moves"),
        ("bounce", &[], "profiles", "not a gas"),
    ] {
        let run = summary(&scene(name, &[settings, &["run.measure=all"]].concat()), Engine::Cpu);
        let found = value(&run, measurement);
        assert!(found.value.is_none() && found.theory.unwrap_err().contains(cause), "{found:?}");
    }
}

/// For each value of a run: the share of so many seeds whose error bar covers the mean of them all.
pub fn coverage(name: &str, settings: &[&str], engine: Engine, seeds: u64) -> Vec<(String, f64)> {
    let of_seed = |seed: u64| {
        let run = summary(&scene(name, &[settings, &[&format!("seed={seed}")]].concat()), engine);
        let averages = run
            .averages()
            .into_iter()
            .skip(1)
            .map(|(name, _, _, own)| (name.to_string(), own.unwrap().value, own.unwrap().error));
        let values = run.measurements.iter().filter_map(|(_, own)| Some((own.name.clone(), own.value?, own.error?)));
        let columns = run.curves.iter().flat_map(|table| &table.columns).filter(|column| !column.errors.is_empty());
        let middles =
            columns.map(|own| (own.name.clone(), own.values[own.values.len() / 2], own.errors[own.values.len() / 2]));
        Vec::from_iter(averages.chain(values).chain(middles))
    };
    let runs: Vec<_> = (0..seeds).map(of_seed).collect();
    let share = |k: usize| {
        let truth = runs.iter().map(|run| run[k].1).sum::<f64>() / seeds as f64;
        (
            runs[0][k].0.clone(),
            runs.iter().filter(|run| (run[k].1 - truth).abs() < run[k].2).count() as f64 / seeds as f64,
        )
    };
    (0..runs[0].len()).map(share).collect()
}

/// Each share is binomial about 0.683. Merging blocks that only seem alike adds up to 0.03.
#[track_caller]
pub fn assert_honest(shares: &[(String, f64)], seeds: u64) {
    let limit = 3.7 * (0.683 * 0.317 / seeds as f64).sqrt();
    println!("{shares:.3?}");
    assert!(shares.iter().all(|(_, share)| (0.683 - limit..0.713 + limit).contains(share)), "{shares:?}");
}

#[test]
fn about_68_percent_of_error_bars_cover_the_truth_in_a_fluid() {
    let settings = ["gas.0.count=108", "box.packing=0.2", "run={warm_up=5,until=55,measure='all',pair_range=2}"];
    assert_honest(&coverage("fluid", &settings, Engine::Cpu, 300), 300);
}

#[test]
fn about_68_percent_of_error_bars_cover_the_truth_between_walls() {
    assert_honest(&coverage("helium", &["run.until=5 ns", "run.measure=free_path"], Engine::Cpu, 300), 300);
}
