//! The keys of `[[gas]]` and `[[ball]]`.

use crate::{
    Result,
    gases::{GASES, known_gas},
    model::{Container, Kind, MAX_SPECIES},
    placement::Crystal,
    scene::{
        Ball, Gas, Speeds, checked_count,
        given::Sort,
        parts::region,
        section::{Field, Section, suggestion},
    },
    units::{Quantity::*, Units},
};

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
    "attracts",
    "well_depth",
    "well_range",
    "rotates",
    "rotational_temperature",
    "polydispersity",
    "size_distribution",
];
pub(super) const BALL_KEYS: &[&str] =
    &["position", "velocity", "mass", "radius", "trail", "drag", "friction", "restitution", "sticky", "tether"];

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
    let plain = name.unwrap_or_default().trim();
    let known = known_gas(plain, units, table.switch("attracts")?);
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
        mass: property("mass", Mass, known.map(|gas| gas.mass))?,
        radius: property("radius", Length, known.map(|gas| gas.radius))?,
        species: index.min(MAX_SPECIES - 1),
        count: checked_count(table.need("count")?.count()?)?,
        ..Kind::default()
    };
    super::real_kind(Some(table), plain, slowed(table, kind)?, units)
}

pub(super) fn given_gas(sort: &Sort, is_moving: bool, container: &Container) -> Result<Gas> {
    let unused = ["temperature", "speeds", "velocity"].into_iter().filter_map(|key| sort.table?.get(key));
    if let Some(field) = unused.filter(|_| is_moving).find(|&field| field.is_from_option()) {
        let help = "an action at time 0 can set the temperature: --set 'action.0={at=0,temperature=…}'";
        return Err(field.error("the start gives the velocities, so this would have no effect").with_help(help));
    }
    let gas = match sort.table {
        Some(table) => gas(table, 0, container, is_moving.then_some(0.0))?,
        None if is_moving => Gas::default(),
        None if sort.has_unit_defaults => Gas { temperature: 1.0, ..Gas::default() },
        None => {
            let message = format!("the start gives no velocities for its atoms of \"{}\"", sort.name);
            return Err(
                crate::Error::input(message).with_help("add them, or a [[gas]] with that `name` and a `temperature`")
            );
        }
    };
    let velocity = if is_moving { glam::DVec3::ZERO } else { gas.velocity };
    Ok(Gas { name: sort.name.clone(), velocity, lattice: None, ..gas })
}

/// With a `temperature`, the table needs none.
pub(super) fn gas(table: &Section, index: usize, container: &Container, temperature: Option<f64>) -> Result<Gas> {
    let name = table.optional("name", Field::text)?;
    let lattices = Crystal::names(container.dimensions).iter().map(|&(name, own)| (name, Some(own)));
    let lattices = Vec::from_iter(lattices.chain([("none", None)]));
    let speeds =
        table.optional("speeds", |field| field.choice(&[("maxwell", Speeds::Maxwell), ("equal", Speeds::Equal)]))?;
    Ok(Gas {
        name: name.map_or(format!("gas {index}"), Into::into),
        temperature: temperature.map_or_else(|| table.need("temperature")?.not_negative(Temperature), Ok)?,
        rotational_temperature: table.optional("rotational_temperature", |field| field.not_negative(Temperature))?,
        speeds: speeds.unwrap_or_default(),
        trails: table.optional("trails", Field::count)?.unwrap_or(0) as usize,
        region: table.optional("region", |field| {
            let (region, slack) = (region(field, container)?, 1e-9 * container.size);
            let inside =
                container.contains(region.origin + slack) && container.contains(region.origin + region.size - slack);
            if inside { Ok(region) } else { Err(field.error("this reaches outside the box")) }
        })?,
        velocity: table.optional("velocity", |field| field.vector(Speed, container.dimensions))?.unwrap_or_default(),
        lattice: table.optional("lattice", |field| field.choice(&lattices))?.flatten(),
        sizes: None,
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
