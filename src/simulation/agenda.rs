//! The actions that are still to come, in order of time.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::model::{Action, Timed};

#[derive(Default)]
pub struct Agenda {
    /// Each action, and how often it has been applied.
    actions: Vec<(Timed, u64)>,
    /// The bits of each one's next time, which sort as the times do, and its place in that list.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Agenda {
    pub fn new(actions: impl Iterator<Item = (Timed, u64)>) -> Self {
        let actions = Vec::from_iter(actions);
        let queue =
            actions.iter().zip(0..).map(|((timed, turn), k)| Reverse((timed.time(*turn).abs().to_bits(), k))).collect();
        Self { actions, queue }
    }

    pub fn turns(&self) -> Vec<u64> {
        self.actions.iter().map(|action| action.1).collect()
    }

    pub fn next_time(&self) -> f64 {
        self.queue.peek().map_or(f64::INFINITY, |next| f64::from_bits(next.0.0))
    }

    /// Takes those that are due by this time, in the order of their file.
    pub fn take_due(&mut self, time: f64) -> Vec<Action> {
        let mut due = Vec::new();
        while self.next_time() <= time {
            due.extend(self.queue.pop().map(|next| next.0.1));
        }
        due.sort_unstable();
        let take = |k: usize| {
            let (timed, turn) = &mut self.actions[k];
            *turn += 1;
            self.queue.push(Reverse((timed.time(*turn).to_bits(), k)));
            timed.action.clone()
        };
        due.into_iter().map(take).collect()
    }
}
