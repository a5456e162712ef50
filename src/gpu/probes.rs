//! Closer looks into the current window, which are reduced on the device: slabs, pairs, waves and tracks.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, IVec3, UVec3};

use super::{
    GpuEngine,
    passes::Dispatch,
    records::{self, DIGITS, Order, PAGE, Probe, SLAB_COUNTERS},
    shaders,
};
use crate::{
    Error, Result,
    model::{Container, PAIR_BINS, PairCounts, PairProbe, SLABS, Slab, Spread, TRACK_GROUPS, Track, WAVES},
};

const _: () = assert!(2 * WAVES <= SLABS * SLAB_COUNTERS);
/// The counts that stand for 1, in a wave's sums.
const PER_COUNT: f64 = 1_048_576.0;

impl GpuEngine {
    /// Runs the dispatches, and returns the page of counters that they filled.
    async fn probe(&self, probe: Probe, dispatches: &[Dispatch]) -> Result<Vec<i64>> {
        let submit = self.passes.submit(&Order { probe, ..self.look_order() }, self.passes.commands(dispatches));
        Ok(self.passes.control(submit).await?.counters[PAGE..].to_vec())
    }

    /// `container` is the box as it is now.
    pub async fn slabs(&self, container: &Container, axis: usize) -> Result<Vec<Slab>> {
        let scale = &self.scale;
        let per_step = DVec3::AXES[axis] * (SLABS as f64 * scale.step[axis] / container.size[axis]);
        let low = scale.pack_position(container.origin).into();
        let probe = Probe { low, per_step: per_step.as_vec3().into(), ..Probe::zeroed() };
        let counters = self.probe(probe, &self.passes.over_atoms(&shaders::SLABS, None)).await?;
        let slab = |counters: &[i64]| {
            let [mass, energy, x, y, z] = std::array::from_fn(|k| records::sum_of(&counters[k * DIGITS..]));
            Slab {
                counts: counters[5 * DIGITS..][..self.species].iter().map(|&count| count as u64).collect(),
                mass: mass * scale.mass,
                momentum: DVec3::new(x, y, z) * scale.momentum(),
                kinetic_energy: energy * scale.energy(),
            }
        };
        Ok(counters.chunks(SLAB_COUNTERS).map(slab).collect())
    }

    /// Whether the atoms are in their cells, as they are once a window has begun.
    pub fn has_sorted(&self) -> bool {
        self.tick_time() > 0.0
    }

    /// The atoms must have been sorted.
    pub async fn pairs(&self, container: &Container, wanted: PairProbe) -> Result<PairCounts> {
        let (mut low, mut high) = (UVec3::MIN, UVec3::MAX);
        for axis in container.walled_axes() {
            low[axis] = self.scale.pack_position(container.origin + wanted.margin)[axis];
            high[axis] = self.scale.pack_position(container.origin + container.size - wanted.margin)[axis];
        }
        let probe = Probe {
            low: low.into(),
            high: high.into(),
            bins: wanted.bins as u32,
            stride: wanted.stride as u32,
            bin_width: (wanted.bin_width / self.scale.length) as f32,
            ..Probe::zeroed()
        };
        let dispatches: Vec<_> = [&shaders::SNAPSHOT, &shaders::PAIRS]
            .into_iter()
            .flat_map(|stage| self.passes.over_atoms(stage, None))
            .collect();
        let counters = self.probe(probe, &dispatches).await?;
        if counters[PAIR_BINS + 1] > 0 {
            return Err(Error::Device("its driver cut the count of pairs short; shorten `run.pair_range`".into()));
        }
        let counts = counters[..wanted.bins].iter().map(|&count| count as u64).collect();
        Ok(PairCounts { centers: counters[PAIR_BINS] as u64, counts })
    }

    /// The sums of the cosine and the sine of each wave, over all atoms.
    pub async fn waves(&self, numbers: &[IVec3]) -> Result<Vec<DVec2>> {
        let buffer = self.gpu().buffer("waves", 16 * WAVES as u64, wgpu::BufferUsages::STORAGE);
        let padded = Vec::from_iter(numbers.iter().map(|own| own.extend(0)));
        self.gpu().queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&padded));
        let mut dispatches = self.passes.over_atoms(&shaders::SNAPSHOT, None);
        dispatches.extend(self.passes.over_atoms(&shaders::WAVES, Some(&buffer)));
        let counters =
            self.probe(Probe { bins: numbers.len() as u32, stride: 1, ..Probe::zeroed() }, &dispatches).await?;
        Ok(counters
            .chunks(2)
            .take(numbers.len())
            .map(|own| DVec2::new(own[0] as f64, own[1] as f64) / PER_COUNT)
            .collect())
    }

    /// Takes over these tracks, one for each atom.
    pub fn hold_tracks(&mut self, tracks: &[Track]) {
        let pack = |track: &Track| records::Track {
            origin: self.scale.pack_position(track.origin).into(),
            last: self.scale.pack_position(track.last).into(),
            wraps: track.wraps.into(),
        };
        let packed: Vec<_> = tracks.iter().map(pack).collect();
        let (gpu, size) = (self.gpu(), size_of::<records::Track>() * packed.len().max(1));
        let buffer = gpu.buffer("tracks", size as u64, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&packed));
        self.tracks = Some(buffer);
    }

    /// A copy of the tracks that it holds, if any.
    pub async fn tracks(&self) -> Result<Vec<Track>> {
        let Some(buffer) = &self.tracks else { return Ok(Vec::new()) };
        let unpack = |track: records::Track| Track {
            origin: self.scale.position(track.origin),
            last: self.scale.position(track.last),
            wraps: track.wraps.into(),
        };
        self.gpu().read_all(buffer, self.atoms, unpack).await
    }

    /// Takes the tracks up to now. With `restart` they then begin again from here.
    pub async fn follow(&self, drift: DVec3, restart: bool) -> Result<Spread> {
        let Some(buffer) = &self.tracks else { return Ok(None) };
        let probe =
            Probe { drift: (drift / self.scale.length).as_vec3().into(), restart: restart.into(), ..Probe::zeroed() };
        let counters = self.probe(probe, &self.passes.over_atoms(&shaders::TRACK, Some(buffer))).await?;
        let sum = |group: usize| records::sum_of(&counters[group * DIGITS..]) * self.scale.length.powi(2);
        Ok((counters[TRACK_GROUPS * DIGITS] == 0).then(|| std::array::from_fn(sum)))
    }
}
