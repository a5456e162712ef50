//! Atoms in a CSV file: read as a spreadsheet saves them, and written to the last bit.

use std::io::Read;

use glam::DVec3;

use super::{
    atoms::{AtomTable, Labels},
    sheets::Sheet,
};
use crate::{
    model::{AXES, Start},
    units::{Quantity, Units},
};

const MAX_BYTES: u64 = 2 << 30;
/// A title and notes may fill this many rows above the header.
const MAX_PREAMBLE: usize = 50;

/// The numeric columns, and other names that people give them, with all but letters left out.
const COLUMNS: [(&[&str], Quantity); 9] = [
    (&["x", "posx", "positionx", "xposition"], Quantity::Length),
    (&["y", "posy", "positiony", "yposition"], Quantity::Length),
    (&["z", "posz", "positionz", "zposition"], Quantity::Length),
    (&["vx", "velx", "velocityx", "xvelocity"], Quantity::Speed),
    (&["vy", "vely", "velocityy", "yvelocity"], Quantity::Speed),
    (&["vz", "velz", "velocityz", "zvelocity"], Quantity::Speed),
    (&["mass", "m"], Quantity::Mass),
    (&["radius", "r"], Quantity::Length),
    (&["diameter"], Quantity::Length),
];
const SPECIES: &[&str] = &["species", "gas", "element", "type"];

/// A header such as `v_x (m/s)`, `x [nm]` or `x / nm`, as its name and its unit.
fn heading(text: &str) -> (String, &str) {
    let (name, unit) = text.split_once(['(', '[', '/']).unwrap_or((text, ""));
    let name = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    (name, unit.trim_matches(|c: char| c.is_whitespace() || "()[]".contains(c)))
}

