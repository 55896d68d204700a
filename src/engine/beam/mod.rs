//! Beam search: expand a layer, and offer each new successor for the next.
//!
//! [`shortlist`] chooses the next layer, and [`kept_paths`] holds the layers so far. [`anytime`] has
//! a loop of its own over both, for paths with costs.

mod anytime;
mod kept_paths;
mod shortlist;

use core::cmp::Ordering;

use crate::answer::Path;
use crate::engine::question::{Control, Meter, NoProgress, Question, Starts, common_options};
use crate::error::{Error, ErrorKind, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::{ActionQuota, Budget, DefaultHashBuilder, List, Place, ShortHash, owned_bytes};
use crate::visited::{NoSet, VisitedSet, conclusive};
use kept_paths::{FEW_STEPS, KeptPaths, Label, Step, Steps, Way};
use shortlist::{Shortlist, compare};

pub use anytime::AnytimeBeam;

/// Lookups that are prefetched together, so that their cache misses overlap.
const BATCH: usize = 32;

/// Beam search: breadth-first, but it keeps only the `width` least bad states of each layer. It finds
/// some path in a space too large for [`AStar`](crate::AStar), and a wider beam tends to find a
/// shorter one. If it drops no state, the path has the fewest moves.
///
/// It ignores costs; for those, see [`AnytimeBeam`].
///
/// Badness is any `PartialOrd` value, and of equally bad states the first found are kept. A layer
/// never holds a state twice, nor one from the last two layers or the paths to them. So no path has a
/// cycle, and the search ends on every finite space. Branches that died out are forgotten, and may be
/// searched and counted again, unless you give it a [`visited`](Self::visited) set.
///
/// So set a [limit](Self::limits) or a [`max_depth`](Self::max_depth). Where badness does not lead to a goal, a beam can wander for more
/// expansions than the space has states, and end with a very long path.
///
/// **Time:** for each layer, linear in the width. **Space:** a small multiple of the width and of the
/// paths that lead to the latest layers.
///
/// ```
/// use state_space_search::{Beam, puzzles::SlidingTiles};
///
/// let tiles = SlidingTiles::new(4, 4)?;
/// let board = tiles.board(&[14, 13, 15, 7, 11, 12, 9, 5, 6, 0, 2, 1, 4, 8, 10, 3])?;
/// let mut beam = Beam::new(&tiles, 1000, |board| tiles.manhattan(board)).starts([board]);
/// let path = beam.find(|&board| board == tiles.solved())?.unwrap();
/// assert!(path.len() < 100); // The fewest moves are 57.
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct Beam<'s, S: StateSpace, H, V = NoSet, P = NoProgress> {
    space: &'s S,
    width: usize,
    max_depth: usize,
    badness: H,
    set: V,
    paths: KeptPaths<S::State, S::Action, StateId>,
    control: Control<S::State, P>,
}

impl<'s, S: StateSpace, H> Beam<'s, S, H> {
    /// A search of `space` that keeps at most `width` states a layer: those of least `badness`.
    pub fn new<B: PartialOrd + Clone>(space: &'s S, width: usize, badness: H) -> Self
    where
        H: FnMut(&S::State) -> B,
    {
        let (paths, control) = (KeptPaths::new(Budget::UNCOUNTED), Control::new());
        Self { space, width, max_depth: usize::MAX, badness, set: NoSet, paths, control }
    }
}

common_options!(Beam<'s, S: StateSpace, H, V> { space, width, max_depth, badness, set, paths });

impl<'s, S: StateSpace, H, V, P> Beam<'s, S, H, V, P> {
    /// Also skips the states that `set` knows. It is given each state that has a chance of a place in a layer, and
    /// grows with the whole search. With [`Dominance`](crate::visited::Dominance), a layer has no state that
    /// another beats.
    pub fn visited<W: VisitedSet<S>>(self, set: W) -> Beam<'s, S, H, W, P> {
        let Self { space, width, max_depth, badness, paths, control, .. } = self;
        Beam { space, width, max_depth, badness, set, paths, control }
    }

    /// Looks no further than this many moves from a start.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.max_depth = moves;
        self
    }

