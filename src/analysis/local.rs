//! What takes every atom to find: how it is around each, and the histograms of one component of velocity and of energy.

use glam::{DVec3, DVec4, IVec3};

use super::order;
use crate::{
    model::{Atom, Model},
    scene::Coloring,
};

/// The bins of each histogram. That of velocity spans so many √(kT/m) to each side, and that of energy so many kT.
pub const BINS: usize = 32;
pub const VELOCITIES: f64 = 4.0;
pub const ENERGIES: f64 = 8.0;
/// A cell of the field holds at least so many atoms, on average.
const FEWEST: f64 = 8.0;

/// For one species, the atoms in each bin of vx and of energy.
pub type Histograms = [[f64; BINS]; 2];

/// Binned by the thermal energy `kt`. Atoms that are off a scale are left out of it.
pub fn histograms(model: &Model, atoms: &[Atom], kt: f64) -> Vec<Histograms> {
    let mut all = vec![Histograms::default(); model.species()];
    for atom in atoms {
        let kind = model.kind(atom);
        let velocity = atom.velocity * (kind.mass / kt).sqrt();
        let shares = [0.5 + 0.5 * velocity.x / VELOCITIES, 0.5 * velocity.length_squared() / ENERGIES];
        for (bins, share) in all[kind.species].iter_mut().zip(shares).filter(|own| (0.0..1.0).contains(&own.1)) {
            bins[(share * BINS as f64) as usize] += 1.0;
        }
    }
    all
}

/// Around each atom: the mean velocity, and as the last part the density of atoms. Each atom is shared among the
/// nearest cells of a grid, and read back from them likewise.
fn fields(model: &Model, atoms: &[Atom]) -> Vec<DVec4> {
    let (container, count) = (&model.container, atoms.len() as f64);
    let side = (container.volume() * count.sqrt().max(FEWEST) / count).powf(1.0 / container.dimensions as f64);
    let cells = (container.size / side).round().as_ivec3().clamp(IVec3::ONE, IVec3::splat(256));
    let (per_length, periodic) =
        (cells.as_dvec3() / container.size.max(DVec3::splat(1e-300)), container.periodic.into());
    let around = |atom: &Atom| {
        let place = ((atom.position - container.origin) * per_length).clamp(DVec3::ZERO, cells.as_dvec3()) - 0.5;
        let low = place.floor();
        (0..8).map(move |corner| {
            let cell = low.as_ivec3() + (IVec3::splat(corner) >> IVec3::new(0, 1, 2) & 1);
            let weight = (1.0 - (cell.as_dvec3() - place).abs()).element_product();
            let cell = IVec3::select(periodic, cell.rem_euclid(cells), cell.clamp(IVec3::ZERO, cells - 1));
            (((cell.z * cells.y + cell.y) * cells.x + cell.x) as usize, weight)
        })
    };
    let mut sums = vec![DVec4::ZERO; cells.element_product() as usize];
    for atom in atoms {
        around(atom).for_each(|(cell, weight)| sums[cell] += weight * atom.velocity.extend(1.0));
    }
    let per_volume = sums.len() as f64 / container.volume();
    let read = |atom| {
        let sum: DVec4 = around(atom).map(|(cell, weight)| weight * sums[cell]).sum();
        (sum.truncate() / sum.w).extend(sum.w * per_volume)
    };
    atoms.iter().map(read).collect()
}

/// The two ends of a colour scale, for a gas that began as `first` and whose atoms' speeds are coloured up to `top_speed`.
pub fn scale(coloring: Coloring, first: &Model, top_speed: f64) -> [f64; 2] {
    match coloring {
        Coloring::Density => [0.0, 3.0 * first.atoms().max(1) as f64 / first.container.volume()],
        Coloring::Flow => [0.0, (0.1 * top_speed).max(1.3 * first.parts.closing_speed())],
        Coloring::Order => [0.0, 1.0],
        _ => [0.0, top_speed],
    }
}

/// Each atom's place on the scale of a local colouring.
pub fn levels(model: &Model, atoms: &[Atom], coloring: Coloring, [low, high]: [f64; 2]) -> Vec<u8> {
    let level = |value: f64| (255.0 * (value - low) / (high - low)).round() as u8;
    match coloring {
        Coloring::Order if model.container.dimensions == 2 => {
            order::patterns(model, atoms, 1).iter().map(|own| level(own.length())).collect()
        }
        Coloring::Order => order::likenesses(model, atoms).into_iter().map(level).collect(),
        Coloring::Flow => fields(model, atoms).into_iter().map(|own| level(own.truncate().length())).collect(),
        _ => fields(model, atoms).into_iter().map(|own| level(own.w)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Overrides, Scene};

    fn start(settings: &[&str]) -> crate::model::Start {
        let set = settings.iter().map(|own| own.to_string()).collect();
        Scene::load("fluid", &Overrides { set, ..Overrides::default() }).unwrap().start().unwrap()
    }

    #[test]
    fn the_fields_of_an_even_gas_are_its_density_and_its_drift_right_up_to_the_walls() {
        let gas = start(&[
            "gas.0.count=20000",
            "box.packing=0.001",
            "box.boundary=['periodic','walls','walls']",
            "gas.0.velocity=[2,0,0]",
        ]);
        let mean = fields(&gas.model, &gas.atoms).into_iter().sum::<DVec4>() / 2e4;
        // An atom counts itself, which adds an eighth of one to the 140 in a cell.
        assert!((mean.w * gas.model.container.volume() / 2e4 - 1.0).abs() < 0.02, "{mean}");
        assert!((mean.x - 2.0).abs() < 0.03 && mean.y.abs() < 0.03, "{mean}");
    }

    #[test]
    fn a_crystal_is_at_the_top_of_the_scale_of_order_and_a_fluid_is_not() {
        let mean = |settings| {
            let gas = start(settings);
            let all = levels(&gas.model, &gas.atoms, Coloring::Order, scale(Coloring::Order, &gas.model, 1.0));
            all.iter().map(|&level| f64::from(level)).sum::<f64>() / all.len() as f64
        };
        assert!(mean(&["box.packing=0.6"]) > 240.0 && mean(&["box.packing=0.2"]) < 110.0);
    }
}
