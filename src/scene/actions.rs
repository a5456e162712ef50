//! Reads the `[[action]]` tables.

use super::{
    Scene, checked_count,
    document::Node,
    parts::{self, region},
    section::{Field, Section, suggestion},
};
use crate::{
    Result,
    model::{Action, MAX_FRAGMENTS, Timed},
    units::Quantity::*,
};

/// The key that says what an action does, and the others that go with it. The first that a table has is its verb.
const VERBS: [(&str, &[&str]); 13] = [
    ("wall", &parts::WALL_KEYS),
    ("partition", &["open", "opening"]),
    ("paddle", &["velocity"]),
    ("add", &["gas", "temperature", "region"]),
    ("remove", &["gas"]),
    ("nudge", &["velocity"]),
    ("burst", &["fragments", "speed"]),
    ("temperature", &[]),
    ("heat", &["gas", "liquid"]),
    ("thermostat", &["time"]),
    ("gravity", &[]),
    ("restitution", &[]),
    ("reverse", &[]),
];

const TIMES: [&str; 2] = ["at", "every"];

/// All the keys that an action can have, after these.
fn keys(first: &[&'static str]) -> Vec<&'static str> {
    let mut keys = first.to_vec();
    for key in VERBS.iter().flat_map(|(verb, others)| std::iter::once(verb).chain(*others)) {
        if !keys.contains(key) {
            keys.push(key);
        }
    }
    keys
}

pub fn read(root: &Section, scene: &Scene) -> Result<Vec<Timed>> {
    let (mut all, until) = (Vec::new(), scene.until());
    for table in root.sections("action", &keys(&TIMES))? {
        let at = table.need("at")?.not_negative(Time)?;
        let every = table.optional("every", |field| field.positive(Time))?;
        if every.is_some_and(|every| every < 1e-9 * until.max(at)) {
            return Err(table.need("every")?.error("the action would be repeated more than a billion times"));
        }
        all.extend(of_table(&table, scene)?.into_iter().map(|action| Timed { at, every, action }));
    }
    Ok(all)
}

pub fn read_untimed(table: &Node, scene: &Scene) -> Result<Vec<Action>> {
    of_table(&Section::root(table, scene.units, &keys(&[]))?, scene)
}

fn of_table(table: &Section, scene: &Scene) -> Result<Vec<Action>> {
    let nothing = || {
        let verbs = VERBS.map(|verb| verb.0).join(", ");
        table
            .origin()
            .error("this action does nothing")
            .with_help(format!("it needs one of {verbs}, and what to do with it"))
    };
    let (verb, others) = VERBS.into_iter().find(|verb| table.get(verb.0).is_some()).ok_or_else(nothing)?;
    table.only(verb, &[others, &TIMES].concat())?;
    Some(actions(verb, table, scene)?).filter(|actions| !actions.is_empty()).ok_or_else(nothing)
}

impl Scene {
    /// The gases that have this name, or the one that has this number.
    pub(super) fn gases_called(&self, field: Field) -> Result<Vec<usize>> {
        let (name, names) = (field.text()?, Vec::from_iter(self.gases.iter().map(|gas| gas.name.as_str())));
        match Vec::from_iter((0..names.len()).filter(|&gas| names[gas].eq_ignore_ascii_case(name))) {
            named if !named.is_empty() => Ok(named),
            _ if name.parse::<usize>().is_ok() => Ok(vec![field.index(names.len(), "gas")?]),
            _ => Err(field.error(format!("there is no gas \"{name}\"")).with_help(suggestion(name, &names))),
        }
    }
}

fn actions(verb: &str, table: &Section, scene: &Scene) -> Result<Vec<Action>> {
    let (field, model, container) = (table.need(verb)?, &scene.model, &scene.model.container);
    let partitions = model.parts.plates.iter().filter(|plate| !plate.is_paddle).count();
    let velocity = || table.need("velocity")?.vector(Speed, container.dimensions);
    let gas = table.optional("gas", |field| Ok(scene.gases_called(field)?[0]))?;
    if scene.gases.is_empty() && ["add", "remove", "temperature", "heat", "thermostat"].contains(&verb) {
        return Err(field.error("the scene has no [[gas]]"));
    }
    Ok(Vec::from_iter(Some(match verb {
        "wall" => {
            let sides =
                field.items().map(|side| parts::wall_changes(table, parts::side(side, container)?, model, false));
            return Ok(sides.collect::<Result<Vec<_>>>()?.concat());
        }
        "partition" => {
            let plate = field.index(partitions, "partition")?;
            let half = table
                .optional("opening", |field| parts::half_size(field, model.parts.plates[plate].axis, container))?;
            return Ok(Vec::from_iter(
                (half.is_some() || table.switch("open")?).then_some(Action::Open { plate, half }),
            ));
        }
        "paddle" => Action::MovePaddle {
            plate: partitions + field.index(model.parts.plates.len() - partitions, "paddle")?,
            velocity: velocity()?,
        },
        "add" => {
            let gas =
                gas.or((scene.gases.len() == 1).then_some(0)).ok_or_else(|| field.error("say which `gas` to add"))?;
            let own = scene.gases[gas].temperature * scene.units.boltzmann();
            Action::Add {
                kind: scene.balls.len() + gas,
                count: checked_count(field.count()?)?,
                thermal_energy: table.optional("temperature", Field::thermal_energy)?.unwrap_or(own),
                region: table.optional("region", |field| region(field, container))?,
            }
        }
        "remove" => {
            Action::Remove { kind: gas.map(|gas| scene.balls.len() + gas), count: checked_count(field.count()?)? }
        }
        "nudge" => Action::Nudge { atom: field.index(model.atoms(), "atom")?, velocity: velocity()? },
        "burst" => {
            let fragments = table.need("fragments")?;
            if !(2..=MAX_FRAGMENTS as u64).contains(&fragments.count()?) {
                return Err(fragments.error(format!("this must be from 2 to {MAX_FRAGMENTS}")));
            }
            let (ball, speed) = (field.index(scene.balls.len(), "ball")?, table.need("speed")?.not_negative(Speed)?);
            Action::Burst { ball, fragments: fragments.count()? as usize, speed }
        }
        "temperature" => Action::Temperature { thermal_energy: field.thermal_energy()? },
        "heat" if table.switch("liquid")? => match gas {
            Some(_) => return Err(table.need("liquid")?.error("give either this or `gas`")),
            None => Action::HeatLiquid { energy: field.quantity(Energy)? },
        },
        "heat" => {
            let energy = field.quantity(Energy)?;
            gas.map_or(Action::Heat { energy }, |gas| Action::HeatGas { kind: scene.balls.len() + gas, energy })
        }
        "thermostat" if ["off", "false"].contains(&&*field.text()?.to_lowercase()) => Action::Thermostat(None),
        "thermostat" => Action::Thermostat(Some(super::read::thermostat(field, table)?)),
        "gravity" => Action::Gravity(parts::gravity(field, container)?),
        "restitution" => Action::Restitution(field.restitution()?),
        _ => return Ok(Vec::from_iter(table.switch("reverse")?.then_some(Action::Reverse))),
    })))
}
