//! The first laws of kinetic theory: speeds, the sharing of energy, the gas laws and sound.

use super::{Evidence, Figure, Figures, require};
use crate::{
    analysis::{Interval, samples::blocks_of},
    model::{Action, BIN_WIDTH, Drive, Features, Reading},
    statistics::Average,
    theory::{self, Estimate, Theory, processes, unaveraged},
    units::Quantity::{self, *},
};

/// The share of each step of temperature that the gas is given to follow it.
const FOLLOWING: f64 = 0.35;
const MOST_STEPS: usize = 16;

/// The part of a run in which the walls have one temperature, and the gas has had time to take it.
struct Step<'a> {
    readings: Vec<&'a Reading>,
    bath: f64,
    /// The gas's own mean kT.
    kt: f64,
    span: f64,
}

impl Step<'_> {
    fn average(&self, of: impl Fn(&Reading, &Reading) -> f64) -> Option<Average> {
        let block = |block: std::ops::Range<usize>| {
            let pairs = self.readings[block.start..=block.end].windows(2);
            let time = self.readings[block.end].time - self.readings[block.start].time;
            [pairs.map(|pair| of(pair[0], pair[1]) * (pair[1].time - pair[0].time)).sum::<f64>() / time, time]
        };
        Average::of_weighted(blocks_of(self.readings.len() - 1).map(block).collect())
    }
}

