//! Contests: several ways to do the same work, run in turn.

pub mod heap;

use std::cell::Cell;
use std::fmt::Debug;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use state_space_search::{StateSpace, from_moves};

/// The command line: `--rounds N`, `--chart FILE`, `--data DIRECTORY`, `--save`, and words of which a
/// contest's name must contain one. Paths are from the root of the repository.
pub struct Options {
    filters: Vec<String>,
    rounds: usize,
    /// Where the everyday benchmark draws its rows.
    pub chart: Option<PathBuf>,
    data: Option<PathBuf>,
    /// Whether the counts of instructions become the baseline.
    pub save: bool,
}

impl Options {
    pub fn from_args() -> Self {
        let (filters, chart, data) = Default::default();
        let mut options = Self { filters, rounds: 5, chart, data, save: false };
        let from_root =
            |path| PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join::<String>(path);
        let mut args = std::env::args().skip(1);
        while let Some(arg) = args.next() {
            if arg == "--rounds" {
                let rounds = args.next().and_then(|n| n.parse().ok()).filter(|&n| n > 0);
                options.rounds = rounds.expect("--rounds takes a positive number");
            } else if arg == "--chart" {
                options.chart = args.next().map(from_root);
            } else if arg == "--data" {
                options.data = args.next().map(from_root);
            } else if arg == "--save" {
                options.save = true;
            } else if !arg.starts_with("--") {
                options.filters.push(arg);
            }
        }
        options
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|word| name.contains(word))
    }

    /// The text of a published data file, if `--data` was given.
    #[allow(dead_code, reason = "not every benchmark reads data")]
    pub fn data(&self, file: &str) -> Option<String> {
        let Some(path) = self.data.as_ref().map(|directory| directory.join(file)) else {
            println!("\nWithout --data, the contests on {file} are left out.");
            return None;
        };
        Some(std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}")))
    }
}

thread_local! {
    static EXPANSIONS: Cell<u64> = const { Cell::new(0) };
}

/// Adds to the expansions that are shown for the contender at work.
#[inline]
#[allow(dead_code, reason = "not every benchmark counts them")]
pub fn count_expansions(count: u64) {
    EXPANSIONS.set(EXPANSIONS.get() + count);
}

/// How one contender did. Times and speeds are medians over the rounds.
pub struct Outcome {
    pub name: &'static str,
    pub rounds: usize,
    pub seconds: f64,
    /// The first contender's time over this one's.
    pub speed: f64,
    /// The most heap bytes that it held.
    pub peak: usize,
    pub expansions: u64,
}

type Work<'a, A> = Box<dyn FnMut() -> A + 'a>;

/// The first contender is the one that the others are measured against.
pub struct Contest<'a, A> {
    name: String,
    states: u64,
    contenders: Vec<(&'static str, Work<'a, A>)>,
}

impl<'a, A: PartialEq + Debug> Contest<'a, A> {
    /// `states` is what the bytes are divided by, or 0 if there is no such number.
    pub fn new(name: &str, states: u64) -> Self {
        Self { name: name.to_owned(), states, contenders: Vec::new() }
    }

    pub fn with(mut self, name: &'static str, work: impl FnMut() -> A + 'a) -> Self {
        self.contenders.push((name, Box::new(work)));
        self
    }

    /// Goes on for `time`, or for the rounds asked for if they take longer. An untimed first round
    /// warms up and weighs the heap; in the timed ones the contenders take turns, so that a noisy
    /// minute falls on all alike.
    pub fn measure(&mut self, options: &Options, time: Duration) -> Vec<Outcome> {
        let first_round = self.contenders.iter_mut().map(|(_, work)| {
            EXPANSIONS.set(0);
            let (answer, peak) = heap::peak_during(work);
            (answer, peak, EXPANSIONS.get())
        });
        let (answers, peaks, expansions): (Vec<A>, Vec<usize>, Vec<u64>) = first_round.collect();
        let mut rounds = Vec::new();
        let began = Instant::now();
        // Quick contests are the noisiest, and can afford more rounds.
        while rounds.len() < options.rounds || (began.elapsed() < time && rounds.len() < 101) {
            let times = self.contenders.iter_mut().map(|(name, work)| {
                heap::settle();
                let start = Instant::now();
                let answer = black_box(work());
                let seconds = start.elapsed().as_secs_f64();
                assert_eq!(answer, answers[0], "{name} disagrees on {}", self.name);
                seconds
            });
            rounds.push(times.collect::<Vec<f64>>());
        }
        let outcomes = self.contenders.iter().enumerate().map(|(n, &(name, _))| Outcome {
            name,
            rounds: rounds.len(),
            seconds: median(rounds.iter().map(|times| times[n])),
            speed: median(rounds.iter().map(|times| times[0] / times[n])),
            peak: peaks[n],
            expansions: expansions[n],
        });
        outcomes.collect()
    }

    /// Measures the contenders and prints a table, if the options ask for this contest.
    pub fn run(mut self, options: &Options) {
        if !options.wants(&self.name) {
            return;
        }
        let outcomes = self.measure(options, Duration::from_secs(3));
        println!("\n## {} ({} rounds)\n", self.name, outcomes[0].rounds);
        println!(
            "| Contender | Seconds | Speed | Peak MiB | Bytes a state | Expansions |\n|---|--:|--:|--:|--:|--:|"
        );
        for Outcome { name, seconds, speed, peak, expansions, .. } in outcomes {
            let mib = peak as f64 / f64::from(1 << 20);
            let each = match self.states {
                0 => String::new(),
                states => format!("{:.2}", peak as f64 / states as f64),
            };
            let work = if expansions > 0 { expansions.to_string() } else { String::new() };
            println!("| {name} | {seconds:.4} | {speed:.2}x | {mib:.1} | {each} | {work} |");
        }
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}

/// A seeded stream of numbers below a bound.
#[allow(dead_code, reason = "not every benchmark draws its input")]
pub fn random(mut seed: u64) -> impl FnMut(u64) -> u64 {
    move |bound| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % bound
    }
}

/// A space of 531,441 states that own heap memory: a lock with six wheels of nine digits.
pub fn words() -> impl StateSpace<State = Vec<u8>, Action = ()> + Sync {
    from_moves(vec![0_u8; 6], |word, emit| {
        for wheel in 0..word.len() {
            let mut next = word.clone();
            next[wheel] = (next[wheel] + 1) % 9;
            emit((), next);
        }
    })
}
