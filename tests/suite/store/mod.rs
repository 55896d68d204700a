//! How searches hold their states and use memory.

mod batches;
mod dropped_actions;
#[cfg(all(target_os = "linux", feature = "parallel"))]
mod guard_on_threads;
mod heap_states;
mod kept_tables;
#[cfg(all(target_os = "linux", feature = "std"))]
mod out_of_memory;

/// The address space that this program's code takes, in KiB. Unoptimised, that is much of a small limit.
#[cfg(all(target_os = "linux", feature = "std"))]
fn code_kib() -> u32 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let size = status.lines().find_map(|line| line.strip_prefix("VmExe:")).unwrap();
    size.trim_end_matches("kB").trim().parse().unwrap()
}
