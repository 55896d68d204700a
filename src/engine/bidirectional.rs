//! Breadth-first search from both ends.

use alloc::vec::Vec;
use core::fmt;

use crate::answer::Path;
use crate::engine::support::bfs_tree::BfsTree;
use crate::engine::support::control::{Control, NoProgress, common_options};
use crate::engine::support::halt::{Halt, found};
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::{StateSpace, Undirected};
use crate::stats::Stats;
use crate::store::Node;

/// Breadth-first search from the starts and from a known target at once, until the two meet. It
/// finds a path with the fewest moves.
///
/// **Time** and **space:** with `b` moves a state and a path of `d` moves, about `2·b^(d/2)` states
/// where [`Bfs`](crate::Bfs) needs `b^d`. Each takes its own size and about 20 bytes more.
///
/// ```
/// use state_space_search::{BidirectionalBfs, from_fn};
///
/// let forward = from_fn(1_u64, |&n| [n + 1, 2 * n]);
/// let backward = from_fn(1_u64, |&n| [n.checked_sub(1), (n % 2 == 0).then_some(n / 2)].into_iter().flatten());
/// let path = BidirectionalBfs::directed(&forward, &backward).find(&1_000_000)?.unwrap();
/// assert_eq!(path.len(), 25);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct BidirectionalBfs<'s, S: StateSpace, R = S, P = NoProgress> {
    space: &'s S,
    reversed: &'s R,
    max_depth: usize,
    control: Control<S::State, P>,
}

impl<'s, S: StateSpace, R, P> BidirectionalBfs<'s, S, R, P> {
    common_options!(BidirectionalBfs<'s, S, R, Q> { space, reversed, max_depth });
}

impl<S: StateSpace, R, P> fmt::Debug for BidirectionalBfs<'_, S, R, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.control.debug("BidirectionalBfs", f)
    }
}

impl<'s, S: Undirected> BidirectionalBfs<'s, S> {
    /// A search of a space that is its own reverse.
    pub fn new(space: &'s S) -> Self {
        Self::directed(space, space)
    }
}

impl<'s, S: StateSpace, R: StateSpace<State = S::State>> BidirectionalBfs<'s, S, R> {
    /// A search of `space`, given a space with the same states and every move turned round. The
    /// starts and the actions of `reversed` are not used.
    pub fn directed(space: &'s S, reversed: &'s R) -> Self {
        Self { space, reversed, max_depth: usize::MAX, control: Control::new() }
    }
}

impl<S: StateSpace, R, P> BidirectionalBfs<'_, S, R, P> {
    /// Looks only for paths of at most this many moves.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.max_depth = moves;
        self
    }
}

type Side<T> = BfsTree<T, ()>;

impl<S: StateSpace, R: StateSpace<State = S::State>, P: FnMut(&Stats)>
    BidirectionalBfs<'_, S, R, P>
{
    /// A path with the fewest moves to `target`, or `None` if there is none within `max_depth`.
    ///
    /// Moves must be reversible around the target too, even if it cannot be reached. For a target
    /// that the space should never produce, the answer may be
    /// [`BrokenContract`](crate::ErrorKind::BrokenContract).
    pub fn find(&mut self, target: &S::State) -> Result<Option<Path<S::State, S::Action>>> {
        self.control.ask(|starts, meter| {
            let (mut near, mut far) = (Side::new(), Side::new());
            starts.each(self.space, |start| near.reach(start, None, meter).map(drop))?;
            if near.tree.find(target).is_ok() {
                return Path::collect([(None, target.clone())].into_iter(), meter).map(Some);
            }
            far.reach(target.clone(), None, meter)?;

            // The sides have no state in common, so the first move to join them ends a shortest
            // path. The smaller side goes next, so an endless one cannot starve the other.
            while let Some((out, back)) = near.depth().zip(far.depth())
                && out + back < self.max_depth
            {
                let meeting = if near.tree.len() <= far.tree.len() {
                    advance(self.space, &mut near, &far, meter)?
                } else {
                    advance(self.reversed, &mut far, &near, meter)?
                        .map(|(last, first)| (first, last))
                };
                if let Some((near_end, far_end)) = meeting {
                    meter.stats.depth = out + back + 1;
                    let mut states = Vec::new();
                    meter.budget.reserve_exact(&mut states, out + back + 2)?;
                    push_ancestors(&mut states, &near, near_end, meter)?;
                    states.reverse();
                    push_ancestors(&mut states, &far, far_end, meter)?;
                    return Path::through(self.space, states, meter)?
                        .ok_or_else(Error::one_way)
                        .map(Some);
                }
            }
            Ok(None)
        })
    }
}

/// Expands a layer of `side`, unless a move joins one of its nodes to one of `other`.
fn advance<S: StateSpace>(
    space: &S,
    side: &mut Side<S::State>,
    other: &Side<S::State>,
    meter: &mut Meter,
) -> Result<Option<(Node, Node)>> {
    let outcome = side.next_layer(space, meter, |side, meter, (from, _, next)| {
        match other.tree.find(&next) {
            Ok(to) => Err(Halt::Found((from, to))),
            Err(_) => Ok(side.reach(next, Some((from, ())), meter).map(drop)?),
        }
    });
    found(outcome)
}

/// Adds the states from `node` back to where `side` began.
fn push_ancestors<T: Clone>(
    states: &mut Vec<T>,
    side: &Side<T>,
    node: Node,
    meter: &mut Meter,
) -> Result<()> {
    side.tree.ancestry(node).try_for_each(|node| {
        meter.tick()?;
        meter.budget.push(states, side.tree.at(node).state.clone())
    })
}
