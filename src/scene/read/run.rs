//! The keys of `[run]` and `[view]`.

use crate::{
    Result,
    model::Model,
    scene::{
        Aid, Coloring, Measure, Measurement, Plot, View,
        section::{Field, Section},
    },
    units::Quantity::*,
};

pub(super) fn times(table: &Section) -> Result<(Option<f64>, Option<f64>)> {
    let warm_up = table.optional("warm_up", |field| field.not_negative(Time))?;
    let until = table.optional("until", |field| field.not_negative(Time))?;
    if until.zip(warm_up).is_none_or(|(until, warm_up)| until > warm_up || warm_up == 0.0) {
        return Ok((warm_up, until));
    }
    // Asking for a short run of a scene that has a long warm-up means asking to see the warm-up.
    if table.get("until").is_some_and(Field::is_from_option) && !table.get("warm_up").is_some_and(Field::is_from_option)
    {
        return Ok((Some(0.0), until));
    }
    Err(table.need("warm_up")?.error("this must be earlier than `until`, which also counts from time 0"))
}

pub(super) fn view(table: &Section) -> Result<View> {
    let color = table
        .optional("color", |field| field.choice(&[Coloring::NAMES, &[("neighbors", Coloring::Neighbours)]].concat()))?;
    Ok(View {
        color: color.unwrap_or(Coloring::Speed),
        trail_length: table.optional("trail_length", |field| field.not_negative(Time))?,
        arrows: table.switch("arrows")?,
        labels: table.switch("labels")?,
        time_speed: table.optional("time_speed", |field| field.positive(Time))?,
        plots: table.optional("plots", |field| field.choices(Plot::NAMES))?,
        show: table.optional("show", |field| field.choices(Aid::NAMES))?.unwrap_or_default(),
    })
}

pub(in crate::scene) fn measurements(field: Field) -> Result<Vec<Measurement>> {
    match field.items().any(|name| name.choice(&[("all", ())]).is_ok()) {
        true => Ok(Measurement::NAMES.iter().map(|named| named.1).collect()),
        false => field.choices(Measurement::NAMES),
    }
}

pub(super) fn measure(run: &Section, model: &Model) -> Result<Measure> {
    let wanted = run.optional("measure", measurements)?;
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
    Ok(Measure {
        wanted: wanted.unwrap_or_default(),
        profile_axis: run.optional("profile_axis", |field| field.choice(axes))?.unwrap_or(usual),
        pair_range: run.optional("pair_range", |field| match field.choice(&[("half", ())]) {
            // It is cut down to what the box allows.
            Ok(()) => Ok(1e30),
            Err(_) => field.positive(Length),
        })?,
        wavelength: run.optional("wavelength", |field| field.positive(Length))?,
        diffusion_time: run.optional("diffusion_time", |field| field.positive(Time))?,
    })
}
