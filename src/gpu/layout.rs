//! Fits the engine to a model: the leash, the grid, the sizes of the pools, and what it cannot do.

use glam::DVec3;

use super::{
    Tuning,
    records::{self, MAX_LEGS, Setup},
    scale::{Scale, steps},
    shaders::Variant,
};
use crate::{
    Error, Result,
    grid::{self, Cells},
    model::{Container, Crowding, Features, MAX_TRAILS, MAX_WELLS, Model, ball_volume},
    units::significant,
};

/// The longest box side, in diameters of the smallest atom, that 32-bit positions resolve to 1e-4 of that diameter.
const MAX_SIDE: f64 = 50_000.0;
/// Past this ratio of masses, the heavier atom's change of velocity is lost in f32 rounding.
const MAX_MASS_RATIO: f64 = 1e6;
/// The longest range, in diameters of the smallest atom. It bounds the rounding error of a flight.
const MAX_RANGE: f64 = 32.0;
/// The range, in leashes, where the box allows it.
const RANGE: f64 = 4.0;
/// The most atoms that one thread may have to test in its survey.
const MAX_CANDIDATES: f64 = 20_000.0;
/// Below this packing, so few atoms bounce in a window that only they should search far.
const THIN_PACKING: f64 = 0.08;
/// Words for each atom's own list of neighbours, and in the pool for longer lists; and legs for each atom.
const ROW: u64 = 16;
const LIST_POOL: u64 = 4;
const LEGS: u64 = 2;
/// Atoms that attract have so many times as many neighbours and events.
const WITH_WELLS: u64 = 2;
/// In a lattice all of an atom's neighbours can be on the edge at once. A small gas has room for so many pairs an atom.
const ON_EDGE: u64 = 12;
/// No buffer needs more bytes an atom than this, if the adapter allows no more. Windows are then shorter.
pub const LEAST_BYTES: u64 = 42;
/// Up to this many atoms, small workgroups keep more of a GPU busy.
const FEW_ATOMS: u64 = 4096;
const BLOCK: u64 = records::BLOCK as u64;
/// Pools have room for at least so many entries, since a small scene may have all its atoms in one heap.
const SMALL_POOL: u64 = 1 << 16;

pub struct Layout {
    pub setup: Setup,
    pub variant: Variant,
    /// How many dispatches it takes to cover the atoms, or the cells.
    pub slices: u32,
    pub bytes: Bytes,
}

/// The sizes of the buffers that grow with the scene.
pub struct Bytes {
    pub atoms: u64,
    pub legs: u64,
    pub lists: u64,
    pub words: u64,
    pub marks: u64,
    pub corners: u64,
}

impl Bytes {
    pub fn all(&self) -> [u64; 6] {
        [self.atoms, self.legs, self.lists, self.words, self.marks, self.corners]
    }

    pub fn total(&self) -> u64 {
        self.all().iter().sum()
    }
}

/// The radius of a ball that holds so many atoms on average.
fn reach_for(neighbours: f64, model: &Model, packing: f64) -> f64 {
    let dimensions = model.container.dimensions;
    let density = model.atoms().max(1) as f64 / model.container.volume() * (packing / model.packing()).max(1.0);
    (neighbours / density / ball_volume(1.0, dimensions)).powf(1.0 / dimensions as f64)
}

/// How far an atom may stray within a window. A longer leash means fewer windows, but more neighbours and rounds.
fn best_leash(model: &Model, packing: f64, radius: f64) -> f64 {
    // With few atoms the cost is in the dispatches, whatever they do.
    let neighbours = match (packing < THIN_PACKING, model.atoms() < 2000) {
        (true, true) => 50.0,
        (true, false) => 20.0,
        (false, true) => 10.0,
        (false, false) => 8.0,
    };
    // In a dense gas the nearest shell alone holds more than that, so the leash follows the gaps between atoms.
    (0.5 * reach_for(neighbours, model, packing) - radius).max(0.8 * radius * (0.8 - packing).max(0.05))
}

/// How many times faster the lightest atoms of a mixture fly than the average, up to a limit.
/// They set the length of a window, so the leash is that much longer, and the slower atoms are not surveyed in vain.
fn haste(model: &Model) -> f64 {
    let lightest = model.range(|kind| kind.mass).map_or(1.0, |range| range.0);
    (model.atoms() as f64 / model.total(|kind| (lightest / kind.mass).sqrt())).clamp(1.0, 1.6).max(1.0)
}

