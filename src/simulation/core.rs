//! The one interface behind which both engines sit.

use glam::{DVec2, DVec3, IVec3};
use serde::{Deserialize, Serialize};

use super::probes;
use crate::{
    Result,
    cpu::{self, CpuEngine},
    gpu::{self, Gpu, GpuEngine},
    model::{
        Atom, Container, Corner, Halt, Heating, Inner, Model, PairCounts, PairProbe, Reading, Segment, Slab, Spread,
        Track,
    },
};

pub struct Core(Either);

enum Either {
    Cpu(Box<CpuEngine>),
    Gpu(Box<GpuEngine>),
}
use Either::{Cpu, Gpu as OnDevice};

/// Why an engine has halted by itself.
pub enum News {
    /// These two balls have met, and are to stick.
    Stuck([usize; 2]),
    /// The atoms have grown as far as its grid allows, or as far as they were to.
    Grown,
}

/// An engine's exact state, with which it goes on bit for bit.
#[derive(Serialize, Deserialize)]
pub enum Exact {
    Cpu(Box<cpu::Saved>),
    Gpu(gpu::Saved),
}

impl Core {
    pub async fn new(segment: &Segment<'_>, gpu: Option<&Gpu>) -> Result<Self> {
        Ok(Self(match gpu {
            Some(gpu) => OnDevice(Box::new(GpuEngine::new(gpu, segment).await?)),
            None => Cpu(Box::new(CpuEngine::new(segment))),
        }))
    }

    /// An engine with no atoms, for the moment between two real ones.
    pub fn idle() -> Self {
        let (model, (time, frame, crowding, top_speed, speed_limit, seed)) = (&Model::default(), Default::default());
        let inner = &Inner::default();
        let segment =
            Segment { model, atoms: &[], inner, trails: &[], time, frame, crowding, top_speed, speed_limit, seed };
        Self(Cpu(Box::new(CpuEngine::new(&segment))))
    }

    /// The GPU engine, for what only it can do: make a change with no atoms read back, and have its windows counted.
    pub fn on_device(&mut self) -> Option<&mut GpuEngine> {
        if let OnDevice(engine) = &mut self.0 { Some(engine) } else { None }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        if let OnDevice(engine) = &self.0 { Some(engine.gpu()) } else { None }
    }

    /// The time that it has reached, even if it has failed there.
    pub fn time(&self) -> f64 {
        match &self.0 {
            Cpu(engine) => engine.time(),
            OnDevice(engine) => engine.time(),
        }
    }

    pub fn bytes(&self) -> u64 {
        match &self.0 {
            Cpu(engine) => engine.bytes() as u64,
            OnDevice(engine) => engine.bytes,
        }
    }

    pub async fn advance(&mut self, until: f64, halt: Halt) -> Result<()> {
        match &mut self.0 {
            Cpu(engine) => engine.advance(until, halt),
            OnDevice(engine) => engine.advance(until, halt).await,
        }
    }

    /// The CPU engine, for what only it can do: grow the atoms, and log their events.
    pub fn on_host(&mut self) -> Option<&mut CpuEngine> {
        if let Cpu(engine) = &mut self.0 { Some(engine) } else { None }
    }

    /// Whether the atoms have grown until they jammed.
    pub fn is_jammed(&self) -> bool {
        matches!(&self.0, Cpu(engine) if engine.is_jammed())
    }

    /// Takes the obstacles that have vanished out of the model, and gives its atoms their present sizes.
    pub fn news(&self, model: &mut Model) -> Option<News> {
        let Cpu(engine) = &self.0 else { return None };
        model.parts.obstacles.clone_from(&engine.model.parts.obstacles);
        engine.resize(model).then_some(News::Grown).or(engine.stuck.map(News::Stuck))
    }

    /// Of the species and the chambers it knows only the totals, and of the chambers it has all that there could be.
    pub async fn read(&mut self, kt: f64) -> Result<Reading> {
        match &mut self.0 {
            Cpu(engine) => Ok(engine.read(kt)),
            OnDevice(engine) => engine.read(kt).await,
        }
    }

    pub async fn atoms(&self) -> Result<Vec<Atom>> {
        self.map_atoms(|atom| atom).await
    }

    pub async fn map_atoms<T>(&self, convert: impl Fn(Atom) -> T) -> Result<Vec<T>> {
        match &self.0 {
            Cpu(engine) => Ok(engine.atoms().map(convert).collect()),
            OnDevice(engine) => engine.atoms(convert).await,
        }
    }

    /// Every `stride`th atom, from the first on.
    pub async fn every(&self, stride: usize) -> Result<Vec<Atom>> {
        match &self.0 {
            Cpu(engine) => Ok((0..engine.atoms().len()).step_by(stride).map(|i| engine.atom(i)).collect()),
            OnDevice(engine) => engine.every(stride, |atom| atom).await,
        }
    }

