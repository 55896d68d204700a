//! Random walks, which look for a fault where no search could finish.
//!
//! A [`walker`] makes the moves, and [`shorten`] makes a trace fit to be read.

mod shorten;
mod walker;

use alloc::vec::Vec;

use crate::answer::Path;
use crate::engine::question::{Control, Halt, Meter, NoProgress, common_options, found};
use crate::engine::verify::{
    Evidence, MoveProperties, Properties, Tracker, Verification, unless_failed,
};
use crate::error::{Error, ErrorKind, Result};
use crate::space::{StateSpace, is_dead_end};
use crate::stats::Stats;
use shorten::shorten;
use walker::RandomWalker;

/// Walks from the starts by moves that are picked at random. They often find a deep fault in a model that is far too large to
/// search, but they never prove that there is none.
///
/// Each walk picks evenly among the starts, and then among each state's moves. A seed gives the same walks on every machine, if the
/// space gives its starts and moves in the same order. [`Stats::states`] counts the states that were walked through, with repeats.
///
/// A path is shortened before it is given. Loops are cut out. Then moves are left out, and those of the rest that are still
/// possible are replayed by their actions, until no single move can go. That works best if actions tell a state's moves apart. A
/// cancel or a limit on time or memory ends it early, and so do four million replayed moves, which only a path of over a thousand moves can need.
///
/// **Time:** an expansion for each step. **Space:** the starts and one walk.
///
/// ```
/// use state_space_search::{Properties, RandomWalks, from_moves};
///
/// // Forty counters have more states than could ever be searched.
/// let counters = from_moves([0_u8; 40], |now, emit| {
///     for which in 0..40 {
///         let mut next = *now;
///         next[which] = next[which].saturating_add(1);
///         emit(which, next);
///     }
/// });
/// let properties = Properties::new().always("below 12", |now: &[u8; 40]| now[7] < 12);
/// let report = RandomWalks::new(&counters).seed(1).verify(properties)?;
/// assert_eq!(report.trace("below 12").unwrap().actions(), [7; 12]);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct RandomWalks<'s, S: StateSpace, P = NoProgress> {
    space: &'s S,
    options: WalkOptions,
    control: Control<S::State, P>,
}

#[derive(Clone, Copy)]
struct WalkOptions {
    seed: u64,
    walks: u64,
    max_depth: usize,
}

common_options!(RandomWalks<'s, S: StateSpace> { space, options });

impl<'s, S: StateSpace> RandomWalks<'s, S> {
    /// Up to 10,000 walks of up to 1,000 moves in `space`, with the seed 0.
    pub fn new(space: &'s S) -> Self {
        let options = WalkOptions { seed: 0, walks: 10_000, max_depth: 1000 };
        Self { space, options, control: Control::new() }
    }
}

impl<S: StateSpace, P> RandomWalks<'_, S, P> {
    /// Makes other walks. Each question begins again from the seed.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    /// Gives up after this many walks. None at all is [`InvalidInput`](ErrorKind::InvalidInput).
    pub fn walks(mut self, count: u64) -> Self {
        self.options.walks = count;
        self
    }

    /// Ends each walk after this many moves.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.options.max_depth = moves;
        self
    }
}