impl Layout {
    /// `container` is the frame, which the gas fills as unevenly as `crowding` says.
    /// No buffer takes more than `buffer` bytes, if that can be helped.
    pub fn new(model: &Model, container: &Container, crowding: Crowding, buffer: u64, tuning: &Tuning) -> Result<Self> {
        if let Some(part) = model.cpu_only_part() {
            return Err(Error::input(format!("the scene has {part}, which only the CPU engine has")));
        }
        let scale = Scale::new(model, container, 1.0);
        let n = model.atoms().max(1) as u64;
        let (smallest, largest) = model.range(|kind| kind.radius).unwrap_or((scale.length / 4.0, scale.length / 4.0));
        let radius = grid::ordinary_radius(model).max(smallest);
        check_precision(model, container, smallest)?;
        let packing = model.packing() * crowding.factor * model.container.volume() / container.volume();
        let thin = packing < THIN_PACKING;

        // Two legs that meet start at most a diameter and four ranges apart, and the nearest image must be theirs.
        let (features, widest) = (model.features(), model.widest_range());
        let (has_wells, has_rotors) = (features.contains(Features::WELLS), features.contains(Features::ROTATION));
        let haste = if thin { haste(model) } else { 1.0 };
        let leash = haste * best_leash(model, packing, radius);
        let mut range = (RANGE * leash).min(MAX_RANGE * 2.0 * smallest).min(container.size.max_element());
        let mut period = DVec3::ZERO;
        for axis in container.periodic_axes() {
            let size = container.size[axis];
            if has_wells && size < 5.0 * largest * widest {
                return Err(Error::input("the GPU engine needs a periodic box at least 2.5 well ranges wide"));
            } else if size < 5.0 * largest {
                period[axis] = size;
                range = range.min(size / 9.0);
            } else {
                range = range.min((0.499 * size - 2.0 * largest * widest) / 4.0);
            }
        }
        if model.parts.gravity != DVec3::ZERO {
            // The falling frame must not carry an atom out of the margin that positions have beyond the walls.
            range = container.walled_axes().map(|axis| container.size[axis] / 4.0).fold(range, f64::min);
        }
        let leash = leash.min(range);
        let slack = 1e-6 * container.size.max_element();
        let reach = 2.0 * (radius * widest + leash) + slack;
        // The search along a thin gas's flight spans fewer rows of cells if they are wider.
        let (widening, most_slices) = if thin { (1.35, 7.0) } else { (1.0, 3.0) };
        let mut grid =
            Cells::new(container, widening * (reach - 2.0 * leash * (1.0 - 1.0 / haste)), n as f64, crowding);
        // A row of cells is searched as one run, so narrower cells along it trim the run and cost no more loads.
        if grid.rows == grid.stored {
            let spare = (n as f64 / f64::from(grid.rows.element_product())).min(most_slices);
            grid.rows.x = ((f64::from(grid.rows.x) * spare) as i32).clamp(grid.rows.x, grid.rows.x.max(32_000));
            grid.stored = grid.rows;
        }
        let (cells, width) = (grid.stored, container.size / grid.rows.as_dvec3());
        let volume = ball_volume(1.0, container.dimensions);
        let within =
            |reach: f64| n as f64 * (volume * reach.powi(container.dimensions as i32) / container.volume()).min(1.0);
        if within((largest + radius) * widest) * 2.0 > MAX_CANDIDATES {
            let ratio = significant(largest / radius, 3);
            return Err(Error::input(format!(
                "the GPU engine cannot run a ball {ratio} times as wide as the gas around it"
            )));
        }

        // A tag wraps after 1,024 of its steps, which should span the cells that a survey visits.
        let tag_shift = (3.0 * width.max(DVec3::splat(reach)) / scale.step / 1024.0)
            .map(|steps| steps.log2().ceil().clamp(0.0, 22.0));
        let tag_step = scale.step * tag_shift.map(f64::exp2);
        let alike = model.kinds.len() == 1
            && model.kinds[0].drag == 0.0
            && model.kinds[0].restitution == 1.0
            && !model.kinds[0].is_ball
            && model.parts.pairs.is_empty()
            && tag_step.length() < 0.05 * reach;

        let giants_lists =
            model.total(|kind| if kind.radius > radius { within(kind.radius * widest + reach) } else { 0.0 });
        let largest_buffer = buffer.max(LEAST_BYTES * n);
        let more = if has_wells { WITH_WELLS } else { 1 };
        // The atoms pass through the lists' memory as they are sorted, which is all that a thin gas has it for.
        let list_words = match thin {
            true => n * size_of::<records::Atom>() as u64 / 4,
            false => (more * (ROW * n + LIST_POOL * n.max(SMALL_POOL)) + giants_lists as u64).min(largest_buffer / 4),
        };
        let row = (list_words * 7 / 8 / n).min(more * ROW);
        let list_room = list_words - row * n;
        let leg_room = (more * LEGS * n).max(n + SMALL_POOL).min(largest_buffer / size_of::<records::Leg>() as u64);
        let giant_cell = cells.element_product() as u64;
        let blocks = (giant_cell + 2).div_ceil(BLOCK);
        let tags = blocks * BLOCK;
        let (heads, queues, links) = (tags + n, tags + 3 * n, tags + 5 * n);
        let spins = links + leg_room;
        let edges = spins + if has_rotors { 2 * n + leg_room } else { 0 };
        let edge_room = (ON_EDGE * n).min((n / 2).max(8 * SMALL_POOL));
        let words = edges + if has_wells { 2 * (n + 3 * edge_room) } else { 0 };
        // A window adds at most MAX_LEGS corners to a trail, and a kick one more. Trails can be added at any time.
        let (corner_room, trails) = (SMALL_POOL / 4, n.min(MAX_TRAILS as u64));

        let slices = tags.max(n).div_ceil(tuning.slice.into());
        let slice = tags.max(n).div_ceil(slices).next_multiple_of(BLOCK).max(tuning.team_threads.into());
        let device = |length: DVec3| (length / scale.length).as_vec3().to_array();
        let mut periodic = container.periodic.map(u32::from);
        periodic[2] |= u32::from(container.dimensions == 2);
        let setup = Setup {
            unit: device(scale.step),
            atoms: model.atoms() as u32,
            per_unit: (scale.length / scale.step)
                .map(|steps| if steps.is_finite() { steps } else { 0.0 })
                .as_vec3()
                .into(),
            leash: (leash / scale.length) as f32,
            cells_per_step: (grid.rows.as_dvec3() / steps(container)).as_vec3().into(),
            radius: (radius / scale.length) as f32,
            cells: cells.into(),
            giant_cell: giant_cell as u32,
            periodic,
            row: row as u32,
            tag_shift: tag_shift.as_uvec3().into(),
            list_room: list_room as u32,
            tag_unit: device(tag_step / f64::from(1 << 22)),
            leg_room: leg_room as u32,
            period: device(period),
            slack: (slack / scale.length) as f32,
            tags: tags as u32,
            heads: heads as u32,
            queues: queues as u32,
            links: links as u32,
            due: tags as u32,
            alerts: (tags + 2 * n) as u32,
            blocks: blocks as u32,
            corner_room: corner_room as u32,
            // A hit needs a few dozen windows to pass down a row of a thousand touching balls.
            patience: 256 + (container.size.length() / (2.0 * smallest)).min(n as f64) as u32,
            slice: slice as u32,
            range: (range / scale.length) as f32,
            strays: (if thin { 0.01 } else { 0.001 } * n as f64) as f32,
            team: tuning.team,
            team_threads: tuning.team_threads,
            spins: spins as u32,
            edges: edges as u32,
            rows: grid.rows.into(),
            edge_room: edge_room as u32,
            fold: grid.mask().into(),
            widest: widest as f32,
            wells: [[[0.0; 4]; MAX_WELLS]; MAX_WELLS],
        };
        let bytes = Bytes {
            atoms: n * size_of::<records::Atom>() as u64,
            legs: leg_room * size_of::<records::Leg>() as u64,
            lists: 4 * list_words,
            words: 4 * words,
            marks: 4 * (tags + 3 * n),
            corners: (corner_room + 1 + u64::from(MAX_LEGS + 1) * trails) * size_of::<records::Corner>() as u64,
        };
        let variant = Variant {
            group: if n <= FEW_ATOMS { 64 } else { tuning.group },
            walls: container.has_walls(),
            mixed: !alike,
            narrow: period != DVec3::ZERO,
            thin,
            parts: !model.has_only(Features::OF_ATOMS),
            wells: has_wells,
            rotors: has_rotors,
        };
        Ok(Self { setup, variant, slices: slices as u32, bytes })
    }
}

fn check_precision(model: &Model, frame: &Container, smallest: f64) -> Result<()> {
    let side = frame.size.max_element() / (2.0 * smallest);
    if model.atoms() > 0 && side > MAX_SIDE {
        return Err(Error::input(format!(
            "the box is {} diameters long, and the GPU engine's positions are precise enough for {MAX_SIDE}",
            significant(side, 3)
        )));
    }
    match model.range(|kind| kind.mass) {
        Some((lightest, heaviest)) if heaviest / lightest > MAX_MASS_RATIO * 1.000_001 => Err(Error::input(format!(
            "the masses differ by a factor of {}, and the GPU engine's velocities are precise enough for {MAX_MASS_RATIO:e}",
            significant(heaviest / lightest, 3)
        ))),
        _ => Ok(()),
    }
}
