//! What must keep compiling.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use state_space_search::puzzles::{Hanoi, Towers};
use state_space_search::visited::{BitSet, Bloom, ByKey, Canonical, Fingerprints, Hashed, Packed};
use state_space_search::*;

const fn shareable<T: Send + Sync + Unpin + Debug>() {}
const fn value<T: Send + Sync + Unpin + Debug + Clone + UnwindSafe + RefUnwindSafe + 'static>() {}

type Heuristic = fn(&Towers) -> u32;

// These hold whichever features are on.
const _: () = {
    value::<(Error, ErrorKind, Limits, CancelToken, Stats, Census, Visit<u8>, DistanceTable)>();
    value::<(Path<u8, u8>, Distances<u8, u8>, AllPaths<u8, u8>, StateGraph<u8, u8>)>();
    value::<(
        Hashed<u8>,
        ByKey<u8, fn(&u8) -> u8>,
        Packed<u64>,
        BitSet,
        Fingerprints,
        Bloom,
        Canonical<BitSet>,
    )>();
    shareable::<(Bfs<Hanoi>, Dfs<Hanoi>, Iddfs<Hanoi>, BidirectionalBfs<Hanoi>, TwoBitBfs<Hanoi>)>(
    );
    shareable::<(
        Dijkstra<Hanoi, Dense>,
        AStar<Hanoi, Heuristic>,
        IdaStar<Hanoi, Heuristic>,
        Scratch<u8, u8, u8>,
    )>();
    shareable::<(
        Visits<Bfs<Hanoi>>,
        Visits<Dfs<Hanoi>>,
        Visits<Dijkstra<Hanoi>>,
        Paths<u8, u8>,
        Diagram<u8, u8>,
    )>();
    #[cfg(feature = "std")]
    value::<compare::Report>();
    #[cfg(feature = "parallel")]
    shareable::<ParallelBfs<Hanoi>>();
    #[cfg(feature = "disk")]
    shareable::<DiskBfs<Hanoi>>();
    #[cfg(feature = "cluster")]
    shareable::<(ClusterBfs<Hanoi>, Cluster)>();
};

#[test]
fn an_error_fits_the_usual_boxes() {
    let boxed: Box<dyn std::error::Error + Send + Sync> =
        Error::new(ErrorKind::Io, "try again").into();
    assert_eq!(boxed.to_string(), "try again");
}

#[test]
fn an_answer_outlives_its_engine_and_its_space() {
    let path = {
        let step = 3;
        let space = from_fn(0, |n| [n + step]);
        Bfs::new(&space).find(|&n| n == 9)
    };
    assert_eq!(path.unwrap().unwrap().len(), 3);
}
