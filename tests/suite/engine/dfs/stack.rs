//! What a depth-first search keeps on its stack.

use state_space_search::visited::{BitSet, Hashed, Packed};
use state_space_search::{Dfs, Limits, VisitedSet};

use crate::support::graph_space::Net;

#[test]
fn successors_that_the_set_knows_are_not_stacked() {
    // Each state leads on, and then back to all before it: 45,000 moves, which would take a megabyte.
    let net = Net::new(300, |n| (n < 299).then_some(n + 1).into_iter().chain(0..n));
    let sets: [Box<dyn VisitedSet<Net>>; 3] =
        [Box::new(Hashed::new()), Box::new(Packed::new()), Box::new(BitSet::new())];
    for set in sets {
        let mut dfs = Dfs::new(&net).visited(set).limits(Limits::new().memory_bytes(150_000));
        assert_eq!(dfs.reachable().unwrap(), Vec::from_iter(0..300));
        assert_eq!(dfs.find(|&n| n == 299).unwrap().unwrap().len(), 299);
    }
}