    /// The path to the least bad state that the latest question met, however it ended.
    ///
    /// ```
    /// use state_space_search::{Beam, from_fn};
    ///
    /// let evens = from_fn(0_u32, |&n| [n + 2, n + 10].into_iter().filter(|&n| n < 100));
    /// let mut beam = Beam::new(&evens, 1, |&n| n.abs_diff(31));
    /// assert!(beam.find(|&n| n == 31).is_err());
    /// assert_eq!(beam.best().unwrap().states(), [0, 10, 20, 30]);
    /// ```
    pub fn best(&self) -> Option<Path<S::State, S::Action>> {
        let best = self.paths.best.as_ref()?;
        self.paths.path_to(self.space, best, any_move, &mut Budget::default()).ok()
    }
}

impl<S: StateSpace, H, V: VisitedSet<S>, P: FnMut(&Stats)> Beam<'_, S, H, V, P> {
    /// A path to the least bad state that satisfies `goal`, in the first layer that meets one, even if the
    /// layer has no room for it.
    ///
    /// `None` means that no state was dropped and none within `max_depth` is a goal. Finding nothing after dropping
    /// states, or with a lossy set, is [`Inconclusive`](ErrorKind::Inconclusive). Badness that cannot be compared, such as
    /// NaN, is [`InvalidCost`](ErrorKind::InvalidCost), and a width of zero is
    /// [`InvalidInput`](ErrorKind::InvalidInput). After any error, see [`best`](Self::best).
    pub fn find<B: PartialOrd + Clone>(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>>
    where
        H: FnMut(&S::State) -> B,
    {
        let Self { space, width, max_depth, badness, set, paths, control } = self;
        *paths = KeptPaths::new(Budget::UNCOUNTED);
        control.ask_and_release(*space, set, |Question { starts, set, meter, .. }| {
            if *width == 0 {
                return Err(Error::invalid("the width of a beam must be at least 1"));
            }
            *paths = KeptPaths::new(&meter.budget);
            let mut beam = BeamSearch {
                space: *space,
                badness,
                goal,
                set,
                admitted: 0,
                next: Shortlist::new(*width, &meter.budget),
                max_depth: *max_depth,
                least: None,
                found: None,
            };
            beam.search(starts, paths, meter)?;
            match beam.found {
                Some((_, goal)) => paths.path_to(*space, &goal, any_move, meter).map(Some),
                None if beam.next.has_dropped => Err(too_narrow(*width)),
                None => conclusive(beam.set).map(|()| None),
            }
        })
    }
}

/// With no costs, one move between two states is as good as another.
fn any_move<T, A>(_: &Step<T, A, StateId>, _: &A, _: &Step<T, A, StateId>) -> bool {
    true
}

/// A state's hash, and its number in the visited set unless that is `u32::MAX` or more.
#[derive(Clone, Copy)]
struct StateId {
    hash: ShortHash,
    number: u32,
}

impl Label for StateId {
    #[inline(always)]
    fn place(self) -> Place {
        Place::Hash(self.hash)
    }
}

type StepOf<S> = Step<<S as StateSpace>::State, <S as StateSpace>::Action, StateId>;

/// One question: it fills layer after layer, and decides what becomes of each successor.
struct BeamSearch<'a, S: StateSpace, H, G, V, B> {
    space: &'a S,
    badness: H,
    goal: G,
    set: &'a mut V,
    /// How many states the set has called new.
    admitted: u32,
    next: Shortlist<S::State, S::Action, StateId, B>,
    max_depth: usize,
    /// The badness of the least bad state met.
    least: Option<B>,
    /// The least bad goal.
    found: Option<(B, StepOf<S>)>,
}

