//! The run on show, or the two that are side by side: their workers, and the keeping of them in step.

use std::collections::VecDeque;

use glam::DVec3;
use web_time::Instant;

use super::worker::{News, Request, Running, Worker};
use crate::{
    Engine, Gpu, Result, Scene,
    run::Source,
    show::{live::Live, stage::Stage},
};

/// After a longer pause between frames, time does not leap to catch up.
const LONGEST_FRAME: f64 = 0.25;
/// Wall-clock seconds over which the speed of the machine is measured.
const PACE_SECONDS: f64 = 0.7;

/// How fast a run has gone of late.
#[derive(Clone, Copy)]
pub struct Pace {
    /// Simulated time and pair collisions in a second of wall-clock time.
    pub time: f64,
    pub collisions: f64,
    /// Pair collisions in a second of the engine's own work. A browser's clock may be too coarse to tell.
    pub capacity: Option<f64>,
}

pub struct Pane {
    worker: Worker,
    pub stage: Stage,
    /// `None` until the second of two has started.
    pub live: Option<Live>,
    pub pace: Option<Pace>,
    /// Where the present measurement of the pace began, and the seconds that the engine has worked since.
    mark: Option<(Instant, f64, u64)>,
    worked: f64,
}

impl Pane {
    fn new(gpu: &Gpu, running: Option<Running>, live: Option<Live>) -> Self {
        Self { worker: Worker::new(gpu, running), stage: Stage::new(gpu), live, pace: None, mark: None, worked: 0.0 }
    }

    fn time_pace(&mut self, worked: f64) {
        let Some(Live { now, .. }) = &self.live else { return };
        let here = (Instant::now(), now.time, now.tally.pair_collisions);
        let Some((since, time, collisions)) = self.mark else {
            (self.mark, self.worked) = (Some(here), 0.0);
            return;
        };
        self.worked += worked;
        let (seconds, collisions) = (since.elapsed().as_secs_f64(), (here.2 - collisions) as f64);
        if seconds > PACE_SECONDS {
            self.pace = Some(Pace {
                time: (now.time - time) / seconds,
                collisions: collisions / seconds,
                capacity: Some(collisions / self.worked).filter(|own| own.is_finite()),
            });
            (self.mark, self.worked) = (Some(here), 0.0);
        }
    }
}

pub struct Runs {
    gpu: Gpu,
    /// The first always has a run. With two, they are the CPU's and then the GPU's.
    pub panes: Vec<Pane>,
    /// The engine that was asked for.
    pub engine: Engine,
    /// Requests that have not been sent yet, and whether the one that is out is more than an advance.
    waiting: VecDeque<Request>,
    is_obeying: bool,
    pub is_restarting: bool,
    /// When the runs were last told to advance, and the time of the one that was further back.
    clock: Instant,
    earliest: f64,
}

impl Runs {
    /// Starts the first run before it returns, so that a bad scene is reported before any window opens.
    pub async fn new(gpu: &Gpu, source: Source, engine: Engine) -> Result<Self> {
        let mut running = Running::start(gpu, source, engine).await?;
        let live = Live::new(running.run.info.clone(), running.frame().await?);
        let (panes, waiting) = (vec![Pane::new(gpu, Some(running), Some(live))], VecDeque::new());
        Ok(Self {
            gpu: gpu.clone(),
            panes,
            engine,
            waiting,
            is_obeying: false,
            is_restarting: false,
            clock: Instant::now(),
            earliest: 0.0,
        })
    }

    pub fn all(&self) -> Vec<&Live> {
        self.panes.iter().filter_map(|pane| pane.live.as_ref()).collect()
    }

    pub fn live(&self) -> &Live {
        self.all()[0]
    }

    pub fn each(&mut self) -> impl Iterator<Item = &mut Live> {
        self.panes.iter_mut().filter_map(|pane| pane.live.as_mut())
    }

    pub fn is_busy(&self) -> bool {
        !self.waiting.is_empty() || self.panes.iter().any(|pane| pane.worker.is_busy())
    }

    /// Whether something that was asked, besides going on, has yet to show.
    pub fn is_behind(&self) -> bool {
        self.is_obeying || !self.waiting.is_empty()
    }

