//! Memory, as the allocator and the system see it. The heap is weighed for the whole process, so
//! this is a program of its own whose tests take turns.

#[path = "../benches/support/heap.rs"]
mod heap;
#[path = "memory/owned.rs"]
mod owned;

use std::sync::{Mutex, MutexGuard, PoisonError};

use state_space_search::puzzles::{Hanoi, Pancakes};
use state_space_search::visited::{BitSet, ByKey, Dominance};
use state_space_search::{
    AStar, AnytimeBeam, Beam, Bfs, BidirectionalBfs, BidirectionalDijkstra, BranchAndBound, Dfs,
    Dijkstra, ErrorKind, IdaStar, Limits, Rank, Result, Scratch, StateSpace, TwoBitBfs, Undirected,
    Weighted, from_fn, from_moves,
};
use tables::pancakes::SEARCHES;

fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // Lets the test harness finish reporting the last test, which allocates.
    std::thread::sleep(std::time::Duration::from_millis(100));
    turn
}

#[test]
fn a_memory_limit_is_never_passed() {
    let (_turn, pancakes) = (turn(), Pancakes::new(16).unwrap());
    // Starts rayon's threads, whose memory is not the search's.
    SEARCHES.iter().for_each(|search| {
        drop(search(&pancakes, Limits::new().states(100_000).memory_bytes(1 << 24)))
    });
    for limit in [100_000, 1_500_000, 7_000_000] {
        for (n, search) in SEARCHES.iter().enumerate() {
            let (outcome, peak) =
                heap::peak_during(|| search(&pancakes, Limits::new().memory_bytes(limit)));
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::MemoryLimit, "search {n}");
            assert!(peak <= limit + 32_000, "search {n} held {peak} bytes of {limit}");
        }
    }
}

#[test]
#[cfg(all(feature = "disk", feature = "serde"))]
fn serialized_states_of_any_length_stay_within_the_limit_on_disk() {
    let _turn = turn();
    // Wide layers, and a chain whose moves far back call for an index.
    let shapes: [fn(u32) -> [u32; 2]; 2] =
        [|n| [2 * n + 1, 2 * n + 2], |n| [n + 1, (n.wrapping_mul(0x9e37_79b1) >> 7) % (n + 1)]];
    for (moves, (size, every, longest)) in shapes.into_iter().flat_map(|moves| {
        [(40_000, 1, 10), (20_000, 1, 400), (8000, 7, 6000)].map(|lengths| (moves, lengths))
    }) {
        let state = |n: u32| {
            let mut bytes =
                vec![0_u8; if n.is_multiple_of(every) { longest * n / size } else { 1 } as usize];
            fastrand::Rng::with_seed(n.into()).fill(&mut bytes);
            (n, serde_bytes::ByteBuf::from(bytes))
        };
        let space =
            from_fn(state(0), |&(n, _)| moves(n).map(|next| state(next % size))).serialized();
        let (dir, limit) = (tempfile::tempdir().unwrap(), 1 << 20);
        let mut disk = state_space_search::DiskBfs::new(&space, &dir)
            .limits(Limits::new().memory_bytes(limit));
        let (census, peak) = heap::peak_during(|| disk.census().unwrap());
        assert_eq!(census.total(), u64::from(size));
        // Each layer's count and end lie outside the limit, in lists that double.
        assert!(
            peak <= limit + 32 * census.layers().len(),
            "{peak} bytes for states of up to {longest}"
        );
    }
}

/// A report is built with the limit lifted, so nothing then may take its size from the room that is left.
#[test]
#[cfg(feature = "disk")]
fn a_trace_is_built_within_the_limit_on_disk() {
    use state_space_search::{DiskBfs, Properties};

    let (_turn, limit) = (turn(), 64 << 10);
    // The layer before the last has 16,384 states, whose keys alone would fill the limit.
    let tree = from_fn(1_u32, |&n| [2 * n % 65_536, (2 * n + 1) % 65_536]).within(0..65_536);
    let dir = tempfile::tempdir().unwrap();
    let mut disk = DiskBfs::new(&tree, &dir).limits(Limits::new().memory_bytes(limit));
    // The second question finds the failure among stored states.
    for (last, moves) in [(65_535, 15), (32_767, 14)] {
        let properties = Properties::new().always("not last", move |&n: &u32| n != last);
        let (report, peak) = heap::peak_during(|| disk.verify(properties).unwrap());
        assert_eq!(report.trace("not last").unwrap().len(), moves);
        assert!(peak <= limit, "{peak} bytes");
        assert!((limit / 4..=limit).contains(&disk.stats().memory_bytes), "{:?}", disk.stats());
    }
}