impl<S, H, G, V, B> BeamSearch<'_, S, H, G, V, B>
where
    S: StateSpace,
    H: FnMut(&S::State) -> B,
    G: FnMut(&S::State) -> bool,
    V: VisitedSet<S>,
    B: PartialOrd + Clone,
{
    /// Searches until a layer has a goal, is empty or lies at `max_depth`.
    fn search(
        &mut self,
        starts: &Starts<S::State>,
        paths: &mut KeptPaths<S::State, S::Action, StateId>,
        meter: &mut Meter,
    ) -> Result<()> {
        let (space, hasher) = (self.space, DefaultHashBuilder::default());
        let step = |item, parent| {
            let label = StateId { hash: ShortHash::of(&item, &hasher), number: u32::MAX };
            Step { item, data: Way { label, parent } }
        };
        meter.reset_set(space, self.set)?;
        starts.each(space, |start| {
            meter.tick()?;
            self.offer(step(start, None), 0, &paths.steps, &mut paths.best, meter)
        })?;
        let (mut batch, mut depth) = (List::new(&meter.budget), 0);
        let mut quota = ActionQuota::new(&meter.budget);
        while self.found.is_none() && self.next.steps.len() > 0 {
            self.narrow(meter)?;
            let layer = paths.add_layer(&mut self.next.steps, true, meter)?;
            self.next.clear();
            depth += 1;
            let (kept, batch_len) = (&paths.steps, if layer.len() > FEW_STEPS { BATCH } else { 1 });
            let mut flush = |this: &mut Self, batch: &mut List<_>, meter: &mut Meter| {
                batch
                    .drain(..)
                    .try_for_each(|it| this.offer(it, depth, kept, &mut paths.best, meter))
            };
            for parent in layer {
                meter.count_expansion()?;
                meter.each_move(space, &kept[parent].item, |meter, action, next| {
                    let step = step(next, Some((parent, quota.keep(action))));
                    kept.prefetch(step.data.label.place());
                    self.next.steps.prefetch(step.data.label.place());
                    batch.push_owning(step, |step| owned_bytes(&step.item))?;
                    let is_full = batch.len() >= batch_len || batch.is_heavy();
                    if is_full { flush(self, &mut batch, meter) } else { Ok(()) }
                })?;
            }
            flush(self, &mut batch, meter)?;
        }
        Ok(())
    }

    fn offer(
        &mut self,
        mut step: StepOf<S>,
        depth: usize,
        kept: &Steps<S::State, S::Action, StateId>,
        best: &mut Option<StepOf<S>>,
        meter: &mut Meter,
    ) -> Result<()> {
        let place = step.data.label.place();
        if kept.find(place, &step.item, None)?.is_some()
            || self.next.steps.find(place, &step.item, None)?.is_some()
        {
            return Ok(());
        }
        meter.count_state_in(self.set)?;
        meter.stats.depth = depth;
        let badness = (self.badness)(&step.item);
        // NaN cannot be compared even with itself.
        compare(&badness, &badness)?;
        let beats = |other: Option<&B>| {
            other.map_or(Ok(true), |it| compare(&badness, it).map(Ordering::is_lt))
        };
        if beats(self.least.as_ref())? {
            (self.least, *best) = (Some(badness.clone()), Some(step.clone()));
        }
        if beats(self.found.as_ref().map(|found| &found.0))? && (self.goal)(&step.item) {
            self.found = Some((badness, step));
        } else if self.found.is_none()
            && depth < self.max_depth
            && self.next.has_room_for(&badness)?
            && self.set.insert(self.space, &step.item)?
        {
            (step.data.label.number, self.admitted) =
                (self.admitted, self.admitted.saturating_add(1));
            if self.next.add(step, badness, meter)? {
                self.narrow(meter)?;
            }
        }
        Ok(())
    }

    fn narrow(&mut self, meter: &mut Meter) -> Result<()> {
        let is_wanted = |StateId { number, .. }, _: &B| {
            number == u32::MAX || self.set.beaten_by(number.into()).is_none()
        };
        self.next.narrow(is_wanted, meter)
    }
}

#[cold]
fn too_narrow(width: usize) -> Error {
    let message = format_args!(
        "a beam of width {width} found no goal, but it dropped states that may lead to one; widen it"
    );
    Error::new(ErrorKind::Inconclusive, message)
}
