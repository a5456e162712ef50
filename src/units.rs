//! Quantities with units, read as people type them and written with a fitting prefix.

/// Boltzmann's constant in J/K.
pub const BOLTZMANN: f64 = 1.380649e-23;
/// The atomic mass unit in kg (CODATA 2022).
pub const DALTON: f64 = 1.660_539_068_92e-27;
const ELECTRONVOLT: f64 = 1.602_176_634e-19;

/// The system that a scene's values are in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Units {
    /// Metres, kilograms, seconds and kelvins.
    #[default]
    Si,
    /// All numbers are bare, and Boltzmann's constant is 1.
    Reduced,
}

/// The units of a trajectory. Those of an SI scene are ASE's, which rounds metres to zero: Å, u, and the speed at
/// which one u has half an eV.
pub struct FileUnits {
    /// As other programs know it.
    pub name: &'static str,
    /// Its unit of length, in the scene's.
    pub length: f64,
    /// Its unit of mass.
    pub mass: f64,
    /// Its unit of speed.
    pub speed: f64,
}

impl FileUnits {
    /// The one that goes with a scene's units.
    pub fn of(units: Units) -> Self {
        match units {
            Units::Si => {
                Self { name: "Angstrom-amu-eV", length: 1e-10, mass: DALTON, speed: (ELECTRONVOLT / DALTON).sqrt() }
            }
            Units::Reduced => Self { name: "reduced", length: 1.0, mass: 1.0, speed: 1.0 },
        }
    }
}

/// What a value measures, which decides the units that it may be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// In m.
    Length,
    /// In kg.
    Mass,
    /// In s.
    Time,
    /// In m/s.
    Speed,
    /// In m/s².
    Acceleration,
    /// In N.
    Force,
    /// In m²/s.
    Diffusivity,
    /// In W.
    Power,
    /// In K.
    Temperature,
    /// In J.
    Energy,
    /// In Pa.
    Pressure,
    /// Pressure in 2D: force over length.
    Tension,
    /// In kg m/s.
    Momentum,
    /// In 1/s.
    Rate,
    /// In m².
    Area,
    /// In m³.
    Volume,
    /// Atoms in a unit of volume, and in 2D of area.
    Density,
    /// In 1/m².
    AreaDensity,
    /// In 1/m.
    Wavenumber,
    /// In Pa s.
    Viscosity,
    /// Viscosity in 2D, in N s/m.
    FlatViscosity,
    /// Of heat, in W/(m K).
    Conductivity,
    /// The same in 2D, in W/K.
    FlatConductivity,
    /// It has no unit.
    Number,
}

const PREFIXES: [(&str, i32); 13] = [
    ("y", -24),
    ("z", -21),
    ("a", -18),
    ("f", -15),
    ("p", -12),
    ("n", -9),
    ("µ", -6),
    ("m", -3),
    ("", 0),
    ("k", 3),
    ("M", 6),
    ("G", 9),
    ("T", 12),
];
/// Read but never written. The second is the Greek letter, which looks like the micro sign above.
const OTHER_PREFIXES: [(&str, i32); 4] = [("u", -6), ("\u{3bc}", -6), ("c", -2), ("d", -1)];

/// A unit as `(value + offset) * factor * 10^power`. The power is kept apart so that "310 pm" equals 3.1e-10 exactly.
#[derive(Clone, Copy)]
struct Unit {
    quantity: Quantity,
    factor: f64,
    power: i32,
    offset: f64,
}

