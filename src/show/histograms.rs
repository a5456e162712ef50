//! The plots of how speed, velocity and energy are shared among the atoms.

use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};

use super::{live::Live, plots::FEW};
use crate::{
    analysis::local::{BINS, ENERGIES, VELOCITIES},
    formats::{Axis, Chart, Series, Style},
    model::{BIN_WIDTH, SPEED_BINS},
    scene::Plot,
    statistics::SpeedHistogram,
    theory::processes::marked_speeds,
    units::Quantity::*,
};

/// The axis of speeds ends at this many times the end of the colour scale, and has about so many steps.
const BEYOND: f64 = 1.6;
const STEPS: f64 = 38.0;

impl Live {
    /// The kT of a species' curve: the present one, which shows how far a changing gas is from equilibrium.
    /// Species that partitions keep apart each have their own.
    fn curve_energy(&self, species: usize) -> Option<f64> {
        let is_apart = self.now.chambers.iter().filter(|own| own.gas.atoms > 0).count() == self.now.species.len();
        let own = self.now.species.get(species).filter(|_| is_apart);
        Some(own.map_or(self.now.thermal_energy(), |own| own.thermal_energy())).filter(|kt| kt.is_normal())
    }

    fn law(&self, species: usize) -> SpeedHistogram {
        let name = self.info.scene.species_name(species);
        SpeedHistogram::new(&self.model, species, name, self.histogram_energy, self.curve_energy(species))
    }

    /// The round width of bin that all shares are given for.
    fn speed_step(&self) -> f64 {
        let step = BEYOND * self.info.top_speed / STEPS;
        let decade = 10f64.powf(step.log10().floor());
        decade * (step / decade).round()
    }

    /// The bins of a species that lie on the axis of speeds.
    fn shown_bins(&self, law: &SpeedHistogram) -> usize {
        law.bin_width.map_or(STEPS, |width| BEYOND * self.info.top_speed / width).min((SPEED_BINS - 1) as f64) as usize
    }

    /// How many atoms are too fast for the plot of speeds.
    pub fn off_the_axis(&self) -> u64 {
        self.now
            .speeds
            .iter()
            .enumerate()
            .flat_map(|(species, bins)| &bins[self.shown_bins(&self.law(species))..])
            .sum()
    }

    pub(super) fn speeds(&self, averaged: bool) -> Chart {
        let counts = |species: usize| {
            if averaged { self.mean_speeds[species] } else { self.now.speeds[species].map(|count| count as f64) }
        };
        let mut shown =
            Vec::from_iter((0..self.now.speeds.len()).map(|species| (species, self.law(species), counts(species))));
        // Balls of different masses have no one scale of speed, and can only be shown alone, in thermal speeds.
        shown.retain(|(_, law, counts)| {
            self.model.species() == 1 || (law.bin_width.is_some() && counts.iter().sum::<f64>() > FEW)
        });
        let (x, step) = match shown.iter().any(|own| own.1.bin_width.is_some()) {
            true => (Axis::new("speed", Speed), self.speed_step()),
            false => (Axis::new("speed / √(kT/m)", Number), BIN_WIDTH),
        };
        let (mut series, mut top) = (Vec::new(), 1.0_f64);
        // The axes hold still, so that a curve is seen to move when the gas is heated or cooled.
        let usual = (self.info.top_speed / 3.0 / self.model.thermal_speed(self.now.thermal_energy())).recip();
        for (species, law, counts) in &shown {
            let [bars, curve] = Chart::speed_series(law, counts, step, self.shown_bins(law), *species);
            let [seen, expected] =
                [&bars, &curve].map(|own| own.points.iter().map(|point| point[1]).fold(0.0, f64::max));
            top = top.max(1.05 * seen).max(expected * (1.55 * usual).max(1.15));
            let name = if series.is_empty() { curve.name } else { String::new() };
            series.extend([bars, Series { name, color: curve.color.filter(|_| shown.len() > 1), ..curve }]);
        }
        for kept in &self.kept_speeds {
            let points = kept.points.iter().map(|&[speed, share]| [speed, share * step]).collect();
            series.push(Series { points, ..kept.clone() });
            top = kept.points.iter().map(|point| 1.05 * step * point[1]).fold(top, f64::max);
        }
        let marks = match (&shown[..], self.model.range(|kind| kind.mass)) {
            ([(species, law, _)], Some((mass, _))) if law.bin_width.is_some() => {
                let speeds = marked_speeds(
                    self.curve_energy(*species).unwrap_or(f64::NAN),
                    mass,
                    self.model.container.dimensions,
                );
                ["most probable", "mean", "rms"]
                    .into_iter()
                    .zip(speeds)
                    .filter(|_| self.model.kinds.iter().all(|kind| kind.mass == mass))
                    .collect()
            }
            _ => Vec::new(),
        };
        let (x, y) = (
            Axis { range: [0.0, if x.quantity == Speed { BEYOND * self.info.top_speed } else { STEPS * step }], ..x },
            Axis { range: [0.0, top], ..Axis::new("% of atoms", Number) },
        );
        Chart { marks, ..Chart::new("speeds", x, y, series) }
    }

