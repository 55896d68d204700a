//! Small cases with known answers, most of them faults reported against other search libraries.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use state_space_search::visited::{BitSet, Canonical, Hashed};
use state_space_search::{
    Bfs, BidirectionalBfs, Dfs, ErrorKind, Rank, StateSpace, Symmetric, from_fn,
};

use crate::support::assert_replays;
use crate::support::engines::{Ask, Best, Engine, NOWHERE, each, each_path};
use crate::support::graph_space::{Net, grid_neighbours};
use crate::support::sets::SETS;

fn letters(states: &[u32]) -> String {
    states.iter().map(|&state| char::from(state as u8)).collect()
}

fn optimal(engine: &Engine) -> bool {
    engine.best != Best::Any
}

#[test]
fn a_start_that_is_the_goal_gives_a_path_of_no_moves() {
    each_path(
        &Ask::new(&Net::parse("a-b"), 'a'),
        |_| true,
        |_, found| assert_eq!(letters(&found.states), "a"),
    );
}

#[test]
fn a_chain_of_a_million_fits_a_small_stack() {
    let search = || {
        let chain = Net::new(1_000_000, |n| (n < 999_999).then_some(n + 1));
        let wanted = |it: &Engine| it.remembers && it.is_lean && !it.external;
        each_path(&Ask::new(&chain, 999_999_u32), wanted, |_, found| {
            assert_eq!(found.cost, 999_999)
        });
        let mut ida = state_space_search::IdaStar::new(&chain, |&n| 999_999 - n);
        assert_eq!(ida.find(|&n| n == 999_999).unwrap().unwrap().len(), 999_999);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(search).unwrap().join().unwrap();
}

#[test]
fn depth_first_order_is_pre_order() {
    let net = Net::new(11, |n| [n + 1, n + 5].into_iter().filter(|&next| next <= 10));
    for (_, set) in SETS {
        let visits = Dfs::new(&net).visited(set(&net)).into_iter().take(11).map(Result::unwrap);
        assert!(visits.map(|visit| (visit.state, visit.depth)).eq((0..=10).zip(0..)));
    }
    let tree = Net::parse("a>b a>e b>c b>d x>y x>a").from("ax".chars().map(u32::from));
    let visits: Vec<_> = Dfs::new(&tree).into_iter().map(Result::unwrap).collect();
    assert_eq!(letters(&visits.iter().map(|visit| visit.state).collect::<Vec<_>>()), "abcdexy");
    assert!(visits.iter().map(|visit| visit.depth).eq([0, 1, 2, 2, 1, 0, 1]));
}

#[test]
fn a_depth_bound_does_not_hide_a_state_inside_it() {
    let net = Net::parse("a-b a-c b-c c-d b-e");
    each_path(
        &Ask::new(&net, 'd').within(2),
        |_| true,
        |_, found| assert_eq!(letters(&found.states), "acd"),
    );
}

#[test]
fn successors_may_come_in_any_order() {
    let net = Net::new(25, |at| grid_neighbours(5, at).collect::<HashSet<_>>()).undirected();
    for _ in 0..5 {
        each_path(&Ask::new(&net, 24_u32), optimal, |_, found| assert_eq!(found.cost, 8));
    }
}

#[test]
fn a_state_may_have_very_many_successors() {
    let net = Net::new(100_002, |n| match n {
        0 => 1..100_001,
        99_999 => 100_001..100_002,
        _ => 0..0,
    });
    each_path(
        &Ask::new(&net, 100_001_u32),
        |_| true,
        |_, found| assert_eq!(found.states, [0, 99_999, 100_001]),
    );
}

#[test]
fn the_two_sides_do_not_meet_too_early() {
    let net = Net::parse("s-a s-b t-c t-d a-x x-c b-d");
    each_path(&Ask::new(&net, 't'), optimal, |_, found| assert_eq!(letters(&found.states), "sbdt"));
}

#[test]
fn one_side_drying_up_ends_a_bidirectional_search() {
    let tree =
        from_fn(1_u128, |&n| if n == 0 { vec![] } else { vec![2 * n, 2 * n + 1, (n / 2).max(1)] });
    assert_eq!(BidirectionalBfs::new(&tree.undirected()).find(&0), Ok(None));
    // The endless side has the narrower layers.
    let (ray, fan) =
        (from_fn(0_i64, |&n| [n + 1]), from_fn(0, |&n: &i64| if n == -1 { -9..-1 } else { 0..0 }));
    assert_eq!(BidirectionalBfs::directed(&ray, &fan).find(&-1), Ok(None));
}

struct Bits;

impl StateSpace for Bits {
    type State = u8;
    type Action = u8;
    fn starts(&self) -> impl IntoIterator<Item = u8> {
        [0]
    }
    fn successors(&self, &bits: &u8, mut emit: impl FnMut(u8, u8)) {
        (0..5).rev().for_each(|bit| emit(bit, bits ^ 1 << bit));
    }
}

impl Symmetric for Bits {
    fn canonical(&self, bits: &u8) -> u8 {
        (1 << bits.count_ones()) - 1
    }
}

impl Rank for Bits {
    fn rank_count(&self) -> u64 {
        32
    }
    fn rank(&self, &bits: &u8) -> u64 {
        bits.into()
    }
}

#[test]
fn symmetry_counts_classes_but_gives_real_paths() {
    assert_eq!(Bfs::new(&Bits).census().unwrap().total(), 32);
    let mut bfs = Bfs::new(&Bits).visited(Canonical::new(BitSet::new()));
    let mut dfs = Dfs::new(&Bits).visited(Canonical::new(Hashed::new()));
    assert_eq!((bfs.census().unwrap().total(), dfs.reachable().unwrap().len()), (6, 6));
    for path in [bfs.find(|&bits| bits == 31), dfs.find(|&bits| bits == 31)] {
        let path = path.unwrap().unwrap();
        assert_eq!(path.states(), [0, 16, 24, 28, 30, 31]);
        assert_replays(&Bits, &path);
    }
}

#[test]
fn the_goal_is_not_taken_too_early() {
    let net = Net::parse("s>g:10 s>a:1 a>g:1");
    each_path(
        &Ask::new(&net, 'g'),
        |it| it.best == Best::Cost,
        |_, found| assert_eq!(found.cost, 2),
    );
}

#[test]
fn the_cheaper_of_two_moves_to_one_state_is_taken() {
    for text in ["s>g:7 s>g:4", "s>g:4 s>g:7"] {
        each_path(
            &Ask::new(&Net::parse(text), 'g'),
            |it| it.best == Best::Cost,
            |_, found| assert_eq!(found.cost, 4),
        );
    }
}

#[test]
fn a_free_cycle_does_not_trap_a_search() {
    each_path(
        &Ask::new(&Net::parse("0>1:1 1>1:0 1>2:1"), '2'),
        |_| true,
        |_, found| assert_eq!(found.cost, 2),
    );
}

#[test]
fn no_start_is_refused() {
    let net = Net::parse("a-b").from([]);
    let ask = Ask::new(&net, 'a');
    each(&ask, |engine| {
        assert!(engine.outcomes(&ask).iter().all(|&it| it == Some(ErrorKind::InvalidInput)))
    });
}

#[test]
fn given_starts_replace_those_of_the_space() {
    let net = Net::grid(5);
    assert_eq!(Bfs::new(&net).starts([24, 20, 24]).census().unwrap().layers()[..2], [2, 4]);
    assert_eq!(
        crate::support::kind(Bfs::new(&net).starts([]).census()),
        Some(ErrorKind::InvalidInput)
    );
}

/// The layers are binomial coefficients, and wide enough for batches, threads and scans.
#[test]
fn every_engine_agrees_on_a_wide_space() {
    let net = Net::cube(17);
    let layers: Vec<u64> =
        (0..=17).map(|k| (0..k).fold(1, |ways, n| ways * (17 - n) / (n + 1))).collect();
    let ask = Ask::new(&net, (1_u32 << 17) - 2);
    each(&ask, |engine| {
        if let Some(census) = &engine.census {
            let census = census(&ask).unwrap();
            assert_eq!((census.layers(), census.is_exact()), (&layers[..], engine.exact));
        }
        if let Some(find) = engine.find.as_ref().filter(|_| engine.remembers && optimal(engine)) {
            assert_eq!(find(&ask).unwrap().unwrap().cost, 16);
        }
    });
    let ask = Ask::new(&net, NOWHERE).within(6);
    each(&ask, |engine| {
        if let Some(census) = &engine.census {
            let census = census(&ask).unwrap();
            assert_eq!((census.layers(), census.is_truncated()), (&layers[..7], true));
        }
        for reachable in engine.reachable.iter().filter(|_| engine.exact) {
            let mut states = reachable(&ask).unwrap();
            states.sort_unstable();
            assert!(states.into_iter().eq((0..1 << 17).filter(|n: &u32| n.count_ones() <= 6)));
        }
    });
}

/// Far apart in the order of expansion, so the path record must skip many parents at once.
#[test]
fn a_path_is_found_past_long_runs_of_dead_ends() {
    for gap in [6, 7, 8, 8191, 8192, 8198, 20_000] {
        let net = Net::new(3 * gap + 1, move |n| {
            if n % gap == 0 && n < 3 * gap { n + 1..n + gap + 1 } else { 0..0 }
        });
        let path = Bfs::new(&net).find(|&n| n == 3 * gap).unwrap().unwrap();
        assert_eq!(path.states(), [0, gap, 2 * gap, 3 * gap]);
    }
}

#[test]
fn a_hash_that_tells_nothing_apart_still_gives_the_path() {
    #[derive(Clone, PartialEq, Eq)]
    struct Cell(u32);
    impl Hash for Cell {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }
    let grid = from_fn(Cell(0), |cell| grid_neighbours(14, cell.0).map(Cell));
    let mut bfs = Bfs::new(&grid).starts([Cell(1), Cell(0), Cell(14)]);
    let path = bfs.find(|cell| cell.0 == 14 * 13 + 9).unwrap().unwrap();
    assert_eq!((path.len(), path.end().0), (21, 14 * 13 + 9));
    assert_replays(&grid, &path);
}

#[test]
fn states_may_have_no_size_or_own_memory() {
    let point = from_fn((), |()| [(); 40]);
    assert_eq!(Bfs::new(&point).census().unwrap().layers(), [1]);
    let words =
        from_fn(String::new(), |word| ["a", "b", "c"].map(|letter| format!("{word}{letter}")));
    let path = Bfs::new(&words).find(|word| word == "cbacbacbac").unwrap().unwrap();
    assert_eq!(path.len(), 10);
    assert_replays(&words, &path);
}

#[test]
fn iteration_is_lazy() {
    let endless = from_fn(0_u64, |&n| [2 * n + 1, 2 * n + 2]);
    let mut bfs = Bfs::new(&endless);
    let depths: Vec<_> = (&mut bfs).into_iter().take(4).map(|visit| visit.unwrap().depth).collect();
    assert_eq!((depths, bfs.stats().expansions, bfs.stats().depth), (vec![0, 1, 1, 2], 2, 2));
}
