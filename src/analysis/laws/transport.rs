//! Laws of how atoms, heat and memory spread through a gas.

use glam::DVec3;

use super::{Evidence, Figure, Figures, require};
use crate::{
    Engine,
    analysis::record::returns,
    model::{Action, Atom, Container, Features, Kind, Reading},
    statistics::Average,
    theory::{self, Estimate, Theory, processes, transport, unaveraged},
    units::Quantity::*,
};

impl Evidence<'_> {
    /// Requires that the gas has had this time to even itself out across the box. Gives the share that is left undone.
    pub(super) fn evened_out(&self, time: f64) -> Theory {
        let times = time / self.stretch.relaxation.spreading;
        require(times > 3.0, "the gas has not had time to even itself out across a box this large")
            .map(|()| (-times).exp())
    }

    /// Each gas that starts in a region: its number, its name, its kind and that region.
    fn confined(&self) -> impl Iterator<Item = (usize, &str, usize, Container)> {
        let gases = self.scene.gases().zip(self.scene.regions()).enumerate();
        gases.filter_map(|(gas, ((name, kind), region))| Some((gas, name, kind, region?)))
    }

    /// The share of a kind's atoms that pass a test, and its error, which is that of one atom at the least.
    fn share(atoms: &[Atom], kind: usize, test: impl Fn(DVec3) -> bool) -> (f64, f64) {
        let own = atoms.iter().filter(|atom| atom.kind as usize == kind);
        let count = own.clone().count() as f64;
        let share = own.filter(|atom| test(atom.position)).count() as f64 / count;
        (share, ((share * (1.0 - share) + 1.0 / count) / count).sqrt())
    }

    pub(super) fn opened_at(&self) -> f64 {
        let openings = self
            .scene
            .actions()
            .iter()
            .filter(|timed| matches!(timed.action, Action::Open { .. }) && timed.at <= self.last.time);
        openings.map(|timed| timed.at).fold(0.0, f64::max)
    }

    fn only_openings(&self) -> Theory<()> {
        (self.only_actions(|action| matches!(action, Action::Open { .. })))
            .and(self.only(Features::PARTITION | Features::THERMAL_WALL))
            .and(self.no_drift())
    }

    /// A gas that is let out of its region fills the box evenly, and keeps its temperature.
    pub(super) fn spreading(&self) -> Figures {
        let (container, per_kt, atoms) = (&self.last.container, 1.0 / self.scene.units.boltzmann(), self.atoms()?);
        let undone = (self
            .only_openings()
            .and(require(!self.now.features().contains(Features::PARTITION), "a partition is still there")))
        .and(require(
            self.model.parts.baths().all(|own| Some(own) == self.model.parts.baths().next()),
            "the walls are not at one temperature",
        ))
        .and(self.evened_out(self.last.time - self.opened_at()));
        let figure = |(gas, name, kind, region): (usize, &str, usize, Container)| {
            let (share, error) = Self::share(atoms, kind, |position| region.contains(position));
            let (value, radius) = (
                processes::share_of_room(container, &region, self.model.kinds[kind].radius),
                self.model.kinds[kind].radius,
            );
            // A dense gas gathers along the walls.
            let layers = 8.0
                * self.model.packing()
                * container.walled_axes().map(|axis| radius / container.size[axis]).sum::<f64>();
            let theory = undone.map(|undone| Estimate { value, error: (1.0 - value) * (undone + value * layers) });
            Figure::new(format!("share_{gas}"), format!("share of {name} in its first region"), Number, share, theory)
                .with_error(error)
        };
        let kept = self.only_openings().and(require(self.last.tally.ledger.heat == 0.0, "heat passes through a wall"));
        let theory = kept.map(|()| self.exact(self.first.shared_thermal_energy() * per_kt));
        let temperature = Figure::new(
            "temperature",
            "final temperature",
            Temperature,
            self.last.shared_thermal_energy() * per_kt,
            theory,
        );
        Ok(self.confined().map(figure).chain([temperature]).collect())
    }

    /// Through a small opening each atom escapes at the rate A √(kT/2πm) / V, and may find its way back.
    pub(super) fn effusion(&self) -> Figures {
        let mut partitions = self.now.parts.partitions().map(|own| own.1);
        let plate =
            partitions.clone().find(|plate| plate.half.min_element() > 0.0).ok_or("no partition has an opening")?;
        let (container, axis, kt, atoms) =
            (&self.model.container, plate.axis, self.first.thermal_energy(), self.atoms()?);
        let sideways = || container.axes().filter(move |&other| other != axis);
        let (widest, path) =
            (sideways().map(|other| plate.half[other]).fold(0.0, f64::max), theory::free_path(self.model, kt));
        let is_small = widest < 0.5 * path && sideways().all(|other| plate.half[other] < 0.15 * container.size[other]);
        let is_whole = sideways().all(|other| {
            (plate.half[other]..=container.size[other] - plate.half[other]).contains(&plate.center[other])
        });
        let cooling = (self.mean(0.0, self.last.time, Reading::thermal_energy) / kt - 1.0).abs();
        let is_held =
            self.model.parts.has_thermal_wall() && self.model.parts.baths().all(|own| (own / kt - 1.0).abs() < 0.1);
        let openings = self.scene.actions().iter().filter(|timed| timed.at <= self.last.time).count();
        let holds = (self
            .only_openings()
            .and(require(is_small && is_whole, "the opening is not small beside the free path and the box")))
        .and(require(
            partitions.nth(1).is_none()
                && openings + usize::from(self.model.parts.plates == self.now.parts.plates) <= 1,
            "there is more than one partition or opening",
        ))
        .and(require(
            is_held && cooling < 0.1,
            "no thermal wall makes up for the energy that the fast atoms take along",
        ));
        let figure = |(gas, name, kind, region): (usize, &str, usize, Container)| {
            let Kind { mass, radius, .. } = self.model.kinds[kind];
            let below = region.origin[axis] < plate.center[axis];
            let [low, high] =
                [plate.center[axis], container.size[axis] - plate.center[axis]].map(|length| length - 2.0 * radius);
            let (length, final_share) = if below { (low, high / (low + high)) } else { (high, low / (low + high)) };
            let (share, error) = Self::share(atoms, kind, |position| (position[axis] < plate.center[axis]) != below);
            let time = self.last.time - self.opened_at();
            let open: f64 = sideways()
                .map(|other| 2.0 * plate.edge(radius)[other].max(0.0) / (container.size[other] - 2.0 * radius))
                .product();
            let rate = processes::escape_rate(mass, kt, open, length);
            let fills = self.opened_at() > 0.0
                || region.size[axis] > 0.9 * length
                    && sideways().all(|other| region.size[other] > 0.9 * container.size[other]);
            let holds = (holds.and(require(
                !below || region.side(2 * axis + 1) <= plate.center[axis] * (1.0 + 1e-9),
                "the gas starts on both sides",
            )))
            .and(require(fills, "the gas does not fill its chamber"))
            .and(require(rate * time < 1.5 * final_share, "the two sides have nearly evened out"));
            // The gas flows a little faster than it would with no collisions, and thins out before the opening.
            let off = 0.01
                + 0.2 * widest / path
                + 4.0 * self.model.packing() / (1.0 - final_share)
                + 0.5 * cooling
                + 0.5 * open * (1.0 + 0.1 * length / path);
            Figure::new(
                format!("rate_{gas}"),
                format!("escape rate of {name}"),
                Rate,
                -final_share * (1.0 - share / final_share).ln() / time,
                holds.map(|()| Estimate::within(rate, off)),
            )
            .with_error(error / (1.0 - share / final_share) / time)
        };
        let mut figures: Vec<_> = self.confined().map(figure).collect();
        if let [a, b] = &figures[..] {
            let [[a_rate, a_error, a_theory, a_off], [b_rate, b_error, b_theory, b_off]] =
                [a, b].map(|own| own.numbers().map(|own| own.unwrap_or(f64::NAN)));
            let theory = a
                .theory
                .and(b.theory)
                .map(|_| Estimate::within(a_theory / b_theory, (a_off / a_theory).max(b_off / b_theory)));
            let ratio = Figure::new("ratio", "their ratio", Number, a_rate / b_rate, theory);
            figures.push(ratio.with_error(a_rate / b_rate * (a_error / a_rate).hypot(b_error / b_rate)));
        }
        Ok(figures)
    }

    /// The density falls as exp(−mgy/kT), and the floor carries the weight.
    pub(super) fn atmosphere(&self) -> Figures {
        let ((axis, floor), model, span) = (self.floor()?, self.model, self.last.time - self.warm_up());
        let weight = model.parts.gravity.length() * model.total(|kind| kind.mass);
        let kt = self.mean(self.warm_up(), self.last.time, Reading::thermal_energy);
        let rests = self.no_actions().and(self.only(Features::GRAVITY | Features::THERMAL_WALL));
        let theory = (rests.and(require(
            model.parts.baths().all(|own| Some(own) == model.parts.baths().next()),
            "the walls are not at one temperature",
        )))
        .and(self.evened_out(self.warm_up()))
        .and(self.steady)
        .and_then(|()| processes::barometric_height(model, axis, kt));
        let heights =
            Average::of_weighted(self.means(|reading| reading.potential_energy / weight + model.container.side(floor)));
        let masses = (model.total(|kind| kind.mass * kind.mass)).sqrt() / model.total(|kind| kind.mass);
        let slowest = self.stretch.relaxation.spreading.max(self.stretch.relaxation.speeds);
        let heights = heights.map(|own| own.no_better_than(own.value * masses * 0.6 * unaveraged(slowest, span)));
        let forces = Average::of_weighted(
            self.rates(|reading| reading.tally.wall_impulse[floor] - reading.tally.wall_impulse[floor ^ 1]),
        );
        // What the gas itself has gained in momentum, the walls have not felt.
        let gained = self.edges.first().map_or(0.0, |first| (self.last.momentum - first.momentum)[axis].abs() / span);
        Ok(vec![
            Figure::of_average("height", "height of the centre of mass", Length, heights, theory),
            Figure::of_average(
                "force",
                "force on the floor, less the lid's",
                Force,
                forces.map(|own| own.no_better_than(gained)),
                rests.map(|()| self.exact(weight)),
            ),
        ])
    }

    /// One ball in a gas of one kind.
    pub(super) fn brownian(&self) -> Figures {
        let (&[tracer, gas], 1) = (&self.model.kinds[..], self.scene.balls()) else {
            return Err("it takes one ball in one gas");
        };
        let (container, from, span) = (&self.model.container, self.warm_up(), self.last.time - self.warm_up());
        let (dimensions, kt) = (container.dimensions as f64, self.first.shared_thermal_energy());
        require(span > 0.0, "no time passed after `warm_up`")?;
        // The gas must take up the opposite momentum, which keeps a little of its energy from the ball.
        let free =
            1.0 - self.model.fixed_momenta() as f64 / dimensions * tracer.mass / self.model.total(|kind| kind.mass);
        let (contact, diffusion) =
            (tracer.radius + gas.radius, transport::tracer_diffusion(&tracer, &gas, container.volume(), kt));
        let memories = theory::speed_memories(self.model, kt);
        let (renewal, persistence) = (memories[tracer.species] / 6.0 * 0.5 * dimensions, diffusion * tracer.mass / kt);

        // The time is cut into steps of a few times the ball's memory, and each piece of the path is dealt out among them.
        let steps = 32 * ((span / (192.0 * persistence)) as usize).clamp(1, 1000);
        let (step, mut moves, mut squares) = (span / steps as f64, vec![DVec3::ZERO; steps], vec![0.0; steps]);
        for (start, end) in self.pieces(0) {
            for k in ((start.time - from) / step) as usize..(((end.time - from) / step).ceil() as usize).min(steps) {
                let time =
                    (end.time.min(from + (k + 1) as f64 * step) - start.time.max(from + k as f64 * step)).max(0.0);
                moves[k] += start.velocity * time;
                squares[k] += start.velocity.length_squared() * time / step;
            }
        }
        let average = |values: Vec<f64>| {
            Average::of_blocks(
                values.chunks(steps / 32).map(|block| block.iter().sum::<f64>() / block.len() as f64).collect(),
            )
        };
        let per_kt = 1.0 / self.scene.units.boltzmann();
        let temperature = average(squares.iter().map(|square| tracer.mass * square * per_kt / dimensions).collect());
        // Neighbouring steps are correlated, and counting that removes the ball's first straight flight from the estimate.
        let spread = average(
            (0..steps).map(|k| moves[k].dot(0.5 * moves[k] + moves[(k + 1) % steps]) / (dimensions * step)).collect(),
        );
        let holds = (self.no_actions().and(self.no_drift()).and(self.only(Features::empty())))
            .and(self.stretch.baseline.kt())
            .and(require(
                span > 60.0 * renewal,
                "the run is short beside the time in which the ball forgets its speed",
            ));
        let first = tracer.mass * self.start()?[0].velocity.length_squared() / (dimensions * kt);
        let start = (first - 1.0).abs() * renewal / span * (-from / renewal).exp();
        let path = theory::free_path(self.model, kt);
        let kinetic = holds.and(self.hard_spheres()).and(require(
            container.periodic == [true; 3] && path > 5.0 * contact,
            "the gas is not thin, around a ball this large, or the box is not periodic",
        ));
        // A light ball bounces back and forth among the atoms that surround it, and so meets the same ones again.
        let returns = gas.count as f64 * contact.powi(3) / container.volume() * gas.mass / (gas.mass + tracer.mass);
        let kinetic =
            kinetic.and(require(returns < 0.15, "so light and large a ball meets the same atoms again and again"));
        let off = start + 0.01 + 0.3 * contact / path + 3.0 * self.model.packing() + 0.4 * returns;
        Ok(vec![
            Figure::of_average(
                "temperature",
                "temperature of the ball",
                Temperature,
                temperature,
                holds.map(|()| Estimate::within(free * kt * per_kt, start)),
            ),
            Figure::of_average(
                "diffusion",
                "its diffusion coefficient",
                Diffusivity,
                spread,
                kinetic.map(|()| Estimate::within(free * free * diffusion, off)),
            ),
        ])
    }

    pub(super) fn reversal(&self) -> Figures {
        let (_, _, kind, region) = self.confined().next().ok_or("no gas starts in a region")?;
        let (diameter, rounding) =
            (2.0 * self.model.kinds[kind].radius, if self.engine == Engine::Gpu { 1e-7_f64 } else { 1e-15 });
        let fastest = self.model.thermal_speed(self.model.container.dimensions as f64 * self.last.thermal_energy());
        let pairs = |time: f64| {
            self.readings
                .iter()
                .rfind(|reading| reading.time <= time)
                .map_or(0, |reading| reading.tally.pair_collisions)
        };
        let figure = |k: usize, back: f64, atoms: &[Atom]| {
            let flown = fastest * 0.5 * back / diameter;
            let astray = processes::astray(pairs(back) as f64 / atoms.len() as f64, flown, rounding);
            let disturbed = self.scene.actions().iter().any(|timed| timed.at < back && timed.action != Action::Reverse);
            let holds = (require(!disturbed, "after a nudge, or any other action, the gas cannot retrace its steps"))
                .and(require(self.model.features().is_empty(), "the motion cannot be reversed"))
                .and(astray);
            let (name, share) = (
                format!("share back in its region at {}", self.scene.units.show(back, Time)),
                Self::share(atoms, kind, |position| region.contains(position)).0,
            );
            Figure::new(format!("share_{k}"), name, Number, share, holds.map(|astray| Estimate::within(1.0, astray)))
        };
        self.start()?;
        let returns = returns(self.scene, self.last.time).enumerate();
        Ok(returns.filter_map(|(k, (_, back))| Some(figure(k, back, self.record.atoms_at(back)?))).collect())
    }

    /// Fourier's law between two thermal walls.
    pub(super) fn conduction(&self) -> Figures {
        let (container, walls) = (&self.model.container, &self.model.parts.walls);
        let thermal = |axis: usize| Some((axis, walls[2 * axis].thermal_energy?, walls[2 * axis + 1].thermal_energy?));
        let (axis, low, high) = container.walled_axes().find_map(thermal).ok_or("no two opposite walls are thermal")?;
        let flows = self.rates(|reading| {
            0.5 * (low - high).signum() * (reading.tally.wall_heat[2 * axis] - reading.tally.wall_heat[2 * axis + 1])
        });
        let theory = (self.no_actions().and(self.only(Features::THERMAL_WALL)).and(self.hard_spheres()))
            .and(require(self.model.parts.baths().count() == 2, "heat has other ways to go"))
            .and(transport::heat_flow(self.model, axis, [low, high]))
            .and_then(|flow| self.evened_out(self.warm_up()).and(self.steady).map(|()| flow));
        Ok(vec![Figure::of_average("flow", "heat flow", Power, Average::of_weighted(flows), theory)])
    }

    /// The t₀ of Haff's law, if the gas is seen to cool evenly.
    pub(in crate::analysis) fn cooling_time(&self) -> Theory {
        let (model, kt, tally) = (self.model, self.first.thermal_energy(), &self.last.tally);
        let loss = 1.0 - model.parts.restitution.powi(2);
        self.no_actions().and(self.starts_settled())?;
        let time = theory::cooling_time(model, kt)?;
        require(
            model.container.size.max_element() * loss.sqrt() < 7.0 * theory::free_path(model, kt),
            "in a box this large the gas shears and clusters",
        )?;
        require(tally.guarded_collisions <= 2 + tally.pair_collisions / 100, "the rest speed has stopped the cooling")
            .map(|()| time)
    }

    pub(super) fn haff(&self) -> Figures {
        let (ratio, loss) =
            (self.last.thermal_energy() / self.first.thermal_energy(), 1.0 - self.model.parts.restitution.powi(2));
        // The law follows the time scale once the gas has cooled, and that is set by the last hits, each of which takes a random share.
        let cooled = 1.0 - ratio.sqrt().min(1.0);
        let noise = ratio * 2.0 * (cooled * 4.0 * loss / self.model.freedom() as f64).sqrt();
        let off = cooled * (0.01 + 0.06 * loss + 0.1 * self.model.packing() + 3.0 / self.model.atoms() as f64);
        let theory = self.cooling_time().map(|time| Estimate::within(processes::haff(self.last.time, time), off));
        Ok(vec![Figure::new("ratio", "final temperature, over the first", Number, ratio, theory).with_error(noise)])
    }
}
