//! `verify` with liveness properties: one breadth-first pass that numbers the states and records the moves,
//! and then a look at the [`runs`] of that record for each property. [`strong`] deals with strong fairness, and
//! [`lap`] shows how a property fails.

mod lap;
mod runs;
mod strong;
mod subset;
#[cfg(test)]
mod tests;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::{needs_drop, take};

use super::fairness::{Fair, Fairness, Grouping};
use super::on_moves::MoveProperties;
use super::properties::{Properties, Property, PropertyKind};
use super::report::{Evidence, Verification};
use super::tracker::Tracker;
use crate::answer::{Cycle, PathBuilder};
use crate::engine::question::{Extent, Halt, Meter, Originals, Question, Starts, found};
use crate::error::{Error, Result};
use crate::space::{Catching, StateSpace, first_move};
use crate::stats::Stats;
use crate::store::{
    Account, EdgeId, List, Node, Nodes, Place, Record, ShortHash, fixed_hash, owned_bytes,
};
use crate::visited::{Numbering, Services, VisitedSet};
use runs::{BEYOND, Group, MoveGraph, Role, Run, Wait};

type Flow = Result<(), Halt>;

pub(crate) fn verify_liveness<'p, S: StateSpace>(
    Question { space, set, starts, meter }: Question<S, impl VisitedSet<S>>,
    max_depth: usize,
    properties: &Properties<
        'p,
        S::State,
        impl Fairness<S::Action>,
        impl MoveProperties<'p, S::State, S::Action>,
    >,
) -> Result<Verification<S::State, S::Action>> {
    let tracker = Tracker::new(space, properties)?;
    let message = "liveness needs every state as itself, so the visited set must be `Hashed`, \
                   `Packed`, `BitSet` or `Compressed`";
    let mut states = set.built_in().numbering(space).ok_or_else(|| Error::invalid(message))?;
    states.reset(&meter.budget)?;
    let liveness = (0..properties.list.len()).filter(|&it| properties.list[it].kind.is_liveness());
    let recording = Recording {
        space,
        replayed: tracker.judge.catching(space),
        fairness: &properties.fairness,
        states,
        groups: Nodes::new(&meter.budget),
        graph: MoveGraph::new(&meter.budget),
        roles: liveness.map(|index| (index, List::new(&meter.budget))).collect(),
        parent: None,
        is_last_layer: false,
        is_truncated: false,
    };
    recording.verify(tracker, starts, max_depth, meter)
}

/// What settles a property.
enum RecordedWitness<T, A> {
    /// A state that was about to be added, and its parent unless it is a start.
    NewState {
        state: T,
        parent: Option<Node>,
    },
    Expanded(Node),
    Run(Evidence<T, A>),
}

type RecordTracker<'p, T, A> = Tracker<'p, T, A, RecordedWitness<T, A>>;

struct Recording<'a, S: StateSpace, F: Grouping<S::Action>> {
    space: &'a S,
    /// The space as a trace asks it for moves.
    replayed: Catching<'a, S>,
    fairness: &'a F,
    states: Box<dyn Numbering<S::State> + 'a>,
    groups: Nodes<Fair<F::Key>, ()>,
    graph: MoveGraph,
    /// The index of each liveness property, with the role of each state.
    roles: Vec<(usize, List<Role>)>,
    /// The node whose moves are getting their targets, which is `None` for the starts.
    parent: Option<Node>,
    /// Whether the layer is the one at `max_depth`, and whether a move has led beyond it.
    is_last_layer: bool,
    is_truncated: bool,
}

