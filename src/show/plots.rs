//! The live plots, as charts of what has been measured with theory over it.

use super::{
    Look,
    live::{Live, Moment},
};
use crate::{
    analysis::Interval,
    formats::{Axis, Chart, Series, Style},
    model::{AXES, BIN_WIDTH, Group, Reading, SLABS},
    scene::Plot,
    statistics::SpeedHistogram,
    theory,
    units::Quantity::{self, *},
};

/// The bins on the axis of speeds. It ends at four thermal speeds, and what lies beyond is counted in words.
const SHOWN: usize = 32;
/// A species with no more atoms than this would only be spikes that dwarf the others.
const FEW: f64 = 5.0;
/// A pressure is plotted for each stretch of time that has this many hits, or more if there would be too many stretches.
const HITS: u64 = 300;
const STRETCHES: u64 = 160;

pub fn title(plot: Plot) -> &'static str {
    match plot {
        Plot::Speeds => "Speeds",
        Plot::Temperature => "Temperature",
        Plot::Pressure => "Pressure",
        Plot::Energy => "Energy",
        Plot::PressureVolume => "P against V",
        Plot::PressureTemperature => "P against T",
        Plot::DensityProfile => "Density profile",
        Plot::TemperatureProfile => "Temperature profile",
        Plot::Entropy => "Entropy",
        Plot::BallSpeeds => "Ball speeds",
    }
}

/// A plot of one run; or of two, the CPU's and then the GPU's, one over the other.
pub fn chart(plot: Plot, runs: &[&Live], look: &Look) -> Chart {
    let mut chart = runs[0].chart(plot, look);
    if let [_, twin] = runs {
        let is_measured = |series: &Series| series.style != Style::Theory;
        let mut others: Vec<_> = twin.chart(plot, look).series.into_iter().filter(is_measured).collect();
        let count = others.len();
        for series in chart.series.iter_mut().filter(|series| is_measured(series)) {
            series.name = if count == 1 { "CPU".into() } else { format!("CPU {}", series.name) };
        }
        for series in &mut others {
            series.name = if count == 1 { "GPU".into() } else { format!("GPU {}", series.name) };
            series.color = series.color.map(|color| color + count);
        }
        chart.series.extend(others);
    }
    chart
}

/// How many atoms are too fast for the plot of speeds.
pub fn off_the_axis(live: &Live) -> u64 {
    live.now.speeds.iter().flat_map(|bins| &bins[SHOWN..]).sum()
}

impl Live {
    fn chart(&self, plot: Plot, look: &Look) -> Chart {
        let dimensions = self.model.container.dimensions;
        let (time, across) = (Axis { range: [self.start.time, f64::NAN], ..Axis::new("time", Time) }, self.across());
        let (temperature, pressure) =
            (Axis::new("temperature", Temperature), Axis::new("pressure", Quantity::pressure(dimensions)));
        let (x, y, series) = match plot {
            Plot::Speeds => return self.speeds(look.averaged),
            Plot::Temperature => (time, temperature.with_zero(), self.temperatures()),
            Plot::Pressure => (time, pressure.with_zero(), self.pressures(|from, to| 0.5 * (from.time + to.time))),
            Plot::Energy => (time, Axis::new("energy", Energy).with_zero(), self.energies()),
            Plot::PressureVolume => {
                (Axis::new("volume", Quantity::volume(dimensions)), pressure.with_zero(), self.against_volume())
            }
            Plot::PressureTemperature => (temperature.with_zero(), pressure.with_zero(), self.against_temperature()),
            Plot::DensityProfile => {
                (across, Axis::new("density", Quantity::density(dimensions)).with_zero(), self.densities())
            }
            Plot::TemperatureProfile => (across, temperature.with_zero(), self.slab_temperatures()),
            Plot::Entropy => (time, Axis::new("entropy / Nk", Number), self.entropies()),
            Plot::BallSpeeds => (time, Axis::new("speed", Speed).with_zero(), self.ball_speeds()),
        };
        Chart::new(plot.name(), x, y, series)
    }

    fn over_time(&self, name: &str, style: Style, color: Option<usize>, value: impl Fn(&Moment) -> f64) -> Series {
        Series::new(name, style, color, self.past.iter().map(|moment| [moment.reading.time, value(moment)]))
    }

    fn degrees(&self, kt: f64) -> f64 {
        kt / self.info.scene.units.boltzmann()
    }

