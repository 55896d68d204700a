//! Breadth-first search from both ends.

use super::numbered::{Edge, NumberedBfs};
use crate::answer::{Path, PathBuilder};
use crate::engine::question::{
    Control, Halt, Meter, NoProgress, Question, Starts, common_options, found,
};
use crate::error::{Error, Result};
use crate::space::{StateSpace, Undirected};
use crate::stats::Stats;
use crate::store::{List, Node, Nodes, Tree};
use crate::visited::{Hashed, Turned, WholeKeying, WholeSet};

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
pub struct BidirectionalBfs<
    's,
    S: StateSpace,
    R = S,
    V = Hashed<<S as StateSpace>::State>,
    P = NoProgress,
> {
    space: &'s S,
    reversed: &'s R,
    set: V,
    max_depth: usize,
    control: Control<S::State, P>,
}

common_options!(BidirectionalBfs<'s, S: StateSpace, R, V> { space, reversed, set, max_depth });

impl<'s, S: StateSpace, R, V, P> BidirectionalBfs<'s, S, R, V, P> {
    /// Finds the states of each side as `set` would. With `BitSet`, both sides go by the ranks of the first
    /// space.
    pub fn visited<W: WholeSet<S> + Clone>(self, set: W) -> BidirectionalBfs<'s, S, R, W, P> {
        let Self { space, reversed, max_depth, control, .. } = self;
        BidirectionalBfs { space, reversed, set, max_depth, control }
    }

    /// Looks only for paths of at most this many moves.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.max_depth = moves;
        self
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
        Self { space, reversed, set: Hashed::new(), max_depth: usize::MAX, control: Control::new() }
    }
}

type Side<S> = NumberedBfs<<S as StateSpace>::State, <S as StateSpace>::Action, ()>;

impl<S: StateSpace, R: StateSpace<State = S::State>, V: WholeSet<S> + Clone, P: FnMut(&Stats)>
    BidirectionalBfs<'_, S, R, V, P>
{
    /// A path with the fewest moves to `target`, or `None` if there is none within `max_depth`.
    ///
    /// Moves must be reversible around the target too, even if it cannot be reached. For a target
    /// that the space should never produce, the answer may be
    /// [`BrokenContract`](crate::ErrorKind::BrokenContract).
    pub fn find(&mut self, target: &S::State) -> Result<Option<Path<S::State, S::Action>>> {
        let (space, reversed) = (self.space, self.reversed);
        let (out, back) = (&mut self.set.clone(), &mut Turned(space, self.set.clone()));
        self.control.ask(|starts, meter| {
            let mut near = Side::<S>::of_starts(Question { space, set: out, starts, meter })?;
            if near.tree.nodes.find(out.place_of(space, target)?, target, None)?.is_some() {
                return PathBuilder::complete(space, [(None, target.clone())].into_iter(), meter)
                    .map(Some);
            }
            let ends = &Starts::given([target.clone()]);
            let mut far =
                Side::<R>::of_starts(Question { space: reversed, set: back, starts: ends, meter })?;

            // The sides have no state in common, so the first move to join them ends a shortest
            // path. The smaller side goes next, so an endless one cannot starve the other.
            while !near.layer.is_empty()
                && !far.layer.is_empty()
                && near.depth + far.depth < self.max_depth
            {
                let moves = near.depth + far.depth + 1;
                let meeting = if near.tree.nodes.len() <= far.tree.nodes.len() {
                    advance(
                        Question { space, set: out, starts, meter },
                        &mut near,
                        &far.tree.nodes,
                    )?
                } else {
                    let question = Question { space: reversed, set: back, starts: ends, meter };
                    advance(question, &mut far, &near.tree.nodes)?
                        .map(|(last, first)| (first, last))
                };
                let Some((near_end, far_end)) = meeting else { continue };
                meter.stats.depth = moves;
                let first_half = states_back(&near.tree, near_end);
                let second_half = states_back(&far.tree, far_end).skip(1);
                return join(space, first_half, second_half, moves, meter).map(Some);
            }
            Ok(None)
        })
    }
}

/// Expands a layer of `side`, until it adds a state that `other` has. It gives the two nodes of that state.
fn advance<S: StateSpace, D>(
    question: Question<S, impl WholeKeying<S> + Clone>,
    side: &mut Side<S>,
    other: &Nodes<S::State, D>,
) -> Result<Option<(Node, Node)>> {
    let (space, keying) = (question.space, question.set.clone());
    found(side.expand(question, Node::MAX, &mut |tree, Edge { to, is_new, .. }| {
        let state = &tree.nodes[to].item;
        let there =
            if is_new { other.find(keying.place_of(space, state)?, state, None)? } else { None };
        there.map_or(Ok(()), |there| Err(Halt::Found((to, there))))
    }))
}

/// The path of so many moves through two runs of states that both lead away from where the sides met.
fn join<'a, S: StateSpace<State: 'a>>(
    space: &S,
    mut to_start: impl Iterator<Item = &'a S::State>,
    to_target: impl Iterator<Item = &'a S::State>,
    moves: usize,
    meter: &mut Meter,
) -> Result<Path<S::State, S::Action>> {
    let mut first_half = List::new(&meter.budget);
    to_start.try_for_each(|state| first_half.push(state))?;
    let mut path = PathBuilder::new(moves, &meter.budget)?;
    for state in first_half.iter().rev().copied().chain(to_target) {
        if !path.move_to(space, state.clone(), meter)? {
            return Err(Error::one_way());
        }
    }
    Ok(path.finish())
}

/// The states from `node` back to where its side began.
fn states_back<T, A>(tree: &Tree<T, A, ()>, node: Node) -> impl Iterator<Item = &T> {
    tree.ancestry(node).map(|node| &tree.nodes[node].item)
}
