//! The plots of the states that a gas has been through: its pressure, volume, temperature and entropy, against each other.

use super::live::{Live, Moment};
use crate::{
    analysis::Interval,
    formats::{Series, Style},
    model::{Drive, Reading},
};

/// A pressure is plotted for each stretch of time that has this many hits, or more if there would be too many stretches.
const HITS: u64 = 300;
const STRETCHES: u64 = 160;
/// A curve of theory that follows the measured temperature is averaged in so many pieces, which takes out its noise.
const PIECES: usize = 24;
/// Up to this packing, a gas is drawn against the curves of an ideal one.
const IDEAL: f64 = 0.03;
/// A cycle is shaded in so many strips.
const STRIPS: usize = 20;

impl Live {
    /// The measured pressure and that of the equation of state, against something that two readings give.
    pub(super) fn pressures(&self, x: impl Fn(&Reading, &Reading) -> f64) -> Vec<Series> {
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
        let expected = self.smoothed(PIECES, |moment| [x(&moment.reading, &moment.reading), moment.expected_pressure]);
        vec![
            Series::new("measured", Style::Points, Some(0), measured),
            Series::new("equation of state", Style::Theory, None, expected),
        ]
    }

    pub(super) fn against_volume(&self) -> Vec<Series> {
        let mut series = self.pressures(|from, to| 0.5 * (from.gas_volume() + to.gas_volume()));
        // The other curves are an ideal gas's.
        if self.model.packing().min(self.info.scene.model().packing()) > IDEAL || self.attracts() {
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
            [cold, .., hot] => vec![("cold isotherm", 2, cold, 1.0), ("hot isotherm", 1, hot, 1.0)],
        };
        // The equation of state follows the measured temperature, and would only scribble over these.
        series.pop();
        for (name, color, own, power) in curves {
            let volumes = (0..=32).map(|k| least + (most - least) * f64::from(k) / 32.0);
            let points = volumes.map(|volume| [volume, pressure * own / kt * (first / volume).powf(power)]);
            series.push(Series::new(name, Style::Theory, Some(color), points));
        }
        series
    }

    pub(super) fn against_temperature(&self) -> Vec<Series> {
        let mut series = self.pressures(|from, to| self.degrees(0.5 * (from.thermal_energy() + to.thermal_energy())));
        let hottest = 1.1 * self.past.iter().map(|moment| moment.reading.thermal_energy()).fold(0.0, f64::max);
        let point = |kt: f64| [self.degrees(kt), crate::analysis::state_pressure(&self.model, kt).unwrap_or(f64::NAN)];
        let points = (0..=32).map(|k| point(hottest * f64::from(k).max(1e-3) / 32.0));
        series[1] = Series::new("at this volume", Style::Theory, None, points);
        series
    }

    /// The pressures at each volume while the gas shrinks and while it grows, between which lies the work of a cycle.
    pub(super) fn cycle(&self) -> Vec<[f64; 3]> {
        let volumes = || self.past.iter().map(|moment| moment.reading.gas_volume());
        let (least, most) = (volumes().fold(f64::INFINITY, f64::min), volumes().fold(0.0, f64::max));
        // The work and the change of volume in each strip, each way.
        let mut sums = [[[0.0; 2]; 2]; STRIPS];
        for (from, to) in self.past.iter().zip(&self.past[1..]).map(|pair| (&pair.0.reading, &pair.1.reading)) {
            let (change, middle) = (to.gas_volume() - from.gas_volume(), 0.5 * (from.gas_volume() + to.gas_volume()));
            let strip = (((middle - least) / (most - least) * STRIPS as f64) as usize).min(STRIPS - 1);
            let sum = &mut sums[strip][usize::from(change > 0.0)];
            *sum = [sum[0] + from.tally.ledger.work - to.tally.ledger.work, sum[1] + change];
        }
        let strip = |(k, sums): (usize, [[f64; 2]; 2])| {
            let [inwards, outwards] = sums.map(|[work, change]| work / change);
            [least + (most - least) * (k as f64 + 0.5) / STRIPS as f64, inwards, outwards]
        };
        let is_engine = self.info.scene.figures.contains(&crate::scene::Law::Carnot);
        sums.into_iter().enumerate().map(strip).filter(|own| is_engine && (own[1] + own[2]).is_finite()).collect()
    }

    /// The mean of something in each of so many pieces of the past.
    fn smoothed(&self, pieces: usize, of: impl Fn(&Moment) -> [f64; 2]) -> Vec<[f64; 2]> {
        let mean = |own: &[Moment]| {
            [0, 1].map(|axis| own.iter().map(|moment| of(moment)[axis]).sum::<f64>() / own.len() as f64)
        };
        self.past.chunks(self.past.len().div_ceil(pieces).max(1)).map(mean).collect()
    }

    pub(super) fn volumes(&self) -> Vec<Series> {
        let state = |moment: &Moment| [self.degrees(moment.reading.thermal_energy()), moment.reading.gas_volume()];
        let load = self
            .model
            .parts
            .walls
            .iter()
            .find_map(|wall| if let Drive::Piston { load, .. } = wall.drive { Some(load) } else { None });
        let is_ideal = self.model.packing() < IDEAL && !self.attracts();
        let line = load.filter(|_| is_ideal).map(|load| {
            let ends = [0.0, 1.1 * self.peaks[0]].map(|kt| [self.degrees(kt), self.now.atoms as f64 * kt / load]);
            Series::new("ideal gas, at this load", Style::Theory, None, ends)
        });
        [Series::new("measured", Style::Points, Some(0), self.smoothed(STRETCHES as usize, state))]
            .into_iter()
            .chain(line)
            .collect()
    }

    pub(super) fn against_entropy(&self) -> Vec<Series> {
        let state = |moment: &Moment| [moment.clausius, self.degrees(moment.reading.thermal_energy())];
        vec![Series::new("measured", Style::Points, Some(0), self.smoothed(2 * STRETCHES as usize, state))]
    }
}
