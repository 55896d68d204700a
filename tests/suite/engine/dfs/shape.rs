//! The questions about a graph's shape: components, cycles, path counts and distances to a goal.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;

use proptest::strategy::BoxedStrategy;
use state_space_search::visited::Bloom;
use state_space_search::{
    Bfs, CancelToken, Dfs, Dijkstra, ErrorKind, Limits, Result, StateSpace, Stats, VisitedSet,
    from_fn, from_moves,
};

use crate::support::graph_space::Net;
use crate::support::random::{CHEAP, Case, Shape, for_all, graphs, with_whole_set};
use crate::support::{assert_replays, kind};

const FAR: u32 = u32::MAX / 2;

/// Most have few cycles or none.
fn cases() -> BoxedStrategy<Case> {
    graphs(1..=9, 20, &[Shape::Any, Shape::Acyclic, Shape::FewCycles], &[CHEAP])
}

/// The least cost from each state to each, by Floyd and Warshall.
fn all_costs(case: &Case, cost: fn(u32) -> u32) -> impl Fn(u32, u32) -> u32 + use<> {
    let size = case.size as usize;
    let mut table = vec![vec![FAR; size]; size];
    let stays = (0..case.size).map(|n| (n, n, 0));
    for (a, b, cost) in case.edges.iter().map(|&(a, b, it)| (a, b, cost(it))).chain(stays) {
        table[a as usize][b as usize] = table[a as usize][b as usize].min(cost);
    }
    for (via, a, b) in (0..size.pow(3)).map(|n| (n / size / size, n / size % size, n % size)) {
        table[a][b] = table[a][b].min(table[a][via] + table[via][b]);
    }
    move |a, b| table[a as usize][b as usize]
}

fn reachable(case: &Case) -> Vec<u32> {
    let moves = all_costs(case, |_| 1);
    (0..case.size).filter(|&n| case.starts.iter().any(|&start| moves(start, n) < FAR)).collect()
}

/// Counts paths of each length in turn. A path of `size` moves or more repeats a state, and if
/// there is any such path there is one of under twice that.
fn count_paths(case: &Case) -> Option<u128> {
    let mut ending_at = Vec::from_iter((0..case.size).map(|n| case.starts.contains(&n).into()));
    let mut total = 0_u128;
    for len in 0..2 * case.size {
        let arrived: u128 =
            case.goals.iter().map(|&goal| std::mem::take(&mut ending_at[goal as usize])).sum();
        if arrived > 0 && len >= case.size {
            return None;
        }
        total += arrived;
        let mut next = vec![0; ending_at.len()];
        case.edges.iter().for_each(|&(a, b, _)| next[b as usize] += ending_at[a as usize]);
        ending_at = next;
    }
    Some(total)
}

fn letters(states: &[u32]) -> String {
    states.iter().map(|&state| char::from(state as u8)).collect()
}

#[test]
fn components_of_small_graphs() {
    let components = Dfs::new(&Net::parse("a>b b>c b>e c>d d>b")).strong_components().unwrap();
    let sorted = |component: &Vec<u32>| BTreeSet::from_iter(letters(component).chars());
    assert!(components.iter().map(sorted).map(String::from_iter).eq(["a", "bcd", "e"]));
}

#[test]
fn components_agree_with_mutual_reach() {
    for_all(3000, cases(), &|case| {
        let (net, moves) = (case.net(), all_costs(&case, |_| 1));
        let (components, stats) = with_whole_set!(case, Dfs::new(&net), |dfs| (
            dfs.strong_components().unwrap(),
            dfs.stats()
        ));
        let mut states = components.concat();
        states.sort_unstable();
        assert_eq!(states, reachable(&case));
        assert_eq!([stats.states, stats.expansions], [states.len() as u64; 2]);
        assert!(components.iter().all(|component| !component.is_empty()));
        let index = |state| components.iter().position(|it| it.contains(&state));
        for (a, b) in states.iter().flat_map(|&a| states.iter().map(move |&b| (a, b))) {
            assert_eq!(index(a) == index(b), moves(a, b) < FAR && moves(b, a) < FAR);
            assert!(index(a) <= index(b) || moves(a, b) == FAR);
        }
    });
}

#[test]
fn cycles_of_small_graphs() {
    for (graph, expected) in
        [("1>2 2>1 2>3 3>4", Some("1 121")), ("1>2 2>2", Some("12 22")), ("1>2 1>3 3>2", None)]
    {
        let cycle = Dfs::new(&Net::parse(graph)).find_cycle().unwrap();
        let text = cycle.map(|it| letters(it.stem().states()) + " " + &letters(it.lap().states()));
        assert_eq!(text.as_deref(), expected);
    }
}

