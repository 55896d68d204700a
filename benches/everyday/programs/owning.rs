//! Puzzles whose states own heap memory, from a few bytes to a few hundred.

use super::grid::HEADINGS;
use super::{Work, digest};
use crate::library::Library;
use crate::support::{count_expansions, random};

/// Ten lights, and buttons that each toggle some of them.
struct Panel {
    buttons: Vec<Vec<usize>>,
    wanted: Vec<bool>,
}

impl Panel {
    fn many() -> Vec<Self> {
        let mut random = random(8);
        let panel = |_| Self {
            buttons: (0..11).map(|_| (0..10).filter(|_| random(5) < 2).collect()).collect(),
            wanted: (0..10).map(|_| random(2) == 0).collect(),
        };
        (0..50).map(panel).collect()
    }

    /// A press costs as much as the number of lights that it toggles, and one more.
    fn presses(&self, lights: &[bool]) -> impl Iterator<Item = (Vec<bool>, u32)> {
        count_expansions(1);
        self.buttons.iter().map(|button| {
            let mut next = lights.to_vec();
            button.iter().for_each(|&light| next[light] ^= true);
            (next, 1 + button.len() as u32)
        })
    }
}

pub fn switches_bfs<L: Library>() -> Work {
    let panels = Panel::many();
    Box::new(move || {
        digest(panels.iter().map(|panel| {
            let moves = |lights: &Vec<bool>| panel.presses(lights).map(|(next, _)| next).collect();
            L::bfs(vec![false; 10], moves, |lights| *lights == panel.wanted)
        }))
    })
}

pub fn switches_dijkstra<L: Library>() -> Work {
    let panels = Panel::many();
    Box::new(move || {
        digest(panels.iter().map(|panel| {
            let moves = |lights: &Vec<bool>| Vec::from_iter(panel.presses(lights));
            L::dijkstra(vec![false; 10], moves, |lights| *lights == panel.wanted)
        }))
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Block {
    /// An index into `SIZES`.
    kind: u8,
    x: i8,
    y: i8,
}

/// The small squares come in two colours.
const SIZES: [(i8, i8); 5] = [(2, 2), (2, 1), (1, 2), (1, 1), (1, 1)];

impl Block {
    /// A bit for each cell that it covers in a tray of 4 by 5, or `None` if it sticks out.
    fn cells(self) -> Option<u32> {
        let (width, height) = SIZES[usize::from(self.kind)];
        let fits = self.x >= 0 && self.y >= 0 && self.x + width <= 4 && self.y + height <= 5;
        let shape = ((1 << width) - 1) * if height == 2 { 0x11 } else { 1 };
        fits.then(|| shape << (4 * self.y + self.x))
    }
}

/// Klotski. The blocks are kept sorted, so that those of one kind are interchangeable.
pub fn sliding_blocks<L: Library>() -> Work {
    let large = [(0, 1, 0), (1, 1, 2), (2, 0, 0), (2, 0, 2), (2, 3, 0), (2, 3, 2)];
    let small = [(3, 0, 4), (3, 3, 4), (4, 1, 3), (4, 2, 3)];
    let start =
        Vec::from_iter(large.iter().chain(&small).map(|&(kind, x, y)| Block { kind, x, y }));
    let moves = |blocks: &Vec<Block>| {
        count_expansions(1);
        let covered: u32 = blocks.iter().filter_map(|block| block.cells()).sum();
        let mut all = Vec::new();
        for (n, block) in blocks.iter().enumerate() {
            let others = covered - block.cells().unwrap();
            for (dx, dy) in HEADINGS {
                let moved = Block { x: block.x + dx as i8, y: block.y + dy as i8, ..*block };
                if moved.cells().is_some_and(|cells| cells & others == 0) {
                    let mut next = blocks.clone();
                    next[n] = moved;
                    next.sort_unstable();
                    all.push(next);
                }
            }
        }
        all
    };
    let is_out = |blocks: &Vec<Block>| (blocks[0].x, blocks[0].y) == (1, 3);
    Box::new(move || L::bfs(start.clone(), moves, is_out).unwrap() as u64)
}

/// A crane sorts crates into stacks at most three high. Each kind is ten times as dear to move as
/// the last.
pub fn stacks<L: Library>() -> Work {
    let moves = |stacks: &Vec<Vec<u8>>| {
        count_expansions(1);
        let mut all = Vec::new();
        for (from, stack) in stacks.iter().enumerate() {
            let Some(&kind) = stack.last() else { continue };
            for to in (0..stacks.len()).filter(|&to| to != from && stacks[to].len() < 3) {
                let mut next = stacks.clone();
                next[from].pop();
                next[to].push(kind);
                all.push((next, 10_u32.pow(kind.into()) * (1 + from.abs_diff(to) as u32)));
            }
        }
        all
    };
    let is_sorted = |stacks: &Vec<Vec<u8>>| (0..).zip(stacks).all(|(n, stack)| *stack == [n, n]);
    let start = vec![vec![3, 3], vec![2, 0], vec![1, 1], vec![0, 2]];
    Box::new(move || L::dijkstra(start.clone(), moves, is_sorted).unwrap().into())
}

const WIDTH: usize = 16;
/// The corner that the crate must be pushed into.
const DOCK: usize = 13 * WIDTH + 14;

/// The state is the whole drawing: walls round 14 by 13 cells, a robot and a crate.
fn floor() -> Vec<u8> {
    let is_inside = |n: usize| (1..15).contains(&(n % WIDTH)) && (1..14).contains(&(n / WIDTH));
    let mut floor = Vec::from_iter((0..240).map(|n| if is_inside(n) { b'.' } else { b'#' }));
    floor[WIDTH + 1] = b'@';
    floor[4 * WIDTH + 4] = b'O';
    floor
}

/// A step costs 1, and a push 3.
fn robot_moves(floor: &[u8]) -> impl Iterator<Item = (Vec<u8>, u32)> {
    count_expansions(1);
    let robot = floor.iter().position(|&cell| cell == b'@').unwrap();
    [1, -1, WIDTH as isize, -(WIDTH as isize)].into_iter().filter_map(move |step| {
        let [ahead, beyond] = [step, 2 * step].map(|way| robot.wrapping_add_signed(way));
        let pushes = floor[ahead] == b'O' && floor[beyond] == b'.';
        (pushes || floor[ahead] == b'.').then(|| {
            let mut next = floor.to_vec();
            if pushes {
                next.swap(ahead, beyond);
            }
            next.swap(robot, ahead);
            (next, if pushes { 3 } else { 1 })
        })
    })
}

pub fn floor_bfs<L: Library>() -> Work {
    let moves = |floor: &Vec<u8>| robot_moves(floor).map(|(next, _)| next).collect();
    Box::new(move || L::bfs(floor(), moves, |floor| floor[DOCK] == b'O').unwrap() as u64)
}

pub fn floor_dijkstra<L: Library>() -> Work {
    let moves = |floor: &Vec<u8>| Vec::from_iter(robot_moves(floor));
    Box::new(move || L::dijkstra(floor(), moves, |floor| floor[DOCK] == b'O').unwrap().into())
}
