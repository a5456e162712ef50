//! Laws of a few balls, measured on their exact paths.

use std::f64::consts::PI;

use glam::DVec3;

use super::{Evidence, Figure, Figures, require};
use crate::{
    model::{AXES, Action, Atom, Corner, Features, Kind, Model},
    theory::{Estimate, Theory, mechanics},
    units::Quantity::*,
};

/// The most balls that get a figure each.
const MOST: usize = 16;
/// How far off a result may be, as a fraction, where kicks stand in for a smooth force.
const KICKS: f64 = 5e-4;
/// What only a ball's hits on walls feel.
const WALLS: Features = Features::INELASTIC_WALLS.union(Features::THERMAL_WALL).union(Features::MOVING_WALL);

impl Evidence<'_> {
    fn ball_numbers(&self) -> std::ops::Range<usize> {
        0..self.scene.balls().min(MOST)
    }

    fn path(&self, ball: usize) -> &[Corner] {
        self.record.paths.get(&(ball as u32)).map_or(&[], Vec::as_slice)
    }

    /// Each piece of a path, at its start and at its end.
    pub(super) fn pieces(&self, ball: usize) -> impl Iterator<Item = (Corner, Corner)> {
        let path = self.path(ball);
        let ends = path.iter().skip(1).map(|corner| corner.time).chain([self.last.time]);
        path.iter().zip(ends).map(|(corner, end)| (*corner, corner.at(end)))
    }

    /// Each corner of a path after the first: the ball just before it, and just after.
    fn turns(&self, ball: usize) -> impl Iterator<Item = (Corner, Corner)> {
        self.path(ball).windows(2).map(|pair| (pair[0].at(pair[1].time), pair[1]))
    }

    fn alone(&self) -> Theory<()> {
        require(self.last.tally.pair_collisions == 0, "balls have hit each other")
    }

    /// The axis along which gravity pulls, and the side that is the floor.
    pub(super) fn floor(&self) -> Theory<(usize, usize)> {
        let gravity = self.model.parts.gravity;
        let axis = gravity.abs().max_position();
        require(
            gravity != DVec3::ZERO && gravity[axis].abs() == gravity.abs().element_sum(),
            "gravity does not pull straight at a wall",
        )?;
        Ok((axis, 2 * axis + usize::from(gravity[axis] > 0.0)))
    }

    /// Mirrored in the walls, a path is one straight line, which crosses a wall in every width of the box.
    pub(super) fn free_flight(&self) -> Figures {
        let (container, start) = (&self.model.container, self.start()?);
        let free = self
            .alone()
            .and(self.no_actions())
            .and(require(self.model.has_only(Features::INELASTIC_ATOMS), "forces act on the balls"));
        let figure = |ball: usize| {
            let (atom, radius) = (start[ball], self.model.kinds[ball].radius);
            let hits = container.walled_axes().filter(|&axis| atom.velocity[axis] != 0.0).map(|axis| {
                let behind = if atom.velocity[axis] > 0.0 {
                    atom.position[axis]
                } else {
                    container.size[axis] - atom.position[axis]
                };
                ((behind - radius + atom.velocity[axis].abs() * self.last.time) / (container.size[axis] - 2.0 * radius))
                    .floor()
            });
            let turns = self.turns(ball).filter(|(before, after)| before.velocity != after.velocity).count();
            Figure::new(
                format!("bounces_{ball}"),
                format!("bounces of ball {ball}"),
                Number,
                turns as f64,
                free.map(|()| Estimate::exact(hits.sum())),
            )
        };
        Ok(self.ball_numbers().map(figure).collect())
    }

    pub(super) fn stopping(&self) -> Figures {
        let start = self.start()?;
        let holds = (self.alone().and(self.no_actions())).and(require(
            self.model.has_only(Features::FRICTION | Features::INELASTIC_ATOMS),
            "friction is not all that slows the ball",
        ));
        let figure = |ball: usize| {
            let friction = self.model.kinds[ball].friction;
            let distance = self.pieces(ball).map(|(start, end)| start.position.distance(end.position)).sum();
            let has_stopped = self.path(ball).last().is_some_and(|last| last.velocity == DVec3::ZERO);
            let value = start[ball].velocity.length_squared() / (2.0 * friction);
            let theory = (holds.and(require(has_stopped, "the ball has not stopped yet"))).map(|()| Estimate {
                value,
                error: self.exact(value).error + 0.125 * friction * self.kick_interval.powi(2),
            });
            Figure::new(format!("path_{ball}"), format!("path of ball {ball}"), Length, distance, theory)
        };
        Ok(self.ball_numbers().filter(|&ball| self.model.kinds[ball].friction > 0.0).map(figure).collect())
    }

    /// The first hit of each ball on the target, as seen from that just before it.
    /// The target is the heaviest of the balls that start at rest, or of all if none does.
    pub(super) fn deflection(&self) -> Figures {
        let (start, kinds) = (self.start()?, &self.model.kinds);
        let rank = |ball: &usize| (start[*ball].velocity == DVec3::ZERO, kinds[*ball].mass.to_bits());
        let target = (0..self.scene.balls()).max_by_key(rank).ok_or("there are no balls")?;
        let holds = (require(
            !self.model.features().intersects(Features::INELASTIC_ATOMS | Features::STICKING),
            "the hit is not elastic",
        ))
        .and(self.no_actions());
        let figure = |ball: usize| {
            let contact = kinds[ball].radius + kinds[target].radius;
            let hit = self.turns(ball).find_map(|(end, next)| {
                let other = self.path(target).iter().rfind(|corner| corner.time < next.time)?.at(next.time);
                let aim = self.model.container.separation(end.position, other.position);
                let (before, after) = (end.velocity - other.velocity, next.velocity - other.velocity);
                let is_hit = (aim.length() / contact - 1.0).abs() < 1e-3
                    && (before - after).normalize().dot(aim) > 0.999 * contact;
                is_hit.then(|| {
                    (
                        before.cross(after).length().atan2(before.dot(after)),
                        aim.cross(before.normalize()).length() / contact,
                    )
                })
            });
            let theory = holds.and(hit.ok_or("the ball has not hit the target")).map(|(_, miss)| {
                let value = mechanics::deflection(miss, kinds[ball].mass / kinds[target].mass).to_degrees();
                Estimate { value, error: self.exact(180.0).error }
            });
            Figure::new(
                format!("turn_{ball}"),
                format!("turn of ball {ball}, degrees"),
                Number,
                hit.map_or(f64::NAN, |hit| hit.0.to_degrees()),
                theory,
            )
        };
        Ok(self.ball_numbers().filter(|&ball| ball != target).map(figure).filter(|own| own.value.is_some()).collect())
    }

    /// A bob on a tether, which takes up the momentum of any balls that stick to it.
    pub(super) fn pendulum(&self) -> Figures {
        let (tether, gravity) =
            (self.model.parts.tethers.first().ok_or("no ball has a tether")?, self.model.parts.gravity);
        let (path, down) = (self.path(tether.ball), gravity.try_normalize().ok_or("there is no gravity")?);
        let angle = |position: DVec3| (position - tether.pivot).angle_between(down);
        let widest =
            path.iter().max_by(|a, b| angle(a.position).total_cmp(&angle(b.position))).ok_or("the bob has no path")?;
        let aside =
            |corner: &Corner| (corner.position - tether.pivot).dot((widest.position - tether.pivot).reject_from(down));
        let passes = path.windows(2).filter(|pair| aside(&pair[0]) * aside(&pair[1]) < 0.0);
        let passes: Vec<_> = passes
            .map(|pair| pair[0].time + (pair[1].time - pair[0].time) / (1.0 - aside(&pair[1]) / aside(&pair[0])))
            .collect();
        let period = if let [first, .., last] = passes[..] {
            2.0 * (last - first) / (passes.len() - 1) as f64
        } else {
            f64::NAN
        };

        let (bob, momentum) = (self.start()?[tether.ball].position, self.first.momentum);
        let velocity = (momentum / self.model.total(|kind| kind.mass)).reject_from(bob - tether.pivot);
        let swing = (angle(bob).cos() - velocity.length_squared() / (2.0 * gravity.length() * tether.length)).acos();
        let is_free = self.last.tally.surface_collisions() == 0
            && !self.model.features().intersects(Features::DRAG | Features::FRICTION);
        let is_flat = velocity.dot((bob - tether.pivot).cross(down)).abs() <= 1e-6 * velocity.length() * tether.length;
        let holds = (self.no_actions().and(require(is_free, "the bob is slowed, or hits something")))
            .and(require(self.last.atoms == 1, "not every ball has stuck to the bob"))
            .and(require(self.first.atoms == 1 || angle(bob) < 1e-6, "the bob does not hang still until it is hit"))
            .and(require(is_flat, "the bob does not swing in one plane"))
            .and(require(swing < PI / 2.0, "the string goes slack"))
            .and(require(!passes.is_empty(), "the bob has not yet swung back"));
        let expected = mechanics::pendulum_period(tether.length, gravity.length(), swing);
        Ok(vec![
            Figure::new(
                "swing",
                "swing, degrees",
                Number,
                angle(widest.position).to_degrees(),
                holds.map(|()| Estimate::within(swing.to_degrees(), KICKS)),
            ),
            Figure::new("period", "period", Time, period, holds.map(|()| Estimate::within(expected, KICKS))),
        ])
    }

    pub(super) fn center_of_mass(&self) -> Figures {
        let center = |model: &Model, atoms: &[Atom]| {
            atoms.iter().map(|atom| model.kind(atom).mass * atom.position).sum::<DVec3>()
                / model.total(|kind| kind.mass)
        };
        let (time, velocity) = (self.last.time, self.first.momentum / self.model.total(|kind| kind.mass));
        let expected = center(self.model, self.start()?) + (velocity + 0.5 * time * self.model.parts.gravity) * time;
        let is_free = self.last.tally.surface_collisions() == 0 && self.model.container.periodic_axes().count() == 0;
        let forces = Features::DRAG | Features::FRICTION | Features::STICKING | Features::TETHER;
        let holds = (self.only_actions(|action| matches!(action, Action::Burst { .. })))
            .and(require(is_free, "something has reached a side of the box"))
            .and(require(!self.model.features().intersects(forces), "gravity is not the only force, or balls stick"));
        let (found, error) =
            (center(self.now, self.atoms()?), self.exact(self.model.container.size.max_element()).error);
        let figure = |axis: usize| {
            let theory = holds.map(|()| Estimate { value: expected[axis], error });
            Figure::new(AXES[axis], format!("centre of mass, {}", AXES[axis]), Length, found[axis], theory)
        };
        Ok(self.model.container.axes().map(figure).collect())
    }

    /// Balls that are dropped from rest onto the floor.
    pub(super) fn bouncing(&self) -> Figures {
        let ((axis, floor), start, parts) = (self.floor()?, self.start()?, &self.model.parts);
        let (gravity, up) = (parts.gravity.length(), -parts.gravity[axis].signum());
        let allowed = Features::GRAVITY | Features::DRAG | Features::INELASTIC_WALLS | Features::INELASTIC_ATOMS;
        let holds = self.alone().and(self.no_actions()).and(self.only(allowed));
        let figures = |ball: usize| {
            let kind = &self.model.kinds[ball];
            let turns =
                self.turns(ball).filter(|(end, next)| up * end.velocity[axis] < 0.0 && up * next.velocity[axis] > 0.0);
            let bounces: Vec<_> = turns.map(|(_, next)| (next.time, up * next.velocity[axis])).collect();
            let height = (start[ball].position[axis] - self.model.container.side(floor)).abs() - kind.radius;
            let (e, first) = (
                kind.restitution * parts.walls[floor].restitution,
                bounces.first().copied().unwrap_or((f64::NAN, f64::NAN)),
            );
            let holds = holds.and(require(start[ball].velocity[axis] == 0.0, "the ball is not simply dropped"));
            let figure = |key: &str, name: String, quantity, value, theory| {
                Figure::new(format!("{key}_{ball}"), name, quantity, value, holds.and(theory))
            };
            if kind.drag > 0.0 {
                let theory = Estimate::within(mechanics::fall_time(height, gravity, kind.drag), KICKS);
                return vec![figure("fall", format!("first fall of ball {ball}"), Time, first.0, Ok(theory))];
            }
            let slowest = 1.001 * parts.rest_speed;
            let rest = bounces.iter().find(|bounce| bounce.1 < slowest).map_or(f64::NAN, |bounce| bounce.0);
            let hops = require(e * (2.0 * gravity * height).sqrt() > slowest, "the ball stays on the floor");
            vec![
                figure(
                    "rebound",
                    format!("rebound height of ball {ball}, as a share"),
                    Number,
                    first.1.powi(2) / (2.0 * gravity * height),
                    hops.map(|()| self.exact(e * e)),
                ),
                figure(
                    "rest",
                    format!("ball {ball} comes to rest at"),
                    Time,
                    rest,
                    Ok(self.exact(mechanics::time_to_rest(height, gravity, e, slowest))),
                ),
            ]
        };
        Ok(self.ball_numbers().flat_map(figures).collect())
    }

    /// The balls in the order in which the fastest would meet them, from that one on; and whether the others are a row
    /// at rest in its way.
    fn row(&self) -> Theory<(Vec<usize>, Theory<()>)> {
        let (start, mut row) = (self.start()?, Vec::from_iter(0..self.scene.balls()));
        let speed = |ball: &usize| start[*ball].velocity.length();
        let striker = (0..row.len())
            .max_by(|a, b| speed(a).total_cmp(&speed(b)))
            .filter(|_| row.len() > 1)
            .ok_or("it takes two balls")?;
        let (line, from) = (start[striker].velocity.normalize_or_zero(), start[striker].position);
        let ahead = |ball: &usize| (start[*ball].position - from).dot(line);
        row.sort_by(|a, b| ahead(a).total_cmp(&ahead(b)));
        let is_in_line =
            |ball: &usize| speed(ball) == 0.0 && (start[*ball].position - from).normalize().distance(line) < 1e-9;
        let is_row = row[0] == striker && row[1..].iter().all(is_in_line) && start.len() == row.len();
        let holds = (self.no_actions().and(self.only(Features::INELASTIC_ATOMS | WALLS)))
            .and(require(is_row, "the balls are not a row at rest with one striker"));
        Ok((row, holds))
    }

    /// A ball strikes a row, and the hit passes down it one pair at a time.
    pub(super) fn cradle(&self) -> Figures {
        let ((row, holds), parts) = (self.row()?, &self.model.parts);
        let speed =
            self.path(row[row.len() - 1]).iter().map(|corner| corner.velocity.length()).find(|&speed| speed > 0.0);
        let passed = |pair: &[usize]| {
            mechanics::passed_on(self.model.kinds[pair[0]].mass, self.model.kinds[pair[1]].mass, parts.restitution)
        };
        let theory = self.start()?[row[0]].velocity.length() * row.windows(2).map(passed).product::<f64>();
        let passes_on = |(k, pair): (usize, &[usize])| {
            let time = self.turns(pair[1]).next().map_or(f64::INFINITY, |turn| turn.1.time);
            self.turns(pair[0]).filter(|turn| turn.1.time < time).count() <= k.min(1)
        };
        let holds = (holds.and(require(!self.model.features().contains(Features::MOVING_WALL), "a wall moves")))
            .and(require(row.windows(2).enumerate().all(passes_on), "a ball is hit twice before it hits the next"));
        Ok(vec![Figure::new(
            "speed",
            "the last ball leaves at",
            Speed,
            speed.unwrap_or(f64::NAN),
            holds.map(|()| self.exact(theory)),
        )])
    }

    /// One ball drives another against a wall.
    pub(super) fn galperin(&self) -> Figures {
        let (row, holds) = self.row()?;
        let (&[heavy, light], &[_, _]) = (&row[..], self.atoms()?) else { return Err("it takes two balls") };
        let (tally, back) = (&self.last.tally, -self.start()?[heavy].velocity);
        let [slow, fast] = [light, heavy].map(|ball| self.balls[ball].velocity.dot(back));
        let one_wall = tally.wall_collisions.iter().filter(|&&hits| hits > 0).count() <= 1
            && back.abs().max_element() == back.abs().element_sum();
        let is_over = tally.pair_collisions > 0 && 0.0 <= slow && slow <= fast && one_wall;
        let holds = (holds.and(self.only(Features::empty())))
            .and(require(is_over, "the run must end after the last hit, and before the far wall"));
        let [Kind { mass: small, .. }, Kind { mass: large, .. }] = [light, heavy].map(|ball| self.model.kinds[ball]);
        let (hits, theory) =
            (tally.pair_collisions + tally.surface_collisions(), mechanics::galperin_count(small / large));
        Ok(vec![Figure::new("collisions", "collisions", Number, hits as f64, holds.map(|()| Estimate::exact(theory)))])
    }

    /// However a ball has bounced, its speed depends only on its height.
    pub(super) fn speed(&self) -> Figures {
        let (ledger, start, _) = (self.last.tally.ledger, self.start()?, self.atoms()?);
        let energy = self.first.kinetic_energy + self.first.potential_energy.abs() + self.last.kinetic_energy;
        let holds =
            (self.alone().and(require(ledger.dissipated.abs() <= 1e-4 * energy, "energy is lost in hits or to drag")))
                .and(self.only_actions(|action| matches!(action, Action::MovePaddle { .. })))
                .and(require(!self.model.features().contains(Features::TETHER), "a ball has a tether"))
                .and(require(ledger.work == 0.0 && ledger.heat == 0.0, "a wall or a paddle has given the ball energy"));
        let figure = |ball: usize| {
            let (start, end) = (start[ball], self.balls[ball]);
            let value = (start.velocity.length_squared()
                + 2.0 * self.model.parts.gravity.dot(end.position - start.position))
            .sqrt();
            let error = (self.exact(energy).error + ledger.dissipated.abs())
                / (self.model.kinds[ball].mass * value).max(f64::MIN_POSITIVE);
            Figure::new(
                format!("of_{ball}"),
                format!("final speed of ball {ball}"),
                Speed,
                end.velocity.length(),
                holds.map(|()| Estimate { value, error }),
            )
        };
        Ok(self.ball_numbers().map(figure).collect())
    }
}
