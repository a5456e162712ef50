//! Reads LAMMPS's dumps and data files, and the .sph files of Smallenburg's EDMD.

use std::collections::HashMap;

use glam::DVec3;

use super::{
    atoms::{AtomTable, Labels, agreed_units},
    xyz::{UPRIGHT, number},
};
use crate::units::{FileUnits, Units};

/// Its `metal` units count time in ps.
pub(super) const PICOSECOND: f64 = 1e-12;
const NO_UNITS: &str = "it does not say what units it is in: set units=reduced for LAMMPS's lj, or units=si for metal \
    (for real, also set start_speed_unit=Å/fs)";
const TILTED: &str = "its box is tilted, and gasbox has only rectangular ones";

/// One atom, in the file's units.
#[derive(Default)]
struct Row<'a> {
    id: u64,
    /// Its element, or else its type.
    label: &'a str,
    position: DVec3,
    velocity: Option<DVec3>,
    mass: Option<f64>,
    radius: Option<f64>,
}

fn numbers<const N: usize>(line: &str) -> Result<[f64; N], String> {
    let all = line.split_whitespace().take(N).map(number).collect::<Result<Vec<_>, _>>()?;
    all.try_into().map_err(|_| format!("\"{line:.60}\" should have {N} numbers"))
}

fn whole(text: &str) -> Result<u64, String> {
    text.trim().parse().map_err(|_| format!("\"{text:.40}\" is not a whole number"))
}

/// A box in which every atom is at z = 0, and stays there, is flat.
fn table(
    mut rows: Vec<Row>,
    [low, high]: [DVec3; 2],
    periodic: [bool; 3],
    units: Units,
    speed: Option<f64>,
) -> Result<AtomTable, String> {
    let is_flat =
        low.z < 0.0 && rows.iter().all(|row| row.position.z == 0.0 && row.velocity.is_none_or(|own| own.z == 0.0));
    let (low, size) = if is_flat { (low.with_z(0.0), (high - low).with_z(0.0)) } else { (low, high - low) };
    let (mut table, mut labels, unit) =
        (AtomTable::in_box(size, periodic, units)?, Labels::default(), FileUnits::of(units));
    let speed = speed.unwrap_or(if units == Units::Si { unit.length / PICOSECOND } else { 1.0 });
    let is_moving = rows.iter().any(|row| row.velocity.is_some_and(|own| own != DVec3::ZERO));
    rows.sort_by_key(|row| row.id);
    for row in rows {
        table.positions.push((row.position - low) * unit.length);
        table.velocities.extend(row.velocity.filter(|_| is_moving).map(|own| own * speed));
        table.masses.extend(row.mass.map(|own| own * unit.mass));
        table.radii.extend(row.radius.map(|own| own * unit.length));
        // Types count from 1, and a scene's gases from 0.
        let gas = row.label.parse::<u32>().ok().map(|own| own.saturating_sub(1).to_string());
        labels.push(gas.as_deref().unwrap_or(row.label), &mut table)?;
    }
    Ok(table)
}

