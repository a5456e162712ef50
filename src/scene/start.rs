//! Turns a scene into a start: checks that everything fits, then places the gas and sets it moving.

use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::{Scene, velocities};
use crate::{
    Error, Result,
    grid::{self, Barriers, Grid},
    model::{AXES, Atom, Container, Kind, Model, Start, ball_volume},
    placement::{self, Batch, Crystal, lattice},
    units::{Quantity::Length, Units, grouped, significant},
};

/// Balls may overlap each other or a wall by this fraction, which lets typed numbers mean "touching".
const ROUNDING: f64 = 1e-6;

/// The longest box side, in diameters of the smallest atom, at which f64 still resolves a contact well.
const MAX_SIDE: f64 = 1e9;

impl Scene {
    /// The state at time 0. The same scene and seed always give the same one.
    pub fn start(&self) -> Result<Start> {
        self.check_sizes()?;
        let mut atoms = self.placed_balls()?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        match &self.given {
            Some(given) => {
                atoms.extend(
                    given.atoms.iter().map(|atom| Atom { position: self.model.container.wrap(atom.position), ..*atom }),
                );
                grid::check_clear(&self.model, &atoms, self.units)?
            }
            None => self.place_gas(&mut atoms, &mut rng)?,
        }
        if self.given.as_ref().is_none_or(|given| !given.are_moving) {
            atoms.sort_by_key(|atom| self.model.gas_of(atom.kind as usize));
            velocities::assign(self, &mut atoms[self.balls.len()..], &mut rng);
        }

        let mut trails: Vec<u32> = (0..).zip(&self.balls).filter(|(_, ball)| ball.trail).map(|(id, _)| id).collect();
        for (kind, gas) in (self.balls.len()..).zip(&self.gases).filter(|gas| gas.1.trails > 0) {
            let own: Vec<u32> = (0..)
                .zip(&atoms)
                .filter(|(_, atom)| self.model.gas_of(atom.kind as usize) == kind)
                .map(|(id, _)| id)
                .collect();
            trails.extend(
                rand::seq::index::sample(&mut rng, own.len(), gas.trails.min(own.len())).iter().map(|k| own[k]),
            );
        }
        trails.sort_unstable();
        let spins = velocities::spins(self, &atoms, &mut rng);
        let (actions, kick_interval) = (self.actions.clone(), self.kick_interval);
        Ok(Start {
            model: self.model.clone(),
            atoms,
            spins,
            trails,
            actions,
            seed: self.seed,
            kick_interval,
            rest_speed_follows: self.rest_speed_follows(),
        })
    }

