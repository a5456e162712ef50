//! What the keys of a scene file mean. `docs/scene-files.md` lists them.

use std::path::Path;

use super::{
    AtomTable, Ball, Coloring, Gas, Law, Measure, Measurement, Plot, Scene, Speeds, View, actions,
    document::{Node, Origin},
    given::Sort,
    parts,
    section::{Field, Section, suggestion},
};
use crate::{
    Result,
    model::{Action, Container, Kind, MAX_KINDS, MAX_SPECIES, MAX_TRAILS, Model, ball_volume},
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

const SCENE_KEYS: &[&str] = &[
    "title",
    "lesson",
    "seed",
    "units",
    "start",
    "box",
    "gas",
    "ball",
    "wall",
    "partition",
    "paddle",
    "obstacle",
    "action",
    "collisions",
    "run",
    "view",
];
const GAS_KEYS: &[&str] = &[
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
const BALL_KEYS: &[&str] =
    &["position", "velocity", "mass", "radius", "trail", "drag", "friction", "restitution", "sticky", "tether"];

/// The mass and the radius of a known gas.
pub fn known_gas(name: &str, units: Units) -> Option<[f64; 2]> {
    let plain = name.trim().replace('₂', "2");
    let gas =
        GASES.iter().find(|gas| units == Units::Si && gas.0.iter().any(|name| name.eq_ignore_ascii_case(&plain)))?;
    Some([gas.1 * DALTON, gas.2 / 2e12])
}

/// `atoms` stand in for a `start` file, which is otherwise looked for beside the file called `name`.
pub fn scene(document: &Node, name: &str, atoms: Option<AtomTable>) -> Result<Scene> {
    let root = Section::root(document, Units::Si, SCENE_KEYS)?;
    let units = root.optional("units", |field| field.choice(&[("si", Units::Si), ("reduced", Units::Reduced)]))?;
    let from_file = |field: Field| {
        let folder = Path::new(name).parent().filter(|_| !from_option(field)).unwrap_or(Path::new(""));
        AtomTable::read(&folder.join(field.text()?), units)
    };
    let atoms = atoms.map_or_else(|| root.optional("start", from_file), |atoms| Ok(Some(atoms)))?;
    let units = units.or(atoms.as_ref().and_then(|atoms| atoms.units)).unwrap_or_default();
    let root = Section::root(document, units, SCENE_KEYS)?;
    let (gas_tables, ball_tables) = (root.sections("gas", GAS_KEYS)?, root.sections("ball", BALL_KEYS)?);
    if let Some(extra) = ball_tables.iter().chain(&gas_tables).nth(MAX_KINDS) {
        return Err(extra.origin().error(format!("a scene holds at most {MAX_KINDS} [[ball]] and [[gas]] tables")));
    }
    let sorted = atoms.as_ref().map(|atoms| atoms.sorted(&gas_tables, ball_tables.len(), units)).transpose()?;
    let (sorts, given) = sorted.unzip();

    // Balls come first among the kinds and the atoms, so a ball's id is its place in the file.
    let gas_kinds: Vec<_> = match &sorts {
        Some(sorts) => {
            sorts.iter().map(|sort| sort.table.map_or(Ok(sort.kind), |table| slowed(table, sort.kind))).collect()
        }
        None => gas_tables.iter().enumerate().map(|(index, table)| gas_kind(table, index, units)).collect(),
    };
    let ball_species = gas_kinds.len().min(MAX_SPECIES - 1);
    let ball_kinds = ball_tables.iter().map(|table| ball_kind(table, ball_species));
    let kinds = ball_kinds.chain(gas_kinds).collect::<Result<Vec<_>>>()?;
    let file_box = atoms.as_ref().and_then(|atoms| atoms.container);
    if file_box.is_none() {
        root.need("box")?;
    }
    let box_table = root.section("box", &["size", "packing", "dimensions", "boundary", "gravity", "restitution"])?;
    let container = container(&box_table, &kinds, file_box)?;
    let gases: Result<Vec<_>> = match (&sorts, &given) {
        (Some(sorts), Some(given)) => sorts.iter().map(|sort| given_gas(sort, given.are_moving, &container)).collect(),
        _ => gas_tables.iter().enumerate().map(|(index, table)| gas(table, index, &container, None)).collect(),
    };
    let gases = gases?;
    let balls = ball_tables.iter().map(|table| ball(table, container.dimensions)).collect::<Result<Vec<_>>>()?;
    let collisions = root.section("collisions", &["restitution", "rest_speed"])?;
    let mut model = Model { container, kinds, parts: Default::default() };
    parts::read(&mut model, &root, &box_table, &collisions, &ball_tables)?;

    let run_keys =
        ["warm_up", "until", "kick_interval", "figures", "measure", "profile_axis", "pair_range", "diffusion_time"];
    let run = root.section("run", &run_keys)?;
    let (warm_up, until) = times(&run)?;
    let mut scene = Scene {
        title: root.optional("title", Field::text)?.unwrap_or(name).into(),
        lesson: root.optional("lesson", Field::text)?.unwrap_or_default().into(),
        seed: root.optional("seed", Field::count)?.unwrap_or(1),
        units,
        measure: measure(&run, &model)?,
        model,
        gases,
        given: given.map(Into::into),
        balls,
        warm_up,
        until,
        times_are_fixed: ["warm_up", "until"].map(|key| run.get(key).is_some_and(from_option)),
        kick_interval: run.optional("kick_interval", |field| field.positive(Time))?,
        actions: Vec::new(),
        figures: run.optional("figures", |field| field.choices(Law::NAMES))?.unwrap_or_default(),
        view: view(&root.section("view", &["color", "trail_length", "arrows", "labels", "time_speed", "plots"])?)?,
    };
    scene.take_given_temperatures();
    scene.actions = actions::read(&root, &scene)?;
    let rest_speed = collisions.optional("rest_speed", |field| field.positive(Speed))?;
    scene.model.parts.rest_speed = rest_speed.unwrap_or_else(|| usual_rest_speed(&scene));
    // Figures, arrows, labels and strings all follow the balls' paths.
    let needs_paths = scene.figures.iter().any(|law| law.needs_paths()) || scene.view.arrows || scene.view.labels;
    scene.balls.iter_mut().for_each(|ball| ball.trail |= needs_paths);
    scene.model.parts.tethers.iter().for_each(|tether| scene.balls[tether.ball].trail = true);
    scene
        .gases
        .iter_mut()
        .zip(&scene.model.kinds[scene.balls.len()..])
        .for_each(|(gas, kind)| gas.trails = gas.trails.min(kind.count));
    if scene.trails() > MAX_TRAILS {
        return Err(crate::Error::input(format!(
            "{} atoms have a trail, and the limit is {MAX_TRAILS}",
            scene.trails()
        )));
    }
    Ok(scene)
}

/// A thousandth of the scene's speeds, or under gravity the speed that makes a hop of a two-thousandth of a diameter.
fn usual_rest_speed(scene: &Scene) -> f64 {
    let mut model = scene.model.clone();
    let (mut gravity, mut speed) = (model.parts.gravity.length(), scene.typical_speed());
    for timed in &scene.actions {
        match timed.action {
            Action::Gravity(new) => gravity = gravity.max(new.length()),
            Action::MoveWall { side, velocity, drive } => {
                (model.parts.walls[side].velocity, model.parts.walls[side].drive) = (velocity, drive);
                speed = speed.max(model.driving_speed());
            }
            Action::Nudge { velocity, .. } | Action::MovePaddle { velocity, .. } => {
                speed = speed.max(velocity.length())
            }
            _ => {}
        }
    }
    let diameter = model.kinds.iter().map(|kind| 2.0 * kind.radius).reduce(f64::min).unwrap_or(0.0);
    // Between atoms of nanometres, real gravity is far too weak to set the scale.
    (0.03 * (gravity * diameter).sqrt()).max(if gravity > 0.0 { 1e-4 } else { 1e-3 } * speed)
}

fn view(table: &Section) -> Result<View> {
    let color =
        table.optional("color", |field| field.choice(&[("speed", Coloring::Speed), ("species", Coloring::Species)]))?;
    Ok(View {
        color: color.unwrap_or_default(),
        trail_length: table.optional("trail_length", |field| field.not_negative(Time))?,
        arrows: table.switch("arrows")?,
        labels: table.switch("labels")?,
        time_speed: table.optional("time_speed", |field| field.positive(Time))?,
        plots: table.optional("plots", |field| field.choices(Plot::NAMES))?,
    })
}

fn measure(run: &Section, model: &Model) -> Result<Measure> {
    let all = |field: Field| field.items().any(|name| name.choice(&[("all", ())]).is_ok());
    let wanted = run.optional("measure", |field| match all(field) {
        true => Ok(Measurement::NAMES.iter().map(|named| named.1).collect()),
        false => field.choices(Measurement::NAMES),
    })?;
    let (container, parts) = (&model.container, &model.parts);
    // The axis along which the gas is likeliest to vary.
    let interest = |axis: usize| {
        let walls = [parts.walls[2 * axis], parts.walls[2 * axis + 1]];
        let is_heated = walls[0].thermal_energy.zip(walls[1].thermal_energy).is_some_and(|(low, high)| low != high);
        let is_divided = parts.plates.iter().any(|plate| plate.axis == axis && !plate.is_paddle);
        let is_moving = walls.iter().any(|wall| wall.can_move());
        (parts.gravity[axis] != 0.0, is_heated, is_divided, is_moving, container.size[axis].to_bits())
    };
    let usual = container.axes().rev().max_by_key(|&axis| interest(axis)).unwrap_or(0);
    let axes = &[("x", 0), ("y", 1), ("z", 2)][..container.dimensions];
    let longest = 16.0 * crate::grid::ordinary_radius(model);
    Ok(Measure {
        wanted: wanted.unwrap_or_default(),
        profile_axis: run.optional("profile_axis", |field| field.choice(axes))?.unwrap_or(usual),
        pair_range: run.optional("pair_range", |field| {
            Some(field.positive(Length)?)
                .filter(|&range| range <= longest)
                .ok_or_else(|| field.error("the limit is 8 diameters"))
        })?,
        diffusion_time: run.optional("diffusion_time", |field| field.positive(Time))?,
    })
}

/// The keys that gases and balls share.
fn slowed(table: &Section, kind: Kind) -> Result<Kind> {
    let drag = table.optional("drag", |field| field.not_negative(Rate))?.unwrap_or(0.0);
    let friction = table.optional("friction", |field| field.not_negative(Acceleration))?.unwrap_or(0.0);
    Ok(Kind { drag, friction, restitution: table.optional("restitution", Field::restitution)?.unwrap_or(1.0), ..kind })
}

fn ball_kind(table: &Section, species: usize) -> Result<Kind> {
    let (mass, radius) = (table.need("mass")?.positive(Mass)?, table.need("radius")?.positive(Length)?);
    slowed(
        table,
        Kind { mass, radius, species, count: 1, is_ball: true, sticky: table.switch("sticky")?, ..Kind::default() },
    )
}

fn gas_kind(table: &Section, index: usize, units: Units) -> Result<Kind> {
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
        count: super::checked_count(table.need("count")?.count()?)?,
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

fn given_gas(sort: &Sort, is_moving: bool, container: &Container) -> Result<Gas> {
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
fn gas(table: &Section, index: usize, container: &Container, temperature: Option<f64>) -> Result<Gas> {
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

fn ball(table: &Section, dimensions: usize) -> Result<Ball> {
    let position = table.need("position")?;
    Ok(Ball {
        position: position.vector(Length, dimensions)?,
        velocity: table.optional("velocity", |field| field.vector(Speed, dimensions))?.unwrap_or_default(),
        trail: table.switch("trail")?,
        origin: position.origin().clone(),
    })
}

fn from_option(field: Field) -> bool {
    matches!(field.origin(), Origin::Option(_))
}

/// `from_file` is the box of the start file, which holds where the table says nothing.
fn container(table: &Section, kinds: &[Kind], from_file: Option<Container>) -> Result<Container> {
    let (size, packing) = (table.get("size"), table.get("packing"));
    let listed = size.filter(|size| size.is_list()).map(|size| size.items().len().clamp(2, 3));
    let given = table.optional("dimensions", |field| field.choice(&[("2", 2), ("3", 3)]))?;
    let dimensions = given.or(listed).or(from_file.map(|container| container.dimensions)).unwrap_or(3);

    let mut container = Container { dimensions, ..Container::default() };
    for (axis, given) in from_file.iter().flat_map(|given| (0..dimensions).map(move |axis| (axis, given))) {
        (container.size[axis], container.periodic[axis]) = (given.size[axis], given.periodic[axis]);
    }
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
            if packing.positive(Number)? >= 1.0 {
                return Err(packing.error(
                    "a packing of 1 or more cannot be reached: it is the fraction of the box that the atoms fill",
                ));
            }
            let side = (filled / packing.positive(Number)?).powf(1.0 / dimensions as f64);
            (0..dimensions).for_each(|axis| container.size[axis] = side);
        }
        (None, None) if container.is_sound() => {}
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
