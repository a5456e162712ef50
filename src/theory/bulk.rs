//! Equations of state of hard spheres and disks, far from any wall.

/// The densest stable fluid: spheres freeze above 0.492, and the series for disks ends at 0.69.
pub fn densest_fluid(dimensions: usize) -> f64 {
    if dimensions == 3 { 0.492 } else { 0.69 }
}

/// Kolafa, Labík and Malijevský (2004): powers of φ/(1−φ) and their coefficients in Z − 1.
const SPHERES: &[(i32, f64)] = &[
    (1, 4.0),
    (2, 6.0),
    (3, 2.36476838),
    (4, -0.869855149),
    (5, 1.1062803),
    (6, -1.09504933),
    (7, 0.637614043),
    (10, -0.227939731),
    (14, 0.109894767),
    (22, -0.00906797261),
];

/// The same from Kolafa and Rottner (2006).
const DISKS: &[(i32, f64)] = &[
    (1, 2.0),
    (2, 1.12801775),
    (3, 0.00181895291),
    (4, -0.0526134737),
    (5, 0.0504951668),
    (6, -0.0325433846),
    (7, 0.0133946531),
    (8, 0.00174265604),
    (9, -0.00944632202),
    (10, 0.00851111768),
    (11, -0.0035963525),
    (12, 0.000577345106),
    (19, -1.06399127e-7),
];

/// How much likelier two equal atoms of a fluid are to touch than points placed at random would be.
pub fn contact_value(packing: f64, dimensions: usize) -> f64 {
    let (series, first) = if dimensions == 3 { (SPHERES, 4.0) } else { (DISKS, 2.0) };
    let x = packing / (1.0 - packing);
    series.iter().map(|&(power, coefficient)| coefficient * x.powi(power - 1)).sum::<f64>() / (first * (1.0 - packing))
}

/// Z of that fluid.
pub fn compressibility(packing: f64, dimensions: usize) -> f64 {
    1.0 + (dimensions as f64 - 1.0).exp2() * packing * contact_value(packing, dimensions)
}

/// The contact value in a mixture of sizes. `size` is the pair's harmonic mean diameter times M(d−1)/M(d),
/// where M(k) is the mean k-th power of the diameters.
///
/// For spheres this adds up to the BMCSL equation of state. For disks it interpolates between the exact value
/// for a point and that for equal disks.
pub fn mixed_contact_value(packing: f64, size: f64, dimensions: usize) -> f64 {
    let free = 1.0 / (1.0 - packing);
    let crowding = packing * free * size;
    match dimensions {
        3 => free * (1.0 + 1.5 * crowding + 0.5 * crowding * crowding),
        _ => free + size * (contact_value(packing, 2) - free),
    }
}

/// Z of the fcc crystal, from Speedy (1998).
pub fn crystal(packing: f64) -> f64 {
    let z = packing / (std::f64::consts::PI / 18f64.sqrt());
    3.0 / (1.0 - z) - 0.5921 * (z - 0.7072) / (z - 0.601)
}
