//! Questions about a long line, which count the calls of the user's code and can cancel at any.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};

use state_space_search::visited::{BitSet, Fingerprints};
use state_space_search::{
    Bfs, BidirectionalBfs, CancelToken, Dfs, Dijkstra, ErrorKind, IdaStar, Limits, Rank, Result,
    StateSpace, Undirected, Weighted,
};

use crate::kind;

thread_local! {
    static CALLS: Cell<u64> = const { Cell::new(0) };
    /// The call at which to cancel, and the token.
    static TRAP: RefCell<(u64, CancelToken)> = RefCell::default();
}

fn count_call() {
    CALLS.set(CALLS.get() + 1);
    TRAP.with_borrow(|(at, token)| (CALLS.get() == *at).then(|| token.cancel()));
}

#[derive(PartialEq, Eq)]
pub struct Counted(u32);

impl Clone for Counted {
    fn clone(&self) -> Self {
        count_call();
        Self(self.0)
    }
}

impl Hash for Counted {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        count_call();
        self.0.hash(hasher);
    }
}

const END: u32 = 250_000;

/// A line, so that the path and every other answer is as large as the search.
pub struct Line;

impl StateSpace for Line {
    type State = Counted;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = Counted> {
        [Counted(0)]
    }

    fn successors(&self, &Counted(n): &Counted, mut emit: impl FnMut((), Counted)) {
        count_call();
        [n + 1, n.wrapping_sub(1)]
            .into_iter()
            .filter(|&n| n <= END)
            .for_each(|n| emit((), Counted(n)));
    }
}

impl Undirected for Line {}

impl Weighted for Line {
    type Cost = u32;

    fn cost(&self, _: &Counted, (): &(), _: &Counted) -> u32 {
        1
    }
}

impl Rank for Line {
    fn rank_count(&self) -> u64 {
        u64::from(END) + 1
    }

    fn rank(&self, state: &Counted) -> u64 {
        state.0.into()
    }
}

pub fn is_end(state: &Counted) -> bool {
    state.0 == END
}

pub static QUESTIONS: &[fn(Limits) -> Result<()>] = &[
    |limits| Bfs::new(&Line).limits(limits).find(is_end).map(drop),
    |limits| Bfs::new(&Line).limits(limits).visited(BitSet::new()).find(is_end).map(drop),
    |limits| Bfs::new(&Line).limits(limits).visited(Fingerprints::new()).census().map(drop),
    |limits| Bfs::new(&Line).limits(limits).all_paths(is_end).map(drop),
    |limits| Bfs::new(&Line).limits(limits).graph().map(drop),
    |limits| Dfs::new(&Line).limits(limits).find(is_end).map(drop),
    |limits| BidirectionalBfs::new(&Line).limits(limits).find(&Counted(END)).map(drop),
    |limits| Dijkstra::new(&Line).limits(limits).find(is_end).map(drop),
    |limits| Dijkstra::new(&Line).limits(limits).all_paths(is_end).map(drop),
    |limits| Dijkstra::new(&Line).limits(limits).dense().distances().map(drop),
    |limits| Dijkstra::new(&Line).limits(limits).visited(BitSet::new()).find(is_end).map(drop),
    |limits| IdaStar::new(&Line, |state| END - state.0).limits(limits).find(is_end).map(drop),
];

/// Gives the outcome, and the calls that were made.
pub fn cancelled_at(call: u64, question: fn(Limits) -> Result<()>) -> (Option<ErrorKind>, u64) {
    let token = CancelToken::new();
    TRAP.set((call, token.clone()));
    CALLS.set(0);
    (kind(question(Limits::new().cancel_on(token))), CALLS.get())
}
