//! Atoms in columns, as a start file or a program gives them.

use std::collections::HashMap;

use glam::DVec3;

use crate::{
    model::{Container, MAX_KINDS},
    units::{FileUnits, Units},
};

/// Atoms in columns, in the scene's units. Each column but the positions may be empty.
#[derive(Clone, Debug, Default)]
pub struct AtomTable {
    /// Of the centres.
    pub positions: Vec<DVec3>,
    /// One for each atom.
    pub velocities: Vec<DVec3>,
    /// One for each atom.
    pub masses: Vec<f64>,
    /// One for each atom.
    pub radii: Vec<f64>,
    /// Each atom's place in `labels`. A label is the name of a `[[gas]]`, its number, or a known gas.
    pub species: Vec<u32>,
    /// The names of the species.
    pub labels: Vec<String>,
    /// The box that a file describes. Positions count from its lowest corner.
    pub container: Option<Container>,
    /// The units that a file says it is in.
    pub units: Option<Units>,
    /// Whether its masses and radii replace those of the scene's gases. Otherwise the two must agree.
    pub overrules: bool,
    /// Whether a mass, a diameter and a temperature are 1 where nothing gives them, as the file's own program has it.
    pub has_unit_defaults: bool,
}

impl AtomTable {
    /// For a file in these units, whose box has its lowest corner at the origin.
    pub(super) fn in_box(size: DVec3, periodic: [bool; 3], units: Units) -> Result<Self, String> {
        let dimensions = if size.z == 0.0 { 2 } else { 3 };
        let (size, periodic) =
            (size * FileUnits::of(units).length, [periodic[0], periodic[1], periodic[2] && dimensions == 3]);
        let container =
            Some(Container { dimensions, size, periodic, ..Container::default() }).filter(Container::is_sound);
        let container = Some(container.ok_or("the sides of its box must be more than zero")?);
        Ok(Self { container, units: Some(units), has_unit_defaults: units == Units::Reduced, ..Self::default() })
    }
}

/// The place of each label that a reader has met, in any case.
#[derive(Default)]
pub struct Labels(HashMap<String, u32>);

impl Labels {
    /// Notes the next atom's species.
    pub fn push(&mut self, label: &str, table: &mut AtomTable) -> Result<(), String> {
        let same = table.species.last().copied().filter(|&last| table.labels[last as usize] == label);
        let place =
            same.unwrap_or_else(|| *self.0.entry(label.to_ascii_lowercase()).or_insert(table.labels.len() as u32));
        if place as usize == MAX_KINDS {
            return Err(format!("there are more than {MAX_KINDS} species"));
        }
        table.labels.extend((place as usize == table.labels.len()).then(|| label.into()));
        table.species.push(place);
        Ok(())
    }
}

/// The units of a file or else of its scene, unless both name theirs and they differ.
pub(super) fn agreed_units(own: Option<Units>, scene: Option<Units>) -> Result<Option<Units>, String> {
    if own.zip(scene).is_some_and(|(own, scene)| own != scene) {
        return Err("one of this file and the scene is in reduced units, and the other is not".into());
    }
    Ok(own.or(scene))
}
