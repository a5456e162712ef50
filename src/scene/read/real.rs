//! The keys of real gases: wells, rotation and the thermostat.

use crate::{
    Error, Result,
    gases::known_gas,
    model::{Kind, MAX_WELLS, Pair, Thermostat, Well},
    scene::{
        Scene,
        section::{Field, Section},
    },
    units::{Quantity::*, Units},
};

/// No two atoms attract with so many joules.
const DEEPEST: f64 = 1e-15;

/// An energy, or a temperature that stands for its kT.
fn depth(field: Field, units: Units) -> Result<f64> {
    let depth =
        field.quantity(Energy).or_else(|why| Ok(field.quantity(Temperature).map_err(|_| why)? * units.boltzmann()))?;
    match units == Units::Si && depth.abs() > DEEPEST {
        true => Err(field.error("a number with no unit is in joules").with_help("write it as \"124 K\" or \"10 meV\"")),
        false => Ok(depth),
    }
}

fn well(table: &Section, usual: Well, units: Units) -> Result<Well> {
    let range = |field: Field| {
        let message = || format!("this must be from {} to {} diameters", Well::RANGES.start(), Well::RANGES.end());
        Some(field.quantity(Number)?).filter(|range| Well::RANGES.contains(range)).ok_or_else(|| field.error(message()))
    };
    Ok(Well {
        depth: table.optional("well_depth", |field| depth(field, units))?.unwrap_or(usual.depth),
        range: table.optional("well_range", range)?.unwrap_or(usual.range),
    })
}

/// Gives a gas its well and its rotation, by its name and by its table if it has one.
pub(super) fn real_kind(table: Option<&Section>, name: &str, kind: Kind, units: Units) -> Result<Kind> {
    let attracts = table.map_or(Ok(false), |table| table.switch("attracts"))?;
    let known = known_gas(name, units, attracts);
    let kind = Kind { rotates: known.is_some_and(|gas| gas.is_molecule), ..kind };
    let Some(table) = table else { return Ok(kind) };
    let well = well(table, Well { depth: known.map_or(0.0, |gas| gas.well_depth), ..Well::default() }, units)?;
    match (table.get("attracts"), table.get("well_depth")) {
        (Some(field), None) if attracts && known.is_none() => {
            Err(field.error("only a known gas has a well of its own; give `well_depth`"))
        }
        (Some(field), Some(_)) if !attracts && well.depth > 0.0 => {
            Err(field.error("this is at odds with `well_depth`"))
        }
        _ => Ok(Kind {
            well,
            rotates: table.get("rotates").map_or(Ok(kind.rotates), |_| table.switch("rotates"))?,
            ..kind
        }),
    }
}

/// The `[[pair]]` tables.
pub(super) fn pairs(root: &Section, scene: &Scene) -> Result<Vec<Pair>> {
    let (mut pairs, kinds) = (Vec::<Pair>::new(), &scene.model.kinds);
    for table in root.sections("pair", &["gases", "well_depth", "well_range"])? {
        let field = table.need("gases")?;
        let gases = field.items().map(|gas| scene.gases_called(gas)).collect::<Result<Vec<_>>>()?;
        let [first, second] = &gases[..] else { return Err(field.error("this must name two gases, such as [0, 1]")) };
        if first.len().max(second.len()) > MAX_WELLS {
            return Err(field.error(format!("this covers more than {MAX_WELLS} sizes of atom")));
        }
        let earlier = pairs.len();
        for kinds_of in
            first.iter().flat_map(|a| second.iter().map(|b| [*a.min(b), *a.max(b)].map(|gas| scene.balls.len() + gas)))
        {
            if pairs[..earlier].iter().any(|pair| pair.kinds == kinds_of) {
                return Err(field.error("these two have a [[pair]] already"));
            }
            let well = well(&table, kinds[kinds_of[0]].well.mixed(kinds[kinds_of[1]].well), scene.units)?;
            if pairs.iter().all(|pair| pair.kinds != kinds_of) {
                pairs.push(Pair { kinds: kinds_of, well });
            }
        }
        if pairs.len() > MAX_WELLS * MAX_WELLS {
            return Err(Error::input(format!("the gases have more than {MAX_WELLS} different wells")));
        }
    }
    Ok(pairs)
}

/// `temperature` is the field that gives that, in a table that may also give the `time`.
pub(in crate::scene) fn thermostat(temperature: Field, table: &Section) -> Result<Thermostat> {
    temperature.positive(Temperature)?;
    Ok(Thermostat {
        thermal_energy: temperature.thermal_energy()?,
        time: table.optional("time", |field| field.positive(Time))?,
    })
}
