//! The controls along the bottom of the window, and the measurements down its side.

use eframe::egui::{self, Key, RichText, Slider, Ui};

use super::{Viewer, histogram, worker::Request};
use crate::{
    Engine,
    scene::{Coloring, parse_count},
    theory,
    units::{Quantity, grouped, significant},
};

/// A step is what this much wall-clock time would play.
const STEP_SECONDS: f64 = 1.0 / 30.0;

/// A button, or its key while nothing is being typed.
fn pressed(ui: &mut Ui, label: &str, key: Key) -> bool {
    let button =
        ui.add(egui::Button::new(label).min_size(egui::vec2(64.0, 0.0))).on_hover_text(format!("Key: {}", key.name()));
    button.clicked() || (ui.memory(|memory| memory.focused().is_none()) && ui.input(|input| input.key_pressed(key)))
}

impl Viewer {
    pub(super) fn controls(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            self.clock_controls(ui);
            ui.separator();
            self.look_controls(ui);
        });
        ui.horizontal_wrapped(|ui| self.run_controls(ui));
    }

    /// A slider over a factor of `range` each way from `middle`, a simulated time.
    fn time_slider(ui: &mut Ui, value: &mut f64, middle: f64, range: f64, label: &str) -> bool {
        ui.label(label);
        let mut factor = *value / middle;
        let slider = ui.add(Slider::new(&mut factor, 1.0 / range..=range).logarithmic(true).show_value(false));
        slider.widget_info(|| egui::WidgetInfo::slider(true, factor, label));
        *value = if slider.changed() { factor * middle } else { *value };
        slider.changed()
    }

    fn clock_controls(&mut self, ui: &mut Ui) {
        if pressed(ui, if self.paused { "Play" } else { "Pause" }, Key::Space) {
            self.paused = !self.paused;
            self.live.restart_pace();
        }
        if pressed(ui, "Step", Key::S) {
            self.paused = true;
            self.waiting.push_back(Request::Step(STEP_SECONDS * self.time_speed));
        }
        if pressed(ui, "Reset", Key::R) {
            self.restart(Ok(self.live.info.scene.clone()), self.live.info.engine);
        }
        let scene = &self.live.info.scene;
        let (usual, units) = (super::usual_time_speed(scene), scene.units);
        if Self::time_slider(ui, &mut self.time_speed, usual, 1000.0, "Time speed") {
            self.live.restart_pace();
        }
        ui.add_sized(
            [150.0, 18.0],
            egui::Label::new(format!("{} a second", units.show(self.time_speed, Quantity::Time))),
        );
    }

    fn look_controls(&mut self, ui: &mut Ui) {
        ui.label("Colour by");
        ui.selectable_value(&mut self.coloring, Coloring::Speed, "speed");
        ui.selectable_value(&mut self.coloring, Coloring::Species, "species");
        let scene = &self.live.info.scene;
        if scene.trails() > 0 {
            ui.separator();
            Self::time_slider(ui, &mut self.trail_length, super::usual_trail_length(scene), 100.0, "Trail");
            ui.label(scene.units.show(self.trail_length, Quantity::Time));
        }
    }

    fn run_controls(&mut self, ui: &mut Ui) {
        let mut engine = self.live.info.engine;
        if self.live.info.scene.gas_atoms() > 0 {
            let label = ui.label("Atoms");
            let field = ui.add(egui::TextEdit::singleline(&mut self.atoms).desired_width(90.0)).labelled_by(label.id);
            let typed = parse_count(&self.atoms).map_err(crate::Error::input);
            let present = self.live.info.scene.gas_atoms() as u64;
            let atoms = match (ui.button("÷10").clicked(), ui.button("×10").clicked()) {
                (true, _) => Some(Ok((present / 10).max(1))),
                (_, true) => Some(Ok(10 * present)),
                _ => (field.lost_focus() && !typed.as_ref().is_ok_and(|&atoms| atoms == present)).then_some(typed),
            };
            if let Some(atoms) = atoms {
                self.restart(atoms.and_then(|atoms| self.live.info.scene.with_atoms(atoms)), engine);
            }
            ui.separator();
        }
        ui.label("Engine");
        for (choice, name) in [(Engine::Auto, "auto"), (Engine::Gpu, "GPU"), (Engine::Cpu, "CPU")] {
            if ui.selectable_value(&mut engine, choice, name).on_hover_text("Starts again from time 0").changed() {
                self.restart(Ok(self.live.info.scene.clone()), engine);
            }
        }
        ui.separator();
        match &self.problem {
            Some(problem) => ui.colored_label(ui.visuals().error_fg_color, problem),
            None if self.restarting => ui.label("Placing the atoms…"),
            None => ui.weak(&self.live.info.running_on),
        };
    }

    pub(super) fn measurements(&mut self, ui: &mut Ui) {
        let scene = &self.live.info.scene;
        ui.heading(RichText::new(&scene.title).strong());
        ui.label(&scene.lesson);
        ui.separator();
        if !scene.is_mechanics() {
            histogram::show(ui, &self.live, self.averaged, self.coloring);
            ui.horizontal(|ui| {
                ui.checkbox(&mut self.averaged, "Average over time");
                if ui.button("Restart averages").clicked() {
                    self.live.restart_averages();
                }
            });
            ui.separator();
        }
        egui::Grid::new("readings").min_col_width(110.0).show(ui, |ui| {
            for (name, value, note) in self.readings() {
                ui.label(name);
                ui.label(RichText::new(value).strong());
                ui.weak(note);
                ui.end_row();
            }
        });
    }

    /// Each is a name, a measured value and a remark.
    fn readings(&self) -> Vec<(&'static str, String, String)> {
        let (live, scene) = (&self.live, &self.live.info.scene);
        let (model, units, tally) = (&live.model, scene.units, &live.now.tally);
        let behind = live.pace.filter(|pace| !self.paused && pace.0 < 0.9 * self.time_speed);
        let slowed = behind
            .map_or(String::new(), |pace| format!("at {}% speed", significant(100.0 * pace.0 / self.time_speed, 2)));
        let mut rows = vec![("Time", units.show(live.now.time, Quantity::Time), slowed)];
        if scene.is_mechanics() {
            rows.push(("Kinetic energy", units.show(live.now.kinetic_energy, Quantity::Energy), String::new()));
            rows.push(("Momentum", units.show(live.now.momentum.length(), Quantity::Momentum), String::new()));
        } else {
            let temperature = live.now.thermal_energy() / units.boltzmann();
            let pressure = |pressure| units.show(pressure, Quantity::pressure(model.container.dimensions));
            let theory = live.thermal_energy().and_then(|kt| theory::equilibrium(model, kt));
            rows.push(("Temperature", units.show(temperature, Quantity::Temperature), String::new()));
            rows.push((
                "Pressure",
                live.averages().map_or("–".into(), |average| pressure(average.pressure)),
                theory.map_or(String::new(), |theory| format!("theory {}", pressure(theory.pressure))),
            ));
        }
        let pace = live
            .pace
            .filter(|_| !self.paused)
            .map_or(String::new(), |pace| format!("{} a second", significant(pace.1, 2)));
        rows.push(("Collisions", grouped(tally.pair_collisions), pace));
        rows.push(("Wall hits", grouped(tally.surface_collisions()), String::new()));
        let energies =
            [("Work in", tally.ledger.work), ("Heat in", tally.ledger.heat), ("Dissipated", tally.ledger.dissipated)];
        rows.extend(
            energies
                .into_iter()
                .filter(|row| row.1 != 0.0)
                .map(|(name, energy)| (name, units.show(energy, Quantity::Energy), String::new())),
        );
        rows.push(("Energy drift", significant(live.energy_drift(), 1), String::new()));
        rows
    }
}
