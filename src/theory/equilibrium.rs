//! The pressure and the collision rate of a finite gas in its box, with the corrections for its size and walls.

use std::f64::consts::PI;

use glam::DVec3;

use super::{Theory, bulk, wells::attraction};
use crate::model::{Container, Features, Kind, Model, ball_volume};

/// The sums below run over pairs of kinds.
const MAX_KINDS: usize = 500;

/// What the equation of state says of a gas.
#[derive(Clone, Copy, Debug)]
pub struct Equilibrium {
    /// On the walls if there are any, and otherwise in the bulk.
    pub pressure: f64,
    /// PV/NkT.
    pub compressibility: f64,
    /// Pair collisions per unit time.
    pub collision_rate: f64,
    /// On one wall across each walled axis.
    pub force: DVec3,
    /// How far off the collision rate and the pressure may be, as fractions of them.
    pub rate_error: f64,
    /// How far off the pressure may be, as a fraction.
    pub pressure_error: f64,
    /// The energy of attraction, for each atom.
    pub well_energy: f64,
    /// How far off that may be, as a fraction.
    pub well_error: f64,
}

/// What a gas with no drift settles to at the thermal energy `kt`.
pub fn equilibrium(model: &Model, kt: f64) -> Theory<Equilibrium> {
    let gas = Mixture::new(model)?;
    let (container, n) = (&model.container, model.atoms() as f64);
    let packing = gas.effective_packing(container);
    let excess = gas.finite_excess(packing, container)?;

    // The excess free energy depends on the box through the effective packing alone, and a force is its derivative.
    let stress = DVec3::from_array(std::array::from_fn(|axis| {
        let stretched =
            |by: f64| gas.effective_packing(&Container { size: container.size + DVec3::AXES[axis] * by, ..*container });
        let step = 1e-5 * container.size[axis];
        if axis < container.dimensions {
            n * kt * excess * (stretched(-step) / stretched(step)).ln() / (2.0 * step)
        } else {
            0.0
        }
    }));
    let force = |axis: usize| stress[axis] + kt * model.total(|kind| 1.0 / room(container, 2.0 * kind.radius)[axis]);
    let pressure = match container.has_walls() {
        true => container.walled_axes().map(|axis| 2.0 * force(axis)).sum::<f64>() / container.wall_area(),
        false => n * kt * (1.0 + excess) / container.volume(),
    };

    // The collisions must supply that stress, and the mean virial of one is known exactly.
    let virial = stress.dot(room(container, gas.diameter));
    let fixed_energy = 1.0 + 0.25 / super::speeds::sharing_freedom(model);
    let per_virial = gas.sum_over_pairs(packing, |a, b| {
        let reduced_mass = a.mass * b.mass / (a.mass + b.mass);
        fixed_energy / ((a.radius + b.radius) * (2.0 * PI * reduced_mass * kt).sqrt())
    });
    let collision_rate = virial * per_virial / gas.sum_over_pairs(packing, |_, _| 1.0);
    let force = DVec3::from_array(
        [0, 1, 2].map(|axis| if container.walled_axes().any(|walled| walled == axis) { force(axis) } else { 0.0 }),
    );
    let rate_error =
        gas.left_out(packing, container) + gas.of_size(packing, container) + gas.of_mixing(packing, container);
    let compressibility = pressure * container.volume() / (n * kt);
    let wells = attraction(model, kt)?;
    let pulled = 1.0 + wells.compressibility / (1.0 + excess);
    Ok(Equilibrium {
        force: force * pulled,
        pressure: pressure * pulled,
        compressibility: compressibility * pulled,
        collision_rate: collision_rate * wells.rate,
        rate_error: rate_error + wells.rate_error,
        pressure_error: (rate_error * excess + wells.error * wells.compressibility.abs()) / (1.0 + excess),
        well_energy: wells.energy,
        well_error: wells.error,
    })
}

/// The t₀ in Haff's law, T = T₀ / (1 + t/t₀)², for a gas whose hits lose energy and that is now at `kt`.
pub(crate) fn cooling_time(model: &Model, kt: f64) -> Theory {
    let restitution = model.parts.restitution;
    if model.kinds.len() > 1 || model.features() != Features::INELASTIC_ATOMS {
        return Err("hits between equal atoms are not all that acts");
    }
    let hits = 2.0 * equilibrium(model, kt)?.collision_rate / model.atoms() as f64;
    Ok(2.0 * model.container.dimensions as f64 / ((1.0 - restitution * restitution) * hits))
}

/// The sides of the space that the centre of an atom can reach.
fn room(container: &Container, diameter: f64) -> DVec3 {
    container.size - DVec3::from_array(container.periodic.map(|periodic| if periodic { 0.0 } else { diameter }))
}

struct Mixture<'a> {
    model: &'a Model,
    /// With equal kinds merged.
    kinds: Vec<Kind>,
    /// M(d)/M(d−1), where M(k) is the mean k-th power of the diameters.
    diameter: f64,
    largest: f64,
    one_size: bool,
}