impl Unit {
    fn named(name: &str) -> Option<Self> {
        use Quantity::*;
        let unit = |quantity, factor, power| Self { quantity, factor, power, offset: 0.0 };
        if let Some((above, below)) = name.split_once('/').filter(|_| name != "g/mol") {
            let squared = ["^2", "²", "2", "/s"]
                .iter()
                .find_map(|power| below.strip_suffix(power).filter(|time| *power != "/s" || *time == "s"));
            let (times, below) = (1 + i32::from(squared.is_some()), squared.unwrap_or(below));
            let below = Self::named(below).filter(|_| !below.contains('/'))?;
            let above = if above.is_empty() { unit(Number, 1.0, 0) } else { Self::named(above)? };
            let quantity = match (above.quantity, below.quantity, times) {
                (Length, Time, 1) => Speed,
                (Length, Time, 2) => Acceleration,
                (Number, Time, 1) => Rate,
                (Force, Length, 1) => Tension,
                _ => return None,
            };
            return Some(unit(quantity, above.factor / below.factor.powi(times), above.power - times * below.power));
        }
        Some(match name.to_lowercase().as_str() {
            "a" | "å" | "a\u{30a}" | "angstrom" | "angstroms" | "ångström" => unit(Length, 1.0, -10),
            "u" | "g/mol" | "amu" | "da" | "dalton" | "daltons" => unit(Mass, DALTON, 0),
            "sec" | "second" | "seconds" => unit(Time, 1.0, 0),
            "min" => unit(Time, 60.0, 0),
            "h" => unit(Time, 3600.0, 0),
            "k" | "°k" | "kelvin" => unit(Temperature, 1.0, 0),
            "°c" | "ºc" | "℃" | "c" | "degc" | "celsius" => Self { offset: 273.15, ..unit(Temperature, 1.0, 0) },
            "f" | "°f" | "ºf" | "℉" | "degf" | "fahrenheit" => {
                Self { offset: 459.67, ..unit(Temperature, 5.0 / 9.0, 0) }
            }
            "ev" => unit(Energy, ELECTRONVOLT, 0),
            "atm" => unit(Pressure, 101_325.0, 0),
            "bar" => unit(Pressure, 1.0, 5),
            _ => PREFIXES.iter().chain(&OTHER_PREFIXES).find_map(|&(prefix, power)| {
                let (quantity, base) = match name.strip_prefix(prefix)? {
                    "eV" => return Some(unit(Energy, ELECTRONVOLT, power)),
                    "m" => (Length, 0),
                    "g" => (Mass, -3),
                    "s" => (Time, 0),
                    "K" => (Temperature, 0),
                    "J" => (Energy, 0),
                    "Pa" => (Pressure, 0),
                    "N" => (Force, 0),
                    _ => return None,
                };
                Some(unit(quantity, 1.0, power + base))
            })?,
        })
    }
}

impl Quantity {
    /// Its name, its SI unit, and some units to suggest.
    fn facts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Length => ("a length", "m", "m, cm, mm, µm, nm, Å or pm"),
            Self::Mass => ("a mass", "kg", "kg, g or u"),
            Self::Time => ("a time", "s", "s, ms, µs, ns, ps or fs"),
            Self::Speed => ("a speed", "m/s", "m/s, km/s, km/h or nm/ps"),
            Self::Acceleration => ("an acceleration", "m/s²", "m/s^2 or m/s²"),
            Self::Force => ("a force", "N", "N"),
            Self::Diffusivity => ("a diffusion coefficient", "m²/s", "no unit"),
            Self::Power => ("a power", "W", "no unit"),
            Self::Temperature => ("a temperature", "K", "K, °C or °F"),
            Self::Energy => ("an energy", "J", "J or eV"),
            Self::Pressure => ("a pressure", "Pa", "Pa, kPa, bar or atm"),
            Self::Tension => ("a force per length", "N/m", "N/m"),
            Self::Momentum => ("a momentum", "kg m/s", "no unit"),
            Self::Rate => ("a rate", "/s", "/s or /ps"),
            Self::Area => ("an area", "m²", "no unit"),
            Self::Volume => ("a volume", "m³", "no unit"),
            Self::Density => ("a density", "/m³", "no unit"),
            Self::AreaDensity => ("a density", "/m²", "no unit"),
            Self::Wavenumber => ("a wavenumber", "1/m", "no unit"),
            Self::Viscosity => ("a viscosity", "Pa s", "no unit"),
            Self::FlatViscosity => ("a viscosity", "N s/m", "no unit"),
            Self::Conductivity => ("a conductivity", "W/m/K", "no unit"),
            Self::FlatConductivity => ("a conductivity", "W/K", "no unit"),
            Self::Number => ("a plain number", "", "no unit"),
        }
    }

    /// A volume, or an area in a flat scene.
    pub fn volume(dimensions: usize) -> Self {
        if dimensions == 3 { Self::Volume } else { Self::Area }
    }

    /// Atoms in a unit of volume, or of area.
    pub fn density(dimensions: usize) -> Self {
        if dimensions == 3 { Self::Density } else { Self::AreaDensity }
    }

    /// A force on an area, or on a length.
    pub fn pressure(dimensions: usize) -> Self {
        if dimensions == 3 { Self::Pressure } else { Self::Tension }
    }
}

