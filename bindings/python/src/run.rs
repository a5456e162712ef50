//! A whole measured run.

use std::path::PathBuf;

use gasbox::{
    Error, Summary,
    analysis::State,
    model::Atom,
    run::{Files, Recording, Session, Source},
    statistics::Table,
    sweep::Schedule,
    units::Quantity,
};
use numpy::PyArray1;
use pyo3::{IntoPyObjectExt, prelude::*};

use crate::{
    raise,
    scene::{Scene, Start},
    until_done, wait,
};

type Columns<'py> = Vec<(String, Bound<'py, PyArray1<f64>>)>;

#[derive(FromPyObject)]
pub struct Writing {
    out: Option<PathBuf>,
    trajectories: Vec<PathBuf>,
    every: Option<String>,
    per_decade: Option<u32>,
    events: Option<PathBuf>,
    overwrite: bool,
    /// The path that the scene was named by, if it was.
    path: Option<PathBuf>,
}

/// The ids, the box, and a row for each atom: its position and velocity along three axes, its mass and its radius.
type Last<'py> = (Bound<'py, PyArray1<u32>>, Vec<f64>, Bound<'py, PyArray1<f64>>);

/// The summary as JSON, the series and the curves by their names, and the atoms at the end.
pub type Results<'py> = (String, Vec<(&'static str, Columns<'py>)>, Option<Last<'py>>);

pub fn results<'py>(py: Python<'py>, summary: &Summary) -> Results<'py> {
    let columns = |table: &Table| {
        (table.name, table.lists().map(|(name, _, values)| (name, PyArray1::from_slice(py, values))).collect())
    };
    let last = summary.last.as_ref().map(|State { model, atoms, ids, .. }| {
        let row = |atom: &Atom| {
            let ([x, y, z], [vx, vy, vz], kind) =
                (atom.position.to_array(), atom.velocity.to_array(), model.kind(atom));
            [x, y, z, vx, vy, vz, kind.mass, kind.radius]
        };
        let sides = model.container.size.to_array()[model.container.axes()].to_vec();
        (PyArray1::from_slice(py, ids), sides, PyArray1::from_iter(py, atoms.iter().flat_map(row)))
    });
    (
        serde_json::json!(summary).to_string(),
        summary.curves.iter().chain([&summary.series]).map(columns).collect(),
        last,
    )
}

/// For each scene, its results or its exception.
#[pyfunction]
pub fn run_all<'py>(py: Python<'py>, scenes: Vec<Bound<'py, Scene>>, engine: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (scenes, engine) = (Vec::from_iter(scenes.iter().map(|scene| &scene.get().0)), crate::engine(engine)?);
    let (mut outcomes, mut signals) = (Vec::new(), Ok(()));
    let schedule = wait(py, async || Schedule::new(&scenes, engine).await)?;
    py.detach(|| {
        schedule.run(|finished| {
            outcomes.extend(finished);
            signals = Python::attach(|py| py.check_signals());
            signals.is_ok()
        })
    });
    signals?;
    outcomes.sort_by_key(|outcome| outcome.0);
    let convert = |(_, outcome): (usize, gasbox::Result<Summary>)| match outcome {
        Ok(summary) => results(py, &summary).into_bound_py_any(py),
        Err(error) => raise(error).into_bound_py_any(py),
    };
    outcomes.into_iter().map(convert).collect()
}

/// A run that stops early also returns its exception.
#[pyfunction]
pub fn run<'py>(
    py: Python<'py>,
    start: Start,
    engine: &str,
    writing: Writing,
    stop: Option<Bound<PyAny>>,
) -> PyResult<(Results<'py>, Option<PyErr>)> {
    let (source, engine) = (start.source(py)?, crate::engine(engine)?);
    let time = |text: String| {
        source.scene().units.parse(&text, Quantity::Time).map_err(|why| raise(Error::input(format!("every: {why}"))))
    };
    let files = Files {
        out: writing.out,
        trajectories: writing.trajectories,
        every: writing.every.map(time).transpose()?,
        per_decade: writing.per_decade,
        events: writing.events,
        checkpoint_every: None,
        overwrite: writing.overwrite,
        resumed_from: writing.path.filter(|_| matches!(source, Source::Checkpoint(_))),
    };
    let mut recording = wait(py, async || Recording::new(Session::new(source, files.engine(engine)).await?, files))?;
    let mut fault = None;
    let step = async || match recording.step(|_| {}).await {
        Err(error @ Error::Output { .. }) => Err(error),
        stepped => Ok(stepped.map_err(|error| fault = Some(error)).unwrap_or(true)),
    };
    if let Err(error) = until_done(py, stop.as_ref(), step) {
        if error.is_instance_of::<pyo3::exceptions::PyKeyboardInterrupt>(py) {
            wait(py, async || recording.save().await)?;
        }
        return Err(error);
    }
    let summary = wait(py, async || match &fault {
        Some(error) => recording.abandon(error).await,
        None => recording.finish().await,
    })?;
    Ok((results(py, &summary), fault.map(raise)))
}
