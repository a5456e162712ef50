//! A run in a file, to be taken up again. `docs/files.md` gives the format.

use std::{io::Read, path::Path};

use serde::{Deserialize, Serialize};

use super::trajectory::Written;
use crate::{Error, Result, Scene, analysis::Observer, simulation::Saved};

const MAGIC: &[u8; 8] = b"\x89gasbox\n";
/// A later release reads every earlier version. Only a change that an earlier release would misread counts this up.
const VERSION: u32 = 3;
/// The magic, the version, the body's length and its CRC-32.
const HEADER: usize = 24;

/// A stored run, from which it can go on.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub(super) scene: Scene,
    pub(super) simulation: Saved,
    pub(super) progress: Observer,
    /// How much of each trajectory belongs to the run so far.
    pub(super) trajectories: Vec<Written>,
}

/// The same, as it is written.
#[derive(Serialize)]
pub(crate) struct Saving<'a> {
    pub scene: &'a Scene,
    pub simulation: Saved,
    pub progress: &'a Observer,
    pub trajectories: Vec<Written>,
}

impl Saving<'_> {
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; HEADER];
        ciborium::into_writer(self, &mut bytes).map_err(|error| Error::output("the checkpoint".as_ref(), error))?;
        let (length, check) = ((bytes.len() - HEADER) as u64, crc32fast::hash(&bytes[HEADER..]));
        bytes[..HEADER].copy_from_slice(
            &[&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &check.to_le_bytes()].concat(),
        );
        Ok(bytes)
    }
}

impl Checkpoint {
    /// The bytes of one for a simulation that nothing has measured. `start` is its first reading.
    pub async fn bytes_of(
        scene: &Scene,
        simulation: &mut crate::Simulation,
        start: &crate::model::Reading,
    ) -> Result<Vec<u8>> {
        let (simulation, progress) = (simulation.save().await?, &Observer::idle(start.clone()));
        Saving { scene, simulation, progress, trajectories: Vec::new() }.bytes()
    }

    /// The run's first reading.
    pub fn start(&self) -> &crate::model::Reading {
        self.progress.start()
    }

    /// Whether a file is meant as a checkpoint, by its ending or by how it begins.
    pub(crate) fn is_one(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        // A pipe must not be read twice.
        let begins_so = path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && &start == MAGIC;
        begins_so || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gasbox"))
    }

    /// Opens a file of this release, or of any earlier one.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let file = std::fs::File::open(path).map_err(|error| Error::input(format!("cannot read {name}: {error}")))?;
        Self::from_reader(file).map_err(|why| Error::input(format!("{name} cannot be resumed: {why}")))
    }

    /// The same, from any source of bytes.
    pub fn from_reader(mut file: impl Read) -> Result<Self> {
        let mut read = |most: u64| {
            let mut bytes = Vec::new();
            file.by_ref()
                .take(most)
                .read_to_end(&mut bytes)
                .map(|_| bytes)
                .map_err(|error| Error::input(error.to_string()))
        };
        let header = read(HEADER as u64)?;
        if !header.starts_with(MAGIC) && !MAGIC.starts_with(&header) {
            return Err(Error::input("it is not a gasbox checkpoint"));
        }
        if header.len() < HEADER {
            return Err(Error::input(format!("it is truncated, to {} bytes", header.len())));
        }
        let number = |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
        let (version, length, check) = (number(&header[8..12]), number(&header[12..20]), number(&header[20..]));
        if !(1..=u64::from(VERSION)).contains(&version) {
            let message = format!(
                "its format is version {version}, and this release reads up to {VERSION}: it is damaged, or from a later release"
            );
            return Err(Error::input(message));
        }
        let body = read(length.saturating_add(1))?;
        if (body.len() as u64) < length {
            return Err(Error::input(format!(
                "it is truncated, to {} of its {} bytes",
                HEADER + body.len(),
                length.saturating_add(HEADER as u64)
            )));
        }
        if body.len() as u64 > length || u64::from(crc32fast::hash(&body)) != check {
            return Err(Error::input("it is damaged: its checksum does not match"));
        }
        let checkpoint: Self =
            ciborium::from_reader(&body[..]).map_err(|error| Error::input(format!("it is damaged: {error}")))?;
        match checkpoint.progress.is_sound(&checkpoint.scene) && checkpoint.simulation.suits(&checkpoint.scene) {
            true => Ok(checkpoint),
            false => Err(Error::input("it is damaged: its parts do not belong together")),
        }
    }

    /// The scene that it is a run of.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// How far it has got.
    pub fn time(&self) -> f64 {
        self.simulation.time()
    }
}
