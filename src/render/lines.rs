//! The straight lines of a picture: the box and its parts, and trails through the exact corners of atoms' paths.

use std::collections::{BTreeMap, VecDeque};

use glam::DVec3;

use super::palette::{self, Color};
use crate::model::{Container, Corner, Model, Plate};

/// The most corners that are remembered, for all trails together. The oldest give way.
const MAX_CORNERS: usize = 100_000;
/// A straight flight is drawn across at most this many periodic seams, after which the trail is a blur anyway.
const MAX_SEAMS: usize = 64;

/// A parabola is drawn in at most this many straight steps.
const ARC_STEPS: f64 = 24.0;

/// Its width is in points.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub ends: [DVec3; 2],
    pub color: Color,
    pub opacity: [f64; 2],
    pub width: f32,
}

impl Line {
    fn new(ends: [DVec3; 2], color: Color, opacity: f64, width: f32) -> Self {
        Self { ends, color, opacity: [opacity; 2], width }
    }
}

/// The edges of a box, some of whose sides may have no length.
fn outline(origin: DVec3, size: DVec3) -> impl Iterator<Item = (usize, [DVec3; 2])> {
    let corner = move |bits: usize| origin + DVec3::from_array([0, 1, 2].map(|axis| (bits >> axis & 1) as f64)) * size;
    let flat = (0..3).filter(|&axis| size[axis] == 0.0).map(|axis| 1 << axis).sum::<usize>();
    (0..3).filter(move |&axis| size[axis] != 0.0).flat_map(move |axis| {
        (0..8)
            .filter(move |bits| bits & (flat | 1 << axis) == 0)
            .map(move |bits| (axis, [corner(bits), corner(bits | 1 << axis)]))
    })
}

/// The box, its special walls, its partitions and its paddles. `kt` divides the hot walls from the cold.
pub fn edges(model: &Model, kt: f64) -> Vec<Line> {
    let container = &model.container;
    // Edges that touch no wall are faint.
    let opacity = |axis: usize| if container.walled_axes().any(|walled| walled != axis) { 0.9 } else { 0.4 };
    let mut lines: Vec<_> = outline(container.origin, container.size)
        .map(|(axis, ends)| Line::new(ends, palette::BOX, opacity(axis), 1.5))
        .collect();
    let mut sheet = |axis: usize, position: f64, (mut origin, mut size): (DVec3, DVec3), color: Color, width: f32| {
        (origin[axis], size[axis]) = (position, 0.0);
        lines.extend(outline(origin, size).map(|(_, ends)| Line::new(ends, color, 1.0, width)));
    };
    let whole = (container.origin, container.size);
    for side in container.sides() {
        let wall = &model.parts.walls[side];
        let color = wall
            .thermal_energy
            .map(|own| if own > 1.01 * kt { palette::HOT } else { palette::COLD })
            .or(wall.can_move().then_some(palette::PART));
        color.into_iter().for_each(|color| sheet(side / 2, container.side(side), whole, color, 4.0));
    }
    for plate in model.parts.plates.iter().filter(|plate| plate.present) {
        let own = Container {
            origin: plate.center - plate.half.min(container.size),
            size: 2.0 * plate.half.min(container.size),
            ..*container
        }
        .within(container);
        for part in sheets(plate, container, &own) {
            sheet(plate.axis, plate.center[plate.axis], part, palette::PART, 3.0);
        }
    }
    lines
}

/// The rectangles whose outlines show a plate. In 2D a partition is the two stretches beside its opening.
fn sheets(plate: &Plate, container: &Container, own: &Container) -> Vec<(DVec3, DVec3)> {
    let (end, own_end) = (container.origin + container.size, own.origin + own.size);
    match (plate.is_paddle, container.dimensions) {
        (true, _) => vec![(own.origin, own.size)],
        (false, 2) => vec![(container.origin, own.origin - container.origin), (own_end, end - own_end)],
        (false, _) => vec![(container.origin, container.size), (own.origin, own.size)],
    }
}

/// An arrow, whose head lies in the plane of the picture when that is seen from the front.
fn arrow(from: DVec3, along: DVec3, color: Color, opacity: f64) -> [Line; 3] {
    let (tip, aside) = (from + along, 0.08 * along.length() * along.cross(DVec3::Z).normalize_or(DVec3::X));
    [from, tip - 0.2 * along + aside, tip - 0.2 * along - aside].map(|tail| Line::new([tail, tip], color, opacity, 2.5))
}

