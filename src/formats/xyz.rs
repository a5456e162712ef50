//! Reads extended XYZ, as gasbox, ASE and OVITO write it.

use std::io::{BufRead, Read};

use glam::DVec3;

use super::atoms::{AtomTable, Labels, agreed_units};
use crate::{
    gases::known_gas,
    model::{Container, MAX_ATOMS},
    units::{FileUnits, Units},
};

const MAX_LINE: u64 = 1 << 16;
/// A box that leans by less than this is upright but for rounding.
pub(super) const UPRIGHT: f64 = 1e-12;
const NO_SPEED_UNIT: &str = "it does not say what unit its velocities are in: set start_speed_unit=ASE if they come \
    from gasbox's or ASE's XYZ, start_speed_unit=Å/ps if from a LAMMPS dump in metal units, or units=reduced";

/// The text of one frame, and the number of its line of keys.
#[derive(Default)]
struct Frame {
    text: Vec<u8>,
    line: u64,
}

fn last_frame(mut file: impl BufRead) -> Result<Frame, String> {
    let (mut frame, mut line) = (Frame::default(), 0);
    let mut read_line = |into: &mut Vec<u8>, line: &mut u64| {
        *line += 1;
        match file.by_ref().take(MAX_LINE).read_until(b'\n', into).map_err(|error| error.to_string())? as u64 {
            MAX_LINE => Err(format!("line {line} is longer than {MAX_LINE} bytes")),
            length => Ok(length > 0),
        }
    };
    loop {
        let mut first = Vec::new();
        if !read_line(&mut first, &mut line)? {
            return if frame.line > 0 { Ok(frame) } else { Err("it is empty".into()) };
        }
        let first = str::from_utf8(&first).map_err(|_| "it is not UTF-8 text: save it as UTF-8")?;
        let first = first.trim_start_matches('\u{feff}').trim();
        if first.is_empty() {
            continue;
        }
        let count = first.parse::<u64>().ok().filter(|&count| count <= MAX_ATOMS);
        let count = count
            .ok_or(format!("line {line} should hold a frame's number of atoms, up to {MAX_ATOMS}, and nothing else"))?;
        frame.text.clear();
        frame.line = line + 1;
        for _ in 0..=count {
            if !read_line(&mut frame.text, &mut line)? {
                return Err(format!("it is cut short: the frame at line {} should have {count} atoms", frame.line - 1));
            }
        }
    }
}

/// The value of a key in a line of `key=value`, where a value may be in quotes, braces or brackets.
fn value_of<'a>(mut line: &'a str, key: &str) -> Option<&'a str> {
    loop {
        let (before, after) = line.split_once('=')?;
        let after = after.trim_start();
        let marks = [("\"", "\""), ("'", "'"), ("{", "}"), ("[[", "]]"), ("[", "]")];
        let (value, rest) = match marks.into_iter().find_map(|(open, close)| Some((after.strip_prefix(open)?, close))) {
            Some((inside, close)) => inside.split_once(close).unwrap_or((inside, "")),
            None => after.split_once(char::is_whitespace).unwrap_or((after, "")),
        };
        if before.split_whitespace().next_back().is_some_and(|own| own.eq_ignore_ascii_case(key)) {
            return Some(value);
        }
        line = rest;
    }
}

/// The items of such a value.
fn items(value: &str) -> impl Iterator<Item = &str> {
    value.split(|own: char| own.is_whitespace() || ",[]".contains(own)).filter(|item| !item.is_empty())
}

/// Fortran writes a D for the exponent.
pub(super) fn number(text: &str) -> Result<f64, String> {
    text.parse()
        .or_else(|_| text.replace(['d', 'D'], "e").parse())
        .ok()
        .filter(|value: &f64| value.abs() <= 1e40)
        .ok_or_else(|| match text.contains(',') {
            true => format!("\"{text}\" has a comma, and decimals take a point"),
            false => format!("\"{text:.40}\" is not a finite number"),
        })
}

fn numbers<const N: usize>(keys: &str, key: &str) -> Result<Option<[f64; N]>, String> {
    let Some(text) = value_of(keys, key) else { return Ok(None) };
    let all: Vec<_> = items(text).map(number).collect::<Result<_, _>>()?;
    all.try_into().map(Some).map_err(|_| format!("`{key}` should have {N} numbers"))
}

fn container(keys: &str, length: f64) -> Result<Option<Container>, String> {
    let Some(lattice) = numbers::<9>(keys, "Lattice")? else { return Ok(None) };
    let dimensions = if value_of(keys, "dimensions") == Some("2") || lattice[8] == 0.0 { 2 } else { 3 };
    let size = DVec3::new(lattice[0], lattice[4], if dimensions == 3 { lattice[8] } else { 0.0 }) * length;
    let flag = |word: &str| match word.to_lowercase().as_str() {
        "t" | "true" | "1" => Some(true),
        "f" | "false" | "0" => Some(false),
        _ => None,
    };
    let flags: Option<Vec<_>> = items(value_of(keys, "pbc").unwrap_or("T")).map(flag).collect();
    let flags = flags.map(|own| own.repeat(if own.len() == 1 { 3 } else { 1 }));
    let [x, y, z] = flags.and_then(|flags| flags.try_into().ok()).ok_or("`pbc` should be three of T and F")?;
    let container = Container { dimensions, size, periodic: [x, y, z && dimensions == 3], ..Container::default() };
    match (0..9).all(|k| k % 4 == 0 || lattice[k].abs() <= UPRIGHT * lattice[k / 3 * 4].abs()) && container.is_sound() {
        true => Ok(Some(container)),
        false => Err("`Lattice` must be a box with its sides along x, y and z".into()),
    }
}

