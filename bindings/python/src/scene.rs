//! Scenes: from a name, a file, a dictionary or arrays; as bytes for pickle; and varied for a sweep.

use gasbox::{
    Error, Overrides,
    formats::AtomTable,
    run::Source,
    sweep::{Sweep, Variation},
};
use glam::DVec3;
use numpy::{PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::{exceptions::PyValueError, prelude::*};

use crate::{raise, wait};

#[derive(FromPyObject)]
pub struct Options {
    set: Vec<String>,
    until: Option<String>,
    seed: Option<String>,
    atoms: Option<String>,
}

impl Options {
    pub fn overrides(self) -> PyResult<Overrides> {
        let count = |text: Option<String>| {
            text.map(|text| gasbox::scene::parse_count(&text)).transpose().map_err(PyValueError::new_err)
        };
        Ok(Overrides { set: self.set, until: self.until, seed: count(self.seed)?, atoms: count(self.atoms)? })
    }
}

/// Positions and velocities with three columns, then masses, radii, and each atom's place among the labels.
type Arrays<'py> = (
    PyReadonlyArray2<'py, f64>,
    PyReadonlyArray2<'py, f64>,
    PyReadonlyArray1<'py, f64>,
    PyReadonlyArray1<'py, f64>,
    PyReadonlyArray1<'py, u32>,
    Vec<String>,
);

pub fn vectors(array: PyReadonlyArray2<f64>) -> PyResult<Vec<DVec3>> {
    Ok(array.as_slice()?.as_chunks().0.iter().copied().map(DVec3::from_array).collect())
}

fn table((positions, velocities, masses, radii, species, labels): Arrays) -> PyResult<AtomTable> {
    let (positions, velocities) = (vectors(positions)?, vectors(velocities)?);
    Ok(AtomTable {
        positions,
        velocities,
        masses: masses.to_vec()?,
        radii: radii.to_vec()?,
        species: species.to_vec()?,
        labels,
        overrules: true,
        ..AtomTable::default()
    })
}

/// What a scene is made from: a name or a path, or else the text of a file.
#[derive(FromPyObject)]
pub struct Recipe<'py> {
    name: String,
    text: Option<String>,
    arrays: Option<Arrays<'py>>,
    options: Options,
}

impl Recipe<'_> {
    fn loader(self) -> PyResult<(impl Fn(&Overrides) -> gasbox::Result<Source> + Send + use<>, Overrides)> {
        let Self { name, text, arrays, options } = self;
        let atoms = arrays.map(table).transpose()?;
        let load = move |overrides: &Overrides| match (&text, &atoms) {
            (None, None) => Source::load(&name, overrides),
            (text, _) => {
                let text = text.clone().map_or_else(|| gasbox::scene::text_of(&name), Ok)?;
                gasbox::Scene::parse_with(&text, &name, overrides, atoms.clone())
                    .map(|scene| Source::Scene(Box::new(scene)))
            }
        };
        Ok((load, options.overrides()?))
    }
}

/// A scene that has been loaded, or how to load one or a checkpoint.
#[derive(FromPyObject)]
pub enum Start<'py> {
    Scene(PyRef<'py, Scene>),
    Recipe(Recipe<'py>),
}

impl Start<'_> {
    pub fn source(self, py: Python) -> PyResult<Source> {
        match self {
            Self::Scene(scene) => Ok(Source::Scene(Box::new(scene.0.clone()))),
            Self::Recipe(recipe) => {
                let (load, overrides) = recipe.loader()?;
                wait(py, async move || load(&overrides))
            }
        }
    }
}

#[pyclass(frozen, module = "gasbox._core")]
pub struct Scene(pub gasbox::Scene);

#[pymethods]
impl Scene {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        gasbox::Scene::from_bytes(bytes).map(Self).map_err(raise)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    #[staticmethod]
    fn load(py: Python, start: Start) -> PyResult<Self> {
        start.source(py)?.fresh().map(Self).map_err(raise)
    }

    /// One scene for each run.
    #[staticmethod]
    fn sweep(recipe: Recipe, vary: Vec<(String, Vec<String>)>, repeats: u64) -> PyResult<Vec<Self>> {
        let (load, overrides) = recipe.loader()?;
        let variations = vary.into_iter().map(|(key, values)| Variation { key, values }).collect();
        let jobs =
            Sweep { overrides, variations, repeats }.jobs(&|overrides| load(overrides)?.fresh()).map_err(raise)?;
        Ok(jobs.into_iter().map(|job| Self(job.scene)).collect())
    }

    fn to_toml(&self) -> String {
        self.0.to_toml(None)
    }

    #[getter]
    fn title(&self) -> &str {
        &self.0.title
    }

    #[getter]
    fn atoms(&self) -> usize {
        self.0.model().atoms()
    }
}

/// Each built-in scene's name and lesson.
#[pyfunction]
pub fn scenes() -> PyResult<Vec<(&'static str, String)>> {
    let lesson = |&(name, _): &(&'static str, _)| Ok((name, gasbox::Scene::load(name, &Overrides::default())?.lesson));
    gasbox::scene::BUILT_IN.iter().map(lesson).collect::<gasbox::Result<_>>().map_err(raise)
}

#[pyfunction]
pub fn text_of(name: &str) -> PyResult<String> {
    gasbox::scene::text_of(name).map_err(raise)
}

/// A value in JSON as the same in TOML.
#[pyfunction]
pub fn toml_value(json: &str) -> PyResult<String> {
    let value = serde_json::from_str::<toml::Value>(json);
    value
        .map(|value| value.to_string())
        .map_err(|_| raise(Error::input("a scene cannot hold None, NaN or an infinity")))
}