impl Evidence<'_> {
    /// Each gas's mean speed, beside that of Maxwell's law at its own temperature.
    pub(super) fn maxwell(&self) -> Figures {
        let (samples, dimensions) = (self.stretch.all, self.model.container.dimensions);
        let kinds = &self.model.kinds;
        require(samples.len() > 8 && self.warm_up() < self.last.time, "the gas has not been watched for long enough")?;
        let coldest = self.first.species.iter().map(|own| own.thermal_energy()).fold(f64::INFINITY, f64::min);
        let (relaxation, from) = (theory::Relaxation::new(self.model, coldest), self.warm_up());
        let is_sealed = self.now.parts.partitions().all(|own| own.1.half.min_element() == 0.0);
        let is_apart = self.last.chambers.iter().filter(|own| own.gas.atoms > 0).count() == self.scene.gases().count();
        let holds = (self.no_actions().and(self.no_drift()).and(self.only(Features::PARTITION)))
            .and(self.hard_spheres())
            .and(if is_sealed && is_apart { Ok(()) } else { self.steady })
            .and(require(from > 4.0 * relaxation.speeds, "the atoms have not yet collided often enough"));
        let figure = |(name, kind): (&str, usize)| {
            let (mass, species, count) = (kinds[kind].mass, kinds[kind].species, kinds[kind].count as f64);
            let counted = samples.iter().filter(|sample| sample.reading.time >= from);
            let speeds = Vec::from_iter(counted.map(|sample| {
                let bins = sample.reading.speeds[species].iter().zip(0..);
                let sum: f64 = bins.map(|(&atoms, bin)| atoms as f64 * (f64::from(bin) + 0.5)).sum();
                sum / count * BIN_WIDTH * (sample.bins / mass).sqrt()
            }));
            let mean = |block: std::ops::Range<usize>| speeds[block.clone()].iter().sum::<f64>() / block.len() as f64;
            let kt = self.mean(from, self.last.time, |now| now.species[species].thermal_energy());
            let value = processes::marked_speeds(kt, mass, dimensions)[1];
            let on_scale = samples.iter().all(|sample| (0.2..2.0).contains(&(kt / sample.bins)));
            let theory = (holds
                .and(require(self.last.species[species].atoms as f64 == count, "it is counted with others")))
            .and(require(on_scale && count >= 20.0, "it has too few atoms, or is far hotter or colder than the rest"))
            .map(|()| Estimate::within(value, 0.002 + 0.5 / count));
            let noise = 0.4 * value / count.sqrt() * unaveraged(relaxation.speeds, self.last.time - from);
            let average =
                Average::of_blocks(blocks_of(speeds.len()).map(mean).collect()).map(|own| own.no_better_than(noise));
            Figure::of_average(format!("mean_speed_{species}"), format!("mean speed, {name}"), Speed, average, theory)
        };
        Ok(self.scene.gases().map(figure).collect())
    }

    /// Gases that are mixed come to one temperature, so that their speeds go as 1/√m.
    pub(super) fn equipartition(&self) -> Figures {
        let (gases, found) = (Vec::from_iter(self.scene.gases()), self.averages());
        let &[(name, first), .., (last_name, last)] = &gases[..] else { return Err("it takes a mixture") };
        require(self.warm_up() < self.last.time, "the gases are still sharing their energy")?;
        let [light, heavy] = [first, last].map(|kind| &self.model.kinds[kind]);
        let of_species = |(k, own): (usize, &crate::analysis::SpeciesSummary)| {
            let average = own.temperature?;
            let theory = average.theory.map(|value| Estimate { value, error: average.theory_error });
            let (key, name) = (format!("temperature_{k}"), format!("temperature of {}", own.name));
            Some(Figure::of_average(key, name, Temperature, Some(average), theory))
        };
        let squared = |now: &Reading, kind: &crate::model::Kind| now.species[kind.species].thermal_energy() / kind.mass;
        let ratio = Average::of_weighted(self.means(|now| (squared(now, light) / squared(now, heavy)).sqrt()));
        let few = 1.0 / light.count as f64 + 1.0 / heavy.count as f64;
        let theory = (self.kt().and(require(light.species != heavy.species, "the gases are counted together")))
            .map(|()| Estimate::within((heavy.mass / light.mass).sqrt(), few));
        let noise = (few / self.model.container.dimensions as f64).sqrt()
            * unaveraged(self.stretch.relaxation.exchange, self.last.time - self.warm_up());
        let (ratio, name) = (
            ratio.map(|own| own.no_better_than(noise * own.value)),
            format!("rms speed of {name} over that of {last_name}"),
        );
        let ratio = Figure::of_average("speed_ratio", name, Number, ratio, theory);
        Ok([ratio].into_iter().chain(found.species.iter().enumerate().filter_map(of_species)).collect())
    }

    fn steps(&self) -> Theory<Vec<Step<'_>>> {
        let first = self.model.parts.baths().next().ok_or("no wall is thermal, and there is no thermostat")?;
        let mut starts = vec![(0.0, first)];
        for timed in self.scene.actions() {
            let bath = match timed.action {
                Action::HeatWall { thermal_energy, .. } => thermal_energy,
                Action::Thermostat(own) => own.map(|own| own.thermal_energy),
                _ => None,
            };
            starts.extend(bath.map(|bath| (timed.at, bath)));
        }
        starts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ends = starts.iter().skip(1).map(|next| next.0).chain([self.scene.until()]);
        let step = |(&(start, bath), end): (&(f64, f64), f64)| {
            let within = start + FOLLOWING * (end - start)..=end;
            let readings = Vec::from_iter(self.readings.iter().copied().filter(|now| within.contains(&now.time)));
            let (from, to) = (readings.first()?.time, readings.last()?.time);
            let kt = self.mean(from, to, Reading::thermal_energy);
            (readings.len() > 8).then_some(Step { readings, bath, kt, span: to - from })
        };
        Ok(starts.iter().zip(ends).filter_map(step).take(MOST_STEPS).collect())
    }

    /// One result for each step of temperature. Theory is for the temperature that the gas really had.
    fn by_step(
        &self,
        name: &str,
        quantity: Quantity,
        measure: impl Fn(&Step) -> (Option<Average>, Theory<Estimate>),
    ) -> Figures {
        let holds = self
            .only_actions(|action| matches!(action, Action::HeatWall { .. } | Action::Thermostat(_)))
            .and(self.only(Features::THERMAL_WALL | Features::THERMOSTAT | Features::MOVING_WALL))
            .and(self.no_drift());
        let figure = |(k, step): (usize, &Step)| {
            let off = (step.kt / step.bath - 1.0).abs();
            let noise = (2.0 / self.model.freedom() as f64).sqrt();
            let has_followed = require(off < 0.03 + noise, "the gas has not come to the temperature of its walls");
            let ((average, theory), units) = (measure(step), self.scene.units);
            let theory = holds
                .and(has_followed)
                .and(theory)
                .map(|own| Estimate { error: own.error + 0.5 * off * own.value, ..own });
            let name = format!("{name} at {}", units.show(step.kt / units.boltzmann(), Temperature));
            Figure::of_average(format!("step_{k}"), name, quantity, average, theory)
        };
        Ok(self.steps()?.iter().enumerate().map(figure).collect())
    }

    /// At a constant volume, the pressure follows the temperature.
    pub(super) fn gay_lussac(&self) -> Figures {
        let is_rigid = require(!self.model.features().contains(Features::MOVING_WALL), "a wall moves");
        self.by_step("pressure", Quantity::pressure(self.model.container.dimensions), |step| {
            let gas = is_rigid.and(theory::equilibrium(self.model, step.kt));
            let measured = step.average(|from, to| Interval::between(from, to).pressure);
            (measured, gas.map(|gas| Estimate::within(gas.pressure, gas.pressure_error)))
        })
    }

    /// Under a loaded piston, the volume follows the temperature.
    pub(super) fn charles(&self) -> Figures {
        let (container, walls) = (&self.model.container, &self.model.parts.walls);
        let side = container.sides().find(|&side| walls[side].can_move()).ok_or("no wall is a piston")?;
        let Drive::Piston { mass, load } = walls[side].drive else { return Err("no wall is a piston") };
        let (axis, atoms) = (side / 2, self.model.atoms() as f64);
        let is_alone = require(
            walls.iter().filter(|wall| wall.can_move()).count() == 1 && load > 0.0,
            "it takes one piston, with a load",
        );
        self.by_step("volume", Quantity::volume(container.dimensions), |step| {
            let volume = step.average(|from, to| 0.5 * (from.container.volume() + to.container.volume()));
            let mut model = self.model.clone();
            model.container.size[axis] = volume.map_or(f64::NAN, |own| own.value) / container.cross_section(axis);
            let (length, force) = (model.container.size[axis], load * container.cross_section(axis));
            // The time in which the piston swings through a radian.
            let swing = ((mass + self.model.total(|kind| kind.mass) / 3.0) * length / force).sqrt();
            let theory = (is_alone.and(require(step.span > 30.0 * swing, "the piston has not had time to settle")))
                .and_then(|()| theory::equilibrium(&model, step.kt))
                .map(|gas| {
                    Estimate::within(
                        model.container.volume() * gas.force[axis] / force,
                        gas.pressure_error + 2.0 / atoms,
                    )
                });
            (volume.map(|own| own.no_better_than(own.value * (2.0 * swing / step.span / atoms).sqrt())), theory)
        })
    }

    /// A pulse runs to and fro between two walls, and turns the gas's momentum about at each.
    pub(super) fn sound(&self) -> Figures {
        let (first, now, walls) = (&self.model.container, &self.last.container, &self.model.parts.walls);
        let side =
            first.sides().find(|&side| self.model.parts.inward_speed(side) > 0.0).ok_or("no wall moves inwards")?;
        let (axis, push) = (side / 2, self.model.parts.inward_speed(side));
        let (length, stopped) = (now.size[axis], (first.size[axis] - now.size[axis]) / push);
        require(!self.now.features().contains(Features::MOVING_WALL), "the wall has not yet stopped")?;
        let (kt, mass) = (self.last.shared_thermal_energy(), self.model.total(|kind| kind.mass));
        let expected = processes::sound_speed(self.now, kt);

        // The centre of mass is furthest to one side as the middle of the pulse is turned at that wall.
        let mut center = 0.0;
        let path = Vec::from_iter(self.readings.windows(2).map(|pair| {
            center +=
                (pair[0].momentum + pair[1].momentum)[axis] * (pair[1].time - pair[0].time) * walls[side].velocity;
            (pair[1].time, center)
        }));
        let (mut turn, mut turns, crossing) = (0.5 * stopped, 0, length / expected);
        while turn + 1.3 * crossing < self.last.time {
            let sign = if turns % 2 == 0 { 1.0 } else { -1.0 };
            let near = path.iter().filter(|own| (turn + 0.5 * crossing..turn + 1.5 * crossing).contains(&own.0));
            let Some(furthest) = near.max_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1))) else { break };
            (turn, turns) = (furthest.0, turns + 1);
            if turns == 3 {
                break;
            }
        }
        require(turns > 0, "the pulse has not yet crossed the box")?;
        let time = turn - 0.5 * stopped;
        let speed = f64::from(turns) * length / time;
        let (signal, path) = (mass * push * stopped / crossing, theory::free_path(self.now, kt));
        let noise = (mass * kt).sqrt() / signal;
        let spacing = self.last.time / self.readings.len() as f64;
        let theory = (self.no_actions().and(self.only(Features::MOVING_WALL)).and(self.starts_settled()))
            .and(require(walls.iter().filter(|wall| wall.can_move()).count() == 1, "another wall moves"))
            .and(require(
                self.model.kinds.len() == 1 && self.now.packing() < 0.2,
                "the gas is too dense, or is a mixture",
            ))
            .and(require(push < 0.25 * expected && stopped < 0.5 * crossing, "the push is too fast or too long"))
            .and(require(length > 40.0 * path && noise < 0.25, "the pulse is lost among the atoms' own motion"))
            .and(require(spacing < 0.1 * crossing, "the run is too long for its samples to follow the pulse"))
            // A pulse that is not faint runs a little ahead.
            .map(|()| Estimate::within(expected, 0.01 + 0.15 * push / expected));
        let blur = (0.5 * stopped).hypot((path * length).sqrt() / expected * f64::from(turns).sqrt());
        Ok(vec![
            Figure::new("speed", "speed of sound", Speed, speed, theory)
                .with_error(speed * (noise * blur).hypot(0.3 * spacing) / time),
        ])
    }
}
