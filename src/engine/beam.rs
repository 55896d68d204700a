//! Beam search.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;
use core::hash::BuildHasher;
use core::iter::successors;
use core::mem::{replace, swap};
use core::ops::Range;

use crate::answer::Path;
use crate::engine::support::control::{Control, NoProgress, Starts, common_options};
use crate::engine::support::halt::{Halt, found};
use crate::engine::support::meter::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::space::{StateSpace, each_move};
use crate::stats::Stats;
use crate::store::{Account, Budget, DefaultHashBuilder, Interner, ShortHash, fixed_hash};

/// This many steps fit in the cache, so it does not pay to prefetch them or to remove dead ones.
const FEW_STEPS: usize = 1024;

/// Lookups that are prefetched together, so that their cache misses overlap.
const BATCH: usize = 32;

/// Beam search: breadth-first, but it keeps only the `width` least bad states of each layer. It finds
/// some path in a space too large for [`AStar`](crate::AStar), and a wider beam tends to find a
/// shorter one. If it drops no state, the path has the fewest moves.
///
/// Badness is any `PartialOrd` value, and of equally bad states the first found are kept. A layer
/// never holds a state twice, nor one from the last two layers or the paths to them. So no path has a
/// cycle, and the search ends on every finite space. Branches that died out are forgotten, and may be
/// searched and counted again; where there may be no goal, set a [limit](Self::limits).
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
pub struct Beam<'s, S: StateSpace, H, P = NoProgress> {
    space: &'s S,
    width: usize,
    badness: H,
    paths: KeptPaths<S::State, S::Action>,
    control: Control<S::State, P>,
}

impl<S: StateSpace, H, P> fmt::Debug for Beam<'_, S, H, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.control.debug("Beam", f)
    }
}

impl<'s, S: StateSpace, H> Beam<'s, S, H> {
    /// A search of `space` that keeps at most `width` states a layer: those of least `badness`.
    pub fn new<B: PartialOrd + Clone>(space: &'s S, width: usize, badness: H) -> Self
    where
        H: FnMut(&S::State) -> B,
    {
        Self { space, width, badness, paths: KeptPaths::new(), control: Control::new() }
    }
}

impl<'s, S: StateSpace, H, P> Beam<'s, S, H, P> {
    common_options!(Beam<'s, S, H, Q> { space, width, badness, paths });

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
        self.paths.path_to(self.paths.best.as_ref()?, &mut Budget::default()).ok()
    }
}

impl<S: StateSpace, H, P: FnMut(&Stats)> Beam<'_, S, H, P> {
    /// A path to the first state met that satisfies `goal`, however bad it is.
    ///
    /// `None` means that no state was dropped and none is a goal. Finding nothing after dropping
    /// states is [`Inconclusive`](ErrorKind::Inconclusive). Badness that cannot be compared, such as
    /// NaN, is [`InvalidCost`](ErrorKind::InvalidCost), and a width of zero is
    /// [`InvalidInput`](ErrorKind::InvalidInput). After any error, see [`best`](Self::best).
    pub fn find<B: PartialOrd + Clone>(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>>
    where
        H: FnMut(&S::State) -> B,
    {
        let Self { space, width, badness, paths, control } = self;
        *paths = KeptPaths::new();
        control.ask(|starts, meter| {
            if *width == 0 {
                return Err(Error::invalid("the width of a beam must be at least 1"));
            }
            let (next, hasher) = (NextLayer::new(*width), DefaultHashBuilder::default());
            let mut search =
                BeamSearch { space: *space, badness, goal, hasher, paths, next, least: None };
            match found(search.run(starts, meter))? {
                Some(goal) => search.paths.path_to(&goal, meter).map(Some),
                None if search.next.has_dropped => Err(too_narrow(*width)),
                None => Ok(None),
            }
        })
    }
}

/// A state, and the way to it.
#[derive(Clone)]
struct Step<T, A> {
    state: T,
    hash: ShortHash,
    /// The number of the kept step before it, and the move from there.
    parent: Option<(u32, A)>,
}

type StepOf<S> = Step<<S as StateSpace>::State, <S as StateSpace>::Action>;

struct BeamSearch<'a, S: StateSpace, H, G, B> {
    space: &'a S,
    badness: H,
    goal: G,
    hasher: DefaultHashBuilder,
    paths: &'a mut KeptPaths<S::State, S::Action>,
    next: NextLayer<S::State, S::Action, B>,
    /// The badness of `paths.best`.
    least: Option<B>,
}

