//! Our own engines against one another on large spaces: two bits, forgetting, disk,
//! cluster, and serialized states on both.
//!
//! `cargo bench --all-features --bench large -- [WORD]... [--rounds N]`

mod support;
#[path = "../examples/models/two_phase.rs"]
mod two_phase;

use std::cell::Cell;
use std::hint::black_box;
use std::net::{SocketAddr, TcpListener};
use std::process::{Command, Stdio};

use state_space_search::puzzles::{Hanoi, Pancakes, SlidingTiles};
use state_space_search::visited::{BitSet, Compressed, Fingerprints, Hashed, Packed};
use state_space_search::{
    Bfs, Census, Cluster, ClusterBfs, DiskBfs, Limits, Portable, Rank, StateSpace, TwoBitBfs,
    VisitedSet, from_fn,
};
use support::{Contest, Options};
use two_phase::{Transaction, commit_steps};

fn main() {
    if let Ok(job) = std::env::var(JOB) {
        return work(&job);
    }
    let options = Options::from_args();
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    two_bits(&options);
    leaner(&options);
    disk(&options);
    cluster(&options);
    [7, 9].into_iter().for_each(|managers| serialized(&options, managers));
}

fn census<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> Census {
    Bfs::new(space).visited(set).census().unwrap()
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
        .with("TwoBitBfs", || TwoBitBfs::new(&tiles).look_backwards().census().unwrap())
        .with("TwoBitBfs, two threads", || {
            TwoBitBfs::new(&tiles).look_backwards().parallel().census().unwrap()
        })
        .run(options);
    let pancakes = black_box(Pancakes::new(12).unwrap());
    Contest::new("two bits: 12 pancakes", pancakes.rank_count())
        .with("TwoBitBfs, two threads", || {
            assert_eq!(
                TwoBitBfs::new(&pancakes).look_backwards().parallel().census().unwrap().layers(),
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

fn bytes_in(dir: &std::path::Path) -> u64 {
    let files = std::fs::read_dir(dir).unwrap().flatten();
    files.flat_map(|file| file.metadata()).map(|it| it.len()).sum()
}

/// A census on disk within `mebibytes`. It raises `peak` to the most bytes seen in the directory.
fn on_disk(space: &impl Portable, mebibytes: usize, peak: &Cell<u64>) -> Census {
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let weigh = |_: &_| peak.set(peak.get().max(bytes_in(dir.path())));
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

/// Set to a job, an index and the addresses, it makes this program one process of that job.
const JOB: &str = "BENCHMARK_JOB";

/// Does one process's part, and prints the states, its peak memory and what it left on disk.
fn work(job: &str) {
    let words: Vec<&str> = job.split(' ').collect();
    let [size, index] = [words[1], words[2]].map(|word| word.parse::<usize>().unwrap());
    let cluster =
        Cluster::new(index, words[3..].iter().map(|it| it.parse::<SocketAddr>().unwrap()))
            .secret("for a benchmark on 127.0.0.1");
    if words[0] == "hanoi" {
        let hanoi = Hanoi::new(size as u32).unwrap();
        let (census, peak) =
            support::heap::peak_during(|| ClusterBfs::new(&hanoi, cluster).census());
        return println!("{} {peak} 0", census.unwrap().total());
    }
    let protocol = from_fn(Transaction::new(size), commit_steps).serialized();
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let census = match words[0] {
        "compressed" => Bfs::new(&protocol).visited(Compressed::new()).census(),
        // The rest of 64 MiB is for the stack, the allocator and the space's own successors.
        "disk" => {
            DiskBfs::new(&protocol, &dir).limits(Limits::new().memory_bytes(60 << 20)).census()
        }
        _ => ClusterBfs::new(&protocol, cluster).census(),
    };
    println!("{} {} {}", census.unwrap().total(), peak_resident_bytes(), bytes_in(dir.path()));
}

/// The most memory that this process has held, its code included, or 0 if the system does not tell.
fn peak_resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    line.map_or(0, |line| line.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10)
}

/// The most memory that any process of a job held, and the most that any left on disk.
#[derive(Default)]
struct Peaks {
    memory: Cell<u64>,
    disk: Cell<u64>,
}

/// The states that `count` processes find.
fn processes(job: &str, count: usize, peaks: &Peaks) -> u64 {
    let listeners: Vec<_> = (0..count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    let addresses: Vec<_> =
        listeners.into_iter().map(|it| it.local_addr().unwrap().to_string()).collect();
    let start = |index| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .env(JOB, format!("{job} {index} {}", addresses.join(" ")))
            .stdout(Stdio::piped())
            .spawn()
    };
    let mut states = 0;
    for child in (0..count).map(start).collect::<Vec<_>>() {
        let output = String::from_utf8(child.unwrap().wait_with_output().unwrap().stdout).unwrap();
        let figures: Vec<u64> = output.split_whitespace().map(|it| it.parse().unwrap()).collect();
        states = figures[0];
        peaks.memory.set(peaks.memory.get().max(figures[1]));
        peaks.disk.set(peaks.disk.get().max(figures[2]));
    }
    states
}

fn cluster(options: &Options) {
    let [one, two] = <[Peaks; 2]>::default();
    Contest::new("cluster: Hanoi, 13 discs", 0)
        .with("one process", || processes("hanoi 13", 1, &one))
        .with("two processes", || processes("hanoi 13", 2, &two))
        .run(options);
    let [one, two] = [one, two].map(|peaks| peaks.memory.get() >> 20);
    if one > 0 {
        println!("\nPeak MiB in a process: {one} alone, {two} of two");
    }
}

/// Each contender has processes of its own, so that all their memory can be weighed.
fn serialized(options: &Options, managers: u32) {
    let contenders = [
        ("Compressed", "compressed", 1),
        ("DiskBfs, 60 MiB", "disk", 1),
        ("ClusterBfs, one process", "cluster", 1),
        ("ClusterBfs, two processes", "cluster", 2),
    ];
    let (name, peaks) =
        (format!("serialized: two-phase commit, {managers} managers"), <[Peaks; 4]>::default());
    if !options.wants(&name) {
        return;
    }
    let states = [6_u64, 4, 2].map(|base| base.pow(managers)).iter().sum();
    let mut contest = Contest::new(&name, 0);
    for ((name, job, count), peaks) in contenders.into_iter().zip(&peaks) {
        let job = format!("{job} {managers}");
        contest = contest.with(name, move || assert_eq!(processes(&job, count, peaks), states));
    }
    contest.run(options);
    println!(
        "\n| Contender | Peak MiB of a whole process | Bytes a state left on disk |\n|---|--:|--:|"
    );
    for ((name, ..), Peaks { memory, disk }) in contenders.into_iter().zip(peaks) {
        let mib = memory.get() as f64 / f64::from(1 << 20);
        println!("| {name} | {mib:.1} | {:.1} |", disk.get() as f64 / states as f64);
    }
}
