//! Which engine runs a scene.

use super::{
    check::trusted,
    memory::{check_memory, device_memory},
};
use crate::{Error, Gpu, Result, Scene, units::significant};

/// One core makes the collisions that so few atoms have in a window sooner than any GPU starts its dispatches.
const FEW_ATOMS: usize = 500;
/// A run that one CPU core finishes in so many seconds is over before a GPU has compiled its shaders.
const SHORT_RUN: f64 = 0.5;

/// Which engine to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// The faster one for the scene, by the speeds that the adapter's check measured.
    #[default]
    Auto,
    /// On any adapter, even a software one.
    Gpu,
    /// One event at a time, in double precision.
    Cpu,
}

impl std::str::FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let named =
            [Self::Auto, Self::Gpu, Self::Cpu].into_iter().find(|engine| engine.name().eq_ignore_ascii_case(name));
        named.ok_or_else(|| Error::input(format!("there is no engine \"{name}\": the choices are auto, gpu and cpu")))
    }
}

impl Engine {
    /// As a scene's user writes it.
    pub fn name(self) -> &'static str {
        ["auto", "gpu", "cpu"][self as usize]
    }

    /// Whether `Auto` should leave the GPU alone for a run that ends at the scene's `until`.
    pub(crate) fn is_short_run(self, scene: &Scene) -> bool {
        let (model, flight) = (scene.model(), scene.flight_time());
        let spacing = (model.container.volume() / model.atoms() as f64).powf(1.0 / model.container.dimensions as f64);
        // Measured seconds for each atom: to start it, for each bounce, and for the cells that it crosses.
        let per_atom = 5e-7 + scene.until() * (4e-7 / flight + 4e-7 * scene.typical_speed() / spacing);
        // Kicks and actions start the CPU engine anew, again and again.
        self == Self::Auto
            && model.atoms() > FEW_ATOMS
            && model.features().is_empty()
            && scene.actions().is_empty()
            && model.atoms() as f64 * per_atom < SHORT_RUN
    }

    /// Opens a GPU if this choice may use one for the scene.
    pub(crate) async fn open_gpu(self, scene: &Scene) -> Result<Option<Gpu>> {
        Ok(match self {
            Self::Gpu => Some(Gpu::open().await?),
            Self::Auto if scene.model().atoms() > FEW_ATOMS => Gpu::open().await.ok(),
            _ => None,
        })
    }

    /// The GPU to run on, or else why `Auto` took the CPU.
    pub(crate) async fn choose<'a>(
        self,
        scene: &Scene,
        gpu: Option<&'a Gpu>,
    ) -> Result<(Option<&'a Gpu>, Option<String>)> {
        if gpu.is_some_and(|gpu| !gpu.can_compute()) {
            check_memory(scene, 1, None)?;
            let why = "this browser has no WebGPU, so a gas of more than some 10,000 atoms is slow";
            return if self == Self::Gpu {
                Err(Error::input("the GPU engine needs WebGPU, which this browser lacks"))
            } else {
                Ok((None, Some(why.into())))
            };
        }
        let note = if self == Self::Auto { why_cpu(scene, gpu).await } else { None };
        let gpu = if self == Self::Cpu || note.is_some() { None } else { Some(gpu.ok_or(Error::NoAdapter)?) };
        check_memory(scene, 1, gpu)?;
        Ok((gpu, note))
    }
}

async fn why_cpu(scene: &Scene, gpu: Option<&Gpu>) -> Option<String> {
    let model = scene.model();
    let gpu = match (model.cpu_only_part(), gpu) {
        (Some(part), _) => return Some(format!("only it has {part}")),
        _ if model.atoms() <= FEW_ATOMS => return Some("it is the faster one for so few atoms".into()),
        (_, None) => return Some("no GPU was found".into()),
        (_, Some(gpu)) => gpu,
    };
    let advantage = async {
        device_memory(scene, gpu)?;
        trusted(Some(gpu)).await?;
        Ok::<_, Error>(gpu.verdict().await?.advantage(model.atoms(), model.packing()))
    };
    match advantage.await {
        Ok(advantage) if advantage > 1.0 => None,
        Ok(advantage) => {
            let sort = if gpu.is_software() { "the software adapter " } else { "" };
            Some(format!(
                "for this gas it is about {} times as fast as {sort}{}",
                significant(1.0 / advantage, 2),
                gpu.name()
            ))
        }
        Err(why) => Some(why.to_string()),
    }
}
