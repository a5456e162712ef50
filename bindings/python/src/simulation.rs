//! A gas that Python advances and looks at.

use std::sync::{Mutex, MutexGuard, PoisonError};

use gasbox::{
    Error, Gpu, Scene, formats,
    model::{Atom, Chamber, Group, Reading},
    palette,
    run::{Checkpoint, Measuring, Source},
    show::{Film, Framing, Look},
    units::Quantity,
};
use glam::{DVec3, UVec2};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::{
    STRETCH, raise,
    run::{Results, results},
    scene::Start,
    until_done, wait,
};

#[pyclass(frozen, module = "gasbox._core")]
pub struct Simulation {
    scene: Scene,
    start: Reading,
    /// It is locked only while the interpreter is not, so that two threads cannot wait for each other.
    inner: Mutex<gasbox::Simulation>,
}

impl Simulation {
    fn of(py: Python, source: Source, engine: gasbox::Engine) -> PyResult<Self> {
        wait(py, async || {
            let gpu = source.open_gpu(engine).await?;
            let (scene, mut simulation) = source.simulation(engine, gpu.as_ref()).await?;
            Ok(Self { scene, start: simulation.read().await?, inner: Mutex::new(simulation) })
        })
    }

    fn lock(&self) -> MutexGuard<'_, gasbox::Simulation> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl AsyncFnOnce(&mut gasbox::Simulation) -> gasbox::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| pollster::block_on(work(&mut self.lock()))).map_err(raise)
    }

    fn vectors<'py>(&self, py: Python<'py>, of: fn(Atom) -> DVec3) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (flat, columns) = self.with(py, async |simulation| {
            Ok(match simulation.model().container.dimensions {
                3 => (simulation.map_atoms(|atom| of(atom).to_array()).await?.into_flattened(), 3),
                _ => (simulation.map_atoms(|atom| of(atom).truncate().to_array()).await?.into_flattened(), 2),
            })
        })?;
        let rows = flat.len() / columns;
        PyArray1::from_vec(py, flat).reshape([rows, columns])
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python, start: Start, engine: &str) -> PyResult<Self> {
        Self::of(py, start.source(py)?, crate::engine(engine)?)
    }

    fn advance(&self, py: Python, time: &str, is_relative: bool) -> PyResult<()> {
        let time = self.scene.units.parse(time, Quantity::Time).map_err(|why| raise(Error::input(why)))?;
        let now = self.time(py)?;
        let until = if is_relative { now + time } else { time };
        // Steps of 0.1 and 0.2 have reached 0.3.
        let until = if until >= now * (1.0 - 1e-12) { until.max(now) } else { until };
        let step = || {
            let mut simulation = self.lock();
            pollster::block_on(simulation.advance_within(until, STRETCH)).map(|()| simulation.time() >= until)
        };
        until_done(py, None, async || step())
    }

    /// `names` is a list in TOML.
    fn measure<'py>(&self, py: Python<'py>, names: &str, span: &str) -> PyResult<Results<'py>> {
        let span = self.scene.units.parse(span, Quantity::Time).map_err(|why| raise(Error::input(why)))?;
        let mut measuring =
            self.with(py, async |simulation| Measuring::new(&self.scene, simulation, names, span).await)?;
        let mut step = || pollster::block_on(measuring.step(&mut self.lock()));
        until_done(py, None, async || step())?;
        Ok(results(py, &self.with(py, async |simulation| measuring.summary(simulation).await)?))
    }

    /// `table` is an `[[action]]` with no time, in TOML.
    fn apply(&self, py: Python, table: &str) -> PyResult<()> {
        let actions = self.scene.parse_action(table).map_err(raise)?;
        self.with(py, async |simulation| {
            for action in &actions {
                simulation.apply(action).await?;
            }
            Ok(())
        })
    }

    fn time(&self, py: Python) -> PyResult<f64> {
        self.with(py, async |simulation| Ok(simulation.time()))
    }

    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        self.vectors(py, |atom| atom.position)
    }

    fn velocities<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        self.vectors(py, |atom| atom.velocity)
    }

    /// Each has three columns.
    fn set_atoms(
        &self,
        py: Python,
        positions: PyReadonlyArray2<f64>,
        velocities: PyReadonlyArray2<f64>,
    ) -> PyResult<()> {
        let (positions, velocities) = (crate::scene::vectors(positions)?, crate::scene::vectors(velocities)?);
        self.with(py, async |simulation| simulation.set_atoms(&positions, &velocities).await)
    }

    /// A checkpoint.
    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, async |simulation| Checkpoint::bytes_of(&self.scene, simulation, &self.start).await)
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let checkpoint = Checkpoint::from_reader(bytes).map_err(raise)?;
        let start = checkpoint.start().clone();
        Ok(Self { start, ..Self::of(py, Source::Checkpoint(Box::new(checkpoint)), gasbox::Engine::Auto)? })
    }

    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u32>>> {
        Ok(PyArray1::from_vec(py, self.with(py, async |simulation| Ok(simulation.ids().collect()))?))
    }

    fn rotational_energies<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(PyArray1::from_vec(py, self.with(py, async |simulation| simulation.rotational_energies().await)?))
    }

    /// Two places among the atoms for each pair.
    fn bound_pairs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u32>>> {
        Ok(PyArray1::from_vec(py, self.with(py, async |simulation| simulation.bound_pairs().await)?.into_flattened()))
    }

    /// Each atom's mass and radius.
    fn sizes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let sizes = self.with(py, async |simulation| {
            let model = simulation.model();
            simulation.map_atoms(|atom| [model.kind(&atom).mass, model.kind(&atom).radius]).await
        })?;
        let rows = sizes.len();
        PyArray1::from_vec(py, sizes.into_flattened()).reshape([rows, 2])
    }

    /// The present totals, as JSON.
    fn read(&self, py: Python) -> PyResult<String> {
        self.with(py, async |simulation| {
            let (now, axes) = (simulation.read().await?, self.scene.model().container.axes());
            let of_gas = |value: f64| (!self.scene.is_mechanics()).then_some(value);
            let degrees = |own: &Group| own.thermal_energy() / self.scene.units.boltzmann();
            let species = |(k, own): (usize, &Group)| serde_json::json!({ "name": self.scene.species_name(k), "count": own.atoms, "temperature": degrees(own) });
            let chamber = |own: &Chamber| serde_json::json!({ "count": own.gas.atoms, "temperature": degrees(&own.gas), "volume": own.room.volume() });
            let totals = serde_json::json!({
                "title": self.scene.title,
                "engine": simulation.engine(),
                "adapter": simulation.gpu().map(Gpu::name),
                "time": now.time,
                "atoms": now.atoms,
                "packing": now.packing,
                "box": now.container.size.to_array()[axes.clone()],
                "origin": now.container.origin.to_array()[axes.clone()],
                "periodic": now.container.periodic[axes.clone()],
                "temperature": of_gas(now.thermal_energy() / self.scene.units.boltzmann()),
                "species": Vec::from_iter(now.species.iter().enumerate().map(species)),
                "chambers": Vec::from_iter(now.chambers.iter().map(chamber)),
                "kinetic_energy": now.kinetic_energy,
                "rotational_energy": now.rotational_energy,
                "rotational_temperature": now.rotational_thermal_energy() / self.scene.units.boltzmann(),
                "well_energy": now.well_energy / now.atoms.max(1) as f64,
                "bound_pairs": now.bound_pairs,
                "potential_energy": now.potential_energy,
                "momentum": now.momentum.to_array()[axes],
                "pair_collisions": now.tally.pair_collisions,
                "wall_collisions": now.tally.surface_collisions(),
                "ledger": now.tally.ledger,
                "energy_drift": now.drift_since(&self.start),
            });
            Ok(totals.to_string())
        })
    }

    /// A PNG file.
    fn picture(&self, py: Python, width: u32, height: u32, histogram: bool, is_light: bool) -> PyResult<Vec<u8>> {
        let framing =
            Framing { pixels: UVec2::new(width, height), with_plots: histogram && !self.scene.is_mechanics() };
        let look = Look {
            plots: vec![gasbox::scene::Plot::Speeds],
            ..Look::of(&self.scene, if is_light { &palette::LIGHT } else { &palette::DARK })
        };
        self.with(py, async |simulation| {
            let gpu = match simulation.gpu() {
                Some(gpu) => gpu.clone(),
                None => Gpu::open().await?,
            };
            let pixels = Film::new(&gpu, &self.scene, simulation, look).await?.draw(framing).await?;
            simulation.forget_corners();
            formats::png(&pixels, framing.pixels)
        })
    }
}
