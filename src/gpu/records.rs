//! The Rust twins of the records and constants that the shaders declare, and explain.

use bytemuck::{Pod, Zeroable};

use crate::model::{CHAMBERS, MAX_PLATES, MAX_SPECIES, MAX_WELLS, SLABS, SPEED_BINS};

pub const MAX_ROUNDS: u32 = 48;
pub const MAX_LEGS: u32 = 64;
pub const BLOCK: u32 = 1024;
pub const HEAP: u32 = 64;
pub const HAS_TRAIL: u32 = 1 << 31;
pub const NEAR_WALL: u32 = 1 << 30;

pub const DIGITS: usize = 8;
pub const PAIR_BOUNCES: usize = 0;
pub const WALL_BOUNCES: usize = 1;
pub const GUARDED_BOUNCES: usize = 11;
pub const EDGE_EVENTS: usize = 12;
pub const VIRIAL: usize = 16;
pub const WALL_IMPULSE: usize = 24;
pub const WALL_HEAT: usize = 104;
pub const WALL_WORK: usize = 152;
pub const DISSIPATED: usize = 200;
pub const VIRIAL_TENSOR: usize = 208;
pub const FLIGHT_TENSOR: usize = 256;
pub const ENERGY_MOMENT: usize = 304;
pub const WELL_ENERGY: usize = 328;
pub const BATH_HEAT: usize = 336;
pub const SPECIES_PUSH: usize = 344;
pub const CHAMBER_IMPULSE: usize = 472;
pub const CLOCK: usize = 600;
pub const ENERGY: usize = 608;
pub const OUTFLOW: usize = 616;
pub const MOMENTUM: usize = 624;
pub const BALL_ENERGY: usize = 648;
pub const ROTATIONAL_ENERGY: usize = 656;
pub const SPEED_SUM: usize = 664;
pub const KINETIC_TENSOR: usize = 672;
pub const MASS_MOMENT: usize = 720;
pub const TOP_SPEED: usize = 744;
pub const SPEEDS: usize = 752;
pub const SLAB_COUNTERS: usize = 5 * DIGITS + MAX_SPECIES;
pub const SPECIES_ENERGY: usize = SPEEDS + MAX_SPECIES * SPEED_BINS;
pub const CHAMBER_ENERGY: usize = SPECIES_ENERGY + MAX_SPECIES * DIGITS;
pub const CHAMBER_ATOMS: usize = CHAMBER_ENERGY + CHAMBERS * DIGITS;
pub const PAGE: usize = CHAMBER_ATOMS + CHAMBERS;

/// Declares records that are shared with the shaders, and lists their fields for the test that compares the two.
macro_rules! records {
    ($(struct $name:ident { $($field:ident: $type:ty),* $(,)? })*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Pod, Zeroable)]
            pub struct $name { $(pub $field: $type),* }
        )*

        #[cfg(test)]
        pub const LAYOUTS: &[(&str, usize, &[(&str, usize)])] =
            &[$((stringify!($name), size_of::<$name>(), &[$((stringify!($field), std::mem::offset_of!($name, $field))),*])),*];
    };
}

