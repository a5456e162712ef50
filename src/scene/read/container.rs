//! The size and the sides of the `[box]`.

use crate::{
    Result,
    model::{Container, Kind, ball_volume},
    scene::section::{Field, Section},
    units::Quantity::*,
};

/// `from_file` is the box of the start file, which holds where the table says nothing.
pub(super) fn container(table: &Section, kinds: &[Kind], from_file: Option<Container>) -> Result<Container> {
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
    match (size.filter(|&size| size.is_from_option() || !packing.is_some_and(Field::is_from_option)), packing) {
        (Some(size), Some(packing)) if size.is_from_option() == packing.is_from_option() => {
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
