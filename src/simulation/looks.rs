//! Looks at a simulation beyond its reading and its atoms. None of them changes the run.

use glam::{DVec3, IVec3};

use super::{Core, Simulation};
use crate::{
    Error, Gpu, Result,
    measure::probes,
    model::{Atom, Corner, MAX_TRAILS, PairCounts, PairProbe, Slab, Spread, Sprite, Track},
};

impl Simulation {
    /// From now on, readings include the tensors of stress and the sum of the speeds, which cost a little time.
    pub fn measure_stress(&mut self) {
        self.course.wants_stress = true;
        self.core.measure_stress();
    }

    /// The totals in each of [`SLABS`](crate::model::SLABS) equal slabs across an axis.
    pub async fn slabs(&self, axis: usize) -> Result<Vec<Slab>> {
        let model = self.model();
        match &self.core {
            _ if axis >= model.container.dimensions => Err(Error::input(format!("the box has no axis {axis}"))),
            Core::Cpu(engine) => Ok(probes::slabs(model, engine.atoms(), axis)),
            Core::Gpu(engine) => engine.slabs(&model.container, axis).await,
        }
    }

    pub(crate) async fn pairs(&self, probe: PairProbe) -> Result<PairCounts> {
        let container = &self.model().container;
        match &self.core {
            Core::Gpu(engine) if engine.has_sorted() => engine.pairs(container, probe).await,
            _ => Ok(probes::pairs(container, &self.map_atoms(|atom| atom.position).await?, probe)),
        }
    }

    /// Begins to track every atom. No atom may then cross 40% of a periodic box between two calls of `follow`.
    pub(crate) async fn begin_tracks(&mut self) -> Result<()> {
        let track = |atom: &Atom| Track { origin: atom.position, last: atom.position, wraps: IVec3::ZERO };
        self.tracks = self.atoms().await?.iter().map(track).collect();
        self.hand_over_tracks();
        Ok(())
    }

    pub(super) fn hand_over_tracks(&mut self) {
        if let (Core::Gpu(engine), false) = (&mut self.core, self.tracks.is_empty()) {
            engine.hold_tracks(&std::mem::take(&mut self.tracks));
        }
    }

    /// Takes the tracks up to now, and sums their squared lengths less `drift`. With `restart` they then begin again from here.
    pub(crate) async fn follow(&mut self, drift: DVec3, restart: bool) -> Result<Spread> {
        match &self.core {
            Core::Cpu(engine) => {
                let positions = engine.atoms().map(|atom| atom.position);
                Ok(probes::follow(&self.world.model.container, &mut self.tracks, positions, drift, restart))
            }
            Core::Gpu(engine) => engine.follow(drift, restart).await,
        }
    }

    /// Each ball of the start, among these atoms. One that has burst is the centre of mass of its fragments,
    /// and one that has stuck is the ball that it stuck to.
    pub fn balls(&self, atoms: &[Atom]) -> Vec<Atom> {
        let model = self.model();
        let mut by_kind = vec![Atom::default(); model.kinds.len()];
        atoms.iter().for_each(|atom| by_kind[atom.kind as usize] = *atom);
        let center = |kinds: &Vec<u32>| {
            let (first, parts) = (by_kind[kinds[0] as usize], kinds.iter().map(|&kind| &by_kind[kind as usize]));
            let mass: f64 = parts.clone().map(|part| model.kind(part).mass).sum();
            let mean = |of: &dyn Fn(&Atom) -> DVec3| {
                parts.clone().map(|part| of(part) * model.kind(part).mass).sum::<DVec3>() / mass
            };
            let position = first.position + mean(&|part| model.container.separation(first.position, part.position));
            Atom { position, velocity: first.velocity + mean(&|part| part.velocity - first.velocity), ..first }
        };
        self.world.balls.iter().map(center).collect()
    }

    /// The bounces of the atoms that have trails, from the last call up to the last [`read`](Self::read).
    /// They are kept only once this has been called, so call it at time 0, when it gives the start of each trail.
    /// A corner carries the id that its atom had when its trail began.
    pub fn take_corners(&mut self) -> Vec<Corner> {
        self.course.collecting = true;
        self.bank_corners();
        std::mem::take(&mut self.corners)
    }

    /// Stops keeping corners, until they are next taken.
    pub fn forget_corners(&mut self) {
        (self.course.collecting, self.corners, *self.core.corners()) = (false, Vec::new(), None);
    }

    pub(super) fn bank_corners(&mut self) {
        let trails = &self.world.trails;
        let label = |corner: Corner| {
            let trail = trails.get(trails.partition_point(|trail| trail.0 < corner.id))?;
            Some(Corner { id: trail.1, ..corner })
        };
        let fresh = std::mem::replace(self.core.corners(), self.course.collecting.then(Vec::new));
        self.corners.extend(fresh.into_iter().flatten().filter_map(label));
    }

    /// For each atom that has a trail: its id now, and the id that its corners carry.
    pub fn trails(&self) -> &[(u32, u32)] {
        &self.world.trails
    }

    /// The ids that the corners of the atoms that still have trails carry.
    pub fn trail_ids(&self) -> impl Iterator<Item = u32> {
        self.world.trails.iter().map(|trail| trail.1)
    }

    /// Gives trails to the atoms that have these ids now, and to no others. Trails that exist go on unbroken.
    pub async fn set_trails(&mut self, ids: &[u32]) -> Result<()> {
        let ids = std::collections::BTreeSet::from_iter(ids.iter().copied());
        if ids.len() > MAX_TRAILS || ids.last().is_some_and(|&id| id as usize >= self.model().atoms()) {
            return Err(Error::input(format!("at most {MAX_TRAILS} atoms can have trails, and they must exist")));
        }
        self.read().await?;
        self.bank_corners();
        let (atoms, old) = (self.atoms().await?, std::mem::take(&mut self.world.trails));
        for id in ids {
            let kept = old.iter().find(|trail| trail.0 == id).map(|trail| trail.1);
            // Once atoms have been removed, an older trail may carry this id.
            let is_free = |label: &u32| !old.iter().chain(&self.world.trails).any(|trail| trail.1 == *label);
            let label = kept.or_else(|| (id..).find(is_free)).unwrap_or(id);
            self.world.trails.push((id, label));
            self.corners.extend(kept.is_none().then(|| self.first_corner(label, atoms[id as usize])));
        }
        self.core.set_trails(&self.world.trail_atoms()).await
    }

    pub(super) fn first_corner(&self, id: u32, Atom { position, velocity, .. }: Atom) -> Corner {
        Corner { id, time: self.course.time, position, velocity, acceleration: self.model().parts.gravity }
    }

    /// Writes the atoms into a buffer of [`Sprite`]s on `gpu`, where the GPU engine must be running too.
    /// `top_speed` is the end of the colour scale.
    pub fn pose(&self, gpu: &Gpu, sprites: &wgpu::Buffer, top_speed: f64) {
        let unit = self.course.picture_unit;
        match &self.core {
            Core::Gpu(engine) => engine.pose(sprites, unit, top_speed),
            Core::Cpu(engine) => {
                let sprite = |atom: Atom| Sprite {
                    position: (atom.position / unit).as_vec3().into(),
                    style: atom.kind << 16 | u32::from((atom.velocity.length() / top_speed * 65_535.0) as u16),
                };
                let posed: Vec<_> = engine.atoms().map(sprite).collect();
                gpu.queue.write_buffer(sprites, 0, bytemuck::cast_slice(&posed));
            }
        }
    }
}
