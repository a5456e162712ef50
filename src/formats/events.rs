//! The log of events, as CSV.

use std::io::Write;

use super::Sheet;
use crate::{
    model::{AXES, Hit, HitKind},
    units::{Quantity, Units},
};

/// Writes some rows, after the headings if they are the `first`.
pub fn write_events(
    hits: &[Hit],
    (units, dimensions): (Units, usize),
    first: bool,
    file: &mut impl Write,
) -> std::io::Result<()> {
    let mut sheet = Sheet::default();
    if first {
        sheet.heading("time", Quantity::Time, units).text("kind").text("id").text("other");
        for (prefix, quantity) in [("impulse_", Quantity::Momentum), ("", Quantity::Length)] {
            AXES[..dimensions].iter().for_each(|axis| _ = sheet.heading(&format!("{prefix}{axis}"), quantity, units));
        }
        sheet.end_row();
    }
    for hit in hits {
        let kind = match hit.kind {
            HitKind::State => "state",
            HitKind::Collision => "collision",
            HitKind::Capture => "capture",
            HitKind::Release => "release",
            HitKind::Bounce => "bounce",
            HitKind::Wall => "wall",
            HitKind::Obstacle => "obstacle",
        };
        sheet.number(hit.time).text(kind).number(f64::from(hit.id)).number(hit.other.map(f64::from));
        for vector in [hit.impulse, hit.position] {
            (0..dimensions).for_each(|axis| _ = sheet.number(vector[axis]));
        }
        sheet.end_row();
    }
    file.write_all(&sheet.finish())
}
