//! When a search must give up.

use alloc::sync::Arc;
use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering};
use core::time::Duration;

/// Bounds on one question. A search that needs more ends in an [`Error`](crate::Error), never in a
/// partial answer.
///
/// ```
/// use state_space_search::{Bfs, ErrorKind, Limits, from_fn};
///
/// let endless = from_fn(0_u64, |&n| [n + 1]);
/// let error = Bfs::new(&endless).limits(Limits::new().states(1000)).census().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::StateLimit);
/// ```
#[derive(Clone)]
#[must_use]
pub struct Limits {
    pub(crate) states: u64,
    pub(crate) expansions: u64,
    pub(crate) time: Option<Duration>,
    pub(crate) memory_bytes: Option<usize>,
    pub(crate) is_guarded: bool,
    pub(crate) cancel: Option<CancelToken>,
}

impl Limits {
    /// No limits.
    #[inline]
    pub const fn new() -> Self {
        Self {
            states: u64::MAX,
            expansions: u64::MAX,
            time: None,
            memory_bytes: None,
            is_guarded: true,
            cancel: None,
        }
    }

    /// Finds at most this many distinct states, starts included, so a space of exactly this size
    /// succeeds. An engine that remembers no states counts every one that it generates.
    ///
    /// Depth-first, disk and cluster searches see only later which successors are new, so they also stop
    /// at a state whose moves exceed 65,536 and 64 times this limit together.
    pub fn states(mut self, states: u64) -> Self {
        self.states = states;
        self
    }

    /// Expands (asks for the successors of) at most this many states. Replaying the moves to a goal
    /// that has been found does not count.
    ///
    /// It also ends one expansion whose moves exceed 2²⁰ and 64 times this limit together, if the space
    /// can be stopped: see [`successors_while`](crate::StateSpace::successors_while).
    pub fn expansions(mut self, expansions: u64) -> Self {
        self.expansions = expansions;
        self
    }

    /// Stops after this long. The clock is read before each expansion while they are slow, before every
    /// sixteenth while they are fast, and after every 1,024 moves of one.
    ///
    /// Needs the `std` feature. On `wasm32-unknown-unknown`, which has no clock, questions give
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    #[cfg(feature = "std")]
    pub fn time(mut self, time: Duration) -> Self {
        self.time = Some(time);
        self
    }

    /// Holds at most this many bytes in the visited set, the frontier, the batch, the path
    /// record and the answer, counting a table's old and new storage together while it grows.
    ///
    /// Heap memory inside a state is estimated from what the state feeds to a hasher. For vectors, strings, sets and
    /// maps of integers, plain enums or one another, the true peak is within a factor of three of the limit, either
    /// way. The estimate cannot see:
    ///
    /// - fields that `Hash` leaves out, and a collection's unused capacity;
    /// - the room that a variant leaves for a larger one, as in a `Vec<Option<u64>>` that is mostly `None`;
    /// - the full size of an `isize` from 0 to 255 in a tuple or a struct, which looks like an enum's tag.
    ///
    /// It counts too much for what states share through an `Rc`, and for many short arrays of anything but integers.
    ///
    /// An action has no `Hash`. If actions own heap memory, a search for a path keeps one for each 16 KiB of this
    /// limit, and finds the others again by replaying the path. `distances`, `graph`, `all_paths`, `paths` and the
    /// deepening engines must keep theirs, and count 128 bytes for each. That too is within a factor of three, for
    /// actions that own up to 500 bytes.
    ///
    /// With or without a limit, a search on Linux with `std` ends in [`OutOfMemory`](crate::ErrorKind::OutOfMemory)
    /// shortly before the machine, the container or the address space has none left.
    pub fn memory_bytes(mut self, bytes: usize) -> Self {
        self.memory_bytes = Some(bytes);
        self
    }

    /// Never looks at how much memory the system has left. It is for a system whose files understate that, or a
    /// sandbox that forbids reading `/proc` and `/sys`.
    ///
    /// A search that outgrows the memory may then be killed or abort, so set [`memory_bytes`](Self::memory_bytes),
    /// which still holds. This covers all the threads of a question. A search that one of its closures starts has
    /// limits of its own.
    pub fn unguarded(mut self) -> Self {
        self.is_guarded = false;
        self
    }

    /// Stops before the next expansion once `token` is cancelled. It replaces any earlier token.
    pub fn cancel_on(mut self, token: CancelToken) -> Self {
        self.cancel = Some(token);
        self
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let given = |limit| Some(limit).filter(|&limit| limit < u64::MAX);
        let mut limits = f.debug_struct("Limits");
        limits.field("states", &given(self.states)).field("expansions", &given(self.expansions));
        #[cfg(feature = "std")]
        limits.field("time", &self.time);
        limits.field("memory_bytes", &self.memory_bytes).field("guarded", &self.is_guarded);
        limits.field("cancel", &self.cancel).finish()
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

/// Stops searches from another thread or from a progress closure. Clones share one flag.
///
/// ```
/// use state_space_search::{Bfs, CancelToken, ErrorKind, Limits, from_fn};
///
/// let token = CancelToken::new();
/// let limits = Limits::new().cancel_on(token.clone());
/// std::thread::spawn(move || token.cancel());
///
/// let endless = from_fn(0_u64, |&n| [n + 1]);
/// let error = Bfs::new(&endless).limits(limits).census().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Cancelled);
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels every search that watches this token, now or later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
