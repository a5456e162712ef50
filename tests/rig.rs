//! Builds small systems, runs them on either engine, and checks what must always hold.

use std::sync::LazyLock;

use gasbox::{
    Engine, Gpu, Overrides, Scene, Simulation, Summary,
    measure::Average,
    model::{Atom, Container, Kind, Model, Reading, Start},
};
use glam::DVec3;
use pollster::block_on;

/// The adapter, held to WebGPU's default limits so that every test shows that they are enough.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    block_on(Gpu::open_on(&Gpu::instance(), |_| wgpu::Limits::default())).expect("the GPU tests need an adapter")
});

/// Makes two tests of each function that takes an engine.
macro_rules! on_both_engines {
    ($($(#[$attribute:meta])* fn $name:ident($engine:ident) $body:block)*) => {$(
        mod $name {
            use super::*;
            fn test($engine: gasbox::Engine) $body
            #[test]
            $(#[$attribute])*
            fn cpu() { test(gasbox::Engine::Cpu) }
            #[test]
            $(#[$attribute])*
            fn gpu() { test(gasbox::Engine::Gpu) }
        }
    )*};
}

/// A value that depends on the engine's precision.
pub fn by_engine<T>(engine: Engine, cpu: T, gpu: T) -> T {
    if engine == Engine::Gpu { gpu } else { cpu }
}

pub fn scene(name: &str, settings: &[&str]) -> Scene {
    let set = settings.iter().map(|setting| setting.to_string()).collect();
    Scene::load(name, &Overrides { set, ..Overrides::default() }).unwrap()
}

pub fn summary(scene: &Scene, engine: Engine) -> Summary {
    block_on(gasbox::run(scene, &mut Trial::new(&scene.start().unwrap(), engine).simulation, |_| {})).unwrap()
}

/// Asserts that a measurement is precise enough to mean something, and within four errors of `expected`,
/// which is itself uncertain by `rounding`.
#[track_caller]
pub fn assert_measures(average: Option<Average>, expected: f64, rounding: f64, precision: f64) {
    let Average { value, error, .. } = average.unwrap();
    assert!(error < precision * expected, "{value} ± {error} is not precise to {precision}");
    assert!((value - expected).abs() <= 4.0 * error + rounding, "{value} ± {error} is not {expected}");
}

#[derive(Clone, Copy)]
pub struct Ball {
    pub position: DVec3,
    pub velocity: DVec3,
    pub mass: f64,
    pub radius: f64,
}

/// A ball of mass 1 and diameter 1.
pub fn ball(position: [f64; 3], velocity: [f64; 3]) -> Ball {
    Ball { position: position.into(), velocity: velocity.into(), mass: 1.0, radius: 0.5 }
}

pub fn walled(size: [f64; 3]) -> Container {
    Container { dimensions: 3, size: size.into(), periodic: [false; 3] }
}

pub fn periodic(size: [f64; 3]) -> Container {
    Container { periodic: [true; 3], ..walled(size) }
}

pub fn start(container: Container, balls: impl IntoIterator<Item = Ball>) -> Start {
    let (mut kinds, mut atoms) = (Vec::<Kind>::new(), Vec::new());
    for Ball { position, velocity, mass, radius } in balls {
        if kinds.last().is_none_or(|kind| (kind.mass, kind.radius) != (mass, radius)) {
            kinds.push(Kind { mass, radius, species: 0, count: 0 });
        }
        kinds.last_mut().unwrap().count += 1;
        atoms.push(Atom { position, velocity, kind: kinds.len() as u32 - 1 });
    }
    Start { model: Model { container, kinds }, atoms, trails: Vec::new() }
}

pub struct Trial {
    pub simulation: Simulation,
    start: Start,
}

pub struct State {
    pub reading: Reading,
    pub atoms: Vec<Atom>,
}

impl State {
    /// Pair collisions and wall collisions.
    pub fn hits(&self) -> (u64, u64) {
        (self.reading.tally.pair_collisions, self.reading.tally.wall_collisions.iter().sum())
    }
}

impl Trial {
    pub fn new(start: &Start, engine: Engine) -> Self {
        let gpu = (engine == Engine::Gpu).then(|| &*GPU);
        Self { simulation: block_on(Simulation::from_start(start, gpu)).unwrap(), start: start.clone() }
    }

    /// Advances, and checks the conserved quantities and every pair, with no help from the library.
    #[track_caller]
    pub fn at(&mut self, time: f64) -> State {
        block_on(self.simulation.advance(time)).unwrap();
        let state = State {
            reading: block_on(self.simulation.read()).unwrap(),
            atoms: block_on(self.simulation.atoms()).unwrap(),
        };
        let (model, container) = (&self.start.model, self.start.model.container);
        let tolerance = by_engine(self.simulation.engine(), 1e-10, 1e-6);

        let momentum = |atom: &Atom| model.kind(atom).mass * atom.velocity;
        let energy = |atoms: &[Atom]| atoms.iter().map(|atom| 0.5 * momentum(atom).dot(atom.velocity)).sum::<f64>();
        let (before, after) = (energy(&self.start.atoms), energy(&state.atoms));
        assert!((after - before).abs() <= tolerance * before, "the energy went from {before} to {after}");
        assert!((state.reading.kinetic_energy - after).abs() <= 0.2 * tolerance * after);
        let total = |atoms: &[Atom]| atoms.iter().map(momentum).sum::<DVec3>();
        let scale: f64 = state.atoms.iter().map(|atom| momentum(atom).length()).sum();
        assert!(state.reading.momentum.distance(total(&state.atoms)) <= 0.2 * tolerance * scale);
        for axis in container.axes() {
            // What the gas has lost, the walls have gained.
            let [low, high] = [0, 1].map(|side| state.reading.tally.wall_impulse[2 * axis + side]);
            let change = total(&state.atoms)[axis] - total(&self.start.atoms)[axis] + high - low;
            assert!(
                change.abs() <= tolerance * (scale + high + low),
                "the momentum along axis {axis} changed by {change}"
            );
        }

        for (i, a) in state.atoms.iter().enumerate() {
            let radius = model.kind(a).radius;
            for axis in container.axes() {
                let margin = if container.periodic[axis] { 0.0 } else { radius * (1.0 - 1e-4) };
                assert!(
                    (margin..=container.size[axis] - margin).contains(&a.position[axis]),
                    "atom {i} is outside the box"
                );
            }
            for (j, b) in state.atoms[..i].iter().enumerate() {
                let overlap =
                    1.0 - container.separation(a.position, b.position).length() / (radius + model.kind(b).radius);
                assert!(overlap < 1e-4, "atoms {j} and {i} overlap by {overlap}");
            }
        }
        state
    }
}

#[track_caller]
pub fn assert_near(found: DVec3, expected: impl Into<DVec3>, tolerance: f64) {
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found} is not within {tolerance} of {expected}");
}
