//! One interface over the two engines.

use crate::{
    Result,
    cpu::CpuEngine,
    gpu::{Gpu, GpuEngine},
    model::{Atom, Corner, Halt, Model, Reading, Segment},
};

pub enum Core {
    Cpu(Box<CpuEngine>),
    Gpu(Box<GpuEngine>),
}

impl Core {
    pub async fn new(segment: &Segment<'_>, gpu: Option<&Gpu>) -> Result<Self> {
        Ok(match gpu {
            Some(gpu) => Self::Gpu(Box::new(GpuEngine::new(gpu, segment).await?)),
            None => Self::Cpu(Box::new(CpuEngine::new(segment))),
        })
    }

    /// An engine with no atoms, for the moment between two real ones.
    pub fn idle() -> Self {
        let model = &Model::default();
        let frame = model.container;
        Self::Cpu(Box::new(CpuEngine::new(&Segment {
            model,
            atoms: &[],
            trails: &[],
            time: 0.0,
            frame,
            crowding: 1.0,
            top_speed: 0.0,
            speed_limit: 0.0,
            seed: 0,
        })))
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        if let Self::Gpu(engine) = self { Some(engine.gpu()) } else { None }
    }

    /// Returns the time reached.
    pub async fn advance(&mut self, until: f64, halt: Halt) -> Result<f64> {
        match self {
            Self::Cpu(engine) => engine.advance(until, halt).map(|()| engine.time()),
            Self::Gpu(engine) => engine.advance(until, halt).await.map(|()| engine.time()),
        }
    }

    pub async fn read(&mut self, kt: f64) -> Result<Reading> {
        match self {
            Self::Cpu(engine) => Ok(engine.read(kt)),
            Self::Gpu(engine) => engine.read(kt).await,
        }
    }

    pub async fn atoms(&self) -> Result<Vec<Atom>> {
        self.map_atoms(|atom| atom).await
    }

    pub async fn map_atoms<T>(&self, convert: impl Fn(Atom) -> T) -> Result<Vec<T>> {
        match self {
            Self::Cpu(engine) => Ok(engine.atoms().map(convert).collect()),
            Self::Gpu(engine) => engine.atoms(convert).await,
        }
    }

    pub fn measure_stress(&mut self) {
        match self {
            Self::Cpu(engine) => engine.wants_stress = true,
            Self::Gpu(engine) => engine.measure_stress(),
        }
    }

    pub async fn set_trails(&mut self, ids: &[u32]) -> Result<()> {
        match self {
            Self::Cpu(engine) => engine.set_trails(ids),
            Self::Gpu(engine) => engine.set_trails(ids).await?,
        }
        Ok(())
    }

    pub fn corners(&mut self) -> &mut Option<Vec<Corner>> {
        match self {
            Self::Cpu(engine) => &mut engine.corners,
            Self::Gpu(engine) => &mut engine.corners,
        }
    }
}
