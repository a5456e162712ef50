//! Files: starts, tables, plots, trajectories and films. What a user wrote stays text in each of them.

mod atoms;
mod chart;
mod sheets;
mod start_csv;
mod svg;
mod trajectory;
#[cfg(feature = "film")]
mod video;
mod xyz;

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

pub use atoms::AtomTable;
#[cfg(feature = "film")]
pub(crate) use chart::MapRow;
pub(crate) use chart::{Axis, Chart, Series, Style};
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

/// Whether a file has the ending of extended XYZ.
pub(crate) fn is_xyz(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["xyz", "extxyz"].iter().any(|own| ending.eq_ignore_ascii_case(own)))
}

impl AtomTable {
    /// Reads an extended XYZ file's last frame, or else a CSV file. `units` are the scene's, if it names any.
    /// `speed_unit` is for an XYZ file that does not give the unit of its velocities.
    pub fn read(path: &Path, units: Option<Units>, speed_unit: Option<f64>) -> Result<Self> {
        let file = std::fs::File::open(path)
            .map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
        let table = if is_xyz(path) {
            Self::from_xyz(file, units, speed_unit)
        } else {
            Self::from_csv(file, units.unwrap_or_default())
        };
        table.map_err(|why| Error::input(format!("{}: {why}", path.display())))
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
