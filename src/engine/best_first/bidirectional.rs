//! Dijkstra's algorithm from both ends.

use core::fmt;
use core::hash::Hash;

use super::lookup::Sparse;
use super::policy::Unguided;
use super::relax::NoLog;
use super::search::BestFirstSearch;
use super::setup::Setup;
use crate::answer::{Path, PathOf};
use crate::cost::Cost;
use crate::engine::support::control::{Control, NoProgress, Starts, common_options};
use crate::engine::support::cost_bounds::{CostBounds, Overflow, priority, valid_cost};
use crate::engine::support::meter::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::space::{StateSpace, Weighted, each_move};
use crate::stats::Stats;
use crate::store::{Node, Tree};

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
pub struct BidirectionalDijkstra<'s, S: Weighted, R = S, P = NoProgress> {
    space: &'s S,
    reversed: &'s R,
    max_cost: Option<S::Cost>,
    control: Control<S::State, P>,
}

impl<'s, S: Weighted, R, P> BidirectionalDijkstra<'s, S, R, P> {
    common_options!(BidirectionalDijkstra<'s, S, R, Q> { space, reversed, max_cost });

    /// Looks only for paths that cost at most this much.
    pub fn max_cost(mut self, cost: S::Cost) -> Self {
        self.max_cost = Some(cost);
        self
    }
}

impl<S: Weighted, R, P> fmt::Debug for BidirectionalDijkstra<'_, S, R, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.control.debug("BidirectionalDijkstra", f)
    }
}

impl<'s, S: Weighted, R: Weighted<State = S::State, Cost = S::Cost>>
    BidirectionalDijkstra<'s, S, R>
{
    /// A search of `space`, given a space with the same states and every move turned round at the same
    /// cost. The starts and the actions of `reversed` are not used. A space whose moves can all be undone
    /// at the same cost is its own reverse.
    pub fn new(space: &'s S, reversed: &'s R) -> Self {
        Self { space, reversed, max_cost: None, control: Control::new() }
    }
}

impl<S: Weighted, R: Weighted<State = S::State, Cost = S::Cost>, P: FnMut(&Stats)>
    BidirectionalDijkstra<'_, S, R, P>
{
    /// A cheapest path to `target`, or `None` if there is none within `max_cost`.
    ///
    /// If the two spaces disagree on a move of that path or on its cost, the answer is
    /// [`BrokenContract`](ErrorKind::BrokenContract). Disagreements elsewhere go unseen.
    pub fn find(&mut self, target: &S::State) -> Result<Option<PathOf<S>>> {
        self.control.ask(|starts, meter| {
            let bounds = CostBounds::new(self.max_cost)?;
            let (mut forward, mut backward) = (Setup::new(self.space), Setup::new(self.reversed));
            forward.max_cost = self.max_cost;
            // Floats that are summed from the other end may round to a little more.
            backward.max_cost = self.max_cost.and_then(Cost::with_rounding_margin);

            let mut search = forward.begin::<Sparse, _>(Unguided, starts, meter)?;
            if let Ok(start) = search.work.nodes.tree.find(target) {
                return search.path_to(starts, start).map(Some);
            }
            backward.begin::<Sparse, _>(Unguided, &Starts::given([target.clone()]), meter)?;

            let mut sides = Sides { forward, backward, bounds };
            match sides.meet(meter)? {
                Encounter::Never => return Ok(None),
                Encounter::At(middle) => {
                    if let Some(path) = sides.join(&middle, meter)? {
                        return Ok(Some(path));
                    }
                }
                Encounter::InDoubt => {}
            }
            // An overflow, or rounding at `max_cost`, has left a doubt. A path's cost is its sum from
            // the start, so the forward search has the last word.
            let mut search = side(&mut sides.forward, meter);
            let tree = &search.work.nodes.tree;
            match tree.find(target) {
                Ok(end) if tree.at(end).is_closed() => search.path_to(starts, end).map(Some),
                _ => search.find(starts, |state| state == target),
            }
        })
    }
}

struct Sides<'s, S: Weighted, R: Weighted> {
    forward: Setup<'s, S, ()>,
    backward: Setup<'s, R, ()>,
    bounds: CostBounds<S::Cost>,
}

/// Where the two sides meet.
enum Encounter<T> {
    /// At this state of a cheapest path.
    At(T),
    Never,
    /// A sum that overflowed may matter.
    InDoubt,
}

/// What is known of the states that both sides have reached.
struct Meetings<T, C> {
    /// The one on the cheapest path, and that path's cost.
    best: Option<(C, T)>,
    /// A cost below that of every path whose two halves could not be added.
    least_lost: Option<C>,
}

