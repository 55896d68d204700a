//! Iterative deepening. `Iddfs` is IDA* with unit costs, and the loop of both is in [`search`].

mod current_path;
mod ida_star;
mod iddfs;
mod search;

pub use ida_star::IdaStar;
pub use iddfs::Iddfs;
