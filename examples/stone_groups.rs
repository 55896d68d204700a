//! Stone groups (Baekjoon 12886): `cargo run --release --example stone_groups -- 10 15 35`

mod support;

use std::process::ExitCode;

use state_space_search::puzzles::StoneGroups;
use support::{input, picture};

const HELP: &str = "\
Usage: stone_groups [--steps] [A B C]

Three groups have A, B and C stones. A move takes two unequal groups X < Y to 2X
and Y - X. Prints 1 if all three can become equal, and 0 if not.

The numbers come from the arguments or from standard input (up to 1 MiB),
separated by white space or commas. A group has from 1 to 10000 stones.

  --steps   also show each move, and the piles after it";

fn main() -> ExitCode {
    support::run(HELP, |mut args, out| {
        let steps = args.flag("--steps");
        let [a, b, c] = input::numbers(args, "group sizes A B C")?;
        let path = StoneGroups::new(a, b, c)?.solve()?;
        writeln!(out, "{}", u8::from(path.is_some()))?;
        if let Some(path) = path.filter(|_| steps) {
            let scale = [a + b + c; 3];
            picture(out, "start", &path.start().sizes(), &scale)?;
            for (_, action, stones) in path.steps() {
                picture(out, action, &stones.sizes(), &scale)?;
            }
        }
        Ok(())
    })
}
