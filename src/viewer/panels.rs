//! The panels around the picture: the bars above and below it, the controls on the left and the plots on the right.

use egui::{RichText, Ui};

use super::{
    Viewer,
    commands::{Command, TRAILS},
    hands::slider,
};
use crate::{
    Engine,
    scene::{Coloring, Plot, parse_count},
    show::{Look, chart, plots, results},
    units::Quantity,
};

/// A plot is no lower than this, and the list scrolls if they do not fit; nor higher than this share of its width.
const LOWEST_PLOT: f32 = 165.0;
const HIGHEST_PLOT: f32 = 0.85;

fn heading(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).size(12.5).weak());
}

fn meaning(coloring: Coloring) -> &'static str {
    match coloring {
        Coloring::Speed => "Faster atoms are lighter",
        Coloring::Species => "Each gas has its own colour",
        Coloring::Neighbours => "Atoms that are bound to more others are lighter, which tells liquid from vapour",
        Coloring::Density => "Atoms are lighter where the gas is denser",
        Coloring::Flow => "Atoms are lighter where the gas as a whole moves faster",
        Coloring::Order => "Atoms are lighter the more their neighbours lie as in a crystal",
    }
}

impl Viewer {
    pub(super) fn top_bar(&mut self, ui: &mut Ui) {
        use Command::*;
        ui.horizontal_wrapped(|ui| {
            [Gallery, Open, Save].into_iter().for_each(|command| self.button(ui, command));
            ui.separator();
            self.run_controls(ui);
            ui.separator();
            for (label, factor) in [("A−", 1.0 / 1.15), ("A+", 1.15)] {
                if ui.button(label).on_hover_text("The size of all text (Ctrl and + or −)").clicked() {
                    ui.ctx().set_zoom_factor((ui.ctx().zoom_factor() * factor).clamp(0.6, 2.5));
                }
            }
            [Theme, Present, Help].into_iter().for_each(|command| self.button(ui, command));
        });
    }

    fn run_controls(&mut self, ui: &mut Ui) {
        let present = self.scene().gas_atoms() as u64;
        if present > 0 {
            let label = ui.label("Atoms");
            let field = ui
                .add(egui::TextEdit::singleline(&mut self.atoms).desired_width(78.0))
                .labelled_by(label.id)
                .on_hover_text("Starts again with so many, in a box that keeps their density");
            let typed = parse_count(&self.atoms).map_err(crate::Error::input);
            let atoms = match [("÷10", "a tenth of the"), ("×10", "ten times the")]
                .map(|(label, how)| ui.button(label).on_hover_text(format!("Starts again with {how} atoms")).clicked())
            {
                [true, _] => Some(Ok((present / 10).max(1))),
                [_, true] => Some(Ok(10 * present)),
                _ => (field.lost_focus() && !typed.as_ref().is_ok_and(|&atoms| atoms == present)).then_some(typed),
            };
            if let Some(atoms) = atoms {
                self.restart(atoms.and_then(|atoms| self.scene().with_atoms(atoms)));
            }
            ui.separator();
        }
        ui.label("Engine");
        for (engine, name) in [(Engine::Auto, "auto"), (Engine::Gpu, "GPU"), (Engine::Cpu, "CPU")] {
            let is_chosen = self.runs.engine == engine && self.runs.panes.len() == 1;
            if ui.selectable_label(is_chosen, name).on_hover_text("Starts again from time 0").clicked() {
                (self.problem, self.next_engine) = (None, Some(engine));
                self.runs.restart(self.scene().clone(), engine, false);
            }
        }
        self.button(ui, Command::SideBySide);
    }

    pub(super) fn bottom_bar(&mut self, ui: &mut Ui) {
        use Command::*;
        ui.horizontal_wrapped(|ui| {
            [Pause, Step, NextCollision, Reverse, Reset].into_iter().for_each(|command| self.button(ui, command));
            ui.separator();
            let (usual, units) = (Look::of(self.scene(), self.look.theme).time_speed, self.scene().units);
            let mut factor = self.look.time_speed / usual;
            if slider(ui, "Time speed", &mut factor, 1e-3..=1e3, true)
                .on_hover_text("The simulated time that passes in a second")
                .changed()
            {
                self.set_time_speed(factor * usual);
            }
            ui.label(format!("{} a second", units.show(self.look.time_speed, Quantity::Time)));
            ui.separator();
            let is_placing = self.runs.is_restarting && self.runs.live().model.atoms() > 1000;
            ui.weak(if is_placing { "Placing the atoms…" } else { self.running_on() });
        });
    }

