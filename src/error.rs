//! Why a question went unanswered.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt;
use core::panic::AssertUnwindSafe;

/// The result of a question.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a question has no trustworthy answer.
///
/// Match on [`kind`](Self::kind). The message is for people and says what to do next.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    /// One word, so that results stay in registers in the hot loops. `None` is a failed allocation,
    /// which must be reported without another.
    detail: Option<Box<Detail>>,
}

/// What a user's closure fails with.
pub(crate) type BoxedError = Box<dyn core::error::Error + Send + Sync>;

#[derive(Clone)]
struct Detail {
    kind: ErrorKind,
    message: String,
    /// It is only ever read, so a panic cannot leave it half changed.
    source: Option<Arc<AssertUnwindSafe<BoxedError>>>,
    /// See [`Error::voids_findings`].
    voids_findings: bool,
}

impl Detail {
    fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), source: None, voids_findings: false }
    }
}

/// The message includes the text of the source.
impl PartialEq for Detail {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.message) == (other.kind, &other.message)
    }
}

impl Eq for Detail {}

const OUT_OF_MEMORY: &str =
    "the system has no more memory for this search; choose a smaller visited set or search on disk";

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The search found more states than [`Limits::states`](crate::Limits::states) allows, or than
    /// the engine can number.
    StateLimit,
    /// The search needed more than [`Limits::expansions`](crate::Limits::expansions).
    ExpansionLimit,
    /// The time limit ran out.
    TimeLimit,
    /// The search needed more than [`Limits::memory_bytes`](crate::Limits::memory_bytes).
    MemoryLimit,
    /// A [`CancelToken`](crate::CancelToken) was cancelled.
    Cancelled,
    /// The system refused an allocation, or has almost no memory left.
    OutOfMemory,
    /// A lossy visited set, a beam or random walks may have missed states, or a check saw too few, so nothing is proved.
    Inconclusive,
    /// A cost was negative, infinite or NaN, or an estimate was negative or NaN. [`BellmanFord`](crate::BellmanFord) takes
    /// negative costs.
    InvalidCost,
    /// The answer may lie on a path whose cost does not fit the cost type.
    CostOverflow,
    /// The space broke a guarantee of one of its traits.
    BrokenContract,
    /// An argument or a combination of options makes no sense.
    InvalidInput,
    /// A file could not be read or written, or is damaged.
    Io,
    /// Another process of the cluster could not be reached or failed.
    Cluster,
    /// The space failed to give a state's successors. If it was made by
    /// [`try_from_fn`](crate::try_from_fn) or [`try_from_moves`](crate::try_from_moves),
    /// [`source`](core::error::Error::source) is the closure's error.
    Space,
    /// Going round a cycle makes a path ever cheaper, so none is the cheapest.
    /// [`BellmanFord::negative_cycle`](crate::BellmanFord::negative_cycle) gives such a cycle.
    NegativeCycle,
}

impl Error {
    /// Makes an error, for instance in a visited set of your own.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { detail: Some(Box::new(Detail::new(kind, message))) }
    }

    #[cold]
    pub(crate) fn space(source: BoxedError) -> Self {
        let message = alloc::format!("the space could not give a state's successors: {source}");
        let source = Some(Arc::new(AssertUnwindSafe(source)));
        Self { detail: Some(Box::new(Detail { source, ..Detail::new(ErrorKind::Space, message) })) }
    }

    /// A broken contract that [voids](Self::voids_findings) what the search has found.
    #[cold]
    pub(crate) fn voiding(message: impl fmt::Display) -> Self {
        let detail = Detail::new(ErrorKind::BrokenContract, message);
        Self { detail: Some(Box::new(Detail { voids_findings: true, ..detail })) }
    }

    /// Whether it shows that the search was of another space, so that not even a counter-example can be trusted.
    pub(crate) fn voids_findings(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.voids_findings)
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.detail.as_ref().map_or(ErrorKind::OutOfMemory, |detail| detail.kind)
    }

    fn message(&self) -> &str {
        self.detail.as_ref().map_or(OUT_OF_MEMORY, |detail| &detail.message)
    }

    #[cold]
    pub(crate) fn broken(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BrokenContract, message)
    }

    #[cold]
    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    #[cold]
    pub(crate) fn out_of_memory() -> Self {
        Self { detail: None }
    }

    #[cold]
    pub(crate) fn inconclusive(missed: f64) -> Self {
        Self::new(
            ErrorKind::Inconclusive,
            format_args!(
                "the search ran out of states, but its lossy visited set may have hidden some ({}); \
                 use an exact set to be sure",
                Odds(missed)
            ),
        )
    }

    #[cold]
    pub(crate) fn too_many_states() -> Self {
        Self::new(
            ErrorKind::StateLimit,
            "this search numbers its states in 31 bits and has run out; \
             use `Bfs` with `Packed` or `BitSet`, or `IdaStar`",
        )
    }

    #[cold]
    pub(crate) fn one_way() -> Self {
        Self::broken(
            "a move could not be undone, so the space is not `Undirected` or its reverse is wrong; \
             `check::undirected` finds the move, if it can be reached from the starts",
        )
    }

    #[cold]
    pub(crate) fn start_refused() -> Self {
        Self::broken(
            "the visited set called the first start known; \
             `reset` must empty it, and `insert` must return true for a new state",
        )
    }

    #[cold]
    #[cfg(any(feature = "disk", feature = "cluster"))]
    pub(crate) fn written_differently() -> Self {
        Self::broken(
            "`Serialize` writes equal states differently, as with a `HashSet`, a -0.0 or a field that `Eq` \
             ignores; give each state one form, for instance with a `BTreeSet`",
        )
    }

    #[cold]
    pub(crate) fn unrepeatable() -> Self {
        Self::broken(
            "the moves to the goal could not be replayed; \
             `starts` and `successors` must give the same states at each call",
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("kind", &self.kind())
            .field("message", &self.message())
            .finish()
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        Some(&*self.detail.as_ref()?.source.as_ref()?.0)
    }
}

/// An expected number of missed states, in words.
pub(crate) struct Odds(pub(crate) f64);

impl fmt::Display for Odds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            missed @ 1.0.. => write!(f, "about {missed:.0} states were missed"),
            // The chance of any loss is at most the expected number lost.
            missed if missed > 0.0 => write!(f, "the odds of a loss are about {missed:.1e}"),
            _ => f.write_str("the set gives no odds"),
        }
    }
}
