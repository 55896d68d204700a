//! The options that both best-first engines have.

/// Writes `dense`, `scratch` and `visited`, inside an `impl` for an engine with no visited set.
///
/// The arguments are the engine's type after `dense`, its type after `visited` with `W` for the set,
/// and its fields other than `setup`, `lookup` and `control`.
macro_rules! memory_options {
    ($engine:ident, $dense:ty, $visited:ty, { $($field:ident),* }) => {
        /// Finds states in an array indexed by [`Rank`](crate::Rank) instead of a hash table. The
        /// array takes four bytes a rank; for many short queries, keep it in a
        /// [`scratch`](Self::scratch). A search that goes far also sets aside up to 32 MiB for its nodes
        /// in one piece, unless its memory limit leaves less than 512 MiB.
        pub fn dense(self) -> $dense
        where
            S: $crate::Rank,
        {
            let Self { setup, control, $($field,)* .. } = self;
            $engine { setup, control, lookup: PhantomData, $($field),* }
        }

        /// Works in memory that outlives the engine. See [`Scratch`](crate::Scratch).
        pub fn scratch(
            mut self,
            scratch: &'s mut $crate::Scratch<S::State, S::Action, S::Cost>,
        ) -> Self {
            self.setup.lend(&mut scratch.0);
            self
        }

        /// Keeps states as `set` would, to save memory or to take like states for one. See
        /// [`BestFirstSet`](crate::BestFirstSet).
        ///
        /// Afterwards the engine has `find`, `begin` and `advance`, and `AStar` also has `improving`
        /// and `closest`. The other questions keep whole states, and so do not compile. Nor do `dense`
        /// and `scratch`, and if they came first they are undone.
        pub fn visited<W: $crate::BestFirstSet<S>>(self, set: W) -> $visited {
            let Self { setup, control, $($field,)* .. } = self;
            $engine { setup: setup.with_format(set), control, lookup: PhantomData, $($field),* }
        }
    };
}
pub(super) use memory_options;
