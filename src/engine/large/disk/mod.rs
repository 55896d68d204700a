//! Breadth-first search on disk, with delayed duplicate detection.
//!
//! From the bottom up: [`directory`] owns the files, [`frame`] and [`manifest`] their formats, and
//! [`merge`] the work on sorted streams. [`archive`] is a stored search, in which a [`sorter`] sorts more keys than
//! memory holds.
//!
//! [`search`] begins with the loop over the layers. [`wide`] adds one large layer and [`narrow`] many small ones,
//! with the help of an [`index`] when [`method`] finds that worthwhile. An [`audit`] makes sure that serialized
//! states were told apart rightly. Before any of that, a [`recheck`] makes sure that the space still has the moves
//! that it had.

mod archive;
mod audit;
mod directory;
mod frame;
mod index;
mod manifest;
mod merge;
mod method;
mod narrow;
#[cfg(test)]
mod probes;
mod recheck;
mod search;
mod sorter;
#[cfg(test)]
mod tests;
mod wide;

use alloc::string::String;
use std::path::{self, PathBuf};

use crate::answer::{Census, Path};
use crate::engine::large::keys::{Portable, Watch};
use crate::engine::question::{Control, NoProgress, common_options};
use crate::engine::verify::{MoveProperties, Properties, Verification};
use crate::error::{ErrorKind, Result};
use crate::stats::Stats;
use search::StoredBfs;

/// Breadth-first search that keeps its states in a directory, in a bounded amount of memory, and can
/// be resumed after a crash.
///
/// It works within [`Limits::memory_bytes`](crate::Limits::memory_bytes), which is 512 MiB unless
/// set and must be at least 64 KiB. Only 16 bytes a layer and the answer lie outside that. The space
/// may be directed. It needs [`Pack`](crate::Pack), or else states that `serde` can write and a call of
/// `serialized`. The limit must then be over 150 times the length of the longest state.
///
/// Each wide layer is saved as it is finished, and narrow ones every two seconds. So whatever stops a
/// search, [`resume`](Self::resume) loses no more than that. A second question to the same engine
/// also carries on from what is stored. Both first make sure that the space has not been edited. The files
/// stay until you remove the directory.
///
/// **Time:** each state is expanded once, or twice where layers outgrow memory, and its successors
/// are sorted. All earlier states are read again for each wide layer, or each memory-load of narrow
/// ones. Where narrow layers have many moves back to far earlier ones, each successor is looked up
/// in a hash table instead, which is on disk as far as memory does not hold it. A path takes one
/// more pass of expansions. **Disk:** typically 2 to 6 bytes a state, and at worst three times the
/// key's size. That table takes up to six times the key's size more while it is built.
///
/// Serialized states are each written and read back for every move, and sorted once more by their `Hash`
/// as the search grows and when it ends, to show that no two are equal. Before an answer, a sample of the real
/// states is compared with their decoded copies, to show that nothing reads a field that was left out.
///
/// Needs the `disk` feature.
///
/// ```
/// use state_space_search::{DiskBfs, ErrorKind, Limits, puzzles::Pancakes};
///
/// let (pancakes, dir) = (Pancakes::new(8)?, tempfile::tempdir()?);
/// let stopped = DiskBfs::new(&pancakes, &dir).limits(Limits::new().expansions(5000)).census();
/// assert_eq!(stopped.unwrap_err().kind(), ErrorKind::ExpansionLimit);
///
/// assert_eq!(DiskBfs::resume(&pancakes, &dir).census()?.total(), 40_320);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct DiskBfs<'s, S: Portable, P = NoProgress> {
    space: &'s S,
    setup: DiskSetup,
    control: Control<S::State, P>,
}

/// The options, and what earlier questions have done.
#[derive(Default)]
struct DiskSetup {
    dir: PathBuf,
    label: String,
    max_depth: usize,
    /// Whether the user has promised that the stored states have the moves that they had.
    assumes_unchanged: bool,
    /// Whether the directory should already hold this search.
    begun: bool,
    /// Whether the last question ran out of time after the stored moves had been checked. The next then skips the
    /// check, since slices of time would stop getting anywhere if each began with it.
    is_paused: bool,
}

