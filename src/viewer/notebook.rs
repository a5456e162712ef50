//! A table of the states that a student has recorded, with a plot of any two of its columns.

use egui::{RichText, Ui};

use super::{Viewer, commands::Command, hands::choose};
use crate::{
    formats::{Axis, Chart, Series, Sheet},
    show::chart,
    units::{Quantity, Units, significant},
};

const COLUMNS: [&str; 4] = ["N", "P", "V", "T"];
/// Those that can be plotted: the columns, and then one over the volume.
const AXES: [&str; 5] = ["N", "P", "V", "T", "1/V"];

/// Each value with its standard error.
type Row = [[f64; 2]; 4];

pub struct Notebook {
    rows: Vec<Row>,
    /// Which of `AXES` is plotted across, and which upwards.
    plotted: [usize; 2],
}

impl Default for Notebook {
    fn default() -> Self {
        Self { rows: Vec::new(), plotted: [3, 1] }
    }
}

fn quantities(dimensions: usize) -> [Quantity; 5] {
    [
        Quantity::Number,
        Quantity::pressure(dimensions),
        Quantity::volume(dimensions),
        Quantity::Temperature,
        Quantity::density(dimensions),
    ]
}

impl Notebook {
    fn to_csv(&self, units: Units, dimensions: usize) -> Vec<u8> {
        let mut sheet = Sheet::default();
        sheet.text(COLUMNS[0]);
        for (name, quantity) in COLUMNS.into_iter().zip(quantities(dimensions)).skip(1) {
            sheet.heading(name, quantity, units).heading(&format!("{name} error"), quantity, units);
        }
        sheet.end_row();
        for [atoms, rest @ ..] in &self.rows {
            rest.iter().flatten().fold(sheet.number(atoms[0]), |sheet, &value| sheet.number(value)).end_row();
        }
        sheet.finish()
    }

    fn chart(&self, dimensions: usize) -> Chart {
        let value =
            |row: &Row, axis: usize| row.get(axis).copied().unwrap_or([1.0 / row[2][0], row[2][1] / row[2][0].powi(2)]);
        let points =
            self.rows.iter().map(|row| self.plotted.map(|axis| value(row, axis))).map(|[x, y]| [x[0], y[0], y[1]]);
        let [x, y] = self.plotted.map(|axis| Axis::new(AXES[axis], quantities(dimensions)[axis]).with_zero());
        Chart::new("records", x, y, [Series::measured("recorded", 0, points)])
    }
}

impl Viewer {
    /// Adds the averages since the gas was last changed.
    pub(super) fn record(&mut self) {
        let (live, found) = (self.runs.live(), &self.runs.live().findings);
        // A free piston never stands still, and its gas counts as settled once it has stopped changing.
        let is_free = live.model.parts.walls.iter().any(|wall| wall.recoil() > 0.0);
        let averages = [found.averages.pressure, found.volume, found.averages.temperature];
        match averages.map(|own| own.filter(|own| own.ends.is_none() && (found.settled.is_ok() || is_free))) {
            [Some(pressure), Some(volume), Some(temperature)] => {
                let [pressure, volume, temperature] = [pressure, volume, temperature].map(|own| [own.value, own.error]);
                self.notebook.rows.push([[live.now.atoms as f64, 0.0], pressure, volume, temperature]);
                self.problem = Some((format!("Recorded row {} of the table", self.notebook.rows.len()), false));
            }
            _ => self.refuse("Nothing was recorded: let the gas run until it has settled"),
        }
    }

    pub(super) fn notebook(&mut self, ui: &mut Ui) {
        let (units, dimensions) = (self.scene().units, self.scene().model().container.dimensions);
        ui.horizontal_wrapped(|ui| {
            self.button(ui, Command::Record);
            if ui
                .button("Save the table")
                .on_hover_text("As CSV, with a column for each quantity and its error")
                .clicked()
            {
                self.save("records.csv", &self.notebook.to_csv(units, dimensions));
            }
            if ui.button("Delete the last row").on_hover_text("Takes it out of the table and the plot").clicked() {
                self.notebook.rows.pop();
            }
        });
        egui::Grid::new("records").striped(true).spacing([18.0, 2.0]).show(ui, |ui| {
            COLUMNS.into_iter().for_each(|name| _ = ui.label(RichText::new(name).strong()));
            ui.end_row();
            for row in &self.notebook.rows {
                ui.label(row[0][0].to_string());
                for (&[value, error], quantity) in row.iter().zip(quantities(dimensions)).skip(1) {
                    let (unit, symbol) = units.scale(value, quantity);
                    let error = if error > 1e-5 * value {
                        format!(" ± {}", significant(error / unit, 2))
                    } else {
                        String::new()
                    };
                    ui.label(format!("{}{error} {symbol}", significant(value / unit, 4)));
                }
                ui.end_row();
            }
        });
        ui.horizontal(|ui| {
            for (axis, word, label) in [(1, "Plot", "The quantity upwards"), (0, "against", "The quantity across")] {
                ui.label(word);
                choose(ui, label, &mut self.notebook.plotted[axis], AXES.len(), |k| AXES[k].into());
            }
        });
        chart::draw(ui, &self.notebook.chart(dimensions), self.runs.live(), &self.look, ui.cursor().top() + 260.0);
    }
}
