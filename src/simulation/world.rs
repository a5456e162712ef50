//! Rare changes to a system, made on a copy of its atoms. They are written once, and serve both engines.

use glam::DVec3;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result, grid,
    model::{Action, Atom, Bulk, Drive, Inner, Kind, Ledger, MAX_KINDS, MAX_TRAILS, Model, Random, SIDES, Scaling},
    placement::{self, Batch},
};

/// What actions work on, apart from the atoms.
#[derive(Clone, Serialize, Deserialize)]
pub struct World {
    pub model: Model,
    /// For each atom with a trail, in rising order: its place among the atoms, and the id that its corners carry.
    pub trails: Vec<(u32, u32)>,
    /// For each ball of the start, the kinds that it has become: its fragments, or the ball that it stuck to.
    pub balls: Vec<Vec<u32>>,
    /// The ids of the atoms that are no longer there, in rising order. The others have the rest, in their order.
    #[serde(default)]
    pub gone: Vec<u32>,
    /// It goes with the atoms, while no engine holds them.
    #[serde(skip)]
    pub inner: Inner,
    /// The bonds of the start, with what actions have changed. The engines count the rest.
    #[serde(default)]
    pub bound: Bound,
    /// What has been booked here and not by an engine.
    pub ledger: Ledger,
    pub rng: Random,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Bound {
    pub pairs: i64,
    pub energy: f64,
}

/// Ids above this name the trails of balls' fragments.
const MAX_IDS: u64 = 1 << 31;

impl World {
    /// The id of the atom at this place in the list.
    pub fn id_at(&self, place: u32) -> u32 {
        self.gone.iter().fold(place, |id, &gone| id + u32::from(gone <= id))
    }

    /// A checkpoint of format 1 does not list them.
    pub fn note_stuck_balls(&mut self) {
        if self.gone.is_empty() {
            self.gone =
                (0..self.balls.len() as u32).filter(|&ball| self.model.kinds[ball as usize].count == 0).collect();
        }
    }

    /// The places of the atoms that have trails.
    pub fn trail_atoms(&self) -> Vec<u32> {
        self.trails.iter().map(|trail| trail.0).collect()
    }

    pub fn bulk(&self, atoms: &[Atom]) -> Bulk {
        Bulk::of(&self.model, atoms, &self.inner.spins)
    }

    pub fn count_bonds(&self, atoms: &[Atom]) -> Bound {
        let mut depths = Vec::new();
        grid::bonds(&self.model, atoms, &self.inner.on_edge, |_, well| {
            match depths.iter_mut().find(|own: &&mut (f64, i64)| own.0 == well.depth) {
                Some(own) => own.1 += 1,
                None => depths.push((well.depth, 1)),
            }
        });
        let add = |sum: Bound, &(depth, pairs): &(f64, i64)| Bound {
            pairs: sum.pairs + pairs,
            energy: sum.energy - depth * pairs as f64,
        };
        depths.iter().fold(Bound::default(), add)
    }

    /// Makes a change, and returns what that gives, with the energy that it added.
    fn gain<T>(&mut self, atoms: &mut Vec<Atom>, change: impl FnOnce(&mut Self, &mut Vec<Atom>) -> T) -> (T, f64) {
        let totals = |world: &Self, atoms: &[Atom]| {
            let energy = world.model.kinetic_energy(atoms) + world.model.potential_energy(atoms);
            (energy + world.inner.spins.iter().sum::<f64>(), world.count_bonds(atoms))
        };
        let (before, outcome, after) = (totals(self, atoms), change(self, atoms), totals(self, atoms));
        self.bound.pairs += after.1.pairs - before.1.pairs;
        self.bound.energy += after.1.energy - before.1.energy;
        (outcome, (after.0 - before.0) + (after.1.energy - before.1.energy))
    }

