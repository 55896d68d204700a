//! Broken locks and their counter-examples: `cargo run --example model_check`

mod support;

use std::io::Write;
use std::process::ExitCode;

use state_space_search::{Bfs, Properties, StateSpace};
use support::Flag::Switch;
use support::{Outcome, bad_input};

const HELP: &str = "\
Usage: model_check [--polite | --fixed]

Tries every interleaving of two threads that run Peterson's lock with its first two
statements swapped, and prints the shortest that lets both into the critical section.

  --polite  check a lock that backs off and tries again: it is safe, but starves a thread
  --fixed   check Peterson's lock with its statements in the right order";

const EXCLUSION: &str = "mutual exclusion";
const SERVICE: &str = "freedom from starvation";

#[derive(Clone, Copy)]
enum Statement {
    RaiseFlag,
    YieldTurn,
    Enter,
    EnterOrBackOff,
    Leave,
}

struct Lock {
    program: &'static [Statement],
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
                Statement::EnterOrBackOff if now.flags[other] => {
                    (then.flags[me], then.next[me]) = (false, 0);
                    "backs off and lowers its flag"
                }
                Statement::Enter | Statement::EnterOrBackOff => "enters the critical section",
                Statement::Leave => {
                    then.flags[me] = false;
                    "leaves and lowers its flag"
                }
            };
            emit((me, deed), then);
        }
    }
}

fn write_steps(out: &mut dyn Write, steps: &[(usize, &str)]) -> Outcome {
    steps.iter().try_for_each(|(thread, deed)| Ok(writeln!(out, "  thread {thread} {deed}")?))
}

fn main() -> ExitCode {
    support::run(HELP, &[Switch("--polite"), Switch("--fixed")], |args, out| {
        use Statement::{Enter, EnterOrBackOff, Leave, RaiseFlag, YieldTurn};
        let program: &[_] = match (args.flag("--polite"), args.flag("--fixed")) {
            (false, false) => &[YieldTurn, RaiseFlag, Enter, Leave],
            (true, false) => &[RaiseFlag, EnterOrBackOff, Leave],
            (false, true) => &[RaiseFlag, YieldTurn, Enter, Leave],
            (true, true) => return bad_input("--polite and --fixed are different locks; give one"),
        };
        if args.rest().is_some() {
            return bad_input("this program takes no input; see --help");
        }
        let is_inside = |world: &World, thread: usize| matches!(program[world.next[thread]], Leave);
        // The threads are alike, so what holds for the first holds for both.
        let properties = Properties::new()
            .always(EXCLUSION, |world| !(is_inside(world, 0) && is_inside(world, 1)))
            .leads_to(SERVICE, |world| world.flags[0], |world| is_inside(world, 0))
            .weakly_fair(|&(thread, _)| thread);

        let lock = Lock { program };
        let mut bfs = Bfs::new(&lock);
        let report = bfs.verify(properties)?;
        if let Some(path) = report.trace(EXCLUSION) {
            writeln!(out, "{EXCLUSION} fails after {} steps:", path.len())?;
            return write_steps(out, path.actions());
        }
        writeln!(out, "{EXCLUSION} holds in all {} states", bfs.stats().states)?;
        let Some(run) = report.lasso(SERVICE) else {
            return Ok(writeln!(out, "{SERVICE} holds in every fair run")?);
        };
        writeln!(out, "{SERVICE} fails, since thread 0 never enters in this fair run:")?;
        write_steps(out, run.stem().actions())?;
        writeln!(out, "and then for ever:")?;
        write_steps(out, run.lap().actions())
    })
}
