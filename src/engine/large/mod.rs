//! Breadth-first searches that outgrow one machine's memory. Both the [`disk`] and the [`cluster`] hold states as
//! [`keys`].

#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "disk")]
mod disk;
mod keys;

#[cfg(feature = "cluster")]
pub use cluster::{Cluster, ClusterBfs};
#[cfg(feature = "disk")]
pub use disk::DiskBfs;
pub use keys::Portable;
