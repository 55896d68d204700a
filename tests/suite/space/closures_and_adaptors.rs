//! Closures that keep state or fail, and the adaptors.

use std::error::Error as _;
use std::fmt::{self, Debug};
use std::hash::Hash;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use proptest::array::{uniform4, uniform5};
use proptest::prelude::{Strategy, any};
use proptest::sample::{Index, select};
#[cfg(feature = "disk")]
use state_space_search::DiskBfs;
use state_space_search::visited::{BitSet, Packed};
use state_space_search::{
    AStar, AnytimeBeam, Beam, Bfs, BidirectionalBfs, BranchAndBound, Dfs, Dijkstra, Error,
    ErrorKind, IdaStar, Iddfs, Pack, Properties, Rank, Result, StateSpace, Symmetric, TwoBitBfs,
    Undirected, Unrank, Weighted, Within, check, from_fn, from_fn_mut, from_weighted_fn_mut,
    try_from_fn, try_from_moves,
};
#[cfg(feature = "cluster")]
use state_space_search::{Cluster, ClusterBfs};

use crate::support::graph_space::{Net, grid_neighbours};
use crate::support::random::for_all;

#[derive(Debug, PartialEq)]
struct Unreadable(u32);

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "state {} is unreadable", self.0)
    }
}

impl std::error::Error for Unreadable {}

trait Capable:
    Unrank<State = u32, Action = ()> + Pack<Key = u128> + Undirected + Weighted<Cost = u32> + Sync
{
}

impl<S> Capable for S where
    S: Unrank<State = u32, Action = ()>
        + Pack<Key = u128>
        + Undirected
        + Weighted<Cost = u32>
        + Sync
{
}

/// A grid behind every adaptor. Where `fails` says so, it fails after emitting all of its moves.
fn failing_grid(side: u32, fails: &(dyn Fn(u32) -> bool + Sync)) -> impl Capable {
    let grid = try_from_moves(0, move |&at, emit| {
        grid_neighbours(side, at).for_each(|to| emit((), to));
        if fails(at) { Err(Unreadable(at)) } else { Ok(()) }
    });
    Box::new(grid)
        .filter_moves(|_, _, _| true)
        .undirected()
        .weighted(|_, _, _| 1)
        .within(0..side * side)
}

type Question<'a> = (&'static str, Box<dyn Fn() -> Result<()> + 'a>);

macro_rules! questions {
    ($($(if $feature:literal =>)? ask $question:expr,)*) => {
        vec![$(
            $(#[cfg(feature = $feature)])?
            (stringify!($question), Box::new(move || $question.map(drop))),
        )*]
    };
}

/// The questions that end at `goal`.
fn searches(space: &impl Capable, goal: u32) -> Vec<Question<'_>> {
    let is_goal = move |&at: &u32| at == goal;
    questions![
        ask Bfs::new(space).find(is_goal),
        ask Bfs::new(space).visited(Packed::new()).find(is_goal),
        ask Bfs::new(space).forget_old_layers().find(is_goal),
        ask Bfs::new(space).all_paths(is_goal),
        ask BidirectionalBfs::new(space).find(&goal),
        ask Dfs::new(space).find(is_goal),
        ask Iddfs::new(space).find(is_goal),
        ask Dijkstra::new(space).find(is_goal),
        ask Dijkstra::new(space).all_paths(is_goal),
        ask {
            let mut dijkstra = Dijkstra::new(space);
            dijkstra.begin().and_then(|()| dijkstra.advance(is_goal, 99))
        },
        ask AStar::new(space, |_| 0).dense().find(is_goal),
        ask AStar::new(space, |_| 0).improving(is_goal).collect::<Result<Vec<_>>>(),
        ask IdaStar::new(space, |_| 0).find(is_goal),
        ask Beam::new(space, 9, |&at| at).find(is_goal),
        ask AnytimeBeam::new(space, |_| 0).find(is_goal),
        ask BranchAndBound::new(space, |_| goal).maximize(|&at| at),
        ask Bfs::new(space).verify(Properties::new().sometimes("arrives", is_goal)),
        if "parallel" => ask Bfs::new(space).parallel().find(is_goal),
        if "disk" => ask DiskBfs::new(space, tempfile::tempdir().unwrap().path()).find(is_goal),
        if "cluster" => ask ClusterBfs::new(space, cluster()).find(is_goal),
    ]
}

