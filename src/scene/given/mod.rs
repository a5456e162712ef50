//! A gas whose atoms are given one by one: in an extended XYZ or CSV file, or by a program.

mod sheet;
mod xyz;

use std::{collections::HashMap, path::Path};

use glam::DVec3;

use super::{
    read::{from_option, known_gas},
    section::{Field, Section},
};
use crate::{
    Error, Result,
    model::{Atom, Container, Kind, MAX_KINDS, MAX_SPECIES},
    units::{Quantity::*, Units, grouped},
};

/// Atoms in columns, in the scene's units. Each column but the positions may be empty.
#[derive(Clone, Debug, Default)]
pub struct AtomTable {
    pub positions: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    pub masses: Vec<f64>,
    pub radii: Vec<f64>,
    /// Each atom's place in `labels`. A label is the name of a `[[gas]]`, its number, or a known gas.
    pub species: Vec<u32>,
    pub labels: Vec<String>,
    /// The box that a file describes. Positions count from its lowest corner.
    pub container: Option<Container>,
    /// The units that a file says it is in.
    pub units: Option<Units>,
    /// Whether its masses and radii replace those of the scene's gases. Otherwise the two must agree.
    pub overrules: bool,
}

/// The atoms of a scene's gases, in the order that they were given.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Given {
    #[serde(with = "crate::model::packed")]
    pub atoms: Vec<Atom>,
    /// If not, they get velocities from their gas's temperature.
    pub are_moving: bool,
}

/// A kind of atom that a table holds.
pub(super) struct Sort<'a> {
    pub name: String,
    pub kind: Kind,
    /// The `[[gas]]` that says more about it.
    pub table: Option<&'a Section<'a>>,
}

pub fn is_xyz(path: &Path) -> bool {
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

    pub fn from_xyz(text: impl std::io::Read, units: Option<Units>, speed_unit: Option<f64>) -> Result<Self> {
        xyz::read(std::io::BufReader::with_capacity(1 << 16, text), units, speed_unit).map_err(Error::input)
    }

    pub fn from_csv(text: impl std::io::Read, units: Units) -> Result<Self> {
        sheet::read(text, units).map_err(Error::input)
    }

    /// Notes the next atom's species.
    fn push_label(&mut self, label: &str) -> std::result::Result<(), String> {
        let known = self.labels.iter().rposition(|known| known.eq_ignore_ascii_case(label));
        if known.is_none() && self.labels.len() == MAX_KINDS {
            return Err(format!("there are more than {MAX_KINDS} species"));
        }
        self.species.push(known.unwrap_or(self.labels.len()) as u32);
        self.labels.extend(known.is_none().then(|| label.into()));
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let count = super::checked_count(self.positions.len() as u64)?;
        let lengths = [
            ("velocities", self.velocities.len()),
            ("masses", self.masses.len()),
            ("radii", self.radii.len()),
            ("species", self.species.len()),
        ];
        if let Some((name, length)) = lengths.into_iter().find(|column| ![0, count].contains(&column.1)) {
            return Err(Error::input(format!(
                "there are {count} positions and {length} {name}: each needs one entry for each atom"
            )));
        }
        if self.species.iter().any(|&k| k as usize >= self.labels.len()) {
            return Err(Error::input("a species has no label"));
        }
        let is_size = |size: &f64| (1e-40..=1e40).contains(size);
        let is_vector = |vector: &DVec3| vector.abs().cmple(DVec3::splat(1e40)).all();
        let faults = [
            ("position", self.positions.iter().position(|vector| !is_vector(vector))),
            ("velocity", self.velocities.iter().position(|vector| !is_vector(vector))),
            ("mass", self.masses.iter().position(|size| !is_size(size))),
            ("radius", self.radii.iter().position(|size| !is_size(size))),
        ];
        let fault = faults.into_iter().find_map(|(what, atom)| Some((what, atom?)));
        fault.map_or(Ok(()), |(what, atom)| Err(Error::input(format!("the {what} of atom {atom} is out of range"))))
    }

    /// Sorts the atoms into kinds, numbered from `first_kind` in order of appearance.
    pub(super) fn sorted<'a>(
        &self,
        tables: &'a [Section<'a>],
        first_kind: usize,
        units: Units,
    ) -> Result<(Vec<Sort<'a>>, Given)> {
        self.check()?;
        let (mut sorts, mut places, mut atoms) = (Vec::<Sort>::new(), HashMap::new(), Vec::new());
        let mut last = None;
        for (i, &position) in self.positions.iter().enumerate() {
            let (species, mass, radius) = (self.species.get(i), self.masses.get(i), self.radii.get(i));
            let key = (species, mass.map(|mass| mass.to_bits()), radius.map(|radius| radius.to_bits()));
            let place = match last {
                Some((same, place)) if same == key => place,
                _ => *places.entry(key).or_insert(sorts.len()),
            };
            if place == sorts.len() {
                if first_kind + place == MAX_KINDS {
                    return Err(Error::input(format!(
                        "the atoms have more than {MAX_KINDS} different masses and radii"
                    )));
                }
                let label = species.map_or("", |&k| &self.labels[k as usize]);
                sorts.push(Sort::new(label, place, [mass.copied(), radius.copied()], self.overrules, tables, units)?);
            }
            sorts[place].kind.count += 1;
            last = Some((key, place));
            let velocity = self.velocities.get(i).copied().unwrap_or_default();
            atoms.push(Atom { position, velocity, kind: (first_kind + place) as u32 });
        }
        for table in tables {
            let own = sorts.iter().filter(|sort| sort.table.is_some_and(|own| std::ptr::eq(own, table)));
            let found = own.map(|sort| sort.kind.count as u64).sum();
            match table.optional("count", Field::count)? {
                Some(count) if count != found => {
                    return Err(table
                        .need("count")?
                        .error(format!("the start has {} atoms of this gas", grouped(found))));
                }
                None if found == 0 => return Err(table.origin().error("the start has no atom of this gas")),
                _ => {}
            }
        }
        Ok((sorts, Given { atoms, are_moving: !self.velocities.is_empty() }))
    }
}

