//! What long work needs from the question that it serves.

use super::Budget;
use crate::error::Result;

/// Items handled between two polls, in loops that take nanoseconds for each.
const STRIDE: usize = 1024;

/// Enforces the time limit and the cancel token, and reports progress.
pub(crate) type Poll<'a> = &'a mut dyn FnMut() -> Result<()>;

/// Memory to charge, and a way to be stopped. An engine's meter is one. A bare [`Budget`] is one that
/// never stops.
#[cfg_attr(not(feature = "parallel"), expect(unreachable_pub, reason = "`Share` names it"))]
pub trait Account {
    fn budget(&mut self) -> &mut Budget;

    fn poll(&mut self) -> Result<()>;

    /// To be called with the number of each step of a loop. It polls now and then.
    #[inline(always)]
    fn pace(&mut self, step: usize) -> Result<()> {
        if step % STRIDE == STRIDE - 1 { self.poll() } else { Ok(()) }
    }
}

impl Account for Budget {
    #[inline]
    fn budget(&mut self) -> &mut Budget {
        self
    }

    #[inline]
    fn poll(&mut self) -> Result<()> {
        Ok(())
    }
}

/// The account of a visited set, which has its own budget but is polled by the engine.
impl Account for (&mut Budget, Poll<'_>) {
    #[inline]
    fn budget(&mut self) -> &mut Budget {
        self.0
    }

    fn poll(&mut self) -> Result<()> {
        self.1()
    }
}

/// Whether a table of `len` items, with `room` for more, should grow now, while it can be polled.
/// Growing within an insertion cannot be, which is harmless only for a small table. The margin
/// exceeds what a search adds between two chances to grow.
#[inline]
pub(crate) fn is_due_to_grow(len: usize, room: usize) -> bool {
    len >= 1 << 15 && room < 4096
}

impl<A: Account + ?Sized> Account for &mut A {
    fn budget(&mut self) -> &mut Budget {
        A::budget(self)
    }

    fn poll(&mut self) -> Result<()> {
        A::poll(self)
    }
}
