//! A search that is spread over calls of `advance`, between which the space may change.
//!
//! The ordinary loop runs in *slices* of a few expansions. What it learnt in an earlier call may be stale, so neither
//! of its answers is trusted. A path is replayed on the space as it is now, and if that fails the search starts again.
//! "No path" holds only after a [`SecondLook`].

use core::ops::Deref;
use core::task::Poll;

use super::guide::Guide;
use super::search::BestFirstSearch;
use super::setup::Setup;
use crate::answer::PathOf;
use crate::engine::question::{Control, Meter, Starts};
use crate::error::{Error, ErrorKind, Result};
use crate::space::Weighted;
use crate::stats::Stats;
use crate::store::{Account, Budget, Node};
use crate::visited::Keying;

/// What a search that `advance` can take up was begun with, and has done.
pub(super) struct Paused<T> {
    pub(super) starts: Starts<T>,
    /// With a scratch, any engine may take it up, but only one that has as many ranks can go on.
    ranks: Option<usize>,
    expansions: u64,
    second_look: Option<SecondLook>,
}

/// A pass over the closed nodes, for moves that were missing when they were expanded.
struct SecondLook {
    next: Node,
    /// Whether it began in the call that emptied the queue, and so may see the very space that hid a move.
    is_early: bool,
}

impl<S: Weighted, V: Keying<S>, D: Deref<Target = S>> Setup<'_, S, V, D> {
    /// Begins a search, and pauses it before its first expansion.
    pub(super) fn begin_paused(
        &mut self,
        control: &mut Control<S::State, impl FnMut(&Stats)>,
        guide: &mut impl Guide<S>,
    ) -> Result<()> {
        control.ask_on(self.abandon(), |starts, meter| {
            let ranks = self.set.prepare(&self.space, &meter.budget)?;
            let search = self.begin(guide, starts, meter)?;
            let starts = starts.fixed(search.space);
            search.work.paused = Some(Paused { starts, ranks, expansions: 0, second_look: None });
            Ok(())
        })
    }

    /// Carries on the search under way. `slice` gives the number of expansions to make next, or zero to pause.
    pub(super) fn advance<G: Guide<S>>(
        &mut self,
        control: &mut Control<S::State, impl FnMut(&Stats)>,
        guide: &mut G,
        mut goal: impl FnMut(&S::State) -> bool,
        slice: &mut dyn FnMut() -> u64,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        control.ask_on(self.budget(), |_, meter| {
            let mut paused = self.take_up(G::ESTIMATES, meter)?;
            let mut outcome = self.run_slices(guide, &mut goal, slice, &mut paused, meter);
            let mut search = self.search(guide, meter);
            if outcome.as_ref().is_ok_and(Poll::is_ready) {
                outcome = search.reborrow().compare_copies(&paused.starts, &mut goal).and(outcome);
            }
            if outcome.as_ref().map_or_else(leaves_search_whole, Poll::is_pending) {
                paused.expansions = search.meter.stats.expansions - search.undo_unfinished()?;
                search.work.may_be_stale = search.meter.stats.expansions > 0;
                search.work.paused = Some(paused);
            }
            outcome
        })
    }

    /// Has this engine and the meter go on from the search under way. That then no longer counts as paused, so one
    /// which a panic cuts short is not taken up again.
    fn take_up(&mut self, is_guided: bool, meter: &mut Meter) -> Result<Paused<S::State>> {
        let is_lent = self.scratch().is_some();
        let (space, set, slot) = self.parts();
        let work = slot.as_mut().ok_or_else(no_search)?;
        let paused = work.paused.as_ref().ok_or_else(no_search)?;
        // With a scratch, this engine's set may be new, and its hasher too.
        let ranks = if is_lent { set.prepare(space, &meter.budget)? } else { paused.ranks };
        if work.policy.is_guided != is_guided || paused.ranks != ranks {
            return Err(another_search());
        }
        let nodes = &mut work.tree.nodes;
        meter.resume(nodes.len() as u64, paused.expansions)?;
        let paused = work.paused.take().ok_or_else(no_search)?;
        let is_astray = |node| {
            set.hash_of(&nodes[node].item)
                .is_some_and(|hash| nodes.find_by_hash(hash, |it| it == node).is_none())
        };
        if is_astray(0) || is_astray(nodes.len() as Node - 1) {
            let hash_of = |item: &_| set.hash_of(item).unwrap_or_default();
            *nodes = nodes.rehashed(hash_of, &mut Budget::default())?;
        }
        Ok(paused)
    }

    fn run_slices(
        &mut self,
        guide: &mut impl Guide<S>,
        goal: &mut impl FnMut(&S::State) -> bool,
        slice: &mut dyn FnMut() -> u64,
        Paused { starts, expansions, second_look, .. }: &mut Paused<S::State>,
        meter: &mut Meter,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        if let Some(look) = second_look.as_mut().filter(|look| look.is_early) {
            *look = SecondLook { next: 0, is_early: false };
        }
        let mut until = *expansions;
        loop {
            if meter.stats.expansions >= until {
                match slice() {
                    0 => return Ok(Poll::Pending),
                    more => until = until.saturating_add(more),
                }
            }
            let mut search = self.search(guide, meter);
            if let Some(look) = second_look {
                if look.go_on(search.reborrow(), until)?.is_pending() {
                    continue;
                }
                *second_look = None;
                if search.peek()?.is_none() {
                    return search.rule_out_overflow(None).map(|()| Poll::Ready(None));
                }
            }
            let (policy, may_be_stale) = (search.work.policy, search.work.may_be_stale);
            let end = match search.run(until, &mut |state, _| goal(state), &mut ())? {
                None if meter.stats.expansions >= until => continue,
                None if may_be_stale => {
                    *second_look = Some(SecondLook { next: 0, is_early: true });
                    continue;
                }
                None => return Ok(Poll::Ready(None)),
                Some(end) if may_be_stale => end,
                Some(end) => return Ok(Poll::Ready(Some(self.path_to(starts, end, meter)?))),
            };
            if let (path, true) = self.replay(starts, end, meter)? {
                return Ok(Poll::Ready(Some(path)));
            }
            self.reset(policy, &meter.budget)?;
            meter.resume(0, meter.stats.expansions)?;
            // A search that is stopped with only some of its starts could not go on.
            meter.lift_limits();
            let seeded = self.search(guide, meter).seed(starts, &mut ());
            meter.restore_limits();
            seeded?;
        }
    }
}

