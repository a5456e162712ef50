//! Reads what acts on the atoms: gravity, restitution, walls, partitions, paddles, obstacles and tethers.

use glam::DVec3;

use super::section::{Field, Section};
use crate::{
    Result,
    model::{Action, Container, Drive, MAX_PLATES, Model, Obstacle, Plate, SIDES, Tether},
    units::Quantity::{self, *},
};

/// What `[[wall]]` can say of a wall, and an action too.
pub const WALL_KEYS: [&str; 9] =
    ["velocity", "to", "amplitude", "period", "mass", "load", "temperature", "insulate", "restitution"];
const MAX_OBSTACLES: usize = 4096;

pub fn read(
    model: &mut Model,
    root: &Section,
    box_table: &Section,
    collisions: &Section,
    balls: &[Section],
) -> Result<()> {
    let container = model.container;
    model.parts.gravity = box_table.optional("gravity", |field| gravity(field, &container))?.unwrap_or_default();
    model.parts.restitution = collisions.optional("restitution", Field::restitution)?.unwrap_or(1.0);
    if let Some(restitution) = box_table.optional("restitution", Field::restitution)? {
        container.sides().for_each(|side| model.parts.walls[side].restitution = restitution);
    }
    let mut seen = Vec::new();
    for table in root.sections("wall", &[&["side"], &WALL_KEYS[..]].concat())? {
        let side = side(table.need("side")?, &container)?;
        if seen.contains(&side) {
            return Err(table.need("side")?.error(format!("the wall {} has been described already", SIDES[side])));
        }
        seen.push(side);
        let changes = wall_changes(&table, side, model, true)?;
        let wall = &mut model.parts.walls[side];
        for change in changes {
            match change {
                Action::MoveWall { velocity, drive, .. } => (wall.velocity, wall.drive) = (velocity, drive),
                Action::HeatWall { thermal_energy, .. } => wall.thermal_energy = thermal_energy,
                Action::WallRestitution { restitution, .. } => wall.restitution = restitution,
                _ => {}
            }
        }
    }

    let partitions = root.sections("partition", &["axis", "position", "opening", "center"])?;
    let paddles = root.sections("paddle", &["axis", "position", "size", "velocity"])?;
    if let Some(extra) = partitions.iter().chain(&paddles).nth(MAX_PLATES) {
        return Err(extra.origin().error(format!("a scene holds at most {MAX_PLATES} partitions and paddles")));
    }
    let plates = partitions
        .iter()
        .map(|table| partition(table, &container))
        .chain(paddles.iter().map(|table| paddle(table, &container)));
    model.parts.plates = plates.collect::<Result<_>>()?;

    for table in root.sections("obstacle", &["position", "radius", "restitution", "vanishes", "repeat", "spacing"])? {
        obstacles(&table, &container, &mut model.parts.obstacles)?;
    }
    for (ball, table) in balls.iter().enumerate() {
        let Some(field) = table.get("tether") else { continue };
        let pivot = walled(field, &container)?.vector(Length, container.dimensions)?;
        let length = pivot.distance(table.need("position")?.vector(Length, container.dimensions)?);
        if length == 0.0 {
            return Err(field.error("this is the pivot, which must be away from the ball"));
        }
        if !model.parts.tethers.is_empty() && model.kinds.iter().any(|kind| kind.sticky) {
            return Err(field.error("a scene with sticky balls can have only one tether"));
        }
        model.parts.tethers.push(Tether { ball, pivot, length });
    }
    Ok(())
}

/// Passes a field on, if the box has no periodic axis for its part to be cut by.
pub fn walled<'a>(field: Field<'a>, container: &Container) -> Result<Field<'a>> {
    if container.periodic_axes().count() == 0 {
        Ok(field)
    } else {
        Err(field.error("this needs a box with walls on every side"))
    }
}