impl<'a> Sort<'a> {
    fn new(
        label: &str,
        place: usize,
        [mass, radius]: [Option<f64>; 2],
        overrules: bool,
        tables: &'a [Section<'a>],
        units: Units,
    ) -> Result<Self> {
        let name_of = |table: &'a Section| table.get("name").and_then(|name| name.text().ok());
        let known = |name: &str| known_gas(name, units);
        let is_named = |table: &&'a Section| {
            name_of(table).is_some_and(|name| {
                name.eq_ignore_ascii_case(label) || known(name).is_some_and(|gas| Some(gas) == known(label))
            })
        };
        let close = |a: Option<f64>, b: Option<f64>| a.zip(b).is_some_and(|(a, b)| (a / b - 1.0).abs() < 1e-6);
        // A file calls all that is not an element X, so the numbers must tell.
        let is_alike = |table: &&'a Section| {
            let own = |key, quantity, k: usize| {
                table
                    .get(key)
                    .and_then(|field| field.quantity(quantity).ok())
                    .or(name_of(table).and_then(known).map(|gas| gas[k]))
            };
            close(mass, own("mass", Mass, 0)) && close(radius, own("radius", Length, 1))
        };
        let is_blank = ["", "X", "x"].contains(&label);
        let table = (tables.iter().find(is_named))
            .or_else(|| tables.get(label.parse::<usize>().ok()?))
            .or_else(|| tables.iter().find(is_alike))
            .or_else(|| tables.first().filter(|_| is_blank && tables.len() == 1));
        let name = table
            .and_then(name_of)
            .map_or_else(|| if is_blank { format!("gas {place}") } else { label.into() }, String::from);
        let property = |key, quantity, own: Option<f64>, k: usize| {
            let set = table.map(|table| table.optional(key, |field| field.positive(quantity))).transpose()?.flatten();
            let usual = known(&name).map(|gas| gas[k]);
            match (own, table.and_then(|table| table.get(key))) {
                (Some(own), _) if usual.is_some_and(|usual| own > 1e6 * usual) => {
                    let own = units.show(own, quantity);
                    return Err(Error::input(format!(
                        "{own} is far too much for an atom of {name}: is its unit missing?"
                    )));
                }
                (Some(own), Some(field)) if !close(Some(own), set) && !from_option(field) => {
                    let message =
                        format!("the start has another {key}, {}: give it in one place", units.show(own, quantity));
                    return if overrules { Ok(own) } else { Err(field.error(message)) };
                }
                _ => {}
            }
            set.or(own).or(usual).ok_or_else(|| {
                Error::input(format!("the start gives no {key} for its atoms of \"{name}\""))
                    .with_help(format!("add a column `{key}`, or a [[gas]] with that `name` and a `{key}`"))
            })
        };
        let (mass, radius) = (property("mass", Mass, mass, 0)?, property("radius", Length, radius, 1)?);
        Ok(Self { name, kind: Kind { mass, radius, species: place.min(MAX_SPECIES - 1), ..Kind::default() }, table })
    }
}
