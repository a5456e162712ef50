//! The progress bar. It draws on standard error, and only if that is a terminal.

use gasbox::{
    run::Event,
    units::{Quantity, Units},
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: u64 = 10_000;

pub struct Progress {
    bar: ProgressBar,
    units: Units,
}

impl Progress {
    pub fn new(units: Units) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:30} {percent:>3}%  {msg}  {eta} left");
        let bar = ProgressBar::new(STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), units }
    }

    pub fn set(&self, stage: &'static str, fraction: f64, message: impl FnOnce() -> String) {
        if self.bar.prefix() != stage {
            self.bar.reset();
            self.bar.set_prefix(stage);
        }
        self.bar.set_position((fraction * STEPS as f64) as u64);
        self.bar.set_message(message());
    }

    /// Takes the bar away while something else is written.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }

    pub fn show(&self, stage: &'static str, event: Event) {
        if let (Event::Progress { time, until }, false) = (event, self.bar.is_hidden()) {
            let show = |time| self.units.show(time, Quantity::Time);
            self.set(stage, time / until, || format!("{} of {}", show(time), show(until)));
        }
    }
}
