//! The k cheapest loop-free paths, by Yen's algorithm with Lawler's partition.
//!
//! A path that has not been given yet follows the given ones for some prefix, and then makes a move that
//! none of them makes there. So each prefix stands for a set of paths, a *subproblem*, and one search
//! from the end of the prefix, the *spur*, finds the cheapest of them.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::iter::{FusedIterator, from_fn};
use core::mem::replace;

use super::dijkstra::Dijkstra;
use super::explicit_graph::{ExplicitGraph, extend_with};
use super::lookup::Lookup;
use super::prefix_tree::{EMPTY, Prefix, PrefixId, PrefixTree};
use super::spur::{SPUR, SpurSearch};
use crate::answer::{Path, PathOf};
use crate::cost::Cost;
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::{CostBounds, overflow};
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;
use crate::store::{Node, bytes_of};

impl<S: Weighted, I: Lookup<S>, P: FnMut(&Stats)> Dijkstra<'_, S, I, P> {
    /// Every path within `max_cost` that repeats no state and ends at its first goal, cheapest first.
    /// Paths that take different ones of two parallel moves are different paths.
    ///
    /// The iterator is lazy, so `take(k)` gives the k cheapest. It ends after an error. Limits apply to
    /// all of its paths together, and a time limit runs from the first call of `next`.
    ///
    /// **Time:** at most one search for each state of each path. They run on a record of the moves, so
    /// no state is expanded twice. **Space:** the states and moves seen, and about 50 bytes for each
    /// state of each path, apart from a beginning that it shares with an earlier path. A
    /// [`scratch`](Self::scratch) is not used.
    ///
    /// ```
    /// use state_space_search::{Dijkstra, Result, from_weighted_fn};
    ///
    /// let roads = from_weighted_fn('s', |town| match town {
    ///     's' => vec![('g', 10), ('a', 1)],
    ///     'a' => vec![('g', 1), ('s', 1)],
    ///     _ => vec![],
    /// });
    /// let paths: Vec<_> = Dijkstra::new(&roads).paths(|&town| town == 'g').collect::<Result<_>>()?;
    /// let found: Vec<_> = paths.iter().map(|path| format!("{path}: {}", path.cost())).collect();
    /// assert_eq!(found, ["s -> a -> g: 2", "s -> g: 10"]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn paths(
        &mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> impl FusedIterator<Item = Result<Path<S::State, S::Action, S::Cost>>> {
        self.setup.abandon();
        let (space, max_cost) = (self.setup.space, self.setup.max_cost);
        let (mut search, mut has_ended) = (None, false);
        let next = move || {
            // Set first, so that a search which a panic cut short is not taken up.
            if replace(&mut has_ended, true) {
                return None;
            }
            let (starts, meter) = self.control.parts();
            let outcome = match &mut search {
                Some(search) => Ok(search),
                None => meter.begin().and_then(|()| {
                    Ok(search.insert(Yen::<S, I>::new(space, max_cost, starts, meter)?))
                }),
            };
            let outcome = outcome.and_then(|search| search.next_path(&mut goal, meter)).transpose();
            has_ended = !matches!(outcome, Some(Ok(_)));
            if has_ended {
                search = None;
                meter.end();
            }
            outcome
        };
        from_fn(next).fuse()
    }
}

struct Yen<'s, S: Weighted, I> {
    graph: ExplicitGraph<'s, S, I>,
    /// The action of each move of the graph.
    actions: Vec<S::Action>,
    roles: Vec<Role>,
    given: PrefixTree<S::Cost>,
    subproblems: BinaryHeap<Subproblem<S::Cost>>,
    spur: SpurSearch<S::Cost>,
    /// How many nodes a spur search may settle at its first try. Without such an allowance, a hopeless
    /// search of an endless space would hide the paths of all other subproblems.
    allowance: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Untested,
    Goal,
    Expanded,
}

/// How a spur search ended.
enum SpurOutcome<C> {
    Goal {
        end: Node,
        cost: C,
        settled: u64,
    },
    /// Its allowance ran out. It has no path below this cost.
    Unfinished(C),
    /// It may have a path whose cost does not fit, and has none below this cost.
    Overflowed(C),
    NoPath,
}

