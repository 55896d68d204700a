//! The beam engine: its options and its questions.

use core::fmt;

use super::kept_paths::KeptPaths;
use super::search::BeamSearch;
use super::shortlist::Shortlist;
use crate::answer::Path;
use crate::engine::support::control::{Control, NoProgress, common_options};
use crate::engine::support::halt::found;
use crate::error::{Error, ErrorKind, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::{Budget, DefaultHashBuilder};

/// Beam search: breadth-first, but it keeps only the `width` least bad states of each layer. It finds
/// some path in a space too large for [`AStar`](crate::AStar), and a wider beam tends to find a
/// shorter one. If it drops no state, the path has the fewest moves.
///
/// Badness is any `PartialOrd` value, and of equally bad states the first found are kept. A layer
/// never holds a state twice, nor one from the last two layers or the paths to them. So no path has a
/// cycle, and the search ends on every finite space. Branches that died out are forgotten, and may be
/// searched and counted again.
///
/// So set a [limit](Self::limits). Where badness does not lead to a goal, a beam can wander for more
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
            let (next, hasher) = (Shortlist::new(*width), DefaultHashBuilder::default());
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

#[cold]
fn too_narrow(width: usize) -> Error {
    let message = format_args!(
        "a beam of width {width} found no goal, but it dropped states that may lead to one; widen it"
    );
    Error::new(ErrorKind::Inconclusive, message)
}
