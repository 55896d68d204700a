//! Cheapest paths where costs may be negative.
//!
//! Any state may turn out to matter, so the whole space is first written down as a [`graph`]. The [`solver`] then works on
//! numbers alone, and [`cycles`] says whether a cycle that it meets is really negative.

mod cycles;
mod graph;
mod solver;

use core::hash::BuildHasher;
use core::mem::replace;

use crate::answer::{Cycle, Distances, DistancesOf, PathOf};
use crate::cost::Cost;
use crate::engine::question::{Control, Meter, NoProgress, common_options, overflow};
use crate::error::{Error, ErrorKind, Result};
use crate::space::{StateSpace, Weighted};
use crate::stats::Stats;
use crate::store::{Account, Adjacency, List, Node};
use crate::visited::{Hashed, WholeSet};
use graph::WholeGraph;
use solver::{Route, Setback, Solver};

/// The Bellman–Ford algorithm: the cheapest path where moves may have negative costs, or a cycle that gains for ever.
///
/// The space must be finite, since every question expands all of it. A cost that is infinite or NaN is
/// [`InvalidCost`](ErrorKind::InvalidCost). A sum that is too high for the cost type is
/// [`CostOverflow`](ErrorKind::CostOverflow) only if the answer may depend on it. One that is too low always is, unless `find` can
/// reach no goal from there.
///
/// With floats, a cycle is negative only if its sum is further below zero than adding can explain: by a few units in the
/// last place of its positive costs, for each move. So 0.3, −0.1 and −0.2 are not one. Costs that you have computed, such as the
/// logarithms of exchange rates, may be off by more, so add a tiny fee such as 1e-12 to each. A cycle can be missed if its sum
/// vanishes beside a far greater negative cost before it.
///
/// **Time:** each state is expanded once. The moves are then passed over a few times, and at worst once for each state. A
/// negative cycle is noticed as soon as it has been gone round once. **Space:** for each of at most 2.1 billion states: the
/// state, two costs and about 60 bytes. For each move: its action, its cost and 4 bytes.
///
/// ```
/// use state_space_search::{BellmanFord, ErrorKind, from_weighted_fn};
///
/// let trade = |refund: i32| {
///     from_weighted_fn('s', move |town| match town {
///         's' => vec![('g', 2), ('a', 5)],
///         'a' => vec![('g', -refund)],
///         _ => vec![('s', 1)],
///     })
/// };
/// let path = BellmanFord::new(&trade(4)).find(|&town| town == 'g')?.unwrap();
/// assert_eq!((path.states(), path.cost()), (&['s', 'a', 'g'][..], 1));
///
/// let generous = trade(7);
/// let mut search = BellmanFord::new(&generous);
/// assert_eq!(search.find(|&town| town == 'g').unwrap_err().kind(), ErrorKind::NegativeCycle);
/// assert_eq!(search.negative_cycle()?.unwrap().lap().actions(), [5, -7, 1]);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct BellmanFord<'s, S: Weighted, V = Hashed<<S as StateSpace>::State>, P = NoProgress> {
    space: &'s S,
    set: V,
    control: Control<S::State, P>,
}

common_options!(BellmanFord<'s, S: Weighted, V> { space, set });

impl<'s, S: Weighted> BellmanFord<'s, S> {
    /// A search of `space`.
    pub fn new(space: &'s S) -> Self {
        Self { space, set: Hashed::new(), control: Control::new() }
    }
}

impl<'s, S: Weighted, V, P> BellmanFord<'s, S, V, P> {
    /// Finds states as `set` would: with another hasher, or by their ranks.
    pub fn visited<W: WholeSet<S>>(self, set: W) -> BellmanFord<'s, S, W, P> {
        BellmanFord { space: self.space, set, control: self.control }
    }
}

