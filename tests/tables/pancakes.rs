//! Searches of 16 pancakes, for the tests that fill memory with small states.

use state_space_search::puzzles::Pancakes;
use state_space_search::visited::{BitSet, Fingerprints, Packed};
use state_space_search::{Bfs, BidirectionalBfs, Dfs, Dijkstra, Limits, Result, TwoBitBfs};

pub type Search = fn(&Pancakes, Limits) -> Result<()>;

/// Each needs more memory than any test gives it.
pub static SEARCHES: &[Search] = &[
    |space, limits| Bfs::new(space).limits(limits).census().map(drop),
    |space, limits| Bfs::new(space).limits(limits).find(|_| false).map(drop),
    |space, limits| Bfs::new(space).limits(limits).visited(Packed::new()).find(|_| false).map(drop),
    |space, limits| {
        Bfs::new(space).limits(limits).visited(Fingerprints::new()).reachable().map(drop)
    },
    |space, limits| Bfs::new(space).limits(limits).visited(BitSet::new()).census().map(drop),
    |space, limits| Bfs::new(space).limits(limits).forget_old_layers().census().map(drop),
    |space, limits| Bfs::new(space).limits(limits).graph().map(drop),
    |space, limits| Bfs::new(space).limits(limits).all_paths(|_| false).map(drop),
    |space, limits| Dfs::new(space).limits(limits).reachable().map(drop),
    |space, limits| Dijkstra::new(space).limits(limits).distances().map(drop),
    |space, limits| {
        Dijkstra::new(space).limits(limits).visited(Packed::new()).find(|_| false).map(drop)
    },
    |space, limits| TwoBitBfs::new(space).limits(limits).census().map(drop),
    |space, limits| {
        let far = space.stack(&[2, 4, 6, 8, 10, 12, 14, 16, 1, 3, 5, 7, 9, 11, 13, 15])?;
        BidirectionalBfs::new(space).limits(limits).find(&far).map(drop)
    },
    #[cfg(feature = "parallel")]
    |space, limits| Bfs::new(space).limits(limits).parallel().find(|_| false).map(drop),
    #[cfg(feature = "parallel")]
    |space, limits| {
        Bfs::new(space).limits(limits).visited(Packed::new()).parallel().census().map(drop)
    },
];
