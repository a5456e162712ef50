//! Typed, checked access to the tables of a scene file.

use super::document::{Entry, Node, Origin, Value};
use crate::{
    Error, Result,
    units::{Quantity, Units},
};

/// Quantities are kept within this factor of 1, so that no product of a few of them leaves the range of f64.
const RANGE: f64 = 1e40;

/// Keys that people often put in the wrong table, and where they belong.
const HOMES: [(&str, &str); 7] = [
    ("diameter", "give `radius`, which is half of it"),
    ("until", "it belongs in [run]"),
    ("warm_up", "it belongs in [run]"),
    ("gravity", "it belongs in [box]"),
    ("packing", "it belongs in [box]"),
    ("temperature", "it belongs in [[gas]]; as an option, write --set gas.0.temperature=…"),
    ("count", "it belongs in [[gas]]; as an option, write --atoms N"),
];

/// The candidate that is most like `word`, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |candidate: &str| strsim::jaro_winkler(&word.to_lowercase(), &candidate.to_lowercase());
    candidates
        .into_iter()
        .filter(|candidate| likeness(candidate) > 0.8)
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Advice for a word that is not one of the `known`.
pub fn suggestion(word: &str, known: &[&str]) -> String {
    let guess = nearest(word, known.iter().copied()).map_or(String::new(), |guess| format!("did you mean `{guess}`? "));
    format!("{guess}The choices are: {}", known.join(", "))
}

/// One value, and the key that it stands under.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    key: &'a str,
    node: &'a Node,
    units: Units,
}

/// A table with no unknown key.
pub struct Section<'a> {
    field: Field<'a>,
    entries: &'a [Entry],
}

impl<'a> Section<'a> {
    pub fn root(node: &'a Node, units: Units, keys: &[&str]) -> Result<Self> {
        Field { key: "", node, units }.section(keys)
    }

