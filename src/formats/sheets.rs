//! CSV files. Headers carry the units, and numbers have all the digits that tell them from their neighbours.

use crate::{
    model::BIN_WIDTH,
    statistics::{SpeedHistogram, Table},
    units::{Quantity, Units},
};

/// What follows a value's name in the headings of its four columns.
pub const ENDINGS: [&str; 4] = ["", "_error", "_theory", "_theory_error"];

/// A CSV file that is being put together, cell by cell.
pub struct Sheet(csv::Writer<Vec<u8>>);

impl Default for Sheet {
    fn default() -> Self {
        Self(csv::WriterBuilder::new().flexible(true).from_writer(Vec::new()))
    }
}

fn format(digits: &mut zmij::Buffer, value: Option<f64>) -> &str {
    value.filter(|value| value.is_finite()).map_or("", |value| digits.format_finite(value)).trim_end_matches(".0")
}

// Writing to memory cannot fail.
impl Sheet {
    /// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
    pub fn text(&mut self, text: &str) -> &mut Self {
        let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
        _ = self.0.write_field(format!("{}{}", if is_formula { "'" } else { "" }, text.replace(char::is_control, " ")));
        self
    }

    /// One that is not known leaves its cell empty.
    pub fn number(&mut self, value: impl Into<Option<f64>>) -> &mut Self {
        _ = self.0.write_field(format(&mut zmij::Buffer::new(), value.into()));
        self
    }

    /// What that cell would hold.
    pub fn digits(value: impl Into<Option<f64>>) -> String {
        format(&mut zmij::Buffer::new(), value.into()).into()
    }

    pub fn heading(&mut self, name: &str, quantity: Quantity, units: Units) -> &mut Self {
        self.text(&format!("{name}{}", units.header(quantity)))
    }

    pub fn end_row(&mut self) {
        _ = self.0.write_record(None::<&[u8]>);
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.into_inner().unwrap_or_default()
    }
}

pub fn table_csv(table: &Table, units: Units) -> Vec<u8> {
    let (mut sheet, lists) = (Sheet::default(), Vec::from_iter(table.lists()));
    lists.iter().fold(&mut sheet, |sheet, list| sheet.heading(&list.0, list.1, units)).end_row();
    for row in 0..lists.first().map_or(0, |list| list.2.len()) {
        lists.iter().fold(&mut sheet, |sheet, list| sheet.number(list.2.get(row).copied())).end_row();
    }
    sheet.finish()
}

/// One row of single values, each with its error and its theory.
pub fn values_csv<'a>(
    values: impl Iterator<Item = (&'a str, Quantity, [Option<f64>; 4])> + Clone,
    units: Units,
) -> Vec<u8> {
    let mut sheet = Sheet::default();
    for (name, quantity, _) in values.clone() {
        ENDINGS.iter().for_each(|ending| _ = sheet.heading(&format!("{name}{ending}"), quantity, units));
    }
    sheet.end_row();
    values.flat_map(|own| own.2).fold(&mut sheet, Sheet::number).end_row();
    sheet.finish()
}

/// The last bin of each species has no upper end. Balls of mixed masses have speeds only in their own thermal speeds.
pub fn speeds_csv(speeds: &[SpeedHistogram], units: Units) -> Vec<u8> {
    let mut sheet = Sheet::default();
    sheet.text("species").heading("speed_from", Quantity::Speed, units).heading("speed_to", Quantity::Speed, units);
    sheet.text("thermal_speeds_from").text("count").text("share").text("share_theory").end_row();
    for own in speeds {
        for (bin, &count) in own.counts.iter().enumerate() {
            let edge = |bin: usize| own.bin_width.filter(|_| bin < own.counts.len()).map(|width| bin as f64 * width);
            sheet
                .text(&own.species)
                .number(edge(bin))
                .number(edge(bin + 1))
                .number(bin as f64 * BIN_WIDTH)
                .number(count as f64);
            sheet
                .number(count as f64 / own.total() as f64)
                .number(own.theory.as_ref().map(|shares| shares[bin]))
                .end_row();
        }
    }
    sheet.finish()
}
