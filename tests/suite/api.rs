//! What must keep compiling.

use std::fmt::Debug;
use std::hash::RandomState;
use std::panic::{RefUnwindSafe, UnwindSafe};

use state_space_search::puzzles::{Hanoi, TileTables, Towers};
use state_space_search::visited::{
    BitSet, Bloom, ByKey, Canonical, ExactSet, Fingerprints, Hashed, NoSet, Packed, WholeSet,
};
use state_space_search::*;

const fn shareable<T: Send + Sync + Unpin + Debug>() {}
const fn value<T: Send + Sync + Unpin + Debug + Clone + UnwindSafe + RefUnwindSafe + 'static>() {}

const fn debuggable<T: Debug>() {}

const fn exact<V: ExactSet<Hanoi>>() {}
const fn whole<V: WholeSet<Hanoi> + Clone>() {}

type Heuristic = fn(&Towers) -> u32;

// These hold whichever features are on.
const _: () = {
    value::<(Error, ErrorKind, Limits, CancelToken, Stats, Census, Visit<u8>, DistanceTable)>();
    value::<(Scratch<u8, u8, u8>, FlowField<u8, f32>, IntoPaths<u8, u8>)>();
    value::<state_space_search::Fair<u8>>();
    value::<(CostTable, Landmarks<f64>, TileTables, Cycle<u8, u8>, Verification<u8, u8>, Verdict)>(
    );
    value::<(WithCosts<Hanoi, fn()>, FilterMoves<Hanoi, fn()>, AsUndirected<Hanoi>)>();
    value::<Within<Hanoi, (u8, [bool; 2])>>();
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
    shareable::<(Dijkstra<Hanoi, BitSet>, AStar<Hanoi, Heuristic>, IdaStar<Hanoi, Heuristic>)>();
    shareable::<(
        Visits<Bfs<Hanoi>>,
        Visits<Dfs<Hanoi>>,
        Visits<Dijkstra<Hanoi>>,
        Paths<u8, u8>,
        Reached<u8>,
        Diagram<u8, u8>,
    )>();
    shareable::<(Beam<Hanoi, Heuristic>, BranchAndBound<Hanoi, Heuristic>)>();
    shareable::<(AnytimeBeam<Hanoi, Heuristic>, RandomWalks<Hanoi>, BellmanFord<Hanoi>)>();
    shareable::<(Properties<u8, (), OnMoves<u8, u8>>, OnMoves<u8, u8>)>();
    value::<Eager<Hanoi, fn()>>();
    value::<visited::Dominance<u8, u8, fn(), fn()>>();
    shareable::<(BidirectionalDijkstra<Hanoi>, Properties<u8>)>();
    value::<(NoSet, Distances<u8, u8, u8, RandomState>)>();
    value::<(WithRanks<Hanoi, fn()>, WithSymmetry<Hanoi, fn()>)>();
    shareable::<(
        BidirectionalBfs<Hanoi, Hanoi, BitSet>,
        BidirectionalDijkstra<Hanoi, Hanoi, BitSet>,
    )>();
    whole::<BitSet>();
    whole::<Hashed<Towers, RandomState>>();
    exact::<Canonical<BitSet>>();
    exact::<ByKey<u32, Heuristic>>();
    // It holds the caller's goal and heuristic, which need not be `Send`.
    debuggable::<Improving<u8, u8, u8>>();
    #[cfg(feature = "serde")]
    value::<visited::Compressed>();
    #[cfg(feature = "serde")]
    value::<Serialized<Hanoi>>();
    #[cfg(feature = "std")]
    value::<compare::Report>();
    #[cfg(feature = "parallel")]
    shareable::<(ParallelBfs<Hanoi>, Iddfs<Hanoi, fn(&Stats), (), true>)>();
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

#[test]
fn an_engine_that_owns_its_space_can_be_returned() {
    fn ring(tolls: &[u32]) -> impl Weighted<State = usize, Action = u32, Cost = u32> {
        from_weighted_fn(0, move |&n: &usize| [((n + 1) % tolls.len(), tolls[n])])
    }
    fn depths(tolls: &[u32]) -> impl Iterator<Item = usize> {
        let visits =
            Bfs::owning(ring(tolls)).max_depth(1).into_iter().chain(Dfs::owning(ring(tolls)));
        visits.map(|visit| visit.unwrap().depth)
    }
    fn costs(tolls: &[u32]) -> impl Iterator<Item = u32> {
        Dijkstra::owning(ring(tolls)).into_iter().map(|visit| visit.unwrap().cost)
    }
    let tolls = vec![5, 7, 9];
    assert!(depths(&tolls).eq([0, 1, 0, 1, 2]));
    assert!(costs(&tolls).eq([0, 5, 12]));
}

#[test]
fn a_pointer_to_a_space_is_that_space() {
    fn facts<S>(space: S) -> impl PartialEq + Debug
    where
        S: Unrank<State = Towers> + Pack + Symmetric + Undirected + Weighted<Cost = u32>,
    {
        let checks = [check::unrank(&space, 99), check::pack(&space, 99)];
        let last = space.unrank(space.rank_count() - 1);
        let cost = Dijkstra::new(&space).distances().unwrap().get(&last);
        (checks, cost, space.key_bits(), space.canonical(&last))
    }
    let hanoi = Hanoi::new(3).unwrap();
    let expected = format!("{:?}", facts(hanoi));
    assert_eq!(format!("{:?}", facts::<&Hanoi>(&hanoi)), expected);
    assert_eq!(format!("{:?}", facts(std::sync::Arc::new(hanoi))), expected);
}

#[test]
fn a_kept_engine_takes_new_starts_and_limits() {
    let chain = from_fn(0, |&n| (n < 9).then_some(n + 1));
    let mut bfs = Bfs::new(&chain).limits(Limits::new().states(5));
    bfs.set_starts([7]);
    assert_eq!(bfs.reachable().unwrap(), [7, 8, 9]);
    bfs.set_limits(Limits::new().states(2));
    assert_eq!(crate::support::kind(bfs.reachable()), Some(ErrorKind::StateLimit));
}

#[test]
fn answers_can_be_read_by_reference() {
    let words = from_fn(String::from("a"), |word| (word.len() < 3).then(|| word.clone() + "a"));
    let distances = Bfs::new(&words).distances().unwrap();
    let mut all = Vec::from_iter(&distances);
    assert!(all.iter().map(|&(word, moves)| (word.len(), moves)).eq([(1, 0), (2, 1), (3, 2)]));
    assert_eq!((distances.iter().len(), distances.iter().next_back()), (3, all.pop()));
    let graph = Bfs::new(&words).graph().unwrap();
    assert!(graph.diagram(|word| word, |()| "").to_dot().contains("aaa"));
}
