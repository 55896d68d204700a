//! Fast search of implicit graphs.
//!
//! This crate is for a problem that has states and moves, but too many to write down as a graph: a puzzle, a game's map or
//! planner, a schedule, a protocol. You describe the states and moves once, as a **space**. An **engine** says in which order to
//! look, and a **visited set** how to remember what it has seen. If your graph is already in memory and you want flows or
//! matchings, use `petgraph` or `pathfinding`.
//!
//! ```
//! use state_space_search::{Bfs, Dfs, StateSpace};
//!
//! /// Numbers up to a ceiling, reached from 1 by doubling or adding one.
//! struct Numbers {
//!     ceiling: u32,
//! }
//!
//! impl StateSpace for Numbers {
//!     type State = u32;
//!     type Action = &'static str;
//!
//!     fn starts(&self) -> impl IntoIterator<Item = u32> {
//!         [1]
//!     }
//!
//!     fn successors(&self, &n: &u32, mut emit: impl FnMut(&'static str, u32)) {
//!         for (action, next) in [("add one", n + 1), ("double", 2 * n)] {
//!             if next <= self.ceiling {
//!                 emit(action, next);
//!             }
//!         }
//!     }
//! }
//!
//! let numbers = Numbers { ceiling: 100 };
//! let path = Bfs::new(&numbers).find(|&n| n == 100)?.unwrap();
//! assert_eq!(path.states(), [1, 2, 3, 6, 12, 24, 25, 50, 100]);
//! assert_eq!(Dfs::new(&numbers).reachable()?.len(), 100);
//! # Ok::<(), state_space_search::Error>(())
//! ```
//!
//! A method such as `find`, which runs one search, is a *question*. Options such as [`visited`](Bfs::visited) and
//! [`limits`](Bfs::limits) chain before it. The [`guide`] has whole programs for everyday jobs, and [`puzzles`] has ready-made
//! spaces: [two jugs](puzzles::TwoJugs), [three jugs](puzzles::ThreeJugs), [stone groups](puzzles::StoneGroups) and more.
//!
//! # Spaces
//!
//! | Write | When |
//! |---|---|
//! | a type with [`StateSpace`] | the space has parameters, or you will reuse it |
//! | [`from_fn`], [`from_weighted_fn`] | a closure can list the next states, with or without costs |
//! | [`from_moves`] | moves have names, or you would rather emit them than collect them |
//! | [`from_fn_mut`], [`from_weighted_fn_mut`], [`from_moves_mut`] | the closure keeps a cache |
//! | [`try_from_fn`], [`try_from_moves`] | the closure can fail |
//!
//! An *adaptor* adds something to any space. Your own type can implement the trait instead, and [`check`] tests either.
//!
//! | Adaptor | When | Gives |
//! |---|---|---|
//! | [`weighted`](StateSpace::weighted) | moves have a [`Cost`] | [`Weighted`] |
//! | [`filter_moves`](StateSpace::filter_moves) | some moves are forbidden | |
//! | [`within`](StateSpace::within), [`within_by`](StateSpace::within_by) | fields have ranges, and you want the fastest sets | [`Rank`], [`Unrank`], [`Pack`] |
//! | [`ranked`](StateSpace::ranked) | you can number the states yourself | [`Rank`] |
//! | [`undirected`](StateSpace::undirected) | every move can be undone | [`Undirected`] |
//! | [`symmetric`](StateSpace::symmetric) | many states are alike | [`Symmetric`] |
//! | [`eager`](StateSpace::eager) | processes take steps whose order does not matter | |
//!
//! # Engines
//!
//! | For | Pick | When |
//! |---|---|---|
//! | the fewest moves | [`Bfs`] | in general; it also counts, lists and draws states |
//! | | [`BidirectionalBfs`] | you know the target, and can go backwards |
//! | | [`Iddfs`] | memory is short |
//! | the least cost | [`Dijkstra`] | in general; also for the k cheapest paths, and flow fields |
//! | | [`AStar`] | you can estimate the cost that is left |
//! | | [`IdaStar`] | you can, and memory is short |
//! | | [`BidirectionalDijkstra`] | you know the target, and can go backwards |
//! | | [`BellmanFord`] | costs can be negative |
//! | a good path, sooner | [`AStar::weight`], [`AStar::greedy`] | the cheapest takes too long |
//! | | [`Beam`], [`AnytimeBeam`] | even that takes too much memory |
//! | any path, regions, cycles | [`Dfs`] | |
//! | the greatest score | [`BranchAndBound`] | you can bound the scores ahead |
//! | a fault in a model | [`RandomWalks`] | first, and if the model cannot be finished |
//! | a proof of its [`Properties`] | [`Bfs::verify`], [`Dfs::verify`] | it can; the second takes less memory |
//! | a huge space | [`TwoBitBfs`], `DiskBfs`, `ClusterBfs` | no visited set fits; the last two need a [feature](#features) |
//!
//! # Answers
//!
//! An answer owns its data, so it outlives the engine and the space.
//!
//! | Answer | From | When you want |
//! |---|---|---|
//! | [`Path`] | `find` | one way to a goal |
//! | [`AllPaths`] | `all_paths` | every best way, or their number |
//! | [`Distances`] | `distances` | the best way to every state |
//! | [`FlowField`] | `flow_field` | the way from every state, on a map that changes |
//! | [`Census`] | `census` | the number of states at each depth |
//! | [`Visit`] | iterating an engine | states one at a time |
//! | [`StateGraph`] | `graph` | every move, or a [`Diagram`] |
//! | [`Cycle`] | `find_cycle`, `negative_cycle` | a way round |
//! | [`Verification`] | `verify` | a verdict and a trace for each property |
//! | [`Landmarks`], [`CostTable`] | `landmarks`, `cost_table` | a heuristic, for a map or a puzzle |
//!
//! # Visited sets
//!
//! [`visited`] has them all, and [`compare`] times them on your space.
//!
//! | Set | When |
//! |---|---|
//! | [`Hashed`](visited::Hashed), the default | you have not measured yet |
//! | [`BitSet`](visited::BitSet) | states have ranks, and a fair share of them is reached |
//! | [`Packed`](visited::Packed) | a state fits in 128 bits |
//! | `Compressed`, with the `serde` feature | states are large structs |
//! | [`Dominance`](visited::Dominance) | states carry time, fuel or money |
//! | [`ByKey`](visited::ByKey), [`Canonical`](visited::Canonical) | several states can stand for one another |
//! | [`Fingerprints`](visited::Fingerprints), [`Bloom`](visited::Bloom) | memory matters more than a proof |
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
//! `BrokenContract`. Lossy sets, beams and walks add `Inconclusive`, costs add `InvalidCost`, `CostOverflow` and
//! `NegativeCycle`, a space that can fail adds `Space`, and the disk and the cluster add `Io` and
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
//! | `cluster` | `ClusterBfs`, on timely; for Unix |
//!
//! Even without `std` it needs atomic compare-and-swap, which `thumbv6m` and RISC-V targets without the A extension lack.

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
// The tests' package runs the guides' programs, since some need other crates.
#[cfg(all(doc, not(doctest)))]
pub mod guide;
mod limits;
pub mod puzzles;
mod space;
mod stats;
mod stopwatch;
mod store;
#[cfg(doc)]
pub mod unnamed;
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
