//! Hits on things that are not atoms: the walls, plates and obstacles. When they come, and what they do.

use glam::DVec3;
use rand::{RngExt, rngs::ChaCha8Rng};
use rand_distr::{Exp1, StandardNormal};
use serde::{Deserialize, Serialize};

use super::collide::rebound;
use crate::{
    flight::Flight,
    grid::Barriers,
    model::{self, Container, Kind, Model, Plate, Tally, Wall},
};

/// An atom may be this many radii into a plate through rounding alone.
const SLACK: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Surface {
    /// A wall or a plate, and the face through which the atom meets it, numbered like the sides of the box.
    Flat {
        surface: u8,
        face: u8,
    },
    Obstacle(u16),
}

/// How long until an atom in straight flight meets a still wall, and which.
#[inline]
pub fn next_wall(container: &Container, flight: &Flight, radius: f64) -> (f64, Surface) {
    let mut first = (f64::INFINITY, 0);
    for axis in (0..3).filter(|&axis| !container.periodic[axis]) {
        let speed = flight.velocity[axis];
        let up = speed > 0.0;
        let turn = container.origin[axis] + [radius, container.size[axis] - radius][usize::from(up)];
        let wait = (turn - flight.position[axis]) / speed;
        first = std::hint::select_unpredictable(
            (speed != 0.0) & (wait < first.0),
            (wait, 2 * axis as u8 + u8::from(up)),
            first,
        );
    }
    (first.0, Surface::Flat { surface: first.1, face: first.1 })
}

/// How long until an atom meets a surface, and which. The model's walls and paddles have been moving for `age`.
pub fn next(model: &Model, barriers: &Barriers, age: f64, flight: Flight, radius: f64) -> (f64, Surface) {
    let mut first = (f64::INFINITY, Surface::Flat { surface: 0, face: 0 });
    for side in model.container.sides() {
        let (axis, face, speed) = (side / 2, side as u8, model.parts.walls[side].velocity);
        let relative = Flight { velocity: flight.velocity - speed, ..flight };
        let plane = model.container.side(side) + speed * age - model::outward(face.into()) * radius;
        let wait = relative.wait_for_plane(axis, model::outward(face.into()), plane, f64::INFINITY);
        if wait < first.0 {
            first = (wait, Surface::Flat { surface: face, face });
        }
    }
    for (surface, plate) in (6..).zip(&model.parts.plates).filter(|(_, plate)| plate.present) {
        let position = flight.position - plate.center - plate.velocity * age;
        let relative = Flight { position, velocity: flight.velocity - plate.velocity, ..flight };
        for face in 0..2 * model.container.dimensions as u8 {
            if let Some(wait) = wait_for_face(plate, relative, radius, face).filter(|&wait| wait < first.0) {
                first = (wait, Surface::Flat { surface, face });
            }
        }
    }
    // Scenes with obstacles have walls all round, so an atom with no wall ahead is at rest.
    let has_pegs = first.0.is_finite() && !model.parts.obstacles.is_empty();
    let peg = has_pegs.then(|| barriers.first_hit(&model.parts, flight, radius, first.0)).flatten();
    peg.map_or(first, |(wait, index)| (wait, Surface::Obstacle(index)))
}

/// An atom is in a plate if it is within a radius of its plane, and not clear of its edge.
/// So a hit is the start of one of these, while the other holds.
fn wait_for_face(plate: &Plate, flight: Flight, radius: f64, face: u8) -> Option<f64> {
    let (axis, sign, slack) = (usize::from(face / 2), model::outward(face.into()), SLACK * radius);
    let edge = plate.edge(radius);
    let plane = match (axis == plate.axis, plate.is_paddle) {
        (true, _) => -sign * radius,
        (false, true) => -sign * edge[axis],
        (false, false) => sign * Some(edge[axis]).filter(|&edge| edge > 0.0)?,
    };
    let wait = Some(flight.wait_for_plane(axis, sign, plane, slack)).filter(|wait| wait.is_finite())?;
    let offset = flight.after(wait).position;
    (offset[plate.axis].abs() <= radius + slack && plate.solid_depth(offset, radius) >= -slack).then_some(wait)
}