    /// The mean, with rotation.
    fn freedom_of_atom(&self) -> f64 {
        self.model.container.dimensions as f64 + self.now.rotational_freedom as f64 / self.now.atoms as f64
    }

    fn attracts(&self) -> bool {
        self.model.features().contains(crate::model::Features::WELLS)
    }

    fn speeds(&self, averaged: bool) -> Chart {
        let (scene, alone) = (&self.info.scene, self.model.species() == 1);
        // The curve is for the present temperature, which shows how far a changing gas is from equilibrium.
        let kt = Some(self.now.thermal_energy()).filter(|kt| kt.is_normal());
        let law =
            |species| SpeedHistogram::new(&self.model, species, scene.species_name(species), self.histogram_energy, kt);
        let counts = |species: usize| {
            if averaged { self.mean_speeds[species] } else { self.now.speeds[species].map(|count| count as f64) }
        };
        let mut shown: Vec<_> =
            (0..self.now.speeds.len()).map(|species| (species, law(species), counts(species))).collect();
        // Balls of different masses have no one scale of speed, and can only be shown alone, in thermal speeds.
        shown.retain(|(_, law, counts)| alone || (law.bin_width.is_some() && counts.iter().sum::<f64>() > FEW));
        let step = shown.iter().filter_map(|own| own.1.bin_width).reduce(f64::max);
        let mut x = step.map_or(Axis::new("speed / √(kT/m)", Number), |_| Axis::new("speed", Speed));
        let step = step.unwrap_or(BIN_WIDTH);
        x.range = [0.0, SHOWN as f64 * step];
        let mut series = Vec::new();
        for (species, law, counts) in &shown {
            let [bars, curve] = Chart::speed_series(law, counts, step, SHOWN, *species);
            let name = if series.is_empty() { curve.name } else { String::new() };
            series.extend([bars, Series { name, color: curve.color.filter(|_| shown.len() > 1), ..curve }]);
        }
        // Room above the curve keeps the axis from jumping with each frame's noise.
        let height = |series: &Series| {
            series.points.iter().map(|point| point[1]).fold(0.0, f64::max)
                * if series.style == Style::Theory { 1.5 } else { 1.05 }
        };
        let top = series.iter().map(height).fold(1.0, f64::max);
        Chart::new("speeds", x, Axis { range: [0.0, top], ..Axis::new("% of atoms", Number) }, series)
    }

    fn temperatures(&self) -> Vec<Series> {
        let is_shown = |&(_, own): &(usize, &Group)| own.atoms as f64 > FEW;
        let species = Vec::from_iter(self.now.species.iter().enumerate().filter(is_shown).map(|own| own.0));
        let of_species = |&k: &usize| {
            self.over_time(self.info.scene.species_name(k), Style::Line, Some(k), |moment| {
                self.degrees(moment.reading.species[k].thermal_energy())
            })
        };
        let mut series =
            match species.len() {
                0 | 1 => vec![self.over_time("measured", Style::Line, Some(0), |moment| {
                    self.degrees(moment.reading.thermal_energy())
                })],
                _ => species.iter().map(of_species).collect(),
            };
        if self.now.rotational_freedom > 0 {
            let color = Some(self.now.species.len());
            series.push(self.over_time("rotation", Style::Line, color, |moment| {
                self.degrees(moment.reading.rotational_thermal_energy())
            }));
        }
        let first = self.start.shared_thermal_energy();
        let baths = self.past.chunk_by(|a, b| a.bath == b.bath).filter(|moments| moments[0].bath.is_finite());
        let bath = |(k, moments): (usize, &[Moment])| {
            let ends = [&moments[0], &moments[moments.len() - 1]]
                .map(|moment| [moment.reading.time, self.degrees(moment.bath)]);
            Series::new(
                if k > 0 {
                    ""
                } else if self.model.parts.thermostat.is_some() {
                    "thermostat"
                } else {
                    "walls"
                },
                Style::Theory,
                None,
                ends,
            )
        };
        let baths: Vec<_> = baths.enumerate().map(bath).collect();
        let theory = if !baths.is_empty() {
            return series.into_iter().chain(baths).collect();
        } else if let Ok(cooling) = self.findings.cooling_time {
            self.over_time("Haff's law", Style::Theory, None, |moment| {
                self.degrees(first) * theory::processes::haff(moment.reading.time, cooling)
            })
        } else if self.findings.is_adiabatic {
            // d ln T = −(2Z/d) d ln V, where an ideal gas stands in for an unknown Z.
            let mut kt = first;
            let step = |pair: &[Moment]| {
                let (from, to) = (&pair[0].reading, &pair[1].reading);
                let z = pair[1].expected_pressure * to.container.volume() / (to.atoms as f64 * to.thermal_energy());
                kt *= (from.container.volume() / to.container.volume()).powf(2.0 * z.max(1.0) / self.freedom_of_atom());
                [to.time, self.degrees(kt)]
            };
            let name = if self.now.tally.ledger.work == 0.0 { "constant energy" } else { "adiabat, if slow" };
            Series::new(name, Style::Theory, None, self.past.windows(2).map(step))
        } else {
            return series;
        };
        series.push(theory);
        series
    }

