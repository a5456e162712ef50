//! A gas whose atoms are given one by one: in an extended XYZ or CSV file, or by a program.

use std::collections::HashMap;

use glam::DVec3;

use super::section::{Field, Section};
use crate::{
    Error, Result,
    formats::AtomTable,
    gases::known_gas,
    model::{Atom, Kind, MAX_KINDS, MAX_SPECIES},
    units::{Quantity::*, Units, grouped},
};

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
    /// Whether its temperature is 1 if nothing gives one.
    pub has_unit_defaults: bool,
    /// The `[[gas]]` that says more about it.
    pub table: Option<&'a Section<'a>>,
}

impl AtomTable {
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
        // The first of each name.
        let named: HashMap<_, _> =
            tables.iter().rev().filter_map(|table| Some((identity(name_of(table)?, units), table))).collect();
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
                let table =
                    named.get(&identity(label, units)).copied().or_else(|| tables.get(label.parse::<usize>().ok()?));
                sorts.push(Sort::new(label, place, [mass.copied(), radius.copied()], self, (table, tables), units)?);
            }
            sorts[place].kind.count += 1;
            last = Some((key, place));
            let velocity = self.velocities.get(i).copied().unwrap_or_default();
            atoms.push(Atom { position, velocity, kind: (first_kind + place) as u32 });
        }
        let mut counts = HashMap::new();
        for (table, kind) in sorts.iter().filter_map(|sort| Some((sort.table?, sort.kind))) {
            *counts.entry(std::ptr::from_ref(table)).or_insert(0) += kind.count as u64;
        }
        for table in tables {
            let found = counts.get(&std::ptr::from_ref(table)).copied().unwrap_or(0);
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

fn name_of<'a>(table: &Section<'a>) -> Option<&'a str> {
    table.get("name")?.text().ok()
}

/// What all the names of one gas have in common.
fn identity(name: &str, units: Units) -> std::result::Result<u64, String> {
    known_gas(name, units, false).map(|gas| gas.mass.to_bits()).ok_or_else(|| name.to_ascii_lowercase())
}

impl<'a> Sort<'a> {
    /// `table` is the one that the label names, if any.
    fn new(
        label: &str,
        place: usize,
        [mass, radius]: [Option<f64>; 2],
        source: &AtomTable,
        (table, tables): (Option<&'a Section<'a>>, &'a [Section<'a>]),
        units: Units,
    ) -> Result<Self> {
        let known = |name: &str, table: Option<&Section>| {
            let attracts = table.is_some_and(|table| table.switch("attracts").unwrap_or_default());
            known_gas(name, units, attracts).map(|gas| [gas.mass, gas.radius])
        };
        let close = |a: Option<f64>, b: Option<f64>| a.zip(b).is_some_and(|(a, b)| (a / b - 1.0).abs() < 1e-6);
        // A file calls all that is not an element X, so the numbers must tell.
        let is_alike = |table: &&'a Section| {
            let own = |key, quantity, k: usize| {
                table
                    .get(key)
                    .and_then(|field| field.quantity(quantity).ok())
                    .or(name_of(table).and_then(|name| known(name, Some(table))).map(|gas| gas[k]))
            };
            close(mass, own("mass", Mass, 0)) && close(radius, own("radius", Length, 1))
        };
        let is_blank = ["", "X", "x"].contains(&label);
        let table = table
            .or_else(|| tables.iter().find(is_alike))
            .or_else(|| tables.first().filter(|_| is_blank && tables.len() == 1));
        let name = table
            .and_then(name_of)
            .map_or_else(|| if is_blank { format!("gas {place}") } else { label.into() }, String::from);
        let property = |key, quantity, own: Option<f64>, k: usize| {
            let set = table.map(|table| table.optional(key, |field| field.positive(quantity))).transpose()?.flatten();
            let usual = known(&name, table).map(|gas| gas[k]);
            match (own, table.and_then(|table| table.get(key))) {
                (Some(own), _) if usual.is_some_and(|usual| own > 1e6 * usual) => {
                    let own = units.show(own, quantity);
                    return Err(Error::input(format!(
                        "{own} is far too much for an atom of {name}: is its unit missing?"
                    )));
                }
                (Some(own), Some(field)) if !close(Some(own), set) && !field.is_from_option() => {
                    let message =
                        format!("the start has another {key}, {}: give it in one place", units.show(own, quantity));
                    return if source.overrules { Ok(own) } else { Err(field.error(message)) };
                }
                _ => {}
            }
            set.or(own).or(usual).or(source.has_unit_defaults.then_some([1.0, 0.5][k])).ok_or_else(|| {
                Error::input(format!("the start gives no {key} for its atoms of \"{name}\""))
                    .with_help(format!("add a column `{key}`, or a [[gas]] with that `name` and a `{key}`"))
            })
        };
        let (mass, radius) = (property("mass", Mass, mass, 0)?, property("radius", Length, radius, 1)?);
        Ok(Self {
            name,
            kind: Kind { mass, radius, species: place.min(MAX_SPECIES - 1), ..Kind::default() },
            has_unit_defaults: source.has_unit_defaults,
            table,
        })
    }
}