impl<S: StateSpace, F: Grouping<S::Action>> Recording<'_, S, F> {
    fn verify(
        mut self,
        mut tracker: RecordTracker<S::State, S::Action>,
        starts: &Starts<S::State>,
        max_depth: usize,
        meter: &mut Meter,
    ) -> Result<Verification<S::State, S::Action>> {
        let explored = self.explore(&mut tracker, starts, max_depth, meter);
        // Even after a limit: a counter-example may be among the successors that were within it.
        let explored = found(self.flush(&mut tracker, meter).and(explored));
        let explored =
            explored.and_then(|it| self.compare_copies(&tracker, starts, meter).map(|()| it));
        self.graph.finish();
        let outcome = explored.map(|_| self.is_truncated.then_some(max_depth));
        let mut coverage = tracker.coverage(outcome, meter);

        // What has been recorded may hold a run that fails, however the search ended.
        for (index, roles) in take(&mut self.roles) {
            if tracker.has_enough() {
                break;
            }
            match self.judge(tracker.properties()[index].kind, &roles, meter) {
                Ok(run) => tracker.settle(index, run.map(RecordedWitness::Run)),
                Err(error) => {
                    coverage.stopped_by.get_or_insert(error);
                    break;
                }
            }
        }

        tracker.begin_report(&coverage, meter)?;
        tracker
            .traces(|_, witness| self.evidence(witness, meter))?
            .report(self.space, coverage, meter)
    }

    /// Makes sure that the states which were loaded from nodes behave as the real ones do.
    fn compare_copies(
        &mut self,
        tracker: &RecordTracker<S::State, S::Action>,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<()> {
        let Some(copying) = self.states.copying() else { return Ok(()) };
        let Stats { states, depth, expansions, .. } = meter.stats;
        let extent = Extent { states, depth, is_last_expanded: expansions > 0 };
        let originals = Originals { space: self.space, starts, copying };
        tracker.judge.compare_copies(
            originals,
            extent,
            &mut |state| self.states.copy_of(state),
            meter,
        )
    }

    /// The nodes are in the order of their discovery, so they are their own queue. The last batch may be left.
    fn explore(
        &mut self,
        tracker: &mut RecordTracker<S::State, S::Action>,
        starts: &Starts<S::State>,
        max_depth: usize,
        meter: &mut Meter,
    ) -> Flow {
        starts.each(self.space, |start| {
            meter.tick()?;
            self.record(tracker, None, start, meter)
        })?;
        self.graph.end_moves()?;
        let mut layer = 0..0;
        for depth in 0.. {
            self.flush(tracker, meter)?;
            layer = layer.end..meter.stats.states as Node;
            if layer.is_empty() {
                break;
            }
            (meter.stats.depth, self.is_last_layer) = (depth, depth == max_depth);
            if self.is_last_layer {
                tracker.reach_max_depth(depth);
            }
            for node in layer.clone() {
                meter.count_expansion()?;
                let state = self.states.load(node)?;
                let witness = || RecordedWitness::Expanded(node);
                tracker.watch(self.space, &state, witness, |tracker, space| {
                    meter.each_move(space, &state, |meter, action, next| {
                        let group = self.fairness.group(&action);
                        let group = group.map(|it| self.number_group(it, meter)).transpose()?;
                        self.record(tracker, group, next, meter)
                    })?;
                    Ok(self.graph.end_moves()?)
                })?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn number_group(&mut self, item: Fair<F::Key>, meter: &mut Meter) -> Result<Group> {
        match self.groups.find(place_of(&item), &item, None)? {
            Some(number) => Ok(number),
            None => self.add_group(item, meter),
        }
    }

    #[cold]
    fn add_group(&mut self, item: Fair<F::Key>, meter: &mut Meter) -> Result<Group> {
        self.graph.add_group(item.without_key())?;
        self.groups.add(place_of(&item), Record { item, data: () }, owned_bytes, meter)
    }

    #[inline(always)]
    fn record(
        &mut self,
        tracker: &mut RecordTracker<S::State, S::Action>,
        group: Option<Group>,
        next: S::State,
        meter: &mut Meter,
    ) -> Flow {
        // An allocator is quick only while it can reuse the last few blocks that were freed.
        let batch_len =
            if needs_drop::<S::State>() || size_of::<S::State>() > 128 { 16 } else { 64 };
        self.graph.add_move(group, meter)?;
        let is_full = self.states.push(next)? >= batch_len
            || needs_drop::<S::State>() && self.states.is_heavy();
        if is_full { self.flush(tracker, meter) } else { Ok(()) }
    }

    /// Gives the moves of the batch their targets, and shows each new state to the properties. After a
    /// failure the rest of the batch is dropped.
    #[inline(never)]
    fn flush(
        &mut self,
        tracker: &mut RecordTracker<S::State, S::Action>,
        meter: &mut Meter,
    ) -> Flow {
        self.states.seal();
        let outcome = self.number_batch(tracker, meter);
        self.states.clear_batch();
        outcome
    }

    fn number_batch(
        &mut self,
        tracker: &mut RecordTracker<S::State, S::Action>,
        meter: &mut Meter,
    ) -> Flow {
        let Self { states, graph, parent, .. } = self;
        while let Some(state) = states.next_new(&mut graph.targets)? {
            if self.is_last_layer {
                self.is_truncated = true;
                states.skip();
                graph.targets.push(BEYOND)?;
                continue;
            }
            while graph.is_past(graph.targets.len(), *parent) {
                *parent = Some(parent.map_or(0, |node| node + 1));
            }
            meter.count_state()?;
            tracker.new_state(state, || RecordedWitness::NewState {
                state: state.clone(),
                parent: *parent,
            })?;
            for (index, roles) in &mut self.roles {
                let Property { kind, is_witness, begins_wait, .. } = &tracker.properties()[*index];
                let begins_wait = || match begins_wait {
                    Some(test) => test(state),
                    None => *kind == PropertyKind::AlwaysCanReach || parent.is_none(),
                };
                roles.push(match is_witness(state) {
                    true => Role::Awaited,
                    false if begins_wait() => Role::BeginsWait,
                    false => Role::Neither,
                })?;
            }
            graph.targets.push(states.add(&mut || meter.poll())?)?;
        }
        Ok(())
    }

    /// A run on which a liveness property fails, if there is one.
    fn judge(
        &self,
        kind: PropertyKind,
        roles: &[Role],
        meter: &mut Meter,
    ) -> Result<Option<Evidence<S::State, S::Action>>> {
        meter.poll()?;
        let run = match kind {
            PropertyKind::AlwaysCanReach => self.graph.cut_off(roles, meter)?,
            PropertyKind::EventuallyAlways => {
                self.graph.endless_wait(roles, Wait::BeginsAgain, meter)?
            }
            _ => self.graph.endless_wait(roles, Wait::Lasts, meter)?,
        };
        let Some(Run { stem, lap }) = run else { return Ok(None) };
        let (first, last) = (stem[0], stem[stem.len() - 1]);
        let stem = self.replay(first, &stem[1..], meter)?.finish();
        if kind == PropertyKind::AlwaysCanReach {
            return Ok(Some(Evidence::Trace(stem)));
        }
        Ok(Some(Evidence::Lasso(Cycle::new(stem, self.replay(last, &lap, meter)?.finish()))))
    }

    /// For a state, that is a shortest path to it.
    fn evidence(
        &self,
        witness: RecordedWitness<S::State, S::Action>,
        meter: &mut Meter,
    ) -> Result<Evidence<S::State, S::Action>> {
        let (node, last) = match witness {
            RecordedWitness::NewState { state, parent } => (parent, Some(state)),
            RecordedWitness::Expanded(node) => (Some(node), None),
            RecordedWitness::Run(evidence) => return Ok(evidence),
        };
        let mut path = PathBuilder::new(0, &meter.budget)?;
        if let Some(node) = node {
            let moves = self.graph.way_to(node, meter)?;
            path = self.replay(moves[0], &moves[1..], meter)?;
        }
        if let Some(last) = last {
            let Some(parent) = node else {
                return path.push(None, last).map(|()| Evidence::Trace(path.finish()));
            };
            let mut action = None;
            self.each_move_again(&self.states.load(parent)?, meter, |it, next| {
                action = (next == last).then_some(it);
                Ok(action.is_some())
            })?;
            path.push(action, last)?;
        }
        Ok(Evidence::Trace(path.finish()))
    }

    /// The path from the target of `before` along `moves`. Of parallel moves it takes one of the same group.
    ///
    /// A fair lap may leave one state by each of very many moves, so each state's are listed just once.
    fn replay(
        &self,
        before: EdgeId,
        moves: &[EdgeId],
        meter: &mut Meter,
    ) -> Result<PathBuilder<S::State, S::Action>> {
        let mut hops = List::with_capacity(moves.len(), &meter.budget)?;
        let mut actions = List::with_capacity(moves.len(), &meter.budget)?;
        let mut from = self.graph.target(before);
        for (step, &edge) in moves.iter().enumerate() {
            meter.tick()?;
            let (group, to) = (self.graph.group(edge), self.graph.target(edge));
            hops.push(Hop { from, group, hash: fixed_hash(&self.states.load(to)?), to, step })?;
            actions.push(None)?;
            from = to;
        }
        hops.sort_unstable();
        for hops in hops.chunk_by(|one, other| one.from == other.from) {
            self.find_actions(hops, &mut actions, meter)?;
        }

        let mut path = PathBuilder::new(moves.len(), &meter.budget)?;
        path.push(None, self.states.load(self.graph.target(before))?)?;
        for (action, &edge) in actions.drain(..).zip(moves) {
            meter.pace(path.len())?;
            path.push(action, self.states.load(self.graph.target(edge))?)?;
        }
        Ok(path)
    }

    /// Puts the action of each of `hops`, which are sorted and leave one state, at its step in `actions`.
    fn find_actions(
        &self,
        hops: &[Hop],
        actions: &mut [Option<S::Action>],
        meter: &mut Meter,
    ) -> Result<()> {
        let (from, mut left) = (self.states.load(hops[0].from)?, hops.len());
        self.each_move_again(&from, meter, |action, next| {
            let group = match self.fairness.group(&action) {
                Some(group) => self.groups.find(place_of(&group), &group, None)?,
                None => Some(0),
            };
            let Some(group) = group else { return Ok(false) };
            let wanted = (group, fixed_hash(&next));
            let first = hops.partition_point(|hop| (hop.group, hop.hash) < wanted);
            for hop in hops[first..].iter().take_while(|hop| (hop.group, hop.hash) == wanted) {
                if actions[hop.step].is_none() && self.states.load(hop.to)? == next {
                    actions[hop.step] = Some(action.clone());
                    left -= 1;
                }
            }
            Ok(left == 0)
        })
    }

    /// Shows `has_all` the moves of a state that has been expanded, until it has those that it wants. The search may have
    /// ended because the space failed after giving them.
    fn each_move_again(
        &self,
        from: &S::State,
        meter: &mut Meter,
        mut has_all: impl FnMut(S::Action, S::State) -> Result<bool>,
    ) -> Result<()> {
        let mut is_done = false;
        let outcome = first_move(&self.replayed, from, meter, |action, next| {
            is_done = has_all(action, next)?;
            Ok(is_done.then_some(()))
        });
        if is_done { Ok(()) } else { outcome.and(Err(Error::unrepeatable())) }
    }
}

/// A move of a run that is being replayed. The order of the fields is that in which it is looked up.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hop {
    from: Node,
    group: Group,
    /// Of the state that it leads to.
    hash: u64,
    to: Node,
    /// Its position in the run.
    step: usize,
}

/// Every move is looked up, and at most two groups share a key, so the key alone is hashed.
#[inline(always)]
fn place_of(group: &Fair<impl Hash>) -> Place {
    Place::Hash(ShortHash::new(match group {
        Fair::Weak(key) | Fair::Strong(key) => fixed_hash(key),
        Fair::No => 0,
    }))
}
