//! A scene with a paddle is a game: keep the ball off the floor, and hit the obstacles.

use glam::DVec3;

use crate::show::live::Live;

const LIVES: u32 = 3;

/// It begins when the paddle is first moved.
pub struct Game {
    /// Where the paddle is to go.
    pub aim: DVec3,
    /// The hits on obstacles before it began, and on the floor as last seen.
    earlier_hits: u64,
    floor_hits: u64,
    misses: u32,
    /// Whether the ball has been above the paddle since it last met the floor.
    is_in_play: bool,
}

/// The first paddle's index among the plates.
pub fn paddle(live: &Live) -> Option<usize> {
    live.model.parts.plates.iter().position(|plate| plate.is_paddle)
}

/// The nearest place to `aim` at which the paddle can trap no ball against a wall or an obstacle.
pub fn within_reach(live: &Live, plate: usize, mut aim: DVec3) -> DVec3 {
    let (model, own, home) =
        (&live.model, live.model.parts.plates[plate], live.info.scene.model().parts.plates[plate].center);
    let (container, room) =
        (&model.container, 1.2 * model.range(|kind| 2.0 * kind.radius).map_or(0.0, |range| range.1));
    for axis in container.axes() {
        let half = if axis == own.axis { 0.0 } else { own.half[axis] };
        let (low, mut high) = (container.side(2 * axis) + half + room, container.side(2 * axis + 1) - half - room);
        if axis == own.axis {
            let pegs = model.parts.obstacles.iter().filter(|peg| peg.position[axis] > home[axis]);
            high = pegs
                .map(|peg| peg.position[axis] - peg.radius - room)
                .fold(high.min(home[axis] + 0.15 * container.size[axis]), f64::min);
        }
        aim[axis] = aim[axis].clamp(low.min(home[axis]), high.max(home[axis]));
    }
    aim
}

/// The side behind the paddle.
fn floor_hits(live: &Live, plate: usize) -> u64 {
    live.now.tally.wall_collisions[2 * live.model.parts.plates[plate].axis]
}

impl Game {
    pub fn new(live: &Live, plate: usize) -> Self {
        let (aim, earlier_hits) = (live.model.parts.plates[plate].center, live.now.tally.obstacle_collisions);
        Self { aim, earlier_hits, floor_hits: floor_hits(live, plate), misses: 0, is_in_play: false }
    }

    /// Keeps the score. Returns whether the game has just been lost.
    pub fn update(&mut self, live: &Live, plate: usize) -> bool {
        let (own, hits) = (live.model.parts.plates[plate], floor_hits(live, plate));
        let is_missed = std::mem::replace(&mut self.floor_hits, hits) < hits && self.is_in_play && self.misses < LIVES;
        let mut balls = live.trails.heads(&live.model.container, live.now.time);
        self.is_in_play =
            (self.is_in_play && !is_missed) || balls.any(|ball| ball.position[own.axis] > own.center[own.axis]);
        self.misses += u32::from(is_missed);
        is_missed && self.misses == LIVES
    }

    pub fn status(&self, live: &Live) -> String {
        let (score, pegs) = (live.now.tally.obstacle_collisions - self.earlier_hits, &live.model.parts.obstacles);
        match LIVES - self.misses {
            0 => format!("Score {score}. Game over: R starts again"),
            _ if pegs.iter().any(|peg| peg.vanishes) && !pegs.iter().any(|peg| peg.vanishes && peg.present) => {
                format!("Score {score}. All cleared!")
            }
            left => format!("Score {score}   Lives {left}"),
        }
    }
}
