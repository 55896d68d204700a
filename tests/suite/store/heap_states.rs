//! States that own heap memory. One is moved out of its table while it is expanded, and a copy of a start
//! stands in for it, so moves to the state itself and to the start are the ones that can go wrong.

use state_space_search::visited::{BitSet, Hashed, WholeSet};
use state_space_search::{AStar, Bfs, Dfs, Dijkstra, Path, Rank, StateSpace, VisitedSet, Weighted};

/// A binary tree of the numbers from 1 to below `2^levels`. Each also leads to itself and to the root.
struct Tree {
    levels: u32,
}

impl Tree {
    fn len(&self) -> usize {
        (1 << self.levels) - 1
    }

    fn moves(&self, n: u32) -> impl Iterator<Item = u32> {
        // So many that a batch fills up half way through the expansion.
        let loops = if n % 1000 == 7 { 700 } else { 1 };
        let children = [2 * n, 2 * n + 1].into_iter().filter(|&next| next < 1 << self.levels);
        [n, 1].into_iter().chain(children).chain([n, 1].into_iter().cycle().take(2 * loops))
    }

    /// The state that a search in order of distance meets last, as a goal.
    fn is_last(&self) -> impl Fn(&Box<u32>) -> bool + Copy {
        move |state| **state as usize == self.len()
    }

    #[track_caller]
    fn assert_leads_to_last<C>(&self, path: Option<Path<Box<u32>, (), C>>) {
        let states = path.unwrap().into_parts().0;
        assert!(states.into_iter().map(|n| *n).eq((1..=self.levels).map(|level| (1 << level) - 1)));
    }

    /// Asserts that these are all the states, each once and with its depth.
    #[track_caller]
    fn assert_depths(&self, found: impl Iterator<Item = (u32, usize)>) {
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        assert!(found.into_iter().eq((1..1_u32 << self.levels).map(|n| (n, n.ilog2() as usize))));
    }
}

impl StateSpace for Tree {
    type State = Box<u32>;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = Box<u32>> {
        [Box::new(1)]
    }

    fn successors(&self, state: &Box<u32>, mut emit: impl FnMut((), Box<u32>)) {
        self.moves(**state).for_each(|next| emit((), Box::new(next)));
    }
}

impl Weighted for Tree {
    type Cost = usize;

    fn cost(&self, _: &Box<u32>, (): &(), _: &Box<u32>) -> usize {
        1
    }
}

impl Rank for Tree {
    fn rank_count(&self) -> u64 {
        1 << self.levels
    }

    fn rank(&self, state: &Box<u32>) -> u64 {
        (**state).into()
    }
}

/// Batches begin beyond 2¹⁶ states, or 2²⁰ with ranks.
const SMALL: Tree = Tree { levels: 5 };
const LARGE: Tree = Tree { levels: 18 };
const LARGE_FOR_RANKS: Tree = Tree { levels: 21 };

#[test]
fn breadth_first() {
    fn check(tree: &Tree, set: impl WholeSet<Tree> + VisitedSet<Tree>) {
        let mut bfs = Bfs::new(tree).visited(set);
        tree.assert_leads_to_last(bfs.find(tree.is_last()).unwrap());
        tree.assert_depths(bfs.distances().unwrap().iter().map(|(n, depth)| (**n, depth)));
        tree.assert_depths((&mut bfs).into_iter().flatten().map(|it| (*it.state, it.depth)));
        assert!(
            bfs.census().unwrap().layers().iter().copied().eq((0..tree.levels).map(|n| 1 << n))
        );
        assert!(bfs.reachable().unwrap().into_iter().map(|n| *n).eq(1..1 << tree.levels));
        assert_eq!(bfs.all_paths(tree.is_last()).unwrap().unwrap().count(), Some(1));

        let graph = bfs.graph().unwrap();
        let edges =
            graph.edges().iter().map(|&(a, b, ())| (*graph.states()[a], *graph.states()[b]));
        assert!(edges.eq((1..1 << tree.levels).flat_map(|n| tree.moves(n).map(move |to| (n, to)))));
    }
    check(&SMALL, Hashed::new());
    check(&SMALL, BitSet::new());
    check(&LARGE, Hashed::new());
    let distances = Bfs::new(&LARGE_FOR_RANKS).visited(BitSet::new()).distances().unwrap();
    LARGE_FOR_RANKS.assert_depths(distances.iter().map(|(n, depth)| (**n, depth)));
}

#[test]
fn depth_first() {
    fn check(tree: &Tree, set: impl WholeSet<Tree> + VisitedSet<Tree>) {
        let mut dfs = Dfs::new(tree).visited(set);
        tree.assert_leads_to_last(dfs.find(tree.is_last()).unwrap());
        assert_eq!(dfs.stats().states, tree.len() as u64);
        assert!(dfs.strong_components().unwrap().iter().map(Vec::len).eq([tree.len()]));
        assert_eq!(dfs.find_cycle().unwrap().unwrap().lap().states(), [1, 1].map(Box::new));
        assert_eq!(dfs.count_paths(tree.is_last()), Ok(None));
    }
    for tree in [&SMALL, &LARGE] {
        check(tree, Hashed::new());
        check(tree, BitSet::new());
    }
}

#[test]
fn best_first() {
    fn check(tree: &Tree, set: impl WholeSet<Tree> + Clone) {
        let mut dijkstra = Dijkstra::new(tree).visited(set.clone());
        tree.assert_leads_to_last(dijkstra.find(tree.is_last()).unwrap());
        tree.assert_depths(dijkstra.distances().unwrap().iter().map(|(n, cost)| (**n, cost)));
        tree.assert_depths((&mut dijkstra).into_iter().flatten().map(|it| (*it.state, it.cost)));
        assert_eq!(dijkstra.all_paths(tree.is_last()).unwrap().unwrap().count(), Some(1));

        let mut astar = AStar::new(tree, |_| 0).visited(set);
        tree.assert_leads_to_last(astar.find(tree.is_last()).unwrap());
        assert_eq!(astar.stats().states, tree.len() as u64);
    }
    check(&SMALL, Hashed::new());
    check(&SMALL, BitSet::new());
    check(&LARGE, Hashed::new());
    let distances = Dijkstra::new(&LARGE_FOR_RANKS).dense().distances().unwrap();
    LARGE_FOR_RANKS.assert_depths(distances.iter().map(|(n, cost)| (**n, cost)));
}
