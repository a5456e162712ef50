//! A trajectory's file, when its frames are due, and what a checkpoint keeps of it.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::Session;
use crate::{
    Error, Result, Scene, Simulation,
    formats::{Format, Frame, GsdWriter, write_events},
    model::Atom,
};

/// A trajectory as a checkpoint found it. Its length and the checksum of its end tell it from any other file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Written {
    pub(super) every: f64,
    /// If the frames are spaced logarithmically, how many there are for each factor of ten.
    #[serde(default)]
    pub(super) per_decade: Option<u32>,
    /// The number of the next frame, which is due at that many times `every`.
    next: u64,
    pub(super) bytes: u64,
    check: u32,
    /// For each id, how often its atom has gone round the box. Only the first trajectory has them.
    #[serde(default, with = "crate::model::packed")]
    pub(super) images: Vec<[i32; 3]>,
}

impl Written {
    /// For a new file, whose first frame is the first that is due from `now` on.
    pub(super) fn new(every: f64, per_decade: Option<u32>, now: f64) -> Self {
        let mut written = Self { every, per_decade, next: 0, bytes: 0, check: 0, images: Vec::new() };
        let first = (now / every).ceil() as u64;
        written.next = if per_decade.is_some() { 0 } else { first };
        while written.next < first {
            written.count();
        }
        written
    }

    fn count(&mut self) {
        let step = |frames: u32| {
            10f64.powf((((self.next as f64 + 0.5).log10() * f64::from(frames)).floor() + 1.0) / f64::from(frames))
        };
        self.next = self.per_decade.map_or(0, |frames| step(frames).round() as u64).max(self.next.saturating_add(1));
    }
}

/// The checksum of the last bytes before this place.
fn check_before(file: &mut File, end: u64) -> std::io::Result<u32> {
    let mut tail = vec![0; end.min(4096) as usize];
    file.seek(SeekFrom::Start(end - tail.len() as u64))?;
    file.read_exact(&mut tail).map(|()| crc32fast::hash(&tail))
}

pub struct Trajectory {
    pub path: PathBuf,
    file: File,
    /// `None` for a log of events.
    format: Option<Format>,
    gsd: Option<GsdWriter>,
    written: Written,
}

impl Trajectory {
    /// How much of a file belongs to a resumed run, if it is that run's.
    pub fn continued(path: &Path, session: &Session) -> Option<Written> {
        let mut file = File::open(path).ok().filter(|_| path.is_file())?;
        let is_own = |own: &&Written| {
            own.bytes > 0 && own.every > 0.0 && check_before(&mut file, own.bytes).is_ok_and(|check| check == own.check)
        };
        session.trajectories.iter().find(is_own).cloned()
    }

    pub fn open(path: &Path, format: Option<Format>, written: Written) -> Result<Self> {
        let open = || {
            let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            let mut gsd =
                (format == Some(Format::Gsd)).then(|| GsdWriter::new(&mut file, written.bytes)).transpose()?;
            // Frames after the checkpoint are about to be written again.
            if file.metadata()?.len() > written.bytes {
                file.set_len(written.bytes)?;
            }
            file.seek(SeekFrom::Start(written.bytes))?;
            gsd.iter_mut().try_for_each(|own| own.seal(&mut file)).map(|()| (file, gsd))
        };
        let (file, gsd) = open().map_err(|error| Error::output(path, error))?;
        Ok(Self { file, format, gsd, path: path.into(), written })
    }

    /// A last frame that rounding would put just past the end is at the end.
    pub fn next_time(&self, until: f64) -> f64 {
        let time = self.written.next as f64 * self.written.every;
        if time <= until * (1.0 + 1e-12) && self.format.is_some() { time.min(until) } else { f64::INFINITY }
    }

    pub fn add(&mut self, frame: &Frame) -> std::io::Result<()> {
        let mut file = std::io::BufWriter::with_capacity(1 << 20, &self.file);
        match (&mut self.gsd, self.format) {
            (Some(gsd), _) => gsd.add(frame, self.written.next, &mut file)?,
            (_, Some(format)) => frame.write(format, self.written.next, &mut file)?,
            _ => {}
        }
        self.written.count();
        file.flush()
    }

    /// If it is a log, adds the events that the simulation has kept.
    pub fn add_events(&mut self, Session { scene, simulation, .. }: &mut Session) -> std::io::Result<()> {
        if self.format.is_some() {
            return Ok(());
        }
        let (shape, is_new) = ((scene.units, scene.model().container.dimensions), self.file.metadata()?.len() == 0);
        write_events(&simulation.take_hits(), shape, is_new, &mut self.file)
    }

    pub fn sync(&mut self) -> std::io::Result<Written> {
        self.file.sync_data()?;
        self.written.bytes = self.file.stream_position()?;
        self.written.check = check_before(&mut self.file, self.written.bytes)?;
        Ok(self.written.clone())
    }
}

/// Hands over a simulation's present atoms as a frame.
pub(crate) fn with_frame<T>(
    scene: &Scene,
    simulation: &Simulation,
    atoms: &[Atom],
    write: impl FnOnce(&Frame) -> T,
) -> T {
    let (names, ids) = (&scene.names(), &Vec::from_iter(simulation.ids()));
    write(&Frame {
        units: scene.units,
        names,
        model: simulation.model(),
        atoms,
        ids,
        images: &[],
        time: simulation.time(),
    })
}
