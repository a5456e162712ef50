//! The pair correlation g(r): how much likelier two atoms are to be a distance apart than points placed at random.

use super::{Figure, Found, Run, keeps_its_atoms_and_box};
use crate::{
    Scene, grid,
    measure::{Average, Column, Table},
    model::{Model, PAIR_BINS, PairProbe, ball_volume},
    run::samples::blocks_of,
    theory::{self, Theory},
    units::Quantity::*,
};

/// Bins in one diameter, and the usual range in diameters.
const BINS: usize = 32;
const RANGE: f64 = 4.0;
/// Distances are counted from at most this many atoms in each look.
const CENTERS: usize = 30_000;

pub fn pair_probe(scene: &Scene, model: &Model) -> Theory<PairProbe> {
    keeps_its_atoms_and_box(scene)?;
    let (container, radius) = (&model.container, grid::ordinary_radius(model));
    // Past half a periodic box an atom would meet its own images, and between walls there must be room for the centres.
    let room = |axis: usize| container.size[axis] * if container.periodic[axis] { 0.5 } else { 0.25 };
    let range = container.axes().map(room).fold(scene.measure.pair_range.unwrap_or(RANGE * 2.0 * radius), f64::min);
    let bin_width = 2.0 * radius / BINS as f64;
    let bins = ((range / bin_width * (1.0 + 1e-12)) as usize).min(PAIR_BINS);
    if bins < BINS + 3 || model.atoms() < 2 {
        return Err("the box or `pair_range` is too small");
    }
    Ok(PairProbe { bin_width, bins, stride: model.atoms().div_ceil(CENTERS), margin: bins as f64 * bin_width + radius })
}

impl Run<'_> {
    pub(super) fn pair_correlation(&self) -> Found {
        let model = &self.samples.baseline.model;
        let (probe, container, atoms) = (pair_probe(self.scene, model)?, &model.container, model.atoms() as f64);
        let (diameter, dimensions) = (BINS as f64 * probe.bin_width, container.dimensions);
        let room: f64 = container
            .axes()
            .map(|axis| container.size[axis] - if container.periodic[axis] { 0.0 } else { diameter })
            .product();
        let ideal = |bin: usize| {
            let ball = |edge: usize| ball_volume(edge as f64 * probe.bin_width, dimensions);
            (atoms - 1.0) / room * (ball(bin + 1) - ball(bin))
        };
        // A sum of the bins' g, each with a factor.
        let average = |terms: &[(usize, f64)], theory: Theory| {
            let block = |looks: std::ops::Range<usize>| {
                let pairs = || self.snapshots[looks.clone()].iter().map(|look| &look.pairs);
                let count = |bin: usize| {
                    pairs().filter_map(|pairs| pairs.counts.get(bin)).map(|&count| count as f64).sum::<f64>()
                };
                let seen = terms.iter().map(|&(bin, factor)| factor * count(bin) / ideal(bin)).sum();
                [seen, pairs().map(|pairs| pairs.centers as f64).sum()]
            };
            Average::of_ratio(blocks_of(self.snapshots.len()).map(block).collect(), theory)
        };

        let one_size = model.range(|kind| kind.radius).is_some_and(|(smallest, largest)| smallest == largest);
        let is_fluid = one_size && !container.has_walls() && model.packing() <= theory::densest_fluid(dimensions);
        let fluid =
            self.expected.and_then(|gas| if is_fluid { Ok(gas) } else { Err("it takes a periodic fluid of one size") });
        let contact = fluid.map(|gas| {
            (gas.compressibility - 1.0) / (model.packing() * (dimensions as f64 - 1.0).exp2()) * atoms / (atoms - 1.0)
        });
        let curve = fluid.and_then(|_| match dimensions {
            3 => Ok(theory::pair_correlation(model.packing(), probe.reach() / diameter)),
            _ => Err("there is none for disks"),
        });
        let middle = |bin: usize| (bin as f64 + 0.5) * probe.bin_width;
        let g =
            |bin: usize| average(&[(bin, 1.0)], curve.as_ref().map(|g| g(middle(bin) / diameter)).map_err(|why| *why));
        let columns = vec![
            Column::new("r", Length, (0..probe.bins).map(middle)),
            Column::of_averages("g", Number, (0..probe.bins).map(g)),
        ];
        // The parabola that has the first three bins' means.
        let at_contact = average(&[(BINS, 11.0 / 6.0), (BINS + 1, -7.0 / 6.0), (BINS + 2, 2.0 / 6.0)], contact);
        let figure = one_size.then(|| Figure::of_average("contact_value", Number, at_contact, contact));
        Ok((Vec::from_iter(figure), Some(Table { name: "pair_correlation", columns })))
    }
}
