//! The event queue. Every so often it scans the atoms' event times for the earliest few, and sorts those into an agenda.
//!
//! A tree or a heap of all the events would miss the cache at each of its lower levels. Here a change is one store,
//! and the agenda tells which atoms come next, in time to fetch them.

use std::{cmp::Reverse, collections::BinaryHeap};

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use serde::{Deserialize, Serialize};

/// An agenda is meant to hold the events of one atom in so many, and a few more.
const SHARE: usize = 16;
const FEW: usize = 16;

/// A time and the atom that it belongs to. It is void once that atom has another time.
/// Times are never negative, so their bits sort as they do.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Entry {
    time: u64,
    atom: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Queue {
    /// For each atom, and then for spare ones that fill up the last block of the scan.
    times: Vec<f64>,
    /// Each event up to this time is in the agenda, or among the latecomers.
    horizon: f64,
    /// How far past the earliest event the next horizon will lie.
    span: f64,
    /// The earliest is last.
    agenda: Vec<Entry>,
    /// Events that were set after the agenda was drawn up: the time, the order of arrival, and the atom.
    latecomers: BinaryHeap<Reverse<(u64, u64, u32)>>,
    arrivals: u64,
}

impl Queue {
    pub fn new(mut times: Vec<f64>) -> Self {
        times.iter_mut().for_each(|time| *time = time.abs());
        times.resize(times.len().next_multiple_of(64), f64::INFINITY);
        Self { times, horizon: -1.0, ..Self::default() }
    }

    /// Removes the earliest event and returns its time and atom, if `is_due` accepts that time.
    /// The atom has no event until it is `set` again.
    #[inline]
    pub fn pop(&mut self, is_due: impl Fn(f64) -> bool) -> Option<(f64, usize)> {
        loop {
            // A tie goes to the event that has waited, so no pair can keep the others from their turn.
            let (Entry { time, atom }, is_late) = match (self.agenda.last(), self.latecomers.peek()) {
                (Some(&planned), late) if late.is_none_or(|late| planned.time <= late.0.0) => (planned, false),
                (_, Some(&Reverse((time, _, atom)))) => (Entry { time, atom }, true),
                _ => {
                    self.draw_up()?;
                    continue;
                }
            };
            let (time, atom) = (f64::from_bits(time), atom as usize);
            if !is_due(time) {
                return None;
            }
            if is_late {
                self.latecomers.pop();
            } else {
                self.agenda.pop();
            }
            if self.times[atom] == time {
                return Some((time, atom));
            }
        }
    }

    /// Whether a queue that was read from a file is one for so many atoms.
    pub fn holds(&self, atoms: usize) -> bool {
        let mut named = self.agenda.iter().map(|entry| entry.atom).chain(self.latecomers.iter().map(|late| late.0.2));
        self.times.len() == atoms.next_multiple_of(64)
            && self.times[atoms..].iter().all(|&time| time == f64::INFINITY)
            && named.all(|atom| (atom as usize) < atoms)
            && (self.horizon + self.span).is_finite()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.times) + size_of::<Entry>() * self.agenda.capacity() + 24 * self.latecomers.capacity()
    }

    /// How many events are left in the agenda.
    pub fn planned(&self) -> usize {
        self.agenda.len()
    }

    /// The atom of the event at this place in the agenda. Places count down to 0 as time goes on.
    #[inline]
    pub fn atom_at(&self, place: usize) -> Option<usize> {
        self.agenda.get(place).map(|entry| entry.atom as usize)
    }

    #[inline]
    pub fn prefetch(&self, atom: usize) {
        crate::grid::prefetch(&self.times, atom);
    }

    #[inline]
    pub fn set(&mut self, atom: usize, time: f64) {
        self.times[atom] = time.abs();
        if time <= self.horizon {
            self.arrivals += 1;
            self.latecomers.push(Reverse((time.abs().to_bits(), self.arrivals, atom as u32)));
        }
    }

    /// Fills the agenda, unless no atom has an event.
    #[inline(never)]
    fn draw_up(&mut self) -> Option<()> {
        let wanted = self.times.len() / SHARE + FEW;
        self.horizon += self.span;
        self.scan();
        if self.agenda.is_empty() {
            // The last span is no guide: this is the start, or there is a lull.
            let mut finite: Vec<_> = self.times.iter().copied().filter(|time| time.is_finite()).collect();
            let (earliest, last) = (finite.iter().copied().reduce(f64::min)?, wanted.min(finite.len() - 1));
            self.horizon = *finite.select_nth_unstable_by(last, f64::total_cmp).1;
            self.span = self.horizon - earliest;
            self.scan();
        }
        self.span *= (wanted as f64 / self.agenda.len() as f64).clamp(0.25, 2.0).sqrt();
        self.agenda.sort_unstable_by_key(|entry| Reverse(entry.time));
        Some(())
    }

    fn scan(&mut self) {
        dispatch!(Level::new(), simd => for (first, times) in (0..).step_by(64).zip(self.times.as_chunks::<64>().0) {
            let mut due = 0;
            for (k, eight) in times.as_chunks().0.iter().enumerate() {
                due |= f64x8::load_array_ref(simd, eight).simd_le(self.horizon).to_bitmask() << (8 * k);
            }
            while due != 0 {
                let k = due.trailing_zeros();
                self.agenda.push(Entry { time: times[k as usize].to_bits(), atom: first + k });
                due &= due - 1;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::Queue;

    #[test]
    fn events_come_in_order_through_lulls_and_bursts() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for atoms in [1, 2, 3, 7, 64, 100, 1000] {
            let mut times: Vec<f64> = (0..atoms).map(|_| rng.random()).collect();
            let mut queue = Queue::new(times.clone());
            for step in 0..6000 {
                let earliest = times.iter().copied().fold(f64::INFINITY, f64::min);
                assert_eq!(queue.pop(|time| time < earliest), None);
                let (time, atom) = queue.pop(|_| true).unwrap();
                assert_eq!((time, time), (times[atom], earliest));
                for changed in [atom, rng.random_range(0..atoms)] {
                    times[changed] = time + rng.random::<f64>() * [1.0, 1e-9, 0.0, 1e6][step / 500 % 4];
                    queue.set(changed, times[changed]);
                }
            }
        }
    }

    #[test]
    fn a_tie_goes_to_the_event_that_has_waited() {
        let mut queue = Queue::new(vec![1.0; 5]);
        let mut turns = [0; 5];
        for _ in 0..50 {
            let atom = queue.pop(|_| true).unwrap().1;
            turns[atom] += 1;
            queue.set(atom, 1.0);
        }
        assert_eq!(turns, [10; 5]);
    }

    #[test]
    fn atoms_with_no_event_never_come() {
        assert_eq!(Queue::new(vec![f64::INFINITY; 3]).pop(|_| true), None);
    }
}
