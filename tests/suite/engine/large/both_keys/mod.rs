//! The tests of the disk and the cluster that are run twice: over packed keys and over serialized states.
#![allow(clippy::duplicate_mod, reason = "each file is compiled for each kind of key")]
#![allow(dead_code, reason = "each engine uses a part")]

mod claims;
#[cfg(feature = "serde")]
pub mod padded;

#[path = "."]
mod packed {
    use state_space_search::Pack;

    #[cfg(feature = "cluster")]
    mod cluster;
    #[cfg(feature = "disk")]
    mod disk;
    #[cfg(feature = "disk")]
    mod edits;

    type Keyed<S> = S;
    /// The state of a keyed net.
    type State = u32;

    const LARGE_CASES: u32 = 25;
    const LEAST_MEMORY: usize = 64 << 10;
    /// How many times as much memory a worker of a cluster is given.
    const MEMORY_FACTOR: usize = 1;
    /// A layer of one key takes 20 bytes of the log, and an index would add at least 6 a state.
    const MOST_BYTES_A_LAYER: usize = 24;
    const KILLED_JOBS: &[&str] = &["census pancakes 9", "census two-jugs 199999 200000"];
    const LONG_JOB: &str = "hanoi 15";

    fn keyed<S: Pack>(space: S) -> S {
        space
    }

    fn state<S: Pack>(state: S::State, _: &S) -> S::State {
        state
    }
}

#[cfg(feature = "serde")]
#[path = "."]
mod serialized {
    use state_space_search::{Pack, Serialized};

    use super::padded::{Padded, PaddedSpace, keyed};

    #[cfg(feature = "cluster")]
    mod cluster;
    #[cfg(feature = "disk")]
    mod disk;
    #[cfg(feature = "disk")]
    mod edits;

    type Keyed<S> = Serialized<PaddedSpace<S>>;
    type State = Padded<u32>;

    const LARGE_CASES: u32 = 7;
    const LEAST_MEMORY: usize = 192 << 10;
    const MEMORY_FACTOR: usize = 8;
    /// A layer of one key takes about 65 bytes of the log, and an index would add at least 60 a state.
    const MOST_BYTES_A_LAYER: usize = 100;
    const KILLED_JOBS: &[&str] = &["model_check --commit 6"];
    const LONG_JOB: &str = "model_check --commit 12";

    fn state<S: Pack>(state: S::State, space: &S) -> Padded<S::Key> {
        Padded(space.pack(&state))
    }
}
