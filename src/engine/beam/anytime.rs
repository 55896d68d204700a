//! Complete anytime beam search (Zhang, 1998): a beam in order of cost plus estimate, run again at twice the
//! width and pruned by the best path so far, until it has dropped nothing that could beat that path.

use super::kept_paths::{KeptPaths, Label, Step, Way};
use super::shortlist::Shortlist;
use crate::answer::PathOf;
use crate::cost::Cost;
use crate::engine::question::{
    Control, CostBounds, Improving, LostPaths, Meter, NoProgress, Overflow, Starts, common_options,
    lesser, priority, valid_cost, valid_estimate,
};
use crate::error::Result;
use crate::space::{StateSpace, Weighted};
use crate::stats::Stats;
use crate::store::{ActionQuota, Budget, Link, Node, Nodes, Place};
use crate::visited::{ExactSet, Hashed, Keying};

/// A run that has seen fewer states than this forgets none.
const FEW_STATES: usize = 1024;

/// Complete anytime beam search: a good path at once, then ever cheaper ones, and in the end the cheapest.
///
/// It runs a beam in order of cost plus estimate, one state wide at first and twice as wide each time, and skips
/// whatever cannot beat the best path so far. It ends after a run that had room for all the rest. This suits
/// tours, schedules and packings, whose paths all have about as many moves, above all with
/// [`Dominance`](crate::visited::Dominance).
///
/// The heuristic must be admissible, as for [`AStar`](crate::AStar), and an infinite estimate marks a dead end. In an
/// endless space the first run may never end, so set a [`max_cost`](Self::max_cost) or a [limit](Self::limits).
///
/// **Time:** a run for each doubling of the width, and the last expands every state whose cost plus estimate is below
/// the answer's. A state is expanded again if a path of more moves reaches it more cheaply, so on a weighted grid the
/// proof can take over twenty times the expansions of `AStar`. **Space:** a few times the widest layer, and the paths
/// to it. Once a state has turned up in two layers, a run keeps all its states.
///
/// ```
/// use state_space_search::{AnytimeBeam, puzzles::SlidingTiles};
///
/// let tiles = SlidingTiles::new(3, 3)?;
/// let board = tiles.board(&[8, 0, 6, 5, 4, 7, 2, 3, 1])?;
/// let mut beam = AnytimeBeam::new(&tiles, |board| tiles.manhattan(board)).starts([board]);
/// let mut paths = beam.improving(|&board| board == tiles.solved());
/// while let Some(path) = paths.next() {
///     println!("{} moves, and at least {} are needed", path?.cost(), paths.lower_bound());
/// }
/// assert_eq!((paths.best().unwrap().cost(), paths.lower_bound()), (31, 31));
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct AnytimeBeam<'s, S: Weighted, H, V = Hashed<<S as StateSpace>::State>, P = NoProgress> {
    space: &'s S,
    heuristic: H,
    set: V,
    max_cost: Option<S::Cost>,
    control: Control<S::State, P>,
}

impl<'s, S: Weighted, H: FnMut(&S::State) -> S::Cost> AnytimeBeam<'s, S, H> {
    /// A search of `space`, where `heuristic` estimates the cost from a state to the nearest goal.
    pub fn new(space: &'s S, heuristic: H) -> Self {
        Self { space, heuristic, set: Hashed::new(), max_cost: None, control: Control::new() }
    }
}

common_options!(AnytimeBeam<'s, S: Weighted, H, V> { space, heuristic, set, max_cost });

impl<'s, S: Weighted, H, V, P> AnytimeBeam<'s, S, H, V, P> {
    /// Tells states apart as `set` would. See [`ExactSet`].
    pub fn visited<W: ExactSet<S>>(self, set: W) -> AnytimeBeam<'s, S, H, W, P> {
        let Self { space, heuristic, max_cost, control, .. } = self;
        AnytimeBeam { space, heuristic, set, max_cost, control }
    }

    /// Looks only for paths that cost at most this much.
    pub fn max_cost(mut self, cost: S::Cost) -> Self {
        self.max_cost = Some(cost);
        self
    }
}

impl<S: Weighted, H: FnMut(&S::State) -> S::Cost, V: ExactSet<S>, P: FnMut(&Stats)>
    AnytimeBeam<'_, S, H, V, P>
{
    /// A cheapest path to a state that satisfies `goal`, or `None` if there is none within `max_cost`. To keep
    /// the best path so far if a limit ends the search, use [`improving`](Self::improving).
    pub fn find(&mut self, goal: impl FnMut(&S::State) -> bool) -> Result<Option<PathOf<S>>> {
        self.improving(goal).last().transpose()
    }

    /// Ever cheaper paths to a state that satisfies `goal`, found one at a time, until the last is proved the
    /// cheapest. Its lower bound also rises between paths, so read it again after an error.
    ///
    /// Limits and stats count all the runs together, from the first call of `next`.
    pub fn improving<'e>(
        &'e mut self,
        goal: impl FnMut(&S::State) -> bool + 'e,
    ) -> Improving<'e, S::State, S::Action, S::Cost> {
        let Self { space, heuristic, set, max_cost, control } = self;
        let mut search = AnytimeSearch {
            space: *space,
            set,
            heuristic,
            goal,
            max_cost: *max_cost,
            depth: 0,
            deepest: 0,
            shortlist: Shortlist::new(0, Budget::UNCOUNTED),
            seen: Nodes::default(),
            first_new: 0,
            has_met_old: false,
            bounds: CostBounds::NONE,
            found: None,
            dropped: Some(S::Cost::ZERO),
            lost: LostPaths::new(),
            quota: ActionQuota::ALL,
        };
        let mut paths = KeptPaths::new(Budget::UNCOUNTED);
        Improving::new(control, None, move |starts, lower_bound, meter| {
            search.next_path(starts, &mut paths, lower_bound, meter)
        })
    }
}

