//! The engine's atoms and totals, at the time that the caller sees.

use glam::DVec3;

use super::CpuEngine;
use crate::model::{Atom, BIN_WIDTH, CHAMBERS, Chamber, Group, Model, Reading, SPEED_BINS, add_outer};

impl CpuEngine {
    /// The totals, with speeds binned by the thermal energy `kt`.
    pub fn read(&self, kt: f64) -> Reading {
        let Model { container, kinds, parts } = &self.model;
        let speeds = vec![[0; SPEED_BINS]; self.model.species()];
        let mut reading = Reading { time: self.time, tally: self.tally, speeds, ..Reading::default() };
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
            }
        }
        reading
    }

    pub fn atoms(&self) -> impl ExactSizeIterator<Item = Atom> {
        self.grid.sites.iter().map(|site| {
            let flight = Self::flight::<true>(self.model.parts.gravity, site, self.time - self.epoch);
            Atom { position: self.model.container.wrap(flight.position), velocity: flight.velocity, kind: site.kind }
        })
    }
}
