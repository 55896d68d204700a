//! The visited sets. `engine` tries each of them with each engine.

#[cfg(feature = "serde")]
mod compressed;
mod dominance;
mod each_set;
#[cfg(all(feature = "serde", feature = "disk", feature = "cluster", feature = "parallel"))]
mod lost_fields;
