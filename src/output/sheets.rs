//! CSV files. Headers carry the units, and numbers have all the digits that tell them from their neighbours.

use crate::{
    Scene,
    measure::{SpeedHistogram, Table},
    model::{AXES, BIN_WIDTH, Start},
    units::{Quantity, Units},
};

/// A CSV file that is being put together, cell by cell.
pub struct Sheet(csv::Writer<Vec<u8>>);

impl Default for Sheet {
    fn default() -> Self {
        Self(csv::WriterBuilder::new().flexible(true).from_writer(Vec::new()))
    }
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
        let mut digits = zmij::Buffer::new();
        let text = value.into().filter(|value| value.is_finite()).map_or("", |value| digits.format_finite(value));
        _ = self.0.write_field(text.trim_end_matches(".0"));
        self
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
    values: impl Iterator<Item = (&'a str, Quantity, [Option<f64>; 3])> + Clone,
    units: Units,
) -> Vec<u8> {
    let mut sheet = Sheet::default();
    for (name, quantity, _) in values.clone() {
        ["", "_error", "_theory"]
            .iter()
            .for_each(|ending| _ = sheet.heading(&format!("{name}{ending}"), quantity, units));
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

/// The atoms of a scene's gases as a `start` file, to the last bit.
pub fn start_csv(scene: &Scene, start: &Start) -> Vec<u8> {
    let (mut sheet, axes) = (Sheet::default(), start.model.container.axes());
    axes.clone().for_each(|axis| _ = sheet.heading(AXES[axis], Quantity::Length, scene.units));
    axes.clone().for_each(|axis| _ = sheet.heading(&format!("v{}", AXES[axis]), Quantity::Speed, scene.units));
    sheet.text("gas").end_row();
    for atom in &start.atoms[scene.balls()..] {
        let numbers =
            [atom.position, atom.velocity].into_iter().flat_map(|vector| axes.clone().map(move |axis| vector[axis]));
        numbers.fold(&mut sheet, Sheet::number).number((atom.kind as usize - scene.balls()) as f64).end_row();
    }
    sheet.finish()
}
