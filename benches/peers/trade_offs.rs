//! Every trade-off between the toll and the time of crossing a grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use state_space_search::visited::Dominance;
use state_space_search::{Dijkstra, from_weighted_fn};

use crate::support::{Contest, Options, count_expansions, random};

/// The toll and the time of entering each cell.
struct Terrain {
    side: u32,
    cells: Vec<[u32; 2]>,
}

impl Terrain {
    fn new(side: u32, dearest: u64) -> Self {
        let mut random = random(3);
        let cells = (0..side * side).map(|_| [(); 2].map(|()| 1 + random(dearest) as u32));
        Self { side, cells: cells.collect() }
    }

    fn last(&self) -> u32 {
        self.side * self.side - 1
    }

    fn moves(&self, at: u32) -> impl Iterator<Item = (u32, [u32; 2])> + use<'_> {
        count_expansions(1);
        let (side, x, y) = (self.side, at % self.side, at / self.side);
        let all = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
        let inside = all.into_iter().filter(move |&(x, y)| x < side && y < side);
        inside.map(move |(x, y)| (y * side + x, self.cells[(y * side + x) as usize]))
    }

    /// It takes labels in order of toll, and keeps only the least time at each cell.
    fn by_hand(&self) -> Vec<(u32, u32)> {
        let (mut soonest, mut front) = (vec![u32::MAX; self.cells.len()], Vec::new());
        let mut open = BinaryHeap::from([Reverse((0, 0, 0))]);
        while let Some(Reverse((toll, time, at))) = open.pop() {
            if time >= soonest[at as usize] {
                continue;
            }
            soonest[at as usize] = time;
            front.extend((at == self.last()).then_some((toll, time)));
            for (next, [more_toll, more_time]) in self.moves(at) {
                if time + more_time < soonest[next as usize] {
                    open.push(Reverse((toll + more_toll, time + more_time, next)));
                }
            }
        }
        front
    }

    fn with_dominance(&self) -> Vec<(u32, u32)> {
        let trip = from_weighted_fn((0, 0), |&(at, time): &(u32, u32)| {
            self.moves(at).map(move |(next, [toll, more])| ((next, time + more), toll))
        });
        let sooner = Dominance::new(|it: &(u32, u32)| it.0, |a, b| a.1 <= b.1);
        let visits = Dijkstra::new(&trip).visited(sooner).into_iter().map(Result::unwrap);
        visits.filter(|it| it.state.0 == self.last()).map(|it| (it.cost, it.state.1)).collect()
    }
}

pub fn run(options: &Options) {
    for (side, dearest) in [(30, 9), (60, 9), (90, 9), (60, 100)] {
        let terrain = Terrain::new(side, dearest);
        Contest::new(
            &format!("trade-offs across {side} by {side} cells, with costs up to {dearest}"),
            0,
        )
        .with("by hand", || terrain.by_hand())
        .with("Dijkstra, Dominance", || terrain.with_dominance())
        .run(options);
    }
}
