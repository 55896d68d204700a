//! The search on disk with packed keys. What holds for serialized states too is in `both_keys`.

use std::cell::Cell;

use state_space_search::puzzles::TwoJugs;
use state_space_search::{Bfs, DiskBfs, Error, ErrorKind, Limits, Pack, Result, StateSpace};

use crate::support::assert_replays;
use crate::support::disk::{
    assert_refused_untouched, contents, fixture_space, restore, scratch_dir,
};
use crate::support::graph_space::Net;

fn tight() -> Limits {
    Limits::new().memory_bytes(64 << 10)
}

struct WideKeys;

impl StateSpace for WideKeys {
    type State = u128;
    type Action = ();
    fn starts(&self) -> impl IntoIterator<Item = u128> {
        [0, u128::MAX]
    }
    fn successors(&self, &key: &u128, mut emit: impl FnMut((), u128)) {
        (0..128).step_by(10).for_each(|bit| emit((), key ^ 1 << bit));
    }
}

impl Pack for WideKeys {
    type Key = u128;
    fn pack(&self, &key: &u128) -> u128 {
        key
    }
    fn unpack(&self, key: u128) -> u128 {
        key
    }
}

#[test]
fn keys_of_every_width() {
    assert_eq!(
        DiskBfs::new(&WideKeys, scratch_dir()).limits(tight()).census(),
        Bfs::new(&WideKeys).census()
    );
    assert_eq!(DiskBfs::new(&Net::new(1, |_| [0]), scratch_dir()).census().unwrap().layers(), [1]);
}

#[test]
fn a_deep_and_narrow_space_needs_few_files_and_little_repeated_work() {
    let (jugs, dir) = (TwoJugs::new(99_991, 100_000).unwrap(), scratch_dir());
    let mut disk = DiskBfs::new(&jugs, &dir).limits(Limits::new().memory_bytes(1 << 20));
    let census = disk.census().unwrap();
    assert_eq!(census, Bfs::new(&jugs).census().unwrap());
    assert!(contents(&dir).len() < 15 && disk.stats().expansions < census.total() * 3 / 2);
    let path = disk.find(|levels| levels.amounts() == [0, 50_000]).unwrap().unwrap();
    assert_eq!(Some(path.len()), jugs.fewest_moves(0, 50_000).unwrap());
}

/// Every release must resume this. It was stopped by `tight().expansions(9000)`.
#[test]
fn a_search_stored_in_format_1_is_resumed() {
    let net = fixture_space();
    let dir = restore(&contents("fixtures/disk-format-1"));
    let (mut disk, census) = (DiskBfs::resume(&net, &dir), Bfs::new(&net).census().unwrap());
    assert_eq!(disk.census().as_ref(), Ok(&census));
    assert!(disk.stats().expansions < 18_000);
    assert_replays(&net, &disk.find(|&n| n == 20_010).unwrap().unwrap());
}

/// Format 1 has no sum of the moves, so its states are compared with their successors.
#[test]
fn a_search_stored_in_format_1_is_refused_after_an_edit() {
    let dir = restore(&contents("fixtures/disk-format-1"));
    let stored = Bfs::new(&fixture_space()).reachable().unwrap();
    for &state in stored[..3000].iter().rev().step_by(700) {
        let edited = Net::new(20_011, move |n| {
            [(n + 1) % 20_011, n * n % 20_011].into_iter().chain((n == state).then_some(30_000))
        });
        let question = || DiskBfs::resume(&edited, &dir).limits(tight()).find(|&n| n == 30_000);
        assert_refused_untouched(&dir, question, ErrorKind::InvalidInput, "another problem");
    }
}

#[test]
fn a_search_stored_in_format_1_gains_a_sum_once_it_has_been_checked() {
    let (net, dir) = (fixture_space(), restore(&contents("fixtures/disk-format-1")));
    let resumed = || DiskBfs::resume(&net, &dir).limits(tight().expansions(6000));
    for (mut disk, version) in [(resumed().assume_unchanged(), 1), (resumed(), 3)] {
        _ = disk.census();
        assert_eq!(contents(&dir)["search.manifest"][8], version);
    }
    assert_eq!(DiskBfs::resume(&net, &dir).census(), Bfs::new(&net).census());
}

/// Every release must resume this. It was stopped by `tight().expansions(900)`.
#[test]
fn packed_keys_stored_in_format_3_are_resumed() {
    let net = Net::new(2003, |n| [(n + 1) % 2003, n * n % 2003]);
    let dir = restore(&contents("fixtures/disk-format-3-packed"));
    let mut disk = DiskBfs::resume(&net, &dir);
    assert!(disk.find(|&n| n == 256).unwrap().is_some() && disk.stats().expansions == 0);
    assert_eq!(disk.census(), Bfs::new(&net).census());
}

/// A chain that reports a time limit of its own, once, so that no clock is needed.
struct OutOfTime {
    calls: Cell<u32>,
    stops_at: Cell<u32>,
}

impl StateSpace for OutOfTime {
    type State = u32;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [0]
    }

    fn successors(&self, &n: &u32, mut emit: impl FnMut((), u32)) {
        emit((), 999.min(n + 1));
    }

    fn try_successors(&self, n: &u32, emit: impl FnMut((), u32)) -> Result<()> {
        self.calls.set(self.calls.get() + 1);
        if *n == self.stops_at.get() {
            self.stops_at.set(u32::MAX);
            return Err(Error::new(ErrorKind::TimeLimit, "out of time"));
        }
        self.successors(n, emit);
        Ok(())
    }
}

#[test]
fn slices_of_time_do_not_each_begin_with_the_check() {
    let (chain, dir) = (OutOfTime { calls: 0.into(), stops_at: 900.into() }, scratch_dir());
    let space = (&chain).within(0..1000);
    let mut disk = DiskBfs::new(&space, &dir);
    assert_eq!(disk.find(|&n| n == 900).unwrap().unwrap().len(), 900);
    assert_eq!(disk.census().unwrap_err().kind(), ErrorKind::TimeLimit);
    chain.calls.set(0);
    assert_eq!(disk.census().unwrap().total(), 1000);
    assert!(chain.calls.get() < 250);

    // The question after that is checked as usual.
    chain.stops_at.set(500);
    assert!(disk.census().unwrap_err().to_string().contains("`assume_unchanged` skips"));
}
