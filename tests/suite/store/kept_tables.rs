//! A thread keeps the table of its last search for the next, which must change nothing but the speed.

use std::panic::{AssertUnwindSafe, catch_unwind};

use state_space_search::{Bfs, Dfs, Dijkstra, ErrorKind, Limits, Result, Stats};

use crate::support::graph_space::Net;

type Goal<'a> = &'a dyn Fn(&u32) -> bool;

/// The states of a path or of another answer, and the work done.
type Search = fn(&Net, Goal, Limits) -> (Result<Vec<u32>>, Stats);

macro_rules! search {
    ($engine:ident, |$it:ident, $goal:ident| $states:expr) => {
        |net, $goal, limits| {
            let mut $it = $engine::new(net).limits(limits);
            ($states, $it.stats())
        }
    };
}

const SEARCHES: [Search; 6] = [
    search!(Bfs, |it, goal| it.find(goal).map(|path| path.unwrap().into_parts().0)),
    search!(Dfs, |it, goal| it.find(goal).map(|path| path.unwrap().into_parts().0)),
    search!(Dijkstra, |it, goal| it.find(goal).map(|path| path.unwrap().into_parts().0)),
    search!(Bfs, |it, goal| it.reachable().map(|all| all.into_iter().filter(goal).collect())),
    search!(Dfs, |it, goal| it.strong_components().map(|all| all
        .concat()
        .into_iter()
        .filter(goal)
        .collect())),
    search!(Dijkstra, |it, goal| it.distances().map(|all| all
        .iter()
        .map(|it| *it.0)
        .filter(goal)
        .collect())),
];

/// What a search across a grid gives and counts. Only under a limit is its memory its own.
fn outcome(
    search: Search,
    side: u32,
    bytes: Option<usize>,
) -> (Result<Vec<u32>, ErrorKind>, u64, u64, Option<usize>) {
    let limits = bytes.into_iter().fold(Limits::new(), Limits::memory_bytes);
    let (states, stats) = search(&Net::grid(side), &|&at| at == side * side - 1, limits);
    (
        states.map_err(|it| it.kind()),
        stats.states,
        stats.expansions,
        bytes.map(|_| stats.memory_bytes),
    )
}

fn on_new_thread<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}

#[test]
fn an_earlier_search_changes_no_answer_and_no_memory_limit() {
    for (n, search) in SEARCHES.into_iter().enumerate() {
        let mut fits = Vec::new();
        for bytes in [Some(500), Some(3000), Some(20_000), Some(60_000), Some(1 << 20), None] {
            let fresh = on_new_thread(|| outcome(search, 30, bytes));
            for (earlier, side) in
                SEARCHES.into_iter().flat_map(|it| [3, 40, 150].map(|side| (it, side)))
            {
                outcome(earlier, side, None).0.unwrap();
                assert_eq!(outcome(search, 30, bytes), fresh, "search {n} in {bytes:?}");
            }
            fits.push(fresh.0.map(drop));
        }
        assert_eq!([fits[0], fits[4]], [Err(ErrorKind::MemoryLimit), Ok(())]);
    }
}

#[test]
fn a_search_that_panicked_leaves_nothing_behind() {
    let grid = Net::grid(30);
    for search in SEARCHES {
        let panics = || search(&grid, &|&at| at == 29 && panic!(), Limits::new());
        assert!(catch_unwind(AssertUnwindSafe(panics)).is_err());
        assert_eq!(outcome(search, 30, None), on_new_thread(|| outcome(search, 30, None)));
    }
}

#[test]
fn a_search_can_run_inside_the_closures_of_another() {
    for (outer, inner) in SEARCHES.into_iter().flat_map(|it| SEARCHES.map(|inner| (it, inner))) {
        let alone = [outer, inner].map(|search| on_new_thread(|| outcome(search, 8, None)));
        let [expected, expected_inside] = alone;
        let search_inside = move || assert_eq!(outcome(inner, 8, None), expected_inside);
        let in_goal = search_inside.clone();
        let grid = Net::new(64, move |at| {
            search_inside();
            crate::support::graph_space::grid_neighbours(8, at)
        });
        let goal = |&at: &u32| {
            in_goal();
            at == 63
        };
        for limits in [Limits::new(), Limits::new().memory_bytes(20_000)] {
            let (states, stats) = outer(&grid, &goal, limits);
            assert_eq!((Ok(states.unwrap()), stats.states, stats.expansions, None), expected);
        }
    }
}
