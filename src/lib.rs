//! Fast search of implicit graphs.
//!
//! A **space** ([`StateSpace`], or [`from_fn`] for a quick one) says what the states and moves are.
//! An **engine** says in which order to look. A [**visited set**](visited) says how to remember.
//! Any space goes with any engine, and each engine says which sets it takes. [`within`](StateSpace::within)
//! opens the fastest sets to a space of tuples.
//!
//! ```
//! use state_space_search::{Bfs, from_fn};
//!
//! let numbers = from_fn(1_u32, |&n| [n + 1, 2 * n]);
//! let path = Bfs::new(&numbers).find(|&n| n == 100)?.unwrap();
//! assert_eq!(path.states(), [1, 2, 3, 6, 12, 24, 25, 50, 100]);
//! # Ok::<(), state_space_search::Error>(())
//! ```
//!
//! | Question | Engines |
//! |---|---|
//! | the fewest moves | [`Bfs`], [`BidirectionalBfs`], [`Iddfs`] |
//! | the least cost | [`Dijkstra`], [`AStar`], [`IdaStar`], [`BidirectionalDijkstra`] |
//! | any path, regions, cycles, the number of paths | [`Dfs`] |
//! | whether safety and liveness properties hold | [`Bfs::verify`] |
//! | a good path in a space too large for the best | [`AStar::weight`], [`Beam`], [`AnytimeBeam`] |
//! | to skip states that have less of a resource than another | [`visited::Dominance`] |
//! | the greatest score | [`BranchAndBound`] |
//! | the size of a huge space | [`TwoBitBfs`], `DiskBfs`, `ClusterBfs` |
//!
//! # The promise
//!
//! `Ok(Some(path))` replays move by move from a start. `Ok(None)` means that no goal exists, within
//! `max_depth` or `max_cost` if one is set. Anything less, such as a [limit](Limits) reached, an
//! overflow or a lossy set that found nothing, is an [`Error`]. In return your space must keep the
//! guarantees written on its traits, which the [`check`] module tests.
//!
//! # Errors
//!
//! Constructors of engines and sets never fail. Any question can end in the [`ErrorKind`] of a limit
//! that was set, or in `OutOfMemory`, `InvalidInput` (no start, or options that cannot be honoured) or
//! `BrokenContract`. Lossy sets and beams add `Inconclusive`, costs add `InvalidCost` and
//! `CostOverflow`, a space that can fail adds `Space`, and the disk and the cluster add `Io` and
//! `Cluster`. The engine can be asked again after any of them.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | time limits, `advance_for`, [`compare`], huge pages, stopping before memory runs out; without it the crate is `no_std` + `alloc` |
//! | `serde` | `visited::Compressed` and `StateSpace::serialized`, for states that derive `Serialize` and `Deserialize`; both traits for [`Path`] |
//! | `parallel` | `parallel` on `Bfs`, `TwoBitBfs`, `Dijkstra`, `AStar`, `Iddfs` and `IdaStar`, with rayon |
//! | `disk` | `DiskBfs` |
//! | `cluster` | `ClusterBfs`, on timely |

#![no_std]
#![warn(missing_debug_implementations, missing_docs, unreachable_pub)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod answer;
pub mod check;
#[cfg(feature = "std")]
pub mod compare;
mod cost;
mod engine;
mod error;
mod limits;
pub mod puzzles;
mod space;
mod stats;
mod stopwatch;
mod store;
pub mod visited;

pub use answer::{
    AllPaths, Census, CostTable, Cycle, Diagram, DistanceTable, Distances, FlowField, IntoPaths,
    Landmarks, Path, Paths, Reached, ScalarCost, StateGraph,
};
pub use cost::Cost;
#[cfg(feature = "disk")]
pub use engine::DiskBfs;
#[cfg(feature = "parallel")]
pub use engine::ParallelBfs;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub use engine::Portable;
pub use engine::{
    AStar, AnytimeBeam, Beam, BellmanFord, Bfs, BidirectionalBfs, BidirectionalDijkstra,
    BranchAndBound, Dfs, Dijkstra, Fair, Fairness, IdaStar, Iddfs, Improving, MoveProperties,
    OnMoves, Properties, RandomWalks, Scratch, TwoBitBfs, Verdict, Verification, Visit, Visits,
};
#[cfg(feature = "cluster")]
pub use engine::{Cluster, ClusterBfs};
pub use error::{Error, ErrorKind, Result};
pub use limits::{CancelToken, Limits};
#[cfg(feature = "serde")]
pub use space::Serialized;
pub use space::{
    AsUndirected, Eager, FilterMoves, FnSpace, Key, Pack, Rank, StateSpace, Symmetric, Undirected,
    Unrank, Weighted, WithCosts, WithRanks, WithSymmetry, Within, from_fn, from_fn_mut, from_moves,
    from_moves_mut, from_weighted_fn, from_weighted_fn_mut, try_from_fn, try_from_moves,
};
pub use stats::Stats;
pub use visited::VisitedSet;
