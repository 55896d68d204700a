//! Iterative deepening. `Iddfs` is IDA* with unit costs, and the loop of both is in [`search`].
//!
//! It finds cycles by its [`current_path`], and other repeats by a [`table`]. [`threshold`] says how far each
//! iteration goes, and `parallel` shares one among threads.

mod current_path;
mod ida_star;
mod iddfs;
mod lost;
mod options;
#[cfg(feature = "parallel")]
mod parallel;
mod search;
mod table;
mod threshold;

pub use ida_star::IdaStar;
pub use iddfs::Iddfs;
#[cfg(doc)]
pub use options::Skip;