impl<'s, S: Weighted, I: Lookup<S>> Yen<'s, S, I> {
    fn new(
        space: &'s S,
        max_cost: Option<S::Cost>,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<Self> {
        let mut yen = Self {
            spur: SpurSearch::new(CostBounds::new(max_cost)?),
            graph: ExplicitGraph::new(space, starts, meter)?,
            actions: Vec::new(),
            roles: Vec::new(),
            given: PrefixTree::new(&mut meter.budget)?,
            subproblems: BinaryHeap::new(),
            allowance: u64::MAX,
        };
        yen.cover_new_nodes(meter)?;
        yen.queue(EMPTY, S::Cost::ZERO, Stage::Unsolved { tries: 0 }, meter)?;
        Ok(yen)
    }

    fn next_path(
        &mut self,
        goal: &mut impl FnMut(&S::State) -> bool,
        meter: &mut Meter,
    ) -> Result<Option<PathOf<S>>> {
        while let Some(Subproblem { bound, stage, prefix }) = self.subproblems.pop() {
            let tries = match stage {
                // Only the cost was kept, since searching again is cheaper than keeping every path.
                Stage::Solved => u8::MAX,
                Stage::Unsolved { tries } => tries,
                Stage::Overflowed => return Err(overflow()),
            };
            let allowance = self.allowance.saturating_mul(2_u64.saturating_pow(tries.into()));
            let (cost, stage) = match self.search_spur(prefix, allowance, goal, meter)? {
                SpurOutcome::Goal { end, cost, settled } => {
                    if self.subproblems.peek().is_none_or(|next| cost <= next.bound) {
                        if self.allowance == u64::MAX {
                            // Most spurs need less than the search for the first path did.
                            self.allowance = 2 * settled + 64;
                        }
                        let whole = self.partition(prefix, (end, cost), meter)?;
                        return self.path(whole, meter).map(Some);
                    }
                    (cost, Stage::Solved)
                }
                SpurOutcome::Unfinished(cost) => (cost, Stage::Unsolved { tries: tries + 1 }),
                SpurOutcome::Overflowed(cost) => (cost, Stage::Overflowed),
                SpurOutcome::NoPath => continue,
            };
            self.queue(prefix, if cost > bound { cost } else { bound }, stage, meter)?;
        }
        Ok(None)
    }

    /// Dijkstra's algorithm from the end of `prefix`, without its states or the moves already taken there.
    fn search_spur(
        &mut self,
        prefix: PrefixId,
        allowance: u64,
        goal: &mut impl FnMut(&S::State) -> bool,
        meter: &mut Meter,
    ) -> Result<SpurOutcome<S::Cost>> {
        self.given.select(prefix, meter)?;
        if prefix == EMPTY {
            let starts = (0..self.graph.start_count as Node).map(|it| (it, it, S::Cost::ZERO));
            self.spur.begin(&self.given, prefix, starts, meter)?;
        } else {
            let moves = self.graph.edges.moves(self.given.at(prefix).end);
            self.spur.begin(&self.given, prefix, moves, meter)?;
        }
        let mut settled = 0;
        while let Some((node, cost)) = self.spur.labels.settle_next(meter)? {
            if let Some(floor) = self.spur.doubt(Some(cost)) {
                return Ok(SpurOutcome::Overflowed(floor));
            }
            if settled == allowance {
                return Ok(SpurOutcome::Unfinished(cost));
            }
            settled += 1;
            if self.roles[node as usize] == Role::Untested {
                self.explore(node, goal, meter)?;
            }
            if self.roles[node as usize] == Role::Goal {
                return Ok(SpurOutcome::Goal { end: node, cost, settled });
            }
            for next in self.graph.edges.moves(node) {
                self.spur.relax(&self.given, (node, cost), next, &mut meter.budget)?;
            }
        }
        Ok(self.spur.doubt(None).map_or(SpurOutcome::NoPath, SpurOutcome::Overflowed))
    }

    /// Tests a node, and expands it unless it is a goal.
    #[inline(never)]
    fn explore(
        &mut self,
        node: Node,
        goal: &mut impl FnMut(&S::State) -> bool,
        meter: &mut Meter,
    ) -> Result<()> {
        if goal(self.graph.state(node)) {
            self.roles[node as usize] = Role::Goal;
            return Ok(());
        }
        self.roles[node as usize] = Role::Expanded;
        self.graph.expand(node, |action, budget| budget.push(&mut self.actions, action), meter)?;
        self.cover_new_nodes(meter)
    }

    fn cover_new_nodes(&mut self, meter: &mut Meter) -> Result<()> {
        let nodes = self.graph.edges.node_count();
        extend_with(&mut self.roles, nodes, Role::Untested, meter)?;
        extend_with(&mut self.spur.ways_in, nodes, (SPUR, 0), meter)?;
        self.spur.labels.cover(nodes, meter)?;
        self.given.cover(nodes, meter)
    }

    /// Adds the path that the spur search found to those given, and splits the rest of its subproblem
    /// by where they leave it.
    fn partition(
        &mut self,
        mut prefix: PrefixId,
        (end, cost): (Node, S::Cost),
        meter: &mut Meter,
    ) -> Result<PrefixId> {
        let (mut steps, mut node) = (Vec::new(), end);
        while node != SPUR {
            meter.tick()?;
            let (from, edge) = self.spur.ways_in[node as usize];
            let so_far = self.spur.labels.cost(node).expect("a node on the path was reached");
            meter.budget.push(&mut steps, (edge, node, so_far))?;
            node = from;
        }
        for &step in steps.iter().rev() {
            meter.tick()?;
            self.queue(prefix, cost, Stage::Unsolved { tries: 0 }, meter)?;
            prefix = self.given.add(prefix, step, &mut meter.budget)?;
        }
        meter.budget.free(steps);
        Ok(prefix)
    }

    fn queue(
        &mut self,
        prefix: PrefixId,
        bound: S::Cost,
        stage: Stage,
        meter: &mut Meter,
    ) -> Result<()> {
        meter.budget.push_on_heap(&mut self.subproblems, Subproblem { bound, stage, prefix })
    }

    fn path(&self, whole: PrefixId, meter: &mut Meter) -> Result<PathOf<S>> {
        let Prefix { len, cost, .. } = self.given.at(whole);
        let (mut states, mut actions) = Path::room_for(len as usize - 1, meter)?;
        for Prefix { end, edge, len, .. } in self.given.ancestry(whole) {
            meter.tick()?;
            meter.budget.note_kept::<(S::State, S::Action)>()?;
            states.push(self.graph.state(end).clone());
            actions.extend((len > 1).then(|| self.actions[edge as usize].clone()));
        }
        states.reverse();
        actions.reverse();
        // From here on the path is the caller's, who may well drop it before asking for the next.
        let bytes = bytes_of(&states) + bytes_of(&actions);
        meter.budget.release(bytes);
        Ok(Path::new(states, actions, cost))
    }
}

/// The paths that follow `prefix` and then leave all those given. None costs less than `bound`.
struct Subproblem<C> {
    bound: C,
    stage: Stage,
    prefix: PrefixId,
}

/// Subproblems with one bound are taken in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// Its cheapest path costs exactly the bound.
    Solved,
    /// It has used up this many allowances, each twice the last.
    Unsolved {
        tries: u8,
    },
    Overflowed,
}

/// The one to take next is the greatest. Among equals that is the latest prefix, which tends to end
/// nearest to a goal.
impl<C: PartialOrd> Ord for Subproblem<C> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_bound = other.bound.partial_cmp(&self.bound).unwrap_or(Ordering::Equal);
        by_bound.then(other.stage.cmp(&self.stage)).then(self.prefix.cmp(&other.prefix))
    }
}

impl<C: PartialOrd> PartialOrd for Subproblem<C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C: PartialOrd> PartialEq for Subproblem<C> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<C: PartialOrd> Eq for Subproblem<C> {}