/// The recent paths of the atoms that have trails.
#[derive(Default)]
pub struct Trails {
    paths: BTreeMap<u32, VecDeque<Corner>>,
}

impl Trails {
    /// Takes what [`Simulation::take_corners`](crate::Simulation::take_corners) gives.
    pub fn extend(&mut self, corners: Vec<Corner>) {
        corners.into_iter().for_each(|corner| self.paths.entry(corner.id).or_default().push_back(corner));
        let most = MAX_CORNERS / self.paths.len().max(1);
        self.paths.values_mut().for_each(|path| drop(path.drain(..path.len().saturating_sub(most))));
    }

    /// Forgets the atoms that are no longer there.
    pub fn keep(&mut self, ids: &[u32]) {
        self.paths.retain(|id, _| ids.contains(id));
    }

    /// Each atom as it is `now`.
    pub fn heads(&self, container: &Container, now: f64) -> impl Iterator<Item = Corner> {
        self.paths
            .values()
            .filter_map(move |path| path.back())
            .map(move |last| last.at(now))
            .map(|head| Corner { position: container.wrap(head.position), ..head })
    }

    /// The strings of tethered balls.
    pub fn tethers(&self, model: &Model, now: f64) -> impl Iterator<Item = Line> {
        model.parts.tethers.iter().filter_map(move |tether| {
            let head = self.paths.get(&(tether.ball as u32))?.back()?.at(now);
            Some(Line::new([tether.pivot, head.position], palette::PART, 1.0, 2.0))
        })
    }

    /// Each atom's velocity, as far as it flies in `time`; and faintly, its velocity before its last bounce.
    pub fn arrows(&self, container: &Container, now: f64, time: f64) -> Vec<Line> {
        let present =
            self.heads(container, now).map(|head| arrow(head.position, head.velocity * time, palette::ARROW, 1.0));
        let before = self.paths.values().filter_map(|path| {
            let mut last_two = path.iter().rev();
            let (last, arriving) = (last_two.next()?, last_two.next()?);
            let along = arriving.at(last.time).velocity * time;
            (along.distance(last.velocity * time) > 0.01 * along.length())
                .then(|| arrow(last.position - along, along, palette::ARROW, 0.4))
        });
        present.chain(before).flatten().collect()
    }

    /// The paths over the `length` of time before `now`, fading with age.
    pub fn lines(&self, container: &Container, now: f64, length: f64) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut add = |from: Corner, to: Corner| {
            let opacity = [from, to].map(|end| 1.0 - 0.9 * (now - end.time) / length);
            straight(container, from.position, to.position, |ends| {
                lines.push(Line { ends, color: palette::TRAIL, opacity, width: 2.0 })
            });
        };
        for path in self.paths.values() {
            let ends = std::iter::once(now).chain(path.iter().rev().map(|corner| corner.time.min(now)));
            for (corner, end) in path.iter().rev().zip(ends).take_while(|(_, end)| *end > now - length) {
                let start = corner.time.max(now - length);
                let sag = corner.acceleration.length() * (end - start).powi(2) / container.size.max_element();
                let steps = (ARC_STEPS * sag.sqrt()).ceil().clamp(1.0, ARC_STEPS);
                let at = |step: usize| corner.at(start + (end - start) * step as f64 / steps);
                (0..steps as usize).for_each(|step| add(at(step), at(step + 1)));
            }
        }
        lines
    }
}

/// Cuts a straight flight at the periodic seams, going back from its end.
fn straight(container: &Container, from: DVec3, to: DVec3, mut draw: impl FnMut([DVec3; 2])) {
    let (mut end, mut left) = (container.wrap(to), to - from);
    for _ in 0..MAX_SEAMS {
        let entry = |axis: usize| if left[axis] > 0.0 { 0.0 } else { container.size[axis] };
        let shares = container.periodic_axes().map(|axis| (((end[axis] - entry(axis)) / left[axis]).abs(), axis));
        let Some((share, axis)) = shares.filter(|seam| seam.0 < 1.0).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return draw([end - left, end]);
        };
        draw([end - left * share, end]);
        let beyond = container.size[axis] - entry(axis);
        (end, left) = (end - left * share, left * (1.0 - share));
        end[axis] = beyond;
    }
}
