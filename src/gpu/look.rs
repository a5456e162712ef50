//! Looks into the current window, which changes nothing: readings, atoms and sprites.

use bytemuck::Zeroable;
use glam::DVec3;
use web_time::Instant;

use super::{
    GpuEngine, LONGEST_SUBMIT, SUBMIT_TIME,
    records::{self, Order, Probe},
    shaders::{self, Variant},
};
use crate::{
    Result,
    model::{Atom, Bulk, CHAMBERS, Chamber, Group, Halt, Ledger, Reading, SPEED_BINS, Tally},
};

impl GpuEngine {
    /// An order to look at the present moment.
    pub(super) fn look_order(&self) -> Order {
        let tick = (((self.time - self.window_start()) / self.tick_time()).round() as u32).min(self.control.horizon);
        Order { tick, seen: self.seen, ..Order::zeroed() }
    }

    /// The totals, with speeds binned by the thermal energy `kt`.
    pub async fn read(&mut self, kt: f64) -> Result<Reading> {
        let order = Order { per_kt: (self.scale.energy() / kt).min(1e30) as f32, ..self.look_order() };
        let clock = Instant::now();
        self.finish(self.passes.submit(&order, self.passes.commands(&self.look))).await?;
        self.submit_time = (2 * clock.elapsed()).clamp(SUBMIT_TIME, LONGEST_SUBMIT);
        self.seen = order.tick;

        let (control, scale) = (&self.control, &self.scale);
        let count = |counter| control.count(counter) as u64;
        let momentum = |first, k| control.sum(first + k * records::DIGITS) * scale.momentum();
        let histogram = |species| std::array::from_fn(|bin| count(records::SPEEDS + species * SPEED_BINS + bin));
        let energy = |first, k| control.sum(first + k * records::DIGITS) * scale.energy();
        let [wall_work, wall_heat] =
            [records::WALL_WORK, records::WALL_HEAT].map(|first| std::array::from_fn(|side| energy(first, side)));
        let ledger = Ledger {
            work: wall_work.iter().sum(),
            heat: wall_heat.iter().sum::<f64>() + energy(records::BATH_HEAT, 0),
            dissipated: energy(records::DISSIPATED, 0),
        };
        let Variant { walls, mixed, .. } = self.passes.variant;
        let push_length = if walls { 1.0 } else { scale.length };
        let species = |k| Group {
            energy: energy(if mixed { records::SPECIES_ENERGY } else { records::ENERGY }, k),
            ..Group::default()
        };
        let chamber = |k| {
            let gas = Group {
                atoms: count(records::CHAMBER_ATOMS + k) as usize,
                energy: energy(records::CHAMBER_ENERGY, k),
                freedom: 0.0,
            };
            Chamber { gas, ..Chamber::default() }
        };
        Ok(Reading {
            species: (0..self.species).map(species).collect(),
            chambers: (0..CHAMBERS).filter(|_| control.parts.plate_count > 0).map(chamber).collect(),
            time: self.time,
            potential_energy: -self.gravity.dot(self.bulk().moment),
            tally: Tally {
                pair_collisions: count(records::PAIR_BOUNCES) / 2,
                virial: momentum(records::VIRIAL, 0) * scale.length,
                virial_tensor: std::array::from_fn(|k| momentum(records::VIRIAL_TENSOR, k) * scale.length),
                flight_tensor: std::array::from_fn(|k| momentum(records::FLIGHT_TENSOR, k) * scale.length),
                energy_moment: DVec3::from(std::array::from_fn::<_, 3, _>(|k| energy(records::ENERGY_MOMENT, k)))
                    * scale.length,
                wall_collisions: std::array::from_fn(|side| count(records::WALL_BOUNCES + side)),
                wall_impulse: std::array::from_fn(|side| momentum(records::WALL_IMPULSE, side)),
                wall_work,
                wall_heat,
                chamber_impulse: std::array::from_fn(|k| momentum(records::CHAMBER_IMPULSE, k)),
                species_push: std::array::from_fn(|k| momentum(records::SPECIES_PUSH, k) * push_length),
                obstacle_collisions: 0,
                guarded_collisions: count(records::GUARDED_BOUNCES) / 2,
                captures: count(records::EDGE_EVENTS) / 2,
                releases: count(records::EDGE_EVENTS + 1) / 2,
                edge_bounces: count(records::EDGE_EVENTS + 2) / 2,
                well_energy: energy(records::WELL_ENERGY, 0),
                ledger,
            },
            rotational_energy: energy(records::ROTATIONAL_ENERGY, 0),
            kinetic_energy: energy(records::ENERGY, 0),
            momentum: DVec3::from_array(std::array::from_fn(|axis| momentum(records::MOMENTUM, axis))),
            outflow: momentum(records::OUTFLOW, 0),
            kinetic_tensor: std::array::from_fn(|k| energy(records::KINETIC_TENSOR, k)),
            speed_sum: control.sum(records::SPEED_SUM) * scale.speed,
            speeds: (0..self.species).map(histogram).collect(),
            ..Reading::default()
        })
    }