fn rows(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

struct Header {
    /// For each of `COLUMNS` that is there: its place, its unit, and that unit's size.
    numbers: [Option<(usize, String, f64)>; 9],
    species: Option<usize>,
    width: usize,
}

impl Header {
    /// `None` if the row does not name x and y.
    fn new(row: &csv::StringRecord, units: Units) -> Result<Option<Self>, String> {
        let headings: Vec<_> = row.iter().map(heading).collect();
        let find = |names: &[&str]| {
            let mut places = (0..headings.len()).filter(|&at| names.contains(&&*headings[at].0));
            let first = places.next();
            places.next().map_or(Ok(first), |_| Err(format!("two columns are headed `{}`", names[0])))
        };
        if find(COLUMNS[0].0)?.and(find(COLUMNS[1].0)?).is_none() {
            return Ok(None);
        }
        let mut numbers: [_; 9] = Default::default();
        for (found, (names, quantity)) in numbers.iter_mut().zip(COLUMNS) {
            let Some(at) = find(names)? else { continue };
            let unit = Some(headings[at].1).filter(|unit| !unit.eq_ignore_ascii_case("reduced")).unwrap_or_default();
            *found = Some((
                at,
                unit.to_string(),
                units
                    .parse(&format!("1 {unit}"), quantity)
                    .map_err(|why| format!("the heading \"{}\": {why}", row[at].trim()))?,
            ));
        }
        // A column such as `vx_m_s` would otherwise be passed over.
        for (names, _) in COLUMNS.iter().zip(&numbers).filter(|(_, found)| found.is_none()).map(|own| own.0) {
            let is_meant = |cell: &&str| {
                cell.trim().split(['_', ' ', ',']).next().is_some_and(|word| word.eq_ignore_ascii_case(names[0]))
            };
            if let Some(cell) = row.iter().find(is_meant) {
                return Err(format!("the header has \"{cell}\": write a unit in brackets, as in `vx (m/s)`"));
            }
        }
        let has = |column: usize| numbers[column].is_some();
        if (3..6).any(has) && (0..3).any(|axis| has(axis) != has(3 + axis)) {
            return Err("each of the columns x, y and z that is there needs its vx, vy or vz, if any has one".into());
        }
        Ok(Some(Self { numbers, species: find(SPECIES)?, width: row.len() }))
    }

    fn add(
        &self,
        row: &csv::StringRecord,
        decimal_comma: bool,
        units: Units,
        (table, labels): (&mut AtomTable, &mut Labels),
    ) -> Result<(), String> {
        if row.iter().skip(self.width).any(|cell| !cell.trim().is_empty()) {
            return Err("it has more cells than the header; a decimal comma needs semicolons between the cells".into());
        }
        let mut values = [None; 9];
        for ((value, column), (names, quantity)) in values.iter_mut().zip(&self.numbers).zip(COLUMNS) {
            let Some((at, unit, size)) = column else { continue };
            let cell = row.get(*at).unwrap_or_default().trim();
            let cell = if decimal_comma { cell.replace(',', ".").into() } else { std::borrow::Cow::from(cell) };
            // Most cells are plain numbers, which need no look for a unit.
            let plain = cell.parse::<f64>().ok().filter(|value| value.is_finite()).map(|value| value * size);
            let is_bare = || units.parse(&cell, Quantity::Number).is_ok();
            let typed = || {
                if is_bare() { units.parse(&format!("{cell} {unit}"), quantity) } else { units.parse(&cell, quantity) }
            };
            *value = Some(plain.map_or_else(typed, Ok).map_err(|why| format!("`{}`: {why}", names[0]))?);
        }
        let [x, y, z, vx, vy, vz, mass, radius, diameter] = values;
        if [mass, radius, diameter].into_iter().flatten().any(|size| size <= 0.0) {
            return Err("a mass or a size must be more than zero".into());
        }
        table.positions.push(DVec3::from([x, y, z].map(Option::unwrap_or_default)));
        table.velocities.extend(vx.map(|_| DVec3::from([vx, vy, vz].map(Option::unwrap_or_default))));
        table.masses.extend(mass);
        table.radii.extend(radius.or(diameter.map(|diameter| 0.5 * diameter)));
        self.species.map_or(Ok(()), |at| labels.push(row.get(at).unwrap_or_default().trim(), table))
    }

    /// Whether some number has this mark, and whether in some it surely marks decimals and not thousands.
    fn uses(&self, mark: char, rows: impl Iterator<Item = csv::StringRecord>) -> (bool, bool) {
        let mut is_used = false;
        for row in rows {
            let cells = self.numbers.iter().flatten().filter_map(|column| row.get(column.0)?.split_once(mark));
            for (whole, rest) in cells {
                let whole = whole.trim().trim_start_matches(['-', '+', '−']);
                let could_be_thousands = rest.chars().take_while(char::is_ascii_digit).count() == 3
                    && !rest[3..].starts_with(['e', 'E'])
                    && !["", "0"].contains(&whole);
                if !could_be_thousands {
                    return (true, true);
                }
                is_used = true;
            }
        }
        (is_used, false)
    }
}

pub fn read(file: impl Read, units: Units) -> Result<AtomTable, String> {
    let text = std::io::read_to_string(file.take(MAX_BYTES + 1)).map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => "it is not UTF-8 text: save it as \"CSV UTF-8\"".into(),
        _ => error.to_string(),
    })?;
    if text.len() as u64 > MAX_BYTES {
        return Err(format!("it is larger than a CSV file may be: {} GiB", MAX_BYTES >> 30));
    }
    let at = |row: &csv::StringRecord| {
        let line = row.position().map_or(0, csv::Position::line);
        move |why: String| format!("line {line}: {why}")
    };
    for delimiter in *b",;\t" {
        let (mut reader, mut row) = (rows(&text, delimiter), csv::StringRecord::new());
        let mut next = |row: &mut csv::StringRecord| reader.read_record(row).map_err(|error| error.to_string());
        for preamble in 1..=MAX_PREAMBLE {
            let Some(header) =
                next(&mut row)?.then(|| Header::new(&row, units).map_err(at(&row))).transpose()?.flatten()
            else {
                continue;
            };
            let uses = |mark| header.uses(mark, rows(&text, delimiter).into_records().flatten().skip(preamble));
            let (has_points, are_decimal) = uses('.');
            // Semicolons come from places where a point marks thousands.
            if delimiter == b';' && has_points && !are_decimal {
                return Err("each point has three digits after it, so it could mark decimals or thousands: \
                    save the numbers without thousands marks, or with commas between the cells"
                    .into());
            }
            let decimal_comma = !has_points && uses(',').1;
            let (mut table, mut labels) = Default::default();
            while next(&mut row)? {
                if row.iter().any(|cell| !cell.trim().is_empty()) && !row[0].starts_with('#') {
                    header.add(&row, decimal_comma, units, (&mut table, &mut labels)).map_err(at(&row))?;
                }
            }
            return if table.positions.is_empty() { Err("it has a header, and no atoms".into()) } else { Ok(table) };
        }
    }
    Err("it has no header row that names the columns x, y, z, vx, vy and vz".into())
}

/// The atoms of a scene's gases as a `start` file, to the last bit.
pub fn write(start: &Start, units: Units) -> Vec<u8> {
    let balls = start.model.kinds.iter().take_while(|kind| kind.is_ball).count();
    let (mut sheet, axes) = (Sheet::default(), start.model.container.axes());
    axes.clone().for_each(|axis| _ = sheet.heading(AXES[axis], Quantity::Length, units));
    axes.clone().for_each(|axis| _ = sheet.heading(&format!("v{}", AXES[axis]), Quantity::Speed, units));
    sheet.text("gas").end_row();
    for atom in &start.atoms[balls..] {
        let numbers =
            [atom.position, atom.velocity].into_iter().flat_map(|vector| axes.clone().map(move |axis| vector[axis]));
        numbers.fold(&mut sheet, Sheet::number).number((atom.kind as usize - balls) as f64).end_row();
    }
    sheet.finish()
}