impl<S: Weighted, V: WholeSet<S>, P: FnMut(&Stats)> BellmanFord<'_, S, V, P> {
    /// A cheapest path to a state that satisfies `goal`, or `None` if there is none. It may pass through a goal and go on to a
    /// cheaper one.
    ///
    /// A negative cycle is [`NegativeCycle`](ErrorKind::NegativeCycle) only if it lies on a way to a goal.
    pub fn find(&mut self, mut goal: impl FnMut(&S::State) -> bool) -> Result<Option<PathOf<S>>> {
        self.control.ask_of(self.space, &mut self.set, |mut question| {
            let (graph, meter) = (WholeGraph::record(question.reborrow())?, question.meter);
            let mut goals = List::new(&meter.budget);
            for node in 0..graph.len() as Node {
                meter.tick()?;
                if goal(graph.state(node)) {
                    goals.push(node)?;
                }
            }
            let best = cheapest_goal(&graph.edges, graph.starts, &goals, meter)?;
            best.map(|route| {
                Ok(graph.path(route.start, &route.moves, meter)?.with_cost(route.cost))
            })
            .transpose()
        })
    }

    /// The least cost of every state, and a path to each. A start's is below zero if another start leads to it for less.
    ///
    /// Any negative cycle that can be reached is [`NegativeCycle`](ErrorKind::NegativeCycle).
    pub fn distances<H: BuildHasher>(&mut self) -> Result<DistancesOf<S, S::Cost, H>>
    where
        V: WholeSet<S, Hasher = H>,
    {
        self.control.ask_of(self.space, &mut self.set, |mut question| {
            let (graph, meter) = (WholeGraph::record(question.reborrow())?, question.meter);
            let mut solver = Solver::solve_fully(&graph.edges, graph.starts, meter)?;
            let ways = solver.ways(meter)?;
            if solver.lower_to_floors(meter)? {
                return Err(overflow());
            }
            drop(solver);
            let mut tree = graph.into_tree(&ways, meter)?;
            Distances::new(&mut tree, question.set.hasher(), V::IS_RANKED, meter)
        })
    }

    /// Some cycle whose costs add up to less than zero, or `None` if none can be reached. Its lap repeats no state, and its
    /// stem has the fewest moves. The `cost` of both is their number of moves, so for the gain add up the costs of the lap's steps.
    pub fn negative_cycle(&mut self) -> Result<Option<Cycle<S::State, S::Action>>> {
        self.control.ask_of(self.space, &mut self.set, |mut question| {
            let (graph, meter) = (WholeGraph::record(question.reborrow())?, question.meter);
            match Solver::solve(&graph.edges, graph.len(), meter) {
                Ok(_) => Ok(None),
                Err(Setback::Cycle(lap)) => graph.cycle(lap, meter).map(Some),
                Err(Setback::Failed(error)) => Err(error),
            }
        })
    }
}

/// The way to the cheapest of `goals`, from the first nodes.
fn cheapest_goal<C: Cost>(
    edges: &Adjacency<C>,
    starts: usize,
    goals: &[Node],
    meter: &mut Meter,
) -> Result<Option<Route<C>>> {
    let attempt = |edges: &Adjacency<C>, meter: &mut Meter| {
        let mut solver = Solver::solve_fully(edges, starts, meter)?;
        let best =
            solver.cheapest(goals, meter)?.map(|goal| solver.route_to(goal, meter)).transpose()?;
        if solver.lower_to_floors(meter)?
            && let Some(floor) = solver.cheapest(goals, meter)?.and_then(|goal| solver.cost(goal))
            && best.as_ref().is_none_or(|best| floor < best.cost)
        {
            return Err(overflow());
        }
        Ok::<_, Error>(best)
    };
    if goals.is_empty() {
        return Ok(None);
    }
    match attempt(edges, meter) {
        // The trouble may lie where no goal can be reached. That is rare, so only now is it worth finding out.
        Err(error)
            if matches!(error.kind(), ErrorKind::NegativeCycle | ErrorKind::CostOverflow) =>
        {
            attempt(&only_towards(goals, edges, meter)?, meter)
        }
        outcome => outcome,
    }
}

/// The same moves with the same numbers, but that each from whose end no goal can be reached stays where it is, for nothing.
fn only_towards<C: Cost>(
    goals: &[Node],
    edges: &Adjacency<C>,
    meter: &mut Meter,
) -> Result<Adjacency<C>> {
    let (backward, nodes) = (edges.reversed(meter)?, edges.node_count());
    let (mut leads_to_goal, mut waiting) =
        (List::filled(false, nodes, meter)?, List::new(meter.budget()));
    goals.iter().try_for_each(|&goal| waiting.push(goal))?;
    while let Some(node) = waiting.pop() {
        meter.tick()?;
        if !replace(&mut leads_to_goal[node as usize], true) {
            backward.moves(node).try_for_each(|(from, _)| waiting.push(from))?;
        }
    }
    drop(backward);
    let leads_to_goal = &leads_to_goal;
    let moves_from = |from: Node| {
        edges.moves(from).map(move |(to, cost)| match leads_to_goal[to as usize] {
            true => (from, to, cost),
            false => (from, from, C::ZERO),
        })
    };
    Adjacency::of(nodes, || (0..nodes as Node).flat_map(moves_from), meter)
}
