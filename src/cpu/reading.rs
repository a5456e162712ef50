//! The engine's atoms and totals, at the time that the caller sees.

use glam::DVec3;

use super::CpuEngine;
use crate::model::{Atom, BIN_WIDTH, CHAMBERS, Chamber, Group, Model, Reading, SPEED_BINS, Sprite, add_outer};

impl CpuEngine {
    /// The totals, with speeds binned by the thermal energy `kt`.
    pub fn read(&self, kt: f64) -> Reading {
        let Model { container, kinds, parts } = &self.model;
        let speeds = vec![[0; SPEED_BINS]; self.model.species()];
        let mut reading = Reading { time: self.time, tally: self.tally, speeds, ..Reading::default() };
        reading.rotational_energy = self.spins.iter().fold(0.0, |sum, spin| sum + spin);
        reading.species = vec![Group::default(); reading.speeds.len()];
        reading.chambers = vec![Chamber::default(); parts.partitions().next().map_or(0, |_| CHAMBERS)];
        let (per_kt, middle) = (1.0 / (kt * BIN_WIDTH * BIN_WIDTH), container.origin + 0.5 * container.size);
        let has_walls = container.has_walls();
        for site in &self.grid.sites {
            let (kind, mut velocity) = (&kinds[site.kind as usize], site.velocity);
            // Without walls nothing falls, and nothing else here depends on the position.
            if has_walls {
                let flight = Self::flight::<true>(parts.gravity, site, self.time - self.epoch);
                let towards = (flight.position - middle) * flight.velocity / (0.5 * container.size - kind.radius);
                let walled =
                    !glam::BVec3::from(container.periodic) & (0.5 * container.size).cmpgt(DVec3::splat(kind.radius));
                reading.outflow += kind.mass * DVec3::select(walled, towards, DVec3::ZERO).element_sum();
                reading.potential_energy -= kind.mass * parts.gravity.dot(flight.position);
                velocity = flight.velocity;
                if let Some(Chamber { gas, .. }) = reading.chambers.get_mut(parts.chamber_of(flight.position)) {
                    (gas.atoms, gas.energy) = (gas.atoms + 1, gas.energy + 0.5 * kind.mass * velocity.length_squared());
                }
            }
            let twice_energy = kind.mass * velocity.length_squared();
            reading.kinetic_energy += 0.5 * twice_energy;
            reading.species[kind.species].energy += 0.5 * twice_energy;
            reading.momentum += kind.mass * velocity;
            reading.speeds[kind.species][((twice_energy * per_kt).sqrt() as u32 as usize).min(SPEED_BINS - 1)] += 1;
            if self.wants_stress {
                add_outer(&mut reading.kinetic_tensor, velocity, kind.mass);
                reading.speed_sum += velocity.length();
                reading.tally.add_flight(kind.mass, site.velocity, self.time - self.epoch - site.since);
            }
        }
        reading
    }

    /// The atoms in lengths of `unit`, once each molecule has made `turning` × √(E/m)/r half turns.
    pub fn sprites(&mut self, unit: f64, top_speed: f64, turning: f64) -> Vec<Sprite> {
        self.angles.resize(self.spins.len(), 0);
        for ((angle, spin), site) in self.angles.iter_mut().zip(&self.spins).zip(&self.grid.sites) {
            let kind = &self.model.kinds[site.kind as usize];
            *angle =
                angle.wrapping_add(((turning * (spin / kind.mass).sqrt() / kind.radius).fract() * 65_536.0) as u16);
        }
        let neighbours = self.bonds.as_ref().map_or(Vec::new(), |bonds| bonds.neighbours(self.grid.sites.len()));
        let sprite = |(i, atom): (usize, Atom)| {
            let mut sprite = Sprite::new(&atom, unit, top_speed);
            if !(neighbours.is_empty() && self.angles.is_empty()) {
                let angle = self.angles.get(i).map_or(0, |&angle| u32::from(angle >> 10));
                sprite.style = sprite.style & !0x3ff | neighbours.get(i).map_or(0, |&count| count.min(15)) << 6 | angle;
            }
            sprite
        };
        self.atoms().enumerate().map(sprite).collect()
    }

    pub fn atom(&self, i: usize) -> Atom {
        let site = &self.grid.sites[i];
        let flight = Self::flight::<true>(self.model.parts.gravity, site, self.time - self.epoch);
        Atom { position: self.model.container.wrap(flight.position), velocity: flight.velocity, kind: site.kind }
    }

    pub fn atoms(&self) -> impl ExactSizeIterator<Item = Atom> {
        (0..self.grid.sites.len()).map(|i| self.atom(i))
    }
}
