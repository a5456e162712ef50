//! Clusters: atoms that are bound to each other, directly or through others.

use crate::{
    grid,
    model::{Atom, Model},
};

/// The size of each cluster that these bonds make of so many atoms, the largest first. A lone atom is one too.
pub fn sizes(atoms: usize, bonds: &[[u32; 2]]) -> Vec<u32> {
    let mut leaders = Vec::from_iter(0..atoms as u32);
    let find = |leaders: &mut [u32], mut i: u32| {
        while leaders[i as usize] != i {
            leaders[i as usize] = leaders[leaders[i as usize] as usize];
            i = leaders[i as usize];
        }
        i
    };
    for pair in bonds {
        let [a, b] = pair.map(|i| find(&mut leaders, i));
        leaders[a.max(b) as usize] = a.min(b);
    }
    let mut sizes = vec![0; atoms];
    (0..atoms as u32).for_each(|i| sizes[find(&mut leaders, i) as usize] += 1);
    sizes.retain(|&size| size > 0);
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    sizes
}

/// The same from the places of the atoms.
pub fn sizes_among(model: &Model, atoms: &[Atom]) -> Vec<u32> {
    let mut bonds = Vec::new();
    grid::bonds(model, atoms, &[], |pair, _| bonds.push(pair));
    sizes(atoms.len(), &bonds)
}
