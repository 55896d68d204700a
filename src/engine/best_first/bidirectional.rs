//! Dijkstra's algorithm from both ends.

use super::guide::Unguided;
use super::search::to_goal;
use super::setup::Setup;
use crate::answer::{PathBuilder, PathOf};
use crate::cost::Cost;
use crate::engine::question::{
    Control, CostBounds, Meter, NoProgress, Overflow, Starts, common_options, lesser, overflow,
    priority, valid_cost,
};
use crate::error::{Error, ErrorKind, Result};
use crate::space::{Rank, StateSpace, Weighted};
use crate::stats::Stats;
use crate::store::{Node, Tree};
use crate::visited::{BitSet, Hashed, Keying, Turned, WholeKeying, WholeSet};

/// Dijkstra's algorithm from the starts and from a known target at once, until the two meet. It finds
/// a cheapest path. With float costs that is so up to rounding, since one half is added up backwards.
///
/// **Time** and **space:** those of two [`Dijkstra`](crate::Dijkstra) searches that each go about half
/// way. The faster the number of states grows with their cost, the more that saves.
///
/// ```
/// use state_space_search::{BidirectionalDijkstra, from_weighted_fn};
///
/// let roads = [('s', 'a', 2), ('a', 'g', 3), ('s', 'g', 9)];
/// let out = from_weighted_fn('s', |&town| {
///     roads.iter().filter(move |road| road.0 == town).map(|road| (road.1, road.2))
/// });
/// let back = from_weighted_fn('g', |&town| {
///     roads.iter().filter(move |road| road.1 == town).map(|road| (road.0, road.2))
/// });
/// let path = BidirectionalDijkstra::new(&out, &back).find(&'g')?.unwrap();
/// assert_eq!((path.states(), path.cost()), (&['s', 'a', 'g'][..], 5));
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct BidirectionalDijkstra<
    's,
    S: Weighted,
    R = S,
    V = Hashed<<S as StateSpace>::State>,
    P = NoProgress,
> {
    space: &'s S,
    reversed: &'s R,
    set: V,
    max_cost: Option<S::Cost>,
    control: Control<S::State, P>,
}

common_options!(BidirectionalDijkstra<'s, S: Weighted, R, V> { space, reversed, set, max_cost });

impl<'s, S: Weighted, R, V, P> BidirectionalDijkstra<'s, S, R, V, P> {
    /// Finds the states of each side as `set` would. With `BitSet`, both sides go by the ranks of the first
    /// space.
    pub fn visited<W: WholeSet<S> + Clone>(self, set: W) -> BidirectionalDijkstra<'s, S, R, W, P> {
        let Self { space, reversed, max_cost, control, .. } = self;
        BidirectionalDijkstra { space, reversed, set, max_cost, control }
    }

    /// Short for `visited(BitSet::new())`.
    pub fn dense(self) -> BidirectionalDijkstra<'s, S, R, BitSet, P>
    where
        S: Rank,
    {
        self.visited(BitSet::new())
    }

    /// Looks only for paths that cost at most this much.
    pub fn max_cost(mut self, cost: S::Cost) -> Self {
        self.max_cost = Some(cost);
        self
    }
}

impl<'s, S: Weighted, R: Weighted<State = S::State, Cost = S::Cost>>
    BidirectionalDijkstra<'s, S, R>
{
    /// A search of `space`, given a space with the same states and every move turned round at the same
    /// cost. The starts and the actions of `reversed` are not used. A space whose moves can all be undone
    /// at the same cost is its own reverse.
    pub fn new(space: &'s S, reversed: &'s R) -> Self {
        Self { space, reversed, set: Hashed::new(), max_cost: None, control: Control::new() }
    }
}

impl<
    S: Weighted,
    R: Weighted<State = S::State, Cost = S::Cost>,
    V: WholeSet<S> + Clone,
    P: FnMut(&Stats),