#[test]
fn a_cycle_is_found_whenever_there_is_one() {
    for_all(3000, cases(), &|case| {
        let (net, moves, reached) = (case.net(), all_costs(&case, |_| 1), reachable(&case));
        let exists = case.edges.iter().any(|&(a, b, _)| reached.contains(&a) && moves(b, a) < FAR);
        let cycle = with_whole_set!(case, Dfs::new(&net), |dfs| dfs.find_cycle().unwrap());
        assert_eq!(cycle.is_some(), exists);
        if let Some(cycle) = cycle {
            let (stem, lap) = (cycle.stem(), cycle.lap());
            assert_replays(&net, stem);
            assert_replays(&net, lap);
            assert!(case.starts.contains(stem.start()) && !lap.is_empty());
            assert_eq!((stem.end(), lap.end()), (lap.start(), lap.start()));
            let distinct = BTreeSet::from_iter(stem.states().iter().chain(lap.states()));
            assert_eq!(distinct.len(), stem.len() + lap.len());
        }
    });
}

#[test]
fn path_counts_of_small_graphs() {
    for (graph, count) in [
        ("a>b b>c a>d d>b", Some(2)),
        ("a>b b>c a>d d>b a>x x>x", Some(2)),
        ("a>c c>a c>c", Some(1)),
        ("a>b b>a a>c", None),
        ("a>b", Some(0)),
    ] {
        assert_eq!(Dfs::new(&Net::parse(graph)).count_paths(|&it| it == 'c'.into()), Ok(count));
    }
    for (side, count) in [(20, Some(35_345_263_800)), (81, None)] {
        let grid = Net::new(side * side, move |at| {
            let (right, down) = ((at + 1) % side > 0, at / side + 1 < side);
            right.then_some(at + 1).into_iter().chain(down.then_some(at + side))
        });
        assert_eq!(Dfs::new(&grid).count_paths(|&at| at == side * side - 1), Ok(count));
    }
}

#[test]
fn path_counts_fill_a_u128() {
    // State `n` has 2^n - 1 paths to the goal, 200.
    let net = Net::new(201, |n| if n == 0 { vec![] } else { vec![n - 1, n - 1, 200] });
    let count = |starts: &[u32]| Dfs::new(&net).starts(starts.to_vec()).count_paths(|&n| n == 200);
    assert_eq!(count(&[128, 128, 0]), Ok(Some(u128::MAX)));
    assert_eq!((count(&[129]), count(&[128, 1])), (Ok(None), Ok(None)));
}

#[test]
fn path_counts_agree_with_counting_by_length() {
    for_all(5000, cases(), &|case| {
        let (net, goal) = (case.net(), |state: &u32| case.goals.contains(state));
        let count = with_whole_set!(case, Dfs::new(&net), |dfs| dfs.count_paths(goal));
        assert_eq!(count, Ok(count_paths(&case)));
    });
}

/// They are expanded by another route.
#[test]
fn states_that_own_memory_give_the_same_answers() {
    for_all(500, cases(), &|case| {
        let net = case.net();
        let boxed = from_moves(Box::new(0), |state, emit| {
            net.successors(state, |edge, next| emit(edge, Box::new(next)));
        });
        let mut plain = Dfs::new(&net);
        let mut boxed = Dfs::new(&boxed).starts(case.starts.iter().map(|&start| Box::new(start)));
        assert_eq!(boxed.count_paths(|it| case.goals.contains(it)), Ok(count_paths(&case)));
        assert_eq!(
            format!("{:?}", (boxed.strong_components(), boxed.find_cycle())),
            format!("{:?}", (plain.strong_components(), plain.find_cycle()))
        );
    });
}

