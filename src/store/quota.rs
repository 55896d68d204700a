//! How many actions a search keeps when it wants only a path.

use core::mem::needs_drop;

use super::Budget;

/// Under a memory limit, one action that owns memory is kept for this many bytes of it.
const BYTES_EACH: usize = 16 << 10;

/// An action has no `Hash`, so what it owns cannot be weighed. Under a memory limit a search therefore keeps only
/// its first few such actions, and finds the others again by replaying the path. A small search, and any with no
/// limit, keeps all, and so asks for no state's moves twice.
#[derive(Clone, Copy)]
pub(crate) struct ActionQuota(usize);

impl ActionQuota {
    pub(crate) const ALL: Self = Self(usize::MAX);

    #[inline]
    pub(crate) fn new(budget: &Budget) -> Self {
        match budget.limit() {
            usize::MAX => Self::ALL,
            limit => Self(limit / BYTES_EACH),
        }
    }

    /// The action, if it may be kept. After the first `None` there are only more.
    #[inline(always)]
    pub(crate) fn keep<A>(&mut self, action: A) -> Option<A> {
        if const { needs_drop::<A>() } {
            self.0 = self.0.checked_sub(1)?;
        }
        Some(action)
    }
}
