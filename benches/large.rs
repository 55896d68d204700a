//! Our own engines against one another on large spaces: threads, two bits, forgetting, disk,
//! cluster.
//!
//! `cargo bench --all-features --bench large -- [WORD]... [--rounds N]`

mod support;

use std::cell::Cell;
use std::hint::black_box;
use std::net::{SocketAddr, TcpListener};
use std::process::{Command, Stdio};

use state_space_search::puzzles::{Hanoi, Pancakes, SlidingTiles, TwoJugs};
use state_space_search::visited::{BitSet, Fingerprints, Hashed, Packed, ParallelSet};
use state_space_search::{
    Bfs, Census, Cluster, ClusterBfs, DiskBfs, Limits, Rank, StateSpace, TwoBitBfs, VisitedSet,
};
use support::{Contest, Options};

fn main() {
    if let Ok(place) = std::env::var(MEMBER) {
        return member(&place);
    }
    let options = Options::from_args();
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    threads(&options);
    two_bits(&options);
    leaner(&options);
    disk(&options);
    cluster(&options);
}

fn census<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> Census {
    Bfs::new(space).visited(set).census().unwrap()
}

fn one_and_two<'a, S, V>(
    name: &str,
    space: &'a S,
    states: u64,
    set: fn() -> V,
) -> Contest<'a, Census>
where
    S: StateSpace<State: Send + Sync> + Sync,
    V: ParallelSet<S> + 'a,
{
    Contest::new(&format!("threads: {name}"), states)
        .with("one thread", move || census(space, set()))
        .with("two threads", move || Bfs::new(space).visited(set()).parallel().census().unwrap())
}

const TWICE: &str = "two searches side by side";

/// Does the work on each of two threads, which share nothing. Double its speed is what the machine
/// gains from its second core.
fn twice(work: impl Fn() -> Census + Sync) -> Census {
    rayon::join(&work, &work).0
}

fn threads(options: &Options) {
    let pancakes = black_box(Pancakes::new(11).unwrap());
    let states = pancakes.rank_count();
    one_and_two("11 pancakes, Hashed", &pancakes, states, Hashed::new)
        .with(TWICE, || twice(|| census(&pancakes, Hashed::new())))
        .run(options);
    one_and_two("11 pancakes, Packed", &pancakes, states, Packed::new)
        .with(TWICE, || twice(|| census(&pancakes, Packed::new())))
        .run(options);
    one_and_two("11 pancakes, BitSet", &pancakes, states, BitSet::new).run(options);
    let jugs = black_box(TwoJugs::new(99_991, 100_000).unwrap());
    one_and_two("two jugs, Hashed", &jugs, jugs.rank_count(), Hashed::new).run(options);
    one_and_two("two jugs, BitSet", &jugs, jugs.rank_count(), BitSet::new).run(options);
}

/// The layers of 12 pancakes, from CayleyPy (MIT).
const PANCAKES_12: [u64; 15] = [
    1, 11, 110, 1099, 9883, 77937, 533397, 3064788, 14141929, 49337252, 118420043, 169332213,
    111050066, 13032704, 167,
];

fn two_bits(options: &Options) {
    let tiles = black_box(SlidingTiles::new(3, 4).unwrap());
    Contest::new("two bits: 3x4 tiles", tiles.rank_count())
        .with("BitSet", || census(&tiles, BitSet::new()))
        .with("TwoBitBfs", || TwoBitBfs::new(&tiles).census().unwrap())
        .with("TwoBitBfs, two threads", || TwoBitBfs::new(&tiles).parallel().census().unwrap())
        .run(options);
    let pancakes = black_box(Pancakes::new(12).unwrap());
    Contest::new("two bits: 12 pancakes", pancakes.rank_count())
        .with("TwoBitBfs, two threads", || {
            assert_eq!(
                TwoBitBfs::new(&pancakes).parallel().census().unwrap().layers(),
                PANCAKES_12
            );
        })
        .run(options);
}

