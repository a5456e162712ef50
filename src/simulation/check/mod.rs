//! The check that an adapter must pass before it runs a gas. It also tunes the engine, and times it against the CPU.

mod exactness;
mod store;
#[cfg(test)]
mod tests;
mod timing;
mod verdict;

use web_time::Instant;

pub use verdict::{Finding, Speed, Test, Verdict};

use crate::{Error, Gpu, Overrides, Result, Scene, gpu::Tuning, model::Start};

/// The gases that are tried. Between them they reach every part of the shaders but that for very narrow boxes.
#[derive(Clone, Copy, PartialEq)]
enum Gas {
    Thin,
    Dense,
    /// Two species, under gravity.
    Walled,
}

/// A gas of some size, ready to start.
struct Sample {
    gas: Gas,
    start: Start,
    /// The mean time between an atom's collisions.
    flight: f64,
}

impl Gas {
    const ALL: [Self; 3] = [Self::Thin, Self::Dense, Self::Walled];

    fn name(self) -> &'static str {
        ["thin", "dense", "walled"][self as usize]
    }

    fn sample(self, atoms: u64) -> Result<Sample> {
        let settings: &[_] = match self {
            Self::Thin => &["box.packing=0.01"],
            Self::Dense => &["box.packing=0.3"],
            Self::Walled => &[
                "box.packing=0.05",
                "box.boundary=walls",
                "box.gravity=[0,-0.04,0]",
                "gas.1={count=250,mass=4,radius=0.6,temperature=1}",
            ],
        };
        let set = settings.iter().map(|setting| setting.to_string()).collect();
        let scene = Scene::load("fluid", &Overrides { set, atoms: Some(atoms), ..Overrides::default() })?;
        Ok(Sample { gas: self, start: scene.start()?, flight: scene.flight_time() })
    }
}

impl Gpu {
    /// What the check found on this adapter with this driver. It is run the first time, and remembered after that.
    pub async fn verdict(&self) -> Result<Verdict> {
        store::recall_or(self, false, examine).await
    }

    /// Runs the check anew, and remembers what it finds.
    pub async fn examine(&self) -> Result<Verdict> {
        store::recall_or(self, true, examine).await
    }
}

/// The same device as its check tuned it, if it passed.
pub async fn trusted(gpu: Option<&Gpu>) -> Result<Option<Gpu>> {
    let Some(gpu) = gpu else { return Ok(None) };
    let Verdict { adapter, fault, tuning, .. } = gpu.verdict().await?;
    fault.map_or(Ok(Some(gpu.tuned(tuning))), |why| Err(Error::Unfit { adapter, why }))
}

async fn examine(gpu: &Gpu) -> Result<Verdict> {
    gpu.check()?;
    let (clock, mut verdict) = (Instant::now(), Verdict::blank(gpu));
    let outcome = run_tests(&gpu.tuned(Tuning::default()), &mut verdict).await;
    // A shader that the driver refuses rules out the engine, but the device can still draw.
    gpu.faults.forgive()?;
    verdict.fault = match outcome {
        // A shortage of memory says nothing about the adapter.
        Err(error @ Error::Input(_)) => return Err(error),
        Err(Error::Drift { drift, limit, .. }) => {
            Some(format!("the energy changed by {drift}, and rounding explains {limit}"))
        }
        Err(error) => Some(error.to_string()),
        Ok(()) => verdict.findings.iter().find(|finding| !finding.passed).map(Finding::to_string),
    };
    verdict.passed = verdict.fault.is_none();
    verdict.seconds = clock.elapsed().as_secs_f64();
    Ok(verdict)
}

async fn run_tests(gpu: &Gpu, verdict: &mut Verdict) -> Result<()> {
    for gas in Gas::ALL {
        let sample = gas.sample(exactness::ATOMS)?;
        verdict.findings.push(exactness::against_cpu(gpu, &sample).await?);
        verdict.findings.push(exactness::against_serial_loop(gpu, &sample).await?);
    }
    if verdict.findings.iter().all(|finding| finding.passed) {
        timing::tune_and_time(gpu, verdict).await
    } else {
        Ok(())
    }
}
