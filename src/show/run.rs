//! A simulation that hands out frames: all that is needed to show one moment of it.
//!
//! Frames take turns with two buffers of sprites, so the one on show is never written.

use std::sync::Arc;

use web_time::{Duration, Instant};

use crate::{
    Error, Gpu, Result, Scene, Simulation,
    analysis::{Findings, Observer, local},
    model::{Corner, Model, Reading, Slab, Sprite},
    render,
    scene::Coloring,
    units::grouped,
};

/// Up to this many balls are all followed, so that each can have an arrow and a label.
const FOLLOWED_BALLS: usize = 64;

/// A large gas's atoms are fetched so seldom that this takes only a fifth of the time.
const FETCHING: u32 = 4;
const QUICK: Duration = Duration::from_millis(4);

/// What is to be found from all the atoms.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Wants {
    pub levels: Option<Coloring>,
    pub has_histograms: bool,
}

/// One moment of a run.
pub struct Frame {
    pub reading: Reading,
    pub model: Model,
    /// The kT by which the reading's speeds are binned.
    pub histogram_energy: f64,
    /// The speed at the end of the colour scale.
    pub top_speed: f64,
    /// The axis that the slabs lie across. There are none for a scene of mechanics.
    pub profile_axis: usize,
    pub slabs: Vec<Slab>,
    pub trail_ids: Vec<u32>,
    pub corners: Vec<Corner>,
    pub sprites: wgpu::Buffer,
    pub findings: Arc<Findings>,
    /// Each atom's place on the scale of a local colouring, if that has been found anew.
    pub levels: Option<(Coloring, Vec<u8>)>,
    /// Likewise, for each species.
    pub histograms: Option<Vec<local::Histograms>>,
}

/// What belongs to a whole run.
#[derive(Clone)]
pub struct RunInfo {
    pub scene: Scene,
    /// A line about the engine.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the window shows it"))]
    pub running_on: String,
    /// The speed at the end of the colour scale. It grows if the gas gets so hot that most atoms would be off it.
    pub top_speed: f64,
    /// The balls that are followed though they are to leave no trail.
    pub trailless: Vec<u32>,
}

pub struct Run {
    pub gpu: Gpu,
    pub info: RunInfo,
    pub observer: Observer,
    findings: Option<Arc<Findings>>,
    sprites: [wgpu::Buffer; 2],
    pub wants: Wants,
    /// Before this, the atoms are not fetched for that again.
    pub rests_until: Option<Instant>,
}

/// Refuses more atoms than can be drawn.
pub fn check_drawable(gpu: &Gpu, atoms: usize) -> Result<()> {
    let most = render::most_atoms(gpu);
    let message =
        || format!("the memory of {} can draw {} atoms, not {}", gpu.name(), grouped(most), grouped(atoms as u64));
    if atoms as u64 <= most { Ok(()) } else { Err(Error::input(message())) }
}

impl Run {
    pub async fn new(gpu: &Gpu, scene: Scene, simulation: &mut Simulation) -> Result<Self> {
        let model = scene.model();
        let running_on = match (simulation.gpu(), simulation.why_cpu()) {
            (Some(gpu), _) => format!("GPU engine on {}", gpu.name()),
            (None, Some(why)) => format!("CPU engine: {why}"),
            (None, None) => "CPU engine".into(),
        };
        // Three thermal speeds of the lightest atoms leave only a few percent of them off the scale.
        let top_speed = match scene.is_mechanics() {
            true => {
                let fastest = (0..scene.balls())
                    .filter_map(|id| scene.ball(id))
                    .map(|ball| ball.velocity.length())
                    .fold(0.0, f64::max);
                1.15 * fastest.hypot(model.driving_speed())
            }
            false => (3.0 * model.thermal_speed(scene.thermal_energy()))
                .max(2.0 * model.parts.closing_speed())
                .max(model.driving_speed()),
        };

        let mut followed: Vec<_> = simulation.trails().iter().map(|trail| trail.0).collect();
        let balls = if scene.balls() <= FOLLOWED_BALLS && simulation.time() == 0.0 { scene.balls() as u32 } else { 0 };
        let mut trailless: Vec<_> = (0..balls).filter(|id| !followed.contains(id)).collect();
        trailless.truncate(crate::model::MAX_TRAILS - followed.len());
        followed.extend(&trailless);
        if simulation.time() > 0.0 {
            // The trails of a run that is taken up begin here.
            simulation.set_trails(&[]).await?;
            simulation.take_corners();
        }
        if !trailless.is_empty() || simulation.time() > 0.0 {
            simulation.set_trails(&followed).await?;
        }
        let sprites = [(); 2].map(|()| render::sprite_buffer(gpu, model.atoms()));
        let top_speed = if top_speed > 0.0 { top_speed } else { 1.0 };
        let (observer, info) =
            (Observer::live(&scene, simulation).await?, RunInfo { scene, running_on, top_speed, trailless });
        Ok(Self {
            gpu: gpu.clone(),
            info,
            observer,
            findings: None,
            sprites,
            wants: Wants::default(),
            rests_until: None,
        })
    }

