//! Viscosity and conductivity, from Helfand's moments: the fluxes of momentum and energy, added up over time.
//!
//! In equilibrium each moment makes a random walk, and the coefficient is how fast its square grows. The engines add the
//! fluxes up exactly, so it is enough to note the totals now and then.

use serde::{Deserialize, Serialize};

use super::{Evidence, Found, figure};
use crate::{
    analysis::{Figure, order, require, samples::blocks_of, series::Series},
    model::{COMPONENTS, Reading},
    scene::rounded_up,
    statistics::{Average, Column, Table},
    theory::{Estimate, Theory, transport},
    units::Quantity,
};

pub const MOST_MOMENTS: usize = 1 << 16;
/// A coefficient has reached its plateau unless it is higher by so many errors at twice or four times the lag.
const RISING: f64 = 3.0;
/// A run that is too short is told the length at which the error would be about 5%.
const ENOUGH_LAGS: f64 = 600.0;

/// Of momentum, with the [`COMPONENTS`], and then of energy along each axis.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Moments([f64; 9]);

impl Moments {
    pub fn of(Reading { tally, .. }: &Reading) -> Self {
        let stress = |k: usize| tally.virial_tensor[k] + tally.flight_tensor[k];
        Self(std::array::from_fn(|k| if k < 6 { stress(k) } else { tally.energy_moment[k - 6] }))
    }

    /// The mean square of one shear component. All the tensor but its trace is shear along some pair of axes.
    fn shear(&self, dimensions: usize) -> f64 {
        let (mean, dimensions) = (self.0[..3].iter().sum::<f64>() / dimensions as f64, dimensions);
        let square = |(value, [a, b]): (&f64, [usize; 2])| match (a == b, b < dimensions) {
            (true, true) => (value - mean).powi(2),
            (false, true) => 2.0 * value * value,
            _ => 0.0,
        };
        self.0.iter().zip(COMPONENTS).map(square).sum::<f64>() / ((dimensions + 2) * (dimensions - 1)) as f64
    }

    /// The mean square of the energy's, along one axis.
    fn heat(&self, dimensions: usize) -> f64 {
        self.0[6..].iter().map(|value| value * value).sum::<f64>() / dimensions as f64
    }
}

/// A coefficient at each lag, and the value on its plateau; or else the lag at which that may lie.
struct Plateau {
    curve: Vec<(f64, Average)>,
    found: Result<Average, f64>,
}

impl Evidence<'_> {
    /// The coefficient is `factor` times the rate at which `square` grows.
    fn plateau(&self, series: &Series<Moments>, square: fn(&Moments, usize) -> f64, factor: f64) -> Theory<Plateau> {
        require(!self.now.container.has_walls(), "it takes a periodic box")?;
        require(self.past.order.is_none_or(|own| own < order::FLUID), "the atoms form a crystal")?;
        let (all, step) = (self.counted(series), series.step);
        let (Some(first), Some(last)) = (all.first(), all.last()) else { return Err("the run is too short") };
        // A steady flux, such as that of the pressure, is no part of the walk.
        let walk = |from: usize, lag: usize| {
            let share = lag as f64 / (all.len() - 1) as f64;
            let way = |k: usize| all[from + lag].0[k] - all[from].0[k] - share * (last.0[k] - first.0[k]);
            square(&Moments(std::array::from_fn(way)), self.now.container.dimensions)
        };
        let slope = |lag: usize| {
            let block = |starts: std::ops::Range<usize>| {
                let sum: f64 = starts.clone().map(|from| walk(from, 2 * lag) - walk(from, lag)).sum();
                [factor * sum / (lag as f64 * step), starts.len() as f64 * (1.0 - 3.0 * lag as f64 / all.len() as f64)]
            };
            Some((lag as f64 * step, Average::of_ratio(blocks_of(all.len() - 2 * lag).map(block).collect())?))
        };
        let curve: Vec<_> = (0..).map(|k| 1 << k).take_while(|lag| 32 * lag < all.len()).map_while(slope).collect();
        let least = 0.95 * self.stretch.relaxation.flux_lag();
        let is_level = |own: &&[(f64, Average)]| {
            own[0].0 >= least && own[1..].iter().all(|later| later.1.value - own[0].1.value < RISING * later.1.error)
        };
        let is_possible = |lag: f64| transport::FEWEST_LAGS * lag <= self.stretch.span();
        let level = curve.windows(3).find(is_level).map(|own| own[0]).filter(|own| is_possible(own.0));
        let found = level.map(|own| own.1).ok_or(least.max(2.0 * self.stretch.span() / transport::FEWEST_LAGS));
        Ok(Plateau { curve, found })
    }

    fn coefficient(&self, name: &'static str, quantity: Quantity, plateau: Plateau, theory: Theory<Estimate>) -> Found {
        let columns = vec![
            Column::new("lag", Quantity::Time, plateau.curve.iter().map(|own| own.0)),
            Column::of_averages(name, quantity, plateau.curve.iter().map(|own| Some(own.1.beside(theory)))),
        ];
        let figures = match plateau.found {
            Ok(average) => vec![figure(name, quantity, Some(average), theory)],
            Err(lag) => {
                let (key, until) = (format!("{name}_needs_until"), self.stretch.first().time + ENOUGH_LAGS * lag);
                vec![
                    figure(name, quantity, None, Err("the run is too short to find the plateau")),
                    Figure::new(&key, &key, Quantity::Time, rounded_up(until), Err("")),
                ]
            }
        };
        Ok((figures, Some(Table { name, columns })))
    }

    fn shear_plateau(&self, series: &Series<Moments>) -> Theory<Plateau> {
        self.plateau(series, Moments::shear, 0.5 / (self.now.container.volume() * self.kt()?))
    }

    fn enskog(&self, of: fn(&crate::model::Model, f64) -> Theory<Estimate>) -> Theory<Estimate> {
        self.hard_spheres().and(self.equilibrium()).and_then(|_| of(self.now, self.kt()?))
    }

    /// The viscosity as it was measured, or else as theory has it.
    pub(super) fn known_viscosity(&self, series: &Series<Moments>) -> Option<Estimate> {
        let measured = self.shear_plateau(series).ok().and_then(|own| own.found.ok());
        measured.map(|own| Estimate { value: own.value, error: own.error }).or(self.enskog(transport::viscosity).ok())
    }

    pub(super) fn viscosity(&self, series: &Series<Moments>) -> Found {
        let quantity = if self.now.container.dimensions == 3 { Quantity::Viscosity } else { Quantity::FlatViscosity };
        self.coefficient("viscosity", quantity, self.shear_plateau(series)?, self.enskog(transport::viscosity))
    }

    pub(super) fn conductivity(&self, series: &Series<Moments>) -> Found {
        let (container, boltzmann) = (&self.now.container, self.scene.units.boltzmann());
        self.hard_spheres()?;
        let is_one = |of: fn(&crate::model::Kind) -> f64| self.now.range(of).is_some_and(|range| range.0 == range.1);
        require(is_one(|kind| kind.mass) && is_one(|kind| kind.radius), "in a mixture, diffusion carries heat too")?;
        let plateau =
            self.plateau(series, Moments::heat, 0.5 * boltzmann / (container.volume() * self.kt()?.powi(2)))?;
        let quantity = if container.dimensions == 3 { Quantity::Conductivity } else { Quantity::FlatConductivity };
        self.coefficient(
            "conductivity",
            quantity,
            plateau,
            self.enskog(transport::conductivity).map(|own| own.times(boltzmann)),
        )
    }
}
