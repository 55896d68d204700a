//! What `Dijkstra` and `AStar` have in common: their options, and how a search begins and goes on.

use core::marker::PhantomData;
use core::task::Poll;

use super::format::NodeFormat;
use super::lookup::Lookup;
use super::policy::Guide;
use super::search::{BestFirstSearch, WorkspaceOf};
use super::workspace::{Paused, Workspace};
use crate::answer::PathOf;
use crate::engine::support::control::Starts;
use crate::engine::support::meter::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::space::Weighted;

pub(super) struct Setup<'s, S: Weighted, V: NodeFormat<S>> {
    pub(super) space: &'s S,
    pub(super) max_cost: Option<S::Cost>,
    pub(super) weight: f64,
    pub(super) format: V,
    lent: Option<&'s mut WorkspaceOf<S, V>>,
    own: Option<WorkspaceOf<S, V>>,
}

impl<'s, S: Weighted> Setup<'s, S, ()> {
    #[inline]
    pub(super) fn new(space: &'s S) -> Self {
        Self { space, max_cost: None, weight: 1.0, format: (), lent: None, own: None }
    }
}

impl<'s, S: Weighted, V: NodeFormat<S>> Setup<'s, S, V> {
    pub(super) fn with_format<W: NodeFormat<S>>(self, format: W) -> Setup<'s, S, W> {
        let Self { space, max_cost, weight, .. } = self;
        Setup { space, max_cost, weight, format, lent: None, own: None }
    }

    pub(super) fn lend(&mut self, work: &'s mut WorkspaceOf<S, V>) {
        if work.paused.is_none() {
            work.nodes.closest = None;
        }
        self.lent = Some(work);
    }

    /// Ends any search under way. A question that fails before it begins must not leave the last one's.
    #[inline]
    pub(super) fn abandon(&mut self) {
        if let Some(work) = self.lent.as_deref_mut().or(self.own.as_mut()) {
            (work.nodes.closest, work.paused) = (None, None);
        }
    }

    pub(super) fn workspace(&self) -> Option<&WorkspaceOf<S, V>> {
        self.lent.as_deref().or(self.own.as_ref())
    }

    /// The search in the workspace, as it stands.
    #[inline]
    pub(super) fn search<'a, I, G>(
        &'a mut self,
        guide: G,
        meter: &'a mut Meter,
    ) -> BestFirstSearch<'a, S, I, V, G> {
        let work = match &mut self.lent {
            Some(lent) => lent,
            None => Workspace::get_or_new(&mut self.own),
        };
        let (space, format) = (self.space, &mut self.format);
        BestFirstSearch { space, work, format, guide, meter, lookup: PhantomData }
    }

    /// A search whose queue holds the starts.
    #[inline]
    pub(super) fn begin<'a, I: Lookup<S>, G: Guide<S::State, S::Cost>>(
        &'a mut self,
        guide: G,
        starts: &Starts<S::State>,
        meter: &'a mut Meter,
    ) -> Result<BestFirstSearch<'a, S, I, V, G>> {
        let ranks = I::rank_count(self.space)?;
        self.format.reset(self.space)?;
        let options = (self.max_cost, self.weight);
        let mut search = self.search(guide, meter);
        search.work.reset(ranks, options, &mut search.meter.budget)?;
        search.seed(starts)?;
        Ok(search)
    }

    /// As [`begin`](Self::begin), for a search that [`advance`](Self::advance) will take up.
    pub(super) fn begin_paused<I: Lookup<S>, G: Guide<S::State, S::Cost>>(
        &mut self,
        guide: G,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<()> {
        let search = self.begin::<I, G>(guide, starts, meter)?;
        search.work.paused = Some(Paused { is_guided: G::ESTIMATES, expansions: 0 });
        Ok(())
    }

    /// Takes up the search under way for this many expansions.
    #[inline]
    pub(super) fn advance<I: Lookup<S>, G: Guide<S::State, S::Cost>>(
        &mut self,
        (guide, mut goal): (G, impl FnMut(&S::State) -> bool),
        expansions: u64,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        let ranks = I::rank_count(self.space)?;
        let mut search = self.search::<I, G>(guide, meter);
        let BestFirstSearch { work, format, meter, .. } = &mut search;
        let paused = work.paused.ok_or_else(no_search)?;
        if paused.is_guided != G::ESTIMATES || work.nodes.ranks.count != ranks {
            return Err(another_search());
        }
        meter.budget.claim(work.bytes() + format.bytes())?;
        meter.resume(work.nodes.tree.len() as u64, paused.expansions)?;

        // Until it is put back, so that a search which a panic cut short is not taken up.
        work.paused = None;
        let until = paused.expansions.saturating_add(expansions);
        let outcome = search.run(&mut goal, until).and_then(|poll| match poll {
            Poll::Ready(Some(end)) => Ok(Poll::Ready(Some(search.path_to(starts, end)?))),
            Poll::Ready(None) => Ok(Poll::Ready(None)),
            Poll::Pending => Ok(Poll::Pending),
        });
        if outcome.as_ref().map_or_else(leaves_search_whole, Poll::is_pending) {
            search.work.paused =
                Some(Paused { expansions: search.meter.stats.expansions, ..paused });
        }
        outcome
    }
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
         use the same engine, space and `dense` for `begin` and `advance`",
    )
}
