// An atom that outruns its leash is a stray. It looks as far around as it has strayed, and alerts all that it finds to
// do the same. So of two atoms that meet, the one that is further from its home sees the other, and is then seen.
//
// An alert is one word: the round from which it holds, its level, and the level until then. No thread can tell
// whether another has raised one in the same round, so the paths do not depend on the order of the threads.

const LEVELS = 4096.0; // in the range
const LEVEL_BITS = 13u;
const LEVEL_MASK = (1u << LEVEL_BITS) - 1u;

fn alert_level(i: u32, round: u32) -> u32 {
    let word = atomicLoad(&marks[setup.alerts + i]);
    return select(word >> LEVEL_BITS, word, word >> (2u * LEVEL_BITS) > round) & LEVEL_MASK;
}

// How far from their homes the strays may be that can reach atom `i`.
fn alert_of(i: u32, round: u32) -> f32 { return f32(alert_level(i, round)) * (setup.range / LEVELS); }

fn alert(i: u32, round: u32, distance: f32) {
    let before = alert_level(i, round);
    let level = min(u32(distance * (LEVELS / setup.range)) + 1u, LEVEL_MASK);
    if level > before { atomicMax(&marks[setup.alerts + i], ((((round + 1u) << LEVEL_BITS) | level) << LEVEL_BITS) | before); }
}
