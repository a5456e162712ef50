//! One moment of a run for other programs to read: extended XYZ, a LAMMPS dump, or GSD.

use std::{
    io::{Seek, Write},
    path::Path,
};

use glam::DVec3;

use super::{GsdWriter, lammps::PICOSECOND};

use crate::{
    Error, Result,
    model::{Atom, Model},
    units::{FileUnits, Units},
};

/// ASE takes only elements for a species, and X for anything else.
const ELEMENTS: [(&str, &str); 5] =
    [("He", "helium"), ("Ne", "neon"), ("Ar", "argon"), ("Kr", "krypton"), ("Xe", "xenon")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Xyz,
    Dump,
    Gsd,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match &*super::ending(path) {
            "xyz" | "extxyz" => Ok(Self::Xyz),
            "dump" | "lammpstrj" => Ok(Self::Dump),
            "gsd" => Ok(Self::Gsd),
            _ => Err(Error::input(format!(
                "{}: a trajectory ends in .xyz, .extxyz, .gsd, .dump or .lammpstrj",
                path.display()
            ))),
        }
    }
}

pub struct Frame<'a> {
    pub units: Units,
    /// Of the kinds.
    pub names: &'a [&'a str],
    /// As it is now.
    pub model: &'a Model,
    pub atoms: &'a [Atom],
    pub ids: &'a [u32],
    /// How often each atom has gone round the box along each axis, or nothing.
    pub images: &'a [[i32; 3]],
    pub time: f64,
}

fn push(line: &mut String, vector: DVec3) {
    for value in vector.to_array() {
        line.push(' ');
        line.push_str(zmij::Buffer::new().format(value));
    }
}

impl Frame<'_> {
    /// `number` is its time, in steps of a trajectory. A GSD file gets this one frame.
    pub fn write(&self, format: Format, number: u64, file: &mut (impl Write + Seek)) -> std::io::Result<()> {
        match format {
            Format::Xyz => self.xyz(file),
            Format::Dump => self.dump(number, file),
            Format::Gsd => GsdWriter::new(&mut std::io::empty(), 0)?.add(self, number, file),
        }
    }

    /// Ends an atom's line.
    fn finish(&self, place: usize, line: &mut String) {
        self.images
            .get(place)
            .into_iter()
            .flatten()
            .for_each(|&image| line.extend([" ", itoa::Buffer::new().format(image)]));
        line.push('\n');
    }

    fn element(&self, kind: usize) -> &'static str {
        let name = self.names.get(kind).map_or("", |name| name.trim());
        let is_it = |element: &&(&str, &str)| [element.0, element.1].iter().any(|own| own.eq_ignore_ascii_case(name));
        ELEMENTS.iter().find(is_it).map_or("X", |element| element.0)
    }

    /// The box's corner and size in the file's unit. A flat one is as thick as its widest disk, which readers need.
    fn cell(&self, length: f64) -> (DVec3, DVec3) {
        let (container, radius) =
            (&self.model.container, self.model.range(|kind| kind.radius).map_or(length, |range| range.1));
        let thickness = if container.dimensions == 2 { DVec3::Z * radius } else { DVec3::ZERO };
        ((container.origin - thickness) / length, (container.size + 2.0 * thickness) / length)
    }

    fn xyz(&self, file: &mut impl Write) -> std::io::Result<()> {
        let (unit, container) = (FileUnits::of(self.units), &self.model.container);
        // ASE ignores an origin, so positions count from the box's corner.
        let [x, y, z] = self.cell(unit.length).1.to_array();
        let pbc = container.periodic.map(|periodic| if periodic { "T" } else { "F" }).join(" ");
        writeln!(
            file,
            "{}\nLattice=\"{x:?} 0 0 0 {y:?} 0 0 0 {z:?}\" \
             Properties=species:S:1:pos:R:3:velo:R:3:radius:R:1:mass:R:1:id:I:1:masses:R:1:momenta:R:3{} \
             pbc=\"{pbc}\" Time={:?} dimensions={} units={}",
            self.atoms.len(),
            if self.images.is_empty() { "" } else { ":image:I:3" },
            self.time * unit.speed / unit.length,
            container.dimensions,
            unit.name
        )?;
        let of_kind = |(k, kind): (usize, &crate::model::Kind)| {
            let mass = kind.mass / unit.mass;
            (self.element(k), format!(" {:?} {mass:?} ", kind.radius / unit.length), format!(" {mass:?}"), mass)
        };
        let (kinds, mut line) = (Vec::from_iter(self.model.kinds.iter().enumerate().map(of_kind)), String::new());
        for (place, (&id, atom)) in self.ids.iter().zip(self.atoms).enumerate() {
            let ((element, sizes, masses, mass), velocity) = (&kinds[atom.kind as usize], atom.velocity / unit.speed);
            line.clear();
            line += element;
            push(&mut line, (atom.position - container.origin) / unit.length);
            push(&mut line, velocity);
            line.extend([sizes, itoa::Buffer::new().format(id), masses]);
            push(&mut line, velocity * *mass);
            self.finish(place, &mut line);
            file.write_all(line.as_bytes())?;
        }
        Ok(())
    }

    fn dump(&self, number: u64, file: &mut impl Write) -> std::io::Result<()> {
        let (unit, container) = (FileUnits::of(self.units), &self.model.container);
        let tick = if self.units == Units::Si { PICOSECOND } else { 1.0 };
        let (origin, size) = self.cell(unit.length);
        let bounds = container.periodic.map(|periodic| if periodic { "pp" } else { "ff" }).join(" ");
        // MDAnalysis counts lines, so there must be no ITEM: UNITS and no ITEM: TIME.
        writeln!(file, "ITEM: TIMESTEP\n{number}")?;
        writeln!(file, "ITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS {bounds}", self.atoms.len())?;
        (0..3).try_for_each(|axis| writeln!(file, "{:?} {:?}", origin[axis], origin[axis] + size[axis]))?;
        writeln!(
            file,
            "ITEM: ATOMS id type element x y z vx vy vz radius mass{}",
            if self.images.is_empty() { "" } else { " ix iy iz" }
        )?;
        let of_kind = |(k, kind): (usize, &crate::model::Kind)| {
            (
                format!(" {} {}", kind.species + 1, self.element(k)),
                format!(" {:?} {:?}", kind.radius / unit.length, kind.mass / unit.mass),
            )
        };
        let (kinds, mut line) = (Vec::from_iter(self.model.kinds.iter().enumerate().map(of_kind)), String::new());
        for (place, (id, atom)) in self.ids.iter().map(|id| id + 1).zip(self.atoms).enumerate() {
            let (names, sizes) = &kinds[atom.kind as usize];
            line.clear();
            line.extend([itoa::Buffer::new().format(id), names]);
            push(&mut line, atom.position / unit.length);
            push(&mut line, atom.velocity * (tick / unit.length));
            line += sizes;
            self.finish(place, &mut line);
            file.write_all(line.as_bytes())?;
        }
        Ok(())
    }
}