/// Splits text into the longest leading number, as mantissa and exponent, and the rest.
fn split_number(text: &str) -> Option<(&str, i32, &str)> {
    let digits = text.find(|c: char| !(c.is_ascii_digit() || "+-.eE".contains(c))).unwrap_or(text.len());
    let end = (1..=digits).rev().find(|&end| text[..end].parse::<f64>().is_ok())?;
    let (mantissa, exponent) = text[..end].split_once(['e', 'E']).unwrap_or((&text[..end], "0"));
    Some((mantissa, exponent.parse().ok()?, &text[end..]))
}

/// The number that text starts with, and the unit after it.
pub fn split_unit(text: &str) -> Option<(f64, &str)> {
    let (mantissa, exponent, rest) = split_number(text.trim())?;
    Some((format!("{mantissa}e{exponent}").parse().ok()?, rest.trim()))
}

impl Units {
    /// Boltzmann's constant.
    pub fn boltzmann(self) -> f64 {
        match self {
            Self::Si => BOLTZMANN,
            Self::Reduced => 1.0,
        }
    }

    /// Reads a bare number, or a number and a unit. The error says what is wrong with the text.
    pub fn parse(self, text: &str, quantity: Quantity) -> Result<f64, String> {
        let (name, _, examples) = quantity.facts();
        if text.len() > 100 {
            return Err(format!("{} characters are too many for {name}", text.chars().count()));
        }
        if text.contains(',') {
            return Err(format!(
                "\"{text}\" has a comma, which could mark decimals or thousands: write 1.5 for decimals and 1500 for thousands"
            ));
        }
        let plain = text.trim().replace('−', "-").replace('_', "");
        let plain =
            ["×10^", "x10^", "*10^", " × 10^", " x 10^"].iter().rfold(plain, |plain, times| plain.replace(times, "e"));
        let (mantissa, exponent, rest) =
            split_number(&plain).ok_or_else(|| format!("\"{text}\" is not {name}: it does not start with a number"))?;
        let symbol: String = rest.split_whitespace().collect();
        let unit = match Unit::named(&symbol) {
            _ if symbol.is_empty() => Unit { quantity, factor: 1.0, power: 0, offset: 0.0 },
            _ if quantity == Quantity::Number => return Err(format!("\"{text}\" is not {name}")),
            _ if self == Self::Reduced => {
                return Err(format!("\"{text}\" has a unit, but in a scene of reduced units all numbers are bare"));
            }
            Some(unit) if unit.quantity == quantity => unit,
            Some(unit) => return Err(format!("\"{text}\" is {}, not {name}: use {examples}", unit.quantity.facts().0)),
            None if Self::miscased(&symbol, quantity) => {
                return Err(format!(
                    "\"{}\" is in the wrong case: that tells m, for milli, from M, for mega; for {name} use {examples}",
                    rest.trim()
                ));
            }
            None => return Err(format!("unknown unit \"{}\" in \"{text}\": for {name} use {examples}", rest.trim())),
        };
        format!("{mantissa}e{}", exponent.saturating_add(unit.power))
            .parse::<f64>()
            .map(|value| (value + unit.offset) * unit.factor)
            .ok()
            .filter(|value| value.is_finite())
            .ok_or_else(|| format!("\"{text}\" is too large"))
    }

    fn miscased(symbol: &str, quantity: Quantity) -> bool {
        let lower = symbol.to_lowercase();
        let spellings = [lower.replace("pa", "Pa"), lower.replace('j', "J"), lower.replace("n/", "N/"), lower];
        spellings.iter().any(|own| Unit::named(own).is_some_and(|unit| unit.quantity == quantity))
    }

    /// The unit that bare values are in, for the header of a column: ` (Pa)`, ` (reduced)`, or nothing for a number.
    pub fn header(self, quantity: Quantity) -> String {
        match (self, quantity) {
            (_, Quantity::Number) => String::new(),
            (Self::Reduced, _) => " (reduced)".into(),
            (Self::Si, _) => {
                format!(" ({})", quantity.facts().1.replace('²', "^2").replace('³', "^3").replace("/m^", "m^-"))
            }
        }
    }

