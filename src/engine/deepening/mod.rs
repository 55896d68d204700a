//! Iterative deepening. `Iddfs` is IDA* with unit costs.

mod ida_star;
mod iddfs;
mod line;
mod search;

pub use ida_star::IdaStar;
pub use iddfs::Iddfs;
