//! The puzzles against published figures, plain oracles and the laws of their traits.
//!
//! The layer counts are from the OEIS (A092113, A089473, A090034; CC BY-SA 4.0), CayleyPy (MIT) and
//! github.com/lightln2 (MIT). The fifteen-puzzle boards are from R. Korf (1985).

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;

use proptest::array::uniform3;
use proptest::prelude::{BoxedStrategy, Just, Strategy};
use state_space_search::puzzles::{Hanoi, Pancakes, SlidingTiles, StoneGroups, ThreeJugs, TwoJugs};
use state_space_search::visited::{BitSet, Canonical, Packed};
use state_space_search::{Bfs, ErrorKind, Pack, StateSpace, Unrank, check};

use crate::support::engines::{Ask, NOWHERE, each};
use crate::support::graph_space::Net;
use crate::support::random::for_all;
use crate::support::{assert_replays, kind};

/// Runs every engine and set on `puzzle`, through its ranks.
fn assert_census<S: Unrank + Send + Sync + 'static>(puzzle: S, layers: &[u64]) {
    let start = puzzle.rank(&puzzle.starts().into_iter().next().unwrap()) as u32;
    let net = Net::new(puzzle.rank_count() as u32, move |rank| {
        let mut ranks = Vec::new();
        puzzle.successors(&puzzle.unrank(rank.into()), |_, next| {
            ranks.push(puzzle.rank(&next) as u32)
        });
        ranks
    });
    let net = net.undirected().from([start]);
    let ask = Ask::new(&net, NOWHERE);
    each(&ask, |engine| {
        engine.census.iter().for_each(|census| assert_eq!(census(&ask).unwrap().layers(), layers))
    });
}

#[test]
fn every_engine_matches_the_small_published_censuses() {
    assert_census(Pancakes::new(4).unwrap(), &[1, 3, 6, 11, 3]);
    assert_census(Pancakes::new(8).unwrap(), &[1, 7, 42, 251, 1191, 4281, 10561, 15011, 8520, 455]);
    assert_census(SlidingTiles::new(2, 2).unwrap(), &[1, 2, 2, 2, 2, 2, 1]);
    for (rows, columns) in [(2, 3), (3, 2)] {
        let layers =
            [1, 2, 3, 5, 6, 7, 10, 12, 12, 16, 23, 25, 28, 39, 44, 40, 29, 21, 18, 12, 6, 1];
        assert_census(SlidingTiles::new(rows, columns).unwrap(), &layers);
    }
}

#[test]
fn the_larger_published_censuses() {
    fn assert_layers<S: Pack + Unrank>(puzzle: &S, layers: &[u64]) {
        assert_eq!(Bfs::new(puzzle).census().unwrap().layers(), layers);
        assert_eq!(Bfs::new(puzzle).visited(Packed::new()).census().unwrap().layers(), layers);
        assert_eq!(Bfs::new(puzzle).visited(BitSet::new()).census().unwrap().layers(), layers);
    }
    assert_layers(
        &Pancakes::new(9).unwrap(),
        &[1, 8, 56, 391, 2278, 10666, 38015, 93585, 132697, 79379, 5804],
    );
    assert_layers(
        &SlidingTiles::new(3, 3).unwrap(),
        &[
            1, 2, 4, 8, 16, 20, 39, 62, 116, 152, 286, 396, 748, 1024, 1893, 2512, 4485, 5638,
            9529, 10878, 16993, 17110, 23952, 20224, 24047, 15578, 14560, 6274, 3910, 760, 221, 2,
        ],
    );
    let hanoi = Hanoi::new(10).unwrap();
    assert_layers(
        &hanoi,
        &[
            1, 3, 6, 12, 30, 30, 66, 96, 126, 210, 330, 318, 462, 816, 1032, 936, 1044, 1752, 2610,
            3036, 3528, 3306, 4578, 6318, 9108, 10674, 11580, 11844, 13374, 17124, 23664, 32184,
            36984, 39810, 38484, 39768, 45498, 56838, 74880, 91506, 106134, 109890, 91878, 63528,
            45474, 32598, 12978, 1908, 210, 12,
        ],
    );
    let classes = Bfs::new(&hanoi).visited(Canonical::new(Packed::new())).census().unwrap();
    assert_eq!(
        classes.layers(),
        [
            1, 1, 1, 3, 5, 7, 11, 16, 24, 36, 55, 56, 81, 137, 172, 162, 183, 293, 435, 506, 588,
            562, 779, 1056, 1519, 1780, 1930, 1983, 2249, 2871, 3957, 5367, 6165, 6638, 6425, 6654,
            7608, 9511, 12500, 15255, 17690, 18320, 15339, 10630, 7614, 5496, 2214, 334, 52, 4
        ]
    );
}

fn assert_laws<S: Pack<State: Debug> + Unrank>(puzzle: &S) {
    for check in [check::successors, check::unrank, check::pack] as [fn(&S, usize) -> _; 3] {
        check(puzzle, 3000).unwrap();
    }
}

