//! The layers of a puzzle as bars, counted in memory, on disk or on a cluster:
//! `cargo run --release --example census -- tiles 3x3`

mod support;

use std::io::Write;
use std::process::ExitCode;

use state_space_search::visited::Packed;
use state_space_search::{Bfs, Census, Limits, Pack, Stats, TwoBitBfs, Undirected, Unrank};
use support::Flag::Switch;
use support::place::{self, Place};
use support::puzzle::{self, Job};
use support::{Outcome, bad_input};

const HELP: &str = "\
Usage: census [OPTIONS] [PUZZLE SIZE...]

Counts the states at each depth of a puzzle (pancakes 9 by default).

  --memory MIB      use at most this much memory (default 8192, and 512 on disk)
  --seconds N       stop after N seconds
  --two-bit         keep two bits a rank and no queue
  --parallel        use every core (needs --features parallel)";

/// With more layers than this, a bar stands for several.
const MAX_BARS: usize = 250;
const BAR_WIDTH: u64 = 50;

struct Count<'a> {
    out: &'a mut dyn Write,
    place: Place,
    two_bit: bool,
    parallel: bool,
    limits: Limits,
}

impl Job for Count<'_> {
    fn run<S: Pack<State: Send + Sync> + Unrank + Sync>(self, space: &S) -> Outcome {
        self.count(space, TwoBitBfs::new(space))
    }

    fn run_undirected<S>(self, space: &S) -> Outcome
    where
        S: Pack<State: Send + Sync> + Unrank + Undirected + Sync,
    {
        self.count(space, TwoBitBfs::new(space).look_backwards())
    }
}

impl Count<'_> {
    fn count<S>(self, space: &S, two_bit_bfs: TwoBitBfs<S>) -> Outcome
    where
        S: Pack<State: Send + Sync> + Unrank + Sync,
    {
        let bar = support::progress_bar(space.rank_count());
        let show = |stats: &Stats| {
            bar.set_position(stats.states);
            bar.set_message(stats.to_string());
        };
        // Every engine takes the same options and the same question.
        macro_rules! census {
            ($engine:expr $(, $option:ident)?) => {
                $engine.limits(self.limits).on_progress(show)$(.$option())?.census()?
            };
        }
        let census = match (self.place, self.two_bit, self.parallel) {
            (Place::Memory, false, false) => census!(Bfs::new(space).visited(Packed::new())),
            (Place::Memory, true, false) => census!(two_bit_bfs),
            #[cfg(feature = "parallel")]
            (Place::Memory, false, true) => {
                census!(Bfs::new(space).visited(Packed::new()), parallel)
            }
            #[cfg(feature = "parallel")]
            (Place::Memory, true, true) => census!(two_bit_bfs, parallel),
            #[cfg(not(feature = "parallel"))]
            (Place::Memory, _, true) => return bad_input(place::NOT_BUILT),
            #[cfg(feature = "disk")]
            (Place::Disk { dir, resume }, ..) => {
                use state_space_search::DiskBfs;
                census!(if resume { DiskBfs::resume(space, dir) } else { DiskBfs::new(space, dir) })
            }
            #[cfg(feature = "cluster")]
            (Place::Cluster(cluster), ..) => {
                census!(state_space_search::ClusterBfs::new(space, cluster))
            }
        };
        drop(bar);
        draw(self.out, &census)
    }
}

fn draw(out: &mut dyn Write, census: &Census) -> Outcome {
    let (layers, total) = (census.layers(), census.total());
    let step = layers.len().div_ceil(MAX_BARS);
    let bars: Vec<(String, u64)> = (0..layers.len())
        .step_by(step)
        .map(|first| {
            let last = (first + step).min(layers.len()) - 1;
            (
                if first == last { first.to_string() } else { format!("{first}-{last}") },
                layers[first..=last].iter().sum(),
            )
        })
        .collect();
    let widest = bars.iter().map(|bar| bar.1).fold(1, u64::max);
    let (left, right) =
        (bars.iter().map(|bar| bar.0.len()).fold(0, usize::max), widest.to_string().len());
    for (depths, count) in bars {
        let bar = "#".repeat((count * BAR_WIDTH).div_ceil(widest) as usize);
        writeln!(out, "{depths:>left$}  {count:>right$}  {bar}")?;
    }
    Ok(writeln!(
        out,
        "{} in {}",
        support::plural(total, "state"),
        support::plural(layers.len() as u64, "layer")
    )?)
}

fn main() -> ExitCode {
    let help = [HELP, place::HELP, puzzle::HELP].join("\n\n");
    let flags = [&[Switch("--two-bit"), Switch("--parallel")], place::FLAGS].concat();
    support::run(&help, &flags, |args, out| {
        let (two_bit, parallel) = (args.flag("--two-bit"), args.flag("--parallel"));
        for other in ["--disk", "--cluster"] {
            if args.flag(other) && (two_bit || parallel) {
                return bad_input(format_args!("{other} cannot be combined with another engine"));
            }
        }
        let place = Place::from_args(&args)?;
        let limits = place.limits(&args)?;
        puzzle::dispatch(
            args.rest().as_deref().unwrap_or("pancakes 9"),
            Count { out, place, two_bit, parallel, limits },
        )
    })
}
