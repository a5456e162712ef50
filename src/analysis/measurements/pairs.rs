//! The pair correlation g(r): how much likelier two atoms are to be a distance apart than points placed at random.

use super::{Evidence, Found, Snapshot, figure, keeps_its_atoms_and_box};
use crate::{
    Scene,
    analysis::samples::blocks_of,
    grid,
    model::{Model, PAIR_BINS, PairProbe, ball_volume},
    statistics::{Average, Column, Table},
    theory::{self, Estimate, Theory},
    units::Quantity::*,
};

/// Bins in one diameter, and the usual range in diameters.
const BINS: usize = 32;
const RANGE: f64 = 4.0;
/// In each look, distances are counted from one atom in so many, but from no fewer and no more than these.
const SHARE: usize = 32;
const CENTERS: [usize; 2] = [1000, 20_000];
/// With more atoms than this in reach of each, the centres are fewer, and the host counts them.
const NEAR: f64 = 3000.0;
/// The bins give g at contact only if it falls by less than this share from the first to the second.
const STEEPEST: f64 = 0.12;

pub fn pair_probe(scene: &Scene, model: &Model) -> Theory<PairProbe> {
    keeps_its_atoms_and_box(scene)?;
    let (container, radius) = (&model.container, grid::ordinary_radius(model));
    // Past half a periodic box an atom would meet its own images, and between walls there must be room for the centres.
    let room = |axis: usize| container.size[axis] * if container.periodic[axis] { 0.5 } else { 0.25 };
    let range = container.axes().map(room).fold(scene.measure.pair_range.unwrap_or(RANGE * 2.0 * radius), f64::min);
    // A long range takes wider bins, of which a whole number still make a diameter, or a whole number of diameters one.
    let finest = 2.0 * radius / BINS as f64;
    let bin_width = finest * (range / finest / PAIR_BINS as f64 * (1.0 - 1e-12)).max(1.0).log2().ceil().exp2();
    if range * (1.0 + 1e-12) < (BINS + 3) as f64 * finest || model.atoms() < 2 {
        return Err("the box or `pair_range` is too small");
    }
    let bins = ((range / bin_width * (1.0 + 1e-12)) as usize).min(PAIR_BINS);
    let near = ball_volume(range, container.dimensions) * model.atoms() as f64 / container.volume() / NEAR;
    let centers = ((model.atoms() / SHARE).clamp(CENTERS[0], CENTERS[1]) as f64 / near.max(1.0)).ceil() as usize;
    let (stride, margin) = (model.atoms().div_ceil(centers), bins as f64 * bin_width + radius);
    Ok(PairProbe { bin_width, bins, stride, margin, is_far: near > 1.0 })
}