    /// The measured pressure and that of the equation of state, against something that two readings give.
    fn pressures(&self, x: impl Fn(&Reading, &Reading) -> f64) -> Vec<Series> {
        let hits = |reading: &Reading| {
            if reading.container.has_walls() {
                reading.tally.wall_collisions[..6].iter().sum()
            } else {
                reading.tally.pair_collisions
            }
        };
        let enough = HITS.max((hits(&self.now) - hits(&self.start)) / STRETCHES);
        let (mut measured, mut from) = (Vec::new(), &self.start);
        for to in self.past.iter().map(|moment| &moment.reading) {
            if hits(to) - hits(from) >= enough {
                measured.push([x(from, to), Interval::between(from, to).pressure]);
                from = to;
            }
        }
        let expected = self.past.iter().map(|moment| [x(&moment.reading, &moment.reading), moment.expected_pressure]);
        vec![
            Series::new("measured", Style::Points, Some(0), measured),
            Series::new("equation of state", Style::Theory, None, expected),
        ]
    }

    fn against_volume(&self) -> Vec<Series> {
        let mut series = self.pressures(|from, to| 0.5 * (from.gas_volume() + to.gas_volume()));
        // The other curves are an ideal gas's.
        if self.model.packing().min(self.info.scene.model().packing()) > 0.03 || self.attracts() {
            return series;
        }
        let mut baths: Vec<_> = self.past.iter().map(|moment| moment.bath).filter(|kt| kt.is_finite()).collect();
        baths.sort_by(f64::total_cmp);
        baths.dedup();
        // They go through the gas as it was when it was last given heat or atoms.
        let is_since = |moment: &&Moment| {
            moment.reading.atoms == self.now.atoms
                && (!baths.is_empty() || moment.reading.tally.ledger.heat == self.now.tally.ledger.heat)
        };
        let Some(Moment { reading, expected_pressure, .. }) = self.past.iter().rev().take_while(is_since).last() else {
            return series;
        };
        let (first, kt) = (reading.gas_volume(), reading.thermal_energy());
        let volumes = || self.past.iter().map(|moment| moment.reading.gas_volume());
        let (least, most) = (volumes().fold(0.95 * first, f64::min), volumes().fold(1.05 * first, f64::max));
        let pressure = expected_pressure.max(reading.atoms as f64 * kt / first);
        let curves = match baths[..] {
            [] => {
                vec![("isotherm", 2, kt, 1.0), ("adiabat", 1, kt, 1.0 + 2.0 / self.freedom_of_atom())]
            }
            [bath] => vec![("isotherm", 2, bath, 1.0)],
            [cold, .., hot] => {
                // It would hide the loop between the two.
                series.pop();
                vec![("cold isotherm", 2, cold, 1.0), ("hot isotherm", 1, hot, 1.0)]
            }
        };
        for (name, color, own, power) in curves {
            let volumes = (0..=32).map(|k| least + (most - least) * f64::from(k) / 32.0);
            let points = volumes.map(|volume| [volume, pressure * own / kt * (first / volume).powf(power)]);
            series.push(Series::new(name, Style::Theory, Some(color), points));
        }
        series
    }

    fn against_temperature(&self) -> Vec<Series> {
        let mut series = self.pressures(|from, to| self.degrees(0.5 * (from.thermal_energy() + to.thermal_energy())));
        let hottest = 1.1 * self.past.iter().map(|moment| moment.reading.thermal_energy()).fold(0.0, f64::max);
        let point = |kt: f64| [self.degrees(kt), crate::analysis::state_pressure(&self.model, kt).unwrap_or(f64::NAN)];
        let points = (0..=32).map(|k| point(hottest * f64::from(k).max(1e-3) / 32.0));
        series[1] = Series::new("at this volume", Style::Theory, None, points);
        series
    }

