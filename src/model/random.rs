//! A generator of random numbers that can be copied and stored, as its seed and its place.

use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(from = "([u8; 32], u64)", into = "([u8; 32], u64)")]
pub struct Random(pub ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn place(&self) -> ([u8; 32], u64) {
        (self.0.get_seed(), self.0.get_word_pos() as u64)
    }
}

impl Clone for Random {
    fn clone(&self) -> Self {
        self.place().into()
    }
}

impl From<Random> for ([u8; 32], u64) {
    fn from(random: Random) -> Self {
        random.place()
    }
}

impl From<([u8; 32], u64)> for Random {
    fn from((seed, place): ([u8; 32], u64)) -> Self {
        let mut rng = ChaCha8Rng::from_seed(seed);
        rng.set_word_pos(place.into());
        Self(rng)
    }
}
