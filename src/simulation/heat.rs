//! Actions that heat or cool a gas, by scaling its velocities and its rotation.

use glam::DVec3;

use super::world::World;
use crate::{
    Error, Result, grid,
    model::{Action, Atom, Bulk, Scaling},
};

/// A disk or a sphere with so many bound neighbours is in a liquid. A vapour has few such.
const LIQUID: [u32; 2] = [3, 6];
const HARDLY_ANY: f64 = 0.05;

impl World {
    /// Whether an action heats a gas whose flight or rotation is at rest, and must first be made random.
    pub fn stirs(&self, bulk: &Bulk, action: &Action) -> bool {
        let has_still_rotors = bulk.rotational_energy == 0.0 && self.model.rotational_freedom() > 0;
        let is_still = bulk.gas_energy == 0.0 && self.gas_atoms() > 0;
        match action {
            Action::Temperature { .. } => is_still || has_still_rotors,
            Action::Heat { .. } => is_still,
            _ => false,
        }
    }

    fn gas_atoms(&self) -> usize {
        self.model.total(|kind| f64::from(!kind.is_ball)) as usize
    }

    /// The energies of flight and of rotation that an action leaves a gas with, which has these.
    fn wanted(&self, [flight, rotation]: [f64; 2], action: &Action) -> Result<[f64; 2]> {
        match *action {
            Action::Temperature { thermal_energy } => {
                let flying =
                    (self.model.container.dimensions * self.gas_atoms()).saturating_sub(self.model.fixed_momenta());
                Ok([flying, self.model.rotational_freedom()].map(|freedom| 0.5 * freedom as f64 * thermal_energy))
            }
            Action::Heat { energy } | Action::HeatGas { energy, .. } | Action::HeatLiquid { energy }
                if flight + rotation + energy < 0.0 =>
            {
                Err(Error::input("an action takes more heat from the gas than it has"))
            }
            Action::Heat { energy } | Action::HeatGas { energy, .. } | Action::HeatLiquid { energy } => {
                let into_rotation = if rotation > 0.0 { energy * rotation / (flight + rotation) } else { 0.0 };
                Ok([(flight + (energy - into_rotation)).max(0.0), (rotation + into_rotation).max(0.0)])
            }
            _ => Ok([flight, rotation]),
        }
    }

    /// What an action does to a gas that needs no stirring.
    pub(super) fn heating(&self, bulk: &Bulk, action: &Action) -> Result<Scaling> {
        let present = [bulk.gas_energy, bulk.rotational_energy];
        Ok(scaling(present, if present[0] > 0.0 { self.wanted(present, action)? } else { present }))
    }

    /// The places of the atoms that an action heats.
    fn heated(&self, atoms: &[Atom], action: &Action) -> Vec<usize> {
        let those = |is_meant: &dyn Fn(usize) -> bool| Vec::from_iter((0..atoms.len()).filter(|&i| is_meant(i)));
        if let Action::HeatGas { kind, .. } = *action {
            return those(&|i| self.model.gas_of(atoms[i].kind as usize) == kind);
        } else if let Action::HeatLiquid { .. } = action {
            let mut neighbours = vec![0; atoms.len()];
            grid::bonds(&self.model, atoms, &self.inner.on_edge, |pair, _| {
                pair.into_iter().for_each(|i| neighbours[i as usize] += 1)
            });
            let liquid = those(&|i| neighbours[i] >= LIQUID[self.model.container.dimensions - 2]);
            if liquid.len() as f64 > HARDLY_ANY * atoms.len() as f64 {
                return liquid;
            }
        }
        those(&|i| !self.model.kind(&atoms[i]).is_ball)
    }

    /// The velocity of several atoms as a whole, along the periodic axes.
    fn drift(&self, atoms: &[Atom]) -> DVec3 {
        let masses = atoms.iter().map(|atom| self.model.kind(atom).mass);
        let momentum: DVec3 = atoms.iter().zip(masses.clone()).map(|(atom, mass)| mass * atom.velocity).sum();
        let axes = self.model.container.periodic.map(|periodic| periodic && atoms.len() > 1);
        DVec3::select(axes.into(), momentum / masses.sum::<f64>(), DVec3::ZERO)
    }

    /// Heats the atoms themselves: some of them, or those of a gas at rest. Some keep their momentum as a whole.
    pub(super) fn heat_atoms(&mut self, atoms: &mut [Atom], action: &Action) -> Result<()> {
        let places = self.heated(atoms, action);
        let mut own = Vec::from_iter(places.iter().map(|&i| atoms[i]));
        let drift = if action.is_bulk() { DVec3::ZERO } else { self.drift(&own) };
        let flight = self.model.kinetic_energy(&own);
        own.iter_mut().for_each(|atom| atom.velocity -= drift);
        let mut spins = Vec::from_iter(places.iter().filter_map(|&i| self.inner.spins.get(i).copied()));
        let energies =
            |world: &Self, own: &[Atom], spins: &[f64]| [world.model.kinetic_energy(own), spins.iter().sum()];
        let before = energies(self, &own, &spins);
        let wanted = self.wanted(before, action)?;
        for (k, atom) in own.iter_mut().enumerate() {
            let kind = *self.model.kind(atom);
            if before[0] == 0.0 {
                atom.velocity = self.gaussian() / kind.mass.sqrt();
            }
            if before[1] == 0.0 && wanted[1] > 0.0 && kind.rotates {
                spins[k] = self.model.random_spin(1.0, &mut self.rng.0);
            }
        }
        let stirred = if before[0] == 0.0 { self.drift(&own) } else { DVec3::ZERO };
        own.iter_mut().for_each(|atom| atom.velocity -= stirred);
        scaling(energies(self, &own, &spins), wanted).apply(&self.model, &mut own, &mut spins);
        own.iter_mut().for_each(|atom| atom.velocity += drift);
        let after = energies(self, &own, &spins);
        self.ledger.heat += (after[0] - flight) + (after[1] - before[1]);
        places.iter().zip(own).for_each(|(&i, atom)| atoms[i] = atom);
        places.iter().zip(spins).for_each(|(&i, spin)| self.inner.spins[i] = spin);
        Ok(())
    }
}

/// From one pair of energies, of flight and of rotation, to another.
fn scaling(present: [f64; 2], wanted: [f64; 2]) -> Scaling {
    let [flight, spins] = [0, 1].map(|k| if present[k] > 0.0 { wanted[k] / present[k] } else { 1.0 });
    Scaling { gas: flight.sqrt(), balls: 1.0, spins }
}
