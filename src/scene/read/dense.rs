//! The keys of dense matter: a spread of sizes, and `[growth]`.

use crate::{
    Result,
    model::{Action, Features, Growth, MAX_KINDS, Timed},
    scene::{
        Scene,
        section::{Field, Section},
        sizes::{Distribution, SIZES, Sizes},
    },
    units::{Quantity::*, significant},
};

/// Faster growth would no longer be a gas at a temperature, and slower would never end.
const RATES: std::ops::RangeInclusive<f64> = 1e-8..=0.5;

/// `radius` is the gas's, and there are so many `kinds` of atom before its sizes are added.
pub(super) fn sizes(table: &Section, radius: f64, kinds: usize) -> Result<Option<Sizes>> {
    let distribution = table.optional("size_distribution", |field| field.choice(Distribution::NAMES))?;
    let field = if distribution.is_some() { Some(table.need("polydispersity")?) } else { table.get("polydispersity") };
    let Some(field) = field else { return Ok(None) };
    let (polydispersity, distribution) = (field.not_negative(Number)?, distribution.unwrap_or(Distribution::Gaussian));
    if polydispersity > distribution.widest() {
        return Err(field
            .error(format!("the limit for this distribution is {}", distribution.widest()))
            .with_help("it is the diameters' standard deviation over their mean: 0.1 for 10%"));
    }
    if kinds + SIZES > MAX_KINDS {
        return Err(field.error(format!("the atoms would have more than {MAX_KINDS} different sizes")));
    }
    Ok((polydispersity > 0.0).then_some(Sizes { radius, polydispersity, distribution }))
}

/// Refuses to change the number of atoms while they grow, since the time that growth takes would change with it.
pub(super) fn check_actions(root: &Section, scene: &Scene) -> Result<()> {
    let is_early = |timed: &&Timed| scene.growth_end().is_some_and(|end| timed.at <= end);
    match scene
        .actions
        .iter()
        .filter(is_early)
        .any(|timed| matches!(timed.action, Action::Add { .. } | Action::Remove { .. }))
    {
        true => Err(root.need("growth")?.error("no action may add or remove atoms before the growth has ended")),
        false => Ok(()),
    }
}

pub(super) fn growth(root: &Section, scene: &Scene) -> Result<Option<Growth>> {
    let (table, model) = (root.section("growth", &["rate", "to"])?, &scene.model);
    if root.get("growth").is_none() {
        return Ok(None);
    }
    let rate = |field: Field| {
        let message = || format!("this must be from {:e} to {}", RATES.start(), RATES.end());
        Some(field.positive(Number)?).filter(|rate| RATES.contains(rate)).ok_or_else(|| field.error(message()))
    };
    let to = |field: Field| {
        let message =
            || format!("this must be above the start's packing, {}, and below 1", significant(model.packing(), 3));
        Some(field.positive(Number)?)
            .filter(|&to| to > model.packing() && to < 1.0)
            .ok_or_else(|| field.error(message()))
    };
    let thermal_energy = scene.held_energy();
    let needs = [
        (!model.container.has_walls(), "a periodic box"),
        (
            model.has_only(Features::THERMOSTAT | Features::ROTATION),
            "hard atoms, with no attraction, losses or apparatus",
        ),
        (scene.balls.is_empty() && scene.energy() > 0.0, "a gas that has a temperature, and no [[ball]]"),
    ];
    if let Some((_, need)) = needs.iter().find(|need| !need.0) {
        return Err(table.origin().error(format!("growth needs {need}")));
    }
    Ok(Some(Growth { rate: rate(table.need("rate")?)?, to: table.optional("to", to)?, thermal_energy }))
}
