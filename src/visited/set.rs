//! The trait that every visited set implements.

use alloc::boxed::Box;
use core::mem::needs_drop;

use super::built_in::{BuiltIn, DynServices};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{BATCH, Budget, CACHED_BYTES, Checkpoint, HEAP_BATCH};

/// A way to remember states. Engines rebuild paths without its help, so it need only say whether a
/// state is new.
///
/// Pass `&mut set` to an engine to look at a set of your own afterwards, or a
/// `Box<dyn VisitedSet<S>>` to choose one at run time. Only the built-in sets, unboxed and other than
/// `NoSet` and `Dominance`, work with `parallel`.
///
/// ```
/// use std::collections::BTreeSet;
/// use state_space_search::{Bfs, Result, StateSpace, VisitedSet, from_fn};
///
/// struct Sorted<T>(BTreeSet<T>);
///
/// impl<S: StateSpace<State: Ord>> VisitedSet<S> for Sorted<S::State> {
///     fn reset(&mut self, _: &S) -> Result<()> {
///         self.0.clear();
///         Ok(())
///     }
///     fn insert(&mut self, _: &S, state: &S::State) -> Result<bool> {
///         Ok(self.0.insert(state.clone()))
///     }
///     fn is_exact(&self) -> bool {
///         true
///     }
///     fn memory_bytes(&self) -> usize {
///         self.0.len() * size_of::<S::State>()
///     }
/// }
///
/// let mut set = Sorted(BTreeSet::new());
/// let squares = from_fn(3_u32, |&n| [n * n % 100]);
/// Bfs::new(&squares).visited(&mut set).census()?;
/// assert_eq!(Vec::from_iter(set.0), [3, 9, 21, 41, 61, 81]);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot remember the states of `{S}`",
    note = "`Packed` needs `Pack` and `BitSet` needs `Rank`; `space.within(ranges)` gives both",
    note = "`Canonical` needs `Symmetric`, and `Compressed` a state with `Serialize` and `Deserialize`",
    note = "a set of your own must implement `VisitedSet`"
)]
#[expect(private_bounds, reason = "every set has that trait, with nothing to write")]
#[doc(alias = "DynServices")]
pub trait VisitedSet<S: StateSpace>: DynServices<S> {
    /// Forgets every state. Engines call this before each question.
    fn reset(&mut self, space: &S) -> Result<()>;

    /// Remembers `state`, and tells whether it is new. A lossy set may call a new state known, but
    /// no set may call a known state new.
    fn insert(&mut self, space: &S, state: &S::State) -> Result<bool>;

    /// Whether a new state is always recognised as new.
    fn is_exact(&self) -> bool;

    /// The bytes held now. Engines ask often, so this should be quick.
    fn memory_bytes(&self) -> usize;

    /// Whether [`insert`](Self::insert) would call `state` known, now and ever after. `false` is always allowed, and is
    /// the better answer unless looking is cheap.
    ///
    /// A depth-first search asks this of each successor, and does not stack those that are known.
    #[inline(always)]
    fn knows(&mut self, _space: &S, _state: &S::State) -> bool {
        false
    }

    /// How many states the set would now like to be given at once. Above 1, an engine that can do
    /// so gathers them for [`insert_batch`](Self::insert_batch).
    ///
    /// Batches pay when the set has outgrown the cache and can overlap its misses.
    fn batch_size(&self) -> usize {
        1
    }