common_options!(DiskBfs<'s, S: Portable> { space, setup });

impl<'s, S: Portable> DiskBfs<'s, S> {
    /// A new search in `dir`, which is made if it does not exist. If it holds anything, questions
    /// give [`InvalidInput`](crate::ErrorKind::InvalidInput).
    pub fn new(space: &'s S, dir: impl AsRef<path::Path>) -> Self {
        let dir = dir.as_ref().to_path_buf();
        let setup = DiskSetup { dir, max_depth: usize::MAX, ..DiskSetup::default() };
        Self { space, setup, control: Control::new() }
    }

    /// The search stored in `dir`, which must have had the same space, starts and label. It may have
    /// been asked another question. A state limit counts the stored states too; other limits do not
    /// count earlier work. The least memory that it needs was fixed when it began.
    ///
    /// Every stored byte is checked before any is changed. Damage, a newer format or another process
    /// at work gives [`Io`](crate::ErrorKind::Io). Another problem's search, or none, gives
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// So does a space in which any expanded state has other moves than it had. To find out, each question
    /// first asks all those states for their moves again. That counts against a time limit, but not as
    /// expansions. Goals and properties may change, since they are judged afresh on every stored state.
    ///
    /// ```
    /// use state_space_search::{DiskBfs, ErrorKind, StateSpace, from_fn};
    ///
    /// let ring = |jumper| from_fn(0, move |&n| [(n + if n == jumper { 2 } else { 1 }) % 1000]);
    /// let (before, after) = (ring(500).within(0..1000), ring(501).within(0..1000));
    /// let dir = tempfile::tempdir()?;
    /// assert_eq!(DiskBfs::new(&before, &dir).find(|&n| n == 501)?, None);
    ///
    /// let refusal = DiskBfs::resume(&after, &dir).find(|&n| n == 501).unwrap_err();
    /// assert_eq!(refusal.kind(), ErrorKind::InvalidInput);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn resume(space: &'s S, dir: impl AsRef<path::Path>) -> Self {
        let new = Self::new(space, dir);
        Self { setup: DiskSetup { begun: true, ..new.setup }, ..new }
    }
}

impl<S: Portable, P> DiskBfs<'_, S, P> {
    /// Names the problem. A search that was stored under another label is refused, even with
    /// [`assume_unchanged`](Self::assume_unchanged).
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.setup.label = label.into();
        self
    }

    /// Promises that the stored states have the moves that they had, so that questions do not ask them all
    /// again. Only the starts, the label and a sample of the moves are compared. If the promise is false, an
    /// answer may be wrong.
    ///
    /// It suits a search that is resumed often, or under a time limit too short for the check.
    pub fn assume_unchanged(mut self) -> Self {
        self.setup.assumes_unchanged = true;
        self
    }

    /// Looks no further than this many moves from a start. It is no part of the problem, so a stored search
    /// can be resumed with another depth or with none.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.setup.max_depth = moves;
        self
    }
}

impl<S: Portable, P: FnMut(&Stats)> DiskBfs<'_, S, P> {
    /// A path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    pub fn find(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        self.ask(|search| search.find(goal))
    }

    /// The number of states at each depth up to `max_depth`.
    pub fn census(&mut self) -> Result<Census> {
        self.ask(|search| search.census())
    }

    /// Checks `always`, `sometimes` and `no_deadlock` properties, as [`Bfs::verify`](crate::Bfs::verify)
    /// does, on the stored states and then on new ones. Traces are shortest. Other properties give
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// Once a property has failed, a limit ends the search with a report and not an error, however long its
    /// traces take. A resumed search finds the failure again. `no_deadlock` asks each state that is not final
    /// for its moves one more time.
    ///
    /// ```
    /// use state_space_search::{DiskBfs, Properties, StateSpace, from_fn};
    ///
    /// let clock = from_fn(0_u32, |&hour| [(hour + 5) % 12]).within(0..12);
    /// let properties = Properties::new().always("not three", |&hour: &u32| hour != 3);
    /// let report = DiskBfs::new(&clock, tempfile::tempdir()?).verify(properties)?;
    /// assert_eq!(report.trace("not three").unwrap().states(), [0, 5, 10, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn verify<'p, F>(
        &mut self,
        properties: Properties<'p, S::State, F, impl MoveProperties<'p, S::State, S::Action>>,
    ) -> Result<Verification<S::State, S::Action>> {
        match Watch::new(self.space, &properties) {
            Ok(watch) => self.ask(|search| search.verify(watch)),
            Err(error) => self.control.ask(|_, _| Err(error)),
        }
    }

    fn ask<R>(&mut self, question: impl FnOnce(StoredBfs<S>) -> Result<R>) -> Result<R> {
        self.control.ask(|starts, meter| {
            let answer = question(StoredBfs::new(self.space, starts, &mut self.setup, meter)?);
            self.setup.is_paused =
                answer.as_ref().is_err_and(|error| error.kind() == ErrorKind::TimeLimit);
            answer
        })
    }
}
