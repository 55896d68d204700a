//! Tables, skipped moves, thresholds and threads of `IdaStar` and `Iddfs`.

use std::collections::HashSet;

use state_space_search::puzzles::{Board, SlidingTiles};
use state_space_search::{
    AStar, Bfs, ErrorKind, IdaStar, Iddfs, Limits, Path, StateSpace, Weighted, from_fn, from_moves,
    from_weighted_fn,
};

use crate::support::graph_space::{Edge, Net};
use crate::support::random::{CHEAP, Case, Costs, Shape, for_all, graphs};
use crate::support::{assert_replays, kind};

/// From none, through those in which states keep displacing one another, to ample.
const TABLES: [Option<usize>; 4] = [None, Some(0), Some(400), Some(1 << 20)];

/// Skips about half of all pairs of moves, but none on one cheapest path.
fn pruning(case: &Case) -> impl Fn(&Edge, &Edge) -> bool + Sync + Copy + use<> {
    let path = AStar::new(&case.net(), |_| 0).find(|at| case.goals.contains(at)).unwrap();
    let mut follows = [u32::MAX; 64];
    for pair in path.iter().flat_map(|path| path.actions().windows(2)) {
        follows[pair[0].name as usize] = pair[1].name;
    }
    let seed = case.labels[0];
    move |last, next| {
        let lot = (last.name * 67 + next.name + seed).wrapping_mul(0x9e37_79b9) >> 31;
        lot == 1 && follows[last.name as usize] != next.name
    }
}

#[track_caller]
fn check<C: Copy + TryInto<u32, Error: std::fmt::Debug>>(
    case: &Case,
    skip: &dyn Fn(&Edge, &Edge) -> bool,
    path: Option<Path<u32, Edge, C>>,
) {
    let best = case.best().filter(|&best| case.bound.is_none_or(|most| best <= most));
    assert_eq!(path.as_ref().map(|path| path.cost().try_into().unwrap()), best);
    let Some(path) = path else { return };
    assert_replays(&case.net(), &path);
    assert!(case.starts.contains(path.start()) && case.goals.contains(path.end()));
    assert_eq!(path.actions().iter().map(|edge| edge.cost).sum::<u32>(), best.unwrap());
    assert!(path.actions().windows(2).all(|pair| !skip(&pair[0], &pair[1])));
}

/// Checks both engines with each table, with moves skipped and without, after `$mode`.
macro_rules! check_all_options {
    ($case:ident, $on_estimate:expr, $(.$mode:ident())?) => {
        let unit = &$case.unweighted();
        let (net, unit_net, estimate) = ($case.net(), unit.net(), &$case.estimate(0));
        let (goal, bound) = (|at: &u32| $case.goals.contains(at), $case.bound.unwrap_or(u32::MAX));
        let estimate = |at: &u32| ($on_estimate, estimate(at)).1;
        for bytes in TABLES {
            let ida = || {
                let ida = IdaStar::new(&net, estimate)$(.$mode())?.max_cost(bound);
                bytes.into_iter().fold(ida, |it, bytes| it.transpositions(bytes))
            };
            let iddfs = || {
                let iddfs = Iddfs::new(&unit_net).max_depth(bound as usize)$(.$mode())?;
                bytes.into_iter().fold(iddfs, |it, bytes| it.transpositions(bytes))
            };
            let (skip, unit_skip) = (pruning(&$case), pruning(unit));
            check(&$case, &|_, _| false, ida().find(goal).unwrap());
            check(&$case, &skip, ida().skip_after(skip).find(goal).unwrap());
            check(unit, &|_, _| false, iddfs().find(goal).unwrap());
            check(unit, &unit_skip, iddfs().skip_after(unit_skip).find(goal).unwrap());
        }
    };
}

const VARIED: Costs = Costs { unit: 1, dearest: 1000, bounds: 3000 };
const OFTEN_FREE: Costs = Costs { unit: 1, dearest: 1, bounds: 4 };

#[test]
fn every_combination_of_options_gives_the_cheapest_path() {
    let shapes = [Shape::Any, Shape::Undirected, Shape::FewCycles];
    for_all(4000, graphs(1..=12, 32, &shapes, &[CHEAP, VARIED, OFTEN_FREE]), &|case| {
        check_all_options!(case, (),);
    });
}

