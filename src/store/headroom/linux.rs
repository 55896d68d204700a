//! When a thread asks Linux how much memory is left, and when it refuses to go on.
//!
//! To the system, what the allocator keeps of freed memory is still in use. After a search that ran out, that
//! can be all there is. So before a refusal the allocator is told to give back what it can, and is asked for
//! what it cannot.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::supply::{Supplies, Supply};
use crate::error::{Error, Result};
use crate::store::system;

/// The tally at which a thread first looks. A look takes tens of microseconds.
const FIRST_LOOK: u64 = 1 << 20;

/// The least and the most that the tally may grow between two looks.
const MIN_STRIDE: u64 = 64 << 10;
const MAX_STRIDE: u64 = 64 << 20;

struct Tally {
    /// The bytes reported since the last look, and how many bring on the next.
    spent: u64,
    stride: u64,
    /// What the process used of each supply at the last look.
    resident: u64,
    mapped: u64,
    /// What it could still map then.
    #[cfg_attr(not(feature = "parallel"), expect(dead_code))]
    mapped_room: u64,
}

std::thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(true) };
    static TALLY: RefCell<Tally> = const { RefCell::new(Tally::NEW) };
}

#[inline]
pub(super) fn replace_switch(is_on: bool) -> bool {
    IS_ON.replace(is_on)
}

pub(super) fn spend(bytes: usize, needed: usize) -> Result<()> {
    if !IS_ON.get() {
        return Ok(());
    }
    TALLY.with_borrow_mut(|tally| {
        tally.spent = tally.spent.saturating_add(bytes as u64);
        if tally.spent < tally.stride { Ok(()) } else { tally.look(b"", needed as u64) }
    })
}

/// glibc maps 64 MiB at once for a thread's heap, which can take the whole reserve from under the other threads. So
/// threads work together only while there is room for a few such leaps.
#[cfg(feature = "parallel")]
pub(super) fn has_room_for_helpers() -> bool {
    !IS_ON.get() || TALLY.with_borrow(|tally| tally.mapped_room >= 256 << 20)
}

impl Tally {
    const NEW: Self =
        Self { spent: 0, stride: FIRST_LOOK, resident: 0, mapped: 0, mapped_room: u64::MAX };

    #[cold]
    fn look(&mut self, root: &[u8], needed: u64) -> Result<()> {
        let mut now = Supplies::read(root);
        if self.is_running_out(&now, needed) {
            system::release_freed_memory();
            now = Supplies::read(root);
        }
        // A freed block that lies below one in use stays mapped. The trial is larger than all that is still
        // unmapped, so only such a block can meet it, and it takes nothing from under other threads.
        let Supply { room, reserve, .. } = now.mapped;
        if room <= needed && can_allocate(needed.saturating_add(2 * reserve)) {
            now.mapped.room = needed + reserve;
        }

        let is_refused = self.is_running_out(&now, needed);
        let stride = if is_refused { MIN_STRIDE } else { self.next_stride(&now, needed) };
        *self = Self {
            spent: 0,
            stride,
            resident: now.resident.used,
            mapped: now.mapped.used,
            mapped_room: now.mapped.room,
        };
        if is_refused { Err(Error::out_of_memory()) } else { Ok(()) }
    }

    fn is_running_out(&self, now: &Supplies, needed: u64) -> bool {
        // A process that is not growing lives on memory that it freed earlier, and is in no danger.
        let is_short = |supply: Supply, used_before| {
            supply.room <= needed && (supply.used > used_before || needed >= FIRST_LOOK)
        };
        is_short(now.resident, self.resident) || is_short(now.mapped, self.mapped)
    }

    /// The process may grow faster than the tally, so the stride only doubles, and follows that pace.
    fn next_stride(&self, now: &Supplies, needed: u64) -> u64 {
        let room = now.resident.room.min(now.mapped.room);
        let grown = now.resident.used.saturating_sub(self.resident)
            + now.mapped.used.saturating_sub(self.mapped);
        let at_this_pace = self.spent.saturating_mul(room / 4 / grown.max(1));
        let stride = (room.saturating_sub(needed) / 16).min(at_this_pace).min(2 * self.stride);
        stride.clamp(MIN_STRIDE, MAX_STRIDE)
    }
}

/// Whether the allocator gives a block of this size, which is freed untouched.
fn can_allocate(bytes: u64) -> bool {
    let mut block = Vec::<u8>::new();
    let is_given = usize::try_from(bytes).is_ok_and(|bytes| block.try_reserve_exact(bytes).is_ok());
    // The compiler may take an unused allocation to succeed.
    core::hint::black_box(&block);
    is_given
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::super::system_files::made_up;
    use super::*;

    const MIB: u64 = 1 << 20;

    #[test]
    fn a_process_is_stopped_before_memory_ends_even_if_it_outgrows_the_tally() {
        for pace in [1, 30, 500] {
            let (mut tally, mut used) = (Tally::NEW, 0);
            let look = |tally: &mut Tally, used: u64| {
                let left = std::format!("MemTotal: 1048576\nMemAvailable: {}", MIB - used / 1024);
                let status = std::format!("RssAnon: {}", used / 1024);
                let files = [("proc/meminfo", &left[..]), ("proc/self/status", &status[..])];
                tally.spent = tally.stride;
                tally.look(made_up(&files).path().as_os_str().as_bytes(), 0)
            };
            let mut looks = 0;
            while looks == 0 || look(&mut tally, used).is_ok() {
                (used, looks) = (used + pace * tally.stride, looks + 1);
                assert!(used <= 1024 * MIB && looks < 200, "at a pace of {pace}");
            }
            assert!(used >= 992 * MIB);
            assert_eq!(look(&mut tally, used), Ok(()), "it has stopped growing");
        }
    }
}
