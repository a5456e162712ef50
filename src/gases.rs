//! The gases that are known by name.

use crate::units::{DALTON, Units};

/// Masses in u, and hard-sphere diameters in pm from the viscosity at 298 K, good to about 1%.
pub const GASES: [([&str; 2], f64, f64); 9] = [
    (["He", "helium"], 4.002602, 217.0),
    (["Ne", "neon"], 20.1797, 258.0),
    (["Ar", "argon"], 39.948, 362.0),
    (["Kr", "krypton"], 83.798, 411.0),
    (["Xe", "xenon"], 131.293, 481.0),
    (["H2", "hydrogen"], 2.01588, 274.0),
    (["N2", "nitrogen"], 28.0134, 374.0),
    (["O2", "oxygen"], 31.9988, 358.0),
    (["CO2", "carbon dioxide"], 44.0095, 456.0),
];

/// The mass and the radius of a known gas.
pub fn known_gas(name: &str, units: Units) -> Option<[f64; 2]> {
    let plain = name.trim().replace('₂', "2");
    let gas =
        GASES.iter().find(|gas| units == Units::Si && gas.0.iter().any(|name| name.eq_ignore_ascii_case(&plain)))?;
    Some([gas.1 * DALTON, gas.2 / 2e12])
}
