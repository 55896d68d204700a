//! Breadth-first search on disk, with delayed duplicate detection.
//!
//! From the bottom up: [`directory`] owns the files, [`frame`] and [`manifest`] their formats, and
//! [`merge`] the work on sorted streams. [`archive`] is a stored search and [`search`] has the loop
//! over its layers. [`wide`] adds one large layer and [`narrow`] many small ones, with the help of an
//! [`index`] when [`method`] finds that worthwhile. Each shows its new states to a [`goal`], and an
//! [`audit`] makes sure that serialized states were told apart rightly.

mod archive;
mod audit;
mod directory;
mod frame;
mod goal;
mod index;
mod manifest;
mod merge;
mod method;
mod narrow;
#[cfg(test)]
mod probes;
mod search;
#[cfg(test)]
mod tests;
mod wide;

use alloc::string::String;
use std::path::{self, PathBuf};

use crate::answer::{Census, Path, Verification};
use crate::engine::keyed::{KeyedSpace, Portable, Watch, report};
use crate::engine::properties::Properties;
use crate::engine::support::{Control, NoProgress, common_options};
use crate::error::Result;
use crate::stats::Stats;
use directory::Directory;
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
/// also carries on from what is stored. The files stay until you remove the directory.
///
/// **Time:** each state is expanded once, or twice where layers outgrow memory, and its successors
/// are sorted. All earlier states are read again for each wide layer, or each memory-load of narrow
/// ones. Where narrow layers have many moves back to far earlier ones, each successor is looked up
/// in a hash table instead, which is on disk as far as memory does not hold it. A path takes one
/// more pass of expansions. **Disk:** typically 2 to 6 bytes a state, and at worst three times the
/// key's size. That table takes up to six times the key's size more while it is built.
///
/// Serialized states are each written and read back for every move, and sorted once more by their `Hash`
/// as the search grows and when it ends, to show that no two are equal.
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
    dir: PathBuf,
    /// Whether the directory should already hold this search.
    begun: bool,
    label: String,
    max_depth: usize,
    control: Control<S::State, P>,
}

common_options!(DiskBfs<'s, S: Portable> { space, dir, begun, label, max_depth });

impl<'s, S: Portable> DiskBfs<'s, S> {
    /// A new search in `dir`, which is made if it does not exist. If it holds anything, questions
    /// give [`InvalidInput`](crate::ErrorKind::InvalidInput).
    pub fn new(space: &'s S, dir: impl AsRef<path::Path>) -> Self {
        Self {
            space,
            dir: dir.as_ref().to_path_buf(),
            begun: false,
            label: String::new(),
            max_depth: usize::MAX,
            control: Control::new(),
        }
    }

    /// The search stored in `dir`, which must have had the same space, starts and label. It may have
    /// been asked another question. A state limit counts the stored states too; other limits do not
    /// count earlier work. The least memory that it needs was fixed when it began.
    ///
    /// Every stored byte is checked before any is changed. Damage, a newer format or another process
    /// at work gives [`Io`](crate::ErrorKind::Io). Another problem's search, or none, gives
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    pub fn resume(space: &'s S, dir: impl AsRef<path::Path>) -> Self {
        Self { begun: true, ..Self::new(space, dir) }
    }
}

impl<S: Portable, P> DiskBfs<'_, S, P> {
    /// Names the problem. A stored search is recognised by its starts and by the moves out of a
    /// sample of its states, which cannot notice every change to a space. Put a version or your
    /// parameters here to be sure.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    /// Looks no further than this many moves from a start. It is no part of the problem, so a stored search
    /// can be resumed with another depth or with none.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.max_depth = moves;
        self
    }
}

impl<S: Portable, P: FnMut(&Stats)> DiskBfs<'_, S, P> {
    /// A path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    pub fn find(
        &mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let space = self.space;
        self.ask(|search| search.find(|key: &S::Stored| Ok(goal(&space.decode(key)?))))
    }

    /// The number of states at each depth up to `max_depth`.
    pub fn census(&mut self) -> Result<Census> {
        self.ask(|search| search.census())
    }

    /// Checks `always`, `sometimes` and `no_deadlock` properties, as [`Bfs::verify`](crate::Bfs::verify)
    /// does, on the stored states and then on new ones. Traces are shortest. Liveness properties give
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
    pub fn verify<F>(
        &mut self,
        properties: Properties<'_, S::State, F>,
    ) -> Result<Verification<S::State, S::Action>> {
        let (traces, coverage) = match Watch::new(self.space, &properties) {
            Ok(watch) => self.ask(|search| search.verify(watch)),
            Err(error) => self.control.ask(|_, _| Err(error)),
        }?;
        Ok(report(&properties, traces, coverage))
    }

    fn ask<R>(&mut self, question: impl FnOnce(StoredBfs<S>) -> Result<R>) -> Result<R> {
        self.control.ask(|starts, meter| {
            let open = || {
                let directory = if self.begun {
                    Directory::open(&self.dir)
                } else {
                    Directory::create(&self.dir)
                }?;
                self.begun = true;
                Ok(directory)
            };
            question(StoredBfs::new(
                KeyedSpace::new(self.space)?,
                starts,
                (&self.label, self.max_depth),
                open,
                meter,
            )?)
        })
    }
}
