//! What is in a grid, for a checkpoint. The order within a cell breaks ties, so it is kept.

use serde::{Deserialize, Serialize};

use super::{Grid, Link, MORE, NOBODY, SLOTS, Site};

#[derive(Serialize, Deserialize)]
pub struct Contents {
    sites: Vec<Site>,
    links: Vec<Link>,
    slots: Vec<u32>,
}

impl Grid {
    pub fn contents(&self) -> Contents {
        Contents { sites: self.sites.clone(), links: self.links.clone(), slots: self.slots.clone() }
    }

    /// Puts contents back into a grid of the same shape and atoms. Returns false if they do not fit it.
    pub fn restore(&mut self, Contents { sites, links, slots }: Contents) -> bool {
        let atoms = self.sites.len();
        let alike = [sites.len(), links.len(), slots.len()] == [atoms, atoms, self.slots.len()]
            && sites.iter().zip(&self.sites).all(|(new, old)| new.kind == old.kind);
        (self.sites, self.links, self.slots) = (sites, links, slots);
        let is_inside = |i: usize| self.cell(i).as_uvec3().cmplt(self.counts.as_uvec3()).all();
        if !alike || !(0..atoms).all(is_inside) {
            return false;
        }
        // Every atom but the giants must be found once, in its own cell.
        let mut unseen: Vec<_> = (0..atoms).map(|i| !self.is_giant(i)).collect();
        for (slot, &first) in self.slots.iter().enumerate() {
            let mut entry = first;
            while entry != NOBODY {
                let atom = (entry & !MORE) as usize;
                if !unseen.get_mut(atom).is_some_and(std::mem::take) || self.index(self.cell(atom)) != slot / SLOTS {
                    return false;
                }
                let (has_more, next) = (entry & MORE != 0, self.links[atom].next);
                if has_more != (next != NOBODY) || (has_more && slot % SLOTS == 0) {
                    return false;
                }
                entry = next;
            }
        }
        !unseen.contains(&true)
    }
}
