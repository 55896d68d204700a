//! The path to a node.

use alloc::vec::Vec;

use super::format::NodeFormat;
use super::workspace::Nodes;
use crate::answer::{Path, PathOf};
use crate::cost::Cost;
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::overflow;
use crate::error::{Error, Result};
use crate::space::{Weighted, each_move};
use crate::store::{Account, Node, Tree};

#[inline]
pub(super) fn path_to<S: Weighted, V: NodeFormat<S>>(
    (space, starts, format): (&S, &Starts<S::State>, &V),
    nodes: &Nodes<V::Item, V::Action, S::Cost>,
    end: Node,
    account: &mut (impl Account + ?Sized),
) -> Result<PathOf<S>> {
    if const { !V::IS_WHOLE } {
        return replay((space, starts, format), &nodes.tree, end, account);
    }
    let tree = V::whole(&nodes.tree).expect("a whole format has a whole tree");
    Path::in_tree(tree, end, account)
}

/// Adds up the cost of a path afresh, for when an ancestor of its end may have become cheaper since.
pub(super) fn reprice<S: Weighted>(
    space: &S,
    path: PathOf<S>,
    account: &mut (impl Account + ?Sized),
) -> Result<PathOf<S>> {
    let mut cost = S::Cost::ZERO;
    for (step, pair) in path.states().windows(2).enumerate() {
        account.pace(step)?;
        let step = space.cost(&pair[0], &path.actions()[step], &pair[1]);
        cost = cost.checked_add(step).ok_or_else(overflow)?;
    }
    Ok(path.with_cost(cost))
}

/// Walks from a real start, each time by the cheapest move to a state for which the next node stands.
fn replay<S: Weighted, V: NodeFormat<S>>(
    (space, starts, format): (&S, &Starts<S::State>, &V),
    tree: &Tree<V::Item, V::Action, S::Cost>,
    end: Node,
    account: &mut (impl Account + ?Sized),
) -> Result<PathOf<S>> {
    let mut route = Vec::new();
    tree.ancestry(end).try_for_each(|node| account.budget().push(&mut route, node))?;
    let (mut states, mut actions) = Path::room_for(route.len() - 1, account)?;
    let mut cost = S::Cost::ZERO;
    for item in route.iter().rev().map(|&node| &tree.at(node).state) {
        account.poll()?;
        account.budget().note_kept::<(S::State, S::Action)>()?;
        let mut best = None;
        let mut consider = |step, action, state| {
            let is_cheaper = best.as_ref().is_none_or(|&(least, _, _)| step < least);
            if is_cheaper && format.stands_for(space, item, &state)? {
                best = Some((step, action, state));
            }
            Ok::<_, Error>(())
        };
        match states.last() {
            None => starts.each(space, |start| consider(S::Cost::ZERO, None, start))?,
            Some(from) => each_move(space, from, |action, next| {
                consider(space.cost(from, &action, &next), Some(action), next)
            })?,
        }
        let (step, action, state) = best.ok_or_else(unlike)?;
        cost = cost.checked_add(step).filter(|&sum| sum <= tree.at(end).cost).ok_or_else(unlike)?;
        states.push(state);
        actions.extend(action);
    }
    Ok(Path::new(states, actions, cost))
}

#[cold]
fn unlike() -> Error {
    Error::broken(
        "the moves to the goal could not be replayed; `starts` and `successors` must give the same at \
         each call, and states that the visited set takes for one must have like moves and costs",
    )
}
