//! Work grows no faster than the job. It is measured in sums and comparisons of costs.

use std::cell::Cell;
use std::cmp::Ordering;

use state_space_search::{AStar, Cost, Dijkstra, StateSpace, Weighted};

use crate::support::graph_space::{Edge, Net, grid_neighbours};

thread_local!(static WORK: Cell<u64> = const { Cell::new(0) });

#[derive(Clone, Copy, Debug, PartialEq)]
struct Counted(u32);

impl PartialOrd for Counted {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        WORK.set(WORK.get() + 1);
        self.0.partial_cmp(&other.0)
    }
}

impl Cost for Counted {
    const ZERO: Self = Self(0);

    fn checked_add(self, other: Self) -> Option<Self> {
        WORK.set(WORK.get() + 1);
        self.0.checked_add(other.0).map(Self)
    }

    fn with_rounding_margin(self) -> Option<Self> {
        Some(self)
    }
}

fn counted(
    size: u32,
    edges: impl Iterator<Item = (u32, u32, u32)>,
) -> impl Weighted<State = u32, Cost = Counted> {
    Net::of_edges(size, &Vec::from_iter(edges)).weighted(price as fn(&u32, &Edge, &u32) -> Counted)
}

fn price(_: &u32, edge: &Edge, _: &u32) -> Counted {
    Counted(edge.cost)
}

/// The costs of the `count` cheapest paths to `goal`, and the work that they took.
fn cheapest(
    space: &impl Weighted<State = u32, Cost = Counted>,
    goal: u32,
    count: usize,
) -> (Vec<u32>, u64) {
    WORK.set(0);
    let mut search = Dijkstra::new(space);
    let costs = search.paths(|&n| n == goal).take(count).map(|path| path.unwrap().cost().0);
    (costs.collect(), WORK.get())
}

#[test]
fn a_second_path_along_a_chain_takes_work_in_proportion_to_its_length() {
    let [short, long] = [1000, 10_000].map(|len| {
        let edges = (0..len).flat_map(|n| [(n, n + 1, 2), (n, n + 2, 5)]);
        let (costs, work) = cheapest(&counted(len + 2, edges), len, 2);
        assert_eq!(costs, [2 * len, 2 * len + 1]);
        work
    });
    assert!(long < 15 * short, "{short}, then {long}");
}

#[test]
fn a_second_path_across_a_grid_takes_a_few_searches() {
    let mut rng = fastrand::Rng::with_seed(1);
    let ends = (0..10_000).flat_map(|at| grid_neighbours(100, at).map(move |next| (at, next)));
    let grid = counted(10_000, ends.map(|(at, next)| (at, next, rng.u32(1..100))));
    WORK.set(0);
    let least = Dijkstra::new(&grid).find(|&n| n == 9999).unwrap().unwrap().cost().0;
    let (search, (costs, work)) = (WORK.get(), cheapest(&grid, 9999, 2));
    assert!(costs[0] == least && costs[1] >= least);
    assert!(work < 10 * search, "{work}, where one search takes {search}");
}

/// The moves of a fan from 0 to 1 through this many middle states, whose cheapest paths go through them all.
type Fan = fn(u32) -> Vec<(u32, u32, u32)>;

#[test]
fn the_paths_through_a_fan_take_work_in_proportion_to_their_number() {
    fn fan(width: u32, legs: fn(u32) -> [u32; 2]) -> Vec<(u32, u32, u32)> {
        (2..width + 2).flat_map(|n| [(0, n, legs(n)[0]), (n, 1, legs(n)[1])]).collect()
    }
    let fans: [(&str, Fan); 6] = [
        ("level", |width| fan(width, |_| [1, 1])),
        ("rising", |width| fan(width, |n| [n, 1])),
        ("falling", |width| fan(width, |n| [1, 9000 - n])),
        ("scattered", |width| fan(width, |n| [n * 7919 % 1009, n * 104_729 % 997])),
        ("parallel moves", |width| (0..width).map(|n| (0, 1, n)).collect()),
        // Each middle state seems close to the goal, by way of the start.
        ("two-way", |width| {
            let both_ways = |(from, to, cost)| [(from, to, cost), (to, from, cost)];
            fan(width, |n| [1, 10 * n]).into_iter().flat_map(both_ways).collect()
        }),
    ];
    for (name, fan) in fans {
        let [narrow, wide] = [200, 2000].map(|width| {
            let (costs, work) =
                cheapest(&counted(width + 2, fan(width).into_iter()), 1, usize::MAX);
            assert!(costs.len() == width as usize && costs.is_sorted(), "{name}");
            work
        });
        assert!(wide < 20 * narrow, "{name}: {narrow}, then {wide}");
    }
}

#[test]
fn the_paths_from_many_starts_take_work_in_proportion_to_their_number() {
    let [few, many] = [200, 2000].map(|starts| {
        let space = counted(starts + 1, (1..=starts).map(|n| (n, 0, n)));
        let mut search = Dijkstra::new(&space).starts(1..=starts);
        WORK.set(0);
        assert!(search.paths(|&n| n == 0).map(|path| path.unwrap().cost().0).eq(1..=starts));
        WORK.get()
    });
    assert!(many < 20 * few, "{few}, then {many}");
}

#[test]
fn improving_takes_work_in_proportion_to_its_paths() {
    let [few, many] = [1000, 10_000].map(|routes| {
        // The way through `n` costs `3 * routes - n`, but with the weight it seems to cost `3 * routes + n`.
        // Each has a goal of its own, since a goal that is reached again would wait behind all the others.
        let edges = (1..=routes).flat_map(|n| [(0, n, 3 * (routes - n)), (n, routes + n, 2 * n)]);
        let space = counted(2 * routes + 1, edges);
        let estimate = |&n: &u32| Counted(if n <= routes { 2 * n } else { 0 });
        let mut astar = AStar::new(&space, estimate).weight(2.0);
        WORK.set(0);
        let costs = astar.improving(|&n| n > routes).map(|path| path.unwrap().cost().0);
        assert!(costs.eq((2 * routes..3 * routes).rev()));
        WORK.get()
    });
    assert!(many < 15 * few, "{few}, then {many}");
}
