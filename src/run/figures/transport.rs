//! Laws of how atoms, heat and memory spread through a gas.

use std::f64::consts::PI;

use glam::DVec3;

use super::{Figure, Figures, Run, require, returns};
use crate::{
    Engine,
    model::{Action, Atom, Container, Kind, Reading},
    theory::{self, Theory},
    units::Quantity::*,
};

impl Run<'_> {
    fn free_path(&self, kt: f64) -> f64 {
        let mass = self.model.total(|kind| kind.mass) / self.model.atoms() as f64;
        (8.0 * kt / (PI * mass)).sqrt() * theory::mean_free_time(self.model, kt)
    }

    /// Requires that the gas has had `time` to even itself out over `length`, both by flight and by diffusion.
    fn evened_out(&self, time: f64, length: f64, kt: f64) -> Theory<()> {
        let speed = (kt / self.model.range(|kind| kind.mass).map_or(0.0, |range| range.1)).sqrt();
        let diffusion = length * length / (PI * PI * self.free_path(kt) * speed);
        require(
            time > 3.0 * diffusion.max(length / speed),
            "the gas has not had time to even itself out across a box this large",
        )
    }

    /// Each gas that starts in a region: its name, its kind and that region.
    fn confined(&self) -> impl Iterator<Item = (&str, usize, Container)> {
        let gases = (self.scene.balls()..).zip(self.scene.regions());
        gases
            .filter_map(|(kind, region)| Some((self.scene.species_name(self.model.kinds[kind].species), kind, region?)))
    }

    /// The share of a kind's atoms that pass a test, and how many there are in all.
    fn share(atoms: &[Atom], kind: usize, test: impl Fn(DVec3) -> bool) -> (f64, f64) {
        let own = atoms.iter().filter(|atom| atom.kind as usize == kind);
        let count = own.clone().count() as f64;
        (own.filter(|atom| test(atom.position)).count() as f64 / count, count)
    }

    fn opened_at(&self) -> f64 {
        let openings = self.scene.actions().iter().filter(|timed| matches!(timed.action, Action::Open { .. }));
        openings.map(|timed| timed.at).fold(0.0, f64::max)
    }

    fn only_openings(&self) -> Theory<()> {
        self.only_actions(|action| matches!(action, Action::Open { .. }))
            .and(self.lossless())
            .and(self.weightless())
            .and(self.still_walls())
            .and(self.uncluttered(crate::model::MAX_PLATES))
            .and(self.no_drift())
    }

    /// A gas that is let out of its region fills the box evenly, and keeps its temperature.
    pub(super) fn spreading(&self) -> Figures {
        let (container, kt, boltzmann) =
            (&self.last.container, self.last.thermal_energy(), self.scene.units.boltzmann());
        let open =
            require(!self.end.model().parts.plates.iter().any(|plate| plate.present), "a partition is still there");
        let holds = self.only_openings().and(open).and(self.evened_out(
            self.last.time - self.opened_at(),
            container.size.max_element(),
            kt,
        ));
        let figure = |(name, kind, region): (&str, usize, Container)| {
            let margin = DVec3::from_array(
                container.periodic.map(|periodic| if periodic { 0.0 } else { self.model.kinds[kind].radius }),
            );
            let room =
                Container { origin: container.origin + margin, size: container.size - 2.0 * margin, ..*container };
            let (share, count) = Self::share(self.atoms, kind, |position| region.contains(position));
            Figure::new(
                format!("share of {name} in its first region"),
                Number,
                share,
                holds.map(|()| region.within(&room).volume() / room.volume()),
            )
            .with_error((share * (1.0 - share) / count).sqrt())
        };
        let insulated =
            self.only_openings().and(require(self.last.tally.ledger.heat == 0.0, "heat passes through a wall"));
        let temperature = Figure::new(
            "final temperature",
            Temperature,
            kt / boltzmann,
            insulated.map(|()| self.first.thermal_energy() / boltzmann),
        );
        Ok(self.confined().map(figure).chain([temperature]).collect())
    }

    /// Through a small opening each atom escapes at the rate A √(kT/2πm) / V, and may find its way back.
    pub(super) fn effusion(&self) -> Figures {
        let plate =
            self.end.model().parts.plates.first().filter(|plate| plate.present).ok_or("there is no partition")?;
        let (container, axis, kt) = (&self.model.container, plate.axis, self.first.thermal_energy());
        let sideways = || container.axes().filter(move |&other| other != axis);
        let small = sideways().all(|other| {
            plate.half[other] < 0.5 * self.free_path(kt) && plate.half[other] < 0.15 * container.size[other]
        });
        let steady = (self.last.thermal_energy() / kt - 1.0).abs() < 0.1 && self.model.parts.has_thermal_wall();
        let holds =
            (self.only_openings().and(require(small, "the opening is not small beside the free path and the box")))
                .and(require(steady, "no thermal wall makes up for the energy that the fast atoms take along"));
        let figure = |(name, kind, region): (&str, usize, Container)| {
            let Kind { mass, radius, .. } = self.model.kinds[kind];
            let below = region.origin[axis] < plate.center[axis];
            let [low, high] =
                [plate.center[axis], container.size[axis] - plate.center[axis]].map(|length| length - 2.0 * radius);
            let (length, final_share) = if below { (low, high / (low + high)) } else { (high, low / (low + high)) };
            let (share, count) =
                Self::share(self.atoms, kind, |position| (position[axis] < plate.center[axis]) != below);
            let time = self.last.time - self.opened_at();
            let rate = -final_share * (1.0 - share / final_share).ln() / time;
            let open: f64 = sideways()
                .map(|other| 2.0 * plate.edge(radius)[other].max(0.0) / (container.size[other] - 2.0 * radius))
                .product();
            let one_side = require(
                !below || region.side(2 * axis + 1) <= plate.center[axis] * (1.0 + 1e-9),
                "the gas starts on both sides",
            );
            Figure::new(
                format!("escape rate of {name}"),
                Rate,
                rate,
                holds.and(one_side).map(|()| open * (kt / (2.0 * PI * mass)).sqrt() / length),
            )
            .with_error((share * (1.0 - share) / count).sqrt() / (1.0 - share / final_share) / time)
        };
        let mut figures: Vec<_> = self.confined().map(figure).collect();
        if let [a, b] = &figures[..] {
            let [(a_rate, a_error), (b_rate, b_error)] =
                [a, b].map(|rate| (rate.value.unwrap_or(f64::NAN), rate.error.unwrap_or(f64::NAN)));
            let ratio = Figure::new("their ratio", Number, a_rate / b_rate, a.theory.and_then(|a| Ok(a / b.theory?)));
            figures.push(ratio.with_error(a_rate / b_rate * (a_error / a_rate).hypot(b_error / b_rate)));
        }
        Ok(figures)
    }

    /// The density falls as exp(−mgy/kT), and the floor carries the weight.
    pub(super) fn atmosphere(&self) -> Figures {
        let (model, height, gravity) = (self.model, self.model.container.size.y, -self.model.parts.gravity.y);
        require(gravity > 0.0, "gravity does not point down")?;
        let (weight, kt) = (
            gravity * model.total(|kind| kind.mass),
            self.mean(self.scene.warm_up, self.last.time, Reading::thermal_energy),
        );
        let scale = |kind: &Kind| kt / (kind.mass * gravity);
        let mean = |kind: &Kind| {
            let room = height - 2.0 * kind.radius;
            let ideal = |scale: f64| scale - room / (room / scale).exp_m1();
            // The atoms' own volume lifts them a little, by the second virial coefficient times the mean density around them.
            let crowded = model.packing() * height / (2.0 * scale(kind) * (0.5 * room / scale(kind)).tanh());
            let lift =
                (model.container.dimensions as f64).exp2() * crowded * (ideal(scale(kind)) - ideal(0.5 * scale(kind)));
            kind.radius + ideal(scale(kind)) + lift
        };
        let thinnest = model.range(scale).map_or(height, |range| range.0.min(height));
        let upright = model.parts.gravity == DVec3::NEG_Y * gravity;
        let baths = || model.parts.walls.iter().filter_map(|wall| wall.thermal_energy);
        let one_bath =
            require(baths().zip(baths().skip(1)).all(|(a, b)| a == b), "the walls are not at one temperature");
        let rests = self
            .no_actions()
            .and(self.still_walls())
            .and(require(upright, "gravity does not point straight down"))
            .and(self.uncluttered(0));
        let holds = (rests.and(one_bath).and(self.lossless()).and(self.evened_out(self.scene.warm_up, height, kt)))
            .and(require(
                model.packing() * height / thinnest < if model.kinds.len() == 1 { 0.02 } else { 0.002 },
                "the gas near the floor is too dense",
            ));
        let heights = self.means(|reading| reading.potential_energy / weight);
        let forces = self.rates(|reading| reading.tally.wall_impulse[2] - reading.tally.wall_impulse[3]);
        Ok(vec![
            Figure::of_blocks(
                "height of the centre of mass",
                Length,
                heights,
                holds.map(|()| gravity * model.total(|kind| kind.mass * mean(kind)) / weight),
            ),
            Figure::of_blocks("force on the floor, less the lid's", Force, forces, rests.map(|()| weight)),
        ])
    }

    /// Ball 0 in a gas of one kind.
    pub(super) fn brownian(&self) -> Figures {
        let (&[tracer, gas], 1) = (&self.model.kinds[..], self.scene.balls()) else {
            return Err("it takes one ball in one gas");
        };
        let (container, from, span) = (&self.model.container, self.scene.warm_up, self.last.time - self.scene.warm_up);
        let (dimensions, kt) = (container.dimensions as f64, self.first.thermal_energy());
        // The gas must take up the opposite momentum, which keeps a little of its energy from the ball.
        let free = 1.0
            - container.periodic_axes().count() as f64 / dimensions * tracer.mass / self.model.total(|kind| kind.mass);
        let contact = tracer.radius + gas.radius;
        let reduced_mass = tracer.mass * gas.mass / (tracer.mass + gas.mass);
        let diffusion = 3.0 / 8.0 * container.volume() / (gas.count as f64 * contact * contact)
            * (kt / (2.0 * PI * reduced_mass)).sqrt();

        // The time is cut into steps of a few times the ball's memory, and each piece of the path is dealt out among them.
        let steps = 32 * ((span / (128.0 * diffusion * tracer.mass / kt)) as usize).clamp(1, 1000);
        let (step, mut moves, mut squares) = (span / steps as f64, vec![DVec3::ZERO; steps], vec![0.0; steps]);
        for (start, end) in self.pieces(0) {
            for k in ((start.time - from) / step) as usize..(((end.time - from) / step).ceil() as usize).min(steps) {
                let time =
                    (end.time.min(from + (k + 1) as f64 * step) - start.time.max(from + k as f64 * step)).max(0.0);
                moves[k] += start.velocity * time;
                squares[k] += start.velocity.length_squared() * time / step;
            }
        }
        let blocks = |values: Vec<f64>| {
            values.chunks(steps / 32).map(|block| [block.iter().sum::<f64>() / block.len() as f64, 1.0]).collect()
        };
        let boltzmann = self.scene.units.boltzmann();
        let temperatures = squares.iter().map(|square| tracer.mass * square / (dimensions * boltzmann)).collect();
        // Neighbouring steps are correlated, and counting that removes the ball's first straight flight from the estimate.
        let spreads =
            (0..steps).map(|k| moves[k].dot(0.5 * moves[k] + moves[(k + 1) % steps]) / (dimensions * step)).collect();
        let holds = self.no_actions().and(self.no_drift()).and(require(self.model.is_plain(), "forces act on the gas"));
        let thin = container.periodic == [true; 3] && self.free_path(kt) > 5.0 * contact;
        let kinetic =
            holds.and(require(thin, "the gas is not thin, around a ball this large, or the box is not periodic"));
        Ok(vec![
            Figure::of_blocks(
                "temperature of the ball",
                Temperature,
                blocks(temperatures),
                holds.map(|()| free * kt / boltzmann),
            ),
            Figure::of_blocks(
                "its diffusion coefficient",
                Diffusivity,
                blocks(spreads),
                kinetic.map(|()| free * free * diffusion),
            ),
        ])
    }

    pub(super) fn reversal(&self) -> Figures {
        let (_, kind, region) = self.confined().next().ok_or("no gas starts in a region")?;
        let (diameter, rounding) =
            (2.0 * self.model.kinds[kind].radius, if self.end.engine() == Engine::Gpu { 1e-7_f64 } else { 1e-15 });
        let figure = |((reversed, back), (_, atoms)): ((f64, f64), &(f64, Vec<Atom>))| {
            let pairs = |time: f64| {
                self.readings
                    .iter()
                    .rfind(|reading| reading.time <= time)
                    .map_or(0, |reading| reading.tally.pair_collisions)
            };
            let collisions = 2.0 * (pairs(back) - pairs(reversed)) as f64 / atoms.len() as f64;
            // Each collision magnifies an error by a factor that grows with the flight before it, in diameters.
            let flight = self.scene.typical_speed() * (back - reversed) / collisions / diameter;
            let disturbed = self.scene.actions().iter().any(|timed| timed.at < back && timed.action != Action::Reverse);
            let holds = (require(!disturbed, "after a nudge, or any other action, the gas cannot retrace its steps"))
                .and(require(self.model.is_plain(), "the motion cannot be reversed"))
                .and(require(
                    collisions * (1.5 + 1.5 * flight).ln() < (0.1 / rounding).ln(),
                    "over so many collisions chaos magnifies even rounding errors",
                ));
            let share = Self::share(atoms, kind, |position| region.contains(position)).0;
            Figure::new(
                format!("share back in its region at {}", self.scene.units.show(back, Time)),
                Number,
                share,
                holds.map(|()| 1.0),
            )
        };
        Ok(returns(self.scene).zip(&self.record.snapshots[1..]).map(figure).collect())
    }

    /// Fourier's law between two thermal walls, with Enskog's conductivity and the jump of temperature at each wall.
    pub(super) fn conduction(&self) -> Figures {
        let (container, walls) = (&self.model.container, &self.model.parts.walls);
        let thermal = |axis: usize| Some((axis, walls[2 * axis].thermal_energy?, walls[2 * axis + 1].thermal_energy?));
        let (axis, low, high) = container.walled_axes().find_map(thermal).ok_or("no two opposite walls are thermal")?;
        let flows = self.rates(|reading| {
            0.5 * (low - high).signum() * (reading.tally.wall_heat[2 * axis] - reading.tally.wall_heat[2 * axis + 1])
        });
        let (&[Kind { mass, radius, .. }], 3) = (&self.model.kinds[..], container.dimensions) else {
            return Err("it takes one gas of spheres");
        };

        let (kt, length, packing) = (0.5 * (low + high), container.size[axis] - 2.0 * radius, self.model.packing());
        let (path, contact) = (self.free_path(kt), theory::contact_value(packing, 3));
        let excess = 4.0 * packing * contact;
        // The conductivity is this, times k √(kT).
        let conductivity = 1.025 * 75.0 / 64.0 / (4.0 * radius * radius * (PI * mass).sqrt())
            * (1.0 + 1.2 * excess + 0.755 * excess * excess)
            / contact;
        let flow = container.cross_section(axis) * conductivity * 2.0 / 3.0 * (low.powf(1.5) - high.powf(1.5)).abs()
            / (length + 2.0 * 2.13 * path);
        let simple = walls.iter().filter(|wall| wall.thermal_energy.is_some()).count() == 2;
        let holds = (self
            .no_actions()
            .and(self.lossless())
            .and(self.weightless())
            .and(self.still_walls())
            .and(self.uncluttered(0))
            .and(require(simple, "heat has other ways to go")))
        .and(require(
            packing < 0.1 && length > 8.0 * path,
            "the gas is too dense, or the walls are too few free paths apart",
        ))
        .and(self.evened_out(self.scene.warm_up, length, kt));
        Ok(vec![Figure::of_blocks("heat flow", Power, flows, holds.map(|()| flow))])
    }

    /// Haff's law: T = T₀ / (1 + t/t₀)².
    pub(super) fn haff(&self) -> Figures {
        let (model, kt, parts) = (self.model, self.first.thermal_energy(), &self.model.parts);
        let loss = 1.0 - parts.restitution * parts.restitution;
        let theory = (self.no_actions().and(self.no_drift()))
            .and(require(
                model.container.size.max_element() * loss.sqrt() < 7.0 * self.free_path(kt),
                "in a box this large the gas shears and clusters",
            ))
            .and(require(
                self.last.thermal_energy() > 1e3 * model.kinds[0].mass * parts.rest_speed.powi(2),
                "the guard against collapse has taken over",
            ))
            .and_then(|()| theory::cooling_time(model, kt))
            .map(|cooling_time| (1.0 + self.last.time / cooling_time).powi(-2));
        Ok(vec![Figure::new("final temperature, over the first", Number, self.last.thermal_energy() / kt, theory)])
    }
}
