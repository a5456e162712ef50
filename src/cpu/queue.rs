//! The event queue: a tournament among the atoms' next event times.

/// A time and the atom that it belongs to. Times are never negative, so their bits sort as they do.
#[derive(Clone, Copy)]
struct Entry {
    time: u64,
    atom: u32,
}

/// A complete binary tree with one leaf for each atom, in which each node holds the earlier of its children.
pub struct Queue {
    nodes: Vec<Entry>,
}

impl Queue {
    pub fn new(times: impl ExactSizeIterator<Item = f64>) -> Self {
        let leaves = times.len().max(1);
        let mut nodes = vec![Entry { time: f64::INFINITY.to_bits(), atom: 0 }; 2 * leaves];
        for (atom, time) in times.enumerate() {
            nodes[leaves + atom] = Entry { time: time.abs().to_bits(), atom: atom as u32 };
        }
        for node in (1..leaves).rev() {
            nodes[node] = std::cmp::min_by_key(nodes[2 * node], nodes[2 * node + 1], |entry| entry.time);
        }
        Self { nodes }
    }

    /// The earliest time, and its atom.
    pub fn first(&self) -> (f64, usize) {
        (f64::from_bits(self.nodes[1].time), self.nodes[1].atom as usize)
    }

    /// The earliest atom in the same branch as this one. The tree has about 32 such branches, so its turn comes soon.
    pub fn next_near(&self, atom: usize) -> usize {
        let leaf = self.nodes.len() / 2 + atom;
        self.nodes[leaf >> leaf.ilog2().saturating_sub(5)].atom as usize
    }

    /// Fetches the low nodes that `set` will need. The high ones are always in the cache.
    pub fn prefetch(&self, atom: usize) {
        let leaf = self.nodes.len() / 2 + atom;
        (0..8).for_each(|level| crate::grid::prefetch(&self.nodes, leaf >> level));
    }

    pub fn set(&mut self, atom: usize, time: f64) {
        let mut node = self.nodes.len() / 2 + atom;
        let mut winner = Entry { time: time.abs().to_bits(), atom: atom as u32 };
        while node > 1 {
            self.nodes[node] = winner;
            let rival = self.nodes[node ^ 1];
            // A tie goes to the event that has waited, so no pair can keep the others from their turn.
            winner = std::hint::select_unpredictable(rival.time <= winner.time, rival, winner);
            node /= 2;
        }
        self.nodes[1] = winner;
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    #[test]
    fn the_first_is_the_earliest() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for atoms in [1, 2, 3, 7, 64, 100] {
            let mut times: Vec<f64> = (0..atoms).map(|_| rng.random()).collect();
            let mut queue = super::Queue::new(times.iter().copied());
            for _ in 0..500 {
                let (time, atom) = queue.first();
                assert_eq!((time, time), (times[atom], times.iter().copied().fold(1.0, f64::min)));
                let changed = rng.random_range(0..atoms);
                times[changed] = rng.random();
                queue.set(changed, times[changed]);
            }
        }
    }
}
