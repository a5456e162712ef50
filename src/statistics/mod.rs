//! Errors and fits: averages, histograms and tables.

mod average;
mod speeds;
mod table;
mod trend;

pub use average::Average;
pub use speeds::{Fit, SpeedHistogram};
pub use table::{Column, Table};
pub(crate) use trend::{FEWEST_BLOCKS, is_changing};
