//! A broken lock and its shortest counter-example: `cargo run --example model_check`

mod support;

use std::process::ExitCode;

use state_space_search::{Bfs, Properties, StateSpace};
use support::Flag::Switch;
use support::bad_input;

const HELP: &str = "\
Usage: model_check [--fixed]

Tries every interleaving of two threads that run Peterson's lock with its first two
statements swapped, and prints the shortest that lets both into the critical section.

  --fixed   check the lock with its statements in the right order";

const EXCLUSION: &str = "mutual exclusion";

#[derive(Clone, Copy)]
enum Statement {
    RaiseFlag,
    YieldTurn,
    Enter,
    Leave,
}

struct Lock {
    program: [Statement; 4],
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct World {
    /// The statement that each thread runs next.
    next: [usize; 2],
    flags: [bool; 2],
    turn: usize,
}

impl StateSpace for Lock {
    type State = World;
    /// A thread, and what it does.
    type Action = (usize, &'static str);

    fn starts(&self) -> impl IntoIterator<Item = World> {
        [World::default()]
    }

    fn successors(&self, now: &World, mut emit: impl FnMut(Self::Action, World)) {
        for (me, other) in [(0, 1), (1, 0)] {
            let mut then = now.clone();
            then.next[me] = (now.next[me] + 1) % self.program.len();
            let deed = match self.program[now.next[me]] {
                Statement::RaiseFlag => {
                    then.flags[me] = true;
                    "raises its flag"
                }
                Statement::YieldTurn => {
                    then.turn = other;
                    "gives the turn away"
                }
                Statement::Enter if now.flags[other] && now.turn == other => continue,
                Statement::Enter => "enters the critical section",
                Statement::Leave => {
                    then.flags[me] = false;
                    "leaves and lowers its flag"
                }
            };
            emit((me, deed), then);
        }
    }
}

fn main() -> ExitCode {
    support::run(HELP, &[Switch("--fixed")], |args, out| {
        use Statement::{Enter, Leave, RaiseFlag, YieldTurn};
        let [first, second] =
            if args.flag("--fixed") { [RaiseFlag, YieldTurn] } else { [YieldTurn, RaiseFlag] };
        if args.rest().is_some() {
            return bad_input("this program takes no input; see --help");
        }
        let lock = Lock { program: [first, second, Enter, Leave] };
        let both_inside =
            |world: &World| world.next.iter().all(|&next| matches!(lock.program[next], Leave));
        let properties = Properties::new().always(EXCLUSION, |world| !both_inside(world));

        let mut bfs = Bfs::new(&lock);
        let report = bfs.verify(properties)?;
        let Some(path) = report.trace(EXCLUSION) else {
            let states = bfs.stats().states;
            return Ok(writeln!(out, "mutual exclusion holds in all {states} states")?);
        };
        writeln!(out, "mutual exclusion fails after {} steps:", path.len())?;
        path.actions()
            .iter()
            .try_for_each(|(thread, deed)| Ok(writeln!(out, "  thread {thread} {deed}")?))
    })
}