    /// Makes a change, and books the energy that it takes as dissipated.
    pub fn dissipate<T>(&mut self, atoms: &mut Vec<Atom>, change: impl FnOnce(&mut Self, &mut Vec<Atom>) -> T) -> T {
        let (outcome, gain) = self.gain(atoms, change);
        self.ledger.dissipated -= gain;
        outcome
    }

    /// Puts other atoms in the place of these, and books the difference as work.
    pub fn replace(&mut self, atoms: &mut Vec<Atom>, others: Vec<Atom>) {
        let replace = |world: &mut Self, atoms: &mut Vec<Atom>| {
            if atoms.iter().zip(&others).any(|(old, new)| old.position != new.position) {
                world.inner.on_edge.clear();
                grid::bind_placed(&world.model, &others, 0, &mut world.inner.on_edge);
            }
            *atoms = others;
        };
        self.ledger.work += self.gain(atoms, replace).1;
    }

    /// Applies an action, and books it.
    pub fn apply(&mut self, atoms: &mut Vec<Atom>, action: &Action) -> Result<()> {
        let mut bulk = self.bulk(atoms);
        if self.stirs(&bulk, action) || matches!(action, Action::HeatGas { .. } | Action::HeatLiquid { .. }) {
            self.heat_atoms(atoms, action)?;
        } else if action.is_bulk() {
            self.apply_in_bulk(&mut bulk, action)?.apply(&self.model, atoms, &mut self.inner.spins);
        } else {
            let (applied, gain) = self.gain(atoms, |world, atoms| world.change_atoms(atoms, action));
            let is_heat = matches!(action, Action::Add { .. } | Action::Remove { .. });
            *(if is_heat { &mut self.ledger.heat } else { &mut self.ledger.work }) += gain;
            applied?;
        }
        Ok(())
    }

    /// Applies and books an action that needs only the totals. Returns what the caller must do to the velocities.
    pub fn apply_in_bulk(&mut self, bulk: &mut Bulk, action: &Action) -> Result<Scaling> {
        let (before, height) = (*bulk, bulk.potential_energy(&self.model));
        self.change_parts(action)?;
        let scaling = match action {
            Action::Reverse => Scaling { gas: -1.0, balls: -1.0, spins: 1.0 },
            _ => self.heating(bulk, action)?,
        };
        *bulk = bulk.scaled(scaling);
        self.ledger.heat += (bulk.gas_energy - before.gas_energy) + (bulk.rotational_energy - before.rotational_energy);
        self.ledger.work += bulk.potential_energy(&self.model) - height;
        Ok(scaling)
    }

    fn change_parts(&mut self, action: &Action) -> Result<()> {
        let (container, parts) = (self.model.container, &mut self.model.parts);
        match *action {
            Action::MoveWall { side, velocity, drive } => {
                let wall = &mut parts.walls[side];
                if let Drive::Steady { to: Some(to) } = drive
                    && (to - container.side(side)) * velocity < -1e-9 * container.size[side / 2] * velocity.abs()
                {
                    let message = format!(
                        "an action moves the wall {} away from its `to`, which it would never reach",
                        SIDES[side]
                    );
                    return Err(
                        Error::input(message).with_help("check the sign of `velocity`, which is along the axis")
                    );
                }
                (wall.velocity, wall.drive) = (velocity, drive);
            }
            Action::HeatWall { side, thermal_energy } => parts.walls[side].thermal_energy = thermal_energy,
            Action::WallRestitution { side, restitution } => parts.walls[side].restitution = restitution,
            Action::Open { plate, half } => {
                let plate = &mut parts.plates[plate];
                // An opening only ever grows, since a closing one could catch an atom.
                (plate.half, plate.present) =
                    (half.unwrap_or_default().max(plate.half), plate.present && half.is_some());
            }
            Action::MovePaddle { plate, velocity } => parts.plates[plate].velocity = velocity,
            Action::Thermostat(thermostat) => parts.thermostat = thermostat,
            Action::Gravity(gravity) => parts.gravity = gravity,
            Action::Restitution(restitution) => parts.restitution = restitution,
            _ => {}
        }
        Ok(())
    }

