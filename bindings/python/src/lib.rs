//! The compiled part of the Python package. `python/gasbox` gives it its public shape.

mod run;
mod scene;
mod simulation;

use std::time::{Duration, Instant};

use gasbox::{Engine, Error};
use pyo3::{
    exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError},
    prelude::*,
};

/// How long work goes on between two looks for Ctrl-C.
const STRETCH: Duration = Duration::from_millis(100);

fn raise(error: Error) -> PyErr {
    match error {
        Error::Input(_) => PyValueError::new_err(error.in_one_line()),
        Error::Output { .. } => PyOSError::new_err(error.in_one_line()),
        _ => PyRuntimeError::new_err(error.in_one_line()),
    }
}

fn engine(name: &str) -> PyResult<Engine> {
    name.parse().map_err(raise)
}

/// Waits for some work, while other Python threads run.
fn wait<T: Send>(py: Python, work: impl AsyncFnOnce() -> gasbox::Result<T> + Send) -> PyResult<T> {
    py.detach(|| pollster::block_on(work())).map_err(raise)
}

/// Takes step after step until one says that it was the last, or until Ctrl-C.
/// Only the main thread hears that, and it tells others by setting the `threading.Event` in `stop`.
fn until_done(
    py: Python,
    stop: Option<&Bound<PyAny>>,
    mut step: impl AsyncFnMut() -> gasbox::Result<bool> + Send,
) -> PyResult<()> {
    loop {
        let stretch = async || {
            let clock = Instant::now();
            while clock.elapsed() < STRETCH {
                if step().await? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        if wait(py, stretch)? {
            return Ok(());
        }
        py.check_signals()?;
        if stop.map_or(Ok(false), |stop| stop.call_method0("is_set")?.is_truthy())? {
            return Err(PyKeyboardInterrupt::new_err(()));
        }
    }
}

#[pyfunction]
fn adapters(py: Python) -> PyResult<Vec<String>> {
    wait(py, async || Ok(gasbox::Gpu::adapters().await))
}

#[pyfunction]
fn choose_adapter(py: Python, choice: &str) -> PyResult<()> {
    wait(py, async || gasbox::Gpu::choose_adapter(choice).await)
}

/// The verdict, as JSON.
#[pyfunction]
fn check(py: Python) -> PyResult<String> {
    wait(py, async || Ok(serde_json::json!(gasbox::Gpu::open().await?.examine().await?).to_string()))
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        adapters, check, choose_adapter,
        run::{run, run_all},
        scene::{Scene, scenes, text_of, toml_value},
        simulation::Simulation,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
