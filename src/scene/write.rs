//! Writes a scene as a file in which nothing is left to options, and to defaults only what a run finds for itself. Read again, it gives the same bits.

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Law, Measurement, Overrides, Plot, Scene, Speeds, given::Given, sizes::Distribution};
use crate::{
    Error, Result,
    model::{AXES, Action, Container, Drive, Kind, Plate, SIDES, Thermostat, Wall, Well},
    units::Units,
};

/// A number near `guess` that a reader's arithmetic turns into exactly `target`.
fn source_of(target: f64, guess: f64, read: impl Fn(f64) -> f64) -> f64 {
    [guess, guess.next_up(), guess.next_down()].into_iter().find(|&source| read(source) == target).unwrap_or(guess)
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn names<T: Copy>(values: &[T], name: fn(T) -> &'static str) -> String {
    list(values.iter().map(|&value| quoted(name(value))))
}

struct Writer<'a> {
    scene: &'a Scene,
    text: String,
}

impl Writer<'_> {
    fn table(&mut self, header: &str) {
        self.text += &format!("\n{header}\n");
    }

    fn key(&mut self, key: &str, value: impl std::fmt::Display) {
        self.text += &format!("{key} = {value}\n");
    }

    fn number(&mut self, key: &str, value: impl Into<Option<f64>>) {
        value.into().into_iter().for_each(|value| self.key(key, format_args!("{value:?}")));
    }

    /// Leaves a key out if it has its default.
    fn unless(&mut self, key: &str, value: f64, default: f64) {
        self.number(key, (value != default).then_some(value));
    }

    fn switch(&mut self, key: &str, on: bool) {
        if on {
            self.key(key, true);
        }
    }

    fn components(&self, vector: DVec3, except: Option<usize>) -> String {
        list(
            self.scene
                .model
                .container
                .axes()
                .filter(|&axis| Some(axis) != except)
                .map(|axis| format!("{:?}", vector[axis])),
        )
    }

    fn vector(&mut self, key: &str, vector: DVec3) {
        self.key(key, self.components(vector, None));
    }

    fn temperature(&mut self, key: &str, kt: f64) {
        let boltzmann = self.scene.units.boltzmann();
        self.number(key, source_of(kt, kt / boltzmann, |temperature| temperature * boltzmann));
    }

    fn thermostat(&mut self, key: &str, Thermostat { thermal_energy, time }: Thermostat) {
        self.temperature(key, thermal_energy);
        self.number("time", time);
    }

    fn well(&mut self, Well { depth, range }: Well) {
        self.number("well_depth", depth);
        self.number("well_range", range);
    }

    fn region(&mut self, region: Option<Container>) {
        let Some(Container { origin, size, .. }) = region else { return };
        let end = [0, 1, 2].map(|axis| source_of(size[axis], origin[axis] + size[axis], |end| end - origin[axis]));
        self.key("region", list([origin, end.into()].map(|corner| self.components(corner, None))));
    }

    fn kind(&mut self, kind: &Kind) {
        self.number("mass", kind.mass);
        self.number("radius", kind.radius);
        self.unless("drag", kind.drag, 0.0);
        self.unless("friction", kind.friction, 0.0);
        self.unless("restitution", kind.restitution, 1.0);
    }

    fn drive(&mut self, velocity: f64, drive: Drive) {
        self.number("velocity", (!matches!(drive, Drive::Oscillation { .. })).then_some(velocity));
        let keys = match drive {
            Drive::Steady { to } => return self.number("to", to),
            Drive::Oscillation { amplitude, period } => [("amplitude", amplitude), ("period", period)],
            Drive::Piston { mass, load } => [("mass", mass), ("load", load)],
        };
        keys.into_iter().for_each(|(key, value)| self.number(key, value));
    }

    fn atoms(&mut self) {
        let scene = self.scene;
        let lattices = crate::placement::Crystal::names(scene.model.container.dimensions);
        for (gas, kind) in scene.gas_kinds() {
            self.table("[[gas]]");
            self.key("name", quoted(&gas.name));
            self.key("count", kind.count);
            self.kind(&kind);
            if let Some(sizes) = gas.sizes {
                self.number("polydispersity", sizes.polydispersity);
                self.key("size_distribution", quoted(Distribution::NAMES[sizes.distribution as usize].0));
            }
            if kind.well != Well::default() {
                self.well(kind.well);
            }
            self.key("rotates", kind.rotates);
            self.number("temperature", gas.temperature);
            self.number("rotational_temperature", gas.rotational_temperature);
            if gas.speeds == Speeds::Equal {
                self.key("speeds", quoted("equal"));
            }
            if gas.trails > 0 {
                self.key("trails", gas.trails);
            }
            if gas.velocity != DVec3::ZERO {
                self.vector("velocity", gas.velocity);
            }
            if let Some((name, _)) = lattices.iter().find(|own| Some(own.1) == gas.lattice) {
                self.key("lattice", quoted(name));
            }
            self.region(gas.region);
        }
        for (id, (ball, kind)) in scene.balls.iter().zip(&scene.model.kinds).enumerate() {
            self.table("[[ball]]");
            self.vector("position", ball.position);
            self.vector("velocity", ball.velocity);
            self.kind(kind);
            self.switch("trail", ball.trail);
            self.switch("sticky", kind.sticky);
            let tethers = scene.model.parts.tethers.iter().filter(|tether| tether.ball == id);
            tethers.for_each(|tether| self.vector("tether", tether.pivot));
        }
    }

    fn plate(&mut self, plate: &Plate) {
        self.table(if plate.is_paddle { "[[paddle]]" } else { "[[partition]]" });
        self.key("axis", quoted(AXES[plate.axis]));
        let size = self.components(2.0 * plate.half, Some(plate.axis));
        if plate.is_paddle {
            self.vector("position", plate.center);
            self.key("size", size);
            return self.vector("velocity", plate.velocity);
        }
        self.number("position", plate.center[plate.axis]);
        self.key("center", self.components(plate.center, Some(plate.axis)));
        if plate.half.min_element() > 0.0 {
            self.key("opening", size);
        }
    }

    fn parts(&mut self) {
        let (container, parts) = (&self.scene.model.container, &self.scene.model.parts);
        for (side, wall) in
            container.sides().map(|side| (side, parts.walls[side])).filter(|wall| wall.1 != Wall::default())
        {
            self.table("[[wall]]");
            self.key("side", quoted(SIDES[side]));
            self.drive(wall.velocity, wall.drive);
            wall.thermal_energy.into_iter().for_each(|kt| self.temperature("temperature", kt));
            self.unless("restitution", wall.restitution, 1.0);
        }
        parts.plates.iter().for_each(|plate| self.plate(plate));
        for peg in &parts.obstacles {
            self.table("[[obstacle]]");
            self.vector("position", peg.position);
            self.number("radius", peg.radius);
            self.unless("restitution", peg.restitution, 1.0);
            self.switch("vanishes", peg.vanishes);
        }
        for pair in &parts.pairs {
            self.table("[[pair]]");
            self.key("gases", list(pair.kinds.map(|kind| self.name_of(kind))));
            self.well(pair.well);
        }
        if let Some(thermostat) = parts.thermostat {
            self.table("[thermostat]");
            self.thermostat("temperature", thermostat);
        }
        if let Some(growth) = parts.growth {
            self.table("[growth]");
            self.number("rate", growth.rate);
            self.number("to", growth.to);
        }
        self.table("[collisions]");
        self.number("restitution", parts.restitution);
        self.unless("rest_speed", if self.scene.rest_speed_follows() { 0.0 } else { parts.rest_speed }, 0.0);
    }

    /// Names a gas by its number, unless some gas has that for a name, which a reader would take first.
    fn name_of(&self, kind: usize) -> String {
        let (gases, index) = (&self.scene.gases, kind - self.scene.balls.len());
        let is_taken = gases.iter().any(|gas| gas.name == index.to_string());
        if is_taken { quoted(&gases[index].name) } else { index.to_string() }
    }

    fn gas(&mut self, kind: usize) {
        self.key("gas", self.name_of(kind));
    }

    fn action(&mut self, action: &Action) {
        let plates = &self.scene.model.parts.plates;
        if let Action::MoveWall { side, .. } | Action::HeatWall { side, .. } | Action::WallRestitution { side, .. } =
            *action
        {
            self.key("wall", quoted(SIDES[side]));
        }
        match *action {
            Action::MoveWall { velocity, drive, .. } => self.drive(velocity, drive),
            Action::HeatWall { thermal_energy: None, .. } => self.key("insulate", true),
            Action::HeatWall { thermal_energy: Some(kt), .. } | Action::Temperature { thermal_energy: kt } => {
                self.temperature("temperature", kt)
            }
            Action::WallRestitution { restitution, .. } | Action::Restitution(restitution) => {
                self.number("restitution", restitution)
            }
            Action::Open { plate, half } => {
                self.key("partition", plate);
                match half {
                    Some(half) => self.key("opening", self.components(2.0 * half, Some(plates[plate].axis))),
                    None => self.key("open", true),
                }
            }
            Action::MovePaddle { plate, velocity } => {
                self.key("paddle", plate - plates.iter().filter(|plate| !plate.is_paddle).count());
                self.vector("velocity", velocity);
            }
            Action::Add { kind, count, thermal_energy, region } => {
                self.key("add", count);
                self.gas(kind);
                self.temperature("temperature", thermal_energy);
                self.region(region);
            }
            Action::Remove { kind, count } => {
                self.key("remove", count);
                kind.into_iter().for_each(|kind| self.gas(kind));
            }
            Action::Heat { energy } => self.number("heat", energy),
            Action::HeatGas { kind, energy } => {
                self.number("heat", energy);
                self.gas(kind);
            }
            Action::HeatLiquid { energy } => {
                self.number("heat", energy);
                self.key("liquid", true);
            }
            Action::Thermostat(Some(thermostat)) => self.thermostat("thermostat", thermostat),
            Action::Thermostat(None) => self.key("thermostat", quoted("off")),
            Action::Gravity(gravity) => self.vector("gravity", gravity),
            Action::Reverse => self.key("reverse", true),
            Action::Nudge { atom, velocity } => {
                self.key("nudge", atom);
                self.vector("velocity", velocity);
            }
            Action::Burst { ball, fragments, speed } => {
                self.key("burst", ball);
                self.key("fragments", fragments);
                self.number("speed", speed);
            }
        }
    }

    fn run_and_view(&mut self) {
        let Scene { view, measure, .. } = self.scene;
        self.table("[run]");
        self.number("warm_up", self.scene.warm_up());
        self.number("until", (!self.scene.is_open_ended()).then(|| self.scene.until()));
        self.number("kick_interval", self.scene.kick_interval);
        self.key("figures", names(&self.scene.figures, Law::name));
        self.key("measure", names(&measure.wanted, Measurement::name));
        self.key("profile_axis", quoted(AXES[measure.profile_axis]));
        self.number("pair_range", measure.pair_range);
        self.number("diffusion_time", measure.diffusion_time);
        self.number("wavelength", measure.wavelength);
        self.table("[view]");
        self.key("color", quoted(view.color.name()));
        self.number("trail_length", view.trail_length);
        self.number("time_speed", view.time_speed);
        self.switch("arrows", view.arrows);
        self.switch("labels", view.labels);
        view.plots.iter().for_each(|plots| self.key("plots", names(plots, Plot::name)));
        if !view.show.is_empty() {
            self.key("show", names(&view.show, super::Aid::name));
        }
    }
}

