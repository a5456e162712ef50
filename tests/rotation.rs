//! Molecules that rotate.

use gasbox::{Engine, Overrides, Scene};

use crate::{cli::json, rig::*};

const ROTATES: &str = "gas.0.rotates=true";

const SLOW_SQUEEZE: &str = "box={size=[400,26,26],boundary=['walls','periodic','periodic']}
    gas={count=1000,mass=1,radius=0.5,temperature=1,rotates=true}
    wall={side='x+',velocity=-0.01}
    run={until=20000,figures='adiabat'}";

on_both_engines! {
    fn flight_and_rotation_share_their_energy_from_any_start(engine) {
        for (start, dimensions, share) in [("0", "3", 2.0 / 3.0), ("30", "3", 2.0 / 3.0), ("0", "2", 0.5)] {
            let (start, dimensions) = (format!("gas.0.rotational_temperature={start}"), format!("box.dimensions={dimensions}"));
            let mut trial = Trial::new(&scene("fluid", &[ROTATES, &start, &dimensions, "gas.0.count=300"]).start().unwrap(), engine);
            let readings = Vec::from_iter((8..24).map(|step| trial.at(f64::from(step)).reading));
            let found = readings.iter().map(|now| now.rotational_energy / now.kinetic_energy).sum::<f64>() / 16.0;
            // Each reading is off by √(2/f) for flight and for rotation, which is 8% or 10%.
            assert!((found / share - 1.0).abs() < 4.0 * 0.11 / 4.0, "{found}");
        }
    }

    fn a_thermal_wall_warms_the_rotation_too(engine) {
        for size in ["[12,3,12]", "[60,4]"] {
            let gas = "gas={count=300,mass=1,radius=0.1,temperature=1,rotates=true}\nwall=[{side='y-',temperature=3},{side='y+',temperature=3}]";
            let found = summary(&written(&format!("box.size={size}\n{gas}\nrun={{warm_up=30,until=90}}")), engine);
            assert_measures(found.rotational_temperature, 3.0, 0.0, 0.05);
            assert!(found.energy_drift.abs() < 1e-5);
        }
    }
}

#[test]
fn the_share_is_exact_and_gives_the_heat_capacity() {
    for (dimensions, capacity) in [("box.dimensions=3", 2.5), ("box.dimensions=2", 1.5)] {
        let found = summary(
            &scene(
                "fluid",
                &[ROTATES, dimensions, "gas.0.count=100", "run={warm_up=5,until=3000,measure='heat_capacity'}"],
            ),
            Engine::Cpu,
        );
        [found.temperature, found.rotational_temperature]
            .into_iter()
            .for_each(|own| assert_measures(own, 1.0, 0.0, 0.006));
        let (own, z) = (&found.measurements[0].1, found.compressibility.unwrap());
        assert!(
            (own.value.unwrap() - capacity).abs() < 4.0 * own.error.unwrap() + 0.02 && own.error < Some(0.05),
            "{own:?}"
        );
        assert!((z.value - z.theory.unwrap()).abs() < 4.0 * z.error.hypot(z.theory_error), "{z:?}");
    }
}

#[test]
fn nitrogen_has_its_adiabat_and_its_shock() {
    let gamma = &summary(&written(SLOW_SQUEEZE), Engine::Cpu).figures[1];
    assert!(
        [gamma.value.unwrap(), gamma.theory.unwrap()].iter().all(|own| (own / 1.4 - 1.0).abs() < 0.01),
        "{gamma:?}"
    );
    crate::lessons::follows_theory(&scene("shock", &[ROTATES]), Engine::Cpu);
}

#[test]
fn only_linear_molecules_rotate_unless_a_scene_says_otherwise() {
    let rotates = |keys: &str| {
        let text = format!("box.size='9 nm'\ngas={{count=9,temperature=90,{keys}}}");
        let scene = Scene::parse(&text, "test", &Overrides::default()).unwrap();
        Scene::from_bytes(&scene.to_bytes()).unwrap().model().rotates()
    };
    assert!(
        ["name='N2'", "name='hydrogen'", "name='O₂'", "name='CO2'", "name='Ar',rotates=true"].into_iter().all(rotates)
    );
    assert!(!["name='He'", "name='N2',rotates=false"].into_iter().any(rotates));
}

#[test]
fn nitrogen_from_an_older_checkpoint_goes_on_without_rotating() {
    let found = json(&[
        "run",
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/version-1-nitrogen.gasbox"),
        "--until",
        "1 ns",
    ]);
    assert!(found["rotational_temperature"].is_null() && found["rotational_energy"] == 0.0 && found["time"] == 1e-9);
}