    pub fn origin(&self) -> &'a Origin {
        self.field.origin()
    }

    fn title(&self) -> String {
        if self.field.key.is_empty() { "the scene".into() } else { format!("[{}]", self.field.key) }
    }

    pub fn get(&self, key: &str) -> Option<Field<'a>> {
        let entry = self.entries.iter().find(|entry| entry.key == key)?;
        Some(Field { key: &entry.key, node: &entry.node, units: self.field.units })
    }

    pub fn need(&self, key: &str) -> Result<Field<'a>> {
        self.get(key).ok_or_else(|| self.origin().error(format!("{} needs `{key}`", self.title())))
    }

    /// Reads a key if it is there.
    pub fn optional<T>(&self, key: &str, read: impl FnOnce(Field<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// A key that is `true`, or is `false` or left out.
    pub fn switch(&self, key: &str) -> Result<bool> {
        Ok(self.optional(key, |field| field.choice(&[("true", true), ("false", false)]))?.unwrap_or(false))
    }

    /// Refuses any key but these, which are all that go with `verb`.
    pub fn only(&self, verb: &str, keys: &[&str]) -> Result<()> {
        let stray = self.entries.iter().find(|entry| entry.key != verb && !keys.contains(&entry.key.as_str()));
        stray.map_or(Ok(()), |entry| {
            Err(entry
                .key_origin
                .error(format!("`{}` does not go with `{verb}`: give it a table of its own", entry.key)))
        })
    }

    /// A table that may be left out, and then has no keys.
    pub fn section(&self, key: &'a str, keys: &[&str]) -> Result<Section<'a>> {
        let absent = Section { field: Field { key, ..self.field }, entries: &[] };
        Ok(self.optional(key, |field| field.section(keys))?.unwrap_or(absent))
    }

    /// The tables `[[key]]`. A single `[key]` counts as one.
    pub fn sections(&self, key: &str, keys: &[&str]) -> Result<Vec<Section<'a>>> {
        self.get(key).into_iter().flat_map(Field::items).map(|item| item.section(keys)).collect()
    }
}

impl<'a> Field<'a> {
    pub fn origin(self) -> &'a Origin {
        &self.node.origin
    }

    pub fn is_from_option(self) -> bool {
        matches!(self.origin(), Origin::Option(_))
    }

    pub fn error(self, message: impl std::fmt::Display) -> Error {
        self.origin().error(format!("`{}`: {message}", self.key))
    }

    fn section(self, keys: &[&str]) -> Result<Section<'a>> {
        let Value::Table(entries) = &self.node.value else {
            return Err(self.error(format!("this should be a table, headed [{}]", self.key)));
        };
        let section = Section { field: self, entries };
        for (k, Entry { key, key_origin, .. }) in entries.iter().enumerate() {
            if !keys.contains(&key.as_str()) {
                let message = format!("unknown key `{key}` in {}", section.title());
                let advice =
                    HOMES.iter().find(|home| home.0 == key).map_or_else(|| suggestion(key, keys), |home| home.1.into());
                return Err(key_origin.error(message).with_help(advice));
            }
            if entries[..k].iter().any(|earlier| earlier.key == *key) {
                return Err(
                    key_origin.error(format!("`{key}` is given twice in {}, in different case", section.title()))
                );
            }
        }
        Ok(section)
    }

    pub fn is_list(self) -> bool {
        matches!(self.node.value, Value::List(_))
    }

    /// The entries of a list. Any other value is its own only entry.
    pub fn items(self) -> impl ExactSizeIterator<Item = Field<'a>> {
        let nodes = if let Value::List(items) = &self.node.value { items } else { std::slice::from_ref(self.node) };
        nodes.iter().map(move |node| Field { node, ..self })
    }

    /// The entries of a list that has one for each axis.
    pub fn per_axis(self, dimensions: usize) -> Result<impl Iterator<Item = Field<'a>>> {
        match self.items().len() {
            count if count == dimensions => Ok(self.items()),
            count => Err(self
                .error(format!("a {dimensions}D scene needs {dimensions} entries here, not {count}"))
                .with_help("write one entry for each axis, in square brackets; decimals take a point, not a comma")),
        }
    }

    pub fn text(self) -> Result<&'a str> {
        match &self.node.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.error("this should be a single value")),
        }
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.text()?.trim();
        choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(word)).map(|choice| choice.1).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            self.error(format!("unknown value \"{word}\"")).with_help(suggestion(word, &names))
        })
    }

    /// One name or a list of them, each of which counts once.
    pub fn choices<T: Copy + PartialEq>(self, choices: &[(&str, T)]) -> Result<Vec<T>> {
        let mut chosen = Vec::new();
        for item in self.items() {
            let choice = item.choice(choices)?;
            chosen.extend((!chosen.contains(&choice)).then_some(choice));
        }
        Ok(chosen)
    }

    /// A temperature, as kT.
    pub fn thermal_energy(self) -> Result<f64> {
        Ok(self.not_negative(Quantity::Temperature)? * self.units.boltzmann())
    }

    pub fn restitution(self) -> Result<f64> {
        Some(self.quantity(Quantity::Number)?)
            .filter(|e| (0.0..=1.0).contains(e))
            .ok_or_else(|| self.error("this must be from 0 to 1"))
    }

    /// The number of one of `count` things, from 0.
    pub fn index(self, count: usize, what: &str) -> Result<usize> {
        let index = self.count()? as usize;
        Some(index)
            .filter(|&index| index < count)
            .ok_or_else(|| self.error(format!("there is no {what} {index}: the scene has {count}, counted from 0")))
    }

    pub fn quantity(self, quantity: Quantity) -> Result<f64> {
        let value = self.units.parse(self.text()?, quantity).map_err(|message| self.error(message))?;
        if value != 0.0 && !(1.0 / RANGE..=RANGE).contains(&value.abs()) {
            return Err(self
                .error(format!("{value:e} is out of range: sizes from {:e} to {RANGE:e} are accepted", 1.0 / RANGE)));
        }
        Ok(value)
    }

    pub fn positive(self, quantity: Quantity) -> Result<f64> {
        Some(self.quantity(quantity)?)
            .filter(|&value| value > 0.0)
            .ok_or_else(|| self.error("this must be more than zero"))
    }

    pub fn not_negative(self, quantity: Quantity) -> Result<f64> {
        let zero = if quantity == Quantity::Temperature { "absolute zero" } else { "zero" };
        Some(self.quantity(quantity)?)
            .filter(|&value| value >= 0.0)
            .ok_or_else(|| self.error(format!("this cannot be below {zero}")))
    }

    pub fn count(self) -> Result<u64> {
        parse_count(self.text()?).map_err(|message| self.error(message))
    }

    pub fn vector(self, quantity: Quantity, dimensions: usize) -> Result<glam::DVec3> {
        let mut vector = glam::DVec3::ZERO;
        for (axis, item) in self.per_axis(dimensions)?.enumerate() {
            vector[axis] = item.quantity(quantity)?;
        }
        Ok(vector)
    }
}

/// Reads a whole number such as `50`, `1e6` or `1_000_000`.
pub fn parse_count(text: &str) -> std::result::Result<u64, String> {
    // A large seed would lose digits on its way through a float.
    if let Ok(count) = text.trim().parse() {
        return Ok(count);
    }
    match Units::Si.parse(text, Quantity::Number)? {
        value if value >= u64::MAX as f64 => Err(format!("{text} is too large")),
        value if value >= 0.0 && value.fract() == 0.0 => Ok(value as u64),
        _ => Err(format!("{text} is not a whole number from 0 up")),
    }
}
