//! The search on disk with packed keys. What holds for serialized states too is in `both_keys`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use state_space_search::puzzles::TwoJugs;
use state_space_search::{Bfs, DiskBfs, ErrorKind, Limits, Pack, Result, StateSpace};
use tempfile::TempDir;

use crate::assert_replays;
use crate::net::Net;

/// In memory if the system has such a place, since these tests sync thousands of times.
pub fn scratch_dir() -> TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}

fn tight() -> Limits {
    Limits::new().memory_bytes(64 << 10)
}

pub fn contents(dir: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap());
    entries
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()))
        .collect()
}

pub fn restore(files: &BTreeMap<String, Vec<u8>>) -> TempDir {
    let dir = scratch_dir();
    files.iter().for_each(|(name, bytes)| fs::write(dir.path().join(name), bytes).unwrap());
    dir
}

#[track_caller]
pub fn assert_refused_untouched<T>(
    dir: &TempDir,
    question: impl FnOnce() -> Result<T>,
    kind: ErrorKind,
    cause: &str,
) {
    let before = contents(dir);
    let error = question().err().expect("the directory is refused");
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
    assert!(contents(dir) == before);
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

/// The space of the stored search in tests/fixtures. It is defined here so that it never changes.
pub fn fixture_space() -> Net {
    Net::new(20_011, |n| [(n + 1) % 20_011, n * n % 20_011])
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