> BidirectionalDijkstra<'_, S, R, V, P>
{
    /// A cheapest path to `target`, or `None` if there is none within `max_cost`.
    ///
    /// If the two spaces disagree on a move of that path or on its cost, the answer is
    /// [`BrokenContract`](ErrorKind::BrokenContract). Disagreements elsewhere go unseen.
    pub fn find(&mut self, target: &S::State) -> Result<Option<PathOf<S>>> {
        self.control.ask(|starts, meter| {
            let mut forward = Setup::new(self.space, self.set.clone());
            let mut backward = Setup::new(self.reversed, Turned(self.space, self.set.clone()));
            forward.steering.max_cost = self.max_cost;
            // Floats that are summed from the other end may round to a little more.
            backward.steering.max_cost = self.max_cost.and_then(Cost::with_rounding_margin);

            let guide = &mut Unguided;
            let bounds = forward.begin(guide, starts, meter)?.work.policy.bounds;
            if let Some(start) = node_of(&forward, target)? {
                return forward.path_to(starts, start, meter).map(Some);
            }
            backward.begin(guide, &Starts::given([target.clone()]), meter)?;

            let mut sides = Sides { forward, backward, bounds };
            match sides.meet(starts, meter) {
                Err(error) if error.kind() == ErrorKind::CostOverflow => {}
                outcome => return outcome,
            }
            // An overflow, or rounding at `max_cost`, has left a doubt. A path's cost is its sum from
            // the start, so the forward search has the last word.
            let forward = &mut sides.forward;
            let mut end = node_of(forward, target)?.filter(|&end| forward.work().is_finished(end));
            if end.is_none() {
                end = to_goal(forward.search(guide, meter), &mut |state| state == target)?;
            }
            end.map(|end| forward.path_to(starts, end, meter)).transpose()
        })
    }
}

struct Sides<'s, S: Weighted, R: Weighted<State = S::State>, V: WholeSet<S>> {
    forward: Setup<'s, S, V>,
    backward: Setup<'s, R, Turned<'s, S, V>>,
    bounds: CostBounds<S::Cost>,
}

/// What is known of the states that both sides have reached.
struct Meetings<T, C> {
    /// The one on the cheapest path, and that path's cost.
    best: Option<(C, T)>,
    /// A cost below that of every path whose two halves could not be added.
    least_lost: Option<C>,
}

impl<S: Weighted, R: Weighted<State = S::State, Cost = S::Cost>, V: WholeSet<S>>
    Sides<'_, S, R, V>
{
    /// Advances the sides until no path can beat the best that joins them, and gives that. It is
    /// `CostOverflow` if a sum that did not fit, on either side or across both, may matter.
    ///
    /// A path that is cheaper than the two sides' next nodes together has a move from a state that
    /// one has expanded to a state that the other has. The later of the two expansions saw that path.
    fn meet(&mut self, starts: &Starts<S::State>, meter: &mut Meter) -> Result<Option<PathOf<S>>> {
        let mut meetings = Meetings { best: None, least_lost: None };
        let mut fronts =
            (next_cost(&mut self.forward, meter)?, next_cost(&mut self.backward, meter)?);
        while let (Some(out), Some(back)) = fronts {
            let unseen = priority(out, back);
            let is_beaten = meetings.best.as_ref().is_some_and(|(best, _)| *best <= unseen);
            if is_beaten || !self.bounds.is_promising(unseen) {
                break;
            }
            // The smaller side goes next, so an endless one cannot starve the other.
            let (near, far) = (&self.forward.work().tree, &self.backward.work().tree);
            if near.nodes.len() <= far.nodes.len() {
                meetings.advance(&mut self.forward, &self.backward, meter)?;
                fronts.0 = next_cost(&mut self.forward, meter)?;
            } else {
                meetings.advance(&mut self.backward, &self.forward, meter)?;
                fronts.1 = next_cost(&mut self.backward, meter)?;
            }
        }
        let (cost, middle) = meetings.best.unzip();
        // A backward search that ran to its end has seen every path by itself.
        let lost = [self.forward.work().lost.least, meetings.least_lost].into_iter().flatten();
        let mut lost = lost.map(|floor| Overflow { to_state: floor, to_goal: floor });
        if fronts.1.is_some() && lost.any(|lost| self.bounds.is_in_doubt(lost, cost)) {
            return Err(overflow());
        }
        self.backward.search(&mut Unguided, meter).rule_out_overflow(cost)?;
        let middle = middle.filter(|_| cost.is_some_and(|cost| self.bounds.is_promising(cost)));
        middle.map(|middle| self.join(starts, &middle, meter)).transpose()
    }

    /// The path through `middle`. It is `CostOverflow` if its sum from the start does not fit, or is above `max_cost`.
    fn join(
        &self,
        starts: &Starts<S::State>,
        middle: &S::State,
        meter: &mut Meter,
    ) -> Result<PathOf<S>> {
        let ends = node_of(&self.forward, middle)?.zip(node_of(&self.backward, middle)?);
        let (near, far) = (&self.forward.work().tree, &self.backward.work().tree);
        let Some((near_end, far_end)) = ends else {
            return Err(Error::broken("a state is not equal to its own clone; correct `Eq`"));
        };
        for node in near.ancestry(near_end) {
            move_to_parent(self.backward.space, near, node, meter)?;
        }
        let mut cost = Some(near.cost(near_end));
        let half = self.forward.path_to(starts, near_end, meter)?;
        let mut path = PathBuilder::resume(half, &meter.budget);
        for node in far.ancestry(far_end) {
            let priced = move_to_parent(self.forward.space, far, node, meter)?;
            let Some((step, action, next)) = priced else { break };
            cost = cost.and_then(|so_far| so_far.checked_add(step));
            path.push(Some(action), next)?;
        }
        let cost = cost.filter(|&cost| self.bounds.allows(cost));
        cost.map(|cost| path.finish().with_cost(cost)).ok_or_else(overflow)
    }
}

