//! The traits that a user implements, spaces made from closures, and adaptors.

mod adaptors;
mod capabilities;
mod catching;
mod closures;
pub(crate) mod contract;
mod eager;
mod fields;
mod state_space;
mod within;

#[cfg(feature = "serde")]
pub use adaptors::Serialized;
pub use adaptors::{AsUndirected, FilterMoves, WithCosts, WithRanks, WithSymmetry};
pub use capabilities::{Key, Pack, Rank, Symmetric, Undirected, Unrank, Weighted};
pub(crate) use catching::Catching;
pub use closures::{
    FnSpace, from_fn, from_fn_mut, from_moves, from_moves_mut, from_weighted_fn,
    from_weighted_fn_mut, try_from_fn, try_from_moves,
};
pub use eager::Eager;
pub use state_space::StateSpace;
pub(crate) use state_space::{each_move, first_move, is_dead_end};
pub use within::Within;
#[cfg(doc)]
pub use {
    closures::{Fallible, Gathered, Moves, Mutable, Named, Plain, Priced},
    fields::{Fields, Ranges},
    within::{Conversion, Itself},
};
