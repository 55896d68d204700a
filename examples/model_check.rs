//! Broken locks and their counter-examples: `cargo run --example model_check`

mod support;
#[path = "models/two_phase.rs"]
mod two_phase;

use std::io::Write;
use std::process::ExitCode;

use state_space_search::{Bfs, Limits, Properties, StateSpace, Verdict, from_fn};
use support::Flag::{Switch, Valued};
use support::place::{self, Place};
use support::{Outcome, bad_input};
use two_phase::{Phase, Transaction, commit_steps};

const HELP: &str = "\
Usage: model_check [--polite | --fixed | --commit N] [OPTIONS]

Tries every interleaving of two threads that run Peterson's lock with its first two
statements swapped, and prints the shortest that lets both into the critical section.

  --polite          check a lock that backs off and retries: it is safe, but starves a thread
  --fixed           check Peterson's lock with its statements in the right order
  --commit N        check two-phase commit with N managers; 9 have ten million states
  --memory MIB      use at most this much memory (default 8192, and 512 on disk)
  --seconds N       stop after N seconds

Starvation is checked only in memory.";

const EXCLUSION: &str = "mutual exclusion";
const SERVICE: &str = "freedom from starvation";
const MAX_MANAGERS: u32 = 20;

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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

/// Asks the engine for `place`, and gives its report and the states that it searched. This is a macro only
/// because the bounds on a state differ with the features.
macro_rules! verify {
    ($space:expr, $properties:expr, $place:expr, $limits:expr) => {{
        macro_rules! ask {
            ($engine:expr) => {{
                let mut engine = $engine.limits($limits);
                (engine.verify($properties)?, engine.stats().states)
            }};
        }
        #[allow(unreachable_patterns, reason = "only a build without serde needs the last arm")]
        match $place {
            Place::Memory => ask!(Bfs::new(&$space)),
            #[cfg(all(feature = "serde", feature = "disk"))]
            Place::Disk { dir, resume } => {
                use state_space_search::DiskBfs;
                let space = $space.serialized();
                ask!(if resume { DiskBfs::resume(&space, dir) } else { DiskBfs::new(&space, dir) })
            }
            #[cfg(all(feature = "serde", feature = "cluster"))]
            Place::Cluster(cluster) => {
                let space = $space.serialized();
                ask!(state_space_search::ClusterBfs::new(&space, cluster))
            }
            _ => return bad_input(place::NOT_BUILT),
        }
    }};
}

fn check_lock(out: &mut dyn Write, lock: Lock, place: Place, limits: Limits) -> Outcome {
    let program = lock.program;
    let is_inside =
        |world: &World, thread: usize| matches!(program[world.next[thread]], Statement::Leave);
    let mut properties = Properties::new()
        .always(EXCLUSION, |world| !(is_inside(world, 0) && is_inside(world, 1)))
        .weakly_fair(|&(thread, _): &(usize, &str)| thread);
    if matches!(place, Place::Memory) {
        // The threads are alike, so what holds for the first holds for both.
        properties =
            properties.leads_to(SERVICE, |world| world.flags[0], |world| is_inside(world, 0));
    }

    let (report, states) = verify!(lock, properties, place, limits);
    if let Some(path) = report.trace(EXCLUSION) {
        writeln!(out, "{EXCLUSION} fails after {} steps:", path.len())?;
        return write_steps(out, path.actions());
    }
    writeln!(out, "{EXCLUSION} holds in all {states} states")?;
    if let Some(run) = report.lasso(SERVICE) {
        writeln!(out, "{SERVICE} fails, since thread 0 never enters in this fair run:")?;
        write_steps(out, run.stem().actions())?;
        writeln!(out, "and then for ever:")?;
        write_steps(out, run.lap().actions())?;
    } else if report.verdict(SERVICE) == Some(Verdict::Holds) {
        writeln!(out, "{SERVICE} holds in every fair run")?;
    }
    Ok(())
}

fn check_commit(out: &mut dyn Write, managers: u32, place: Place, limits: Limits) -> Outcome {
    if !(1..=MAX_MANAGERS).contains(&managers) {
        return bad_input(format_args!("--commit takes 1 to {MAX_MANAGERS} managers"));
    }
    let protocol = from_fn(Transaction::new(managers as usize), commit_steps);
    let any_is = |now: &Transaction, phase| now.managers.contains(&phase);
    let properties = Properties::new()
        .always("agreement", |now| !(any_is(now, Phase::Committed) && any_is(now, Phase::Aborted)))
        .sometimes("a commit", |now| now.coordinator == Phase::Committed);
    let (report, _) = verify!(protocol, properties, place, limits);
    Ok(writeln!(out, "{report}")?)
}

fn main() -> ExitCode {
    let flags =
        [&[Switch("--polite"), Switch("--fixed"), Valued("--commit")], place::FLAGS].concat();
    support::run(&[HELP, place::HELP].join("\n\n"), &flags, |args, out| {
        use Statement::{Enter, EnterOrBackOff, Leave, RaiseFlag, YieldTurn};
        if args.rest().is_some() {
            return bad_input("this program takes no input; see --help");
        }
        let place = Place::from_args(&args)?;
        let limits = place.limits(&args)?;
        let program: &[_] =
            match (args.flag("--polite"), args.flag("--fixed"), args.number("--commit")?) {
                (false, false, None) => &[YieldTurn, RaiseFlag, Enter, Leave],
                (true, false, None) => &[RaiseFlag, EnterOrBackOff, Leave],
                (false, true, None) => &[RaiseFlag, YieldTurn, Enter, Leave],
                (false, false, Some(managers)) => {
                    return check_commit(out, managers, place, limits);
                }
                _ => {
                    return bad_input(
                        "--polite, --fixed and --commit are different models; give one",
                    );
                }
            };
        check_lock(out, Lock { program }, place, limits)
    })
}
