//! Runs with no window: warm-up, sampling and the summary, with progress as events that any front end can show.

pub mod bench;
pub mod compare;
mod figures;
mod samples;
mod summary;

use web_time::{Duration, Instant};

pub use figures::Figure;
pub use samples::equilibrium_energy;
pub use summary::{BallState, Summary, WallSummary};

use crate::{Error, Result, Scene, Simulation, model::Reading};
use figures::Record;
use samples::Samples;

/// The longest run, in kicks. Even a single ball would take hours over so many.
const MAX_KICKS: f64 = 1e10;
/// How often a long stretch of simulation reports its progress.
const HEARTBEAT: Duration = Duration::from_millis(200);

/// What a run reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The run has reached this simulated time.
    Progress { time: f64, until: f64 },
    /// A sample between `warm_up` and `until`.
    Sample(&'a Reading),
}

/// Runs a fresh simulation of `scene` to the scene's end, and measures it.
pub async fn run(scene: &Scene, simulation: &mut Simulation, report: impl FnMut(Event)) -> Result<Summary> {
    if !(0.0..=scene.until()).contains(&scene.warm_up) || simulation.time() > 0.0 {
        return Err(Error::input("a run starts at time 0, and `warm_up` must be between then and `until`"));
    }
    if scene.until() > MAX_KICKS * simulation.kick_interval() {
        let interval = scene.units.show(simulation.kick_interval(), crate::units::Quantity::Time);
        return Err(Error::input(format!(
            "the run would never end: its drag, friction, tether or wall needs a kick every {interval}"
        )));
    }
    let mut runner = Runner {
        scene,
        simulation,
        report,
        record: Record::default(),
        moments: Record::moments(scene).into_iter().peekable(),
    };
    let start = runner.look(false, true).await?;
    runner.advance(scene.warm_up).await?;
    let mut samples = Samples::new(scene, runner.simulation, start).await?;
    let clock = Instant::now();
    for sample in 0..=samples.count {
        runner.advance(samples.time(sample)).await?;
        if sample == samples.count {
            samples.prepare_last(scene, runner.simulation).await?;
        }
        let reading = runner.look(samples.is_edge(sample), false).await?;
        (runner.report)(Event::Sample(&reading));
        samples.add(sample, reading);
    }
    Summary::new(scene, runner.simulation, &samples, &runner.record, clock.elapsed()).await
}

struct Runner<'a, Report> {
    scene: &'a Scene,
    simulation: &'a mut Simulation,
    report: Report,
    record: Record,
    /// Where the figures want a look, besides the samples.
    moments: std::iter::Peekable<std::vec::IntoIter<(f64, bool)>>,
}

impl<Report: FnMut(Event)> Runner<'_, Report> {
    async fn advance(&mut self, to: f64) -> Result<()> {
        loop {
            let moment = self.moments.next_if(|moment| moment.0 <= to);
            let time = moment.map_or(to, |moment| moment.0);
            while self.simulation.time() < time {
                self.simulation.advance_within(time, HEARTBEAT).await?;
                (self.report)(Event::Progress { time: self.simulation.time(), until: self.scene.until() });
            }
            // Whatever is due at this very moment comes before any look at it.
            self.simulation.advance(time).await?;
            let Some((_, with_atoms)) = moment else { return Ok(()) };
            self.look(false, with_atoms).await?;
        }
    }

    async fn look(&mut self, is_edge: bool, with_atoms: bool) -> Result<Reading> {
        let reading = self.simulation.read().await?;
        self.record.add(self.scene, self.simulation, &reading, is_edge, with_atoms).await?;
        Ok(reading)
    }
}