#[test]
#[cfg(feature = "parallel")]
fn every_combination_does_so_on_threads_too() {
    let (threads, shared) = (std::sync::Mutex::new(HashSet::new()), std::cell::Cell::new(0));
    // So slow that even these small trees are shared out.
    let dawdle = || {
        threads.lock().unwrap().insert(std::thread::current().id());
        let began = std::time::Instant::now();
        while began.elapsed().as_micros() < 3 {
            std::thread::yield_now();
        }
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    for_all(300, graphs(14..=22, 60, &[Shape::FewCycles], &[CHEAP, VARIED]), &|mut case| {
        (case.starts, case.goals) = (vec![0, 1, 2], vec![case.size - 1]);
        case.labels.iter_mut().skip(1).for_each(|label| *label = 3 + *label % 2);
        pool.install(|| {
            check_all_options!(case, dawdle(), .parallel());
        });
        shared.set(shared.get() + u32::from(threads.lock().unwrap().drain().count() > 1));
    });
    assert!(shared.get() > 0);
}

#[test]
fn a_table_proves_at_once_that_a_dense_graph_has_no_goal() {
    let dense = Net::new(8, |_| (0..8).chain(0..8));
    let limits = Limits::new().expansions(40);
    let mut iddfs = Iddfs::new(&dense).transpositions(1 << 16).limits(limits.clone());
    assert_eq!(iddfs.find(|_| false), Ok(None));
    let mut ida = IdaStar::new(&dense, |_| 0).transpositions(1 << 16).limits(limits);
    assert_eq!(ida.find(|_| false), Ok(None));
}

#[test]
fn a_table_still_prunes_ties_when_moves_are_skipped() {
    let grid = from_moves((0, 0, 0), |&(x, y, z), emit| {
        emit('x', (x + 1, y, z));
        emit('y', (x, y + 1, z));
        emit('z', (x, y, z + 1));
    });
    let mut iddfs = Iddfs::new(&grid)
        .skip_after(|&last, &next| (last, next) == ('y', 'x'))
        .transpositions(1 << 22)
        .limits(Limits::new().expansions(200_000));
    assert_eq!(iddfs.find(|&at| at == (10, 10, 10)).unwrap().unwrap().len(), 30);
}

#[test]
fn a_table_keeps_to_its_size_and_takes_it_only_as_it_fills() {
    // The states grow far beyond the start.
    let words = from_fn(vec![], |word: &Vec<u64>| [0, 1].map(|n| [&word[..], &[n; 8]].concat()));
    for bytes in [50_000, 500_000] {
        let mut iddfs = Iddfs::new(&words).max_depth(14).transpositions(bytes);
        assert_eq!(iddfs.find(|_| false), Ok(None));
        assert!((bytes / 2..bytes + 100_000).contains(&iddfs.stats().memory_bytes));
    }
    let grid = Net::grid(5);
    let mut iddfs = Iddfs::new(&grid).transpositions(usize::MAX);
    assert_eq!(iddfs.find(|&at| at == 24).unwrap().unwrap().len(), 8);
    assert!(iddfs.stats().memory_bytes < 100_000);
    let mut iddfs =
        Iddfs::new(&words).transpositions(1 << 30).limits(Limits::new().memory_bytes(1 << 20));
    assert_eq!(kind(iddfs.find(|_| false)), Some(ErrorKind::MemoryLimit));
}

#[test]
fn pruning_leaves_the_published_number_of_sequences_of_a_cube() {
    // A state is the sequence itself. Faces 2n and 2n + 1 are opposite.
    let turns = from_moves(1_u64, |&so_far, emit| {
        (0..18).for_each(|turn| emit(turn / 3, 18 * so_far + turn))
    });
    let seen = std::cell::RefCell::new(HashSet::new());
    let mut iddfs = Iddfs::new(&turns)
        .max_depth(5)
        .skip_after(|&last, &next| last / 2 == next / 2 && next <= last);
    assert_eq!(iddfs.find(|&it| (seen.borrow_mut().insert(it), false).1), Ok(None));
    let count = |moves| seen.borrow().iter().filter(|it| it.ilog(18) == moves).count();
    assert_eq!([1, 2, 3, 4, 5].map(count), [18, 243, 3240, 43_254, 577_368]);
}

/// The expansions of an iteration whose threshold is `most`.
fn tree<S: Weighted<Cost = f64>>(
    space: &S,
    estimate: &impl Fn(&S::State) -> f64,
    (state, parent, cost): (&S::State, &S::State, f64),
    most: f64,
) -> u64 {
    let mut count = 1;
    space.successors(state, |action, next| {
        let cost = cost + space.cost(state, &action, &next);
        if next != *parent && cost + estimate(&next) <= most {
            count += tree(space, estimate, (&next, state, cost), most);
        }
    });
    count
}

#[test]
fn real_costs_take_only_a_few_times_the_tree_within_the_best_cost() {
    let tiles = SlidingTiles::new(3, 3).unwrap();
    let moved = |from: &Board, to: &Board| {
        let cells = from.tiles().into_iter().zip(to.tiles());
        cells.filter(|&(_, now)| now == 0).map(|(tile, _)| tile).next().unwrap()
    };
    let space =
        tiles.clone().weighted(|from, _, to| 1.0 + 1.0 / (1.0 + f64::from(moved(from, to))));
    let (estimate, goal) =
        (|it: &Board| 1.1 * f64::from(tiles.manhattan(it)), |it: &Board| *it == tiles.solved());
    for cells in [[8, 0, 6, 5, 4, 7, 2, 3, 1], [7, 2, 4, 5, 0, 6, 8, 3, 1]] {
        let board = tiles.board(&cells).unwrap();
        let best = AStar::new(&space, estimate).starts([board]).find(goal).unwrap().unwrap().cost();
        let limits =
            Limits::new().expansions(10 * tree(&space, &estimate, (&board, &board, 0.0), best));
        let path = IdaStar::new(&space, estimate).starts([board]).limits(limits).find(goal);
        assert!((path.unwrap().unwrap().cost() - best).abs() < 1e-9);
    }
}

#[test]
fn many_moves_of_different_costs_take_few_iterations() {
    let star = from_weighted_fn(0_u32, |&n| (1..if n == 0 { 50_000 } else { 0 }).map(|n| (n, n)));
    let mut ida = IdaStar::new(&star, |_| 0).limits(Limits::new().expansions(500_000));
    assert_eq!(ida.find(|&n| n == 49_000).unwrap().unwrap().cost(), 49_000);
}

#[test]
fn a_threshold_that_overshoots_into_a_huge_tree_is_given_up() {
    // A chain with dear side moves, which tempt the threshold up. Behind it a tree doubles at each move.
    let space = from_weighted_fn((0_u64, 0_u64), |&(at, branch)| match at {
        0..50 => vec![((at + 1, 0), 1), ((1000, at), 500 + at)],
        50..1000 => vec![((at + 1, 2 * branch), 1), ((at + 1, 2 * branch + 1), 1)],
        _ => vec![],
    });
    let mut ida = IdaStar::new(&space, |_| 0).limits(Limits::new().expansions(100_000));
    assert_eq!(ida.find(|&at| at == (60, 1023)).unwrap().unwrap().cost(), 60);
}

#[test]
fn unit_costs_take_the_textbook_iterations() {
    let binary = from_fn(1_u32, |&n| [2 * n, 2 * n + 1]);
    let mut iddfs = Iddfs::new(&binary).max_depth(14);
    assert_eq!(iddfs.find(|_| false), Ok(None));
    assert_eq!(iddfs.stats().expansions, (1..=14).map(|depth| (1 << depth) - 1).sum());
}

#[test]
fn a_table_solves_what_breadth_first_search_does() {
    let hanoi = state_space_search::puzzles::Hanoi::new(5).unwrap();
    let farthest = *Bfs::new(&hanoi).reachable().unwrap().last().unwrap();
    let moves = Bfs::new(&hanoi).find(|&it| it == farthest).unwrap().unwrap().len();
    let mut iddfs = Iddfs::new(&hanoi)
        .transpositions(1 << 20)
        .limits(Limits::new().expansions(1024 * moves as u64));
    assert_eq!(iddfs.find(|&it| it == farthest).unwrap().unwrap().len(), moves);
}