pub fn gravity(field: Field, container: &Container) -> Result<DVec3> {
    let gravity = field.vector(Acceleration, container.dimensions)?;
    match container.periodic_axes().any(|axis| gravity[axis] != 0.0) {
        true => Err(field.error("along a periodic axis everything would fall for ever; give that axis walls")),
        false => Ok(gravity),
    }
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

pub fn side(field: Field, container: &Container) -> Result<usize> {
    let sides: Vec<_> = SIDES.into_iter().zip(0..2 * container.dimensions).collect();
    let side = field.choice(&sides)?;
    if container.periodic[side / 2] { Err(field.error("that axis is periodic, and has no walls")) } else { Ok(side) }
}

/// The changes that a table makes to a wall. `at_start` says that the wall is still where the box puts it.
pub fn wall_changes(table: &Section, side: usize, model: &Model, at_start: bool) -> Result<Vec<Action>> {
    let has = |key| table.get(key).is_some();
    let velocity = table.optional("velocity", |field| field.quantity(Speed))?;
    let drives = [has("to"), has("amplitude") || has("period"), has("mass") || has("load")];
    if drives.iter().filter(|&&given| given).count() > 1 || (drives[1] && has("velocity")) {
        return Err(table.origin().error(
            "a wall moves in one way: by `velocity` and `to`, by `amplitude` and `period`, or by `mass` and `load`",
        ));
    }
    let drive = match drives {
        [true, ..] => {
            let (to, velocity) = (table.need("to")?.quantity(Length)?, table.need("velocity")?.quantity(Speed)?);
            if at_start && (to - model.container.side(side)) * velocity < 0.0 {
                return Err(table
                    .need("to")?
                    .error("the wall moves away from here: check the sign of `velocity`, which is along the axis"));
            }
            Some(Drive::Steady { to: Some(to) })
        }
        [_, true, _] => Some(Drive::Oscillation {
            amplitude: table.need("amplitude")?.quantity(Length)?,
            period: table.need("period")?.positive(Time)?,
        }),
        [.., true] => {
            let mass = table.need("mass")?.positive(Mass)?;
            let load =
                table.optional("load", |field| field.not_negative(Quantity::pressure(model.container.dimensions)))?;
            let piston = Drive::Piston { mass, load: load.unwrap_or(0.0) };
            piston.fault(model).map_or(Ok(Some(piston)), |why| Err(table.need("mass")?.error(why)))?
        }
        _ => velocity.map(|_| Drive::Steady { to: None }),
    };
    let thermal_energy =
        table.optional("temperature", |field| field.positive(Temperature).and(field.thermal_energy()))?;
    let insulate = table.switch("insulate")?;
    if insulate && thermal_energy.is_some() {
        return Err(table.need("insulate")?.error("an insulated wall has no `temperature`"));
    }
    let changes = [
        drive.map(|drive| Action::MoveWall { side, velocity: velocity.unwrap_or(0.0), drive }),
        (insulate || thermal_energy.is_some()).then_some(Action::HeatWall { side, thermal_energy }),
        table
            .optional("restitution", Field::restitution)?
            .map(|restitution| Action::WallRestitution { side, restitution }),
    ];
    Ok(changes.into_iter().flatten().collect())
}

fn axis(table: &Section, container: &Container) -> Result<usize> {
    let field = table.need("axis")?;
    let axis = field.choice(&[("x", 0), ("y", 1), ("z", 2)][..container.dimensions])?;
    if container.periodic[axis] { Err(field.error("this axis must have walls")) } else { Ok(axis) }
}

/// One length for each axis but `axis`, or one for them all. `rest` fills the components that are not given.
fn sideways(
    field: Field,
    axis: usize,
    container: &Container,
    rest: DVec3,
    read: fn(Field) -> Result<f64>,
) -> Result<DVec3> {
    let (mut vector, items) = (rest, field.items().collect::<Vec<_>>());
    if ![1, container.dimensions - 1].contains(&items.len()) {
        return Err(field.error("give one length, or one for each axis that runs along the sheet"));
    }
    for (other, item) in container.axes().filter(|&other| other != axis).zip(items.iter().cycle()) {
        vector[other] = read(*item)?;
    }
    Ok(vector)
}

pub fn half_size(field: Field, axis: usize, container: &Container) -> Result<DVec3> {
    sideways(walled(field, container)?, axis, container, DVec3::INFINITY, |item| Ok(0.5 * item.positive(Length)?))
}

fn partition(table: &Section, container: &Container) -> Result<Plate> {
    let axis = axis(table, container)?;
    let middle = 0.5 * container.size;
    let mut center = table
        .optional("center", |field| sideways(field, axis, container, middle, |item| item.quantity(Length)))?
        .unwrap_or(middle);
    center[axis] = table.optional("position", |field| field.positive(Length))?.unwrap_or(middle[axis]);
    if center[axis] >= container.size[axis] || !container.contains(center) {
        return Err(table.origin().error("the partition is outside the box"));
    }
    let closed = DVec3::new(0.0, 0.0, if container.dimensions == 3 { 0.0 } else { f64::INFINITY });
    let half = table.optional("opening", |field| half_size(field, axis, container))?.unwrap_or(closed);
    Ok(Plate { axis, center, half, is_paddle: false, velocity: DVec3::ZERO, present: true })
}

fn paddle(table: &Section, container: &Container) -> Result<Plate> {
    let axis = axis(table, container)?;
    let center = table.need("position")?.vector(Length, container.dimensions)?;
    if !container.contains(center) {
        return Err(table.need("position")?.error("the paddle is outside the box"));
    }
    let velocity = table.optional("velocity", |field| field.vector(Speed, container.dimensions))?.unwrap_or_default();
    Ok(Plate {
        axis,
        center,
        half: half_size(table.need("size")?, axis, container)?,
        is_paddle: true,
        velocity,
        present: true,
    })
}

/// One obstacle, or with `repeat` and `spacing` a grid of them.
fn obstacles(table: &Section, container: &Container, all: &mut Vec<Obstacle>) -> Result<()> {
    let first = Obstacle {
        position: walled(table.need("position")?, container)?.vector(Length, container.dimensions)?,
        radius: table.need("radius")?.positive(Length)?,
        restitution: table.optional("restitution", Field::restitution)?.unwrap_or(1.0),
        vanishes: table.switch("vanishes")?,
        present: true,
    };
    let (mut repeat, mut spacing) = ([1; 3], DVec3::ZERO);
    if table.get("repeat").or(table.get("spacing")).is_some() {
        spacing = table.need("spacing")?.vector(Length, container.dimensions)?;
        for (axis, item) in table.need("repeat")?.per_axis(container.dimensions)?.enumerate() {
            repeat[axis] = item.count()?.min(MAX_OBSTACLES as u64 + 1) as usize;
        }
    }
    let count: usize = repeat.iter().product();
    if all.len() + count > MAX_OBSTACLES {
        return Err(table.origin().error(format!("a scene holds at most {MAX_OBSTACLES} obstacles")));
    }
    let place = |k: usize| {
        DVec3::from_array([k % repeat[0], k / repeat[0] % repeat[1], k / repeat[0] / repeat[1]].map(|step| step as f64))
    };
    all.extend((0..count).map(|k| Obstacle { position: first.position + spacing * place(k), ..first }));
    Ok(())
}
