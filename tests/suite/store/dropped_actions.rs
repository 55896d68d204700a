//! Under a memory limit, actions that own memory are dropped and found again. The answers are the same.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use state_space_search::visited::{Dominance, Fingerprints};
use state_space_search::{
    AStar, AnytimeBeam, Beam, Bfs, BidirectionalDijkstra, BranchAndBound, Dfs, Dijkstra, Limits,
    Path, Scratch, StateSpace, Weighted, from_fn,
};

const END: u32 = 300;

/// A ring with a side road at each state. Of the three moves to each neighbour, the second is the cheapest.
#[derive(Default)]
struct Ring {
    expansions: Cell<u64>,
}

impl StateSpace for Ring {
    type State = u32;
    type Action = String;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [0]
    }

    fn successors(&self, &n: &u32, mut emit: impl FnMut(String, u32)) {
        self.expansions.set(self.expansions.get() + 1);
        let nexts = match n {
            ..1000 => vec![n + 1000, (n + 1) % 1000, (n + 999) % 1000],
            _ => vec![n - 1000],
        };
        for next in nexts {
            ["walk", "fly", "crawl"].into_iter().for_each(|way| emit(way.to_owned(), next));
        }
    }
}

impl Weighted for Ring {
    type Cost = usize;

    fn cost(&self, _: &u32, way: &String, _: &u32) -> usize {
        way.len()
    }
}

const IS_END: fn(&u32) -> bool = |&n| n == END;
const TO_GO: fn(&u32) -> usize =
    |&n| 3 * (n % 1000).abs_diff(END).min(1000 + END - n % 1000) as usize;

/// It lets a search keep 64 actions.
fn limited() -> Limits {
    Limits::new().memory_bytes(1 << 20)
}

#[test]
fn paths_are_the_same_with_and_without_a_limit() {
    type Search = fn(&Ring, Limits) -> Option<Path<u32, String>>;
    let searches: &[Search] = &[
        |ring, limits| Bfs::new(ring).limits(limits).find(IS_END).unwrap(),
        |ring, limits| Bfs::new(ring).limits(limits).distances().unwrap().path_to(&END),
        |ring, limits| Dfs::new(ring).limits(limits).find(IS_END).unwrap(),
        |ring, limits| {
            Dfs::new(ring).limits(limits).visited(Fingerprints::new()).find(IS_END).unwrap()
        },
        |ring, limits| {
            let mut search = BranchAndBound::new(ring, |_| true).limits(limits);
            let path = search.maximize(IS_END).unwrap();
            search.best().filter(|best| *best == path)
        },
        |ring, limits| Dijkstra::new(ring).limits(limits).find(IS_END).unwrap(),
        |ring, limits| Dijkstra::new(ring).limits(limits).distances().unwrap().path_to(&END),
        |ring, limits| {
            let set = Dominance::new(|&n: &u32| n, |_, _| true);
            let mut astar = AStar::new(ring, TO_GO).limits(limits).visited(set);
            let path = astar.find(IS_END).unwrap();
            astar.closest().filter(|_| path.is_some())
        },
        |ring, limits| BidirectionalDijkstra::new(ring, ring).limits(limits).find(&END).unwrap(),
        |ring, limits| Beam::new(ring, 3, TO_GO).limits(limits).find(IS_END).unwrap(),
        |ring, limits| AnytimeBeam::new(ring, TO_GO).limits(limits).find(IS_END).unwrap(),
    ];
    for (n, search) in searches.iter().enumerate() {
        let ring = Ring::default();
        let path = search(&ring, limited());
        assert!(path.is_some() && path == search(&ring, Limits::new()), "search {n}");
    }
}

#[test]
fn a_cycle_is_the_same_with_and_without_a_limit() {
    let lasso = state_space_search::from_moves(0_u32, |&n, emit| {
        emit(n.to_string(), if n == END { 100 } else { n + 1 });
    });
    let cycle = Dfs::new(&lasso).limits(limited()).find_cycle().unwrap();
    assert!(cycle.is_some() && cycle == Dfs::new(&lasso).find_cycle().unwrap());
}

#[test]
fn only_a_large_search_under_a_limit_replays_its_path() {
    for (limits, end, replayed) in
        [(Limits::new(), END, 0), (limited(), 5, 0), (limited(), END, END)]
    {
        let ring = Ring::default();
        let mut dijkstra = Dijkstra::new(&ring).limits(limits);
        assert_eq!(dijkstra.find(|&n| n == end).unwrap().unwrap().len(), end as usize);
        assert_eq!(ring.expansions.get() - dijkstra.stats().expansions, replayed.into());
    }
}

#[test]
fn a_small_search_with_no_limit_weighs_only_its_first_states() {
    thread_local!(static HASHED: Cell<u32> = const { Cell::new(0) });

    #[derive(Clone, PartialEq, Eq)]
    struct Counted(Box<u64>);

    impl Hash for Counted {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            HASHED.set(HASHED.get() + 1);
            self.0.hash(hasher);
        }
    }

    // A search by ranks hashes a state only to weigh it.
    let chain = from_fn(Counted(Box::new(0)), |it| [Counted(Box::new((*it.0 + 1) % 60))]);
    let chain = chain.ranked(60, |it| *it.0);
    assert!(Dijkstra::new(&chain).dense().find(|it| *it.0 == 59).unwrap().is_some());
    assert_eq!(HASHED.get(), 2 + 2, "two of the search, and two of the path");
}

#[test]
fn a_scratch_for_ranks_takes_four_bytes_each() {
    let (line, mut scratch) = (from_fn(0_u64, |&n| [n + 1]).ranked(50_000, |&n| n), Scratch::new());
    Dijkstra::new(&line).dense().scratch(&mut scratch).find(|&n| n == 3).unwrap();
    assert_eq!(scratch.memory_bytes() / 50_000, 4);
}
