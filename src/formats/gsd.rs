//! GSD files in HOOMD's schema: a header, an index of chunks, a list of their names, and the chunks.

use std::{
    collections::HashMap,
    io::{self, Read, Seek, SeekFrom, Write},
};

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_collect_to_vec};
use glam::DVec3;

use super::{
    Frame,
    atoms::{AtomTable, Labels, agreed_units},
};
use crate::{
    model::MAX_ATOMS,
    units::{FileUnits, Units},
};

const MAGIC: u64 = 0x65df_65df_65df_65df;
/// The bytes of one place in the list of names.
const NAME: usize = 64;
/// The index is written over as frames are added. So much room after it keeps it out of the file's last bytes,
/// by which a checkpoint knows the file.
const GAP: usize = 4096;

/// The types of number, as the format counts them, and their sizes.
const U8: u8 = 1;
const U32: u8 = 3;
const U64: u8 = 4;
const I8: u8 = 5;
const I32: u8 = 7;
const F32: u8 = 9;
const F64: u8 = 10;
const SIZES: [u64; 12] = [0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1];

const NAMES: [&str; 15] = [
    "configuration/step",
    "configuration/dimensions",
    "configuration/box",
    "particles/N",
    "particles/types",
    "particles/typeid",
    "particles/mass",
    "particles/diameter",
    "particles/position",
    "particles/velocity",
    "particles/image",
    "log/particles/id",
    "log/time",
    "log/periodic",
    "log/in_angstroms",
];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: u64,
    index: u64,
    entries: u64,
    names: u64,
    name_places: u64,
    schema_version: u32,
    version: u32,
    application: [u8; 64],
    schema: [u8; 64],
    reserved: [u64; 10],
}

/// A chunk of `rows` times `columns` numbers. One that is not in use is at place 0.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Entry {
    frame: u64,
    rows: u64,
    place: u64,
    columns: u32,
    name: u16,
    sort: u8,
    flags: u8,
}

fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|k| text.as_bytes().get(k).copied().unwrap_or(0))
}

fn bytes_at(file: &mut (impl Read + Seek), place: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(place))?;
    file.take(length).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == length { Ok(bytes) } else { Err(io::Error::other("it is cut short")) }
}

fn index_of(file: &mut (impl Read + Seek)) -> io::Result<(Header, Vec<Entry>)> {
    let header: Header = bytemuck::pod_read_unaligned(&bytes_at(file, 0, size_of::<Header>() as u64)?);
    if header.magic != MAGIC || !header.schema.starts_with(b"hoomd\0") {
        return Err(io::Error::other("it is not a GSD file of HOOMD's schema"));
    }
    let all: Vec<Entry> =
        pod_collect_to_vec(&bytes_at(file, header.index, header.entries.saturating_mul(size_of::<Entry>() as u64))?);
    Ok((header, all.into_iter().take_while(|entry| entry.place != 0).collect()))
}

/// Adds frames to a file, which is whole after each.
pub struct Writer {
    header: Header,
    entries: Vec<Entry>,
}

impl Writer {
    /// For a file of which so many bytes are to be kept. Call [`seal`](Self::seal) once it has been cut to those.
    pub fn new(file: &mut (impl Read + Seek), kept: u64) -> io::Result<Self> {
        let (application, schema) = (padded("gasbox"), padded("hoomd"));
        let header = Header {
            magic: MAGIC,
            schema_version: 1 << 16 | 4,
            version: 2 << 16,
            application,
            schema,
            ..Header::zeroed()
        };
        let entries = if kept > 0 { index_of(file)?.1 } else { Vec::new() };
        Ok(Self { header, entries: entries.into_iter().filter(|entry| entry.place < kept).collect() })
    }

    /// Writes the names, and an index with room to grow, at the end of the file.
    pub fn seal(&mut self, file: &mut (impl Write + Seek)) -> io::Result<()> {
        let (mut names, mut index) = (NAMES.join("\0").into_bytes(), self.entries.clone());
        names.resize(NAMES.len() * NAME, 0);
        index.resize(2 * index.len() + 8 * NAMES.len(), Entry::zeroed());
        let place = file.seek(SeekFrom::End(0))?.max(size_of::<Header>() as u64);
        let (name_places, entries) = (NAMES.len() as u64, index.len() as u64);
        self.header = Header { names: place, name_places, index: place + names.len() as u64, entries, ..self.header };
        file.seek(SeekFrom::Start(place))?;
        [&names, cast_slice(&index), &[0; GAP]].into_iter().try_for_each(|bytes| file.write_all(bytes))?;
        file.rewind()?;
        file.write_all(bytes_of(&self.header))?;
        file.seek(SeekFrom::End(0)).map(drop)
    }

