//! Contests: several ways to do the same work, run in turn.

mod chart;
pub mod heap;

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use state_space_search::{StateSpace, from_moves};

/// The command line: `--rounds N`, `--chart FILE`, `--data DIRECTORY`, and words of which a contest's
/// name must contain one. Paths are from the root of the repository.
pub struct Options {
    filters: Vec<String>,
    rounds: usize,
    /// Where to draw the contests that are run.
    chart: Option<PathBuf>,
    panels: RefCell<Vec<chart::Panel>>,
    data: Option<PathBuf>,
}

impl Options {
    pub fn from_args() -> Self {
        let (filters, chart, panels, data) = Default::default();
        let mut options = Self { filters, rounds: 5, chart, panels, data };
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

    /// Prints a table. An untimed first round warms up and weighs the heap; in the timed ones the
    /// contenders take turns, so that a noisy minute falls on all alike.
    pub fn run(mut self, options: &Options) {
        if !options.wants(&self.name) {
            return;
        }
        let first_round = self.contenders.iter_mut().map(|(_, work)| {
            EXPANSIONS.set(0);
            let (answer, peak) = heap::peak_during(work);
            (answer, peak, EXPANSIONS.get())
        });
        let (answers, peaks, expansions): (Vec<A>, Vec<usize>, Vec<u64>) = first_round.collect();
        let mut rounds = Vec::new();
        let began = Instant::now();
        // Quick contests are the noisiest, and can afford more rounds.
        while rounds.len() < options.rounds || (began.elapsed().as_secs() < 3 && rounds.len() < 101)
        {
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

        println!("\n## {} ({} rounds)\n", self.name, rounds.len());
        println!(
            "| Contender | Seconds | Speed | Peak MiB | Bytes a state | Expansions |\n|---|--:|--:|--:|--:|--:|"
        );
        let mut bars = Vec::new();
        for (n, (name, _)) in self.contenders.iter().enumerate() {
            let seconds = median(rounds.iter().map(|times| times[n]));
            let speed = median(rounds.iter().map(|times| times[0] / times[n]));
            let mib = peaks[n] as f64 / f64::from(1 << 20);
            let each = match self.states {
                0 => String::new(),
                states => format!("{:.2}", peaks[n] as f64 / states as f64),
            };
            let work = if expansions[n] > 0 { expansions[n].to_string() } else { String::new() };
            println!("| {name} | {seconds:.4} | {speed:.2}x | {mib:.1} | {each} | {work} |");
            bars.push((*name, [speed, peaks[n] as f64 / self.states.max(1) as f64]));
        }
        if let Some(file) = &options.chart {
            options.panels.borrow_mut().push((self.name, bars));
            std::fs::write(file, chart::draw(&options.panels.borrow()))
                .expect("the chart can be written");
        }
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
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
