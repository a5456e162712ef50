//! Looks at a simulation beyond its reading and its atoms. None of them changes the run.

use glam::{DVec2, DVec3, IVec3};

use super::Simulation;
use crate::{
    Error, Gpu, Result,
    model::{Atom, Corner, Hit, MAX_TRAILS, PairCounts, PairProbe, Slab, Spread, Track},
};

impl Simulation {
    /// From now on, readings include the tensors of stress and the sum of the speeds, which cost a little time.
    pub fn measure_stress(&mut self) {
        self.course.wants_stress = true;
        self.core.measure_stress();
    }

    /// The totals in each of [`SLABS`](crate::model::SLABS) equal slabs across an axis.
    pub async fn slabs(&self, axis: usize) -> Result<Vec<Slab>> {
        self.check_whole()?;
        if axis >= self.model().container.dimensions {
            return Err(Error::input(format!("the box has no axis {axis}")));
        }
        self.core.slabs(self.model(), axis).await
    }

    pub(crate) async fn pairs(&self, probe: PairProbe) -> Result<PairCounts> {
        self.core.pairs(&self.model().container, probe).await
    }

    /// The sums over all atoms of the cosine and the sine of each wave, which has so many lengths across the periodic box.
    pub(crate) async fn waves(&self, numbers: &[IVec3]) -> Result<Vec<DVec2>> {
        self.core.waves(&self.model().container, numbers).await
    }

    /// Every `stride`th atom, from the first on.
    pub(crate) async fn every(&self, stride: usize) -> Result<Vec<Atom>> {
        self.core.every(stride).await
    }

    /// Has the CPU engine log its events from now on; `with_state`, after an entry for each atom as it is.
    pub(crate) fn log_hits(&mut self, with_state: bool) {
        self.hits.get_or_insert_default();
        if let Some(engine) = self.core.on_host() {
            engine.hits = Some(Vec::new());
            if with_state {
                engine.log_all();
            }
        }
    }

    /// What has been logged since the last call.
    pub(crate) fn take_hits(&mut self) -> Vec<Hit> {
        self.bank_hits();
        self.hits.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(super) fn bank_hits(&mut self) {
        let Some(fresh) = self.core.on_host().and_then(|engine| engine.hits.as_mut()).map(std::mem::take) else {
            return;
        };
        let ids = Vec::from_iter(self.ids());
        let named = |hit: Hit| {
            let other = hit.other.map(|other| if hit.is_of_pair() { ids[other as usize] } else { other });
            Hit { id: ids[hit.id as usize], other, ..hit }
        };
        self.hits.get_or_insert_default().extend(fresh.into_iter().map(named));
    }

    /// Begins to track every atom. No atom may then cross 40% of a periodic box between two calls of `follow`.
    pub(crate) async fn begin_tracks(&mut self) -> Result<()> {
        let tracks =
            self.map_atoms(|atom| Track { origin: atom.position, last: atom.position, wraps: IVec3::ZERO }).await?;
        self.core.hold_tracks(tracks);
        Ok(())
    }

    /// Takes the tracks up to now, and sums their squared lengths less `drift`. With `restart` they then begin again from here.
    pub(crate) async fn follow(&mut self, drift: DVec3, restart: bool) -> Result<Spread> {
        self.core.follow(&self.world.model.container, drift, restart).await
    }

    /// The rotational energy of each atom now, which is 0 unless it is a molecule that rotates.
    pub async fn rotational_energies(&self) -> Result<Vec<f64>> {
        self.check_whole()?;
        let mut spins = self.core.inner().await?.spins;
        spins.resize(self.model().atoms(), 0.0);
        Ok(spins)
    }

    /// The pairs that are within each other's wells now, by their places among the [`atoms`](Self::atoms).
    pub async fn bound_pairs(&self) -> Result<Vec<[u32; 2]>> {
        let (atoms, mut pairs) = (self.atoms().await?, Vec::new());
        crate::grid::bonds(self.model(), &atoms, &self.core.inner().await?.on_edge, |pair, _| pairs.push(pair));
        Ok(pairs)
    }

    /// The id of each atom that there is now, in rising order. An atom keeps its id, and no other ever gets it.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        let mut gone = self.world.gone.iter().peekable();
        (0..).filter(move |id| gone.next_if_eq(&id).is_none()).take(self.model().atoms())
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
    /// A corner carries its atom's id, or for a ball's fragment one that counts down from the top.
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

    /// For each atom that has a trail: its place among the atoms, and the id that its corners carry.
    pub fn trails(&self) -> &[(u32, u32)] {
        &self.world.trails
    }

    /// The ids that the corners of the atoms that still have trails carry.
    pub fn trail_ids(&self) -> impl Iterator<Item = u32> {
        self.world.trails.iter().map(|trail| trail.1)
    }

    /// Gives trails to the atoms at these places in the list of atoms, and to no others. Trails that exist go on unbroken.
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
            let label = kept.unwrap_or(self.world.id_at(id));
            self.world.trails.push((id, label));
            self.corners.extend(kept.is_none().then(|| self.first_corner(label, atoms[id as usize])));
        }
        self.core.set_trails(&self.world.trail_atoms()).await
    }

    pub(super) fn first_corner(&self, id: u32, Atom { position, velocity, .. }: Atom) -> Corner {
        Corner { id, time: self.course.time, position, velocity, acceleration: self.model().parts.gravity }
    }

    /// Writes the atoms into a buffer of [`Sprite`](crate::model::Sprite)s on `gpu`, where the GPU engine must be running too.
    /// `top_speed` is the end of the colour scale.
    pub fn pose(&mut self, gpu: &Gpu, sprites: &wgpu::Buffer, top_speed: f64) {
        // The two halves of a molecule are drawn 0.4 radii from its middle. It is slowed if the eye could not follow it.
        let radius = self.model().range(|kind| kind.radius).map_or(0.0, |range| range.0);
        let time =
            (self.course.time - std::mem::replace(&mut self.posed_at, self.course.time)).min(0.2 * radius / top_speed);
        let turning = time * 2_f64.sqrt() / (0.4 * std::f64::consts::PI);
        self.core.pose(gpu, sprites, self.course.picture_unit, top_speed, turning);
    }
}