    /// These totals as the last [`read`](Self::read) found them. Call it before anything else is submitted.
    pub fn bulk(&self) -> Bulk {
        let (control, scale) = (&self.control, &self.scale);
        let [energy, ball_energy] =
            [records::ENERGY, records::BALL_ENERGY].map(|sum| control.sum(sum) * scale.energy());
        let moment =
            DVec3::from_array(std::array::from_fn(|axis| control.sum(records::MASS_MOMENT + axis * records::DIGITS)));
        Bulk {
            gas_energy: energy - ball_energy,
            ball_energy,
            rotational_energy: control.sum(records::ROTATIONAL_ENERGY) * scale.energy(),
            moment: moment * (scale.mass * scale.length) + self.mass * scale.position([1 << 31; 3]),
            top_speed: f64::from(f32::from_bits(control.count(records::TOP_SPEED) as u32)) * scale.speed,
        }
    }

    pub async fn atoms<T>(&self, convert: impl Fn(Atom) -> T) -> Result<Vec<T>> {
        self.every(1, convert).await
    }

    /// Every `stride`th atom, from the first on.
    pub async fn every<T>(&self, stride: usize, convert: impl Fn(Atom) -> T) -> Result<Vec<T>> {
        let (gpu, scale, count) = (self.gpu(), &self.scale, self.atoms.div_ceil(stride));
        let order = Order { probe: Probe { stride: stride as u32, ..Probe::zeroed() }, ..self.look_order() };
        self.passes.submit(&order, self.passes.commands(&self.passes.over_atoms(&shaders::SNAPSHOT, None)));
        let unpack = |atom: records::Atom| Atom {
            position: scale.position(atom.position),
            velocity: scale.velocity(atom.velocity),
            kind: atom.kind,
        };
        gpu.read_all(&self.passes.buffers.lists, count, |atom| convert(unpack(atom))).await
    }

    /// Gives trails to the atoms with these ids, which are in rising order, and to no others.
    pub async fn set_trails(&self, ids: &[u32]) -> Result<()> {
        let mark = |atom: records::Atom| {
            let flag = if ids.binary_search(&atom.id).is_ok() { records::HAS_TRAIL } else { 0 };
            records::Atom { kind: atom.kind & !records::HAS_TRAIL | flag, ..atom }
        };
        let marked = self.gpu().read_all(&self.passes.buffers.atoms, self.atoms, mark).await?;
        self.gpu().queue.write_buffer(&self.passes.buffers.atoms, 0, bytemuck::cast_slice(&marked));
        Ok(())
    }

    pub fn measure_stress(&self) {
        let place = std::mem::offset_of!(records::Control, wants_stress) as u64;
        self.gpu().queue.write_buffer(&self.passes.buffers.control, place, bytemuck::bytes_of(&1_u32));
    }

    /// Runs up to the first hit that changes the count `hits`, or up to time `until`, or until `halt` is late.
    pub(super) async fn advance_to_hit(&mut self, until: f64, halt: Halt, hits: fn(&Tally) -> u64) -> Result<()> {
        let before = hits(&self.read(1.0).await?.tally);
        while self.time < until && !halt.is_late() {
            let mut early = self.time;
            self.advance(early.next_up(), Halt::default()).await?;
            let mut late = self.window_end().map_or(until, |end| end.min(until));
            // Any moment of a solved window can be looked at, so the hit is found by halving.
            if self.hits_by(late, hits).await? != before {
                while late - early > self.tick_time() && 0.5 * (early + late) > early {
                    let middle = 0.5 * (early + late);
                    *(if self.hits_by(middle, hits).await? == before { &mut early } else { &mut late }) = middle;
                }
                self.time = late;
                break;
            }
        }
        Ok(())
    }

    /// Moves to a time within the window, and counts the hits so far. No corner is reported.
    async fn hits_by(&mut self, time: f64, hits: fn(&Tally) -> u64) -> Result<u64> {
        let (corners, seen) = (self.corners.take(), self.seen);
        self.time = time;
        let reading = self.read(1.0).await;
        (self.corners, self.seen) = (corners, seen);
        Ok(hits(&reading?.tally))
    }

    /// Writes the atoms into a buffer of sprites on the same device, in lengths of `unit`.
    /// `top_speed` is the end of the colour scale. A molecule makes `turning` × √(E/m)/r half turns.
    pub fn pose(&self, sprites: &wgpu::Buffer, unit: f64, top_speed: f64, turning: f64) {
        let turning = [(turning / self.scale.time()) as f32; 4];
        let [sprite_origin, sprite_unit] =
            [self.scale.origin, self.scale.step].map(|length| (length / unit).as_vec3().into());
        let order = Order {
            per_speed: (self.scale.speed / top_speed) as f32,
            sprite_origin,
            sprite_unit,
            turning,
            ..self.look_order()
        };
        self.passes.submit(&order, self.passes.commands(&self.passes.over_atoms(&shaders::POSE, Some(sprites))));
    }
}