/// The questions that expand every state.
fn surveys(space: &impl Capable) -> Vec<Question<'_>> {
    questions![
        ask Bfs::new(space).census(),
        ask Bfs::new(space).distances(),
        ask Bfs::new(space).graph(),
        ask Bfs::new(space).into_iter().collect::<Result<Vec<_>>>(),
        ask Dfs::new(space).reachable(),
        ask Dfs::new(space).strong_components(),
        ask Dfs::new(space).count_paths(|_| false),
        ask Dfs::new(space).into_iter().collect::<Result<Vec<_>>>(),
        ask Dijkstra::new(space).distances(),
        ask Dijkstra::new(space).into_iter().collect::<Result<Vec<_>>>(),
        ask Dijkstra::new(space).cost_table(1, |_| 0),
        ask TwoBitBfs::new(space).census(),
        ask TwoBitBfs::new(space).table(),
        ask check::successors(space, usize::MAX),
        ask check::undirected(space, usize::MAX),
        ask check::costs(space, usize::MAX),
        if "parallel" => ask Bfs::new(space).parallel().census(),
        if "parallel" => ask TwoBitBfs::new(space).parallel().census(),
        if "disk" => ask DiskBfs::new(space, tempfile::tempdir().unwrap().path()).census(),
        if "cluster" => ask ClusterBfs::new(space, cluster()).census(),
    ]
}

#[cfg(feature = "cluster")]
fn cluster() -> Cluster {
    Cluster::new(0, [std::net::SocketAddr::from(([127, 0, 0, 1], 0))]).secret([0; 16]).threads(2)
}

#[track_caller]
fn assert_unreadable(name: &str, outcome: Result<()>) -> u32 {
    let error = outcome.expect_err(name);
    assert_eq!(error.kind(), ErrorKind::Space, "{name}: {error}");
    let source = error.source().and_then(|it| it.downcast_ref::<Unreadable>()).expect(name);
    assert!(error.to_string().contains(&source.to_string()), "{name}: {error}");
    source.0
}

/// That covers the first expansion, the last, and those of replay.
#[test]
fn a_failure_of_any_one_call_ends_any_question() {
    let (calls, failing) = (AtomicU32::new(0), AtomicU32::new(0));
    let fails = |_| calls.fetch_add(1, Relaxed) == failing.load(Relaxed);
    let grid = failing_grid(3, &fails);
    for (name, question) in searches(&grid, 8).into_iter().chain(surveys(&grid)) {
        for call in 0.. {
            calls.store(0, Relaxed);
            failing.store(call, Relaxed);
            let outcome = question();
            if calls.load(Relaxed) <= call {
                assert!(outcome.is_ok() && call >= 3, "{name}");
                break;
            }
            assert_unreadable(name, outcome);
        }
    }
}

#[test]
fn a_failure_in_a_large_search_is_not_lost() {
    for bad in [150 * 300 + 150, 300 * 300 - 1] {
        for (name, question) in surveys(&failing_grid(300, &|at| at == bad)) {
            assert_eq!(assert_unreadable(name, question()), bad);
        }
    }
}

#[test]
fn a_failure_outweighs_a_cycle_closed_by_the_same_call() {
    let outcome = Dfs::new(&failing_grid(3, &|at| at == 1)).find_cycle();
    assert_eq!(assert_unreadable("find_cycle", outcome.map(drop)), 1);
}

#[test]
fn a_failure_can_be_any_boxed_error() {
    let numbers = try_from_fn(0, |&n| if n < 3 { Ok([n + 1]) } else { Err("too far") });
    assert_eq!(numbers.try_successors(&2, |(), next| assert_eq!(next, 3)), Ok(()));
    let error = numbers.try_successors(&3, |(), _| panic!()).unwrap_err();
    assert_eq!(error.clone().source().unwrap().to_string(), "too far");
}

#[test]
#[should_panic(expected = "forward it")]
fn a_wrapper_cannot_turn_a_failure_into_no_moves() {
    try_from_fn(0, |_| Err::<[u8; 0], _>("no")).weighted(|_, _, _| 1).successors(&0, |(), _| ());
}