    fn change_atoms(&mut self, atoms: &mut Vec<Atom>, action: &Action) -> Result<()> {
        let container = self.model.container;
        match *action {
            Action::Nudge { atom, velocity } => {
                let nudged = match self.balls.get(atom) {
                    Some(kinds) => atoms.iter_mut().find(|atom| atom.kind == kinds[0]),
                    None => self
                        .gone
                        .binary_search_by_key(&atom, |&id| id as usize)
                        .err()
                        .and_then(|before| atoms.get_mut(atom - before)),
                };
                nudged
                    .ok_or_else(|| {
                        Error::input(format!("an action nudges atom {atom}, which is not there or has been removed"))
                    })?
                    .velocity += velocity;
            }
            Action::Add { kind, count, thermal_energy, region } => {
                let (first, mass) = (atoms.len(), self.model.kinds[kind].mass);
                if (first + count + self.gone.len()) as u64 > MAX_IDS {
                    return Err(Error::input(format!(
                        "a run may have at most {MAX_IDS} atoms, counting those that were removed"
                    )));
                }
                let (sizes, before) = (Vec::from_iter(self.model.sizes_of(kind)), self.model.kinds.clone());
                let region = region.map_or(container, |region| region.within(&container));
                let mut batches =
                    Vec::from_iter(sizes.iter().map(|&kind| Batch { kind: kind as u32, count: 0, region }));
                match &mut batches[..] {
                    [only] => only.count = count,
                    all => (0..count).for_each(|_| all[self.rng.0.random_range(0..sizes.len())].count += 1),
                }
                batches.iter().for_each(|batch| self.model.kinds[batch.kind as usize].count += batch.count);
                if !placement::at_random(&self.model, atoms, &batches, &mut self.rng.0) {
                    self.model.kinds = before;
                    return Err(Error::input(format!("an action adds {count} atoms, and there is no room for them")));
                }
                atoms[first..]
                    .iter_mut()
                    .for_each(|atom| atom.velocity = self.gaussian() * (thermal_energy / mass).sqrt());
                let kt = f64::from(self.model.kinds[kind].rotates) * thermal_energy;
                let spins = if self.model.rotates() { count } else { 0 };
                self.inner.spins.extend((0..spins).map(|_| self.model.random_spin(kt, &mut self.rng.0)));
                grid::bind_placed(&self.model, atoms, first, &mut self.inner.on_edge);
            }
            Action::Remove { kind, count } => {
                let may_go = |atom: &Atom| {
                    kind.map_or(!self.model.kind(atom).is_ball, |kind| self.model.gas_of(atom.kind as usize) == kind)
                };
                let candidates: Vec<_> = (0..atoms.len()).filter(|&id| may_go(&atoms[id])).collect();
                let picked = rand::seq::index::sample(&mut self.rng.0, candidates.len(), count.min(candidates.len()));
                self.remove(atoms, picked.iter().map(|k| candidates[k]).collect());
            }
            Action::Burst { ball, fragments, speed } => {
                let kind =
                    self.balls.get(ball).ok_or_else(|| Error::input(format!("there is no ball {ball} to burst")))?[0];
                self.burst(atoms, kind, fragments, speed)?;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn gaussian(&mut self) -> DVec3 {
        let dimensions = self.model.container.dimensions;
        DVec3::from_array([0, 1, 2].map(|axis| if axis < dimensions { self.rng.0.sample(StandardNormal) } else { 0.0 }))
    }

    fn remove(&mut self, atoms: &mut Vec<Atom>, mut gone: Vec<usize>) {
        gone.sort_unstable();
        self.inner.remove(&gone);
        // Both lists rise, so one pass turns places into ids.
        let (mut earlier, mut skipped) = (self.gone.iter().peekable(), 0);
        let id_of = |&place: &usize| {
            while earlier.next_if(|&&id| id <= place as u32 + skipped).is_some() {
                skipped += 1;
            }
            place as u32 + skipped
        };
        let ids: Vec<_> = gone.iter().map(id_of).collect();
        self.gone.extend(ids);
        self.gone.sort();
        gone.iter().for_each(|&id| self.model.kinds[atoms[id].kind as usize].count -= 1);
        let mut ids = 0..;
        atoms.retain(|_| ids.next().is_some_and(|id| gone.binary_search(&id).is_err()));
        self.trails.retain_mut(|(id, _)| {
            gone.binary_search(&(*id as usize)).inspect_err(|&before| *id -= before as u32).is_err()
        });
    }

    /// The fragments lie in a ring inside the old ball, so they overlap nothing, and its momentum is theirs.
    fn burst(&mut self, atoms: &mut Vec<Atom>, kind: u32, fragments: usize, speed: f64) -> Result<()> {
        let Some(id) = atoms.iter().position(|atom| atom.kind == kind).filter(|_| fragments > 1) else { return Ok(()) };
        if self.model.kinds.len() + fragments > MAX_KINDS {
            return Err(Error::input(format!("a burst would make more than {MAX_KINDS} balls")));
        }
        let (whole, parent) = (self.model.kinds[kind as usize], atoms[id]);
        let step = std::f64::consts::TAU / fragments as f64;
        let ring = whole.radius / (1.0 + (0.5 * step).sin());
        let piece =
            Kind { mass: whole.mass / fragments as f64, radius: 0.999 * (whole.radius - ring), sticky: false, ..whole };
        self.model.parts.tethers.retain(|tether| self.balls[tether.ball][0] != kind);
        let has_trail = self.trails.iter().any(|trail| trail.0 as usize == id);
        for k in 0..fragments {
            let outward = DVec3::from((glam::DVec2::from_angle((k as f64 + 0.5) * step), 0.0));
            let position = self.model.container.wrap(parent.position + ring * outward);
            let fragment = Atom { position, velocity: parent.velocity + speed * outward, kind };
            if k == 0 {
                (atoms[id], self.model.kinds[kind as usize]) = (fragment, piece);
                continue;
            }
            let new = self.model.kinds.len() as u32;
            self.model.kinds.push(piece);
            self.balls.iter_mut().filter(|kinds| kinds.contains(&kind)).for_each(|kinds| kinds.push(new));
            if has_trail && self.trails.len() < MAX_TRAILS {
                self.trails.push((atoms.len() as u32, u32::MAX - new));
            }
            atoms.push(Atom { kind: new, ..fragment });
            self.inner.spins.extend(self.model.rotates().then_some(0.0));
        }
        Ok(())
    }

    /// Two balls become one, with the place and size of the one that is tethered, or else the larger.
    pub fn join(&mut self, atoms: &mut Vec<Atom>, mut pair: [usize; 2]) {
        let is_tethered =
            |id: usize| self.model.parts.tethers.iter().any(|tether| self.balls[tether.ball][0] == atoms[id].kind);
        let rank = |id: usize| (is_tethered(id), self.model.kind(&atoms[id]).radius, self.model.kind(&atoms[id]).mass);
        if rank(pair[0]) < rank(pair[1]) {
            pair.reverse();
        }
        let [host, guest] = pair.map(|id| atoms[id]);
        let [a, b] = [host, guest].map(|atom| self.model.kind(&atom).mass);
        atoms[pair[0]].velocity = (a * host.velocity + b * guest.velocity) / (a + b);
        let joined = &mut self.model.kinds[host.kind as usize];
        (joined.mass, joined.sticky) = (a + b, true);
        self.balls.iter_mut().flatten().filter(|kind| **kind == guest.kind).for_each(|kind| *kind = host.kind);
        self.remove(atoms, vec![pair[1]]);
    }
}
