//! Contests: several ways to do the same work, run in turn.

mod chart;
pub mod heap;

use std::fmt::Debug;
use std::hint::black_box;
use std::time::Instant;

use state_space_search::{StateSpace, from_moves};

/// The command line: `--rounds N`, `--chart FILE`, and words of which a contest's name must contain one.
pub struct Options {
    filters: Vec<String>,
    rounds: usize,
    /// Where to draw the contest, of which there should be one.
    chart: Option<String>,
}

impl Options {
    pub fn from_args() -> Self {
        let mut options = Self { filters: Vec::new(), rounds: 5, chart: None };
        let mut args = std::env::args().skip(1);
        while let Some(arg) = args.next() {
            if arg == "--rounds" {
                let rounds = args.next().and_then(|n| n.parse().ok()).filter(|&n| n > 0);
                options.rounds = rounds.expect("--rounds takes a positive number");
            } else if arg == "--chart" {
                options.chart = args.next();
            } else if !arg.starts_with("--") {
                options.filters.push(arg);
            }
        }
        options
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|word| name.contains(word))
    }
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
        let first_round = self.contenders.iter_mut().map(|(_, work)| heap::peak_during(work));
        let (answers, peaks): (Vec<A>, Vec<usize>) = first_round.unzip();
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
            "| Contender | Seconds | Speed | Peak MiB | Bytes a state |\n|---|--:|--:|--:|--:|"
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
            println!("| {name} | {seconds:.4} | {speed:.2}x | {mib:.1} | {each} |");
            bars.push((*name, [speed, peaks[n] as f64 / self.states.max(1) as f64]));
        }
        if let Some(file) = &options.chart {
            std::fs::write(file, chart::draw(&self.name, &bars)).expect("the chart can be written");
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