#[test]
fn a_closure_that_keeps_state_gives_its_borrow_back() {
    let (mut asked, mut calls) = (Vec::new(), 0);
    let plain = from_fn_mut(1_u32, |&n| {
        asked.push(n);
        vec![n + 1, 2 * n]
    });
    let plain = plain.filter_moves(|_, _, &to| to < 20).within(1..20);
    let priced = from_weighted_fn_mut(1_u32, |&n| {
        calls += 1;
        [(n + 1, 1), (2 * n, 3)]
    });
    assert_eq!(Iddfs::new(&plain).find(|&n| n == 10).unwrap().unwrap().states(), [1, 2, 4, 5, 10]);
    let mut dijkstra = Dijkstra::new(&priced);
    assert_eq!(dijkstra.find(|&n| n == 10).unwrap().unwrap().cost(), 7);
    let expansions = dijkstra.stats().expansions;
    drop(dijkstra);
    assert!(asked.contains(&5));
    assert_eq!(calls, expansions);
}

#[test]
fn a_closure_that_keeps_state_can_be_called_from_emit() {
    let (numbers, mut all) = (from_fn_mut(1, |&n| [n + 1, 3 * n]), Vec::new());
    numbers.successors(&1, |(), next| numbers.successors(&next, |(), last| all.push(last)));
    assert_eq!(all, [3, 6, 4, 9]);
}

#[test]
fn filters_and_costs_see_each_move() {
    let net = Net::parse("a>b:1 a>b:7 a>c:2 b>d:3 c>d:11");
    let open = (&net).filter_moves(|&from, edge, &to| (from, edge.cost, to) != (97, 1, 98));
    let mut moves = Vec::new();
    open.successors(&97, |edge, to| moves.push((open.cost(&97, &edge, &to), to)));
    assert_eq!(moves, [(7, 98), (2, 99)]);

    let priced = open.weighted(|from, edge, to| f64::from(edge.cost * (to - from)) / 2.0);
    let path = Dijkstra::new(&priced).find(|&at| at == 100).unwrap().unwrap();
    assert_eq!((path.states(), path.cost()), (&[97, 98, 100][..], 6.5));
    assert_eq!((priced.rank(&98), priced.unrank(98), priced.rank_count()), (98, 98, 128));
    assert_eq!((priced.pack(&98), priced.unpack(98), priced.key_bits()), (98, 98, 7));
}

/// Whether a space has a trait. An inherent method wins over a trait's, if its bounds hold.
macro_rules! has {
    ($space:expr, $name:ident) => {{
        struct Probe<S>(PhantomData<S>);
        #[allow(dead_code)]
        trait Fallback {
            fn has(&self) -> bool {
                false
            }
        }
        impl<S> Fallback for Probe<S> {}
        #[allow(dead_code)]
        impl<S: $name> Probe<S> {
            fn has(&self) -> bool {
                true
            }
        }
        fn probe<S>(_: &S) -> Probe<S> {
            Probe(PhantomData)
        }
        probe(&$space).has()
    }};
}

#[test]
fn adaptors_keep_the_traits_that_stay_true() {
    macro_rules! lacks {
        ($space:expr) => {
            lacks!($space, Rank Unrank Pack Symmetric Undirected Weighted)
        };
        ($space:expr, $($name:ident)*) => {
            [$(if has!($space, $name) { "" } else { stringify!($name) }),*].concat()
        };
    }
    let net = &Net::grid(2);
    assert_eq!(lacks!(net.weighted(|_, _, _| 1_u8)), "Symmetric");
    assert_eq!(lacks!(net.filter_moves(|_, _, _| true)), "SymmetricUndirected");
    assert_eq!(lacks!(net.filter_moves(|_, _, _| true).undirected()), "Symmetric");
    assert_eq!(lacks!(net.within(0..4)), "");

    let bare = from_fn(0_u8, |&n| [n]);
    assert_eq!(lacks!(bare.weighted(|_, _, _| 1_u8)), "RankUnrankPackSymmetricUndirected");
    assert_eq!(lacks!(bare.within(0..4)), "SymmetricUndirected");
    assert_eq!(lacks!(bare.within(0..4).undirected()), "Symmetric");
    assert_eq!(lacks!(bare.undirected().within(0..4)), "Symmetric");
}

#[test]
fn an_unsized_type_can_be_a_space() {
    trait Map {}
    impl Map for () {}
    impl StateSpace for dyn Map {
        type State = u8;
        type Action = ();
        fn starts(&self) -> impl IntoIterator<Item = u8> {
            [2]
        }
        fn successors(&self, _: &u8, _: impl FnMut((), u8)) {}
    }
    let map: &dyn Map = &();
    let named: Within<&dyn Map, u8> = map.within(1..4);
    assert_eq!(named.rank(&2), 1);
}

/// A space of these states and no moves.
struct Points<T>(Vec<T>);

