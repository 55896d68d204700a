//! Memory, as the allocator and the system see it. The heap is weighed for the whole process, so
//! this is a program of its own whose tests take turns.

#[path = "../benches/support/heap.rs"]
mod heap;

use std::sync::{Mutex, MutexGuard, PoisonError};

use state_space_search::puzzles::{Hanoi, Pancakes};
use state_space_search::visited::{BitSet, Fingerprints, Packed};
use state_space_search::{
    AStar, Bfs, BidirectionalBfs, Dfs, Dijkstra, ErrorKind, Limits, Result, Scratch, TwoBitBfs,
    from_fn, from_moves,
};

fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // Lets the test harness finish reporting the last test, which allocates.
    std::thread::sleep(std::time::Duration::from_millis(100));
    turn
}

type Search = fn(&Pancakes, Limits) -> Result<()>;

/// Each needs more memory than any test gives it.
const SEARCHES: &[Search] = &[
    |space, limits| Bfs::new(space).limits(limits).census().map(drop),
    |space, limits| Bfs::new(space).limits(limits).find(|_| false).map(drop),
    |space, limits| Bfs::new(space).limits(limits).visited(Packed::new()).find(|_| false).map(drop),
    |space, limits| {
        Bfs::new(space).limits(limits).visited(Fingerprints::new()).reachable().map(drop)
    },
    |space, limits| Bfs::new(space).limits(limits).visited(BitSet::new()).census().map(drop),
    |space, limits| Bfs::new(space).limits(limits).forget_old_layers().census().map(drop),
    |space, limits| Bfs::new(space).limits(limits).graph().map(drop),
    |space, limits| Bfs::new(space).limits(limits).all_paths(|_| false).map(drop),
    |space, limits| Dfs::new(space).limits(limits).reachable().map(drop),
    |space, limits| Dijkstra::new(space).limits(limits).distances().map(drop),
    |space, limits| {
        Dijkstra::new(space).limits(limits).visited(Packed::new()).find(|_| false).map(drop)
    },
    |space, limits| TwoBitBfs::new(space).limits(limits).census().map(drop),
    |space, limits| {
        let far = space.stack(&[2, 4, 6, 8, 10, 12, 14, 16, 1, 3, 5, 7, 9, 11, 13, 15])?;
        BidirectionalBfs::new(space).limits(limits).find(&far).map(drop)
    },
    #[cfg(feature = "parallel")]
    |space, limits| Bfs::new(space).limits(limits).parallel().find(|_| false).map(drop),
    #[cfg(feature = "parallel")]
    |space, limits| {
        Bfs::new(space).limits(limits).visited(Packed::new()).parallel().census().map(drop)
    },
];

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

/// Runs itself in a child process whose address space is limited.
#[test]
#[cfg(all(target_os = "linux", feature = "std"))]
fn running_out_of_memory_is_an_error() {
    let _turn = turn();
    if std::env::var_os("STARVED").is_none() {
        let script = "ulimit -v 200000 && exec \"$0\" --exact running_out_of_memory_is_an_error";
        let mut child = std::process::Command::new("sh");
        child.args(["-c", script]).arg(std::env::current_exe().unwrap());
        let output = child
            .envs([("STARVED", "1"), ("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")])
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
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
        assert_eq!((frames, peak == 0), (100, is_warm));
    }
}
