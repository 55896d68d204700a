//! Two jugs (Baekjoon 14867): `cargo run --release --example two_jugs -- 3 7 3 2`

mod support;

use std::process::ExitCode;

use state_space_search::puzzles::TwoJugs;
use support::Flag::Switch;
use support::{gcd, input, picture};

const HELP: &str = "\
Usage: two_jugs [--steps] [A B C D]
       two_jugs [--steps] --either [A B C]

Two empty jugs hold A and B. A move fills one, empties one, or pours one into the
other. Prints the fewest moves that leave exactly C and D in them, or -1.

The numbers come from the arguments, a file or standard input (up to 1 MiB),
separated by white space or commas. They may be labelled, as in A=3 or by a line
of their letters. A capacity is from 1 to 10000000.

  --either   aim for exactly C in either jug, whatever the other holds
  --steps    also show each move, and the jugs after it, or why there is no way";

/// The reason why a search found no way to `targets`: one amount for either jug, or one for each.
fn why_impossible([a, b]: [u32; 2], targets: &[u32]) -> String {
    let unit = gcd(a, b);
    if let Some(target) = targets.iter().find(|&&target| target > a.max(b)) {
        format!("neither jug holds {target}")
    } else if let Some(target) = targets.iter().find(|target| !target.is_multiple_of(unit)) {
        format!("jugs of {a} and {b} only ever hold multiples of {unit}, and {target} is not one")
    } else {
        "every move leaves a jug empty or full, but the targets leave both partly full".into()
    }
}

fn main() -> ExitCode {
    support::run(HELP, &[Switch("--steps"), Switch("--either")], |args, out| {
        let steps = args.flag("--steps");
        let ([a, b], targets, path) = if args.flag("--either") {
            let [a, b, c] = input::numbers(args.rest(), "capacities A B, target C")?;
            ([a, b], vec![c], TwoJugs::new(a, b)?.measure(c)?)
        } else {
            let names = "capacities A B, targets C D; --either takes one target";
            let [a, b, c, d] = input::numbers(args.rest(), names)?;
            ([a, b], vec![c, d], TwoJugs::new(a, b)?.solve(c, d)?)
        };
        let Some(path) = path else {
            writeln!(out, "-1")?;
            if steps {
                writeln!(out, "{}", why_impossible([a, b], &targets))?;
            }
            return Ok(());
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
