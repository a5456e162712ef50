//! The gases that are known by name.

use crate::units::{BOLTZMANN, DALTON, Units};

/// Each gas's names; its mass in u; its diameter in pm, from the viscosity at 298 K and good to about 1%;
/// and the depth in K and the diameter in pm with which a well of range 1.5 has its critical point, after CoolProp.
pub const GASES: [([&str; 2], [f64; 4]); 9] = [
    (["He", "helium"], [4.002602, 217.0, 4.3, 309.0]),
    (["Ne", "neon"], [20.1797, 258.0, 36.5, 277.0]),
    (["Ar", "argon"], [39.948, 362.0, 123.8, 337.0]),
    (["Kr", "krypton"], [83.798, 411.0, 172.1, 361.0]),
    (["Xe", "xenon"], [131.293, 481.0, 238.0, 393.0]),
    (["H2", "hydrogen"], [2.01588, 274.0, 27.2, 321.0]),
    (["N2", "nitrogen"], [28.0134, 374.0, 103.7, 358.0]),
    (["O2", "oxygen"], [31.9988, 358.0, 127.0, 337.0]),
    (["CO2", "carbon dioxide"], [44.0095, 456.0, 249.9, 364.0]),
];

/// In SI units.
#[derive(Clone, Copy)]
pub struct KnownGas {
    pub mass: f64,
    pub radius: f64,
    pub well_depth: f64,
    pub is_molecule: bool,
}

/// A gas that `attracts` has another radius than one of hard spheres.
pub fn known_gas(name: &str, units: Units, attracts: bool) -> Option<KnownGas> {
    let plain = name.trim().replace('₂', "2");
    let &(names, [mass, hard, depth, soft]) =
        GASES.iter().find(|gas| units == Units::Si && gas.0.iter().any(|name| name.eq_ignore_ascii_case(&plain)))?;
    Some(KnownGas {
        mass: mass * DALTON,
        radius: if attracts { soft } else { hard } / 2e12,
        well_depth: if attracts { depth * BOLTZMANN } else { 0.0 },
        is_molecule: names[0].ends_with('2'),
    })
}
