//! The disk and the cluster.

#[cfg(any(feature = "disk", feature = "cluster"))]
mod both_keys;
#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "disk")]
mod disk;
#[cfg(all(feature = "serde", feature = "disk", feature = "cluster"))]
mod serialized;
