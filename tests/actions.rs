//! Timed actions, and the ledger that books them. `Trial::at` checks that it closes.

use gasbox::{Engine, model::Action};
use pollster::block_on;

use crate::rig::*;

/// Nearly every part that both engines have, at once.
pub const EVERYTHING: &str = "
box = { size = [14, 10, 10], gravity = [0, -0.2, 0], restitution = 0.95 }
collisions.restitution = 0.98
ball = { position = [3, 5, 5], mass = 6, radius = 1.5, drag = 0.02, trail = true }
gas = [{ name = 'a', count = 100, mass = 1, radius = 0.5, temperature = 1, trails = 20 }, { count = 50, mass = 2, radius = 0.4, temperature = 2 }]
wall = [{ side = 'y-', temperature = 2 }, { side = 'x+', mass = 300, load = 0.1 }, { side = 'z-', amplitude = 0.3, period = 5 }]
partition = { axis = 'x', position = 6, opening = 3 }
action = [
    { at = 1, add = 30, gas = 'a', temperature = 3 },
    { at = 1.5, every = 2, remove = 10 },
    { at = 2, burst = 0, fragments = 3, speed = 1 },
    { at = 2.5, partition = 0, open = true },
    { at = 3, wall = 'y+', velocity = -0.5, to = 9 },
    { at = 3, gravity = [0.1, -0.1, 0] },
    { at = 4, heat = 20 },
    { at = 4.5, reverse = true },
    { at = 5, wall = 'y-', insulate = true },
    { at = 5, restitution = 1 },
    { at = 5.5, nudge = 7, velocity = [1, 0, 0] },
]
run.until = 8";

const GAS: &str = "box.size=10\ngas={count=100,mass=1,radius=0.5,temperature=1}";

on_both_engines! {
    fn the_ledger_closes_with_everything_at_once(engine) {
        let mut trial = Trial::of(EVERYTHING, engine);
        let state = (1..=16).map(|step| trial.at(0.5 * f64::from(step))).last().unwrap();
        let ledger = state.reading.tally.ledger;
        assert!([ledger.work, ledger.heat, ledger.dissipated].iter().all(|energy| energy.abs() > 1.0), "{ledger:?}");
        assert_eq!((state.atoms.len(), state.reading.container.size.y), (151 + 30 - 40 + 2, 9.0));
    }

    fn heating_sets_the_temperature_or_adds_its_energy(engine) {
        let mut trial = Trial::of(&format!("{GAS}\naction=[{{at=1,temperature=0}},{{at=2,temperature=3}},{{at=3,heat=-150}}]"), engine);
        for (time, kt) in [(0.99, 1.0), (1.0, 0.0), (2.5, 3.0), (4.0, 2.0)] {
            assert!((trial.at(time).reading.thermal_energy() - kt).abs() < 1e-5);
        }
    }

    fn energy_that_comes_and_goes_is_no_drift(engine) {
        for text in [
            "box.size=10\ngas={count=50,mass=1,radius=0.5,temperature=0}\naction=[{at=1,temperature=2},{at=3,temperature=0}]",
            "box.size=10\nball={position=[5,5,5],mass=1,radius=0.5,drag=3}\naction={at=0.1,nudge=0,velocity=[1,0,0]}",
        ] {
            assert!(summary(&written(&format!("{text}\nrun.until=4")), engine).energy_drift.abs() < 1e-5);
        }
    }

    fn added_atoms_land_in_their_region(engine) {
        let atoms = Trial::of(&format!("{GAS}\naction={{at=1,add=40,region=[[0,0,0],[3,10,10]]}}"), engine).at(1.0).atoms;
        assert!(atoms.len() == 140 && atoms[100..].iter().all(|atom| atom.position.x <= 2.5));
    }

    fn reversal_retraces_the_motion(engine) {
        let mut trial = Trial::of(&format!("{GAS}\naction={{at=2,reverse=true}}"), engine);
        let (before, after) = (trial.at(0.0), trial.at(4.0));
        assert!(after.hits().0 > 100);
        before.atoms.iter().zip(&after.atoms).for_each(|(a, b)| assert_near(a.position, b.position, by_engine(engine, 1e-9, 1e-2)));
    }

    fn an_action_that_cannot_be_done_is_refused_and_the_run_goes_on(engine) {
        let mut trial = Trial::of(GAS, engine);
        for action in [Action::Add { kind: 0, count: 5000, thermal_energy: 1.0, region: None }, Action::Heat { energy: -1e9 }, Action::Open { plate: 0, half: None }] {
            assert!(matches!(block_on(trial.simulation.apply(&action)), Err(gasbox::Error::Input(_))));
        }
        assert_eq!(trial.at(1.0).atoms.len(), 100);
    }
}

#[test]
fn actions_on_the_device_do_what_those_on_the_host_do() {
    let scene = "box.size=16\nball={position=[8,8,8],velocity=[1,0,0],mass=5,radius=2}
        gas={count=150,mass=1,radius=0.3,temperature=1}
        action=[{at=0.1,temperature=2},{at=0.2,gravity=[0,-1,0]},{at=0.3,wall='x+',velocity=-2,to=15},{at=0.4,heat=-100},
            {at=0.5,wall='y+',velocity=30,to=40},{at=0.9,reverse=true},{at=1,gravity=[0.5,0,0]}]";
    let [cpu, gpu] = [Engine::Cpu, Engine::Gpu].map(|engine| Trial::of(scene, engine).at(1.5));
    assert!(cpu.hits() == gpu.hits() && cpu.hits().0 > 10 && cpu.reading.container == gpu.reading.container);
    for (a, b) in cpu.atoms.iter().zip(&gpu.atoms) {
        assert_near(b.position, a.position, 1e-3);
        assert_near(b.velocity, a.velocity, 1e-3);
    }
    let [cpu, gpu] = [cpu, gpu].map(|state| state.reading.tally.ledger);
    assert!((cpu.work - gpu.work).abs() < 1e-2 && (cpu.heat - gpu.heat).abs() < 1e-2, "{cpu:?} {gpu:?}");
}

#[test]
fn balls_that_stick_move_on_as_one() {
    let balls =
        "ball=[{position=[2,5],velocity=[3,0],mass=1,radius=0.2},{position=[5,5],mass=2,radius=0.8,sticky=true}]";
    let run = summary(&written(&format!("box.size=[20,10]\n{balls}\nrun.until=2")), Engine::Cpu);
    assert_eq!((run.atoms, &run.balls[0].velocity, &run.balls[1].velocity), (1, &vec![1.0, 0.0], &vec![1.0, 0.0]));
    assert!((run.ledger.dissipated - 3.0).abs() < 1e-12);
    let nudged = summary(
        &written(&format!("box.size=[20,10]\n{balls}\nrun.until=2\naction={{at=1.5,nudge=1,velocity=[0,1]}}")),
        Engine::Cpu,
    );
    assert_eq!(nudged.balls[1].velocity, [1.0, 1.0]);
}
