//! Laws of a few balls, measured on their exact paths.

use std::f64::consts::PI;

use glam::DVec3;

use super::{Figure, Figures, Run, require};
use crate::{
    model::{Action, Corner},
    theory::Theory,
    units::Quantity::*,
};

/// The most balls that get a figure each.
const MOST: usize = 16;

impl Run<'_> {
    fn balls(&self) -> std::ops::Range<usize> {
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

    fn alone(&self) -> Theory<()> {
        require(self.last.tally.pair_collisions == 0, "balls have hit each other")
    }

    /// Mirrored in the walls, a path is one straight line, which crosses a wall in every width of the box.
    pub(super) fn free_flight(&self) -> Figures {
        let container = &self.model.container;
        let figure = |ball: usize| {
            let (atom, radius) = (self.start[ball], self.model.kinds[ball].radius);
            let hits = container.walled_axes().filter(|&axis| atom.velocity[axis] != 0.0).map(|axis| {
                let behind = if atom.velocity[axis] > 0.0 {
                    atom.position[axis]
                } else {
                    container.size[axis] - atom.position[axis]
                };
                ((behind - radius + atom.velocity[axis].abs() * self.last.time) / (container.size[axis] - 2.0 * radius))
                    .floor()
            });
            let free =
                self.alone().and(self.no_actions()).and(require(self.model.is_plain(), "forces act on the balls"));
            let turns =
                self.pieces(ball).zip(&self.path(ball)[1..]).filter(|((_, end), next)| end.velocity != next.velocity);
            Figure::new(format!("bounces of ball {ball}"), Number, turns.count() as f64, free.map(|()| hits.sum()))
        };
        Ok(self.balls().map(figure).collect())
    }

    pub(super) fn stopping(&self) -> Figures {
        let figure = |ball: usize| {
            let kind = &self.model.kinds[ball];
            let distance = self.pieces(ball).map(|(start, end)| start.position.distance(end.position)).sum();
            let elastic = kind.restitution == 1.0 && kind.drag == 0.0 && self.model.parts.is_plain();
            let theory =
                (self.alone().and(self.no_actions()).and(require(elastic, "friction is not all that slows the ball")))
                    .and(require(
                        self.path(ball).last().is_some_and(|last| last.velocity == DVec3::ZERO),
                        "the ball has not stopped yet",
                    ))
                    .map(|()| self.start[ball].velocity.length_squared() / (2.0 * kind.friction));
            Figure::new(format!("path of ball {ball}"), Length, distance, theory)
        };
        Ok(self.balls().filter(|&ball| self.model.kinds[ball].friction > 0.0).map(figure).collect())
    }

    /// The first hit of each ball on the last one, as seen from that target just before it.
    pub(super) fn deflection(&self) -> Figures {
        let target = self.scene.balls().checked_sub(1).ok_or("there are no balls")?;
        let figure = |ball: usize| {
            let (bullet, struck) = (&self.model.kinds[ball], &self.model.kinds[target]);
            let contact = bullet.radius + struck.radius;
            let (before, after, aim) = self.pieces(ball).zip(&self.path(ball)[1..]).find_map(|((_, end), next)| {
                let other = self.path(target).iter().rfind(|corner| corner.time < next.time)?.at(next.time);
                let aim = self.model.container.separation(end.position, other.position);
                ((aim.length() / contact - 1.0).abs() < 1e-3).then_some((
                    end.velocity - other.velocity,
                    next.velocity - other.velocity,
                    aim,
                ))
            })?;
            let miss = (aim.cross(before.normalize()).length() / contact).min(1.0);
            let turn = PI - 2.0 * miss.asin();
            let elastic = require(
                self.model.parts.restitution == 1.0 && !bullet.sticky && !struck.sticky,
                "the hit is not elastic",
            );
            let theory = elastic
                .and(self.no_actions())
                .map(|()| turn.sin().atan2(turn.cos() + bullet.mass / struck.mass).to_degrees());
            let angle = before.cross(after).length().atan2(before.dot(after)).to_degrees();
            Some(Figure::new(format!("turn of ball {ball}, degrees"), Number, angle, theory))
        };
        Ok(self.balls().filter(|&ball| ball != target).filter_map(figure).collect())
    }

    /// A bob on the first tether, which takes up the momentum of any balls that stick to it.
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

        let (bob, momentum) = (self.start[tether.ball].position, self.first.momentum);
        let velocity = (momentum / self.model.total(|kind| kind.mass)).reject_from(bob - tether.pivot);
        let swing = (angle(bob).cos() - velocity.length_squared() / (2.0 * gravity.length() * tether.length)).acos();
        let free = self.last.tally.surface_collisions() == 0
            && self.model.kinds.iter().all(|kind| kind.drag + kind.friction == 0.0);
        let holds = (self.no_actions().and(require(free, "the bob is slowed, or hits something")))
            .and(require(self.last.atoms == 1, "not every ball has stuck to the bob"))
            .and(require(swing < PI / 2.0, "the string goes slack"));
        // The period is that of small swings, over the arithmetic-geometric mean of 1 and cos(swing / 2).
        let mean = (0..8).fold((1.0, (0.5 * swing).cos()), |(a, b): (f64, f64), _| (0.5 * (a + b), (a * b).sqrt())).0;
        let small = 2.0 * PI * (tether.length / gravity.length()).sqrt();
        Ok(vec![
            Figure::new(
                "swing, degrees",
                Number,
                angle(widest.position).to_degrees(),
                holds.map(|()| swing.to_degrees()),
            ),
            Figure::new("period", Time, period, holds.map(|()| small / mean)),
        ])
    }

    pub(super) fn center_of_mass(&self) -> Figures {
        let center = |model: &crate::model::Model, atoms: &[crate::model::Atom]| {
            atoms.iter().map(|atom| model.kind(atom).mass * atom.position).sum::<DVec3>()
                / model.total(|kind| kind.mass)
        };
        let (time, velocity) = (self.last.time, self.first.momentum / self.model.total(|kind| kind.mass));
        let expected = center(self.model, self.start) + (velocity + 0.5 * time * self.model.parts.gravity) * time;
        let free = self.last.tally.surface_collisions() == 0 && self.model.container.periodic_axes().count() == 0;
        let holds = (self
            .only_actions(|action| matches!(action, Action::Burst { .. }))
            .and(require(free, "something has reached a side of the box")))
        .and(require(
            self.model.kinds.iter().all(|kind| kind.drag + kind.friction == 0.0 && !kind.sticky)
                && self.model.parts.tethers.is_empty(),
            "gravity is not the only force, or balls stick",
        ));
        let found = center(self.end.model(), self.atoms);
        let figure = |axis: usize| {
            Figure::new(
                format!("centre of mass, {}", ["x", "y", "z"][axis]),
                Length,
                found[axis],
                holds.map(|()| expected[axis]),
            )
        };
        Ok(self.model.container.axes().map(figure).collect())
    }

    /// Balls that are dropped from rest onto the floor.
    pub(super) fn bouncing(&self) -> Figures {
        let (parts, gravity) = (&self.model.parts, -self.model.parts.gravity.y);
        require(gravity > 0.0, "gravity does not point down")?;
        let figures = |ball: usize| {
            let kind = &self.model.kinds[ball];
            let turns = self
                .pieces(ball)
                .zip(&self.path(ball)[1..])
                .filter(|((_, end), next)| end.velocity.y < 0.0 && next.velocity.y > 0.0);
            let bounces: Vec<Corner> = turns.map(|(_, next)| *next).collect();
            let (height, e) =
                (self.start[ball].position.y - kind.radius, kind.restitution * parts.walls[2].restitution);
            let dropped =
                self.start[ball].velocity.y == 0.0 && kind.friction == 0.0 && parts.walls[2].thermal_energy.is_none();
            let holds = self
                .alone()
                .and(self.no_actions())
                .and(self.still_walls())
                .and(self.uncluttered(0))
                .and(require(dropped, "the ball is not simply dropped"));
            let (fall, first) = ((2.0 * height / gravity).sqrt(), bounces.first());
            if kind.drag > 0.0 {
                // Newton's method on height = (g / drag) (t − (1 − exp(−drag t)) / drag).
                let speed = |time: f64| -gravity / kind.drag * (-kind.drag * time).exp_m1();
                let fall = (0..30)
                    .fold(fall, |time, _| time - ((gravity * time - speed(time)) / kind.drag - height) / speed(time));
                return vec![Figure::new(
                    format!("first fall of ball {ball}"),
                    Time,
                    first.map_or(f64::NAN, |first| first.time),
                    holds.map(|()| fall),
                )];
            }
            let rebound = first.map_or(f64::NAN, |first| first.velocity.y.powi(2) / (2.0 * gravity * height));
            let rest = bounces
                .iter()
                .find(|bounce| bounce.velocity.y < 1.001 * parts.rest_speed)
                .map_or(f64::NAN, |bounce| bounce.time);
            // Hop k lasts 2 e^k falls, and the guard against collapse takes over once its speed is below the rest speed.
            let hops = ((1.001 * parts.rest_speed / (gravity * fall)).ln() / e.ln()).floor().max(0.0);
            let all = fall * (1.0 + 2.0 * e * (1.0 - e.powf(hops)) / (1.0 - e));
            vec![
                Figure::new(
                    format!("rebound height of ball {ball}, as a share"),
                    Number,
                    rebound,
                    holds.map(|()| e * e),
                ),
                Figure::new(format!("ball {ball} comes to rest at"), Time, rest, holds.map(|()| all)),
            ]
        };
        Ok(self.balls().flat_map(figures).collect())
    }

    /// Whether the balls lie on one line in the order of the file, and only `mover` moves, along it.
    fn in_a_row(&self, mover: usize) -> Theory<()> {
        let (balls, line) =
            (&self.start[..self.scene.balls()], (self.start[1].position - self.start[0].position).normalize());
        let in_line =
            balls.windows(2).all(|pair| (pair[1].position - pair[0].position).normalize().distance(line) < 1e-9);
        let still = (0..balls.len()).all(|ball| {
            if ball == mover {
                balls[ball].velocity.reject_from(line).length() < 1e-9 * balls[ball].velocity.length()
            } else {
                balls[ball].velocity == DVec3::ZERO
            }
        });
        let unforced = self.model.kinds.iter().all(|kind| kind.drag + kind.friction == 0.0 && !kind.sticky)
            && self.start.len() == balls.len();
        self.no_actions()
            .and(self.weightless())
            .and(self.uncluttered(0))
            .and(require(in_line && still && unforced, "the balls are not a row at rest with one striker"))
    }

    /// Ball 0 strikes a row, and the hit passes down it one pair at a time.
    pub(super) fn cradle(&self) -> Figures {
        let last = self.scene.balls().checked_sub(1).filter(|&last| last > 0).ok_or("it takes two balls")?;
        let speed = self
            .path(last)
            .iter()
            .map(|corner| corner.velocity.length())
            .find(|&speed| speed > 0.0)
            .unwrap_or(f64::NAN);
        let passed = |pair: &[crate::model::Kind]| {
            (1.0 + self.model.parts.restitution) * pair[0].mass / (pair[0].mass + pair[1].mass)
        };
        let theory =
            self.start[0].velocity.length() * self.model.kinds[..=last].windows(2).map(passed).product::<f64>();
        Ok(vec![Figure::new("the last ball leaves at", Speed, speed, self.in_a_row(0).map(|()| theory))])
    }

    /// Ball 1 drives ball 0 against a wall.
    pub(super) fn galperin(&self) -> Figures {
        require(self.scene.balls() == 2 && self.atoms.len() == 2, "it takes two balls")?;
        let (tally, line) = (&self.last.tally, self.start[1].position - self.start[0].position);
        let [light, heavy] = [0, 1].map(|ball| self.atoms[ball].velocity.dot(line));
        let one_wall = tally.wall_collisions.iter().filter(|&&hits| hits > 0).count() <= 1;
        let holds = (self.in_a_row(1).and(self.lossless()).and(self.still_walls())).and(require(
            0.0 <= light && light <= heavy && one_wall,
            "the run must end after the last hit, and before the far wall",
        ));
        let theory = (PI / (self.model.kinds[0].mass / self.model.kinds[1].mass).sqrt().atan() - 1e-9).ceil() - 1.0;
        Ok(vec![Figure::new(
            "collisions",
            Number,
            (tally.pair_collisions + tally.surface_collisions()) as f64,
            holds.map(|()| theory),
        )])
    }

    /// However a ball has bounced, its speed depends only on its height.
    pub(super) fn speed(&self) -> Figures {
        let (ledger, ends) = (self.last.tally.ledger, self.end.balls(self.atoms));
        let holds = (self
            .alone()
            .and(self.lossless())
            .and(self.only_actions(|action| matches!(action, Action::MovePaddle { .. }))))
        .and(require(ledger.work == 0.0 && ledger.heat == 0.0, "a wall or a paddle has given the ball energy"));
        let figure = |ball: usize| {
            let (start, end) = (self.start[ball], ends[ball]);
            let theory = (start.velocity.length_squared()
                + 2.0 * self.model.parts.gravity.dot(end.position - start.position))
            .sqrt();
            Figure::new(format!("final speed of ball {ball}"), Speed, end.velocity.length(), holds.map(|()| theory))
        };
        Ok(self.balls().map(figure).collect())
    }
}