/// The velocity of an atom after a hit, which is booked in the tally.
pub fn bounce(
    model: &mut Model,
    hit: Surface,
    flight: Flight,
    kind: Kind,
    rng: &mut ChaCha8Rng,
    tally: &mut Tally,
) -> DVec3 {
    let parts = &mut model.parts;
    // `outward` points the way that the atom was going.
    let (outward, wall) = match hit {
        Surface::Flat { surface, face } => {
            let axis = usize::from(face / 2);
            let plate = || Wall { velocity: parts.plates[usize::from(surface) - 6].velocity[axis], ..Wall::default() };
            let wall = parts.walls.get(usize::from(surface)).copied().unwrap_or_else(plate);
            (
                DVec3::AXES[axis] * model::outward(face.into()),
                Wall { velocity: wall.velocity * model::outward(face.into()), ..wall },
            )
        }
        Surface::Obstacle(index) => {
            let peg = &mut parts.obstacles[usize::from(index)];
            peg.present = !peg.vanishes;
            ((peg.position - flight.position).normalize(), Wall { restitution: peg.restitution, ..Wall::default() })
        }
    };
    let (before, mass, restitution) = (flight.velocity, kind.mass, wall.restitution * kind.restitution);
    let approach = before.dot(outward) - wall.velocity;
    let mut along = before - outward * before.dot(outward);
    let (mut away, guarded) = rebound(approach, restitution, parts.rest_speed, parts.gravity.dot(outward) > 0.0);
    let give = mass * wall.recoil();
    if let Some(kt) = wall.thermal_energy {
        // Fast atoms leave a gas more often than slow ones, so the speed across the wall is not Gaussian.
        let thermal = (kt / mass).sqrt();
        away = thermal * (2.0 * (1.0 + give) * rng.sample::<f64, _>(Exp1)).sqrt();
        for axis in model.container.axes().filter(|&axis| outward[axis] == 0.0) {
            along[axis] = thermal * rng.sample::<f64, _>(StandardNormal);
        }
    } else {
        tally.guarded_collisions += u64::from(guarded);
    }
    // A piston gives way. It learns of that only at its next kick, so the atom must still leave it now.
    away = ((away - give * approach) / (1.0 + give)).max(0.5 * away.min(parts.rest_speed));
    let after = along + outward * (wall.velocity - away);

    let impulse = mass * (approach + away);
    let work = -impulse * (wall.velocity + 0.5 * impulse * wall.recoil());
    let gain = 0.5 * mass * (after - before).dot(after + before);
    tally.ledger.work += work;
    match hit {
        Surface::Flat { surface, face } => {
            let surface = usize::from(surface);
            tally.wall_collisions[surface] += 1;
            let plate = surface.checked_sub(6).map(|plate| &parts.plates[plate]);
            let across = impulse * f64::from(plate.is_none_or(|plate| usize::from(face / 2) == plate.axis));
            tally.wall_impulse[surface] += plate.map_or(across, |_| across * model::outward(face.into()));
            tally.species_push[kind.species] += plate.map_or(impulse, |_| 0.0);
            if parts.partitions().next().is_some() && plate.is_none_or(|plate| !plate.is_paddle) {
                tally.chamber_impulse[parts.chamber_of(flight.position)] += across;
            }
            tally.wall_work.get_mut(surface).into_iter().for_each(|total| *total += work);
            if wall.thermal_energy.is_some() {
                tally.wall_heat[surface] += gain - work;
                tally.ledger.heat += gain - work;
            }
        }
        Surface::Obstacle(_) => tally.obstacle_collisions += 1,
    }
    if wall.thermal_energy.is_none() && (guarded || restitution < 1.0) {
        tally.ledger.dissipated += work - gain;
    }
    after
}