/// Ends with the step to a goal, if there is one.
type Outcome<S> = Result<(), Halt<StepOf<S>>>;

impl<S, H, G, B> BeamSearch<'_, S, H, G, B>
where
    S: StateSpace,
    H: FnMut(&S::State) -> B,
    G: FnMut(&S::State) -> bool,
    B: PartialOrd + Clone,
{
    fn run(&mut self, starts: &Starts<S::State>, meter: &mut Meter) -> Outcome<S> {
        starts.each(self.space, |start| {
            meter.tick()?;
            self.offer(self.step(start, None), 0, meter)
        })?;
        let mut batch = Vec::new();
        for depth in 1.. {
            let layer = self.paths.add_layer(&mut self.next, meter)?;
            if layer.is_empty() {
                break;
            }
            let batch_size = if layer.len() > FEW_STEPS { BATCH } else { 1 };
            for parent in layer.clone() {
                meter.count_expansion()?;
                each_move(self.space, &self.paths.steps.items()[parent].state, |action, next| {
                    meter.budget.push(&mut batch, self.step(next, Some((parent as u32, action))))
                })?;
                if batch.len() >= batch_size || parent + 1 == layer.end {
                    batch.drain(..).try_for_each(|step| self.offer(step, depth, meter))?;
                }
            }
        }
        Ok(())
    }

    /// Hashes `state`, and prefetches the slots where it will be looked for.
    #[inline(always)]
    fn step(&self, state: S::State, parent: Option<(u32, S::Action)>) -> StepOf<S> {
        let hash = ShortHash::new(self.hasher.hash_one(&state));
        self.paths.steps.prefetch(hash);
        self.next.steps.prefetch(hash);
        Step { state, hash, parent }
    }

    fn offer(&mut self, step: StepOf<S>, depth: usize, meter: &mut Meter) -> Outcome<S> {
        if holds(&mut self.paths.steps, &step, meter)? || holds(&mut self.next.steps, &step, meter)?
        {
            return Ok(());
        }
        meter.count_state()?;
        meter.stats.depth = depth;
        let badness = (self.badness)(&step.state);
        // NaN cannot be compared even with itself.
        compare(&badness, &badness)?;
        if self.least.as_ref().map_or(Ok(Ordering::Less), |it| compare(&badness, it))?.is_lt() {
            (self.least, self.paths.best) = (Some(badness.clone()), Some(step.clone()));
        }
        if (self.goal)(&step.state) {
            return Err(Halt::Found(step));
        }
        Ok(self.next.add(step, badness, meter)?)
    }
}

/// The best candidates for the next layer, in the order found. Up to twice the width are gathered
/// before the worse half is dropped, so selection takes constant time for each.
struct NextLayer<T, A, B> {
    width: usize,
    steps: Interner<Step<T, A>>,
    /// The badness of each step.
    badness: Vec<B>,
    /// A full width of candidates is at most this bad.
    cutoff: Option<B>,
    /// Whether a state was dropped from this layer or an earlier one.
    has_dropped: bool,
    /// Storage for `narrow`.
    spare: Interner<Step<T, A>>,
    order: Vec<u32>,
}

impl<T: Clone, A: Clone, B: PartialOrd + Clone> NextLayer<T, A, B> {
    fn new(width: usize) -> Self {
        let (steps, badness, spare, order) = Default::default();
        Self { width, steps, badness, cutoff: None, has_dropped: false, spare, order }
    }

