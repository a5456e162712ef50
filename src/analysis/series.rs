//! Values taken at even steps of time, on a schedule that lets a run be carried on past its end.
//!
//! The step is a fixed time times a power of two. A longer run has the same step or a multiple of it, so a run that
//! is extended keeps just the values that an unbroken one would have taken.

use serde::{Deserialize, Serialize};

/// The step, near `usual`, that cuts `span` into `fewest` pieces at least and `most` at most.
pub fn step_for(usual: f64, span: f64, fewest: usize, most: usize) -> f64 {
    let mut step = usual;
    while span > 0.0 && span < step * fewest as f64 {
        step /= 2.0;
    }
    while span > step * most as f64 {
        step *= 2.0;
    }
    // With no span there is one value, which any later step keeps.
    if span > 0.0 { step } else { 0.0 }
}

#[derive(Serialize, Deserialize)]
pub struct Series<T> {
    pub step: f64,
    /// The first is at the baseline.
    pub items: Vec<T>,
}

impl<T> Default for Series<T> {
    fn default() -> Self {
        Self { step: 0.0, items: Vec::new() }
    }
}

impl<T> Series<T> {
    /// When the next value is due, counted from the baseline.
    pub fn next(&self) -> f64 {
        if self.step > 0.0 || self.items.is_empty() { self.items.len() as f64 * self.step } else { f64::INFINITY }
    }

    pub fn is_sound(&self) -> bool {
        self.step == 0.0 || (self.step.is_normal() && self.step > 0.0)
    }

    /// Goes over to a longer step, and returns how many times longer that is.
    pub fn widen(&mut self, step: f64) -> usize {
        let factor = if self.step > 0.0 { ((step / self.step).round() as usize).max(1) } else { 1 };
        self.items = std::mem::take(&mut self.items).into_iter().step_by(factor).collect();
        self.step = self.step.max(step);
        factor
    }
}