/// The textbook search, on a puzzle written out again as its statement gives it.
fn oracle<T: Copy + Eq + Hash>(start: T, moves: impl Fn(T) -> Vec<T>) -> HashMap<T, usize> {
    let (mut depths, mut queue) = (HashMap::from([(start, 0)]), VecDeque::from([start]));
    while let Some(state) = queue.pop_front() {
        let depth = depths[&state] + 1;
        for next in moves(state) {
            depths.entry(next).or_insert_with(|| {
                queue.push_back(next);
                depth
            });
        }
    }
    depths
}

const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];

#[test]
fn two_jugs() {
    for_all(60, (1..14_u32, 1..14_u32).boxed(), &|(a, b)| {
        let jugs = TwoJugs::new(a, b).unwrap();
        assert_laws(&jugs);
        let depths = oracle((0, 0), |(x, y): (u32, u32)| {
            let (right, left) = (x.min(b - y), y.min(a - x));
            vec![(a, y), (x, b), (0, y), (x, 0), (x - right, y + right), (x + left, y - left)]
        });
        for target in (0..=a).flat_map(|c| (0..=b).map(move |d| (c, d))) {
            assert_eq!(
                jugs.fewest_moves(target.0, target.1).unwrap(),
                depths.get(&target).copied()
            );
            jugs.solve(target.0, target.1).unwrap().inspect(|path| assert_replays(&jugs, path));
        }
    });
    assert_laws(&TwoJugs::new(TwoJugs::MAX_CAPACITY, TwoJugs::MAX_CAPACITY - 1).unwrap());
}

#[test]
fn three_jugs() {
    for_all(200, uniform3(1..25_u32).boxed(), &|sizes| {
        let jugs = ThreeJugs::new(sizes[0], sizes[1], sizes[2]).unwrap();
        assert_laws(&jugs);
        let pour = |mut levels: [u32; 3], (from, to): (usize, usize)| {
            let amount = levels[from].min(sizes[to] - levels[to]);
            (levels[from], levels[to]) = (levels[from] - amount, levels[to] + amount);
            levels
        };
        let depths =
            oracle([0, 0, sizes[2]], |levels| PAIRS.map(|pair| pour(levels, pair)).to_vec());
        let amounts: BTreeSet<u32> =
            depths.keys().filter(|levels| levels[0] == 0).map(|levels| levels[2]).collect();
        assert!(amounts.into_iter().eq(jugs.amounts_with_a_empty().unwrap()));
    });
    assert_laws(&ThreeJugs::new(9_999_991, 1_234_567, ThreeJugs::MAX_CAPACITY).unwrap());
}

#[test]
fn stone_groups() {
    let mostly_divisible = (uniform3(1..40_u32), 0..4).prop_map(|([a, b, c], quarter)| {
        [a, b, if quarter == 0 { c } else { c + 3 - (a + b + c) % 3 }]
    });
    for_all(200, mostly_divisible.boxed(), &|sizes| {
        let stones = StoneGroups::new(sizes[0], sizes[1], sizes[2]).unwrap();
        assert_laws(&stones);
        let equal = |[a, b, c]: [u32; 3]| a == b && b == c;
        check::symmetric(&stones, 500).unwrap();
        check::symmetric_goal(&stones, |it| equal(it.sizes()), 500).unwrap();
        let double = |mut groups: [u32; 3], (x, y): (usize, usize)| {
            if groups[x] < groups[y] {
                (groups[x], groups[y]) = (2 * groups[x], groups[y] - groups[x]);
            }
            groups
        };
        let depths = oracle(sizes, |groups| PAIRS.map(|pair| double(groups, pair)).to_vec());
        let path = stones.solve().unwrap().inspect(|path| assert_replays(&stones, path));
        assert_eq!(
            path.map(|path| path.len()),
            depths.iter().find(|it| equal(*it.0)).map(|it| *it.1)
        );
    });
    assert_laws(&StoneGroups::new(10_000, 9_999, 9_998).unwrap());
}

#[test]
fn pancakes() {
    for count in 1..=16 {
        let pancakes = Pancakes::new(count).unwrap();
        assert_laws(&pancakes);
        check::undirected(&pancakes, 500).unwrap();
        check::consistent(&pancakes, |it| pancakes.gaps(it), |&it| it == pancakes.sorted(), 3000)
            .unwrap();
    }
    let pancakes = Pancakes::new(7).unwrap();
    let distances = Bfs::new(&pancakes).distances().unwrap();
    for_all(50, shuffled(1..8), &|sizes| {
        let stack = pancakes.stack(&sizes).unwrap();
        assert_eq!(
            (stack.sizes(), Some(pancakes.solve(stack).unwrap().len())),
            (sizes, distances.get(&stack))
        );
    });
}

