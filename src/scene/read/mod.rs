//! What the keys of a scene file mean. `docs/scene-files.md` lists them.

mod atoms;
mod container;
mod dense;
mod real;
mod run;

use std::path::Path;

use atoms::{BALL_KEYS, GAS_KEYS, ball, ball_kind, gas, gas_kind, given_gas, slowed};
use container::container;
use real::real_kind;
pub(super) use real::thermostat;
pub(super) use run::measurements;
use run::{measure, times, view};

use super::{
    Law, Scene, actions,
    document::Node,
    given::Sort,
    parts,
    section::{Field, Section},
};
use crate::{
    Result,
    formats::{AtomTable, is_start},
    model::{Action, MAX_KINDS, MAX_SPECIES, MAX_TRAILS, Model},
    units::{FileUnits, Quantity::*, Units},
};

const SCENE_KEYS: &[&str] = &[
    "title",
    "lesson",
    "seed",
    "units",
    "start",
    "start_speed_unit",
    "box",
    "gas",
    "ball",
    "wall",
    "partition",
    "paddle",
    "obstacle",
    "action",
    "collisions",
    "pair",
    "thermostat",
    "growth",
    "run",
    "view",
];

/// `atoms` stand in for a `start` file, which is otherwise looked for beside the file called `name`.
pub fn scene(document: &Node, name: &str, atoms: Option<AtomTable>) -> Result<Scene> {
    let root = Section::root(document, Units::Si, SCENE_KEYS)?;
    let units = root.optional("units", |field| field.choice(&[("si", Units::Si), ("reduced", Units::Reduced)]))?;
    let speed_unit = root.optional("start_speed_unit", |field| speed_unit(field, &root))?;
    let from_file = |field: Field| {
        let folder = Path::new(name).parent().filter(|_| !field.is_from_option()).unwrap_or(Path::new(""));
        AtomTable::read(&folder.join(field.text()?), units, speed_unit)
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
            let kind = |sort: &Sort| sort.table.map_or(Ok(sort.kind), |table| slowed(table, sort.kind));
            sorts.iter().map(|sort| real_kind(sort.table, &sort.name, kind(sort)?, units)).collect()
        }
        None => gas_tables.iter().enumerate().map(|(index, table)| gas_kind(table, index, units)).collect(),
    };
    let ball_species = gas_kinds.len().min(MAX_SPECIES - 1);
    let ball_kinds = ball_tables.iter().map(|table| ball_kind(table, ball_species));
    let (mut kinds, mut sizes) = (ball_kinds.chain(gas_kinds).collect::<Result<Vec<_>>>()?, Vec::new());
    for (gas, table) in (ball_tables.len()..).zip(&gas_tables) {
        if let (Some(_), Some(field)) = (&sorts, table.get("polydispersity")) {
            return Err(field.error("the start gives the atoms, so this would have no effect"));
        }
        let own = sorts.is_none().then(|| dense::sizes(table, kinds[gas].radius, kinds.len())).transpose()?.flatten();
        own.inspect(|own| own.spread(&mut kinds, gas));
        sizes.push(own);
    }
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
    let mut gases = gases?;
    gases.iter_mut().zip(sizes).for_each(|(gas, sizes)| gas.sizes = sizes);
    let balls = ball_tables.iter().map(|table| ball(table, container.dimensions)).collect::<Result<Vec<_>>>()?;
    let collisions = root.section("collisions", &["restitution", "rest_speed"])?;
    let mut model = Model { container, kinds, parts: Default::default() };
    parts::read(&mut model, &root, &box_table, &collisions, &ball_tables)?;

    let run_keys = [
        "warm_up",
        "until",
        "kick_interval",
        "figures",
        "measure",
        "profile_axis",
        "pair_range",
        "diffusion_time",
        "wavelength",
    ];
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
        times_are_fixed: ["warm_up", "until"].map(|key| run.get(key).is_some_and(Field::is_from_option)),
        kick_interval: run.optional("kick_interval", |field| field.positive(Time))?,
        has_rest_speed: collisions.get("rest_speed").is_some(),
        actions: Vec::new(),
        changed_at: None,
        figures: run.optional("figures", |field| field.choices(Law::NAMES))?.unwrap_or_default(),
        view: view(
            &root.section("view", &["color", "trail_length", "arrows", "labels", "time_speed", "plots", "show"])?,
        )?,
    };
    scene.model.parts.pairs = real::pairs(&root, &scene)?;
    if root.get("thermostat").is_some() {
        let table = root.section("thermostat", &["temperature", "time"])?;
        if scene.gases.is_empty() {
            return Err(table.origin().error("a thermostat needs a [[gas]]"));
        }
        scene.model.parts.thermostat = Some(thermostat(table.need("temperature")?, &table)?);
    }
    if box_table.get("size").is_none_or(|size| !size.is_from_option() && box_table.get("packing").is_some()) {
        scene.model.container = scene.crystal_box().unwrap_or(scene.model.container);
    }
    scene.take_given_temperatures();
    scene.model.parts.growth = dense::growth(&root, &scene)?;
    if scene.model.parts.growth.is_some_and(|own| own.to.is_none()) && !scene.figures.contains(&Law::Jamming) {
        scene.figures.push(Law::Jamming);
    }
    scene.actions = actions::read(&root, &scene)?;
    dense::check_actions(&root, &scene)?;
    let rest_speed = collisions.optional("rest_speed", |field| field.positive(Speed))?;
    scene.model.parts.rest_speed = rest_speed.unwrap_or_else(|| usual_rest_speed(&scene));
    // Figures, arrows, labels and strings all follow the balls' paths.
    let needs_paths = scene.figures.iter().any(|law| law.needs_paths()) || scene.view.arrows || scene.view.labels;
    scene.balls.iter_mut().for_each(|ball| ball.trail |= needs_paths);
    scene.model.parts.tethers.iter().for_each(|tether| scene.balls[tether.ball].trail = true);
    let counts = Vec::from_iter(scene.gas_kinds().map(|own| own.1.count));
    scene.gases.iter_mut().zip(counts).for_each(|(gas, count)| gas.trails = gas.trails.min(count));
    if scene.trails() > MAX_TRAILS {
        return Err(crate::Error::input(format!(
            "{} atoms have a trail, and the limit is {MAX_TRAILS}",
            scene.trails()
        )));
    }
    Ok(scene)
}

/// A unit of speed by its symbol, or ASE's, which has none.
fn speed_unit(field: Field, root: &Section) -> Result<f64> {
    if !root.optional("start", Field::text)?.is_some_and(|path| is_start(path.as_ref())) {
        return Err(field.error("this has no effect unless `start` is a file that another program wrote, such as XYZ"));
    }
    match field.text()?.trim() {
        name if name.eq_ignore_ascii_case("ase") => Ok(FileUnits::of(Units::Si).speed),
        symbol => Units::Si.parse(&format!("1 {symbol}"), Speed).map_err(|why| field.error(why)),
    }
}

/// A thousandth of the scene's speeds, or under gravity the speed that makes a hop of a two-thousandth of a diameter.
pub(super) fn usual_rest_speed(scene: &Scene) -> f64 {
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