    /// A slider or a drag asks anew in every frame, and only its last word counts.
    pub fn ask(&mut self, request: Request) {
        use crate::model::Action::*;
        self.waiting.pop_back_if(|last| {
            matches!(
                (&*last, &request),
                (Request::Push { .. }, Request::Push { .. })
                    | (Request::Apply(Gravity(_)), Request::Apply(Gravity(_)))
                    | (Request::Apply(Thermostat(_)), Request::Apply(Thermostat(_)))
                    | (Request::Apply(Restitution(_)), Request::Apply(Restitution(_)))
            )
        });
        self.waiting.push_back(request);
    }

    pub fn restart(&mut self, scene: Scene, engine: Engine, side_by_side: bool) {
        self.panes.truncate(1 + usize::from(side_by_side));
        if side_by_side && self.panes.len() == 1 {
            self.panes.push(Pane::new(&self.gpu, None, None));
        }
        self.waiting = [Request::Restart(Box::new(scene), engine)].into();
    }

    /// Call when the clock has been stopped or changed, since the last measurement of the pace then no longer holds.
    pub fn restart_pace(&mut self) {
        self.panes.iter_mut().for_each(|pane| (pane.pace, pane.mark) = (None, None));
        self.clock = Instant::now();
    }

    /// Takes the answers that have come, and returns the first run's news or any run's fault.
    pub fn receive(&mut self) -> Option<Result<News>> {
        let mut found = None;
        for (k, pane) in self.panes.iter_mut().enumerate() {
            let (frame, mut news) = match pane.worker.receive() {
                Some(Ok(answer)) => answer,
                fault => {
                    found = fault.and_then(Result::err).map(Err).or(found);
                    continue;
                }
            };
            match (&mut news, &mut pane.live) {
                (News::Started(info), _) => {
                    (pane.live, pane.pace, pane.mark) = (Some(Live::new((**info).clone(), frame)), None, None)
                }
                (News::Passed(earlier), Some(live)) => {
                    earlier.drain(..).chain([frame]).for_each(|frame| live.update(frame))
                }
                (_, Some(live)) => live.update(frame),
                _ => {}
            }
            match (&news, &mut pane.live) {
                (&News::Advanced(worked), _) => pane.time_pace(worked),
                (News::Changed, Some(live)) => live.restart_averages(),
                _ => {}
            }
            found = found.or((k == 0).then_some(Ok(news)));
        }
        // Two runs that have not both started are not a pair.
        if self.is_restarting && matches!(found, Some(Err(_))) {
            self.panes.truncate(1);
        }
        found
    }

    /// Sends the next request once all have answered the last. With no `time_speed` the runs are paused.
    pub fn send(&mut self, time_speed: Option<f64>, paddle: Option<(usize, DVec3, f64)>) {
        if self.panes.iter().any(|pane| pane.worker.is_busy()) {
            return;
        }
        let seconds = self.clock.elapsed().as_secs_f64().min(LONGEST_FRAME);
        let times = || self.all().into_iter().map(|live| live.now.time);
        let (earliest, latest) = (times().fold(f64::INFINITY, f64::min), times().fold(0.0, f64::max));
        // Two runs must be at one time to be changed alike, or to be compared while they are paused.
        let must_meet = self.waiting.front().map_or(time_speed.is_none(), Request::is_hands_on) && earliest < latest;
        // If one falls behind, the other goes little further than it went last time.
        let progress = earliest - std::mem::replace(&mut self.earliest, earliest);
        let lead = if earliest < latest && progress > 0.0 { 1.5 * progress } else { f64::INFINITY };
        let advance = time_speed.map(|speed| Request::Advance { to: earliest + (seconds * speed).min(lead), paddle });
        // A drag asks anew in every frame, and the gas must still get its turn.
        let is_dragged = self.is_obeying && self.waiting.len() == 1 && self.waiting[0].is_hands_on();
        let request = match must_meet {
            true => Some(Request::Advance { to: latest, paddle: None }),
            false if is_dragged && advance.is_some() => advance,
            false => self.waiting.pop_front().or(advance),
        };
        if matches!(request, None | Some(Request::Advance { .. })) {
            self.clock = Instant::now();
        }
        self.is_restarting = matches!(request, Some(Request::Restart(..)));
        self.is_obeying = !matches!(request, None | Some(Request::Advance { .. }));
        let is_pair = self.panes.len() == 2;
        for (pane, own) in self.panes.iter_mut().zip([Engine::Cpu, Engine::Gpu]) {
            match request.clone() {
                Some(Request::Restart(scene, engine)) => {
                    pane.worker.send(Request::Restart(scene, if is_pair { own } else { engine }))
                }
                Some(request) => pane.worker.send(request),
                None => {}
            }
        }
    }
}