/// Where each column that gasbox uses starts in a line, and how many fields that has.
struct Columns {
    species: Option<usize>,
    position: usize,
    velocity: Option<usize>,
    momentum: Option<usize>,
    mass: Option<usize>,
    radius: Option<usize>,
    fields: usize,
}

impl Columns {
    fn new(keys: &str) -> Result<Self, String> {
        let properties: Vec<_> = value_of(keys, "Properties").unwrap_or("species:S:1:pos:R:3").split(':').collect();
        let (mut found, mut fields) = (Vec::new(), 0);
        for property in properties.chunks(3) {
            let width =
                property.get(2).and_then(|width| width.parse::<u8>().ok()).ok_or("`Properties` is malformed")?;
            found.push((property[0].to_lowercase(), width, fields));
            fields += usize::from(width);
        }
        let find = |names: &[&str], width| {
            names.iter().find_map(|name| found.iter().find(|own| own.0 == *name && own.1 == width)).map(|own| own.2)
        };
        Ok(Self {
            species: find(&["species", "type"], 1),
            position: find(&["pos", "positions"], 3).ok_or("`Properties` has no pos:R:3")?,
            // ASE changes only its own columns, and passes the others on as they were.
            momentum: find(&["momenta"], 3),
            velocity: find(&["velo", "vel", "velocities", "velocity"], 3),
            mass: find(&["masses", "mass"], 1),
            radius: find(&["radius", "radii"], 1),
            fields,
        })
    }

    fn add(
        &self,
        fields: &[&str],
        origin: DVec3,
        units: Units,
        unit: &FileUnits,
        (table, labels): (&mut AtomTable, &mut Labels),
    ) -> Result<(), String> {
        if fields.len() < self.fields {
            return Err(format!("there are {} values, and `Properties` names {}", fields.len(), self.fields));
        }
        let vector = |at: usize| {
            Ok::<_, String>(DVec3::new(number(fields[at])?, number(fields[at + 1])?, number(fields[at + 2])?))
        };
        let size = |at: usize| {
            Some(number(fields[at])?)
                .filter(|&size| size > 0.0)
                .ok_or("a mass or a radius must be more than zero".to_string())
        };
        table.positions.push((vector(self.position)? - origin) * unit.length);
        let mass = self.mass.map(size).transpose()?;
        table.masses.extend(mass.map(|mass| mass * unit.mass));
        table.radii.extend(self.radius.map(size).transpose()?.map(|radius| radius * unit.length));
        let label = self.species.map(|at| fields[at]);
        if let Some(at) = self.momentum {
            // ASE writes no masses while they are the elements' own.
            let mass = mass.or_else(|| Some(known_gas(label?, units, false)?.mass / unit.mass));
            table.velocities.push(vector(at)? / mass.ok_or("there are momenta, and no masses")? * unit.speed);
        } else if let Some(at) = self.velocity {
            table.velocities.push(vector(at)? * unit.speed);
        }
        label.map_or(Ok(()), |label| labels.push(label, table))
    }
}

pub fn read(file: impl BufRead, units: Option<Units>, speed_unit: Option<f64>) -> Result<AtomTable, String> {
    let frame = last_frame(file)?;
    let mut lines = str::from_utf8(&frame.text).map_err(|_| "it is not UTF-8 text: save it as UTF-8")?.lines();
    let (keys, at) = (lines.next().unwrap_or_default(), |line: u64| move |why: String| format!("line {line}: {why}"));
    let own = value_of(keys, "units").map(|name| {
        let named =
            [Units::Si, Units::Reduced].into_iter().find(|&units| FileUnits::of(units).name.eq_ignore_ascii_case(name));
        named.ok_or(format!(
            "line {}: its units are \"{name}\", not \"reduced\" or \"{}\"",
            frame.line,
            FileUnits::of(Units::Si).name
        ))
    });
    let own = own.transpose()?;
    let units = agreed_units(own, units)?.unwrap_or_default();
    let mut columns = Columns::new(keys).map_err(at(frame.line))?;
    // Some plain XYZ files number their atoms where others name them.
    let is_serial =
        |(number, line): (u64, &str)| line.split_whitespace().next().is_some_and(|own| own.parse() == Ok(number));
    columns.species.take_if(|_| value_of(keys, "Properties").is_none() && (1..).zip(lines.clone()).all(is_serial));
    // Only ASE writes momenta. Other programs pass velocities on in whatever unit they came in.
    let is_bare = own.is_none() && units == Units::Si && columns.momentum.is_none() && columns.velocity.is_some();
    let unit = match (is_bare, speed_unit) {
        (true, Some(speed)) => FileUnits { speed, ..FileUnits::of(units) },
        (true, None) => return Err(NO_SPEED_UNIT.into()),
        (false, Some(_)) => {
            return Err("it has no velocities of unknown unit, so `start_speed_unit` has no effect".into());
        }
        (false, None) => FileUnits::of(units),
    };
    let container = container(keys, unit.length).map_err(at(frame.line))?;
    let origin = numbers(keys, "Origin").map_err(at(frame.line))?.map_or(DVec3::ZERO, DVec3::from);
    let origin = if container.is_some_and(|container| container.dimensions == 2) { origin.with_z(0.0) } else { origin };
    let (mut table, mut fields) = (AtomTable { container, units: Some(units), ..AtomTable::default() }, Vec::new());
    let mut labels = Labels::default();
    for (line, text) in (frame.line + 1..).zip(lines) {
        fields.clear();
        if text.is_ascii() {
            fields.extend(text.split_ascii_whitespace())
        } else {
            fields.extend(text.split_whitespace())
        }
        columns.add(&fields, origin, units, &unit, (&mut table, &mut labels)).map_err(at(line))?;
    }
    Ok(table)
}
