//! Files: tables, plots, trajectories and films. What a user wrote stays text in each of them.

mod chart;
mod sheets;
mod svg;
mod trajectory;
#[cfg(feature = "film")]
mod video;

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

pub use chart::{Axis, Chart, Series, Style};
pub use sheets::{Sheet, speeds_csv, start_csv, table_csv, values_csv};
pub use trajectory::{Format, Frame};
#[cfg(feature = "film")]
pub use video::{Video, png};

use crate::{Error, Result};

/// Where a file is written before it takes its own name.
fn partial(path: &Path) -> PathBuf {
    path.with_added_extension("part")
}

/// Writes a file so that it is either whole or as it was, even if the disk fills or the process is killed.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>) -> Result<()> {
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

pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}
