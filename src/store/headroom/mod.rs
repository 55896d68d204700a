//! Ending a search while the system still has memory.
//!
//! With overcommit or in a container, allocations succeed until the process is killed. And where they do
//! fail, one in the user's code aborts. So on Linux each thread tallies how much its searches may have
//! grown, and now and then looks at what is left. Elsewhere these functions do nothing.

use crate::error::Result;

/// To be called before allocating `bytes` that will be written to.
#[inline]
pub(crate) fn take(bytes: usize) -> Result<()> {
    spend(bytes, bytes)
}

/// To be called for `count` values that own heap memory, about `each` as far as their `Hash` tells. It may
/// not tell all, and the user's code needs room for a few successors more.
#[inline]
pub(crate) fn keep(count: usize, each: usize) -> Result<()> {
    spend(count * each.max(4096), each.saturating_mul(8))
}

/// To be called when memory that no container has asked for may have grown by about this much.
#[inline]
pub(crate) fn suspect(bytes: usize) -> Result<()> {
    spend(bytes, 0)
}

/// Whether other threads may allocate beside this one, as far as its last look has shown.
#[cfg(feature = "parallel")]
pub(crate) fn has_room_for_helpers() -> bool {
    #[cfg(all(target_os = "linux", not(miri)))]
    return linux::has_room_for_helpers();
    #[cfg(not(all(target_os = "linux", not(miri))))]
    true
}

/// Turns the guard on or off for this thread, until it is dropped.
///
/// It goes by the thread and not by the budget, since a question also grows containers that are on none. So one
/// is made wherever a thread takes up a question's work: when it is asked, at each step of an iterator, and on
/// each thread that helps.
#[must_use]
pub(crate) struct GuardSwitch {
    was_on: bool,
}

impl GuardSwitch {
    #[inline]
    pub(crate) fn set(is_on: bool) -> Self {
        Self { was_on: replace_switch(is_on) }
    }
}

impl Drop for GuardSwitch {
    #[inline]
    fn drop(&mut self) {
        replace_switch(self.was_on);
    }
}

/// Whether the guard is on for this thread.
#[cfg(feature = "parallel")]
pub(crate) fn is_on() -> bool {
    GuardSwitch::set(true).was_on
}

#[cfg(not(all(feature = "std", target_os = "linux", not(miri))))]
#[inline]
fn spend(_bytes: usize, _needed: usize) -> Result<()> {
    Ok(())
}

#[cfg(not(all(feature = "std", target_os = "linux", not(miri))))]
#[inline]
fn replace_switch(_is_on: bool) -> bool {
    false
}

#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
use linux::{replace_switch, spend};

#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
mod linux;
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
mod supply;
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
mod system_files;
