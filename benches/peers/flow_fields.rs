//! Building a flow field on a map of rooms, and repairing it after a door.

use std::time::Instant;

use state_space_search::{Dijkstra, FlowField, Rank, StateSpace, Weighted};

use crate::support::{Contest, Options, heap, median, random};

/// A room is this many cells a side, with its walls on the north and the west.
const ROOM: i32 = 16;

const STEPS: [(i32, i32, u32); 8] =
    [(1, 0, 5), (-1, 0, 5), (0, 1, 5), (0, -1, 5), (1, 1, 7), (1, -1, 7), (-1, 1, 7), (-1, -1, 7)];

type Cell = (i32, i32);

/// Each inner wall has one door.
struct Rooms {
    side: i32,
    is_open: Vec<bool>,
    doors: Vec<Cell>,
}

impl Rooms {
    fn new(side: i32) -> Self {
        let (mut random, cells) = (random(1), 0..side * side);
        let is_open = cells.map(|at| at % side % ROOM > 0 && at / side % ROOM > 0).collect();
        let mut rooms = Self { side, is_open, doors: Vec::new() };
        for wall in (ROOM..side).step_by(ROOM as usize) {
            for corner in (0..side).step_by(ROOM as usize) {
                let [a, b] = [(); 2].map(|()| corner + 1 + random(ROOM as u64 - 1) as i32);
                rooms.doors.extend([(wall, a), (b, wall)]);
            }
        }
        rooms.doors.clone().into_iter().for_each(|door| rooms.toggle(door));
        rooms
    }

    fn toggle(&mut self, (x, y): Cell) {
        self.is_open[(y * self.side + x) as usize] ^= true;
    }

    /// Dial's algorithm, with a ring of buckets. It keeps only the costs.
    fn by_hand(&self) -> Vec<u32> {
        let mut costs = vec![u32::MAX; self.is_open.len()];
        let mut buckets: [Vec<Cell>; 8] = Default::default();
        costs[self.rank(&self.target()) as usize] = 0;
        buckets[0].push(self.target());
        let (mut cost, mut waiting) = (0, 1);
        while waiting > 0 {
            while let Some(cell) = buckets[cost as usize % 8].pop() {
                waiting -= 1;
                if costs[self.rank(&cell) as usize] < cost {
                    continue;
                }
                self.successors(&cell, |step, next| {
                    let known = &mut costs[self.rank(&next) as usize];
                    if cost + step < *known {
                        (*known, waiting) = (cost + step, waiting + 1);
                        buckets[*known as usize % 8].push(next);
                    }
                });
            }
            cost += 1;
        }
        costs
    }

    fn target(&self) -> Cell {
        (self.side / 2 + ROOM / 2, self.side / 2 + ROOM / 2)
    }

    fn field(&self) -> FlowField<Cell, u32> {
        Dijkstra::new(self).flow_field().unwrap()
    }
}

impl StateSpace for Rooms {
    type State = Cell;
    type Action = u32;

    fn starts(&self) -> impl IntoIterator<Item = Cell> {
        [self.target()]
    }

    #[inline]
    fn successors(&self, &(x, y): &Cell, mut emit: impl FnMut(u32, Cell)) {
        for (dx, dy, cost) in STEPS {
            let (x, y) = (x + dx, y + dy);
            if x.min(y) >= 0 && x.max(y) < self.side && self.is_open[(y * self.side + x) as usize] {
                emit(cost, (x, y));
            }
        }
    }
}

impl Weighted for Rooms {
    type Cost = u32;

    fn cost(&self, _: &Cell, &cost: &u32, _: &Cell) -> u32 {
        cost
    }
}

impl Rank for Rooms {
    fn rank_count(&self) -> u64 {
        self.is_open.len() as u64
    }

    fn rank(&self, &(x, y): &Cell) -> u64 {
        (y * self.side + x) as u64
    }
}

pub fn run(options: &Options) {
    let (rooms, corner) = (Rooms::new(256), (1, 1));
    Contest::new("flow field: building on 256 by 256 cells", 256 * 256)
        .with("a bucket queue by hand", || Some(rooms.by_hand()[rooms.rank(&corner) as usize]))
        .with("flow_field", || rooms.field().cost(&rooms, &corner))
        .with("dense, distances", || {
            Dijkstra::new(&rooms).dense().distances().unwrap().get(&corner)
        })
        .run(options);

    let name = "flow field: repairing after a door";
    if options.wants(name) {
        println!(
            "\n## {name}\n\n| Side | Build, ms | Repair: median | Mean | Worst | Costs changed, mean | µs for each | Bytes a rank |"
        );
        println!("|--:|--:|--:|--:|--:|--:|--:|--:|");
        [256, 800].into_iter().for_each(repairs);
    }
}

/// Shuts and opens 240 doors, one at a time. Each repair is compared with a new build, which takes turns with it.
fn repairs(side: i32) {
    let mut rooms = Rooms::new(side);
    let (mut field, mut random) = (rooms.field(), random(2));
    let bytes = heap::peak_during(|| field.clone()).1 as f64 / rooms.is_open.len() as f64;
    let (mut builds, mut repairs, mut changes) = (Vec::new(), Vec::new(), 0);
    let milliseconds = |began: Instant| 1000.0 * began.elapsed().as_secs_f64();
    for _ in 0..240 {
        let (x, y) = rooms.doors[random(rooms.doors.len() as u64) as usize];
        for _ in 0..2 {
            rooms.toggle((x, y));
            let before = field.clone();
            let began = Instant::now();
            let fresh = rooms.field();
            builds.push(milliseconds(began));

            let began = Instant::now();
            let changed = STEPS.iter().map(|&(dx, dy, _)| (x + dx, y + dy)).chain([(x, y)]);
            Dijkstra::new(&rooms).repair(&mut field, &rooms, changed).unwrap();
            repairs.push(milliseconds(began));

            for cell in (0..side * side).map(|at| (at % side, at / side)) {
                assert_eq!(field.cost(&rooms, &cell), fresh.cost(&rooms, &cell));
                changes += usize::from(before.cost(&rooms, &cell) != fresh.cost(&rooms, &cell));
            }
        }
    }
    let (count, total) = (repairs.len() as f64, repairs.iter().sum::<f64>());
    let worst = repairs.iter().copied().fold(0.0, f64::max);
    let [build, typical] = [builds, repairs].map(|times| median(times.into_iter()));
    let (mean, changed, each) =
        (total / count, changes as f64 / count, 1000.0 * total / changes as f64);
    println!(
        "| {side} | {build:.2} | {typical:.3} | {mean:.3} | {worst:.2} | {changed:.0} | {each:.2} | {bytes:.3} |"
    );
}
