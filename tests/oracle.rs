//! The plainest exact dynamics there is: try all pairs, move everything to the first hit, repeat.
//! It shares no logic with either engine.

use std::collections::HashSet;

use gasbox::model::{Atom, Model, Start};
use glam::DVec3;

enum Hit {
    Wall(usize, usize),
    /// Two atoms, and the shift of the second one's periodic image.
    Pair(usize, usize, DVec3),
    /// The same at the edge of their well.
    Edge(usize, usize, DVec3),
}

/// The depth of the well between two atoms, and the distance at which it ends.
pub fn well(model: &Model, a: &Atom, b: &Atom) -> (f64, f64) {
    let (own, other, kinds) =
        (model.kind(a), model.kind(b), [a.kind.min(b.kind) as usize, a.kind.max(b.kind) as usize]);
    let usual = (
        (own.well.depth * other.well.depth).max(0.0).sqrt().copysign(own.well.depth),
        0.5 * (own.well.range + other.well.range),
    );
    let (depth, range) = model
        .parts
        .pairs
        .iter()
        .find(|pair| pair.kinds == kinds)
        .map_or(usual, |pair| (pair.well.depth, pair.well.range));
    (depth, range * (own.radius + other.radius))
}

/// The pairs that are within so many times the edge of their well, the later atom first, with its depth.
pub fn within(model: &Model, atoms: &[Atom], share: f64) -> Vec<((usize, usize), f64)> {
    let pairs = (0..atoms.len())
        .filter(|_| model.features().contains(gasbox::model::Features::WELLS))
        .flat_map(|i| (0..i).map(move |j| (i, j)));
    let bound = |(i, j): (usize, usize)| {
        let ((depth, edge), distance) = (
            well(model, &atoms[i], &atoms[j]),
            model.container.separation(atoms[i].position, atoms[j].position).length(),
        );
        (depth != 0.0 && distance < share * edge).then_some(((i, j), depth))
    };
    pairs.filter_map(bound).collect()
}

/// The atoms at time `until`, with the numbers of events between pairs and at walls.
pub fn run(start: &Start, until: f64) -> (Vec<Atom>, (u64, u64)) {
    let (model, container) = (&start.model, &start.model.container);
    let (gravity, restitution) = (model.parts.gravity, model.parts.restitution);
    let mut shifts = vec![DVec3::ZERO];
    for axis in container.periodic_axes() {
        let step = DVec3::AXES[axis] * container.size[axis];
        shifts = shifts.iter().flat_map(|&shift| [shift - step, shift, shift + step]).collect();
    }
    let shortest = container.periodic_axes().map(|axis| container.size[axis]).fold(f64::INFINITY, f64::min);
    let (mut atoms, mut hits, mut left) = (start.atoms.clone(), (0, 0), until);
    let mut bound = HashSet::<_>::from_iter(within(model, &atoms, 1.0 - 1e-9).into_iter().map(|own| own.0));
    while left > 0.0 {
        // No step is so long that an image outside the list could be reached.
        let top_speed = atoms.iter().map(|atom| atom.velocity.length()).fold(0.0, f64::max);
        let mut first = (left.min(0.2 * shortest / top_speed), None);
        let mut consider = |wait: f64, hit| {
            if wait < first.0 {
                first = (wait.max(0.0), Some(hit));
            }
        };
        for (i, a) in atoms.iter().enumerate() {
            let radius = model.kind(a).radius;
            for axis in container.walled_axes() {
                for (end, sign) in [(radius, -1.0), (container.size[axis] - radius, 1.0)] {
                    let (gap, speed, pull) =
                        (sign * (end - a.position[axis]), sign * a.velocity[axis], sign * gravity[axis]);
                    let wait = if pull == 0.0 {
                        gap / speed
                    } else {
                        ((speed * speed + 2.0 * pull * gap).sqrt() - speed) / pull
                    };
                    if wait > -1e-9 && speed + pull * wait > 0.0 {
                        consider(wait, Hit::Wall(i, axis));
                    }
                }
            }
            for (j, b) in atoms[..i].iter().enumerate() {
                let nearest = container.separation(a.position, b.position);
                let contact = radius + model.kind(b).radius;
                for &shift in if shortest < 10.0 * contact { &shifts[..] } else { &[DVec3::ZERO] } {
                    let (r, v) = (nearest + shift, b.velocity - a.velocity);
                    let discriminant = r.dot(v).powi(2) - v.dot(v) * (r.dot(r) - contact * contact);
                    if r.dot(v) < 0.0 && discriminant > 0.0 {
                        let wait = (-r.dot(v) - discriminant.sqrt()) / v.dot(v);
                        consider(wait, Hit::Pair(i, j, r + a.position - b.position));
                    }
                    let ((depth, edge), shift) = (well(model, a, b), r + a.position - b.position);
                    let discriminant = r.dot(v).powi(2) - v.dot(v) * (r.dot(r) - edge * edge);
                    if bound.contains(&(i, j)) && r == nearest {
                        consider((discriminant.sqrt() - r.dot(v)) / v.dot(v), Hit::Edge(i, j, shift));
                    } else if depth != 0.0 && r.dot(v) < 0.0 && discriminant > 0.0 {
                        consider((-r.dot(v) - discriminant.sqrt()) / v.dot(v), Hit::Edge(i, j, shift));
                    }
                }
            }
        }
        for atom in &mut atoms {
            atom.position += (atom.velocity + 0.5 * gravity * first.0) * first.0;
            atom.velocity += gravity * first.0;
        }
        left -= first.0;
        match first.1 {
            Some(Hit::Wall(i, axis)) => {
                atoms[i].velocity[axis] *= -1.0;
                hits.1 += 1;
            }
            Some(Hit::Pair(i, j, shift)) => {
                let normal = (atoms[j].position + shift - atoms[i].position).normalize();
                let (a, b) = (model.kind(&atoms[i]).mass, model.kind(&atoms[j]).mass);
                let impulse =
                    normal * normal.dot(atoms[j].velocity - atoms[i].velocity) * (1.0 + restitution) * a * b / (a + b);
                atoms[i].velocity += impulse / a;
                atoms[j].velocity -= impulse / b;
                hits.0 += 1;
            }
            Some(Hit::Edge(i, j, shift)) => {
                let normal = (atoms[j].position + shift - atoms[i].position).normalize();
                let (a, b, depth) =
                    (model.kind(&atoms[i]).mass, model.kind(&atoms[j]).mass, well(model, &atoms[i], &atoms[j]).0);
                let (parting, reduced) = (normal.dot(atoms[j].velocity - atoms[i].velocity), a * b / (a + b));
                let energy = 0.5 * reduced * parting * parting - parting.signum() * depth;
                let after = if energy > 0.0 { (2.0 * energy / reduced).sqrt().copysign(parting) } else { -parting };
                if energy > 0.0 && !bound.remove(&(i, j)) {
                    bound.insert((i, j));
                }
                atoms[i].velocity -= normal * (after - parting) * reduced / a;
                atoms[j].velocity += normal * (after - parting) * reduced / b;
                hits.0 += 1;
            }
            None => {}
        }
    }
    (atoms, hits)
}