    pub(super) fn controls(&mut self, ui: &mut Ui) {
        heading(ui, "EXPERIMENT");
        self.hands_on(ui);
        ui.separator();
        heading(ui, "PICTURE");
        ui.horizontal_wrapped(|ui| {
            ui.label("Colour");
            for coloring in self.colorings() {
                ui.selectable_value(&mut self.look.coloring, coloring, coloring.name())
                    .on_hover_text(meaning(coloring));
            }
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ui.label("Trails ");
            let has_gas = self.scene().gas_atoms() > 0;
            let chosen = self.trails.or(has_gas.then(|| self.scene().trails().min(2)));
            for (choice, (name, _)) in TRAILS.into_iter().enumerate().filter(|own| has_gas || own.0 % 3 == 0) {
                if ui
                    .selectable_label(chosen == Some(choice), name)
                    .on_hover_text("How many atoms leave a trail")
                    .clicked()
                {
                    self.set_trails(choice);
                }
            }
        });
        ui.horizontal_wrapped(|ui| {
            [Command::Arrows, Command::Labels, Command::Slab, Command::HideGas].map(|command| self.button(ui, command))
        });
        egui::Grid::new("picture sliders").num_columns(2).show(ui, |ui| {
            let (usual, units) = (Look::of(self.scene(), self.look.theme).trail_length, self.scene().units);
            let mut factor = self.look.trail_length / usual;
            if slider(ui, "Trail length", &mut factor, 0.01..=100.0, true)
                .on_hover_text(units.show(self.look.trail_length, Quantity::Time))
                .changed()
            {
                self.look.trail_length = factor * usual;
            }
            ui.end_row();
            if self.look.slab < 1.0 {
                slider(ui, "Slab", &mut self.look.slab, 0.005..=0.9, true)
                    .on_hover_text("How deep a slice of the gas is shown");
            }
        });
        ui.separator();
        heading(ui, "PLOTS");
        let (is_gas, has_balls) = (!self.scene().is_mechanics(), self.scene().balls() > 0);
        for &(_, plot) in Plot::NAMES {
            let (mut is_shown, is_possible) = (
                self.look.plots.contains(&plot),
                if matches!(plot, Plot::BallSpeeds | Plot::Displacement) {
                    has_balls
                } else {
                    is_gas || plot == Plot::Energy
                },
            );
            if is_possible && ui.checkbox(&mut is_shown, plots::title(plot)).on_hover_text("Show this plot").changed() {
                self.look.plots.retain(|own| *own != plot);
                self.look.plots.extend(is_shown.then_some(plot));
            }
        }
    }

    pub(super) fn numbers(&mut self, ui: &mut Ui) {
        ui.heading(RichText::new(&self.scene().title).strong());
        ui.label(&self.scene().lesson);
        ui.separator();
        egui::Grid::new("readings").min_col_width(92.0).spacing([8.0, 1.0]).show(ui, |ui| {
            for (name, value, note, tip) in self.readings() {
                (ui.label(name) | ui.label(RichText::new(value).strong()) | ui.weak(note)).on_hover_text(tip);
                ui.end_row();
            }
        });
        results::show(ui, self.runs.live(), 4);
        if !self.scene().is_mechanics() {
            ui.horizontal(|ui| {
                ui.checkbox(&mut self.look.averaged, "Average")
                    .on_hover_text("Average the histograms over time, which calms them");
                [Command::Averages, Command::Keep].into_iter().for_each(|command| self.button(ui, command));
            });
        }
    }

    pub(super) fn plots(&mut self, ui: &mut Ui) {
        ui.separator();
        let height = (ui.available_height() / self.look.plots.len() as f32 - 8.0)
            .min(HIGHEST_PLOT * ui.available_width())
            .max(LOWEST_PLOT);
        let mut saved = None;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for &plot in &self.look.plots {
                let mut is_wanted = false;
                let button = |ui: &mut Ui| {
                    is_wanted = ui.small_button("CSV").on_hover_text("Save this plot's numbers").clicked()
                };
                let chart = chart::show(ui, plot, &self.runs.all(), &self.look, height, button);
                saved = is_wanted.then_some(chart).or(saved.take());
            }
        });
        if let Some(chart) = saved {
            self.save(&format!("{}.csv", chart.name), &chart.to_csv(self.scene().units));
        }
    }
}
