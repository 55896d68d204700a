//! How searches hold their states and use memory.

mod batches;
mod dropped_actions;
#[cfg(all(target_os = "linux", feature = "parallel"))]
mod guard_on_threads;
mod heap_states;
mod kept_tables;
#[cfg(all(target_os = "linux", feature = "std"))]
mod out_of_memory;
