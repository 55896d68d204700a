//! The path to a node, which is read from the tree if that holds it whole, and otherwise replayed.

use core::mem::needs_drop;
use core::ops::Deref;

use super::setup::Setup;
use crate::answer::{Path, PathBuilder, PathOf};
use crate::cost::Cost;
use crate::engine::question::{Halt, Starts, found, overflow, valid_cost};
use crate::error::{Error, Result};
use crate::space::{Weighted, first_move};
use crate::store::{Account, List, Node};
use crate::visited::Keying;

impl<S: Weighted, V: Keying<S>, D: Deref<Target = S>> Setup<'_, S, V, D> {
    /// The path to a node of the search that has begun.
    pub(super) fn path_to(
        &self,
        starts: &Starts<S::State>,
        end: Node,
        account: &mut (impl Account + ?Sized),
    ) -> Result<PathOf<S>> {
        let (space, set, tree) = (&*self.space, &self.set, &self.work().tree);
        if const { !V::IS_WHOLE } || const { needs_drop::<S::Action>() } && tree.lacks_actions() {
            let (path, is_whole) = self.replay(starts, end, account)?;
            return if is_whole { Ok(path) } else { Err(unlike()) };
        }
        let state_of = |item| Ok(set.load(space, item)?.into_owned());
        let path = Path::in_tree(tree, end, state_of, account)?;
        if self.work().reopenings == 0 && !self.work().policy.is_greedy() {
            return Ok(path.with_cost(tree.cost(end)));
        }
        // An ancestor may have become cheaper since the end was reached, and a greedy search keeps no costs.
        let mut cost = S::Cost::ZERO;
        for (step, (from, action, to)) in path.steps().enumerate() {
            account.pace(step)?;
            cost = cost.checked_add(space.cost(from, action, to)).ok_or_else(overflow)?;
        }
        Ok(path.with_cost(cost))
    }

    /// Walks from a real start along the nodes to `end`, on the space as it is now, for as long as there is a
    /// move to the next that is no dearer than the search found it. It also tells whether that reached `end`.
    pub(super) fn replay(
        &self,
        starts: &Starts<S::State>,
        end: Node,
        account: &mut (impl Account + ?Sized),
    ) -> Result<(PathOf<S>, bool)> {
        let (space, set, tree) = (&*self.space, &self.set, &self.work().tree);
        let mut route = List::new(account.budget());
        tree.ancestry(end).try_for_each(|node| route.push(node))?;
        let (mut path, mut cost) =
            (PathBuilder::new(route.len() - 1, account.budget())?, S::Cost::ZERO);
        let root = &tree.nodes[route[route.len() - 1]].item;
        let start = match V::IS_WHOLE {
            true => Some(set.load(space, root)?.into_owned()),
            false => found(starts.each(space, |start| {
                account.poll()?;
                if set.stands_for(space, root, &start)? { Err(Halt::Found(start)) } else { Ok(()) }
            }))?,
        };
        path.push(None, start.ok_or_else(unlike)?)?;

        let is_greedy = self.work().policy.is_greedy();
        let mut move_to = |node: Node, from: &S::State, so_far: S::Cost| {
            first_move(space, from, account, |action, next| {
                let sum = so_far.checked_add(valid_cost(space.cost(from, &action, &next))?);
                let is_cheap_enough = is_greedy || sum.is_some_and(|sum| sum <= tree.cost(node));
                if !is_cheap_enough || !set.stands_for(space, &tree.nodes[node].item, &next)? {
                    return Ok(None);
                }
                Ok(Some((action, next, sum.ok_or_else(overflow)?)))
            })
        };
        for (&node, &parent) in route.iter().zip(&route[1..]).rev() {
            let from = path.last().expect("it has a start");
            let Some((action, state, sum)) = move_to(node, from, cost)? else {
                // If the state that the search expanded still has the move, the space has not changed.
                let expanded = set.load(space, &tree.nodes[parent].item)?;
                if !V::IS_WHOLE && move_to(node, &expanded, cost)?.is_some() {
                    return Err(unlike());
                }
                return Ok((path.finish().with_cost(cost), false));
            };
            cost = sum;
            path.push(Some(action), state)?;
        }
        Ok((path.finish().with_cost(cost), true))
    }
}

#[cold]
fn unlike() -> Error {
    Error::broken(
        "the moves to the goal could not be replayed; `starts` and `successors` must give the same at \
         each call, and states that the visited set takes for one must have like moves and costs",
    )
}
