//! What the keys of a scene file mean. `docs/scene-files.md` lists them.

use glam::DVec3;

use super::{
    Ball, Coloring, Gas, Scene, Speeds, View,
    document::{Node, Origin},
    section::{Field, Section, suggestion},
};
use crate::{
    Result,
    model::{Container, Kind, MAX_KINDS, MAX_SPECIES, MAX_TRAILS, Model, ball_volume},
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

pub fn scene(document: &Node, name: &str) -> Result<Scene> {
    let keys = &["title", "lesson", "seed", "units", "box", "gas", "ball", "run", "view"];
    let units = Section::root(document, Units::Si, keys)?
        .optional("units", |field| field.choice(&[("si", Units::Si), ("reduced", Units::Reduced)]))?
        .unwrap_or_default();
    let root = Section::root(document, units, keys)?;
    let gas_tables = root.sections("gas", &["name", "count", "mass", "radius", "temperature", "speeds", "trails"])?;
    let ball_tables = root.sections("ball", &["position", "velocity", "mass", "radius", "trail"])?;
    if let Some(extra) = ball_tables.iter().chain(&gas_tables).nth(MAX_KINDS) {
        return Err(extra.origin().error(format!("a scene holds at most {MAX_KINDS} [[ball]] and [[gas]] tables")));
    }

    // Balls come first among the kinds and the atoms, so a ball's id is its place in the file.
    let mut kinds = Vec::new();
    for table in &ball_tables {
        let (mass, radius) = (table.need("mass")?.positive(Mass)?, table.need("radius")?.positive(Length)?);
        kinds.push(Kind { mass, radius, species: gas_tables.len().min(MAX_SPECIES - 1), count: 1 });
    }
    let mut gases = Vec::new();
    for (index, table) in gas_tables.iter().enumerate() {
        let (gas, kind) = gas(table, index, units)?;
        gases.push(gas);
        kinds.push(kind);
    }
    root.need("box")?;
    let container = container(&root.section("box", &["size", "packing", "dimensions", "boundary"])?, &kinds)?;
    let balls = ball_tables.iter().map(|table| ball(table, container.dimensions)).collect::<Result<Vec<_>>>()?;
    let trails = gases.iter().map(|gas| gas.trails).sum::<usize>() + balls.iter().filter(|ball| ball.trail).count();
    if trails > MAX_TRAILS {
        return Err(crate::Error::input(format!("{trails} atoms have a trail, and the limit is {MAX_TRAILS}")));
    }

    let (warm_up, until) = times(&root.section("run", &["warm_up", "until"])?)?;
    let view = root.section("view", &["color", "trail_length"])?;
    Ok(Scene {
        title: root.optional("title", Field::text)?.unwrap_or(name).into(),
        lesson: root.optional("lesson", Field::text)?.unwrap_or_default().into(),
        seed: root.optional("seed", Field::count)?.unwrap_or(1),
        units,
        model: Model { container, kinds },
        gases,
        balls,
        warm_up,
        until,
        view: View {
            color: view
                .optional("color", |field| field.choice(&[("speed", Coloring::Speed), ("species", Coloring::Species)]))?
                .unwrap_or_default(),
            trail_length: view.optional("trail_length", |field| field.not_negative(Time))?,
        },
    })
}

fn gas(table: &Section, index: usize, units: Units) -> Result<(Gas, Kind)> {
    let name = table.optional("name", Field::text)?;
    let plain = name.unwrap_or_default().trim().replace('₂', "2");
    let known =
        GASES.iter().find(|gas| units == Units::Si && gas.0.iter().any(|name| name.eq_ignore_ascii_case(&plain)));
    let property = |key, quantity, known: Option<f64>| match (table.get(key), known, table.get("name")) {
        (None, Some(known), _) => Ok(known),
        (None, None, Some(name)) if units == Units::Si => Err(name
            .error(format!("\"{plain}\" is not a known gas, so it needs `{key}`"))
            .with_help(suggestion(&plain, &GASES.map(|gas| gas.0[0])))),
        _ => table.need(key)?.positive(quantity),
    };
    let kind = Kind {
        mass: property("mass", Mass, known.map(|gas| gas.1 * DALTON))?,
        radius: property("radius", Length, known.map(|gas| gas.2 / 2e12))?,
        species: index.min(MAX_SPECIES - 1),
        count: super::checked_count(table.need("count")?.count()?)?,
    };
    let speeds =
        table.optional("speeds", |field| field.choice(&[("maxwell", Speeds::Maxwell), ("equal", Speeds::Equal)]))?;
    let gas = Gas {
        name: name.map_or(format!("gas {index}"), Into::into),
        temperature: table.need("temperature")?.not_negative(Temperature)?,
        speeds: speeds.unwrap_or_default(),
        trails: table.optional("trails", Field::count)?.unwrap_or(0).min(kind.count as u64) as usize,
    };
    Ok((gas, kind))
}

fn ball(table: &Section, dimensions: usize) -> Result<Ball> {
    let position = table.need("position")?;
    Ok(Ball {
        position: position.vector(Length, dimensions)?,
        velocity: table.optional("velocity", |field| field.vector(Speed, dimensions))?.unwrap_or_default(),
        trail: table.optional("trail", Field::flag)?.unwrap_or(false),
        origin: position.origin().clone(),
    })
}

fn from_option(field: Field) -> bool {
    matches!(field.origin(), Origin::Option(_))
}

fn container(table: &Section, kinds: &[Kind]) -> Result<Container> {
    let (size, packing) = (table.get("size"), table.get("packing"));
    let listed = size.filter(|size| size.is_list()).map(|size| size.items().len().clamp(2, 3));
    let given = table.optional("dimensions", |field| field.choice(&[("2", 2), ("3", 3)]))?;
    let dimensions = given.or(listed).unwrap_or(3);

    let mut container = Container { dimensions, size: DVec3::ZERO, periodic: [false; 3] };
    // Reads a key that has one value for all axes, or one for each.
    let each_axis = |field: Field<'_>, set: &mut dyn FnMut(usize, Field) -> Result<()>| match field.is_list() {
        true => field.per_axis(dimensions)?.enumerate().try_for_each(|(axis, item)| set(axis, item)),
        false => (0..dimensions).try_for_each(|axis| set(axis, field)),
    };
    // An option that sets one of the two replaces the other.
    match (size.filter(|&size| from_option(size) || !packing.is_some_and(from_option)), packing) {
        (Some(size), Some(packing)) if from_option(size) == from_option(packing) => {
            return Err(packing.error("give the box a `size` or a `packing`, not both"));
        }
        (Some(size), _) => {
            each_axis(size, &mut |axis, item| item.positive(Length).map(|side| container.size[axis] = side))?
        }
        (None, Some(packing)) => {
            let filled: f64 = kinds.iter().map(|kind| kind.count as f64 * ball_volume(kind.radius, dimensions)).sum();
            if filled == 0.0 {
                return Err(packing.error("with no atoms, the box needs a `size`"));
            }
            let side = (filled / packing.positive(Number)?).powf(1.0 / dimensions as f64);
            (0..dimensions).for_each(|axis| container.size[axis] = side);
        }
        (None, None) => return Err(table.origin().error("[box] needs `size` or `packing`")),
    }
    if let Some(boundary) = table.get("boundary") {
        let choices = [("walls", false), ("periodic", true)];
        each_axis(boundary, &mut |axis, item| {
            item.choice(&choices).map(|periodic| container.periodic[axis] = periodic)
        })?;
    }
    Ok(container)
}

fn times(table: &Section) -> Result<(f64, Option<f64>)> {
    let warm_up = table.optional("warm_up", |field| field.not_negative(Time))?.unwrap_or(0.0);
    let until = table.optional("until", |field| field.not_negative(Time))?;
    if until.is_none_or(|until| until > warm_up) || warm_up == 0.0 {
        return Ok((warm_up, until));
    }
    // Asking for a short run of a scene that has a long warm-up means asking to see the warm-up.
    if table.get("until").is_some_and(from_option) && !table.get("warm_up").is_some_and(from_option) {
        return Ok((0.0, until));
    }
    Err(table.need("warm_up")?.error("this must be earlier than `until`, which also counts from time 0"))
}
