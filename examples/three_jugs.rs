//! Three jugs (Baekjoon 2251): `cargo run --release --example three_jugs -- 8 9 10`

mod support;

use std::process::ExitCode;

use state_space_search::Bfs;
use state_space_search::puzzles::ThreeJugs;
use state_space_search::visited::BitSet;
use support::Flag::Switch;
use support::{input, picture};

const HELP: &str = "\
Usage: three_jugs [--steps] [A B C]

Three jugs hold A, B and C, and only the third is full. A move pours one into
another. Prints every amount that the third can hold while the first is empty.

The numbers come from the arguments, a file or standard input (up to 1 MiB),
separated by white space or commas. They may be labelled, as in A=3 or by a line
of their letters. A capacity is from 1 to 10000000.

  --steps   also show a shortest way to each amount, and the jugs after each move";

fn main() -> ExitCode {
    support::run(HELP, &[Switch("--steps")], |args, out| {
        let steps = args.flag("--steps");
        let [a, b, c] = input::numbers(args.rest(), "capacities A B C")?;
        let jugs = ThreeJugs::new(a, b, c)?;
        let amounts = jugs.amounts_with_a_empty()?;
        for (n, amount) in amounts.iter().enumerate() {
            write!(out, "{amount}{}", if n + 1 < amounts.len() { ' ' } else { '\n' })?;
        }
        if steps {
            let mut bfs = Bfs::new(&jugs).visited(BitSet::new());
            for amount in amounts {
                let Some(path) = bfs.find(|levels| levels.amounts() == [0, c - amount, amount])?
                else {
                    continue;
                };
                writeln!(out, "\n{amount} in C:")?;
                picture(out, "start", &path.start().amounts(), &[a, b, c])?;
                for (_, pour, levels) in path.steps() {
                    picture(out, pour, &levels.amounts(), &[a, b, c])?;
                }
            }
        }
        Ok(())
    })
}