impl SecondLook {
    /// Relaxes the moves that closed nodes have now, until none is left or the meter has counted `until` expansions.
    fn go_on<S: Weighted, V: Keying<S>>(
        &mut self,
        mut search: BestFirstSearch<S, V, impl Guide<S>>,
        until: u64,
    ) -> Result<Poll<()>> {
        while let Some(record) = search.work.tree.nodes.records().get(self.next as usize) {
            if record.data.is_closed() {
                if search.meter.stats.expansions >= until {
                    return Ok(Poll::Pending);
                }
                let state = search.set.load(search.space, &record.item)?.into_owned();
                search.meter.count_expansion()?;
                search.expand::<Self>(self.next, record.data.cost, &state, false, &mut ())?;
            }
            search.meter.pace(self.next as usize)?;
            self.next += 1;
        }
        Ok(Poll::Ready(()))
    }
}

/// The slices of a call of `advance`: one, of this many expansions.
pub(super) fn once(mut expansions: u64) -> impl FnMut() -> u64 {
    move || core::mem::take(&mut expansions)
}

/// The slices of a call of `advance_for`: at least one, and longer ones while they are quick.
#[cfg(feature = "std")]
pub(super) fn during(time: core::time::Duration) -> Result<impl FnMut() -> u64> {
    let no_clock = || Error::invalid("this target has no clock for `advance_for`; use `advance`");
    let (stopwatch, mut made) = (crate::stopwatch::Stopwatch::start().ok_or_else(no_clock)?, 0_u64);
    Ok(move || {
        let elapsed = stopwatch.elapsed();
        let Some(left) = time.checked_sub(elapsed).or((made == 0).then_some(time)) else {
            return 0;
        };
        // As many as would take half of the time that is left, at the pace so far.
        let fitting = u128::from(made) * left.as_nanos() / (2 * elapsed.as_nanos() + 1);
        let more = fitting.clamp(1, made.clamp(1, 64).into()) as u64;
        made += more;
        more
    })
}

fn leaves_search_whole(error: &Error) -> bool {
    use ErrorKind::{Cancelled, ExpansionLimit, StateLimit, TimeLimit};
    matches!(error.kind(), Cancelled | ExpansionLimit | TimeLimit)
        || error.kind() == StateLimit && *error != Error::too_many_states()
}

#[cold]
fn no_search() -> Error {
    Error::invalid("no search is under way; call `begin` first, with the same `scratch`")
}

#[cold]
fn another_search() -> Error {
    Error::invalid(
        "the search under way was begun by another kind of engine; \
         use the same engine, space and visited set for `begin` and `advance`",
    )
}
