//! Two jugs (Baekjoon 14867): `cargo run --release --example two_jugs -- 3 7 3 2`

mod support;

use std::process::ExitCode;

use state_space_search::puzzles::TwoJugs;
use support::{input, picture};

const HELP: &str = "\
Usage: two_jugs [--steps] [A B C D]

Two empty jugs hold A and B. A move fills one, empties one, or pours one into the
other. Prints the fewest moves that leave exactly C and D in them, or -1.

The numbers come from the arguments or from standard input (up to 1 MiB),
separated by white space or commas. A capacity is from 1 to 10000000.

  --steps   also show each move, and the jugs after it";

fn main() -> ExitCode {
    support::run(HELP, |mut args, out| {
        let steps = args.flag("--steps");
        let [a, b, c, d] = input::numbers(args, "capacities A B, targets C D")?;
        let Some(path) = TwoJugs::new(a, b)?.solve(c, d)? else {
            return Ok(writeln!(out, "-1")?);
        };
        writeln!(out, "{}", path.len())?;
        if steps {
            picture(out, "start", &path.start().amounts(), &[a, b])?;
            for (_, action, levels) in path.steps() {
                picture(out, action, &levels.amounts(), &[a, b])?;
            }
        }
        Ok(())
    })
}
