//! The path to a node.

use super::search::{BestFirstSearch, Guide, WorkspaceOf};
use crate::answer::{PathBuilder, PathOf};
use crate::cost::Cost;
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::{overflow, valid_cost};
use crate::error::{Error, Result};
use crate::space::{Weighted, each_move};
use crate::store::{Account, List, Node};
use crate::visited::Keying;

impl<S: Weighted, V: Keying<S>, G: Guide<S::State, S::Cost>> BestFirstSearch<'_, S, V, G> {
    #[inline]
    pub(super) fn path_to(&mut self, starts: &Starts<S::State>, end: Node) -> Result<PathOf<S>> {
        path_to((self.space, starts, &*self.set), self.work, end, self.meter)
    }
}

pub(super) fn path_to<S: Weighted, V: Keying<S>>(
    (space, starts, set): (&S, &Starts<S::State>, &V),
    work: &WorkspaceOf<S, V>,
    end: Node,
    account: &mut (impl Account + ?Sized),
) -> Result<PathOf<S>> {
    if const { !V::IS_WHOLE } {
        return replay((space, starts, set), work, end, account)?.ok_or_else(unlike);
    }
    let state_of = |item| Ok(set.load(space, item)?.into_owned());
    let path = PathBuilder::in_tree(&work.tree, end, state_of, account)?.finish();
    if !work.has_reopened {
        return Ok(path.with_cost(work.tree.cost(end)));
    }
    // An ancestor may have become cheaper since the end was reached.
    let mut cost = S::Cost::ZERO;
    for (step, (from, action, to)) in path.steps().enumerate() {
        account.pace(step)?;
        cost = cost.checked_add(space.cost(from, action, to)).ok_or_else(overflow)?;
    }
    Ok(path.with_cost(cost))
}

/// Walks from a real start, each time by the cheapest move to a state for which the next node stands. It
/// gives `None` if there is no such move, or the path has become dearer.
pub(super) fn replay<S: Weighted, V: Keying<S>>(
    (space, starts, set): (&S, &Starts<S::State>, &V),
    work: &WorkspaceOf<S, V>,
    end: Node,
    account: &mut (impl Account + ?Sized),
) -> Result<Option<PathOf<S>>> {
    let (tree, mut route) = (&work.tree, List::new(account.budget()));
    tree.ancestry(end).try_for_each(|node| route.push(node))?;
    let (mut path, mut cost) =
        (PathBuilder::new(route.len() - 1, account.budget())?, S::Cost::ZERO);
    for item in route.iter().rev().map(|&node| &tree.nodes[node].item) {
        let (mut best, mut moves) = (None, 0);
        account.poll()?;
        let mut consider = |step, action, state| {
            moves += 1;
            account.pace(moves)?;
            let is_cheaper = best.as_ref().is_none_or(|&(least, _, _)| step < least);
            if is_cheaper && set.stands_for(space, item, &state)? {
                best = Some((step, action, state));
            }
            Ok::<_, Error>(())
        };
        match path.last() {
            None => starts.each(space, |start| consider(S::Cost::ZERO, None, start))?,
            Some(from) => each_move(space, from, |action, next| {
                consider(valid_cost(space.cost(from, &action, &next))?, Some(action), next)
            })?,
        }
        let Some((step, action, state)) = best else { return Ok(None) };
        let Some(sum) = cost.checked_add(step).filter(|&sum| sum <= tree.cost(end)) else {
            return Ok(None);
        };
        cost = sum;
        path.push(action, state)?;
    }
    Ok(Some(path.finish().with_cost(cost)))
}

#[cold]
fn unlike() -> Error {
    Error::broken(
        "the moves to the goal could not be replayed; `starts` and `successors` must give the same at \
         each call, and states that the visited set takes for one must have like moves and costs",
    )
}