impl Scene {
    /// The text of a scene file. If the atoms were given one by one, it names `start` as the file that holds them.
    pub fn to_toml(&self, start: Option<&str>) -> String {
        let (mut file, container) = (Writer { scene: self, text: String::new() }, &self.model.container);
        file.key("title", quoted(&self.title));
        file.key("lesson", quoted(&self.lesson));
        // TOML's integers end at 2⁶³.
        file.key("seed", i64::try_from(self.seed).map_or(quoted(&self.seed.to_string()), |seed| seed.to_string()));
        file.key("units", quoted(if self.units == Units::Si { "si" } else { "reduced" }));
        if let Some(start) = start.filter(|_| self.given.is_some()) {
            file.key("start", quoted(start));
        }
        file.table("[box]");
        file.vector("size", container.size);
        let boundary = |axis: usize| quoted(if container.periodic[axis] { "periodic" } else { "walls" });
        file.key("boundary", list(container.axes().map(boundary)));
        if self.model.parts.gravity != DVec3::ZERO {
            file.vector("gravity", self.model.parts.gravity);
        }
        file.atoms();
        file.parts();
        for timed in &self.actions {
            file.table("[[action]]");
            file.number("at", timed.at);
            file.number("every", timed.every);
            file.action(&timed.action);
        }
        file.run_and_view();
        file.text
    }

