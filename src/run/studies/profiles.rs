//! Density, flow and temperature in slabs across the box.

use super::{Found, Run, Snapshot};
use crate::{
    measure::{Average, Column, Table},
    model::{AXES, SLABS},
    run::samples::blocks_of,
    theory::{self, Theory},
    units::Quantity::{self, *},
};

impl Run<'_> {
    /// For each slab, the sum over the looks of one total, divided by that of another.
    fn ratios(
        &self,
        totals: impl Fn(&Snapshot, usize) -> [f64; 2],
        theory: impl Fn(usize) -> Theory,
    ) -> Vec<Option<Average>> {
        let of_slab = |slab: usize| {
            let block = |looks: std::ops::Range<usize>| {
                let looks = self.snapshots[looks].iter().filter(|look| !look.slabs.is_empty());
                looks.map(|look| totals(look, slab)).fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
            };
            Average::of_ratio(blocks_of(self.snapshots.len()).map(block).collect(), theory(slab))
        };
        (0..SLABS).map(of_slab).collect()
    }

    pub(super) fn profiles(&self) -> Found {
        let (scene, model, axis) = (self.scene, &self.samples.baseline.model, self.scene.measure.profile_axis);
        let (dimensions, boltzmann) = (model.container.dimensions, scene.units.boltzmann());
        let kt = self.samples.average(|interval| interval.thermal_energy, Err("")).map_or(f64::NAN, |kt| kt.value);
        let steady =
            self.samples.kt.map(drop).or(if scene.is_left_alone() { Ok(()) } else { Err("the gas is changed") });
        let steady = steady.and_then(|()| theory::profiles(model, axis, kt));
        let steady = steady.as_ref().map_err(|why| *why);

        let place =
            |look: &Snapshot, slab: usize| [look.extent[0] + (slab as f64 + 0.5) * look.extent[1] / SLABS as f64, 1.0];
        let places =
            self.ratios(place, |_| Err("")).into_iter().map(|place| place.map_or(f64::NAN, |place| place.value));
        let mut columns = vec![Column::new(AXES[axis], Length, places)];
        for species in 0..model.species() {
            let name = if model.species() == 1 {
                "density".into()
            } else {
                format!("density_{species}_{}", scene.species_name(species))
            };
            let count =
                |look: &Snapshot, slab: usize| [look.slabs[slab].counts[species] as f64, look.extent[2] / SLABS as f64];
            let theory = |slab: usize| Ok(steady?.densities.as_ref().map_err(|why| *why)?[species][slab]);
            columns.push(Column::of_averages(name, Quantity::density(dimensions), self.ratios(count, theory)));
        }
        for (along, name) in AXES[..dimensions].iter().enumerate() {
            let flow = |look: &Snapshot, slab: usize| [look.slabs[slab].momentum[along], look.slabs[slab].mass];
            columns.push(Column::of_averages(
                format!("flow_{name}"),
                Speed,
                self.ratios(flow, |_| steady.map(|_| 0.0)),
            ));
        }
        let heat = |look: &Snapshot, slab: usize| {
            let [twice_energy, freedom] = look.slabs[slab].thermal_totals(dimensions);
            [twice_energy / boltzmann, freedom]
        };
        let temperatures = self.ratios(heat, |slab| Ok(steady?.thermal_energy[slab] / boltzmann));
        columns.push(Column::of_averages("temperature", Temperature, temperatures));
        Ok((Vec::new(), Some(Table { name: "profiles", columns })))
    }
}
