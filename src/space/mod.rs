//! The traits that a user implements, and spaces made from closures.

mod capabilities;
mod closures;
pub(crate) mod contract;
mod pointers;
mod state_space;

pub use capabilities::{Key, Pack, Rank, Symmetric, Undirected, Unrank, Weighted};
pub use closures::{FnSpace, from_fn, from_moves, from_weighted_fn};
pub use state_space::StateSpace;
pub(crate) use state_space::each_move;
