//! Laws of a gas that a wall compresses or lets expand.

use glam::DVec3;

use super::{Evidence, Figure, Figures, require};
use crate::{
    analysis::Interval,
    model::{Action, Atom, Container, Drive, Features, Model, Reading},
    statistics::Average,
    theory::{self, Estimate, Theory, processes, transport},
    units::Quantity::*,
};

/// A change is no longer reversible once it adds this share to the gas's energy beyond the work of a slow one.
const IRREVERSIBLE: f64 = 0.015;
const WALLS: Features = Features::MOVING_WALL.union(Features::THERMAL_WALL);

fn is_wall_action(action: &Action) -> bool {
    matches!(action, Action::MoveWall { .. } | Action::HeatWall { .. })
}

impl Evidence<'_> {
    fn model_at(&self, now: &Reading) -> Model {
        Model { container: Container { size: now.container.size, ..self.model.container }, ..self.model.clone() }
    }

    /// Requires that slow walls are all that has acted on a gas which keeps up with them.
    /// Gives the share of its energy that viscosity and sound have then added.
    pub(in crate::analysis) fn irreversibility(&self) -> Theory {
        let drives = self
            .scene
            .actions()
            .iter()
            .filter_map(|timed| if let Action::MoveWall { drive, .. } = timed.action { Some(drive) } else { None });
        let swings = drives
            .chain(self.model.parts.walls.map(|wall| wall.drive))
            .any(|drive| matches!(drive, Drive::Oscillation { .. }));
        self.only_actions(is_wall_action).and(self.only(WALLS)).and(self.starts_settled())?;
        let mass = self.model.total(|kind| kind.mass);
        let dimensions = self.model.container.dimensions as f64;
        // The viscosity over nkT falls as 1/√T, and with the density from what it is at either end.
        let [first, last] = [self.first, self.last].map(|now| transport::viscous_time(&self.model_at(now), 1.0));
        let (mut viscous, mut sound, mut before) = (0.0, 0.0, DVec3::ZERO);
        for pair in self.readings.windows(2) {
            let (from, to, time) = (pair[0].container, pair[1].container, pair[1].time - pair[0].time);
            let (velocity, kt) = ((to.size - from.size) / time, pair[0].thermal_energy());
            require(
                !swings && velocity.abs().max_element() <= processes::gentle_speed(self.model, kt),
                "a wall moves too fast for the gas to stay in equilibrium",
            )?;
            let strain: f64 = from.axes().map(|axis| (to.size[axis] / from.size[axis]).ln().abs()).sum();
            let along = if self.first.container == self.last.container {
                0.0
            } else {
                (to.volume() / self.first.container.volume()).ln()
                    / (self.last.container.volume() / self.first.container.volume()).ln()
            };
            let lag = first * (last / first).powf(along.clamp(0.0, 2.0)) / kt.sqrt();
            // Rotation lags behind flight, which acts as a further viscosity.
            let bulk = 3.0 * self.model.packing() + f64::from(self.model.rotates());
            viscous += 2.0 / dimensions * (2.0 - 2.0 / dimensions + bulk) * lag * strain * strain / time;
            sound += mass * (velocity - std::mem::replace(&mut before, velocity)).length_squared()
                / (2.0 * pair[0].kinetic_energy);
        }
        require(viscous <= IRREVERSIBLE, "the atoms collide too seldom for the gas to keep up with the wall")?;
        Ok(viscous + sound)
    }

    pub(super) fn adiabat(&self) -> Figures {
        let (freedom, per_kt) =
            ((self.model.freedom() + self.model.rotational_freedom()) as f64, 1.0 / self.scene.units.boltzmann());
        let kt = |work: f64| self.first.shared_thermal_energy() + 2.0 * work / freedom;
        let excess =
            require(self.last.tally.ledger.heat == 0.0, "heat passes through a wall").and(self.irreversibility());
        let theory = excess.and_then(|excess| {
            let work = processes::slow_work(self.model, self.last.container.size, kt)?;
            Ok(Estimate { value: kt(work.value), error: 2.0 * work.error / freedom + excess * kt(work.value) }
                .times(per_kt))
        });
        // Work that is dissipated also fluctuates, with a variance of 2kT times its mean.
        let found = self.last.shared_thermal_energy() * per_kt;
        let noise = excess.map_or(f64::NAN, |excess| found * (4.0 * excess / freedom).sqrt());
        let temperature = Figure::new("temperature", "final temperature", Temperature, found, theory).with_error(noise);
        // T V^(γ − 1) stays the same.
        let squeeze = (self.first.gas_volume() / self.last.gas_volume()).ln();
        let gamma = |own: f64| 1.0 + (own / (kt(0.0) * per_kt)).ln() / squeeze;
        let theory =
            theory.map(|own| Estimate { value: gamma(own.value), error: own.error / own.value / squeeze.abs() });
        let exponent = Figure::new("gamma", "adiabatic exponent γ", Number, gamma(found), theory)
            .with_error(noise / found / squeeze.abs());
        Ok([temperature].into_iter().chain((squeeze.abs() > 0.05).then_some(exponent)).collect())
    }

    pub(super) fn isotherm(&self) -> Figures {
        let kt = self.model.parts.baths().next().ok_or("no wall is thermal")?;
        let lag = (self.mean(0.0, self.last.time, Reading::thermal_energy) / kt - 1.0).abs();
        let is_held = self.model.parts.baths().chain(self.now.parts.baths()).all(|own| own == kt)
            && (self.first.thermal_energy() / kt - 1.0).abs() < 0.03;
        let holds = (self.only_actions(|action| matches!(action, Action::MoveWall { .. })).and(self.irreversibility()))
            .and_then(|excess| {
                require(
                    is_held && lag < 0.03,
                    "heat cannot leave quickly enough to keep the gas at the wall's temperature",
                )
                .map(|()| excess)
            });
        // PV over the first and the last eighth of the run.
        let late = self.edges.len().checked_sub(5).filter(|&late| late >= 4).ok_or("the run is too short")?;
        let products = Vec::from_iter(
            self.edges.windows(2).map(|pair| Interval::between(pair[0], pair[1])).map(|own| own.pressure * own.volume),
        );
        let ratio = products[late..].iter().sum::<f64>() / products[..4].iter().sum::<f64>();
        let steps = products.windows(2).map(|pair| (pair[1] / pair[0]).ln().powi(2)).sum::<f64>()
            / (2 * (products.len() - 1)) as f64;
        let span = self.last.time - self.warm_up();
        let wander = self.stretch.thermal_noise() * theory::unaveraged(self.stretch.relaxation.heating, span / 8.0);
        let expected = |now: &Reading| theory::equilibrium(&self.model_at(now), kt);
        let theory = holds.and_then(|_| {
            let (first, last) = (expected(self.edges[2])?, expected(self.edges[late + 2])?);
            Ok(Estimate::within(
                last.compressibility / first.compressibility,
                2.0 * lag + first.pressure_error + last.pressure_error,
            ))
        });
        let work = holds.and_then(|excess| {
            let slow = processes::slow_work(self.model, self.last.container.size, |_| kt)?;
            Ok(Estimate {
                error: slow.error + 1.5 * lag * slow.value.abs() + excess * self.first.kinetic_energy,
                ..slow
            })
        });
        let noise = holds.map_or(f64::NAN, |excess| (2.0 * kt * excess * self.first.kinetic_energy).sqrt());
        Ok(vec![
            Figure::new("pv", "PV at the end, over PV at the start", Number, ratio, theory)
                .with_error(ratio * (0.5 * steps + 2.0 * wander * wander).sqrt()),
            Figure::new("work", "work done on the gas", Energy, self.last.tally.ledger.work, work).with_error(noise),
        ])
    }

    /// Whole cycles of the repeating actions, between the hottest and the coldest wall that they set.
    pub(super) fn carnot(&self) -> Figures {
        let heating = self.scene.actions().iter().filter_map(|timed| match timed.action {
            Action::HeatWall { thermal_energy, .. } => Some((timed, thermal_energy)),
            _ => None,
        });
        let mut baths: Vec<_> =
            heating.clone().flat_map(|(timed, kt)| timed.times(self.last.time).map(move |time| (time, kt))).collect();
        baths.sort_by(|a, b| a.0.total_cmp(&b.0));
        let period =
            heating.clone().find_map(|(timed, _)| timed.every).ok_or("no action heats a wall again and again")?;
        let all = heating.filter_map(|bath| bath.1).chain(self.model.parts.baths());
        let [cold, hot] = [f64::min, f64::max].map(|pick| all.clone().reduce(pick).unwrap_or(f64::NAN));
        let cycles = (self.last.time / period * (1.0 + 1e-9)) as usize;
        require(cycles > 0, "the run is shorter than one cycle")?;
        require(cycles < self.readings.len(), "the cycles are too many to be told apart")?;

        // For each cycle: the heat from the hot bath, the heat given off, and the work that the gas did.
        let mut totals = vec![DVec3::ZERO; cycles];
        for pair in self.readings.windows(2) {
            let (middle, ledger) = (0.5 * (pair[0].time + pair[1].time), pair[1].tally.since(&pair[0].tally).ledger);
            let bath = baths[..baths.partition_point(|bath| bath.0 < middle)].last().and_then(|bath| bath.1);
            let Some(cycle) = totals.get_mut((middle / period) as usize) else { break };
            *cycle += if bath == Some(hot) {
                DVec3::new(ledger.heat, 0.0, -ledger.work)
            } else {
                DVec3::new(0.0, -ledger.heat, -ledger.work)
            };
        }
        let total: DVec3 = totals.iter().sum();
        // The gas does not end a cycle with quite the energy that it began with.
        let left_over = (total.x - total.y - total.z)
            .abs()
            .max(hot * ((self.model.freedom() + self.model.rotational_freedom()) as f64).sqrt())
            / total.x;
        let efficiency = Average::of_ratio(totals.iter().map(|cycle| [cycle.z, cycle.x]).collect())
            .map(|own| own.no_better_than(0.5 * left_over));
        let limit = (self.only_actions(is_wall_action).and(self.only(WALLS | Features::WELLS)))
            .and(require(total.x > 0.0, "the gas takes no heat from the hot bath"))
            .map(|()| Estimate::exact(1.0 - cold / hot));
        let each = |key, name, of: fn(&DVec3) -> f64| {
            let mean = Average::of_blocks(totals.iter().map(of).collect());
            let figure = Figure::of_average(key, name, Energy, mean, Err(""));
            Figure { error: figure.error.filter(|_| cycles > 1), ..figure }
        };
        Ok(vec![
            Figure::of_average("efficiency", "efficiency W/Qh", Number, efficiency, limit).at_most(),
            each("heat_in", "heat taken in each cycle, Qh", |cycle| cycle.x),
            each("heat_out", "heat given off each cycle, Qc", |cycle| cycle.y),
            each("work", "work done each cycle, W", |cycle| cycle.z),
        ])
    }

    /// A wall that drives into a gas at a constant speed.
    pub(super) fn shock(&self) -> Figures {
        let (container, walls, model) = (&self.last.container, &self.model.parts.walls, self.model);
        let side =
            container.sides().find(|&side| model.parts.inward_speed(side) > 0.0).ok_or("no wall moves inwards")?;
        let (axis, speed, kt) = (side / 2, model.parts.inward_speed(side), self.first.thermal_energy());
        let (area, density) = (container.cross_section(axis), model.atoms() as f64 / model.container.volume());
        let (shock, path) = (processes::shock(model, kt, speed), theory::free_path(model, kt));
        let depth = (shock.speed - speed) * self.last.time;
        let is_steady = self.now.parts.walls == *walls && walls.iter().filter(|wall| wall.can_move()).count() == 1;
        // A weak shock has a wide front.
        let front = path * (1.0 + 1.0 / (shock.density - 1.0)) * if model.rotates() { 1.5 } else { 1.0 };
        let holds = (self.no_actions().and(self.only(Features::MOVING_WALL)).and(self.starts_settled()))
            .and(require(is_steady, "the wall changes its speed, or another moves"))
            .and(require(model.packing() < 0.1 && model.kinds.len() == 1, "the gas is too dense, or is a mixture"))
            .and(require(depth + front < container.size[axis], "the shock has reached the far wall"))
            .and(require(depth > 3.0 * front, "the shock has not had room to form"));
        let sides = container.walled_axes().map(|own| 2.0 * model.kinds[0].radius / container.size[own]).sum::<f64>();
        let expected = |value: f64, share: f64| {
            holds.map(|()| Estimate { value, error: (value - 1.0) * (0.01 + share) + value * sides })
        };

        let ahead = density * kt * theory::compressibility(model.packing(), container.dimensions);
        let pressure = Average::of_weighted(self.rates(|reading| reading.tally.wall_impulse[side] / (area * ahead)));
        let forming = front / depth * (-self.warm_up() / self.last.time * depth / front).exp();
        let is_behind =
            |atom: &&Atom| (0.25..0.75).contains(&((atom.position[axis] - container.side(side)).abs() / depth));
        let (count, undisturbed) = (
            self.atoms().map_or(f64::NAN, |atoms| atoms.iter().filter(is_behind).count() as f64),
            0.5 * depth * area * density,
        );
        Ok(vec![
            Figure::of_average(
                "pressure",
                "pressure behind the shock, over that ahead",
                Number,
                pressure,
                expected(shock.pressure, forming),
            ),
            Figure::new(
                "density",
                "density behind the shock, over that ahead",
                Number,
                count / undisturbed,
                expected(shock.density, 0.3 * front / depth),
            )
            .with_error(count.sqrt() / undisturbed),
        ])
    }
}