impl<S: Weighted, R: Weighted<State = S::State, Cost = S::Cost>> Sides<'_, S, R> {
    /// Advances the sides until no path can beat the best that joins them.
    ///
    /// A path that is cheaper than the two sides' next nodes together has a move from a state that
    /// one has expanded to a state that the other has. The later of the two expansions saw that path.
    fn meet(&mut self, meter: &mut Meter) -> Result<Encounter<S::State>> {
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
            let (near, far) = (tree(&self.forward), tree(&self.backward));
            if near.len() <= far.len() {
                meetings.advance(side(&mut self.forward, meter), tree(&self.backward))?;
                fronts.0 = next_cost(&mut self.forward, meter)?;
            } else {
                meetings.advance(side(&mut self.backward, meter), tree(&self.forward))?;
                fronts.1 = match next_cost(&mut self.backward, meter) {
                    Err(error) if error.kind() == ErrorKind::CostOverflow => {
                        return Ok(Encounter::InDoubt);
                    }
                    cost => cost?,
                };
            }
        }
        let (cost, middle) = meetings.best.unzip();
        // A backward search that ran to its end has seen every path by itself.
        let lost_forward = side(&mut self.forward, meter).work.least_lost;
        let lost = [lost_forward, meetings.least_lost].into_iter().flatten();
        let mut lost = lost.map(|floor| Overflow { to_state: floor, to_goal: floor });
        if fronts.1.is_some() && lost.any(|lost| self.bounds.is_in_doubt(lost, cost))
            || side(&mut self.backward, meter).work.rule_out_overflow(cost).is_err()
        {
            return Ok(Encounter::InDoubt);
        }
        let middle = middle.filter(|_| cost.is_some_and(|cost| self.bounds.is_promising(cost)));
        Ok(middle.map_or(Encounter::Never, Encounter::At))
    }

    /// The path through `middle`, or `None` if its sum from the start overflows or is above `max_cost`.
    fn join(&self, middle: &S::State, meter: &mut Meter) -> Result<Option<PathOf<S>>> {
        let (near, far) = (tree(&self.forward), tree(&self.backward));
        let (Ok(near_end), Ok(far_end)) = (near.find(middle), far.find(middle)) else {
            return Err(Error::broken("a state is not equal to its own clone; correct `Eq`"));
        };
        for node in near.ancestry(near_end) {
            move_to_parent(self.backward.space, (near, node), meter)?;
        }
        let mut cost = Some(near.at(near_end).cost);
        let (mut states, mut actions) = Path::in_tree(near, near_end, meter)?.into_parts();
        for node in far.ancestry(far_end) {
            if let Some((step, action, next)) =
                move_to_parent(self.forward.space, (far, node), meter)?
            {
                cost = cost.and_then(|so_far| so_far.checked_add(step));
                meter.budget.push(&mut actions, action)?;
                meter.budget.push(&mut states, next)?;
            }
        }
        let cost = cost.filter(|&cost| self.bounds.allows(cost));
        Ok(cost.map(|cost| Path::new(states, actions, cost)))
    }
}

impl<T: Clone + Eq + Hash, C: Cost> Meetings<T, C> {
    /// Expands some nodes of `search` and looks for each on the other side.
    #[inline]
    fn advance<S: Weighted<State = T, Cost = C>, A>(
        &mut self,
        mut search: BestFirstSearch<'_, S, Sparse, (), Unguided>,
        other: &Tree<T, A, C>,
    ) -> Result<()> {
        let mut look = |state: &T, here| {
            if let Ok(node) = other.find(state) {
                self.note(state, here, other.at(node).cost);
            }
            false
        };
        let most = search.work.nodes.batch_size(search.meter, u64::MAX);
        search.step(most, &mut look, &mut NoLog).map(drop)
    }

    fn note(&mut self, state: &T, here: C, there: C) {
        if let Some(cost) = here.checked_add(there) {
            if self.best.as_ref().is_none_or(|(best, _)| cost < *best) {
                self.best = Some((cost, state.clone()));
            }
        } else {
            let floor = here.overflow_floor(there);
            self.least_lost = self.least_lost.filter(|&least| least < floor).or(Some(floor));
        }
    }
}

#[inline]
fn side<'a, S: Weighted>(
    setup: &'a mut Setup<'_, S, ()>,
    meter: &'a mut Meter,
) -> BestFirstSearch<'a, S, Sparse, (), Unguided> {
    setup.search(Unguided, meter)
}

#[inline]
fn tree<'a, S: Weighted>(setup: &'a Setup<'_, S, ()>) -> &'a Tree<S::State, S::Action, S::Cost> {
    &setup.workspace().expect("both sides have begun").nodes.tree
}

/// The cost of the node that a side would expand next.
#[inline]
fn next_cost<S: Weighted>(
    setup: &mut Setup<'_, S, ()>,
    meter: &mut Meter,
) -> Result<Option<S::Cost>> {
    let mut search = side(setup, meter);
    Ok(search.peek()?.map(|(node, _)| search.work.nodes.tree.at(node).cost))
}

type PricedMove<S> = (<S as Weighted>::Cost, <S as StateSpace>::Action, <S as StateSpace>::State);

/// The cheapest move of `space` from a node of the other side's tree to its parent, unless it is a root.
/// It must cost what the other side paid.
fn move_to_parent<S: Weighted, A>(
    space: &S,
    (tree, node): (&Tree<S::State, A, S::Cost>, Node),
    meter: &mut Meter,
) -> Result<Option<PricedMove<S>>> {
    let Some(parent) = tree.parent(node) else { return Ok(None) };
    meter.tick()?;
    let (from, to) = (tree.at(node), tree.at(parent));
    let mut cheapest: Option<PricedMove<S>> = None;
    each_move(space, &from.state, |action, next| {
        if next == to.state {
            let step = valid_cost(space.cost(&from.state, &action, &next))?;
            if cheapest.as_ref().is_none_or(|least| step < least.0) {
                cheapest = Some((step, action, next));
            }
        }
        Ok::<_, Error>(())
    })?;
    match cheapest.as_ref().and_then(|cheapest| to.cost.checked_add(cheapest.0)) {
        Some(sum) if !sum.clearly_exceeds(from.cost) && !from.cost.clearly_exceeds(sum) => {
            Ok(cheapest)
        }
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
