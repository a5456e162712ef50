//! Starting velocities: random directions, exactly the temperature asked for, and no drift along a periodic axis.

use glam::DVec3;
use rand::{RngExt, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;

use super::{Scene, Speeds};
use crate::model::Atom;

/// Removing the drift and setting the speeds each undo a little of the other, so they take turns at most this often.
const TURNS: usize = 200;

/// `atoms` are the gases' atoms, one gas after another.
pub fn assign(scene: &Scene, atoms: &mut [Atom], rng: &mut ChaCha8Rng) {
    assign_thermal(scene, atoms, rng);
    atoms.iter_mut().for_each(|atom| {
        atom.velocity += scene.gases[scene.model.gas_of(atom.kind as usize) - scene.balls.len()].velocity
    });
}

fn assign_thermal(scene: &Scene, atoms: &mut [Atom], rng: &mut ChaCha8Rng) {
    let model = &scene.model;
    for atom in atoms.iter_mut() {
        model.container.axes().for_each(|axis| atom.velocity[axis] = rng.sample(StandardNormal));
    }
    set_speeds(scene, atoms);
    let energy = model.kinetic_energy(atoms);
    if atoms.len() < 2 || energy == 0.0 || model.container.periodic_axes().count() == 0 {
        return;
    }
    // A gas at 0 K stays at rest, unless the others are too few to cancel their own momentum.
    let movers = atoms.iter().filter(|atom| atom.velocity != DVec3::ZERO).count();
    let takes_part = |atom: &Atom| movers < 2 || atom.velocity != DVec3::ZERO;
    let mass: f64 = atoms.iter().filter(|atom| takes_part(atom)).map(|atom| model.kind(atom).mass).sum();
    let periodic = DVec3::from_array(model.container.periodic.map(f64::from));
    for turn in 1..=TURNS {
        let drift = periodic * atoms.iter().map(|atom| model.kind(atom).mass * atom.velocity).sum::<DVec3>() / mass;
        atoms.iter_mut().filter(|atom| takes_part(atom)).for_each(|atom| atom.velocity -= drift);
        if turn == TURNS || movers < 2 || mass * drift.length_squared() < 1e-26 * energy {
            break;
        }
        set_speeds(scene, atoms);
    }
    // Two or three unequal atoms cannot have both their own energies and no momentum. They keep the total.
    let factor = (energy / model.kinetic_energy(atoms)).sqrt();
    atoms.iter_mut().for_each(|atom| atom.velocity *= factor);
}

/// Scales the velocities so that each gas has its energy.
fn set_speeds(scene: &Scene, mut atoms: &mut [Atom]) {
    let per_degree = scene.energy_per_degree();
    for (gas, kind) in scene.gas_kinds() {
        let own;
        (own, atoms) = atoms.split_at_mut(kind.count);
        let wanted = 2.0 * per_degree * gas.temperature / kind.mass;
        let mean = own.iter().map(|atom| atom.velocity.length_squared()).sum::<f64>() / kind.count as f64;
        for atom in own {
            let present = if gas.speeds == Speeds::Equal { atom.velocity.length_squared() } else { mean };
            atom.velocity *= if present > 0.0 { (wanted / present).sqrt() } else { 0.0 };
        }
    }
}

/// A rotational energy for each atom, with which each gas has exactly its temperature. There are none if nothing rotates.
pub fn spins(scene: &Scene, atoms: &[Atom], rng: &mut ChaCha8Rng) -> Vec<f64> {
    let (model, mut sums) = (&scene.model, vec![0.0; scene.model.kinds.len()]);
    let gas_of = |atom: &Atom| model.gas_of(atom.kind as usize);
    let atoms = if model.rotates() { atoms } else { &[] };
    let spins = Vec::from_iter(atoms.iter().map(|_| model.random_spin(1.0, rng)));
    atoms.iter().zip(&spins).for_each(|(atom, spin)| sums[gas_of(atom)] += spin);
    let of_gases = scene.gas_kinds().map(|(gas, kind)| kind.count as f64 * scene.rotational_energy(gas, &kind));
    let wanted = Vec::from_iter(scene.balls.iter().map(|_| 0.0).chain(of_gases));
    atoms.iter().zip(spins).map(|(atom, spin)| spin * wanted[gas_of(atom)] / sums[gas_of(atom)]).collect()
}