    fn energies(&self) -> Vec<Series> {
        let total = Reading::energy;
        let (rotates, attracts) = (self.model.rotates(), self.attracts());
        let has_height = self.past.iter().any(|moment| moment.reading.potential_energy != 0.0);
        type Part<'a> = &'a dyn Fn(&Reading) -> f64;
        let parts: [(_, bool, Part); 6] = [
            ("kinetic", true, &|reading| reading.kinetic_energy),
            ("potential", has_height, &|reading| reading.potential_energy),
            ("rotation", rotates, &|reading| reading.rotational_energy),
            ("attraction", attracts, &|reading| reading.well_energy),
            ("their sum", has_height || rotates || attracts, &total),
            ("dissipated", self.now.tally.ledger.dissipated > 1e-3 * self.now.greatest_energy, &|reading| {
                reading.tally.ledger.dissipated
            }),
        ];
        let shown = parts.iter().filter(|part| part.1).enumerate();
        let measured = shown
            .map(|(color, (name, _, of))| self.over_time(name, Style::Line, Some(color), |moment| of(&moment.reading)));
        let booked = self.over_time("first law", Style::Theory, None, |moment| {
            let ledger = moment.reading.tally.since(&self.start.tally).ledger;
            total(&self.start) + ledger.work + ledger.heat - ledger.dissipated
        });
        measured.chain([booked]).collect()
    }

    fn across(&self) -> Axis {
        let (container, axis) = (&self.model.container, self.profile_axis);
        Axis { range: [container.side(2 * axis), container.side(2 * axis + 1)], ..Axis::new(AXES[axis], Length) }
    }

    fn by_slab(&self, name: &str, style: Style, color: Option<usize>, value: impl Fn(usize) -> f64) -> Series {
        let [low, high] = self.across().range;
        Series::new(
            name,
            style,
            color,
            (0..SLABS).map(|slab| [low + (high - low) * (slab as f64 + 0.5) / SLABS as f64, value(slab)]),
        )
    }

    fn densities(&self) -> Vec<Series> {
        let (volume, steady) = (
            self.model.container.volume() / SLABS as f64,
            self.findings.profiles.clone().and_then(|steady| steady.densities),
        );
        let mut series = Vec::new();
        for species in (0..self.model.species())
            .filter(|&species| self.model.total(|kind| f64::from(kind.species == species)) > FEW)
        {
            let name = if series.is_empty() { "theory" } else { "" };
            series.push(self.by_slab(self.info.scene.species_name(species), Style::Line, Some(species), |slab| {
                self.mean_slabs[slab].counts[species] / volume
            }));
            series.extend(
                steady.iter().map(|densities| self.by_slab(name, Style::Theory, None, |slab| densities[species][slab])),
            );
        }
        series
    }

    fn slab_temperatures(&self) -> Vec<Series> {
        // A slab that has held hardly two atoms has no temperature.
        let measured =
            self.by_slab("measured", Style::Points, Some(0), |slab| match self.mean_slabs[slab].thermal_totals {
                [twice_energy, freedom] if freedom > 0.5 => self.degrees(twice_energy / freedom),
                _ => f64::NAN,
            });
        let theory = self.findings.profiles.as_ref().ok().map(|steady| {
            self.by_slab("theory", Style::Theory, None, |slab| self.degrees(steady.thermal_energy[slab]))
        });
        std::iter::once(measured).chain(theory).collect()
    }

    fn entropies(&self) -> Vec<Series> {
        let greatest = |moment: &Moment| {
            let (now, start) = (&moment.reading, &self.start);
            (now.container.volume() / start.container.volume()).ln()
                + 0.5 * self.freedom_of_atom() * (now.shared_thermal_energy() / start.shared_thermal_energy()).ln()
        };
        // The measure knows nothing of how atoms that attract arrange themselves.
        if self.attracts() {
            return Vec::new();
        }
        vec![
            self.over_time("measured", Style::Line, Some(0), |moment| moment.entropy),
            self.over_time("equilibrium", Style::Theory, None, greatest),
        ]
    }

    fn ball_speeds(&self) -> Vec<Series> {
        let of_ball = |(k, id): (usize, usize)| {
            self.over_time(&format!("ball {id}"), Style::Line, Some(self.model.color_of(id)), |moment| {
                moment.ball_speeds[k]
            })
        };
        self.plotted_balls().enumerate().map(of_ball).collect()
    }
}
