//! Density, flow and temperature in slabs across the box.

use super::{Evidence, Found, Snapshot};
use crate::{
    analysis::samples::blocks_of,
    model::{AXES, SLABS},
    statistics::{Average, Column, Table},
    theory::{self, Estimate, Profiles, Theory},
    units::Quantity::{self, *},
};

/// For each slab, the sum over the looks of one total, divided by that of another.
fn ratios(
    snapshots: &[Snapshot],
    totals: impl Fn(&Snapshot, usize) -> [f64; 2],
    theory: impl Fn(usize) -> Theory<Estimate>,
) -> Vec<Option<Average>> {
    let of_slab = |slab: usize| {
        let block = |looks: std::ops::Range<usize>| {
            let looks = snapshots[looks].iter().filter(|look| !look.slabs.is_empty());
            looks.map(|look| totals(look, slab)).fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
        };
        Some(Average::of_ratio(blocks_of(snapshots.len()).map(block).collect())?.beside(theory(slab)))
    };
    (0..SLABS).map(of_slab).collect()
}

impl Evidence<'_> {
    /// The steady state across an axis, if the gas is in it.
    pub(in crate::analysis) fn steady_profiles(&self, axis: usize) -> Theory<Profiles> {
        let kt = Average::of_weighted(self.stretch.levels(crate::model::Reading::thermal_energy))
            .map_or(f64::NAN, |kt| kt.value);
        let profiles = theory::profiles(self.now, axis, kt)?;
        self.steady.and(self.no_drift()).map(|()| profiles)
    }

    pub(super) fn profiles(&self, snapshots: &[Snapshot]) -> Found {
        let (scene, model, axis) = (self.scene, self.stretch.model(), self.scene.measure.profile_axis);
        let (dimensions, boltzmann, steady) =
            (model.container.dimensions, scene.units.boltzmann(), self.steady_profiles(axis));
        let steady = steady.as_ref().map_err(|why| *why);

        let place =
            |look: &Snapshot, slab: usize| [look.extent[0] + (slab as f64 + 0.5) * look.extent[1] / SLABS as f64, 1.0];
        let places =
            ratios(snapshots, place, |_| Err("")).into_iter().map(|place| place.map_or(f64::NAN, |place| place.value));
        let mut columns = vec![Column::new(AXES[axis], Length, places)];
        for species in 0..model.species() {
            let name = if model.species() == 1 {
                "density".into()
            } else {
                format!("density_{species}_{}", scene.species_name(species))
            };
            let count =
                |look: &Snapshot, slab: usize| [look.slabs[slab].counts[species] as f64, look.extent[2] / SLABS as f64];
            let theory = |slab: usize| {
                Ok(Estimate::within(
                    steady?.densities.as_ref().map_err(|why| *why)?[species][slab],
                    steady?.density_error,
                ))
            };
            columns.push(Column::of_averages(name, Quantity::density(dimensions), ratios(snapshots, count, theory)));
        }
        for (along, name) in AXES[..dimensions].iter().enumerate() {
            let flow = |look: &Snapshot, slab: usize| [look.slabs[slab].momentum[along], look.slabs[slab].mass];
            columns.push(Column::of_averages(
                format!("flow_{name}"),
                Speed,
                ratios(snapshots, flow, |_| steady.map(|_| Estimate::exact(0.0))),
            ));
        }
        let heat = |look: &Snapshot, slab: usize| {
            let [twice_energy, freedom] = look.slabs[slab].thermal_totals(dimensions);
            [twice_energy / boltzmann, freedom]
        };
        let temperatures = ratios(snapshots, heat, |slab| {
            Ok(Estimate::within(steady?.thermal_energy[slab] / boltzmann, steady?.thermal_error))
        });
        columns.push(Column::of_averages("temperature", Temperature, temperatures));
        Ok((Vec::new(), Some(Table { name: "profiles", columns })))
    }
}
