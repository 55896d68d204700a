//! What the tests share: one kind of space, the tables of engines and sets, and random graphs with
//! their answers by brute force.

#[cfg(feature = "cluster")]
pub mod cluster;
#[cfg(feature = "disk")]
pub mod disk;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub mod failing_keys;
pub mod process;
pub mod random;

pub use tables::{assert_replays, engines, graph_space, kind, sets};