/// In order of cost plus estimate, and then of estimate.
type Candidates<T, A, C> = Shortlist<T, A, Paid<C>, [C; 2]>;

/// What it cost to reach a step, and its node among the states seen.
#[derive(Clone, Copy)]
struct Paid<C> {
    cost: C,
    node: Node,
}

impl<C: Copy> Label for Paid<C> {
    #[inline(always)]
    fn place(self) -> Place {
        Place::Nowhere
    }
}

impl<C: Cost> Paid<C> {
    /// Whether a better state or a cheaper way has turned up since.
    fn is_beaten<I>(self, seen: &Nodes<I, Link<C>>) -> bool {
        let link = seen[self.node].data;
        link.is_closed() || { link.cost } < self.cost
    }
}

type PathsOf<S> =
    KeptPaths<<S as StateSpace>::State, <S as StateSpace>::Action, Paid<<S as Weighted>::Cost>>;
type StepOf<S> =
    Step<<S as StateSpace>::State, <S as StateSpace>::Action, Paid<<S as Weighted>::Cost>>;

/// One question, other than its kept paths, which are read while this is written to.
struct AnytimeSearch<'a, S: Weighted, V: Keying<S>, H, G> {
    space: &'a S,
    set: &'a mut V,
    heuristic: H,
    goal: G,
    max_cost: Option<S::Cost>,
    /// The depth of the layer that is next, and the greatest in the runs before this one.
    depth: usize,
    deepest: usize,
    shortlist: Candidates<S::State, S::Action, S::Cost>,
    seen: Nodes<V::Item, Link<S::Cost>>,
    /// The nodes below this are of earlier layers.
    first_new: Node,
    /// Whether a successor has ever been one of those.
    has_met_old: bool,
    bounds: CostBounds<S::Cost>,
    /// A goal that beats the latest path.
    found: Option<StepOf<S>>,
    /// No state that this run has dropped has a lower cost plus estimate. Before the first run, all are dropped.
    dropped: Option<S::Cost>,
    lost: LostPaths<S::State, S::Cost>,
    quota: ActionQuota,
}

