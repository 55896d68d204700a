//! Every visited set on one puzzle: `cargo run --release --example compare -- hanoi 11`

mod support;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use state_space_search::compare::Comparison;
use state_space_search::visited::{BitSet, Bloom, Fingerprints, Hashed, Packed};
use state_space_search::{ErrorKind, Limits, Pack, Unrank};
use support::Flag::{Switch, Valued};
use support::puzzle::{self, Job};
use support::{Outcome, input};

const HELP: &str = "\
Usage: compare [OPTIONS] [PUZZLE SIZE...]

Takes a census of a puzzle (pancakes 9 by default) with each visited set.

  --csv           print CSV
  --seconds N     stop each set after N seconds (default 60)
  --memory MIB    stop each set at this much memory (default 4096)";

struct Compare<'a> {
    out: &'a mut dyn Write,
    puzzle: &'a str,
    csv: bool,
    seconds: u32,
    memory: usize,
}

impl Job for Compare<'_> {
    fn run<S: Pack + Unrank>(self, space: &S) -> Outcome {
        let bar = support::progress_bar(space.rank_count());
        let bloom_bytes = space.rank_count().saturating_mul(2).min(self.memory as u64 / 2);
        let report = Comparison::new(space)
            .limits(
                Limits::new()
                    .time(Duration::from_secs(self.seconds.into()))
                    .memory_bytes(self.memory),
            )
            .set("Hashed", Hashed::new())
            .set("Packed", Packed::new())
            .set("BitSet", BitSet::new())
            .set("Fingerprints", Fingerprints::new())
            .set("Bloom", Bloom::new(bloom_bytes as usize))
            .run_with_progress(|name, stats| {
                bar.set_position(stats.states);
                bar.set_message(format!("{name}: {stats}"));
            });
        drop(bar);
        if self.csv {
            return Ok(write!(self.out, "{}", report.to_csv())?);
        }
        let name = input::words(self.puzzle).collect::<Vec<_>>().join(" ");
        writeln!(self.out, "{name}\n{report}")?;
        let limits = [(ErrorKind::TimeLimit, "--seconds"), (ErrorKind::MemoryLimit, "--memory")];
        for (kind, flag) in limits {
            if report.rows().iter().any(|row| row.census().is_err_and(|it| it.kind() == kind)) {
                writeln!(self.out, "Raise {flag} to let more sets finish.")?;
            }
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    let flags = [Switch("--csv"), Valued("--seconds"), Valued("--memory")];
    support::run(&format!("{HELP}\n\n{}", puzzle::HELP), &flags, |args, out| {
        let (csv, seconds) = (args.flag("--csv"), args.number("--seconds")?.unwrap_or(60));
        let memory = (args.number("--memory")?.unwrap_or(4096) as usize).saturating_mul(1 << 20);
        let puzzle = &args.rest().unwrap_or("pancakes 9".into());
        puzzle::dispatch(puzzle, Compare { out, puzzle, csv, seconds, memory })
    })
}
