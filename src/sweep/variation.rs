//! What follows `--vary`: a key, and lists and ranges of its values.

use super::MAX_RUNS;
use crate::{
    Error, Result,
    scene::parse_count,
    units::{Quantity::*, Units, split_unit},
};

/// One key, and the values that it takes, as they would follow `--set KEY=`.
#[derive(Clone, Debug)]
pub struct Variation {
    /// A key of a scene file.
    pub key: String,
    /// As they would be written there.
    pub values: Vec<String>,
}

/// Splits at the commas that are in no brackets.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |c| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        c == ',' && depth == 0
    })
}

/// A value as a number of this unit, if it is of the same quantity.
pub(super) fn in_unit(value: &str, unit: &str) -> Option<f64> {
    let (number, own) = split_unit(value)?;
    if own == unit || own.is_empty() || unit.is_empty() {
        return (own == unit).then_some(number);
    }
    [Length, Mass, Time, Speed, Acceleration, Temperature, Energy, Pressure, Rate].into_iter().find_map(|quantity| {
        let parse = |text: &str| Units::Si.parse(text, quantity).ok();
        let zero = parse(&format!("0 {unit}"))?;
        Some((parse(value)? - zero) / (parse(&format!("1 {unit}"))? - zero))
    })
}

/// `count` even steps between two values, in the unit of the second; with `log`, even in their logarithm.
pub(super) fn steps(from: &str, to: &str, count: usize, log: bool) -> Option<Vec<String>> {
    let (to, unit) = split_unit(to)?;
    let from = in_unit(from, "").or_else(|| in_unit(from, unit))?;
    let value = |k: usize| {
        let along = k as f64 / (count - 1) as f64;
        let exact = if log { from * (to / from).powf(along) } else { from + (to - from) * along };
        // Twelve digits give 0.15, where all of them would give 0.15000000000000002.
        let rounded: f64 = format!("{exact:.11e}").parse().unwrap_or(exact);
        format!("{} {unit}", format!("{rounded:?}").trim_end_matches(".0")).trim_end().to_string()
    };
    ((2..=MAX_RUNS).contains(&count) && (!log || from * to > 0.0)).then(|| (0..count).map(value).collect())
}

impl std::str::FromStr for Variation {
    type Err = Error;

    /// Reads `KEY=A,B,C`. Any of the values may be a range, `FROM..TO:COUNT` or `FROM..TO:COUNT:log`.
    fn from_str(text: &str) -> Result<Self> {
        let wrong = |why: &str| Error::input(format!("cannot vary {text}: {why}"));
        let (key, list) = text.split_once('=').ok_or_else(|| wrong("write KEY=A,B,C or KEY=FROM..TO:COUNT"))?;
        let (key, mut values) = (key.trim().to_lowercase(), Vec::new());
        for item in items(list).map(str::trim) {
            let Some((from, rest)) = item.split_once("..").filter(|range| split_unit(range.0).is_some()) else {
                values.push(
                    Some(item.to_string())
                        .filter(|item| !item.is_empty())
                        .ok_or_else(|| wrong("a value is missing"))?,
                );
                continue;
            };
            let (rest, log) = rest.strip_suffix(":log").map_or((rest, false), |rest| (rest, true));
            let range = rest.split_once(':').and_then(|(to, count)| Some((to, parse_count(count).ok()?)));
            if range.is_some_and(|(_, count)| count.saturating_add(values.len() as u64) > MAX_RUNS as u64) {
                return Err(wrong(&format!("that is too many values: a sweep has at most {MAX_RUNS} runs")));
            }
            let range = range.and_then(|(to, count)| steps(from, to, count as usize, log));
            let range =
                range.ok_or_else(|| wrong("a range is FROM..TO:COUNT with at least 2 values, as in 0.05..0.45:9, and with `log` its ends have one sign"))?;
            let is_count = key == "atoms" || key.ends_with("count");
            values.extend(range.into_iter().map(|value| {
                value.parse::<f64>().ok().filter(|_| is_count).map_or(value, |count| count.round().to_string())
            }));
        }
        // What is left of 1,5 nm or of 1,000 must not pass for two values.
        let has_unit: Vec<_> = values.iter().filter_map(|value| Some(!split_unit(value)?.1.is_empty())).collect();
        if has_unit.contains(&true) && has_unit.contains(&false) {
            return Err(wrong("give each value its unit; values are parted by commas, and decimals take a point"));
        }
        if let Some(value) = values.iter().find(|value| matches!(value.as_bytes(), [b'0', b'0'..=b'9', ..])) {
            return Err(wrong(&format!(
                "{value} starts with a zero; values are parted by commas, and a number has none"
            )));
        }
        let mut seen = std::collections::HashSet::new();
        match values.iter().find(|value| !seen.insert(*value)) {
            Some(twice) => {
                Err(wrong(&format!("{twice} comes twice; values are parted by commas, and decimals take a point")))
            }
            None => Ok(Self { key, values }),
        }
    }
}