    /// Inserts `states` in order, writing to `is_new` what [`insert`](Self::insert) would return
    /// for each. The two slices must have the same length.
    fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        for (state, is_new) in states.iter().zip(is_new) {
            *is_new = self.insert(space, state)?;
        }
        Ok(())
    }

    /// Tells the set the most bytes that it may hold from now on, also after a reset. It should
    /// return [`MemoryLimit`](crate::ErrorKind::MemoryLimit) rather than grow past that.
    ///
    /// A set that ignores this is stopped a little later, when the engine next looks at
    /// [`memory_bytes`](Self::memory_bytes).
    fn set_memory_budget(&mut self, bytes: usize) {
        self.dyn_charge_to(&Budget::new(bytes));
    }

    /// About how many new states a lossy set has called known since the last reset. States that
    /// could be reached only through those were never offered, and are not included.
    fn missed_estimate(&self) -> f64 {
        0.0
    }

    /// Whether the set takes symmetric states for one, so that its counts are not comparable with
    /// those of other sets.
    fn counts_classes(&self) -> bool {
        false
    }

    /// Whether the set skips states that are no better than one that it keeps, as
    /// [`Dominance`](super::Dominance) does. A search then finds the best paths, but does not see every state.
    fn skips_dominated(&self) -> bool {
        false
    }

    /// For such a set, the later state that has beaten a state, if any. Both are numbered from 0, among those that
    /// it has called new. Engines that go by layers do not expand a state that was beaten within its layer.
    #[inline(always)]
    fn beaten_by(&self, _number: u64) -> Option<u64> {
        None
    }

    /// A chance to do slow work, such as growing a large table, while the search can be stopped: call
    /// `poll` every millisecond or so, and return its error. Engines call this every few thousand states.
    fn grow_ahead(&mut self, _poll: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        Ok(())
    }

    /// For a set that keeps its states in a built-in one: return a mutable reference to that. Engines then count
    /// its memory exactly, with no need of [`memory_bytes`](Self::memory_bytes) and
    /// [`set_memory_budget`](Self::set_memory_budget), and use what it offers for compressing layers and checking
    /// liveness. A check of liveness goes straight to that set, and does not call [`insert`](Self::insert).
    ///
    /// ```
    /// use state_space_search::visited::{BuiltIn, Hashed};
    /// use state_space_search::{Bfs, Result, StateSpace, VisitedSet, from_fn};
    ///
    /// struct Counting<V> {
    ///     inner: V,
    ///     offers: u64,
    /// }
    ///
    /// impl<S: StateSpace, V: VisitedSet<S>> VisitedSet<S> for Counting<V> {
    ///     fn insert(&mut self, space: &S, state: &S::State) -> Result<bool> {
    ///         self.offers += 1;
    ///         self.inner.insert(space, state)
    ///     }
    ///     fn built_in(&mut self) -> impl BuiltIn<S, Self> {
    ///         &mut self.inner
    ///     }
    ///     // `reset`, `is_exact` and `memory_bytes` call those of `inner`.
    /// #   fn reset(&mut self, space: &S) -> Result<()> { self.inner.reset(space) }
    /// #   fn is_exact(&self) -> bool { self.inner.is_exact() }
    /// #   fn memory_bytes(&self) -> usize { self.inner.memory_bytes() }
    /// }
    ///
    /// let mut set = Counting { inner: Hashed::new(), offers: 0 };
    /// Bfs::new(&from_fn(0, |n| [(n + 1) % 10, 0])).visited(&mut set).census()?;
    /// assert_eq!(set.offers, 21);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    fn built_in(&mut self) -> impl BuiltIn<S, Self>
    where
        Self: Sized,
    {
    }
}

macro_rules! forward_visited_set {
    ($($pointer:ty),*) => {$(
        impl<S: StateSpace, V: VisitedSet<S> + ?Sized> VisitedSet<S> for $pointer {
            fn reset(&mut self, space: &S) -> Result<()> {
                (**self).reset(space)
            }
            #[inline(always)]
            fn insert(&mut self, space: &S, state: &S::State) -> Result<bool> {
                (**self).insert(space, state)
            }
            fn is_exact(&self) -> bool {
                (**self).is_exact()
            }
            fn memory_bytes(&self) -> usize {
                (**self).memory_bytes()
            }
            #[inline(always)]
            fn knows(&mut self, space: &S, state: &S::State) -> bool {
                (**self).knows(space, state)
            }
            fn batch_size(&self) -> usize {
                (**self).batch_size()
            }
            fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
                (**self).insert_batch(space, states, is_new)
            }
            fn set_memory_budget(&mut self, bytes: usize) {
                (**self).set_memory_budget(bytes);
            }
            fn missed_estimate(&self) -> f64 {
                (**self).missed_estimate()
            }
            fn counts_classes(&self) -> bool {
                (**self).counts_classes()
            }
            fn skips_dominated(&self) -> bool {
                (**self).skips_dominated()
            }
            fn beaten_by(&self, number: u64) -> Option<u64> {
                (**self).beaten_by(number)
            }
            fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
                (**self).grow_ahead(poll)
            }
            fn built_in(&mut self) -> impl BuiltIn<S, Self> {
                &mut **self
            }
        }
    )*};
}
forward_visited_set!(&mut V, Box<V>);

/// The most new states between two calls of [`VisitedSet::grow_ahead`].
pub(crate) const TENDED_EVERY: u64 = 2048;

/// The batch size for states `T`, and a table of this many bytes.
#[inline]
pub(super) fn batch_size_for<T>(bytes: usize) -> usize {
    match bytes {
        ..=CACHED_BYTES => 1,
        _ if needs_drop::<T>() => HEAP_BATCH,
        _ => BATCH,
    }
}

/// Fails unless a search with this set can list every state.
pub(crate) fn lists_all<S: StateSpace>(set: &impl VisitedSet<S>) -> Result<()> {
    let message = "this question needs every state, but `Dominance` skips some; iterate to see those that it keeps";
    if set.skips_dominated() { Err(Error::invalid(message)) } else { Ok(()) }
}

/// Whether a search that ran out of states with this set has really seen them all.
pub(crate) fn conclusive<S: StateSpace>(set: &impl VisitedSet<S>) -> Result<()> {
    if set.is_exact() { Ok(()) } else { Err(Error::inconclusive(set.missed_estimate())) }
}
