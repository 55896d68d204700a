//! What tests put into the engine and read out of it: faults of the disk, and counts of work.

use core::cell::Cell;
use std::io;
use std::thread::LocalKey;

std::thread_local! {
    /// How many more changes succeed before the disk is full.
    pub(super) static CHANGES_LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
    /// The system's error number for every sync of a directory.
    pub(super) static SYNC_ERROR: Cell<Option<i32>> = const { Cell::new(None) };
    pub(super) static COMMITS: Cell<u64> = const { Cell::new(0) };
    /// The keys of all frames that were read or passed over.
    pub(super) static KEYS_PASSED: Cell<u64> = const { Cell::new(0) };
}

pub(super) fn inject_fault() -> io::Result<()> {
    let left = CHANGES_LEFT.get().checked_sub(1).ok_or(io::ErrorKind::StorageFull)?;
    CHANGES_LEFT.set(left);
    Ok(())
}

pub(super) fn inject_sync_error() -> io::Result<()> {
    SYNC_ERROR.get().map_or(Ok(()), |code| Err(io::Error::from_raw_os_error(code)))
}

pub(super) fn count(counter: &'static LocalKey<Cell<u64>>, amount: u64) {
    counter.set(counter.get() + amount);
}