#[test]
fn sliding_tiles() {
    for (rows, columns) in
        [(2, 2), (2, 3), (3, 2), (3, 3), (3, 4), (4, 3), (2, 8), (8, 2), (5, 3), (4, 4)]
    {
        let tiles = SlidingTiles::new(rows, columns).unwrap();
        assert_laws(&tiles);
        check::undirected(&tiles, 500).unwrap();
        let (estimate, goal) = (|it: &_| tiles.manhattan(it), |it: &_| *it == tiles.solved());
        check::consistent(&tiles, estimate, goal, 3000).unwrap();
        check::admissible(&tiles, estimate, goal, 3000).unwrap();
        // Swapping two tiles turns a board that can be solved into one that cannot, and back.
        for_all(30, shuffled(0..(rows * columns) as u8), &|order| {
            let swapped: Vec<u8> = order
                .iter()
                .map(|&tile| if tile == 1 || tile == 2 { 3 - tile } else { tile })
                .collect();
            assert_ne!(tiles.board(&order).is_ok(), tiles.board(&swapped).is_ok());
        });
    }
    let tiles = SlidingTiles::new(4, 4).unwrap();
    for (order, manhattan, moves) in [
        ([14, 1, 9, 6, 4, 8, 12, 5, 7, 2, 3, 0, 10, 11, 13, 15], 35, 45),
        ([13, 8, 14, 3, 9, 1, 0, 7, 15, 5, 4, 10, 12, 2, 6, 11], 29, 41),
        ([0, 1, 9, 7, 11, 13, 5, 3, 14, 12, 4, 2, 8, 6, 10, 15], 28, 42),
    ] {
        let board = tiles.board(&order).unwrap();
        let path = tiles.solve(board).unwrap();
        assert_replays(&tiles, &path);
        assert_eq!(
            (board.tiles(), tiles.manhattan(&board), path.cost()),
            (order.to_vec(), manhattan, moves)
        );
    }
}

#[test]
fn hanoi() {
    for discs in 1..=16 {
        let hanoi = Hanoi::new(discs).unwrap();
        assert_laws(&hanoi);
        check::undirected(&hanoi, 500).unwrap();
        check::symmetric(&hanoi, 500).unwrap();
    }
    // The Frame-Stewart numbers, OEIS A007664.
    for (discs, moves) in (1..).zip([1, 3, 5, 9, 13, 17, 25, 33]) {
        let hanoi = Hanoi::new(discs).unwrap();
        let path = hanoi.solve().unwrap();
        assert_eq!(path.len(), moves);
        for (from, action, to) in path.steps() {
            let disc = (0..discs).find(|&disc| from.peg_of(disc) != to.peg_of(disc)).unwrap();
            assert_eq!((from.peg_of(disc), to.peg_of(disc)), (action.from, action.to));
        }
    }
}

#[test]
fn impossible_puzzles_are_refused() {
    let (pancakes, tiles) = (Pancakes::new(3).unwrap(), SlidingTiles::new(2, 2).unwrap());
    let refusals = [
        kind(TwoJugs::new(0, 1)),
        kind(TwoJugs::new(1, u32::MAX)),
        kind(TwoJugs::new(3, 5).unwrap().fewest_moves(4, 0)),
        kind(ThreeJugs::new(1, 1, 0)),
        kind(StoneGroups::new(1, 10_001, 1)),
        kind(Pancakes::new(17)),
        kind(pancakes.stack(&[1, 2])),
        kind(pancakes.stack(&[1, 2, 2])),
        kind(pancakes.stack(&[0, 1, 2])),
        kind(pancakes.solve(Pancakes::new(5).unwrap().sorted())),
        kind(SlidingTiles::new(1, 5)),
        kind(SlidingTiles::new(u32::MAX, u32::MAX)),
        kind(SlidingTiles::new(3, 6)),
        kind(tiles.board(&[0, 2, 1, 3])),
        kind(tiles.solve(SlidingTiles::new(3, 3).unwrap().solved())),
        kind(Hanoi::new(0)),
    ];
    assert_eq!(refusals, [Some(ErrorKind::InvalidInput); 16]);
}

#[test]
fn states_and_moves_are_readable() {
    fn first_move<S: StateSpace<State: ToString, Action: ToString>>(
        puzzle: state_space_search::Result<S>,
    ) -> String {
        let graph = Bfs::new(&puzzle.unwrap()).max_depth(1).graph().unwrap();
        let (_, to, action) = &graph.edges()[0];
        format!("{}: {}", action.to_string(), graph.states()[*to].to_string())
    }
    assert_eq!(first_move(TwoJugs::new(3, 5)), "fill A: (3, 0)");
    assert_eq!(first_move(ThreeJugs::new(3, 5, 8)), "pour C into A: (3, 0, 5)");
    assert_eq!(first_move(StoneGroups::new(1, 3, 5)), "double A from B: (2, 2, 5)");
    assert_eq!(first_move(Pancakes::new(3)), "flip 2: [2, 1, 3]");
    assert_eq!(first_move(SlidingTiles::new(2, 2)), "right: 1 _ 2 3");
    assert_eq!(first_move(Hanoi::new(3)), "A to B: B[1] C[] D[]");
}

fn shuffled(numbers: std::ops::Range<u8>) -> BoxedStrategy<Vec<u8>> {
    Just(Vec::from_iter(numbers)).prop_shuffle().boxed()
}