    fn add(&mut self, step: Step<T, A>, badness: B, meter: &mut Meter) -> Result<()> {
        if let Some(cutoff) = &self.cutoff
            && compare(&badness, cutoff)?.is_ge()
        {
            return Ok(());
        }
        append(&mut self.steps, step, meter)?;
        meter.budget.push(&mut self.badness, badness)?;
        if self.badness.len() / 2 >= self.width { self.narrow(meter) } else { Ok(()) }
    }

    /// Drops all but the best `width`.
    fn narrow(&mut self, meter: &mut Meter) -> Result<()> {
        let Self { width, steps, badness, spare, order, .. } = self;
        let len = badness.len();
        if len <= *width {
            return Ok(());
        }
        order.clear();
        meter.budget.reserve(order, len)?;
        order.extend(0..len as u32);
        let last = quickselect(order, *width - 1, meter, |a, b| {
            Ok(compare(&badness[a as usize], &badness[b as usize])?.then(a.cmp(&b)).is_lt())
        })? as usize;

        let cutoff = badness[last].clone();
        for (number, step) in steps.items().iter().enumerate() {
            pace_copying(steps.items(), number, spare, meter)?;
            if compare(&badness[number], &cutoff)?.then(number.cmp(&last)).is_le() {
                badness.swap(spare.items().len(), number);
                append(spare, step.clone(), meter)?;
            }
        }
        swap(steps, spare);
        spare.clear();
        badness.truncate(steps.items().len());
        (self.cutoff, self.has_dropped) = (Some(cutoff), true);
        Ok(())
    }

    fn clear(&mut self) {
        self.steps.clear();
        self.badness.clear();
        self.cutoff = None;
    }
}

/// The layers so far, less some dead branches. A step comes after its parent.
struct KeptPaths<T, A> {
    steps: Interner<Step<T, A>>,
    /// Where the latest layer begins.
    latest: usize,
    /// How many steps were left when dead branches were last removed.
    live: usize,
    /// The step to the least bad state met, which need not be in a layer.
    best: Option<Step<T, A>>,
}

impl<T: Clone, A: Clone> KeptPaths<T, A> {
    fn new() -> Self {
        Self { steps: Interner::default(), latest: 0, live: 0, best: None }
    }

    /// Takes the best of `next` as a layer, and gives the numbers of its steps.
    fn add_layer<B: PartialOrd + Clone>(
        &mut self,
        next: &mut NextLayer<T, A, B>,
        meter: &mut Meter,
    ) -> Result<Range<usize>> {
        next.narrow(meter)?;
        let previous = replace(&mut self.latest, self.steps.items().len());
        for (number, step) in next.steps.items().iter().enumerate() {
            pace_copying(next.steps.items(), number, &self.steps, meter)?;
            append(&mut self.steps, step.clone(), meter)?;
        }
        next.clear();
        // Waiting until the steps have doubled makes removal take constant time for each.
        if self.steps.items().len() / 2 > self.live.saturating_add(next.width).max(FEW_STEPS) {
            self.remove_dead_branches(previous, meter)?;
        }
        Ok(self.latest..self.steps.items().len())
    }

    /// Keeps the steps from `first_kept` on, and the paths to them and to the best. It copies them,
    /// so that the path to the best is still whole if a limit stops it.
    fn remove_dead_branches(&mut self, first_kept: usize, meter: &mut Meter) -> Result<()> {
        const DEAD: u32 = u32::MAX;
        const LIVE: u32 = 0;
        let steps = self.steps.items();
        let mut numbers = meter.budget.filled(DEAD, steps.len())?;
        numbers[first_kept..].fill(LIVE);
        if let Some(Step { parent: Some((parent, _)), .. }) = self.best {
            numbers[parent as usize] = LIVE;
        }
        for (old, step) in steps.iter().enumerate().rev() {
            meter.pace(old)?;
            if let (LIVE, Some((parent, _))) = (numbers[old], &step.parent) {
                numbers[*parent as usize] = LIVE;
            }
        }

        let renumber = |step: &mut Step<T, A>, numbers: &[u32]| {
            if let Some((parent, _)) = &mut step.parent {
                *parent = numbers[*parent as usize];
            }
        };
        let mut live = Interner::default();
        for (old, step) in steps.iter().enumerate() {
            pace_copying(steps, old, &live, meter)?;
            if numbers[old] == LIVE {
                numbers[old] = live.items().len() as u32;
                let mut step = step.clone();
                renumber(&mut step, &numbers);
                append(&mut live, step, meter)?;
            }
        }
        self.best.iter_mut().for_each(|best| renumber(best, &numbers));
        self.live = live.items().len();
        self.latest -= steps.len() - self.live;
        meter.budget.release(replace(&mut self.steps, live).bytes());
        meter.budget.free(numbers);
        Ok(())
    }

