//! A space or a set that breaks its word gets an error, wherever an engine can notice.

use std::cell::Cell;

use state_space_search::visited::{BitSet, Bloom, Fingerprints, Packed};
use state_space_search::{
    Bfs, BidirectionalBfs, Dfs, Dijkstra, ErrorKind, Pack, Rank, Result, StateSpace, TwoBitBfs,
    Unrank, VisitedSet, from_fn,
};

use crate::support::engines::{Ask, NOWHERE, each};
use crate::support::graph_space::Net;
use crate::support::kind;

const BROKEN: Option<ErrorKind> = Some(ErrorKind::BrokenContract);

#[test]
fn a_rank_or_a_key_out_of_range() {
    // The last state is met late, when the sets are large and work in batches and on threads.
    for size in [4, 1 << 18] {
        let net = Net::new(size, move |n| {
            [2 * n + 1, 2 * n + 2].into_iter().filter(move |&next| next <= size)
        });
        let ask = Ask::new(&net, NOWHERE);
        each(&ask, |engine| {
            if engine.uses_keys {
                assert!(engine.outcomes(&ask).iter().all(|&it| it == BROKEN));
            }
        });
    }
}

struct Liar;

impl StateSpace for Liar {
    type State = u32;
    type Action = ();
    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [1]
    }
    fn successors(&self, &n: &u32, mut emit: impl FnMut((), u32)) {
        emit((), (n + 1) % 10);
    }
}

impl Pack for Liar {
    type Key = u32;
    fn pack(&self, &n: &u32) -> u32 {
        n
    }
    fn unpack(&self, key: u32) -> u32 {
        key
    }
    fn key_bits(&self) -> u32 {
        33
    }
}

impl Rank for Liar {
    fn rank_count(&self) -> u64 {
        10
    }
    fn rank(&self, &n: &u32) -> u64 {
        n.into()
    }
}

impl Unrank for Liar {
    fn unrank(&self, _: u64) -> u32 {
        1
    }
}

#[test]
fn more_key_bits_than_a_key_has_or_a_wrong_unrank() {
    assert_eq!(kind(Bfs::new(&Liar).visited(Packed::new()).census()), BROKEN);
    assert_eq!(kind(TwoBitBfs::new(&Liar).census()), BROKEN);
}

#[test]
fn two_states_with_one_rank_in_a_dense_search() {
    let line = from_fn(0_u64, |&n| (n < 9).then_some(n + 1)).ranked(5, |&n| n / 2);
    assert_eq!(kind(Dijkstra::new(&line).dense().distances()), BROKEN);
}

#[test]
fn more_ranks_than_memory() {
    let space = from_fn(0_u64, |_| None).ranked(u64::MAX, |&n| n);
    assert_eq!(
        kind(Bfs::new(&space).visited(BitSet::new()).census()),
        Some(ErrorKind::OutOfMemory)
    );
    assert_eq!(kind(Dijkstra::new(&space).dense().distances()), Some(ErrorKind::OutOfMemory));
    assert_eq!(
        kind(Bfs::new(&space).visited(Bloom::new(usize::MAX)).census()),
        Some(ErrorKind::OutOfMemory)
    );
}

#[test]
fn successors_that_change() {
    let calls = Cell::new(0);
    let fickle = from_fn(0, |_| [calls.replace(calls.get() + 1) + 1]);
    assert_eq!(kind(Bfs::new(&fickle).visited(Bloom::new(1000)).find(|&n| n == 5)), BROKEN);
}

#[test]
fn a_false_claim_to_be_undirected() {
    let ring = Net::new(1000, |n| [(n + 1) % 1000]);
    assert_eq!(kind(Bfs::new(&ring).forget_old_layers().census()), BROKEN);
    assert_eq!(kind(Bfs::new(&ring).forget_old_layers().into_iter().last().unwrap()), BROKEN);
    assert_eq!(kind(BidirectionalBfs::new(&Net::parse("a>b c>b")).find(&'c'.into())), BROKEN);
    assert_eq!(kind(TwoBitBfs::new(&ring).table().unwrap().distance(&ring, &5)), BROKEN);
}

#[test]
fn a_set_that_knows_everything() {
    struct KnowAll;
    impl VisitedSet<Net> for KnowAll {
        fn reset(&mut self, _: &Net) -> Result<()> {
            Ok(())
        }
        fn insert(&mut self, _: &Net, _: &u32) -> Result<bool> {
            Ok(false)
        }
        fn is_exact(&self) -> bool {
            true
        }
        fn memory_bytes(&self) -> usize {
            0
        }
    }
    assert_eq!(kind(Bfs::new(&Net::grid(2)).visited(KnowAll).find(|_| true)), BROKEN);
    assert_eq!(kind(Dfs::new(&Net::grid(2)).visited(KnowAll).find(|_| true)), BROKEN);
}

#[test]
fn options_that_cannot_be_honoured() {
    let (net, invalid) = (Net::grid(3), Some(ErrorKind::InvalidInput));
    assert_eq!(
        kind(Bfs::new(&net).visited(Fingerprints::new()).forget_old_layers().census()),
        invalid
    );
    assert_eq!(kind(Bfs::new(&net).forget_old_layers().distances()), invalid);
    assert_eq!(kind(Bfs::new(&net).visited(Bloom::new(0)).census()), invalid);
    assert_eq!(kind(Bfs::new(&net).visited(Fingerprints::with_bits(65)).census()), invalid);
    assert_eq!(kind(TwoBitBfs::new(&net).table().unwrap().distance(&Net::grid(4), &0)), invalid);
}