    /// The unit to write values of about this size in: its size and its symbol.
    pub fn scale(self, value: f64, quantity: Quantity) -> (f64, String) {
        use Quantity::*;
        let symbol = quantity.facts().1;
        if self == Self::Reduced {
            return (1.0, String::new());
        }
        if let Some(power) =
            [(Area, 2), (Volume, 3), (Density, -3), (AreaDensity, -2)].iter().find(|own| own.0 == quantity)
        {
            // A density is shown for a volume that holds about one atom, or a small part of one.
            let side = value.abs().powf(1.0 / f64::from(power.1));
            let (size, length) = self.scale(side, Length);
            return (size.powi(power.1), symbol.replace('m', &length));
        }
        if quantity == Wavenumber {
            let (size, length) = self.scale(10.0 / value.abs(), Length);
            return (1.0 / size, format!("1/{length}"));
        }
        let prefixed = matches!(quantity, Length | Pressure | Tension | Force | Viscosity | Conductivity)
            || (quantity == Time && value.abs() < 1.0);
        let power = 3 * ((value.abs() * 1.00005).log10() / 3.0).floor().clamp(-99.0, 99.0) as i32;
        match PREFIXES.iter().find(|prefix| prefixed && prefix.1 == power) {
            Some((prefix, _)) => (10f64.powi(power), format!("{prefix}{symbol}")),
            None => (1.0, symbol.into()),
        }
    }

    /// Four significant digits and a unit.
    pub fn show(self, value: f64, quantity: Quantity) -> String {
        let (size, symbol) = self.scale(value, quantity);
        format!("{} {symbol}", significant(value / size, 4)).trim_end().into()
    }
}

/// A number to so many significant digits, with an exponent only if it is very large or small.
pub fn significant(value: f64, digits: usize) -> String {
    let magnitude = value.abs().log10().floor();
    if value == 0.0 {
        "0".into()
    } else if (-3.0..6.0).contains(&magnitude) {
        format!("{value:.*}", (digits as f64 - 1.0 - magnitude).max(0.0) as usize)
    } else {
        format!("{value:.*e}", digits - 1)
    }
}

/// A whole number with its digits in groups of three.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

#[cfg(test)]
mod tests {
    use super::{Quantity::*, *};

    #[test]
    fn spellings_of_one_quantity_give_the_same_bits() {
        for text in ["310 pm", "310pm", "3.1 Å", "3.1\u{212b}", "0.31\u{a0}nm", "3.1e-10", " 3.1E-4 µm", "3.1e-4μm"]
        {
            assert_eq!(Units::Si.parse(text, Length), Ok(3.1e-10), "{text}");
        }
        assert_eq!(Units::Si.parse("25 °C", Temperature), Ok(298.15));
        assert_eq!(Units::Si.parse("−5 m/s", Speed), Ok(-5.0));
        assert_eq!(Units::Si.parse("36 km / h", Speed), Ok(10.0));
        assert_eq!(Units::Si.parse("-9.8 m/s^2", Acceleration), Ok(-9.8));
        assert_eq!(Units::Si.parse("2 /ns", Rate), Ok(2e9));
        assert_eq!(Units::Si.parse("6.6×10^-27 kg", Mass), Ok(6.6e-27));
        assert_eq!(Units::Si.parse("4 amu", Mass), Ok(4.0 * DALTON));
        assert_eq!(Units::Si.parse("2 kg", Mass), Ok(2.0));
        assert_eq!(Units::Si.parse("1 Mm", Length), Ok(1e6));
        assert_eq!(Units::Si.parse("1_000_000", Number), Ok(1e6));
    }

    #[test]
    fn faults_are_named() {
        for (text, cause) in [
            ("3 kg", "is a mass, not a length"),
            ("3 furlongs", "unknown unit \"furlongs\""),
            ("3 NM", "wrong case"),
            ("3,1 nm", "comma"),
            ("3 1 nm", "unknown unit"),
            ("nan", "does not start with a number"),
            ("1e999 m", "too large"),
        ] {
            let message = Units::Si.parse(text, Length).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
        assert!(Units::Reduced.parse("3 nm", Length).unwrap_err().contains("reduced"));
    }

    #[test]
    fn values_are_shown_with_a_prefix() {
        assert_eq!(Units::Si.show(107_812.0, Pressure), "107.8 kPa");
        assert_eq!(Units::Si.show(2e-9, Time), "2.000 ns");
        assert_eq!(Units::Si.show(0.0, Time), "0 s");
        assert_eq!(Units::Si.show(1.4e12, Rate), "1.400e12 /s");
        assert_eq!(Units::Reduced.show(0.25, Length), "0.2500");
        assert_eq!(grouped(1_002_030), "1,002,030");
    }
}
