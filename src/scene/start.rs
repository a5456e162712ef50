//! Turns a scene into a start: checks that everything fits, then places the gas and sets it moving.

use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::{Scene, lattice, scatter, velocities};
use crate::{
    Error, Result,
    grid::Grid,
    model::{Atom, Model, Start},
    units::{Quantity::Length, grouped, significant},
};

/// Balls may overlap each other or a wall by this fraction, which lets typed numbers mean "touching".
const ROUNDING: f64 = 1e-6;
/// The longest box side, in diameters of the smallest atom, at which f64 still resolves a contact well.
const MAX_SIDE: f64 = 1e9;
/// From this many atoms up, a dense gas is worth starting on a lattice, which takes no search.
const MANY: usize = 100_000;

impl Scene {
    /// The state at time 0. The same scene and seed always give the same one.
    pub fn start(&self) -> Result<Start> {
        self.check_sizes()?;
        let mut atoms = self.placed_balls()?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        self.place_gas(&mut atoms, &mut rng)?;
        velocities::assign(self, &mut atoms[self.balls.len()..], &mut rng);

        let mut trails: Vec<u32> = (0..).zip(&self.balls).filter(|(_, ball)| ball.trail).map(|(id, _)| id).collect();
        let mut first = self.balls.len();
        for (gas, kind) in self.gas_kinds() {
            trails
                .extend(rand::seq::index::sample(&mut rng, kind.count, gas.trails).iter().map(|k| (first + k) as u32));
            first += kind.count;
        }
        trails.sort_unstable();
        Ok(Start { model: self.model.clone(), atoms, trails })
    }

    fn check_sizes(&self) -> Result<()> {
        let container = &self.model.container;
        let Some((smallest, largest)) = self.model.range(|kind| 2.0 * kind.radius) else { return Ok(()) };
        let show = |length| self.units.show(length, Length);
        let advice = "a number with no unit is in metres";
        for axis in container.axes() {
            let (side, name) = (container.size[axis], ["x", "y", "z"][axis]);
            if largest > side * if container.periodic[axis] { 1.0 - ROUNDING } else { 1.0 + ROUNDING } {
                let message =
                    format!("an atom {} wide does not fit in a box {} wide along {name}", show(largest), show(side));
                return Err(Error::input(message));
            }
            if side > MAX_SIDE * smallest {
                let message = format!(
                    "a box of {} is over {MAX_SIDE:e} times as wide as an atom of {}",
                    show(side),
                    show(smallest)
                );
                return Err(Error::input(message).with_help(advice));
            }
        }
        Ok(())
    }

    fn placed_balls(&self) -> Result<Vec<Atom>> {
        let container = self.model.container;
        let mut atoms = Vec::new();
        for (id, (ball, kind)) in self.balls.iter().zip(&self.model.kinds).enumerate() {
            for axis in container.axes() {
                let margin = if container.periodic[axis] { 0.0 } else { kind.radius };
                let (low, high, slack) = (margin, container.size[axis] - margin, ROUNDING * kind.radius);
                if !(low - slack..=high + slack).contains(&ball.position[axis]) {
                    let [low, high] = [low, high].map(|limit| self.units.show(limit, Length));
                    let name = ["x", "y", "z"][axis];
                    return Err(ball
                        .origin
                        .error(format!("ball {id} is not inside the box: its {name} must be from {low} to {high}")));
                }
            }
            atoms.push(Atom { position: container.wrap(ball.position), velocity: ball.velocity, kind: id as u32 });
        }
        let balls = Model { container, kinds: self.model.kinds[..atoms.len()].to_vec() };
        match Grid::new(&balls, &atoms, 1.0).deepest_overlap() {
            Some((depth, [a, b])) if depth > ROUNDING => Err(self.balls[b].origin.error(format!(
                "ball {b} overlaps ball {a} by {}% of their contact distance (balls count from 0)",
                significant(100.0 * depth, 2)
            ))),
            _ => Ok(atoms),
        }
    }

    fn place_gas(&self, atoms: &mut Vec<Atom>, rng: &mut ChaCha8Rng) -> Result<()> {
        let (model, packing) = (&self.model, self.model.packing());
        if self.gas_atoms() == 0 {
            return Ok(());
        }
        let (freezing, jamming) = if model.container.dimensions == 3 { (0.492, 0.6) } else { (0.7, 0.8) };
        let on_lattice =
            |atoms: &mut Vec<Atom>, rng: &mut ChaCha8Rng| atoms.is_empty() && lattice::place(model, atoms, rng);
        let lattice_first = packing > freezing || (packing > 0.2 && model.atoms() >= MANY);
        let placed = packing < 1.0
            && ((lattice_first && on_lattice(atoms, rng))
                || (packing < jamming && scatter::place(model, atoms, rng))
                || (!lattice_first && on_lattice(atoms, rng)));
        if placed {
            return Ok(());
        }
        let (count, packing) = (grouped(model.atoms() as u64), significant(packing, 3));
        Err(Error::input(format!(
            "a packing of {packing} cannot be reached: {count} atoms do not fit in this box without overlap"
        ))
        .with_help(
            "a gas reaches 0.45 in any box more than a few diameters wide; up to 0.74 needs 4k³ equal spheres \
                 (32, 108, 256, 500, …) in a periodic cube",
        ))
    }
}