/// Its last frame.
pub fn dump(text: &str, units: Option<Units>, speed_unit: Option<f64>) -> Result<AtomTable, String> {
    let item = |name: &str| {
        text.rsplit_once(name).map(|own| own.1.lines()).ok_or(format!("it has no \"{name}\", as a LAMMPS dump does"))
    };
    let (own, speed) = match item("ITEM: UNITS").ok().and_then(|mut lines| lines.nth(1)).map(str::trim) {
        None => (None, None),
        Some("lj") => (Some(Units::Reduced), None),
        Some("metal") => (Some(Units::Si), None),
        Some("real") => (Some(Units::Si), Some(1e5)),
        Some(other) => return Err(format!("its units are \"{other:.20}\", and gasbox reads lj, metal and real")),
    };
    let units = agreed_units(own, units)?;
    let count = whole(item("ITEM: NUMBER OF ATOMS")?.nth(1).unwrap_or_default())?;
    let (mut lines, mut corners) = (item("ITEM: BOX BOUNDS")?, [DVec3::ZERO; 2]);
    let flags = Vec::from_iter(lines.next().unwrap_or_default().split_whitespace());
    for (axis, line) in lines.by_ref().take(3).enumerate() {
        [corners[0][axis], corners[1][axis]] = numbers(line)?;
        if flags.len() > 3 && numbers::<3>(line)?[2].abs() > UPRIGHT * (corners[1][axis] - corners[0][axis]) {
            return Err(TILTED.into());
        }
    }
    let periodic = [3, 2, 1].map(|back| flags.len().checked_sub(back).is_none_or(|place| flags[place] == "pp"));
    let header = lines.next().and_then(|line| line.strip_prefix("ITEM: ATOMS")).ok_or("its last frame is cut short")?;
    let names = Vec::from_iter(header.split_whitespace());
    let column = |name: &str| names.iter().position(|own| *own == name);
    let triple = |before: &str, after: &str| {
        let [x, y, z] = ["x", "y", "z"].map(|axis| column(&format!("{before}{axis}{after}")));
        x.and(y).map(|_| [x, y, z])
    };
    let (places, is_scaled) = ["", "u", "s", "su"]
        .into_iter()
        .find_map(|form| Some((triple("", form)?, form.starts_with('s'))))
        .ok_or("it has no columns x and y")?;
    let (velocity, [id, kind, element, mass, radius, diameter]) =
        (triple("v", ""), ["id", "type", "element", "mass", "radius", "diameter"].map(column));
    fn row(line: &str, columns: usize) -> Result<Vec<&str>, String> {
        Some(Vec::from_iter(line.split_whitespace()))
            .filter(|own| own.len() == columns)
            .ok_or(format!("\"{line:.60}\" should have {columns} values"))
    }
    let mut rows = Vec::new();
    for line in lines.filter(|line| !line.trim().is_empty()) {
        let fields = row(line, names.len())?;
        let value = |place: Option<usize>| place.map(|place| number(fields[place])).transpose();
        let vector = |[x, y, z]: [Option<usize>; 3]| {
            Ok::<_, String>(DVec3::from([value(x)?, value(y)?, value(z)?].map(Option::unwrap_or_default)))
        };
        let position =
            if is_scaled { corners[0] + vector(places)? * (corners[1] - corners[0]) } else { vector(places)? };
        rows.push(Row {
            id: id.map_or(Ok(0), |place| whole(fields[place]))?,
            label: element.filter(|&place| fields[place] != "X").or(kind).map_or("", |place| fields[place]),
            position: if places[2].is_some() { position } else { position.with_z(0.0) },
            velocity: velocity.map(vector).transpose()?,
            mass: value(mass)?,
            radius: value(radius)?.or(value(diameter)?.map(|own| 0.5 * own)),
        });
    }
    if rows.len() as u64 != count {
        return Err(format!("its last frame should have {count} atoms, and has {}", rows.len()));
    }
    table(rows, corners, periodic, units.ok_or(NO_UNITS)?, speed_unit.or(speed))
}