impl<T: Clone + Eq + Hash> StateSpace for Points<T> {
    type State = T;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = T> {
        self.0.clone()
    }

    fn successors(&self, _: &T, _: impl FnMut((), T)) {}
}

fn no_points<T>() -> Points<T> {
    Points(Vec::new())
}

#[test]
fn ranks_count_the_states_in_order() {
    let mut states = Vec::new();
    for x in -2_i8..1 {
        for flag in [false, true] {
            for c in '\u{d7fe}'..='\u{e001}' {
                for pair in [[5, 7], [5, 8], [5, 9]] {
                    states.push((x, (flag, c), pair));
                }
            }
        }
    }
    let space = no_points().within((-2..1, (.., '\u{d7fe}'..='\u{e001}'), [5..6_u128, 7..10]));
    assert_eq!((space.rank_count(), space.key_bits()), (72, 7));
    for (rank, state) in (0..).zip(&states) {
        assert_eq!((space.rank(state), space.unrank(rank)), (rank, *state));
        assert_eq!(space.unpack(space.pack(state)), *state);
    }
}

#[test]
fn one_range_serves_a_whole_array() {
    let board = no_points::<([[u8; 3]; 3], [bool; 2])>().within((0..3, ..));
    assert_eq!(board.rank_count(), 3_u64.pow(9) * 4);
    assert_eq!(board.rank(&([[0, 0, 0], [0, 0, 0], [0, 1, 2]], [true, false])), 5 * 4 + 2);
}

#[test]
fn exactly_the_values_in_a_range_have_numbers() {
    for (low, high) in [(i8::MIN, i8::MAX), (-128, -128), (-100, 100), (-1, 127), (5, 9)] {
        let space = no_points().within(low..=high);
        for n in i8::MIN..=i8::MAX {
            let inside = (low..=high).contains(&n);
            assert_eq!(space.rank(&n) < space.rank_count(), inside);
            assert_eq!(space.pack(&n) >> space.key_bits() == 0, inside);
        }
    }
}

#[test]
fn keys_of_every_width_give_their_states_back() {
    let fields = select(&[8_u32, 14, 27][..]).prop_flat_map(|widest| {
        let span = (widest - 4..widest).prop_flat_map(|bits| 0..1_i64 << bits);
        uniform5((-1_i64 << 40..1 << 40, span).prop_map(|(low, span)| low..=low + span))
    });
    for_all(2000, (fields, uniform4(uniform5(any::<Index>()))).boxed(), &|(ranges, inside)| {
        let lens = ranges.clone().map(|range| range.count() as u128);
        let product = lens.iter().fold(1_u128, |product, &len| product.saturating_mul(len));
        let field_bits: u32 = lens.iter().map(|len| len.next_power_of_two().ilog2()).sum();
        let mut states =
            vec![ranges.clone().map(|it| *it.start()), ranges.clone().map(|it| *it.end())];
        states.extend(inside.map(|point| {
            std::array::from_fn(|n| ranges[n].start() + point[n].index(lens[n] as usize) as i64)
        }));
        let space = Points(states).within(ranges);
        assert_eq!(check::pack(&space, 9).is_ok(), product <= 1 << 127);
        assert_eq!(check::unrank(&space, 9).is_ok(), product < (1 << 64) - (1 << 32));
        assert!(product > 1 << 127 || space.key_bits() <= field_bits.min(127));
    });
}

#[test]
fn keys_hold_up_to_127_bits() {
    let trits =
        Points(vec![[0_u8; 80], [2; 80], std::array::from_fn(|n| n as u8 % 3)]).within(0..3);
    assert_eq!((trits.key_bits(), check::pack(&trits, 9)), (127, Ok(3)));
    assert_eq!(trits.pack(&[2; 80]), 3_u128.pow(80) - 1);

    let ends = || Points(vec![0, i128::MAX]);
    assert_eq!(check::pack(&ends().within(0..=i128::MAX), 9), Ok(2));
    for error in [
        check::pack(&ends().within(-1..=i128::MAX), 9),
        check::pack(&ends().within(..), 9),
        check::rank(&ends().within(0..=i128::MAX), 9),
    ] {
        assert_says(error.unwrap_err(), ErrorKind::InvalidInput, "too many combinations");
    }
}

