//! The state of the gas as four fields that can be typed into, of which T, P and V can also be held.

use egui::{Checkbox, TextEdit, Ui};

use super::{Viewer, worker::Request};
use crate::{
    analysis::state_pressure,
    model::{Action, Drive, Thermostat, outward},
    scene::parse_count,
    units::{Quantity, significant},
};

/// A typed pressure is within this factor of the present one. A greater step would fling the piston, or crush the gas.
const PRESSURE_STEP: f64 = 10.0;
/// The mass of a piston that holds the pressure, as a share of the gas's; and at least, in heaviest atoms.
const PISTON_MASS: [f64; 2] = [0.75, 20.0];

/// The same text with a point for a comma that can only mark decimals.
pub fn with_point(text: &str) -> String {
    let is_decimal = |(whole, rest): (&str, &str)| {
        !text.contains('.')
            && !rest.contains(',')
            && (whole.trim() == "0" || rest.chars().take_while(char::is_ascii_digit).count() != 3)
    };
    if text.split_once(',').is_some_and(is_decimal) { text.replace(',', ".") } else { text.into() }
}

/// A field that shows a value until it is typed into. Returns the text once that has been changed and entered.
fn field(ui: &mut Ui, name: &str, symbol: &str, shown: String, tip: &str) -> Option<String> {
    let label = ui.label(if symbol.is_empty() { name.into() } else { format!("{name}, {symbol}") }).on_hover_text(tip);
    let id = ui.make_persistent_id(name);
    let held: Option<(String, bool)> = ui.data(|data| data.get_temp(id));
    let (mut text, was_changed) = held.unwrap_or((shown, false));
    let response = ui
        .add(TextEdit::singleline(&mut text).min_size(egui::vec2(66.0, 0.0)).desired_width(66.0))
        .labelled_by(label.id)
        .on_hover_text(tip);
    let (is_changed, has_focus) = (was_changed || response.changed(), response.has_focus());
    ui.data_mut(|data| {
        if has_focus { _ = data.insert_temp(id, (text.clone(), is_changed)) } else { data.remove::<(String, bool)>(id) }
    });
    (response.lost_focus() && is_changed && !ui.input(|input| input.key_pressed(egui::Key::Escape))).then_some(text)
}

/// Returns its new state, if that has been changed.
fn hold(ui: &mut Ui, name: &str, mut is_held: bool, is_possible: bool, tip: &str) -> Option<bool> {
    let response = ui.add_enabled(is_possible, Checkbox::new(&mut is_held, "hold")).on_hover_text(tip);
    response.widget_info(|| {
        egui::WidgetInfo::selected(egui::Role::CheckBox, is_possible, is_held, format!("Hold the {name}"))
    });
    ui.end_row();
    response.changed().then_some(is_held)
}

impl Viewer {
    /// A bare number is in the unit that the field shows. A fault is told to the user.
    /// A negative `value` is one that has yet to be measured, and only sets that unit.
    fn typed(&mut self, ui: &mut Ui, name: &str, value: f64, quantity: Quantity, tip: &str) -> Option<f64> {
        let (units, (unit, symbol)) = (self.scene().units, self.scene().units.scale(value, quantity));
        let shown = if value >= 0.0 { significant(value / unit, 4) } else { String::new() };
        let text = with_point(&field(ui, name, &symbol, shown, tip)?);
        let parsed =
            units.parse(&text, Quantity::Number).map(|bare| bare * unit).or_else(|_| units.parse(&text, quantity));
        let checked =
            parsed.and_then(|own| if own > 0.0 { Ok(own) } else { Err(format!("\"{text}\" must be more than zero")) });
        self.problem = None;
        checked.map_err(|why| self.refuse(why)).ok()
    }

    /// What is measured, or else what it should be.
    fn present_pressure(&self) -> f64 {
        let (live, now) = (self.runs.live(), &self.runs.live().now);
        let ideal = now.atoms as f64 * now.thermal_energy() / now.gas_volume();
        let settled = live.pressure().filter(|_| live.findings.settled.is_ok());
        settled.or(state_pressure(&live.model, now.thermal_energy())).or(live.pressure()).unwrap_or(ideal)
    }

    fn drive_piston(&mut self, load: Option<f64>) {
        let (Some((side, _)), model) = (self.movable_wall(), &self.runs.live().model) else { return };
        let heaviest = model.range(|kind| kind.mass).map_or(0.0, |range| range.1);
        let mass = (PISTON_MASS[0] * model.total(|kind| kind.mass)).max(PISTON_MASS[1] * heaviest);
        let drive = load.map_or(Drive::Steady { to: None }, |load| Drive::Piston { mass, load });
        (self.hands.piston, self.hands.holds_volume) = (None, self.hands.holds_volume && load.is_none());
        self.runs.ask(Request::Apply(Action::MoveWall { side, velocity: 0.0, drive }));
    }

