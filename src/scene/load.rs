//! Finds a scene by its name or its path, and applies the options that override it.

use std::io::Read;

use super::{Scene, checked_count, document::Node, read, section};
use crate::{
    Error, Result,
    formats::{AtomTable, check_not_foreign, is_start},
    model::{Action, Model},
    units::Quantity,
};

macro_rules! built_in {
    ($($topic:literal: $($name:literal)*;)*) => {
        /// The built-in scenes: each one's name and the text of its file.
        pub const BUILT_IN: &[(&str, &str)] = &[$($(($name, include_str!(concat!("../../scenes/", $name, ".toml"))),)*)*];

        /// Their names, by topic.
        pub const TOPICS: &[(&str, &[&str])] = &[$(($topic, &[$($name),*])),*];
    };
}

built_in! {
    "Kinetic theory": "helium" "maxwell" "equipartition" "atmosphere" "brownian" "effusion";
    "Gas laws": "isotherm" "charles" "gay-lussac" "piston" "heat-capacity" "fluid";
    "Engines and entropy": "carnot" "expansion" "mixing" "reversal";
    "Heat and waves": "conduction" "sound" "shock" "granular";
    "Liquids and solids": "condensation" "boiling" "joule" "demixing" "freezing";
    "Dense matter": "nucleation" "glass" "jamming";
    "Mechanics": "bounce" "billiard" "oblique" "scatter" "pendulum" "explosion" "drop" "cradle" "galperin";
    "Games": "pinball" "breakout";
}

const MAX_FILE_BYTES: u64 = 16 << 20;
/// The longest run, in flights of one atom. Even a single ball would take hours over so many.
const MAX_FLIGHTS: f64 = 1e11;

/// Changes to a scene as it is read, as the command line's options make them.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Each is `KEY=VALUE`, such as `gas.0.temperature=77 K`.
    pub set: Vec<String>,
    /// A time, with or without a unit.
    pub until: Option<String>,
    /// Of the random numbers.
    pub seed: Option<u64>,
    /// See [`Scene::with_atoms`].
    pub atoms: Option<u64>,
}

/// The text of a built-in scene.
pub fn built_in(name: &str) -> Result<&'static str> {
    BUILT_IN.iter().find(|scene| scene.0.eq_ignore_ascii_case(name)).map(|scene| scene.1).ok_or_else(|| {
        let names: Vec<_> = BUILT_IN.iter().map(|scene| scene.0).collect();
        Error::input(format!("there is no built-in scene \"{name}\"")).with_help(section::suggestion(name, &names))
    })
}

/// The text of a built-in scene or of a scene file; or for a file of atoms, of a scene that starts from it.
pub fn text_of(name: &str) -> Result<String> {
    let path = std::path::Path::new(name);
    check_not_foreign(path)?;
    match built_in(name) {
        Ok(text) => Ok(text.into()),
        Err(unknown) if !path.exists() && !name.contains(['.', '/', '\\']) => {
            let is_file = path.with_extension("toml").exists();
            Err(if is_file { unknown.with_help(format!("did you mean the file {name}.toml?")) } else { unknown })
        }
        Err(_) if is_start(path) => Ok(format!(
            "start = {}",
            toml::Value::from(path.file_name().unwrap_or_default().to_string_lossy().as_ref())
        )),
        Err(_) if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv")) => {
            Err(Error::input(format!("{name} has no box")).with_help("name it as `start` in a scene file that has one"))
        }
        Err(_) => text_from(
            std::fs::File::open(path).map_err(|error| Error::input(format!("cannot read {name}: {error}")))?,
            name,
        ),
    }
}

/// The text of a scene file from its bytes.
pub fn text_from(file: impl Read, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::input(format!("cannot read {name}: {error}")))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::input(format!("{name} is larger than a scene file may be: {} MiB", MAX_FILE_BYTES >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| Error::input(format!("{name} is not UTF-8 text: save it as UTF-8")))
}

impl Scene {
    /// Reads a built-in scene by its name, or by its path a TOML file or a file of atoms to start from.
    pub fn load(name: &str, overrides: &Overrides) -> Result<Self> {
        Self::parse(&text_of(name)?, name, overrides)
    }

    /// Reads an inline table with the keys of an `[[action]]` but for its times, such as `{ reverse = true }`.
    pub fn parse_action(&self, table: &str) -> Result<Vec<Action>> {
        super::actions::read_untimed(&Node::from_option(table, "the action"), self)
    }

    /// The same scene for a run from time `from` to `to` of a gas that is now as in `model`, and was last changed
    /// by other means at `changed_at`. `names` is a list of measurements, as in a file.
    pub(crate) fn measuring(
        &self,
        names: &str,
        [from, to]: [f64; 2],
        model: &Model,
        changed_at: Option<f64>,
    ) -> Result<Self> {
        let table = Node::from_option(&format!("{{measure={names}}}"), "the measurements");
        let wanted = read::measurements(section::Section::root(&table, self.units, &["measure"])?.need("measure")?)?;
        let mut scene = Self { warm_up: Some(from), until: Some(to), figures: Vec::new(), changed_at, ..self.clone() };
        scene.measure.wanted = wanted;
        if model.kinds.len() == self.model.kinds.len() {
            scene.model = model.clone();
        }
        scene.checked()
    }

    /// Reads the text of a scene file. Messages call it `name`, and a `start` file is looked for beside that.
    pub fn parse(text: &str, name: &str, overrides: &Overrides) -> Result<Self> {
        Self::parse_with(text, name, overrides, None)
    }

    /// The same, with these atoms in place of a `start` file.
    pub fn parse_with(text: &str, name: &str, overrides: &Overrides, atoms: Option<AtomTable>) -> Result<Self> {
        let mut document = Node::parse(text, name)?;
        for setting in &overrides.set {
            let option = format!("--set {setting}");
            let (key, value) =
                setting.split_once('=').ok_or_else(|| Error::input(format!("{option}: write KEY=VALUE")))?;
            document.set(key, Node::from_option(value, &option))?;
        }
        if let Some(until) = &overrides.until {
            document.set("run.until", Node::from_option(until, &format!("--until {until}")))?;
        }
        let mut scene = read::scene(&document, name, atoms)?;
        scene.seed = overrides.seed.unwrap_or(scene.seed);
        checked_count(scene.model.atoms() as u64)?;
        overrides.atoms.map(|atoms| scene.with_atoms(atoms)).transpose()?.unwrap_or(scene).checked()
    }

    pub(super) fn checked(self) -> Result<Self> {
        if self.typical_speed() > 0.0 && self.until() > MAX_FLIGHTS * self.flight_time() {
            let [until, flight] = [self.until(), self.flight_time()].map(|time| self.units.show(time, Quantity::Time));
            let message = format!("a run until {until} would never end: an atom hits something every {flight}");
            return Err(Error::input(message).with_help("a time with no unit is in seconds; write it as \"2 ns\""));
        }
        Ok(self)
    }
}
