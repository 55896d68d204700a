//! Lazy iteration over an engine.

use core::fmt;
use core::iter::FusedIterator;

use crate::error::Result;
use crate::stats::Stats;
use crate::store::Budget;
use crate::store::headroom::GuardSwitch;

/// A state met while iterating over an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Visit<T, C = usize> {
    /// The state.
    pub state: T,
    /// The number of moves by which the engine reached it.
    pub depth: usize,
    /// The cost of those moves, which is their number for an engine that ignores weights.
    pub cost: C,
}

impl<T> Visit<T> {
    pub(crate) fn unweighted(state: T, depth: usize) -> Self {
        Self { state, depth, cost: depth }
    }
}

/// An engine that can be iterated: `Bfs`, `Dfs` or `Dijkstra`, or a mutable reference to one.
pub trait Walk {
    #[doc(hidden)]
    type Item;
    /// Where the walk has got to. The default is its beginning.
    #[doc(hidden)]
    type Cursor: Default;

    #[doc(hidden)]
    fn begin(&mut self, cursor: &mut Self::Cursor) -> Result<()>;
    #[doc(hidden)]
    fn advance(&mut self, cursor: &mut Self::Cursor) -> Result<Option<Self::Item>>;

    /// The next item, if it has been found already. Only if not is [`advance`](Self::advance) called.
    #[inline(always)]
    #[doc(hidden)]
    fn take_found(&mut self, _cursor: &mut Self::Cursor) -> Option<Self::Item> {
        None
    }

    #[doc(hidden)]
    fn end(&mut self);
    #[doc(hidden)]
    fn work(&self) -> Stats;
    #[doc(hidden)]
    fn lease(&self) -> Lease;
    #[doc(hidden)]
    fn is_guarded(&self) -> bool;
}

impl<E: Walk> Walk for &mut E {
    type Item = E::Item;
    type Cursor = E::Cursor;

    fn begin(&mut self, cursor: &mut E::Cursor) -> Result<()> {
        (**self).begin(cursor)
    }

    #[inline]
    fn advance(&mut self, cursor: &mut E::Cursor) -> Result<Option<E::Item>> {
        (**self).advance(cursor)
    }

    #[inline(always)]
    fn take_found(&mut self, cursor: &mut E::Cursor) -> Option<E::Item> {
        (**self).take_found(cursor)
    }

    fn end(&mut self) {
        (**self).end();
    }

    fn lease(&self) -> Lease {
        (**self).lease()
    }

    fn is_guarded(&self) -> bool {
        (**self).is_guarded()
    }

    fn work(&self) -> Stats {
        (**self).work()
    }
}

/// Lifts the limit of a budget when it is dropped, since a visited set may outlive the iterator.
#[derive(Debug)]
pub struct Lease(pub(crate) Budget);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.set_limit(usize::MAX);
    }
}

/// The lazy iterator over a [`Bfs`](crate::Bfs), a [`Dfs`](crate::Dfs) or a
/// [`Dijkstra`](crate::Dijkstra), or over a mutable reference to one.
///
/// It yields `Result<`[`Visit`](crate::Visit)`>`, and ends after an error. A time limit runs from the first
/// call of `next`. It expands only states that it has yielded, and no more than it must, except that a `Bfs` that has
/// found 65,536 states or outgrown the cache runs up to 256 states ahead within a layer.
#[must_use = "iterators do nothing unless consumed"]
pub struct Visits<E: Walk> {
    engine: E,
    cursor: E::Cursor,
    /// `None` until it has begun.
    lease: Option<Lease>,
    ended: bool,
}

impl<E: Walk> Visits<E> {
    pub(crate) fn new(engine: E) -> Self {
        Self { engine, cursor: E::Cursor::default(), lease: None, ended: false }
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.engine.work()
    }

    #[inline]
    fn advance(&mut self) -> Result<Option<E::Item>> {
        if let Some(visit) = self.engine.take_found(&mut self.cursor) {
            return Ok(Some(visit));
        }
        let _switch = GuardSwitch::set(self.engine.is_guarded());
        if self.lease.is_none() {
            let begun = self.engine.begin(&mut self.cursor);
            self.lease = Some(self.engine.lease());
            begun?;
        }
        self.engine.advance(&mut self.cursor)
    }
}

impl<E: Walk> Iterator for Visits<E> {
    type Item = Result<E::Item>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // Set first, so that a walk cut short by a panic is not taken up half way through a step.
        if core::mem::replace(&mut self.ended, true) {
            return None;
        }
        match self.advance() {
            Ok(Some(visit)) => {
                self.ended = false;
                Some(Ok(visit))
            }
            last => {
                self.engine.end();
                self.lease = None;
                last.err().map(Err)
            }
        }
    }
}

impl<E: Walk> FusedIterator for Visits<E> {}

impl<E: Walk> fmt::Debug for Visits<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Visits").field("stats", &self.stats()).finish_non_exhaustive()
    }
}

/// Writes the methods of a [`Walk`] that go straight to the engine's meter.
macro_rules! metered {
    () => {
        fn end(&mut self) {
            self.control.parts().1.end();
        }

        fn work(&self) -> Stats {
            self.stats()
        }

        fn lease(&self) -> $crate::engine::question::Lease {
            $crate::engine::question::Lease(self.control.meter.budget.clone())
        }

        fn is_guarded(&self) -> bool {
            self.control.meter.limits.is_guarded
        }
    };
}
pub(crate) use metered;

/// Implements `IntoIterator` for an engine and for a mutable reference to it.
macro_rules! into_visits {
    (impl<$($param:tt),*> for $engine:ty where { $($bounds:tt)* } yields $visit:ty) => {
        into_visits!(@one [$($param),*] $engine, [$($bounds)*] $visit);
        into_visits!(@one [$($param),*] &mut $engine, [$($bounds)*] $visit);
    };
    (@one [$($param:tt),*] $engine:ty, [$($bounds:tt)*] $visit:ty) => {
        impl<$($param),*> IntoIterator for $engine where $($bounds)* {
            type Item = $crate::Result<$visit>;
            type IntoIter = $crate::Visits<Self>;

            fn into_iter(self) -> Self::IntoIter {
                $crate::Visits::new(self)
            }
        }
    };
}
pub(crate) use into_visits;
