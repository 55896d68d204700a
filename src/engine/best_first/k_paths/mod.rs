//! The k cheapest loop-free paths, by Yen's algorithm with Lawler's partition.
//!
//! A path that has not been given yet follows the given ones for some prefix, and then makes a move that
//! none of them makes there. So each prefix stands for a set of paths, a *subproblem*, and one search
//! from the end of the prefix, the *spur*, finds the cheapest of them. Where the spur has very many moves,
//! several subproblems [share them](super::choices).
//!
//! A path has a subproblem for each of its states, and most are never needed. So the spur searches are A*,
//! guided by each node's distance to a goal or to the edge of the record, and one gives way as soon as
//! another subproblem looks better. Those distances are measured again whenever the searches have done
//! about as much work as that takes.

mod choices;
mod prefix_tree;

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;
use core::iter::{FusedIterator, from_fn};
use core::mem::replace;
use core::ops::Range;

use super::recorded_graph::{Labels, RecordedGraph};
use crate::answer::{PathBuilder, PathOf};
use crate::cost::Cost;
use crate::engine::question::{Control, CostBounds, Meter, Overflow, Question, overflow, priority};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;
use crate::store::{Account, Charge, EdgeId, List, Node, Ranked, guessed_bytes};
use crate::visited::WholeKeying;
use choices::Choices;
use prefix_tree::{EMPTY, Prefix, PrefixId, PrefixTree};

/// Stands for the end of the prefix in [`Facts::way_in`]. No node has this number.
const SPUR: Node = Node::MAX;

pub(crate) fn cheapest_paths<'a, S: Weighted>(
    space: &'a S,
    set: &'a mut impl WholeKeying<S>,
    max_cost: Option<S::Cost>,
    mut goal: impl FnMut(&S::State) -> bool,
    control: &'a mut Control<S::State, impl FnMut(&Stats)>,
) -> impl FusedIterator<Item = Result<PathOf<S>>> {
    let (mut has_begun, mut search) = (false, None);
    let next = move || {
        let (starts, meter) = control.parts();
        let _switch = meter.switch_guard();
        // It is taken out, so that a search which a panic cut short is not taken up.
        let yen = match search.take() {
            Some(yen) => Ok(yen),
            None if replace(&mut has_begun, true) => return None,
            None => meter
                .begin(None)
                .and_then(|()| Yen::new(Question { space, set, starts, meter }, max_cost)),
        };
        let outcome = yen.and_then(|mut yen| {
            let path = yen.next_path(Question { space, set, starts, meter }, &mut goal)?;
            Ok(path.inspect(|_| search = Some(yen)))
        });
        if search.is_none() {
            meter.end();
        }
        outcome.transpose()
    };
    from_fn(next).fuse()
}

struct Yen<S: Weighted> {
    graph: RecordedGraph<S::State, S::Cost>,
    /// The action of each move of the graph.
    actions: List<S::Action>,
    facts: List<Facts<S::Cost>>,
    given: PrefixTree<S::Cost>,
    /// The number of the latest subproblem.
    latest: SubproblemId,
    queue: BinaryHeap<Queued<S::Cost>>,
    charge: Charge,
    bounds: CostBounds<S::Cost>,
    /// The costs of the latest spur search, which include the prefix's.
    labels: Labels<S::Cost>,
    /// The targets of moves whose sum overflowed, the one that may lead to the cheapest path last.
    lost: List<(Node, Overflow<S::Cost>)>,
    /// How many nodes a spur search may settle at its first try, even if no other looks better. Without such
    /// an allowance, a hopeless search of an endless space would hide the paths of all other subproblems. It
    /// is `None` until the first path is found.
    allowance: Option<u64>,
    /// The nodes settled since the distances were measured, and whether the record has grown since.
    work: u64,
    has_grown: bool,
}

/// What is known of a node.
#[derive(Clone, Copy)]
struct Facts<C> {
    status: NodeStatus,
    /// No path from it to a goal costs less, or there is none.
    to_goal: Option<C>,
    /// The node and the move before it in the latest spur search, if that reached it.
    way_in: (Node, EdgeId),
}

#[derive(Clone, Copy, PartialEq)]
enum NodeStatus {
    Untested,
    Goal,
    Expanded,
}