/// A file of `read_data`, which does not say which sides are periodic. All are taken to be.
pub fn data(text: &str, units: Option<Units>, speed_unit: Option<f64>) -> Result<AtomTable, String> {
    let (mut rows, mut corners, mut count) = (Vec::<Row>::new(), [DVec3::splat(-0.5), DVec3::splat(0.5)], None);
    let (mut masses, mut velocities, mut section, mut style) = (HashMap::new(), HashMap::new(), "", "");
    for (place, line) in (1..).zip(text.lines()).skip(1) {
        let (line, remark) = line.split_once('#').unwrap_or((line, ""));
        let fields = Vec::from_iter(line.split_whitespace());
        let vector = |at: usize| numbers::<3>(&fields.get(at..).unwrap_or_default().join(" ")).map(DVec3::from);
        let mut take = || {
            match (section, &fields[..]) {
                (_, [first, ..]) if first.starts_with(char::is_alphabetic) => {
                    (section, style) = (line.trim(), remark.trim())
                }
                ("", [atoms, "atoms"]) => count = Some(whole(atoms)?),
                ("", [.., "xy", "xz", "yz"]) if vector(0)? != DVec3::ZERO => return Err(TILTED.to_string()),
                ("", [_, _, side @ ("xlo" | "ylo" | "zlo"), _]) => {
                    let axis = usize::from(side.as_bytes()[0] - b'x');
                    [corners[0][axis], corners[1][axis]] = numbers(line)?;
                }
                ("Masses", [kind, mass]) => _ = masses.insert(*kind, number(mass)?),
                ("Velocities", [id, ..]) => _ = velocities.insert(whole(id)?, vector(1)?),
                ("Atoms", [id, second, third, rest @ ..]) => {
                    let (label, first) = match style {
                        "atomic" => (second, 2),
                        "" if [2, 5].contains(&rest.len()) => (second, 2),
                        "charge" => (second, 3),
                        "sphere" => (second, 4),
                        "bond" | "angle" | "molecular" => (third, 3),
                        "full" => (third, 4),
                        _ => return Err("write the style after Atoms, as in \"Atoms # sphere\"; gasbox reads atomic, charge, sphere, molecular and full".into()),
                    };
                    let ball = (style == "sphere").then(|| vector(2)).transpose()?;
                    let mass = ball.map(|own| own.y * std::f64::consts::FRAC_PI_6 * own.x.powi(3));
                    rows.push(Row {
                        id: whole(id)?,
                        label,
                        position: vector(first)?,
                        velocity: None,
                        mass,
                        radius: ball.map(|own| 0.5 * own.x),
                    });
                }
                _ => {}
            }
            Ok(())
        };
        take().map_err(|why| format!("line {place}: {why}"))?;
    }
    let count = count.ok_or("it has no line that counts its atoms, as a LAMMPS data file does")?;
    if rows.len() as u64 != count || ![0, rows.len()].contains(&velocities.len()) {
        return Err(format!(
            "it should have {count} atoms, and has {} with {} velocities",
            rows.len(),
            velocities.len()
        ));
    }
    for row in &mut rows {
        (row.velocity, row.mass) = (velocities.get(&row.id).copied(), row.mass.or(masses.get(row.label).copied()));
    }
    table(rows, corners, [true; 3], units.ok_or(NO_UNITS)?, speed_unit)
}

/// The last of its frames, each of which is a count, the sides of a periodic box, and a letter, x, y, z and a radius for each atom.
pub fn sph(text: &str, units: Option<Units>) -> Result<AtomTable, String> {
    let (mut lines, mut last) =
        (text.lines().map(str::trim).filter(|line| !line.is_empty()), Err("it is empty".to_string()));
    while let Some(first) = lines.next() {
        let (count, size) = (whole(first.trim_start_matches('&'))?, numbers(lines.next().unwrap_or_default())?);
        let row = |line| {
            let (label, rest) = str::split_once(line, char::is_whitespace).unwrap_or((line, ""));
            let [x, y, z, radius] = numbers(rest)?;
            let label = ["1", "2", "3", "4", "5", "6", "7", "8"]
                .get(usize::from(label.as_bytes()[0].wrapping_sub(b'a')))
                .unwrap_or(&label);
            Ok(Row { label, position: DVec3::new(x, y, z), radius: Some(radius), ..Row::default() })
        };
        let rows = lines.by_ref().take(count as usize).map(row).collect::<Result<Vec<_>, String>>()?;
        if rows.len() as u64 != count {
            return Err(format!("its last frame should have {count} atoms, and has {}", rows.len()));
        }
        last = Ok((rows, DVec3::from(size)));
    }
    let (rows, size) = last?;
    table(rows, [DVec3::ZERO, size], [true; 3], units.unwrap_or(Units::Reduced), None)
}