impl<'a> Mixture<'a> {
    fn new(model: &'a Model) -> Theory<Self> {
        let mut kinds: Vec<Kind> = Vec::new();
        for kind in model.present() {
            match kinds.iter_mut().find(|other| (other.mass, other.radius) == (kind.mass, kind.radius)) {
                Some(other) => other.count += kind.count,
                None => kinds.push(*kind),
            }
            if kinds.len() > MAX_KINDS {
                return Err("there are too many sizes and masses");
            }
        }
        let (smallest, largest) =
            model.range(|kind| 2.0 * kind.radius).filter(|_| model.atoms() > 2).ok_or("there are too few atoms")?;
        let moment = |power: usize| model.total(|kind| (2.0 * kind.radius).powi(power as i32));
        let diameter = moment(model.container.dimensions) / moment(model.container.dimensions - 1);
        Ok(Self { model, kinds, diameter, largest, one_size: smallest == largest })
    }

    /// Sums `term` over the pairs of atoms, each weighted by its share of Z − 1.
    fn sum_over_pairs(&self, packing: f64, term: impl Fn(&Kind, &Kind) -> f64) -> f64 {
        let (dimensions, n) = (self.model.container.dimensions, self.model.atoms() as f64);
        let density = packing / self.model.total(|kind| ball_volume(kind.radius, dimensions));
        let mut sum = 0.0;
        for (i, a) in self.kinds.iter().enumerate() {
            for (j, b) in self.kinds.iter().enumerate() {
                let pairs = a.count as f64 * (b.count - usize::from(i == j)) as f64 / (n - 1.0);
                let size = 4.0 * a.radius * b.radius / (a.radius + b.radius) / self.diameter;
                let contact = match self.one_size {
                    true => bulk::contact_value(packing, dimensions),
                    false => bulk::mixed_contact_value(packing, size, dimensions),
                };
                sum += pairs * density * 0.5 * ball_volume(a.radius + b.radius, dimensions) * contact * term(a, b);
            }
        }
        sum
    }

    /// Z − 1 for this number of atoms.
    fn finite_excess(&self, packing: f64, container: &Container) -> Theory {
        let (dimensions, n) = (container.dimensions, self.model.atoms() as f64);
        let real_packing = self.model.packing();
        if real_packing > bulk::densest_fluid(dimensions) {
            let cells = (n / 4.0).cbrt().round();
            let cube = container.periodic == [true; 3] && container.size == DVec3::splat(container.size.x);
            return match cube && self.one_size && 4.0 * cells.powi(3) == n && cells > 2.0 && packing > 0.545 {
                // The centre of mass of a periodic crystal does not press on anything.
                true => Ok((bulk::crystal(packing) - 1.0) * (n - 1.0) / n),
                false => Err("the atoms are packed too densely to be a fluid"),
            };
        }
        // Atoms form layers a few diameters deep, around each other and along walls, and these must not meet.
        let narrowest = container.shortest(container.axes()) / self.largest;
        if narrowest < 2.0 + 8.0 * real_packing {
            return Err("the box is too few diameters wide, for its largest atom and its packing");
        }
        if self.left_out(packing, container) > 0.008 {
            return Err("too much of so dense a gas is near the walls");
        }
        // With N fixed, Z falls short of the bulk's by (φ/2N) d ln(dP/dφ)/dφ.
        let excess = |packing: f64| self.sum_over_pairs(packing, |_, _| 1.0);
        let step = 1e-3 * packing;
        let [below, at, above] = [-step, 0.0, step].map(|by| (packing + by) * excess(packing + by));
        let (slope, bend) = (1.0 + (above - below) / (2.0 * step), (above - 2.0 * at + below) / (step * step));
        Ok(excess(packing) - packing * bend / slope / (2.0 * n))
    }

    /// The share of Z − 1 that the equation of state and its correction for a finite N leave out.
    /// The layers around an atom reach further the nearer the fluid is to freezing, and meet across a small box.
    fn of_size(&self, packing: f64, container: &Container) -> f64 {
        let (n, frozen) = (self.model.atoms() as f64, if container.dimensions == 3 { 0.58 } else { 0.715 });
        if packing > bulk::densest_fluid(container.dimensions) {
            return 5e-4 + 0.2 / n;
        }
        let narrowest = container.shortest(container.axes()) / self.largest;
        let overlap = (-(narrowest - 2.0 - 8.0 * packing) * 4.0 * (1.0 - packing / frozen)).exp();
        let near_melting = if container.dimensions == 2 { 1e-3 * (packing / 0.69).powi(40) } else { 0.0 };
        5e-5 + near_melting + (0.5 * overlap * (packing / 0.3).min(1.0) + 2.0 / n) / n
    }