/// The paths that follow a prefix and then make one of some moves, which no given path makes there.
#[derive(Clone, Copy)]
struct Subproblem {
    id: SubproblemId,
    prefix: PrefixId,
    choices: Choices,
}

/// Subproblems are numbered as they arise. The number only breaks ties, so it may wrap round.
type SubproblemId = u32;

/// A subproblem under a bound on its costs and a standing. Among equals the latest comes first, since its prefix
/// tends to end nearest to a goal.
type Queued<C> = Ranked<(C, Standing<C>, Reverse<SubproblemId>), Subproblem>;

/// Subproblems with one bound are taken in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Standing<C> {
    /// Its cheapest path has this cost. The bound is higher if costs round, because the bounds of unsolved
    /// subproblems are partly summed backwards, and so may be a little too high.
    Solved(C),
    /// It has used up this many allowances, each twice the last.
    Unsolved { tries: u8 },
    /// It may have a path whose cost does not fit.
    Overflowed,
}

/// What a spur search has learnt of its subproblem, and the goal if it is solved.
type Finding<C> = (C, Standing<C>, Node);

impl<S: Weighted> Yen<S> {
    fn new(
        mut question: Question<S, impl WholeKeying<S>>,
        max_cost: Option<S::Cost>,
    ) -> Result<Self> {
        let bounds = CostBounds::new(max_cost)?;
        let (graph, meter) = (RecordedGraph::new(question.reborrow())?, question.meter);
        let mut yen = Self {
            graph,
            bounds,
            given: PrefixTree::new(meter)?,
            actions: List::new(&meter.budget),
            facts: List::new(&meter.budget),
            latest: 0,
            queue: BinaryHeap::new(),
            charge: Charge::new(&meter.budget),
            labels: Labels::new(&meter.budget),
            lost: List::new(&meter.budget),
            allowance: None,
            work: 0,
            has_grown: false,
        };
        yen.cover_new_nodes(meter)?;
        let choices = Choices::all(0..yen.graph.edges.node_count() as EdgeId);
        let all = Subproblem { id: 0, prefix: EMPTY, choices };
        yen.enqueue(all, S::Cost::ZERO, Standing::Unsolved { tries: 0 }).map(|()| yen)
    }

    fn next_path(
        &mut self,
        mut question: Question<S, impl WholeKeying<S>>,
        goal: &mut impl FnMut(&S::State) -> bool,
    ) -> Result<Option<PathOf<S>>> {
        while let Some(Ranked((_, standing, _), subproblem)) = self.queue.pop() {
            let tries = match standing {
                // Only the cost was kept, since searching again is cheaper than keeping every path.
                Standing::Solved(_) => u8::MAX,
                Standing::Unsolved { tries } => tries,
                Standing::Overflowed => return Err(overflow()),
            };
            if self.allowance.is_some() && self.has_grown && self.work >= self.facts.len() as u64 {
                self.measure_distances(question.meter)?;
            }
            let finding = self.search_spur(question.reborrow(), subproblem, tries, goal)?;
            let Some((bound, standing, end)) = finding else { continue };
            let rival =
                self.queue.peek().map(|Ranked((bound, standing, _), _)| (*bound, *standing));
            if let Standing::Solved(cost) = standing
                && rival.is_none_or(|rival| (bound, standing) <= rival)
            {
                if self.allowance.is_none() {
                    // Most spurs need less than the search for the first path did, and all need distances.
                    (self.allowance, self.work) =
                        (Some(2 * self.work + 64), self.facts.len() as u64);
                }
                let whole = self.partition(subproblem, end, cost, question.meter)?;
                return self.path(whole, question.meter).map(Some);
            }
            self.enqueue(subproblem, bound, standing)?;
        }
        Ok(None)
    }

