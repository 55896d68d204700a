//! The stack of moves that wait to be tried.

use core::mem::needs_drop;

use crate::error::Result;
use crate::store::{ActionQuota, Budget, List};

/// A move to a state, or to its number, at some depth if the search notes that.
#[derive(Clone)]
pub(super) struct UntriedMove<T, A, D> {
    pub(super) action: A,
    pub(super) state: T,
    pub(super) depth: D,
}

impl<T, A, D> UntriedMove<T, A, D> {
    #[inline(always)]
    fn map_action<B>(self, map: impl FnOnce(A) -> B) -> UntriedMove<T, B, D> {
        UntriedMove { action: map(self.action), state: self.state, depth: self.depth }
    }
}

/// An action that owns memory may be dropped; see [`ActionQuota`]. Any other is stacked without an `Option`, which
/// is smaller and quicker to copy. The type decides, so only one of the two lists is ever used.
pub(super) struct UntriedMoves<T, A, D> {
    plain: List<UntriedMove<T, A, D>>,
    owning: List<UntriedMove<T, Option<A>, D>>,
    quota: ActionQuota,
}

impl<T, A, D> UntriedMoves<T, A, D> {
    pub(super) fn new(budget: &Budget) -> Self {
        let (plain, owning) = match needs_drop::<A>() {
            true => (List::default(), List::new(budget)),
            false => (List::new(budget), List::default()),
        };
        Self { plain, owning, quota: ActionQuota::new(budget) }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        if const { needs_drop::<A>() } { self.owning.len() } else { self.plain.len() }
    }

    /// A move as it would come off the stack.
    #[inline(always)]
    pub(super) fn within_quota<E>(
        &mut self,
        next: UntriedMove<T, A, E>,
    ) -> UntriedMove<T, Option<A>, E> {
        next.map_action(|action| self.quota.keep(action))
    }

    /// `owned` estimates the heap memory that a state owns.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        next: UntriedMove<T, A, D>,
        owned: impl Fn(&T) -> usize,
    ) -> Result<()> {
        if const { needs_drop::<A>() } {
            let next = self.within_quota(next);
            self.owning.push_owning(next, |it| owned(&it.state))
        } else {
            self.plain.push_owning(next, |it| owned(&it.state))
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<UntriedMove<T, Option<A>, D>> {
        if const { needs_drop::<A>() } {
            self.owning.pop()
        } else {
            self.plain.pop().map(|next| next.map_action(Some))
        }
    }

    /// Turns round all but the oldest `len`, so that those come off in the order in which they were pushed.
    #[inline(always)]
    pub(super) fn reverse_above(&mut self, len: usize) {
        if const { needs_drop::<A>() } {
            self.owning[len..].reverse();
        } else {
            self.plain[len..].reverse();
        }
    }
}
