//! The layers of a puzzle as bars, counted in memory, on disk or on a cluster:
//! `cargo run --release --example census -- tiles 3x3`

mod support;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use state_space_search::visited::Packed;
use state_space_search::{Bfs, Census, Limits, Pack, Stats, TwoBitBfs, Unrank};
use support::Flag::{self, Switch, Valued};
use support::puzzle::{self, Job};
use support::{Args, Outcome, bad_input};

const HELP: &str = "\
Usage: census [OPTIONS] [PUZZLE SIZE...]

Counts the states at each depth of a puzzle (pancakes 9 by default).

  --memory MIB      use at most this much memory (default 8192, and 512 on disk)
  --seconds N       stop after N seconds
  --two-bit         keep two bits a rank and no queue
  --parallel        use every core (needs --features parallel)

On disk (needs --features disk):
  --disk DIR        keep the states in DIR, which must be new or empty
  --resume          carry on with the search in DIR

On a cluster (needs --features cluster), once for each process, and each with the
same random secret of 16 bytes or more in the environment variable CLUSTER_SECRET:
  --cluster LIST    every process's IP:PORT, separated by commas
  --index N         which of them this is, from 0
  --threads N       threads in each process (default 1)
  --timeout N       seconds to wait for a silent peer (default 30)";

const FLAGS: &[Flag] = &[
    Valued("--memory"),
    Valued("--seconds"),
    Switch("--two-bit"),
    Switch("--parallel"),
    Valued("--disk"),
    Switch("--resume"),
    Valued("--cluster"),
    Valued("--index"),
    Valued("--threads"),
    Valued("--timeout"),
];

/// With more layers than this, a bar stands for several.
const MAX_BARS: usize = 250;
const BAR_WIDTH: u64 = 50;

enum Engine {
    Packed,
    TwoBit,
    #[cfg(feature = "parallel")]
    ParallelPacked,
    #[cfg(feature = "parallel")]
    ParallelTwoBit,
    #[cfg(feature = "disk")]
    Disk {
        dir: String,
        resume: bool,
    },
    #[cfg(feature = "cluster")]
    Cluster(state_space_search::Cluster),
}

impl Engine {
    fn from_args(args: &Args) -> Outcome<Self> {
        let (two_bit, parallel, resume) =
            (args.flag("--two-bit"), args.flag("--parallel"), args.flag("--resume"));
        let (disk, cluster) = (args.value("--disk")?, args.value("--cluster")?);
        let (index, threads, timeout) =
            (args.number("--index")?, args.number("--threads")?, args.number("--timeout")?);
        if resume && disk.is_none() {
            return bad_input("--resume needs --disk DIR");
        }
        if cluster.is_none() && index.or(threads).or(timeout).is_some() {
            return bad_input("--index, --threads and --timeout need --cluster");
        }
        #[allow(unreachable_patterns, reason = "with every feature, the last arm is never needed")]
        match (disk, cluster, two_bit, parallel) {
            (None, None, false, false) => Ok(Self::Packed),
            (None, None, true, false) => Ok(Self::TwoBit),
            (Some(_), Some(_), ..) | (Some(_), _, true, _) | (Some(_), _, _, true) => {
                bad_input("--disk cannot be combined with another engine")
            }
            (_, Some(_), true, _) | (_, Some(_), _, true) => {
                bad_input("--cluster cannot be combined with another engine")
            }
            #[cfg(feature = "parallel")]
            (None, None, _, true) => {
                Ok(if two_bit { Self::ParallelTwoBit } else { Self::ParallelPacked })
            }
            #[cfg(feature = "disk")]
            (Some(dir), ..) => Ok(Self::Disk { dir, resume }),
            #[cfg(feature = "cluster")]
            (_, Some(list), ..) => {
                let Some(index) = index else { return bad_input("--cluster needs --index") };
                let address = |word| {
                    str::parse(word).or_else(|_| {
                        bad_input(format_args!("{} is not IP:PORT", support::input::quoted(word)))
                    })
                };
                let addresses: Vec<std::net::SocketAddr> =
                    support::input::words(&list).map(address).collect::<Outcome<_>>()?;
                // Other users of a machine can read a process's arguments, but not its environment.
                let secret = std::env::var_os("CLUSTER_SECRET").unwrap_or_default();
                if secret.len() < 16 {
                    return bad_input(
                        "--cluster needs a secret of 16 bytes or more in CLUSTER_SECRET",
                    );
                }
                let cluster = state_space_search::Cluster::new(index as usize, addresses)
                    .secret(secret.as_encoded_bytes());
                let timeout = Duration::from_secs(timeout.unwrap_or(30).into());
                Ok(Self::Cluster(cluster.threads(threads.unwrap_or(1) as usize).timeout(timeout)))
            }
            _ => bad_input("this build lacks that engine; add --all-features to the cargo command"),
        }
    }

    fn default_mebibytes(&self) -> u32 {
        #[cfg(feature = "disk")]
        if let Self::Disk { .. } = self {
            return 512;
        }
        8192
    }
}

struct Count<'a> {
    out: &'a mut dyn Write,
    engine: Engine,
    limits: Limits,
}

impl Job for Count<'_> {
    fn run<S: Pack<State: Send + Sync> + Unrank + Sync>(self, space: &S) -> Outcome {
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
        let census = match self.engine {
            Engine::Packed => census!(Bfs::new(space).visited(Packed::new())),
            Engine::TwoBit => census!(TwoBitBfs::new(space)),
            #[cfg(feature = "parallel")]
            Engine::ParallelPacked => census!(Bfs::new(space).visited(Packed::new()), parallel),
            #[cfg(feature = "parallel")]
            Engine::ParallelTwoBit => census!(TwoBitBfs::new(space), parallel),
            #[cfg(feature = "disk")]
            Engine::Disk { dir, resume } => {
                use state_space_search::DiskBfs;
                census!(if resume { DiskBfs::resume(space, dir) } else { DiskBfs::new(space, dir) })
            }
            #[cfg(feature = "cluster")]
            Engine::Cluster(cluster) => {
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
    support::run(&format!("{HELP}\n\n{}", puzzle::HELP), FLAGS, |args, out| {
        let engine = Engine::from_args(&args)?;
        let mebibytes = args.number("--memory")?.unwrap_or(engine.default_mebibytes());
        let mut limits = Limits::new().memory_bytes((mebibytes as usize).saturating_mul(1 << 20));
        if let Some(seconds) = args.number("--seconds")? {
            limits = limits.time(Duration::from_secs(seconds.into()));
        }
        puzzle::dispatch(
            args.rest().as_deref().unwrap_or("pancakes 9"),
            Count { out, engine, limits },
        )
    })
}
