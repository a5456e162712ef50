//! Builds small systems, runs them on either engine, and checks what must always hold.

use std::sync::LazyLock;

use gasbox::{
    Engine, Gpu, Overrides, Scene, Simulation, Summary,
    model::{Atom, Container, Features, Kind, Model, Reading, Start},
    statistics::Average,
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

/// A scene in reduced units, from the text of its file.
pub fn written(text: &str) -> Scene {
    Scene::parse(&format!("units = 'reduced'\n{text}"), "test", &Overrides::default()).unwrap()
}

pub fn summary(scene: &Scene, engine: Engine) -> Summary {
    block_on(gasbox::run(scene, &mut Trial::new(&scene.start().unwrap(), engine).simulation, |_| {})).unwrap()
}

/// A folder that is removed at the end of the test.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }
}

/// Waits for something that another process or thread is about to do.
#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    for _ in 0..60_000 {
        if is_done() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    panic!("it never happened");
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
    Container { dimensions: 3, size: size.into(), ..Container::default() }
}

pub fn periodic(size: [f64; 3]) -> Container {
    Container { periodic: [true; 3], ..walled(size) }
}

pub fn start(container: Container, balls: impl IntoIterator<Item = Ball>) -> Start {
    let (mut kinds, mut atoms) = (Vec::<Kind>::new(), Vec::new());
    for Ball { position, velocity, mass, radius } in balls {
        if kinds.last().is_none_or(|kind| (kind.mass, kind.radius) != (mass, radius)) {
            kinds.push(Kind { mass, radius, ..Kind::default() });
        }
        kinds.last_mut().unwrap().count += 1;
        atoms.push(Atom { position, velocity, kind: kinds.len() as u32 - 1 });
    }
    Start { model: Model { container, kinds, ..Model::default() }, atoms, ..Start::default() }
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
    /// Events between pairs, and at walls.
    pub fn hits(&self) -> (u64, u64) {
        (self.reading.tally.pair_events(), self.reading.tally.surface_collisions())
    }
}

impl Trial {
    pub fn new(start: &Start, engine: Engine) -> Self {
        let gpu = (engine == Engine::Gpu).then(|| &*GPU);
        Self { simulation: block_on(Simulation::from_start(start, gpu)).unwrap(), start: start.clone() }
    }

    pub fn of(text: &str, engine: Engine) -> Self {
        Self::new(&written(text).start().unwrap(), engine)
    }

    /// Advances, and checks the conserved quantities and every pair, with no help from the library.
    #[track_caller]
    pub fn at(&mut self, time: f64) -> State {
        block_on(self.simulation.advance(time)).unwrap();
        let state = State {
            reading: block_on(self.simulation.read()).unwrap(),
            atoms: block_on(self.simulation.atoms()).unwrap(),
        };
        self.check_balance(&state);
        self.check_places(&state);
        state
    }

    #[track_caller]
    fn check_balance(&self, state: &State) {
        let (model, tally) = (self.simulation.model(), &state.reading.tally);
        let is_plain = [&self.start.model, model]
            .iter()
            .all(|own| (Features::WELLS | Features::ROTATION).contains(own.features()))
            && self.start.actions.is_empty();
        let tolerance = by_engine(self.simulation.engine(), 1e-10, if is_plain { 1e-6 } else { 1e-5 });
        let energy = |model: &Model, atoms: &[Atom]| {
            let own = |atom: &Atom| 0.5 * atom.velocity.length_squared() - model.parts.gravity.dot(atom.position);
            atoms.iter().map(|atom| model.kind(atom).mass * own(atom)).sum::<f64>()
        };
        let bound = |model: &Model, atoms: &[Atom], share| -> (u64, f64) {
            let pairs = crate::oracle::within(model, atoms, share);
            (pairs.len() as u64, -pairs.iter().map(|pair| pair.1).sum::<f64>())
        };
        // Rounding leaves a pair that has just met the edge of its well on either side of it.
        let blur = by_engine(self.simulation.engine(), 1e-11, 5e-6);
        let [sure, most] = [1.0 - blur, 1.0 + blur].map(|share| bound(model, &state.atoms, share));
        let Reading { bound_pairs, well_energy, .. } = state.reading;
        assert!(
            (sure.0..=most.0).contains(&bound_pairs),
            "{bound_pairs} pairs are bound, and {sure:?} to {most:?} are in reach"
        );
        assert!(
            sure != most || (well_energy - sure.1).abs() <= tolerance * (sure.1.abs() + state.reading.kinetic_energy)
        );
        let spins: f64 = block_on(self.simulation.rotational_energies()).unwrap().iter().sum();
        let first = self.start.spins.iter().sum::<f64>() + bound(&self.start.model, &self.start.atoms, 1.0 - 1e-9).1;
        let (before, after) =
            (energy(&self.start.model, &self.start.atoms) + first, energy(model, &state.atoms) + spins + well_energy);
        let booked = tally.ledger.work + tally.ledger.heat - tally.ledger.dissipated;
        let size = before.abs().max(after.abs()) + well_energy.abs();
        assert!(
            (after - before - booked).abs() <= tolerance * size,
            "the energy went from {before} to {after}, with {booked} booked"
        );
        assert!((state.reading.energy() - after).abs() <= 0.2 * tolerance * size);

        let momenta = |model: &Model, atoms: &[Atom]| {
            atoms.iter().map(|atom| model.kind(atom).mass * atom.velocity).collect::<Vec<_>>()
        };
        let (before, after) = (momenta(&self.start.model, &self.start.atoms), momenta(model, &state.atoms));
        let (total, size): (DVec3, f64) = (after.iter().sum(), after.iter().map(|momentum| momentum.length()).sum());
        assert!(state.reading.momentum.distance(total) <= 0.2 * tolerance * size);
        for axis in model.container.axes().filter(|_| is_plain) {
            // What the gas has lost, the walls have gained.
            let [low, high] = [0, 1].map(|side| tally.wall_impulse[2 * axis + side]);
            let change = total[axis] - before.iter().sum::<DVec3>()[axis] + high - low;
            assert!(
                change.abs() <= tolerance * (size + high + low),
                "the momentum along axis {axis} changed by {change}"
            );
        }
    }

    #[track_caller]
    fn check_places(&self, state: &State) {
        let (model, container) = (self.simulation.model(), state.reading.container);
        for (i, a) in state.atoms.iter().enumerate() {
            let radius = model.kind(a).radius;
            for axis in container.axes() {
                let margin = if container.periodic[axis] { 0.0 } else { radius * (1.0 - 1e-4) };
                let place = a.position[axis] - container.origin[axis];
                assert!((margin..=container.size[axis] - margin).contains(&place), "atom {i} is outside the box");
            }
            let in_plate = model.parts.plates.iter().any(|plate| plate.blocks(a.position, radius, 2e-3 * radius));
            let in_peg = model.parts.obstacles.iter().any(|peg| peg.blocks(a.position, radius, 2e-3 * radius));
            assert!(!in_plate && !in_peg, "atom {i} is inside a part");
            for (j, b) in state.atoms[..i].iter().enumerate() {
                let overlap =
                    1.0 - container.separation(a.position, b.position).length() / (radius + model.kind(b).radius);
                assert!(overlap < 1e-4, "atoms {j} and {i} overlap by {overlap}");
            }
        }
    }
}

#[track_caller]
pub fn assert_near(found: DVec3, expected: impl Into<DVec3>, tolerance: f64) {
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found} is not within {tolerance} of {expected}");
}