    /// Keeps the present histograms as curves, to compare later ones with.
    #[cfg(feature = "viewer")]
    pub fn keep_speeds(&mut self, averaged: bool) {
        let (chart, units) = (self.speeds(averaged), self.info.scene.units);
        let (step, degrees) = (self.speed_step(), units.show(self.degrees(self.now.thermal_energy()), Temperature));
        for bars in chart.series.iter().filter(|own| matches!(own.style, Style::Bars(_))) {
            let (name, color) =
                (format!("{} at {degrees}", bars.name), self.model.species() + 1 + self.kept_speeds.len());
            let points = bars.points.iter().map(|&[speed, share]| [speed, share / step]);
            self.kept_speeds.push(Series::new(name, Style::Line, Some(color), points));
        }
    }

    /// That of vx, or of the energy of flight.
    pub(super) fn histogram(&self, plot: Plot, averaged: bool) -> Chart {
        let (is_energy, kt, mut series) = (plot == Plot::Energies, self.histogram_energy, Vec::new());
        let all = &self.histograms[usize::from(averaged && !self.histograms[1].is_empty())];
        let lightest = self.model.thermal_speed(kt);
        let span =
            |speed: f64| if is_energy { [0.0, ENERGIES * kt] } else { [-VELOCITIES * speed, VELOCITIES * speed] };
        let (squares, normal) = (ChiSquared::new(self.model.container.dimensions as f64), Normal::standard());
        for (species, own) in all.iter().enumerate() {
            let (law, atoms) = (self.law(species), self.now.species.get(species).map_or(0.0, |own| own.atoms as f64));
            let Some(speed) = law.bin_width.map(|width| width / BIN_WIDTH).filter(|_| atoms > FEW) else { continue };
            let ([low, high], narrowing) = (span(speed), if is_energy { 1.0 } else { speed / lightest });
            let (width, hotter) = ((high - low) / BINS as f64, self.curve_energy(species).unwrap_or(f64::NAN) / kt);
            let below = |bin: usize| match (is_energy, low + width * bin as f64) {
                (_, _) if hotter.is_nan() => f64::NAN,
                (true, energy) => squares.as_ref().map_or(f64::NAN, |law| law.cdf(2.0 * energy / (kt * hotter))),
                (false, velocity) => normal.cdf(velocity / (speed * hotter.sqrt())),
            };
            let points = |share: &dyn Fn(usize) -> f64| {
                Vec::from_iter((0..BINS).map(|bin| [low + width * (bin as f64 + 0.5), 100.0 * share(bin) / narrowing]))
            };
            let name = if series.is_empty() { "Maxwell" } else { "" };
            let both = [
                Series::new(
                    law.species,
                    Style::Bars(width),
                    Some(species),
                    points(&|bin| own[usize::from(is_energy)][bin] / atoms),
                ),
                Series::new(
                    name,
                    Style::Theory,
                    (all.len() > 1).then_some(species),
                    points(&|bin| below(bin + 1) - below(bin)),
                ),
            ];
            series.extend(both.map(|own| Series { narrowing, ..own }));
        }
        let x = if is_energy { Axis::new("kinetic energy", Energy) } else { Axis::new("vx", Speed) };
        let height = |own: &Series| {
            own.points.iter().map(|point| point[1]).fold(0.0, f64::max)
                * if own.style == Style::Theory { 1.4 } else { 1.05 }
        };
        let y = Axis { range: [0.0, series.iter().map(height).fold(1.0, f64::max)], ..Axis::new("% of atoms", Number) };
        Chart::new(plot.name(), Axis { range: span(lightest), ..x }, y, series)
    }
}