    /// The whole scene, with any atoms that were given one by one, as a checkpoint holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        // Writing to memory cannot fail.
        _ = ciborium::into_writer(self, &mut bytes);
        bytes
    }

    /// Reads what `to_bytes` wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ciborium::from_reader(bytes).map_err(|error| Error::input(format!("the stored scene is damaged: {error}")))
    }
}

/// A scene is stored as its file, which every later release reads, and its atoms if they were given.
#[derive(Serialize, Deserialize)]
struct Stored {
    text: String,
    given: Option<Arc<Given>>,
    /// In checkpoints of formats 1 and 2 no molecule rotates, and the text does not say so.
    #[serde(default)]
    tells_rotation: bool,
}

impl Serialize for Scene {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        Stored { text: self.to_toml(None), given: self.given.clone(), tells_rotation: true }.serialize(serializer)
    }
}

impl Stored {
    fn scene(self) -> Result<Scene> {
        let mut scene = Scene::parse(&self.text, "the stored scene", &Overrides::default())?;
        scene.model.kinds.iter_mut().for_each(|kind| kind.rotates &= self.tells_rotation);
        let is_gas = |kind: u32| (scene.balls.len()..scene.model.kinds.len()).contains(&(kind as usize));
        let fits = |given: &Arc<Given>| {
            given.atoms.len() == scene.gas_atoms() && given.atoms.iter().all(|atom| is_gas(atom.kind))
        };
        match self.given.iter().all(fits) {
            true => Ok(Scene { given: self.given, ..scene }),
            false => Err(Error::input("the stored atoms are not those of the scene")),
        }
    }
}

impl<'de> Deserialize<'de> for Scene {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.scene().map_err(serde::de::Error::custom)
    }
}