    pub fn add(&mut self, frame: &Frame, step: u64, file: &mut (impl Write + Seek)) -> io::Result<()> {
        if (self.entries.len() + NAMES.len()) as u64 > self.header.entries {
            self.seal(file)?;
        }
        let (unit, model, atoms) = (FileUnits::of(frame.units), frame.model, frame.atoms);
        let (container, count) = (&model.container, atoms.len() as u32);
        let (middle, size) = (container.origin + 0.5 * container.size, (container.size / unit.length).as_vec3());
        // The box's upper sides are not part of it.
        let (low, high) = (-0.5 * size, (0.5 * size).map(|half| half.next_down().max(0.0)));
        let name_of = |species: usize| {
            let kind = model.kinds.iter().position(|kind| kind.species == species);
            padded::<NAME>(&format!(
                "{:.15}",
                kind.and_then(|kind| frame.names.get(kind)).filter(|own| !own.is_empty()).unwrap_or(&"balls")
            ))
        };
        let of_kinds = |of: &dyn Fn(&crate::model::Kind) -> u32| {
            let own = Vec::from_iter(model.kinds.iter().map(of));
            Vec::from_iter(atoms.iter().map(|atom| own[atom.kind as usize]))
        };
        let (first, mut place) = (self.entries.len(), file.stream_position()?);
        let number = self.entries.last().map_or(0, |last| last.frame + 1);
        let mut names = 0..;
        let mut chunk = |sort: u8, columns: u32, bytes: &[u8]| {
            let (name, rows) =
                (names.next().unwrap_or(0), bytes.len() as u64 / SIZES[usize::from(sort)] / u64::from(columns));
            self.entries.extend((rows > 0).then_some(Entry {
                frame: number,
                rows,
                place,
                columns,
                name,
                sort,
                flags: 0,
            }));
            place += bytes.len() as u64;
            file.write_all(bytes)
        };
        chunk(U64, 1, bytes_of(&step))?;
        chunk(U8, 1, &[container.dimensions as u8])?;
        chunk(F32, 1, cast_slice(&[size.to_array(), [0.0; 3]]))?;
        chunk(U32, 1, bytes_of(&count))?;
        chunk(I8, NAME as u32, Vec::from_iter((0..model.species()).map(name_of)).as_flattened())?;
        chunk(U32, 1, cast_slice(&of_kinds(&|kind| kind.species as u32)))?;
        chunk(F32, 1, cast_slice(&of_kinds(&|kind| ((kind.mass / unit.mass) as f32).to_bits())))?;
        chunk(F32, 1, cast_slice(&of_kinds(&|kind| ((2.0 * kind.radius / unit.length) as f32).to_bits())))?;
        let positions =
            atoms.iter().map(|atom| ((atom.position - middle) / unit.length).as_vec3().clamp(low, high).to_array());
        chunk(F32, 3, cast_slice(&Vec::from_iter(positions)))?;
        chunk(
            F32,
            3,
            cast_slice(&Vec::from_iter(atoms.iter().map(|atom| (atom.velocity / unit.speed).as_vec3().to_array()))),
        )?;
        chunk(I32, 3, cast_slice(frame.images))?;
        chunk(U32, 1, cast_slice(frame.ids))?;
        chunk(F64, 1, bytes_of(&(frame.time * unit.speed / unit.length)))?;
        chunk(U8, 1, &container.periodic.map(u8::from))?;
        chunk(U8, 1, &[(frame.units == Units::Si).into()])?;
        file.seek(SeekFrom::Start(self.header.index + (first * size_of::<Entry>()) as u64))?;
        file.write_all(cast_slice(&self.entries[first..]))?;
        file.seek(SeekFrom::Start(place)).map(drop)
    }
}

