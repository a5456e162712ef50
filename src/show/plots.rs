//! The live plots, as charts of what has been measured with theory behind it.

use super::{
    Look,
    live::{Live, Moment},
};
use crate::{
    formats::{Axis, Chart, MapRow, Series, Style},
    model::{AXES, Group, Reading, SLABS},
    scene::Plot,
    theory,
    units::Quantity::{self, *},
};

/// A species with no more atoms than this would only be spikes that dwarf the others.
pub(super) const FEW: f64 = 5.0;
/// The most rows of a map.
const ROWS: usize = 120;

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
        Plot::Velocities => "Velocities along x",
        Plot::Energies => "Energies of atoms",
        Plot::VolumeTemperature => "V against T",
        Plot::TemperatureEntropy => "T against S",
        Plot::Displacement => "Displacement",
        Plot::DensityMap => "Density in space and time",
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

impl Live {
    fn chart(&self, plot: Plot, look: &Look) -> Chart {
        let dimensions = self.model.container.dimensions;
        let (time, across) = (Axis { range: [self.start.time, f64::NAN], ..Axis::new("time", Time) }, self.across());
        let (temperature, pressure) =
            (Axis::new("temperature", Temperature), Axis::new("pressure", Quantity::pressure(dimensions)));
        let volume = Axis::new("volume", Quantity::volume(dimensions));
        let (x, y, series) = match plot {
            Plot::Speeds => return self.speeds(look.averaged),
            Plot::Velocities | Plot::Energies => return self.histogram(plot, look.averaged),
            Plot::DensityMap => return self.density_map(),
            Plot::VolumeTemperature => (temperature.with_zero(), volume.with_zero(), self.volumes()),
            Plot::TemperatureEntropy => {
                (Axis::new("entropy / Nk, from the heat", Number), temperature.with_zero(), self.against_entropy())
            }
            Plot::Displacement => {
                (time, Axis::new("distance from the start", Length).with_zero(), self.displacements())
            }
            Plot::Temperature => (time, temperature.with_zero(), self.temperatures()),
            Plot::Pressure => (time, pressure.with_zero(), self.pressures(|from, to| 0.5 * (from.time + to.time))),
            Plot::Energy => (time, Axis::new("energy", Energy).with_zero(), self.energies()),
            Plot::PressureVolume => {
                return Chart {
                    band: self.cycle(),
                    ..Chart::new(plot.name(), volume, pressure.with_zero(), self.against_volume())
                };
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

    pub(super) fn degrees(&self, kt: f64) -> f64 {
        kt / self.info.scene.units.boltzmann()
    }

    /// The mean, with rotation.
    pub(super) fn freedom_of_atom(&self) -> f64 {
        self.model.container.dimensions as f64 + self.now.rotational_freedom as f64 / self.now.atoms as f64
    }

    pub(super) fn attracts(&self) -> bool {
        self.model.features().contains(crate::model::Features::WELLS)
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

    /// The density of each slab at each moment, and where a pulse of sound from a wall should be.
    fn density_map(&self) -> Chart {
        let (axis, dimensions) = (self.profile_axis, self.model.container.dimensions);
        let row = |moment: &Moment| {
            let (container, per_volume) = (&moment.reading.container, SLABS as f64 / moment.reading.container.volume());
            let values = moment.slabs.iter().map(|&atoms| f64::from(atoms) * per_volume).collect();
            MapRow { y: moment.reading.time, span: [2 * axis, 2 * axis + 1].map(|side| container.side(side)), values }
        };
        let rows = self.past.iter().step_by(self.past.len().div_ceil(ROWS).max(1)).map(row).collect();
        let (first, ends) = (self.info.scene.model(), self.across().range);
        let sound = self.findings.figures.iter().find(|own| own.key == "sound_speed").and_then(|own| own.theory.ok());
        let pusher = [2 * axis, 2 * axis + 1].into_iter().find(|&side| first.parts.inward_speed(side) > 0.0);
        let pulse = sound.zip(pusher).map(|(speed, side)| {
            let middle =
                0.5 * (first.container.size[axis] - self.model.container.size[axis]) / first.parts.inward_speed(side);
            let crossing = (ends[1] - ends[0]) / speed;
            let crossings = (self.now.time - middle) / crossing;
            let turns = (0..=(crossings as u32).min(64)).map(f64::from).chain((crossings < 64.0).then_some(crossings));
            let place =
                |turns: f64| ends[0] + (ends[1] - ends[0]) * (1.0 - ((turns + (side % 2) as f64) % 2.0 - 1.0).abs());
            Series::new(
                "at the speed of sound",
                Style::Theory,
                None,
                turns.map(|turns| [place(turns), middle + turns * crossing]),
            )
        });
        let across = Axis {
            range: [ends[0].min(first.container.side(2 * axis)), ends[1].max(first.container.side(2 * axis + 1))],
            ..self.across()
        };
        let time = Axis {
            range: [self.start.time, self.now.time.max(self.start.time + self.info.scene.flight_time())],
            ..Axis::new("time", Time)
        };
        Chart {
            map: Some((Axis::new("density", Quantity::density(dimensions)), rows)),
            ..Chart::new(Plot::DensityMap.name(), across, time, pulse)
        }
    }

    /// How far the first ball is from where it began, and how far a random walk would on average be.
    fn displacements(&self) -> Vec<Series> {
        let (from, dimensions) = (self.past[0].ball, self.model.container.dimensions as f64);
        let diffusion =
            self.findings.figures.iter().find(|own| own.key == "brownian_diffusion").and_then(|own| own.theory.ok());
        let walk = diffusion.map(|diffusion| {
            self.over_time("√(2dDt), a typical walk", Style::Theory, None, |moment| {
                (2.0 * dimensions * diffusion * moment.reading.time).sqrt()
            })
        });
        [self.over_time("measured", Style::Line, Some(0), |moment| moment.ball.distance(from))]
            .into_iter()
            .chain(walk)
            .collect()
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