    pub async fn inner(&self) -> Result<Inner> {
        match &self.0 {
            Cpu(engine) => Ok(Inner { spins: engine.spins.clone(), on_edge: engine.on_edge() }),
            OnDevice(engine) => engine.inner().await,
        }
    }

    /// Roughly the fastest atom's speed, if that is known.
    pub fn top_speed(&self) -> Option<f64> {
        match &self.0 {
            Cpu(engine) => Some(engine.top_speed()),
            OnDevice(engine) => engine.top_speed(),
        }
    }

    /// Heats the gas, and goes on with the model's walls. The GPU engine also applies drag.
    /// `times` are that for which drag acts, and that to the next kick.
    pub async fn kick(&mut self, model: &Model, times: [f64; 2], heating: Heating, speed_limit: f64) -> Result<()> {
        match &mut self.0 {
            Cpu(engine) => engine.kick(model, heating, speed_limit),
            OnDevice(engine) => engine.kick(model, times, heating, speed_limit).await?,
        }
        Ok(())
    }

    pub fn measure_stress(&mut self) {
        match &mut self.0 {
            Cpu(engine) => engine.wants_stress = true,
            OnDevice(engine) => engine.measure_stress(),
        }
    }

    pub async fn slabs(&self, model: &Model, axis: usize) -> Result<Vec<Slab>> {
        match &self.0 {
            Cpu(engine) => Ok(probes::slabs(model, engine.atoms(), axis)),
            OnDevice(engine) => engine.slabs(&model.container, axis).await,
        }
    }

    pub async fn pairs(&self, container: &Container, probe: PairProbe) -> Result<PairCounts> {
        match &self.0 {
            OnDevice(engine) if engine.has_sorted() && !probe.is_far => engine.pairs(container, probe).await,
            _ => Ok(probes::pairs(container, &self.map_atoms(|atom| atom.position).await?, probe)),
        }
    }

    pub async fn waves(&self, container: &Container, numbers: &[IVec3]) -> Result<Vec<DVec2>> {
        match &self.0 {
            Cpu(engine) => Ok(probes::waves(container, engine.atoms().map(|atom| atom.position), numbers)),
            OnDevice(engine) => engine.waves(numbers).await,
        }
    }

    /// Takes over these tracks: one for each atom, or none.
    pub fn hold_tracks(&mut self, tracks: Vec<Track>) {
        match &mut self.0 {
            Cpu(engine) => engine.tracks = tracks,
            OnDevice(engine) if !tracks.is_empty() => engine.hold_tracks(&tracks),
            OnDevice(_) => {}
        }
    }

    pub async fn tracks(&self) -> Result<Vec<Track>> {
        match &self.0 {
            Cpu(engine) => Ok(engine.tracks.clone()),
            OnDevice(engine) => engine.tracks().await,
        }
    }

    pub async fn follow(&mut self, container: &Container, drift: DVec3, restart: bool) -> Result<Spread> {
        match &mut self.0 {
            Cpu(engine) => {
                let mut tracks = std::mem::take(&mut engine.tracks);
                let spread =
                    probes::follow(container, &mut tracks, engine.atoms().map(|atom| atom.position), drift, restart);
                engine.tracks = tracks;
                Ok(spread)
            }
            OnDevice(engine) => engine.follow(drift, restart).await,
        }
    }

    pub async fn set_trails(&mut self, indices: &[u32]) -> Result<()> {
        match &mut self.0 {
            Cpu(engine) => engine.set_trails(indices),
            OnDevice(engine) => engine.set_trails(indices).await?,
        }
        Ok(())
    }

    pub fn corners(&mut self) -> &mut Option<Vec<Corner>> {
        match &mut self.0 {
            Cpu(engine) => &mut engine.corners,
            OnDevice(engine) => &mut engine.corners,
        }
    }

    /// Writes the atoms into a buffer of sprites, in lengths of `unit`. A molecule makes `turning` × √(E/m)/r half turns.
    pub fn pose(&mut self, gpu: &Gpu, sprites: &wgpu::Buffer, unit: f64, top_speed: f64, turning: f64) {
        match &mut self.0 {
            Cpu(engine) => {
                gpu.queue.write_buffer(sprites, 0, bytemuck::cast_slice(&engine.sprites(unit, top_speed, turning)))
            }
            OnDevice(engine) => engine.pose(sprites, unit, top_speed, turning),
        }
    }

    pub async fn save(&self) -> Result<Exact> {
        Ok(match &self.0 {
            Cpu(engine) => Exact::Cpu(Box::new(engine.save())),
            OnDevice(engine) => Exact::Gpu(engine.save().await?),
        })
    }

    /// Call on a new engine of the same segment. Returns false if the state does not fit it, and it is then of no use.
    pub async fn restore(&mut self, exact: Exact, model: &Model) -> Result<bool> {
        match (&mut self.0, exact) {
            (Cpu(engine), Exact::Cpu(saved)) => Ok(engine.restore(*saved)),
            (OnDevice(engine), Exact::Gpu(saved)) => engine.restore(saved, model).await,
            _ => Ok(false),
        }
    }
}
