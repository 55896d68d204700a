//! Directories for searches on disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use state_space_search::{ErrorKind, Result};
pub use tables::scratch_dir;
use tempfile::TempDir;

use crate::support::graph_space::Net;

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

/// The space of the stored search in tests/fixtures. It is defined here so that it never changes.
pub fn fixture_space() -> Net {
    Net::new(20_011, |n| [(n + 1) % 20_011, n * n % 20_011])
}
