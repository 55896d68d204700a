//! Tests for the guarantees that engines rely on but cannot see.
//!
//! A wrong `rank` or a false `Undirected` gives a wrong answer, not an error. Put a line in your
//! tests for each trait that you implement. Each check looks at the `max_states` states nearest the
//! starts and returns how many it saw, or [`BrokenContract`](crate::ErrorKind::BrokenContract) with a
//! message that names the offending states. A count below `max_states` means that it saw them all.
//! It holds those states in memory, and gives
//! [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if they do not fit.
//!
//! ```
//! use state_space_search::{check, from_fn};
//!
//! let grid = from_fn((0, 0), |&(x, y): &(u64, u64)| [((x + 1) % 4, y), (x, (y + 1) % 4)]);
//! assert_eq!(check::successors(&grid, 1000), Ok(16));
//!
//! let error = check::rank(&grid.ranked(16, |&(x, y)| 3 * x + y), 1000).unwrap_err();
//! assert_eq!(error.to_string(), "(1, 0) and (0, 3) both have rank 3");
//! ```

// Each file checks one kind of promise: `moves` what `successors` gives, `copies` what comes back from a rank, a
// key, a hash or an encoding, `classes` which states may stand for others, `eager` which moves may, and `estimates` costs and
// heuristics. They keep what they have seen in `collections`.

/// Returns `BrokenContract` with this message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(crate::Error::broken(format_args!($($message)*)));
        }
    };
}

mod classes;
mod collections;
mod copies;
mod eager;
mod estimates;
mod moves;

use core::fmt::Debug;

use crate::space::each_move;
use crate::{Bfs, Cost, Error, Result, StateSpace, Weighted};
use collections::{Set, add};

pub use classes::{by_key, dominance, symmetric, symmetric_goal};
#[cfg(feature = "serde")]
pub use copies::{compressed, compressed_goal};
pub use copies::{hash, pack, rank, unrank};
pub use eager::eager;
pub use estimates::{admissible, consistent, costs};
pub use moves::{reversed, successors, undirected};

/// Calls `check` with the states nearest the starts, and counts them.
fn each_state<S: StateSpace>(
    space: &S,
    max_states: usize,
    mut check: impl FnMut(&S::State) -> Result<()>,
) -> Result<usize> {
    if max_states == 0 {
        return Err(Error::invalid("a check must look at one state or more"));
    }
    let mut visits = Bfs::new(space).into_iter().take(max_states);
    visits.try_fold(0, |count, visit| check(&visit?.state).map(|()| count + 1))
}

fn next_states<S: StateSpace>(space: &S, state: &S::State) -> Result<Set<S::State>> {
    let mut all = Set::default();
    each_move(space, state, |_, next| add(&mut all, next))?;
    Ok(all)
}

/// Calls `visit` with the end and the cost of each move, which must be valid.
fn each_priced_move<S: Weighted<State: Debug, Cost: Debug>>(
    space: &S,
    from: &S::State,
    mut visit: impl FnMut(S::State, S::Cost) -> Result<()>,
) -> Result<()> {
    each_move(space, from, |action, to| {
        let cost = space.cost(from, &action, &to);
        let advice =
            if cost < S::Cost::ZERO { "; only `BellmanFord` takes negative costs" } else { "" };
        ensure!(cost.is_valid(), "the move from {from:?} to {to:?} costs {cost:?}{advice}");
        visit(to, cost)
    })
}
