//! Laws: what theory predicts for a scene, beside what the run did.
//!
//! Each law works on any scene, in which it finds its own walls and balls. It measures what it can, and gives a theory
//! only while its conditions are seen to hold.

mod dense;
mod kinetic;
mod mechanics;
mod pistons;
mod real;
mod transport;

use super::{Figure, evidence::Evidence, require};
use crate::{scene::Law, theory::Theory};

type Figures = Theory<Vec<Figure>>;

impl Evidence<'_> {
    /// The results of all the scene's laws. Each one's key begins with the name of its law.
    pub(super) fn laws(&self) -> Vec<Figure> {
        let of_law = |&law: &Law| match self.law(law) {
            Ok(figures) => {
                figures.into_iter().map(|own| Figure { key: format!("{}_{}", law.name(), own.key), ..own }).collect()
            }
            Err(why) => vec![Figure::missing(law.name(), why)],
        };
        self.scene.figures.iter().flat_map(of_law).collect()
    }

    fn law(&self, law: Law) -> Figures {
        require(self.first.atoms > 0 && self.last.time > 0.0, "the run is empty")?;
        let has_paths = (0..self.scene.balls() as u32)
            .all(|ball| self.record.paths.get(&ball).is_some_and(|path| !path.is_empty()));
        require(!law.needs_paths() || (has_paths && self.start().is_ok()), "the balls left no trails")?;
        require(!(law.needs_one_size() && self.scene.is_polydisperse()), "it takes gases of one size each")?;
        match law {
            Law::FreeFlight => self.free_flight(),
            Law::Stopping => self.stopping(),
            Law::Deflection => self.deflection(),
            Law::Pendulum => self.pendulum(),
            Law::CenterOfMass => self.center_of_mass(),
            Law::Bouncing => self.bouncing(),
            Law::Cradle => self.cradle(),
            Law::Galperin => self.galperin(),
            Law::Speed => self.speed(),
            Law::Adiabat => self.adiabat(),
            Law::Isotherm => self.isotherm(),
            Law::Carnot => self.carnot(),
            Law::Shock => self.shock(),
            Law::Order => self.order(),
            Law::Spreading => self.spreading(),
            Law::Effusion => self.effusion(),
            Law::Atmosphere => self.atmosphere(),
            Law::Brownian => self.brownian(),
            Law::Reversal => self.reversal(),
            Law::Conduction => self.conduction(),
            Law::Haff => self.haff(),
            Law::Condensation => self.condensation(),
            Law::Boiling => self.boiling(),
            Law::Joule => self.joule(),
            Law::Demixing => self.demixing(),
            Law::HeatCapacity => self.specific_heats(),
            Law::Maxwell => self.maxwell(),
            Law::Equipartition => self.equipartition(),
            Law::Charles => self.charles(),
            Law::GayLussac => self.gay_lussac(),
            Law::Sound => self.sound(),
            Law::Jamming => self.jamming(),
            Law::Caging => self.caging(),
        }
        .and_then(|figures| require(!figures.is_empty(), "nothing in the run falls under it").map(|()| figures))
    }
}
