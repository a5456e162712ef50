//! Trails through the exact corners of atoms' paths, and the arrows and strings at their heads.

use std::collections::{BTreeMap, VecDeque};

use glam::DVec3;

use super::Line;
use crate::model::{Container, Corner, Model};
use crate::palette::Color;

/// The most corners that are remembered, for all trails together. The oldest give way.
const MAX_CORNERS: usize = 100_000;
/// A straight flight is drawn across at most this many periodic seams, after which the trail is a blur anyway.
const MAX_SEAMS: usize = 64;

/// More trails than this are drawn thinner.
const FEW: usize = 16;
/// A parabola is drawn in at most this many straight steps.
const ARC_STEPS: f64 = 24.0;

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
    pub fn extend(&mut self, corners: impl IntoIterator<Item = Corner>) {
        for corner in corners {
            let most = MAX_CORNERS / self.paths.len().max(1);
            let path = self.paths.entry(corner.id).or_default();
            path.push_back(corner);
            path.drain(..path.len().saturating_sub(most));
        }
    }

    /// Forgets the atoms that are no longer there.
    pub fn keep(&mut self, ids: &[u32]) {
        let ids = std::collections::HashSet::<&u32>::from_iter(ids);
        self.paths.retain(|id, _| ids.contains(id));
    }

    /// The atom whose trail has this id, as it is `now`.
    pub fn head(&self, id: u32, container: &Container, now: f64) -> Option<Corner> {
        let head = self.paths.get(&id)?.back()?.at(now);
        Some(Corner { position: container.wrap(head.position), ..head })
    }

    /// Where each atom with a trail is now.
    pub fn heads(&self, container: &Container, now: f64) -> impl Iterator<Item = Corner> {
        self.paths.keys().filter_map(move |&id| self.head(id, container, now))
    }

    /// The last corner of a trail.
    pub(crate) fn last(&self, id: u32) -> Option<&Corner> {
        self.paths.get(&id)?.back()
    }

    /// The last hit between two atoms that have trails: the corner of each.
    pub(crate) fn last_hit(&self, touch: impl Fn(&Corner, &Corner) -> bool) -> Option<[Corner; 2]> {
        let mut recent = Vec::from_iter(self.paths.values().flat_map(|path| path.iter().skip(1).rev().take(FEW)));
        recent.sort_by(|a, b| b.time.total_cmp(&a.time));
        recent
            .windows(2)
            .find(|pair| pair[0].time == pair[1].time && touch(pair[0], pair[1]))
            .map(|pair| [*pair[0], *pair[1]])
    }

    /// The strings of tethered balls.
    pub fn tethers(&self, model: &Model, now: f64, color: Color) -> impl Iterator<Item = Line> {
        model.parts.tethers.iter().filter_map(move |tether| {
            let head = self.paths.get(&(tether.ball as u32))?.back()?.at(now);
            Some(Line::new([tether.pivot, head.position], color, 1.0, 2.0))
        })
    }

    /// Each atom's velocity, as far as it flies in `time`; and faintly, if they are few, its velocity before its last bounce.
    pub fn arrows(&self, container: &Container, now: f64, time: f64, color: Color) -> Vec<Line> {
        let present = self.heads(container, now).map(|head| arrow(head.position, head.velocity * time, color, 1.0));
        let before = self.paths.values().filter(|_| self.paths.len() <= FEW).filter_map(|path| {
            let mut last_two = path.iter().rev();
            let (last, arriving) = (last_two.next()?, last_two.next()?);
            let along = arriving.at(last.time).velocity * time;
            (along.distance(last.velocity * time) > 0.01 * along.length())
                .then(|| arrow(last.position - along, along, color, 0.4))
        });
        present.chain(before).flatten().collect()
    }

    /// The paths over the `length` of time before `now`, fading with age. Those that have no `color` are left out.
    pub fn lines(
        &self,
        container: &Container,
        now: f64,
        length: f64,
        color: impl Fn(u32) -> Option<Color>,
    ) -> Vec<Line> {
        let mut lines = Vec::new();
        let (width, strength) = if self.paths.len() <= FEW { (2.4, 1.0) } else { (1.2, 0.6) };
        let mut add = |from: Corner, to: Corner, color: Color| {
            let opacity = [from, to].map(|end| strength * (1.0 - 0.95 * (now - end.time) / length));
            straight(container, from.position, to.position, |ends| lines.push(Line { ends, color, opacity, width }));
        };
        for (path, color) in self.paths.iter().filter_map(|(&id, path)| Some((path, color(id)?))) {
            let ends = std::iter::once(now).chain(path.iter().rev().map(|corner| corner.time.min(now)));
            for (corner, end) in path.iter().rev().zip(ends).take_while(|(_, end)| *end > now - length) {
                let start = corner.time.max(now - length);
                let sag = corner.acceleration.length() * (end - start).powi(2) / container.size.max_element();
                let steps = (ARC_STEPS * sag.sqrt()).ceil().clamp(1.0, ARC_STEPS);
                let at = |step: usize| corner.at(start + (end - start) * step as f64 / steps);
                (0..steps as usize).for_each(|step| add(at(step), at(step + 1), color));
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
