//! The table of compute stages: the WGSL files that make each one, and the buffers that it binds.

/// The numbers in the shaders' `@binding` attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Setup,
    Order,
    Part,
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
    /// A buffer that the caller holds, such as sprites or tracks.
    Own,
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

/// A stage that takes each atom of a solved window.
macro_rules! looking {
    ($name:literal, [$($file:literal),*], [$($slot:ident),*]) => {
        stage!(
            $name,
            ["shared/physics", "shared/paths", $($file),*],
            [Setup, Part, Control, Atoms, Legs, Words, $($slot),*]
        )
    };
}

/// One that also goes through the partners that each is bound to.
macro_rules! bonding {
    ($name:literal, [$($file:literal),*], [$($slot:ident),*]) => {
        looking!($name, ["shared/bonds", "shared/cells", "shared/search", "measure/partners", $($file),*], [$($slot),*])
    };
}

/// A stage that traces paths.
macro_rules! tracing {
    ($name:literal, [$($file:literal),*]) => {
        stage!(
            $name,
            [
                "shared/physics", "shared/walls", "shared/bounce", "shared/paths", "shared/bonds", "shared/cells",
                "shared/queue", "shared/search", "shared/neighbours", $($file),*
            ],
            [Setup, Part, Control, Atoms, Kinds, Legs, Lists, Words, Marks, Launches]
        )
    };
}

/// Declares stages, and lists them.
macro_rules! stages {
    ($($name:ident = $stage:expr;)*) => {
        $(pub static $name: Stage = $stage;)*

        pub static ALL: &[&Stage] = &[$(&$name),*];
    };
}

stages! {
    JUDGE = stage!("judge", ["shared/counters", "step/plan", "step/judge"], [Setup, Order, Part, Control, Launches, OddLaunches]);
    COMMIT = bonding!("commit", ["shared/counters", "shared/tally", "step/commit"], [Order, Kinds, Lists, Marks, Corners]);
    SUM_BLOCKS = stage!("sum_blocks", ["step/scan"], [Setup, Part, Marks, Blocks]);
    SCAN_CELLS = stage!("scan_cells", ["step/scan"], [Setup, Part, Words, Marks, Blocks]);
    SCAN_FEW_CELLS = stage!("scan_few_cells", ["step/scan"], [Setup, Part, Words, Marks]);
    SCATTER = stage!("scatter", ["shared/physics", "step/open", "step/scatter"], [Setup, Order, Part, Control, Atoms, Lists, Words, Marks, Blocks]);
    SURVEY = tracing!("survey", ["step/survey"]);
    RELAX = tracing!("relax", ["team/alone", "step/alerts", "step/contacts", "step/relax"]);
    RELAX_IN_TEAMS = tracing!("relax", ["team/subgroup", "step/alerts", "step/contacts", "step/relax"]);
    CARRY = looking!("carry", ["measure/now", "step/carry"], [Order, Kinds, Lists, Corners]);

    LOOK = looking!("look", ["shared/counters", "shared/tally", "measure/look"], [Order, Kinds, Corners]);
    SNAPSHOT = bonding!("snapshot", ["measure/now", "measure/snapshot"], [Order, Lists]);
    POSE = bonding!("pose", ["measure/now", "measure/snapshot"], [Order, Kinds, Own]);
    INNER = bonding!("inner", ["measure/now", "measure/snapshot"], [Order, Kinds, Own]);
    SLABS = looking!("slabs", ["shared/counters", "shared/tally", "measure/now", "measure/slabs"], [Order, Kinds]);
    PAIRS = looking!("pairs", ["shared/counters", "shared/tally", "shared/cells", "measure/now", "measure/pairs"], [Order, Lists]);
    WAVES = stage!("waves", ["shared/counters", "measure/waves"], [Setup, Order, Part, Control, Lists, Own]);
    TRACK = looking!("track", ["shared/counters", "shared/tally", "measure/now", "measure/tracks"], [Order, Own]);

    SERIAL = stage!("serial", ["shared/physics", "shared/walls", "shared/bounce", "shared/paths", "shared/bonds", "check/serial"], [Setup, Control, Atoms, Kinds, Lists, Words, Own]);
}

#[cfg(test)]
pub static LONG_LOOP: Stage = stage!("long_loop", ["shared/queue", "test/long_loop"], [Control]);

/// Constants that leave out of the shaders what a scene does not need.
///
/// They are written into the source and are not WGSL's overrides, since Safari refuses one that a stage does not use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Threads in a workgroup of the stages that take every atom.
    pub group: u32,
    pub walls: bool,
    /// Atoms differ in kind, or are too small for their tags to tell neighbours from strangers.
    pub mixed: bool,
    /// A periodic axis is so short that an atom can reach two images of another.
    pub narrow: bool,
    /// Few atoms bounce in a window. Those that do search the grid for each leg, which spares all the others a list.
    pub thin: bool,
    /// There is more than still, elastic walls.
    pub parts: bool,
    pub wells: bool,
    pub rotors: bool,
}

impl Stage {
    pub fn wgsl(&self, Variant { group, walls, mixed, narrow, thin, parts, wells, rotors }: Variant) -> String {
        let switches = [
            ("WALLS", walls),
            ("MIXED", mixed),
            ("NARROW", narrow),
            ("THIN", thin),
            ("PARTS", parts),
            ("WELLS", wells),
            ("ROTORS", rotors),
        ];
        let switches: String = switches.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect();
        format!("const GROUP = {group}u;\n{switches}{}", self.source)
    }
}