impl<S: Weighted, V: Keying<S>, H: FnMut(&S::State) -> S::Cost, G: FnMut(&S::State) -> bool>
    AnytimeSearch<'_, S, V, H, G>
{
    /// Searches until a layer has a better goal, and gives two copies of the path to it.
    fn next_path(
        &mut self,
        starts: &Starts<S::State>,
        paths: &mut PathsOf<S>,
        lower_bound: &mut S::Cost,
        meter: &mut Meter,
    ) -> Result<Option<[PathOf<S>; 2]>> {
        loop {
            if self.shortlist.steps.len() > 0 {
                self.expand_layer(paths, meter)?;
            } else if self.dropped.is_some_and(|least| self.bounds.is_promising(least)) {
                *paths = KeptPaths::new(&meter.budget);
                self.begin_run(starts, meter)?;
            } else {
                let Self { space, set, seen, bounds, lost, .. } = self;
                return lost.review(*space, *set, seen, bounds, None, meter).map(|()| None);
            }
            self.narrow(meter)?;
            // Every path that could be better passes through a state of the next layer, or one that was left out.
            let priorities = self.shortlist.badness.iter().map(|&[priority, _]| priority);
            let left_out = [self.bounds.to_beat, self.dropped, self.lost.least];
            let least = priorities.chain(left_out.into_iter().flatten()).fold(None, lesser);
            *lower_bound = least.filter(|least| least > lower_bound).unwrap_or(*lower_bound);
            if let Some(goal) = self.found.take() {
                let costs_the_same = |from: &StepOf<S>, action: &S::Action, to: &StepOf<S>| {
                    let step = self.space.cost(&from.item, action, &to.item);
                    from.data.label.cost.checked_add(step) == Some(to.data.label.cost)
                };
                let mut path = || paths.path_to(self.space, &goal, costs_the_same, meter);
                return Ok(Some([path()?, path()?].map(|it| it.with_cost(goal.data.label.cost))));
            }
        }
    }

    /// Doubles the width, which is zero before the first run, and makes the starts the next layer.
    fn begin_run(&mut self, starts: &Starts<S::State>, meter: &mut Meter) -> Result<()> {
        if self.shortlist.width == 0 {
            self.bounds = CostBounds::new(self.max_cost)?;
            (self.seen, self.quota) = (Nodes::new(&meter.budget), ActionQuota::new(&meter.budget));
        }
        (self.deepest, self.depth) = (self.deepest.max(self.depth), 0);
        self.shortlist =
            Shortlist::new(self.shortlist.width.saturating_mul(2).max(1), &meter.budget);
        (self.first_new, self.dropped) = (0, None);
        self.lost.clear();
        self.seen.reset(self.set.prepare(self.space, &meter.budget)?)?;
        starts.each(self.space, |start| {
            meter.tick()?;
            self.offer(start, None, S::Cost::ZERO, S::Cost::ZERO, meter)
        })
    }

    fn expand_layer(&mut self, paths: &mut PathsOf<S>, meter: &mut Meter) -> Result<()> {
        let space = self.space;
        // Old layers are of no use until a move leads back into one. Past the depth of the earlier runs they are
        // kept in any case, so that a cycle which only this run meets cannot go on for ever.
        // So they are after an overflow, since they may show that it does not matter.
        let is_needed = self.has_met_old || self.lost.least.is_some();
        let forgets = !is_needed && self.depth < self.deepest && self.seen.len() >= FEW_STATES;
        if forgets {
            self.seen.reset(self.set.prepare(space, &meter.budget)?)?;
        }
        let layer = paths.add_layer(&mut self.shortlist.steps, false, meter)?;
        self.shortlist.clear();
        (self.first_new, self.depth) = (self.seen.len() as Node, self.depth + 1);
        for parent in layer {
            let Step { item: state, data: Way { label, .. } } = &paths.steps[parent];
            if !forgets && label.is_beaten(&self.seen) {
                meter.tick()?;
                continue;
            }
            meter.count_expansion()?;
            meter.each_uncounted_move(space, state, |meter, action, successor| {
                let step = valid_cost(space.cost(state, &action, &successor))?;
                self.offer(successor, Some((parent, action)), label.cost, step, meter)
            })?;
        }
        if self.shortlist.steps.len() > 0 || self.found.is_some() {
            meter.stats.depth = meter.stats.depth.max(self.depth);
        }
        Ok(())
    }

    /// Decides what becomes of a state that a move of cost `step` has reached.
    #[inline]
    fn offer(
        &mut self,
        mut item: S::State,
        parent: Option<(Node, S::Action)>,
        so_far: S::Cost,
        step: S::Cost,
        meter: &mut Meter,
    ) -> Result<()> {
        let Some(estimate) = valid_estimate((self.heuristic)(&item))? else { return Ok(()) };
        let Some(cost) = so_far.checked_add(step) else {
            let overflow = Overflow::new(so_far, step, estimate);
            return self.lost.add((item, overflow), &self.bounds, &meter.budget).map(drop);
        };
        let badness = [priority(cost, estimate), estimate];
        if !self.bounds.allows(cost) || !self.bounds.is_promising(badness[0]) {
            return Ok(());
        }
        let parent = parent.map(|(node, action)| (node, self.quota.keep(action)));
        if (self.goal)(&item) {
            meter.count_state()?;
            self.bounds.beat(cost);
            self.found = Some(Step { item, data: Way { label: Paid { cost, node: 0 }, parent } });
            return Ok(());
        }
        if !self.shortlist.has_room_for(&badness)? {
            return Ok(());
        }
        // A set that does not keep whole states may change the one that it is given.
        let mut form = (!V::IS_WHOLE).then(|| item.clone());
        let set = &mut *self.set;
        let key = set.key(self.space, form.as_mut().unwrap_or(&mut item))?;
        let known = set.arrive(&mut self.seen, &key, form.as_ref().unwrap_or(&item), cost, None)?;
        self.has_met_old |= known.is_some_and(|node| node < self.first_new);
        let node = match known {
            Some(node) if { self.seen[node].data.cost } <= cost => return Ok(()),
            Some(node) => node,
            None => {
                meter.count_state()?;
                let form = form.unwrap_or_else(|| item.clone());
                set.add(&mut self.seen, key, form, Link::new(None, cost), meter)?
            }
        };
        self.seen[node].data.cost = cost;
        let step = Step { item, data: Way { label: Paid { cost, node }, parent } };
        if self.shortlist.add(step, badness, meter)? { self.narrow(meter) } else { Ok(()) }
    }

    fn narrow(&mut self, meter: &mut Meter) -> Result<()> {
        let Self { shortlist, seen, bounds, .. } = self;
        let is_wanted = |paid: Paid<_>, &[priority, _]: &[_; 2]| {
            bounds.is_promising(priority) && !paid.is_beaten(seen)
        };
        shortlist.narrow(is_wanted, meter)?;
        if let Some([priority, _]) = shortlist.cutoff {
            self.dropped = lesser(self.dropped, priority);
        }
        Ok(())
    }
}