#[test]
fn depth_is_no_danger() {
    const LEN: u32 = 1_000_000;
    let test = || {
        let chain = Net::new(LEN, |n| (n + 1 < LEN).then_some(n + 1));
        let mut dfs = Dfs::new(&chain);
        assert!(dfs.strong_components().unwrap().into_iter().eq((0..LEN).map(|n| [n])));
        assert_eq!(dfs.stats().depth, LEN as usize - 1);
        assert_eq!(dfs.find_cycle(), Ok(None));
        assert_eq!(dfs.count_paths(|&n| n == LEN - 1), Ok(Some(1)));
        let distances = Bfs::new(&chain).graph().unwrap().distances_to(|&n| n == LEN - 1).unwrap();
        assert!(distances.into_iter().eq((0..LEN as usize).rev().map(Some)));

        let ring = Net::new(LEN, |n| [(n + 1) % LEN]);
        assert_eq!(Dfs::new(&ring).strong_components().unwrap().len(), 1);
        assert_eq!(Dfs::new(&ring).find_cycle().unwrap().unwrap().lap().len(), LEN as usize);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

type Engine<'a> = Dfs<'a, Net>;

const QUESTIONS: [fn(&mut Engine) -> Result<()>; 3] = [
    |dfs| dfs.strong_components().map(drop),
    |dfs| dfs.find_cycle().map(drop),
    |dfs| dfs.count_paths(|_| false).map(drop),
];

#[test]
fn limits_are_exact() {
    let tree = Net::new(5000, |n| [2 * n + 1, 2 * n + 2].into_iter().filter(|&next| next < 5000));
    for question in QUESTIONS {
        let mut dfs = Dfs::new(&tree);
        for (limits, expected) in [
            (Limits::new().states(4999), Some(ErrorKind::StateLimit)),
            (Limits::new().expansions(4999), Some(ErrorKind::ExpansionLimit)),
            (Limits::new().memory_bytes(20_000), Some(ErrorKind::MemoryLimit)),
            (Limits::new().time(std::time::Duration::ZERO), Some(ErrorKind::TimeLimit)),
            (Limits::new().states(5000).expansions(5000).memory_bytes(1 << 20), None),
        ] {
            dfs.set_limits(limits);
            assert_eq!(kind(question(&mut dfs)), expected);
        }
        dfs.set_starts([]);
        assert_eq!(kind(question(&mut dfs)), Some(ErrorKind::InvalidInput));
    }
}

/// The token is cancelled by the last expansion, so only backtracking and building the answer are left.
#[test]
fn a_cancel_is_heard_after_the_last_expansion() {
    let chain = |back: Option<u32>| {
        let token = CancelToken::new();
        let limits = Limits::new().cancel_on(token.clone());
        let net = Net::new(5000, move |n| {
            (n < 4999).then_some(n + 1).or_else(|| {
                token.cancel();
                back
            })
        });
        (net, limits)
    };
    for (question, back) in QUESTIONS.into_iter().flat_map(|it| [(it, None), (it, Some(0))]) {
        let (net, limits) = chain(back);
        assert_eq!(kind(question(&mut Dfs::new(&net).limits(limits))), Some(ErrorKind::Cancelled));
    }
    let ((net, _), token) = (chain(None), CancelToken::new());
    let found = Dfs::new(&net)
        .limits(Limits::new().cancel_on(token.clone()))
        .find(|&n| (n == 4999).then(|| token.cancel()).is_some());
    assert_eq!(kind(found), Some(ErrorKind::Cancelled));
}

#[test]
fn progress_is_reported_to_the_end() {
    let (net, last) = (Net::grid(9), Cell::new(Stats::default()));
    Dfs::new(&net).on_progress(|stats| last.set(*stats)).strong_components().unwrap();
    assert_eq!((last.get().states, last.get().expansions), (81, 81));
}

#[test]
fn an_iterator_dropped_early_leaves_its_figures_and_frees_its_set() {
    let net = Net::cube(14);
    let mut lossy = Dfs::new(&net).visited(Bloom::new(1024));
    assert_eq!((&mut lossy).into_iter().take(1000).flatten().count(), 1000);
    assert!(lossy.stats().missed_estimate > 1.0);

    let mut set = state_space_search::visited::Hashed::new();
    let limits = Limits::new().memory_bytes(10_000);
    let visits = Dfs::new(&net).visited(&mut set).limits(limits.clone()).into_iter();
    assert_eq!(visits.take(5).flatten().count(), 5);
    assert!((0..1 << 14).all(|state| set.insert(&net, &state).is_ok()));

    let last = Dfs::new(&net).visited(&mut set).limits(limits).into_iter().last();
    assert_eq!(kind(last.unwrap()), Some(ErrorKind::MemoryLimit));
}

#[test]
fn distances_to_a_goal_agree_with_the_table() {
    for_all(2000, cases(), &|case| {
        let (graph, moves) = (Bfs::new(&case.net()).graph().unwrap(), all_costs(&case, |_| 1));
        let expected = graph.states().iter().map(|&from| {
            let least = case.goals.iter().map(|&goal| moves(from, goal)).min();
            least.filter(|&it| it < FAR).map(|it| it as usize)
        });
        assert_eq!(graph.distances_to(|it| case.goals.contains(it)), Ok(expected.collect()));
    });
}

#[test]
fn a_topological_group_is_the_length_of_the_longest_path_to_a_state() {
    for_all(2000, cases(), &|case| {
        let graph = Bfs::new(&case.net()).graph().unwrap();
        let mut longest = vec![0; graph.states().len()];
        for &(from, to, _) in graph.edges().iter().cycle().take(graph.edges().len() * longest.len())
        {
            longest[to] = longest[to].max(longest[from] + 1);
        }
        let expected = (0..=*longest.iter().max().unwrap()).map(|group| {
            let states = graph.states().iter().zip(&longest);
            sorted(states.filter(|it| *it.1 == group).map(|it| it.0).collect())
        });
        let has_cycle = longest.iter().any(|&moves| moves >= longest.len());
        let groups = graph.topological_groups().unwrap();
        assert_eq!(
            groups.map(|groups| Vec::from_iter(groups.into_iter().map(sorted))),
            (!has_cycle).then(|| expected.collect())
        );
    });
    fn sorted(mut group: Vec<&u32>) -> Vec<&u32> {
        group.sort_unstable();
        group
    }
}

#[test]
fn parents_and_the_farthest_state_agree_with_the_table() {
    macro_rules! check {
        ($case:ident, $engine:ident, $cost:expr) => {
            let (net, table, reached) = ($case.net(), all_costs(&$case, $cost), reachable(&$case));
            let least = |to| $case.starts.iter().map(|&start| table(start, to)).min().unwrap();
            with_whole_set!($case, $engine::new(&net), |engine| {
                let distances = engine.distances().unwrap();
                let (&farthest, cost) = distances.farthest();
                assert_eq!(Some(cost as u32), reached.iter().map(|&state| least(state)).max());
                assert_eq!(cost as u32, least(farthest));
                for state in 0..$case.size {
                    let parent = distances.parent(&state);
                    let has_parent = reached.contains(&state) && !$case.starts.contains(&state);
                    assert_eq!(parent.is_some(), has_parent);
                    if let Some((&from, edge)) = parent {
                        assert_eq!($case.edges[edge.name as usize], (from, state, edge.cost));
                        assert_eq!(least(from) + $cost(edge.cost), least(state));
                        let back =
                            std::iter::successors(Some(&state), |it| Some(distances.parent(it)?.0));
                        assert!(back.take(99).count() <= reached.len());
                    }
                }
            });
        };
    }
    let [one, itself]: [fn(u32) -> u32; 2] = [|_| 1, |cost| cost];
    for_all(1000, cases(), &|case| {
        check!(case, Bfs, one);
        check!(case, Dijkstra, itself);
    });
}

#[test]
fn klotski() {
    // A piece is the set of its cells, on five rows of five bits whose last is a wall.
    const BOARD: u32 = 0b01111_01111_01111_01111_01111;
    let at = |shape: u32, x: u32, y: u32| shape << (5 * y + x);
    let (square, tall, wide) = (0b11_00011, 0b1_00001, 0b11);
    let mut start = [
        at(square, 1, 0),
        at(tall, 0, 0),
        at(tall, 3, 0),
        at(tall, 0, 2),
        at(tall, 3, 2),
        at(wide, 1, 2),
        at(1, 1, 3),
        at(1, 2, 3),
        at(1, 0, 4),
        at(1, 3, 4),
    ];
    start.sort_unstable();
    let space = from_moves(start, |pieces, emit| {
        let taken: u32 = pieces.iter().sum();
        for (n, &piece) in pieces.iter().enumerate() {
            for moved in [1, 5, 27, 31].map(|turn| piece.rotate_left(turn)) {
                if moved & (!BOARD | (taken ^ piece)) == 0 {
                    let mut next = *pieces;
                    next[n] = moved;
                    next.sort_unstable();
                    emit((), next);
                }
            }
        }
    });
    let graph = Bfs::new(&space).graph().unwrap();
    let distances = graph.distances_to(|pieces| pieces.contains(&at(square, 1, 3))).unwrap();
    assert_eq!((distances.len(), distances[0]), (25_955, Some(116)));
}

#[test]
fn a_drawing_streams_and_stops_when_its_writer_fails() {
    struct Cramped(String, usize);
    impl fmt::Write for Cramped {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.1 = self.1.checked_sub(text.len()).ok_or(fmt::Error)?;
            self.0.write_str(text)
        }
    }
    let graph = Bfs::new(&from_fn("a  b", |_| ["\n c"])).graph().unwrap();
    let diagram = graph.diagram(|&state| state, |()| "");
    let chart =
        "flowchart TD\n  n0[[\"a #32;b\"]]\n  n1(\"<br>#32;c\")\n  n0 --> n1\n  n1 --> n1\n";
    assert_eq!(diagram.to_mermaid(), chart);
    for room in 0..200 {
        let [mut a, mut b, mut c, mut d] = [(); 4].map(|()| Cramped(String::new(), room));
        for (outcome, out, whole) in [
            (graph.write_dot(&mut a), a, graph.to_dot()),
            (graph.write_mermaid(&mut b), b, graph.to_mermaid()),
            (diagram.write_dot(&mut c), c, diagram.to_dot()),
            (diagram.write_mermaid(&mut d), d, diagram.to_mermaid()),
        ] {
            assert_eq!((outcome.is_ok(), out.0 == whole), (room >= whole.len(), outcome.is_ok()));
        }
    }
}