impl<S: StateSpace<Action: PartialEq>, P: FnMut(&Stats)> RandomWalks<'_, S, P> {
    /// A path to a state that satisfies `goal`. Finding none is [`Inconclusive`](ErrorKind::Inconclusive), so the answer is
    /// never `Ok(None)`.
    pub fn find(
        &mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let (space, WalkOptions { walks, max_depth, .. }) = (self.space, self.options);
        self.control.ask(|starts, meter| {
            let mut walker = RandomWalker::new(space, starts, self.options, meter)?;
            for _ in 0..walks {
                walker.begin(meter)?;
                loop {
                    if goal(walker.here()) {
                        let path = walker.path(walker.depth())?;
                        return Ok(Some(shorten(space, path, &mut |state, _| Ok(goal(state)), meter)));
                    }
                    if walker.depth() == max_depth || !walker.step(space, meter)? {
                        break;
                    }
                }
            }
            Err(Error::new(
                ErrorKind::Inconclusive,
                format_args!(
                    "{walks} random walks of up to {max_depth} moves met no goal, which proves nothing; \
                     raise `walks` or `max_depth`, or search with `Bfs`"
                ),
            ))
        })
    }

    /// Tests properties on each state that it walks through, and on all the moves of those within `max_depth`. It stops as soon as all are
    /// settled, and those that are not are [`Unknown`](crate::Verdict::Unknown). So ask the report whether it
    /// [`has_failed`](Verification::has_failed).
    ///
    /// Liveness gives [`InvalidInput`](ErrorKind::InvalidInput). Limits act as in [`Bfs::verify`](crate::Bfs::verify).
    pub fn verify<'p, F>(
        &mut self,
        properties: Properties<'p, S::State, F, impl MoveProperties<'p, S::State, S::Action>>,
    ) -> Result<Verification<S::State, S::Action>> {
        let (space, options) = (self.space, self.options);
        self.control.ask(|starts, meter| {
            let tracker = Tracker::new(space, &properties)?;
            properties.refuse_liveness()?;
            let walker = RandomWalker::new(space, starts, options, meter)?;
            let paths = tracker.witnesses().iter().map(|_| None).collect();
            Hunt { space, walker, tracker, paths }.verify(options, meter)
        })
    }
}

/// A `verify` under way.
struct Hunt<'a, S: StateSpace> {
    space: &'a S,
    walker: RandomWalker<S>,
    /// A witness is its depth on the walk that met it.
    tracker: Tracker<'a, S::State, S::Action, usize>,
    /// For each property that an earlier walk has settled, the way to a witness.
    paths: Vec<Option<Path<S::State, S::Action>>>,
}

impl<S: StateSpace<Action: PartialEq>> Hunt<'_, S> {
    fn verify(
        mut self,
        options: WalkOptions,
        meter: &mut Meter,
    ) -> Result<Verification<S::State, S::Action>> {
        let (mut walks, mut outcome) = (0, Ok(()));
        while walks < options.walks && outcome.is_ok() {
            outcome = self.walk(options.max_depth, meter);
            self.keep_paths(meter)?;
            walks += 1;
        }

        let Self { space, tracker, mut paths, .. } = self;
        let mut coverage = tracker.coverage(found(outcome).map(|_| None), meter);
        coverage.walks = Some(walks);
        tracker.begin_report(&coverage, meter)?;
        let way_to =
            |index: usize, _| Ok(Evidence::Trace(paths[index].take().expect("it was kept")));
        tracker.traces(way_to)?.report(space, coverage, meter)
    }

    fn walk(&mut self, max_depth: usize, meter: &mut Meter) -> Result<(), Halt> {
        let Self { space, walker, tracker, .. } = self;
        walker.begin(meter)?;
        loop {
            let depth = walker.depth();
            tracker.new_state(walker.here(), || depth)?;
            if depth == max_depth {
                let (here, space) = (walker.here(), &tracker.judge.catching(*space));
                let is_stuck = tracker.wants_dead_end(here)
                    && unless_failed(is_dead_end(space, here, meter))? == Some(true);
                return if is_stuck { tracker.dead_end(here, || depth) } else { Ok(()) };
            }
            let (here, choices) = walker.parts();
            tracker.watch(
                *space,
                here,
                || depth,
                |_, moves| Ok(choices.gather(moves, here, meter)?),
            )?;
            if !walker.move_on(meter)? {
                return Ok(());
            }
        }
    }

    /// Shortens the way to each witness of the latest walk, and keeps it.
    fn keep_paths(&mut self, meter: &mut Meter) -> Result<()> {
        let (space, judge) = (self.space, self.tracker.judge);
        for (index, kept) in self.paths.iter_mut().enumerate() {
            if let (None, Some(depth)) = (&kept, self.tracker.witnesses()[index]) {
                let is_witness = &mut |state: &S::State, meter: &mut Meter| {
                    judge.is_witness(index, space, state, meter)
                };
                let path =
                    shorten(&judge.catching(space), self.walker.path(depth)?, is_witness, meter);
                self.tracker.move_witness(index, space, path.end(), meter);
                *kept = Some(path);
            }
        }
        Ok(())
    }
}