    /// A* from the end of the subproblem's prefix, without the states of that. It gives `None` if there is no
    /// path.
    fn search_spur(
        &mut self,
        mut question: Question<S, impl WholeKeying<S>>,
        subproblem: Subproblem,
        tries: u8,
        goal: &mut impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Finding<S::Cost>>> {
        self.begin_spur(subproblem, question.meter)?;
        let rival = self.queue.peek().map(|next| next.0.0).filter(|_| tries < u8::MAX);
        let doubled = |nodes: u64| nodes.saturating_mul(2_u64.saturating_pow(tries.into()));
        let (mut settled, mut best) = (0, None::<Finding<S::Cost>>);
        while let Some((node, cost)) = self.labels.settle_next(question.meter)? {
            let bound = priority(cost, self.facts[node as usize].to_goal.unwrap_or(cost));
            if best.is_some_and(|best| bound >= best.0) {
                break;
            }
            if let Some(doubt) = self.doubt(Some(bound)) {
                return Ok(Some(doubt));
            }
            let gives_way = rival.is_some_and(|rival| match bound > rival {
                true => settled == 0 || settled >= doubled(32),
                false => settled >= doubled(self.allowance.unwrap_or(u64::MAX)),
            });
            if gives_way {
                let tries = tries + u8::from(settled > 0);
                return Ok(Some((bound, Standing::Unsolved { tries }, node)));
            }
            (settled, self.work) = (settled + 1, self.work + 1);
            if self.facts[node as usize].status == NodeStatus::Untested {
                self.explore(question.reborrow(), node, goal)?;
            }
            if self.facts[node as usize].status == NodeStatus::Expanded {
                self.relax(self.graph.edges.move_ids(node), node, cost)?;
            } else if best.is_none_or(|best| Standing::Solved(cost) < best.1) {
                let raised =
                    self.allowance.and_then(|_| cost.with_rounding_margin()).unwrap_or(cost);
                best = Some((raised, Standing::Solved(cost), node));
            }
        }
        Ok(best.or_else(|| self.doubt(None)))
    }

    /// Starts afresh with the subproblem's first moves.
    fn begin_spur(&mut self, subproblem: Subproblem, meter: &mut Meter) -> Result<()> {
        let Subproblem { prefix, choices, .. } = subproblem;
        self.given.select(prefix, meter)?;
        self.labels.clear();
        self.lost.clear();
        let cost = self.given.at(prefix).cost;
        for first in choices.iter() {
            meter.tick()?;
            match prefix {
                EMPTY => self.reach(first, cost, (SPUR, first))?,
                _ => self.relax(first..first + 1, SPUR, cost)?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn relax(&mut self, edges: Range<EdgeId>, from: Node, so_far: S::Cost) -> Result<()> {
        for edge in edges {
            let (to, step) = self.graph.edges.edge(edge);
            match so_far.checked_add(step) {
                _ if self.given.is_on_selected(to) => {}
                Some(cost) => self.reach(to, cost, (from, edge))?,
                None => self.lose(to, so_far, step)?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn reach(&mut self, node: Node, cost: S::Cost, way_in: (Node, EdgeId)) -> Result<()> {
        let facts = &mut self.facts[node as usize];
        let Some(to_goal) = facts.to_goal else { return Ok(()) };
        let bound = priority(cost, to_goal);
        if self.bounds.allows(cost)
            && self.bounds.is_promising(bound)
            && self.labels.offer(node, cost, bound, to_goal)?
        {
            facts.way_in = way_in;
        }
        Ok(())
    }

    #[cold]
    fn lose(&mut self, node: Node, so_far: S::Cost, step: S::Cost) -> Result<()> {
        let lost =
            self.facts[node as usize].to_goal.map(|to_goal| Overflow::new(so_far, step, to_goal));
        if let Some(lost) = lost.filter(|&lost| self.bounds.is_in_doubt(lost, None)) {
            self.lost.reserve(1)?;
            let place = self.lost.partition_point(|it| it.1.to_goal >= lost.to_goal);
            self.lost.insert(place, (node, lost));
        }
        Ok(())
    }

    /// The least cost below `next` at which an overflow may have hidden a path. A node that was reached as
    /// cheaply in another way is not hidden.
    #[inline(always)]
    fn doubt(&mut self, next: Option<S::Cost>) -> Option<Finding<S::Cost>> {
        while let Some((node, lost)) =
            self.lost.pop_if(|it| next.is_none_or(|next| it.1.to_goal < next))
        {
            if self.labels.cost(node).is_none_or(|cost| cost > lost.to_state) {
                return Some((lost.to_goal, Standing::Overflowed, node));
            }
        }
        None
    }

    /// Tests a node, and expands it unless it is a goal.
    #[inline(never)]
    fn explore(
        &mut self,
        mut question: Question<S, impl WholeKeying<S>>,
        node: Node,
        goal: &mut impl FnMut(&S::State) -> bool,
    ) -> Result<()> {
        if goal(self.graph.state(node)) {
            self.facts[node as usize].status = NodeStatus::Goal;
            return Ok(());
        }
        (self.facts[node as usize].status, self.has_grown) = (NodeStatus::Expanded, true);
        let keep = |action| self.actions.push_owning(action, |_| guessed_bytes::<S::Action>());
        self.graph.expand(question.reborrow(), node, keep)?;
        self.cover_new_nodes(question.meter)
    }

    fn cover_new_nodes(&mut self, meter: &mut Meter) -> Result<()> {
        let nodes = self.graph.edges.node_count();
        let unknown =
            Facts { status: NodeStatus::Untested, to_goal: Some(S::Cost::ZERO), way_in: (SPUR, 0) };
        self.facts.lengthen(nodes, unknown, meter)?;
        self.labels.cover(nodes, meter)?;
        self.given.cover(nodes, meter)
    }

    /// Searches backwards from every node that is a goal or may lead to one by moves that are not recorded.
    fn measure_distances(&mut self, meter: &mut Meter) -> Result<()> {
        let backward = self.graph.edges.reversed(meter)?;
        let ends = (0..self.facts.len() as Node)
            .filter(|&node| self.facts[node as usize].status != NodeStatus::Expanded);
        let add = |so_far, step| Some(priority(so_far, step));
        let radius = self.labels.measure(&backward, ends, add, meter)?;
        // Sums that round by an unknown amount cannot be trusted.
        let is_trusted = radius.with_rounding_margin().is_some();
        for (node, facts) in self.facts.iter_mut().enumerate() {
            meter.pace(node)?;
            let distance = self.labels.cost(node as Node);
            facts.to_goal = distance.map(|cost| if is_trusted { cost } else { S::Cost::ZERO });
        }
        (self.work, self.has_grown) = (0, false);
        Ok(())
    }

    /// Adds the path that the spur search found to those given, and splits the rest of its subproblem
    /// by where they leave it.
    fn partition(
        &mut self,
        Subproblem { id, mut prefix, mut choices }: Subproblem,
        end: Node,
        cost: S::Cost,
        meter: &mut Meter,
    ) -> Result<PrefixId> {
        let (mut route, mut node) = (List::new(&meter.budget), end);
        while node != SPUR {
            meter.tick()?;
            route.push(node)?;
            node = self.facts[node as usize].way_in.0;
        }
        // The first part at the spur takes the number of the whole.
        let mut vacant = Some(id);
        for &node in route.iter().rev() {
            meter.tick()?;
            let edge = self.facts[node as usize].way_in.1;
            choices.without(edge, |choices| {
                self.latest = self.latest.wrapping_add(1);
                let id = vacant.take().unwrap_or(self.latest);
                self.enqueue(
                    Subproblem { id, prefix, choices },
                    cost,
                    Standing::Unsolved { tries: 0 },
                )
            })?;
            let so_far = self.labels.cost(node).expect("a node on the path was reached");
            (prefix, vacant) = (self.given.add(prefix, edge, node, so_far)?, None);
            choices = Choices::all(self.graph.edges.move_ids(node));
        }
        Ok(prefix)
    }

    /// Queues a subproblem, none of whose paths costs less than `bound`.
    fn enqueue(
        &mut self,
        it: Subproblem,
        bound: S::Cost,
        standing: Standing<S::Cost>,
    ) -> Result<()> {
        self.charge.push_on_heap(&mut self.queue, Ranked((bound, standing, Reverse(it.id)), it))
    }

    fn path(&self, whole: PrefixId, meter: &mut Meter) -> Result<PathOf<S>> {
        let Prefix { len, cost, .. } = self.given.at(whole);
        let mut path = PathBuilder::new(len as usize - 1, &meter.budget)?;
        for Prefix { end, edge, len, .. } in self.given.ancestry(whole) {
            meter.tick()?;
            let action = (len > 1).then(|| self.actions[edge as usize].clone());
            path.push(action, self.graph.state(end).clone())?;
        }
        path.reverse();
        Ok(path.finish().with_cost(cost))
    }
}
