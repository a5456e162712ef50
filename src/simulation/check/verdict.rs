//! What the check finds.

use serde::{Deserialize, Serialize};

use super::Gas;
use crate::{Gpu, gpu::Tuning, units::significant};

/// Whether an adapter computes rightly, and how fast.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The adapter's name.
    pub adapter: String,
    /// The graphics interface, with the driver's name and version where it tells them.
    pub driver: String,
    /// Whether the GPU engine may use the adapter.
    pub passed: bool,
    /// Why not.
    pub fault: Option<String>,
    /// The tests that were made. After a failure there may be no more.
    pub findings: Vec<Finding>,
    /// A thin gas and a dense one with few atoms, and then the same with many.
    pub speeds: Vec<Speed>,
    /// The fastest way found to lay the work out.
    pub tuning: Tuning,
    /// How long the check took, with the compiling of its shaders.
    pub seconds: f64,
}

/// What the GPU engine is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// The CPU engine, collision for collision.
    CpuEngine,
    /// A loop on the same adapter that makes one collision after another, bit for bit.
    SerialLoop,
    /// The conservation of energy.
    Drift,
}

/// One test of one gas.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// `"thin"`, `"dense"` or `"walled"`.
    pub gas: String,
    /// Which test.
    pub test: Test,
    /// How many it covered.
    pub collisions: u64,
    /// The number of differences, or the drift as a fraction of the energy.
    pub found: f64,
    /// The most that a right adapter may have.
    pub limit: f64,
    /// Whether there were collisions, and no more was found than that.
    pub passed: bool,
}

/// Both engines on one gas.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Speed {
    /// The share of the space that the atoms fill.
    pub packing: f64,
    /// How many they are.
    pub atoms: usize,
    /// Pair collisions a second on the adapter.
    pub gpu: f64,
    /// The same on one core.
    pub cpu: f64,
}

impl Finding {
    pub(super) fn new(gas: Gas, test: Test, collisions: u64, found: f64, limit: f64) -> Self {
        // JSON has no word for what is not a number.
        let found = found.min(f64::MAX);
        Self { gas: gas.name().into(), test, collisions, found, limit, passed: collisions > 0 && found <= limit }
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { gas, found, limit, collisions, .. } = self;
        write!(f, "in {collisions} collisions of a {gas} gas, ")?;
        match self.test {
            Test::CpuEngine => write!(f, "there were {found} differences from the CPU engine"),
            Test::SerialLoop => write!(f, "there were {found} differences from making them one by one"),
            Test::Drift => {
                let [found, limit] = [found, limit].map(|&fraction| significant(fraction, 2));
                write!(f, "the energy changed by {found}, and rounding explains {limit}")
            }
        }
    }
}

impl Verdict {
    pub(super) fn blank(gpu: &Gpu) -> Self {
        let (fault, findings, speeds, tuning) = Default::default();
        Self { adapter: gpu.name(), driver: gpu.driver(), passed: false, fault, findings, speeds, tuning, seconds: 0.0 }
    }

    /// The GPU engine's speed over the CPU engine's, for a gas of so many atoms at this packing. It is 0 after a failure.
    pub fn advantage(&self, atoms: usize, packing: f64) -> f64 {
        let (&[small_thin, small_dense, large_thin, large_dense], true) = (&self.speeds[..], self.passed) else {
            return 0.0;
        };
        // A GPU's time for a collision has a fixed part, and a part for the dispatches that all the atoms share.
        let at_size = |small: Speed, large: Speed| {
            let shared = |atoms: usize| 1.0 / atoms as f64 - 1.0 / large.atoms as f64;
            let [few, many] = [small, large].map(|speed| speed.cpu / speed.gpu);
            1.0 / (many + (few - many).max(0.0) * (shared(atoms) / shared(small.atoms)).max(0.0))
        };
        let denseness =
            ((packing / small_thin.packing).ln() / (small_dense.packing / small_thin.packing).ln()).clamp(0.0, 1.0);
        at_size(small_thin, large_thin).powf(1.0 - denseness) * at_size(small_dense, large_dense).powf(denseness)
    }
}
