//! Laws of dense matter: crystals, glasses and jams.

use super::{Evidence, Figure, Figures, require};
use crate::{
    analysis::order,
    grid::{Grid, Nearby},
    model::{Atom, Model},
    theory::Estimate,
    units::Quantity::*,
};

/// At a jam, atoms touch if their gap is less than this share of their distance. Those that push are a thousand times closer.
const TOUCHING: f64 = 1e-7;
/// An atom is in its cage while it is within so many of its own radii of where it began.
const CAGE: f64 = 1.0;

/// How many others each atom touches, once those that too few hold have been left out, with 0 for them.
fn contacts(model: &Model, atoms: &[Atom]) -> Vec<usize> {
    let (grid, mut nearby) = (Grid::reaching(model, atoms, 1.0 + TOUCHING), Nearby::default());
    let mut touched = vec![Vec::new(); atoms.len()];
    for (i, own) in touched.iter_mut().enumerate() {
        grid.search(i, &mut nearby, |j, other, shift| {
            let distance = atoms[i].position.distance(other.position + shift);
            own.extend((distance < (1.0 + TOUCHING) * (grid.radius(i) + grid.radius(j))).then_some(j));
        });
    }
    let mut suspects = Vec::from_iter(0..atoms.len());
    while let Some(i) = suspects.pop() {
        if touched[i].len() <= model.container.dimensions {
            for j in std::mem::take(&mut touched[i]) {
                touched[j].retain(|&other| other != i);
                suspects.push(j);
            }
        }
    }
    touched.iter().map(Vec::len).collect()
}

impl Evidence<'_> {
    pub(super) fn order(&self) -> Figures {
        let (what, of): (_, fn(&Model, &[Atom]) -> f64) = match self.model.container.dimensions {
            2 => ("hexagonal order", order::hexagonal),
            _ => ("share in crystals", order::crystalline),
        };
        let figure = |key, when, model, atoms| {
            Figure::new(key, format!("{what} at the {when}"), Number, of(model, atoms), Ok(Estimate::exact(1.0)))
                .at_most()
        };
        Ok(vec![figure("first", "start", self.model, self.start()?), figure("last", "end", self.now, self.atoms()?)])
    }

    pub(super) fn caging(&self) -> Figures {
        let (start, atoms) = (self.start()?, self.atoms()?);
        self.no_actions().and(self.no_drift())?;
        require(start.len() == atoms.len(), "atoms have come or gone")?;
        let is_caged = |(then, now): &(&Atom, &Atom)| {
            self.now.container.separation(then.position, now.position).length() < CAGE * self.now.kind(now).radius
        };
        let share = start.iter().zip(atoms).filter(is_caged).count() as f64 / atoms.len() as f64;
        let collisions = 2.0 * self.last.tally.pair_collisions as f64 / atoms.len() as f64;
        Ok(vec![
            Figure::new("share", "share within a radius of their start", Number, share, Err("")),
            Figure::new("collisions", "collisions of each atom", Number, collisions.round(), Err("")),
        ])
    }

    pub(super) fn jamming(&self) -> Figures {
        let growth = self.model.parts.growth.ok_or("the atoms do not grow")?;
        require(self.has_grown_to_jam, "the atoms have not yet jammed")?;
        let (model, atoms) = (self.now, self.atoms()?);
        let (counts, dimensions, all) = (contacts(model, atoms), model.container.dimensions as f64, atoms.len() as f64);
        let held = counts.iter().filter(|&&count| count > 0).count() as f64;
        let one_size = model.range(|kind| kind.radius).is_some_and(|range| range.0 == range.1);
        let is_disordered = match model.container.dimensions {
            3 => order::crystalline(model, atoms) < 0.05,
            _ => order::hexagonal(model, atoms) < 0.75,
        };
        let is_disordered = require(is_disordered, "the atoms have formed crystals");
        let packing = require(one_size && dimensions == 3.0, "").and(is_disordered).and_then(|()| {
            require(
                (0.003..=0.05).contains(&growth.rate) && all >= 200.0,
                "it is for 200 spheres or more, at rates from 0.003 to 0.05",
            )?;
            Ok(Estimate { value: 0.642, error: 0.003_f64.hypot(0.08 / all.sqrt()) })
        });
        // Maxwell's count: one contact for each way in which the held atoms could move, and one for the pressure.
        let needed = 2.0 * (dimensions * (held - 1.0) + 1.0) / held;
        let contacts = is_disordered.map(|()| Estimate::within(needed, 0.005));
        Ok(vec![
            Figure::new("packing", "packing at the jam", Number, model.packing(), packing),
            Figure::new(
                "contacts",
                "contacts of a held atom",
                Number,
                counts.iter().sum::<usize>() as f64 / held,
                contacts,
            ),
            Figure::new("rattlers", "share that rattle", Number, 1.0 - held / all, Err("")),
        ])
    }
}