    /// The same for mixed sizes. BMCSL is about 0.3% low in a dense fluid, and exact in a thin gas.
    /// At a wall, all pairs are taken to be of one size.
    fn of_mixing(&self, packing: f64, container: &Container) -> f64 {
        let squares = self.sum_over_pairs(packing, |a, b| (a.radius + b.radius - self.diameter).powi(2));
        let spread = (squares / self.sum_over_pairs(packing, |_, _| 1.0)).sqrt();
        let at_walls: f64 = container.walled_axes().map(|axis| 0.1 * spread / container.size[axis]).sum();
        if self.one_size { 0.0 } else { 0.015 * packing + at_walls }
    }

    /// The share of the collision rate that the correction for walls leaves out, as measured with the CPU engine.
    fn left_out(&self, packing: f64, container: &Container) -> f64 {
        let outside = self.share_outside(container);
        packing * outside * (16.0 * outside + if self.one_size && container.dimensions == 3 { 0.3 } else { 2.0 })
    }

    /// The packing of a periodic gas whose atoms get in each other's way as often as they do in this box.
    fn effective_packing(&self, container: &Container) -> f64 {
        let room = room(container, self.diameter);
        let volume: f64 = container.axes().map(|axis| room[axis]).product();
        let packing = self.model.total(|kind| ball_volume(kind.radius, container.dimensions)) / volume;
        // That is exact for a thin gas. The last factor matches a dense one's surface tension in scaled particle theory.
        packing
            * (1.0
                - self.share_outside(container) * (1.0 + if container.dimensions == 3 { 1.75 } else { 1.0 } * packing))
    }

    /// Near a wall, part of the space that an atom denies to the others lies outside the box. This is its mean share.
    fn share_outside(&self, container: &Container) -> f64 {
        let (room, mut s) = (room(container, self.diameter), DVec3::ZERO);
        container.walled_axes().for_each(|axis| s[axis] = self.diameter / room[axis]);
        let (faces, edges, corners) = (s.element_sum(), s.x * s.y + s.y * s.z + s.z * s.x, s.element_product());
        match container.dimensions {
            3 => 3.0 / 8.0 * faces - 2.0 / (5.0 * PI) * edges + corners / (8.0 * PI),
            _ => 4.0 / (3.0 * PI) * faces - edges / (2.0 * PI),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn periodic(dimensions: usize, packing: f64, sizes: &[(f64, usize)]) -> Model {
        let kinds: Vec<_> = sizes.iter().map(|&(radius, count)| Kind { radius, count, ..Kind::default() }).collect();
        let filled: f64 = kinds.iter().map(|kind| kind.count as f64 * ball_volume(kind.radius, dimensions)).sum();
        let side = (filled / packing).powf(1.0 / dimensions as f64);
        let size = DVec3::new(side, side, if dimensions == 3 { side } else { 0.0 });
        Model {
            container: Container { dimensions, size, periodic: [true, true, dimensions == 3], origin: DVec3::ZERO },
            kinds,
            ..Model::default()
        }
    }

    fn assert_close(value: f64, expected: f64, tolerance: f64) {
        assert!((value / expected - 1.0).abs() < tolerance, "{value} is not {expected}");
    }

    #[test]
    fn fluids_match_the_reference_tables() {
        for (packing, z, c, rate) in
            [(0.05, 1.227485, 0.196, 0.77007), (0.3, 3.983985, 1.188, 10.1012), (0.45, 9.404139, 2.003, 28.4492)]
        {
            let of = |atoms| equilibrium(&periodic(3, packing, &[(0.5, atoms)]), 1.0).unwrap();
            assert_close(of(100_000_000).compressibility, z, 1e-6);
            assert_close(of(100_000_000).collision_rate / 5e7, rate, 1e-5);
            assert_close(1000.0 * (z - of(1000).compressibility), c, 5e-3);
        }
        assert_close(
            equilibrium(&periodic(2, 0.3, &[(0.5, 100_000_000)]), 1.0).unwrap().compressibility,
            2.063261,
            1e-6,
        );
        let mixture = periodic(3, 0.3, &[(0.5, 1_000_000), (1.0, 1_000_000)]);
        assert_close(equilibrium(&mixture, 1.0).unwrap().compressibility, 3.506, 2e-4);
        assert_close(equilibrium(&periodic(3, 0.6, &[(0.5, 4_000_000)]), 1.0).unwrap().compressibility, 15.522, 1e-4);
    }

    #[test]
    fn helium_has_its_known_pressure_and_rate() {
        let container = Container { dimensions: 3, size: DVec3::splat(12.6688e-9), ..Container::default() };
        let kinds = vec![Kind { mass: 6.6667e-27, radius: 310e-12, count: 50, ..Kind::default() }];
        let helium =
            equilibrium(&Model { container, kinds, ..Model::default() }, 298.0 * crate::units::BOLTZMANN).unwrap();
        assert_close(helium.pressure, 107.8e3, 5e-4);
        assert_close(helium.collision_rate, 1.40e12, 4e-3);
    }

    #[test]
    fn there_is_no_theory_where_fluid_and_solid_coexist() {
        assert!(equilibrium(&periodic(3, 0.52, &[(0.5, 4000)]), 1.0).is_err());
    }
}
