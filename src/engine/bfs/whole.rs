//! The questions whose answers hold the states themselves.

use alloc::vec::Vec;

use super::engine::Bfs;
use crate::answer::{AllPaths, Distances, Move, StateGraph};
use crate::engine::support::bfs_tree::BfsTree;
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::visited::Hashed;

/// These keep every state in a table of their own, so they exist only with the default set. They can
/// hold at most 2.1 billion states.
impl<S: StateSpace, P: FnMut(&Stats)> Bfs<'_, S, Hashed<S::State>, P> {
    /// The fewest moves to every state within `max_depth`, and a path to each.
    pub fn distances(&mut self) -> Result<Distances<S::State, S::Action>> {
        self.with_tree(|space, max_depth, mut bfs, meter| {
            while bfs.depth().is_some_and(|depth| depth < max_depth) {
                bfs.next_layer(space, meter, |bfs, meter, (from, action, next)| {
                    bfs.reach(next, Some((from, action)), meter).map(drop)
                })?;
            }
            Ok(Distances(bfs.tree))
        })
    }

    /// Every path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    pub fn all_paths(
        &mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<AllPaths<S::State, S::Action>>> {
        self.with_tree(|space, max_depth, mut bfs, meter| {
            let (mut moves, mut goals) = (Vec::new(), Vec::new());
            while let Some(depth) = bfs.depth() {
                let layer = bfs.layer();
                for node in layer.clone() {
                    meter.tick()?;
                    if goal(&bfs.tree.at(node).state) {
                        meter.budget.push(&mut goals, node)?;
                    }
                }
                if !goals.is_empty() {
                    return AllPaths::new(&bfs.tree, moves, (&goals, depth), meter).map(Some);
                }
                if depth == max_depth {
                    break;
                }
                bfs.next_layer(space, meter, |bfs, meter, (from, action, next)| {
                    let to = bfs.reach(next, Some((from, ())), meter)?;
                    if to < layer.end {
                        return Ok(());
                    }
                    meter.budget.push(&mut moves, Move { from, to, action })
                })?;
            }
            Ok(None)
        })
    }

    /// Every state within `max_depth`, and every move between them.
    pub fn graph(&mut self) -> Result<StateGraph<S::State, S::Action>> {
        self.with_tree(|space, max_depth, mut bfs, meter| {
            let mut edges = Vec::new();
            while let Some(depth) = bfs.depth() {
                bfs.next_layer(space, meter, |bfs, meter, (from, action, next)| {
                    let to = match depth < max_depth {
                        true => Some(bfs.reach(next, Some((from, ())), meter)?),
                        false => bfs.tree.find(&next).ok(),
                    };
                    to.map_or(Ok(()), |to| {
                        meter.budget.push(&mut edges, (from as usize, to as usize, action))
                    })
                })?;
            }
            let starts = bfs.tree.roots();
            Ok(StateGraph::new(bfs.tree.into_states(meter)?, starts, edges))
        })
    }

    /// Gives `question` the space, `max_depth` and a tree that holds the starts.
    fn with_tree<A: Clone, R>(
        &mut self,
        question: impl FnOnce(&S, usize, BfsTree<S::State, A>, &mut Meter) -> Result<R>,
    ) -> Result<R> {
        self.control.ask(|starts, meter| {
            if self.options.forget {
                return Err(Error::invalid(
                    "this answer holds every state; drop `forget_old_layers`",
                ));
            }
            let mut bfs = BfsTree::new();
            starts.each(self.space, |start| bfs.reach(start, None, meter).map(drop))?;
            question(self.space, self.options.max_depth, bfs, meter)
        })
    }
}
