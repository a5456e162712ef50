//! Attraction: a square well around each atom, and which one acts between two kinds.

use serde::{Deserialize, Serialize};

use super::{Features, Model};

/// The most sorts of attraction in one model, having none included.
pub(crate) const MAX_WELLS: usize = 16;
/// Within this share of a well's edge, rounding could put a pair on either side of it.
/// Whether such a pair is bound is remembered, and is never read from its distance.
pub(crate) const EDGE: f64 = 2e-4;

/// Two atoms that are within reach of each other have less energy by its depth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Well {
    /// An energy. It is 0 for no attraction, and negative for a shoulder that repels.
    pub depth: f64,
    /// Its outer edge, over the distance at which the two touch.
    pub range: f64,
}

impl Default for Well {
    fn default() -> Self {
        Self { depth: 0.0, range: 1.5 }
    }
}

impl Well {
    /// The least and the greatest range.
    pub(crate) const RANGES: std::ops::RangeInclusive<f64> = 1.01..=3.0;

    /// The usual one between two gases: the geometric mean of their depths, and the mean of their ranges.
    pub(crate) fn mixed(self, other: Self) -> Self {
        let depth = if self.depth == other.depth { self.depth } else { (self.depth * other.depth).max(0.0).sqrt() };
        Self { depth: depth.copysign(self.depth), range: 0.5 * (self.range + other.range) }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.depth.is_finite() && Self::RANGES.contains(&self.range)
    }
}

/// A well between two kinds, in place of the usual one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    /// Their places among the model's kinds.
    pub kinds: [usize; 2],
    /// What acts between them.
    pub well: Well,
}

/// The well between any two kinds. Kinds that attract alike share a class.
#[derive(Clone)]
pub(crate) struct Wells {
    /// For each kind.
    pub classes: Vec<u8>,
    /// For each two classes. Where there is no well, the range is 1.
    pub table: [[Well; MAX_WELLS]; MAX_WELLS],
    /// The greatest range.
    pub widest: f64,
}

impl Wells {
    #[inline(always)]
    pub fn between(&self, a: u32, b: u32) -> Well {
        let [a, b] = [a, b].map(|kind| usize::from(self.classes[kind as usize]) % MAX_WELLS);
        self.table[a][b]
    }
}

impl Model {
    /// `None` if no atoms attract, or they do so in more ways than there is room for.
    pub(crate) fn wells(&self) -> Option<Wells> {
        self.features().contains(Features::WELLS).then_some(())?;
        let (pairs, mut sorts, mut classes) = (&self.parts.pairs, Vec::new(), Vec::new());
        for (k, kind) in self.kinds.iter().enumerate() {
            let k = self.gas_of(k);
            let sort = (kind.well, pairs.iter().any(|pair| pair.kinds.contains(&k)).then_some(k));
            let class = sorts.iter().position(|own| *own == sort).unwrap_or(sorts.len());
            (class < MAX_WELLS).then(|| classes.push(class as u8))?;
            sorts.extend((class == sorts.len()).then_some(sort));
        }
        let none = Well { depth: 0.0, range: 1.0 };
        let between = |a: usize, b: usize| {
            let ((a, i), (b, j)) = (sorts.get(a)?, sorts.get(b)?);
            let given = pairs.iter().find(|pair| [[*i, *j], [*j, *i]].contains(&pair.kinds.map(Some)));
            Some(given.map_or(a.mixed(*b), |pair| pair.well)).filter(|well| well.depth != 0.0)
        };
        let table: [[_; MAX_WELLS]; MAX_WELLS] =
            std::array::from_fn(|a| std::array::from_fn(|b| between(a, b).unwrap_or(none)));
        Some(Wells { classes, widest: table.iter().flatten().map(|well| well.range).fold(1.0, f64::max), table })
    }

    /// The greatest range of a well, or 1 if there is none.
    pub(crate) fn widest_range(&self) -> f64 {
        self.wells().map_or(1.0, |wells| wells.widest)
    }

    /// The size of the deepest well or the highest shoulder.
    pub(crate) fn deepest_well(&self) -> f64 {
        let wells = self.kinds.iter().map(|kind| kind.well).chain(self.parts.pairs.iter().map(|pair| pair.well));
        wells.map(|well| well.depth.abs()).fold(0.0, f64::max)
    }

    /// Why its wells cannot be run, if they cannot.
    pub(crate) fn fault_of_wells(&self) -> Option<String> {
        self.features().contains(Features::WELLS).then_some(())?;
        let Some(wells) = self.wells() else {
            return Some(format!("the gases have more than {MAX_WELLS} different wells"));
        };
        let largest = self.kinds.iter().filter(|kind| !kind.is_ball).map(|kind| 2.0 * kind.radius).fold(0.0, f64::max);
        let narrow =
            self.container.periodic_axes().find(|&axis| self.container.size[axis] < 2.01 * wells.widest * largest)?;
        Some(format!(
            "the periodic box is not two well ranges wide along {}, so an atom would attract two images of another",
            super::AXES[narrow]
        ))
    }
}