fn leaner(options: &Options) {
    let hanoi = black_box(Hanoi::new(12).unwrap());
    Contest::new("leaner: Hanoi, 12 discs", hanoi.rank_count())
        .with("Packed", || census(&hanoi, Packed::new()))
        .with("forget_old_layers", || {
            Bfs::new(&hanoi).visited(Packed::new()).forget_old_layers().census().unwrap()
        })
        .run(options);
    let words = support::words();
    Contest::new("leaner: half a million Vec<u8> states", 531_441)
        .with("Hashed", || census(&words, Hashed::new()).total())
        .with("Fingerprints", || census(&words, Fingerprints::new()).total())
        .run(options);
}

/// A census on disk within `mebibytes`. It raises `peak` to the most bytes seen in the directory.
fn on_disk(space: &impl state_space_search::Pack, mebibytes: usize, peak: &Cell<u64>) -> Census {
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let weigh = |_: &_| {
        let files = std::fs::read_dir(&dir).unwrap().flatten();
        peak.set(peak.get().max(files.flat_map(|file| file.metadata()).map(|it| it.len()).sum()));
    };
    DiskBfs::new(space, &dir)
        .limits(Limits::new().memory_bytes(mebibytes << 20))
        .on_progress(weigh)
        .census()
        .unwrap()
}

fn disk(options: &Options) {
    let (tiles, peak) = (black_box(SlidingTiles::new(3, 4).unwrap()), Cell::new(0));
    Contest::new("disk: 3x4 tiles", tiles.rank_count())
        .with("Packed", || census(&tiles, Packed::new()))
        .with("DiskBfs, 256 MiB", || on_disk(&tiles, 256, &peak))
        .run(options);
    if peak.get() > 0 {
        println!("\nPeak disk use: {} MiB", peak.get() >> 20);
    }
    // The larger space is searched once and the smaller ten times, so equal times mean equal
    // times a state.
    let repeated = |n: u32, times: usize| {
        let pancakes = Pancakes::new(n).unwrap();
        (0..times).map(|_| on_disk(&pancakes, 2, &peak).total()).sum::<u64>()
    };
    Contest::new("disk, tenfold: pancakes in 2 MiB", 3_628_800)
        .with("9 pancakes, ten times", || repeated(9, 10))
        .with("10 pancakes", || repeated(10, 1))
        .run(options);
}

/// Set to an index and the addresses, it makes this program one process of a cluster.
const MEMBER: &str = "CLUSTER_MEMBER";

fn member(place: &str) {
    let mut words = place.split(' ');
    let index = words.next().unwrap().parse().unwrap();
    let cluster = Cluster::new(index, words.map(|word| word.parse::<SocketAddr>().unwrap()))
        .secret("for a benchmark on 127.0.0.1");
    let hanoi = Hanoi::new(13).unwrap();
    let (census, peak) = support::heap::peak_during(|| ClusterBfs::new(&hanoi, cluster).census());
    println!("{} {peak}", census.unwrap().total());
}

/// The states that `count` processes find. `peak` becomes the most heap that any of them held.
fn processes(count: usize, peak: &Cell<u64>) -> u64 {
    let listeners: Vec<_> = (0..count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    let addresses: Vec<_> =
        listeners.into_iter().map(|it| it.local_addr().unwrap().to_string()).collect();
    let start = |index| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .env(MEMBER, format!("{index} {}", addresses.join(" ")))
            .stdout(Stdio::piped())
            .spawn()
    };
    let mut states = 0;
    for child in (0..count).map(start).collect::<Vec<_>>() {
        let output = String::from_utf8(child.unwrap().wait_with_output().unwrap().stdout).unwrap();
        let (total, bytes) = output.trim().split_once(' ').unwrap();
        states = total.parse().unwrap();
        peak.set(peak.get().max(bytes.parse().unwrap()));
    }
    states
}

fn cluster(options: &Options) {
    let (one, two) = (Cell::new(0), Cell::new(0));
    Contest::new("cluster: Hanoi, 13 discs", 0)
        .with("one process", || processes(1, &one))
        .with("two processes", || processes(2, &two))
        .run(options);
    if one.get() > 0 {
        println!("\nPeak MiB in a process: {} alone, {} of two", one.get() >> 20, two.get() >> 20);
    }
}
