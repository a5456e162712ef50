//! What square wells do to a gas: exactly in the limit of a thin one, and by published values for its liquid.

use super::{Estimate, Theory};
use crate::model::{Model, ball_volume};

/// The second virial term stands for the attraction while what it leaves out is under this share of it.
const THIN: f64 = 0.12;
/// The sums run over pairs of kinds.
const MAX_KINDS: usize = 100;
/// ln P = A − B/kT for a well of range 1.5, in its own units (Singh, Kofke and Errington 2003).
const VAPOUR: [f64; 2] = [3.5211, 7.1939];
/// The kT, over the depth, at which that holds and liquid and vapour differ clearly.
const LIQUID: std::ops::Range<f64> = 0.68..1.13;

/// What the wells add to a thin gas of hard spheres, to first order in the density.
#[derive(Clone, Copy, Debug)]
pub struct Attraction {
    /// To PV/NkT.
    pub compressibility: f64,
    /// For each atom.
    pub energy: f64,
    /// A factor on the rate at which the cores collide.
    pub rate: f64,
    /// How far off each of the first two may be, as a fraction; and the third.
    pub error: f64,
    pub rate_error: f64,
    /// The pairs, for each atom, that the wells draw into their range or keep out of it.
    pub crowd: f64,
}

pub fn attraction(model: &Model, kt: f64) -> Theory<Attraction> {
    let Some(wells) = model.wells() else {
        return Ok(Attraction {
            compressibility: 0.0,
            energy: 0.0,
            rate: 1.0,
            crowd: 0.0,
            error: 0.0,
            rate_error: 0.0,
        });
    };
    if model.kinds.len() > MAX_KINDS {
        return Err("there are too many sizes and masses");
    }
    let (container, kinds) = (&model.container, || (0..).zip(&model.kinds));
    let per_pair = 0.5 / (container.volume() * model.atoms() as f64);
    let [mut excess, mut energy, mut hits, mut hard_hits, mut crowd, mut further, mut widest] = [0.0_f64; 7];
    for ((i, a), (j, b)) in kinds().flat_map(|a| kinds().map(move |b| (a, b))) {
        let (well, contact) = (wells.between(i, j), a.radius + b.radius);
        let pairs = per_pair * a.count as f64 * (b.count as f64 - f64::from(i == j));
        let [core, whole] =
            [contact, well.range * contact].map(|radius| pairs * ball_volume(radius, container.dimensions));
        let (shell, more) = (whole - core, (well.depth / kt).exp_m1());
        excess -= shell * more;
        energy -= shell * (1.0 + more) * well.depth;
        let rate = core / contact * (1.0 / a.mass + 1.0 / b.mass).sqrt();
        (hits, hard_hits) = (hits + rate * (1.0 + more), hard_hits + rate);
        // A third atom near a pair matters the more, the deeper the well.
        crowd += shell * more.abs();
        further += shell * more.abs() * if more > 0.0 { 0.1 * (1.0 + more).powi(2) + 0.1 } else { 0.8 };
        widest = widest.max(f64::from(pairs > 0.0) * well.range * contact);
    }
    let at_walls: f64 = container.walled_axes().map(|axis| 0.5 * widest / container.size[axis]).sum();
    let error = further + 1.5 * model.packing() + at_walls + 2.0 / model.atoms() as f64;
    let found = Attraction {
        compressibility: excess,
        energy,
        rate: hits / hard_hits,
        crowd,
        error,
        rate_error: error + 0.5 * crowd,
    };
    if error < THIN {
        Ok(found)
    } else {
        Err("the gas is too dense or too cold for the second virial term to give its attraction")
    }
}

/// The kT at which a thin gas has this energy of flight, rotation and attraction.
pub fn thermal_energy_for(model: &Model, energy: f64) -> Theory<Estimate> {
    let (half, atoms) = (0.5 * (model.freedom() + model.rotational_freedom()) as f64, model.atoms() as f64);
    (0..30).try_fold(Estimate::exact(energy.max(0.0) / half + model.deepest_well()), |kt, _| {
        let own = attraction(model, kt.value)?;
        Ok(Estimate {
            value: (energy - atoms * own.energy) / half,
            error: (atoms * own.energy * own.error / half).abs(),
        })
    })
}

/// The liquid and the vapour of equal spheres with a well of range 1.5.
pub struct Coexistence {
    depth: f64,
    diameter: f64,
}

impl Coexistence {
    pub fn of(model: &Model) -> Theory<Self> {
        match &model.kinds[..] {
            [kind]
                if kind.well.depth > 0.0
                    && kind.well.range == 1.5
                    && model.parts.pairs.is_empty()
                    && model.container.dimensions == 3 =>
            {
                Ok(Self { depth: kind.well.depth, diameter: 2.0 * kind.radius })
            }
            _ => Err("the vapour pressure is known only for one gas of spheres with a well of range 1.5"),
        }
    }

    fn liquid_at(&self, kt: f64) -> Theory {
        Some(kt / self.depth)
            .filter(|own| LIQUID.contains(own))
            .ok_or("the gas has no liquid at this temperature, or too little unlike its vapour")
    }

    pub fn pressure(&self, kt: f64) -> Theory {
        Ok((VAPOUR[0] - VAPOUR[1] / self.liquid_at(kt)?).exp() * self.depth / self.diameter.powi(3))
    }

    /// The kT at which the liquid boils.
    pub fn boiling_point(&self, pressure: f64) -> Theory {
        let kt = self.depth * VAPOUR[1] / (VAPOUR[0] - (pressure * self.diameter.powi(3) / self.depth).ln());
        self.liquid_at(kt).map(|_| kt)
    }

    /// Atoms in a unit of volume, by the second virial term.
    pub fn vapour_density(&self, kt: f64) -> Theory {
        let second = ball_volume(self.diameter, 3) / 2.0 * (1.0 - 2.375 * (self.depth / kt).exp_m1());
        let ideal = self.pressure(kt)? / kt;
        Ok(2.0 * ideal / (1.0 + (1.0 + 4.0 * second * ideal).max(0.0).sqrt()))
    }

    /// For each atom, by Clapeyron's equation. The liquid has about 0.62 atoms in a cubed diameter.
    pub fn latent_heat(&self, kt: f64) -> Theory {
        let gained = 1.0 / self.vapour_density(kt)? - self.diameter.powi(3) / 0.62;
        Ok(VAPOUR[1] * self.depth * self.pressure(kt)? / kt * gained)
    }

    /// By what share of itself the boiling point rises, for each share that the pressure does.
    pub fn steepness(&self, kt: f64) -> f64 {
        kt / (self.depth * VAPOUR[1])
    }
}
