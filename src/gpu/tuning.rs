//! The choices that suit one adapter or another, and never change a result.

use serde::{Deserialize, Serialize};

use super::records::BLOCK;

/// Windows resets a GPU that is busy with one submit for 2 s. Speeds vary by scene, so ours aim far below that.
const LONGEST_SUBMIT: f64 = 0.1;
/// Every adapter can launch 65,535 workgroups, and our smallest have 64 threads.
const LARGEST_SLICE: u32 = 65_535 * 64 / BLOCK * BLOCK;

/// How the GPU engine lays its work out on an adapter. The results are the same with any, bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tuning {
    /// Threads in a workgroup of the stages that take every atom of a large gas.
    pub group: u32,
    /// The most lanes that share the work on one atom's path: a power of two, and 1 without subgroups.
    pub team: u32,
    /// Lanes are shared out until a dispatch has about this many.
    pub team_threads: u32,
    /// The most atoms in one dispatch.
    pub slice: u32,
    /// The adapter's time for one atom in one window.
    pub seconds_per_atom: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { group: 256, team: 1, team_threads: 0, slice: LARGEST_SLICE, seconds_per_atom: 1e-7 }
    }
}

impl Tuning {
    /// The same for an adapter of this speed. A software one has no watchdog, and so needs no smaller slices.
    pub(crate) fn paced(self, seconds_per_atom: f64, is_software: bool) -> Self {
        let most = if is_software { u32::MAX } else { (2.0 * LONGEST_SUBMIT / seconds_per_atom) as u32 };
        Self { slice: (most / BLOCK * BLOCK).clamp(BLOCK, LARGEST_SLICE), seconds_per_atom, ..self }
    }

    /// The most dispatches of this many atoms in one submit. None costs more than half a window.
    pub(super) fn dispatches(&self, atoms: u32) -> usize {
        ((2.0 * LONGEST_SUBMIT / (self.seconds_per_atom * f64::from(atoms))) as usize).max(1)
    }

    /// Whether one that was read from a file can be used.
    pub(crate) fn is_sound(&self) -> bool {
        [64, 256].contains(&self.group)
            && self.team.is_power_of_two()
            && self.team <= 32
            && self.team_threads.is_multiple_of(BLOCK)
            && self.team_threads <= LARGEST_SLICE
            && self.slice.is_multiple_of(BLOCK)
            && (BLOCK..=LARGEST_SLICE).contains(&self.slice)
            && self.seconds_per_atom > 0.0
    }
}