records! {
    struct Atom { position: [u32; 3], id: u32, velocity: [f32; 3], kind: u32 }
    struct Kind { mass: f32, radius: f32, species: u32, drag: f32, restitution: f32, is_ball: u32, well: u32, rotates: u32 }
    struct Leg { position: [u32; 3], tick: u32, velocity: [f32; 3], partner: u32 }
    struct Replayed { leg: Leg, spin: f32, flipped: [u32; 8], spare: [u32; 3] }
    struct Corner { position: [u32; 3], id: u32, velocity: [f32; 3], time: f32 }

    struct Wall {
        position: u32,
        rest: f32,
        velocity: f32,
        thermal_energy: f32,
        restitution: f32,
        recoil: f32,
        spare: [u32; 2],
    }
    struct Plate { center: [u32; 3], axis: u32, half: [f32; 3], surface: u32 }
    struct Parts {
        gravity: [f32; 3],
        restitution: f32,
        rest_speed: f32,
        plate_count: u32,
        seed: u32,
        closing_speed: f32,
        walls: [Wall; 6],
        plates: [Plate; MAX_PLATES],
    }

    struct Setup {
        unit: [f32; 3],
        atoms: u32,
        per_unit: [f32; 3],
        leash: f32,
        cells_per_step: [f32; 3],
        radius: f32,
        cells: [i32; 3],
        giant_cell: u32,
        periodic: [u32; 3],
        row: u32,
        tag_shift: [u32; 3],
        list_room: u32,
        tag_unit: [f32; 3],
        leg_room: u32,
        period: [f32; 3],
        slack: f32,
        tags: u32,
        heads: u32,
        queues: u32,
        links: u32,
        due: u32,
        alerts: u32,
        blocks: u32,
        corner_room: u32,
        patience: u32,
        slice: u32,
        range: f32,
        strays: f32,
        team: u32,
        team_threads: u32,
        spins: u32,
        edges: u32,
        rows: [i32; 3],
        edge_room: u32,
        fold: [i32; 3],
        widest: f32,
        wells: [[[f32; 4]; MAX_WELLS]; MAX_WELLS],
    }

    struct Track { origin: [u32; 3], last: [u32; 3], wraps: [i32; 3] }
    struct Probe {
        low: [u32; 3],
        bins: u32,
        high: [u32; 3],
        stride: u32,
        per_step: [f32; 3],
        bin_width: f32,
        drift: [f32; 3],
        restart: u32,
    }

    struct Carry { offset: [u32; 3], gas_factor: f32, whole: [u32; 3], ball_factor: f32, fraction: [u32; 3], gas_gain: f32 }
    struct Part { step: u32, first: u32 }

    struct Order {
        remaining: f32,
        force: u32,
        rounds: u32,
        seen: u32,
        tick: u32,
        per_kt: f32,
        per_speed: f32,
        kick: u32,
        sprite_origin: [f32; 3],
        drag_time: f32,
        sprite_unit: [f32; 3],
        to_kick: f32,
        drift: [f32; 3],
        heating: f32,
        turning: [f32; 4],
        probe: Probe,
        carry: Carry,
        parts: Parts,
    }

    // From `shaders/draw`.
    struct Frame {
        view_from_world: [[f32; 4]; 4],
        focus: [f32; 2],
        pixels: [f32; 2],
        background: [f32; 3],
        near: f32,
        speed_colors: [[f32; 4]; 5],
        slab: [f32; 2],
        fog_start: f32,
        fog_depth: f32,
        mist_cells: [u32; 2],
        mist_gain: f32,
        least_radius: f32,
        first_mist: u32,
        atoms: u32,
        shade_reach: f32,
        shade_taps: u32,
        around: [f32; 3],
        shows_gas: u32,
        period: [f32; 3],
        spare: u32,
    }
    struct Look { color: [f32; 3], radius: f32, coloring: u32, is_gas: u32, rotates: u32, most_neighbours: f32 }
    struct Ribbon { start: [f32; 3], start_color: u32, end: [f32; 3], end_color: u32, width: f32, spare: [u32; 3] }
    struct Sheet { origin: [f32; 3], color: u32, size: [f32; 3], sheen: f32 }

    struct Control {
        tick_time: f32,
        leash: f32,
        span: u32,
        round: u32,
        launched: u32,
        solved: u32,
        horizon: u32,
        elapsed: f32,
        began: f32,
        seen: u32,
        stalls: u32,
        committed: u32,
        rounds: u32,
        traces: u32,
        windows: u32,
        drops: u32,
        top_speed: u32,
        dropped: u32,
        legs: u32,
        listed: u32,
        corners: u32,
        two: u32,
        kicked: u32,
        drag_time: f32,
        wants_stress: u32,
        pace: f32,
        share: f32,
        to_kick: f32,
        duration: f32,
        lead: f32,
        speed: f32,
        strays: u32,
        furthest: u32,
        on_edge: u32,
        edges_overflowed: u32,
        spare: u32,
        parts: Parts,
        pending: [u32; MAX_ROUNDS as usize + 2],
        limits: [u32; MAX_ROUNDS as usize + 2],
        counters: [i64; PAGE + SLABS * SLAB_COUNTERS],
    }
}

impl Control {
    /// A counter's committed total, plus what the last look added to it.
    pub fn count(&self, counter: usize) -> i64 {
        self.counters[counter].wrapping_add(self.counters[PAGE + counter])
    }

    /// The same for a sum of floats.
    pub fn sum(&self, first: usize) -> f64 {
        sum_of(&std::array::from_fn::<_, DIGITS, _>(|digit| self.count(first + digit)))
    }
}

/// The sum of floats whose digits are the first of these counters.
pub fn sum_of(counters: &[i64]) -> f64 {
    (0..).zip(&counters[..DIGITS]).map(|(digit, &count)| count as f64 * 2f64.powi(16 * digit - 64)).sum()
}
