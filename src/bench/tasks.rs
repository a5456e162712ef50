//! Times one look of each measurement, each writer and reader, and actions. Files stay in memory, so no disk is timed.

use std::io::Cursor;

use glam::DVec3;
use serde::Serialize;

use super::{gas, plain_gas, seconds};
use crate::{
    Engine, Error, Gpu, Result, Simulation,
    analysis::{self, Observer},
    formats::AtomTable,
    formats::{self, Format},
    run::{Checkpoint, Saving, with_frame},
};

/// The times of measurements and files, for one engine and size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tasks {
    /// The engine that held the atoms.
    pub engine: Engine,
    /// How many there are.
    pub atoms: u64,
    /// Each task, and the seconds that it took.
    pub seconds: Vec<(&'static str, f64)>,
}

/// On the plain gas at a packing of 0.3.
pub async fn time_tasks(atoms: u64, engine: Engine, gpu: Option<&Gpu>) -> Result<Tasks> {
    let scene = plain_gas(atoms, 0.3, 3)?;
    let mut simulation = Simulation::with_gpu(&scene, engine, gpu).await?;
    let progress = Observer::new(&scene, &mut simulation).await?;
    simulation.measure_stress();
    simulation.begin_tracks().await?;
    simulation.advance(0.1 * scene.flight_time()).await?;
    let probe = analysis::pair_probe(&scene, scene.model()).map_err(Error::input)?;
    let (mut times, mut bytes) = (Vec::new(), Vec::new());
    macro_rules! time {
        ($name:expr, $task:expr) => {
            times.push(($name, seconds(async || $task.map(drop)).await?))
        };
    }
    time!("totals, tensor and speeds", simulation.read().await);
    time!("profiles", simulation.slabs(0).await);
    time!("pair_correlation", simulation.pairs(probe).await);
    time!("structure_factor", analysis::Waves::now(&simulation).await);
    time!("bond_order", analysis::Bonds::now(&simulation).await);
    time!("diffusion", simulation.follow(DVec3::ZERO, false).await);

    for (name, format) in [("write dump", Format::Dump), ("write GSD", Format::Gsd), ("write XYZ", Format::Xyz)] {
        time!(name, {
            bytes.clear();
            with_frame(&scene, &simulation, &simulation.atoms().await?, |frame| {
                frame.write(format, 0, &mut Cursor::new(&mut bytes))
            })
            .map_err(|error| Error::output(name.as_ref(), error))
        });
    }
    time!("read XYZ", AtomTable::from_xyz(&bytes[..], None, None));
    let start = scene.start()?;
    time!("write CSV", Ok(formats::start_csv(&start, scene.units)).map(|text| bytes = text));
    time!("read CSV", AtomTable::from_csv(&bytes[..], scene.units));
    time!("write checkpoint", {
        let simulation = simulation.save().await?;
        Saving { scene: &scene, simulation, progress: &progress, trajectories: Vec::new() }
            .bytes()
            .map(|own| bytes = own)
    });
    time!("read checkpoint", Checkpoint::from_reader(&bytes[..]));

    // The window needs a reading after each, so that is part of the wait.
    let walled = gas(atoms, &["box.packing=0.003", "box.boundary=walls"])?;
    let mut simulation = Simulation::with_gpu(&walled, engine, gpu).await?;
    for (name, table) in [
        ("heat", "{temperature=1.1}"),
        ("move a wall", "{wall='x+',velocity=-0.1}"),
        ("change gravity", "{gravity=[0,-0.001,0]}"),
    ] {
        for action in walled.parse_action(table)? {
            time!(name, simulation.apply(&action).await.and(simulation.read().await));
        }
    }
    Ok(Tasks { engine: simulation.engine(), atoms, seconds: times })
}
