//! The keys of `[[gas]]` and `[[ball]]`, and the gases that are known by name.

use crate::{
    Result,
    model::{Container, Kind, MAX_SPECIES},
    scene::{
        Ball, Gas, Speeds, checked_count,
        given::Sort,
        section::{Field, Section, suggestion},
    },
    units::{DALTON, Quantity::*, Units},
};

/// Masses in u, and hard-sphere diameters in pm from the viscosity at 298 K, good to about 1%.
const GASES: [([&str; 2], f64, f64); 9] = [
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

pub(super) const GAS_KEYS: &[&str] = &[
    "name",
    "count",
    "mass",
    "radius",
    "temperature",
    "speeds",
    "trails",
    "region",
    "velocity",
    "lattice",
    "drag",
    "friction",
    "restitution",
];
pub(super) const BALL_KEYS: &[&str] =
    &["position", "velocity", "mass", "radius", "trail", "drag", "friction", "restitution", "sticky", "tether"];

/// The mass and the radius of a known gas.
pub fn known_gas(name: &str, units: Units) -> Option<[f64; 2]> {
    let plain = name.trim().replace('₂', "2");
    let gas =
        GASES.iter().find(|gas| units == Units::Si && gas.0.iter().any(|name| name.eq_ignore_ascii_case(&plain)))?;
    Some([gas.1 * DALTON, gas.2 / 2e12])
}

/// The keys that gases and balls share.
pub(super) fn slowed(table: &Section, kind: Kind) -> Result<Kind> {
    let drag = table.optional("drag", |field| field.not_negative(Rate))?.unwrap_or(0.0);
    let friction = table.optional("friction", |field| field.not_negative(Acceleration))?.unwrap_or(0.0);
    Ok(Kind { drag, friction, restitution: table.optional("restitution", Field::restitution)?.unwrap_or(1.0), ..kind })
}

pub(super) fn ball_kind(table: &Section, species: usize) -> Result<Kind> {
    let (mass, radius) = (table.need("mass")?.positive(Mass)?, table.need("radius")?.positive(Length)?);
    slowed(
        table,
        Kind { mass, radius, species, count: 1, is_ball: true, sticky: table.switch("sticky")?, ..Kind::default() },
    )
}

pub(super) fn gas_kind(table: &Section, index: usize, units: Units) -> Result<Kind> {
    let name = table.optional("name", Field::text)?;
    let (plain, known) = (name.unwrap_or_default().trim(), name.and_then(|name| known_gas(name, units)));
    let property = |key, quantity, known: Option<f64>| match (table.get(key), known, table.get("name")) {
        (None, Some(known), _) => Ok(known),
        (None, None, Some(name)) if units == Units::Si => Err(name
            .error(format!("\"{plain}\" is not a known gas, so it needs `{key}`"))
            .with_help(suggestion(plain, &GASES.map(|gas| gas.0[0])))),
        (Some(given), Some(known), _) if given.positive(quantity)? > 1e6 * known => Err(given.error(format!(
            "{} is far too much for an atom of {plain}: is its unit missing?",
            units.show(given.positive(quantity)?, quantity)
        ))),
        _ => table.need(key)?.positive(quantity),
    };
    let kind = Kind {
        mass: property("mass", Mass, known.map(|gas| gas[0]))?,
        radius: property("radius", Length, known.map(|gas| gas[1]))?,
        species: index.min(MAX_SPECIES - 1),
        count: checked_count(table.need("count")?.count()?)?,
        ..Kind::default()
    };
    slowed(table, kind)
}

/// Two opposite corners.
pub fn region(field: Field, container: &Container) -> Result<Container> {
    let corners = field.items().map(|corner| corner.vector(Length, container.dimensions)).collect::<Result<Vec<_>>>();
    let (Ok(&[a, b]), true) = (corners.as_deref(), field.is_list()) else {
        return Err(corners
            .err()
            .filter(|_| field.items().all(Field::is_list))
            .unwrap_or_else(|| field.error("write two opposite corners, as in [[0, 0, 0], [5, 5, 5]]")));
    };
    Ok(Container { origin: a.min(b), size: (a - b).abs(), ..*container })
}

pub(super) fn given_gas(sort: &Sort, is_moving: bool, container: &Container) -> Result<Gas> {
    let unused = ["temperature", "speeds", "velocity"].into_iter().filter_map(|key| sort.table?.get(key));
    if let Some(field) = unused.filter(|_| is_moving).find(|&field| super::from_option(field)) {
        let help = "an action at time 0 can set the temperature: --set 'action.0={at=0,temperature=…}'";
        return Err(field.error("the start gives the velocities, so this would have no effect").with_help(help));
    }
    let gas = match sort.table {
        Some(table) => gas(table, 0, container, is_moving.then_some(0.0))?,
        None if is_moving => Gas::default(),
        None => {
            let message = format!("the start gives no velocities for its atoms of \"{}\"", sort.name);
            return Err(
                crate::Error::input(message).with_help("add them, or a [[gas]] with that `name` and a `temperature`")
            );
        }
    };
    let velocity = if is_moving { glam::DVec3::ZERO } else { gas.velocity };
    Ok(Gas { name: sort.name.clone(), velocity, on_lattice: false, ..gas })
}

/// With a `temperature`, the table needs none.
pub(super) fn gas(table: &Section, index: usize, container: &Container, temperature: Option<f64>) -> Result<Gas> {
    let name = table.optional("name", Field::text)?;
    let lattice = if container.dimensions == 3 { "fcc" } else { "hexagonal" };
    let speeds =
        table.optional("speeds", |field| field.choice(&[("maxwell", Speeds::Maxwell), ("equal", Speeds::Equal)]))?;
    Ok(Gas {
        name: name.map_or(format!("gas {index}"), Into::into),
        temperature: temperature.map_or_else(|| table.need("temperature")?.not_negative(Temperature), Ok)?,
        speeds: speeds.unwrap_or_default(),
        trails: table.optional("trails", Field::count)?.unwrap_or(0) as usize,
        region: table.optional("region", |field| {
            let (region, slack) = (region(field, container)?, 1e-9 * container.size);
            let inside =
                container.contains(region.origin + slack) && container.contains(region.origin + region.size - slack);
            if inside { Ok(region) } else { Err(field.error("this reaches outside the box")) }
        })?,
        velocity: table.optional("velocity", |field| field.vector(Speed, container.dimensions))?.unwrap_or_default(),
        on_lattice: table
            .optional("lattice", |field| field.choice(&[(lattice, true), ("none", false)]))?
            .unwrap_or(false),
    })
}

pub(super) fn ball(table: &Section, dimensions: usize) -> Result<Ball> {
    let position = table.need("position")?;
    Ok(Ball {
        position: position.vector(Length, dimensions)?,
        velocity: table.optional("velocity", |field| field.vector(Speed, dimensions))?.unwrap_or_default(),
        trail: table.switch("trail")?,
        origin: position.origin().clone(),
    })
}