    fn temperature_row(&mut self, ui: &mut Ui) {
        let (live, per_degree) = (self.runs.live(), self.scene().units.boltzmann());
        let held = live.model.parts.thermostat;
        let kt = held.map_or(live.now.thermal_energy(), |own| own.thermal_energy);
        let thermostat = |thermal_energy| Some(Thermostat { thermal_energy, time: held.and_then(|own| own.time) });
        if let Some(typed) = self.typed(
            ui,
            "Temperature",
            kt / per_degree,
            Quantity::Temperature,
            "Type one to heat or cool the gas to it",
        ) {
            let thermal_energy = typed * per_degree;
            self.runs.ask(Request::Apply(Action::Temperature { thermal_energy }));
            held.into_iter()
                .for_each(|_| self.runs.ask(Request::Apply(Action::Thermostat(thermostat(thermal_energy)))));
        }
        if let Some(is_held) =
            hold(ui, "temperature", held.is_some(), kt > 0.0, "A thermostat gives or takes whatever heat is needed")
        {
            self.runs.ask(Request::Apply(Action::Thermostat(thermostat(kt).filter(|_| is_held))));
        }
    }

    fn pressure_row(&mut self, ui: &mut Ui) {
        let (model, wall, present) = (&self.runs.live().model, self.movable_wall(), self.present_pressure());
        let load = wall.and_then(|(side, _)| {
            if let Drive::Piston { load, .. } = model.parts.walls[side].drive { Some(load) } else { None }
        });
        let (quantity, has_thermostat) =
            (Quantity::pressure(model.container.dimensions), model.parts.thermostat.is_some());
        let tip = "Type one to load the piston with it; or, if the volume is held, to heat or cool the gas to it";
        match self.typed(ui, "Pressure", load.or(self.runs.live().pressure()).unwrap_or(-present), quantity, tip) {
            Some(typed) if !(typed / present).ln().abs().le(&PRESSURE_STEP.ln()) => {
                self.refuse(format!("The pressure can change by a factor of {PRESSURE_STEP} at a time"))
            }
            Some(typed) if self.piston().is_some() => self.drive_piston(Some(typed)),
            Some(_) if has_thermostat => self
                .refuse("With the temperature and the volume fixed, only more or fewer atoms can change the pressure"),
            Some(typed) => self.runs.ask(Request::Warm(typed / present)),
            None => {}
        }
        if let Some(is_held) = hold(
            ui,
            "pressure",
            load.is_some(),
            wall.is_some() && present > 0.0,
            "The piston moves freely under a fixed load",
        ) {
            self.drive_piston(is_held.then_some(present));
        }
    }

    fn volume_row(&mut self, ui: &mut Ui) {
        let (container, volume) = (self.runs.live().model.container, self.runs.live().now.gas_volume());
        let (quantity, tip) = (Quantity::volume(container.dimensions), "Type one to move the piston there, slowly");
        match (self.typed(ui, "Volume", volume, quantity, tip), self.piston()) {
            (Some(typed), Some((side, ends))) => {
                let volume_at =
                    |to: f64| volume + outward(side) * (to - container.side(side)) * container.cross_section(side / 2);
                let to = container.side(side) + outward(side) * (typed - volume) / container.cross_section(side / 2);
                let [a, b] = ends.map(|end| self.scene().units.show(volume_at(end), quantity));
                match (ends[0]..=ends[1]).contains(&to) {
                    true => self.push_piston(to, true),
                    false => self.refuse(format!("The piston goes from {a} to {b}")),
                }
            }
            (Some(_), None) => self.refuse("The volume is held, or the box has no wall that can move"),
            _ => {}
        }
        if let Some(is_held) =
            hold(ui, "volume", self.hands.holds_volume, self.movable_wall().is_some(), "The piston is locked")
        {
            self.hands.holds_volume = is_held;
            self.drive_piston(None);
        }
    }

    fn count_row(&mut self, ui: &mut Ui) {
        let Some((_, kind)) = self.scene().gases().nth(self.hands.gas) else { return };
        let present = self.runs.live().model.count_of(kind);
        let typed =
            field(ui, "Count", "", present.to_string(), "Type one to pump atoms in or out until there are so many");
        match typed.map(|text| parse_count(&text)) {
            Some(Ok(count)) => {
                let change = self
                    .pump(count > present as u64, Some(count.abs_diff(present as u64).min(u32::MAX.into()) as usize));
                change.into_iter().for_each(|action| self.runs.ask(Request::Apply(action)));
                self.problem = None;
            }
            Some(Err(why)) => self.refuse(why),
            None => {}
        }
    }

    pub(super) fn state_controls(&mut self, ui: &mut Ui) {
        egui::Grid::new("state").num_columns(3).spacing([5.0, 4.0]).show(ui, |ui| {
            self.temperature_row(ui);
            self.pressure_row(ui);
            self.volume_row(ui);
            self.count_row(ui);
        });
    }
}
