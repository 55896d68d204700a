//! Breadth-first search on many threads.

use alloc::vec::Vec;
use core::fmt;

use super::engine::Bfs;
use super::goal::{FirstMatch, NoGoal};
use super::team::Threads;
use super::verify::{Properties, Verifier};
use crate::answer::{Census, Path, Verification};
use crate::engine::support::control::NoProgress;
use crate::error::Result;
use crate::limits::Limits;
use crate::space::{StateSpace, Undirected};
use crate::stats::Stats;
use crate::visited::{Hashed, ParallelSet};

/// A [`Bfs`] that uses every thread of rayon's current pool. [`Bfs::parallel`] makes it.
///
/// Censuses are the same as on one thread and paths are as short, though which path, and the order
/// within a layer, may vary. Layers of under 1,024 states are expanded on the asking thread. A panic
/// in the space or the goal comes back as a panic on that thread.
///
/// If rayon cannot start its threads, the search runs on the asking thread alone. A layer ends only
/// when the pool has got round to each of its jobs, so in a pool that is busy with other long work a
/// search can outlast its time limit or a cancel. Give such a search a pool of its own, with
/// `ThreadPool::install`.
///
/// **Time:** that of [`Bfs`], shared out. **Space:** two whole layers, where one thread frees a layer
/// as it goes, and a batch for each thread.
///
/// Needs the `parallel` feature.
#[must_use = "an engine does nothing until it is asked a question"]
pub struct ParallelBfs<'s, S: StateSpace, V = Hashed<<S as StateSpace>::State>, P = NoProgress>(
    Bfs<'s, S, V, P>,
);

impl<'s, S: StateSpace, V, P> Bfs<'s, S, V, P> {
    /// Searches on every thread of rayon's current pool.
    ///
    /// Needs the `parallel` feature.
    ///
    /// ```
    /// use state_space_search::{Bfs, puzzles::Pancakes, visited::Packed};
    ///
    /// let pancakes = Pancakes::new(8)?;
    /// let census = Bfs::new(&pancakes).visited(Packed::new()).parallel().census()?;
    /// assert_eq!(census, Bfs::new(&pancakes).census()?);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn parallel(self) -> ParallelBfs<'s, S, V, P>
    where
        S: Sync,
        S::State: Send + Sync,
        V: ParallelSet<S>,
    {
        ParallelBfs(self)
    }
}

impl<S: StateSpace<State: Send + Sync> + Sync, V: ParallelSet<S>, P: FnMut(&Stats)>
    ParallelBfs<'_, S, V, P>
{
    /// As [`Bfs::find`].
    pub fn find(
        &mut self,
        goal: impl Fn(&S::State) -> bool + Sync,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let goal = FirstMatch { test: &goal, found: None };
        self.0.ask(goal, Threads::default(), |search| search.find())
    }

    /// As [`Bfs::reachable`].
    pub fn reachable(&mut self) -> Result<Vec<S::State>> {
        self.0.ask(NoGoal, Threads::default(), |search| search.reachable())
    }

    /// As [`Bfs::census`].
    pub fn census(&mut self) -> Result<Census> {
        self.0.ask(NoGoal, Threads::default(), |search| search.census())
    }

    /// As [`Bfs::verify`].
    pub fn verify(
        &mut self,
        properties: Properties<S::State>,
    ) -> Result<Verification<S::State, S::Action>> {
        self.0.ask(Verifier::new(&properties), Threads::default(), |search| search.verify())
    }
}

impl<'s, S: StateSpace, V, P> ParallelBfs<'s, S, V, P> {
    /// As [`Bfs::starts`].
    pub fn starts(self, states: impl IntoIterator<Item = S::State>) -> Self {
        Self(self.0.starts(states))
    }

    /// As [`Bfs::limits`].
    pub fn limits(self, limits: Limits) -> Self {
        Self(self.0.limits(limits))
    }

    /// As [`Bfs::on_progress`].
    pub fn on_progress<Q: FnMut(&Stats)>(self, progress: Q) -> ParallelBfs<'s, S, V, Q> {
        ParallelBfs(self.0.on_progress(progress))
    }

    /// As [`Bfs::visited`].
    pub fn visited<W: ParallelSet<S>>(self, set: W) -> ParallelBfs<'s, S, W, P> {
        ParallelBfs(self.0.visited(set))
    }

    /// As [`Bfs::max_depth`].
    pub fn max_depth(self, moves: usize) -> Self {
        Self(self.0.max_depth(moves))
    }

    /// As [`Bfs::forget_old_layers`].
    pub fn forget_old_layers(self) -> Self
    where
        S: Undirected,
        V: ParallelSet<S>,
    {
        Self(self.0.forget_old_layers())
    }

    /// As [`Bfs::set_starts`].
    pub fn set_starts(&mut self, states: impl IntoIterator<Item = S::State>) {
        self.0.set_starts(states);
    }

    /// As [`Bfs::set_limits`].
    pub fn set_limits(&mut self, limits: Limits) {
        self.0.set_limits(limits);
    }

    /// The work done on the latest question, however it ended.
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }
}

impl<S: StateSpace, V, P> fmt::Debug for ParallelBfs<'_, S, V, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ParallelBfs").field(&self.0).finish()
    }
}
