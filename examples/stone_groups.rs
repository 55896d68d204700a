//! Stone groups (Baekjoon 12886): `cargo run --release --example stone_groups -- 10 15 35`

mod support;

use std::process::ExitCode;

use state_space_search::puzzles::StoneGroups;
use support::Flag::Switch;
use support::{gcd, input, picture};

const HELP: &str = "\
Usage: stone_groups [--steps] [A B C]

Three groups have A, B and C stones. A move takes two unequal groups X < Y to 2X
and Y - X. Prints 1 if all three can become equal, and 0 if not.

The numbers come from the arguments, a file or standard input (up to 1 MiB),
separated by white space or commas. They may be labelled, as in A=3 or by a line
of their letters. A group has from 1 to 10000 stones.

  --steps   also show each move, and the piles after it, or why there is no way";

fn why_impossible([a, b, c]: [u32; 3]) -> String {
    let total = a + b + c;
    if !total.is_multiple_of(3) {
        return format!("{total} stones cannot be split into three equal groups");
    }
    // An odd number divides 2X and Y - X just when it divides X and Y.
    let odd_part = |n: u32| n >> n.trailing_zeros();
    let share = total / 3;
    let (now, wanted) = (odd_part(gcd(a, gcd(b, c))), odd_part(share));
    if now == wanted {
        return format!("no position that can be reached has three groups of {share}");
    }
    format!(
        "no move changes the largest odd number that divides every group: \
         it is {now}, but three groups of {share} need {wanted}"
    )
}

fn main() -> ExitCode {
    support::run(HELP, &[Switch("--steps")], |args, out| {
        let steps = args.flag("--steps");
        let [a, b, c] = input::numbers(args.rest(), "group sizes A B C")?;
        let path = StoneGroups::new(a, b, c)?.solve()?;
        writeln!(out, "{}", u8::from(path.is_some()))?;
        if !steps {
            return Ok(());
        }
        let Some(path) = path else {
            return Ok(writeln!(out, "{}", why_impossible([a, b, c]))?);
        };
        let scale = [a + b + c; 3];
        picture(out, "start", &path.start().sizes(), &scale)?;
        for (_, action, stones) in path.steps() {
            picture(out, action, &stones.sizes(), &scale)?;
        }
        Ok(())
    })
}
