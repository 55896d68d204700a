//! What only the inside can see: failures of single changes to the disk, and the work done on it.

use std::string::ToString;

use super::DiskBfs;
use super::probes::{CHANGES_LEFT, COMMITS, KEYS_PASSED, SYNC_ERROR};
use crate::puzzles::SlidingTiles;
use crate::store::strong_hash;
use crate::{Bfs, ErrorKind, Limits, Pack, Portable, StateSpace};

#[test]
fn a_search_survives_a_failure_of_any_change() {
    survives_failures(SlidingTiles::new(2, 4).unwrap(), 64 << 10);
}

#[test]
#[cfg(feature = "serde")]
fn a_serialized_search_survives_a_failure_of_any_change() {
    survives_failures(BackEdges { width: 600, ..BackEdges::chain(4000) }.serialized(), 256 << 10);
}

fn survives_failures(space: impl Portable, memory: usize) {
    let (census, limits) = (Bfs::new(&space).census(), Limits::new().memory_bytes(memory));
    // Each attempt gets a little further than the last, so the failures fall on every kind of step.
    for stride in [1, 2, 5] {
        let dir = tempfile::tempdir().unwrap();
        let mut engine = DiskBfs::new(&space, &dir).limits(limits.clone());
        let failures = (0..).step_by(stride).take_while(|&changes| {
            CHANGES_LEFT.set(changes);
            let Err(error) = engine.census() else { return false };
            assert!(
                error.kind() == ErrorKind::Io
                    && error.to_string().starts_with("cannot ")
                    && error.to_string().contains("resume"),
                "{error:?}"
            );
            true
        });
        assert!(failures.count() > 30);
        CHANGES_LEFT.set(u64::MAX);
        assert_eq!(DiskBfs::resume(&space, &dir).census(), census);
    }
}

#[test]
fn a_failed_lock_leaves_the_directory_empty() {
    let (space, dir) = (BackEdges::chain(10), tempfile::tempdir().unwrap());
    // The directory and the lock's file are made first.
    CHANGES_LEFT.set(2);
    let error = DiskBfs::new(&space, &dir).census().unwrap_err();
    assert!(error.to_string().starts_with("cannot lock"), "{error}");
    CHANGES_LEFT.set(u64::MAX);
    assert_eq!(DiskBfs::new(&space, &dir).census().unwrap().total(), 10);
}

#[test]
#[cfg(all(target_os = "linux", not(miri)))]
fn a_refusal_to_sync_a_directory_is_no_failure() {
    for (code, is_refusal) in [(libc::EINVAL, true), (libc::ENOTSUP, true), (libc::EIO, false)] {
        SYNC_ERROR.set(Some(code));
        match DiskBfs::new(&BackEdges::chain(10), tempfile::tempdir().unwrap()).census() {
            Ok(census) => assert!(is_refusal && census.total() == 10),
            Err(error) => assert!(!is_refusal && error.to_string().starts_with("cannot sync")),
        }
    }
}

/// Numbers that lead `width` on, and back to scattered smaller ones.
#[derive(Clone, Copy, Debug)]
struct BackEdges {
    len: u64,
    width: u64,
    back_moves: u64,
    /// Every multiple of this leads to many numbers at once, which is a wide layer.
    burst_every: u64,
}

impl BackEdges {
    fn chain(len: u64) -> Self {
        Self { len, width: 1, back_moves: 2, burst_every: u64::MAX }
    }
}

impl StateSpace for BackEdges {
    type State = u64;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        0..self.width
    }

    fn successors(&self, &n: &u64, mut emit: impl FnMut((), u64)) {
        let burst = if n > 0 && n.is_multiple_of(self.burst_every) { 700 } else { 1 };
        (n + self.width..self.len.min(n + self.width + burst)).for_each(|next| emit((), next));
        (0..self.back_moves).for_each(|seed| emit((), strong_hash(&n, seed) % (n + 1)));
    }
}

/// The order of the keys says nothing of depth.
impl Pack for BackEdges {
    type Key = u64;

    fn pack(&self, n: &u64) -> u64 {
        n.reverse_bits()
    }

    fn unpack(&self, key: u64) -> u64 {
        key.reverse_bits()
    }
}

#[test]
fn moves_far_back_cost_few_expansions_passes_and_commits() {
    let chain = BackEdges::chain;
    for (space, memory, most_passes, most_commits) in [
        (chain(40_000), 1 << 20, 4, 25),
        (chain(200_000), 1 << 20, 12, 60),
        (chain(20_000), 64 << 10, 12, 120),
        (BackEdges { back_moves: 1, ..chain(40_000) }, 256 << 10, 8, 60),
        (BackEdges { back_moves: 200, ..chain(4000) }, 128 << 10, 4, 30),
        (BackEdges { width: 20, ..chain(100_000) }, 512 << 10, 12, 60),
        (BackEdges { burst_every: 2000, ..chain(30_000) }, 64 << 10, 40, 200),
    ] {
        let dir = tempfile::tempdir().unwrap();
        let mut engine = DiskBfs::new(&space, &dir).limits(Limits::new().memory_bytes(memory));
        assert!(engine.census() == Bfs::new(&space).census(), "{space:?}");
        let (passes, commits) = (KEYS_PASSED.take() / space.len, COMMITS.take());
        let expansions = engine.stats().expansions;
        let is_cheap =
            expansions < space.len * 3 / 2 && passes <= most_passes && commits <= most_commits;
        assert!(is_cheap, "{space:?}: {expansions} expansions, {passes} passes, {commits} commits");
    }
}

#[test]
#[cfg(feature = "serde")]
fn serialized_states_have_an_index_too() {
    for memory in [256 << 10, 8 << 20] {
        let (space, dir) = (BackEdges::chain(40_000).serialized(), tempfile::tempdir().unwrap());
        let mut engine = DiskBfs::new(&space, &dir).limits(Limits::new().memory_bytes(memory));
        assert!(engine.census() == Bfs::new(&space).census());
        let (expansions, commits) = (engine.stats().expansions, COMMITS.take());
        assert!(expansions < 60_000 && commits < 250, "{expansions} expansions, {commits} commits");
    }
}

#[test]
fn a_search_with_an_index_survives_a_failure_of_any_change() {
    survives_failures_with_an_index(BackEdges::chain(6000), 64 << 10);
    #[cfg(feature = "serde")]
    survives_failures_with_an_index(BackEdges::chain(3000).serialized(), 256 << 10);
}

fn survives_failures_with_an_index(space: impl Portable, memory: usize) {
    let dir = tempfile::tempdir().unwrap();
    let mut engine = DiskBfs::new(&space, &dir).limits(Limits::new().memory_bytes(memory));
    let failures = (0..).take_while(|&changes| {
        CHANGES_LEFT.set(changes);
        engine.census().inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Io)).is_err()
    });
    assert!(failures.count() > 30);
    CHANGES_LEFT.set(u64::MAX);
    assert!(DiskBfs::resume(&space, &dir).census() == Bfs::new(&space).census());
}
