//! Files: starts, tables, plots, trajectories and films. What a user wrote stays text in each of them.

mod atoms;
mod chart;
mod events;
mod gsd;
mod lammps;
mod sheets;
mod start_csv;
mod svg;
mod trajectory;
#[cfg(feature = "film")]
mod video;
mod xyz;

use std::{
    fs::File,
    io::{BufWriter, Read, Write},
    path::{Path, PathBuf},
};

pub use atoms::AtomTable;
#[cfg(feature = "film")]
pub(crate) use chart::MapRow;
pub(crate) use chart::{Axis, Chart, Series, Style};
pub(crate) use events::write_events;
pub(crate) use gsd::Writer as GsdWriter;
pub(crate) use sheets::{ENDINGS, Sheet, speeds_csv, table_csv, values_csv};
pub use start_csv::write as start_csv;
pub(crate) use trajectory::{Format, Frame};
#[cfg(feature = "film")]
pub use video::{Video, png};

use crate::{Error, Result, units::Units};

/// Where a file is written before it takes its own name.
fn partial(path: &Path) -> PathBuf {
    path.with_added_extension("part")
}

/// Writes a file so that it is either whole or as it was, even if the disk fills or the process is killed.
pub(crate) fn write_with(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>) -> Result<()> {
    let write = || {
        let mut file = BufWriter::with_capacity(1 << 20, File::create(partial(path))?);
        fill(&mut file)?;
        file.into_inner()?.sync_all()?;
        std::fs::rename(partial(path), path)
    };
    write().map_err(|error| {
        _ = std::fs::remove_file(partial(path));
        Error::output(path, error)
    })
}

/// Writes a file whole, or leaves the old one as it was.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// The endings of files that hold atoms and their box, and so can be run as they are.
pub const STARTS: [&str; 8] = ["xyz", "extxyz", "gsd", "dump", "lammpstrj", "data", "lmp", "sph"];
/// Formats of other programs, which are not read.
const FOREIGN: [(&str, &str); 8] = [
    ("pdb", "a PDB file"),
    ("gro", "a GROMACS file"),
    ("xtc", "a GROMACS trajectory"),
    ("dcd", "a DCD trajectory"),
    ("cif", "a CIF file"),
    ("xml", "an XML file, such as DynamO's"),
    ("gz", "compressed"),
    ("bz2", "compressed"),
];
/// A LAMMPS or EDMD file is read whole.
const MAX_TEXT_BYTES: u64 = 2 << 30;

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a file has one of those endings.
pub(crate) fn is_start(path: &Path) -> bool {
    STARTS.contains(&&*ending(path))
}

/// Refuses a file of a known format that gasbox does not read.
pub(crate) fn check_not_foreign(path: &Path) -> Result<()> {
    let Some((_, what)) = FOREIGN.iter().find(|own| own.0 == ending(path)) else { return Ok(()) };
    Err(Error::input(format!("{} is {what}, which gasbox does not read", path.display()))
        .with_help("it starts from extended XYZ, GSD, a LAMMPS dump or data file, EDMD's .sph, or CSV"))
}

impl AtomTable {
    /// Reads a start file, or its last frame, in the format that its ending names; or else as CSV.
    /// `units` are the scene's, if it names any. `speed_unit` is for a file that does not give that of its velocities.
    pub fn read(path: &Path, units: Option<Units>, speed_unit: Option<f64>) -> Result<Self> {
        check_not_foreign(path)?;
        let file =
            File::open(path).map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
        Self::from_file(file, &ending(path), units, speed_unit)
            .map_err(|why| Error::input(format!("{}: {why}", path.display())))
    }

    /// The same for the bytes of a file with this ending.
    pub fn from_file(
        file: impl Read + std::io::Seek,
        ending: &str,
        units: Option<Units>,
        speed_unit: Option<f64>,
    ) -> Result<Self> {
        let text = |file| {
            let mut text = String::new();
            match Read::take(file, MAX_TEXT_BYTES).read_to_string(&mut text) {
                Ok(length) if length as u64 == MAX_TEXT_BYTES => {
                    Err("it is over 2 GiB: cut out the frame that you want".into())
                }
                read => read.map(|_| text).map_err(|error| error.to_string()),
            }
        };
        match ending {
            "xyz" | "extxyz" => return Self::from_xyz(file, units, speed_unit),
            "gsd" => gsd::read(file, units, speed_unit),
            "dump" | "lammpstrj" => text(file).and_then(|text| lammps::dump(&text, units, speed_unit)),
            "data" | "lmp" => text(file).and_then(|text| lammps::data(&text, units, speed_unit)),
            "sph" => text(file).and_then(|text| lammps::sph(text.trim_start_matches('\u{feff}'), units)),
            _ => return Self::from_csv(file, units.unwrap_or_default()),
        }
        .map_err(Error::input)
    }

    /// Reads the last frame of an extended XYZ file.
    pub fn from_xyz(text: impl std::io::Read, units: Option<Units>, speed_unit: Option<f64>) -> Result<Self> {
        xyz::read(std::io::BufReader::with_capacity(1 << 16, text), units, speed_unit).map_err(Error::input)
    }

    /// Reads a table with a row for each atom.
    pub fn from_csv(text: impl std::io::Read, units: Units) -> Result<Self> {
        start_csv::read(text, units).map_err(Error::input)
    }
}
