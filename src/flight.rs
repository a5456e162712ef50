//! Flight under a constant acceleration on the host: when a gap closes.

use glam::DVec3;

/// Where something is, and how it moves.
#[derive(Clone, Copy)]
pub struct Flight {
    pub position: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
}

impl Flight {
    #[inline]
    pub fn after(&self, time: f64) -> Self {
        let position = self.position + (self.velocity + 0.5 * time * self.acceleration) * time;
        Self { position, velocity: self.velocity + time * self.acceleration, ..*self }
    }

    /// How long until it passes the coordinate `plane` upwards (`sign` 1) or downwards (−1). Infinite if it never does.
    ///
    /// If it is already past the plane by no more than `slack`, that is rounding, and it passes as soon as it moves on.
    #[inline]
    pub fn wait_for_plane(&self, axis: usize, sign: f64, plane: f64, slack: f64) -> f64 {
        let (gap, speed) = (sign * (plane - self.position[axis]), sign * self.velocity[axis]);
        let pull = sign * self.acceleration[axis];
        let discriminant = speed * speed + 2.0 * pull * gap;
        if speed > 0.0 && gap >= -slack && (discriminant >= 0.0 || gap <= 0.0) {
            2.0 * gap.max(0.0) / (speed + discriminant.max(0.0).sqrt())
        } else if speed <= 0.0 && pull > 0.0 && (discriminant >= 0.0 || gap >= -slack) {
            (discriminant.max(0.0).sqrt() - speed) / pull
        } else {
            f64::INFINITY
        }
    }

    /// How long until it comes within `contact` of the origin, if that is sooner than `limit`.
    pub fn wait_for_sphere(&self, contact: f64, limit: f64) -> Option<f64> {
        let (r, v, a) = (self.position, self.velocity, 0.5 * self.acceleration);
        // The parabola stays this close to its chord, which rules most spheres out at once.
        let chord = self.after(limit).position - r;
        let nearest = r + chord * (-r.dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
        if nearest.length() > contact + 0.25 * a.length() * limit * limit {
            return None;
        }
        let gap = [r.dot(r) - contact * contact, 2.0 * r.dot(v), v.dot(v) + 2.0 * r.dot(a), 2.0 * v.dot(a), a.dot(a)];
        // Between its turning points the gap only grows or only shrinks.
        turning_points(&gap, limit).windows(2).find_map(|span| {
            let [before, after] = [span[0], span[1]].map(|time| value(&gap, time));
            (after < 0.0 && after < before).then(|| if before <= 0.0 { span[0] } else { root(&gap, span[0], span[1]) })
        })
    }
}

/// A polynomial, with its coefficients in rising order.
fn value(polynomial: &[f64], x: f64) -> f64 {
    polynomial.iter().rfold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// The root between two points at which a polynomial has opposite signs, by bisection to the last bit.
fn root(polynomial: &[f64], mut low: f64, mut high: f64) -> f64 {
    let rising = value(polynomial, low) < value(polynomial, high);
    for _ in 0..70 {
        let middle = 0.5 * (low + high);
        *(if (value(polynomial, middle) < 0.0) == rising { &mut low } else { &mut high }) = middle;
    }
    low
}

/// 0, the points where a polynomial turns, and `limit`.
fn turning_points(polynomial: &[f64], limit: f64) -> Vec<f64> {
    let slope: Vec<f64> = (1..polynomial.len()).map(|power| power as f64 * polynomial[power]).collect();
    let spans = if slope.len() > 1 { turning_points(&slope, limit) } else { Vec::new() };
    let crossings = spans.windows(2).filter(|span| (value(&slope, span[0]) < 0.0) != (value(&slope, span[1]) < 0.0));
    [0.0].into_iter().chain(crossings.map(|span| root(&slope, span[0], span[1]))).chain([limit]).collect()
}
