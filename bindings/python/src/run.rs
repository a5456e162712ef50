//! A whole measured run.

use std::path::PathBuf;

use gasbox::{
    Error,
    measure::Table,
    run::{Files, Recording, Session, Source},
    units::Quantity,
};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::{raise, scene::Start, until_done, wait};

type Columns<'py> = Vec<(String, Bound<'py, PyArray1<f64>>)>;

#[derive(FromPyObject)]
pub struct Writing {
    out: Option<PathBuf>,
    trajectories: Vec<PathBuf>,
    every: Option<String>,
    overwrite: bool,
    /// The path that the scene was named by, if it was.
    path: Option<PathBuf>,
}

/// Returns the summary as JSON, and the series and the curves by their names.
#[pyfunction]
pub fn run<'py>(
    py: Python<'py>,
    start: Start,
    engine: &str,
    writing: Writing,
    stop: Option<Bound<PyAny>>,
) -> PyResult<(String, Vec<(&'static str, Columns<'py>)>)> {
    let (source, engine) = (start.source(py)?, crate::engine(engine)?);
    let time = |text: String| {
        source.scene().units.parse(&text, Quantity::Time).map_err(|why| raise(Error::input(format!("every: {why}"))))
    };
    let files = Files {
        out: writing.out,
        trajectories: writing.trajectories,
        every: writing.every.map(time).transpose()?,
        checkpoint_every: None,
        overwrite: writing.overwrite,
        resumed_from: writing.path.filter(|_| matches!(source, Source::Checkpoint(_))),
    };
    let mut recording = wait(py, async || Recording::new(Session::new(source, engine).await?, files))?;
    if let Err(error) = until_done(py, stop.as_ref(), async || recording.step(|_| {}).await) {
        if error.is_instance_of::<pyo3::exceptions::PyKeyboardInterrupt>(py) {
            wait(py, async || recording.save().await)?;
        }
        return Err(error);
    }
    let summary = wait(py, async || recording.finish().await)?;
    let columns = |table: &Table| {
        (table.name, table.lists().map(|(name, _, values)| (name, PyArray1::from_slice(py, values))).collect())
    };
    Ok((serde_json::json!(summary).to_string(), summary.curves.iter().chain([&summary.series]).map(columns).collect()))
}