#[test]
fn stats_tell_the_memory_held() {
    let (_turn, hanoi) = (turn(), Hanoi::new(10).unwrap());
    let mut bfs = Bfs::new(&hanoi).visited(BitSet::new());
    let (_, census) = heap::peak_during(|| bfs.census());
    assert!(bfs.stats().memory_bytes.abs_diff(census) < 2000 && census < 2 << 20);
    let mut bfs = Bfs::new(&hanoi).visited(BitSet::new());
    let (_, find) = heap::peak_during(|| bfs.find(|_| false));
    assert!(bfs.stats().memory_bytes.abs_diff(find) < 2000 && find - census < 3 << 20);
}

#[test]
fn a_warm_scratch_allocates_only_the_path() {
    let _turn = turn();
    let grid = from_fn(0_u64, |&n| [1, 999_999, 1000, 999_000].map(|step| (n + step) % 1_000_000))
        .ranked(1_000_000, |&n| n);
    let mut scratch = Scratch::new();
    for dense in [false, true] {
        for (round, moves) in [60, 60, 5, 1, 30].into_iter().enumerate() {
            let (from, to) = (7777 * round as u64, 7777 * round as u64 + moves);
            let astar =
                AStar::new(&grid, |_| 0).scratch(&mut scratch).starts([from, from + 500_000]);
            let (path, peak) = heap::peak_during(|| {
                if dense { astar.dense().find(|&n| n == to) } else { { astar }.find(|&n| n == to) }
            });
            assert_eq!(path.unwrap().unwrap().len() as u64, moves);
            assert!(round == 0 || peak as u64 == 8 * (moves + 1), "{peak} bytes in round {round}");
        }
    }
}

