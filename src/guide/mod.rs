//! The guides. Begin with the [`recipes`].

// Each page is a file of `docs/`, whose links to the others are defined at its end. Markdown goes by the first definition of a
// label, so `links.md` comes before it, with those that work here.

/// Whole programs for everyday jobs.
///
#[doc = include_str!("links.md")]
#[doc = include_str!("../../docs/recipes.md")]
pub mod recipes {}

/// Which engine when, and what each costs.
///
#[doc = include_str!("links.md")]
#[doc = include_str!("../../docs/engines.md")]
pub mod engines {}

/// Which visited set when.
///
#[doc = include_str!("links.md")]
#[doc = include_str!("../../docs/visited-sets.md")]
pub mod visited_sets {}

/// Checking a protocol: walks, a proof, a larger model, liveness.
///
#[doc = include_str!("links.md")]
#[doc = include_str!("../../docs/model-checking.md")]
pub mod model_checking {}

/// From memory to two bits a state, a disk and a cluster.
///
#[doc = include_str!("links.md")]
#[doc = include_str!("../../docs/large-searches.md")]
pub mod large_searches {}

/// Each search of the `pathfinding` crate beside ours.
///
#[doc = include_str!("links.md")]
#[doc = include_str!("../../docs/from-pathfinding.md")]
pub mod from_pathfinding {}

/// Measured figures, and their method.
///
#[doc = include_str!("links.md")]
#[doc = include_str!("../../docs/performance.md")]
pub mod performance {}

/// What a search on disk stores.
///
#[doc = include_str!("links.md")]
#[doc = include_str!("../../docs/disk-format.md")]
pub mod disk_format {}