impl Evidence<'_> {
    pub(super) fn pair_correlation(&self, snapshots: &[Snapshot]) -> Found {
        let model = &self.stretch.baseline.model;
        let (probe, container, atoms) = (pair_probe(self.scene, model)?, &model.container, model.atoms() as f64);
        let (diameter, dimensions) = (2.0 * grid::ordinary_radius(model), container.dimensions);
        let room: f64 = container
            .axes()
            .map(|axis| container.size[axis] - if container.periodic[axis] { 0.0 } else { diameter })
            .product();
        let ideal = |bin: usize| {
            let ball = |edge: usize| ball_volume(edge as f64 * probe.bin_width, dimensions);
            (atoms - 1.0) / room * (ball(bin + 1) - ball(bin))
        };
        // A sum of the bins' g, each with a factor.
        let average = |terms: &[(usize, f64)]| {
            let block = |looks: std::ops::Range<usize>| {
                let pairs = || snapshots[looks.clone()].iter().map(|look| &look.pairs);
                let count = |bin: usize| {
                    pairs().filter_map(|pairs| pairs.counts.get(bin)).map(|&count| count as f64).sum::<f64>()
                };
                let seen = terms.iter().map(|&(bin, factor)| factor * count(bin) / ideal(bin)).sum();
                [seen, pairs().map(|pairs| pairs.centers as f64).sum()]
            };
            let own = Average::of_ratio(blocks_of(snapshots.len()).map(block).collect())?;
            // One look has no scatter, and each pair in it may have been counted from both ends.
            let variance = |&(bin, factor): &(usize, f64)| 2.0 * factor * factor * own.value.abs() / ideal(bin);
            let centers = snapshots[0].pairs.centers as f64;
            Some(own.no_better_than(
                f64::from(own.blocks == 1) * (terms.iter().map(variance).sum::<f64>() / centers).sqrt(),
            ))
        };

        let one_size = model.range(|kind| kind.radius).is_some_and(|(smallest, largest)| smallest == largest);
        let is_hard = !model.features().contains(crate::model::Features::WELLS);
        let is_fluid =
            one_size && is_hard && !container.has_walls() && model.packing() <= theory::densest_fluid(dimensions);
        let fluid = self.equilibrium().and_then(|gas| {
            if is_fluid { Ok(gas) } else { Err("it takes a periodic fluid of hard spheres of one size") }
        });
        let of_z = 1.0 / (model.packing() * (dimensions as f64 - 1.0).exp2()) * atoms / (atoms - 1.0);
        let is_bulk = crate::analysis::require(
            one_size && is_hard && !container.has_walls(),
            "it takes a periodic gas of hard spheres of one size",
        );
        let contact = is_bulk
            .and(self.equilibrium())
            .map(|gas| Estimate::within((gas.compressibility - 1.0) * of_z, gas.rate_error));
        let curve = fluid.and_then(|_| match dimensions {
            3 => Ok(theory::pair_correlation(model.packing(), (probe.reach() / diameter).min(33.0))),
            _ => Err("there is none for disks"),
        });
        let middle = |bin: usize| (bin as f64 + 0.5) * probe.bin_width;
        let expected = |bin: usize| {
            crate::analysis::require(probe.bin_width < 0.2 * diameter, "the bins are too wide")?;
            let value = curve.as_ref().map_err(|why| *why)?(middle(bin) / diameter);
            Ok(Estimate::within(value, 0.03 * model.packing() + 1.0 / atoms))
        };
        let g = |bin: usize| average(&[(bin, 1.0)]).map(|own| own.beside(expected(bin)));
        let columns = vec![
            Column::new("r", Length, (0..probe.bins).map(middle)),
            Column::of_averages("g", Number, (0..probe.bins).map(g)),
        ];
        // In a dense gas g falls too steeply for the bins, but the collisions count the pairs at contact exactly.
        let is_resolved = probe.bin_width < 1.5 * diameter / BINS as f64
            && model.packing() <= theory::densest_fluid(dimensions)
            && theory::compressibility(model.packing(), dimensions) * 0.7 / (BINS as f64) < STEEPEST;
        let at_contact = match (is_resolved, is_bulk) {
            // The parabola that has the first three bins' means.
            (true, _) => Ok(average(&[(BINS, 11.0 / 6.0), (BINS + 1, -7.0 / 6.0), (BINS + 2, 2.0 / 6.0)]).map(|own| {
                let counted: u64 = snapshots.iter().filter_map(|look| look.pairs.counts.get(BINS)).sum();
                let centers: u64 = snapshots.iter().map(|look| look.pairs.centers).sum();
                own.no_better_than(
                    f64::from(counted < 200) * 2.2 * (2.0 * (counted as f64 + 2.0)).sqrt()
                        / (ideal(BINS) * centers as f64),
                )
            })),
            (false, Ok(())) => Ok(Average::of_weighted(self.stretch.blocks(|own| (own.compressibility - 1.0) * of_z))),
            (false, Err(_)) => Err("g falls too steeply there for its bins"),
        };
        let at_contact =
            crate::analysis::require(one_size, "atoms of several sizes touch at several distances").and(at_contact);
        let found = figure("contact_value", Number, at_contact.unwrap_or(None), at_contact.and(contact));
        Ok((vec![found], Some(Table { name: "pair_correlation", columns })))
    }
}