/// Tells whether this is a child process whose address space is limited. If not, it runs `test` in one.
#[cfg(all(target_os = "linux", feature = "std"))]
fn is_confined(test: &str, kib: u32) -> bool {
    if std::env::var_os("STARVED").is_some() {
        return true;
    }
    let (_turn, mut child) = (turn(), std::process::Command::new("sh"));
    let script = format!("ulimit -v {kib} && exec \"$0\" --exact {test}");
    child.args(["-c", &script]).arg(std::env::current_exe().unwrap());
    let output = child
        .envs([("STARVED", "1"), ("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    false
}

#[test]
#[cfg(all(target_os = "linux", feature = "std"))]
fn running_out_of_memory_is_an_error() {
    if !is_confined("running_out_of_memory_is_an_error", 200_000) {
        return;
    }
    let pancakes = Pancakes::new(16).unwrap();
    for search in SEARCHES {
        assert_eq!(search(&pancakes, Limits::new()).unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
    let words = from_fn(vec![0_u8; 300], |word| [0, 1].map(|bit| [&word[1..], &[bit]].concat()));
    assert_eq!(Bfs::new(&words).census().unwrap_err().kind(), ErrorKind::OutOfMemory);

    let named =
        from_moves(0_u64, |&n, emit| (1..4).for_each(|k| emit("x".repeat(2000), 3 * n + k)));
    let loops = from_moves(0_u64, |&n, emit| (0..5000).for_each(|_| emit("x".repeat(2000), n + 1)));
    let large = from_fn(vec![0_u64; 2048], |state| {
        [1, 2].map(|k| vec![state[0].wrapping_mul(3).wrapping_add(k); 2048])
    });
    let long =
        from_fn(vec![0_u64; 128], |state| [vec![state[0] + 1; 128]]).ranked(1 << 20, |it| it[0]);
    let outcomes = [
        Bfs::new(&named).distances().map(drop),
        Bfs::new(&loops).graph().map(drop),
        Dijkstra::new(&named).distances().map(drop),
        Bfs::new(&large).census().map(drop),
        Dfs::new(&large).find(|_| false).map(drop),
        Dijkstra::new(&large).find(|_| false).map(drop),
        Bfs::new(&long).visited(BitSet::new()).find(|it| it[0] == 200_000).map(drop),
        // The search fits, but not the path beside it.
        Dijkstra::new(&long).find(|it| it[0] == 100_000).map(drop),
    ];
    for (n, outcome) in outcomes.into_iter().enumerate() {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::OutOfMemory, "search {n}");
    }
}

#[test]
fn a_warm_frame_allocates_nothing() {
    let _turn = turn();
    let ring = from_fn(0_u64, |&n| [1, 999, 1000].map(|step| (n + step) % 100_000));
    let mut scratch = Scratch::new();
    for is_warm in [false, true] {
        let (frames, peak) = heap::peak_during(|| {
            Dijkstra::new(&ring).scratch(&mut scratch).begin().unwrap();
            let mut frame = || Dijkstra::new(&ring).scratch(&mut scratch).advance(|_| false, 1000);
            (0..).take_while(|_| frame().unwrap().is_pending()).count()
        });
        // A search that has paused expands its states twice before it says that there is no path.
        assert_eq!((frames, peak == 0), (200, is_warm));
    }
}

#[test]
fn a_state_limit_spares_the_memory_for_twenty_million_moves() {
    let (_turn, limits) = (turn(), || Limits::new().states(1000));
    let star = from_fn(0_u64, |&n| 1..if n == 0 { 20_000_000 } else { 0 });
    let goal = |_: &u64| false;
    let searches: [&dyn Fn() -> Result<()>; 4] = [
        &|| Dijkstra::new(&star).limits(limits()).find(goal).map(drop),
        &|| Dijkstra::new(&star).limits(limits()).paths(goal).try_for_each(|it| it.map(drop)),
        &|| Bfs::new(&star).limits(limits()).find(goal).map(drop),
        &|| Dfs::new(&star).limits(limits()).reachable().map(drop),
    ];
    for (n, search) in searches.into_iter().enumerate() {
        let (outcome, peak) = heap::peak_during(search);
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::StateLimit, "search {n}");
        assert!(peak < 8 << 20, "search {n} held {peak} bytes");
    }
}

/// A tree whose states are each a `Vec` of this many copies of their number.
struct Bulky {
    words: usize,
    children: u64,
}

impl StateSpace for Bulky {
    type State = Vec<u64>;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = Vec<u64>> {
        [vec![0; self.words]]
    }

    fn successors(&self, state: &Vec<u64>, mut emit: impl FnMut((), Vec<u64>)) {
        let children = (1..=self.children).map(|child| self.children * state[0] + child);
        let parent = state[0].checked_sub(1).map(|n| n / self.children);
        for next in children.chain(parent).filter(|&next| next < self.rank_count()) {
            emit((), vec![next; self.words]);
        }
    }
}

impl Undirected for Bulky {}

impl Weighted for Bulky {
    type Cost = u64;

    fn cost(&self, _: &Vec<u64>, (): &(), _: &Vec<u64>) -> u64 {
        1
    }
}

impl Rank for Bulky {
    fn rank_count(&self) -> u64 {
        100_000
    }

    fn rank(&self, state: &Vec<u64>) -> u64 {
        state[0]
    }
}

const NO_GOAL: fn(&Vec<u64>) -> bool = |_| false;

type BulkySearch = fn(Bulky, Limits) -> Result<()>;

/// Each keeps thousands of whole states. Those that keep only a path or two are given a chain.
const BULKY_SEARCHES: &[BulkySearch] = &[
    |tree, limits| Bfs::new(&tree).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| Bfs::new(&tree).limits(limits).census().map(drop),
    |tree, limits| Bfs::new(&tree).limits(limits).graph().map(drop),
    |tree, limits| Bfs::new(&tree).limits(limits).forget_old_layers().census().map(drop),
    |tree, limits| Bfs::new(&tree).limits(limits).visited(BitSet::new()).census().map(drop),
    |tree, limits| {
        Bfs::new(&tree).limits(limits).visited(ByKey::new(Vec::clone)).census().map(drop)
    },
    |tree, limits| Dfs::new(&tree).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| Dfs::new(&tree).limits(limits).reachable().map(drop),
    |tree, limits| Dfs::new(&tree).limits(limits).strong_components().map(drop),
    |tree, limits| Dijkstra::new(&tree).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| Dijkstra::new(&tree).limits(limits).dense().distances().map(drop),
    |tree, limits| Dijkstra::new(&tree).limits(limits).cost_table(1, |_| 0).map(drop),
    |tree, limits| {
        Dijkstra::new(&tree).limits(limits).paths(NO_GOAL).try_for_each(|it| it.map(drop))
    },
    |tree, limits| Beam::new(&tree, 10_000, |_| 0).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| AnytimeBeam::new(&tree, |_| 0).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| {
        let set = Dominance::new(Vec::clone, |_, _| true);
        Dijkstra::new(&tree).limits(limits).visited(set).find(NO_GOAL).map(drop)
    },
    |tree, limits| {
        let set = Dominance::new(Vec::clone, |_, _| true);
        Bfs::new(&tree).limits(limits).visited(set).find(NO_GOAL).map(drop)
    },
    |tree, limits| BranchAndBound::new(&tree, |_| 1).limits(limits).maximize(|_| 0).map(drop),
    |tree, limits| {
        let chain = Bulky { children: 1, ..tree };
        IdaStar::new(&chain, |it| 100_000 - it[0]).limits(limits).find(NO_GOAL).map(drop)
    },
    |tree, limits| {
        let chain = Bulky { children: 1, ..tree };
        BidirectionalBfs::new(&chain).limits(limits).find(&vec![99_999; tree.words]).map(drop)
    },
    |tree, limits| {
        let chain = Bulky { children: 1, ..tree };
        BidirectionalDijkstra::new(&chain, &chain)
            .limits(limits)
            .find(&vec![99_999; tree.words])
            .map(drop)
    },
    #[cfg(feature = "parallel")]
    |tree, limits| Bfs::new(&tree).limits(limits).parallel().census().map(drop),
];

#[test]
fn a_memory_limit_sees_inside_states() {
    let _turn = turn();
    // Under the greater limit, layers become wide enough for threads.
    for limit in [10_000_000, 70_000_000] {
        for (n, search) in BULKY_SEARCHES.iter().enumerate() {
            let (tree, limits) =
                (Bulky { words: 1250, children: 2 }, Limits::new().memory_bytes(limit));
            let (outcome, peak) = heap::peak_during(|| search(tree, limits));
            assert_eq!(outcome.map_err(|it| it.kind()), Err(ErrorKind::MemoryLimit), "search {n}");
            assert!(
                (limit / 4..2 * limit).contains(&peak),
                "search {n} held {peak} bytes of {limit}"
            );
        }
    }
}

#[test]
#[cfg(all(target_os = "linux", feature = "std"))]
fn running_out_of_memory_with_states_of_8_mb_is_an_error() {
    if !is_confined("running_out_of_memory_with_states_of_8_mb_is_an_error", 200_000) {
        return;
    }
    for (n, search) in BULKY_SEARCHES.iter().enumerate() {
        let outcome = search(Bulky { words: 1 << 20, children: 2 }, Limits::new());
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::OutOfMemory, "search {n}");
    }
}

/// The search and one path fit, but not the copy that the iterator keeps.
#[test]
#[cfg(all(target_os = "linux", feature = "std"))]
fn running_out_of_memory_for_an_improving_path_is_an_error() {
    if !is_confined("running_out_of_memory_for_an_improving_path_is_an_error", 500_000) {
        return;
    }
    let chain = Bulky { words: 1250, children: 1 };
    let mut astar = AStar::new(&chain, |_| 0).weight(2.0);
    let outcomes =
        astar.improving(|it| it[0] == 19_000).map(|it| it.map(drop).map_err(|it| it.kind()));
    assert_eq!(Vec::from_iter(outcomes), [Err(ErrorKind::OutOfMemory)]);
}

/// Each search has an array of 1 GiB, and touches a thousand pages of it.
#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64", feature = "std"))]
fn scattered_ranks_take_only_the_pages_that_they_touch() {
    if !is_confined("scattered_ranks_take_only_the_pages_that_they_touch", 2_000_000) {
        return;
    }
    let chain = |ranks: u64| {
        let stride = ranks / 1000;
        from_fn(0_u64, move |&n| Some(n + stride).filter(|&next| next < 1000 * stride))
            .within(0..ranks)
    };
    let check = |name: &str, states: u64| {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let kib: u32 = peak.trim().trim_end_matches(" kB").parse().unwrap();
        assert!(states == 1000 && kib < 40_000, "{name}: {states} states in {kib} KiB");
    };
    check("BitSet", Bfs::new(&chain(1 << 33)).visited(BitSet::new()).census().unwrap().total());
    check("dense", Dijkstra::new(&chain(1 << 28)).dense().distances().unwrap().len() as u64);
    check("TwoBitBfs", TwoBitBfs::new(&chain(1 << 32)).census().unwrap().total());
    let space = chain(1 << 30);
    let mut dijkstra = Dijkstra::new(&space);
    dijkstra.cost_table(1, |_| 0).unwrap();
    check("cost_table", dijkstra.stats().states);
}

#[test]
fn a_small_answer_does_not_keep_the_room_of_the_search_before_it() {
    let (_turn, ring) = (turn(), |len: u32| from_fn(0, move |&n| [(n + 1) % len]));
    let (answers, peak) = heap::peak_during(|| {
        Vec::from_iter((0..40).map(|_| {
            assert_eq!(Bfs::new(&ring(10_000)).find(|_| false), Ok(None));
            Bfs::new(&ring(5)).distances().unwrap()
        }))
    });
    assert!(answers.iter().all(|distances| distances.get(&4) == Some(4)));
    assert!(peak < 2 << 20, "{peak} bytes");
}
