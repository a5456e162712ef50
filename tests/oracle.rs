//! The plainest exact dynamics there is: try all pairs, move everything to the first hit, repeat.
//! It shares no logic with either engine.

use gasbox::model::{Atom, Start};
use glam::DVec3;

enum Hit {
    Wall(usize, usize),
    /// Two atoms, and the shift of the second one's periodic image.
    Pair(usize, usize, DVec3),
}

/// The atoms at time `until`, with the numbers of pair and wall collisions.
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
            None => {}
        }
    }
    (atoms, hits)
}
