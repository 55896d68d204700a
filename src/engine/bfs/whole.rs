//! The questions whose answers hold the states themselves.

use alloc::vec::Vec;

use super::front::Bfs;
use crate::answer::{AllPaths, Distances, Move, StateGraph};
use crate::engine::support::bfs_tree::BfsTree;
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::Node;
use crate::visited::Hashed;

/// These keep every state in a table of their own, so they exist only with the default set. They can
/// hold at most 2.1 billion states.
impl<S: StateSpace, P: FnMut(&Stats)> Bfs<'_, S, Hashed<S::State>, P> {
    /// The fewest moves to every state within `max_depth`, and a path to each.
    pub fn distances(&mut self) -> Result<Distances<S::State, S::Action>> {
        self.flood(|space, max_depth, mut flood, meter| {
            while flood.depth().is_some_and(|depth| depth < max_depth) {
                flood.next_layer(space, meter, |flood, meter, (from, action, next)| {
                    flood.reach(next, Some((from, action)), meter).map(drop)
                })?;
            }
            Ok(Distances(flood.tree))
        })
    }

    /// Every path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    pub fn all_paths(
        &mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<AllPaths<S::State, S::Action>>> {
        self.flood(|space, max_depth, mut flood, meter| {
            let (mut moves, mut goals, mut layer) = (Vec::new(), Vec::new(), 0..0);
            while let Some(depth) = flood.depth() {
                layer = layer.end..flood.tree.len() as Node;
                for node in layer.clone().filter(|&node| goal(&flood.tree.at(node).state)) {
                    meter.budget.push(&mut goals, node)?;
                }
                if !goals.is_empty() {
                    let starts = flood.tree.roots();
                    let states = (flood.tree.into_states(&mut meter.budget)?, starts);
                    return AllPaths::new(states, moves, (&goals, depth), &mut meter.budget)
                        .map(Some);
                }
                if depth == max_depth {
                    break;
                }
                flood.next_layer(space, meter, |flood, meter, (from, action, next)| match flood
                    .reach(next, Some((from, ())), meter)?
                {
                    to if to >= layer.end => {
                        meter.budget.push(&mut moves, Move { from, to, action })
                    }
                    _ => Ok(()),
                })?;
            }
            Ok(None)
        })
    }

    /// Every state within `max_depth`, and every move between them.
    pub fn graph(&mut self) -> Result<StateGraph<S::State, S::Action>> {
        self.flood(|space, max_depth, mut flood, meter| {
            let mut edges = Vec::new();
            while let Some(depth) = flood.depth() {
                flood.next_layer(space, meter, |flood, meter, (from, action, next)| {
                    let to = match depth < max_depth {
                        true => Some(flood.reach(next, Some((from, ())), meter)?),
                        false => flood.tree.find(&next).ok(),
                    };
                    to.map_or(Ok(()), |to| {
                        meter.budget.push(&mut edges, (from as usize, to as usize, action))
                    })
                })?;
            }
            let starts = flood.tree.roots();
            Ok(StateGraph::new(flood.tree.into_states(&mut meter.budget)?, starts, edges))
        })
    }

    /// Gives `question` the space, `max_depth` and a flood that holds the starts.
    fn flood<A: Clone, R>(
        &mut self,
        question: impl FnOnce(&S, usize, BfsTree<S::State, A>, &mut Meter) -> Result<R>,
    ) -> Result<R> {
        self.control.ask(|starts, meter| {
            if self.options.forget {
                return Err(Error::invalid(
                    "this answer holds every state; drop `forget_old_layers`",
                ));
            }
            let mut flood = BfsTree::new();
            starts.each(self.space, |start| flood.reach(start, None, meter).map(drop))?;
            question(self.space, self.options.max_depth, flood, meter)
        })
    }
}
