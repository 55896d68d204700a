//! The snippets of the README and the guides, as doctests.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/recipes.md")]
struct Recipes;

#[cfg(doctest)]
#[doc = include_str!("../docs/from-pathfinding.md")]
struct FromPathfinding;

#[cfg(doctest)]
#[doc = include_str!("../docs/model-checking.md")]
struct ModelChecking;

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/visited-sets.md")]
struct VisitedSets;

#[cfg(all(doctest, feature = "serde", feature = "disk", feature = "cluster"))]
#[doc = include_str!("../docs/large-searches.md")]
struct LargeSearches;
