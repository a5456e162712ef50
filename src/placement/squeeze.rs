//! Finds room in a gas that is close to its jam. The atoms are taken as soft and a little too large, and all slide
//! downhill together until their true sizes are clear, by the FIRE method of Bitzek and others (2006).

use glam::DVec3;

use crate::{
    grid::{Grid, Nearby},
    model::{Atom, Container, Model},
};

/// By how much the atoms are too large, at first and at last. The more, the wider the gaps that are left.
const SWELLING: [f64; 2] = [0.02, 2e-5];
/// The time step, for springs and masses of 1: at first and at most.
const STEP: [f64; 2] = [0.1, 0.6];
/// The share of the velocity that is turned downhill.
const STEERING: f64 = 0.1;
/// The atoms have come to rest if their energy falls by less than this share in so many steps.
const PROGRESS: f64 = 0.05;
const PATIENCE: usize = 60;
/// Overlaps this deep, in the root of the mean square, mean a jam that less swelling will not cure.
const JAMMED: f64 = 3.0;

/// Moves the atoms after the `fixed` ones, each within the region of its kind. Returns whether none overlap.
pub fn place(model: &Model, atoms: &mut [Atom], fixed: usize, regions: &[Container]) -> bool {
    let (mut grid, mut nearby) = (Grid::reaching(model, atoms, 1.0 + SWELLING[0]), Nearby::default());
    let (mut velocities, mut forces) = (vec![DVec3::ZERO; atoms.len()], vec![DVec3::ZERO; atoms.len()]);
    let (mut swelling, mut step, mut earlier) = (SWELLING[0], STEP[0], f64::INFINITY);
    for done in 1.. {
        let (mut energy, mut contacts, mut is_clear) = (0.0, 0.0, true);
        for (i, force) in forces.iter_mut().enumerate().skip(fixed) {
            let (position, radius, region) =
                (grid.sites[i].position, grid.radius(i), &regions[grid.sites[i].kind as usize]);
            *force = DVec3::ZERO;
            let mut press = |away: DVec3, distance: f64, contact: f64| {
                let depth = (1.0 + swelling) * contact - distance;
                if depth > 0.0 {
                    *force += away * depth;
                    (energy, contacts, is_clear) =
                        (energy + (depth / contact).powi(2), contacts + 1.0, is_clear && distance > contact);
                }
            };
            grid.search(i, &mut nearby, |_, other, shift| {
                let away = position - other.position - shift;
                press(away.normalize_or(DVec3::X), away.length(), radius + grid.radii[other.kind as usize]);
            });
            for side in region.sides() {
                let inward = -crate::model::outward(side);
                press(inward * DVec3::AXES[side / 2], inward * (position[side / 2] - region.side(side)), radius);
            }
        }
        if is_clear {
            break;
        }
        if done % PATIENCE == 0 {
            if energy > (1.0 - PROGRESS) * earlier {
                if swelling < SWELLING[1] || (energy / contacts).sqrt() > JAMMED * swelling {
                    return false;
                }
                (swelling, energy) = (0.25 * swelling, f64::INFINITY);
            }
            earlier = energy;
        }
        let sum = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f64>();
        let is_downhill = sum(&forces, &velocities) >= 0.0;
        let steering = STEERING * (sum(&velocities, &velocities) / sum(&forces, &forces).max(f64::MIN_POSITIVE)).sqrt();
        step = if is_downhill { (1.1 * step).min(STEP[1]) } else { 0.5 * step };
        for (i, (velocity, &force)) in velocities.iter_mut().zip(&forces).enumerate().skip(fixed) {
            *velocity = f64::from(is_downhill) * ((1.0 - STEERING) * *velocity + steering * force) + step * force;
            let moved = grid.sites[i].position + (step * *velocity).clamp_length_max(0.2 * grid.radius(i));
            grid.relocate(i, model.container.wrap(moved));
        }
    }
    atoms.iter_mut().zip(&grid.sites).for_each(|(atom, site)| atom.position = site.position);
    true
}
