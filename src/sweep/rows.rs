//! A sweep's runs as the rows of one table, which has every column that any of them has.

use std::collections::{BTreeMap, HashMap};

use super::{Job, Sweep};
use crate::{
    Engine, Summary,
    formats::{ENDINGS, Sheet},
};

/// The columns between the varied keys and the measured values.
const FIXED: [&str; 6] = ["seed", "engine", "atoms", "packing", "pair_collisions", "energy_drift"];
/// The last column, which tells a run from any other.
const FINGERPRINT: &str = "run";

/// The table of a sweep.
pub struct Rows {
    /// Those of the varied keys and the fixed columns; and of the measured ones, in the order in which they came.
    leading: Vec<String>,
    headings: Vec<String>,
    /// By the run's place in the sweep.
    rows: BTreeMap<usize, Row>,
}

pub(super) struct Row {
    pub leading: Vec<String>,
    /// Each with its column's place among the headings.
    values: Vec<(usize, String)>,
    fingerprint: String,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.values.iter().find(|value| value.0 == column).map_or("", |value| &value.1)
    }

    pub fn number(&self, column: usize) -> f64 {
        self.cell(column).parse().unwrap_or(f64::NAN)
    }
}

fn line_of<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let mut sheet = Sheet::default();
    cells.fold(&mut sheet, Sheet::text).end_row();
    sheet.finish()
}

impl Rows {
    /// One with no rows yet.
    pub fn new(sweep: &Sweep) -> Self {
        let keys = sweep
            .variations
            .iter()
            .map(|own| if FIXED.contains(&&*own.key) { format!("varied_{}", own.key) } else { own.key.clone() });
        Self { leading: keys.chain(FIXED.map(String::from)).collect(), headings: Vec::new(), rows: BTreeMap::new() }
    }

    /// Takes up the rows of an earlier try at these runs. Returns false if the text has any other.
    pub fn resume(&mut self, text: &[u8], jobs: &[Job], engine: Engine) -> bool {
        let records = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text).into_records();
        let mut lines = records.flatten().map(|record| Vec::from_iter(record.iter().map(String::from))).peekable();
        let Some(header) = lines.next() else { return true };
        let Some([headings @ .., last]) = header.get(self.leading.len()..) else { return false };
        self.headings = headings.into();
        let places: HashMap<_, _> = jobs.iter().map(|job| job.fingerprint(engine)).zip(0..).collect();
        while let Some(mut leading) = lines.next() {
            let fingerprint = leading.pop().unwrap_or_default();
            match places.get(&fingerprint).filter(|_| leading.len() + 1 == header.len()) {
                Some(&place) => {
                    let values = leading.split_off(self.leading.len()).into_iter().enumerate().collect();
                    leading[..jobs[place].values.len()].clone_from_slice(&jobs[place].values);
                    self.rows.insert(place, Row { leading, values, fingerprint });
                }
                // The process was killed while it wrote this one.
                None if lines.peek().is_none() && !text.ends_with(b"\n") => {}
                None => return false,
            }
        }
        last == FINGERPRINT
    }

    /// Whether the run at this place has its row.
    pub fn has(&self, place: usize) -> bool {
        self.rows.contains_key(&place)
    }

    /// Adds a run's row. Returns whether that has changed the header, and so every line.
    pub fn add(&mut self, place: usize, job: &Job, engine: Engine, summary: &Summary) -> bool {
        let averages = summary.averages().into_iter().map(|(key, _, quantity, own)| {
            let theory = own.and_then(|own| own.theory.ok());
            (
                key,
                key,
                quantity,
                [
                    own.map(|own| own.value),
                    own.filter(|own| own.ends.is_none() && !own.is_too_short).map(|own| own.error),
                    theory,
                    theory.and(own).map(|own| own.theory_error),
                ],
            )
        });
        let figures =
            summary.measurements.iter().map(|own| &own.1).chain(&summary.figures).filter(|own| !own.key.is_empty());
        let (before, mut values) = (self.headings.clone(), Vec::new());
        for (key, name, quantity, numbers) in
            averages.into_iter().chain(figures.map(|own| (&*own.key, &*own.name, own.quantity, own.numbers())))
        {
            for (ending, number) in ENDINGS.into_iter().zip(numbers) {
                // A table that an earlier release began has a result's name where it now has its key.
                let [heading, older] =
                    [key, name].map(|stem| format!("{stem}{ending}{}", summary.units.header(quantity)));
                let find = |wanted: &String| self.headings.iter().position(|own| own == wanted);
                let column = find(&heading).or_else(|| find(&older)).unwrap_or(self.headings.len());
                self.headings.splice(column..self.headings.len().min(column + 1), [heading]);
                values.push((column, Sheet::digits(number)));
            }
        }
        let numbers = [summary.atoms as f64, summary.packing, summary.pair_collisions as f64, summary.energy_drift]
            .map(Sheet::digits);
        let leading = job
            .values
            .iter()
            .cloned()
            .chain([summary.seed.to_string(), summary.engine.name().into()])
            .chain(numbers)
            .collect();
        self.rows.insert(place, Row { leading, values, fingerprint: job.fingerprint(engine) });
        self.headings != before
    }

    /// Puts the columns in the order in which the rows first have them, whichever run ended first.
    pub fn sort_columns(&mut self) {
        let (mut places, mut sorted) = (vec![None; self.headings.len()], Vec::new());
        for (column, _) in self.rows.values_mut().flat_map(|row| &mut row.values) {
            *column = *places[*column].get_or_insert_with(|| {
                sorted.push(self.headings[*column].clone());
                sorted.len() - 1
            });
        }
        self.headings = sorted;
    }

    /// The first line of CSV, which is empty while there are no rows.
    pub fn header(&self) -> Vec<u8> {
        let cells = self.leading.iter().chain(&self.headings).map(String::as_str).chain([FINGERPRINT]);
        if self.rows.is_empty() { Vec::new() } else { line_of(cells) }
    }

    /// The line of the run at this place, which is empty if that has no row.
    pub fn line(&self, place: usize) -> Vec<u8> {
        let line = |row: &Row| {
            let values = (0..self.headings.len()).map(|column| row.cell(column));
            line_of(row.leading.iter().map(String::as_str).chain(values).chain([&*row.fingerprint]))
        };
        self.rows.get(&place).map_or(Vec::new(), line)
    }

    /// The whole table as CSV.
    pub fn text(&self) -> Vec<u8> {
        self.header().into_iter().chain(self.rows.keys().flat_map(|&place| self.line(place))).collect()
    }

    pub(super) fn headings(&self) -> &[String] {
        &self.headings
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.values()
    }
}
