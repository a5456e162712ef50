//! The straight lines of a picture: the box's edges, and trails through the exact corners of atoms' paths.

use std::collections::{BTreeMap, VecDeque};

use glam::DVec3;

use super::palette;
use crate::model::{Container, Corner};

/// The most corners that are remembered, for all trails together. The oldest give way.
const MAX_CORNERS: usize = 100_000;
/// A straight flight is drawn across at most this many periodic seams, after which the trail is a blur anyway.
const MAX_SEAMS: usize = 64;

/// Its ends are in units of the box's longest side, and its width is in points.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Line {
    pub ends: [[f32; 3]; 2],
    pub colors: [[u8; 4]; 2],
    pub width: f32,
}

impl Line {
    fn new(container: &Container, ends: [DVec3; 2], [r, g, b]: palette::Color, opacity: [f64; 2], width: f32) -> Self {
        let ends = ends.map(|end| (end / container.size.max_element()).as_vec3().into());
        Self { ends, colors: opacity.map(|opacity| [r, g, b, (255.0 * opacity) as u8]), width }
    }
}

/// The edges of the box. Those that touch no wall are faint.
pub fn edges(container: &Container) -> impl Iterator<Item = Line> {
    let corner = |bits: usize| DVec3::from_array([0, 1, 2].map(|axis| (bits >> axis & 1) as f64)) * container.size;
    container.axes().flat_map(move |axis| {
        let opacity = if container.walled_axes().any(|walled| walled != axis) { 0.9 } else { 0.4 };
        let starts = (0..1 << container.dimensions).filter(move |bits| bits >> axis & 1 == 0);
        starts.map(move |bits| {
            Line::new(container, [corner(bits), corner(bits | 1 << axis)], palette::BOX, [opacity; 2], 1.5)
        })
    })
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

    /// The paths over the `length` of time before `now`, fading with age.
    pub fn lines(&self, container: &Container, now: f64, length: f64) -> Vec<Line> {
        let mut lines = Vec::new();
        for path in self.paths.values() {
            let mut end = now;
            for corner in path.iter().rev() {
                let start = corner.time.max(now - length);
                let mut position = container.wrap(corner.position + corner.velocity * (end - corner.time));
                for _ in 0..MAX_SEAMS {
                    if end <= start {
                        break;
                    }
                    // Backwards to the corner, or to a seam if that comes first.
                    let entry = |axis: usize| if corner.velocity[axis] > 0.0 { 0.0 } else { container.size[axis] };
                    let since_seam = |axis: usize| ((position[axis] - entry(axis)) / corner.velocity[axis]).abs();
                    let seam = container
                        .periodic_axes()
                        .filter(|&axis| since_seam(axis) < end - start)
                        .min_by(|&a, &b| since_seam(a).total_cmp(&since_seam(b)));
                    let from = seam.map_or(start, |axis| end - since_seam(axis));
                    let ends = [position - corner.velocity * (end - from), position];
                    let opacity = [from, end].map(|time| 1.0 - 0.9 * (now - time) / length);
                    lines.push(Line::new(container, ends, palette::TRAIL, opacity, 2.0));
                    (position, end) = (ends[0], from);
                    seam.into_iter().for_each(|axis| position[axis] = container.size[axis] - entry(axis));
                }
                end = corner.time.min(now);
                if end <= now - length {
                    break;
                }
            }
        }
        lines
    }
}
