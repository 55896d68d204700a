//! Our own engines against one another on large spaces: threads, two bits, forgetting, disk.
//!
//! `cargo bench --all-features --bench large -- [WORD]... [--rounds N]`

mod support;

use std::hint::black_box;

use state_space_search::puzzles::{Hanoi, Pancakes, SlidingTiles, TwoJugs};
use state_space_search::visited::{BitSet, Fingerprints, Hashed, Packed, ParallelSet};
use state_space_search::{Bfs, Census, Rank, StateSpace, TwoBitBfs, VisitedSet};
use support::{Contest, Options};

fn main() {
    let options = Options::from_args();
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    threads(&options);
    two_bits(&options);
    leaner(&options);
}

fn census<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> Census {
    Bfs::new(space).visited(set).census().unwrap()
}

fn one_and_two<'a, S, V>(
    name: &str,
    space: &'a S,
    states: u64,
    set: fn() -> V,
) -> Contest<'a, Census>
where
    S: StateSpace<State: Send + Sync> + Sync,
    V: ParallelSet<S> + 'a,
{
    Contest::new(&format!("threads: {name}"), states)
        .with("one thread", move || census(space, set()))
        .with("two threads", move || Bfs::new(space).visited(set()).parallel().census().unwrap())
}

fn threads(options: &Options) {
    let pancakes = black_box(Pancakes::new(11).unwrap());
    let states = pancakes.rank_count();
    one_and_two("11 pancakes, Hashed", &pancakes, states, Hashed::new).run(options);
    one_and_two("11 pancakes, Packed", &pancakes, states, Packed::new).run(options);
    one_and_two("11 pancakes, BitSet", &pancakes, states, BitSet::new).run(options);
    let jugs = black_box(TwoJugs::new(99_991, 100_000).unwrap());
    one_and_two("two jugs, Hashed", &jugs, jugs.rank_count(), Hashed::new).run(options);
    one_and_two("two jugs, BitSet", &jugs, jugs.rank_count(), BitSet::new).run(options);
}

/// The layers of 12 pancakes, from CayleyPy (MIT).
const PANCAKES_12: [u64; 15] = [
    1, 11, 110, 1099, 9883, 77937, 533397, 3064788, 14141929, 49337252, 118420043, 169332213,
    111050066, 13032704, 167,
];

fn two_bits(options: &Options) {
    let tiles = black_box(SlidingTiles::new(3, 4).unwrap());
    Contest::new("two bits: 3x4 tiles", tiles.rank_count())
        .with("BitSet", || census(&tiles, BitSet::new()))
        .with("TwoBitBfs", || TwoBitBfs::new(&tiles).census().unwrap())
        .with("TwoBitBfs, two threads", || TwoBitBfs::new(&tiles).parallel().census().unwrap())
        .run(options);
    let pancakes = black_box(Pancakes::new(12).unwrap());
    Contest::new("two bits: 12 pancakes", pancakes.rank_count())
        .with("TwoBitBfs, two threads", || {
            assert_eq!(
                TwoBitBfs::new(&pancakes).parallel().census().unwrap().layers(),
                PANCAKES_12
            );
        })
        .run(options);
}

fn leaner(options: &Options) {
    let hanoi = black_box(Hanoi::new(12).unwrap());
    Contest::new("leaner: Hanoi, 12 discs", hanoi.rank_count())
        .with("Packed", || census(&hanoi, Packed::new()))
        .with("forget_old_layers", || {
            Bfs::new(&hanoi).visited(Packed::new()).forget_old_layers().census().unwrap()
        })
        .run(options);
    let words = support::words();
    Contest::new("leaner: half a million Vec<u8> states", 531_441)
        .with("Hashed", || census(&words, Hashed::new()).total())
        .with("Fingerprints", || census(&words, Fingerprints::new()).total())
        .run(options);
}
