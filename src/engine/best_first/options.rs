//! The options that both best-first engines have.

/// Writes `dense`, `scratch` and `max_cost`. The type parameters between the space and the lookup go
/// in brackets; the fields other than `setup`, `lookup` and `control` follow.
macro_rules! best_first_options {
    ($engine:ident[$($param:ident),*] { $($field:ident),* }) => {
        impl<'s, S: Weighted, $($param,)* I, P> $engine<'s, S, $($param,)* I, P> {
            /// Finds states in an array indexed by [`Rank`](crate::Rank) instead of a hash table.
            /// The array takes four bytes a rank; for many short queries, keep it in a
            /// [`scratch`](Self::scratch).
            pub fn dense(self) -> $engine<'s, S, $($param,)* $crate::Dense, P>
            where
                S: $crate::Rank,
            {
                $engine { setup: self.setup, lookup: PhantomData, control: self.control, $($field: self.$field),* }
            }

            /// Works in memory that outlives the engine. See [`Scratch`](crate::Scratch).
            pub fn scratch(mut self, scratch: &'s mut $crate::Scratch<S::State, S::Action, S::Cost>) -> Self {
                self.setup.lend(scratch);
                self
            }

            /// Looks only for paths that cost at most this much.
            pub fn max_cost(mut self, cost: S::Cost) -> Self {
                self.setup.max_cost = Some(cost);
                self
            }
        }
    };
}
pub(super) use best_first_options;
