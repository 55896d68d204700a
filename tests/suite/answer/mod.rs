//! What questions return.

mod paths_and_counts;