#[track_caller]
fn assert_says(error: Error, kind: ErrorKind, words: &str) {
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Cell {
    x: i64,
    y: i64,
}

type Ranges = (std::ops::Range<i64>, std::ops::Range<i64>);

/// The errors of what needs ranks and of what needs keys, on three rows of three cells.
fn errors(ranges: Ranges, fields: fn(&Cell) -> (i64, i64)) -> [Vec<Option<Error>>; 2] {
    let cells = from_fn(Cell { x: 0, y: 0 }, |&Cell { x, y }| {
        [Cell { x: (x + 1) % 3, y }, Cell { x, y: (y + 1) % 3 }]
    });
    let cells = &cells.within_by(ranges, fields, |(x, y)| Cell { x, y });
    let ranked = vec![
        Bfs::new(cells).visited(BitSet::new()).census().err(),
        Dijkstra::new(cells).dense().distances().err(),
        TwoBitBfs::new(cells).census().err(),
        check::unrank(cells, 99).err(),
    ];
    let packed = vec![
        Bfs::new(cells).visited(Packed::new()).census().err(),
        check::pack(cells, 99).err(),
        #[cfg(feature = "disk")]
        DiskBfs::new(cells, tempfile::tempdir().unwrap().path()).census().err(),
    ];
    [ranked, packed]
}

#[test]
fn a_fault_in_the_ranges_is_named() {
    let whole: fn(&Cell) -> _ = |cell| (cell.x, cell.y);
    assert!(errors((0..3, -1..3), whole).concat().iter().all(Option::is_none));
    for (ranges, fields, words) in [
        ((0..3, 0..2), whole, "field 1 (counting from 0) of a state is outside"),
        ((1..3, 0..3), whole, "field 0 (counting from 0) of a state is outside"),
        ((0..3, 3..3), whole, "field 1 (counting from 0) is empty"),
        ((0..3, 0..3), |cell| (cell.x, 0), "do not give a state back"),
        ((0..3, 0..3), |cell| (cell.y, cell.x), "do not give a state back"),
    ] {
        for error in errors(ranges, fields).concat() {
            assert_says(error.expect(words), ErrorKind::BrokenContract, words);
        }
    }
}

#[test]
fn too_many_combinations_are_named() {
    let whole: fn(&Cell) -> _ = |cell| (cell.x, cell.y);
    let [ranked, packed] = errors((0..1 << 32, 0..1 << 32), whole);
    assert!(packed.iter().all(Option::is_none));
    for error in ranked {
        assert_says(error.unwrap(), ErrorKind::InvalidInput, "too many combinations for a 64-bit");
    }
    let [_, packed] = errors((i64::MIN..i64::MAX, i64::MIN..i64::MAX), whole);
    for error in packed {
        assert_says(error.unwrap(), ErrorKind::InvalidInput, "too many combinations for a key");
    }
}

#[test]
fn literals_and_closure_arguments_need_no_types() {
    let (width, height) = (4, 3);
    let grid = from_fn((0, 0, 0, 0), |&(x, y, turn, run)| {
        [(x + 1, y, (turn + 1) % 4, 0), (x, y + 1, turn, run + 1)]
    })
    .filter_moves(|_, _, to| to.0 < width && to.1 < height)
    .weighted(|from, _, to| 1 + to.0 - from.0)
    .within((0..width, 0..height, 0..4, 0..=10));
    let path = Dijkstra::new(&grid).dense().find(|at| (at.0, at.1) == (3, 2)).unwrap().unwrap();
    assert_eq!(path.cost(), 8);

    let cells =
        no_points::<Cell>().within_by((0..9, -4..4), |at| (at.x, at.y), |(x, y)| Cell { x, y });
    assert_eq!(cells.unrank(9), Cell { x: 1, y: -3 });
    let cells =
        no_points::<Cell>().within_by(0..9, |at| [at.x, at.y], |at| Cell { x: at[0], y: at[1] });
    assert_eq!(cells.unrank(9), Cell { x: 1, y: 0 });
}

#[test]
fn a_closure_that_changes_what_it_captures_may_be_asked_again_from_inside_emit() {
    let mut calls = 0;
    let counted = state_space_search::from_moves_mut(0, |&n: &u32, emit| {
        calls += 1;
        emit('+', n + 1);
        emit('*', 2 * n);
    });
    let mut ends = Vec::new();
    counted.successors(&3, |_, next| counted.successors(&next, |name, end| ends.push((name, end))));
    assert_eq!(ends, [('+', 5), ('*', 8), ('+', 7), ('*', 12)]);
    drop(counted);
    assert_eq!(calls, 3);
}
