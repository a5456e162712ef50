//! The kinds of crystal, the periodic boxes that they fit without strain, and their sites.

use glam::{DVec3, UVec3};

use crate::model::Container;

const ROOT_2: f64 = std::f64::consts::SQRT_2;
const ROOT_3: f64 = 1.732_050_807_568_877_2;
/// A box is made no more oblong than this, to be spared vacant sites.
const OBLONG: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crystal {
    Fcc,
    Hcp,
    Bcc,
    Hexagonal,
}

impl Crystal {
    /// Those that there are in so many dimensions, with their names. The first is the usual one.
    pub fn names(dimensions: usize) -> &'static [(&'static str, Self)] {
        if dimensions == 3 {
            &[("fcc", Self::Fcc), ("hcp", Self::Hcp), ("bcc", Self::Bcc)]
        } else {
            &[("hexagonal", Self::Hexagonal)]
        }
    }

    /// The sides of a rectangular cell, in distances between neighbours, and its sites as shares of those.
    fn cell(self) -> (DVec3, &'static [[f64; 3]]) {
        match self {
            Self::Fcc => (DVec3::splat(ROOT_2), &[[0.0; 3], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]]),
            Self::Hcp => (
                DVec3::new(1.0, ROOT_3, 2.0 * ROOT_2 / ROOT_3),
                &[[0.0; 3], [0.5, 0.5, 0.0], [0.5, 1.0 / 6.0, 0.5], [0.0, 2.0 / 3.0, 0.5]],
            ),
            Self::Bcc => (DVec3::splat(2.0 / ROOT_3), &[[0.0; 3], [0.5; 3]]),
            Self::Hexagonal => (DVec3::new(1.0, ROOT_3, 0.0), &[[0.0; 3], [0.5, 0.5, 0.0]]),
        }
    }

    /// The ways to stack just enough cells for so many atoms into a block of roughly this shape.
    fn stacks(self, shape: DVec3, atoms: usize) -> impl Iterator<Item = UVec3> {
        let (sides, sites) = self.cell();
        let (cells, is_flat) = (atoms.div_ceil(sites.len()) as f64, sides.z == 0.0);
        let ratios = if is_flat { (shape / sides).with_z(1.0) } else { shape / sides };
        let ideal = ratios * (cells / ratios.element_product()).powf(if is_flat { 0.5 } else { 1.0 / 3.0 });
        let around = |ideal: f64| (0.6 * ideal).clamp(1.0, 1e5) as u32..=(1.6 * ideal + 1.0).clamp(1.0, 1e5) as u32;
        let layers = if is_flat { 1..=1 } else { around(ideal.z) };
        layers.flat_map(move |z| {
            around(ideal.y).map(move |y| UVec3::new((cells / f64::from(y) / f64::from(z)).ceil() as u32, y, z))
        })
    }

    /// The box of the same volume that this crystal fits: one that is nearly square, with as few vacant sites as can be.
    pub fn fitted(self, container: &Container, atoms: usize) -> Container {
        let sides = |cells: UVec3| self.cell().0 * cells.as_dvec3();
        let oblong = |cells: UVec3| {
            sides(cells).max_element() / container.axes().map(|axis| sides(cells)[axis]).fold(f64::INFINITY, f64::min)
        };
        let cost = |&cells: &UVec3| (oblong(cells).max(OBLONG), cells.as_dvec3().element_product(), oblong(cells));
        let best = self.stacks(DVec3::ONE, atoms).reduce(|a, b| if cost(&b) < cost(&a) { b } else { a });
        let shape = Container { size: best.map_or(container.size, sides), ..*container };
        Container {
            size: shape.size * (container.volume() / shape.volume()).powf(1.0 / container.dimensions as f64),
            ..shape
        }
    }

    /// The sites of the stack that leaves atoms of this diameter the most room, if it leaves enough.
    pub(super) fn sites(self, region: &Container, diameter: f64, atoms: usize) -> Option<Vec<DVec3>> {
        let (sides, sites) = self.cell();
        let margin = DVec3::select(region.periodic.into(), DVec3::ZERO, DVec3::splat(0.501 * diameter));
        let room = region.size - 2.0 * margin;
        let spacing = |cells: &UVec3| (room / (sides * cells.as_dvec3())).min_element();
        let cells = self
            .stacks(room, atoms)
            .max_by(|a, b| spacing(a).total_cmp(&spacing(b)))
            .filter(|own| spacing(own) > diameter)?;
        let corners =
            (0..cells.z).flat_map(|z| (0..cells.y).flat_map(move |y| (0..cells.x).map(move |x| UVec3::new(x, y, z))));
        let all =
            corners.flat_map(|corner| sites.iter().map(move |&site| corner.as_dvec3() + DVec3::from(site) + 0.125));
        Some(all.map(|site| region.origin + margin + site * room / cells.as_dvec3()).collect())
    }
}