    fn check_sizes(&self) -> Result<()> {
        let container = &self.model.container;
        let Some((smallest, largest)) = self.model.range(|kind| 2.0 * kind.radius) else { return Ok(()) };
        let show = |length| self.units.show(length, Length);
        let advice =
            if self.units == Units::Si { "a number with no unit is in metres" } else { "check `radius` and the box" };
        for axis in container.axes() {
            let (side, name) = (container.size[axis], AXES[axis]);
            if largest > side * if container.periodic[axis] { 1.0 - ROUNDING } else { 1.0 + ROUNDING } {
                let message =
                    format!("an atom {} wide does not fit in a box {} wide along {name}", show(largest), show(side));
                return Err(Error::input(message).with_help(advice));
            }
            if largest > side * (1.0 - ROUNDING) && self.gas_atoms() > 0 {
                let message = format!("the box is only one diameter wide along {name}, so the gas would be jammed");
                return Err(Error::input(message).with_help("for a flat scene, give the box two sides"));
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
        self.model.fault_of_wells().map_or(Ok(()), |why| Err(Error::input(why)))
    }

    pub(super) fn placed_balls(&self) -> Result<Vec<Atom>> {
        let container = self.model.container;
        let (mut atoms, barriers) = (Vec::new(), Barriers::new(&self.model));
        for (id, (ball, kind)) in self.balls.iter().zip(&self.model.kinds).enumerate() {
            for axis in container.axes() {
                let margin = if container.periodic[axis] { 0.0 } else { kind.radius };
                let (low, high, slack) = (margin, container.size[axis] - margin, ROUNDING * kind.radius);
                if !(low - slack..=high + slack).contains(&ball.position[axis]) {
                    let [low, high] = [low, high].map(|limit| self.units.show(limit, Length));
                    let name = AXES[axis];
                    return Err(ball
                        .origin
                        .error(format!("ball {id} is not inside the box: its {name} must be from {low} to {high}")));
                }
            }
            if barriers.block(&self.model.parts, ball.position, kind.radius, ROUNDING * kind.radius) {
                return Err(ball.origin.error(format!("ball {id} overlaps a partition, a paddle or an obstacle")));
            }
            atoms.push(Atom { position: container.wrap(ball.position), velocity: ball.velocity, kind: id as u32 });
        }
        let balls = Model { container, kinds: self.model.kinds[..atoms.len()].to_vec(), ..Model::default() };
        match Grid::new(&balls, &atoms, 1.0).deepest_overlap() {
            Some((depth, [a, b])) if depth > ROUNDING => Err(self.balls[b].origin.error(format!(
                "ball {b} overlaps ball {a} by {}% of their contact distance (balls count from 0)",
                significant(100.0 * depth, 2)
            ))),
            _ => Ok(atoms),
        }
    }

    /// Places the gases region by region.
    fn place_gas(&self, atoms: &mut Vec<Atom>, rng: &mut ChaCha8Rng) -> Result<()> {
        let mut groups: Vec<(Container, Option<Crystal>, Vec<Batch>)> = Vec::new();
        for (kind, Kind { count, .. }) in
            (0..).zip(&self.model.kinds).skip(self.balls.len()).filter(|own| own.1.count > 0)
        {
            let gas = &self.gases[self.model.gas_of(kind as usize) - self.balls.len()];
            let region = gas.region.map_or(self.model.container, |region| region.within(&self.model.container));
            let batch = Batch { kind, count: *count, region };
            match groups.iter_mut().find(|group| (group.0, group.1) == (region, gas.lattice)) {
                Some(group) => group.2.push(batch),
                None => groups.push((region, gas.lattice, vec![batch])),
            }
        }
        groups.sort_by_key(|group| group.1.is_none());
        for &(ref region, crystal, ref batches) in &groups {
            let on_lattice = crystal.is_some();
            let volume = |batch: &Batch| {
                batch.count as f64 * ball_volume(self.model.kinds[batch.kind as usize].radius, region.dimensions)
            };
            let count: usize = batches.iter().map(|batch| batch.count).sum();
            let packing = (batches.iter().map(volume).sum::<f64>() / region.volume()).max(self.model.packing());
            let lattice_first =
                on_lattice || (packing > placement::freezing(region.dimensions) && !self.is_polydisperse());
            let placed = packing < 1.0
                && ((lattice_first && self.place_on_lattice(atoms, batches, crystal, rng))
                    || (!on_lattice && placement::at_random(&self.model, atoms, batches, rng))
                    || (!lattice_first && self.place_on_lattice(atoms, batches, crystal, rng)));
            if !placed {
                let (count, packing) = (grouped(count as u64), significant(packing, 3));
                let place = if region == &self.model.container { "this box" } else { "their region" };
                let how = if on_lattice { " on a lattice" } else { "" };
                let message = format!(
                    "a packing of {packing} cannot be reached: no way was found to put {count} atoms in {place}{how} without overlap"
                );
                return Err(Error::input(message).with_help(
                    "spheres in disorder jam near 0.64 and disks near 0.84, and sooner between walls; \
                     a crystal of equal spheres in a periodic box reaches 0.74",
                ));
            }
        }
        Ok(())
    }

    /// Fails if no lattice fits, or if it runs into anything that is already there.
    fn place_on_lattice(
        &self,
        atoms: &mut Vec<Atom>,
        batches: &[Batch],
        crystal: Option<Crystal>,
        rng: &mut ChaCha8Rng,
    ) -> bool {
        let (model, before) = (&self.model, atoms.len());
        let Some(sites) = lattice::place(model, batches, crystal, rng) else { return false };
        let barriers = Barriers::new(model);
        let blocked =
            sites.iter().any(|atom| barriers.block(&model.parts, atom.position, model.kind(atom).radius, 0.0));
        atoms.extend(sites);
        let clear = !blocked
            && (before == 0 || Grid::new(model, atoms, 0.5).deepest_overlap().is_none_or(|pair| pair.0 <= ROUNDING));
        atoms.truncate(if clear { atoms.len() } else { before });
        clear
    }
}