/// The last frame. What that lacks is as in the first, or else as HOOMD takes it.
pub fn read(mut file: impl Read + Seek, units: Option<Units>, speed_unit: Option<f64>) -> Result<AtomTable, String> {
    let (header, entries) = index_of(&mut file).map_err(|error| error.to_string())?;
    let names = bytes_at(&mut file, header.names, header.name_places.saturating_mul(NAME as u64))
        .map_err(|error| error.to_string())?;
    let text =
        |bytes: &[u8]| String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned();
    let names: Vec<_> = if header.version < 2 << 16 {
        names.chunks(NAME).map(text).collect()
    } else {
        names.split(|&byte| byte == 0).map(text).collect()
    };
    let last = entries.last().ok_or("it has no frames")?.frame;
    let wanted = entries.iter().filter(|entry| [0, last].contains(&entry.frame));
    let chunks: HashMap<_, _> =
        wanted.filter_map(|entry| Some((&names.get(usize::from(entry.name))?[..], entry))).collect();
    let mut raw = |name: &str| {
        let Some(entry) = chunks.get(name) else { return Ok((U8, 1, Vec::new())) };
        let length =
            entry.rows.saturating_mul(u64::from(entry.columns) * SIZES.get(usize::from(entry.sort)).unwrap_or(&0));
        bytes_at(&mut file, entry.place, length)
            .map(|bytes| (entry.sort, entry.columns.max(1), bytes))
            .map_err(|error| error.to_string())
    };
    let types =
        raw("particles/types").map(|(_, columns, bytes)| Vec::from_iter(bytes.chunks(columns as usize).map(text)))?;
    let mut values = |name: &str| -> Result<Vec<f64>, String> {
        match raw(name)? {
            (U8, _, bytes) => Ok(bytes.into_iter().map(f64::from).collect()),
            (U32, _, bytes) => Ok(pod_collect_to_vec::<u8, u32>(&bytes).into_iter().map(f64::from).collect()),
            (F32, _, bytes) => Ok(pod_collect_to_vec::<u8, f32>(&bytes).into_iter().map(f64::from).collect()),
            (F64, _, bytes) => Ok(pod_collect_to_vec(&bytes)),
            _ => Err(format!("its {name} has the wrong type")),
        }
    };
    let own = values("log/in_angstroms")?.first().map(|&flag| if flag == 0.0 { Units::Reduced } else { Units::Si });
    let units = agreed_units(own, units)?.unwrap_or(Units::Reduced);
    let count = values("particles/N")?.first().map_or(0, |&own| own as usize);
    let [x, y, z, 0.0, 0.0, 0.0] = values("configuration/box")?[..] else {
        return Err("it has no box or a tilted one, and gasbox has only rectangular ones".into());
    };
    let size = DVec3::new(x, y, if values("configuration/dimensions")? == [2.0] { 0.0 } else { z });
    let periodic = <[f64; 3]>::try_from(values("log/periodic")?).map_or([true; 3], |own| own.map(|flag| flag != 0.0));
    let (mut table, mut labels, unit) =
        (AtomTable::in_box(size, periodic, units)?, Labels::default(), FileUnits::of(units));
    let vectors = |all: Vec<f64>| Vec::from_iter(all.as_chunks().0.iter().copied().map(DVec3::from_array));
    table.positions =
        vectors(values("particles/position")?).into_iter().map(|own| (own + 0.5 * size) * unit.length).collect();
    if table.positions.len() != count || count as u64 > MAX_ATOMS {
        return Err(format!("it should have {count} positions, and has {}", table.positions.len()));
    }
    let mut of_atoms =
        |name: &str, width: usize| values(name).map(|all| if all.len() == width * count { all } else { Vec::new() });
    table.velocities = vectors(of_atoms("particles/velocity", 3)?)
        .into_iter()
        .map(|own| own * speed_unit.unwrap_or(unit.speed))
        .collect();
    // Single precision would leave a mass or a size a little off the one that a scene gives.
    let rounded = |own: f64| (own as f32).to_string().parse::<f64>().unwrap_or(own);
    let mut sizes = |name: &str, unit: f64| {
        let mut known = HashMap::new();
        of_atoms(name, 1).map(|all| {
            Vec::from_iter(
                all.into_iter().map(|own| *known.entry(own.to_bits()).or_insert_with(|| rounded(own) * unit)),
            )
        })
    };
    (table.masses, table.radii) =
        (sizes("particles/mass", unit.mass)?, sizes("particles/diameter", 0.5 * unit.length)?);
    let kinds = of_atoms("particles/typeid", 1)?;
    for atom in 0..count {
        labels.push(types.get(kinds.get(atom).map_or(0, |&own| own as usize)).map_or("", |own| own), &mut table)?;
    }
    Ok(table)
}
