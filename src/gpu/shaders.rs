//! The table of compute stages: the WGSL files that make each one, and the buffers that it binds.

/// The numbers in the shaders' `@binding` attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Setup,
    Order,
    Step,
    Control,
    Atoms,
    Kinds,
    Legs,
    Lists,
    Words,
    Marks,
    Corners,
    Launches,
    OddLaunches,
    Blocks,
    /// Sprites or tracks, which the caller holds.
    ById,
}

#[derive(Debug)]
pub struct Stage {
    /// The entry point.
    pub name: &'static str,
    pub source: &'static str,
    pub slots: &'static [Slot],
}

macro_rules! stage {
    ($name:literal, [$($file:literal),*], [$($slot:ident),*]) => {
        Stage {
            name: $name,
            source: concat!(
                include_str!("../../shaders/shared/records.wgsl"),
                $(include_str!(concat!("../../shaders/", $file, ".wgsl"))),*
            ),
            slots: &[$(Slot::$slot),*],
        }
    };
}

pub static JUDGE: Stage =
    stage!("judge", ["shared/counters", "step/judge"], [Setup, Order, Step, Control, Launches, OddLaunches]);
pub static COMMIT: Stage = stage!(
    "commit",
    ["shared/physics", "shared/paths", "shared/cells", "shared/counters", "shared/tally", "step/commit"],
    [Setup, Control, Atoms, Kinds, Legs, Lists, Words, Marks, Corners]
);
pub static SUM_BLOCKS: Stage = stage!("sum_blocks", ["step/scan"], [Setup, Marks, Blocks]);
pub static SCAN_BLOCKS: Stage = stage!("scan_blocks", ["step/scan"], [Setup, Blocks]);
pub static SCAN_CELLS: Stage = stage!("scan_cells", ["step/scan"], [Setup, Words, Marks, Blocks]);
pub static SCATTER: Stage = stage!(
    "scatter",
    ["shared/physics", "shared/cells", "step/plan", "step/scatter"],
    [Setup, Order, Control, Atoms, Kinds, Lists, Words, Marks]
);
pub static SURVEY: Stage = stage!(
    "survey",
    [
        "shared/physics",
        "shared/walls",
        "shared/paths",
        "shared/cells",
        "shared/queue",
        "shared/neighbours",
        "step/survey"
    ],
    [Setup, Control, Atoms, Kinds, Legs, Lists, Words, Marks, Launches]
);
pub static RELAX: Stage = stage!(
    "relax",
    [
        "shared/physics",
        "shared/walls",
        "shared/paths",
        "shared/cells",
        "shared/queue",
        "shared/neighbours",
        "step/relax"
    ],
    [Setup, Step, Control, Atoms, Kinds, Legs, Lists, Words, Marks, Launches]
);
pub static LOOK: Stage = stage!(
    "look",
    ["shared/physics", "shared/paths", "shared/counters", "shared/tally", "measure/look"],
    [Setup, Order, Control, Atoms, Kinds, Legs, Words, Corners]
);
pub static SNAPSHOT: Stage = stage!(
    "snapshot",
    ["shared/physics", "shared/paths", "measure/now", "measure/snapshot"],
    [Setup, Order, Control, Atoms, Legs, Lists, Words]
);
pub static POSE: Stage = stage!(
    "pose",
    ["shared/physics", "shared/paths", "measure/now", "measure/snapshot"],
    [Setup, Order, Control, Atoms, Legs, Words, ById]
);

pub static SLABS: Stage = stage!(
    "slabs",
    ["shared/physics", "shared/paths", "shared/counters", "shared/tally", "measure/now", "measure/slabs"],
    [Setup, Order, Control, Atoms, Kinds, Legs, Words]
);
pub static PAIRS: Stage = stage!(
    "pairs",
    [
        "shared/physics",
        "shared/paths",
        "shared/cells",
        "shared/counters",
        "shared/tally",
        "measure/now",
        "measure/pairs"
    ],
    [Setup, Order, Control, Atoms, Legs, Lists, Words]
);
pub static TRACK: Stage = stage!(
    "track",
    ["shared/physics", "shared/paths", "shared/counters", "shared/tally", "measure/now", "measure/tracks"],
    [Setup, Order, Control, Atoms, Legs, Words, ById]
);

/// The same physics in one thread, for the tests to hold the parallel scheme against.
#[cfg(test)]
pub static SERIAL: Stage = stage!(
    "serial",
    ["shared/physics", "shared/walls", "shared/paths", "test/serial"],
    [Setup, Control, Atoms, Kinds, Legs, Lists]
);

#[cfg(test)]
pub static LONG_LOOP: Stage = stage!("long_loop", ["shared/queue", "test/long_loop"], [Control]);

/// The values of the shaders' `override` constants, which leave out what a scene does not need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub group: u32,
    pub walls: bool,
    pub mixed: bool,
    pub narrow: bool,
    pub thin: bool,
    pub parts: bool,
    pub few_blocks: bool,
    pub max_launch: u32,
}

impl Variant {
    pub fn constants(self) -> [(&'static str, f64); 8] {
        [
            ("GROUP", self.group.into()),
            ("WALLS", self.walls.into()),
            ("MIXED", self.mixed.into()),
            ("NARROW", self.narrow.into()),
            ("THIN", self.thin.into()),
            ("PARTS", self.parts.into()),
            ("FEW_BLOCKS", self.few_blocks.into()),
            ("MAX_LAUNCH", self.max_launch.into()),
        ]
    }
}
