//! The pattern database of the 88,179,840 states of the corners of Rubik's cube.

use std::hash::{BuildHasher, Hash};

use state_space_search::visited::DefaultHashBuilder;
use state_space_search::{Rank, StateSpace, TwoBitBfs, Undirected, Unrank};

use crate::support::{Contest, Options, count_expansions};

const TWISTS: usize = 2187;

/// For each face, the corners that a quarter turn cycles, and the twist that each gets.
const FACES: [([usize; 4], [u8; 4]); 6] = [
    ([0, 1, 2, 3], [0; 4]),
    ([4, 7, 6, 5], [0; 4]),
    ([0, 3, 7, 4], [1, 2, 1, 2]),
    ([1, 5, 6, 2], [2, 1, 2, 1]),
    ([0, 4, 5, 1], [2, 1, 2, 1]),
    ([2, 6, 7, 3], [2, 1, 2, 1]),
];

/// A state is the numbers of its permutation and its twists, and each has a table of its 18 moves.
struct Corners([Vec<[u16; 18]>; 2]);

/// Numbers all that the turns make of `start`.
fn move_table<T: Copy + Eq + Hash>(start: T, turn: impl Fn(T, usize) -> T) -> Vec<[u16; 18]> {
    let (mut all, mut table) = (vec![start], Vec::new());
    let mut numbers = std::collections::HashMap::from([(start, 0)]);
    while let Some(&at) = all.get(table.len()) {
        table.push(std::array::from_fn(|n| {
            let next = (0..=n % 3).fold(at, |it, _| turn(it, n / 3));
            *numbers.entry(next).or_insert_with(|| (all.push(next), all.len() as u16 - 1).1)
        }));
    }
    table
}

impl Corners {
    fn new() -> Self {
        let turn = |before: [u8; 8], face: usize, is_twist: bool| {
            let ((cycle, twists), mut after) = (FACES[face], before);
            for n in 0..4 {
                let moved = before[cycle[n]];
                after[cycle[(n + 1) % 4]] = if is_twist { (moved + twists[n]) % 3 } else { moved };
            }
            after
        };
        let places = move_table([0, 1, 2, 3, 4, 5, 6, 7], |it, face| turn(it, face, false));
        Self([places, move_table([0; 8], |it, face| turn(it, face, true))])
    }

    fn next(&self, rank: usize) -> impl Iterator<Item = usize> {
        let moves = self.0[0][rank / TWISTS].iter().zip(&self.0[1][rank % TWISTS]);
        moves.map(|(&places, &twists)| usize::from(places) * TWISTS + usize::from(twists))
    }

    /// What people write by hand: scan the table, and once a fifth of it is filled, look from the empty entries.
    fn scan(&self) -> Vec<u8> {
        let (mut table, mut filled, mut depth) = (vec![u8::MAX; self.rank_count() as usize], 1, 0);
        table[0] = 0;
        while filled < table.len() {
            let looks_back = filled > table.len() / 5;
            for rank in 0..table.len() {
                if looks_back
                    && table[rank] == u8::MAX
                    && self.next(rank).any(|it| table[it] == depth)
                {
                    (table[rank], filled) = (depth + 1, filled + 1);
                } else if !looks_back && table[rank] == depth {
                    for next in self.next(rank) {
                        if table[next] == u8::MAX {
                            (table[next], filled) = (depth + 1, filled + 1);
                        }
                    }
                }
            }
            depth += 1;
        }
        table
    }
}

impl StateSpace for Corners {
    type State = (u16, u16);
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = (u16, u16)> {
        [(0, 0)]
    }

    fn successors(&self, &(places, twists): &(u16, u16), mut emit: impl FnMut((), (u16, u16))) {
        for turn in 0..18 {
            emit((), (self.0[0][usize::from(places)][turn], self.0[1][usize::from(twists)][turn]));
        }
    }
}

impl Rank for Corners {
    fn rank_count(&self) -> u64 {
        (self.0[0].len() * TWISTS) as u64
    }

    fn rank(&self, &(places, twists): &(u16, u16)) -> u64 {
        u64::from(places) * TWISTS as u64 + u64::from(twists)
    }
}

impl Unrank for Corners {
    fn unrank(&self, rank: u64) -> (u16, u16) {
        ((rank / TWISTS as u64) as u16, (rank % TWISTS as u64) as u16)
    }
}

impl Undirected for Corners {}

pub fn run(options: &Options) {
    let name = "the table of a cube's corners";
    if !options.wants(name) {
        return;
    }
    let (corners, hasher) = (Corners::new(), DefaultHashBuilder::default());
    assert_eq!(corners.0.each_ref().map(Vec::len), [40_320, TWISTS]);
    let build = |mut engine: TwoBitBfs<Corners>| {
        let table = engine.cost_table().unwrap();
        count_expansions(engine.stats().expansions);
        hasher.hash_one(table.as_bytes())
    };
    let contest = Contest::new(name, corners.rank_count())
        .with("a scan by hand", || hasher.hash_one(&corners.scan()[..]))
        .with("TwoBitBfs", || build(TwoBitBfs::new(&corners).look_backwards()));
    #[cfg(feature = "parallel")]
    let contest =
        contest.with("on threads", || build(TwoBitBfs::new(&corners).look_backwards().parallel()));
    contest.run(options);
}