    fn path_to(
        &self,
        end: &Step<T, A>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Path<T, A>> {
        let steps = self.steps.items();
        let ancestry = || successors(Some(end), |it| Some(&steps[it.parent.as_ref()?.0 as usize]));
        let (mut states, mut actions) = Path::room_for(ancestry().count() - 1, account)?;
        for step in ancestry() {
            account.pace(states.len())?;
            account.budget().note_kept::<(T, A)>()?;
            states.push(step.state.clone());
            actions.extend(step.parent.as_ref().map(|(_, action)| action.clone()));
        }
        states.reverse();
        actions.reverse();
        Ok(Path::unweighted(states, actions))
    }
}

#[inline(always)]
fn holds<T: Eq, A>(
    steps: &mut Interner<Step<T, A>>,
    step: &Step<T, A>,
    meter: &mut Meter,
) -> Result<bool> {
    steps.reserve(1, meter, |step| step.hash)?;
    Ok(steps.find(step.hash, |it| it.state == step.state).is_ok())
}

/// To be called for each step that may be copied `to` a table. It polls, and prefetches ahead.
#[inline(always)]
fn pace_copying<T, A>(
    from: &[Step<T, A>],
    number: usize,
    to: &Interner<Step<T, A>>,
    meter: &mut Meter,
) -> Result<()> {
    if let Some(ahead) = from.get(number + BATCH) {
        to.prefetch(ahead.hash);
    }
    meter.pace(number)
}

/// Adds a step whose state is not among `steps`.
fn append<T, A>(
    steps: &mut Interner<Step<T, A>>,
    step: Step<T, A>,
    meter: &mut Meter,
) -> Result<()> {
    steps.reserve(1, meter, |step| step.hash)?;
    let vacancy = steps.find(step.hash, |_| false).expect_err("nothing matches");
    steps.add(vacancy, step, &mut meter.budget).map(drop)
}

/// The item that sorting would put at position `nth`, by Hoare's selection with scattered pivots.
/// Unlike the standard library's, it can be stopped by a limit or by a comparison that fails.
fn quickselect(
    mut items: &mut [u32],
    mut nth: usize,
    meter: &mut Meter,
    is_less: impl Fn(u32, u32) -> Result<bool>,
) -> Result<u32> {
    loop {
        let last = items.len() - 1;
        items.swap(fixed_hash(&last) as usize % items.len(), last);
        let (pivot, mut below) = (items[last], 0);
        for index in 0..last {
            meter.pace(index)?;
            let is_below = is_less(items[index], pivot)?;
            items.swap(below, index);
            below += usize::from(is_below);
        }
        items.swap(below, last);
        match nth.cmp(&below) {
            Ordering::Less => items = &mut items[..below],
            Ordering::Equal => return Ok(pivot),
            Ordering::Greater => (items, nth) = (&mut items[below + 1..], nth - below - 1),
        }
    }
}

#[inline(always)]
fn compare<B: PartialOrd>(a: &B, b: &B) -> Result<Ordering> {
    a.partial_cmp(b).ok_or_else(incomparable)
}

#[cold]
fn incomparable() -> Error {
    Error::new(ErrorKind::InvalidCost, "a badness is NaN, or cannot be compared with another")
}

#[cold]
fn too_narrow(width: usize) -> Error {
    let message = format_args!(
        "a beam of width {width} found no goal, but it dropped states that may lead to one; widen it"
    );
    Error::new(ErrorKind::Inconclusive, message)
}
