//! The travelling salesman with time windows, by an anytime beam with dominance:
//! `cargo run --release --example tours -- examples/tours.txt`

mod support;
#[path = "formats/timetable.rs"]
mod timetable;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use state_space_search::visited::Dominance;
use state_space_search::{AnytimeBeam, Limits, StateSpace, Weighted};
use support::Flag::Valued;
use support::{Span, bad_input, input};
use timetable::{MOST_CITIES, Timetable};

const HELP: &str = "\
Usage: tours [OPTIONS] [FILE]

Prints the least travel time of a tour that leaves city 0, visits each other city
within its window and is back before city 0 closes, and then that tour. Waiting for
a window to open is free. Each better tour is reported on standard error.

FILE or standard input (up to 4 MiB) has the number of cities, up to 256, then a row
of travel times from each city, then when each opens and closes. Times go up to
10000000000 and may have decimals after a point. They are rounded to nine decimals,
or to thirteen digits of the longest trip or latest opening.
# begins a comment.

  --seconds N   give up after N seconds (default 60), and show the best tour so far
                and a time that no tour is below";

const MAX_BYTES: usize = 4 << 20;

/// A set of cities.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Cities([u64; MOST_CITIES / 64]);

impl Cities {
    fn toggled(mut self, city: usize) -> Self {
        self.0[city / 64] ^= 1 << (city % 64);
        self
    }

    fn iter(self) -> impl Iterator<Item = usize> {
        (0..).step_by(64).zip(self.0).flat_map(|(first, mut word)| {
            std::iter::from_fn(move || {
                let city = (word != 0).then(|| first + word.trailing_zeros() as usize)?;
                word &= word - 1;
                Some(city)
            })
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Salesman {
    /// The cities that he has still to arrive at. City 0 is the last of them.
    left: Cities,
    at: usize,
    time: u64,
}

struct Tours {
    table: Timetable,
    /// The least time from each city to each other, by way of any others.
    quickest: Vec<Vec<u64>>,
    /// The shortest trip into and out of each city that the windows allow.
    least_in: Vec<u64>,
    least_out: Vec<u64>,
}

impl Tours {
    fn new(table: Timetable) -> Self {
        let Timetable { travel, windows, .. } = &table;
        let cities = 0..windows.len();
        // Floyd and Warshall's algorithm, since a detour may be quicker than the direct way.
        let mut quickest = travel.clone();
        for via in cities.clone() {
            let onwards = quickest[via].clone();
            for row in &mut quickest {
                let there = row[via];
                row.iter_mut()
                    .zip(&onwards)
                    .for_each(|(time, rest)| *time = (there + rest).min(*time));
            }
        }
        let trip = |from: usize, to: usize| {
            (from != to && windows[from][0] + travel[from][to] <= windows[to][1])
                .then(|| travel[from][to])
        };
        let least = |trip: &dyn Fn(usize, usize) -> Option<u64>| {
            let of = |city| cities.clone().filter_map(|other| trip(city, other)).min().unwrap_or(0);
            cities.clone().map(of).collect()
        };
        let (least_in, least_out) = (least(&|city, other| trip(other, city)), least(&trip));
        Self { table, quickest, least_in, least_out }
    }

    /// Each city that is left must be entered once. Each but city 0 must be left once, and so must this one.
    fn estimate(&self, &Salesman { left, at, .. }: &Salesman) -> u64 {
        let entering: u64 = left.iter().map(|city| self.least_in[city]).sum();
        let leaving = left.iter().map(|city| self.least_out[if city == 0 { at } else { city }]);
        entering.max(leaving.sum())
    }
}

impl StateSpace for Tours {
    type State = Salesman;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = Salesman> {
        let windows = &self.table.windows;
        let all = (0..windows.len()).fold(Cities::default(), Cities::toggled);
        // With no other city to visit, he is home already.
        let left = if windows.len() > 1 { all } else { Cities::default() };
        [Salesman { left, at: 0, time: windows[0][0] }]
    }

    fn successors(&self, now: &Salesman, mut emit: impl FnMut((), Salesman)) {
        let Timetable { travel, windows, .. } = &self.table;
        for at in now.left.iter() {
            let (left, [opens, closes]) = (now.left.toggled(at), windows[at]);
            let time = (now.time + travel[now.at][at]).max(opens);
            let can_reach = |city: usize| time + self.quickest[at][city] <= windows[city][1];
            if time <= closes
                && (at != 0 || left == Cities::default())
                && left.iter().all(can_reach)
            {
                emit((), Salesman { left, at, time });
            }
        }
    }
}

impl Weighted for Tours {
    type Cost = u64;

    fn cost(&self, from: &Salesman, (): &(), to: &Salesman) -> u64 {
        self.table.travel[from.at][to.at]
    }
}

fn main() -> ExitCode {
    support::run(HELP, &[Valued("--seconds")], |args, out| {
        let seconds = args.number("--seconds")?.unwrap_or(60);
        let name = args.rest().filter(|name| name != "-");
        if name.is_none() && io::stdin().is_terminal() {
            return bad_input("give a file or pipe one in; see --help");
        }
        let tours =
            Tours::new(timetable::parse(Span::new(&input::read(name.as_deref(), MAX_BYTES)?))?);
        let time = |ticks: u64| ticks as f64 / tours.table.ticks;

        // Whoever stands in the same city with the same ones left, but earlier, can make every trip too.
        let earlier = Dominance::new(|it: &Salesman| (it.left, it.at), |a, b| a.time <= b.time);
        let bar = support::progress_bar(1000 * u64::from(seconds));
        let mut beam = AnytimeBeam::new(&tours, |salesman| tours.estimate(salesman))
            .visited(earlier)
            .limits(Limits::new().time(Duration::from_secs(seconds.into())))
            .on_progress(|stats| {
                bar.set_position(stats.elapsed.unwrap_or_default().as_millis() as u64);
                bar.set_message(stats.to_string());
            });
        let mut paths = beam.improving(|salesman| salesman.left == Cities::default());
        let mut ending = Ok(());
        while let Some(path) = paths.next() {
            ending = path.map(|path| {
                let (cost, bound) = (time(path.cost()), time(paths.lower_bound()));
                let _ =
                    bar.suspend(|| writeln!(io::stderr(), "found {cost}; none is below {bound}"));
            });
        }
        bar.finish_and_clear();

        if let Some(path) = paths.best() {
            let cities: Vec<String> = path.states().iter().map(|it| it.at.to_string()).collect();
            let doubt = if ending.is_ok() { "" } else { "at most " };
            writeln!(out, "{doubt}{}\n{}", time(path.cost()), cities.join(" "))?;
        } else if ending.is_ok() {
            writeln!(out, "no tour keeps to the windows")?;
        }
        if ending.is_err() {
            writeln!(out, "at least {}", time(paths.lower_bound()))?;
            out.flush()?;
        }
        Ok(ending?)
    })
}
