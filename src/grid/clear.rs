//! Checks atoms that were given one by one.

use super::{Barriers, Grid};
use crate::{
    Error, Result,
    model::{Atom, Model},
    units::{Quantity::Length, Units, significant},
};

/// They may overlap by this fraction, since the GPU engine or a file may have rounded them.
const ROUNDING: f64 = 1e-4;

/// Refuses atoms that are outside the box or not clear of everything.
pub fn check_clear(model: &Model, atoms: &[Atom], units: Units) -> Result<()> {
    let (container, barriers) = (&model.container, Barriers::new(model));
    for (id, atom @ &Atom { position, velocity, .. }) in atoms.iter().enumerate() {
        let radius = model.kind(atom).radius * (1.0 - 2.0 * ROUNDING);
        let is_inside =
            |axis: usize| (radius..=container.size[axis] - radius).contains(&(position - container.origin)[axis]);
        let fault = if !(position.is_finite() && velocity.abs().max_element() <= 1e40 && velocity.is_finite()) {
            "has a position or a velocity that is out of range"
        } else if container.dimensions == 2 && (position.z != 0.0 || velocity.z != 0.0) {
            "has a z or a vz, and the scene is flat"
        } else if !container.walled_axes().all(is_inside) {
            "is outside the box, which spans 0 to its size, or in a wall"
        } else if barriers.block(&model.parts, position, radius, 1e-3 * radius) {
            "overlaps a partition, a paddle or an obstacle"
        } else {
            continue;
        };
        let place = position.to_array().map(|own| units.show(own, Length)).join(", ");
        return Err(Error::input(format!("atom {id} {fault}: it is at {place} (atoms count from 0, balls first)")));
    }
    match Grid::new(model, atoms, 0.5).deepest_overlap() {
        Some((depth, [a, b])) if depth > ROUNDING => Err(Error::input(format!(
            "atoms {a} and {b} overlap by {}% of their contact distance (they count from 0, balls first)",
            significant(100.0 * depth, 2)
        ))),
        _ => Ok(()),
    }
}