    pub async fn advance(&mut self, simulation: &mut Simulation, to: f64) -> Result<()> {
        self.observer.advance(simulation, to, Duration::MAX).await
    }

    pub async fn frame(&mut self, simulation: &mut Simulation) -> Result<Frame> {
        let (gpu, scene, atoms) = (&self.gpu, &self.info.scene, simulation.model().atoms());
        self.sprites.swap(0, 1);
        if self.sprites[0].size() < (atoms * size_of::<Sprite>()) as u64 {
            check_drawable(gpu, atoms)?;
            self.sprites[0] = render::sprite_buffer(gpu, atoms);
        }
        let mut reading = simulation.read().await?;
        // The bins follow a gas that is heated or cooled.
        if !(0.5..1.5).contains(&(reading.thermal_energy() / simulation.histogram_energy())) {
            simulation.set_histogram_energy(reading.thermal_energy());
            reading = simulation.read().await?;
        }
        let thermal = simulation.model().thermal_speed(reading.thermal_energy());
        if !scene.is_mechanics() && self.info.top_speed < 1.8 * thermal {
            self.info.top_speed = 3.0 * thermal;
        }
        simulation.pose(gpu, &self.sprites[0], self.info.top_speed);
        let model = simulation.model();
        let is_given_gravity = model.parts.gravity.y != 0.0 && scene.model().parts.gravity == glam::DVec3::ZERO;
        let profile_axis = if is_given_gravity { 1 } else { scene.measure.profile_axis };
        let slabs = if scene.is_mechanics() { Vec::new() } else { simulation.slabs(profile_axis).await? };
        let corners = simulation.take_corners();
        let findings = self.observer.note(scene, simulation, &reading, &corners, profile_axis).await?.map(Arc::new);
        let findings =
            findings.or(self.findings.take()).ok_or_else(|| Error::input("the run has not been observed"))?;
        self.findings = Some(findings.clone());
        let (mut levels, mut histograms, clock) = (None, None, Instant::now());
        if self.wants != Wants::default() && self.rests_until.is_none_or(|until| clock >= until) {
            let (atoms, model, kt) = (simulation.atoms().await?, simulation.model(), simulation.histogram_energy());
            let found = |coloring| {
                local::levels(model, &atoms, coloring, local::scale(coloring, scene.model(), self.info.top_speed))
            };
            levels = self.wants.levels.map(|coloring| (coloring, found(coloring)));
            histograms = self.wants.has_histograms.then(|| local::histograms(model, &atoms, kt));
            self.rests_until = (clock.elapsed() > QUICK).then(|| Instant::now() + FETCHING * clock.elapsed());
        }
        gpu.check()?;
        Ok(Frame {
            levels,
            histograms,
            reading,
            model: simulation.model().clone(),
            histogram_energy: simulation.histogram_energy(),
            top_speed: self.info.top_speed,
            profile_axis,
            slabs,
            trail_ids: simulation.trail_ids().collect(),
            corners,
            findings,
            sprites: self.sprites[0].clone(),
        })
    }
}
