//! A disk that fills up when a test says so.

use core::cell::Cell;
use std::io;

std::thread_local! {
    /// How many more changes succeed before the disk is full.
    pub(super) static CHANGES_LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
}

pub(super) fn inject_fault() -> io::Result<()> {
    let left = CHANGES_LEFT.get().checked_sub(1).ok_or(io::ErrorKind::StorageFull)?;
    CHANGES_LEFT.set(left);
    Ok(())
}