impl<T: Clone, C: Cost> Meetings<T, C> {
    /// Expands some nodes of one side, enough for a batch once it is large, and looks for each on the other.
    fn advance<S: Weighted<State = T, Cost = C>, R: Weighted<State = T, Cost = C>>(
        &mut self,
        side: &mut Setup<S, impl Keying<S, Item = T>>,
        other: &Setup<R, impl WholeKeying<R>>,
        meter: &mut Meter,
    ) -> Result<()> {
        let size = side.work().tree.nodes.len() as u64;
        let until = meter.stats.expansions + (size / 1024).clamp(1, 16);
        let mut looked = Ok(());
        let mut look = |state: &T, here| {
            match node_of(other, state) {
                Ok(Some(node)) => self.note(state, here, other.work().tree.cost(node)),
                outcome => looked = outcome.map(drop),
            }
            looked.is_err()
        };
        side.search(&mut Unguided, meter).run(until, &mut look, &mut ()).and(looked)
    }

    fn note(&mut self, state: &T, here: C, there: C) {
        if let Some(cost) = here.checked_add(there) {
            if self.best.as_ref().is_none_or(|(best, _)| cost < *best) {
                self.best = Some((cost, state.clone()));
            }
        } else {
            self.least_lost = lesser(self.least_lost, here.overflow_floor(there));
        }
    }
}

fn node_of<S: Weighted>(
    side: &Setup<S, impl WholeKeying<S>>,
    state: &S::State,
) -> Result<Option<Node>> {
    side.work().tree.nodes.find(side.set.place_of(side.space, state)?, state, None)
}

/// The cost of the node that a side would expand next.
fn next_cost<S: Weighted>(
    side: &mut Setup<S, impl Keying<S>>,
    meter: &mut Meter,
) -> Result<Option<S::Cost>> {
    let next = side.search(&mut Unguided, meter).peek()?;
    Ok(next.map(|(node, _)| side.work().tree.cost(node)))
}

type PricedMove<S> = (<S as Weighted>::Cost, <S as StateSpace>::Action, <S as StateSpace>::State);

/// The cheapest move of `space` from a node of the other side's tree to its parent, unless it is a root.
/// It must cost what the other side paid.
fn move_to_parent<S: Weighted, A>(
    space: &S,
    tree: &Tree<S::State, A, S::Cost>,
    node: Node,
    meter: &mut Meter,
) -> Result<Option<PricedMove<S>>> {
    let Some(parent) = tree.parent(node) else { return Ok(None) };
    meter.tick()?;
    let (from, to) = (&tree.nodes[node].item, &tree.nodes[parent].item);
    let mut cheapest: Option<PricedMove<S>> = None;
    meter.each_move(space, from, |_, action, next| {
        if next == *to {
            let step = valid_cost(space.cost(from, &action, &next))?;
            if cheapest.as_ref().is_none_or(|least| step < least.0) {
                cheapest = Some((step, action, next));
            }
        }
        Ok::<_, Error>(())
    })?;
    let paid = tree.cost(node);
    match cheapest.as_ref().and_then(|cheapest| tree.cost(parent).checked_add(cheapest.0)) {
        Some(sum) if !sum.clearly_exceeds(paid) && !paid.clearly_exceeds(sum) => Ok(cheapest),
        _ => Err(disagreement(cheapest.is_some())),
    }
}

#[cold]
fn disagreement(is_in_both: bool) -> Error {
    let fault = if is_in_both { "has another cost in" } else { "is missing from" };
    Error::broken(format_args!(
        "a move of one space {fault} the other; `reversed` must have every move of the space, \
         turned round and at the same cost, and no others"
    ))
}
