//! The options that `Iddfs` and `IdaStar` share.

/// The closure of `skip_after`, or `()`.
pub trait Skip<A> {
    #[doc(hidden)]
    const SKIPS: bool;
    #[doc(hidden)]
    fn skips(&self, previous: &A, next: &A) -> bool;
}

impl<A> Skip<A> for () {
    const SKIPS: bool = false;

    #[inline(always)]
    fn skips(&self, _: &A, _: &A) -> bool {
        false
    }
}

impl<A, K: Fn(&A, &A) -> bool> Skip<A> for K {
    const SKIPS: bool = true;

    #[inline(always)]
    fn skips(&self, previous: &A, next: &A) -> bool {
        self(previous, next)
    }
}

/// The options of both engines.
pub(super) struct Options<C, K> {
    pub(super) max_cost: Option<C>,
    pub(super) table_bytes: Option<usize>,
    pub(super) skip: K,
}

impl<C> Options<C, ()> {
    pub(super) const NONE: Self = Self { max_cost: None, table_bytes: None, skip: () };
}

/// Writes the options that both engines have, inside an `impl` for either.
///
/// The arguments are the engine's type with `L` for another closure and with threads, and its fields other than
/// `options`.
macro_rules! deepening_options {
    ($engine:ident, $skipping:ty, $parallel:ty, { $($field:ident),* }) => {
        /// Remembers states in a table of at most about this many bytes, with what the states own, and does not
        /// search on from one that was reached as cheaply before. The table keeps whole states, so the answer is
        /// exact whatever its size. Threads share it.
        ///
        /// Use it where many routes lead to one state. It counts towards a memory limit, and takes its memory
        /// only as it fills.
        pub fn transpositions(mut self, bytes: usize) -> Self {
            self.options.table_bytes = Some(bytes);
            self
        }

        /// Never makes the move `next` straight after `previous` if `is_redundant(previous, next)`: such as a
        /// second turn of one face of a cube, or two moves that commute in one of their two orders. It replaces an
        /// earlier closure.
        ///
        /// You promise that if a goal can be reached, then one of the cheapest paths to a goal that repeat no
        /// state has no such pair. The answer is then exact, with [`transpositions`](Self::transpositions) too.
        pub fn skip_after<L: Fn(&S::Action, &S::Action) -> bool>(self, is_redundant: L) -> $skipping {
            let Options { max_cost, table_bytes, .. } = self.options;
            let options = Options { max_cost, table_bytes, skip: is_redundant };
            $engine { options, $($field: self.$field),* }
        }

        /// Shares each long iteration among the threads of rayon's current pool that are free. The cost is the same
        /// as on one thread, though the path and the amount of work may vary. Closures must then be `Sync`.
        ///
        /// Needs the `parallel` feature.
        #[cfg(feature = "parallel")]
        pub fn parallel(self) -> $parallel {
            $engine { options: self.options, $($field: self.$field),* }
        }
    };
}
pub(super) use deepening_options;
