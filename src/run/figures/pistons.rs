//! Laws of a gas that a wall compresses or lets expand.

use glam::{DVec2, DVec3};

use super::{Figure, Figures, Run, require};
use crate::{
    grid::{Grid, Nearby},
    model::{Action, Atom, Container, Model, Reading},
    theory::{self, Theory},
    units::Quantity::*,
};

/// Steps in which the way from the first box to the last is integrated.
const STEPS: usize = 200;
/// A wall is slow below this fraction of the thermal speed √(kT/m).
const SLOW: f64 = 0.05;

fn is_wall_action(action: &Action) -> bool {
    matches!(action, Action::MoveWall { .. } | Action::HeatWall { .. })
}

impl Run<'_> {
    fn equilibrium(&self, size: DVec3, kt: f64) -> Theory<theory::Equilibrium> {
        theory::equilibrium(&Model { container: Container { size, ..self.model.container }, ..self.model.clone() }, kt)
    }

    /// Requires that slow walls are all that has acted on a gas which fills its box.
    fn slowly_pressed(&self) -> Theory<()> {
        let heaviest = self.model.range(|kind| kind.mass).map_or(0.0, |range| range.1);
        let is_slow = |pair: &[&Reading]| {
            let speed =
                (pair[1].container.size - pair[0].container.size).abs().max_element() / (pair[1].time - pair[0].time);
            speed <= SLOW * (pair[0].thermal_energy() / heaviest).sqrt()
        };
        let fills = self.scene.regions().all(|region| region.is_none());
        (self
            .only_actions(is_wall_action)
            .and(self.lossless())
            .and(self.weightless())
            .and(self.uncluttered(0))
            .and(self.no_drift())
            .and(require(fills, "the gas does not fill the box")))
        .and(require(self.readings.windows(2).all(is_slow), "a wall moves too fast for the gas to stay in equilibrium"))
    }

    /// The work of a slow change from the first box to the last. `kt` gives the temperature from the work so far.
    fn slow_work(&self, kt: impl Fn(f64) -> f64) -> Theory {
        let step = (self.last.container.size - self.first.container.size) / STEPS as f64;
        (0..STEPS).try_fold(0.0, |work, k| {
            // Forces are proportional to kT.
            let per_kt = -self.equilibrium(self.first.container.size + step * (k as f64 + 0.5), 1.0)?.force.dot(step);
            Ok(work + per_kt * kt(work + 0.5 * per_kt * kt(work)))
        })
    }

    pub(super) fn adiabat(&self) -> Figures {
        let kt = |work: f64| 2.0 * (self.first.kinetic_energy + work) / self.model.freedom() as f64;
        let insulated = require(self.last.tally.ledger.heat == 0.0, "heat passes through a wall");
        let theory = insulated.and(self.slowly_pressed()).and_then(|()| self.slow_work(kt)).map(kt);
        let boltzmann = self.scene.units.boltzmann();
        Ok(vec![Figure::new(
            "final temperature",
            Temperature,
            self.last.thermal_energy() / boltzmann,
            theory.map(|kt| kt / boltzmann),
        )])
    }

    pub(super) fn isotherm(&self) -> Figures {
        let kt = self.model.parts.walls.iter().find_map(|wall| wall.thermal_energy).ok_or("no wall is thermal")?;
        let held = (self.mean(0.0, self.last.time, Reading::thermal_energy) / kt - 1.0).abs() < 0.03;
        let holds = self
            .slowly_pressed()
            .and(require(held, "heat cannot leave quickly enough to keep the gas at the wall's temperature"));
        // PV over the first and the last eighth of the run.
        let ends = self
            .edges
            .len()
            .checked_sub(5)
            .map(|late| [&self.edges[..5], &self.edges[late..]])
            .ok_or("the run is too short")?;
        let product = |edges: &[&Reading]| {
            let of_block = |pair: &[&Reading]| crate::measure::Interval::between(pair[0], pair[1]);
            edges.windows(2).map(of_block).map(|block| block.pressure * block.volume).sum::<f64>()
        };
        let expected =
            |edges: &[&Reading]| self.equilibrium(edges[2].container.size, kt).map(|gas| gas.compressibility);
        let ratio = holds.and_then(|()| Ok(expected(ends[1])? / expected(ends[0])?));
        Ok(vec![
            Figure::new("PV at the end, over PV at the start", Number, product(ends[1]) / product(ends[0]), ratio),
            Figure::new(
                "work done on the gas",
                Energy,
                self.last.tally.ledger.work,
                holds.and_then(|()| self.slow_work(|_| kt)),
            ),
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
        let [cold, hot] =
            [f64::min, f64::max].map(|pick| heating.clone().filter_map(|bath| bath.1).reduce(pick).unwrap_or(f64::NAN));
        let cycles = (self.last.time / period * (1.0 + 1e-9)) as usize;
        require(cycles > 0, "the run is shorter than one cycle")?;

        // For each cycle the heat taken in and given off; and the time with the hot bath, plain and weighted by kT.
        let (mut heats, mut hot_time) = (vec![DVec2::ZERO; cycles], DVec2::ZERO);
        for pair in self.readings.windows(2) {
            let (middle, time) = (0.5 * (pair[0].time + pair[1].time), pair[1].time - pair[0].time);
            let bath = baths[..baths.partition_point(|bath| bath.0 < middle)].last().and_then(|bath| bath.1);
            let Some(cycle) = heats.get_mut((middle / period) as usize) else { break };
            let heat = pair[1].tally.ledger.heat - pair[0].tally.ledger.heat;
            if bath == Some(hot) {
                cycle.x += heat;
                hot_time += time * DVec2::new(1.0, pair[1].thermal_energy());
            } else {
                cycle.y -= heat;
            }
        }
        let total: DVec2 = heats.iter().sum();
        let scatter: f64 = heats.iter().map(|cycle| (cycle.y - cycle.x * total.y / total.x).powi(2)).sum();
        let error = (scatter * cycles as f64 / (cycles as f64 - 1.0)).sqrt() / total.x;
        let keeps_up = require(
            hot_time.y > 0.95 * hot * hot_time.x,
            "the engine runs too fast for the gas to reach its baths' temperatures",
        );
        let theory = self.lossless().and(keeps_up).map(|()| 1.0 - cold / hot);
        Ok(vec![
            Figure::new("efficiency, and Carnot's limit", Number, 1.0 - total.y / total.x, theory).with_error(error),
        ])
    }

    /// The Rankine-Hugoniot relations for a wall that drives into a gas at a constant speed.
    pub(super) fn shock(&self) -> Figures {
        let (container, walls, model) = (&self.last.container, &self.model.parts.walls, self.model);
        let inward = |side: usize| model.parts.inward_speed(side);
        let side = container.sides().find(|&side| inward(side) > 0.0).ok_or("no wall moves inwards")?;
        let (axis, speed, time, kt) = (side / 2, inward(side), self.last.time, self.first.thermal_energy());
        let (area, density) = (container.cross_section(axis), model.atoms() as f64 / model.container.volume());
        let (dimensions, mass) = (container.dimensions as f64, model.total(|kind| kind.mass) / model.atoms() as f64);
        let z = |packing: f64| {
            1.0 + (dimensions - 1.0).exp2() * packing * theory::contact_value(packing, container.dimensions)
        };
        // Mass and momentum give the front's speed and the pressure behind it, here over n kT ahead.
        let (ahead, front) = (z(model.packing()), |ratio: f64| speed * ratio / (ratio - 1.0));
        let pressure = |ratio: f64| ahead + mass * speed * front(ratio) / kt;
        // Energy gives the temperature behind it, and the ratio of densities is the one at which the gas has that pressure.
        let heated = |ratio: f64| 1.0 + (ahead + pressure(ratio)) * (1.0 - 1.0 / ratio) / dimensions;
        let (mut low, mut high) = (1.0, dimensions + 1.0);
        for _ in 0..60 {
            let ratio = 0.5 * (low + high);
            *(if ratio * heated(ratio) * z(ratio * model.packing()) < pressure(ratio) {
                &mut low
            } else {
                &mut high
            }) = ratio;
        }
        let (ratio, depth) = (low, (front(low) - speed) * time);

        let behind =
            |atom: &&Atom| (0.25..0.75).contains(&((atom.position[axis] - container.side(side)).abs() / depth));
        let count = self.atoms.iter().filter(behind).count() as f64;
        let undisturbed = 0.5 * depth * area * density;
        let steady = self.end.model().parts.walls == *walls && walls[side].thermal_energy.is_none();
        let holds = (self
            .no_actions()
            .and(self.lossless())
            .and(self.weightless())
            .and(self.uncluttered(0))
            .and(self.no_drift())
            .and(require(steady, "the wall changes its speed, or is thermal")))
        .and(require(model.packing() < 0.1 && model.kinds.len() == 1, "the gas is too dense, or is a mixture"))
        .and(require(depth < container.size[axis], "the shock has reached the far wall"))
        .and(require(
            depth > 6.0 * (kt / mass).sqrt() * theory::mean_free_time(model, kt),
            "the shock has not had room to form",
        ));
        let pressures = self.rates(|reading| reading.tally.wall_impulse[side] / (area * density * kt * ahead));
        Ok(vec![
            Figure::of_blocks(
                "pressure behind the shock, over that ahead",
                Number,
                pressures,
                holds.map(|()| pressure(ratio) / ahead),
            ),
            Figure::new(
                "density behind the shock, over that ahead",
                Number,
                count / undisturbed,
                holds.map(|()| ratio),
            )
            .with_error(count.sqrt() / undisturbed),
        ])
    }

    /// How nearly each disk's six nearest neighbours form a hexagon: |ψ₆| is about 0.4 in a fluid.
    pub(super) fn order(&self) -> Figures {
        require(self.model.container.dimensions == 2, "it is for disks")?;
        let order = |model: &Model, atoms: &[Atom]| {
            let (grid, container) = (Grid::new(model, atoms, 4.0), &model.container);
            let spacing = (container.volume() / atoms.len() as f64).sqrt();
            let inner = |i: &usize| {
                container
                    .sides()
                    .all(|side| (atoms[*i].position[side / 2] - container.side(side)).abs() > 1.2 * spacing)
            };
            let of_atom = |i: usize| {
                let mut bonds = Vec::new();
                grid.search(i, &mut Nearby::default(), |_, other, shift| {
                    bonds.push((other.position + shift - atoms[i].position).truncate())
                });
                bonds.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
                bonds.iter().take(6).map(|bond| DVec2::from_angle(6.0 * bond.to_angle())).sum::<DVec2>().length() / 6.0
            };
            let orders: Vec<f64> = (0..atoms.len()).filter(inner).map(of_atom).collect();
            let one_size = model.range(|kind| kind.radius).is_some_and(|(smallest, largest)| smallest == largest);
            let frozen =
                require(model.packing() > 0.72 && one_size, "only equal disks above a packing of 0.72 form a crystal");
            (orders.iter().sum::<f64>() / orders.len() as f64, frozen.map(|()| 1.0))
        };
        let ((before, was), (after, is)) = (order(self.model, self.start), order(self.end.model(), self.atoms));
        Ok(vec![
            Figure::new("hexagonal order at the start", Number, before, was),
            Figure::new("hexagonal order at the end, and a perfect crystal's", Number, after, is),
        ])
    }
}
